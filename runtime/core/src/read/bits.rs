//! Reading at any bit. A byte that is read in part still counts as ahead, so positions round down.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::Reader;
#[cfg(feature = "alloc")]
use super::arrays::Count;
use crate::endian::ByteOrder;
use crate::error::Result;
use crate::packing::extract;
use crate::packing::inside_byte;
#[cfg(feature = "alloc")]
use crate::packing::{Bits, Holder};

/// A number that is read from shifted bytes has at most this many.
const MOST_SHIFTED: usize = 32;

/// For generated code and the executor.
#[doc(hidden)]
impl Reader<'_> {
    /// How many bits of the byte at the position are read.
    #[inline(always)]
    pub fn bit(&self) -> u8 {
        self.bit
    }

    /// The end of the last byte that is read, in whole or in part.
    #[inline(always)]
    pub fn reach(&self) -> usize {
        self.position() + usize::from(self.bit > 0)
    }

    /// Takes up to 64 bits.
    #[inline(always)]
    pub fn take_bits(&mut self, width: u32, order: ByteOrder) -> Result<u64> {
        let at = usize::from(self.bit);
        let touched = (at + width as usize).div_ceil(8);
        if touched > self.rest.len() {
            return Err(self.short(0, touched as u64));
        }
        let bits = extract(self.rest, at, width, order);
        self.pass_bits(width as usize);
        Ok(bits)
    }

    /// Moves past bits that are there.
    #[inline(always)]
    pub(crate) fn pass_bits(&mut self, count: usize) {
        let end = usize::from(self.bit) + count;
        self.advance(end / 8);
        self.bit = (end % 8) as u8;
    }

    /// Runs `read` on the bytes that the next bits make.
    pub(crate) fn shifted<T>(
        &mut self,
        order: ByteOrder,
        read: impl FnOnce(&mut Reader<'_>) -> Result<T>,
    ) -> Result<T> {
        if self.bit == 0 {
            return read(self);
        }
        let mut bytes = [0; MOST_SHIFTED];
        let bytes = &mut bytes[..MOST_SHIFTED.min(self.rest.len().saturating_sub(1))];
        for (index, byte) in bytes.iter_mut().enumerate() {
            *byte = extract(self.rest, 8 * index + usize::from(self.bit), 8, order) as u8;
        }
        let mut inner = Reader {
            is_bounded: self.is_bounded,
            is_awaiting: self.is_awaiting,
            ..Reader::new(bytes, crate::limits::Limits::new())
        };
        let value = read(&mut inner).map_err(|error| error.shifted(self.position() as u64))?;
        self.advance(inner.position());
        Ok(value)
    }

    /// Fails unless the position is at the start of a byte.
    #[inline(always)]
    pub(crate) fn expect_whole_bytes(&self) -> Result<()> {
        match self.bit {
            0 => Ok(()),
            bit => Err(inside_byte(bit).at(self.position())),
        }
    }

    /// Reads an array of integers of one width.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub fn bit_vec<T: Holder>(&mut self, count: Count, weight: u64, bits: Bits) -> Result<Vec<T>> {
        let width = bits.width.max(1) as usize;
        let room = (8 * self.rest.len() as u64).saturating_sub(self.bit.into());
        let wanted = match count {
            Count::Exactly(count) => count,
            Count::ToEnd => room.div_ceil(width as u64),
        };
        let mut paid = self.clone();
        let length = usize::try_from(wanted)
            .ok()
            .filter(|_| wanted <= room / width as u64);
        let Some(length) = length.filter(|_| paid.spend(wanted.saturating_mul(weight)).is_ok())
        else {
            return self.bit_by_bit(count, weight, bits);
        };
        self.budget = paid.budget;
        if count == Count::ToEnd {
            self.note_end();
        }
        // Eight elements are whole bytes, in which each has a constant place.
        let blocks = if self.bit == 0 { length / 8 } else { 0 };
        let mut elements = alloc::vec![T::holding(0); length];
        let (whole, last) = elements.split_at_mut(8 * blocks);
        let chunks = self.advance(blocks * width).chunks_exact(width);
        for (eight, block) in whole.as_chunks_mut::<8>().0.iter_mut().zip(chunks) {
            *eight = [
                bits.get(block, 0),
                bits.get(block, width),
                bits.get(block, 2 * width),
                bits.get(block, 3 * width),
                bits.get(block, 4 * width),
                bits.get(block, 5 * width),
                bits.get(block, 6 * width),
                bits.get(block, 7 * width),
            ];
        }
        for element in last {
            *element = bits.get(self.rest, self.bit.into());
            self.pass_bits(width);
        }
        Ok(elements)
    }

    /// The slow way, in which an error gets its element.
    #[cfg(feature = "alloc")]
    #[cold]
    fn bit_by_bit<T: Holder>(&mut self, count: Count, weight: u64, bits: Bits) -> Result<Vec<T>> {
        self.vec(count, u64::from(bits.width / 8), weight, |r| {
            Ok(T::holding(
                bits.value_of(r.take_bits(bits.width, bits.order)?),
            ))
        })
    }
}
