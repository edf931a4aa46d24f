//! Writing varints, strings and gaps.

use super::Writer;
use super::buffer::Buffer;
use super::sink::Sink;
#[cfg(feature = "charsets")]
use crate::charset::LONGEST;
use crate::endian::ByteOrder;
use crate::error::{Bytes, Error, Result};
use crate::text::{Encoding, Framing, Text, stood_in_for};

/// For generated code and the executor.
#[doc(hidden)]
impl<B: Buffer> Writer<B> {
    /// Appends the shortest unsigned LEB128 form of a number.
    #[inline]
    pub fn uleb128(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.put(&[value as u8 | 0x80]);
            value >>= 7;
        }
        self.put(&[value as u8]);
    }

    /// The same for an array. A batch is put together on the stack, where no byte has to look for room.
    pub(crate) fn uleb128s(&mut self, values: &[u64]) {
        const LONGEST: usize = 10;
        let mut bytes = [0; 256];
        for batch in values.chunks(bytes.len() / LONGEST) {
            let mut len = 0_u8;
            for mut value in batch.iter().copied() {
                while value >= 0x80 {
                    bytes[usize::from(len)] = value as u8 | 0x80;
                    (value, len) = (value >> 7, len + 1);
                }
                bytes[usize::from(len)] = value as u8;
                len += 1;
            }
            self.put(&bytes[..len.into()]);
        }
    }

    /// Appends the shortest signed LEB128 form of a number.
    #[inline]
    pub fn sleb128(&mut self, value: i64) {
        self.varint(value.into(), -64..=63);
    }

    #[inline]
    fn varint(&mut self, mut value: i128, last: core::ops::RangeInclusive<i128>) {
        while !last.contains(&value) {
            self.put(&[value as u8 | 0x80]);
            value >>= 7;
        }
        self.put(&[value as u8 & 0x7f]);
    }

    /// Appends a string, unless it would read back as another.
    pub fn text(&mut self, encoding: Encoding, framing: Framing, text: &str) -> Result<()> {
        let len = encoded_size(encoding, text)?;
        let unit = |value| (encoding.unit(value), encoding.unit_size());
        match framing {
            Framing::Open => self.put_text(encoding, text, len),
            Framing::Terminated(terminator) => {
                if has_unit(encoding, text, terminator) {
                    let found = format_args!("{:?} inside it", char::from(terminator));
                    return Err(Error::invalid("text without its terminator", found));
                }
                let (unit, size) = unit(terminator);
                self.put_text(encoding, text, len);
                self.put(&unit[..size]);
            }
            Framing::Padded(filler, room) => {
                let (unit, size) = unit(filler);
                let spare = room
                    .checked_sub(len as u64)
                    .filter(|spare| spare % size as u64 == 0);
                let too_long = || {
                    Error::invalid(
                        format_args!("text that fits in {}", Bytes(room)),
                        Bytes(len as u64),
                    )
                };
                let spare = spare.ok_or_else(too_long)?;
                let is_cut = match filler {
                    0 => has_unit(encoding, text, 0),
                    _ => last_unit(encoding, text) == Some(filler),
                };
                if is_cut {
                    let found = format_args!("{:?}", char::from(filler));
                    return Err(Error::invalid(
                        "text that its padding does not cut short",
                        found,
                    ));
                }
                self.put_text(encoding, text, len);
                let start = self.position();
                self.zeros(spare)?;
                let padding = self
                    .piece
                    .get_mut(start..self.piece.end())
                    .unwrap_or_default();
                padding
                    .chunks_exact_mut(size)
                    .for_each(|chunk| chunk.copy_from_slice(&unit[..size]));
            }
        }
        Ok(())
    }

    /// Appends one byte so many times.
    pub(crate) fn repeat(&mut self, byte: u8, count: u64) -> Result<()> {
        let start = self.position();
        self.zeros(count)?;
        self.piece
            .get_mut(start..self.piece.end())
            .unwrap_or_default()
            .fill(byte);
        Ok(())
    }

    /// Appends text that takes `len` bytes.
    #[inline]
    fn put_text(&mut self, encoding: Encoding, text: &str, len: usize) {
        match encoding {
            Encoding::Utf16(ByteOrder::Little) => text
                .encode_utf16()
                .for_each(|unit| self.put(&unit.to_le_bytes())),
            Encoding::Utf16(ByteOrder::Big) => text
                .encode_utf16()
                .for_each(|unit| self.put(&unit.to_be_bytes())),
            Encoding::Ascii | Encoding::Latin1 | Encoding::Utf8 | Encoding::RawUtf8
                if len == text.len() =>
            {
                self.put(text.as_bytes())
            }
            Encoding::Latin1 => text
                .chars()
                .for_each(|character| self.put(&[character as u8])),
            #[cfg(feature = "charsets")]
            Encoding::Legacy(charset) => text.chars().for_each(|character| {
                self.put(
                    charset
                        .encode(character, &mut [0; LONGEST])
                        .unwrap_or_default(),
                );
            }),
            _ => raw_bytes(text).for_each(|byte| self.put(&[byte])),
        }
    }

    /// Appends a `zeros(..)`.
    pub fn gap(&mut self, count: u64) -> Result<()> {
        if !cfg!(feature = "alloc") {
            return Err(Error::unsupported(
                "the feature `alloc`",
                "a `zeros(..)` without it",
            ));
        }
        self.zeros(count)?;
        self.piece.note_gap();
        Ok(())
    }
}

/// The number of bytes that a string takes, if the encoding has each of its characters.
#[inline]
fn encoded_size(encoding: Encoding, text: &str) -> Result<usize> {
    let below = |limit: char| match text.chars().find(|&character| character >= limit) {
        Some(character) => Err(Error::invalid(
            encoding.name(),
            format_args!("{character:?}"),
        )),
        None => Ok(text.chars().count()),
    };
    match encoding {
        Encoding::Utf8 => Ok(text.len()),
        Encoding::Utf16(_) => Ok(2 * text.encode_utf16().count()),
        _ if text.is_ascii() => Ok(text.len()),
        Encoding::Ascii => below('\u{80}'),
        Encoding::Latin1 => below('\u{100}'),
        Encoding::RawUtf8 => raw_size(text),
        #[cfg(feature = "charsets")]
        Encoding::Legacy(charset) => text.chars().try_fold(0, |size, character| {
            let own = charset
                .encode(character, &mut [0; LONGEST])
                .map(<[u8]>::len);
            let lacking = || Error::invalid(encoding.name(), format_args!("{character:?}"));
            Ok(size + own.ok_or_else(lacking)?)
        }),
    }
}

/// The bytes of raw UTF-8, in which some characters stand in for single bytes.
fn raw_bytes(text: &str) -> impl Iterator<Item = u8> {
    text.chars().flat_map(|character| {
        let (mut bytes, stand_in) = ([0; 4], stood_in_for(character));
        let size = character.encode_utf8(&mut bytes).len();
        bytes[0] = stand_in.unwrap_or(bytes[0]);
        bytes.into_iter().take(stand_in.map_or(size, |_| 1))
    })
}

/// The size of raw UTF-8, unless its stand-ins would be read back as a character.
fn raw_size(text: &str) -> Result<usize> {
    let mut size = text.len();
    for (index, character) in text
        .char_indices()
        .filter(|&(_, character)| stood_in_for(character).is_some())
    {
        let (mut ahead, mut len) = ([0; 4], 0);
        for byte in raw_bytes(&text[index..]).take(ahead.len()) {
            ahead[len] = byte;
            len += 1;
        }
        let written = Text {
            bytes: &ahead[..len],
            encoding: Encoding::RawUtf8,
            offset: 0,
        };
        if written.chars().next() != Some(character) {
            return Err(Error::invalid(
                "stand-ins for bytes that are not UTF-8",
                "some that spell a character",
            ));
        }
        size -= character.len_utf8() - 1;
    }
    Ok(size)
}

/// Whether the text has this code unit. In UTF-8, that can be a part of a character.
fn has_unit(encoding: Encoding, text: &str, unit: u8) -> bool {
    match encoding {
        Encoding::Latin1 | Encoding::Utf16(_) => text.contains(char::from(unit)),
        #[cfg(feature = "charsets")]
        Encoding::Legacy(_) => text.contains(char::from(unit)),
        Encoding::RawUtf8 if !unit.is_ascii() => raw_bytes(text).any(|byte| byte == unit),
        Encoding::Ascii | Encoding::Utf8 | Encoding::RawUtf8 => text.as_bytes().contains(&unit),
    }
}

fn last_unit(encoding: Encoding, text: &str) -> Option<u8> {
    let (index, last) = text.char_indices().next_back()?;
    match encoding {
        Encoding::Latin1 | Encoding::Utf16(_) => last.try_into().ok(),
        Encoding::RawUtf8 => raw_bytes(&text[index..]).last(),
        #[cfg(feature = "charsets")]
        Encoding::Legacy(charset) => charset.encode(last, &mut [0; LONGEST])?.last().copied(),
        Encoding::Ascii | Encoding::Utf8 => text.bytes().next_back(),
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use alloc::vec::Vec;

    use super::*;
    use crate::limits::Limits;

    #[test]
    fn an_array_of_varints_is_written_as_each_alone_would_be() {
        let values: Vec<u64> = (0..64)
            .map(|shift| u64::MAX >> shift)
            .chain([u64::MAX; 60])
            .collect();
        let written = |write: &dyn Fn(&mut Writer)| {
            let mut bytes = Vec::new();
            Writer::append_to(&mut bytes, Limits::new(), |w| {
                write(w);
                Ok(())
            })
            .unwrap();
            bytes
        };
        let alone = written(&|w| values.iter().for_each(|&value| w.uleb128(value)));
        assert_eq!(written(&|w| w.uleb128s(&values)), alone);
    }
}
