//! The traits that describe a type's layout.

use core::fmt::Debug;

use crate::error::{Error, Result};

/// A type with a binary layout.
///
/// `#[derive(Layout)]` and specs implement it, with [`Decode`](crate::Decode) and `Encode`. So can you, and a derived
/// type can then hold yours.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no binary layout",
    note = "derive `bytespec::Layout` for it, or say what is stored in its place with `#[bytespec(as = ...)]`"
)]
pub trait Layout {
    /// Its parameters, or `()`.
    type Params: Params;

    /// Where its byte order comes from: [`Own`](crate::order::Own), [`Open`](crate::order::Open) or
    /// [`Free`](crate::order::Free).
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

/// Passes if a writer found the parameters that it was given.
#[inline(always)]
pub fn same_params<P: PartialEq + Debug>(given: P, found: P) -> Result<()> {
    if given == found {
        return Ok(());
    }
    Err(Error::invalid(
        format_args!("a value for {given:?}"),
        format_args!("one for {found:?}"),
    ))
}
