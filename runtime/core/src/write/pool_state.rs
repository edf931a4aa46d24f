//! What a writer knows of one pool.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::Range;

use super::piece::Piece;
use crate::error::{Error, Result};

/// How many offsets are tried for one that both the pool's alignment and the offset's field allow.
const MOST_TRIES: usize = 64;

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
    pub(super) rules: PoolRules,
    pub(super) struct_start: usize,
    /// Where the pool is, as far as is known.
    pub(super) position: usize,
    /// Its bytes in this pass so far, and after them the rest of those of the pass before.
    pub(super) entries: Vec<u8>,
    /// How many of them are from this pass.
    pub(super) len: usize,
    /// For a shared pool, the offset of each entry by its bytes in reverse, which sorts by endings.
    pub(super) offsets: BTreeMap<Vec<u8>, usize>,
    /// Its size in the pass before, until it is written; then the size that was written.
    pub(super) assumed_len: usize,
    /// Offsets were handed out for another position.
    pub(super) has_moved: bool,
    /// `entries` became the output, so that a large pool is in memory once. The entries still to come
    /// are compared with the bytes there.
    pub(super) is_handed_over: bool,
    /// That comparison failed in some pass, so the pool keeps its own bytes from then on.
    pub(super) has_missed: bool,
    pub(super) is_used: bool,
    /// The padding before entries in this pass, by its start. An entry with a given offset may take it.
    pub(super) gaps: BTreeMap<usize, usize>,
    /// The offset that follows the last entry with a given one, in any pass.
    pub(super) given_end: u64,
    /// Such an entry found its place taken, so the others now come after `given_end`.
    pub(super) is_crowded: bool,
    /// Why an entry is not at its given offset in this pass. The next may know better where the pool is.
    pub(super) misfit: Option<Error>,
}

impl PoolState {
    /// The offset of the pool's start.
    pub(super) fn origin(&self) -> u64 {
        (match self.rules.base {
            PoolBase::Pool => 0,
            PoolBase::Struct => self.position - self.struct_start,
            PoolBase::File => self.position,
        }) as u64
    }

    /// Where in the pool the next entry goes, if `next` gives the first offset that can be said.
    pub(super) fn free_place(&self, next: &impl Fn(u64) -> Result<u64>) -> Result<u64> {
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
    pub(super) fn pad(&mut self, end: usize, output: &mut Piece) {
        if end > self.len {
            self.gaps.insert(self.len, end);
        }
        while self.len < end {
            self.push(&[0; 256][..(end - self.len).min(256)], output);
        }
    }

    /// Puts bytes over those of this pass, and says whether each was padding or the same.
    pub(super) fn overlay(&mut self, start: usize, bytes: &[u8]) -> bool {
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

    pub(super) fn push(&mut self, entry: &[u8], output: &mut Piece) {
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

    pub(super) fn truncate(&mut self, len: usize) {
        if self.len > len {
            self.len = len;
            self.offsets.retain(|_, offset| *offset < len);
            self.gaps.retain(|_, end| *end <= len);
        }
    }

    /// The offset of the first ending of an entry that has these bytes and `suits`, or else `free`.
    pub(super) fn share(
        &mut self,
        bytes: &[u8],
        free: usize,
        suits: impl Fn(&usize) -> bool,
    ) -> usize {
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
    pub(super) fn settle(&mut self, piece: &mut Piece) -> bool {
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
