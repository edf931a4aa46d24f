//! The value of a checksum field, over bytes, some of which may count as zeros.

use core::fmt::{self, Display};
use core::ops::Range;

use super::digest::{Algorithm, Crc, Digest, Total};
use crate::digits::Digits;
use crate::endian::ByteOrder;
use crate::error::{Error, Hex, Result};
use crate::scalar::store_low_bytes;

/// The definition of a checksum field.
#[derive(Clone, Copy, Debug)]
pub struct Checksum {
    method: Method,
    pub(crate) size: usize,
    order: ByteOrder,
    addend: u64,
    is_negated: bool,
    seed: Option<u64>,
    is_optional: bool,
    is_advisory: bool,
    digits: Option<Digits>,
}

#[derive(Clone, Copy, Debug)]
enum Method {
    Named(Algorithm),
    Crc(&'static Crc),
    #[cfg(feature = "alloc")]
    Custom(Starter),
}

/// Starts an `extern checksum`.
#[cfg(feature = "alloc")]
pub type Starter = fn() -> alloc::boxed::Box<dyn super::digest::Summing>;

/// One of the things that a sum takes in, one after the other.
#[derive(Clone, Debug)]
pub enum Part<'p> {
    /// The input or output at these positions.
    Range(Range<usize>),
    /// These bytes.
    Bytes(&'p [u8]),
    /// A number in so many bytes, in the field's order.
    Number(u64, usize),
}

/// What a reader found in a checksum field: a number, or the bytes of a digest.
pub trait Stored: Copy {
    /// Passes if a file may have this where the writer would put `total`.
    fn compare(self, sum: Checksum, total: Total) -> Result<()>;
}

impl Stored for u64 {
    fn compare(self, sum: Checksum, total: Total) -> Result<()> {
        let computed = sum.field_value(total.number);
        // Ones' complement has two zeros, and the check of RFC 1071 passes with either in place of 0.
        let is_other_zero = matches!(sum.method, Method::Named(Algorithm::Internet))
            && (total.number, self) == (0, sum.field_value(0xffff));
        if computed == self || sum.is_advisory || is_other_zero || (sum.is_optional && self == 0) {
            return Ok(());
        }
        Err(Error::invalid(
            format_args!("the checksum {}", Hex(computed)),
            Hex(self),
        ))
    }
}

impl Stored for &[u8] {
    fn compare(self, sum: Checksum, total: Total) -> Result<()> {
        let computed = &total.bytes[..self.len().min(total.bytes.len())];
        if computed == self
            || sum.is_advisory
            || (sum.is_optional && self.iter().all(|&byte| byte == 0))
        {
            return Ok(());
        }
        Err(Error::invalid(
            format_args!("the digest {}", HexBytes(computed)),
            HexBytes(self),
        ))
    }
}

struct HexBytes<'a>(&'a [u8]);

impl Display for HexBytes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl Checksum {
    /// The plain sum, in a field of `size` bytes and this order.
    pub fn new(algorithm: Algorithm, size: usize, order: ByteOrder) -> Self {
        Self::by(Method::Named(algorithm), size, order)
    }

    /// The same for any CRC.
    pub fn crc(crc: &'static Crc, size: usize, order: ByteOrder) -> Self {
        Self::by(Method::Crc(crc), size, order)
    }

    /// The same for an `extern checksum`.
    #[cfg(feature = "alloc")]
    pub fn custom(start: Starter, size: usize, order: ByteOrder) -> Self {
        Self::by(Method::Custom(start), size, order)
    }

    fn by(method: Method, size: usize, order: ByteOrder) -> Self {
        Self {
            method,
            size,
            order,
            addend: 0,
            is_negated: false,
            seed: None,
            is_optional: false,
            is_advisory: false,
            digits: None,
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

    /// The same sum, for a field in which a reader accepts anything.
    #[must_use]
    pub fn advisory(self) -> Self {
        Self {
            is_advisory: true,
            ..self
        }
    }

    /// The sum that goes on from this one, or the hash with this seed.
    #[must_use]
    pub fn seeded(self, seed: u64) -> Self {
        Self {
            seed: Some(seed),
            ..self
        }
    }

    /// A field of zeros says that there is no sum, so a sum of zero is written as all ones.
    #[must_use]
    pub fn optional(self) -> Self {
        Self {
            is_optional: true,
            ..self
        }
    }

    /// The field is text, and has as many of the sum's last digits as fit.
    #[must_use]
    pub fn in_digits(self, digits: Digits) -> Self {
        Self {
            digits: Some(digits),
            ..self
        }
    }

    /// The field's value for these bytes.
    pub fn of(self, bytes: &[u8]) -> u64 {
        self.number(self.total(&[Part::Bytes(bytes)], &[], 0, &[]))
    }

    /// The field's value for a sum that is no digest.
    pub fn number(self, total: Total) -> u64 {
        self.field_value(total.number)
    }

    /// The sum of `parts`. Their ranges are in `data`, which is at position `start`, and the positions
    /// in `holes` are taken as zeros.
    pub(crate) fn total(
        self,
        parts: &[Part<'_>],
        data: &[u8],
        start: usize,
        holes: &[&[Range<usize>]],
    ) -> Total {
        let mut digest = self.digest();
        for part in parts {
            match part {
                Part::Range(range) => {
                    let own = range.start.wrapping_sub(start)..range.end.wrapping_sub(start);
                    add_masked(
                        &mut digest,
                        data.get(own).unwrap_or_default(),
                        range.start,
                        holes,
                    );
                }
                Part::Bytes(bytes) => digest.update(bytes),
                &Part::Number(number, size) => {
                    let bytes = &mut [0; 8][..size.min(8)];
                    store_low_bytes(number, bytes, self.order);
                    digest.update(bytes);
                }
            }
        }
        digest.finish()
    }

    pub(crate) fn digest(self) -> Digest {
        match self.method {
            Method::Named(algorithm) => Digest::new(algorithm, self.order, self.seed),
            Method::Crc(crc) => Digest::crc(crc, self.seed),
            #[cfg(feature = "alloc")]
            Method::Custom(start) => Digest::Custom(start()),
        }
    }

    /// Fills a field with a sum.
    pub fn store(self, total: Total, field: &mut [u8]) {
        if let Some(digits) = self.digits {
            return digits.fill(self.field_value(total.number), field);
        }
        match total.bytes.get(..field.len()).filter(|_| total.is_digest) {
            Some(bytes) => field.copy_from_slice(bytes),
            None => store_low_bytes(self.field_value(total.number), field, self.order),
        }
    }

    fn field_value(self, sum: u64) -> u64 {
        let signed = if self.is_negated {
            sum.wrapping_neg()
        } else {
            sum
        };
        if let Some(digits) = self.digits {
            return digits.last(self.addend.wrapping_add(signed), self.size);
        }
        let all = u64::MAX >> (64 - 8 * self.size.clamp(1, 8));
        match self.addend.wrapping_add(signed) & all {
            0 if self.is_optional => all,
            value => value,
        }
    }
}

/// Takes in `bytes`, which are at position `start`, with the positions in `holes` as zeros.
fn add_masked(digest: &mut Digest, bytes: &[u8], start: usize, holes: &[&[Range<usize>]]) {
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
}

#[cfg(test)]
mod tests {
    use super::Algorithm::*;
    use super::{ByteOrder, Checksum, Part};

    #[test]
    fn each_algorithm_gives_its_published_check_value() {
        let expected = [
            (Crc32, 0xcbf4_3926),
            (Crc32c, 0xe306_9283),
            (Crc16, 0xbb3d),
            (Crc16Xmodem, 0x31c3),
            (Adler32, 0x091e_01de),
            (ByteSum, 0x01dd),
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
    fn a_seeded_sum_goes_on_from_that_of_earlier_bytes() {
        let named = [Crc32, Adler32, ByteSum, Sum8, Sum16, Sum32, Internet, Xor8];
        let crcs = [
            crate::__crc!(16, 0x1021, 0x1d0f, false, false, 0),
            crate::__crc!(16, 0x1021, 0xffff, true, true, 0xffff),
            crate::__crc!(12, 0x80f, 0, false, true, 0),
        ];
        let named = named.map(|algorithm| Checksum::new(algorithm, 4, ByteOrder::Big));
        for sum in named
            .into_iter()
            .chain(crcs.map(|crc| Checksum::crc(crc, 4, ByteOrder::Big)))
        {
            assert_eq!(
                sum.seeded(sum.of(b"1234")).of(b"56789"),
                sum.of(b"123456789"),
                "{sum:?}"
            );
        }
    }

    #[test]
    fn holes_count_as_zeros_wherever_they_lie() {
        let sum = Checksum::new(Crc32, 4, ByteOrder::Little);
        let holes = [16..30, 12..14, 0..11, 13..15];
        let total = sum.total(&[Part::Range(10..18)], b"abcdefgh", 10, &[&holes]);
        assert_eq!(total.number, sum.of(b"\0b\0\0\0f\0\0"));
    }
}
