//! Values that arrive in pieces.

use core::marker::PhantomData;
use std::io::{Chain, Cursor, Read};
use std::vec::Vec;

use crate::arrival::Outlook;
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::options::Options;
use crate::order::Unset;
use crate::read::Reader;

/// The values that [`Decode::read_each`](crate::Decode::read_each) reads. It ends after the first error.
///
/// It holds the bytes of one value at a time, and no more of them than the limit on memory. Offsets in
/// errors count from the start of the stream.
///
/// It reads ahead, so the source alone may be past the last value. [`into_reader`](Self::into_reader) and
/// [`into_parts`](Self::into_parts) give those bytes back.
pub struct Stream<R, T: Layout, O = Unset> {
    source: R,
    pub(crate) options: Options<O, T::Params>,
    buffer: Vec<u8>,
    /// The part of `buffer` that is filled and not yet read.
    unread: core::ops::Range<usize>,
    /// The stream's offset at the first unread byte.
    offset: u64,
    index: usize,
    is_drained: bool,
    has_failed: bool,
    value: PhantomData<fn() -> T>,
}

impl<R: Read, T: Layout, O> Stream<R, T, O> {
    pub(crate) fn new(source: R, options: Options<O, T::Params>) -> Self {
        Self {
            source,
            options,
            buffer: Vec::new(),
            unread: 0..0,
            offset: 0,
            index: 0,
            is_drained: false,
            has_failed: false,
            value: PhantomData,
        }
    }

    /// How many bytes the values so far took.
    pub fn position(&self) -> u64 {
        self.offset
    }

    /// The bytes that were taken from the source and are in no value yet. After an error, they start with
    /// the value that failed.
    pub fn buffer(&self) -> &[u8] {
        &self.buffer[self.unread.clone()]
    }

    /// The source, and the [`buffer`](Self::buffer) that comes before what is left in it.
    pub fn into_parts(mut self) -> (R, Vec<u8>) {
        self.buffer.truncate(self.unread.end);
        self.buffer.drain(..self.unread.start);
        (self.source, self.buffer)
    }

    /// Everything after the last value that was read.
    pub fn into_reader(self) -> Chain<Cursor<Vec<u8>>, R> {
        let (source, buffer) = self.into_parts();
        Cursor::new(buffer).chain(source)
    }

    /// Reads until `more` further bytes are there or the source ends, and waits for no others.
    fn fill(&mut self, more: u64) -> Result<()> {
        const LEAST_ROOM: usize = 64 << 10;
        let wanted = more.saturating_add(self.unread.len() as u64);
        self.buffer.copy_within(self.unread.clone(), 0);
        self.unread = 0..self.unread.len();
        while (self.unread.end as u64) < wanted && !self.is_drained {
            if self.unread.end == self.buffer.len() {
                self.options
                    .limits
                    .budget(0)
                    .spend_memory(self.unread.end as u64)?;
                self.buffer.resize(LEAST_ROOM.max(2 * self.buffer.len()), 0);
            }
            match self.source.read(&mut self.buffer[self.unread.end..]) {
                Ok(0) => self.is_drained = true,
                Ok(count) => self.unread.end += count,
                Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {}
                Err(error) => return Err(Error::from(error).at(self.unread.end)),
            }
        }
        Ok(())
    }

    fn read(
        &mut self,
        skip: impl Fn(&mut Reader<'_>) -> Result<()>,
        decode: impl Fn(&mut Reader<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut has_waited = self.unread.is_empty();
        if has_waited {
            self.fill(1)?;
        }
        while !self.unread.is_empty() {
            let (bytes, limits) = (&self.buffer[self.unread.clone()], self.options.limits);
            // A value may go on for long once it has touched the end, so the bytes are doubled.
            let missing = |outlook| match outlook {
                Outlook::NeedsEnd => Some(bytes.len() as u64),
                other => other.missing(),
            };
            let mut reader = Reader::new(bytes, limits);
            if !self.is_drained {
                reader = reader.awaiting();
                // What has just come may be a small part, which is not worth building.
                if has_waited && let Some(missing) = missing(Outlook::of::<T>(bytes, limits, &skip))
                {
                    self.fill(missing)?;
                    continue;
                }
            }
            let result = reader.element(self.index, 0, &decode);
            let used = reader.position();
            if !self.is_drained
                && let Some(missing) = missing(Outlook::after(&reader, &result))
            {
                self.fill(missing)?;
                has_waited = true;
                continue;
            }
            let value = result?;
            self.unread.start += used;
            self.offset += used as u64;
            self.index += 1;
            return Ok(Some(value));
        }
        Ok(None)
    }

    pub(crate) fn next_with(
        &mut self,
        skip: impl Fn(&mut Reader<'_>) -> Result<()>,
        decode: impl Fn(&mut Reader<'_>) -> Result<T>,
    ) -> Option<Result<T>> {
        if self.has_failed {
            return None;
        }
        let next = self
            .read(skip, decode)
            .map_err(|error| error.shifted(self.offset));
        self.has_failed = next.is_err();
        next.transpose()
    }
}
