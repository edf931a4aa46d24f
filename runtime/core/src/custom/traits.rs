//! What a program implements for an `extern` item.

use alloc::vec::Vec;
use core::fmt::{Debug, Display};
use core::str::FromStr;

use crate::error::{Error, ErrorKind, Result};
use crate::via::codec::Plain;

/// The error for bytes that end before their value does.
pub fn truncated() -> Error {
    Error::new(ErrorKind::Truncated, "more bytes", "the end")
}

/// An `extern type`. An owned value holds it as it is, and in a dump it is its text.
pub trait Type: Clone + Debug + Default + PartialEq + Display + FromStr<Err: Display> {
    /// The value at the start of `bytes`, and the number of bytes that it takes, which is at least 1.
    ///
    /// # Errors
    ///
    /// Fails if they start with no value.
    fn read(bytes: &[u8]) -> Result<(Self, usize)>;

    /// Appends its bytes.
    ///
    /// # Errors
    ///
    /// Fails if it has none.
    fn write(&self, output: &mut Vec<u8>) -> Result<()>;
}

/// An `extern number`: a way to store an integer. A spec can use it as a count, a size or an offset.
pub trait Number {
    /// `u64` or `i64`, as the spec says.
    type Value: Copy + PartialEq + Into<i128> + TryFrom<i128>;

    /// The number at the start of `bytes`, and the number of bytes that it takes, which is at least 1.
    ///
    /// # Errors
    ///
    /// Fails if they start with no number.
    fn read(bytes: &[u8]) -> Result<(Self::Value, usize)>;

    /// Appends the bytes of a number.
    ///
    /// # Errors
    ///
    /// Fails if it has none.
    fn write(value: Self::Value, output: &mut Vec<u8>) -> Result<()>;
}

/// An `extern codec`, for `via`. Each of its `args` is bytes, or a number as one byte.
pub trait Codec {
    /// Adds to `plain` what the start of `coded` stands for, and returns the number of coded bytes that it took. That must
    /// be all of them, unless the codec is declared `terminated`.
    ///
    /// # Errors
    ///
    /// Fails if the bytes are damaged, or if `plain` does, which is how the limits hold.
    fn decode(coded: &[u8], args: &[&[u8]], plain: &mut Plain) -> Result<usize>;

    /// The coded form of some bytes.
    ///
    /// # Errors
    ///
    /// Fails if they have none.
    fn encode(plain: &[u8], args: &[&[u8]]) -> Result<Vec<u8>>;
}
