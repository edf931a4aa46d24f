//! Values that are stored as some other unsigned integer.

use crate::codes::Code;
use crate::error::{Error, Result};
use crate::read::Reader;
use crate::write::{Writer, output::Output};

crate::table::table! {
    /// How an unsigned integer stands for a value. That of a float is the bits of its `f32`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Mapping {
        /// 0, 1, 2, 3 stand for 0, -1, 1, -2.
        Zigzag,
        /// Each four bits are a decimal digit.
        Bcd,
        /// IEEE 754 with 16 bits.
        F16,
        /// The upper half of an `f32`.
        Bf16,
    }
}

impl Mapping {
    /// The value that is stored as `raw`.
    #[inline(always)]
    pub fn decode(self, raw: u64) -> Result<i128> {
        Ok(match self {
            Self::Zigzag => ((raw >> 1).cast_signed() ^ -(raw & 1).cast_signed()).into(),
            Self::Bcd => {
                let mut digits = (0..16).rev().map(|index| raw >> (4 * index) & 15);
                let value =
                    digits.try_fold(0, |value, digit| (digit < 10).then(|| 10 * value + digit));
                value
                    .ok_or_else(|| {
                        Error::invalid("decimal digits in four bits each", format_args!("{raw:#x}"))
                    })?
                    .into()
            }
            Self::F16 => widen(raw as u16).into(),
            Self::Bf16 => (raw << 16).into(),
        })
    }

    /// What a value is stored as, if anything is.
    #[inline(always)]
    pub fn encode(self, value: i128) -> Option<u64> {
        match self {
            Self::Zigzag => i64::try_from(value)
                .ok()
                .map(|value| (value << 1 ^ value >> 63).cast_unsigned()),
            Self::Bcd => {
                let value = u64::try_from(value)
                    .ok()
                    .filter(|&value| value < 10u64.pow(16))?;
                Some(
                    (0..16)
                        .map(|index| (value / 10u64.pow(index) % 10) << (4 * index))
                        .sum(),
                )
            }
            Self::F16 | Self::Bf16 => {
                let raw = self.round(u32::try_from(value).ok()?).into();
                (self.decode(raw).ok() == Some(value)).then_some(raw)
            }
        }
    }

    /// The float of this mapping that is nearest to `value`, unless that is past its largest.
    pub fn nearest(self, value: f32) -> Option<f32> {
        let nearest = f32::from_bits(self.decode(self.round(value.to_bits()).into()).ok()? as u32);
        (nearest.is_finite() == value.is_finite()).then_some(nearest)
    }

    /// The 16 bits of the float that is nearest to an `f32`. A tie goes to the even one.
    fn round(self, bits: u32) -> u16 {
        let (sign, size) = ((bits >> 16) as u16 & 0x8000, bits & 0x7fff_ffff);
        let cut = |size: u32, shift: u32| {
            ((size + (1 << (shift - 1)) - 1 + (size >> shift & 1)) >> shift) as u16
        };
        sign | match (self, size) {
            (Self::Bf16, 0x7f80_0001..) => ((size >> 16) as u16).max(0x7f81),
            (Self::Bf16, _) => cut(size, 16),
            (_, 0x7f80_0001..) => (0x7c00 | (size >> 13) as u16 & 0x3ff).max(0x7c01),
            (_, 0x4780_0000..) => 0x7c00,
            (_, 0x3880_0000..) => cut(size - 0x3800_0000, 13),
            (_, 0x3300_0000..) => cut(size & 0x7f_ffff | 0x80_0000, 126 - (size >> 23)),
            _ => 0,
        }
    }

    #[cold]
    fn lacks(self, value: i128) -> Error {
        let float = f32::from_bits(value as u32);
        let name = match self {
            Self::Zigzag | Self::Bcd => {
                return Error::invalid("a value that its type can store", value);
            }
            Self::F16 => "f16",
            Self::Bf16 => "bf16",
        };
        match self.nearest(float) {
            Some(nearest) => Error::invalid(
                format_args!("a value of `{name}`, such as {nearest:?}"),
                format_args!("{float:?}"),
            ),
            None => Error::invalid(
                format_args!("a value in the range of `{name}`"),
                format_args!("{float:?}"),
            ),
        }
    }
}

/// The bits of the `f32` that equals an `f16`. A NaN keeps its payload.
#[inline(always)]
fn widen(half: u16) -> u32 {
    let (sign, size) = (u32::from(half & 0x8000) << 16, u32::from(half & 0x7fff));
    sign | match size {
        0x7c00.. => 0x7f80_0000 | size << 13,
        0x0400.. => (size << 13) + 0x3800_0000,
        _ => (size as f32 / 16_777_216.0).to_bits(),
    }
}

/// The values that the unsigned integers of another code stand for.
#[derive(Clone, Copy, Debug)]
pub struct Mapped<C>(pub Mapping, pub C);

impl<C: Code> Code for Mapped<C> {
    type Value = i128;

    #[inline(always)]
    fn read(self, r: &mut Reader<'_>) -> Result<i128> {
        let start = r.position();
        let raw = self.1.read(r)?.into();
        self.0.decode(raw as u64).map_err(|error| error.at(start))
    }

    #[inline(always)]
    fn write(self, w: &mut Writer<impl Output>, value: i128) -> Result<()> {
        let raw = self
            .0
            .encode(value)
            .and_then(|raw| i128::from(raw).try_into().ok());
        // The other code would name a number that the user never gave.
        let written = raw.and_then(|raw| self.1.write(w, raw).ok());
        written.ok_or_else(|| self.0.lacks(value))
    }
}
