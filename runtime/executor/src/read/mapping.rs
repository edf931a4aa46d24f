//! Positions in decoded bytes.

use std::ops::Range;

/// How the positions of the bytes that are being read become those that the visitor is told.
#[derive(Clone, Debug)]
pub(super) enum Mapping {
    /// They are so many further on.
    Shift(usize),
    /// Every part has this range.
    Whole(Range<usize>),
}

impl Mapping {
    #[inline]
    pub(super) fn of(&self, range: Range<usize>) -> Range<usize> {
        match self {
            Self::Shift(by) => range.start + by..range.end + by,
            Self::Whole(whole) => whole.clone(),
        }
    }
}
