//! How far a parallel array has got in the array that it follows.

use core::marker::PhantomData;
use core::ops::Range;

use super::array::Array;
use super::element::Element;
use super::list::List;

/// A position in an array.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress<'a> {
    index: usize,
    offset: u64,
    input: PhantomData<&'a [u8]>,
}

impl Progress<'_> {
    /// The next element of `source`, which must be the same array each time.
    #[inline]
    pub fn next<S: Sequence>(&mut self, source: &S) -> Option<S::Item> {
        self.index += 1;
        source.element(self.index - 1, &mut self.offset)
    }
}

/// An array in a view.
pub trait Sequence {
    /// Its element.
    type Item;

    /// The element at `index`. One that must be walked to starts at `offset`, which moves past it.
    fn element(&self, index: usize, offset: &mut u64) -> Option<Self::Item>;
}

/// The range after a `for`, with the methods of an array.
#[derive(Clone, Copy, Debug)]
pub struct Integers {
    start: i128,
    end: i128,
}

#[expect(clippy::len_without_is_empty, reason = "generated code never asks")]
impl Integers {
    /// `start..end`, which the checker has found to be short.
    #[inline]
    pub fn new(start: i128, end: i128) -> Self {
        Self { start, end }
    }

    /// How many there are.
    #[inline]
    pub fn len(self) -> usize {
        usize::try_from(self.end.saturating_sub(self.start)).unwrap_or(0)
    }

    /// Each, in ascending order.
    #[inline]
    pub fn iter(self) -> Range<i128> {
        self.start..self.end
    }
}

impl Sequence for Integers {
    type Item = i128;

    fn element(&self, index: usize, _: &mut u64) -> Option<i128> {
        self.iter().nth(index)
    }
}

impl<B: AsRef<[u8]> + ?Sized> Sequence for &B {
    type Item = u8;

    fn element(&self, index: usize, _: &mut u64) -> Option<u8> {
        self.as_ref().get(index).copied()
    }
}

impl<'a, El: Element<'a>> Sequence for Array<'a, El> {
    type Item = El::Item;

    fn element(&self, index: usize, _: &mut u64) -> Option<El::Item> {
        self.get(index)
    }
}

impl<'a, El: Element<'a>> Sequence for List<'a, El> {
    type Item = El::Item;

    fn element(&self, index: usize, offset: &mut u64) -> Option<El::Item> {
        if El::HAS_STATE {
            self.get(index)
        } else {
            self.resume(offset)
        }
    }
}
