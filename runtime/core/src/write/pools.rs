//! Pools: stretches of a struct that are filled with what its offsets point at.
//!
//! Offsets can come before their pool or after it, so neither can be written first. The struct is
//! written with a guess at each pool's place and bytes, and again with what that pass found, until a
//! pass changes nothing. That takes two passes unless an offset's value changes a size.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::Range;

use super::Writer;
use super::piece::Piece;
use super::sink::Sink;
use crate::error::{Error, Result};
use crate::read::places::Pool;

const MOST_PASSES: usize = 12;

/// How many offsets are tried for one that both the pool's alignment and the offset's field allow.
const MOST_TRIES: usize = 64;

/// Room for an entry, so that most are written without growing their buffer.
const ENTRY_CAPACITY: usize = 512;

/// What offsets into a pool count from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PoolBase {
    /// The pool's start.
    Pool,
    /// The start of the struct that declares it.
    Struct,
    /// The start of the output.
    File,
}

/// How a pool is filled.
#[derive(Clone, Copy, Debug)]
pub struct PoolRules {
    /// What offsets count from.
    pub base: PoolBase,
    /// Each entry is padded to a multiple of this.
    pub entry_align: u64,
    /// An entry is not stored again if an earlier one ends with it.
    pub is_shared: bool,
}

#[derive(Debug)]
pub(super) struct PoolState {
    rules: PoolRules,
    struct_start: usize,
    /// Where the pool is, as far as is known.
    position: usize,
    /// Its bytes in this pass so far, and after them the rest of those of the pass before.
    entries: Vec<u8>,
    /// How many of them are from this pass.
    len: usize,
    /// For a shared pool, the offset of each entry by its bytes in reverse, which sorts by endings.
    offsets: BTreeMap<Vec<u8>, usize>,
    /// Its size in the pass before, until it is written; then the size that was written.
    assumed_len: usize,
    /// Offsets were handed out for another position.
    has_moved: bool,
    /// `entries` became the output, so that a large pool is in memory once. The entries still to come
    /// are compared with the bytes there.
    is_handed_over: bool,
    /// That comparison failed in some pass, so the pool keeps its own bytes from then on.
    has_missed: bool,
    is_used: bool,
    /// The padding before entries in this pass, by its start. An entry with a given offset may take it.
    gaps: BTreeMap<usize, usize>,
    /// The offset that follows the last entry with a given one, in any pass.
    given_end: u64,
    /// Such an entry found its place taken, so the others now come after `given_end`.
    is_crowded: bool,
    /// Why an entry is not at its given offset in this pass. The next may know better where the pool is.
    misfit: Option<Error>,
}

impl PoolState {
    /// The offset of the pool's start.
    fn origin(&self) -> u64 {
        (match self.rules.base {
            PoolBase::Pool => 0,
            PoolBase::Struct => self.position - self.struct_start,
            PoolBase::File => self.position,
        }) as u64
    }

    /// Where in the pool the next entry goes, if `next` gives the first offset that can be said.
    fn free_place(&self, next: &impl Fn(u64) -> Result<u64>) -> Result<u64> {
        let (origin, align) = (self.origin(), self.rules.entry_align);
        let reserved = if self.is_crowded { self.given_end } else { 0 };
        let end = (self.len as u64).max(reserved.saturating_sub(origin));
        let sayable = |place: u64| {
            Ok(next(origin.saturating_add(place))?
                .saturating_sub(origin)
                .max(place))
        };
        let mut place = end;
        for _ in 0..MOST_TRIES {
            place = sayable(place.checked_next_multiple_of(align).unwrap_or(place))?;
            if place.is_multiple_of(align) {
                return Ok(place);
            }
        }
        sayable(end)
    }

    /// Appends zeros up to `end`, which are paid for.
    fn pad(&mut self, end: usize, output: &mut Piece) {
        if end > self.len {
            self.gaps.insert(self.len, end);
        }
        while self.len < end {
            self.push(&[0; 256][..(end - self.len).min(256)], output);
        }
    }

    /// Puts bytes over those of this pass, and says whether each was padding or the same.
    fn overlay(&mut self, start: usize, bytes: &[u8]) -> bool {
        let end = start + bytes.len();
        let before_end = self.gaps.range(..end).rev().map(|(&from, &to)| from..to);
        let gaps: Vec<Range<usize>> = before_end.take_while(|gap| gap.end > start).collect();
        for gap in gaps {
            let (from, to) = (gap.start.max(start), gap.end.min(end));
            self.entries[from..to].copy_from_slice(&bytes[from - start..to - start]);
            self.gaps.remove(&gap.start);
            let rest = [(gap.start, from), (to, gap.end)];
            self.gaps
                .extend(rest.into_iter().filter(|(from, to)| from < to));
        }
        self.entries[start..end] == *bytes
    }

    fn push(&mut self, entry: &[u8], output: &mut Piece) {
        let (start, end) = (self.len, self.len + entry.len());
        match self.entries.get_mut(start..end) {
            _ if self.is_handed_over => {
                let written = output.get_mut(self.position + start..self.position + end);
                self.has_missed |= written.as_deref() != Some(entry);
            }
            Some(old) => old.copy_from_slice(entry),
            None => {
                self.entries.truncate(start);
                self.entries.extend_from_slice(entry);
            }
        }
        self.len = end;
    }

    fn truncate(&mut self, len: usize) {
        if self.len > len {
            self.len = len;
            self.offsets.retain(|_, offset| *offset < len);
            self.gaps.retain(|_, end| *end <= len);
        }
    }

    /// The offset of the first ending of an entry that has these bytes and `suits`, or else `free`.
    fn share(&mut self, bytes: &[u8], free: usize, suits: impl Fn(&usize) -> bool) -> usize {
        let key: Vec<u8> = bytes.iter().rev().copied().collect();
        if let Some(&offset) = self.offsets.get(&key).filter(|offset| suits(offset)) {
            return offset;
        }
        let longer = self
            .offsets
            .range::<Vec<u8>, _>(&key..)
            .take_while(|(entry, _)| entry.starts_with(&key));
        let endings = longer.map(|(entry, offset)| offset + entry.len() - key.len());
        let offset = endings.filter(suits).min().unwrap_or(free);
        self.offsets.insert(key, offset);
        offset
    }

    /// Starts the next pass, and says whether the one that wrote `piece` held.
    fn settle(&mut self, piece: &mut Piece) -> bool {
        let (len, written_len) = (core::mem::take(&mut self.len), self.assumed_len);
        let mut has_held = !self.has_moved && len == written_len;
        if core::mem::take(&mut self.is_handed_over) {
            has_held &= !self.has_missed;
            self.has_missed = !has_held;
            self.assumed_len = 0;
        } else {
            let written = piece.get_mut(self.position..self.position + len);
            has_held &= written.as_deref() == Some(&self.entries[..len]);
            self.assumed_len = len;
        }
        if self.misfit.is_some() && !core::mem::replace(&mut self.is_crowded, true) {
            has_held = false;
        }
        self.offsets.clear();
        self.gaps.clear();
        (self.has_moved, self.is_used) = (false, false);
        has_held
    }
}

fn in_memory(position: u64) -> Result<usize> {
    let position = isize::try_from(position).map_err(|_| Error::limit("memory"))?;
    Ok(position.cast_unsigned())
}

fn state_of(pools: &mut [PoolState], pool: Pool) -> Result<&mut PoolState> {
    let state = pool.index.and_then(|index| pools.get_mut(index));
    state.ok_or_else(|| Error::invalid("the struct that declares the pool around this one", "none"))
}

/// For generated code and the executor.
#[doc(hidden)]
impl Writer {
    /// Runs `write` on a struct that declares pools, as often as it takes. It is given the pools.
    pub fn with_pools<T>(
        &mut self,
        rules: &[PoolRules],
        mut write: impl FnMut(&mut Self, &[Pool]) -> Result<T>,
    ) -> Result<T> {
        let (start, outer) = (self.position(), self.pools.len());
        let outer_lens: Vec<usize> = self.pools.iter().map(|pool| pool.len).collect();
        let handles: Vec<Pool> = (outer..outer + rules.len())
            .map(Pool::for_writing)
            .collect();
        self.pools.extend(rules.iter().map(|&rules| PoolState {
            rules,
            struct_start: start,
            // Past the start, so that no offset in the first pass looks like a null one.
            position: start + 1,
            entries: Vec::new(),
            offsets: BTreeMap::new(),
            len: 0,
            assumed_len: 0,
            has_moved: false,
            is_handed_over: false,
            has_missed: false,
            is_used: false,
            gaps: BTreeMap::new(),
            given_end: 0,
            is_crowded: false,
            misfit: None,
        }));
        let (budget, file_sum) = (self.budget, self.file_sum);
        let was_measuring = core::mem::replace(&mut self.is_measuring, false);
        for _ in 0..MOST_PASSES {
            let mut value = None;
            let mut piece = self.apart(start, |w| {
                write(w, &handles).map(|result| value = Some(result))
            })?;
            let unsettled = self.pools[outer..]
                .iter_mut()
                .map(|pool| pool.settle(&mut piece))
                .filter(|held| !held);
            let is_settled = unsettled.count() == 0;
            let misfits = self.pools[outer..]
                .iter_mut()
                .map(|pool| pool.misfit.take());
            let misfit = misfits.fold(None, Option::or);
            if let (true, Some(value)) = (is_settled, value) {
                misfit.map_or(Ok(()), Err)?;
                self.pools.truncate(outer);
                self.is_measuring = was_measuring;
                self.append_owned(piece);
                return Ok(value);
            }
            (self.budget, self.file_sum) = (budget, file_sum);
            self.pools
                .iter_mut()
                .zip(&outer_lens)
                .for_each(|(pool, &len)| pool.truncate(len));
        }
        Err(Error::invalid(
            "offsets that settle",
            "a layout that changes with each pass",
        ))
    }

    /// Runs `write` on a new entry of a pool. Returns the entry's offset and bytes.
    pub fn pooled(
        &mut self,
        pool: Pool,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<(u64, Piece)> {
        self.pooled_from(pool, Ok, write)
    }

    /// [`pooled`](Self::pooled) for a field that cannot say every offset. `next` gives the first that it
    /// can say, from the one that it is given on.
    pub fn pooled_from(
        &mut self,
        pool: Pool,
        next: impl Fn(u64) -> Result<u64>,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<(u64, Piece)> {
        let guess = state_of(&mut self.pools, pool)?.free_place(&next)?;
        let (mut piece, size) = self.entry(pool, guess, write)?;
        // The entry may have added others to the same pool.
        let state = state_of(&mut self.pools, pool)?;
        let (origin, free) = (state.origin(), in_memory(state.free_place(&next)?)?);
        let mut place = free;
        if state.rules.is_shared {
            let is_sayable = |offset| next(offset).is_ok_and(|next| next == offset);
            place = state.share(&piece.bytes, free, |&place| {
                is_sayable(origin + place as u64)
            });
        }
        if place == free {
            self.budget.spend_memory((free - state.len) as u64)?;
            state.pad(free, &mut self.piece);
            state.push(&piece.bytes, &mut self.piece);
        }
        piece.bytes.truncate(size);
        Ok((origin + place as u64, piece))
    }

    /// [`pooled`](Self::pooled) for an offset that the value gives. Entries may overlap where they agree.
    pub fn pooled_at(
        &mut self,
        pool: Pool,
        offset: u64,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<(u64, Piece)> {
        let origin = state_of(&mut self.pools, pool)?.origin();
        let (mut piece, size) = self.entry(pool, offset.saturating_sub(origin), write)?;
        piece.bytes.truncate(size);
        let state = state_of(&mut self.pools, pool)?;
        state.given_end = state.given_end.max(offset.saturating_add(size as u64));
        let Some(place) = offset.checked_sub(origin) else {
            let expected = format_args!("an offset in the pool, which starts at {origin}");
            state.misfit = Some(Error::invalid(expected, offset));
            return Ok((offset, piece));
        };
        let (start, end) = (in_memory(place)?, place.saturating_add(size as u64));
        let padded_end = in_memory(
            end.checked_next_multiple_of(state.rules.entry_align)
                .unwrap_or(end),
        )?;
        let added = padded_end.saturating_sub(state.len);
        self.budget
            .spend_memory(added.saturating_sub(size) as u64)?;
        // Bytes that are handed over cannot change, so such a pool keeps its own from the next pass on.
        state.has_missed = true;
        state.pad(padded_end, &mut self.piece);
        if !state.is_handed_over && !state.overlay(start, &piece.bytes) {
            let found = format_args!("other bytes at the offset {offset}");
            state.misfit = Some(Error::invalid("room in the pool for each entry", found));
        }
        Ok((offset, piece))
    }

    /// Runs `write` on an entry at this place in a pool. Returns it padded, and its size without that.
    fn entry(
        &mut self,
        pool: Pool,
        place: u64,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<(Piece, usize)> {
        let state = state_of(&mut self.pools, pool)?;
        state.is_used = true;
        let start = in_memory(place.saturating_add(state.position as u64))?;
        let (align, mut size) = (state.rules.entry_align, 0);
        let piece = self.aside(start, |w| {
            w.piece.bytes.reserve(ENTRY_CAPACITY);
            write(w)?;
            size = w.position() - start;
            w.align(start, align)
        })?;
        if !piece.gap_ends.is_empty() {
            return Err(Error::invalid(
                "an entry that does not end in `zeros(..)`",
                "one that does",
            ));
        }
        Ok((piece, size))
    }

    /// Appends a pool, and returns its size.
    pub fn pool(&mut self, pool: Pool) -> Result<u64> {
        let position = self.position();
        let state = state_of(&mut self.pools, pool)?;
        state.has_moved = state.is_used && state.position != position;
        state.position = position;
        // The entries that are still to come are taken to be those of the pass before.
        let size = state.len.max(state.assumed_len);
        state.assumed_len = size;
        let output = &mut self.piece.bytes;
        if size > state.len && size > output.len() && !state.has_missed {
            state.is_handed_over = true;
            state.entries.truncate(size);
            state.entries.splice(..0, output.drain(..));
            *output = core::mem::take(&mut state.entries);
        } else {
            output.extend_from_slice(&state.entries[..size]);
        }
        Ok(size as u64)
    }

    /// As `append`, but a large file is not copied when nothing comes before it.
    fn append_owned(&mut self, mut piece: Piece) {
        if !self.is_measuring && self.piece.bytes.capacity() == 0 {
            self.piece.adopt_looks(&piece);
            piece.looks = Default::default();
            core::mem::swap(&mut self.piece.bytes, &mut piece.bytes);
        }
        self.append(&piece);
    }
}
