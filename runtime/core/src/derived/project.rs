//! Reading some fields of a spec's type into a user's struct, through that type's view.

#[cfg(feature = "alloc")]
use alloc::{string::String, vec::Vec};

use crate::decode::Decode;
use crate::endian::{ByteOrder, Endian};
use crate::error::Result;
use crate::layout::Layout;
use crate::read::Reader;
use crate::text::Str;
use crate::view::array::Array;
use crate::view::element::Element;
use crate::view::{Parse, View};

/// The owned type of a spec's struct.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a struct of a spec",
    note = "`from` names a type that `include_spec!`, `spec!` or `bytespec-formats` generated, and not its view"
)]
pub trait HasView: Layout {
    /// Its view, if it is given the byte order `E`.
    type View<'a, E: Endian>: View<'a, Params = Self::Params, Order = Self::Order>;

    /// Makes a view at the reader's position.
    fn parse_view<'a, E: Endian>(
        r: &mut Reader<'a>,
        e: E,
        params: Self::Params,
    ) -> Result<Self::View<'a, E>>;
}

/// A type that is made from the view of a spec's struct.
pub trait Projection<'a>: Sized {
    /// The spec's struct.
    type Of: HasView;

    /// Takes what it wants from a view that was validated.
    fn project<E: Endian>(view: <Self::Of as HasView>::View<'a, E>) -> Result<Self>;
}

impl<'a, T: HasView + Decode<'a>> Projection<'a> for T {
    type Of = T;

    fn project<E: Endian>(view: T::View<'a, E>) -> Result<T> {
        view.to_value()
    }
}

/// What a view gives for a field, if a `T` can hold every value of it.
pub trait ViewInto<'a, T> {
    /// The value as a `T`.
    fn view_into(self) -> Result<T>;
}

/// What a view gave, as a `T`.
#[inline(always)]
pub fn view_into<'a, S, T: HoldsEvery<'a, S>>(source: S) -> Result<T> {
    T::hold(source)
}

/// [`ViewInto`] from the other side, so that the compiler reports its absence on the user's type.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot hold every value of this field",
    label = "the spec has a `{S}` here"
)]
pub trait HoldsEvery<'a, S>: Sized {
    /// The value as this type.
    fn hold(source: S) -> Result<Self>;
}

#[diagnostic::do_not_recommend]
impl<'a, S: ViewInto<'a, T>, T> HoldsEvery<'a, S> for T {
    #[inline(always)]
    fn hold(source: S) -> Result<T> {
        source.view_into()
    }
}

impl<'a, V: Parse<'a>, T> ViewInto<'a, T> for V
where
    T: Projection<'a, Of: HasView<View<'a, V::Endian> = V>>,
{
    #[inline(always)]
    fn view_into(self) -> Result<T> {
        T::project::<V::Endian>(self)
    }
}

/// Each source, with a type that the target must be `From`, and the way there.
macro_rules! through {
    ($($(#[$gate:meta])* [$($generics:tt)*] $source:ty => $middle:ty, |$this:ident| $value:expr;)*) => {$(
        $(#[$gate])*
        impl<'a, T: From<$middle>, $($generics)*> ViewInto<'a, T> for $source {
            #[inline(always)]
            fn view_into($this) -> Result<T> {
                Ok(T::from($value))
            }
        }
    )*};
    ($($ty:ty),*) => {
        through!($([] $ty => $ty, |self| self;)*);
    };
}

through!(
    u8,
    u16,
    u32,
    u64,
    u128,
    i8,
    i16,
    i32,
    i64,
    i128,
    f32,
    f64,
    bool,
    ByteOrder,
    &'a [u8]
);
through! {
    [const N: usize] &'a [u8; N] => [u8; N], |self| *self;
    [] Str<'a> => &'a str, |self| self.to_str()?;
    #[cfg(feature = "alloc")]
    [] crate::text::Text<'a> => String, |self| self.decode()?;
    #[cfg(all(feature = "alloc", feature = "compression"))]
    [] crate::compression::CompressedView<'a> => Vec<u8>, |self| self.inflate()?;
}

impl<'a, S: ViewInto<'a, T>, T> ViewInto<'a, T> for Result<S> {
    #[inline(always)]
    fn view_into(self) -> Result<T> {
        self?.view_into()
    }
}

impl<'a, S: ViewInto<'a, T>, T> ViewInto<'a, Option<T>> for Option<S> {
    #[inline(always)]
    fn view_into(self) -> Result<Option<T>> {
        self.map(S::view_into).transpose()
    }
}

impl<'a, El: Element<'a, Item: ViewInto<'a, T>>, T, const N: usize> ViewInto<'a, [T; N]>
    for Array<'a, El>
{
    fn view_into(self) -> Result<[T; N]> {
        crate::math::agrees("count", N, self.len())?;
        Reader::new(&[], crate::limits::Limits::new()).inline_array(|_, keep| {
            self.iter()
                .try_for_each(|element| element.view_into().map(&mut *keep))
        })
    }
}

#[cfg(feature = "alloc")]
impl<'a, El: Element<'a, Item: ViewInto<'a, T>>, T> ViewInto<'a, Vec<T>> for Array<'a, El> {
    #[inline]
    fn view_into(self) -> Result<Vec<T>> {
        super::convert::convert_each(self, ViewInto::view_into)
    }
}

#[cfg(feature = "alloc")]
impl<'a, El: Element<'a, Item: ViewInto<'a, T>>, T> ViewInto<'a, Vec<T>>
    for crate::view::list::List<'a, El>
{
    #[inline]
    fn view_into(self) -> Result<Vec<T>> {
        super::convert::convert_each(self, ViewInto::view_into)
    }
}
