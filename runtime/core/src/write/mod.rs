//! The buffer that all writers share. Generated code and the executor make the same calls on it.

pub(crate) mod ahead;
#[cfg(feature = "alloc")]
mod anchors;
pub(crate) mod arrays;
mod bits;
pub(crate) mod buffer;
pub(crate) mod encode;
#[cfg(feature = "alloc")]
mod following;
#[cfg(feature = "alloc")]
mod foresight;
pub(crate) mod output;
pub(crate) mod piece;
#[cfg(feature = "alloc")]
pub(crate) mod pool_state;
#[cfg(feature = "alloc")]
mod pools;
pub(crate) mod sink;
mod sums;
mod values;

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use self::buffer::{Buffer, Growing, SHORT};
use self::piece::Piece;
use self::sink::Sink;
use crate::checksum::field::Checksum;
use crate::endian::Endian;
use crate::error::{Error, Result};
use crate::limits::{Budget, Limits};
use crate::scalar::Scalar;

/// The bytes that are being written. A plain `Writer` owns them, and [another](crate::Output) fills a slice.
#[derive(Debug)]
pub struct Writer<B = Growing> {
    piece: Piece<B>,
    /// The byte after the piece, as far as it is written.
    partial: u8,
    /// How many of its bits are.
    bit: u8,
    /// Only count the bytes. The buffer then has no capacity, so only the slow path has to ask.
    is_measuring: bool,
    /// Let a derived field that a user's struct keeps differ from what is written for it.
    pub(crate) is_drafting: bool,
    budget: Budget,
    #[cfg(feature = "alloc")]
    pools: Vec<pool_state::PoolState>,
    /// The checksum of the whole file and its position, to be filled in last.
    file_sum: Option<(Checksum, usize)>,
    /// The number of places so far from which a reader looks ahead.
    looks: usize,
    #[cfg(feature = "alloc")]
    following: anchors::Known,
    /// It can go through its value again, as an offset that `points` may need.
    #[cfg(feature = "alloc")]
    can_repeat: bool,
    #[cfg(feature = "alloc")]
    foresight: foresight::Foresight,
}

impl<B: Buffer> Writer<B> {
    /// The offset from the start of the output.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.piece.end()
    }

    /// Appends bytes.
    #[inline(always)]
    pub fn put(&mut self, bytes: &[u8]) {
        if self.has_room(bytes.len()) || self.make_room(bytes.len()) {
            self.piece.bytes.push_bytes(bytes);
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
        self.piece.bytes.spare() >= count
    }

    /// Makes room for `count` bytes, or counts them and returns false.
    #[cold]
    #[inline(never)]
    fn make_room(&mut self, count: usize) -> bool {
        if !self.is_measuring && self.piece.bytes.grow(count) {
            return true;
        }
        self.only_count();
        self.piece.base = self.piece.base.saturating_add(count);
        false
    }

    /// Gives up on a buffer that is too short, and goes on to find the size that it would take.
    fn only_count(&mut self) {
        if !core::mem::replace(&mut self.is_measuring, true) {
            (self.piece.base, self.piece.bytes) = (self.piece.end(), B::default());
        }
    }
}

/// For generated code and the executor.
#[doc(hidden)]
impl Writer {
    /// Runs `write` at the end of `output`, which it leaves as it was on failure. If a reader would look
    /// ahead, `write` runs again to check what it would see.
    #[cfg(feature = "alloc")]
    pub fn append_to<T>(
        output: &mut Vec<u8>,
        limits: Limits,
        mut write: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let kept = output.len();
        let mut pass = |following| {
            let mut writer = Self::new(Piece::default(), limits, false);
            output.truncate(kept);
            (writer.piece.base, writer.piece.bytes) =
                (kept.wrapping_neg(), core::mem::take(output));
            (writer.following, writer.can_repeat) = (following, true);
            let result = writer.finish(&mut write);
            (writer.piece.base, *output) =
                (writer.position(), core::mem::take(&mut writer.piece.bytes));
            (writer, result)
        };
        let (mut writer, mut result) = pass(None);
        if writer.following.is_some() {
            (writer, result) = Writer::settle_anchors((writer, result), &mut pass);
        }
        if (1..usize::MAX).contains(&writer.looks) && result.is_ok() {
            result = writer.check_looks(output, kept, limits, &mut write);
        }
        if result.is_err() {
            output.truncate(kept);
        }
        result
    }

    /// Goes on writing to another piece, and returns the one so far.
    pub fn swap(&mut self, piece: Piece) -> Piece {
        core::mem::replace(&mut self.piece, piece)
    }

    /// What undoes the effect of later writing on all but the bytes, so that it can be done again.
    pub fn checkpoint(&self) -> impl Fn(&mut Self) + use<> {
        let saved = (self.budget, self.file_sum);
        move |w| (w.budget, w.file_sum) = saved
    }

    /// Runs `write`, and returns the number of bytes that it would write.
    pub fn measure<T>(
        limits: Limits,
        mut write: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<(T, usize)> {
        let mut writer = Self::new(Piece::default(), limits, true);
        let value = writer.field("", &mut write)?;
        writer.expect_whole_bytes()?;
        // An offset that moves may take another number of bytes.
        #[cfg(feature = "alloc")]
        if writer.following.is_some() {
            let mut bytes = Vec::new();
            return Ok((Self::append_to(&mut bytes, limits, write)?, bytes.len()));
        }
        Ok((value, writer.position()))
    }
}

/// For generated code and the executor.
#[doc(hidden)]
impl<B: Buffer> Writer<B> {
    #[inline]
    fn new(piece: Piece<B>, limits: Limits, is_measuring: bool) -> Self {
        let budget = limits.budget(0);
        Self {
            piece,
            partial: 0,
            bit: 0,
            is_measuring,
            is_drafting: false,
            budget,
            #[cfg(feature = "alloc")]
            pools: Vec::new(),
            file_sum: None,
            looks: 0,
            #[cfg(feature = "alloc")]
            following: None,
            #[cfg(feature = "alloc")]
            can_repeat: false,
            #[cfg(feature = "alloc")]
            foresight: foresight::Foresight::default(),
        }
    }

    /// Runs `write` on a whole value, and does what waits for the end.
    #[inline]
    fn finish<T>(&mut self, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let value = self.field("", write)?;
        self.expect_whole_bytes()?;
        self.piece.check_gaps()?;
        self.fill_in_file_sum();
        Ok(value)
    }

    /// Runs `write` on a region, and returns the region's size.
    #[inline(always)]
    pub fn region(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<u64> {
        let (start, looks) = (self.position(), self.piece.looks_so_far());
        let gaps = self.piece.gap_ends.len();
        write(self)?;
        self.end_region(start);
        if self.position() == start {
            self.piece.close_gaps(gaps);
        }
        self.piece.close_looks(looks);
        Ok((self.position() - start) as u64)
    }

    /// Notes that a reader stops here, if the region that began at `start` is not empty.
    #[inline(always)]
    pub fn end_region(&mut self, start: usize) {
        self.piece.open_end = None;
        if self.position() > start {
            self.piece.close_gaps(0);
        }
    }

    /// The bytes that `write` gives as an output of their own, on the same budget.
    #[cfg(feature = "alloc")]
    pub fn detached(
        &mut self,
        mut write: impl FnMut(&mut Writer) -> Result<()>,
    ) -> Result<Vec<u8>> {
        let (mut bytes, budget, is_drafting) = (Vec::new(), self.budget, self.is_drafting);
        let forgoes_looks = self.looks == usize::MAX;
        let written = Writer::append_to(&mut bytes, Limits::new(), |w| {
            if forgoes_looks {
                w.forgo_looks();
            }
            (w.budget, w.is_drafting) = (budget, is_drafting);
            write(w).map(|()| w.budget)
        });
        self.budget = written.map_err(|error| error.decoded_from(self.position()))?;
        Ok(bytes)
    }

    /// Runs `write` on a recursive field.
    #[inline]
    pub fn recurse<T>(&mut self, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.budget.descend()?;
        let value = write(self)?;
        self.budget.depth += 1;
        Ok(value)
    }

    /// Runs `write` on bytes at `start` that never join the others, so that a reader sees none beyond them.
    #[cfg(feature = "alloc")]
    fn aside(
        &mut self,
        start: usize,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Piece<B>> {
        let mut piece = self.apart(start, write)?;
        if piece.looks_so_far() != 0 {
            let looks = core::mem::take(&mut piece.looks);
            self.foresight
                .keep(looks, piece.bytes.contents().to_vec(), 0, start);
        }
        Ok(piece)
    }

    /// Runs `write` on bytes at `start` that are appended later.
    fn apart(
        &mut self,
        start: usize,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Piece<B>> {
        let main = core::mem::replace(&mut self.piece, Piece::at(start));
        let result = self.field("", write).and_then(|()| self.piece.check_gaps());
        let piece = core::mem::replace(&mut self.piece, main);
        result.map(|()| piece)
    }

    fn append_piece(&mut self, piece: &Piece) {
        self.piece.adopt_looks(piece);
        if self.is_measuring {
            self.make_room(piece.end() - piece.start);
        } else {
            self.put(&piece.bytes);
        }
        if !piece.gap_ends.is_empty() {
            self.piece.note_gap();
        }
        if piece.open_end.is_some() {
            self.ran_to_end();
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
        self.fill_to(base, offset)?;
        crate::math::agrees("offset", offset, self.offset_from(base))
    }

    /// Appends zeros up to `offset` bytes from `base`, unless that place is passed.
    pub fn fill_to(&mut self, base: usize, offset: u64) -> Result<()> {
        self.zeros(offset.saturating_sub(self.offset_from(base)))
    }

    /// Checks that a reader would not find `magic` at `start`, whatever follows the bytes so far.
    pub fn check_unlike(&mut self, start: usize, magic: &[u8]) -> Result<()> {
        let end = self.position().min(start + magic.len());
        if self.is_measuring
            || self
                .piece
                .get_mut(start..end)
                .is_none_or(|bytes| !magic.starts_with(bytes))
        {
            return Ok(());
        }
        let found = format_args!("some that can start b\"{}\"", magic.escape_ascii());
        Err(Error::invalid("bytes that no earlier variant's magic could take", found).at(start))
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

impl<B: Buffer> Sink for Writer<B> {
    fn is_drafting(&self) -> bool {
        self.is_drafting
    }

    #[inline(always)]
    fn position(&self) -> usize {
        self.position()
    }

    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) {
        self.put(bytes);
    }

    #[inline(always)]
    fn bit(&self) -> u8 {
        self.bit
    }

    #[inline(always)]
    fn zeros(&mut self, count: u64) -> Result<()> {
        if count > SHORT as u64 || !self.has_room(SHORT) {
            return self.many_zeros(count);
        }
        self.piece.bytes.push_few_zeros(count as usize);
        Ok(())
    }
}

impl<B: Buffer> Writer<B> {
    /// A small value can ask for any number of zeros, so they count against the limit on memory.
    #[inline(never)]
    fn many_zeros(&mut self, count: u64) -> Result<()> {
        self.budget.spend_memory(count.saturating_sub(8))?;
        let count = isize::try_from(count)
            .map_err(|_| Error::limit("memory"))?
            .cast_unsigned();
        if !self.is_measuring {
            self.piece.bytes.check_growth(count)?;
        }
        if self.make_room(count) {
            self.piece
                .bytes
                .set_filled(self.piece.bytes.filled() + count);
        }
        Ok(())
    }
}
