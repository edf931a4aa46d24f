//! The descriptions of counters in debug info: a variable named `__profc_*` with three annotations.

use std::borrow::Cow;

use bytespec::ByteOrder;
use gimli::{
    DW_AT_const_value, DW_AT_location, DW_AT_low_pc, DW_AT_name, DW_AT_ranges, DW_TAG_variable,
    DebuggingInformationEntry, DwTag, DwarfSections, EndianSlice, Operation, RunTimeEndian,
    UnitRef,
};

use super::gap::Gap;
use crate::chunk::NameList;
use crate::elf::Elf;
use crate::error::{Error, ErrorKind, lacking};
use crate::name::Name;
use crate::record::Placement;

const LLVM_ANNOTATION: DwTag = DwTag(0x6000);

type Slice<'a> = EndianSlice<'a, RunTimeEndian>;
type Entry<'a> = DebuggingInformationEntry<Slice<'a>>;

pub(super) fn read(elf: &Elf) -> Result<Found, Error> {
    let sections: DwarfSections<Cow<[u8]>> =
        DwarfSections::load(|id| elf.content(id.name()).map(Option::unwrap_or_default))?;
    let order = match elf.order {
        ByteOrder::Little => RunTimeEndian::Little,
        ByteOrder::Big => RunTimeEndian::Big,
    };
    let dwarf = sections.borrow(|section| EndianSlice::new(section, order));

    let mut found = Found::default();
    found.search(&dwarf).map_err(|error| {
        Error::new(
            ErrorKind::Corrupt,
            format!("debug info: {}", dwarf.format_error(error)),
        )
    })?;
    if found.placements.is_empty() {
        return Err(lacking(
            "its debug info describes no counters: it is stripped or split, or was not built with \
             -g and -profile-correlate=debug-info",
        ));
    }
    Ok(found)
}

#[derive(Default)]
pub(super) struct Found {
    /// Each function with the address of its counters.
    pub(super) placements: Vec<Placement>,
    pub(super) names: NameList,
    pub(super) gaps: Vec<(Gap, Name)>,
}

impl Found {
    fn search(&mut self, dwarf: &gimli::Dwarf<Slice>) -> gimli::Result<()> {
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            let unit = dwarf.unit(header)?;
            let unit = unit.unit_ref(dwarf);
            let mut entries = unit.entries();
            // Whether each entry around the current one has code at an address.
            let mut has_code = Vec::new();
            while let Some(entry) = entries.next_dfs()? {
                has_code.truncate(entry.depth().try_into().unwrap_or(0));
                if entry.tag() == DW_TAG_variable
                    && entry.has_children()
                    && name_of(unit, entry)?.starts_with(b"__profc_")
                {
                    self.add_variable(unit, entry, has_code.last() == Some(&true))?;
                }
                has_code.push(entry.has_attr(DW_AT_low_pc) || entry.has_attr(DW_AT_ranges));
            }
        }
        Ok(())
    }

    fn add_variable<'a>(
        &mut self,
        unit: UnitRef<'_, Slice<'a>>,
        variable: &Entry<'a>,
        has_code: bool,
    ) -> gimli::Result<()> {
        let (mut name, mut hash, mut count) = (None, None, None);
        let mut tree = unit.entries_tree(Some(variable.offset()))?;
        let mut children = tree.root()?.children();
        while let Some(child) = children.next()? {
            let child = child.entry();
            let Some(value) = child
                .attr_value(DW_AT_const_value)
                .filter(|_| child.tag() == LLVM_ANNOTATION)
            else {
                continue;
            };
            match name_of(unit, child)? {
                b"Function Name" => name = Some(unit.attr_string(value)?.slice()),
                b"CFG Hash" => hash = value.udata_value(),
                b"Num Counters" => count = value.udata_value(),
                _ => {}
            }
        }
        let (Some(name), Some(hash), Some(num_counters), Some(address)) =
            (name, hash, count, address_of(unit, variable)?)
        else {
            let name = name.unwrap_or(name_of(unit, variable)?);
            self.gaps.push((Gap::Counters, Name::new(name)));
            return Ok(());
        };
        if !has_code {
            self.gaps.push((Gap::Code, Name::new(name)));
        }
        self.placements.push(Placement {
            name_md5: self.names.push(name),
            hash,
            counter_offset: address,
            num_counters,
            ..Placement::default()
        });
        Ok(())
    }
}

fn name_of<'a>(unit: UnitRef<'_, Slice<'a>>, entry: &Entry<'a>) -> gimli::Result<&'a [u8]> {
    match entry.attr_value(DW_AT_name) {
        Some(name) => Ok(unit.attr_string(name)?.slice()),
        None => Ok(&[]),
    }
}

fn address_of<'a>(unit: UnitRef<'_, Slice<'a>>, entry: &Entry<'a>) -> gimli::Result<Option<u64>> {
    let Some(location) = entry
        .attr(DW_AT_location)
        .and_then(|attr| attr.exprloc_value())
    else {
        return Ok(None);
    };
    match location.operations(unit.encoding()).next()? {
        Some(Operation::Address { address }) => Ok(Some(address)),
        Some(Operation::AddressIndex { index }) => unit.address(index).map(Some),
        _ => Ok(None),
    }
}
