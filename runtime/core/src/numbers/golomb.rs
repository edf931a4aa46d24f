//! Exponential Golomb codes, as in H.264.

use crate::codes::Code;
use crate::endian::{ByteOrder, Endian};
use crate::error::{Error, Result};
use crate::math::narrow;
use crate::packing::mask;
use crate::read::Reader;
use crate::write::{Writer, output::Output};

/// Some zeros, a one, and as many bits again as there were zeros.
#[derive(Clone, Copy, Debug)]
pub struct ExpGolomb {
    is_signed: bool,
    order: ByteOrder,
}

impl ExpGolomb {
    /// The code of 0, 1, 2 and so on, in this order of bits.
    #[inline(always)]
    pub fn unsigned(order: impl Endian) -> Self {
        Self {
            is_signed: false,
            order: order.order(),
        }
    }

    /// The code of 0, 1, -1, 2, -2 and so on.
    #[inline(always)]
    pub fn signed(order: impl Endian) -> Self {
        Self {
            is_signed: true,
            ..Self::unsigned(order)
        }
    }
}

impl Code for ExpGolomb {
    type Value = i128;

    #[inline]
    fn read(self, r: &mut Reader<'_>) -> Result<i128> {
        let start = r.position();
        let too_large =
            || Error::invalid("an Exp-Golomb code of at most 64 bits", "a larger one").at(start);
        let mut zeros = 0;
        while r.take_bits(1, self.order)? == 0 {
            zeros += 1;
            if zeros > 64 {
                return Err(too_large());
            }
        }
        let rank = (1 << zeros) + i128::from(r.take_bits(zeros, self.order)?);
        let value = match (self.is_signed, rank % 2) {
            (false, _) => u64::try_from(rank - 1).map(i128::from),
            (true, 0) => i64::try_from(rank / 2).map(i128::from),
            (true, _) => i64::try_from(-rank / 2).map(i128::from),
        };
        value.map_err(|_| too_large())
    }

    #[inline]
    fn write(self, w: &mut Writer<impl Output>, value: i128) -> Result<()> {
        let rank = match self.is_signed {
            true => 2 * i128::from(narrow::<i64>(value)?).abs() + i128::from(value <= 0),
            false => i128::from(narrow::<u64>(value)?) + 1,
        };
        let zeros = rank.ilog2();
        w.put_bits(0, zeros, self.order);
        w.put_bits(1, 1, self.order);
        w.put_bits(rank as u64 & mask(zeros), zeros, self.order);
        Ok(())
    }
}
