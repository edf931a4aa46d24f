//! Reading and writing integers that are written out as text.

use crate::codes::Code;
use crate::digits::{Digits, spaces};
use crate::error::Result;
use crate::read::Reader;
use crate::write::{Writer, output::Output};

impl Code for Digits {
    type Value = i128;

    #[cfg_attr(not(debug_assertions), inline(always))]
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
            .and_then(|()| self.parse_few(text).map_or_else(|| self.parse(text), Ok))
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
