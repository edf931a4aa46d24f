//! Filling in checksums.

use core::ops::Range;

use super::Writer;
use super::buffer::Buffer;
use crate::checksum::field::Checksum;
use crate::error::{Error, Result};
use crate::scalar::store_low_bytes;

/// For generated code and the executor. `position` is where the field was written as zeros.
#[doc(hidden)]
impl<B: Buffer> Writer<B> {
    /// Fills in the sum over the positions in `range`, with those in `holes` taken as zeros.
    pub fn patch_sum(
        &mut self,
        position: usize,
        sum: Checksum,
        range: Range<usize>,
        holes: &[Range<usize>],
    ) {
        let bytes = self.piece.get_mut(range.clone()).unwrap_or_default();
        let value = sum.of_masked(bytes, range.start, &[holes]);
        self.store_sum(position, sum, value);
    }

    /// Fills in the sum over bytes that are not in the output as they stand.
    pub fn patch_sum_of(&mut self, position: usize, sum: Checksum, bytes: &[u8]) {
        if !self.is_measuring {
            self.store_sum(position, sum, sum.of(bytes));
        }
    }

    /// Leaves the sum over the whole output to be filled in last.
    pub fn patch_file_sum(&mut self, position: usize, sum: Checksum) -> Result<()> {
        match self.file_sum.replace((sum, position)) {
            Some(_) => {
                Err(Error::invalid("one checksum of the whole file", "a second").at(position))
            }
            None => Ok(()),
        }
    }

    pub(super) fn fill_in_file_sum(&mut self) {
        if let Some((sum, position)) = self.file_sum {
            self.patch_sum(position, sum, 0..self.position(), &[]);
        }
    }

    fn store_sum(&mut self, position: usize, sum: Checksum, value: u64) {
        if let Some(bytes) = self.piece.get_mut(position..position + sum.size) {
            store_low_bytes(value, bytes, sum.order);
        }
    }
}
