//! The bytes of a binary's DWARF, wherever they are kept.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use bytespec::prelude::*;
use bytespec_formats::elf::{
    Class, CompressedSection, CompressedSectionParams, ElfView, Encoding, SECTION_COMPRESSED,
};
use foldhash::HashMap;
use gimli::{DwarfPackageSections, DwarfSections, DwoId, RunTimeEndian};

use crate::error::Error;
use crate::slice::Slice;

pub(crate) type Dwarf<'a> = gimli::Dwarf<Slice<'a>>;

/// The bytes of the section called `name`, inflated if they are compressed.
pub fn section_content<'a>(elf: &ElfView<'a>, name: &str) -> Result<Option<Cow<'a, [u8]>>, Error> {
    let Some(section) = elf.section(name)? else {
        return Ok(None);
    };
    let in_section = |error: bytespec::Error| Error::Elf(error.in_field(name));
    let bytes = elf.section_bytes(&section).map_err(in_section)?;
    if section.flags() & SECTION_COMPRESSED == 0 {
        return Ok(Some(bytes.into()));
    }
    let word = if elf.class()? == Class::Elf64 { 8 } else { 4 };
    let options = bytespec::Options::new()
        .endian(ByteOrder::big_if(elf.encoding()? == Encoding::Big))
        .params(CompressedSectionParams::new(word));
    match CompressedSection::from_bytes_with(bytes, options) {
        Ok(section) => Ok(Some(section.data.plain.into())),
        Err(error) if error.path() == "algorithm" => Err(Error::Compression(name.to_owned())),
        Err(error) => Err(in_section(error)),
    }
}

/// The bytes of a binary's DWARF.
#[derive(Debug)]
pub struct DebugSections {
    order: RunTimeEndian,
    own: DwarfSections<Vec<u8>>,
    /// Of `.dwo` files.
    split: HashMap<DwoId, DwarfSections<Vec<u8>>>,
    /// Of the `.dwp` file that holds them all.
    package: Option<DwarfPackageSections<Vec<u8>>>,
    files: Vec<PathBuf>,
}

impl DebugSections {
    /// Copies them from the binary itself, which need not have any.
    pub fn read(elf: &ElfView<'_>) -> Result<Self, Error> {
        Ok(Self {
            order: match elf.encoding()? {
                Encoding::Big => RunTimeEndian::Big,
                _ => RunTimeEndian::Little,
            },
            own: DwarfSections::load(|id| section(elf, Some(id.name())))?,
            split: HashMap::default(),
            package: None,
            files: Vec::new(),
        })
    }

    /// Reads what `-gsplit-dwarf` left out of the binary at `path`: from `path` plus `.dwp`, or else
    /// from each `.dwo` file, where it was compiled or beside the binary. One that is missing is an
    /// error only for a look-up that needs it.
    pub fn load_split(&mut self, path: &Path) -> Result<(), Error> {
        let mut package = path.as_os_str().to_owned();
        package.push(".dwp");
        self.package = self.read_file(package.as_ref(), |elf| {
            DwarfPackageSections::load(|id| section(elf, id.dwo_name()))
        })?;
        if self.package.is_some() {
            return Ok(());
        }
        for (id, compiled) in self.split_files()? {
            let beside = path.with_file_name(compiled.file_name().unwrap_or_default());
            for path in [compiled, beside] {
                let sections = self.read_file(&path, |elf| {
                    DwarfSections::load(|id| section(elf, id.dwo_name()))
                })?;
                if let Some(sections) = sections
                    && self.id_of(&sections)? == Some(id)
                {
                    self.split.insert(id, sections);
                    break;
                }
            }
        }
        Ok(())
    }

    /// The files that [`load_split`](Self::load_split) has read.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Takes something from an ELF file, if there is a file.
    fn read_file<T>(
        &mut self,
        path: &Path,
        take: impl FnOnce(&ElfView<'_>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        if !path.is_file() {
            return Ok(None);
        }
        self.files.push(path.to_owned());
        let read = || take(&ElfView::from_bytes(&fs::read(path)?)?);
        read()
            .map(Some)
            .map_err(|error| Error::InFile(path.to_owned(), error.into()))
    }

    pub(crate) fn own(&self) -> Dwarf<'_> {
        self.borrow(&self.own)
    }

    /// What was split from the unit with this ID, if it was found.
    pub(crate) fn split(&self, id: DwoId) -> gimli::Result<Option<Dwarf<'_>>> {
        let Some(package) = &self.package else {
            return Ok(self.split.get(&id).map(|split| self.borrow_split(split)));
        };
        let empty = Slice::new(&[], self.order);
        let package = package.borrow(|section| Slice::new(section, self.order), empty)?;
        package.find_cu(id, &self.own())
    }

    /// The ID of each unit that was split, and the file that the compiler wrote for it.
    fn split_files(&self) -> gimli::Result<Vec<(DwoId, PathBuf)>> {
        let dwarf = self.own();
        let (mut headers, mut files) = (dwarf.units(), Vec::new());
        while let Some(header) = headers.next()? {
            let unit = dwarf.unit(header)?;
            if let (Some(id), Some(name)) = (unit.dwo_id, unit.dwo_name()?) {
                let parts = [unit.comp_dir, Some(dwarf.attr_string(&unit, name)?)];
                files.push((id, parts.into_iter().flatten().map(Slice::text).collect()));
            }
        }
        Ok(files)
    }

    fn id_of(&self, split: &DwarfSections<Vec<u8>>) -> gimli::Result<Option<DwoId>> {
        Ok(split_unit(&self.borrow_split(split))?.and_then(|unit| unit.dwo_id))
    }

    fn borrow<'a>(&self, sections: &'a DwarfSections<Vec<u8>>) -> Dwarf<'a> {
        sections.borrow(|section| Slice::new(section, self.order))
    }

    fn borrow_split<'a>(&'a self, sections: &'a DwarfSections<Vec<u8>>) -> Dwarf<'a> {
        let mut dwarf = self.borrow(sections);
        dwarf.make_dwo(&self.own());
        dwarf
    }
}

/// The unit of code in a `.dwo` file, which may have units of types too.
pub(crate) fn split_unit<'a>(dwarf: &Dwarf<'a>) -> gimli::Result<Option<gimli::Unit<Slice<'a>>>> {
    let mut headers = dwarf.units();
    while let Some(header) = headers.next()? {
        let unit = dwarf.unit(header)?;
        if unit.dwo_id.is_some() {
            return Ok(Some(unit));
        }
    }
    Ok(None)
}

/// One that is not there is empty.
fn section(elf: &ElfView<'_>, name: Option<&str>) -> Result<Vec<u8>, Error> {
    let content = name.map(|name| section_content(elf, name)).transpose()?;
    Ok(content.flatten().unwrap_or_default().into_owned())
}
