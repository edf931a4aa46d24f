//! A stretch of output, which knows its place.

use super::buffer::{Buffer, Growing};
use crate::error::{Error, Result};

#[cfg(feature = "alloc")]
type GapEnds = alloc::vec::Vec<usize>;
/// Only a writer with an allocator can write a `zeros(..)`.
#[cfg(not(feature = "alloc"))]
type GapEnds = [usize; 0];

/// A stretch of output.
#[derive(Debug, Default)]
pub struct Piece<B = Growing> {
    pub(super) bytes: B,
    /// The position of `bytes[0]`. It wraps below zero when the buffer held other bytes first, and
    /// runs ahead when bytes are only counted.
    pub(super) base: usize,
    /// The position of its first byte.
    pub(super) start: usize,
    /// The positions that follow a `zeros(..)`, where a zero would be read as a part of it.
    pub(super) gap_ends: GapEnds,
    #[cfg(feature = "alloc")]
    pub(super) looks: super::foresight::Pending,
    #[cfg(feature = "alloc")]
    pub(super) anchors: alloc::vec::Vec<super::anchors::Anchor>,
    /// Where something ended that a reader takes to run to the end of the region, which goes on.
    pub(super) open_end: Option<usize>,
}

impl<B: Buffer> Piece<B> {
    pub(super) fn at(start: usize) -> Self {
        Self {
            base: start,
            start,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub(super) fn end(&self) -> usize {
        self.base.wrapping_add(self.bytes.filled())
    }

    /// The bytes at these positions, unless they were only counted.
    pub(super) fn get_mut(&mut self, range: core::ops::Range<usize>) -> Option<&mut [u8]> {
        self.bytes
            .contents()
            .get_mut(range.start.wrapping_sub(self.base)..range.end.wrapping_sub(self.base))
    }

    /// Notes that a `zeros(..)` ends here.
    pub(super) fn note_gap(&mut self) {
        #[cfg(feature = "alloc")]
        self.gap_ends.push(self.end());
    }

    /// Forgets the gaps that end here, apart from the first so many.
    #[inline(always)]
    pub(super) fn close_gaps(&mut self, _earlier: usize) {
        #[cfg(feature = "alloc")]
        while self.gap_ends.len() > _earlier && self.gap_ends.last() == Some(&self.end()) {
            self.gap_ends.pop();
        }
    }

    /// The number of places in it from which a reader looks ahead.
    #[inline(always)]
    pub(super) fn looks_so_far(&self) -> usize {
        #[cfg(feature = "alloc")]
        return self.looks.len();
        #[cfg(not(feature = "alloc"))]
        0
    }

    /// Ends here the region of each look after the first so many.
    #[inline(always)]
    pub(super) fn close_looks(&mut self, _earlier: usize) {
        #[cfg(feature = "alloc")]
        self.looks.close(_earlier, self.end());
    }

    /// Takes over the looks of a piece that is about to be appended.
    pub(super) fn adopt_looks(&mut self, _other: &Piece) {
        #[cfg(feature = "alloc")]
        {
            let (from, to) = (_other.start, self.end());
            self.looks.adopt(&_other.looks, from, to);
            self.anchors
                .extend(_other.anchors.iter().map(|anchor| anchor.shifted(from, to)));
        }
    }

    /// Checks the gaps that some byte follows, and forgets them.
    pub(super) fn check_gaps(&mut self) -> Result<()> {
        let (ends, end) = (core::mem::take(&mut self.gap_ends), self.end());
        for position in ends {
            if position == end {
                self.note_gap();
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

impl Piece {
    /// These bytes, from this position on.
    pub fn new(start: usize, bytes: Growing) -> Self {
        Self {
            bytes,
            ..Self::at(start)
        }
    }

    /// Its bytes.
    pub fn into_bytes(self) -> Growing {
        self.bytes
    }

    /// Its bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}
