//! `T via codec`: a value in bytes that must be decoded first.

pub(crate) mod codec;
pub(crate) mod codecs;
mod escapes;
mod printable;
#[cfg(any(feature = "gzip", feature = "zstd", feature = "lz4"))]
mod streams;

use alloc::vec::Vec;

use self::codec::{Plain, Via};
use crate::error::{ErrorKind, Result};
use crate::limits::Limits;
use crate::read::origin::Origin;
use crate::read::{Checks, Reader};
use crate::write::Writer;
use crate::write::buffer::Buffer;

/// How many bytes are decoded at first for a value that alone knows its size. Each further try doubles it.
const FIRST_TRY: usize = 32;

/// For generated code and the executor.
#[doc(hidden)]
impl<'a> Reader<'a> {
    /// Runs `read` on decoded bytes, which it must use up. With a codec that keeps sizes, it decides how many
    /// there are, and may be run more than once.
    pub fn via<T>(
        &mut self,
        via: Via<'_>,
        mut read: impl FnMut(&mut Reader<'_>) -> Result<T>,
    ) -> Result<T> {
        if !via.keeps_size {
            let (start, plain) = (self.position(), self.undo(via)?);
            return self.inside(&plain, start, read);
        }
        let (start, mut size) = (self.position(), FIRST_TRY);
        loop {
            let is_all = size >= self.remaining();
            let mut ahead = self.clone();
            let plain = ahead.within(size.min(self.remaining()) as u64, |r| r.undo(via))?;
            let mut inner = ahead.over(&plain, is_all.then_some(&*self));
            let result = inner.prefix(&mut read);
            let needs_more = match &result {
                Ok(_) => inner.saw_end,
                Err(error) => inner.saw_end || error.kind() == ErrorKind::Truncated,
            };
            self.budget = inner.budget;
            self.release(&plain);
            if is_all || !needs_more {
                self.saw_end |= inner.saw_end;
                let (value, used) = result.map_err(|error| error.decoded_from(start))?;
                self.advance(used);
                return Ok(value);
            }
            size = size.saturating_mul(2);
        }
    }

    /// The number of bytes that `read` would take. It is paid for.
    pub fn measure<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<usize> {
        let mut ahead = self.clone();
        read(&mut ahead)?;
        (self.budget, self.saw_end) = (ahead.budget, ahead.saw_end);
        Ok(ahead.position() - self.position())
    }

    /// Takes coded bytes, and decodes them.
    pub fn undo(&mut self, via: Via<'_>) -> Result<Vec<u8>> {
        let (start, mut plain) = (self.position(), Plain::new(self.room_for_decoding()));
        (via.undo)(self, &via.args, &mut plain).map_err(|error| error.at(start))?;
        self.scan(self.position() - start)?;
        self.spend(plain.bytes.len() as u64)?;
        Ok(plain.bytes)
    }

    /// Runs `read` on all of `plain`, which was decoded from the bytes at `start`.
    pub fn inside<T>(
        &mut self,
        plain: &[u8],
        start: usize,
        read: impl FnOnce(&mut Reader<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut inner = self.over(plain, None);
        let result = inner.within(plain.len() as u64, |r| r.field("", read));
        self.budget = inner.budget;
        self.release(plain);
        result.map_err(|error| error.decoded_from(start))
    }

    /// Decoded bytes are dropped once their value is read.
    fn release(&mut self, plain: &[u8]) {
        self.budget.memory = self.budget.memory.saturating_add(plain.len() as u64);
    }

    /// Takes coded bytes for a view. Unless everything is checked, those that fill their region are not decoded.
    pub fn coded<T>(
        &mut self,
        via: Via<'a>,
        fills_region: bool,
        check: impl FnMut(&mut Reader<'_>) -> Result<T>,
    ) -> Result<Coded<'a>> {
        let before = self.peek();
        if fills_region && !self.is_validating() {
            self.take_rest();
        } else {
            self.via(via, check)?;
        }
        let origin = self.since(before);
        Ok(Coded { origin, via })
    }
}

/// For generated code and the executor.
#[doc(hidden)]
impl<B: Buffer> Writer<B> {
    /// Runs `write` on bytes of their own, and appends them in their coded form.
    pub fn via(
        &mut self,
        via: Via<'_>,
        write: impl FnMut(&mut Writer) -> Result<()>,
    ) -> Result<()> {
        let plain = self.detached(write)?;
        self.apply(via, &plain)
    }

    /// Appends bytes in their coded form.
    pub fn apply(&mut self, via: Via<'_>, plain: &[u8]) -> Result<()> {
        self.put(&via.code(plain)?);
        Ok(())
    }
}

/// The bytes of a `T via codec` in a view. A view of `T` can borrow from what [`decode`](Self::decode) gives.
#[derive(Clone, Copy)]
pub struct Coded<'a> {
    pub(crate) origin: Origin<'a>,
    pub(crate) via: Via<'a>,
}

impl<'a> Coded<'a> {
    /// The coded bytes.
    pub fn stored(&self) -> &'a [u8] {
        self.origin.bytes
    }

    /// The decoded bytes. Of nested codecs, this undoes the one that the spec names last.
    ///
    /// # Errors
    ///
    /// Fails if the bytes are damaged, or decode to more than the limit on memory allows.
    pub fn decode(&self) -> Result<Vec<u8>> {
        self.decode_with(Limits::new())
    }

    /// [`decode`](Self::decode) under other limits.
    ///
    /// # Errors
    ///
    /// As [`decode`](Self::decode).
    pub fn decode_with(&self, limits: Limits) -> Result<Vec<u8>> {
        self.origin.reader(limits).whole(|r| r.undo(self.via))
    }

    /// Runs `read` on the decoded bytes, for an expression that `r` is evaluating. That pays, unless it checks
    /// everything and so has paid for these bytes once.
    #[doc(hidden)]
    pub fn look<T>(
        &self,
        r: &mut Reader<'_>,
        read: impl FnOnce(&mut Reader<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut own = self.origin.reader(Limits::new()).viewing(Checks::Extents);
        own.budget = if r.is_validating() {
            r.unlimited().budget
        } else {
            r.budget
        };
        let start = own.position();
        let value = own
            .undo(self.via)
            .and_then(|plain| own.inside(&plain, start, read));
        if !r.is_validating() {
            r.budget = own.budget;
        }
        value
    }
}

impl core::fmt::Debug for Coded<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Coded")
            .field("stored", &self.stored())
            .finish_non_exhaustive()
    }
}
