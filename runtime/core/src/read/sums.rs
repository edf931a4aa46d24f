//! Checking checksums. Only a reader that checks everything does.

use core::ops::Range;

use super::Reader;
use crate::checksum::field::Checksum;
use crate::error::Result;

/// For generated code and the executor.
#[doc(hidden)]
impl Reader<'_> {
    /// Checks the sum over the positions in `range`, with those in `holes` taken as zeros.
    pub fn check_sum(
        &mut self,
        sum: Checksum,
        range: Range<usize>,
        holes: &[Range<usize>],
        stored: u64,
    ) -> Result<()> {
        if !self.is_validating() {
            return Ok(());
        }
        sum.compare(self.sum(sum, range, holes)?, stored)
    }

    /// The sum that [`check_sum`](Self::check_sum) compares.
    pub fn sum(
        &mut self,
        sum: Checksum,
        range: Range<usize>,
        holes: &[Range<usize>],
    ) -> Result<u64> {
        let bytes = self.input.get(range.clone()).unwrap_or_default();
        self.scan(bytes.len())?;
        let holes = [holes, core::slice::from_ref(&self.file_sum)];
        Ok(sum.of_masked(bytes, range.start, &holes))
    }

    /// Notes that the sum over the whole input is at `position`, and returns what it covers.
    pub fn note_file_sum(&mut self, sum: Checksum, position: usize) -> Range<usize> {
        self.note_end();
        self.file_sum = position..position + sum.size;
        0..self.input.len()
    }

    /// Checks the sum over the whole input, whose field is at `position`.
    pub fn check_file_sum(&mut self, sum: Checksum, position: usize, stored: u64) -> Result<()> {
        let all = self.note_file_sum(sum, position);
        self.check_sum(sum, all, &[], stored)
    }

    /// Checks the sum over inflated bytes.
    pub fn check_plain_sum(&mut self, sum: Checksum, plain: &[u8], stored: u64) -> Result<()> {
        self.scan(plain.len())?;
        sum.compare(sum.of(plain), stored)
    }
}
