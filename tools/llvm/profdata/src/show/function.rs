//! The part of a report that lists functions.

use std::io::{self, Write};

use super::{Report, max_count, wrapping_sum};
use crate::profile::{Function, Marker, ValueKind};

impl<W: Write> Report<'_, W> {
    pub(super) fn cold_functions(&mut self, functions: &[&Function]) -> io::Result<()> {
        let cutoff = self.options.value_cutoff;
        writeln!(
            self.out,
            "The list of functions with the maximum counter less than {cutoff}:"
        )?;
        for function in functions {
            let (max, sum) = (
                max_count(function),
                wrapping_sum(function.counters.iter().copied()),
            );
            self.named(
                "  ",
                function.name.as_bytes(),
                &format!(": (Max = {max} Sum = {sum})"),
            )?;
        }
        Ok(())
    }

    pub(super) fn functions(&mut self, functions: &[&Function]) -> io::Result<()> {
        if !functions.is_empty() {
            writeln!(self.out, "Counters:")?;
        }
        for function in functions {
            self.named("  ", function.name.as_bytes(), ":")?;
            writeln!(self.out, "    Hash: {:#018x}", function.hash)?;
            write!(self.out, "    Counters: {}", function.counters.len())?;
            match function.marker() {
                Some(Marker::Hot) => writeln!(self.out, "    <PseudoHot>")?,
                Some(Marker::Warm) => writeln!(self.out, "    <PseudoWarm>")?,
                None => {
                    writeln!(self.out)?;
                    self.details(function)?;
                }
            }
        }
        Ok(())
    }

    fn details(&mut self, function: &Function) -> io::Result<()> {
        let options = self.options;
        let has_sizes = !function.sites(ValueKind::MemorySize).is_empty();
        let kinds = [
            (
                options.ic_targets,
                ValueKind::CallTarget,
                "Indirect Call Site Count",
                "Indirect Target",
            ),
            (
                options.show_vtables,
                ValueKind::VTable,
                "Number of instrumented vtables",
                "VTable",
            ),
            (
                options.memop_sizes && has_sizes,
                ValueKind::MemorySize,
                "Number of Memory Intrinsics Calls",
                "Memory Intrinsic Size",
            ),
        ];
        let kinds = kinds.iter().filter(|(is_shown, ..)| *is_shown);

        let mut blocks = function.counters.iter();
        if !self.profile.flags.ir_level
            && let Some(entry) = blocks.next()
        {
            writeln!(self.out, "    Function count: {entry}")?;
        }
        for &(_, kind, label, _) in kinds.clone() {
            writeln!(self.out, "    {label}: {}", function.sites(kind).len())?;
        }
        if options.counts {
            writeln!(self.out, "    Block counts: {:?}", blocks.as_slice())?;
            let verdicts = function.uniform_blocks();
            let verdicts =
                Vec::from_iter(verdicts.map(|is_uniform| if is_uniform { "U" } else { "D" }));
            if !verdicts.is_empty() {
                writeln!(self.out, "    Block uniformity: [{}]", verdicts.join(", "))?;
            }
        }
        for &(_, kind, _, heading) in kinds {
            writeln!(self.out, "    {heading} Results:")?;
            self.sites(function, kind)?;
        }
        Ok(())
    }

    fn sites(&mut self, function: &Function, kind: ValueKind) -> io::Result<()> {
        for (index, site) in function.sites(kind).iter().enumerate() {
            let total = wrapping_sum(site.iter().map(|seen| seen.count)).max(1);
            for seen in site {
                write!(self.out, "\t[ {index:2}, ")?;
                match kind {
                    ValueKind::MemorySize => write!(self.out, "{:4}", seen.value)?,
                    _ => self
                        .out
                        .write_all(self.names.get(seen.value).unwrap_or_default())?,
                }
                let share = seen.count as f64 * 100.0 / total as f64;
                writeln!(self.out, ", {:10} ] ({share:.2}%)", seen.count)?;
            }
        }
        Ok(())
    }
}
