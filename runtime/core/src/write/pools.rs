//! Pools: stretches of a struct that are filled with what its offsets point at.
//!
//! Offsets can come before their pool or after it, so neither can be written first. The struct is
//! written with a guess at each pool's place and bytes, and again with what that pass found, until a
//! pass changes nothing. That takes two passes unless an offset's value changes a size.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::Writer;
use super::piece::Piece;
use super::sink::Sink;
use crate::error::{Error, Result};
use crate::read::places::Pool;

const MOST_PASSES: usize = 12;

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
}

impl PoolState {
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
        }
    }

    /// The offset of the first ending of an entry that has these bytes, or else of the pool's end.
    fn share(&mut self, bytes: &[u8]) -> usize {
        let key: Vec<u8> = bytes.iter().rev().copied().collect();
        if let Some(&offset) = self.offsets.get(&key) {
            return offset;
        }
        let longer = self
            .offsets
            .range::<Vec<u8>, _>(&key..)
            .take_while(|(entry, _)| entry.starts_with(&key));
        let endings = longer.map(|(entry, offset)| offset + entry.len() - key.len());
        let offset = endings.min().unwrap_or(self.len);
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
        self.offsets.clear();
        (self.has_moved, self.is_used) = (false, false);
        has_held
    }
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
        }));
        let (budget, file_sum) = (self.budget, self.file_sum);
        let was_measuring = core::mem::replace(&mut self.is_measuring, false);
        for _ in 0..MOST_PASSES {
            let mut value = None;
            let mut piece = self.aside(start, |w| {
                write(w, &handles).map(|result| value = Some(result))
            })?;
            let unsettled = self.pools[outer..]
                .iter_mut()
                .map(|pool| pool.settle(&mut piece))
                .filter(|held| !held);
            if let (0, Some(value)) = (unsettled.count(), value) {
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
        let state = state_of(&mut self.pools, pool)?;
        let (start, align) = (state.position + state.len, state.rules.entry_align);
        let mut size = 0;
        let mut piece = self.aside(start, |w| {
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
        let state = state_of(&mut self.pools, pool)?;
        let mut offset = state.len;
        if state.rules.is_shared {
            offset = state.share(&piece.bytes);
        }
        if offset == state.len {
            state.push(&piece.bytes, &mut self.piece);
        }
        state.is_used = true;
        piece.bytes.truncate(size);
        let from_base = match state.rules.base {
            PoolBase::Pool => 0,
            PoolBase::Struct => state.position - state.struct_start,
            PoolBase::File => state.position,
        };
        Ok(((from_base + offset) as u64, piece))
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
            core::mem::swap(&mut self.piece.bytes, &mut piece.bytes);
        }
        self.append(&piece);
    }
}
