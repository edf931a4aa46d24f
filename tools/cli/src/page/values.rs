//! The values of leaves, as the page shows them.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytespec_executor::{ByteOrder, CompressedView, Limits};
use bytespec_front::ir;

use super::stream::Note;
use crate::show;

/// All `width` bits of a number in groups of four, with a dot for each that is not in `mask`.
pub(super) fn bits(number: u128, mask: u128, width: usize) -> Note {
    let mut text = String::new();
    for place in (0..width.min(128)).rev() {
        text.push(match (mask >> place & 1, number >> place & 1) {
            (0, _) => '·',
            (_, 0) => '0',
            _ => '1',
        });
        if place % 4 == 0 && place > 0 {
            text.push(' ');
        }
    }
    Note::Bits(text)
}

/// Some bits of a few bytes in their places, unless they are all of them.
pub(super) fn bits_in_bytes(bytes: &[u8], own: Range<usize>, order: ByteOrder) -> Option<Note> {
    let width = 8 * bytes.len();
    let place = |bit: usize| {
        width
            - 1
            - if order == ByteOrder::Big {
                bit
            } else {
                bit ^ 7
            }
    };
    (own.len() < width && width <= 128).then(|| {
        let number = bytes
            .iter()
            .fold(0, |number, &byte| number << 8 | u128::from(byte));
        bits(
            number,
            own.fold(0, |mask, bit| mask | 1 << place(bit)),
            width,
        )
    })
}

/// The bytes that hold a run, of those in which its whole number is.
pub(super) fn bytes_of_run(
    run: &ir::BitRun,
    whole: &Range<usize>,
    order: ByteOrder,
) -> Range<usize> {
    let (low, high) = (
        run.shift as usize / 8,
        (run.shift + run.width).div_ceil(8) as usize,
    );
    match order {
        _ if high > whole.len() => whole.clone(),
        ByteOrder::Little => whole.start + low..whole.start + high,
        ByteOrder::Big => whole.end - high..whole.end - low,
    }
}

/// Bounds what one outline spends on decoded bytes.
pub(super) struct Decoder {
    /// The bytes that may still be inflated.
    work: u64,
    /// The bytes that may still go into the outline. With `None`, the page fetches them when it needs them.
    room: Option<usize>,
}

impl Decoder {
    pub(super) fn new(file_size: usize, keeps_bytes: bool) -> Self {
        Self {
            work: (1 << 30) + 64 * file_size as u64,
            room: keeps_bytes.then(|| file_size.saturating_mul(4).saturating_add(1 << 20)),
        }
    }

    /// The note for `size` decoded bytes, unless there is no room for them.
    pub(super) fn note<B: AsRef<[u8]>>(
        &mut self,
        size: usize,
        plain: impl FnOnce() -> Option<B>,
    ) -> Option<Note> {
        let base64 = match &mut self.room {
            Some(room) => {
                *room = room.checked_sub(size)?;
                Some(BASE64_STANDARD.encode(plain()?))
            }
            None => None,
        };
        Some(Note::Decoded { size, base64 })
    }

    /// The value of compressed bytes, which browsing has not checked.
    pub(super) fn inflate(&mut self, data: &CompressedView<'_>) -> (String, Option<Note>) {
        let (limits, mut start, mut size) = (Limits::new().work(self.work), Vec::new(), 0);
        let result = data.inflate_pieces(limits, |piece| {
            start.extend(piece.iter().take(show::SHORT_BYTES - start.len()));
            size += piece.len();
        });
        self.work = self.work.saturating_sub(size as u64);
        match result {
            Ok(_) => (
                format!("inflates to {}", show::bytes(&start, size)),
                self.note(size, || data.inflate_with(limits).ok()),
            ),
            Err(error) => (
                format!(
                    "does not inflate: expected {}, found {}",
                    error.expected(),
                    error.found()
                ),
                None,
            ),
        }
    }
}
