//! Calls that keep generated code short.

use crate::endian::{ByteOrder, Endian};
use crate::error::{InField, Result};
use crate::read::Reader;
use crate::scalar::{Load, Scalar};
use crate::write::{Writer, buffer::Buffer};

/// Something that has a position in the input or output.
pub trait Cursor {
    /// The offset from the start.
    fn offset(&self) -> usize;
}

impl Cursor for Reader<'_> {
    #[inline(always)]
    fn offset(&self) -> usize {
        self.position()
    }
}

impl<S: crate::write::sink::Sink> Cursor for S {
    #[inline(always)]
    fn offset(&self) -> usize {
        self.position()
    }
}

/// Adds a field's name to a failure.
pub trait Named: InField + Sized {
    /// The failure is at the cursor, unless it has an offset.
    #[inline(always)]
    #[must_use]
    fn named(self, name: &str, cursor: &impl Cursor) -> Self {
        self.in_field(name, cursor.offset())
    }
}

impl<T> Named for Result<T> {}

/// For generated code.
#[doc(hidden)]
impl Reader<'_> {
    /// Big-endian if `test` accepts the next scalar in that order. It takes no bytes.
    #[inline]
    pub fn select_order<S: Scalar>(&self, test: impl FnOnce(S::Value) -> bool) -> ByteOrder {
        let bytes = self.peek().get(..S::SIZE);
        ByteOrder::big_if(bytes.is_some_and(|bytes| test(S::load(bytes, ByteOrder::Big))))
    }
}

/// For generated code. `position` is where the field was written as zeros.
#[doc(hidden)]
impl<B: Buffer> Writer<B> {
    /// Fills in a scalar.
    #[inline(always)]
    pub fn patch_scalar<S: Scalar>(
        &mut self,
        position: usize,
        value: S::Value,
        e: impl Endian,
    ) -> Result<()> {
        self.patch(position, S::SIZE, |bytes| S::store(value, bytes, e.order()))
    }

    /// Fills in a `uint(width)`.
    #[inline(always)]
    pub fn patch_uint(
        &mut self,
        position: usize,
        width: u64,
        value: u64,
        e: impl Endian,
    ) -> Result<()> {
        self.patch(position, crate::scalar::width(width)?, |bytes| {
            e.set_uint(bytes, value)
        })
    }

    /// Fills in an `int(width)`.
    #[inline(always)]
    pub fn patch_int(
        &mut self,
        position: usize,
        width: u64,
        value: i64,
        e: impl Endian,
    ) -> Result<()> {
        self.patch(position, crate::scalar::width(width)?, |bytes| {
            e.set_int(bytes, value)
        })
    }
}
