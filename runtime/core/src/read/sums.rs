//! Checking checksums. Only a reader that checks everything does.

use core::ops::Range;

use super::Reader;
use crate::checksum::digest::Total;
use crate::checksum::field::{Checksum, Part, Stored};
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
        stored: impl Stored,
    ) -> Result<()> {
        self.check_parts(sum, &[Part::Range(range)], holes, stored)
    }

    /// The same over several ranges and values.
    #[inline]
    pub fn check_parts(
        &mut self,
        sum: Checksum,
        parts: &[Part<'_>],
        holes: &[Range<usize>],
        stored: impl Stored,
    ) -> Result<()> {
        if !self.is_validating() {
            return Ok(());
        }
        stored.compare(sum, self.sum(sum, parts, holes)?)
    }

    /// The sum that [`check_parts`](Self::check_parts) compares.
    pub fn sum(
        &mut self,
        sum: Checksum,
        parts: &[Part<'_>],
        holes: &[Range<usize>],
    ) -> Result<Total> {
        for part in parts {
            self.scan(match part {
                Part::Range(range) => range.len(),
                Part::Bytes(bytes) => bytes.len(),
                Part::Number(_, size) => *size,
            })?;
        }
        let holes = [holes, core::slice::from_ref(&self.file_sum)];
        Ok(sum.total(parts, self.input, 0, &holes))
    }

    /// Runs `sum` on a budget apart, for sums that only one engine computes. That starts as the work that is left,
    /// and is never less than what every input is allowed for its size.
    pub fn on_credit<T>(&self, credit: &mut Option<u64>, sum: impl FnOnce(&mut Self) -> T) -> T {
        let least = (self.input.len() as u64).saturating_mul(64);
        let mut own = self.unlimited();
        own.budget.work = credit.unwrap_or(self.budget.work.max(least));
        let total = sum(&mut own);
        *credit = Some(own.budget.work);
        total
    }

    /// Notes that the sum over the whole input is at `position`, and returns what it covers.
    pub fn note_file_sum(&mut self, sum: Checksum, position: usize) -> Range<usize> {
        self.note_end();
        self.file_sum = position..position + sum.size;
        0..self.input.len()
    }

    /// Checks the sum over the whole input, whose field is at `position`.
    pub fn check_file_sum(
        &mut self,
        sum: Checksum,
        position: usize,
        stored: impl Stored,
    ) -> Result<()> {
        let all = self.note_file_sum(sum, position);
        self.check_sum(sum, all, &[], stored)
    }

    /// Checks the sum over inflated bytes.
    pub fn check_plain_sum(
        &mut self,
        sum: Checksum,
        plain: &[u8],
        stored: impl Stored,
    ) -> Result<()> {
        self.check_parts(sum, &[Part::Bytes(plain)], &[], stored)
    }
}
