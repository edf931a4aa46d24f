//! The readers of elements that have no parts.

use core::marker::PhantomData;

use super::element::Element;
use crate::codes::Code;
use crate::endian::Endian;
use crate::error::Result;
use crate::packing::Holder;
use crate::read::Reader;
use crate::scalar::{Closed, Scalar};
use crate::text::{Encoding, Framing, Str, Text};

macro_rules! readers {
    ($($(#[$doc:meta])* $name:ident [$($declared:tt)*] [$($given:tt)*] ($($field:ty),*) -> $item:ty, |$this:ident, $r:ident| $read:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<$($declared)*>($(pub $field),*);

        impl<'a, $($declared)*> Element<'a> for $name<$($given)*> {
            type Item = $item;

            #[inline(always)]
            fn read(&mut $this, $r: &mut Reader<'a>) -> Result<$item> {
                $read
            }
        }
    )*};
}

readers! {
    /// Numbers in a code.
    Numbers [C: Code] [C] (C) -> C::Value, |self, r| self.0.read(r);
    /// Unsigned integers of a width in bytes.
    Uints [E: Endian] [E] (u64, E) -> u64, |self, r| r.uint(self.0, self.1);
    /// Signed integers of a width in bytes.
    Ints [E: Endian] [E] (u64, E) -> i64, |self, r| r.int(self.0, self.1);
    /// Arrays of `N` bytes.
    Chunks [const N: usize] [N] () -> &'a [u8; N], |self, r| r.take_array();
    /// Arrays of so many bytes, or of the rest of the region.
    Slices [] [] (Option<u64>) -> &'a [u8], |self, r| match self.0 {
        Some(count) => r.bytes(count),
        None => r.bytes_to_end(),
    };
    /// Strings in ASCII or UTF-8.
    Strs [] [] (Encoding, Framing) -> Str<'a>, |self, r| r.str(self.0, self.1);
    /// Strings in another encoding.
    Texts [] [] (Encoding, Framing) -> Text<'a>, |self, r| r.text(self.0, self.1);
}

/// Numbers in a code, each as the `T` that it makes.
#[derive(Clone, Copy, Debug)]
pub struct Held<T, C>(C, PhantomData<T>);

impl<T, C> Held<T, C> {
    /// In this code.
    #[inline(always)]
    pub fn new(code: C) -> Self {
        Self(code, PhantomData)
    }
}

impl<T: Holder, C: Code> Element<'_> for Held<T, C> {
    type Item = T;

    #[inline(always)]
    fn read(&mut self, r: &mut Reader<'_>) -> Result<T> {
        r.number(self.0)
    }
}

/// Numbers in a code, of which only some stand for a `T`.
#[derive(Clone, Copy, Debug)]
pub struct CheckedHeld<T, C>(C, PhantomData<T>);

impl<T, C> CheckedHeld<T, C> {
    /// In this code.
    #[inline(always)]
    pub fn new(code: C) -> Self {
        Self(code, PhantomData)
    }
}

impl<T: Closed<Raw: Holder>, C: Code> Element<'_> for CheckedHeld<T, C> {
    type Item = T;

    #[inline(always)]
    fn read(&mut self, r: &mut Reader<'_>) -> Result<T> {
        r.closed_number(self.0)
    }
}

/// Elements that each take exactly so many bytes.
#[derive(Clone, Copy, Debug)]
pub struct Within<El>(pub u64, pub El);

impl<'a, El: Element<'a>> Element<'a> for Within<El> {
    type Item = El::Item;

    #[inline(always)]
    fn read(&mut self, r: &mut Reader<'a>) -> Result<El::Item> {
        r.within(self.0, |r| self.1.read(r))
    }
}

/// Values `C` that only some numbers of the encoding `S` stand for.
#[derive(Clone, Copy, Debug)]
pub struct Checked<C, S, E>(E, PhantomData<(C, S)>);

impl<C, S, E> Checked<C, S, E> {
    /// In this order.
    #[inline(always)]
    pub fn new(e: E) -> Self {
        Self(e, PhantomData)
    }
}

impl<C: Closed, S: Scalar<Value = C::Raw> + Copy, E: Endian> Element<'_> for Checked<C, S, E> {
    type Item = C;

    #[inline(always)]
    fn read(&mut self, r: &mut Reader<'_>) -> Result<C> {
        r.closed::<C, S>(self.0)
    }
}
