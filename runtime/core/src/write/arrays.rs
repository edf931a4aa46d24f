//! Writing arrays in bulk.

use super::Writer;
use super::buffer::Buffer;
use super::encode::Encode;
use super::output::Output;
use super::sink::{Sink, Window};
use crate::endian::{Endian, with_fixed_order};
use crate::error::Result;
use crate::layout::Strided;
use crate::scalar::Scalar;

/// A struct whose size depends on its parameters alone, and which is written front to back.
pub trait Plain: Strided {
    /// Appends the value.
    fn store(&self, w: &mut impl Sink, e: impl Endian, params: Self::Params) -> Result<()>;
}

/// The widest record that is put together on the stack.
const WIDEST: usize = 256;
/// The room for scalars is zeroed and filled this many at a time, so that it is still in the cache.
const BLOCK: usize = 256;

/// For generated code and the executor. The bulk methods make one quick pass, and only if a value does
/// not fit a second one, in which the error gets its path and offset.
#[doc(hidden)]
impl<B: Output> Writer<B> {
    /// Runs `fill` on the output once it has room for `size` more bytes, and takes those back unless
    /// `fill` returns true.
    #[inline(always)]
    fn fill(&mut self, size: usize, fill: impl FnOnce(&mut B) -> bool) -> bool {
        if !self.has_room(size) && !self.make_room(size) {
            return true;
        }
        // A local buffer can stay in registers.
        let mut output = core::mem::take(&mut self.piece.bytes);
        let kept = output.filled();
        let is_done = fill(&mut output);
        self.piece.bytes = output;
        if !is_done {
            self.take_back(kept);
        }
        is_done
    }

    // Inlined, it would make the loop before it keep more counters.
    #[cold]
    #[inline(never)]
    fn take_back(&mut self, kept: usize) {
        self.piece.bytes.set_filled(kept);
    }

    /// Writes an array of scalars.
    pub fn scalars<S: Scalar, E: Endian>(&mut self, elements: &[S::Value], e: E) -> Result<()> {
        let size = elements.len() * S::SIZE;
        if with_fixed_order!(e: E => self.fill(size, |output| append_scalars::<S>(output, elements, e)))
        {
            return Ok(());
        }
        self.each(elements, |w, &value| w.scalar::<S>(value, e))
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
        self.each(elements, |w, element| element.store(w, e, params))
    }

    // On its own, the loop has enough registers for a wide record.
    #[inline(never)]
    fn fill_records<T: Plain>(
        &mut self,
        elements: &[T],
        e: impl Endian,
        params: T::Params,
    ) -> bool {
        crate::layout::Params::specialize(
            params,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |params| {
                let stride = T::stride(params)
                    .ok()
                    .filter(|stride| (1..=WIDEST as u64).contains(stride));
                let Some(stride) = stride.map(|stride| stride as usize) else {
                    return false;
                };
                self.fill(
                    elements.len().saturating_mul(stride),
                    #[inline(always)]
                    |output| append_records(output, elements, stride, e, params),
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
        if T::MIN_SIZE == 0 {
            return with_fixed_order!(e: E => self.each(elements, |w, element| element.encode_to(w, e, params).map(drop)));
        }
        // None can be empty, so there is no need to look at what each took.
        with_fixed_order!(e: E => for (index, element) in elements.iter().enumerate() {
            self.item(index, |w| element.encode_to(w, e, params).map(drop))?;
        });
        Ok(())
    }
}

#[inline(always)]
fn append_scalars<S: Scalar>(
    output: &mut impl Buffer,
    elements: &[S::Value],
    e: impl Endian,
) -> bool {
    let mut is_valid = true;
    for block in elements.chunks(BLOCK) {
        let start = output.filled();
        output.set_filled(start + block.len() * S::SIZE);
        for (&value, bytes) in block
            .iter()
            .zip(output.contents()[start..].chunks_exact_mut(S::SIZE))
        {
            is_valid &= S::store(value, bytes, e.order()).is_ok();
        }
    }
    is_valid
}

#[inline(always)]
fn append_records<T: Plain>(
    output: &mut impl Buffer,
    elements: &[T],
    stride: usize,
    e: impl Endian,
    params: T::Params,
) -> bool {
    for element in elements {
        let bytes = &mut [0; WIDEST][..stride];
        // There is always room. Saying so removes the call that would make more.
        let has_room = output.spare() >= stride;
        if !has_room
            || element
                .store(&mut Window { bytes, filled: 0 }, e, params)
                .is_err()
        {
            return false;
        }
        output.push_bytes(bytes);
    }
    true
}
