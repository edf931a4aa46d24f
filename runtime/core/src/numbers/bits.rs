//! The simple codes: integers of a stated width, wherever they start.

use crate::codes::Code;
use crate::endian::{ByteOrder, Endian};
use crate::error::{Error, Result};
use crate::math::narrow;
use crate::packing::Bits;
use crate::packing::mask;
use crate::read::Reader;
use crate::scalar::Load;
use crate::write::sink::Sink;
use crate::write::{Writer, output::Output};

impl Code for Bits {
    type Value = i128;

    #[inline(always)]
    fn read(self, r: &mut Reader<'_>) -> Result<i128> {
        r.take_bits(self.width, self.order)
            .map(|bits| self.value_of(bits))
    }

    #[inline(always)]
    fn write(self, w: &mut Writer<impl Output>, value: i128) -> Result<()> {
        w.put_bits(self.bits_of(value)?, self.width, self.order);
        Ok(())
    }
}

/// An unsigned or signed integer of 0 to 64 bits.
#[derive(Clone, Copy, Debug)]
pub struct BitWidth(Word);

impl BitWidth {
    /// `ubits(width)`, in this order of bits.
    #[inline(always)]
    pub fn unsigned(width: u64, order: impl Endian) -> Self {
        Self(Word::unsigned(width, order))
    }

    /// `ibits(width)`
    #[inline(always)]
    pub fn signed(width: u64, order: impl Endian) -> Self {
        Self(Word::signed(width, order))
    }

    #[inline(always)]
    fn bits(self) -> Result<Bits> {
        match self.0 {
            Word {
                width: width @ 0..=64,
                is_signed: true,
                order,
            } => Ok(Bits::signed(width as u8, order)),
            Word {
                width: width @ 0..=64,
                order,
                ..
            } => Ok(Bits::unsigned(width as u8, order)),
            Word { width, .. } => Err(Error::invalid("a width from 0 to 64 bits", width)),
        }
    }
}

impl Code for BitWidth {
    type Value = i128;

    #[inline(always)]
    fn read(self, r: &mut Reader<'_>) -> Result<i128> {
        self.bits()?.read(r)
    }

    #[inline(always)]
    fn write(self, w: &mut Writer<impl Output>, value: i128) -> Result<()> {
        self.bits()?.write(w, value)
    }
}

/// An unsigned or signed integer of 1 to 8 bytes.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    width: u64,
    is_signed: bool,
    order: ByteOrder,
}

impl Word {
    /// `uint(width)`
    #[inline(always)]
    pub fn unsigned(width: u64, order: impl Endian) -> Self {
        Self {
            width,
            is_signed: false,
            order: order.order(),
        }
    }

    /// `int(width)`
    #[inline(always)]
    pub fn signed(width: u64, order: impl Endian) -> Self {
        Self {
            is_signed: true,
            ..Self::unsigned(width, order)
        }
    }
}

impl Code for Word {
    type Value = i128;

    #[inline(always)]
    fn read(self, r: &mut Reader<'_>) -> Result<i128> {
        let bytes = r.word(self.width)?;
        Ok(match self.is_signed {
            true => self.order.int(bytes).into(),
            false => self.order.uint(bytes).into(),
        })
    }

    #[inline(always)]
    fn write(self, w: &mut Writer<impl Output>, value: i128) -> Result<()> {
        match self.is_signed {
            true => w.int(self.width, narrow(value)?, self.order),
            false => w.uint(self.width, narrow(value)?, self.order),
        }
    }
}

/// A code of whole bytes that may start at any bit, in this order of bits.
#[derive(Clone, Copy, Debug)]
pub struct Shifted<C>(pub C, pub ByteOrder);

impl<C: Code> Code for Shifted<C> {
    type Value = C::Value;

    #[inline]
    fn read(self, r: &mut Reader<'_>) -> Result<C::Value> {
        r.shifted(self.1, |r| self.0.read(r))
    }

    #[inline]
    fn write(self, w: &mut Writer<impl Output>, value: C::Value) -> Result<()> {
        w.shifted(self.1, |w| self.0.write(w, value))
    }
}

/// The bits up to the start of the next byte, in this order. Since they are padding, a writer keeps as
/// many of a value's bits as there is room for.
#[derive(Clone, Copy, Debug)]
pub struct Leftover<E>(pub E);

impl<E: Endian> Code for Leftover<E> {
    type Value = i128;

    #[inline]
    fn read(self, r: &mut Reader<'_>) -> Result<i128> {
        Bits::unsigned((8 - r.bit()) % 8, self.0).read(r)
    }

    #[inline]
    fn write(self, w: &mut Writer<impl Output>, value: i128) -> Result<()> {
        let width = u32::from((8 - w.bit()) % 8);
        w.put_bits(value as u64 & mask(width), width, self.0.order());
        Ok(())
    }
}

/// A number that other fields hold, and that so takes no bytes.
#[derive(Clone, Copy, Debug)]
pub struct Computed<T>(pub T);

impl<T: Copy + Into<i128>> Code for Computed<T> {
    type Value = i128;

    #[inline(always)]
    fn read(self, _: &mut Reader<'_>) -> Result<i128> {
        Ok(self.0.into())
    }

    #[inline(always)]
    fn write(self, _: &mut Writer<impl Output>, _: i128) -> Result<()> {
        Ok(())
    }
}
