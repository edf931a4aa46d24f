//! The layouts of types from the standard library and from other crates.

use core::net::{Ipv4Addr, Ipv6Addr, SocketAddrV4};
use core::num::NonZero;

use super::numbers::{FromNumber, ToNumber};
use crate::decode::Decode;
use crate::endian::Endian;
use crate::error::{Error, Result};
use crate::layout::{FixedSize, Layout};
use crate::order::Free;
use crate::read::Reader;
use crate::write::Writer;
use crate::write::encode::{Encode, encode_to_owned};
use crate::write::output::Output;
use crate::write::sink::Sink;

/// Gives a type the layout of another, which has a fixed size.
macro_rules! stored_as {
    ($ty:ty, $stored:ty, $order:ty, |$raw:ident| $decode:expr, |$value:ident| $encode:expr) => {
        impl Layout for $ty {
            type Params = ();
            type Order = $order;
            const MIN_SIZE: u64 = <$stored>::MIN_SIZE;
            const SIZE: Option<u64> = <$stored as Layout>::SIZE;
        }

        impl FixedSize for $ty {
            const USED_SIZE: usize = <$stored>::USED_SIZE;
            const ALLOCATED_SIZE: usize = <$stored>::ALLOCATED_SIZE;
        }

        impl Decode<'_> for $ty {
            #[inline(always)]
            fn decode<E: Endian>(r: &mut Reader<'_>, e: E, (): ()) -> Result<Self> {
                let (start, $raw) = (r.position(), <$stored>::decode(r, e, ())?);
                Result::map_err($decode, |error: Error| error.at(start))
            }
        }

        impl Encode for $ty {
            encode_to_owned!();

            const IS_PLAIN: bool = true;

            #[inline(always)]
            fn encode_to<B: Output, E: Endian>(
                &self,
                w: &mut Writer<B>,
                e: E,
                (): (),
            ) -> Result<()> {
                self.store_plain(w, e, ())
            }

            #[inline(always)]
            fn store_plain(&self, w: &mut impl Sink, e: impl Endian, (): ()) -> Result<()> {
                let $value = self;
                <$stored>::store_plain(&$encode, w, e, ())
            }
        }
    };
}

stored_as!(
    Ipv4Addr,
    [u8; 4],
    Free,
    |octets| Ok(octets.into()),
    |address| address.octets()
);
stored_as!(
    Ipv6Addr,
    [u8; 16],
    Free,
    |octets| Ok(octets.into()),
    |address| address.octets()
);
stored_as!(
    SocketAddrV4,
    [u8; 6],
    Free,
    |bytes| {
        let [octets @ .., high, low] = bytes;
        Ok(Self::new(octets.into(), u16::from_be_bytes([high, low])))
    },
    |socket| {
        let ([a, b, c, d], [high, low]) = (socket.ip().octets(), socket.port().to_be_bytes());
        [a, b, c, d, high, low]
    }
);

fn zero() -> Error {
    Error::invalid("a number other than 0", 0)
}

macro_rules! non_zero {
    ($($int:ty)*) => {$(
        stored_as!(NonZero<$int>, $int, <$int as Layout>::Order, |raw| Self::new(raw).ok_or_else(zero), |number| number.get());

        impl ToNumber for NonZero<$int> {
            #[inline(always)]
            fn to_number(&self) -> i128 {
                self.get().to_number()
            }
        }

        impl FromNumber for NonZero<$int> {
            #[inline(always)]
            fn from_number(number: i128) -> Result<Self> {
                Self::new(<$int>::from_number(number)?).ok_or_else(zero)
            }
        }
    )*};
}

non_zero!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128);

/// It runs to the end of its region, as `[u8; ..]` does.
#[cfg(feature = "bytes")]
impl Layout for bytes::Bytes {
    type Params = ();
    type Order = Free;
    const MIN_SIZE: u64 = 0;
    const IS_OPEN_ENDED: bool = true;
}

#[cfg(feature = "bytes")]
impl Decode<'_> for bytes::Bytes {
    fn decode<E: Endian>(r: &mut Reader<'_>, _: E, (): ()) -> Result<Self> {
        r.bytes_to_end().map(Self::copy_from_slice)
    }

    fn skip_over<E: Endian>(r: &mut Reader<'_>, _: E, (): ()) -> Result<()> {
        r.bytes_to_end().map(drop)
    }
}

#[cfg(feature = "bytes")]
impl Encode for bytes::Bytes {
    encode_to_owned!();

    fn encode_to<B: Output, E: Endian>(&self, w: &mut Writer<B>, _: E, (): ()) -> Result<()> {
        w.put(self);
        Ok(())
    }
}

#[cfg(feature = "bitflags")]
pub use bitflags::Flags;

/// Stands in for the trait of `bitflags`, to say what is missing.
#[cfg(not(feature = "bitflags"))]
#[diagnostic::on_unimplemented(message = "`{Self}` needs the feature `bitflags` of `bytespec`")]
pub trait Flags: Sized {
    /// The integer.
    type Bits;

    /// The flags with these bits.
    fn from_bits_retain(bits: Self::Bits) -> Self;

    /// Its bits.
    fn bits(&self) -> Self::Bits;
}
