//! The Rust types that the option `type` gives to a spec's fields.
//!
//! Generated code asks for a field's [`Ways`] in one place, so that a type without them is one error.

use core::fmt::Display;
use core::net::{Ipv4Addr, Ipv6Addr};

use super::convert::convert;
use crate::error::Result;
use crate::limits::Limits;
use crate::read::Reader;

/// Names a user's type. The `impl` stands where the macro was called, and so sees that code's names.
pub trait FieldType {
    /// The type.
    type Is;
}

/// The ways from a stored `S` to a user's `T`, and from that to the `W` that a writer takes. Each is told what an
/// error should say was expected.
pub struct Ways<'a, S, T, W>(
    pub fn(S, &str) -> Result<T>,
    pub fn(&'a T, &str) -> Result<W>,
);

/// The ways of a type that converts from and to what is stored.
#[inline(always)]
pub fn converting<'a, S, T: Converts<S, Form>, Form>() -> Ways<'a, S, T, S> {
    Ways(T::from_stored, T::to_stored)
}

/// The ways of a type that holds bytes or text, which a writer borrows.
#[inline(always)]
pub fn holding<'a, S, T: Holds<S, L>, L: ?Sized>() -> Ways<'a, S, T, &'a L> {
    Ways(T::from_stored, |value, _| Ok(value.lend()))
}

/// A type that converts from and to `S`. `Form` only keeps the impls apart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not convert from and to this field's `{S}`",
    label = "no conversion",
    note = "it needs `Clone`, and `From` or `TryFrom` both ways, with errors that are `Display`"
)]
pub trait Converts<S, Form>: Sized {
    /// The value for what is stored.
    fn from_stored(stored: S, expected: &str) -> Result<Self>;

    /// What is stored for the value.
    fn to_stored(&self, expected: &str) -> Result<S>;
}

#[diagnostic::do_not_recommend]
impl<S: TryFrom<T, Error: Display>, T: Clone + TryFrom<S, Error: Display>> Converts<S, ()> for T {
    #[inline(always)]
    fn from_stored(stored: S, expected: &str) -> Result<T> {
        convert(stored, expected)
    }

    #[inline(always)]
    fn to_stored(&self, expected: &str) -> Result<S> {
        convert(self.clone(), expected)
    }
}

// The standard library has no `From` that gives an address's bytes.
macro_rules! addresses {
    ($($address:ty: $size:literal),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Converts<[u8; $size], Self> for $address {
            #[inline(always)]
            fn from_stored(octets: [u8; $size], _: &str) -> Result<Self> {
                Ok(octets.into())
            }

            #[inline(always)]
            fn to_stored(&self, _: &str) -> Result<[u8; $size]> {
                Ok(self.octets())
            }
        }
    )*};
}

addresses!(Ipv4Addr: 4, Ipv6Addr: 16);

/// A type that is made from an `S`, and lends it as an `L`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot hold this field's `{S}`",
    label = "no conversion",
    note = "it needs `AsRef<{L}>`, and `From<{S}>` or a `TryFrom` whose error is `Display`"
)]
pub trait Holds<S, L: ?Sized>: Sized {
    /// The value for what is stored.
    fn from_stored(stored: S, expected: &str) -> Result<Self>;

    /// What is stored for the value.
    fn lend(&self) -> &L;
}

#[diagnostic::do_not_recommend]
impl<S, L: ?Sized, T: TryFrom<S, Error: Display> + AsRef<L>> Holds<S, L> for T {
    #[inline(always)]
    fn from_stored(stored: S, expected: &str) -> Result<T> {
        convert(stored, expected)
    }

    #[inline(always)]
    fn lend(&self) -> &L {
        self.as_ref()
    }
}

/// Converts each element, without an allocator.
#[inline]
pub fn convert_array<S, T, const N: usize>(
    elements: impl IntoIterator<Item = S>,
    mut convert: impl FnMut(S) -> Result<T>,
) -> Result<[T; N]> {
    Reader::new(&[], Limits::new()).inline_array(|_, keep| {
        for (index, element) in elements.into_iter().enumerate() {
            keep(convert(element).map_err(|error| error.in_element(index))?);
        }
        Ok(())
    })
}
