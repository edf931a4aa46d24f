//! How the elements of an array in a view are read.

use core::marker::PhantomData;

use super::Parse;
use crate::endian::Endian;
use crate::error::Result;
use crate::layout::Params;
use crate::read::Reader;
use crate::scalar::Scalar;

/// Reads the elements of one array, in order.
pub trait Element<'a>: Copy {
    /// What an element is read as.
    type Item;

    /// Whether reading an element can fail although its bytes are there.
    const NEEDS_CHECK: bool = true;

    /// The size of every element, if it is a constant. A loop over them is then quicker.
    const SIZE: Option<usize> = None;

    /// Whether it counts the elements that it has read, and so cannot start in the middle.
    const HAS_STATE: bool = false;

    /// The size of every element, if that follows from what this holds.
    #[inline(always)]
    fn size(&self) -> Option<usize> {
        Self::SIZE
    }

    /// Calls `body` with a copy whose byte order and parameters are constants to the compiler.
    #[inline(always)]
    fn specialize<T>(self, body: impl FnOnce(Self) -> T) -> T {
        body(self)
    }

    /// Reads the next element.
    fn read(&mut self, r: &mut Reader<'a>) -> Result<Self::Item>;
}

/// Scalars in a byte order.
pub struct Scalars<S, E>(pub(super) E, PhantomData<fn() -> S>);

impl<S, E> Scalars<S, E> {
    /// In this order.
    #[inline(always)]
    pub fn new(e: E) -> Self {
        Self(e, PhantomData)
    }
}

impl<S, E: Copy> Clone for Scalars<S, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S, E: Copy> Copy for Scalars<S, E> {}

impl<S: Scalar, E: Endian> Element<'_> for Scalars<S, E> {
    type Item = S::Value;
    const NEEDS_CHECK: bool = false;
    const SIZE: Option<usize> = Some(S::SIZE);

    #[inline(always)]
    fn specialize<T>(self, body: impl FnOnce(Self) -> T) -> T {
        self.0.specialize(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |e| body(Self::new(e)),
        )
    }

    #[inline(always)]
    fn read(&mut self, r: &mut Reader<'_>) -> Result<S::Value> {
        r.scalar::<S>(self.0)
    }
}

/// Views of a struct, all with the same byte order `E` and parameters `P`.
///
/// They are named apart from `V` so that a view can hold an array of views of its own type.
pub struct Structs<V, E, P = ()>(E, P, PhantomData<fn() -> V>);

impl<V, E, P> Structs<V, E, P> {
    /// In this order, with these parameters.
    #[inline(always)]
    pub fn new(e: E, params: P) -> Self {
        Self(e, params, PhantomData)
    }
}

impl<V, E: Copy, P: Copy> Clone for Structs<V, E, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V, E: Copy, P: Copy> Copy for Structs<V, E, P> {}

impl<'a, V: Parse<'a, Endian = E, Params = P>, E: Endian, P: Params> Element<'a>
    for Structs<V, E, P>
{
    type Item = V;
    const SIZE: Option<usize> = V::SIZE;

    #[inline(always)]
    fn size(&self) -> Option<usize> {
        V::SIZE.or(self.1.known_stride())
    }

    #[inline(always)]
    fn specialize<T>(self, body: impl FnOnce(Self) -> T) -> T {
        self.0.specialize(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |e| {
                self.1.specialize(
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |params| body(Self::new(e, params)),
                )
            },
        )
    }

    #[inline(always)]
    fn read(&mut self, r: &mut Reader<'a>) -> Result<V> {
        V::parse(r, self.0, self.1)
    }
}
