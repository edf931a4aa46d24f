//! The running totals of every function.

use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::HashMap;

use super::sites::Inputs;
use super::warning::{WarningKind, Warnings};
use crate::name::Name;
use crate::profile::{Function, MAX_COUNT, Marker, ValueCount, ValueKind, ValueSites};

/// The functions in the order in which they were met, with all counters in one array. Functions that
/// are neighbours in a binary so stay neighbours here, and can be added in one pass.
#[derive(Default)]
pub(super) struct Table {
    index: HashMap<(u64, u64), usize>,
    slots: Vec<Slot>,
    counters: Vec<u64>,
}

struct Slot {
    /// All but the counters.
    function: Function,
    counters: Range<usize>,
    is_marked: bool,
    value_inputs: [Inputs; ValueKind::ALL.len()],
}

/// What must agree for two records of a function to be added.
pub(super) struct Shape {
    pub(super) counters: usize,
    pub(super) bitmap: usize,
    pub(super) sites: [usize; ValueKind::ALL.len()],
    pub(super) is_marked: bool,
}

/// Which parts of a record can be added to a slot, besides the counters.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    pub(super) slot: usize,
    pub(super) has_bitmap: bool,
    pub(super) has_sites: [bool; ValueKind::ALL.len()],
}

impl Table {
    pub(super) fn len(&self) -> usize {
        self.slots.len()
    }

    /// Makes room for as many functions, most of which an earlier input may have brought already.
    pub(super) fn expect(&mut self, functions: usize) {
        let more = functions.saturating_sub(self.len());
        self.index.reserve(more);
        self.slots.reserve(more);
    }

    /// Finds or makes the slot of a name's MD5 and a hash. The first record of a function fixes its
    /// shape; what a later one has in another shape is left out, with a warning.
    pub(super) fn claim(
        &mut self,
        key: (u64, u64),
        name: impl FnOnce() -> Name,
        shape: &Shape,
        warnings: &mut Warnings,
    ) -> Option<Fit> {
        let slot = match self.index.entry(key) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                let start = self.counters.len();
                self.counters.resize(start + shape.counters, 0);
                self.slots.push(Slot::new(name(), key.1, shape, start));
                *entry.insert(self.slots.len() - 1)
            }
        };
        let Slot {
            function,
            counters,
            is_marked,
            ..
        } = &self.slots[slot];
        let mut agrees = |is_equal: bool, kind| {
            if !is_equal {
                warnings.add(kind, &function.name);
            }
            is_equal
        };
        let counters_agree = counters.len() == shape.counters && *is_marked == shape.is_marked;
        if !agrees(counters_agree, WarningKind::CounterMismatch) {
            return None;
        }
        let bitmaps_agree = agrees(
            function.bitmap.len() == shape.bitmap,
            WarningKind::BitmapMismatch,
        );
        let has_sites = ValueKind::ALL.map(|kind| {
            let sites = shape.sites[kind as usize];
            bitmaps_agree
                && agrees(
                    function.sites(kind).len() == sites,
                    WarningKind::SiteMismatch,
                )
                && sites > 0
        });
        Some(Fit {
            slot,
            has_bitmap: bitmaps_agree && shape.bitmap > 0,
            has_sites,
        })
    }

    /// Adds one record of any profile.
    pub(super) fn add(&mut self, function: Function, weight: u64, warnings: &mut Warnings) {
        let marker = function.marker();
        let shape = Shape {
            counters: function.counters.len(),
            bitmap: function.bitmap.len(),
            sites: ValueKind::ALL.map(|kind| function.sites(kind).len()),
            is_marked: marker.is_some(),
        };
        let key = (function.name.md5(), function.hash);
        let Some(fit) = self.claim(key, || function.name, &shape, warnings) else {
            return;
        };
        let range = self.counter_range(fit.slot);
        if marker.is_some() {
            let totals = &mut self.counters[range];
            match Marker::of(totals) {
                None => totals.copy_from_slice(&function.counters),
                Some(_) => totals[0] = totals[0].max(function.counters[0]),
            }
        } else {
            self.add_counters(range, function.counters.iter().copied(), weight, warnings);
        }
        if fit.has_bitmap {
            self.add_bitmap(fit.slot, &function.bitmap);
        }
        self.begin_values(fit);
        for ValueSites { kind, sites } in function.values {
            for (site, mut values) in sites.into_iter().enumerate() {
                self.add_values(fit, kind, site, &mut values, weight, warnings);
            }
        }
    }

    /// Where a slot's counters are.
    pub(super) fn counter_range(&self, slot: usize) -> Range<usize> {
        self.slots[slot].counters.clone()
    }

    /// Adds to the counters of any number of neighbouring slots. Returns the counts ORed together.
    #[inline]
    pub(super) fn add_counters(
        &mut self,
        range: Range<usize>,
        counts: impl Iterator<Item = u64>,
        weight: u64,
        warnings: &mut Warnings,
    ) -> u64 {
        let totals = &mut self.counters[range.clone()];
        let (count_bits, total_bits) = match weight {
            1 => add_saturating(totals, counts, |count| count),
            _ => add_saturating(totals, counts, |count| count.saturating_mul(weight)),
        };
        if total_bits > MAX_COUNT {
            self.clamp(range, warnings);
        }
        count_bits
    }

    #[cold]
    fn clamp(&mut self, range: Range<usize>, warnings: &mut Warnings) {
        let first = self
            .slots
            .partition_point(|slot| slot.counters.end <= range.start);
        let slots = self.slots[first..].iter();
        for slot in slots.take_while(|slot| slot.counters.start < range.end) {
            let totals = &mut self.counters[slot.counters.clone()];
            if totals.iter().any(|&total| total > MAX_COUNT) {
                warnings.add(WarningKind::Overflow, &slot.function.name);
                totals
                    .iter_mut()
                    .for_each(|total| *total = MAX_COUNT.min(*total));
            }
        }
    }

    pub(super) fn add_bitmap(&mut self, slot: usize, bitmap: &[u8]) {
        for (total, bits) in self.slots[slot].function.bitmap.iter_mut().zip(bitmap) {
            *total |= bits;
        }
    }

    /// Notes that one more record's values follow, even if all of its sites are empty.
    pub(super) fn begin_values(&mut self, fit: Fit) {
        for (inputs, fits) in self.slots[fit.slot]
            .value_inputs
            .iter_mut()
            .zip(fit.has_sites)
        {
            if fits {
                *inputs = inputs.and_another();
            }
        }
    }

    pub(super) fn add_values(
        &mut self,
        fit: Fit,
        kind: ValueKind,
        site: usize,
        values: &mut [ValueCount],
        weight: u64,
        warnings: &mut Warnings,
    ) {
        let Slot {
            function,
            value_inputs,
            ..
        } = &mut self.slots[fit.slot];
        if fit.has_sites[kind as usize]
            && let Some(totals) = function
                .values
                .iter_mut()
                .find(|totals| totals.kind == kind)
            && let Some(totals) = totals.sites.get_mut(site)
            && value_inputs[kind as usize].add(totals, values, weight)
        {
            warnings.add(WarningKind::Overflow, &function.name);
        }
    }

    pub(super) fn into_functions(self) -> Vec<Function> {
        drop(self.index);
        let finish = |slot: Slot| {
            let mut function = slot.function;
            function.counters = self.counters[slot.counters].to_vec();
            for ValueSites { kind, sites } in &mut function.values {
                let inputs = slot.value_inputs[*kind as usize];
                sites.iter_mut().for_each(|site| inputs.rank(site));
            }
            function
        };
        self.slots.into_iter().map(finish).collect()
    }
}

impl Slot {
    fn new(name: Name, hash: u64, shape: &Shape, start: usize) -> Self {
        let mut function = Function::new(name, hash, Vec::new());
        function.bitmap = vec![0; shape.bitmap];
        function.values = ValueSites::empty(shape.sites);
        Self {
            function,
            counters: start..start + shape.counters,
            is_marked: shape.is_marked,
            value_inputs: Default::default(),
        }
    }
}

/// The loop that a large merge spends its time in. It has no branch, so that it is vectorised; the
/// bits of all counts and of all totals tell the caller whether a closer look is needed.
#[inline]
fn add_saturating(
    totals: &mut [u64],
    counts: impl Iterator<Item = u64>,
    scale: impl Fn(u64) -> u64,
) -> (u64, u64) {
    let (mut count_bits, mut total_bits) = (0, 0);
    for (total, count) in totals.iter_mut().zip(counts) {
        *total = total.saturating_add(scale(count));
        count_bits |= count;
        total_bits |= *total;
    }
    (count_bits, total_bits)
}
