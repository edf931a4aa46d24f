//! The buffer that all writers share. Generated code and the executor make the same calls on it.

mod arrays;
mod encode;
mod pools;
mod sink;
mod sums;
mod values;

use alloc::vec::Vec;

pub use arrays::Plain;
pub use encode::Encode;
pub use pools::{PoolBase, PoolRules};
pub use sink::Sink;

use crate::checksum::Checksum;
use crate::limits::Budget;
use crate::scalar::Scalar;
use crate::{Endian, Error, Limits, Result};

/// The bytes that are being written.
#[derive(Debug)]
pub struct Writer {
    piece: Piece,
    /// Only count the bytes. The buffer then has no capacity, so only the slow path has to ask.
    is_measuring: bool,
    /// Let a derived field that a user's struct keeps differ from what is written for it.
    pub(crate) is_drafting: bool,
    budget: Budget,
    pools: Vec<pools::PoolState>,
    /// The checksum of the whole file and its position, to be filled in last.
    file_sum: Option<(Checksum, usize)>,
}

/// A stretch of output.
#[derive(Debug, Default)]
pub struct Piece {
    bytes: Vec<u8>,
    /// The position of `bytes[0]`. It wraps below zero when the buffer held other bytes first, and
    /// runs ahead when bytes are only counted.
    base: usize,
    /// The position of its first byte.
    start: usize,
    /// The positions that follow a `zeros(..)`, where a zero would be read as a part of it.
    gap_ends: Vec<usize>,
}

impl Piece {
    fn at(start: usize) -> Self {
        Self {
            base: start,
            start,
            ..Self::default()
        }
    }

    #[inline(always)]
    fn end(&self) -> usize {
        self.base.wrapping_add(self.bytes.len())
    }

    /// The bytes at these positions, unless they were only counted.
    fn get_mut(&mut self, range: core::ops::Range<usize>) -> Option<&mut [u8]> {
        self.bytes
            .get_mut(range.start.wrapping_sub(self.base)..range.end.wrapping_sub(self.base))
    }

    /// Checks the gaps that some byte follows, and forgets them.
    fn check_gaps(&mut self) -> Result<()> {
        let (ends, end) = (core::mem::take(&mut self.gap_ends), self.end());
        for position in ends {
            if position == end {
                self.gap_ends.push(position);
            } else if self
                .get_mut(position..position + 1)
                .is_some_and(|byte| byte[0] == 0)
            {
                return Err(
                    Error::invalid("a byte other than zero after `zeros(..)`", 0).at(position),
                );
            }
        }
        Ok(())
    }
}

impl Writer {
    /// The offset from the start of the output.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.piece.end()
    }

    /// Appends bytes.
    #[inline(always)]
    pub fn put(&mut self, bytes: &[u8]) {
        if self.has_room(bytes.len()) || self.make_room(bytes.len()) {
            self.piece.bytes.extend_from_slice(bytes);
        }
    }

    /// Appends an integer or a float, as in `w.scalar::<u32>(7, e)`.
    ///
    /// # Errors
    ///
    /// Fails if the value does not fit, which cannot happen with Rust's own types.
    #[inline(always)]
    pub fn scalar<S: Scalar>(&mut self, value: S::Value, e: impl Endian) -> Result<()> {
        Sink::scalar::<S>(self, value, e)
    }

    /// Runs `write`, and names this field in its error.
    ///
    /// # Errors
    ///
    /// Fails if `write` does.
    #[inline(always)]
    pub fn field<T>(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        Sink::field(self, name, write)
    }

    #[inline(always)]
    fn has_room(&self, count: usize) -> bool {
        self.piece.bytes.capacity() - self.piece.bytes.len() >= count
    }

    /// Makes room for `count` bytes, or counts them and returns false.
    #[cold]
    #[inline(never)]
    fn make_room(&mut self, count: usize) -> bool {
        if self.is_measuring {
            self.piece.base = self.piece.base.saturating_add(count);
        } else {
            self.piece.bytes.reserve(count.max(64));
        }
        !self.is_measuring
    }
}

/// For generated code and the executor.
#[doc(hidden)]
impl Writer {
    /// Runs `write` at the end of `output`, which it leaves as it was on failure.
    pub fn append_to<T>(
        output: &mut Vec<u8>,
        limits: Limits,
        write: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (kept, mut writer) = (output.len(), Self::new(limits, false));
        writer.piece.base = kept.wrapping_neg();
        writer.piece.bytes = core::mem::take(output);
        let result = writer.field("", write).and_then(|value| {
            writer.piece.check_gaps()?;
            writer.fill_in_file_sum();
            Ok(value)
        });
        *output = writer.piece.bytes;
        if result.is_err() {
            output.truncate(kept);
        }
        result
    }

    /// Runs `write`, and returns the number of bytes that it would write.
    pub fn measure<T>(
        limits: Limits,
        write: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, usize)> {
        let mut writer = Self::new(limits, true);
        Ok((writer.field("", write)?, writer.position()))
    }

    fn new(limits: Limits, is_measuring: bool) -> Self {
        let budget = limits.budget(0);
        Self {
            piece: Piece::default(),
            is_measuring,
            is_drafting: false,
            budget,
            pools: Vec::new(),
            file_sum: None,
        }
    }

    /// Runs `write` on a region, and returns the region's size.
    #[inline(always)]
    pub fn region(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<u64> {
        let start = self.position();
        write(self)?;
        self.end_region(start);
        Ok((self.position() - start) as u64)
    }

    /// Notes that a reader stops here, if the region that began at `start` is not empty.
    #[inline(always)]
    pub fn end_region(&mut self, start: usize) {
        let end = self.position();
        while end > start
            && self
                .piece
                .gap_ends
                .pop_if(|gap_end| *gap_end == end)
                .is_some()
        {}
    }

    /// Runs `write` on a recursive field.
    #[inline]
    pub fn recurse<T>(&mut self, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.budget.descend()?;
        let value = write(self)?;
        self.budget.depth += 1;
        Ok(value)
    }

    /// Runs `write` on a side buffer, for [`append`](Self::append) to put in its place later.
    pub fn stage(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<Piece> {
        self.aside(self.position(), write)
    }

    fn aside(
        &mut self,
        start: usize,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Piece> {
        let main = core::mem::replace(&mut self.piece, Piece::at(start));
        let result = self.field("", write).and_then(|()| self.piece.check_gaps());
        let piece = core::mem::replace(&mut self.piece, main);
        result.map(|()| piece)
    }

    /// Appends what was staged.
    pub fn append(&mut self, piece: &Piece) {
        if self.is_measuring {
            self.make_room(piece.end() - piece.start);
        } else {
            self.put(&piece.bytes);
        }
        if !piece.gap_ends.is_empty() {
            self.piece.gap_ends.push(self.position());
        }
    }

    /// Runs `fill` on the `size` bytes at `position`, which were written as zeros.
    #[inline(always)]
    pub fn patch(
        &mut self,
        position: usize,
        size: usize,
        fill: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<()> {
        match self.piece.get_mut(position..position + size) {
            Some(bytes) => fill(bytes),
            None => fill(&mut [0; 16][..size.min(16)]),
        }
        .map_err(|error| error.at(position))
    }

    /// The number of bytes from `base` to here, for an `at`.
    #[inline]
    pub fn offset_from(&self, base: usize) -> u64 {
        self.position().saturating_sub(base) as u64
    }

    /// Appends zeros up to `offset` bytes from `base`, for an `at` with a constant offset.
    pub fn pad_to(&mut self, base: usize, offset: u64) -> Result<()> {
        self.zeros(offset.saturating_sub(self.offset_from(base)))?;
        crate::math::agrees("offset", offset, self.offset_from(base))
    }

    /// Checks that a reader who looks for the last `magic` would find the trailer at `start`.
    pub fn check_trailer(&mut self, start: usize, min_size: u64, magic: &[u8]) -> Result<()> {
        let end = self.position();
        let bytes = self.piece.get_mut(start..end).unwrap_or_default();
        let latest = bytes.len().saturating_sub(min_size as usize);
        match (1..=latest).find(|&index| bytes[index..].starts_with(magic)) {
            Some(index) => Err(
                Error::invalid("a trailer that holds its magic once", "it again").at(start + index),
            ),
            None => Ok(()),
        }
    }
}
