//! The statistics from which a compiler decides what is hot.

use std::cmp::Reverse;

use bytespec_sampleprof::Cutoff;

use crate::profile::Function;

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

    /// The cutoff for each share of the total. They must be in ascending order.
    pub(crate) fn cutoffs(&self, shares: &[u32]) -> impl Iterator<Item = Cutoff> {
        Cutoff::among(&self.counts, shares)
    }
}
