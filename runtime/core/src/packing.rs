//! Integers at any bit of some bytes.
//!
//! The order of bits is a [`ByteOrder`] too: `Big` takes them from the most significant end of each byte.

use crate::endian::{ByteOrder, Endian};
use crate::error::{Error, Result};

/// The number whose low `width` bits are ones.
#[inline(always)]
pub(crate) fn mask(width: u32) -> u64 {
    u64::MAX.unbounded_shr(64 - width)
}

/// The `width` bits that follow the first `at` of `bytes`, which must have them. There are at most 64.
#[inline(always)]
pub(crate) fn extract(bytes: &[u8], at: usize, width: u32, order: ByteOrder) -> u64 {
    let (bytes, shift) = (&bytes[at / 8..], (at % 8) as u32);
    let end = shift + width;
    let append = |number: u128, &byte: &u8| number << 8 | u128::from(byte);
    // A few bytes make one load.
    let bits = match (&bytes[..end.div_ceil(8) as usize], order) {
        (&[a, b], ByteOrder::Big) => u64::from(u16::from_be_bytes([a, b]) >> (16 - end)),
        (&[a, b], ByteOrder::Little) => u64::from(u16::from_le_bytes([a, b]) >> shift),
        (touched, ByteOrder::Big) => {
            (touched.iter().fold(0, append) >> (end.wrapping_neg() % 8)) as u64
        }
        (touched, ByteOrder::Little) => (touched.iter().rev().fold(0, append) >> shift) as u64,
    };
    bits & mask(width)
}

/// The bytes that have `bits` after their first `shift` bits, and zeros elsewhere.
#[inline(always)]
pub(crate) fn spread(bits: u64, shift: u32, width: u32, order: ByteOrder) -> [u8; 16] {
    match order {
        ByteOrder::Big => u128::from(bits)
            .unbounded_shl(128 - shift - width)
            .to_be_bytes(),
        ByteOrder::Little => (u128::from(bits) << shift).to_le_bytes(),
    }
}

/// Puts `bits` where [`extract`] finds them, in bytes that have zeros there.
#[inline(always)]
pub(crate) fn insert(bytes: &mut [u8], at: usize, width: u32, order: ByteOrder, bits: u64) {
    let shift = (at % 8) as u32;
    let touched = &mut bytes[at / 8..][..(shift + width).div_ceil(8) as usize];
    for (byte, new) in touched.iter_mut().zip(spread(bits, shift, width, order)) {
        *byte |= new;
    }
}

/// Puts eight values, which fit, at the start of `room`. It fills whole words, and so needs eight bytes to spare.
#[inline(always)]
pub(crate) fn pack(values: &[impl Holder; 8], bits: Bits, room: &mut [u8]) {
    let (Bits { width, order, .. }, mut words) = (bits, [0; 9]);
    for (index, value) in (0..).zip(values) {
        let (word, shift) = ((index * width / 64) as usize, index * width % 64);
        let value = match bits.is_signed {
            true => bits.cut(value.held()).0,
            false => bits.swap(value.held() as u64),
        };
        let (own, next) = match order {
            ByteOrder::Big => {
                let top = value.unbounded_shl(64 - width);
                (top >> shift, top.unbounded_shl(64 - shift))
            }
            ByteOrder::Little => (value << shift, value.unbounded_shr(64 - shift)),
        };
        words[word] |= own;
        words[word + 1] |= next;
    }
    for (bytes, word) in room.as_chunks_mut().0.iter_mut().zip(words) {
        *bytes = match order {
            ByteOrder::Big => word.to_be_bytes(),
            ByteOrder::Little => word.to_le_bytes(),
        };
    }
}

/// An integer of up to 64 bits, which may start at any bit.
#[derive(Clone, Copy, Debug)]
pub struct Bits {
    pub(crate) width: u32,
    pub(crate) is_signed: bool,
    pub(crate) order: ByteOrder,
    /// It is whole bytes, whose order is not that of the bits.
    is_swapped: bool,
}

impl Bits {
    /// One of at most 64 bits, in this order.
    #[inline(always)]
    pub fn unsigned(width: u8, order: impl Endian) -> Self {
        Self {
            width: width.min(64).into(),
            is_signed: false,
            order: order.order(),
            is_swapped: false,
        }
    }

    /// The same in two's complement.
    #[inline(always)]
    pub fn signed(width: u8, order: impl Endian) -> Self {
        Self {
            is_signed: true,
            ..Self::unsigned(width, order)
        }
    }

    /// The same with its bytes in this order, if it is whole bytes.
    #[inline(always)]
    #[must_use]
    pub fn bytes_in(self, order: impl Endian) -> Self {
        let is_swapped =
            self.width > 8 && self.width.is_multiple_of(8) && order.order() != self.order;
        Self { is_swapped, ..self }
    }

    /// Its value after the first `at` bits of a run.
    #[inline(always)]
    pub fn get<T: Holder>(self, run: &[u8], at: usize) -> T {
        T::holding(self.value_of(extract(run, at, self.width, self.order)))
    }

    /// Puts a value after the first `at` bits of a run, which has zeros there.
    #[inline(always)]
    pub fn set<T: Holder>(self, run: &mut [u8], at: usize, value: T) -> Result<()> {
        insert(run, at, self.width, self.order, self.bits_of(value.held())?);
        Ok(())
    }

    #[inline(always)]
    fn swap(self, bits: u64) -> u64 {
        match self.is_swapped {
            true => bits.swap_bytes() >> (64 - self.width),
            false => bits,
        }
    }

    /// The value that these bits stand for.
    #[inline(always)]
    pub(crate) fn value_of(self, bits: u64) -> i128 {
        let (bits, spare) = (self.swap(bits), 64 - self.width);
        match self.is_signed {
            true => bits
                .unbounded_shl(spare)
                .cast_signed()
                .unbounded_shr(spare)
                .into(),
            false => bits.into(),
        }
    }

    /// The low bits of a value, and whether they are all of it.
    #[inline(always)]
    pub(crate) fn cut(self, value: i128) -> (u64, bool) {
        let bits = self.swap(value as u64 & mask(self.width));
        (bits, self.value_of(bits) == value)
    }

    /// The bits that stand for a value.
    #[inline(always)]
    pub(crate) fn bits_of(self, value: i128) -> Result<u64> {
        match self.cut(value) {
            (bits, true) => Ok(bits),
            (_, false) => Err(too_wide(value, self.width)),
        }
    }
}

#[cold]
fn too_wide(value: i128, width: u32) -> Error {
    let unit = if width == 1 { "bit" } else { "bits" };
    Error::invalid(format_args!("a value that fits in {width} {unit}"), value)
}

/// The error for a value that ends after so many bits of a byte.
#[cold]
pub(crate) fn inside_byte(bit: u8) -> Error {
    Error::invalid(
        "whole bytes",
        format_args!("{bit} of the 8 bits of the last"),
    )
}

/// What holds a number in Rust. That of a float is its bits.
pub trait Holder: Copy {
    /// The value for a number that it is known to hold.
    fn holding(number: i128) -> Self;

    /// The number.
    fn held(self) -> i128;
}

macro_rules! holders {
    ($($ty:ty: |$number:ident| $holding:expr, |$this:ident| $held:expr;)*) => {$(
        impl Holder for $ty {
            #[inline(always)]
            fn holding($number: i128) -> Self {
                $holding
            }

            #[inline(always)]
            fn held($this) -> i128 {
                $held
            }
        }
    )*};
    ($($int:ty)*) => {
        holders!($($int: |number| number as $int, |self| self.into();)*);
    };
}

holders!(u8 u16 u32 u64 i8 i16 i32 i64);
holders! {
    i128: |number| number, |self| self;
    f32: |number| Self::from_bits(number as u32), |self| self.to_bits().into();
    f64: |number| Self::from_bits(number as u64), |self| self.to_bits().into();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_values_are_packed_as_each_alone_would_be() {
        let orders = [ByteOrder::Big, ByteOrder::Little];
        for (width, order) in (1..=64).flat_map(|width| orders.map(|order| (width, order))) {
            let kinds = [Bits::unsigned(width, order), Bits::signed(width, order)];
            for bits in kinds
                .into_iter()
                .flat_map(|bits| orders.map(|bytes| bits.bytes_in(bytes)))
            {
                let noise = |index: usize| 0x9e37_79b9_7f4a_7c15_u64.wrapping_mul(index as u64 + 1);
                let values: [i128; 8] =
                    core::array::from_fn(|index| bits.value_of(noise(index) & mask(bits.width)));
                let (mut together, mut alone, width) = ([0; 72], [0; 72], usize::from(width));
                pack(&values, bits, &mut together[..width + 8]);
                for (index, value) in values.into_iter().enumerate() {
                    bits.set(&mut alone, index * width, value).unwrap();
                }
                assert_eq!(together, alone, "{bits:?}");
            }
        }
    }
}
