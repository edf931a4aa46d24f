//! ZIP archives.

use alloc::vec::Vec;

use bytespec::checksum::{Checksum, Crc32};
use bytespec::prelude::*;
use bytespec::{Compressed, Error, Options, Result};

bytespec::include_spec!("zip.bspec");

/// What the methods below inflate, and the archive keeps as plain bytes.
#[allow(unreachable_pub, dead_code)]
mod parts {
    bytespec::spec! {
        endian little;

        struct Deflated(size: u32) { data: deflate(size) }
    }
}

/// The extra field that overrides the name.
const UNICODE_PATH: u16 = 0x7075;

impl Archive {
    /// The first entry called `name`.
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name == name)
    }

    /// Renames a member, in its entry and in its local header.
    ///
    /// # Errors
    ///
    /// Fails if none is called `from`, or another is called `to`.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        let index = self.index_of(from)?;
        if from != to && self.entry(to).is_some() {
            return Err(Error::invalid(
                "a name that no member has",
                format_args!("{to:?}"),
            ));
        }
        self.entries[index].set_name(to);
        Ok(())
    }

    /// Takes a member out of the archive.
    ///
    /// # Errors
    ///
    /// Fails if none is called `name`.
    pub fn remove(&mut self, name: &str) -> Result<Entry> {
        Ok(self.entries.remove(self.index_of(name)?))
    }

    fn index_of(&self, name: &str) -> Result<usize> {
        let index = self.entries.iter().position(|entry| entry.name == name);
        index.ok_or_else(|| Error::invalid(format_args!("a member called {name:?}"), "none"))
    }
}

impl Entry {
    /// A member with this content, deflated, and dated 1 January 1980.
    ///
    /// # Errors
    ///
    /// Fails if the content has 4 GiB or more.
    pub fn new(name: &str, content: impl Into<Vec<u8>>) -> Result<Self> {
        const VERSION: u8 = 20;
        let plain = content.into();
        let (crc, size) = (Crc32::of(&plain), short_size(plain.len() as u64)?);
        let deflated = parts::Deflated {
            data: Compressed::new(plain),
        };
        let data =
            deflated.to_bytes_with(Options::new().params(parts::DeflatedParams::new(size)))?;
        let (version_needed, method) = (VERSION.into(), Method::Deflate);
        let modified = Timestamp::default().with_day(1)?.with_month(1)?;
        let stored_size = short_size(data.len() as u64)?;
        let member = Member {
            version_needed,
            method,
            modified,
            crc,
            stored_size,
            size,
            data,
            ..Default::default()
        };
        let made_by = MadeBy {
            version: VERSION,
            system: System::MsDos,
        };
        let mut entry = Self {
            made_by,
            version_needed,
            method,
            modified,
            crc,
            size,
            member,
            ..Default::default()
        };
        entry.set_name(name);
        Ok(entry)
    }

    /// Sets the name, here and in the local header.
    pub fn set_name(&mut self, name: &str) {
        if let Some(earlier) = &mut self.earlier_extra {
            earlier.retain(|field| field.id != UNICODE_PATH);
        }
        let member = &mut self.member;
        for (old, flags, extra) in [
            (&mut self.name, &mut self.flags, &mut self.extra),
            (&mut member.name, &mut member.flags, &mut member.extra),
        ] {
            *old = name.into();
            *flags = flags.with_is_utf8(flags.is_utf8() || !name.is_ascii());
            let fields = ExtraFieldView::each_in(extra);
            let stale = fields.flatten().find(|field| field.id() == UNICODE_PATH);
            if let Some(range) = stale.map(|field| field.byte_range()) {
                extra.drain(range);
            }
        }
    }

    /// The size of the content, wherever the entry has it.
    pub fn content_size(&self) -> u64 {
        let lone = || Some(LargeSizeView::from_bytes(&self.extra).ok()?.size());
        let large = (self.size == u32::MAX).then(|| self.large_size.or_else(lone));
        large.flatten().unwrap_or(self.size.into())
    }

    /// The member's content, checked against its size and its CRC-32.
    ///
    /// # Errors
    ///
    /// Fails if it is damaged or encrypted, or its method is neither `Stored` nor `Deflate`.
    pub fn content(&self) -> Result<Vec<u8>> {
        if self.flags.is_encrypted() {
            return Err(Error::unsupported("a plain member", "an encrypted one").in_field("flags"));
        }
        let (data, size) = (&self.member.data, short_size(self.content_size())?);
        let plain = match self.method {
            Method::Stored => data.clone(),
            Method::Deflate => {
                let options = Options::new().params(parts::DeflatedParams::new(size));
                parts::Deflated::from_bytes_with(data, options)?.data.plain
            }
            other => {
                return Err(
                    Error::unsupported("`Stored` or `Deflate`", format_args!("{other:?}"))
                        .in_field("method"),
                );
            }
        };
        for (field, stated, found) in [
            ("size", size, short_size(plain.len() as u64)?),
            ("crc", self.crc, Crc32::of(&plain)),
        ] {
            if stated != found {
                return Err(Error::invalid(found, stated).in_field(field));
            }
        }
        Ok(plain)
    }
}

fn short_size(size: u64) -> Result<u32> {
    let short = u32::try_from(size).ok().filter(|&size| size != u32::MAX);
    short.ok_or_else(|| Error::unsupported("a member of under 4 GiB", format_args!("{size} bytes")))
}
