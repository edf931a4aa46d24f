//! The frames that DWARF gives for an address.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use addr2line::{LookupContinuation, LookupResult, SplitDwarfLoad};
use bytespec::ByteOrder;
use foldhash::HashMap;
use gimli::{
    AttributeValue, DW_AT_abstract_origin, DW_AT_decl_line, DW_AT_specification, DebugInfoOffset,
    Dwarf, DwarfFileType, DwarfPackage, DwarfPackageSections, DwarfSections, DwoId, EndianSlice,
    RunTimeEndian, Unit, UnitHeader, UnitOffset, UnitRef,
};

use super::{Frame, Stack};
use crate::correlate::Elf;
use crate::error::{Error, ErrorKind};
use crate::name::md5;

type Slice<'a> = EndianSlice<'a, RunTimeEndian>;
type LazyUnit<'a> = OnceCell<gimli::Result<Unit<Slice<'a>>>>;

/// The sources of the functions with which the runtime replaces `malloc` and its like.
const RUNTIME_FILES: [&str; 3] = [
    "memprof_interceptors.cpp",
    "memprof_malloc_linux.cpp",
    "memprof_new_delete.cpp",
];

/// A function is at most an inlined copy of a definition of a declaration. More is a cycle.
const MAX_LINKS: usize = 16;

/// The bytes of a binary's DWARF.
pub(super) struct DebugSections {
    order: RunTimeEndian,
    own: DwarfSections<Vec<u8>>,
    /// Of `.dwo` files.
    split: HashMap<DwoId, DwarfSections<Vec<u8>>>,
    /// Of the `.dwp` file that holds them all.
    package: Option<DwarfPackageSections<Vec<u8>>>,
}

impl DebugSections {
    pub(super) fn read(elf: &Elf) -> Result<Self, Error> {
        Ok(Self {
            order: match elf.order {
                ByteOrder::Little => RunTimeEndian::Little,
                ByteOrder::Big => RunTimeEndian::Big,
            },
            own: DwarfSections::load(|id| section(elf, Some(id.name())))?,
            split: HashMap::default(),
            package: None,
        })
    }

    pub(super) fn load_split(&mut self, binary: &Path) -> Result<(), Error> {
        let mut package = binary.as_os_str().to_owned();
        package.push(".dwp");
        self.package = read_file(package.as_ref(), |elf| {
            DwarfPackageSections::load(|id| section(elf, id.dwo_name()))
        })?;
        if self.package.is_some() {
            return Ok(());
        }
        for (id, compiled) in self.split_files()? {
            let beside = binary.with_file_name(compiled.file_name().unwrap_or_default());
            for path in [compiled, beside] {
                let load = |elf: &Elf| DwarfSections::load(|id| section(elf, id.dwo_name()));
                if let Some(sections) = read_file(&path, load)?
                    && self.id_of(&sections)? == Some(id)
                {
                    self.split.insert(id, sections);
                    break;
                }
            }
        }
        Ok(())
    }

    /// The ID of each unit that was split, and the file that the compiler wrote for it.
    fn split_files(&self) -> gimli::Result<Vec<(DwoId, PathBuf)>> {
        let dwarf = self.borrow(&self.own);
        let (mut headers, mut files) = (dwarf.units(), Vec::new());
        while let Some(header) = headers.next()? {
            let unit = dwarf.unit(header)?;
            if let (Some(id), Some(name)) = (unit.dwo_id, unit.dwo_name()?) {
                let parts = unit
                    .comp_dir
                    .into_iter()
                    .chain([dwarf.attr_string(&unit, name)?]);
                files.push((
                    id,
                    parts
                        .map(|part| part.to_string_lossy().into_owned())
                        .collect(),
                ));
            }
        }
        Ok(files)
    }

    fn id_of(&self, split: &DwarfSections<Vec<u8>>) -> gimli::Result<Option<DwoId>> {
        let mut dwarf = self.borrow(split);
        dwarf.make_dwo(&self.borrow(&self.own));
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            if let Some(id) = dwarf.unit(header)?.dwo_id {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    fn borrow<'a>(&self, sections: &'a DwarfSections<Vec<u8>>) -> Dwarf<Slice<'a>> {
        sections.borrow(|section| Slice::new(section, self.order))
    }
}

/// One that is not there is empty.
fn section(elf: &Elf, name: Option<&str>) -> Result<Vec<u8>, Error> {
    let content = name.map(|name| elf.content(name)).transpose()?;
    Ok(content.flatten().unwrap_or_default().into_owned())
}

/// Takes something from an ELF file, if there is a file.
fn read_file<T>(
    path: &Path,
    take: impl FnOnce(&Elf) -> Result<T, Error>,
) -> Result<Option<T>, Error> {
    #[cfg(feature = "cli")]
    bytespec_output::note_input(path);
    let read = || take(&Elf::read(&fs::read(path)?)?);
    let taken = path.is_file().then(read).transpose();
    taken.map_err(|error| error.with_note(format_args!("that is in {}", path.display())))
}

/// A binary's DWARF, which is parsed as far as it is needed.
pub(super) struct DebugInfo<'a> {
    sections: &'a DebugSections,
    package: Option<DwarfPackage<Slice<'a>>>,
    dwarf: Arc<Dwarf<Slice<'a>>>,
    context: addr2line::Context<Slice<'a>>,
    /// For the links from one unit to another that link-time optimisation makes.
    units: Vec<(UnitHeader<Slice<'a>>, LazyUnit<'a>)>,
}

impl<'a> DebugInfo<'a> {
    pub(super) fn new(sections: &'a DebugSections) -> Result<Self, Error> {
        let dwarf = Arc::new(sections.borrow(&sections.own));
        let slice = |section: &'a Vec<u8>| Slice::new(section, sections.order);
        let package = sections.package.as_ref();
        let package = package.map(|found| found.borrow(slice, Slice::new(&[], sections.order)));
        let (mut headers, mut units) = (dwarf.units(), Vec::new());
        while let Some(header) = headers.next()? {
            units.push((header, OnceCell::new()));
        }
        Ok(Self {
            context: addr2line::Context::from_arc_dwarf(dwarf.clone())?,
            package: package.transpose()?,
            sections,
            dwarf,
            units,
        })
    }

    /// From the innermost. There are none in the runtime, or where nothing is described.
    pub(super) fn frames(
        &self,
        address: u64,
        names: &mut HashMap<u64, String>,
    ) -> Result<Option<Stack>, Error> {
        let Some(unit) = self.finish(self.context.find_dwarf_and_unit(address))? else {
            return Ok(None);
        };
        let mut places = self.finish(self.context.find_frames(address))??;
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
                Some(entry) => self.first_line(unit, entry)?,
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

    /// Gives a look-up the split units that it asks for.
    fn finish<L>(&self, mut lookup: LookupResult<L>) -> Result<L::Output, Error>
    where
        L: LookupContinuation<Buf = Slice<'a>>,
    {
        loop {
            match lookup {
                LookupResult::Output(output) => return Ok(output),
                LookupResult::Load { load, continuation } => {
                    lookup = continuation.resume(Some(Arc::new(self.split_unit(&load)?)));
                }
            }
        }
    }

    fn split_unit(&self, load: &SplitDwarfLoad<Slice<'a>>) -> Result<Dwarf<Slice<'a>>, Error> {
        let found = match &self.package {
            Some(package) => package.find_cu(load.dwo_id, &load.parent)?,
            None => self.sections.split.get(&load.dwo_id).map(|sections| {
                let mut dwarf = self.sections.borrow(sections);
                dwarf.make_dwo(&load.parent);
                dwarf
            }),
        };
        found.ok_or_else(|| {
            let name = load.path.map(|path| path.to_string_lossy());
            let message = format!(
                "the split debug info `{}` of the profiled binary is missing, or is of another build",
                name.unwrap_or_default()
            );
            Error::new(ErrorKind::Correlation, message)
        })
    }

    /// The line at which a function is declared, or 0.
    fn first_line<'u>(
        &'u self,
        start: UnitRef<'u, Slice<'a>>,
        mut offset: UnitOffset,
    ) -> gimli::Result<u32> {
        let (mut unit, is_split) = (start.unit, start.dwarf.file_type == DwarfFileType::Dwo);
        for _ in 0..MAX_LINKS {
            let entry = unit.entry(offset)?;
            if let Some(line) = entry.attr_value(DW_AT_decl_line) {
                return Ok(line.udata_value().unwrap_or(0) as u32);
            }
            let origin = entry.attr_value(DW_AT_abstract_origin);
            match origin.or(entry.attr_value(DW_AT_specification)) {
                Some(AttributeValue::UnitRef(next)) => offset = next,
                Some(AttributeValue::DebugInfoRef(next)) if !is_split => {
                    (unit, offset) = self.unit_at(next)?
                }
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
