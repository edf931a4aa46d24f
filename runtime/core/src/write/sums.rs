//! Filling in checksums.

use core::ops::Range;

use super::Writer;
use super::buffer::Buffer;
use crate::checksum::field::{Checksum, Part};
use crate::error::{Error, Result};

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
        self.patch_parts(position, sum, &[Part::Range(range)], holes);
    }

    /// The same over several ranges and values.
    pub fn patch_parts(
        &mut self,
        position: usize,
        sum: Checksum,
        parts: &[Part<'_>],
        holes: &[Range<usize>],
    ) {
        if !self.is_measuring {
            let total = sum.total(
                parts,
                self.piece.bytes.contents(),
                self.piece.base,
                &[holes],
            );
            if let Some(field) = self.piece.get_mut(position..position + sum.size) {
                sum.store(total, field);
            }
        }
    }

    /// Fills in the sum over bytes that are not in the output as they stand.
    pub fn patch_sum_of(&mut self, position: usize, sum: Checksum, bytes: &[u8]) {
        self.patch_parts(position, sum, &[Part::Bytes(bytes)], &[]);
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
}
