//! ELF files.
//!
//! The tables of an ELF file only point into it, so they are read through [`ElfView`]. The owned
//! [`Elf`] is the header and the bytes after it.

use alloc::vec::Vec;

use bytespec::prelude::*;
use bytespec::{Endian, Error, Result};

bytespec::include_spec!("elf.bspec");

const GNU: &[u8] = b"GNU\0";
const GNU_BUILD_ID: u32 = 3;

impl<'a> ElfView<'a> {
    /// The first section called `name`.
    ///
    /// # Errors
    ///
    /// Fails if the section table or a name is damaged.
    pub fn section(&self, name: &str) -> Result<Option<SectionView<'a>>> {
        for section in self.sections()? {
            if section
                .name()?
                .is_some_and(|found| found.as_bytes() == name.as_bytes())
            {
                return Ok(Some(section));
            }
        }
        Ok(None)
    }

    /// The bytes of one of this file's sections, as they are stored. `NoBits` and `Null` have none.
    ///
    /// # Errors
    ///
    /// Fails if they are not all in the file.
    pub fn section_bytes(&self, section: &SectionView<'a>) -> Result<&'a [u8]> {
        match section.r#type() {
            SectionType::Null | SectionType::NoBits => Ok(&[]),
            _ => self.bytes_at(section.offset(), section.size(), section.byte_range().start),
        }
    }

    /// The bytes that one of this file's segments takes in it.
    ///
    /// # Errors
    ///
    /// Fails if they are not all in the file.
    pub fn segment_bytes(&self, segment: &SegmentView<'a>) -> Result<&'a [u8]> {
        self.bytes_at(
            segment.offset(),
            segment.file_size(),
            segment.byte_range().start,
        )
    }

    fn bytes_at(&self, offset: u64, size: u64, entry: usize) -> Result<&'a [u8]> {
        let file = self.as_bytes();
        let find = || {
            file.get(usize::try_from(offset).ok()?..)?
                .get(..usize::try_from(size).ok()?)
        };
        find().or((size == 0).then_some(&[])).ok_or_else(|| {
            Error::new(
                bytespec::ErrorKind::Truncated,
                format_args!("{size} bytes at offset {offset}"),
                format_args!("a file of {} bytes", file.len()),
            )
            .at(entry)
        })
    }

    /// The symbols of the full symbol table. A stripped file has none.
    ///
    /// # Errors
    ///
    /// Fails if the section table or the symbol table is not all in the file.
    pub fn symbols(&self) -> Result<impl Iterator<Item = SymbolView<'a>> + use<'a>> {
        self.symbols_of(SectionType::SymTab)
    }

    /// The symbols that the dynamic loader sees, if the file has a section for them.
    ///
    /// # Errors
    ///
    /// As [`symbols`](Self::symbols).
    pub fn dynamic_symbols(&self) -> Result<impl Iterator<Item = SymbolView<'a>> + use<'a>> {
        self.symbols_of(SectionType::DynSym)
    }

    fn symbols_of(
        &self,
        table: SectionType,
    ) -> Result<impl Iterator<Item = SymbolView<'a>> + use<'a>> {
        let section = self
            .sections()?
            .iter()
            .find(|section| section.r#type() == table);
        let symbols = section.map_or(Ok(None), |section| section.symbols())?;
        Ok(symbols.into_iter().flatten())
    }

    /// The GNU build ID, from a section or else from a segment.
    ///
    /// # Errors
    ///
    /// Fails if none is found and a table or a note that might have held it is damaged.
    pub fn build_id(&self) -> Result<Option<&'a [u8]>> {
        Ok(self.build_id_note()?.map(|note| note.descriptor()))
    }

    fn build_id_note(&self) -> Result<Option<NoteView<'a>>> {
        let (sections, segments) = (self.sections(), self.segments());
        let in_sections = sections.iter().flatten().map(|section| section.notes());
        let in_segments = segments.iter().flatten().map(|segment| segment.notes());
        let mut damage = None;
        for notes in in_sections.chain(in_segments) {
            match notes {
                Ok(notes) => {
                    if let Some(note) = notes.iter().flatten().find(NoteView::is_build_id) {
                        return Ok(Some(note));
                    }
                }
                Err(error) => damage = damage.or(Some(error)),
            }
        }
        sections.and(segments)?;
        damage.map_or(Ok(None), Err)
    }
}

/// Replaces the build ID of the ELF file in `file`, and changes no other byte.
///
/// # Errors
///
/// Fails if the file has no build ID, or one of another length.
pub fn set_build_id(file: &mut [u8], id: &[u8]) -> Result<()> {
    let note = ElfView::from_bytes(file)?.build_id_note()?;
    let note = note.ok_or_else(|| Error::invalid("a build ID note", "none"))?;
    note.edit().descriptor(id)?.apply(file)
}

impl Elf {
    /// As [`ElfView::build_id`], which does not copy the file.
    ///
    /// # Errors
    ///
    /// Also fails if the value cannot be written.
    pub fn build_id(&self) -> Result<Option<Vec<u8>>> {
        Ok(ElfView::from_bytes(&self.to_bytes()?)?
            .build_id()?
            .map(Vec::from))
    }

    /// As [`set_build_id`], which does not copy the file.
    ///
    /// # Errors
    ///
    /// Also fails if the value cannot be written.
    pub fn set_build_id(&mut self, id: &[u8]) -> Result<()> {
        let mut file = self.to_bytes()?;
        set_build_id(&mut file, id)?;
        *self = Self::from_bytes(&file)?;
        Ok(())
    }
}

impl<E: Endian> SegmentView<'_, E> {
    /// How the segment may be accessed, in either class.
    pub fn flags(&self) -> SegmentFlags {
        self.flags64().or(self.flags32()).unwrap_or_default()
    }
}

impl<E: Endian> SymbolView<'_, E> {
    /// The symbol's address, or in an object file its offset in its section, in either class.
    pub fn value(&self) -> u64 {
        self.value64() | u64::from(self.value32())
    }

    /// The size of what it names, in either class.
    pub fn size(&self) -> u64 {
        self.size64() | u64::from(self.size32())
    }
}

impl<E: Endian> NoteView<'_, E> {
    /// Whether the descriptor is a GNU build ID.
    pub fn is_build_id(&self) -> bool {
        self.name() == GNU && self.r#type() == GNU_BUILD_ID
    }
}
