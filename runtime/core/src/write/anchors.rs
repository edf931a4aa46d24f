//! Offsets that follow the bytes that they point to.
//!
//! A value has each such offset as the file had it, and each `anchor` has the position that it had. A writer
//! notes where the anchors are now. If any has moved, it goes through the value again and moves the offsets.

use alloc::vec::Vec;

use super::Writer;
use super::buffer::Buffer;
use crate::error::{Error, Result};

/// An anchor that was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Anchor {
    old: u64,
    new: usize,
    /// All that follows it moves with it, up to the next.
    is_open: bool,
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

/// Repeats a `pass` until the anchors are where it took them to be.
#[cold]
pub(super) fn settle<T>(
    mut last: (Writer, Result<T>),
    pass: &mut dyn FnMut(Vec<Anchor>) -> (Writer, Result<T>),
) -> (Writer, Result<T>) {
    const MOST_PASSES: usize = 16;
    for _ in 0..MOST_PASSES {
        let found = learn(core::mem::take(&mut last.0.piece.anchors));
        if last.1.is_err() || last.0.anchors.as_ref() == Some(&found) {
            return last;
        }
        last = pass(found);
    }
    (
        last.0,
        Err(Error::invalid(
            "offsets that settle",
            "a layout that changes with each pass",
        )),
    )
}

/// Where the byte that was at `old` is now.
fn moved(anchors: &[Anchor], old: i128) -> Result<i128> {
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

/// For generated code and the executor.
#[doc(hidden)]
impl<B: Buffer> Writer<B> {
    /// Notes that what was at the position `old` is here now. Zero stands for something new.
    pub(crate) fn anchor(&mut self, old: u64, is_open: bool) -> Result<()> {
        // That makes a writer into a slice hand the value to one that can go through it again.
        self.looks += usize::from(self.anchors.is_none() && self.looks == 0);
        if old != 0 {
            let new = self.position();
            self.piece.anchors.push(Anchor { old, new, is_open });
        }
        Ok(())
    }

    /// What to write for an `offset` that counted forwards from the position `base`, or else back.
    pub fn follow<T: Into<i128> + TryFrom<i128>>(
        &self,
        offset: T,
        base: u64,
        is_back: bool,
    ) -> Result<T> {
        let (anchors, offset, base) = (
            self.anchors.as_deref().unwrap_or_default(),
            offset.into(),
            i128::from(base),
        );
        let sign = if is_back { -1 } else { 1 };
        crate::math::narrow(match anchors {
            [] => offset,
            _ => sign * (moved(anchors, base + sign * offset)? - moved(anchors, base)?),
        })
    }
}
