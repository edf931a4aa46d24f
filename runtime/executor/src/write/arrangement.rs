//! Where the parts of a struct with jumps or pools go, if they are to stay as a file had them.
//!
//! Each part remembers its old place. They are laid down in that order, with the bytes that lay between
//! them, so a part that grows moves only what follows it. Parts that shared bytes go on doing so while
//! they agree on them. One that no longer does, or that is new, goes after the last of its pool.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use bytespec::{Error, ErrorKind, Result};
use bytespec_front::program::PoolRules;

/// A given offset may ask for any number of zeros.
const MOST_PADDING: i64 = 256 << 20;

/// Bytes that move as one. Every position counts from the struct's start.
pub(super) struct Block {
    pub(super) kind: Kind,
    /// Where it was, unless it is new.
    pub(super) old: Option<Range<i64>>,
    /// It has lost its old place.
    pub(super) is_moved: bool,
    /// Where this pass takes it to be.
    pub(super) address: i64,
    /// The spec or the value says where it goes.
    pub(super) is_fixed: bool,
    pub(super) bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Members that follow each other.
    Stretch {
        /// The number of stretches before it.
        turn: usize,
        /// The old position that it follows, if it has no place of its own.
        anchor: i64,
        /// A position and a step, if it is to start a multiple of that step from there.
        align: (i64, i64),
    },
    /// An entry of the pool at this position among the struct's.
    Entry(usize),
    /// Bytes that no field owns.
    Gap,
}

pub(super) struct Pool {
    pub(super) rules: PoolRules,
    pub(super) old_start: i64,
    pub(super) start: i64,
    /// That of the stretch after it.
    pub(super) turn: usize,
}

/// The parts of one struct.
pub(super) struct Arrangement {
    pub(super) blocks: Vec<Block>,
    pub(super) pools: Vec<Pool>,
    pub(super) old_size: i64,
    pub(super) size: i64,
    /// The struct's bytes, as of the last pass.
    pub(super) image: Vec<u8>,
}

/// The bytes that are laid down so far.
#[derive(Default)]
struct Sweep {
    image: Vec<u8>,
    /// Where the last block that is no gap ends.
    solid_end: i64,
    /// Where the blocks so far ended before, and how far the last of them have moved.
    old_end: i64,
    shift: i64,
    /// What comes before `old_end` has changed its size.
    is_disturbed: bool,
    conflicts: Vec<usize>,
}

impl Block {
    fn len(&self) -> i64 {
        self.bytes.len() as i64
    }

    fn kept(&self) -> Option<&Range<i64>> {
        self.old.as_ref().filter(|_| !self.is_moved)
    }
}

impl Arrangement {
    /// Gives each block its address, and makes the image. Says whether the pass that wrote the blocks
    /// was right: about the addresses, about the starts of pools, and if it `has_looked` at the image, about that.
    pub(super) fn settle(&mut self, has_looked: bool, has_moved_pool: bool) -> Result<bool> {
        let before: Vec<i64> = self.blocks.iter().map(|block| block.address).collect();
        let Sweep {
            mut image,
            conflicts,
            ..
        } = self.sweep()?;
        let stretches = self
            .blocks
            .iter()
            .filter(|block| matches!(block.kind, Kind::Stretch { .. }));
        let size = stretches
            .map(|block| block.address + block.len())
            .fold(0, i64::max);
        image.resize(size as usize, 0);
        let is_steady = size == self.size
            && !has_moved_pool
            && self.blocks.iter().map(|block| block.address).eq(before)
            && !(has_looked && image != self.image);
        (self.size, self.image) = (size, image);
        // Until then, blocks may disagree only because they hold stale offsets.
        for &index in conflicts.iter().filter(|_| is_steady) {
            let block = &mut self.blocks[index];
            if block.is_fixed || block.kept().is_none() {
                return Err(Error::invalid("room at each given offset", "other bytes"));
            }
            block.is_moved = true;
        }
        Ok(is_steady && conflicts.is_empty())
    }

    /// Gives zeros for these bytes to every part that lies on them, as a field has that is filled in later.
    pub(super) fn blank(&mut self, range: Range<i64>) {
        let placed = |block: &&mut Block| block.kind != Kind::Gap && block.kept().is_some();
        for block in self.blocks.iter_mut().filter(placed) {
            let [start, end] = [range.start, range.end]
                .map(|at| (at - block.address).clamp(0, block.len()) as usize);
            block.bytes[start..end].fill(0);
        }
    }

    pub(super) fn has_moved(&self) -> bool {
        let has_moved = |block: &Block| {
            block
                .old
                .as_ref()
                .is_some_and(|old| old.start != block.address)
        };
        self.blocks.iter().any(has_moved)
    }

    fn sweep(&mut self) -> Result<Sweep> {
        let (twins, mut sweep, mut waiting) = (self.twins(), Sweep::default(), Vec::new());
        let grain = self
            .blocks
            .iter()
            .map(|block| self.alignment(block).1)
            .fold(1, i64::max);
        for (position, index) in self.order() {
            let is_inside = position < sweep.old_end;
            if !is_inside {
                waiting
                    .drain(..)
                    .try_for_each(|index| self.append(&mut sweep, index))?;
            }
            let (block, end) = (&self.blocks[index], sweep.image.len() as i64);
            let Some(old) = block.kept().cloned() else {
                waiting.extend((!twins.contains_key(&index)).then_some(index));
                continue;
            };
            let (len, is_gap) = (block.len(), block.kind == Kind::Gap);
            sweep.is_disturbed |= old.start > sweep.old_end;
            if matches!(block.kind, Kind::Entry(_))
                && old.start >= self.old_size
                && old.end > self.old_size
            {
                // Whatever holds the struct has these bytes.
                self.blocks[index].address = old.start + sweep.shift;
            } else if is_inside {
                let address = (old.start + sweep.shift).min(end);
                self.lay(&mut sweep, index, address)?;
            } else if !(is_gap && sweep.is_disturbed && len < grain) {
                self.append(&mut sweep, index)?;
                sweep.shift = self.blocks[index].address - old.start;
                sweep.is_disturbed &= len == 0;
            }
            sweep.is_disturbed |= len != old.end - old.start;
            sweep.old_end = sweep.old_end.max(old.end);
        }
        waiting
            .into_iter()
            .try_for_each(|index| self.append(&mut sweep, index))?;
        for (twin, first) in twins {
            self.blocks[twin].address = self.blocks[first].address;
        }
        Ok(sweep)
    }

    /// The blocks by the old position that each had or follows.
    fn order(&self) -> Vec<(i64, usize)> {
        let mut ends: Vec<i64> = self.pools.iter().map(|pool| pool.old_start).collect();
        for block in &self.blocks {
            if let (Kind::Entry(pool), Some(old)) = (
                block.kind,
                block.old.as_ref().filter(|old| old.end <= self.old_size),
            ) {
                ends[pool] = ends[pool].max(old.end);
            }
        }
        // The padding of a pool's last entry stays with it.
        for gap in self.blocks.iter().filter(|block| block.kind == Kind::Gap) {
            for (end, pool) in ends.iter_mut().zip(&self.pools) {
                let padding = (pool.old_start - *end).rem_euclid(pool.rules.entry_align as i64);
                if gap.old == Some(*end..*end + padding) {
                    *end += padding;
                }
            }
        }
        let key = |(index, block): (usize, &Block)| {
            let (anchor, turn) = match block.kind {
                Kind::Stretch { turn, anchor, .. } => (
                    block.old.as_ref().map_or(anchor, |old| old.start),
                    2 * turn + 1,
                ),
                Kind::Entry(pool) => (ends[pool], 2 * self.pools[pool].turn),
                Kind::Gap => (0, usize::MAX),
            };
            let old = block.kept().cloned().unwrap_or(anchor..anchor);
            // Of those that start together, the empty ones keep their turns, and then the longest holds the rest.
            let rank = match old.end - old.start {
                len if len == 0 || turn == 1 => (false, turn, false, Reverse(0)),
                len => (true, 0, len != block.len(), Reverse(len)),
            };
            (old.start, rank, index)
        };
        let mut keys: Vec<_> = self.blocks.iter().enumerate().map(key).collect();
        keys.sort_unstable();
        keys.into_iter()
            .map(|(position, _, index)| (position, index))
            .collect()
    }

    /// The entries with no place that can use that of another, which has the same bytes.
    fn twins(&self) -> HashMap<usize, usize> {
        let (mut firsts, mut twins) = (HashMap::new(), HashMap::new());
        let entries = || {
            self.blocks
                .iter()
                .enumerate()
                .filter(|(_, block)| !block.is_fixed)
        };
        if entries().all(|(_, block)| block.kept().is_some()) {
            return twins;
        }
        let (placed, loose): (Vec<_>, Vec<_>) =
            entries().partition(|(_, block)| block.kept().is_some());
        for (index, block) in placed.into_iter().chain(loose) {
            let Kind::Entry(pool) = block.kind else {
                continue;
            };
            // In any other pool, only those that shared their bytes before may do so.
            let is_shared = self.pools[pool].rules.is_shared;
            if is_shared || block.old.is_some() {
                let family = block.old.as_ref().filter(|_| !is_shared);
                let first = *firsts.entry((pool, family, &block.bytes)).or_insert(index);
                twins.extend((first != index && block.kept().is_none()).then_some((index, first)));
            }
        }
        twins
    }

    fn alignment(&self, block: &Block) -> (i64, i64) {
        match block.kind {
            Kind::Stretch { align, .. } => align,
            Kind::Entry(pool) => self.pools[pool].alignment(block.kept().map(|old| old.start)),
            Kind::Gap => (0, 1),
        }
    }

    /// Lays a block down after all the others.
    fn append(&mut self, sweep: &mut Sweep, index: usize) -> Result<()> {
        let (block, end) = (&self.blocks[index], sweep.image.len() as i64);
        let (origin, step) = self.alignment(block);
        sweep.is_disturbed |= block.kept().is_none();
        if block.is_fixed {
            // The gap before it gives way.
            sweep
                .image
                .truncate(block.address.max(sweep.solid_end) as usize);
        }
        self.lay(sweep, index, end + (origin - end).rem_euclid(step))
    }

    fn lay(&mut self, sweep: &mut Sweep, index: usize, address: i64) -> Result<()> {
        let block = &mut self.blocks[index];
        if !block.is_fixed {
            block.address = address;
        }
        if block.address - sweep.image.len() as i64 > MOST_PADDING {
            return Err(Error::new(
                ErrorKind::Limit,
                "no more memory than the limit allows",
                "more",
            ));
        }
        // What lies before the struct belongs to whatever holds it.
        let bytes = &block.bytes[(-block.address).clamp(0, block.len()) as usize..];
        let start = block.address.max(0) as usize;
        sweep.image.resize(sweep.image.len().max(start), 0);
        let (shared, own) = bytes.split_at(bytes.len().min(sweep.image.len() - start));
        if sweep.image[start..start + shared.len()] != *shared {
            sweep.conflicts.push(index);
        }
        sweep.image.extend_from_slice(own);
        if block.kind != Kind::Gap {
            sweep.solid_end = sweep.image.len() as i64;
        }
        Ok(())
    }
}

impl Pool {
    /// The alignment of what was at `old`, or is new. What was not aligned before is left so.
    pub(super) fn alignment(&self, old: Option<i64>) -> (i64, i64) {
        let step = self.rules.entry_align as i64;
        let was_aligned = old.is_none_or(|old| (old - self.old_start) % step == 0);
        (self.start, if was_aligned { step } else { 1 })
    }
}
