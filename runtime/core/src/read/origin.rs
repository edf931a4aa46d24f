//! Where a view's bytes came from.

use super::{Checks, Reader};
use crate::error::{InField, Result};
use crate::limits::{Budget, Limits};
use crate::scalar::Closed;

/// A part of the input, and enough context to read it again.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a> {
    input: &'a [u8],
    pub(crate) bytes: &'a [u8],
    pub(crate) is_sealed: bool,
    /// How many bits of the first byte come before it.
    pub(crate) first_bit: u8,
    /// How many bits of the last byte are its own, unless all are.
    last_bits: u8,
}

/// For generated code.
#[doc(hidden)]
impl<'a> Reader<'a> {
    /// The bytes that were taken since [`peek`](Self::peek) returned `before`.
    #[inline(always)]
    pub fn since(&self, before: &'a [u8]) -> Origin<'a> {
        let taken = self
            .rest
            .as_ptr()
            .addr()
            .wrapping_sub(before.as_ptr().addr());
        self.origin(&before[..taken.min(before.len())])
    }

    /// The bytes from the position on, and how many bits of the first are read.
    #[inline(always)]
    pub fn peek_bits(&self) -> (&'a [u8], u8) {
        (self.rest, self.bit)
    }

    /// The bits that were taken since [`peek_bits`](Self::peek_bits) returned this.
    #[inline(always)]
    pub fn since_bits(&self, (before, first_bit): (&'a [u8], u8)) -> Origin<'a> {
        let touched = self.since(before).bytes.len() + usize::from(self.bit > 0);
        Origin {
            first_bit,
            last_bits: self.bit,
            ..self.origin(&before[..touched.min(before.len())])
        }
    }

    /// A part of the input.
    #[inline(always)]
    pub fn origin(&self, bytes: &'a [u8]) -> Origin<'a> {
        Origin {
            input: self.input,
            bytes,
            is_sealed: self.is_sealed,
            first_bit: 0,
            last_bits: 0,
        }
    }

    /// Runs `read`, and keeps its bytes instead of its value.
    #[inline(always)]
    pub fn capture<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<&'a [u8]> {
        let before = self.rest;
        read(self)?;
        Ok(self.since(before).bytes)
    }
}

impl<'a> Origin<'a> {
    /// The offset of a part of the input.
    #[inline(always)]
    pub fn offset_of(&self, part: &[u8]) -> usize {
        part.as_ptr()
            .addr()
            .wrapping_sub(self.input.as_ptr().addr())
    }

    /// The offset of the first byte.
    #[inline(always)]
    pub fn start(&self) -> usize {
        self.offset_of(self.bytes)
    }

    /// The bytes.
    #[inline(always)]
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The same origin, marked as one that cannot be edited in place.
    #[inline(always)]
    #[must_use]
    pub fn sealed(self) -> Self {
        Self {
            is_sealed: true,
            ..self
        }
    }

    #[inline(always)]
    pub(crate) fn with(self, bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            first_bit: 0,
            last_bits: 0,
            ..self
        }
    }

    /// Whether it has no bits.
    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.bytes.len() <= usize::from(self.last_bits > 0) && self.first_bit >= self.last_bits
    }

    /// Runs `read` on a reader of these bits, all of which it takes.
    #[inline(always)]
    pub(crate) fn whole<T>(
        self,
        mut reader: Reader<'a>,
        read: impl FnOnce(&mut Reader<'a>) -> Result<T>,
    ) -> Result<T> {
        reader.whole(|r| {
            let value = read(r)?;
            r.advance(usize::from(self.last_bits > 0));
            Ok(value)
        })
    }

    /// A reader whose region is these bytes.
    #[inline(always)]
    pub(crate) fn reader(self, limits: Limits) -> Reader<'a> {
        let (rest, is_sealed) = (self.bytes, self.is_sealed);
        Reader {
            rest,
            bit: self.first_bit,
            is_bounded: true,
            is_sealed,
            ..Reader::new(self.input, limits)
        }
    }

    /// A reader for bytes whose extents were checked before.
    #[inline(always)]
    pub(crate) fn trusted(self) -> Reader<'a> {
        Reader {
            budget: Budget::UNLIMITED,
            checks: Checks::Trusted,
            ..self.reader(Limits::new())
        }
    }

    /// Reads the field `name`, whose bytes are `part`, now that it is asked for.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field<T>(
        self,
        name: &str,
        part: &'a [u8],
        read: impl FnOnce(&mut Reader<'a>) -> Result<T>,
    ) -> Result<T> {
        self.with(part)
            .reader(Limits::new())
            .viewing(Checks::Extents)
            .field(name, read)
    }

    /// The value of the field `name`, whose bytes start `part` and hold `raw`.
    #[inline(always)]
    pub fn closed<C: Closed>(&self, name: &str, part: &[u8], raw: C::Raw) -> Result<C> {
        C::checked(raw).in_field(name, self.offset_of(part))
    }
}
