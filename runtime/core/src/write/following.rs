//! How a writer notes [anchors](super::anchors), and moves offsets with them.

use alloc::vec::Vec;

use super::Writer;
use super::anchors::{Anchor, learn, moved};
use super::buffer::Buffer;
use crate::error::{Error, Result};

impl Writer {
    /// Repeats a `pass` until the anchors are where it took them to be.
    #[cold]
    pub(super) fn settle_anchors<T>(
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
