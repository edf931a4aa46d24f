//! Pools: stretches of a struct that are filled with what its offsets point at.
//!
//! Offsets can come before their pool or after it, so neither can be written first. The struct is
//! written with a guess at each pool's place and bytes, and again with what that pass found, until a
//! pass changes nothing. That takes two passes unless an offset's value changes a size.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::Writer;
use super::piece::Piece;
use super::pool_state::{PoolRules, PoolState};
use super::sink::Sink;
use crate::error::{Error, Result};
use crate::read::places::Pool;

const MOST_PASSES: usize = 12;

/// Room for an entry, so that most are written without growing their buffer.
const ENTRY_CAPACITY: usize = 512;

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
            let (mut value, looks) = (None, self.looks);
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
            self.foresight.forget(looks);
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
