//! Writing varints, strings and gaps.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::{Sink, Writer};
use crate::error::Bytes;
use crate::text::{Encoding, Framing, Text, stood_in_for};
use crate::{ByteOrder, Error, Result};

/// For generated code and the executor.
#[doc(hidden)]
impl Writer {
    /// Appends the shortest unsigned LEB128 form of a number.
    #[inline]
    pub fn uleb128(&mut self, value: u64) {
        self.varint(value.into(), 0..=127);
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
        let bytes = encode(encoding, text)?;
        let unit = |value| (encoding.unit(value), encoding.unit_size());
        match framing {
            Framing::Open => self.put(&bytes),
            Framing::Terminated(terminator) => {
                if encoding.find(&bytes, terminator).is_some() {
                    let found = format_args!("{:?} inside it", char::from(terminator));
                    return Err(Error::invalid("text without its terminator", found));
                }
                let (unit, size) = unit(terminator);
                self.put(&bytes);
                self.put(&unit[..size]);
            }
            Framing::Padded(filler, room) => {
                let (unit, size) = unit(filler);
                let spare = room
                    .checked_sub(bytes.len() as u64)
                    .filter(|spare| spare % size as u64 == 0);
                let too_long = || {
                    Error::invalid(
                        format_args!("text that fits in {}", Bytes(room)),
                        Bytes(bytes.len() as u64),
                    )
                };
                let spare = spare.ok_or_else(too_long)?;
                if encoding.unpad(&bytes, filler).len() != bytes.len() {
                    let found = format_args!("{:?}", char::from(filler));
                    return Err(Error::invalid(
                        "text that its padding does not cut short",
                        found,
                    ));
                }
                self.put(&bytes);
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

    /// Appends a `zeros(..)`.
    pub fn gap(&mut self, count: u64) -> Result<()> {
        self.zeros(count)?;
        self.piece.gap_ends.push(self.position());
        Ok(())
    }
}

fn encode(encoding: Encoding, text: &str) -> Result<Cow<'_, [u8]>> {
    let outside = |character: char| Error::invalid(encoding.name(), format_args!("{character:?}"));
    match encoding {
        Encoding::Utf8 => Ok(text.as_bytes().into()),
        Encoding::RawUtf8
            if !text
                .chars()
                .any(|character| stood_in_for(character).is_some()) =>
        {
            Ok(text.as_bytes().into())
        }
        Encoding::RawUtf8 => encode_stand_ins(text).map(Cow::Owned),
        Encoding::Ascii => match text.chars().find(|character| !character.is_ascii()) {
            Some(character) => Err(outside(character)),
            None => Ok(text.as_bytes().into()),
        },
        Encoding::Latin1 => text
            .chars()
            .map(|character| u8::try_from(character).map_err(|_| outside(character)))
            .collect(),
        Encoding::Utf16(ByteOrder::Little) => {
            Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect())
        }
        Encoding::Utf16(ByteOrder::Big) => {
            Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect())
        }
    }
}

/// Raw UTF-8 that has characters which stand in for bytes.
fn encode_stand_ins(text: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match stood_in_for(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    let written = Text {
        bytes: &bytes,
        encoding: Encoding::RawUtf8,
        offset: 0,
    };
    if written != text {
        return Err(Error::invalid(
            "stand-ins for bytes that are not UTF-8",
            "some that spell a character",
        ));
    }
    Ok(bytes)
}
