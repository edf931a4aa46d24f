//! The value of a checksum field, over bytes, some of which may count as zeros.

use core::ops::Range;

use super::{Adler32, Checksum as _, Crc16, Crc16Xmodem, Crc32, Crc32c, Words, Xor8};
use crate::endian::ByteOrder;
use crate::error::{Error, Hex, Result};

crate::table::table! {
    /// A way to sum bytes. `docs/language.md` defines each.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[allow(missing_docs, reason = "the names are those of the spec language")]
    pub enum Algorithm {
        Crc32,
        Crc32c,
        Crc16,
        Crc16Xmodem,
        Adler32,
        Internet,
        Sum8,
        Sum16,
        Sum32,
        Xor8,
    }
}

/// The definition of a checksum field.
#[derive(Clone, Copy, Debug)]
pub struct Checksum {
    algorithm: Algorithm,
    pub(crate) size: usize,
    pub(crate) order: ByteOrder,
    addend: u64,
    is_negated: bool,
}

impl Checksum {
    /// The plain sum, in a field of `size` bytes and this order.
    pub fn new(algorithm: Algorithm, size: usize, order: ByteOrder) -> Self {
        Self {
            algorithm,
            size,
            order,
            addend: 0,
            is_negated: false,
        }
    }

    /// `addend + sum`
    #[must_use]
    pub fn added_to(self, addend: u64) -> Self {
        Self {
            addend,
            is_negated: false,
            ..self
        }
    }

    /// `addend - sum`
    #[must_use]
    pub fn taken_from(self, addend: u64) -> Self {
        Self {
            addend,
            is_negated: true,
            ..self
        }
    }

    /// The field's value for these bytes.
    pub fn of(self, bytes: &[u8]) -> u64 {
        self.of_masked(bytes, 0, &[])
    }

    /// The field's value for `bytes`, which are at position `start`, with the positions in `holes`
    /// taken as zeros.
    pub(crate) fn of_masked(self, bytes: &[u8], start: usize, holes: &[&[Range<usize>]]) -> u64 {
        let mut digest = self.digest();
        let (mut done, end) = (start, start + bytes.len());
        while done < end {
            let holes = holes.iter().copied().flatten();
            let ahead = holes.filter(|hole| hole.end > done && !hole.is_empty());
            let hole = ahead
                .min_by_key(|hole| hole.start)
                .map_or(end..end, Range::clone);
            let zeros = hole.start.clamp(done, end)..hole.end.min(end);
            digest.update(&bytes[done - start..zeros.start - start]);
            zeros.clone().for_each(|_| digest.update(&[0]));
            done = zeros.end;
        }
        self.finish(digest)
    }

    pub(crate) fn digest(self) -> Digest {
        let words = |size| Digest::Words(Words::new(size, self.order));
        match self.algorithm {
            Algorithm::Crc32 => Digest::Crc32(Crc32::default()),
            Algorithm::Crc32c => Digest::Crc32c(Crc32c::default()),
            Algorithm::Crc16 => Digest::Crc16(Crc16::default()),
            Algorithm::Crc16Xmodem => Digest::Crc16Xmodem(Crc16Xmodem::default()),
            Algorithm::Adler32 => Digest::Adler32(Adler32::default()),
            Algorithm::Sum8 => words(1),
            Algorithm::Sum16 | Algorithm::Internet => words(2),
            Algorithm::Sum32 => words(4),
            Algorithm::Xor8 => Digest::Xor8(Xor8::default()),
        }
    }

    /// Passes if a file may have `stored` where the writer would put `computed`.
    pub fn compare(self, computed: u64, stored: u64) -> Result<()> {
        // Ones' complement has two zeros, and the check of RFC 1071 passes with either in place of 0.
        let is_other_zero = self.algorithm == Algorithm::Internet
            && (computed, stored) == (self.field_value(0), self.field_value(0xffff));
        if computed == stored || is_other_zero {
            return Ok(());
        }
        Err(Error::invalid(
            format_args!("the checksum {}", Hex(computed)),
            Hex(stored),
        ))
    }

    pub(crate) fn finish(self, digest: Digest) -> u64 {
        let sum: u64 = match digest {
            Digest::Crc32(sum) => sum.finish().into(),
            Digest::Crc32c(sum) => sum.finish().into(),
            Digest::Crc16(sum) => sum.finish().into(),
            Digest::Crc16Xmodem(sum) => sum.finish().into(),
            Digest::Adler32(sum) => sum.finish().into(),
            Digest::Xor8(sum) => sum.finish().into(),
            Digest::Words(sum) if self.algorithm == Algorithm::Internet => {
                sum.ones_complement().into()
            }
            Digest::Words(sum) => low_bytes(sum.total, sum.size),
        };
        self.field_value(sum)
    }

    fn field_value(self, sum: u64) -> u64 {
        let signed = if self.is_negated {
            sum.wrapping_neg()
        } else {
            sum
        };
        low_bytes(self.addend.wrapping_add(signed), self.size)
    }
}

fn low_bytes(value: u64, bytes: usize) -> u64 {
    value & (u64::MAX >> (64 - 8 * bytes.clamp(1, 8)))
}

/// A sum in progress.
pub(crate) enum Digest {
    Crc32(Crc32),
    Crc32c(Crc32c),
    Crc16(Crc16),
    Crc16Xmodem(Crc16Xmodem),
    Adler32(Adler32),
    Xor8(Xor8),
    Words(Words),
}

impl Digest {
    pub(crate) fn update(&mut self, bytes: &[u8]) {
        match self {
            Self::Crc32(sum) => sum.update(bytes),
            Self::Crc32c(sum) => sum.update(bytes),
            Self::Crc16(sum) => sum.update(bytes),
            Self::Crc16Xmodem(sum) => sum.update(bytes),
            Self::Adler32(sum) => sum.update(bytes),
            Self::Xor8(sum) => sum.update(bytes),
            Self::Words(sum) => sum.add(bytes),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Algorithm::*;
    use super::{ByteOrder, Checksum};

    #[test]
    fn each_algorithm_gives_its_published_check_value() {
        let expected = [
            (Crc32, 0xcbf4_3926),
            (Crc32c, 0xe306_9283),
            (Crc16, 0xbb3d),
            (Crc16Xmodem, 0x31c3),
            (Adler32, 0x091e_01de),
            (Sum8, 0xdd),
            (Sum16, 0x09d4),
            (Sum32, 0x9f68_6a6c),
            (Internet, 0xf62a),
            (Xor8, 0x31),
        ];
        for (algorithm, value) in expected {
            let sum = Checksum::new(algorithm, 4, ByteOrder::Big).of(b"123456789");
            assert_eq!(sum, value, "{algorithm:?}");
        }
    }

    #[test]
    fn holes_count_as_zeros_wherever_they_lie() {
        let sum = Checksum::new(Crc32, 4, ByteOrder::Little);
        let holes = [16..30, 12..14, 0..11, 13..15];
        assert_eq!(
            sum.of_masked(b"abcdefgh", 10, &[&holes]),
            sum.of(b"\0b\0\0\0f\0\0")
        );
    }
}
