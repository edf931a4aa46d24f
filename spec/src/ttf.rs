//! TrueType and OpenType fonts.

use alloc::string::String;

use bytespec::{Error, Result};

bytespec::include_spec!("ttf.bspec");

const WINDOWS_BMP: u16 = 1;
const WINDOWS_FULL_UNICODE: u16 = 10;
const WINDOWS_US_ENGLISH: u16 = 0x409;

impl Font {
    /// The content of the table with this tag.
    pub fn table(&self, tag: Tag) -> Option<&TableBody> {
        Some(&self.tables.iter().find(|table| table.tag == tag)?.body)
    }

    /// [`table`](Self::table), to change it.
    pub fn table_mut(&mut self, tag: Tag) -> Option<&mut TableBody> {
        Some(&mut self.tables.iter_mut().find(|table| table.tag == tag)?.body)
    }

    /// A name, in US English if the font has that.
    pub fn name(&self, id: NameId) -> Option<&str> {
        let TableBody::Name(names) = self.table(Tag::Name)? else {
            return None;
        };
        let records = names.records.iter().filter(|record| record.id == id);
        let best = records.min_by_key(|record| {
            (
                record.language != WINDOWS_US_ENGLISH,
                matches!(record.text, NameText::Legacy(_)),
            )
        });
        best.map(|record| match &record.text {
            NameText::Unicode(text) | NameText::Legacy(text) => text.as_str(),
        })
    }

    /// Changes a name on every platform and in every language that has it. Text that is not ASCII
    /// removes the records in legacy encodings, and is kept for Windows if they were the only ones.
    ///
    /// # Errors
    ///
    /// Fails if the font has no table `name`.
    pub fn set_name(&mut self, id: NameId, text: &str) -> Result<()> {
        let Some(TableBody::Name(Names { records, .. })) = self.table_mut(Tag::Name) else {
            return Err(Error::invalid("a table `name`", "none"));
        };
        records.retain_mut(|record| match &mut record.text {
            _ if record.id != id => true,
            NameText::Legacy(_) if !text.is_ascii() => false,
            NameText::Unicode(old) | NameText::Legacy(old) => {
                *old = String::from(text);
                true
            }
        });
        if records.iter().all(|record| record.id != id) {
            records.push(Name {
                platform: Platform::Windows,
                encoding: WINDOWS_BMP,
                language: WINDOWS_US_ENGLISH,
                id,
                text: NameText::Unicode(text.into()),
            });
            records.sort_by_key(|record| {
                (
                    record.platform.0,
                    record.encoding,
                    record.language,
                    record.id.0,
                )
            });
        }
        Ok(())
    }

    /// The glyph that the font's Unicode maps give a character.
    pub fn glyph(&self, character: char) -> Option<u32> {
        let TableBody::Cmap(maps) = self.table(Tag::Cmap)? else {
            return None;
        };
        let mut unicode = maps.records.iter().filter(|record| {
            matches!(
                (record.platform, record.encoding),
                (Platform::Unicode, _) | (Platform::Windows, WINDOWS_BMP | WINDOWS_FULL_UNICODE)
            )
        });
        unicode.find_map(|record| record.map.glyph(character.into()))
    }
}

impl CharacterMap {
    /// The glyph for a character code, if the map has one and its format is 0, 4, 6, 12 or 13.
    pub fn glyph(&self, code: u32) -> Option<u32> {
        let glyph = match &self.body {
            CharacterMapBody::Bytes(glyphs) => (*glyphs.get(usize::try_from(code).ok()?)?).into(),
            CharacterMapBody::Segments(segments) => segments.glyph(code.try_into().ok()?)?.into(),
            CharacterMapBody::Trimmed(trimmed) => {
                let index = u16::try_from(code).ok()?.checked_sub(trimmed.first)?;
                (*trimmed.glyphs.get(usize::from(index))?).into()
            }
            CharacterMapBody::Groups(Groups { groups }) => {
                let group = groups.get(groups.partition_point(|group| group.last < code))?;
                let index = code.checked_sub(group.first)?;
                group
                    .glyph
                    .checked_add(if self.format == 12 { index } else { 0 })?
            }
            CharacterMapBody::Data(_) => 0,
        };
        (glyph != 0).then_some(glyph)
    }
}

impl Segments {
    fn glyph(&self, code: u16) -> Option<u16> {
        let range = self.ends.partition_point(|&end| end < code);
        let index = usize::from(code.checked_sub(*self.starts.get(range)?)?);
        let base = match *self.glyph_offsets.get(range)? {
            0 => code,
            offset => {
                // The offset counts from its own place, and `glyphs` follows the offsets.
                let first = (range + usize::from(offset / 2) + index)
                    .checked_sub(self.glyph_offsets.len())?;
                *self.glyphs.get(first).filter(|&&glyph| glyph != 0)?
            }
        };
        Some(base.wrapping_add_signed(*self.deltas.get(range)?))
    }
}
