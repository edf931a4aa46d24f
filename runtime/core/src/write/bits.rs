//! Writing at any bit. A byte joins the output once it is full, so positions round down.

use super::Writer;
use super::buffer::Buffer;
use super::sink::Sink;
use crate::endian::ByteOrder;
use crate::error::Result;
use crate::packing::{Bits, Holder, inside_byte, pack, spread};

/// The bytes that are packed on the stack before they join the output.
const BATCH: usize = 1024;

/// For generated code and the executor.
#[doc(hidden)]
impl<B: Buffer> Writer<B> {
    /// Appends up to 64 bits. The others of `bits` must be zeros.
    #[inline(always)]
    pub fn put_bits(&mut self, bits: u64, width: u32, order: ByteOrder) {
        let shift = u32::from(self.bit);
        let mut bytes = spread(bits, shift, width, order);
        bytes[0] |= self.partial;
        let full = ((shift + width) / 8) as usize;
        self.put(&bytes[..full]);
        (self.partial, self.bit) = (bytes[full], ((shift + width) % 8) as u8);
    }

    /// Fills in an integer that was written as zeros, `shift` bits past `position`.
    #[inline(always)]
    pub fn patch_bits<T: Holder>(
        &mut self,
        position: usize,
        shift: u8,
        bits: Bits,
        value: T,
    ) -> Result<()> {
        let raw = bits
            .bits_of(value.held())
            .map_err(|error| error.at(position))?;
        let bytes = spread(raw, shift.into(), bits.width, bits.order);
        let touched = (u32::from(shift) + bits.width).div_ceil(8) as usize;
        for (at, new) in (position..position + touched).zip(bytes) {
            if at == self.position() {
                self.partial |= new;
            } else if let Some([byte]) = self.piece.get_mut(at..at + 1) {
                *byte |= new;
            }
        }
        Ok(())
    }

    /// Runs `write`, which appends whole bytes, and moves those to the next bit.
    pub(crate) fn shifted(
        &mut self,
        order: ByteOrder,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (start, shift) = (self.position(), core::mem::take(&mut self.bit));
        let mut partial = core::mem::take(&mut self.partial);
        write(self)?;
        for byte in self
            .piece
            .get_mut(start..self.piece.end())
            .unwrap_or_default()
        {
            let [first, second, ..] = spread((*byte).into(), shift.into(), 8, order);
            (*byte, partial) = (partial | first, second);
        }
        (self.partial, self.bit) = (partial, shift);
        Ok(())
    }

    /// Fails unless the position is at the start of a byte.
    #[inline(always)]
    pub fn expect_whole_bytes(&self) -> Result<()> {
        match self.bit {
            0 => Ok(()),
            bit => Err(inside_byte(bit).at(self.position())),
        }
    }

    /// Runs `write`, which must end with a whole byte.
    #[inline(always)]
    pub fn whole_bytes(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        write(self)?;
        self.expect_whole_bytes()
    }

    /// Writes an array of integers of one width.
    #[inline(always)]
    pub fn bit_slice<T: Holder>(&mut self, elements: &[T], bits: Bits) -> Result<()> {
        let (width, mut done) = (bits.width.max(1) as usize, 0);
        if self.bit == 0 {
            // Eight elements are whole bytes, in which each has a constant place.
            let (blocks, _) = elements.as_chunks::<8>();
            if !self.is_measuring && !self.has_room(blocks.len() * width) {
                self.piece.bytes.grow((blocks.len() + 1) * width);
            }
            let mut bytes = [0; BATCH + 8];
            for batch in blocks.chunks(BATCH / width) {
                let fits = |all, element: &T| all & bits.cut(element.held()).1;
                if !batch.as_flattened().iter().fold(true, fits) {
                    break;
                }
                for (index, block) in batch.iter().enumerate() {
                    let room = &mut bytes[index * width..][..width + 8];
                    pack(block, bits, room);
                }
                self.put(&bytes[..batch.len() * width]);
                done += 8 * batch.len();
            }
        }
        for (index, element) in elements.iter().enumerate().skip(done) {
            self.element(index, |w| {
                w.put_bits(bits.bits_of(element.held())?, bits.width, bits.order);
                Ok(())
            })?;
        }
        Ok(())
    }
}
