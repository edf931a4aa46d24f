//! Integers that take all the bytes of their region.

use crate::codes::Code;
use crate::endian::{ByteOrder, Endian};
use crate::error::{Error, Result};
use crate::math::fit;
use crate::read::Reader;
use crate::write::{Writer, output::Output};

/// `uint(..)` or `int(..)`: any number of bytes whose value has up to 64 bits. No bytes stand for zero.
#[derive(Clone, Copy, Debug)]
pub struct Filling {
    is_signed: bool,
    least: u64,
    order: ByteOrder,
}

impl Filling {
    /// A writer takes as few bytes as hold the value, and no fewer than `least`.
    pub fn new(is_signed: bool, least: u64, order: impl Endian) -> Self {
        let order = order.order();
        Self {
            is_signed,
            least,
            order,
        }
    }

    /// The least and the greatest value of so many bytes.
    fn bounds(self, bytes: u32) -> (i128, i128) {
        let count = 1 << (8 * bytes);
        let min = if self.is_signed { -count / 2 } else { 0 };
        (min, min + count - 1)
    }
}

impl Code for Filling {
    type Value = i128;

    fn read(self, r: &mut Reader<'_>) -> Result<i128> {
        let (start, bytes, (min, max)) = (r.position(), r.take_rest(), self.bounds(8));
        r.scan(bytes.len()).map_err(|error| error.at(start))?;
        let mut value = 0;
        for index in 0..bytes.len() {
            let byte = match self.order {
                ByteOrder::Big => bytes[index],
                ByteOrder::Little => bytes[bytes.len() - 1 - index],
            };
            value = match self.is_signed && index == 0 {
                true => byte.cast_signed().into(),
                false => value << 8 | i128::from(byte),
            };
            if !(min..=max).contains(&value) {
                return Err(
                    Error::invalid("a number of at most 64 bits", "a larger one").at(start),
                );
            }
        }
        Ok(value)
    }

    fn write(self, w: &mut Writer<impl Output>, value: i128) -> Result<()> {
        let (min, max) = self.bounds(8);
        let holds = |&bytes: &u32| (self.bounds(bytes).0..=self.bounds(bytes).1).contains(&value);
        let (all, size) = (
            fit::<i128>(value, min, max)?,
            (1..8).find(holds).unwrap_or(8),
        );
        let (spare, sign) = (self.least.saturating_sub(size.into()), (all >> 64) as u8);
        if self.order == ByteOrder::Big {
            w.repeat(sign, spare)?;
            w.put(&all.to_be_bytes()[16 - size as usize..]);
            return Ok(());
        }
        w.put(&all.to_le_bytes()[..size as usize]);
        w.repeat(sign, spare)
    }
}
