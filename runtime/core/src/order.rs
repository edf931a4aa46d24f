//! Where a type's byte order comes from.

use crate::endian::{Endian, Le};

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
