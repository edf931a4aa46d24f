//! Writing that only appends, and so also works on a slice of the right size.

use crate::endian::Endian;
use crate::error::{Error, Result};
use crate::math::padding;
use crate::read::arrays::empty_element;
use crate::scalar::{self, Load, Scalar};

/// Somewhere to append bytes.
pub trait Sink: Sized {
    /// The offset from the start of the output.
    fn position(&self) -> usize;

    /// How many bits of the byte at the position are written.
    #[inline(always)]
    fn bit(&self) -> u8 {
        0
    }

    /// Appends bytes.
    fn put(&mut self, bytes: &[u8]);

    /// Appends zeros.
    fn zeros(&mut self, count: u64) -> Result<()>;

    /// Passes if a derived field that a user's struct keeps has the value that was written for it.
    #[inline(always)]
    fn kept<T: PartialEq + core::fmt::Debug>(&self, written: T, kept: T) -> Result<()> {
        if written == kept || self.is_drafting() {
            return Ok(());
        }
        Err(Error::invalid(
            format_args!("{written:?}, which follows from the other fields"),
            format_args!("{kept:?}"),
        ))
    }

    /// Whether the bytes only serve to find the derived fields of a made-up value.
    fn is_drafting(&self) -> bool {
        false
    }

    /// Runs `write`, and names this field in its error.
    #[inline(always)]
    fn field<T>(&mut self, name: &str, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        match write(self) {
            Ok(value) => Ok(value),
            Err(error) => Err(error.at(self.position()).in_field(name)),
        }
    }

    /// Runs `write` on the element at `index`, which must take some bytes.
    #[inline(always)]
    fn element(&mut self, index: usize, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (start, bit) = (self.position(), self.bit());
        let result = match write(self) {
            Ok(()) if self.position() == start && self.bit() == bit => Err(empty_element()),
            other => other,
        };
        result.map_err(|error| error.at(self.position()).in_element(index))
    }

    /// Runs `write` on each element.
    #[inline(always)]
    fn each<T>(
        &mut self,
        elements: &[T],
        mut write: impl FnMut(&mut Self, &T) -> Result<()>,
    ) -> Result<()> {
        for (index, element) in elements.iter().enumerate() {
            self.element(index, |w| write(w, element))?;
        }
        Ok(())
    }

    /// Appends a scalar.
    #[inline(always)]
    fn scalar<S: Scalar>(&mut self, value: S::Value, e: impl Endian) -> Result<()> {
        let bytes = &mut [0; 16][..S::SIZE];
        S::store(value, bytes, e.order())?;
        self.put(bytes);
        Ok(())
    }

    /// Appends a `uint(width)`.
    #[inline(always)]
    fn uint(&mut self, width: u64, value: u64, e: impl Endian) -> Result<()> {
        let bytes = &mut [0; 8][..scalar::width(width)?];
        e.set_uint(bytes, value)?;
        self.put(bytes);
        Ok(())
    }

    /// Appends an `int(width)`.
    #[inline(always)]
    fn int(&mut self, width: u64, value: i64, e: impl Endian) -> Result<()> {
        let bytes = &mut [0; 8][..scalar::width(width)?];
        e.set_int(bytes, value)?;
        self.put(bytes);
        Ok(())
    }

    /// Appends zeros up to a multiple of `to` bytes from `start`.
    #[inline(always)]
    fn align(&mut self, start: usize, to: u64) -> Result<()> {
        self.zeros(padding(self.position() - start, to)?)
    }
}

/// The zeroed bytes of one record. With their number known, every write is to a constant offset.
pub(super) struct Window<'w> {
    pub(super) bytes: &'w mut [u8],
    pub(super) filled: usize,
}

impl Sink for Window<'_> {
    #[inline(always)]
    fn position(&self) -> usize {
        self.filled
    }

    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) {
        let end = self.filled + bytes.len();
        if let Some(room) = self.bytes.get_mut(self.filled..end) {
            room.copy_from_slice(bytes);
        }
        self.filled = end;
    }

    #[inline(always)]
    fn zeros(&mut self, count: u64) -> Result<()> {
        self.filled += count as usize;
        Ok(())
    }
}
