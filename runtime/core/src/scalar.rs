//! Single values of fixed width. Bytes have an order and values do not: this is the only place where
//! one becomes the other.

use core::fmt::Display;

use crate::endian::{ByteOrder, Endian};
use crate::error::{Error, Result};

/// An encoding of fixed width in which all bytes are a value.
pub trait Scalar {
    /// The value.
    type Value: Copy;

    /// The width in bytes.
    const SIZE: usize;

    /// Decodes exactly `SIZE` bytes.
    fn load(bytes: &[u8], order: ByteOrder) -> Self::Value;

    /// Encodes into exactly `SIZE` bytes, or fails if the value needs more.
    fn store(value: Self::Value, bytes: &mut [u8], order: ByteOrder) -> Result<()>;
}

macro_rules! primitives {
    ($($ty:ty)*) => {$(
        impl Scalar for $ty {
            type Value = Self;
            const SIZE: usize = size_of::<Self>();

            #[inline(always)]
            fn load(bytes: &[u8], order: ByteOrder) -> Self {
                let bytes = bytes.first_chunk().copied().unwrap_or_default();
                match order {
                    ByteOrder::Little => Self::from_le_bytes(bytes),
                    ByteOrder::Big => Self::from_be_bytes(bytes),
                }
            }

            #[inline(always)]
            fn store(value: Self, bytes: &mut [u8], order: ByteOrder) -> Result<()> {
                if let Some(bytes) = bytes.first_chunk_mut() {
                    *bytes = match order {
                        ByteOrder::Little => value.to_le_bytes(),
                        ByteOrder::Big => value.to_be_bytes(),
                    };
                }
                Ok(())
            }
        }
    )*};
}

primitives!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 f32 f64);

/// An unsigned integer of a width that Rust lacks.
#[derive(Clone, Copy, Debug)]
pub struct Uint<const BYTES: usize>;

/// A signed integer of a width that Rust lacks.
#[derive(Clone, Copy, Debug)]
pub struct Int<const BYTES: usize>;

macro_rules! odd_widths {
    ($($name:ident<$bytes:literal>: $value:ty, $load:ident, $store:ident;)*) => {$(
        impl Scalar for $name<$bytes> {
            type Value = $value;
            const SIZE: usize = $bytes;

            #[inline(always)]
            fn load(bytes: &[u8], order: ByteOrder) -> $value {
                order.$load(bytes) as $value
            }

            #[inline(always)]
            fn store(value: $value, bytes: &mut [u8], order: ByteOrder) -> Result<()> {
                order.$store(bytes, value.into())
            }
        }
    )*};
}

odd_widths! {
    Uint<3>: u32, uint, set_uint;
    Uint<5>: u64, uint, set_uint;
    Uint<6>: u64, uint, set_uint;
    Uint<7>: u64, uint, set_uint;
    Int<3>: i32, int, set_int;
    Int<5>: i64, int, set_int;
    Int<6>: i64, int, set_int;
    Int<7>: i64, int, set_int;
}

/// A value that only some numbers stand for: `bool`, or a closed enum.
pub trait Closed: Copy {
    /// The number.
    type Raw: Copy + Display;

    /// The valid numbers, in words.
    const EXPECTED: &'static str;

    /// The value that a number stands for.
    fn from_raw(raw: Self::Raw) -> Option<Self>;

    /// [`from_raw`](Self::from_raw), or an error.
    #[inline(always)]
    fn checked(raw: Self::Raw) -> Result<Self> {
        Self::from_raw(raw).ok_or_else(|| Error::invalid(Self::EXPECTED, raw))
    }
}

impl Closed for bool {
    type Raw = u8;
    const EXPECTED: &'static str = "0 or 1";

    #[inline(always)]
    fn from_raw(raw: u8) -> Option<Self> {
        (raw <= 1).then_some(raw == 1)
    }
}

/// Scalars in a byte order. The offsets are constants inside a run of constant size.
pub trait Load: Endian {
    /// The scalar at an offset in a run.
    #[inline(always)]
    fn get<S: Scalar>(self, run: &[u8], at: usize) -> S::Value {
        S::load(&run[at..at + S::SIZE], self.order())
    }

    /// The scalar in exactly these bytes.
    #[inline(always)]
    fn load<S: Scalar>(self, bytes: &[u8]) -> S::Value {
        S::load(bytes, self.order())
    }

    /// [`set`](Self::set) for a scalar whose values all fit.
    #[inline(always)]
    fn put<S: Scalar>(self, run: &mut [u8], at: usize, value: S::Value) {
        self.put_all::<S>(run, at, &[value]);
    }

    /// [`set_all`](Self::set_all) for a scalar whose values all fit.
    #[inline(always)]
    fn put_all<S: Scalar>(self, run: &mut [u8], at: usize, values: &[S::Value]) {
        let result = self.set_all::<S>(run, at, values);
        debug_assert!(result.is_ok());
    }

    /// The scalars from an offset in a run.
    #[inline(always)]
    fn get_all<S: Scalar, const N: usize>(self, run: &[u8], at: usize) -> [S::Value; N] {
        core::array::from_fn(|index| self.get::<S>(run, at + index * S::SIZE))
    }

    /// Puts a scalar at an offset in a run.
    #[inline(always)]
    fn set<S: Scalar>(self, run: &mut [u8], at: usize, value: S::Value) -> Result<()> {
        S::store(value, &mut run[at..at + S::SIZE], self.order())
    }

    /// Puts scalars from an offset in a run.
    #[inline(always)]
    fn set_all<S: Scalar>(self, run: &mut [u8], at: usize, values: &[S::Value]) -> Result<()> {
        for (index, &value) in values.iter().enumerate() {
            self.set::<S>(run, at + index * S::SIZE, value)
                .map_err(|error| error.in_element(index))?;
        }
        Ok(())
    }

    /// The unsigned integer in 1 to 8 bytes.
    #[inline(always)]
    fn uint(self, bytes: &[u8]) -> u64 {
        let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        match (bytes.len(), self.order()) {
            (8, order) => u64::load(bytes, order),
            (4, order) => u32::load(bytes, order).into(),
            (_, ByteOrder::Little) => bytes.iter().rev().fold(0, append),
            (_, ByteOrder::Big) => bytes.iter().fold(0, append),
        }
    }

    /// The signed integer in 1 to 8 bytes.
    #[inline(always)]
    fn int(self, bytes: &[u8]) -> i64 {
        let spare = spare_bits(bytes);
        (self.uint(bytes) << spare).cast_signed() >> spare
    }

    /// Fills 1 to 8 bytes with an unsigned integer.
    #[inline(always)]
    fn set_uint(self, bytes: &mut [u8], value: u64) -> Result<()> {
        if value > u64::MAX >> spare_bits(bytes) {
            return Err(too_wide(value.into(), bytes.len()));
        }
        store_low_bytes(value, bytes, self.order());
        Ok(())
    }

    /// Fills 1 to 8 bytes with a signed integer.
    #[inline(always)]
    fn set_int(self, bytes: &mut [u8], value: i64) -> Result<()> {
        let spare = spare_bits(bytes);
        if value << spare >> spare != value {
            return Err(too_wide(value.into(), bytes.len()));
        }
        store_low_bytes(value.cast_unsigned(), bytes, self.order());
        Ok(())
    }
}

impl<E: Endian> Load for E {}

/// The order in which `test` accepts the scalar at the start of a run, or else little-endian.
#[inline]
pub fn select_order<S: Scalar>(run: &[u8], test: impl FnOnce(S::Value) -> bool) -> ByteOrder {
    ByteOrder::big_if(test(ByteOrder::Big.get::<S>(run, 0)))
}

/// The value that a number stands for.
#[inline(always)]
pub fn closed<C: Closed>(raw: C::Raw) -> Result<C> {
    C::checked(raw)
}

/// The `N` bytes at an offset in a run.
#[inline(always)]
pub fn chunk<const N: usize>(run: &[u8], at: usize) -> &[u8; N] {
    run[at..].first_chunk().unwrap_or(const { &[0; N] })
}

#[inline(always)]
fn spare_bits(bytes: &[u8]) -> usize {
    64 - 8 * bytes.len().clamp(1, 8)
}

#[inline(always)]
pub(crate) fn store_low_bytes(value: u64, bytes: &mut [u8], order: ByteOrder) {
    let width = bytes.len().min(8);
    match order {
        ByteOrder::Little => bytes[..width].copy_from_slice(&value.to_le_bytes()[..width]),
        ByteOrder::Big => bytes[..width].copy_from_slice(&value.to_be_bytes()[8 - width..]),
    }
}

#[cold]
fn too_wide(value: i128, bytes: usize) -> Error {
    Error::invalid(
        format_args!("a value that fits in {} bits", 8 * bytes),
        value,
    )
}

/// The width of a `uint(width)` or `int(width)`.
#[inline(always)]
pub(crate) fn width(bytes: u64) -> Result<usize> {
    match bytes {
        1..=8 => Ok(bytes as usize),
        _ => Err(Error::invalid("a width from 1 to 8 bytes", bytes)),
    }
}
