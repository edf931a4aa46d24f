//! The running totals of every function.

use std::ops::Range;

use foldhash::HashMap;

use super::sites::Inputs;
use super::warning::{WarningKind, Warnings};
use crate::name::Name;
use crate::profile::{Function, MAX_COUNT, Marker, ValueCount, ValueKind, ValueSites};
use crate::slots;
use crate::uniformity::Uniformity;

/// No program counts this far, so such a raw counter was overwritten.
pub(super) const HUGE_COUNT: u64 = 1 << 56;

/// The functions in the order in which they were met, with all counters in one array. Functions that
/// are neighbours in a binary so stay neighbours here, and can be added in one pass.
#[derive(Default)]
pub(super) struct Table {
    index: HashMap<(u64, u64), usize>,
    slots: Vec<Slot>,
    counters: Vec<u64>,
    names: Vec<u8>,
    /// For the slots of functions that ran on a GPU.
    uniformity: HashMap<usize, Uniformity>,
}

struct Slot {
    name_md5: u64,
    hash: u64,
    name: Range<usize>,
    counters: Range<usize>,
    is_marked: bool,
    extras: Option<Box<Extras>>,
}

/// What most functions do not have.
struct Extras {
    bitmap: Vec<u8>,
    values: Vec<ValueSites>,
    value_inputs: [Inputs; ValueKind::ALL.len()],
}

/// What must agree for two records of a function to be added.
#[derive(Default)]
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
    pub(super) fn claim<'n>(
        &mut self,
        (name_md5, hash): (u64, u64),
        name: impl FnOnce() -> &'n [u8],
        shape: &Shape,
        warnings: &mut Warnings,
    ) -> Option<Fit> {
        let slot = *self.index.entry((name_md5, hash)).or_insert_with(|| {
            let (name_start, counters_start) = (self.names.len(), self.counters.len());
            self.names.extend_from_slice(name());
            self.counters.resize(counters_start + shape.counters, 0);
            self.slots.push(Slot {
                name_md5,
                hash,
                name: name_start..self.names.len(),
                counters: counters_start..self.counters.len(),
                is_marked: shape.is_marked,
                extras: Extras::of(shape),
            });
            self.slots.len() - 1
        });
        let known = self.slots[slot].shape();
        let mut agrees = |is_equal: bool, kind| {
            if !is_equal {
                warnings.add(kind, self.name(slot));
            }
            is_equal
        };
        let counters_agree = (known.counters, known.is_marked) == (shape.counters, shape.is_marked);
        if !agrees(counters_agree, WarningKind::CounterMismatch) {
            return None;
        }
        let bitmaps_agree = agrees(known.bitmap == shape.bitmap, WarningKind::BitmapMismatch);
        let has_sites = std::array::from_fn(|kind| {
            let sites = shape.sites[kind];
            bitmaps_agree
                && agrees(known.sites[kind] == sites, WarningKind::SiteMismatch)
                && sites > 0
        });
        Some(Fit {
            slot,
            has_bitmap: bitmaps_agree && shape.bitmap > 0,
            has_sites,
        })
    }

    fn name(&self, slot: usize) -> Name {
        let slot = &self.slots[slot];
        Name::with_md5(&self.names[slot.name.clone()], slot.name_md5)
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
        let Some(fit) = self.claim(key, || function.name.as_bytes(), &shape, warnings) else {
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
        if !function.uniformity.is_empty() {
            self.add_uniformity(key, &function.uniformity, weight);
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
        let end = self
            .slots
            .partition_point(|slot| slot.counters.start < range.end);
        for slot in first..end {
            let totals = &mut self.counters[self.slots[slot].counters.clone()];
            if totals.iter().any(|&total| total > MAX_COUNT) {
                totals
                    .iter_mut()
                    .for_each(|total| *total = MAX_COUNT.min(*total));
                warnings.add(WarningKind::Overflow, self.name(slot));
            }
        }
    }

    pub(super) fn add_bitmap(&mut self, slot: usize, bitmap: &[u8]) {
        if let Some(extras) = &mut self.slots[slot].extras {
            extras
                .bitmap
                .iter_mut()
                .zip(bitmap)
                .for_each(|(total, bits)| *total |= bits);
        }
    }

    pub(super) fn add_uniformity(&mut self, key: (u64, u64), uniformity: &Uniformity, weight: u64) {
        if let Some(&slot) = self.index.get(&key)
            && self.slots[slot].counters.len() == uniformity.verdicts().count()
        {
            self.uniformity
                .entry(slot)
                .or_default()
                .add(uniformity, weight);
        }
    }

    /// Notes that one more record's values follow, even if all of its sites are empty.
    pub(super) fn begin_values(&mut self, fit: Fit) {
        if let Some(extras) = &mut self.slots[fit.slot].extras {
            for (inputs, _) in extras
                .value_inputs
                .iter_mut()
                .zip(fit.has_sites)
                .filter(|(_, fits)| *fits)
            {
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
        if fit.has_sites[kind as usize]
            && let Some(extras) = self.slots[fit.slot].extras.as_deref_mut()
            && let Some(totals) = extras.values.iter_mut().find(|totals| totals.kind == kind)
            && let Some(totals) = totals.sites.get_mut(site)
            && extras.value_inputs[kind as usize].add(totals, values, weight)
        {
            warnings.add(WarningKind::Overflow, self.name(fit.slot));
        }
    }

    /// The functions, allocated in the order in which an indexed file has them. Writing that file
    /// then walks memory forwards, which takes half the time.
    pub(super) fn into_functions(mut self) -> Vec<Function> {
        self.index = HashMap::default();
        let size = slots::slots_for(self.len());
        let places = self
            .slots
            .iter()
            .map(|slot| slots::slot_of(slot.name_md5, size));
        let mut order: Vec<(usize, usize)> = places.zip(0..).collect();
        order.sort_unstable();
        order
            .into_iter()
            .map(|(_, slot)| self.take_function(slot))
            .collect()
    }

    fn take_function(&mut self, slot: usize) -> Function {
        let (name, counters) = (
            self.name(slot),
            self.counters[self.counter_range(slot)].to_vec(),
        );
        let mut function = Function::new(name, self.slots[slot].hash, counters);
        if let Some(mut extras) = self.slots[slot].extras.take() {
            for ValueSites { kind, sites } in &mut extras.values {
                let inputs = extras.value_inputs[*kind as usize];
                sites.iter_mut().for_each(|site| inputs.rank(site));
            }
            (function.bitmap, function.values) = (extras.bitmap, extras.values);
        }
        function.uniformity = self.uniformity.remove(&slot).unwrap_or_default();
        function
    }
}

impl Slot {
    fn shape(&self) -> Shape {
        let mut shape = Shape {
            counters: self.counters.len(),
            is_marked: self.is_marked,
            ..Shape::default()
        };
        if let Some(extras) = &self.extras {
            shape.bitmap = extras.bitmap.len();
            for values in &extras.values {
                shape.sites[values.kind as usize] = values.sites.len();
            }
        }
        shape
    }
}

impl Extras {
    fn of(shape: &Shape) -> Option<Box<Self>> {
        (shape.bitmap > 0 || shape.sites.iter().any(|&sites| sites > 0)).then(|| {
            Box::new(Self {
                bitmap: vec![0; shape.bitmap],
                values: ValueSites::empty(shape.sites),
                value_inputs: Default::default(),
            })
        })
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
