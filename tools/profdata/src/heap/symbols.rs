//! From the addresses of a process to the places in its source.

use std::cell::OnceCell;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use bytespec::ByteOrder;
use bytespec_formats::elf::{FileType, SegmentType};
use bytespec_formats::memprof::CodeSegment;
use foldhash::HashMap;
use gimli::{
    AttributeValue, DW_AT_abstract_origin, DW_AT_decl_line, DW_AT_specification, DebugInfoOffset,
    Dwarf, DwarfSections, EndianSlice, RunTimeEndian, Unit, UnitHeader, UnitOffset,
};

use super::raw::build_id;
use super::{Frame, Stack};
use crate::correlate::Elf;
use crate::error::{Error, ErrorKind};
use crate::name::{Hex, md5};

type Slice<'a> = EndianSlice<'a, RunTimeEndian>;

/// The sources of the functions with which the runtime replaces `malloc` and its like.
const RUNTIME_FILES: [&str; 3] = [
    "memprof_interceptors.cpp",
    "memprof_malloc_linux.cpp",
    "memprof_new_delete.cpp",
];

/// A function is at most an inlined copy of a definition of a declaration. More is a cycle.
const MAX_LINKS: usize = 16;

/// The debug info of a program or library whose heap was profiled.
pub struct ProfiledBinary {
    /// Empty if it has none.
    build_id: Vec<u8>,
    is_relocatable: bool,
    /// The offset and the address of each segment of code.
    code: Vec<(u64, u64)>,
    order: RunTimeEndian,
    sections: DwarfSections<Vec<u8>>,
}

impl fmt::Debug for ProfiledBinary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "ProfiledBinary({})", Hex(&self.build_id))
    }
}

impl ProfiledBinary {
    /// Reads an ELF file that has DWARF.
    pub fn from_elf(bytes: &[u8]) -> Result<Self, Error> {
        let elf = Elf::read(bytes)?;
        let sections = DwarfSections::load(|id| {
            let content = elf.content(id.name())?;
            Ok::<_, Error>(content.unwrap_or_default().into_owned())
        })?;
        if elf.view.section(".debug_info")?.is_none() {
            let message = "it has no debug info: it is stripped, or was not built with -g or -gmlt";
            return Err(Error::new(ErrorKind::Correlation, message));
        }
        let segments = elf.view.segments()?.iter();
        let code = segments
            .filter(|segment| segment.r#type() == SegmentType::Load && segment.flags().execute());
        Ok(Self {
            build_id: elf.view.build_id()?.unwrap_or_default().to_vec(),
            is_relocatable: elf.view.r#type() == FileType::Shared,
            code: code.map(|code| (code.offset(), code.address())).collect(),
            order: match elf.order {
                ByteOrder::Little => RunTimeEndian::Little,
                ByteOrder::Big => RunTimeEndian::Big,
            },
            sections,
        })
    }

    /// What was added to the binary's addresses, if the segment is its code.
    fn base_in(&self, segment: &CodeSegment, version: u64, is_program: bool) -> Option<u64> {
        if version >= 3 {
            let is_same =
                build_id(segment) == self.build_id && (is_program || !self.build_id.is_empty());
            return is_same.then_some(segment.offset);
        }
        // With no build IDs, only the program can be told from the rest.
        let size = segment.end.saturating_sub(segment.start);
        let base = self.code.iter().find_map(|&(offset, address)| {
            let into = offset.checked_sub(segment.offset).filter(|&n| n < size)?;
            Some((segment.start + into).wrapping_sub(address))
        });
        base.filter(|&base| is_program && (self.is_relocatable || base == 0))
    }
}

/// Where a binary's code was in a process.
struct Mapping {
    addresses: RangeInclusive<u64>,
    base: u64,
    binary: usize,
}

/// Looks up the addresses of one process.
pub(super) struct Symbolizer<'a> {
    mappings: Vec<Mapping>,
    /// By the index of the binary.
    readers: HashMap<usize, DebugInfo<'a>>,
    names: HashMap<u64, String>,
}

impl<'a> Symbolizer<'a> {
    pub(super) fn new(
        binaries: &'a [ProfiledBinary],
        version: u64,
        segments: &[CodeSegment],
    ) -> Result<Self, Error> {
        let find = |(index, segment): (usize, &CodeSegment)| {
            binaries.iter().enumerate().find_map(|(binary, found)| {
                Some(Mapping {
                    addresses: segment.start..=segment.end,
                    base: found.base_in(segment, version, index == 0)?,
                    binary,
                })
            })
        };
        let mut mappings: Vec<Mapping> = segments.iter().enumerate().filter_map(find).collect();
        if mappings.is_empty() {
            return Err(no_binary(binaries, version, segments));
        }
        mappings.sort_by_key(|mapping| *mapping.addresses.start());
        let mut readers = HashMap::default();
        for &Mapping { binary, .. } in &mappings {
            if let std::collections::hash_map::Entry::Vacant(place) = readers.entry(binary) {
                place.insert(DebugInfo::new(&binaries[binary]).map_err(bad_dwarf)?);
            }
        }
        Ok(Self {
            mappings,
            readers,
            names: HashMap::default(),
        })
    }

    /// The frames at an address, unless it is unknown or in the runtime.
    pub(super) fn frames(&mut self, address: u64) -> Result<Option<Stack>, Error> {
        let starts_before = |mapping: &Mapping| *mapping.addresses.start() <= address;
        let mapping = self.mappings[..self.mappings.partition_point(starts_before)].last();
        let Some(mapping) = mapping.filter(|mapping| mapping.addresses.contains(&address)) else {
            return Ok(None);
        };
        self.readers[&mapping.binary]
            .frames(address.wrapping_sub(mapping.base), &mut self.names)
            .map_err(bad_dwarf)
    }

    /// The name of each function that was found.
    pub(super) fn into_names(self) -> HashMap<u64, String> {
        self.names
    }
}

fn no_binary(binaries: &[ProfiledBinary], version: u64, segments: &[CodeSegment]) -> Error {
    let describe = |id: &[u8]| match id {
        [] => "none".to_owned(),
        id => Hex(id).to_string(),
    };
    let wanted = describe(segments.first().map_or(&[], build_id));
    let given: Vec<String> = binaries.iter().map(|one| describe(&one.build_id)).collect();
    let message = if given.is_empty() {
        format!(
            "a raw heap profile has only addresses, and needs its program (build ID: {wanted}), \
             given with --profiled-binary"
        )
    } else if version >= 3 {
        format!(
            "the build ID differs: the profiled program has {wanted}, and the ELF file has {}",
            given.join(" or ")
        )
    } else {
        "the ELF file does not fit the profile: its code is not where the program's was".to_owned()
    };
    Error::new(ErrorKind::Correlation, message)
}

fn bad_dwarf(error: gimli::Error) -> Error {
    let message = format!("the debug info of the profiled binary: {error}");
    Error::new(ErrorKind::Corrupt, message)
}

/// A binary's DWARF, which is parsed as far as it is needed.
struct DebugInfo<'a> {
    dwarf: Arc<Dwarf<Slice<'a>>>,
    context: addr2line::Context<Slice<'a>>,
    /// For the links from one unit to another that link-time optimisation makes.
    units: Vec<(
        UnitHeader<Slice<'a>>,
        OnceCell<gimli::Result<Unit<Slice<'a>>>>,
    )>,
}

impl<'a> DebugInfo<'a> {
    fn new(binary: &'a ProfiledBinary) -> gimli::Result<Self> {
        let borrow = |section: &'a Vec<u8>| EndianSlice::new(section, binary.order);
        let dwarf = Arc::new(binary.sections.borrow(borrow));
        let (mut headers, mut units) = (dwarf.units(), Vec::new());
        while let Some(header) = headers.next()? {
            units.push((header, OnceCell::new()));
        }
        Ok(Self {
            context: addr2line::Context::from_arc_dwarf(dwarf.clone())?,
            dwarf,
            units,
        })
    }

    fn frames(
        &self,
        address: u64,
        names: &mut HashMap<u64, String>,
    ) -> gimli::Result<Option<Stack>> {
        let Some(unit) = self.context.find_dwarf_and_unit(address).skip_all_loads() else {
            return Ok(None);
        };
        let mut places = self.context.find_frames(address).skip_all_loads()?;
        let mut frames: Vec<Frame> = Vec::new();
        while let Some(place) = places.next()? {
            let location = place.location.as_ref();
            let file = location.and_then(|at| at.file?.rsplit('/').next());
            let is_runtime = file.is_some_and(|file| RUNTIME_FILES.contains(&file));
            if frames.is_empty() && (is_runtime || place.function.is_none()) {
                return Ok(None);
            }
            let name = place.function.as_ref();
            let name = name.map_or(&b"<invalid>"[..], |function| function.name.slice());
            let name = without_suffix(without_suffix(name, b".llvm."), b".part.");
            let function = md5(name);
            let text = || String::from_utf8_lossy(name).into_owned();
            names.entry(function).or_insert_with(text);
            let first_line = match place.dw_die_offset {
                Some(entry) => self.first_line(unit.unit, entry)?,
                None => 0,
            };
            let line = location.and_then(|at| at.line).unwrap_or(0);
            frames.push(Frame {
                function,
                // It wraps in the compiler too, which looks for the same number.
                line_offset: line.wrapping_sub(first_line),
                column: location.and_then(|at| at.column).unwrap_or(0),
                is_inline: true,
            });
        }
        let Some(outermost) = frames.last_mut() else {
            return Ok(None);
        };
        outermost.is_inline = false;
        Ok(Some(frames.into()))
    }

    /// The line at which a function is declared, or 0.
    fn first_line<'u>(
        &'u self,
        mut unit: &'u Unit<Slice<'a>>,
        mut offset: UnitOffset,
    ) -> gimli::Result<u32> {
        for _ in 0..MAX_LINKS {
            let entry = unit.entry(offset)?;
            if let Some(line) = entry.attr_value(DW_AT_decl_line) {
                return Ok(line.udata_value().unwrap_or(0) as u32);
            }
            let origin = entry.attr_value(DW_AT_abstract_origin);
            match origin.or(entry.attr_value(DW_AT_specification)) {
                Some(AttributeValue::UnitRef(next)) => offset = next,
                Some(AttributeValue::DebugInfoRef(next)) => (unit, offset) = self.unit_at(next)?,
                _ => break,
            }
        }
        Ok(0)
    }

    fn unit_at(&self, offset: DebugInfoOffset) -> gimli::Result<(&Unit<Slice<'a>>, UnitOffset)> {
        let after = (self.units).partition_point(|(header, _)| header.offset().0 <= offset.0);
        let found = self.units[..after].last();
        let found = found.and_then(|unit| Some((unit, offset.to_unit_offset(&unit.0)?)));
        let ((header, unit), within) =
            found.ok_or(gimli::Error::NoEntryAtGivenOffset(offset.0 as u64))?;
        let unit = unit.get_or_init(|| self.dwarf.unit(*header));
        Ok((unit.as_ref().map_err(|error| *error)?, within))
    }
}

/// Drops a last part such as `.llvm.123`, which the function does not have yet when a compiler looks
/// for its record.
fn without_suffix<'n>(name: &'n [u8], suffix: &[u8]) -> &'n [u8] {
    let last_dot = memchr::memrchr(b'.', name);
    let stem = last_dot.and_then(|dot| name[..=dot].strip_suffix(suffix));
    stem.unwrap_or(name)
}
