//! What a derived type asks of each type that it holds, one trait at a time.

use super::numbers::Arguments;
use crate::decode::Decode;
use crate::layout::Layout;

/// `T`, unless the constant that gives `HOLDS` does not compile.
pub type Proven<T, const HOLDS: bool> = <Proof<HOLDS> as Of<T>>::Type;

/// See [`Proven`].
#[derive(Debug)]
pub struct Proof<const HOLDS: bool>;

/// See [`Proven`].
pub trait Of<T> {
    /// `T`
    type Type;
}

impl<T, const HOLDS: bool> Of<T> for Proof<HOLDS> {
    type Type = T;
}

/// Compiles if `T` has a layout.
pub const fn has_layout<T: Layout>() -> bool {
    true
}

/// Compiles if `T` has a reader.
pub const fn can_be_read<T: Decode<'static>>() -> bool {
    true
}

/// Compiles if `T` has `N` parameters.
pub const fn takes<T: Layout<Params: Arguments<N>>, const N: usize>() -> bool {
    true
}

/// Compiles if `T` has a writer.
#[cfg(feature = "alloc")]
pub const fn can_be_written<T: crate::write::encode::Encode>() -> bool {
    true
}

/// Without an allocator, a type that cannot be written only leaves its holder without a writer.
#[cfg(not(feature = "alloc"))]
pub const fn can_be_written<T>() -> bool {
    true
}
