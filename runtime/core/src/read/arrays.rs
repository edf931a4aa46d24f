//! Reading arrays. No count causes an allocation that the remaining bytes could not fill.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::Reader;
use crate::error::{Error, Result};
#[cfg(feature = "alloc")]
use crate::{endian::Endian, endian::with_fixed_order, scalar::Scalar};

/// How many elements an array has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// This many.
    Exactly(u64),
    /// As many as fill the region.
    ToEnd,
}

#[cold]
pub(crate) fn empty_element() -> Error {
    Error::invalid("an element of at least one byte", "an empty one")
}

/// For generated code and the executor. `weight` is what an element costs the budget.
#[doc(hidden)]
impl<'a> Reader<'a> {
    /// Reads the element at `index` of an array whose elements vary in size.
    #[inline(always)]
    pub fn element<T>(
        &mut self,
        index: usize,
        weight: u64,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (left, bit) = (self.rest.len(), self.bit);
        let result = match self.spend(weight).and_then(|()| read(self)) {
            Ok(_) if self.rest.len() >= left && self.bit <= bit => Err(empty_element()),
            other => other,
        };
        result.map_err(|error| error.at(self.position()).in_element(index))
    }

    /// Calls `read` for each element of an array whose elements vary in size, from `min_size` up.
    #[inline(always)]
    pub fn each(
        &mut self,
        count: Count,
        min_size: u64,
        weight: u64,
        mut read: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut index = 0;
        match count {
            Count::ToEnd => {
                self.note_end();
                while !self.rest.is_empty() {
                    self.element(
                        index,
                        weight,
                        #[inline(always)]
                        |r| read(r),
                    )?;
                    index += 1;
                }
            }
            Count::Exactly(count) => {
                while (index as u64) < count {
                    let left = self.rest.len() as u64;
                    self.element(
                        index,
                        weight,
                        #[inline(always)]
                        |r| read(r),
                    )
                    .map_err(|error| {
                        let least = (count - index as u64).saturating_mul(min_size);
                        error.needing(least.saturating_sub(left))
                    })?;
                    index += 1;
                }
            }
        }
        Ok(())
    }

    /// The number of elements of `stride` bytes that are wanted and there. Pays for them.
    #[inline(always)]
    pub fn fitting(&mut self, count: Count, stride: u64, weight: u64) -> Result<usize> {
        let room = (self.rest.len() as u64).checked_div(stride).unwrap_or(0);
        let fitting = match count {
            Count::Exactly(count) => count.min(room),
            Count::ToEnd => room,
        };
        if self.is_validating() {
            self.spend(fitting.saturating_mul(weight))?;
        }
        Ok(fitting as usize)
    }

    /// Calls `read` for each of `fitting` elements of `stride` bytes, which must be there.
    #[inline(always)]
    pub fn each_fitting(
        &mut self,
        fitting: usize,
        stride: u64,
        mut read: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let stride = (stride as usize).max(1);
        let bytes = self.advance(fitting * stride);
        // A local reader on a chunk of known length lets the compiler drop every bounds check.
        let mut inner = self.clone();
        for (index, chunk) in bytes.chunks_exact(stride).enumerate() {
            inner.rest = chunk;
            if let Err(error) = read(&mut inner) {
                return Err(error.at(inner.position()).in_element(index));
            }
        }
        (self.budget, self.file_sum) = (inner.budget, inner.file_sum);
        Ok(())
    }

    /// Ends an array of which `fitting` elements were there. If more are wanted, `read` runs on the
    /// next one, to find the field that is cut short.
    #[inline(always)]
    pub fn end_strided(
        &mut self,
        count: Count,
        stride: u64,
        fitting: usize,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let missing = match count {
            Count::Exactly(count) => count - fitting as u64,
            Count::ToEnd => {
                self.note_end();
                u64::from(!self.rest.is_empty())
            }
        };
        if missing == 0 {
            return Ok(());
        }
        let needed = missing
            .saturating_mul(stride)
            .saturating_sub(self.rest.len() as u64);
        let short = self.short(0, stride).in_element(fitting);
        Err(self
            .element(fitting, 0, read)
            .err()
            .unwrap_or(short)
            .needing(needed))
    }

    /// Calls `read` for each element of an array whose elements all take `stride` bytes.
    #[inline(always)]
    pub fn each_strided(
        &mut self,
        count: Count,
        stride: u64,
        weight: u64,
        mut read: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let fitting = self.fitting(count, stride, weight)?;
        self.each_fitting(fitting, stride, &mut read)?;
        self.end_strided(count, stride, fitting, read)
    }

    /// Passes over an array whose elements all take `stride` bytes.
    #[inline]
    pub fn skip_strided(&mut self, count: Count, stride: u64) -> Result<()> {
        match count {
            Count::Exactly(count) => self.take(count.saturating_mul(stride)).map(drop),
            Count::ToEnd => self.bytes_to_end().map(drop),
        }
    }

    /// Reads `N` elements without an allocator. `fill` calls what it is given on each.
    #[inline(always)]
    pub fn inline_array<T, const N: usize>(
        &mut self,
        fill: impl FnOnce(&mut Self, &mut dyn FnMut(T)) -> Result<()>,
    ) -> Result<[T; N]> {
        let mut slots = [const { None }; N];
        let mut empty = slots.iter_mut();
        fill(self, &mut |element| {
            if let Some(slot) = empty.next() {
                *slot = Some(element);
            }
        })?;
        if slots.iter().any(Option::is_none) {
            return Err(Error::invalid(format_args!("{N} elements"), "fewer"));
        }
        Ok(slots.map(|slot| slot.expect("every slot was just checked")))
    }
}

/// For generated code and the executor.
#[cfg(feature = "alloc")]
#[doc(hidden)]
impl<'a> Reader<'a> {
    /// Reads an array whose elements vary in size.
    #[inline(always)]
    pub fn vec<T>(
        &mut self,
        count: Count,
        min_size: u64,
        weight: u64,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        // Nested arrays each reserve from the same remaining bytes, so the guess is capped.
        const MOST_RESERVED: u64 = 1 << 20;
        let capacity = match count {
            Count::Exactly(count) => count.min(self.rest.len() as u64 / min_size.max(1)),
            Count::ToEnd => 0,
        };
        let affordable = self.budget.memory.min(MOST_RESERVED) / weight.max(1);
        let mut elements = Vec::with_capacity(capacity.min(affordable) as usize);
        self.each(
            count,
            min_size,
            weight,
            #[inline(always)]
            |r| read(r).map(|element| elements.push(element)),
        )?;
        Ok(elements)
    }

    /// Reads an array whose elements all take `stride` bytes.
    #[inline(always)]
    pub fn strided_vec<T>(
        &mut self,
        count: Count,
        stride: u64,
        weight: u64,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let fitting = self.fitting(count, stride, weight)?;
        let mut elements = Vec::with_capacity(fitting);
        self.each_fitting(fitting, stride, |r| {
            read(r).map(|element| elements.push(element))
        })?;
        self.end_strided(count, stride, fitting, |r| read(r).map(drop))?;
        Ok(elements)
    }

    /// Reads an array of scalars in one pass.
    pub fn scalars<S: Scalar, E: Endian>(
        &mut self,
        count: Count,
        weight: u64,
        e: E,
    ) -> Result<Vec<S::Value>> {
        let fitting = self.fitting(count, S::SIZE as u64, weight)?;
        let chunks = self.advance(fitting * S::SIZE).chunks_exact(S::SIZE);
        self.end_strided(count, S::SIZE as u64, fitting, |r| {
            r.scalar::<S>(e).map(drop)
        })?;
        Ok(with_fixed_order!(e: E => chunks.map(|bytes| S::load(bytes, e.order())).collect()))
    }
}
