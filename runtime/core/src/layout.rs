//! The traits that describe a type's layout and read it into an owned value.

use core::fmt::Debug;

use crate::order::{OrderFor, Unset};
use crate::{Endian, Options, Reader, Result};

/// Where a type's byte order comes from.
pub mod order {
    use crate::{Endian, Le};

    /// The type declares its order, or finds it in the data.
    #[derive(Clone, Copy, Debug)]
    pub enum Own {}

    /// The caller chooses the order.
    #[derive(Clone, Copy, Debug)]
    pub enum Open {}

    /// No byte of the type depends on the order.
    #[derive(Clone, Copy, Debug)]
    pub enum Free {}

    /// No order was given.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Unset;

    /// What a caller may give as the order of a type whose [`Order`](crate::Layout::Order) is `Source`.
    #[diagnostic::on_unimplemented(
        message = "the byte order `{Self}` does not suit a type whose order is `{Source}`",
        note = "a type that leaves its order open needs one, as in `from_bytes_as(bytes, Le)`; a type with its own takes none"
    )]
    pub trait OrderFor<Source>: Copy {
        /// The order that the type's reader and writer are given.
        type Endian: Endian;

        /// That order.
        fn endian(self) -> Self::Endian;
    }

    impl OrderFor<Own> for Unset {
        type Endian = Le;

        #[inline(always)]
        fn endian(self) -> Le {
            Le
        }
    }

    impl OrderFor<Free> for Unset {
        type Endian = Le;

        #[inline(always)]
        fn endian(self) -> Le {
            Le
        }
    }

    impl<E: Endian> OrderFor<Free> for E {
        type Endian = Le;

        #[inline(always)]
        fn endian(self) -> Le {
            Le
        }
    }

    impl<E: Endian> OrderFor<Open> for E {
        type Endian = E;

        #[inline(always)]
        fn endian(self) -> E {
            self
        }
    }
}

/// A type with a binary layout.
///
/// `#[derive(Layout)]` and specs implement it, with [`Decode`] and `Encode`. So can you, and a derived
/// type can then hold yours.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no binary layout",
    note = "derive `bytespec::Layout` for it, or say what is stored in its place with `#[bytespec(as = ...)]`"
)]
pub trait Layout {
    /// Its parameters, or `()`.
    type Params: Params;

    /// Where its byte order comes from: [`order::Own`], [`order::Open`] or [`order::Free`].
    type Order;

    /// No value takes fewer bytes.
    const MIN_SIZE: u64;

    /// The size of every value, if they all have the same.
    const SIZE: Option<u64> = None;

    /// `(r, m)`: every size is `r` plus a multiple of `m`. It is how a holder proves an `aligned` claim.
    const SIZE_MODULO: (u64, u64) = match Self::SIZE {
        Some(size) => (size, 0),
        None => (0, 1),
    };

    /// Whether a value can run to the end of its region, so that nothing may follow it.
    const IS_OPEN_ENDED: bool = false;
}

/// The parameters of a type.
pub trait Params: Copy + Debug + PartialEq {
    /// Checks that each has one of its declared values.
    ///
    /// # Errors
    ///
    /// Names the first that does not.
    #[inline]
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The size of every value with these parameters, if they decide it.
    #[doc(hidden)]
    #[inline(always)]
    fn known_stride(self) -> Option<usize> {
        None
    }

    /// Calls `body` with parameters that are constants to the compiler, so that a loop inside it runs
    /// as if it were written for this one layout.
    #[doc(hidden)]
    #[inline(always)]
    fn specialize<T>(self, body: impl FnOnce(Self) -> T) -> T {
        body(self)
    }
}

impl Params for () {}

/// A type whose values all have the same size.
pub trait FixedSize {
    /// The bytes up to the end of the last field.
    const USED_SIZE: usize;

    /// The bytes that a value takes, with the padding after its last field.
    const ALLOCATED_SIZE: usize;
}

/// A type whose size depends on its parameters alone.
pub trait Strided: Layout {
    /// The size of every value.
    fn stride(params: Self::Params) -> Result<u64>;
}

/// A file of a spec. A generated module's `SPEC` lists them, root first.
pub type Source = (&'static str, &'static str);

/// Reads an owned value, checking all of it.
///
/// Every method fails with an [`Error`](crate::Error) that says where and why the bytes do not fit.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from bytes",
    note = "derive `bytespec::Layout` for it, or say what is stored in its place with `#[bytespec(as = ...)]`"
)]
pub trait Decode<'a>: Layout + Sized {
    /// Reads a value at the reader's position. Implement this; call the others.
    fn decode<E: Endian>(r: &mut Reader<'a>, e: E, params: Self::Params) -> Result<Self>;

    /// Reads an array for a holder that cannot see this type. A type with a stride does it in one pass.
    #[cfg(feature = "alloc")]
    #[doc(hidden)]
    #[inline]
    fn decode_many<E: Endian>(
        r: &mut Reader<'a>,
        count: crate::read::Count,
        e: E,
        params: Self::Params,
    ) -> Result<alloc::vec::Vec<Self>> {
        r.foreign_structs(count, e, params)
    }

    /// The same for an array of constant length.
    #[doc(hidden)]
    #[inline(always)]
    fn decode_array<E: Endian, const N: usize>(
        r: &mut Reader<'a>,
        e: E,
        params: Self::Params,
    ) -> Result<[Self; N]> {
        r.array_of(e, params)
    }

    /// Reads a value that takes all of `bytes`.
    #[inline]
    fn from_bytes(bytes: &'a [u8]) -> Result<Self>
    where
        Self: Layout<Params = ()>,
        Unset: OrderFor<Self::Order>,
    {
        Self::from_bytes_with(bytes, Options::new())
    }

    /// [`from_bytes`](Self::from_bytes) for a type that leaves its byte order open.
    #[inline]
    fn from_bytes_as<E: Endian + OrderFor<Self::Order>>(bytes: &'a [u8], order: E) -> Result<Self>
    where
        Self: Layout<Params = ()>,
    {
        Self::from_bytes_with(bytes, Options::new().endian(order))
    }

    /// [`from_bytes`](Self::from_bytes) with a byte order, parameters or limits.
    #[inline]
    fn from_bytes_with<O: OrderFor<Self::Order>>(
        bytes: &'a [u8],
        options: Options<O, Self::Params>,
    ) -> Result<Self> {
        Reader::new(bytes, options.limits).whole(|r| options.decode(r))
    }

    /// Reads a value from the start of `bytes`, and says how many of them it took.
    #[inline]
    fn from_prefix(bytes: &'a [u8]) -> Result<(Self, usize)>
    where
        Self: Layout<Params = ()>,
        Unset: OrderFor<Self::Order>,
    {
        Self::from_prefix_with(bytes, Options::new())
    }

    /// [`from_prefix`](Self::from_prefix) with a byte order, parameters or limits.
    #[inline]
    fn from_prefix_with<O: OrderFor<Self::Order>>(
        bytes: &'a [u8],
        options: Options<O, Self::Params>,
    ) -> Result<(Self, usize)> {
        Reader::new(bytes, options.limits).prefix(|r| options.decode(r))
    }

    /// Reads values one after another from a stream, holding one at a time.
    #[cfg(feature = "std")]
    fn read_each<R: std::io::Read>(source: R) -> crate::Stream<R, Self>
    where
        Self: Layout<Params = ()>,
    {
        Self::read_each_with(source, Options::new())
    }

    /// [`read_each`](Self::read_each) with a byte order, parameters or limits.
    #[cfg(feature = "std")]
    fn read_each_with<R: std::io::Read, O>(
        source: R,
        options: Options<O, Self::Params>,
    ) -> crate::Stream<R, Self, O> {
        crate::Stream::new(source, options)
    }
}

impl<O, P: Params> Options<O, P> {
    #[inline]
    pub(crate) fn decode<'a, T>(self, r: &mut Reader<'a>) -> Result<T>
    where
        T: Decode<'a, Params = P>,
        O: OrderFor<T::Order>,
    {
        self.params.check()?;
        T::decode(r, self.order.endian(), self.params)
    }
}
