//! Integers that are written out as text.

use crate::codes::Code;
use crate::error::{Error, Result};
use crate::read::Reader;
use crate::write::{Writer, output::Output};

/// An error shows this many bytes at most.
const MOST_SHOWN: usize = 32;

/// The digits of an integer of 64 bits, which fill their region.
#[derive(Clone, Copy, Debug)]
pub struct Digits {
    radix: u32,
    is_upper: bool,
    is_signed: bool,
    least: u64,
    filler: Option<u8>,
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

    /// The value of some digits. Spaces may be around them, and letters have either case.
    fn parse(self, text: &[u8]) -> Result<i128> {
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

    fn bounds(self) -> (i128, i128) {
        match self.is_signed {
            true => (i64::MIN.into(), i64::MAX.into()),
            false => (0, u64::MAX.into()),
        }
    }
}

impl Code for Digits {
    type Value = i128;

    #[inline]
    fn read(self, r: &mut Reader<'_>) -> Result<i128> {
        let (start, ahead) = (r.position(), r.peek());
        let indent = spaces(ahead);
        let text = match self
            .filler
            .and_then(|filler| ahead[indent..].iter().position(|&byte| byte == filler))
        {
            Some(length) => r.advance(indent + length),
            None => r.take_rest(),
        };
        r.scan(text.len())
            .and_then(|()| self.parse(text))
            .map_err(|error| error.at(start))
    }

    fn write(self, w: &mut Writer<impl Output>, value: i128) -> Result<()> {
        let (min, max) = self.bounds();
        let mut left = crate::math::fit::<i128>(value, min, max)?.unsigned_abs() as u64;
        let (mut digits, mut first) = ([0; 64], 64);
        while left > 0 || first == digits.len() {
            let digit = char::from_digit((left % u64::from(self.radix)) as u32, self.radix)
                .unwrap_or('0') as u8;
            first -= 1;
            digits[first] = if self.is_upper {
                digit.to_ascii_uppercase()
            } else {
                digit
            };
            left /= u64::from(self.radix);
        }
        let (sign, digits) = (&b"-"[..usize::from(value < 0)], &digits[first..]);
        w.put(sign);
        w.repeat(
            b'0',
            self.least
                .saturating_sub((sign.len() + digits.len()) as u64),
        )?;
        w.put(digits);
        Ok(())
    }
}

/// The number of spaces that some text starts with.
fn spaces(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| byte == b' ').count()
}
