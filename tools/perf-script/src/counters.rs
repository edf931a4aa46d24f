//! How often each branch was taken, and each stretch of code between two branches was run.

use std::fmt;
use std::io::BufRead;

use foldhash::HashMap;

use crate::binary::Code;
use crate::space::Placement;
use crate::{Binary, Options, Reader, Report, Sample, TraceError};

/// What llvm-profgen puts in the place of an external address.
const EXTERNAL: u64 = 1;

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
        let mut reader = Reader::with_options(trace, Some(binary), options);
        while let Some((sample, placement)) = reader.next_placed()? {
            if let Placement::Binary { binary, bias } = placement {
                counters.add(sample, binary.code(), bias);
            }
        }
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

    fn add(&mut self, sample: &Sample, code: &Code, bias: u64) {
        let internal = |address: u64| {
            Some(address.wrapping_sub(bias)).filter(|&address| code.is_instruction(address))
        };
        let add = |count: &mut u64| *count = count.saturating_add(sample.count);
        // Where the code ran to after this branch: the source of the next newer one.
        let mut range_end = None;
        for branch in &sample.branches {
            let (from, to) = (internal(branch.from), internal(branch.to));
            if let Some(to) = to {
                add(self
                    .branches
                    .entry((from.unwrap_or(EXTERNAL), to))
                    .or_default());
            }
            if let Some(range @ (start, end)) = to.zip(range_end) {
                if let Some(count) = self.ranges.get_mut(&range) {
                    add(count);
                } else if code.falls_through(start, end) {
                    self.ranges.insert(range, sample.count);
                }
            }
            // A branch that never touches the binary is as good as absent.
            if from.or(to).is_some() {
                range_end = from;
            }
        }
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
