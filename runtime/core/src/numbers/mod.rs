//! Codes that take arguments, or are made of other codes. Each has `i128` values.

mod bits;
mod digits;
mod filling;
mod forms;
mod golomb;
mod mapped;

pub use self::bits::{BitWidth, Computed, Leftover, Shifted, Word};
pub use self::filling::Filling;
pub use self::forms::{Forms, Part};
pub use self::golomb::ExpGolomb;
pub use self::mapped::{Mapped, Mapping};
use crate::codes::Code;
pub use crate::digits::Digits;
use crate::error::Result;
use crate::packing::Holder;
use crate::read::Reader;
use crate::scalar::Closed;
use crate::write::{Writer, output::Output};

/// For generated code.
#[doc(hidden)]
impl Reader<'_> {
    /// Reads a number whose every value a `T` holds.
    #[inline(always)]
    pub fn number<T: Holder>(&mut self, code: impl Code) -> Result<T> {
        code.read(self).map(|number| T::holding(number.into()))
    }

    /// Reads a number, which must stand for a `C`.
    #[inline(always)]
    pub fn closed_number<C: Closed<Raw: Holder>>(&mut self, code: impl Code) -> Result<C> {
        let start = self.position();
        C::checked(self.number(code)?).map_err(|error| error.at(start))
    }
}

/// For generated code.
#[doc(hidden)]
impl<B: Output> Writer<B> {
    /// Appends a number.
    #[inline(always)]
    pub fn number<T: Holder>(&mut self, code: impl Code, value: T) -> Result<()> {
        code.write(self, crate::math::narrow(value.held())?)
    }
}
