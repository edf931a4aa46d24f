//! Pools: stretches of a struct that are filled with what its offsets point at.
//!
//! Offsets can come before their pool or after it, so neither can be written first. The struct is
//! written with a guess at each pool's place and bytes, and again with what that pass found, until a
//! pass changes nothing. That takes two passes unless an offset's value changes a size.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::{Piece, Sink, Writer};
use crate::{Error, Pool, Result};

const MOST_PASSES: usize = 12;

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
    /// Its bytes in this pass so far.
    entries: Vec<u8>,
    /// For a shared pool, the offset of each entry by its bytes in reverse, which sorts by endings.
    offsets: BTreeMap<Vec<u8>, usize>,
    /// Its bytes in the pass before, until it is written; then what was written.
    assumed: Vec<u8>,
    /// Offsets were handed out for another position.
    has_moved: bool,
    is_used: bool,
}

impl PoolState {
    fn truncate(&mut self, len: usize) {
        if self.entries.len() > len {
            self.entries.truncate(len);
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
        let offset = endings.min().unwrap_or(self.entries.len());
        self.offsets.insert(key, offset);
        offset
    }

    /// Starts the next pass, and says whether the last one held.
    fn settle(&mut self) -> bool {
        let has_held = !self.has_moved && self.entries == self.assumed;
        self.assumed = core::mem::take(&mut self.entries);
        self.offsets.clear();
        (self.has_moved, self.is_used) = (false, false);
        has_held
    }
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
        let outer_lens: Vec<usize> = self.pools.iter().map(|pool| pool.entries.len()).collect();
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
            assumed: Vec::new(),
            has_moved: false,
            is_used: false,
        }));
        let (budget, file_sum) = (self.budget, self.file_sum);
        let was_measuring = core::mem::replace(&mut self.is_measuring, false);
        for _ in 0..MOST_PASSES {
            let mut value = None;
            let piece = self.aside(start, |w| {
                write(w, &handles).map(|result| value = Some(result))
            })?;
            let unsettled = self.pools[outer..]
                .iter_mut()
                .map(PoolState::settle)
                .filter(|held| !held);
            if let (0, Some(value)) = (unsettled.count(), value) {
                self.pools.truncate(outer);
                self.is_measuring = was_measuring;
                self.append(&piece);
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

    fn pool_state(&mut self, pool: Pool) -> Result<&mut PoolState> {
        let state = pool.index.and_then(|index| self.pools.get_mut(index));
        state.ok_or_else(|| {
            Error::invalid("the struct that declares the pool around this one", "none")
        })
    }

    /// Runs `write` on a new entry of a pool. Returns the entry's offset and bytes.
    pub fn pooled(
        &mut self,
        pool: Pool,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<(u64, Piece)> {
        let state = self.pool_state(pool)?;
        let (start, align) = (
            state.position + state.entries.len(),
            state.rules.entry_align,
        );
        let mut size = 0;
        let mut piece = self.aside(start, |w| {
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
        let state = self.pool_state(pool)?;
        let mut offset = state.entries.len();
        if state.rules.is_shared {
            offset = state.share(&piece.bytes);
        }
        if offset == state.entries.len() {
            state.entries.extend_from_slice(&piece.bytes);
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
        let state = self.pool_state(pool)?;
        state.has_moved = state.is_used && state.position != position;
        state.position = position;
        // The entries that are still to come are taken to be those of the pass before.
        let to_come = state.assumed.get(state.entries.len()..).unwrap_or_default();
        let bytes = [&state.entries, to_come].concat();
        self.put(&bytes);
        let size = bytes.len() as u64;
        self.pool_state(pool)?.assumed = bytes;
        Ok(size)
    }
}
