//! Looking ahead, and regions whose end has to be looked for.

use super::Reader;
use crate::delimiter::{Delimiter, Ending};
use crate::error::{Error, ErrorKind, Result};

/// For generated code and the executor.
#[doc(hidden)]
impl Reader<'_> {
    /// Runs `read`, pays for the bytes that it took, and comes back.
    #[inline(always)]
    pub fn ahead<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (home, bit) = (self.rest, self.bit);
        let value = read(self).map_err(|error| error.at(self.position()))?;
        let taken = home.len().saturating_sub(self.rest.len());
        (self.rest, self.bit) = (home, bit);
        self.scan(taken.max(1))?;
        Ok(value)
    }

    /// [`remaining`](Self::remaining), for a layout that depends on it.
    #[inline(always)]
    pub fn left(&mut self) -> u64 {
        self.note_end();
        self.rest.len() as u64
    }

    /// Runs `read` on the bytes up to a delimiter, which it must use up.
    #[inline]
    pub fn delimited<T>(
        &mut self,
        delimiter: &Delimiter<impl AsRef<[u8]>>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (size, after) = self.find(delimiter)?;
        let value = self.within(size as u64, read)?;
        self.advance(after);
        Ok(value)
    }

    /// The size of the region that a delimiter ends, and the number of bytes to skip after it.
    #[inline]
    pub fn find(&mut self, delimiter: &Delimiter<impl AsRef<[u8]>>) -> Result<(usize, usize)> {
        let (start, size) = match delimiter.find(self.rest) {
            Some(found) => found,
            None if delimiter.may_be_missing => (self.left() as usize, 0),
            None => return Err(self.no_delimiter(delimiter)),
        };
        self.scan(start + size)?;
        Ok(match delimiter.ending {
            Ending::Terminated => (start, size),
            Ending::Before => (start, 0),
            Ending::Through => (start + size, 0),
        })
    }

    #[cold]
    fn no_delimiter(&self, delimiter: &dyn core::fmt::Display) -> Error {
        let (kind, found) = match self.is_bounded {
            true => (ErrorKind::Invalid, "none before the end of its region"),
            false => (ErrorKind::Truncated, "none before the end of the input"),
        };
        Error::new(kind, format_args!("the delimiter {delimiter}"), found).at(self.position())
    }

    /// Reads the element at `index` of an array whose elements may be empty.
    #[inline(always)]
    pub fn item<T>(
        &mut self,
        index: usize,
        weight: u64,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let result = self.spend(weight).and_then(|()| read(self));
        result.map_err(|error| error.at(self.position()).in_element(index))
    }

    /// Whether all of the input is still to be read.
    pub(crate) fn is_all(&self) -> bool {
        self.rest.len() == self.input.len()
    }

    /// The offset of the region's end.
    #[inline(always)]
    pub fn horizon(&self) -> usize {
        self.end()
    }

    /// Runs `read` in a region that ends at an earlier [`horizon`](Self::horizon), as it did when these
    /// bytes were first read.
    #[inline]
    pub fn seeing<T>(
        &mut self,
        horizon: usize,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let end = self.end();
        self.rest = self
            .input
            .get(self.position()..horizon.max(end))
            .unwrap_or(self.rest);
        let value = read(self)?;
        self.rest = self.input.get(self.position()..end).unwrap_or(self.rest);
        Ok(value)
    }

    /// Runs `read` on the next `size` bytes, and skips those that it leaves.
    #[inline(always)]
    pub fn padded<T>(&mut self, size: u64, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.within(size, |r| {
            let value = read(r)?;
            r.take_rest();
            Ok(value)
        })
    }
}
