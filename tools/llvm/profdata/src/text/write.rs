use std::io::{self, Write};

use super::read::UNKNOWN_TARGET;
use super::read::is_name;
use crate::lines::looks_like_text;
use crate::name::Name;
use crate::name_index::NameIndex;
use crate::profile::{Flags, Function, Profile, Traces, ValueKind, ValueSites};

impl Profile {
    /// Writes the text form, which has no room for binary IDs or a heap profile. A temporal trace only
    /// names the functions that the profile has.
    ///
    /// # Errors
    ///
    /// Besides those of `out`, if a name would not read back as one, such as a name with a
    /// line break. Nothing is written then.
    pub fn write_text(&self, mut out: impl Write) -> io::Result<()> {
        let names = NameIndex::of(self);
        if let Some(odd) = self.name_unfit_for_text(&names) {
            let message = format!(
                "the text form cannot hold the name `{}`",
                odd.escape_ascii()
            );
            return Err(io::Error::new(io::ErrorKind::InvalidData, message));
        }
        let mut functions: Vec<&Function> = self.functions.iter().collect();
        functions.sort_by_key(|&function| (function.name.as_bytes(), function.hash));

        if let Some(first) = functions.first()
            && !looks_like_text(&[first.name.as_bytes(), b"\n"].concat())
        {
            writeln!(out, "# This line lets a reader recognise text.")?;
        }
        write_flags(&mut out, self.flags)?;
        if self.flags.temporal {
            write_traces(&mut out, &self.traces, &names)?;
        }
        functions
            .into_iter()
            .try_for_each(|function| write_function(&mut out, function, &names))
    }

    fn name_unfit_for_text<'a>(&'a self, names: &NameIndex<'a>) -> Option<&'a [u8]> {
        let functions = self.functions.iter().map(|function| &function.name);
        let mut all = functions.chain(&self.vtable_names).map(Name::as_bytes);
        let traced = self.traces.sample.iter().flat_map(|trace| &trace.functions);
        let mut traced = traced.filter_map(|&function| names.get(function));
        all.find(|name| !is_name(name))
            .or_else(|| traced.find(|name| name.contains(&b',')))
    }
}

fn write_flags(out: &mut impl Write, flags: Flags) -> io::Result<()> {
    let level = match flags.context_sensitive {
        true => "# CSIR level Instrumentation Flag\n:csir",
        false => "# IR level Instrumentation Flag\n:ir",
    };
    let lines = [
        (flags.ir_level, level),
        (
            flags.entry_first,
            "# Always instrument the function entry block\n:entry_first",
        ),
        (
            flags.loop_entries,
            "# Always instrument the loop entry blocks\n:instrument_loop_entries",
        ),
        (
            flags.byte_counters,
            "# Instrument block coverage\n:single_byte_coverage",
        ),
    ];
    lines
        .into_iter()
        .filter(|&(is_set, _)| is_set)
        .try_for_each(|(_, text)| writeln!(out, "{text}"))
}

fn write_traces(out: &mut impl Write, traces: &Traces, names: &NameIndex) -> io::Result<()> {
    writeln!(out, ":temporal_prof_traces")?;
    writeln!(
        out,
        "# Num Temporal Profile Traces:\n{}",
        traces.sample.len()
    )?;
    writeln!(
        out,
        "# Temporal Profile Trace Stream Size:\n{}",
        traces.seen
    )?;
    for trace in &traces.sample {
        writeln!(out, "# Weight:\n{}", trace.weight)?;
        for &function in &trace.functions {
            out.write_all(names.get(function).unwrap_or_default())?;
            out.write_all(b",")?;
        }
        // A reader skips a blank line.
        writeln!(out, "{}", if trace.functions.is_empty() { "," } else { "" })?;
    }
    writeln!(out)
}

pub(crate) fn write_function(
    out: &mut impl Write,
    function: &Function,
    names: &NameIndex,
) -> io::Result<()> {
    out.write_all(function.name.as_bytes())?;
    writeln!(out, "\n# Func Hash:\n{}", function.hash)?;
    writeln!(out, "# Num Counters:\n{}", function.counters.len())?;
    writeln!(out, "# Counter Values:")?;
    for count in &function.counters {
        writeln!(out, "{count}")?;
    }
    if !function.bitmap.is_empty() {
        writeln!(out, "# Num Bitmap Bytes:\n${}", function.bitmap.len())?;
        writeln!(out, "# Bitmap Byte Values:")?;
        for byte in &function.bitmap {
            writeln!(out, "{byte:#x}")?;
        }
        writeln!(out)?;
    }
    if !function.values.is_empty() {
        writeln!(out, "# Num Value Kinds:\n{}", function.values.len())?;
    }
    for values in &function.values {
        write_sites(out, values, names)?;
    }
    writeln!(out)
}

fn write_sites(out: &mut impl Write, values: &ValueSites, names: &NameIndex) -> io::Result<()> {
    let label = match values.kind {
        ValueKind::CallTarget => "IPVK_IndirectCallTarget",
        ValueKind::MemorySize => "IPVK_MemOPSize",
        ValueKind::VTable => "IPVK_VTableTarget",
    };
    writeln!(out, "# ValueKind = {label}:\n{}", values.kind as u32)?;
    writeln!(out, "# NumValueSites:\n{}", values.sites.len())?;
    for site in &values.sites {
        writeln!(out, "{}", site.len())?;
        for seen in site {
            match values.kind {
                ValueKind::MemorySize => write!(out, "{}", seen.value)?,
                _ => out.write_all(names.get(seen.value).unwrap_or(UNKNOWN_TARGET))?,
            }
            writeln!(out, ":{}", seen.count)?;
        }
    }
    Ok(())
}
