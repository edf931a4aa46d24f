//! From the addresses of a process to the places in its source.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;

use bytespec_debuginfo::{DebugInfo, DebugSections};
use bytespec_formats::elf::{FileType, SegmentType};
use bytespec_formats::memprof::CodeSegment;
use foldhash::HashMap;

use super::dwarf;
use super::model::Stack;
use crate::elf::Elf;
use crate::error::{Error, ErrorKind};
use crate::name::Hex;

/// The debug info of a program or library whose heap was profiled.
pub struct ProfiledBinary {
    /// Empty if it has none.
    build_id: Vec<u8>,
    is_relocatable: bool,
    /// The offset and the address of each segment of code.
    code: Vec<(u64, u64)>,
    sections: DebugSections,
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
            sections: DebugSections::read(&elf.view)?,
        })
    }

    /// Reads what `-gsplit-dwarf` left out of the binary at `path`: from `path` plus `.dwp`, or else
    /// from each `.dwo` file, where it was compiled or beside the binary. One that is missing is an
    /// error only for a profile that needs it.
    pub fn load_split_dwarf(&mut self, path: &Path) -> Result<(), Error> {
        self.sections.load_split(path)?;
        #[cfg(feature = "cli")]
        self.sections
            .files()
            .iter()
            .for_each(bytespec_output::note_input);
        Ok(())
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
                place.insert(DebugInfo::new(&binaries[binary].sections)?);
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
        dwarf::frames(
            &self.readers[&mapping.binary],
            address.wrapping_sub(mapping.base),
            &mut self.names,
        )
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
            "it is a raw heap profile: `show` needs --memory, and `merge` needs its program \
             (build ID: {wanted}), given with --profiled-binary"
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

/// It is empty before version 3, and for a file that has none.
pub(super) fn build_id(segment: &CodeSegment) -> &[u8] {
    &segment.build_id[..segment.build_id_size as usize]
}
