//! The statistics from which a compiler decides what is hot.

use std::cmp::Reverse;

use crate::profile::{Attributes, SampleProfile, Samples};

/// A cutoff of this much stands for all counts.
pub const CUTOFF_SCALE: u32 = 1_000_000;

/// A count is hot if it is among those that make up this share of the total.
pub const HOT_CUTOFF: u32 = 990_000;

/// A count is cold unless it is above the least of those that make up this share.
pub const COLD_CUTOFF: u32 = 999_999;

/// The cutoffs that compilers look for.
pub const DEFAULT_CUTOFFS: [u32; 16] = [
    10_000, 100_000, 200_000, 300_000, 400_000, 500_000, 600_000, 700_000, 800_000, 900_000,
    950_000, 990_000, 999_000, 999_900, 999_990, 999_999,
];

/// Totals over a profile.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The sum of all lines' counts, which wraps as it does in LLVM.
    pub total: u64,
    /// The largest count of a line.
    pub max_count: u64,
    /// The largest head count of a function.
    pub max_head: u64,
    /// The number of lines.
    pub lines: u64,
    /// The number of functions.
    pub functions: u64,
    /// In ascending order.
    pub cutoffs: Vec<Cutoff>,
}

/// The largest counts that together reach a share of the total. Equal counts are taken together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cutoff {
    /// The share.
    pub parts_per_million: u32,
    /// The least of those counts.
    pub min_count: u64,
    /// How many they are.
    pub counts: u64,
}

impl Cutoff {
    /// The line that `llvm-profdata show --detailed-summary` prints, for a profile with `all` counts.
    pub fn describe(self, all: u64) -> String {
        // Single precision, so that the last digit is LLVM's.
        let blocks = 100.0 * self.counts as f32 / all.max(1) as f32;
        let share = f64::from(self.parts_per_million) / f64::from(CUTOFF_SCALE / 100);
        format!(
            "{} blocks ({blocks:.2}%) with count >= {} account for {share}% of the total counts.",
            self.counts, self.min_count
        )
    }

    /// The cutoff for each of `shares`, which must ascend, among `counts`, which must descend.
    pub fn among(counts: &[u64], shares: &[u32]) -> impl Iterator<Item = Self> {
        let total = wrapping_sum(counts);
        let mut groups = counts.chunk_by(|a, b| a == b);
        let (mut sum, mut min_count, mut counts) = (0u64, 0, 0);
        shares.iter().map(move |&parts_per_million| {
            let goal = u128::from(total) * u128::from(parts_per_million) / u128::from(CUTOFF_SCALE);
            while u128::from(sum) < goal
                && let Some(group) = groups.next()
            {
                min_count = group[0];
                counts += group.len() as u64;
                sum = sum.wrapping_add(wrapping_sum(group));
            }
            Self {
                parts_per_million,
                min_count,
                counts,
            }
        })
    }
}

fn wrapping_sum(counts: &[u64]) -> u64 {
    counts.iter().fold(0, |sum, &count| sum.wrapping_add(count))
}

impl Summary {
    /// The least count of the first cutoff that reaches a share, such as [`HOT_CUTOFF`].
    pub fn threshold(&self, parts_per_million: u32) -> Option<u64> {
        if parts_per_million == 0 {
            return Some(u64::MAX);
        }
        let reaches = |cutoff: &&Cutoff| cutoff.parts_per_million >= parts_per_million;
        Some(self.cutoffs.iter().find(reaches)?.min_count)
    }
}

impl SampleProfile {
    /// Works out the summary. A function's contexts are added up first, or all counts would look lukewarm.
    pub fn summary(&self) -> Summary {
        let flat = self.flags.contexts.then(|| self.without_contexts());
        let functions = flat.as_ref().unwrap_or(&self.functions);
        let (mut counts, mut pending) = (Vec::new(), Vec::from_iter(functions.values()));
        while let Some(samples) = pending.pop() {
            counts.extend(samples.lines.values().map(|line| line.count));
            let is_only_copy = |copy: &&Samples| !copy.attributes.contains(Attributes::DUPLICATED);
            pending.extend(samples.inlinees.values().filter(is_only_copy));
        }
        counts.sort_unstable_by_key(|&count| Reverse(count));
        Summary {
            total: wrapping_sum(&counts),
            max_count: counts.first().copied().unwrap_or(0),
            max_head: functions.values().map(|f| f.head).max().unwrap_or(0),
            lines: counts.len() as u64,
            functions: functions.len() as u64,
            cutoffs: Cutoff::among(&counts, &DEFAULT_CUTOFFS).collect(),
        }
    }
}
