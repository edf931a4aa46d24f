//! The statistics from which a compiler decides what is hot.

use std::cmp::Reverse;

use crate::profile::Function;

/// A cutoff of this much stands for all counts.
pub(crate) const CUTOFF_SCALE: u32 = 1_000_000;

/// The cutoffs that compilers look for.
pub(crate) const DEFAULT_CUTOFFS: [u32; 16] = [
    10_000, 100_000, 200_000, 300_000, 400_000, 500_000, 600_000, 700_000, 800_000, 900_000,
    950_000, 990_000, 999_000, 999_900, 999_990, 999_999,
];

/// Totals over a set of functions. Sums wrap, as they do in LLVM.
#[derive(Default)]
pub(crate) struct Summary {
    pub(crate) functions: u64,
    pub(crate) counters: u64,
    pub(crate) max_first_count: u64,
    pub(crate) max_later_count: u64,
    pub(crate) total: u64,
    /// The counts that are not zero, largest first.
    counts: Vec<u64>,
}

/// The largest counters that together reach a share of the total.
pub(crate) struct Percentile {
    pub(crate) min_count: u64,
    pub(crate) counters: u64,
}

impl Summary {
    pub(crate) fn of<'a>(functions: impl Iterator<Item = &'a Function>) -> Self {
        let mut summary = Self::default();
        for function in functions.filter(|function| function.marker().is_none()) {
            summary.add(&function.counters);
        }
        summary.counts.sort_unstable_by_key(|&count| Reverse(count));
        summary
    }

    fn add(&mut self, counters: &[u64]) {
        self.functions += 1;
        self.counters += counters.len() as u64;
        for (index, &count) in counters
            .iter()
            .enumerate()
            .filter(|(_, count)| **count != 0)
        {
            let max = match index {
                0 => &mut self.max_first_count,
                _ => &mut self.max_later_count,
            };
            *max = count.max(*max);
            self.total = self.total.wrapping_add(count);
            self.counts.push(count);
        }
    }

    /// The percentile of each cutoff. They must be in ascending order.
    pub(crate) fn percentiles(&self, cutoffs: &[u32]) -> impl Iterator<Item = (u32, Percentile)> {
        let mut groups = self.counts.chunk_by(|a, b| a == b);
        let (mut sum, mut min_count, mut counters) = (0u64, 0, 0);
        cutoffs.iter().map(move |&cutoff| {
            let goal = u128::from(self.total) * u128::from(cutoff) / u128::from(CUTOFF_SCALE);
            while u128::from(sum) < goal
                && let Some(group) = groups.next()
            {
                min_count = group[0];
                counters += group.len() as u64;
                sum = sum.wrapping_add(min_count.wrapping_mul(group.len() as u64));
            }
            (
                cutoff,
                Percentile {
                    min_count,
                    counters,
                },
            )
        })
    }
}
