//! How many call stacks allocate memory that is cold.

use bytespec_formats::profdata::{HeapSummary, Statistic};
use foldhash::HashSet;

use super::model::{Frame, HeapProfile};
use super::stats::Stats;

/// LLVM's defaults: under this many accesses per byte and second, for this many milliseconds.
const COLD_DENSITY: f32 = 0.05;
const COLD_LIFETIME: f32 = 200_000.0;

impl HeapProfile {
    /// Counts each stack once, though every function that is inlined at an allocation has it. By
    /// default LLVM calls nothing hot.
    pub(super) fn summary(&self) -> HeapSummary {
        let mut summary = HeapSummary::default();
        let mut seen: HashSet<&[Frame]> = HashSet::default();
        for allocation in self.allocations().filter(|found| seen.insert(&found.stack)) {
            summary.contexts += 1;
            let largest = if is_cold(&allocation.stats) {
                summary.cold_contexts += 1;
                &mut summary.max_cold_size
            } else {
                &mut summary.max_warm_size
            };
            *largest = allocation.stats.get(Statistic::TotalSize).max(*largest);
        }
        summary
    }
}

fn is_cold(stats: &Stats) -> bool {
    let mean = |total| stats.get(total) as f32 / stats.get(Statistic::AllocCount) as f32;
    mean(Statistic::TotalLifetimeAccessDensity) / 100.0 < COLD_DENSITY
        && mean(Statistic::TotalLifetime) >= COLD_LIFETIME
}
