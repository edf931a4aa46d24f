//! The form in which indexed profiles are shown.

use std::cmp::Reverse;
use std::io::{Result, Write};

use super::yaml::{flow, pair, quoted};
use crate::heap::data::{DataAccesses, Datum};
use crate::heap::model::{Allocation, Frame, HeapProfile, Record};

pub(super) fn write(out: &mut dyn Write, profile: &HeapProfile) -> Result<()> {
    let accesses = profile.data_accesses.as_ref();
    let accesses = accesses.filter(|&found| *found != DataAccesses::default());
    if let Some(accesses) = accesses {
        for (label, count) in [
            ("hot symbols and string literals", accesses.sampled.len()),
            ("known cold symbols", accesses.cold_symbols.len()),
            ("known cold string literals", accesses.cold_literals.len()),
        ] {
            writeln!(out, "#   Num {label}: {count}")?;
        }
    }
    writeln!(out, "---")?;
    if !profile.records.is_empty() {
        writeln!(out, "HeapProfileRecords:")?;
    } else if accesses.is_none() {
        writeln!(out, "{{}}")?;
    }
    for (function, record) in &profile.records {
        pair(out, "  - ", "GUID", format_args!("{function:#x}"))?;
        write_record(out, record)?;
    }
    if let Some(accesses) = accesses {
        write_accesses(out, accesses)?;
    }
    writeln!(out, "...")
}

fn write_record(out: &mut dyn Write, record: &Record) -> Result<()> {
    if !record.allocations.is_empty() {
        writeln!(out, "    AllocSites:")?;
    }
    for Allocation { stack, stats } in &record.allocations {
        write_stack(out, "Callstack", stack)?;
        match stats.known().iter().next() {
            Some(_) => writeln!(out, "        MemInfoBlock:")?,
            None => pair(out, "        ", "MemInfoBlock", "{}")?,
        }
        for statistic in stats.known().iter() {
            let name = format!("{statistic:?}");
            pair(out, "          ", &name, stats.get(statistic))?;
        }
    }
    if !record.calls.is_empty() {
        writeln!(out, "    CallSites:")?;
    }
    for call in &record.calls {
        write_stack(out, "Frames", &call.stack)?;
        if !call.callees.is_empty() {
            let callees = call.callees.iter().map(|callee| format!("{callee:#x}"));
            flow(out, "        CalleeGuids:     ", ['[', ']'], callees)?;
        }
    }
    Ok(())
}

fn write_stack(out: &mut dyn Write, key: &str, stack: &[Frame]) -> Result<()> {
    if stack.is_empty() {
        return pair(out, "      - ", key, "[]");
    }
    writeln!(out, "      - {key}:")?;
    stack.iter().try_for_each(|frame| {
        let fields = [
            format!("Function: {:#x}", frame.function),
            format!("LineOffset: {}", frame.line_offset),
            format!("Column: {}", frame.column),
            format!("IsInlineFrame: {}", frame.is_inline),
        ];
        flow(out, "          - ", ['{', '}'], fields)
    })
}

fn write_accesses(out: &mut dyn Write, accesses: &DataAccesses) -> Result<()> {
    writeln!(out, "DataAccessProfiles:")?;
    let mut sampled = Vec::from_iter(&accesses.sampled);
    sampled.sort_by_key(|(_, samples)| Reverse(samples.count));
    if !sampled.is_empty() {
        writeln!(out, "  SampledRecords:")?;
    }
    for (datum, samples) in sampled {
        match datum {
            Datum::Symbol(name) => pair(out, "    - ", "Symbol", quoted(name))?,
            Datum::Literal(hash) => pair(out, "    - ", "Hash", hash)?,
        }
        pair(out, "      ", "AccessCount", samples.count)?;
        if !samples.locations.is_empty() {
            writeln!(out, "      Locations:")?;
        }
        for (file, line) in &samples.locations {
            pair(out, "        - ", "FileName", quoted(file))?;
            pair(out, "          ", "Line", line)?;
        }
    }
    if !accesses.cold_symbols.is_empty() {
        writeln!(out, "  KnownColdSymbols:")?;
    }
    for name in &accesses.cold_symbols {
        writeln!(out, "    - {}", quoted(name))?;
    }
    if accesses.cold_literals.is_empty() {
        return Ok(());
    }
    let hashes = accesses.cold_literals.iter().map(u64::to_string);
    flow(out, "  KnownColdStrHashes: ", ['[', ']'], hashes)
}
