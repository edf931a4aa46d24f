//! The sections and the build ID of an ELF file.

use std::borrow::Cow;
use std::ops::Range;

use bytespec::Options;
use bytespec::prelude::*;
use bytespec_formats::elf::{NotesParams, NotesView};

use crate::error::Error;

#[allow(unreachable_pub)]
mod layout {
    bytespec::spec! {
        struct File {
            magic: b"\x7fELF",
            class: u8 where class in 1..=2,
            data: u8 where data in 1..=2,
            endian if data == 2 { big } else { little },
            let word = class * 4,
            _: [u8; 18 + 2 * word],
            sections_offset: uint(word),
            _: [u8; 12],
            num_sections: u16,
            names_index: u16,
            sections: [Section(word); num_sections] at sections_offset,
        }
        struct Section(word: 4 | 8) {
            name: u32,
            kind: u32,
            _: [u8; word],
            address: uint(word),
            offset: uint(word),
            size: uint(word),
            _: [u8; 8],
            alignment: uint(word),
            _: [u8; word],
            content: [u8; size] at offset in file pinned,
        }
    }
}

pub(super) struct Elf<'a> {
    file: layout::FileView<'a>,
    order: ByteOrder,
    names: &'a [u8],
}

impl<'a> Elf<'a> {
    pub(super) fn read(bytes: &'a [u8]) -> Result<Self, Error> {
        let (file, _) = layout::FileView::from_prefix(bytes)?;
        let names = file.sections().get(file.names_index().into());
        let names = names.map_or(Ok(&[][..]), |section| section.content())?;
        Ok(Self {
            file,
            names,
            order: ByteOrder::big_if(file.data() == 2),
        })
    }

    pub(super) fn order(&self) -> ByteOrder {
        self.order
    }

    /// The size of a pointer.
    pub(super) fn word(&self) -> u64 {
        u64::from(self.file.class()) * 4
    }

    fn section(&self, name: &str) -> Option<layout::SectionView<'a>> {
        self.file.sections().iter().find(|section| {
            let rest = self
                .names
                .get(section.name() as usize..)
                .unwrap_or_default();
            rest.split(|&byte| byte == 0).next() == Some(name.as_bytes())
        })
    }

    pub(super) fn addresses(&self, name: &str) -> Option<Range<u64>> {
        let section = self.section(name)?;
        Some(section.address()..section.address().checked_add(section.size())?)
    }

    pub(super) fn content(&self, name: &str) -> Result<Option<Cow<'a, [u8]>>, Error> {
        let content = self.section(name).map(|section| section.content());
        Ok(content.transpose()?.map(Cow::Borrowed))
    }

    pub(super) fn build_id(&self) -> Result<Option<Vec<u8>>, Error> {
        for section in self
            .file
            .sections()
            .iter()
            .filter(|section| section.kind() == 7)
        {
            let params = NotesParams::new(section.alignment().max(4));
            let options = Options::new().endian(self.order).params(params);
            let mut notes = NotesView::from_bytes_with(section.content()?, options)?
                .notes()
                .iter();
            if let Some(note) = notes.find(|note| note.name() == b"GNU\0" && note.r#type() == 3) {
                return Ok(Some(note.descriptor().to_vec()));
            }
        }
        Ok(None)
    }
}
