//! Moving counts between the three layouts: by context, nested as inlinees, and flat.

use std::collections::BTreeMap;
use std::mem;

use crate::name::{Context, Name};
use crate::profile::{Attributes, MergeOutcome, SampleProfile, Samples};

impl SampleProfile {
    /// Leaves one entry for each function: all its contexts, or else all its inlined copies, added up.
    pub fn flatten(&mut self) {
        self.functions = if mem::take(&mut self.flags.contexts) {
            self.without_contexts()
        } else {
            let mut flat = BTreeMap::new();
            for (context, samples) in &self.functions {
                add_outlined(&mut flat, context.name(), samples);
            }
            flat
        };
    }

    pub(crate) fn without_contexts(&self) -> BTreeMap<Context, Samples> {
        let mut flat = BTreeMap::new();
        for (context, samples) in &self.functions {
            let context = Context::of(context.name().clone());
            flat.entry(context.clone()).or_default();
            MergeOutcome::default().add_entry(&mut flat, context, samples, 1);
        }
        flat
    }

    /// Makes each context an inlinee of its caller's, or a function of its own if the caller has no counts.
    /// With `keep_copies`, an inlinee is also added to its function's own entry.
    pub fn nest(&mut self, keep_copies: bool) {
        if !mem::take(&mut self.flags.contexts) {
            return;
        }
        let mut contexts = mem::take(&mut self.functions);
        let mut outcome = MergeOutcome::default();
        // Callees sort after their caller, so each context is complete when it is taken.
        while let Some((context, mut samples)) = contexts.pop_last() {
            let name = context.name();
            let call = context.callers().split_last().and_then(|(call, outer)| {
                let caller = Context::new(outer.iter().cloned(), call.name.clone());
                Some((contexts.get_mut(&caller)?, call.location))
            });
            if call.is_none() || keep_copies {
                outcome.add_entry(&mut self.functions, Context::of(name.clone()), &samples, 1);
            }
            let Some((caller, location)) = call else {
                continue;
            };
            outcome.add(&mut caller.total, samples.total, 1);
            if let Some(line) = caller.lines.get_mut(&location) {
                let moved = line.calls.remove(name).unwrap_or(0).min(line.count);
                line.count -= moved;
                caller.total = caller.total.saturating_sub(moved);
                if line.count == 0 {
                    caller.lines.remove(&location);
                }
            }
            if keep_copies {
                samples.attributes.0 |= Attributes::DUPLICATED.0;
            }
            outcome.add_entry(&mut caller.inlinees, (location, name.clone()), &samples, 1);
        }
    }

    /// Cuts each context whose total is below `threshold` down to its last `frames` frames, and adds up
    /// those that are then one. With `trim`, a sum that is still cold is dropped, unless it joins a warm one.
    pub fn merge_cold_contexts(&mut self, threshold: u64, frames: usize, trim: bool) {
        let is_cold = |_: &Context, samples: &mut Samples| samples.total < threshold;
        let (mut outcome, mut sums) = (MergeOutcome::default(), BTreeMap::new());
        for (context, samples) in self.functions.extract_if(.., is_cold) {
            let callers = context.callers();
            let kept = &callers[callers.len().saturating_sub(frames.saturating_sub(1))..];
            let context = Context::new(kept.iter().cloned(), context.name().clone());
            sums.entry(context.clone()).or_default();
            outcome.add_entry(&mut sums, context, &samples, 1);
        }
        for (context, samples) in sums {
            if !trim || samples.total >= threshold || self.functions.contains_key(&context) {
                outcome.add_entry(&mut self.functions, context, &samples, 1);
            }
        }
    }
}

/// Adds a function to `flat`, with a call in place of each inlinee, and then those inlinees.
fn add_outlined(flat: &mut BTreeMap<Context, Samples>, name: &Name, samples: &Samples) {
    let mut outcome = MergeOutcome::default();
    let sums = flat
        .entry(Context::of(name.clone()))
        .or_insert_with(|| Samples {
            checksum: samples.checksum,
            attributes: samples.attributes,
            ..Samples::default()
        });
    outcome.add_lines(sums, samples, 1);
    let mut total = samples.total;
    for ((location, callee), copy) in &samples.inlinees {
        let (line, entries) = (sums.line(*location), copy.entry_estimate());
        outcome.add(&mut line.count, entries, 1);
        outcome.add(line.calls.entry(callee.clone()).or_default(), entries, 1);
        total = total.saturating_sub(copy.total).saturating_add(entries);
    }
    outcome.add(&mut sums.total, total, 1);
    sums.head = sums.entry_estimate();
    for ((_, callee), copy) in &samples.inlinees {
        add_outlined(flat, callee, copy);
    }
}
