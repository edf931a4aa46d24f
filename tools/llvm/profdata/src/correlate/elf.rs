//! The sections of an ELF file, by name.

use std::borrow::Cow;
use std::ops::Range;

use bytespec::Options;
use bytespec::prelude::*;
use bytespec_formats::elf::{
    Class, CompressedSection, CompressedSectionParams, ElfView, Encoding, SECTION_COMPRESSED,
};

use crate::error::Error;

pub(crate) struct Elf<'a> {
    pub(crate) view: ElfView<'a>,
    /// The size of a pointer.
    pub(crate) word: u64,
    pub(crate) order: ByteOrder,
}

impl<'a> Elf<'a> {
    pub(crate) fn read(bytes: &'a [u8]) -> Result<Self, Error> {
        let view = ElfView::from_bytes(bytes).map_err(|error| match error.path() {
            "magic" => super::lacking("it is not an ELF file"),
            _ => error.into(),
        })?;
        let word = if view.class()? == Class::Elf64 { 8 } else { 4 };
        let order = ByteOrder::big_if(view.encoding()? == Encoding::Big);
        Ok(Self { view, word, order })
    }

    /// Where a section is when the program runs.
    pub(crate) fn addresses(&self, name: &str) -> Result<Option<Range<u64>>, Error> {
        let section = self.view.section(name)?;
        Ok(section
            .map(|section| section.address()..section.address().saturating_add(section.size())))
    }

    /// A section's bytes, inflated if they are compressed.
    pub(crate) fn content(&self, name: &str) -> Result<Option<Cow<'a, [u8]>>, Error> {
        let Some(section) = self.view.section(name)? else {
            return Ok(None);
        };
        let in_section = |error: bytespec::Error| error.in_field(name);
        let bytes = self.view.section_bytes(&section).map_err(in_section)?;
        if section.flags() & SECTION_COMPRESSED == 0 {
            return Ok(Some(bytes.into()));
        }
        let options = Options::new()
            .endian(self.order)
            .params(CompressedSectionParams::new(self.word));
        let section = CompressedSection::from_bytes_with(bytes, options).map_err(|error| {
            let is_other_algorithm = error.path() == "algorithm";
            let error = Error::from(in_section(error));
            match is_other_algorithm {
                true => error.with_note(
                    "only zlib is read, not zstd; run `llvm-objcopy --decompress-debug-sections` on a copy",
                ),
                false => error,
            }
        })?;
        Ok(Some(section.data.plain.into()))
    }
}
