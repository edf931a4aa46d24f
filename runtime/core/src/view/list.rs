//! Arrays whose elements vary in size.

use core::fmt;
use core::ops::Range;

use super::element::Element;
use crate::error::Result;
use crate::read::Reader;
use crate::read::arrays::Count;
use crate::read::origin::Origin;

/// An array in a view whose elements are found by walking from the first.
#[derive(Clone, Copy)]
pub struct List<'a, El> {
    origin: Origin<'a>,
    element: El,
    /// The number of elements at its end that take no bytes.
    empty: usize,
}

/// For generated code.
#[doc(hidden)]
impl<'a> Reader<'a> {
    /// Walks an array whose elements take `min_size` bytes or more.
    #[inline(always)]
    pub fn list<El: Element<'a>>(
        &mut self,
        count: Count,
        min_size: u64,
        weight: u64,
        element: El,
    ) -> Result<List<'a, El>> {
        self.list_by(element, |r, mut element| {
            if count == Count::ToEnd && !r.is_checking() {
                r.take_rest();
                return Ok(());
            }
            // A local reader can stay in registers.
            let mut local = r.clone();
            let walked = local.each(
                count,
                min_size,
                weight,
                #[cfg_attr(not(debug_assertions), inline(always))]
                |r| element.read(r).map(drop),
            );
            *r = local;
            walked
        })
    }

    /// Makes a list of the bytes that `walk` takes.
    #[inline(always)]
    pub fn list_by<El: Element<'a>>(
        &mut self,
        element: El,
        walk: impl FnOnce(&mut Self, El) -> Result<()>,
    ) -> Result<List<'a, El>> {
        let before = self.peek_bits();
        walk(self, element)?;
        Ok(List {
            origin: self.since_bits(before),
            element,
            empty: 0,
        })
    }

    /// [`list_by`](Self::list_by) for elements that may be empty. `walk` gives its reader back.
    #[inline(always)]
    pub fn list_of<El: Element<'a>>(
        &mut self,
        element: El,
        walk: impl FnOnce(&mut Self, Counting<El>) -> Result<Counting<El>>,
    ) -> Result<List<'a, El>> {
        let before = self.peek();
        let Counting { empty, .. } = walk(self, Counting { element, empty: 0 })?;
        Ok(List {
            origin: self.since(before),
            element,
            empty,
        })
    }
}

/// A reader of elements that knows how many of the latest took no bytes.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Counting<El> {
    element: El,
    empty: usize,
}

impl<El> core::ops::Deref for Counting<El> {
    type Target = El;

    fn deref(&self) -> &El {
        &self.element
    }
}

impl<'a, El: Element<'a>> Element<'a> for Counting<El> {
    type Item = El::Item;

    #[inline(always)]
    fn read(&mut self, r: &mut Reader<'a>) -> Result<El::Item> {
        let start = r.position();
        let item = self.element.read(r)?;
        self.empty = if r.position() == start {
            self.empty + 1
        } else {
            0
        };
        Ok(item)
    }
}

impl<'a, El: Element<'a>> List<'a, El> {
    /// The number of elements. This walks all of them.
    pub fn len(&self) -> usize {
        self.iter().count()
    }

    /// Whether it has no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.origin.is_empty() && self.empty == 0
    }

    /// The element at `index`. This walks those before it.
    pub fn get(&self, index: usize) -> Option<El::Item> {
        self.iter().nth(index)
    }

    /// The element that starts `offset` bits into the list, which it moves past the element.
    pub(super) fn resume(&self, offset: &mut u64) -> Option<El::Item> {
        let (mut rest, first) = (*self, u64::from(self.origin.first_bit));
        rest.origin.bytes = self.origin.bytes.get(((first + *offset) / 8) as usize..)?;
        rest.origin.first_bit = ((first + *offset) % 8) as u8;
        let mut rest = rest.iter();
        let item = rest.next();
        let Origin {
            bytes, first_bit, ..
        } = rest.0.origin;
        *offset = 8 * (self.origin.bytes.len() - bytes.len()) as u64 + u64::from(first_bit) - first;
        item
    }

    /// The elements in order.
    #[inline]
    pub fn iter(&self) -> ListIter<'a, El> {
        ListIter(*self)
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
}

impl<'a, El: Element<'a>> IntoIterator for List<'a, El> {
    type Item = El::Item;
    type IntoIter = ListIter<'a, El>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, El: Element<'a>> IntoIterator for &List<'a, El> {
    type Item = El::Item;
    type IntoIter = ListIter<'a, El>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, El: Element<'a, Item: fmt::Debug>> fmt::Debug for List<'a, El> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

/// The elements of a [`List`].
#[derive(Clone, Copy)]
pub struct ListIter<'a, El>(List<'a, El>);

impl<'a, El: Element<'a>> Iterator for ListIter<'a, El> {
    type Item = El::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<El::Item> {
        let List {
            origin,
            element,
            empty,
        } = &mut self.0;
        if origin.is_empty() {
            *empty = empty.checked_sub(1)?;
        }
        // Reading cannot fail here: these bytes were walked when the view was made.
        let mut reader = origin.trusted();
        let item = element.read(&mut reader).ok()?;
        (origin.bytes, origin.first_bit) = reader.peek_bits();
        Some(item)
    }
}
