//! Goes back through the branches of each sample, and follows its callers.
//!
//! A program takes the same branches under the same callers again and again. So each sample only counts
//! such pairs, and what they mean for contexts is worked out once for each pair.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::naming::{FrameId, Leaf, Naming};
use super::stacks::{Stack, Stacks, Undo};
use crate::binary::{Binary, EXTERNAL};
use crate::counters::{Counters, add};
use crate::error::ProfileError;
use crate::sample::Sample;

/// Recursion makes stacks without end, so they are turned into contexts when they outnumber both this and
/// the counters.
const MAX_PENDING: usize = 50_000;

/// What has a count in a context.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Counter {
    Range(u64, u64),
    Branch(u64, u64),
}

/// The index of a [`Counter`].
type CounterId = u32;

/// A branch, and the code that ran after it up to the next newer one.
struct Step {
    undo: Undo,
    /// They count under the callers after the branch.
    ranges: Vec<(Leaf, CounterId)>,
    /// It counts under the callers before it, unless it leaves the binary.
    branch: Option<(Leaf, CounterId)>,
    is_from_outside: bool,
}

pub(super) struct Unwinder<'a> {
    binary: &'a Binary,
    naming: Naming<'a>,
    stacks: Stacks,
    counters: IndexSet<Counter, RandomState>,
    steps: Vec<Step>,
    /// By the source and the target of the branch, and the source of the next. The newest has no next.
    step_indexes: HashMap<(u64, u64, u64), (u32, Undo)>,
    /// By the callers after a step, and its index.
    pending: HashMap<(Stack, u32), u64>,
    /// By the index of a context.
    totals: HashMap<(u32, CounterId), u64>,
}

/// In the place of the source of the branch after the newest. No instruction starts at the last address.
const UNFINISHED: u64 = u64::MAX;

impl<'a> Unwinder<'a> {
    pub(super) fn new(binary: &'a Binary) -> Result<Self, ProfileError> {
        Ok(Self {
            binary,
            naming: Naming::new(binary)?,
            stacks: Stacks::new(),
            counters: IndexSet::default(),
            steps: Vec::new(),
            step_indexes: HashMap::default(),
            pending: HashMap::default(),
            totals: HashMap::default(),
        })
    }

    pub(super) fn add(&mut self, sample: &Sample, bias: u64) -> Result<(), ProfileError> {
        let code = self.binary.code();
        let frames = sample.stack.iter().map(|frame| frame.wrapping_sub(bias));
        let mut stack = self.stacks.sampled(code, frames);
        let mut end = UNFINISHED;
        for branch in &sample.branches {
            let from = code.or_external(branch.from.wrapping_sub(bias));
            let to = code.or_external(branch.to.wrapping_sub(bias));
            if from == EXTERNAL && to == EXTERNAL {
                continue;
            }
            let (step, undo) = match self.step_indexes.get(&(from, to, end)) {
                Some(&known) => known,
                None => self.learn(from, to, end)?,
            };
            add(self.pending.entry((stack, step)).or_default(), sample.count);
            stack = self.stacks.undo(stack, undo);
            end = from;
        }
        if self.pending.len().max(self.stacks.len()) > MAX_PENDING.max(2 * self.totals.len()) {
            self.settle()?;
        }
        Ok(())
    }

    #[inline(never)]
    fn learn(&mut self, from: u64, to: u64, end: u64) -> Result<(u32, Undo), ProfileError> {
        let code = self.binary.code();
        let mut intern = |counter| self.counters.insert_full(counter).0 as CounterId;
        let mut step = Step {
            undo: Undo::branch(code, from, to),
            ranges: Vec::new(),
            branch: None,
            is_from_outside: from == EXTERNAL,
        };
        if to != EXTERNAL {
            let leaf = if from == EXTERNAL {
                None
            } else {
                self.naming.leaf(from)?
            };
            step.branch = Some((leaf, intern(Counter::Branch(from, to))));
        }
        match (to, end) {
            (_, UNFINISHED) | (EXTERNAL, EXTERNAL) => {}
            // An interrupt, or a record that the processor repeated.
            (EXTERNAL, _) | (_, EXTERNAL) => step.undo = Undo::Gap,
            _ if !code.falls_through(to, end) => step.undo = Undo::Gap,
            _ => {
                let pieces = self.naming.pieces(to, end)?.into_iter();
                let ranges = pieces.map(|(leaf, piece)| {
                    (leaf, intern(Counter::Range(*piece.start(), *piece.end())))
                });
                step.ranges = ranges.collect();
            }
        }
        let known = (self.steps.len() as u32, step.undo);
        self.steps.push(step);
        self.step_indexes.insert((from, to, end), known);
        Ok(known)
    }

    /// Moves the pending counts to their contexts, and forgets the stacks.
    fn settle(&mut self) -> Result<(), ProfileError> {
        let mut counts = Vec::with_capacity(2 * self.pending.len());
        for ((after, step), count) in self.pending.drain() {
            let step = &self.steps[step as usize];
            counts.extend(
                step.ranges
                    .iter()
                    .map(|&(leaf, range)| (after, leaf, range, count)),
            );
            if let Some((leaf, branch)) = step.branch {
                let before = match step.is_from_outside {
                    true => Stack::EMPTY,
                    false => self.stacks.undo(after, step.undo),
                };
                counts.push((before, leaf, branch, count));
            }
        }
        counts.sort_unstable_by_key(|&(stack, leaf, ..)| (stack, leaf));
        for counts in counts.chunk_by(|a, b| a.0 == b.0) {
            let callers = self.naming.callers(self.stacks.calls(counts[0].0))?;
            for counts in counts.chunk_by(|a, b| a.1 == b.1) {
                let context = self.naming.context(&callers, counts[0].1);
                for &(.., counter, count) in counts {
                    add(self.totals.entry((context, counter)).or_default(), count);
                }
            }
        }
        self.stacks.clear();
        Ok(())
    }

    /// The text of each frame, and each context with its counters, in order.
    pub(super) fn finish(mut self) -> Result<(Vec<String>, Vec<Context>), ProfileError> {
        self.settle()?;
        drop((self.pending, self.stacks, self.steps, self.step_indexes));
        let (texts, contexts) = self.naming.finish();
        let empty = Counters {
            base: self.binary.preferred_base(),
            ranges: Vec::new(),
            branches: Vec::new(),
        };
        let mut contexts: Vec<_> = contexts
            .into_iter()
            .map(|frames| Context {
                frames,
                counters: empty.clone(),
            })
            .collect();
        let mut totals: Vec<_> = self.totals.into_iter().collect();
        totals.sort_unstable_by_key(|&((context, _), _)| context);
        for ((context, counter), count) in totals {
            let counters = &mut contexts[context as usize].counters;
            match self.counters[counter as usize] {
                Counter::Range(first, last) => counters.ranges.push((first, last, count)),
                Counter::Branch(from, to) => counters.branches.push((from, to, count)),
            }
        }
        for Context { counters, .. } in &mut contexts {
            counters.ranges.sort_unstable();
            counters.branches.sort_unstable();
        }
        contexts.sort_unstable_by(|a, b| a.frames.cmp(&b.frames));
        Ok((texts, contexts))
    }
}

/// A chain of calls, and what ran at its end.
#[derive(Debug, Clone)]
pub(super) struct Context {
    pub(super) frames: Box<[FrameId]>,
    pub(super) counters: Counters,
}
