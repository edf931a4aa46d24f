//! Regions, offsets, pools and trailers.

use super::{Reader, short};
use crate::error::{Error, ErrorKind, Result};

/// The pool that a type's offsets point into.
///
/// The struct that declares the pool passes it on. To read such a type on its own, give it
/// `Pool::default()`, which is the whole input; it cannot be written on its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pool {
    /// On reading, what offsets count from.
    base: usize,
    /// On reading, where the pool ends, unless that is the end of the input.
    end: Option<usize>,
    /// On writing, its place among the writer's pools.
    pub(crate) index: Option<usize>,
}

impl Pool {
    #[cfg(feature = "alloc")]
    pub(crate) fn for_writing(index: usize) -> Self {
        Self {
            index: Some(index),
            ..Self::default()
        }
    }
}

/// The furthest position that a struct with `at` members has reached.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent(usize);

/// What surrounds a trailer.
#[derive(Clone, Copy, Debug)]
pub struct Trailer<'a> {
    front: &'a [u8],
    after: &'a [u8],
    was_bounded: bool,
}

/// For generated code and the executor.
#[doc(hidden)]
impl<'a> Reader<'a> {
    /// Runs `read` on the next `size` bytes, which it must use up.
    #[inline(always)]
    pub fn within<T>(&mut self, size: u64, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let region = self.take(size)?;
        let after = core::mem::replace(&mut self.rest, region);
        let was_bounded = core::mem::replace(&mut self.is_bounded, true);
        let value = read(self)?;
        self.expect_end("its region")?;
        (self.rest, self.is_bounded) = (after, was_bounded);
        Ok(value)
    }

    /// [`within`](Self::within) for a region that may not read. It is then passed, and its error and its
    /// bytes are the result. Only a region that is not all there, or a limit, is a failure.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn within_or_unread<T>(
        &mut self,
        size: u64,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Result<T, (Error, &'a [u8])>> {
        let mut after = self.clone();
        let bytes = after.take(size)?;
        match self.field(
            "",
            #[cfg_attr(not(debug_assertions), inline(always))]
            |r| r.within(size, read),
        ) {
            Err(error) if error.kind() != ErrorKind::Limit => {
                (after.budget.work, after.budget.memory) = (self.budget.work, self.budget.memory);
                *self = after;
                Ok(Err((error, bytes)))
            }
            result => result.map(Ok),
        }
    }

    /// The input from `base + offset` to `end`.
    #[inline]
    fn tail(&self, base: usize, offset: u64, end: usize, is_bounded: bool) -> Result<&'a [u8]> {
        let target = usize::try_from(offset)
            .ok()
            .and_then(|offset| base.checked_add(offset));
        target
            .and_then(|target| self.input.get(target..end))
            .ok_or_else(|| {
                let left = end.saturating_sub(base);
                if self.is_awaiting && !is_bounded {
                    return Error::early().needing(offset.saturating_sub(left as u64));
                }
                short(base.min(end), left, offset.max(left as u64 + 1), is_bounded)
            })
    }

    /// Moves to `offset` bytes from `base`, inside the region.
    #[inline]
    pub fn jump(&mut self, extent: &mut Extent, base: usize, offset: u64) -> Result<()> {
        extent.0 = extent.0.max(self.position());
        self.rest = self.tail(base, offset, self.end(), self.is_bounded)?;
        Ok(())
    }

    /// Moves past everything that the struct has read.
    #[inline]
    pub fn finish(&mut self, extent: Extent) {
        self.advance(extent.0.saturating_sub(self.position()));
    }

    /// A pool that starts at `offset` bytes from `start` and takes `size` bytes, or the rest of the
    /// region. Offsets into it count from `base`, or from its own start.
    #[inline]
    pub fn pool(
        &self,
        start: usize,
        offset: u64,
        size: Option<u64>,
        base: Option<usize>,
    ) -> Result<Pool> {
        let mut probe = self.clone();
        probe.rest = self.tail(start, offset, self.end(), self.is_bounded)?;
        let base = base.unwrap_or(probe.position());
        let end = match size {
            Some(size) => probe.take(size).map(|_| Some(probe.position()))?,
            // When a view reads an element again, its region is the array, not the one that held the pool.
            None => (self.is_bounded && self.is_checking()).then(|| self.end()),
        };
        Ok(Pool {
            base,
            end,
            index: None,
        })
    }

    /// Runs `read`, on a value that weighs `weight`, at `offset` in a pool, and comes back.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pooled<T>(
        &mut self,
        pool: Pool,
        offset: u64,
        weight: u64,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let end = pool.end.unwrap_or(self.input.len());
        let target = self.tail(pool.base, offset, end, pool.end.is_some())?;
        self.spend(weight)?;
        let home = core::mem::replace(&mut self.rest, target);
        let was_bounded = core::mem::replace(&mut self.is_bounded, pool.end.is_some());
        let value = read(self)?;
        (self.rest, self.is_bounded) = (home, was_bounded);
        Ok(value)
    }

    /// Runs `read`, on a value that weighs `weight`, at `offset` bytes from `base`, and comes back.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pinned<T>(
        &mut self,
        base: usize,
        offset: u64,
        weight: u64,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.pooled(
            Pool {
                base,
                ..Pool::default()
            },
            offset,
            weight,
            read,
        )
    }

    /// [`pinned`](Self::pinned), in a region that ends at the position `end`.
    #[inline]
    pub fn pinned_before<T>(
        &mut self,
        end: usize,
        base: usize,
        offset: u64,
        weight: u64,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let end = Some(end).filter(|&end| end < self.input.len());
        self.pooled(
            Pool {
                base,
                end,
                index: None,
            },
            offset,
            weight,
            read,
        )
    }

    /// Runs `read`, and notes the positions before and after it.
    #[inline(always)]
    pub fn noting_range<T>(
        &mut self,
        range: &mut (usize, usize),
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        range.0 = self.position();
        read(self).inspect(|_| range.1 = self.position())
    }

    /// Runs `read`, and also returns the positions before and after it.
    #[inline(always)]
    pub fn spanned<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, core::ops::Range<usize>)> {
        let start = self.position();
        Ok((read(self)?, start..self.position()))
    }

    /// Moves to a trailer of at least `min_size` bytes: the last `magic`, if it has one.
    pub fn enter_trailer(&mut self, min_size: u64, magic: Option<&[u8]>) -> Result<Trailer<'a>> {
        self.note_end();
        let room = usize::try_from(min_size)
            .ok()
            .and_then(|size| self.rest.len().checked_sub(size));
        let latest = room.ok_or_else(|| self.short(0, min_size))?;
        let start = match magic {
            None => latest,
            Some(magic) => {
                let found = (0..=latest).rfind(|&start| self.rest[start..].starts_with(magic));
                self.scan(latest - found.unwrap_or(0))?;
                found.ok_or_else(|| self.no_trailer(magic))?
            }
        };
        let (front, after) = (self.advance(start), &self.rest[self.rest.len()..]);
        Ok(Trailer {
            front,
            after,
            was_bounded: self.is_bounded,
        })
    }

    #[cold]
    fn no_trailer(&self, magic: &[u8]) -> Error {
        let kind = if self.is_bounded {
            ErrorKind::Invalid
        } else {
            ErrorKind::Truncated
        };
        let magic = magic.escape_ascii();
        Error::new(
            kind,
            format_args!("a trailer that starts with b\"{magic}\""),
            "none",
        )
        .at(self.end())
    }

    /// Checks that the trailer ended with the region, and moves to the room before it.
    pub fn leave_trailer(&mut self, trailer: Trailer<'a>) -> Result<()> {
        self.expect_end("the trailer")?;
        (self.rest, self.is_bounded) = (trailer.front, true);
        Ok(())
    }

    /// Checks that the room before the trailer is used up, and moves past the trailer.
    pub fn skip_trailer(&mut self, trailer: Trailer<'a>) -> Result<()> {
        self.expect_end("the room before the trailer")?;
        (self.rest, self.is_bounded) = (trailer.after, trailer.was_bounded);
        Ok(())
    }
}
