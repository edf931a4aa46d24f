//! Offsets that follow the bytes that they point to.
//!
//! A value has each such offset as the file had it, and each `anchor` has the position that it had. A writer
//! notes where the anchors are now. If any has moved, it goes through the value again and moves the offsets.

use alloc::vec::Vec;

use crate::error::{Error, Result};

/// An anchor that was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Anchor {
    pub(super) old: u64,
    pub(super) new: usize,
    /// All that follows it moves with it, up to the next.
    pub(super) is_open: bool,
}

impl Anchor {
    /// The same in bytes that have moved from the position `from` to `to`.
    pub(super) fn shifted(self, from: usize, to: usize) -> Self {
        Self {
            new: self.new.wrapping_sub(from).wrapping_add(to),
            ..self
        }
    }

    fn shift(self) -> i128 {
        self.new as i128 - i128::from(self.old)
    }
}

/// The anchors of the pass before by their old positions, or none if none has moved. Only a writer that can go
/// through its value again has them.
pub(super) type Known = Option<Vec<Anchor>>;

/// What a pass that wrote these anchors teaches the next. Of two with one old position, the first counts.
pub(super) fn learn(mut anchors: Vec<Anchor>) -> Vec<Anchor> {
    anchors.sort_by_key(|anchor| anchor.old);
    anchors.dedup_by_key(|anchor| anchor.old);
    if anchors.iter().all(|anchor| anchor.shift() == 0) {
        anchors.clear();
    }
    anchors
}

/// Where the byte that was at `old` is now.
pub(super) fn moved(anchors: &[Anchor], old: i128) -> Result<i128> {
    let (before, after) =
        anchors.split_at(anchors.partition_point(|anchor| i128::from(anchor.old) <= old));
    let shift = before.last().map_or(0, |last| last.shift());
    let is_held = old <= 0
        || before
            .last()
            .is_some_and(|last| last.is_open || i128::from(last.old) == old);
    // Between two anchors that have moved alike, nothing can have changed.
    if is_held || after.first().is_some_and(|next| next.shift() == shift) {
        return Ok(old + shift);
    }
    Err(Error::invalid(
        format_args!("an anchor for the position {old}, which this points to"),
        "none",
    ))
}
