//! How a writer makes offsets follow their [anchors](super::anchors).
//!
//! The first pass takes each owner to be where its name says that it was read. If that turns out wrong, the writer
//! goes through the value again with the numbers that it found.

use alloc::boxed::Box;

use super::Writer;
use super::anchors::{Anchor, Following, Known, Map, Offset};
use super::buffer::Buffer;
use crate::error::{Error, Result};
use crate::math::narrow;
use crate::target::Target;

impl Writer {
    /// Repeats a `pass` until each offset that it writes is right.
    #[cold]
    pub(super) fn settle_anchors<T>(
        (mut writer, mut result): (Writer, Result<T>),
        pass: &mut dyn FnMut(Known) -> (Writer, Result<T>),
    ) -> (Writer, Result<T>) {
        const MOST_PASSES: usize = 16;
        for _ in 0..MOST_PASSES {
            let last = writer.following.take().unwrap_or_default();
            let mut next = Box::new(Following {
                is_repeated: true,
                ..Following::default()
            });
            if result.is_ok() {
                let anchors = core::mem::take(&mut writer.piece.anchors);
                let map = Map::new(anchors, &last.offsets, writer.position());
                let mut offsets = last.offsets.iter();
                let found = offsets.try_for_each(|&offset| {
                    map.number(offset).map(|number| next.numbers.push(number))
                });
                next.refusal = found.err();
                if next.refusal.is_none() && last.numbers.starts_with(&next.numbers) {
                    writer.following = Some(next);
                    return (writer, result);
                }
            } else if last.is_repeated {
                return (writer, result);
            }
            (writer, result) = pass(Some(next));
        }
        let error = Error::invalid(
            "offsets that settle",
            "a layout that changes with each pass",
        );
        (writer, Err(error))
    }
}

/// For generated code and the executor.
#[doc(hidden)]
impl<B: Buffer> Writer<B> {
    /// Notes that the anchor with this name is here.
    pub(crate) fn anchor(&mut self, name: u64) {
        let position = self.position() as u64;
        self.piece.anchors.push(Anchor { name, position });
    }

    /// What to write for an offset that counts forwards from the position `base`, or else back.
    pub fn follow<T: TryFrom<i128>>(
        &mut self,
        target: Target,
        base: u64,
        is_back: bool,
        is_signed: bool,
    ) -> Result<T> {
        if !self.can_repeat {
            // That makes the writer hand the value to one that can.
            self.looks += usize::from(self.looks == 0);
            self.following.get_or_insert_default();
            return narrow(0);
        }
        let offset = Offset {
            target,
            base,
            is_back,
            is_signed,
        };
        let own = self.following.get_or_insert_default();
        let index = own.offsets.len();
        if index == own.numbers.len() {
            own.refusal.take().map_or(Ok(()), Err)?;
            let guess = offset.number(target.owner.saturating_sub(1));
            own.numbers.push(if own.is_repeated { 0 } else { guess });
        }
        own.offsets.push(offset);
        narrow(own.numbers[index])
    }
}
