//! Strings as they stand in the input.

use core::fmt::{self, Write as _};
use core::ops::Deref;

use crate::endian::ByteOrder;
use crate::error::{Error, Result};
use crate::scalar::Scalar;

/// How characters become bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Bytes below 128.
    Ascii,
    /// ISO 8859-1.
    Latin1,
    /// UTF-8.
    Utf8,
    /// UTF-8 in which any other byte is kept, as a private-use character.
    RawUtf8,
    /// UTF-16.
    Utf16(ByteOrder),
    /// A legacy character set.
    #[cfg(feature = "charsets")]
    Legacy(crate::charset::Charset),
}

impl Encoding {
    /// The bytes in a code unit.
    pub(crate) fn unit_size(self) -> usize {
        if matches!(self, Self::Utf16(_)) { 2 } else { 1 }
    }

    /// The bytes of the code unit with this value, in the first `unit_size` places.
    pub(crate) fn unit(self, value: u8) -> [u8; 2] {
        if self == Self::Utf16(ByteOrder::Big) {
            [0, value]
        } else {
            [value, 0]
        }
    }

    /// The code units of some bytes.
    #[inline]
    pub(crate) fn units(self, bytes: &[u8]) -> impl Iterator<Item = u16> + Clone {
        bytes
            .chunks_exact(self.unit_size())
            .map(move |unit| match self {
                Self::Utf16(order) => u16::load(unit, order),
                _ => unit[0].into(),
            })
    }

    /// Whether a byte below 128 is always a character of its own.
    #[inline]
    pub(crate) fn is_bytewise(self) -> bool {
        matches!(
            self,
            Self::Ascii | Self::Latin1 | Self::Utf8 | Self::RawUtf8
        )
    }

    /// The bytes to the next place where an ASCII character can start.
    #[cfg_attr(not(feature = "charsets"), expect(unused_variables))]
    pub(crate) fn first_size(self, bytes: &[u8]) -> usize {
        match self {
            #[cfg(feature = "charsets")]
            Self::Legacy(charset) => charset.first_size(bytes),
            _ => self.unit_size(),
        }
    }

    /// The offset of the first code unit with this value.
    #[inline(always)]
    pub(crate) fn find(self, bytes: &[u8], value: u8) -> Option<usize> {
        match self {
            Self::Utf16(_) => Some(
                2 * bytes
                    .chunks_exact(2)
                    .position(|unit| unit == self.unit(value))?,
            ),
            #[cfg(feature = "charsets")]
            Self::Legacy(charset) => {
                let mut offset = 0;
                while *bytes.get(offset)? != value {
                    offset += charset.first_size(&bytes[offset..]);
                }
                Some(offset)
            }
            _ => find_byte(bytes, value),
        }
    }

    /// The text inside padded room.
    #[inline(always)]
    pub(crate) fn unpad(self, mut bytes: &[u8], filler: u8) -> &[u8] {
        if filler == 0 {
            return &bytes[..self.find(bytes, 0).unwrap_or(bytes.len())];
        }
        while let Some(shorter) = bytes.strip_suffix(&self.unit(filler)[..self.unit_size()]) {
            bytes = shorter;
        }
        bytes
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Ascii => "ASCII text",
            Self::Latin1 => "Latin-1 text",
            Self::Utf8 | Self::RawUtf8 => "UTF-8 text",
            Self::Utf16(_) => "UTF-16 text",
            #[cfg(feature = "charsets")]
            Self::Legacy(charset) => charset.description(),
        }
    }
}

/// The offset of the first such byte.
#[cfg_attr(not(debug_assertions), inline(always))]
fn find_byte(bytes: &[u8], value: u8) -> Option<usize> {
    // With no early exit, the compiler compares a block in one instruction.
    let has_it = |block: &[u8; 16]| block.iter().fold(false, |any, &byte| any | (byte == value));
    let (blocks, rest) = bytes.as_chunks();
    match blocks.iter().position(has_it) {
        Some(index) => Some(16 * index + find_in_words(&blocks[index], value)?),
        None => Some(16 * blocks.len() + find_in_words(rest, value)?),
    }
}

/// The same, looking at eight bytes at a time.
#[inline(always)]
fn find_in_words(bytes: &[u8], value: u8) -> Option<usize> {
    const ONES: u64 = u64::MAX / 0xff;
    let (words, rest) = bytes.as_chunks();
    for (index, &word) in words.iter().enumerate() {
        // The top bit of the first byte that is the same is the lowest that stays.
        let others = u64::from_le_bytes(word) ^ (ONES * u64::from(value));
        let same = others.wrapping_sub(ONES) & !others & (ONES << 7);
        if same != 0 {
            return Some(8 * index + same.trailing_zeros() as usize / 8);
        }
    }
    Some(8 * words.len() + rest.iter().position(|&byte| byte == value)?)
}

/// In raw UTF-8, a byte that is no part of a character is the character of this number plus its own.
const STAND_INS: u32 = 0x10_ff00;

/// The byte that a character of raw UTF-8 stands in for.
pub(crate) fn stood_in_for(character: char) -> Option<u8> {
    let byte = u8::try_from(u32::from(character).checked_sub(STAND_INS)?).ok()?;
    (!byte.is_ascii()).then_some(byte)
}

/// Where a string ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    /// At the end of the region.
    Open,
    /// At this code unit.
    Terminated(u8),
    /// Filled with this code unit, up to this many bytes.
    Padded(u8, u64),
}

/// A string in a view. Its encoding is checked when it is asked for, not before.
///
/// `Display` and [`chars`](Self::chars) put U+FFFD in place of anything invalid.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) encoding: Encoding,
    pub(crate) offset: usize,
}

impl<'a> Text<'a> {
    /// Its bytes, without the terminator or the padding.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Its characters.
    pub fn chars(&self) -> impl Iterator<Item = char> + use<'a> {
        self.steps()
            .map(|(character, _)| character.unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    /// Checks its encoding.
    ///
    /// # Errors
    ///
    /// Points at the first byte that is no part of a character.
    #[inline]
    pub fn check(&self) -> Result<()> {
        match self.encoding {
            Encoding::Latin1 | Encoding::RawUtf8 => Ok(()),
            _ => self.check_characters(),
        }
    }

    fn check_characters(&self) -> Result<()> {
        let valid = match self.encoding {
            Encoding::Ascii if self.bytes.is_ascii() => return Ok(()),
            Encoding::Utf8 => return Str(*self).to_str().map(drop),
            _ => self
                .steps()
                .map_while(|(character, size)| character.map(|_| size))
                .sum(),
        };
        if valid == self.bytes.len() {
            Ok(())
        } else {
            Err(self.invalid_at(valid))
        }
    }

    /// Checks it and copies it.
    ///
    /// # Errors
    ///
    /// As [`check`](Self::check).
    #[cfg(feature = "alloc")]
    pub fn decode(&self) -> Result<alloc::string::String> {
        match self.encoding {
            Encoding::Ascii | Encoding::Utf8 => Str(*self).to_str().map(Into::into),
            // Every stand-in starts with 0xf4, so text without that byte needs no closer look.
            Encoding::RawUtf8 => match Str(*self).to_str() {
                Ok(text) if !self.bytes.contains(&0xf4) => Ok(text.into()),
                _ => Ok(self.chars().collect()),
            },
            _ => self.check().map(|()| self.chars().collect()),
        }
    }

    /// Each character, or `None` for invalid bytes, with the number of bytes that it takes.
    fn steps(&self) -> impl Iterator<Item = (Option<char>, usize)> + use<'a> {
        let (mut rest, encoding) = (self.bytes, self.encoding);
        core::iter::from_fn(move || {
            let first = *rest.first()?;
            let step = match encoding {
                Encoding::Ascii => (first.is_ascii().then_some(first.into()), 1),
                Encoding::Latin1 => (Some(first.into()), 1),
                Encoding::Utf8 => {
                    let chunk = rest[..rest.len().min(4)].utf8_chunks().next()?;
                    let character = chunk.valid().chars().next();
                    (
                        character,
                        character.map_or(chunk.invalid().len(), char::len_utf8),
                    )
                }
                Encoding::RawUtf8 => {
                    let chunk = rest[..rest.len().min(4)].utf8_chunks().next()?;
                    match chunk.valid().chars().next() {
                        Some(character) if stood_in_for(character).is_none() => {
                            (Some(character), character.len_utf8())
                        }
                        _ => (char::from_u32(STAND_INS + u32::from(first)), 1),
                    }
                }
                #[cfg(feature = "charsets")]
                Encoding::Legacy(charset) => match charset.first(rest) {
                    Some((character, size)) => (Some(character), size),
                    None => (None, charset.first_size(rest)),
                },
                Encoding::Utf16(order) => {
                    let units = rest.chunks_exact(2).map(|unit| u16::load(unit, order));
                    let character = char::decode_utf16(units).next().and_then(Result::ok);
                    (
                        character,
                        rest.len().min(2 * character.map_or(1, char::len_utf16)),
                    )
                }
            };
            rest = &rest[step.1..];
            Some(step)
        })
    }

    #[cold]
    fn invalid_at(&self, index: usize) -> Error {
        let byte = self.bytes.get(index).copied().unwrap_or_default();
        let found = format_args!("the byte {byte:#04x}");
        Error::invalid(self.encoding.name(), found).at(self.offset + index)
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.chars()
            .try_for_each(|character| f.write_char(character))
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.chars()
            .try_for_each(|character| write!(f, "{}", character.escape_debug()))?;
        f.write_char('"')
    }
}

impl PartialEq<&str> for Text<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.steps()
            .map(|(character, _)| character)
            .eq(other.chars().map(Some))
    }
}

/// An ASCII or UTF-8 string in a view: a [`Text`] that can also be borrowed as a `&str`.
#[derive(Clone, Copy)]
pub struct Str<'a>(pub(crate) Text<'a>);

impl<'a> Str<'a> {
    /// Checks it and borrows it.
    ///
    /// # Errors
    ///
    /// As [`Text::check`].
    #[inline]
    pub fn to_str(&self) -> Result<&'a str> {
        if self.encoding == Encoding::Ascii {
            self.check()?;
        }
        core::str::from_utf8(self.bytes).map_err(|error| self.invalid_at(error.valid_up_to()))
    }
}

impl<'a> Deref for Str<'a> {
    type Target = Text<'a>;

    fn deref(&self) -> &Text<'a> {
        &self.0
    }
}

impl fmt::Display for Str<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_str() {
            Ok(text) => f.pad(text),
            Err(_) => self.0.fmt(f),
        }
    }
}

impl fmt::Debug for Str<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl PartialEq<&str> for Str<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_byte_is_found_at_any_place() {
        for place in 0..50 {
            let mut bytes = [0x81; 50];
            bytes[place..].fill(1);
            for len in 0..=50 {
                assert_eq!(
                    super::find_byte(&bytes[..len], 1),
                    (place < len).then_some(place)
                );
            }
        }
    }
}
