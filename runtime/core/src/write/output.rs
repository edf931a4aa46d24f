//! What differs between writing to bytes that the writer owns and to a caller's.

use super::Writer;
use super::buffer::{Buffer, Growing, Slice};
use super::piece::Piece;
use crate::error::{Bytes, Error, ErrorKind, Result};
use crate::limits::Limits;

/// How many pieces can wait for their place in a caller's bytes at one time.
const MOST_PARKED: usize = 32;

/// Where a [`Writer`] puts its bytes: in a `Vec`, or in a caller's slice. Only this crate implements it.
pub trait Output: Buffer {
    /// Bytes that were written before their place was known.
    #[doc(hidden)]
    type Staged: Default;

    #[doc(hidden)]
    fn stage(
        w: &mut Writer<Self>,
        write: impl FnOnce(&mut Writer<Self>) -> Result<()>,
    ) -> Result<Self::Staged>;

    #[doc(hidden)]
    fn append(w: &mut Writer<Self>, staged: &Self::Staged);

    #[doc(hidden)]
    fn rewrite(
        w: &mut Writer<Self>,
        position: usize,
        write: impl FnOnce(&mut Writer<Self>) -> Result<()>,
    ) -> Result<()>;

    #[doc(hidden)]
    fn owning<T>(w: &mut Writer<Self>, write: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T>;
}

impl Output for Growing {
    type Staged = Piece;

    fn stage(w: &mut Writer, write: impl FnOnce(&mut Writer) -> Result<()>) -> Result<Piece> {
        w.apart(w.position(), write)
    }

    #[inline]
    fn append(w: &mut Writer, staged: &Piece) {
        w.append_piece(staged);
    }

    fn rewrite(
        w: &mut Writer,
        position: usize,
        write: impl FnOnce(&mut Writer) -> Result<()>,
    ) -> Result<()> {
        let mut side = Writer::new(Piece::at(position), Limits::new(), w.is_measuring);
        side.field("", write)?;
        let bytes = side.piece.bytes();
        if let Some(room) = w.piece.get_mut(position..position + bytes.len()) {
            room.copy_from_slice(bytes);
        }
        Ok(())
    }

    #[inline(always)]
    fn owning<T>(w: &mut Writer, write: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
        write(w)
    }
}

/// Bytes that wait at the far end of a caller's slice.
#[derive(Debug, Default)]
pub(crate) struct Parked {
    size: usize,
    index: Option<usize>,
    ends_in_gap: bool,
}

impl Output for Slice<'_> {
    type Staged = Parked;

    fn stage(
        w: &mut Writer<Self>,
        write: impl FnOnce(&mut Writer<Self>) -> Result<()>,
    ) -> Result<Parked> {
        let (start, gaps) = (w.position(), core::mem::take(&mut w.piece.gap_ends));
        w.field("", write)?;
        w.piece.check_gaps()?;
        let ends_in_gap = !core::mem::replace(&mut w.piece.gap_ends, gaps).is_empty();
        let size = w.position() - start;
        let index = (size > 0).then(|| w.piece.bytes.park(size)).flatten();
        if size > 0 && index.is_none() {
            w.only_count();
            w.piece.base = start;
        }
        Ok(Parked {
            size,
            index,
            ends_in_gap,
        })
    }

    fn append(w: &mut Writer<Self>, staged: &Parked) {
        match staged.index {
            _ if w.is_measuring => drop(w.make_room(staged.size)),
            Some(index) => w.piece.bytes.unpark(index),
            None => {}
        }
        if staged.ends_in_gap {
            w.piece.note_gap();
        }
    }

    fn rewrite(
        w: &mut Writer<Self>,
        position: usize,
        write: impl FnOnce(&mut Writer<Self>) -> Result<()>,
    ) -> Result<()> {
        let mut side = Writer::new(Piece::at(position), Limits::new(), w.is_measuring);
        if w.is_measuring {
            return side.field("", write);
        }
        // The caller's bytes stay where they are, and the side writer goes over them.
        let filled = w.piece.bytes.move_end(position.wrapping_sub(w.piece.base));
        (side.piece.base, side.piece.bytes) = (w.piece.base, core::mem::take(&mut w.piece.bytes));
        let result = side.field("", write);
        w.piece.bytes = side.piece.bytes;
        w.piece.bytes.move_end(filled);
        result
    }

    fn owning<T>(w: &mut Writer<Self>, write: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
        let mut inner = Writer::new(Piece::at(w.position()), Limits::new(), w.is_measuring);
        (inner.budget, inner.file_sum) = (w.budget, w.file_sum);
        let value = inner.field("", write)?;
        inner.piece.check_gaps()?;
        if inner.is_measuring != w.is_measuring {
            return Err(Error::limit("scratch room"));
        }
        (w.budget, w.file_sum) = (inner.budget, inner.file_sum);
        w.looks += inner.looks;
        w.append_piece(&inner.piece);
        Ok(value)
    }
}

/// For generated code and the executor.
#[doc(hidden)]
impl<B: Output> Writer<B> {
    /// Runs `write` on the side, for [`append`](Self::append) to put in its place later.
    pub fn stage(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<B::Staged> {
        // What is staged is whole bytes, wherever this writer is.
        let open = (
            core::mem::take(&mut self.partial),
            core::mem::take(&mut self.bit),
        );
        let staged = B::stage(self, write);
        (self.partial, self.bit) = open;
        staged
    }

    /// Appends what was staged.
    pub fn append(&mut self, staged: &B::Staged) {
        B::append(self, staged);
    }

    /// Puts what `write` writes in place of as many bytes at `position`, which were written as zeros.
    pub fn rewrite(
        &mut self,
        position: usize,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        B::rewrite(self, position, write)
    }

    /// Runs `write` on a writer that owns its bytes. If this one does not, they pass through a scratch buffer.
    #[inline(always)]
    pub fn owning<T>(&mut self, write: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
        B::owning(self, write)
    }
}

/// Runs `write` on the start of `output`, and returns the number of bytes that it wrote. If a reader would
/// look ahead, which only a writer that owns its bytes can check, they come from `write_owned`.
#[inline]
pub(crate) fn fill(
    output: &mut [u8],
    limits: Limits,
    write: impl Fn(&mut Writer<Slice<'_>>) -> Result<()>,
    mut write_owned: impl FnMut(&mut Writer) -> Result<()>,
) -> Result<usize> {
    let attempt = |bytes: &mut [u8], parked: &mut [usize]| {
        let piece = Piece {
            bytes: Slice::new(bytes, parked),
            ..Piece::default()
        };
        let mut writer = Writer::new(piece, limits, false);
        writer.finish(&write)?;
        Ok::<_, Error>((writer.position(), !writer.is_measuring, writer.looks != 0))
    };
    // Parking would change bytes past the value's end, so it waits until the first attempt has found that.
    let (mut size, is_written, has_looks) = attempt(output, &mut [])?;
    let room = output.len();
    if has_looks && size <= room {
        size = fill_checked(output, limits, &mut write_owned)?;
    }
    match output.get_mut(..size) {
        Some(_) if is_written || has_looks => Ok(size),
        Some(exact) => match attempt(exact, &mut [0; MOST_PARKED])? {
            (size, true, _) => Ok(size),
            _ => Err(Error::limit("scratch room")),
        },
        None => {
            let expected = format_args!("room for {}", Bytes(size as u64));
            let error = Error::new(
                ErrorKind::Truncated,
                expected,
                format_args!("room for {room}"),
            );
            Err(error.needing((size - room) as u64).at(room))
        }
    }
}

/// [`fill`] for a value that takes more than one pass. It gives the size, even if `output` has no room for that.
#[cold]
fn fill_checked(
    _output: &mut [u8],
    _limits: Limits,
    _write: &mut dyn FnMut(&mut Writer) -> Result<()>,
) -> Result<usize> {
    #[cfg(feature = "alloc")]
    {
        let mut bytes = alloc::vec::Vec::new();
        Writer::append_to(&mut bytes, _limits, _write)?;
        if let Some(room) = _output.get_mut(..bytes.len()) {
            room.copy_from_slice(&bytes);
        }
        Ok(bytes.len())
    }
    #[cfg(not(feature = "alloc"))]
    Err(Error::unsupported(
        "the feature `alloc`",
        "a layout that looks ahead without it",
    ))
}
