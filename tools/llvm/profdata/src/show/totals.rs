//! The part of a report that is about the whole profile.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use bytespec_sampleprof::DEFAULT_CUTOFFS;

use super::{Report, max_count};
use crate::name::Hex;
use crate::profile::{Format, Function, ValueKind};
use crate::summary::Summary;

impl<W: Write> Report<'_, W> {
    pub(super) fn totals(
        &mut self,
        summary: &Summary,
        listed: usize,
        cold: usize,
    ) -> io::Result<()> {
        let (out, flags) = (&mut self.out, self.profile.flags);
        if flags.ir_level {
            writeln!(
                out,
                "Instrumentation level: IR  entry_first = {}  instrument_loop_entries = {}",
                u8::from(flags.entry_first),
                u8::from(flags.loop_entries)
            )?;
        } else {
            writeln!(out, "Instrumentation level: Front-end")?;
        }
        if self.options.all_functions || self.options.filter().is_some() {
            writeln!(out, "Functions shown: {listed}")?;
        }
        writeln!(out, "Total functions: {}", summary.functions)?;
        writeln!(out, "Maximum function count: {}", summary.max_first_count)?;
        writeln!(
            out,
            "Maximum internal block count: {}",
            summary.max_later_count
        )?;
        writeln!(out, "Total number of blocks: {}", summary.counters)?;
        writeln!(out, "Total count: {}", summary.total)?;
        if let cutoff @ 1.. = self.options.value_cutoff {
            let hot = summary.functions.saturating_sub(cold as u64);
            writeln!(
                out,
                "Number of functions with maximum count (< {cutoff}): {cold}"
            )?;
            writeln!(
                out,
                "Number of functions with maximum count (>= {cutoff}): {hot}"
            )?;
        }
        Ok(())
    }

    pub(super) fn hottest(&mut self, mut functions: Vec<&Function>) -> io::Result<()> {
        let count @ 1.. = self.options.topn else {
            return Ok(());
        };
        writeln!(
            self.out,
            "Top {count} functions with the largest internal block counts: "
        )?;
        functions.retain(|function| function.marker().is_none());
        functions.sort_by_cached_key(|function| Reverse(max_count(function)));
        for function in functions.into_iter().take(count) {
            let after = format!(", max count = {}", max_count(function));
            self.named("  ", function.name.as_bytes(), &after)?;
        }
        Ok(())
    }

    pub(super) fn site_statistics(&mut self, listed: &[&Function]) -> io::Result<()> {
        let kinds = [
            (
                self.options.ic_targets,
                ValueKind::CallTarget,
                "indirect call sites",
            ),
            (self.options.show_vtables, ValueKind::VTable, "vtable"),
            (
                self.options.memop_sizes,
                ValueKind::MemorySize,
                "memory intrinsic calls sizes",
            ),
        ];
        let out = &mut self.out;
        for (is_shown, kind, label) in kinds {
            if !is_shown || listed.is_empty() {
                continue;
            }
            let sites = listed.iter().flat_map(|function| function.sites(kind));
            let mut histogram = BTreeMap::<usize, usize>::new();
            for site in sites.clone().filter(|site| !site.is_empty()) {
                *histogram.entry(site.len()).or_default() += 1;
            }
            let with_values: usize = histogram.values().sum();
            let values: usize = sites.clone().map(Vec::len).sum();
            writeln!(out, "Statistics for {label} profile:")?;
            writeln!(out, "  Total number of sites: {}", sites.count())?;
            writeln!(out, "  Total number of sites with values: {with_values}")?;
            writeln!(out, "  Total number of profiled values: {values}")?;
            writeln!(out, "  Value sites histogram:\n\tNumTargets, SiteCount")?;
            for (targets, sites) in histogram {
                writeln!(out, "\t{targets}, {sites}")?;
            }
        }
        Ok(())
    }

    pub(super) fn percentiles(&mut self, summary: &Summary) -> io::Result<()> {
        if !self.options.detailed_summary {
            return Ok(());
        }
        let mut cutoffs = self.options.detailed_summary_cutoffs.clone();
        if cutoffs.is_empty() {
            cutoffs.extend(DEFAULT_CUTOFFS);
        }
        cutoffs.sort_unstable();
        writeln!(self.out, "Detailed summary:")?;
        for cutoff in summary.cutoffs(&cutoffs) {
            writeln!(self.out, "{}", cutoff.describe(summary.counters))?;
        }
        Ok(())
    }

    pub(super) fn binary_ids(&mut self) -> io::Result<()> {
        if self.options.binary_ids && !self.profile.binary_ids.is_empty() {
            writeln!(self.out, "Binary IDs: ")?;
            for id in &self.profile.binary_ids {
                writeln!(self.out, "{}", Hex(id))?;
            }
        }
        Ok(())
    }

    pub(super) fn version(&mut self) -> io::Result<()> {
        if self.options.profile_version {
            let version = match self.profile.sources.last() {
                Some(&(Format::Raw(version) | Format::Indexed(version))) => version,
                Some(Format::Text) | None => 0,
            };
            writeln!(self.out, "Profile version: {version}")?;
        }
        Ok(())
    }

    pub(super) fn traces(&mut self) -> io::Result<()> {
        if !self.options.temporal_profile_traces {
            return Ok(());
        }
        let (sample, seen) = (&self.profile.traces.sample, self.profile.traces.seen);
        writeln!(
            self.out,
            "Temporal Profile Traces (samples={} seen={seen}):",
            sample.len()
        )?;
        for (index, trace) in sample.iter().enumerate() {
            let (weight, count) = (trace.weight, trace.functions.len());
            writeln!(
                self.out,
                "  Temporal Profile Trace {index} (weight={weight} count={count}):"
            )?;
            for &function in &trace.functions {
                self.named("    ", self.names.get(function).unwrap_or_default(), "")?;
            }
        }
        Ok(())
    }
}
