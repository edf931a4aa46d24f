//! Reading scalars, varints, bytes, strings and padding.

use super::Reader;
use crate::endian::Endian;
use crate::error::{Error, Result};
use crate::math::padding;
use crate::scalar::{self, Load, Scalar};
use crate::text::{Encoding, Framing, Str, Text};

impl Reader<'_> {
    /// Reads an integer or a float, as in `r.scalar::<u32>(e)`.
    ///
    /// # Errors
    ///
    /// Fails if the region is too short.
    #[inline(always)]
    pub fn scalar<S: Scalar>(&mut self, e: impl Endian) -> Result<S::Value> {
        Ok(S::load(self.take(S::SIZE as u64)?, e.order()))
    }
}

/// For generated code and the executor.
#[doc(hidden)]
impl<'a> Reader<'a> {
    /// Reads a number, which must stand for a `C`.
    #[inline(always)]
    pub fn closed<C: scalar::Closed, S: Scalar<Value = C::Raw>>(
        &mut self,
        e: impl Endian,
    ) -> Result<C> {
        let start = self.position();
        C::checked(self.scalar::<S>(e)?).map_err(|error| error.at(start))
    }

    /// Takes the bytes of a `uint(width)` or `int(width)`.
    #[inline(always)]
    pub fn word(&mut self, width: u64) -> Result<&'a [u8]> {
        self.take(scalar::width(width)? as u64)
    }

    /// Reads a `uint(width)`.
    #[inline(always)]
    pub fn uint(&mut self, width: u64, e: impl Endian) -> Result<u64> {
        self.word(width).map(|bytes| e.uint(bytes))
    }

    /// Reads an `int(width)`.
    #[inline(always)]
    pub fn int(&mut self, width: u64, e: impl Endian) -> Result<i64> {
        self.word(width).map(|bytes| e.int(bytes))
    }

    /// Reads an unsigned LEB128 number of at most 10 bytes.
    #[inline]
    pub fn uleb128(&mut self) -> Result<u64> {
        if let [byte @ ..0x80, ref rest @ ..] = *self.rest {
            self.rest = rest;
            return Ok(byte.into());
        }
        let mut value = 0;
        // Nine groups always fit.
        for (index, &byte) in self.rest.iter().enumerate().take(9) {
            value |= u64::from(byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                self.advance(index + 1);
                return Ok(value);
            }
        }
        let (value, rest) = self.clone().long_uleb128();
        self.rest = rest;
        value
    }

    // It takes a copy so that a reader in a tight loop can stay in registers.
    #[cold]
    #[inline(never)]
    fn long_uleb128(mut self) -> (Result<u64>, &'a [u8]) {
        (self.varint(|bits, _| u64::try_from(bits).ok()), self.rest)
    }

    /// Reads a signed LEB128 number of at most 10 bytes.
    #[inline]
    pub fn sleb128(&mut self) -> Result<i64> {
        self.varint(|bits, count| i64::try_from(bits << (128 - count) >> (128 - count)).ok())
    }

    /// `narrow` gets the bits and their number.
    #[inline]
    fn varint<T>(&mut self, narrow: impl FnOnce(i128, usize) -> Option<T>) -> Result<T> {
        const LONGEST: usize = 10;
        let start = self.position();
        let too_large = || Error::invalid("a varint of at most 64 bits", "a larger one").at(start);
        let mut bits = 0;
        for index in 0..LONGEST {
            let Some(&byte) = self.rest.get(index) else {
                return Err(self.short(0, index as u64 + 1));
            };
            bits |= i128::from(byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                self.advance(index + 1);
                return narrow(bits, 7 * (index + 1)).ok_or_else(too_large);
            }
        }
        Err(too_large())
    }

    /// Takes `count` bytes that become a value, and pays for them.
    #[inline(always)]
    pub fn bytes(&mut self, count: u64) -> Result<&'a [u8]> {
        let bytes = self.take(count)?;
        // A view only borrows them.
        if self.is_validating() {
            self.spend(count)?;
        }
        Ok(bytes)
    }

    /// [`bytes`](Self::bytes) to the end of the region.
    #[inline]
    pub fn bytes_to_end(&mut self) -> Result<&'a [u8]> {
        self.note_end();
        self.bytes(self.rest.len() as u64)
    }

    /// Reads a string, and checks its encoding if everything is checked.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn text(&mut self, encoding: Encoding, framing: Framing) -> Result<Text<'a>> {
        let text = self.unchecked_text(encoding, framing)?;
        if self.is_validating() {
            text.check()?;
        }
        Ok(text)
    }

    /// [`text`](Self::text) in ASCII or UTF-8.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn str(&mut self, encoding: Encoding, framing: Framing) -> Result<Str<'a>> {
        self.text(encoding, framing).map(Str)
    }

    /// Reads a string, checks it and copies it.
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn string(
        &mut self,
        encoding: Encoding,
        framing: Framing,
    ) -> Result<alloc::string::String> {
        self.unchecked_text(encoding, framing)?.decode()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unchecked_text(&mut self, encoding: Encoding, framing: Framing) -> Result<Text<'a>> {
        let offset = self.position();
        let bytes = match framing {
            Framing::Open => self.bytes_to_end()?,
            Framing::Padded(filler, size) => encoding.unpad(self.bytes(size)?, filler),
            Framing::Terminated(terminator) => {
                let unit = encoding.unit_size();
                let Some(len) = encoding.find(self.rest, terminator) else {
                    return Err(self.short(0, (self.rest.len() / unit * unit + unit) as u64));
                };
                &self.bytes((len + unit) as u64)?[..len]
            }
        };
        Ok(Text {
            bytes,
            encoding,
            offset,
        })
    }

    /// Takes bytes that are known to be there. Since it cannot fail, the compiler drops the call for a
    /// field that nobody asks for.
    #[inline(always)]
    pub fn locate(&mut self, count: u64) -> &'a [u8] {
        self.advance(count as usize)
    }

    /// [`locate`](Self::locate) for a run.
    #[inline(always)]
    pub fn locate_run<const N: usize>(&mut self) -> &'a [u8; N] {
        scalar::chunk(self.advance(N), 0)
    }

    /// [`align`](Self::align) over bytes that are known to be there.
    #[inline(always)]
    pub fn locate_align(&mut self, start: usize, to: u64) {
        self.locate(padding(self.position().wrapping_sub(start), to.max(1)).unwrap_or(0));
    }

    /// Skips to a multiple of `to` bytes from `start`.
    #[inline(always)]
    pub fn align(&mut self, start: usize, to: u64) -> Result<()> {
        self.take(padding(self.position().wrapping_sub(start), to)?)
            .map(drop)
    }

    /// [`align`](Self::align), or to the end of the region if that comes first.
    #[inline]
    pub fn align_or_end(&mut self, start: usize, to: u64) -> Result<()> {
        let wanted = padding(self.position().wrapping_sub(start), to)?;
        if self.take_if_there(wanted).is_none() {
            self.take_rest();
        }
        Ok(())
    }

    fn take_if_there(&mut self, count: u64) -> Option<&'a [u8]> {
        let count = usize::try_from(count)
            .ok()
            .filter(|&count| count <= self.rest.len())?;
        Some(self.advance(count))
    }

    /// Skips zero bytes, and returns their number.
    #[inline]
    pub fn gap(&mut self) -> Result<u64> {
        let zeros = match self.rest.iter().position(|&byte| byte != 0) {
            Some(count) => self.advance(count),
            None => self.take_rest(),
        };
        self.budget.spend_work(zeros.len() as u64)?;
        Ok(zeros.len() as u64)
    }

    /// Pays for an expression that looks at these `count` elements.
    #[inline]
    pub fn scanning<I>(&mut self, count: usize, elements: I) -> Result<I> {
        self.scan(count).map(|()| elements)
    }

    /// Pays for an expression that looks at `count` elements.
    #[inline]
    pub fn scan(&mut self, count: usize) -> Result<()> {
        self.budget.spend_work(count as u64)
    }
}
