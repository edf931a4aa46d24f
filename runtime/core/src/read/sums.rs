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
        let bytes = self.input.get(range.clone()).unwrap_or_default();
        self.scan(bytes.len())?;
        let holes = [holes, core::slice::from_ref(&self.file_sum)];
        sum.compare(sum.of_masked(bytes, range.start, &holes), stored)
    }

    /// Checks the sum over the whole input, whose field is at `position`.
    pub fn check_file_sum(&mut self, sum: Checksum, position: usize, stored: u64) -> Result<()> {
        self.note_end();
        self.file_sum = position..position + sum.size;
        self.check_sum(sum, 0..self.input.len(), &[], stored)
    }

    /// Checks the sum over inflated bytes.
    pub fn check_plain_sum(&mut self, sum: Checksum, plain: &[u8], stored: u64) -> Result<()> {
        self.scan(plain.len())?;
        sum.compare(sum.of(plain), stored)
    }
}
