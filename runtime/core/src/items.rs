//! The arrays of values that borrow.

use core::any::Any;
use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};

use crate::error::{Error, Result};
use crate::read::Reader;
use crate::read::origin::Origin;

/// An array in a value of a spec with the option `borrowed`. It needs no allocator.
///
/// One that you build is a slice of yours. One that was read has been checked in full, but keeps only its bytes, and
/// decodes an element when it is asked for.
///
/// ```
/// let samples = bytespec::Items::new(&[1_u16, 2, 3]);
/// assert_eq!(samples.iter().sum::<u16>(), 6);
/// ```
pub struct Items<'a, T> {
    /// Empty if the elements are encoded.
    slice: &'a [T],
    encoded: Option<Encoded<'a>>,
}

#[derive(Clone, Copy)]
struct Encoded<'a> {
    /// From the first element to the end of the region.
    origin: Origin<'a>,
    len: usize,
    /// The size of every element, or 0 if the earlier ones must be read to find one.
    stride: usize,
    context: Context,
    /// A [`Reread`]. Naming its type here would stop a value's lifetime from shrinking.
    read: &'static (dyn Any + Send + Sync),
}

/// The numbers that an element depends on, such as its arguments.
pub type Context = [u8; 32];

/// Reads the next element.
pub struct Reread<K: Kind>(pub for<'b> fn(&mut Reader<'b>, &mut Context) -> Result<K::Of<'b>>);

/// What [`Items`] can hold: the values of a spec with the option `borrowed`.
pub trait Item<'a>: Clone + 'a {
    #[doc(hidden)]
    type Kind: Kind<Of<'a> = Self>;
}

/// An [`Item`], whatever its lifetime.
pub trait Kind: 'static {
    /// The one with this lifetime.
    type Of<'b>: 'b;
}

/// Makes each type an [`Item`]. It takes a lifetime, the type with that, and the type with `'static`.
#[doc(hidden)]
#[macro_export]
macro_rules! __item {
    ($lifetime:lifetime, $ty:ty, $kind:ty) => {
        impl<$lifetime> $crate::Item<$lifetime> for $ty {
            type Kind = $kind;
        }

        impl $crate::__v2::Kind for $kind {
            type Of<$lifetime> = $ty;
        }
    };
    ($($ty:ty),*) => { $($crate::__item!('a, $ty, $ty);)* };
}

__item!(
    u8, u16, u32, u64, u128, i8, i16, i32, i64, i128, f32, f64, bool
);
__item!('a, &'a [u8], &'static [u8]);
__item!('a, &'a str, &'static str);

impl<'a, T: Item<'a>, const N: usize> Item<'a> for [T; N] {
    type Kind = [T::Kind; N];
}

impl<K: Kind, const N: usize> Kind for [K; N] {
    type Of<'b> = [K::Of<'b>; N];
}

impl<'a, T: Item<'a>> Item<'a> for Items<'a, T> {
    type Kind = Items<'static, T::Kind>;
}

impl<K: Kind> Kind for Items<'static, K> {
    type Of<'b> = Items<'b, K::Of<'b>>;
}

/// For generated code.
#[doc(hidden)]
impl<'a> Reader<'a> {
    /// An array that starts here, and has no elements yet.
    #[inline]
    pub fn items<K: Kind>(
        &self,
        stride: u64,
        context: Context,
        read: &'static Reread<K>,
    ) -> Items<'a, K::Of<'a>> {
        let mut origin = self.origin(self.peek());
        origin.first_bit = self.bit();
        let encoded = Some(Encoded {
            origin,
            len: 0,
            stride: stride as usize,
            context,
            read,
        });
        Items {
            slice: &[],
            encoded,
        }
    }
}

impl<'a, T> Items<'a, T> {
    /// These elements.
    pub const fn new(slice: &'a [T]) -> Self {
        let encoded = None;
        Self { slice, encoded }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.encoded.map_or(self.slice.len(), |encoded| encoded.len)
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Takes in the element that was just checked.
    #[doc(hidden)]
    #[inline]
    pub fn count_one(&mut self) {
        if let Some(encoded) = &mut self.encoded {
            encoded.len += 1;
        }
    }
}

impl<'a, T: Item<'a>> Items<'a, T> {
    /// The element at `index`. If the elements were read and vary in size, this decodes those before it.
    pub fn get(&self, index: usize) -> Option<T> {
        self.iter().nth(index)
    }

    /// The elements in order, by value.
    pub fn iter(&self) -> ItemsIter<'a, T> {
        ItemsIter(*self)
    }

    /// The elements for a writer, which must fail rather than lose one.
    #[doc(hidden)]
    pub fn results(mut self) -> impl Iterator<Item = Result<T>> {
        core::iter::from_fn(move || self.take_first())
    }

    /// Passes if the last element passes `test`, and no other does.
    #[doc(hidden)]
    pub fn ends_at_sentinel(self, mut test: impl FnMut(&T) -> Result<bool>) -> Result<()> {
        let expected = "a sentinel as the last element";
        for (index, element) in self.results().enumerate() {
            if test(&element?)? {
                let found = format_args!("one at index {index}");
                return crate::math::require(index + 1 == self.len(), expected, found);
            }
        }
        Err(Error::invalid(expected, "none"))
    }

    fn take_first(&mut self) -> Option<Result<T>> {
        let Some(encoded) = &mut self.encoded else {
            return self.slice.split_off_first().cloned().map(Ok);
        };
        encoded.len = encoded.len.checked_sub(1)?;
        Some(encoded.read_first::<T::Kind>())
    }
}

impl<'a> Encoded<'a> {
    /// Reads the first element, and moves past it.
    fn read_first<K: Kind>(&mut self) -> Result<K::Of<'a>> {
        let read = (self.read as &dyn Any).downcast_ref::<Reread<K>>();
        let read =
            read.ok_or_else(|| Error::invalid("an element of its array's type", "another"))?;
        let mut reader = self.origin.trusted();
        let element = read.0(&mut reader, &mut self.context);
        (self.origin.bytes, self.origin.first_bit) = reader.peek_bits();
        element
    }
}

/// The elements of an [`Items`].
#[derive(Clone)]
pub struct ItemsIter<'a, T>(Items<'a, T>);

impl<'a, T: Item<'a>> Iterator for ItemsIter<'a, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        // Reading cannot fail here: the same bytes were checked before.
        self.0.take_first()?.ok()
    }

    fn nth(&mut self, index: usize) -> Option<T> {
        let skipped = index.min(self.0.len());
        match &mut self.0.encoded {
            None => self.0.slice = &self.0.slice[skipped..],
            Some(Encoded { stride: 0, .. }) => self.take(skipped).for_each(drop),
            Some(encoded) => {
                encoded.origin.bytes = encoded.origin.bytes.get(skipped * encoded.stride..)?;
                encoded.len -= skipped;
            }
        }
        self.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl<'a, T: Item<'a>> ExactSizeIterator for ItemsIter<'a, T> {}

impl<'a, T: Item<'a>> IntoIterator for Items<'a, T> {
    type Item = T;
    type IntoIter = ItemsIter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T: Item<'a>> IntoIterator for &Items<'a, T> {
    type Item = T;
    type IntoIter = ItemsIter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T> Clone for Items<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Items<'_, T> {}

impl<T> Default for Items<'_, T> {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl<'a, T> From<&'a [T]> for Items<'a, T> {
    fn from(slice: &'a [T]) -> Self {
        Self::new(slice)
    }
}

impl<'a, T, const N: usize> From<&'a [T; N]> for Items<'a, T> {
    fn from(array: &'a [T; N]) -> Self {
        Self::new(array)
    }
}

impl<'a, T: Item<'a> + fmt::Debug> fmt::Debug for Items<'a, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

impl<'a, T: Item<'a> + PartialEq> PartialEq for Items<'a, T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other)
    }
}

impl<'a, T: Item<'a> + PartialEq, const N: usize> PartialEq<[T; N]> for Items<'a, T> {
    fn eq(&self, other: &[T; N]) -> bool {
        self.iter().eq(other.iter().cloned())
    }
}

impl<'a, T: Item<'a> + Eq> Eq for Items<'a, T> {}

impl<'a, T: Item<'a> + PartialOrd> PartialOrd for Items<'a, T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.iter().partial_cmp(other)
    }
}

impl<'a, T: Item<'a> + Ord> Ord for Items<'a, T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.iter().cmp(other)
    }
}

impl<'a, T: Item<'a> + Hash> Hash for Items<'a, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.len().hash(state);
        self.iter().for_each(|element| element.hash(state));
    }
}
