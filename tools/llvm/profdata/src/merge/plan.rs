//! The fast path: adding a run of a known layout without looking up a single function.

use std::ops::Range;

use bytespec::{Be, ByteOrder, Le};

use super::cache::SharedLayout;
use super::table::{Fit, Shape, Table};
use super::warning::{WarningKind, Warnings};
use crate::raw::counters::{self, Encoding};
use crate::raw::{Layout, Run};

/// No program counts this far, so such a counter was overwritten.
const HUGE_COUNT: u64 = 1 << 56;

/// Where the parts of a layout's runs go in a table.
#[derive(Default)]
pub(super) struct Plan {
    /// Stretches of a run's counters, in bytes, and their places in the table. Often there is only one.
    stretches: Vec<(Range<usize>, Range<usize>)>,
    /// Each bitmap, with its slot.
    bitmaps: Vec<(Range<usize>, usize)>,
    /// The records that have value sites.
    valued: Vec<(usize, Fit)>,
    /// The mismatches, which are the same for every run.
    warnings: Warnings,
}

impl Plan {
    fn new(layout: &Layout, counter_size: usize, table: &mut Table) -> Self {
        let mut plan = Self::default();
        table.expect(layout.records.len());
        for (index, record) in layout.records.iter().enumerate() {
            let shape = Shape {
                counters: record.counters.len() / counter_size,
                bitmap: record.bitmap.len(),
                sites: record.sites.map(usize::from),
                is_marked: false,
            };
            let key = (record.name_md5, record.hash);
            let Some(fit) = table.claim(key, || layout.name(index), &shape, &mut plan.warnings)
            else {
                continue;
            };
            plan.add_stretch(record.counters.clone(), table.counter_range(fit.slot));
            if fit.has_bitmap {
                plan.bitmaps.push((record.bitmap.clone(), fit.slot));
            }
            if fit.has_sites.contains(&true) {
                plan.valued.push((index, fit));
            }
        }
        plan
    }

    fn add_stretch(&mut self, source: Range<usize>, target: Range<usize>) {
        match self.stretches.last_mut() {
            Some((from, to)) if from.end == source.start && to.end == target.start => {
                (from.end, to.end) = (source.end, target.end);
            }
            _ => self.stretches.push((source, target)),
        }
    }

    /// Returns the counts ORed together.
    fn add_counters<I: Iterator<Item = u64>>(
        &self,
        table: &mut Table,
        counts: impl Fn(Range<usize>) -> I,
        weight: u64,
        warnings: &mut Warnings,
    ) -> u64 {
        self.stretches.iter().fold(0, |bits, (source, target)| {
            bits | table.add_counters(target.clone(), counts(source.clone()), weight, warnings)
        })
    }
}

pub(super) fn add_run(
    table: &mut Table,
    mut run: Run<SharedLayout>,
    weight: u64,
    warnings: &mut Warnings,
) {
    let plan = run
        .layout
        .plan(|layout| Plan::new(layout, run.counters.size(), table));
    warnings.extend(&plan.warnings);

    // One loop for each encoding, with nothing left to decide inside it.
    let bytes = run.counters.bytes;
    let count_bits = match run.counters.encoding {
        Encoding::Words(ByteOrder::Little) => plan.add_counters(
            table,
            |range| counters::words(&bytes[range], Le),
            weight,
            warnings,
        ),
        Encoding::Words(ByteOrder::Big) => plan.add_counters(
            table,
            |range| counters::words(&bytes[range], Be),
            weight,
            warnings,
        ),
        Encoding::Flags => plan.add_counters(
            table,
            |range| counters::flags(&bytes[range]),
            weight,
            warnings,
        ),
    };
    if count_bits >= HUGE_COUNT {
        warnings.add_for_input(WarningKind::HugeCounter);
    }
    for (bitmap, slot) in &plan.bitmaps {
        table.add_bitmap(*slot, &run.bitmaps[bitmap.clone()]);
    }

    let mut sites = run.values.sites.iter().peekable();
    for &(record, fit) in &plan.valued {
        table.begin_values(fit);
        while let Some(site) = sites.next_if(|site| site.record <= record) {
            if site.record == record {
                let values = &mut run.values.counts[site.counts.clone()];
                table.add_values(fit, site.kind, site.index, values, weight, warnings);
            }
        }
    }
}
