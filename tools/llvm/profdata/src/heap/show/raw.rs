//! The form in which raw profiles are shown.

use std::io::{Result, Write};

use crate::heap::model::Frame;
use crate::heap::raw::{Process, Symbolized};
use crate::heap::stats::Stats;
use crate::heap::symbols::build_id;
use crate::name::Hex;

pub(super) fn write_symbolized(
    out: &mut dyn Write,
    process: &Process,
    found: &Symbolized,
) -> Result<()> {
    let records = &found.profile.records;
    let allocating = records.values().filter(|one| !one.allocations.is_empty());
    let counts = [
        ("NumMibInfo", found.profile.allocations().count()),
        ("NumAllocFunctions", allocating.count()),
        ("NumStackOffsets", found.stacks),
    ];
    write_head(out, process, &counts)?;
    for (function, record) in records {
        writeln!(out, "  -\n    FunctionGUID: {function}")?;
        if !record.allocations.is_empty() {
            writeln!(out, "    AllocSites:")?;
        }
        for allocation in &record.allocations {
            writeln!(out, "    -\n      Callstack:")?;
            for frame in allocation.stack.iter() {
                write_frame(out, frame, found)?;
            }
            write_stats(out, &allocation.stats)?;
        }
        if !record.calls.is_empty() {
            writeln!(out, "    CallSites:")?;
        }
        for frame in record.calls.iter().flat_map(|call| call.stack.iter()) {
            writeln!(out, "    -")?;
            write_frame(out, frame, found)?;
        }
    }
    Ok(())
}

/// With no functions to go by, there is a record for each stack.
pub(super) fn write_addresses(out: &mut dyn Write, process: &Process) -> Result<()> {
    writeln!(out, "---")?;
    let counts = [
        ("NumMibInfo", process.contexts.len()),
        ("NumStackOffsets", process.stacks.len()),
    ];
    write_head(out, process, &counts)?;
    for (id, stats) in &process.contexts {
        writeln!(out, "  -\n    StackId: {id}")?;
        writeln!(out, "    AllocSites:\n    -\n      Callstack:")?;
        for address in &process.stacks[id] {
            writeln!(out, "      -\n        Address: {address:#X}")?;
        }
        write_stats(out, stats)?;
    }
    Ok(())
}

fn write_head(out: &mut dyn Write, process: &Process, counts: &[(&str, usize)]) -> Result<()> {
    writeln!(out, "MemprofProfile:\n  Summary:")?;
    writeln!(out, "    Version: {}", process.version)?;
    writeln!(out, "    NumSegments: {}", process.segments.len())?;
    for (label, count) in counts {
        writeln!(out, "    {label}: {count}")?;
    }
    writeln!(out, "  Segments:")?;
    for segment in &process.segments {
        match build_id(segment) {
            [] => writeln!(out, "  -\n    BuildId: <None>")?,
            id => writeln!(out, "  -\n    BuildId: {}", Hex(id))?,
        }
        writeln!(out, "    Start: {:#X}", segment.start)?;
        writeln!(out, "    End: {:#X}", segment.end)?;
        writeln!(out, "    Offset: {:#X}", segment.offset)?;
    }
    writeln!(out, "  Records:")
}

fn write_frame(out: &mut dyn Write, frame: &Frame, found: &Symbolized) -> Result<()> {
    writeln!(out, "      -\n        Function: {}", frame.function)?;
    writeln!(out, "        SymbolName: {}", found.names[&frame.function])?;
    writeln!(out, "        LineOffset: {}", frame.line_offset)?;
    writeln!(out, "        Column: {}", frame.column)?;
    writeln!(out, "        Inline: {}", u8::from(frame.is_inline))
}

fn write_stats(out: &mut dyn Write, stats: &Stats) -> Result<()> {
    writeln!(out, "      MemInfoBlock:")?;
    for statistic in stats.known().iter() {
        writeln!(out, "        {statistic:?}: {}", stats.get(statistic))?;
    }
    if stats.histogram.is_empty() {
        return Ok(());
    }
    write!(out, "        AccessHistogramValues:")?;
    for count in &stats.histogram {
        write!(out, " {count}")?;
    }
    writeln!(out)
}
