//! Arrays whose elements all have the same size.

use core::fmt;
use core::ops::{Bound, Range, RangeBounds};
use core::slice::ChunksExact;

use super::edit::Patch;
use super::element::{Element, Scalars};
use crate::endian::Endian;
use crate::error::Result;
use crate::math;
use crate::read::Reader;
use crate::read::arrays::Count;
use crate::read::origin::Origin;
use crate::scalar::Scalar;

/// An array in a view whose elements all have the same size, so that any one is found at once.
#[derive(Clone, Copy)]
pub struct Array<'a, El> {
    origin: Origin<'a>,
    /// At least 1.
    stride: usize,
    element: El,
}

/// For generated code.
#[doc(hidden)]
impl<'a> Reader<'a> {
    /// Takes an array of elements of `stride` bytes, and looks at them only if everything is checked.
    #[inline(always)]
    pub fn array<El: Element<'a>>(
        &mut self,
        count: Count,
        stride: u64,
        weight: u64,
        mut element: El,
    ) -> Result<Array<'a, El>> {
        let before = self.peek();
        let fitting = self.fitting(count, stride, weight)?;
        if El::NEEDS_CHECK && self.is_validating() {
            self.each_fitting(fitting, stride, |r| element.read(r).map(drop))?;
        } else {
            self.advance(fitting * stride as usize);
        }
        self.end_strided(count, stride, fitting, |r| element.read(r).map(drop))?;
        Ok(self.since(before).array(stride as usize, element))
    }
}

impl<'a> Origin<'a> {
    /// These bytes as an array.
    #[inline(always)]
    fn array<El>(self, stride: usize, element: El) -> Array<'a, El> {
        Array {
            origin: self,
            stride: stride.max(1),
            element,
        }
    }

    /// A part of these bytes as an array of scalars.
    #[inline(always)]
    pub fn scalars<S: Scalar, E>(self, part: &'a [u8], e: E) -> Array<'a, Scalars<S, E>> {
        self.with(part).array(S::SIZE, Scalars::new(e))
    }
}

impl<'a, El: Element<'a>> Array<'a, El> {
    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.origin.bytes.len() / self.stride
    }

    /// Whether it has no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.origin.bytes.is_empty()
    }

    /// The size of an element in bytes.
    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// The element at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<El::Item> {
        self.iter().nth(index)
    }

    /// The elements in `range`, if it is inside the array.
    #[inline]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Option<Self> {
        let start = match range.start_bound() {
            Bound::Included(&index) => index,
            Bound::Excluded(&index) => index.checked_add(1)?,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&index) => index.checked_add(1)?,
            Bound::Excluded(&index) => index,
            Bound::Unbounded => self.len(),
        };
        let bytes = self
            .origin
            .bytes
            .get(start.checked_mul(self.stride)?..end.checked_mul(self.stride)?)?;
        Some(Self {
            origin: self.origin.with(bytes),
            ..*self
        })
    }

    /// The elements in order.
    #[inline]
    pub fn iter(&self) -> ArrayIter<'a, El> {
        let stride = El::SIZE.unwrap_or(self.stride).max(1);
        ArrayIter {
            chunks: self.origin.bytes.chunks_exact(stride),
            array: *self,
        }
    }

    /// The bytes that the elements take.
    #[inline]
    pub fn as_bytes(&self) -> &'a [u8] {
        self.origin.bytes
    }

    /// Where those bytes are in the input.
    #[inline]
    pub fn byte_range(&self) -> Range<usize> {
        self.origin.range()
    }

    /// Reading cannot fail here: an element of fixed size is not checked until it is asked for a field.
    #[inline(always)]
    fn read(mut self, chunk: &'a [u8]) -> Option<El::Item> {
        self.element
            .read(&mut self.origin.with(chunk).trusted())
            .ok()
    }
}

impl<S: Scalar, E: Endian> Array<'_, Scalars<S, E>> {
    /// Changes the element at `index` in place.
    ///
    /// # Errors
    ///
    /// Fails if there is no such element, the value does not fit, or a checksum or the layout depends
    /// on the array.
    pub fn edit(&self, index: usize, value: S::Value) -> Result<Patch<'static>> {
        let chunk = math::index(index as i128, |index| self.iter().chunks.nth(index))?;
        let patch = self
            .origin
            .patch_scalar::<S>("", chunk, value, self.element.0);
        patch.map_err(|error| error.in_element(index))
    }
}

impl<'a, El: Element<'a>> IntoIterator for Array<'a, El> {
    type Item = El::Item;
    type IntoIter = ArrayIter<'a, El>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, El: Element<'a>> IntoIterator for &Array<'a, El> {
    type Item = El::Item;
    type IntoIter = ArrayIter<'a, El>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, El: Element<'a, Item: fmt::Debug>> fmt::Debug for Array<'a, El> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

/// The elements of an [`Array`].
#[derive(Clone)]
pub struct ArrayIter<'a, El> {
    chunks: ChunksExact<'a, u8>,
    array: Array<'a, El>,
}

impl<'a, El: Element<'a>> Iterator for ArrayIter<'a, El> {
    type Item = El::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<El::Item> {
        self.array.read(self.chunks.next()?)
    }

    #[inline]
    fn nth(&mut self, index: usize) -> Option<El::Item> {
        self.array.read(self.chunks.nth(index)?)
    }

    /// Looks at the byte order and the parameters once, not for each element.
    #[inline]
    fn fold<B, F: FnMut(B, El::Item) -> B>(self, mut total: B, mut add: F) -> B {
        self.array.element.specialize(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |element| {
                let stride = element.size().unwrap_or(self.array.stride);
                for chunk in self.chunks {
                    // Its length is then a constant too.
                    let Some(chunk) = chunk.get(..stride) else {
                        break;
                    };
                    match (Array {
                        element,
                        ..self.array
                    })
                    .read(chunk)
                    {
                        Some(item) => total = add(total, item),
                        None => break,
                    }
                }
                total
            },
        )
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.chunks.size_hint()
    }
}

impl<'a, El: Element<'a>> DoubleEndedIterator for ArrayIter<'a, El> {
    #[inline]
    fn next_back(&mut self) -> Option<El::Item> {
        self.array.read(self.chunks.next_back()?)
    }
}

impl<'a, El: Element<'a>> ExactSizeIterator for ArrayIter<'a, El> {}
