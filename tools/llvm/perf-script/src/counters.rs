//! How often each branch was taken, and each stretch of code between two branches was run.

use std::fmt;
use std::io::BufRead;

use foldhash::HashMap;

use crate::binary::{Binary, Code, EXTERNAL};
use crate::reader::{Options, Reader};
use crate::report::Report;
use crate::sample::Sample;
use crate::trace::TraceError;

/// Steps may hold any external address, so they are added up when they outnumber both this and the ranges.
const MAX_STEPS: usize = 100_000;

type Counts = HashMap<(u64, u64), u64>;

/// Two addresses and their count.
pub(crate) type Row = (u64, u64, u64);

/// The counters of one binary, or of one of its contexts. They print as llvm-profgen's flat unsymbolized
/// profile.
#[derive(Debug, Clone)]
pub struct Counters {
    pub(crate) base: u64,
    /// In order, as are the branches.
    pub(crate) ranges: Vec<Row>,
    pub(crate) branches: Vec<Row>,
}

impl Counters {
    /// Adds up a whole trace, and tells what was left out. A count stops at `u64::MAX`.
    pub fn collect(
        trace: impl BufRead,
        binary: &Binary,
        options: Options,
    ) -> Result<(Self, Report), TraceError> {
        let mut adder = Adder::new(binary);
        let mut reader = Reader::with_options(trace, Some(binary), options);
        while let Some((sample, placement)) = reader.next_placed()? {
            adder.add(sample, placement.bias());
        }
        Ok((adder.finish(), reader.report().clone()))
    }

    /// The first and last instruction of each range, as the binary has them, and its count, in order.
    pub fn ranges(&self) -> impl Iterator<Item = (u64, u64, u64)> + use<> {
        self.ranges.clone().into_iter()
    }

    /// The source and target of each branch, as the binary has them, and its count, in order. An
    /// external source is `None`.
    pub fn branches(&self) -> impl Iterator<Item = (Option<u64>, u64, u64)> + use<> {
        let branches = self.branches.clone().into_iter();
        branches.map(|(from, to, count)| ((from != EXTERNAL).then_some(from), to, count))
    }

    pub(crate) fn write(&self, f: &mut impl fmt::Write, indent: &str) -> fmt::Result {
        for (rows, separator) in [(&self.ranges, "-"), (&self.branches, "->")] {
            writeln!(f, "{indent}{}", rows.len())?;
            for &(first, second, count) in rows {
                let [first, second] = [first, second].map(|at| at.wrapping_sub(self.base));
                writeln!(f, "{indent}{first:x}{separator}{second:x}:{count}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Counters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, "")
    }
}

/// Adds to a count, which stops at `u64::MAX`.
#[inline]
pub(crate) fn add(total: &mut u64, count: u64) {
    *total = total.saturating_add(count);
}

/// Flat counters in the making.
pub(crate) struct Adder<'a> {
    binary: &'a Binary,
    steps: Steps,
    ranges: Counts,
    branches: Counts,
}

impl<'a> Adder<'a> {
    pub(crate) fn new(binary: &'a Binary) -> Self {
        Self {
            binary,
            steps: Steps::default(),
            ranges: Counts::default(),
            branches: Counts::default(),
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, sample: &Sample, bias: u64) {
        add_steps(&mut self.steps, sample, self.binary.code(), bias);
        if self.steps.len() > MAX_STEPS.max(2 * self.ranges.len()) {
            self.absorb();
        }
    }

    pub(crate) fn finish(mut self) -> Counters {
        self.absorb();
        Counters {
            base: self.binary.preferred_base(),
            ranges: sorted(self.ranges),
            branches: sorted(self.branches),
        }
    }

    /// Moves the steps' counts to their branches and ranges.
    fn absorb(&mut self) {
        let code = self.binary.code();
        for (Step { from, to, end }, count) in self.steps.drain() {
            if !code.is_instruction(to) {
                continue;
            }
            add(
                self.branches
                    .entry((code.or_external(from), to))
                    .or_default(),
                count,
            );
            if code.is_instruction(end) && code.falls_through(to, end) {
                add(self.ranges.entry((to, end)).or_default(), count);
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
            add(count, sample.count);
        } else if code.is_instruction(from) || code.is_instruction(to) {
            steps.insert(step, sample.count);
        } else {
            // A branch that never touches the binary is as good as absent.
            continue;
        }
        end = from;
    }
}

fn sorted(counts: Counts) -> Vec<Row> {
    let mut rows: Vec<_> = counts.into_iter().map(|((a, b), n)| (a, b, n)).collect();
    rows.sort_unstable();
    rows
}
