//! The layouts of Rust's own types, which a type parameter or an alias may stand for.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec::Vec};

use super::{Sizes, weight_of};
use crate::decode::Decode;
use crate::endian::Endian;
use crate::error::Result;
use crate::layout::{FixedSize, Layout};
use crate::order::{Free, Open};
use crate::read::Reader;
use crate::read::arrays::Count;
use crate::scalar::Load;
use crate::write::encode::encode_to_owned;
use crate::write::{Writer, encode::Encode, output::Output, sink::Sink};

macro_rules! fixed {
    ($ty:ty, $order:ty) => {
        impl Layout for $ty {
            type Params = ();
            type Order = $order;
            const MIN_SIZE: u64 = size_of::<Self>() as u64;
            const SIZE: Option<u64> = Some(Self::MIN_SIZE);
        }

        impl FixedSize for $ty {
            const USED_SIZE: usize = size_of::<Self>();
            const ALLOCATED_SIZE: usize = size_of::<Self>();
        }
    };
}

macro_rules! numbers {
    ($order:ty: $($ty:ty)*) => {$(
        fixed!($ty, $order);

        impl<'a> Decode<'a> for $ty {
            #[inline(always)]
            fn decode<E: Endian>(r: &mut Reader<'a>, e: E, (): ()) -> Result<Self> {
                r.scalar::<Self>(e)
            }

            #[cfg(feature = "alloc")]
            #[inline]
            fn decode_many<E: Endian>(r: &mut Reader<'a>, count: Count, e: E, (): ()) -> Result<Vec<Self>> {
                r.scalars::<Self, E>(count, weight_of::<Self>(), e)
            }

            #[inline(always)]
            fn decode_array<E: Endian, const N: usize>(r: &mut Reader<'a>, e: E, (): ()) -> Result<[Self; N]> {
                Ok(e.get_all::<Self, N>(r.take(size_of::<[Self; N]>() as u64)?, 0))
            }
        }

        impl Encode for $ty {
            encode_to_owned!();

            const IS_PLAIN: bool = true;

            #[inline(always)]
            fn encode_to<B: Output, E: Endian>(&self, w: &mut Writer<B>, e: E, (): ()) -> Result<()> {
                self.store_plain(w, e, ())
            }

            #[inline(always)]
            fn store_plain(&self, w: &mut impl Sink, e: impl Endian, (): ()) -> Result<()> {
                w.scalar::<Self>(*self, e)
            }

            #[inline]
            fn encode_many<B: Output, E: Endian>(elements: &[Self], w: &mut Writer<B>, e: E, (): ()) -> Result<()> {
                w.scalars::<Self, E>(elements, e)
            }
        }
    )*};
}

numbers!(Free: u8 i8);
numbers!(Open: u16 u32 u64 u128 i16 i32 i64 i128 f32 f64);
fixed!(bool, Free);
fixed!((), Free);

impl Decode<'_> for bool {
    #[inline(always)]
    fn decode<E: Endian>(r: &mut Reader<'_>, e: E, (): ()) -> Result<Self> {
        r.closed::<Self, u8>(e)
    }
}

impl Decode<'_> for () {
    #[inline(always)]
    fn decode<E: Endian>(_: &mut Reader<'_>, _: E, (): ()) -> Result<Self> {
        Ok(())
    }
}

impl Encode for bool {
    encode_to_owned!();

    const IS_PLAIN: bool = true;

    #[inline(always)]
    fn encode_to<B: Output, E: Endian>(&self, w: &mut Writer<B>, e: E, (): ()) -> Result<()> {
        self.store_plain(w, e, ())
    }

    #[inline(always)]
    fn store_plain(&self, w: &mut impl Sink, e: impl Endian, (): ()) -> Result<()> {
        w.scalar::<u8>((*self).into(), e)
    }
}

impl Encode for () {
    encode_to_owned!();

    #[inline(always)]
    fn encode_to<B: Output, E: Endian>(&self, _: &mut Writer<B>, _: E, (): ()) -> Result<()> {
        Ok(())
    }
}

impl<T: Layout, const N: usize> Layout for [T; N] {
    type Params = T::Params;
    type Order = T::Order;
    const MIN_SIZE: u64 = T::MIN_SIZE * N as u64;
    const SIZE: Option<u64> = Sizes::bounds_of::<T>().times(N as u64).size();
    const SIZE_MODULO: (u64, u64) = Sizes::of::<T>().times(N as u64).modulo();
}

impl<T: FixedSize, const N: usize> FixedSize for [T; N] {
    const USED_SIZE: usize = Self::ALLOCATED_SIZE;
    const ALLOCATED_SIZE: usize = T::ALLOCATED_SIZE * N;
}

impl<'a, T: Decode<'a>, const N: usize> Decode<'a> for [T; N] {
    #[inline(always)]
    fn decode<E: Endian>(r: &mut Reader<'a>, e: E, params: T::Params) -> Result<Self> {
        const {
            assert!(
                !T::IS_OPEN_ENDED,
                "an array's elements cannot be open-ended"
            )
        };
        T::decode_array(r, e, params)
    }

    fn skip_over<E: Endian>(r: &mut Reader<'a>, e: E, params: T::Params) -> Result<()> {
        r.skip_many::<T>(Count::Exactly(N as u64), e, params)
    }

    const HAS_LINKS: bool = T::HAS_LINKS;

    fn visit_links(&mut self, visit: &mut crate::target::Links<'_>) {
        self.iter_mut().for_each(|own| own.visit_links(visit));
    }
}

#[doc(hidden)]
impl<'a> Reader<'a> {
    /// Reads `N` values, one at a time.
    #[inline(always)]
    pub fn array_of<T: Decode<'a>, const N: usize>(
        &mut self,
        e: impl Endian,
        params: T::Params,
    ) -> Result<[T; N]> {
        self.inline_array(|r, keep| {
            r.each(
                Count::Exactly(N as u64),
                T::MIN_SIZE,
                weight_of::<T>(),
                |r| T::decode(r, e, params).map(&mut *keep),
            )
        })
    }
}

impl<T: Encode, const N: usize> Encode for [T; N] {
    encode_to_owned!();

    const IS_PLAIN: bool = T::IS_PLAIN;

    #[inline]
    fn encode_to<B: Output, E: Endian>(
        &self,
        w: &mut Writer<B>,
        e: E,
        params: T::Params,
    ) -> Result<T::Params> {
        T::encode_many(self, w, e, params).map(|()| params)
    }

    #[inline(always)]
    fn store_plain(&self, w: &mut impl Sink, e: impl Endian, params: T::Params) -> Result<()> {
        w.each(self, |w, element| element.store_plain(w, e, params))
    }
}

/// A box is how a type holds itself, so its constants cannot ask for those of its content.
#[cfg(feature = "alloc")]
impl<T: Layout> Layout for Box<T> {
    type Params = T::Params;
    type Order = T::Order;
    const MIN_SIZE: u64 = 0;
}

#[cfg(feature = "alloc")]
impl<'a, T: Decode<'a>> Decode<'a> for Box<T> {
    fn decode<E: Endian>(r: &mut Reader<'a>, e: E, params: T::Params) -> Result<Self> {
        r.recurse(weight_of::<T>(), |r| T::decode(r, e, params).map(Self::new))
    }

    fn skip_over<E: Endian>(r: &mut Reader<'a>, e: E, params: T::Params) -> Result<()> {
        r.recurse(0, |r| T::skip_over(r, e, params))
    }

    const HAS_LINKS: bool = T::HAS_LINKS;

    fn visit_links(&mut self, visit: &mut crate::target::Links<'_>) {
        T::visit_links(self, visit);
    }
}

#[cfg(feature = "alloc")]
impl<T: Encode> Encode for Box<T> {
    encode_to_owned!();

    fn encode_to<B: Output, E: Endian>(
        &self,
        w: &mut Writer<B>,
        e: E,
        params: T::Params,
    ) -> Result<T::Params> {
        w.recurse(|w| T::encode_to(self, w, e, params))
    }
}
