//! Integers that are written out as text.

use crate::error::{Error, Result};

/// An error shows this many bytes at most.
const MOST_SHOWN: usize = 32;

/// The digits of an integer of 64 bits, which fill their region.
#[derive(Clone, Copy, Debug)]
pub struct Digits {
    pub(crate) radix: u32,
    pub(crate) is_upper: bool,
    pub(crate) is_signed: bool,
    pub(crate) least: u64,
    pub(crate) filler: Option<u8>,
}

impl Digits {
    /// As few digits as can be, in a radix from 2 to 36.
    pub const fn radix(radix: u32) -> Self {
        Self {
            radix,
            is_upper: false,
            is_signed: false,
            least: 1,
            filler: None,
        }
    }

    /// The same, with letters in upper case.
    #[must_use]
    pub const fn upper(self) -> Self {
        Self {
            is_upper: true,
            ..self
        }
    }

    /// The same, which a `-` may come before.
    #[must_use]
    pub const fn signed(self) -> Self {
        Self {
            is_signed: true,
            ..self
        }
    }

    /// The same, with zeros on the left up to so many bytes.
    #[must_use]
    pub const fn filling(self, least: u64) -> Self {
        Self { least, ..self }
    }

    /// The same, which this byte ends before the region does.
    #[must_use]
    pub const fn before(self, filler: u8) -> Self {
        Self {
            filler: Some(filler),
            ..self
        }
    }

    /// The value of digits that are too few to overflow, and have nothing around them.
    #[inline(always)]
    pub(crate) fn parse_few(self, text: &[u8]) -> Option<i128> {
        let mut digits = text
            .iter()
            .map(|&byte| char::from(byte).to_digit(self.radix));
        let is_few = (1..=12).contains(&text.len());
        let add = |value: u64, digit: Option<u32>| {
            Some(value * u64::from(self.radix) + u64::from(digit?))
        };
        is_few.then(|| digits.try_fold(0, add))?.map(i128::from)
    }

    /// The value of some digits. Spaces may be around them, and letters have either case.
    pub(crate) fn parse(self, text: &[u8]) -> Result<i128> {
        let wrong = |expected| {
            let (shown, more) = text.split_at(text.len().min(MOST_SHOWN));
            let more = if more.is_empty() { "" } else { "..." };
            Error::invalid(
                format_args!("{expected} in base {}", self.radix),
                format_args!("\"{}{more}\"", shown.escape_ascii()),
            )
        };
        let end = text
            .iter()
            .rposition(|&byte| byte != b' ')
            .map_or(0, |last| last + 1);
        let trimmed = &text[spaces(&text[..end])..end];
        let (sign, digits) = match trimmed {
            [b'-', digits @ ..] if self.is_signed => (-1, digits),
            digits => (1, digits),
        };
        let (min, max) = self.bounds();
        let mut value = 0;
        for &byte in digits {
            let digit = char::from(byte)
                .to_digit(self.radix)
                .ok_or_else(|| wrong("digits"))?;
            value = value * i128::from(self.radix) + sign * i128::from(digit);
            if !(min..=max).contains(&value) {
                return Err(wrong("a number of at most 64 bits"));
            }
        }
        if digits.is_empty() {
            Err(wrong("digits"))
        } else {
            Ok(value)
        }
    }

    /// The last `count` digits of a number.
    pub(crate) fn last(self, value: u64, count: usize) -> u64 {
        u64::from(self.radix)
            .checked_pow(count as u32)
            .map_or(value, |limit| value % limit)
    }

    /// Writes a number that fits over all of `field`.
    pub(crate) fn fill(self, mut value: u64, field: &mut [u8]) {
        let radix = u64::from(self.radix);
        let needed = value.checked_ilog(radix).unwrap_or(0) as usize + 1;
        let (digits, rest) = field.split_at_mut(needed.max(self.least as usize).min(field.len()));
        rest.fill(self.filler.unwrap_or(0));
        for byte in digits.iter_mut().rev() {
            let digit = char::from_digit((value % radix) as u32, self.radix).unwrap_or('0') as u8;
            (*byte, value) = (
                if self.is_upper {
                    digit.to_ascii_uppercase()
                } else {
                    digit
                },
                value / radix,
            );
        }
    }

    pub(crate) fn bounds(self) -> (i128, i128) {
        match self.is_signed {
            true => (i64::MIN.into(), i64::MAX.into()),
            false => (0, u64::MAX.into()),
        }
    }
}

/// The number of spaces that some text starts with.
#[inline]
pub(crate) fn spaces(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| byte == b' ').count()
}
