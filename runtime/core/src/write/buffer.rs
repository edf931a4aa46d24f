//! What a writer's bytes are kept in.

use core::fmt::Debug;

use crate::error::Result;

/// Bytes with room after them. Whoever appends has made sure of the room.
#[doc(hidden)]
pub trait Buffer: Default + Debug {
    /// The writer owns the bytes, as opposed to filling a caller's.
    const IS_OWNED: bool = true;

    /// The bytes so far.
    fn contents(&mut self) -> &mut [u8];

    /// Their number.
    fn filled(&self) -> usize;

    /// How many more fit.
    fn spare(&self) -> usize;

    /// Appends bytes.
    fn push_bytes(&mut self, bytes: &[u8]);

    /// Appends zeros, or drops bytes, to have `len` in all.
    fn set_filled(&mut self, len: usize);

    /// Appends up to [`SHORT`] zeros, with room for all of those.
    #[inline(always)]
    fn push_few_zeros(&mut self, count: usize) {
        self.set_filled(self.filled() + count);
    }

    /// Makes room for `count` more bytes, if it can.
    fn grow(&mut self, count: usize) -> bool;

    /// Fails where [`grow`](Self::grow) would end the program.
    fn check_growth(&mut self, _count: usize) -> Result<()> {
        Ok(())
    }
}

/// The most zeros that [`Buffer::push_few_zeros`] takes.
pub(super) const SHORT: usize = 8;

/// The buffer of a writer that owns its bytes.
#[cfg(feature = "alloc")]
pub(crate) type Growing = alloc::vec::Vec<u8>;

#[cfg(feature = "alloc")]
impl Buffer for Growing {
    #[inline(always)]
    fn contents(&mut self) -> &mut [u8] {
        self
    }

    #[inline(always)]
    fn filled(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn spare(&self) -> usize {
        self.capacity().wrapping_sub(self.len())
    }

    #[inline(always)]
    fn push_bytes(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }

    #[inline(always)]
    fn set_filled(&mut self, len: usize) {
        self.resize(len, 0);
    }

    // A copy of constant size is much quicker than a call.
    #[inline(always)]
    fn push_few_zeros(&mut self, count: usize) {
        let end = self.len() + count;
        self.extend_from_slice(&[0; SHORT]);
        self.truncate(end);
    }

    fn grow(&mut self, count: usize) -> bool {
        self.reserve(count.max(64));
        true
    }

    fn check_growth(&mut self, count: usize) -> Result<()> {
        self.try_reserve(count)
            .map_err(|_| crate::error::Error::limit("memory"))
    }
}

/// The most bytes that a writer can own without an allocator.
#[cfg(not(feature = "alloc"))]
const MOST_OWNED: usize = 256;

/// The buffer of a writer that owns its bytes. Without an allocator, it is on the stack.
#[cfg(not(feature = "alloc"))]
#[derive(Debug)]
pub struct Growing {
    bytes: [u8; MOST_OWNED],
    len: usize,
    /// Zero until it first grows, as for a `Vec`.
    capacity: usize,
}

#[cfg(not(feature = "alloc"))]
impl Default for Growing {
    fn default() -> Self {
        Self {
            bytes: [0; MOST_OWNED],
            len: 0,
            capacity: 0,
        }
    }
}

#[cfg(not(feature = "alloc"))]
impl core::ops::Deref for Growing {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

/// The methods of a buffer whose `bytes` are filled up to `len`, and may be up to `capacity`.
macro_rules! of_fixed_room {
    () => {
        #[inline(always)]
        fn contents(&mut self) -> &mut [u8] {
            &mut self.bytes[..self.len]
        }

        #[inline(always)]
        fn filled(&self) -> usize {
            self.len
        }

        #[inline(always)]
        fn spare(&self) -> usize {
            self.capacity - self.len
        }

        #[inline(always)]
        fn push_bytes(&mut self, bytes: &[u8]) {
            self.bytes[self.len..][..bytes.len()].copy_from_slice(bytes);
            self.len += bytes.len();
        }

        #[inline(always)]
        fn set_filled(&mut self, len: usize) {
            self.bytes[self.len.min(len)..len].fill(0);
            self.len = len;
        }
    };
}

#[cfg(not(feature = "alloc"))]
impl Buffer for Growing {
    of_fixed_room!();

    fn grow(&mut self, count: usize) -> bool {
        self.capacity = MOST_OWNED;
        count <= self.spare()
    }
}

/// A caller's bytes.
#[derive(Debug, Default)]
pub(crate) struct Slice<'w> {
    bytes: &'w mut [u8],
    len: usize,
    /// Where the parked pieces start. They fill the rest, the first at the very end.
    capacity: usize,
    /// The size of each parked piece, or 0 once it is gone.
    parked: &'w mut [usize],
}

impl Buffer for Slice<'_> {
    const IS_OWNED: bool = false;

    of_fixed_room!();

    fn grow(&mut self, count: usize) -> bool {
        count <= self.spare()
    }
}

impl<'w> Slice<'w> {
    /// It can park a piece for each zero in `parked`, and then writes to the end of `bytes`.
    #[inline]
    pub(super) fn new(bytes: &'w mut [u8], parked: &'w mut [usize]) -> Self {
        Self {
            capacity: bytes.len(),
            bytes,
            len: 0,
            parked,
        }
    }

    /// Takes it to be filled up to `len`, with the bytes that are there, and returns the length so far.
    pub(super) fn move_end(&mut self, len: usize) -> usize {
        core::mem::replace(&mut self.len, len.min(self.capacity))
    }

    /// Moves the last `size` bytes out of the way, and returns their number among the parked pieces.
    pub(super) fn park(&mut self, size: usize) -> Option<usize> {
        let last = self.parked.iter().rposition(|&size| size != 0);
        let index = last.map_or(0, |last| last + 1);
        *self.parked.get_mut(index)? = size;
        (self.len, self.capacity) = (self.len - size, self.capacity - size);
        self.bytes
            .copy_within(self.len..self.len + size, self.capacity);
        Some(index)
    }

    /// Appends a parked piece.
    pub(super) fn unpark(&mut self, index: usize) {
        let size = core::mem::take(&mut self.parked[index]);
        let end = self.bytes.len() - self.parked[..index].iter().sum::<usize>();
        self.bytes[self.capacity..end].rotate_right(size);
        self.bytes
            .copy_within(self.capacity..self.capacity + size, self.len);
        (self.len, self.capacity) = (self.len + size, self.capacity + size);
    }
}
