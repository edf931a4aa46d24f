//! Writing arrays in bulk.

use super::sink::Window;
use super::{Encode, Sink, Writer};
use crate::endian::with_fixed_order;
use crate::layout::Strided;
use crate::scalar::Scalar;
use crate::{Endian, Result};

/// A struct whose size depends on its parameters alone, and which is written front to back.
pub trait Plain: Strided {
    /// Appends the value.
    fn store(&self, w: &mut impl Sink, e: impl Endian, params: Self::Params) -> Result<()>;
}

/// The output is zeroed and filled this many bytes at a time, so that they are still in the cache.
const BLOCK_SIZE: usize = 2048;

/// For generated code and the executor.
#[doc(hidden)]
impl Writer {
    /// Appends `stride` zeroed bytes for each element and lets `store` fill them in. Returns false,
    /// having written nothing, if `store` does or the stride does not suit.
    #[inline(always)]
    fn fill<T>(
        &mut self,
        elements: &[T],
        stride: u64,
        store: impl Fn(&T, &mut [u8]) -> bool,
    ) -> bool {
        if stride == 0 || stride > BLOCK_SIZE as u64 {
            return false;
        }
        let (stride, kept) = (stride as usize, self.piece.bytes.len());
        let Some(size) = elements.len().checked_mul(stride) else {
            return false;
        };
        if !self.has_room(size) && !self.make_room(size) {
            return true;
        }
        let output = &mut self.piece.bytes;
        for block in elements.chunks(BLOCK_SIZE / stride) {
            let start = output.len();
            output.resize(start + block.len() * stride, 0);
            let chunks = output[start..].chunks_exact_mut(stride);
            if !block
                .iter()
                .zip(chunks)
                .all(|(element, chunk)| store(element, chunk))
            {
                output.truncate(kept);
                return false;
            }
        }
        true
    }

    /// Writes an array of scalars.
    pub fn scalars<S: Scalar, E: Endian>(&mut self, elements: &[S::Value], e: E) -> Result<()> {
        let is_done = with_fixed_order!(e: E => {
            self.fill(elements, S::SIZE as u64, |&value, bytes| S::store(value, bytes, e.order()).is_ok())
        });
        if is_done {
            Ok(())
        } else {
            self.each(elements, |w, &value| w.scalar::<S>(value, e))
        }
    }

    /// Writes an array of structs whose size depends on `params` alone.
    pub fn records<T: Plain, E: Endian>(
        &mut self,
        elements: &[T],
        e: E,
        params: T::Params,
    ) -> Result<()> {
        if with_fixed_order!(e: E => self.fill_records(elements, e, params)) {
            return Ok(());
        }
        // One at a time, an error gets its path and offset.
        self.each(elements, |w, element| element.store(w, e, params))
    }

    fn fill_records<T: Plain>(
        &mut self,
        elements: &[T],
        e: impl Endian,
        params: T::Params,
    ) -> bool {
        T::specialize(
            params,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |params| {
                self.fill(
                    elements,
                    T::stride(params).unwrap_or(0),
                    #[inline(always)]
                    |element, bytes| {
                        element
                            .store(&mut Window { bytes, filled: 0 }, e, params)
                            .is_ok()
                    },
                )
            },
        )
    }

    /// Writes an array of structs that have no derived parameter.
    pub fn structs<T: Encode, E: Endian>(
        &mut self,
        elements: &[T],
        e: E,
        params: T::Params,
    ) -> Result<()> {
        with_fixed_order!(e: E => self.each(elements, |w, element| element.encode(w, e, params).map(drop)))
    }
}
