//! Rust values as the numbers that expressions compute with.

use core::mem::discriminant;

use crate::endian::{ByteOrder, Endian};
use crate::error::{Error, Result};
use crate::math::{add, fit};
use crate::read::Reader;
use crate::read::lent::Lent;
use crate::scalar::{Closed, Scalar};

/// A value that an expression can use.
#[diagnostic::on_unimplemented(
    message = "an expression cannot use a `{Self}`",
    note = "it can use an integer, a `bool`, an enum without data that derives `Layout`, or an enum or `bits` of a spec"
)]
pub trait ToNumber {
    /// Its number.
    fn to_number(&self) -> i128;

    /// Its number, unless that stands for another value.
    #[inline(always)]
    fn checked_number(&self) -> Result<i128> {
        Ok(self.to_number())
    }
}

/// A value that a number can stand for.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot be made from a number",
    note = "a bit field or a parameter is an integer, a `bool`, an enum without data that derives `Layout`, or an enum or `bits` of a spec"
)]
pub trait FromNumber: Sized {
    /// The value with this number.
    fn from_number(number: i128) -> Result<Self>;
}

/// Parameters that are made from `N` arguments.
#[diagnostic::on_unimplemented(
    message = "this type does not take {N} argument(s)",
    label = "its parameters are `{Self}`",
    note = "`#[bytespec(args(...))]` gives one argument for each parameter"
)]
pub trait Arguments<const N: usize>: Sized {
    /// The parameters, if each number is among the values of its own.
    fn from_numbers(numbers: [i128; N]) -> Result<Self>;

    /// The number of each parameter.
    fn to_numbers(&self) -> [i128; N];
}

impl Arguments<0> for () {
    #[inline(always)]
    fn from_numbers(_: [i128; 0]) -> Result<()> {
        Ok(())
    }

    fn to_numbers(&self) -> [i128; 0] {
        []
    }
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl ToNumber for $ty {
            #[inline(always)]
            fn to_number(&self) -> i128 {
                *self as i128
            }
        }

        impl FromNumber for $ty {
            #[inline(always)]
            fn from_number(number: i128) -> Result<Self> {
                fit(number, Self::MIN as i128, i128::try_from(Self::MAX).unwrap_or(i128::MAX))
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl ToNumber for bool {
    #[inline(always)]
    fn to_number(&self) -> i128 {
        (*self).into()
    }
}

impl FromNumber for bool {
    #[inline(always)]
    fn from_number(number: i128) -> Result<Self> {
        Self::checked(u8::from_number(number)?)
    }
}

/// An annotated type gives every parameter as a number. What is lent goes beside those.
impl FromNumber for Lent {
    fn from_number(_: i128) -> Result<Self> {
        Ok(Self::default())
    }
}

impl ToNumber for Lent {
    fn to_number(&self) -> i128 {
        0
    }
}

impl<T: ToNumber + ?Sized> ToNumber for &T {
    #[inline(always)]
    fn to_number(&self) -> i128 {
        T::to_number(self)
    }
}

/// A number is `above_zero - below_zero`, which gives two `u64` parameters the range of both `u64` and `i64`.
#[inline(always)]
pub fn above_zero(number: i128) -> Result<u64> {
    u64::from_number(number.max(0))
}

/// See [`above_zero`].
#[inline(always)]
pub fn below_zero(number: i128) -> Result<u64> {
    u64::from_number(number.saturating_neg().max(0))
}

/// `sum(numbers)`
#[inline]
pub fn sum_of(numbers: &[impl ToNumber]) -> Result<i128> {
    numbers
        .iter()
        .try_fold(0, |total, number| add(total, number.to_number()))
}

/// The low bits of a number from `min` to `max`, which are the bounds of a run of bits.
#[inline(always)]
pub fn pack(number: i128, min: i128, max: i128) -> Result<u128> {
    Ok((fit::<i128>(number, min, max)? & (max - min)).cast_unsigned())
}

/// An enum or a `bits`: a value that is stored as one integer.
pub trait Numbered: Sized {
    /// The integer's encoding.
    type Encoding: Scalar<Value: ToNumber + FromNumber>;

    /// The integer's byte order, if it has its own.
    const ORDER: Option<ByteOrder> = None;

    /// The numbers that have names.
    const NAMED: &'static [i128] = &[];

    /// The value that an integer stands for.
    fn from_stored(raw: <Self::Encoding as Scalar>::Value) -> Result<Self>;

    /// The value's integer.
    fn to_stored(&self) -> <Self::Encoding as Scalar>::Value;

    /// The value's integer, unless that would read back as another variant.
    #[inline(always)]
    fn checked_stored(&self) -> Result<<Self::Encoding as Scalar>::Value> {
        let raw = self.to_stored();
        if discriminant(&Self::from_stored(raw)?) == discriminant(self) {
            return Ok(raw);
        }
        Err(Error::invalid(
            "a number that no other variant has",
            raw.to_number(),
        ))
    }
}

/// Reads a [`Numbered`] value.
#[inline(always)]
pub fn decode_numbered<T: Numbered>(r: &mut Reader<'_>, e: impl Endian) -> Result<T> {
    let start = r.position();
    let raw = r.scalar::<T::Encoding>(T::ORDER.unwrap_or(e.order()))?;
    T::from_stored(raw).map_err(|error| error.at(start))
}

/// Writes a [`Numbered`] value.
#[inline(always)]
pub fn store_numbered<T: Numbered>(
    value: &T,
    w: &mut impl crate::write::sink::Sink,
    e: impl Endian,
) -> Result<()> {
    w.scalar::<T::Encoding>(value.checked_stored()?, T::ORDER.unwrap_or(e.order()))
}

/// Implements the traits of a [`Numbered`] type, whose order is `Open` or `Free`. A `Coded` one has no layout.
#[doc(hidden)]
#[macro_export]
macro_rules! __numbered_layout {
    ($ty:ty, Coded) => {
        #[allow(clippy::all, clippy::pedantic)]
        const _: () = {
            use $crate::__v1::{self as rt, basics::*};

            impl rt::ToNumber for $ty {
                #[inline(always)]
                fn to_number(&self) -> i128 {
                    rt::ToNumber::to_number(&rt::Numbered::to_stored(self))
                }

                #[inline(always)]
                fn checked_number(&self) -> rt::Result<i128> {
                    Ok(rt::ToNumber::to_number(&rt::Numbered::checked_stored(
                        self,
                    )?))
                }
            }

            impl rt::FromNumber for $ty {
                #[inline(always)]
                fn from_number(number: i128) -> rt::Result<Self> {
                    rt::Numbered::from_stored(rt::FromNumber::from_number(number)?)
                }
            }
        };
    };
    ($ty:ty, $order:ident) => {
        #[allow(clippy::all, clippy::pedantic)]
        const _: () = {
            use $crate::__v1::{self as rt, basics::*};

            const __SIZE: usize = <<$ty as rt::Numbered>::Encoding as rt::Scalar>::SIZE;

            rt::numbered_layout!($ty, Coded);

            impl rt::Layout for $ty {
                type Params = ();
                type Order = rt::order::$order;
                const MIN_SIZE: u64 = __SIZE as u64;
                const SIZE: rt::Option<u64> = Some(__SIZE as u64);
            }

            impl rt::FixedSize for $ty {
                const USED_SIZE: usize = __SIZE;
                const ALLOCATED_SIZE: usize = __SIZE;
            }

            impl rt::Strided for $ty {
                #[inline(always)]
                fn stride((): ()) -> rt::Result<u64> {
                    Ok(__SIZE as u64)
                }
            }

            impl<'a> rt::Decode<'a> for $ty {
                #[inline(always)]
                fn decode<__E: rt::Endian>(
                    r: &mut rt::Reader<'a>,
                    e: __E,
                    (): (),
                ) -> rt::Result<Self> {
                    rt::decode_numbered(r, e)
                }

                rt::read_in_bulk!('a);
            }

            impl<__T: rt::From<$ty>> rt::ViewInto<'_, __T> for $ty {
                #[inline(always)]
                fn view_into(self) -> rt::Result<__T> {
                    Ok(::core::convert::Into::into(self))
                }
            }

            impl rt::Plain for $ty {
                #[inline(always)]
                fn store(
                    &self,
                    w: &mut impl rt::Sink,
                    e: impl rt::Endian,
                    (): (),
                ) -> rt::Result<()> {
                    rt::store_numbered(self, w, e)
                }
            }

            impl rt::Encode for $ty {
                #[inline(always)]
                fn encode_to<__B: rt::Output, __E: rt::Endian>(
                    &self,
                    w: &mut rt::Writer<__B>,
                    e: __E,
                    (): (),
                ) -> rt::Result<()> {
                    rt::store_numbered(self, w, e)
                }

                rt::encode_to_owned!();
                rt::write_in_bulk!();
            }

            rt::if_std! {
                impl rt::testing::Random for $ty {
                    #[inline]
                    fn generate(rng: &mut rt::testing::Rng, (): ()) -> rt::Result<Self> {
                        rng.numbered()
                    }

                    #[inline]
                    fn random_params(_: &mut rt::testing::Rng) {}
                }
            }
        };
    };
}
