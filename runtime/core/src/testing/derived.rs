//! Random values and round-trip checks for derived types, which need no trait but `Debug`.

use core::fmt::{self, Debug};
use core::marker::PhantomData;
use std::boxed::Box;
use std::format;
use std::string::String;
use std::vec::Vec;

use super::random::{Random, Viewed};
use super::rng::Rng;
use super::tree::{Describe, Tree};
use crate::decode::Decode;
use crate::derived::{FromNumber, Numbered};
use crate::endian::{ByteOrder, Endian, Le};
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::limits::Limits;
use crate::read::Reader;
use crate::scalar::Scalar;
use crate::write::Writer;
use crate::write::encode::Encode;

/// Bytes for a made-up value to borrow. They are never freed.
pub fn leak(bytes: impl Into<Vec<u8>>) -> &'static [u8] {
    bytes.into().leak()
}

/// Text for a made-up value to borrow. It is never freed.
pub fn leak_str(text: String) -> &'static str {
    text.leak()
}

/// For generated code.
#[doc(hidden)]
impl Rng {
    /// An enum or a `bits`, which mostly has a name if any value does.
    pub fn numbered<T: Numbered>(&mut self) -> Result<T> {
        self.retry(|rng| {
            T::from_stored(if T::NAMED.is_empty() || rng.one_in(4) {
                T::Encoding::load(&rng.bytes(T::Encoding::SIZE as u64)?, ByteOrder::Little)
            } else {
                FromNumber::from_number(rng.pick(T::NAMED))?
            })
        })
    }

    /// An integer, a `bool`, an enum or a `bits`, of which there always is one.
    pub fn parameter<T: Random<Params = ()>>(&mut self) -> T {
        loop {
            if let Ok(value) = T::random(self) {
                return value;
            }
        }
    }

    /// The bytes of a value whose derived fields are not right yet, with the right ones in them.
    pub fn draft<T: Encode>(&mut self, value: &T, params: T::Params) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        Writer::append_to(&mut bytes, Limits::new().memory(1 << 20), |w| {
            w.is_drafting = true;
            value.encode(w, Le, params)
        })?;
        Ok(bytes)
    }

    /// What [`draft`](Self::draft) wrote.
    pub fn redraft<'a, T: Decode<'a>>(bytes: &'a [u8], params: T::Params) -> Result<T> {
        Reader::new(bytes, Limits::new()).whole(|r| r.root(Le, params))
    }
}

/// Makes a `T` in the best way that its traits allow. A method call on `&&&Draw` finds the first of
/// [`ByRandom`], [`ByReading`] and [`ByNothing`] that applies.
#[derive(Debug)]
pub struct Draw<T, const BORROWS: bool>(PhantomData<T>);

impl<T, const BORROWS: bool> Draw<T, BORROWS> {
    /// The only value.
    pub const NEW: Self = Self(PhantomData);
}

macro_rules! ways {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        pub trait $name<T: Layout> {
            /// One attempt at a value.
            fn draw(&self, _: &mut Rng, _: T::Params) -> Result<T> {
                Err(no_random::<T>())
            }

            /// Parameters that suit the type, if it can tell.
            fn draw_params(&self, _: &mut Rng) -> Option<T::Params> {
                None
            }
        }
    )*};
}

ways! {
    /// Asks the type.
    ByRandom
    /// Reads random bytes.
    ByReading
    /// Fails, and says what is missing.
    ByNothing
}

impl<T: Random, const BORROWS: bool> ByRandom<T> for &&Draw<T, BORROWS> {
    fn draw(&self, rng: &mut Rng, params: T::Params) -> Result<T> {
        T::generate(rng, params)
    }

    fn draw_params(&self, rng: &mut Rng) -> Option<T::Params> {
        Some(T::random_params(rng))
    }
}

impl<T: for<'a> Decode<'a>> ByReading<T> for &Draw<T, false> {
    fn draw(&self, rng: &mut Rng, params: T::Params) -> Result<T> {
        read_noise(rng, |bytes, order| {
            T::decode(&mut Reader::new(&bytes, Limits::new()), order, params)
        })
    }
}

impl<T: Decode<'static>> ByReading<T> for &Draw<T, true> {
    fn draw(&self, rng: &mut Rng, params: T::Params) -> Result<T> {
        read_noise(rng, |bytes, order| {
            T::decode(&mut Reader::new(leak(bytes), Limits::new()), order, params)
        })
    }
}

impl<T: Layout, const BORROWS: bool> ByNothing<T> for Draw<T, BORROWS> {}

fn read_noise<T: Layout>(
    rng: &mut Rng,
    read: impl Fn(Vec<u8>, ByteOrder) -> Result<T>,
) -> Result<T> {
    let attempt = |rng: &mut Rng| {
        // Small bytes make counts that fit, and printable ones make text.
        let (least, choices) = rng.pick(&[(0, 256), (0, 2), (0, 8), (32, 95)]);
        let size = T::SIZE.unwrap_or(T::MIN_SIZE + rng.below(64));
        let bytes = rng.vec(size, |rng| Ok((least + rng.below(choices)) as u8))?;
        read(bytes, rng.order())
    };
    rng.retry(attempt).map_err(|_| no_random::<T>())
}

fn no_random<T>() -> Error {
    let name = core::any::type_name::<T>();
    Error::invalid(
        format_args!("`{name}` to implement `bytespec::testing::Random`"),
        "that it does not",
    )
}

macro_rules! numbers {
    ($($ty:ty: |$rng:ident| $value:expr;)*) => {$(
        impl Random for $ty {
            fn generate($rng: &mut Rng, (): ()) -> Result<Self> {
                Ok($value)
            }

            fn random_params(_: &mut Rng) {}
        }
    )*};
    ($($ty:ty)*) => {
        numbers!($($ty: |rng| rng.any(&[(Self::MIN.into(), Self::MAX.into())]) as Self;)*);
    };
}

numbers!(u8 u16 u32 u64 i8 i16 i32 i64 i128);
numbers! {
    u128: |rng| rng.bits();
    f32: |rng| Self::from_bits(rng.next_u64() as u32);
    f64: |rng| Self::from_bits(rng.next_u64());
    bool: |rng| rng.one_in(2);
}

impl<T: Random, const N: usize> Random for [T; N] {
    fn generate(rng: &mut Rng, params: T::Params) -> Result<Self> {
        Rng::array(rng.vec(N as u64, |rng| T::generate(rng, params))?)
    }

    fn random_params(rng: &mut Rng) -> T::Params {
        T::random_params(rng)
    }
}

impl<T: Random> Random for Box<T> {
    fn generate(rng: &mut Rng, params: T::Params) -> Result<Self> {
        rng.nested(|rng| T::generate(rng, params)).map(Self::new)
    }

    fn random_params(rng: &mut Rng) -> T::Params {
        T::random_params(rng)
    }
}

/// A value that [`Laws`](super::Laws) compares by what `Debug` prints. Its case is `.variant = Name`.
pub struct Printed<T, const BORROWS: bool>(T);

impl<T: Debug, const BORROWS: bool> Debug for Printed<T, BORROWS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: Debug, const BORROWS: bool> Describe for Printed<T, BORROWS> {
    fn describe(&self) -> Tree {
        let text = format!("{self:?}");
        let variant = text.split([' ', '(']).next().unwrap_or_default().describe();
        Tree::record("", [("variant", variant), ("value", Tree::Text(text))])
    }
}

impl<T: Layout, const BORROWS: bool> Layout for Printed<T, BORROWS> {
    type Params = T::Params;
    type Order = T::Order;
    const MIN_SIZE: u64 = T::MIN_SIZE;
    const SIZE: Option<u64> = T::SIZE;
}

impl<T: Random, const BORROWS: bool> Random for Printed<T, BORROWS> {
    fn generate(rng: &mut Rng, params: T::Params) -> Result<Self> {
        T::generate(rng, params).map(Self)
    }

    fn random_params(rng: &mut Rng) -> T::Params {
        T::random_params(rng)
    }
}

impl<T: Encode, const BORROWS: bool> Encode for Printed<T, BORROWS> {
    fn encode<E: Endian>(&self, w: &mut Writer, e: E, params: T::Params) -> Result<T::Params> {
        self.0.encode(w, e, params)
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Printed<T, false> {
    fn decode<E: Endian>(r: &mut Reader<'a>, e: E, params: T::Params) -> Result<Self> {
        T::decode(r, e, params).map(Self)
    }

    const HAS_LINKS: bool = T::HAS_LINKS;

    fn visit_links(&mut self, visit: &mut crate::target::Links<'_>) {
        self.0.visit_links(visit);
    }
}

impl<T: Decode<'static>> Decode<'_> for Printed<T, true> {
    fn decode<E: Endian>(r: &mut Reader<'_>, e: E, params: T::Params) -> Result<Self> {
        let mut copy = Reader::new(leak(r.peek()), Limits::new());
        let (value, size) = copy.prefix(|r| r.root(e, params))?;
        r.take(size as u64).map(|_| Self(value))
    }

    const HAS_LINKS: bool = T::HAS_LINKS;
}

/// A derived type has no view, so its owned reader stands in for one.
impl<T: Debug, const BORROWS: bool> Viewed for Printed<T, BORROWS>
where
    Self: for<'a> Decode<'a>,
{
    const HAS_PINNED: bool = true;

    fn view(r: &mut Reader<'_>, order: ByteOrder, params: Self::Params, _: bool) -> Result<Tree> {
        let mut owning = Reader::new(r.take_rest(), Limits::new());
        Ok(owning.whole(|r| r.root::<Self>(order, params))?.describe())
    }
}
