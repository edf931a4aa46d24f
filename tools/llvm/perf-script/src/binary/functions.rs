//! Where llvm-profgen sees a function start: where the debug information has one, and with pseudo probes
//! at every function symbol too.

use std::borrow::Cow;
use std::collections::BTreeSet;

use bytespec::prelude::*;
use bytespec_formats::elf::{
    CompressedSection, CompressedSectionParams, ElfView, SECTION_COMPRESSED,
};
use gimli::{DwarfSections, EndianSlice, LittleEndian};

const FUNCTION_SYMBOL: u8 = 2;

type Dwarf<'a> = gimli::Dwarf<EndianSlice<'a, LittleEndian>>;

/// The starts, in order.
pub(super) fn starts(elf: &ElfView<'_>) -> bytespec::Result<Vec<u64>> {
    let mut symbols: Vec<u64> = elf
        .symbols()?
        .filter(|symbol| symbol.info().r#type() == FUNCTION_SYMBOL && symbol.size() > 0)
        .map(|symbol| symbol.value())
        .collect();
    symbols.sort_unstable();

    // Symbols stand in for debug information that cannot be read, such as zstd's.
    let sections = DwarfSections::load(|id| content(elf, id.name())).ok();
    let described = sections.and_then(|sections| {
        let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, LittleEndian));
        described_starts(&dwarf, &symbols).ok()
    });
    let Some(mut starts) = described else {
        return Ok(symbols);
    };
    if elf.section(".pseudo_probe")?.is_some() {
        starts.extend(symbols);
    }
    starts.sort_unstable();
    Ok(starts)
}

/// A section's bytes, inflated if need be. A missing section is empty.
fn content<'a>(elf: &ElfView<'a>, name: &str) -> bytespec::Result<Cow<'a, [u8]>> {
    let Some(section) = elf.section(name)? else {
        return Ok(Cow::default());
    };
    let stored = elf.section_bytes(&section)?;
    if section.flags() & SECTION_COMPRESSED == 0 {
        return Ok(stored.into());
    }
    let options = bytespec::Options::new()
        .endian(Le)
        .params(CompressedSectionParams::new(8));
    let section = CompressedSection::from_bytes_with(stored, options)?;
    Ok(section.data.plain.into())
}

fn described_starts(dwarf: &Dwarf<'_>, symbols: &[u64]) -> gimli::Result<Vec<u64>> {
    let mut starts = BTreeSet::new();
    let mut headers = dwarf.units();
    while let Some(header) = headers.next()? {
        let unit = dwarf.unit(header)?;
        if unit.dwo_id.is_some() {
            // Its functions are described in another file.
            let mut ranges = dwarf.unit_ranges(&unit)?;
            while let Some(range) = ranges.next()? {
                let from = symbols.partition_point(|&symbol| symbol < range.begin);
                starts.extend(symbols[from..].iter().take_while(|&&at| at < range.end));
            }
        }
        let mut entries = unit.entries();
        while let Some(entry) = entries.next_dfs()? {
            if entry.tag() == gimli::DW_TAG_subprogram {
                let mut ranges = dwarf.die_ranges(&unit, entry)?;
                while let Some(range) = ranges.next()? {
                    starts.insert(range.begin);
                }
            }
        }
    }
    Ok(starts.into_iter().collect())
}
