//! Checking that a reader who looks ahead finds what was written.

use core::ops::Range;

use super::Writer;
use super::buffer::Buffer;
use super::sink::Sink;
use crate::delimiter::{Delimiter, Ending};
use crate::error::{Bytes, Error, Result};
use crate::limits::Limits;
use crate::read::Reader;

/// A place from which a reader looks ahead. The default is none, and sees nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    number: Option<usize>,
    /// How many bits of its first byte come before it.
    bit: u8,
    /// How many `zeros(..)` wait for the byte after them.
    gaps: u32,
}

#[cfg(feature = "alloc")]
impl Writer {
    /// The second pass, over the value that the first wrote after `kept` bytes of `output`.
    #[cold]
    pub(super) fn check_looks<T>(
        self,
        output: &mut alloc::vec::Vec<u8>,
        kept: usize,
        limits: Limits,
        write: &mut dyn FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut checker = Self::new(super::piece::Piece::default(), limits, true);
        checker.budget.work = limits.budget(output.len() - kept).work;
        (checker.foresight, checker.following) = (self.foresight, self.following);
        checker.can_repeat = true;
        (checker.foresight).keep(self.piece.looks, core::mem::take(output), kept, 0);
        checker.foresight.complete();
        let result = checker.field("", write);
        *output = checker.foresight.take_last();
        result
    }
}

/// For generated code and the executor.
#[doc(hidden)]
impl<B: Buffer> Writer<B> {
    /// Notes that a reader looks ahead from here. Both passes must make the same calls of this.
    #[inline]
    pub fn look(&mut self) -> Look {
        let place = Look {
            number: None,
            bit: self.bit,
            gaps: self.piece.gap_ends.len().try_into().unwrap_or(u32::MAX),
        };
        if self.looks == usize::MAX {
            return place;
        }
        let number = self.looks;
        self.looks += 1;
        #[cfg(feature = "alloc")]
        if B::IS_OWNED && !self.is_measuring && !self.foresight.is_complete() {
            self.piece.looks.add(number, self.position());
        }
        Look {
            number: Some(number),
            ..place
        }
    }

    /// Makes each later look see nothing, for a caller that checks the bytes in another way.
    pub fn forgo_looks(&mut self) {
        self.looks = usize::MAX;
    }

    #[inline]
    fn sight(&self, _look: Look) -> Option<(&[u8], Range<usize>)> {
        #[cfg(feature = "alloc")]
        return self.foresight.sight(_look.number?);
        #[cfg(not(feature = "alloc"))]
        _look.number.and(None)
    }

    /// Whether the bytes after a look are known, so that what depends on them can be checked.
    #[inline]
    pub fn sees(&self, look: Look) -> bool {
        self.sight(look).is_some()
    }

    /// Runs `read` on the bytes that a look [`sees`](Self::sees).
    pub fn ahead<T>(
        &mut self,
        look: Look,
        read: impl FnOnce(&mut Reader<'_>) -> Result<T>,
    ) -> Result<T> {
        let (bytes, seen) = self.sight(look).unwrap_or_default();
        let mut reader = Reader::new(bytes, Limits::new());
        reader.budget.work = self.budget.work;
        reader.take(seen.start as u64)?;
        let value = reader.padded(seen.len() as u64, |r| {
            r.ahead(|r| {
                r.pass_bits(look.bit.into());
                read(r)
            })
        })?;
        self.budget.work = reader.budget.work;
        Ok(value)
    }

    /// Runs `read` on the whole output, from a look that [`sees`](Self::sees), to read a pinned field.
    pub fn reread<T>(
        &mut self,
        _look: Look,
        read: impl FnOnce(&mut Reader<'_>) -> Result<T>,
    ) -> Result<T> {
        #[cfg(feature = "alloc")]
        let place = _look.number.and_then(|number| self.foresight.place(number));
        #[cfg(not(feature = "alloc"))]
        let place: Option<(&[u8], Range<usize>)> = None;
        let (output, seen) = place.ok_or_else(|| {
            Error::unsupported(
                "a pinned field in an entry that has a place of its own",
                "a shared one",
            )
        })?;
        let mut reader = Reader::new(output, Limits::new());
        reader.budget.work = self.budget.work;
        reader.take(seen.start as u64)?;
        let value = reader.padded(seen.len() as u64, |r| r.field("", read))?;
        self.budget.work = reader.budget.work;
        Ok(value)
    }

    /// The number of bytes that a look [`sees`](Self::sees).
    #[inline]
    pub fn left(&self, look: Look) -> u64 {
        self.sight(look).map_or(0, |(_, seen)| seen.len() as u64)
    }

    /// Makes the region of each look and each `zeros(..)` since this look end here, as it does before a trailer.
    pub fn end_looks(&mut self, first: Look) {
        self.piece.close_gaps(first.gaps as usize);
        #[cfg(feature = "alloc")]
        if let Some(index) = first
            .number
            .and_then(|number| self.piece.looks.find(number))
        {
            self.piece.close_looks(index);
        }
    }

    /// Notes that what was just written runs to the end of the region.
    #[inline(always)]
    pub fn ran_to_end(&mut self) {
        self.piece.open_end = Some(self.position());
    }

    /// Checks, before an element, that the one before it left room.
    #[inline(always)]
    pub fn expect_room(&self) -> Result<()> {
        match self.piece.open_end == Some(self.position()) {
            true => Err(Error::invalid(
                "no element after one that runs to the end of the region",
                "another",
            )),
            false => Ok(()),
        }
    }

    /// Runs `write` on a region that a delimiter ends, unless a reader would find another end.
    pub fn delimited(
        &mut self,
        delimiter: &Delimiter<impl AsRef<[u8]>>,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let is_self_contained = delimiter.has_one_size()
            && match delimiter.ending {
                Ending::Terminated => true,
                Ending::Through => !delimiter.may_be_missing,
                Ending::Before => false,
            };
        let (start, look) = (self.position(), (!is_self_contained).then(|| self.look()));
        let size = self.region(write)? as usize;
        if delimiter.ending == Ending::Terminated {
            delimiter.bytes().for_each(|byte| self.put(&[byte]));
        }
        let end = self.position();
        let bytes = match look {
            Some(look) => self.sight(look).map(|(bytes, seen)| &bytes[seen]),
            None if self.is_measuring => None,
            None => self.piece.get_mut(start..end).map(|bytes| &*bytes),
        };
        bytes.map_or(Ok(()), |bytes| {
            check_end(delimiter, bytes, start, size, end - start)
        })
    }

    /// Runs `write` on the element at `index` of an array whose elements may be empty.
    #[inline(always)]
    pub fn item(
        &mut self,
        index: usize,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        write(self).map_err(|error| error.at(self.position()).in_element(index))
    }

    /// Runs `write` on a region of `size` bytes, and fills what it leaves.
    #[inline]
    pub fn padded(
        &mut self,
        size: u64,
        filler: u8,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let start = self.position();
        let fill = |w: &mut Self| {
            write(w)?;
            let (used, end) = (w.offset_from(start), w.position());
            let spare = size.checked_sub(used).ok_or_else(|| {
                let expected = format_args!("a value that fits in {}", Bytes(size));
                Error::invalid(expected, Bytes(used)).at(start)
            })?;
            w.zeros(spare)?;
            let padding = w.piece.get_mut(end..w.piece.end());
            padding.unwrap_or_default().fill(filler);
            Ok(())
        };
        self.region(fill).map(drop)
    }
}

/// Checks that in `bytes`, which are at `start`, a reader finds a region of `size` and takes `taken`.
fn check_end(
    delimiter: &Delimiter<impl AsRef<[u8]>>,
    bytes: &[u8],
    start: usize,
    size: usize,
    taken: usize,
) -> Result<()> {
    let found = Reader::new(bytes, Limits::new()).find(delimiter).ok();
    let (found, offset) = match found {
        Some(found) if found == (size, taken - size) => return Ok(()),
        Some((earlier, _)) if earlier < size => ("one inside it", earlier),
        Some((same, _)) if same == size => ("another form of it", size),
        _ => ("none there", size),
    };
    let expected = format_args!("a value that ends at the first {delimiter}");
    Err(Error::invalid(expected, found).at(start + offset))
}
