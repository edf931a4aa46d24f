//! The fast path: adding a run of a known layout without looking up a single function.

use std::borrow::Borrow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytespec::{Be, ByteOrder, Le};

use super::table::{Fit, HUGE_COUNT, Shape, Table};
use super::warning::{WarningKind, Warnings};
use crate::counters::{self, Encoding};
use crate::hashes::{Sign, Signs};
use crate::name::Name;
use crate::raw::{Layout, Run};

/// Where the parts of a layout's runs go in a table.
#[derive(Default)]
pub(super) struct Plan {
    /// Stretches of a run's counters, in bytes, and their places in the table. Often there is only one.
    stretches: Vec<(Range<usize>, Range<usize>)>,
    /// Each bitmap, with its slot.
    bitmaps: Vec<(Range<usize>, usize)>,
    /// The records that have value sites.
    valued: Vec<(usize, Fit)>,
    /// The counters of the records that do not fit their slots.
    left_out: Vec<Range<usize>>,
    /// The mismatches, which are the same for every run.
    warnings: Warnings,
    signs: Signs,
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
            let counters = Some(shape.counters).filter(|_| counter_size > 1);
            plan.signs
                .add(Sign::of(layout.name(index), record.hash, counters));
            let key = (record.name_md5, record.hash);
            let Some(fit) = table.claim(key, || layout.name(index), &shape, &mut plan.warnings)
            else {
                plan.left_out.push(record.counters.clone());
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

/// A layout, and the way to add its runs once that is worked out.
#[derive(Clone)]
pub(super) struct SharedLayout(pub(super) Arc<(Layout, OnceLock<Plan>)>);

impl SharedLayout {
    pub(super) fn plan(&self, make: impl FnOnce(&Layout) -> Plan) -> &Plan {
        let (layout, plan) = &*self.0;
        plan.get_or_init(|| make(layout))
    }
}

impl Borrow<Layout> for SharedLayout {
    fn borrow(&self) -> &Layout {
        &self.0.0
    }
}

/// Returns what the run's hashes would say of its compiler, if that was a front end.
pub(super) fn add_run(
    table: &mut Table,
    mut run: Run<SharedLayout>,
    weight: u64,
    warnings: &mut Warnings,
) -> Signs {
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
    let layout: &Layout = run.layout.borrow();
    let is_huge = |range: &Range<usize>| {
        let counts = run.counters.decode(range.clone());
        counts.iter().any(|&count| count >= HUGE_COUNT)
    };
    if count_bits >= HUGE_COUNT || plan.left_out.iter().any(is_huge) {
        for (index, record) in layout.records.iter().enumerate() {
            if is_huge(&record.counters) {
                warnings.add(WarningKind::HugeCounter, Name::new(layout.name(index)));
            }
        }
    }
    for (record, uniformity) in &run.uniformity {
        let record = &layout.records[*record];
        table.add_uniformity((record.name_md5, record.hash), uniformity, weight);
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
    plan.signs
}
