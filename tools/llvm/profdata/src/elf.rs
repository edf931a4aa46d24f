//! The sections of an ELF file, by name.

use std::borrow::Cow;
use std::ops::Range;

use bytespec::prelude::*;
use bytespec_debuginfo::section_content;
use bytespec_formats::elf::{Class, ElfView, Encoding};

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
            "magic" => crate::error::lacking("it is not an ELF file"),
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
        Ok(section_content(&self.view, name)?)
    }
}
