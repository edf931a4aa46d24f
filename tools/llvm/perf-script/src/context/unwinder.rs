//! Goes back through the branches of each sample, and follows its callers.
//!
//! The counts of a large program do not fit a processor's cache, so they are gathered in lists and added up
//! by sorting, not in hash tables.

use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::batch::Batch;
use super::naming::{FrameId, Leaf, Naming};
use super::stacks::{Stack, Stacks, Undo};
use crate::binary::{Binary, EXTERNAL};
use crate::counters::{Counters, add};
use crate::error::ProfileError;
use crate::sample::Sample;

/// A batch holds this many addresses, or four for each of the totals if that is more.
const MIN_BATCH: usize = 1 << 18;

/// Recursion makes stacks without end, so they are turned into contexts after this many stacks or counts.
const MAX_PENDING: usize = 1 << 15;

/// In the place of the source of the branch after the newest. No instruction starts at the last address.
const UNFINISHED: u64 = u64::MAX;

/// What has a count in a context.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Counter {
    Range(u64, u64),
    Branch(u64, u64),
}

/// The index of a [`Counter`].
type CounterId = u32;

/// A branch, and the code that ran after it up to the next newer one.
#[derive(Debug, Clone)]
struct Step {
    undo: Undo,
    /// Its part of [`Unwinder::ranges`]. They count under the callers after the branch.
    ranges: Range<u32>,
    /// It counts under the callers before it, unless it leaves the binary.
    branch: Option<(Leaf, CounterId)>,
}

/// A chain of calls, and what ran at its end.
#[derive(Debug, Clone)]
pub(super) struct Context {
    pub(super) frames: Box<[FrameId]>,
    pub(super) counters: Counters,
}

pub(super) struct Unwinder<'a> {
    binary: &'a Binary,
    batch: Batch,
    naming: Naming<'a>,
    stacks: Stacks,
    counters: IndexSet<Counter, RandomState>,
    /// By the source and the target of the branch, and the source of the next.
    steps: HashMap<(u64, u64, u64), Step>,
    ranges: Vec<(Leaf, CounterId)>,
    pending: Vec<(Stack, Leaf, CounterId, u64)>,
    /// With the index of a context. The first `merged` are in order, and all different.
    totals: Vec<(u32, CounterId, u64)>,
    merged: usize,
}

impl<'a> Unwinder<'a> {
    pub(super) fn new(binary: &'a Binary) -> Result<Self, ProfileError> {
        Ok(Self {
            binary,
            batch: Batch::default(),
            naming: Naming::new(binary)?,
            stacks: Stacks::new(),
            counters: IndexSet::default(),
            steps: HashMap::default(),
            ranges: Vec::new(),
            pending: Vec::new(),
            totals: Vec::new(),
            merged: 0,
        })
    }

    pub(super) fn add(&mut self, sample: &Sample, bias: u64) -> Result<(), ProfileError> {
        self.batch.add(sample, self.binary.code(), bias);
        if self.batch.len() > MIN_BATCH.max(4 * self.totals.len()) {
            self.unwind_batch()?;
        }
        Ok(())
    }

    fn unwind_batch(&mut self) -> Result<(), ProfileError> {
        let mut batch = std::mem::take(&mut self.batch);
        for (callers, branches, count) in batch.iter() {
            self.unwind(callers, branches, count)?;
            if self.pending.len().max(self.stacks.len()) > MAX_PENDING {
                self.settle()?;
            }
        }
        batch.clear();
        self.batch = batch;
        Ok(())
    }

    fn unwind(
        &mut self,
        callers: &[u64],
        branches: &[[u64; 2]],
        count: u64,
    ) -> Result<(), ProfileError> {
        let code = self.binary.code();
        let (mut stack, mut end) = (self.stacks.sampled(code, callers), UNFINISHED);
        for branch in branches {
            let [from, to] = branch.map(|address| code.or_external(address));
            if from == EXTERNAL && to == EXTERNAL {
                continue;
            }
            let step = match self.steps.get(&(from, to, end)) {
                Some(step) => step.clone(),
                None => self.learn(from, to, end)?,
            };
            let ranges = &self.ranges[step.ranges.start as usize..step.ranges.end as usize];
            self.pending.extend(
                ranges
                    .iter()
                    .map(|&(leaf, range)| (stack, leaf, range, count)),
            );
            stack = self.stacks.undo(stack, step.undo);
            if let Some((leaf, branch)) = step.branch {
                let stack = if from == EXTERNAL {
                    Stack::EMPTY
                } else {
                    stack
                };
                self.pending.push((stack, leaf, branch, count));
            }
            end = from;
        }
        Ok(())
    }

    #[inline(never)]
    fn learn(&mut self, from: u64, to: u64, end: u64) -> Result<Step, ProfileError> {
        let code = self.binary.code();
        let mut intern = |counter| self.counters.insert_full(counter).0 as CounterId;
        let branch = match (from, to) {
            (_, EXTERNAL) => None,
            (EXTERNAL, _) => Some(None),
            _ => Some(self.naming.leaf(from)?),
        };
        let (mut undo, first_range) = (Undo::branch(code, from, to), self.ranges.len() as u32);
        match (to, end) {
            (_, UNFINISHED) | (EXTERNAL, EXTERNAL) => {}
            // An interrupt, or a record that the processor repeated.
            (EXTERNAL, _) | (_, EXTERNAL) => undo = Undo::Gap,
            _ if !code.falls_through(to, end) => undo = Undo::Gap,
            _ => {
                for (leaf, piece) in self.naming.pieces(to, end)? {
                    let (first, last) = piece.into_inner();
                    self.ranges
                        .push((leaf, intern(Counter::Range(first, last))));
                }
            }
        }
        let step = Step {
            undo,
            ranges: first_range..self.ranges.len() as u32,
            branch: branch.map(|leaf| (leaf, intern(Counter::Branch(from, to)))),
        };
        self.steps.insert((from, to, end), step.clone());
        Ok(step)
    }

    /// Moves the pending counts to their contexts, and forgets the stacks.
    fn settle(&mut self) -> Result<(), ProfileError> {
        self.pending
            .sort_unstable_by_key(|&(stack, leaf, ..)| (stack, leaf));
        for counts in self.pending.chunk_by(|a, b| a.0 == b.0) {
            let callers = self.naming.callers(self.stacks.calls(counts[0].0))?;
            for counts in counts.chunk_by(|a, b| a.1 == b.1) {
                let context = self.naming.context(&callers, counts[0].1);
                self.totals.extend(
                    counts
                        .iter()
                        .map(|&(.., counter, count)| (context, counter, count)),
                );
            }
        }
        self.pending.clear();
        self.stacks.clear();
        if self.totals.len() > 2 * self.merged {
            self.merge();
        }
        Ok(())
    }

    fn merge(&mut self) {
        let key = |&(context, counter, _): &(u32, CounterId, u64)| {
            u64::from(context) << 32 | u64::from(counter)
        };
        // This sort passes quickly over what is in order already.
        self.totals.sort_by_key(key);
        self.totals.dedup_by(|next, kept| {
            let is_same = key(next) == key(kept);
            if is_same {
                add(&mut kept.2, next.2);
            }
            is_same
        });
        self.merged = self.totals.len();
    }

    /// The text of each frame, and each context with its counters, in order.
    pub(super) fn finish(mut self) -> Result<(Vec<String>, Vec<Context>), ProfileError> {
        self.unwind_batch()?;
        self.settle()?;
        self.merge();
        drop((self.batch, self.pending, self.stacks, self.steps));
        let (texts, frames) = self.naming.finish();
        let mut contexts = Vec::with_capacity(frames.len());
        // Each context has a count.
        for (frames, totals) in frames
            .into_iter()
            .zip(self.totals.chunk_by(|a, b| a.0 == b.0))
        {
            let (mut ranges, mut branches) = (Vec::new(), Vec::new());
            for &(_, counter, count) in totals {
                match self.counters[counter as usize] {
                    Counter::Range(first, last) => ranges.push((first, last, count)),
                    Counter::Branch(from, to) => branches.push((from, to, count)),
                }
            }
            ranges.sort_unstable();
            branches.sort_unstable();
            let base = self.binary.preferred_base();
            contexts.push(Context {
                frames,
                counters: Counters {
                    base,
                    ranges,
                    branches,
                },
            });
        }
        contexts.sort_unstable_by(|a, b| a.frames.cmp(&b.frames));
        Ok((texts, contexts))
    }
}
