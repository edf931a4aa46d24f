//! The units of a binary, and the links between their entries.

use std::cell::OnceCell;

use gimli::{
    AttributeValue, DW_AT_MIPS_linkage_name, DW_AT_abstract_origin, DW_AT_decl_line,
    DW_AT_linkage_name, DW_AT_name, DW_AT_specification, DebugInfoOffset, DwarfFileType, Unit,
    UnitOffset, UnitRef,
};

use crate::error::Error;
use crate::sections::{DebugSections, Dwarf, split_unit};
use crate::slice::Slice;

/// A function is at most an inlined copy of a definition of a declaration. More is a cycle.
const MAX_LINKS: usize = 16;

/// What was split from a unit.
type Split<'a> = Box<(Dwarf<'a>, Unit<Slice<'a>>)>;

#[derive(Debug)]
pub(crate) struct Units<'a> {
    sections: &'a DebugSections,
    dwarf: Dwarf<'a>,
    units: Vec<(Unit<Slice<'a>>, OnceCell<Split<'a>>)>,
}

impl<'a> Units<'a> {
    pub(crate) fn read(sections: &'a DebugSections) -> gimli::Result<Self> {
        let dwarf = sections.own();
        let (mut headers, mut units) = (dwarf.units(), Vec::new());
        while let Some(header) = headers.next()? {
            units.push((dwarf.unit(header)?, OnceCell::new()));
        }
        Ok(Self {
            sections,
            dwarf,
            units,
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.units.len()
    }

    /// The unit as the binary has it, with its ranges and its lines.
    pub(crate) fn own(&self, index: usize) -> UnitRef<'_, Slice<'a>> {
        self.units[index].0.unit_ref(&self.dwarf)
    }

    /// The unit that has the functions, which may be in another file.
    pub(crate) fn full(&self, index: usize) -> Result<UnitRef<'_, Slice<'a>>, Error> {
        let (own, split) = &self.units[index];
        let Some(id) = own.dwo_id else {
            return Ok(self.own(index));
        };
        let (dwarf, unit) = &**get_or_try(split, || {
            if let Some(dwarf) = self.sections.split(id)?
                && let Some(mut unit) = split_unit(&dwarf)?
            {
                unit.copy_relocated_attributes(own);
                return Ok(Box::new((dwarf, unit)));
            }
            let name = own
                .dwo_name()?
                .map(|name| self.dwarf.attr_string(own, name));
            let name = name.transpose()?.map(Slice::text);
            Err(Error::MissingSplit(name.unwrap_or_default()))
        })?;
        Ok(unit.unit_ref(dwarf))
    }

    /// A function's name for the linker, or else its plain name, and the line where it is declared or 0.
    pub(crate) fn declaration<'u>(
        &'u self,
        mut unit: UnitRef<'u, Slice<'a>>,
        mut offset: UnitOffset,
    ) -> gimli::Result<(Option<&'a [u8]>, u32)> {
        let (mut linkage_name, mut plain_name, mut line) = (None, None, None);
        for _ in 0..MAX_LINKS {
            let entry = unit.entry(offset)?;
            // A name that is in a supplementary file is as good as none.
            let text = |name| Some(unit.attr_string(entry.attr_value(name)?).ok()?.bytes());
            linkage_name = linkage_name
                .or_else(|| text(DW_AT_linkage_name).or_else(|| text(DW_AT_MIPS_linkage_name)));
            plain_name = plain_name.or_else(|| text(DW_AT_name));
            line = line.or_else(|| entry.attr_value(DW_AT_decl_line)?.udata_value());
            let origin = entry.attr_value(DW_AT_abstract_origin);
            match origin.or(entry.attr_value(DW_AT_specification)) {
                _ if linkage_name.is_some() && line.is_some() => break,
                Some(AttributeValue::UnitRef(next)) => offset = next,
                // Link-time optimisation makes these.
                Some(AttributeValue::DebugInfoRef(next))
                    if unit.dwarf.file_type != DwarfFileType::Dwo =>
                {
                    (unit, offset) = self.entry_at(next)?;
                }
                _ => break,
            }
        }
        Ok((linkage_name.or(plain_name), line.unwrap_or(0) as u32))
    }

    fn entry_at(
        &self,
        offset: DebugInfoOffset,
    ) -> gimli::Result<(UnitRef<'_, Slice<'a>>, UnitOffset)> {
        let after = (self.units).partition_point(|(unit, _)| unit.header.offset().0 <= offset.0);
        let unit = after.checked_sub(1).map(|index| self.own(index));
        unit.and_then(|unit| Some((unit, offset.to_unit_offset(&unit.header)?)))
            .ok_or(gimli::Error::NoEntryAtGivenOffset(offset.0 as u64))
    }
}

/// What is in `cell`, after `make` has filled it if need be.
pub(crate) fn get_or_try<T>(
    cell: &OnceCell<T>,
    make: impl FnOnce() -> Result<T, Error>,
) -> Result<&T, Error> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
