//! How often each branch was taken, and each stretch of code between two branches was run.

use std::fmt;
use std::io::BufRead;

use foldhash::HashMap;

use crate::binary::Code;
use crate::space::Placement;
use crate::{Binary, Options, Reader, Report, Sample, TraceError};

/// What llvm-profgen puts in the place of an external address.
const EXTERNAL: u64 = 1;

/// Steps may hold any external address, so only this bounds their number.
const MAX_STEPS: usize = 100_000;

type Counts = HashMap<(u64, u64), u64>;

/// The flat counters of one binary. They print as llvm-profgen's unsymbolized profile.
#[derive(Debug, Clone)]
pub struct Counters {
    base: u64,
    ranges: Counts,
    branches: Counts,
}

impl Counters {
    /// Adds up a whole trace, and tells what was left out. A count stops at `u64::MAX`.
    pub fn collect(
        trace: impl BufRead,
        binary: &Binary,
        options: Options,
    ) -> Result<(Self, Report), TraceError> {
        let mut counters = Self {
            base: binary.preferred_base(),
            ranges: Counts::default(),
            branches: Counts::default(),
        };
        let mut steps = Steps::default();
        let mut reader = Reader::with_options(trace, Some(binary), options);
        while let Some((sample, placement)) = reader.next_placed()? {
            if let Placement::Binary { bias, .. } = placement {
                add_steps(&mut steps, sample, binary.code(), bias);
            }
            if steps.len() > MAX_STEPS {
                counters.absorb(&mut steps, binary.code());
            }
        }
        counters.absorb(&mut steps, binary.code());
        Ok((counters, reader.report().clone()))
    }

    /// The first and last instruction of each range, as the binary has them, and its count, in order.
    pub fn ranges(&self) -> impl Iterator<Item = (u64, u64, u64)> + use<> {
        sorted(&self.ranges)
    }

    /// The source and target of each branch, as the binary has them, and its count, in order. An
    /// external source is `None`.
    pub fn branches(&self) -> impl Iterator<Item = (Option<u64>, u64, u64)> + use<> {
        sorted(&self.branches)
            .map(|(from, to, count)| ((from != EXTERNAL).then_some(from), to, count))
    }

    /// Moves the steps' counts to their branches and ranges.
    fn absorb(&mut self, steps: &mut Steps, code: &Code) {
        let add = |counts: &mut Counts, key, count: u64| {
            let total = counts.entry(key).or_default();
            *total = total.saturating_add(count);
        };
        for (Step { from, to, end }, count) in steps.drain() {
            if !code.is_instruction(to) {
                continue;
            }
            let from = if code.is_instruction(from) {
                from
            } else {
                EXTERNAL
            };
            add(&mut self.branches, (from, to), count);
            if code.is_instruction(end) && code.falls_through(to, end) {
                add(&mut self.ranges, (to, end), count);
            }
        }
    }
}

/// A branch, and where the code ran to after it: the source of the next newer one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    from: u64,
    to: u64,
    end: u64,
}

/// Steps recur, so they are counted first and looked up in the binary later.
type Steps = HashMap<Step, u64>;

fn add_steps(steps: &mut Steps, sample: &Sample, code: &Code, bias: u64) {
    let mut end = EXTERNAL;
    for branch in &sample.branches {
        let [from, to] = [branch.from, branch.to].map(|address| address.wrapping_sub(bias));
        let step = Step { from, to, end };
        if let Some(count) = steps.get_mut(&step) {
            *count = count.saturating_add(sample.count);
        } else if code.is_instruction(from) || code.is_instruction(to) {
            steps.insert(step, sample.count);
        } else {
            // A branch that never touches the binary is as good as absent.
            continue;
        }
        end = from;
    }
}

fn sorted(counts: &Counts) -> impl Iterator<Item = (u64, u64, u64)> + use<> {
    let mut rows: Vec<_> = counts.iter().map(|(&(a, b), &n)| (a, b, n)).collect();
    rows.sort_unstable();
    rows.into_iter()
}

impl fmt::Display for Counters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (counts, separator) in [(&self.ranges, "-"), (&self.branches, "->")] {
            writeln!(f, "{}", counts.len())?;
            for (first, second, count) in sorted(counts) {
                let [first, second] = [first, second].map(|at| at.wrapping_sub(self.base));
                writeln!(f, "{first:x}{separator}{second:x}:{count}")?;
            }
        }
        Ok(())
    }
}
