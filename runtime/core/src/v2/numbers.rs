//! The traits of a spec's enums and `bits` types.
//!
//! Each macro takes the type, the Rust integer that holds it, its encoding, and `Open` or `Free`. That is
//! `Big` for a byte string, and `Coded` if it is stored as other than plain bytes and so has no layout.

/// A name in the spec, which is that of the item unless it follows.
#[doc(hidden)]
#[macro_export]
macro_rules! __spec_name {
    ($item:ident) => {
        ::core::stringify!($item)
    };
    ($item:ident $name:literal) => {
        $name
    };
}

/// What lets a derived type hold the type, and use it in an expression.
#[doc(hidden)]
#[macro_export]
macro_rules! __numbered {
    ($ty:ident, $raw:ty, $encoding:ty, Big, $($rest:tt)*) => {
        $crate::__numbered!(@impl Some($crate::ByteOrder::Big), $ty, $raw, $encoding, Free, $($rest)*);
    };
    ($ty:ident, $($rest:tt)*) => {
        $crate::__numbered!(@impl None, $ty, $($rest)*);
    };
    (@impl $own:expr, $ty:ident, $raw:ty, $encoding:ty, $order:ident, [$($named:literal),*], $from:expr, $to:expr) => {
        impl $crate::__v2::Numbered for $ty {
            type Encoding = $encoding;
            const ORDER: $crate::__v2::Option<$crate::ByteOrder> = $own;
            const NAMED: &'static [i128] = &[$($named),*];

            #[inline]
            fn from_stored(raw: $raw) -> $crate::Result<Self> {
                $from(raw)
            }

            #[inline]
            fn to_stored(&self) -> $raw {
                $to(*self)
            }
        }

        $crate::__v2::numbered_layout!($ty, $order);
    };
}

/// The encoding of a newtype around an integer.
#[doc(hidden)]
#[macro_export]
macro_rules! __newtype {
    ($ty:ident, $raw:ty, $encoding:ty, $order:ident, $named:tt) => {
        impl $crate::__v2::Holder for $ty {
            #[inline(always)]
            fn holding(number: i128) -> Self {
                Self(number as $raw)
            }

            #[inline(always)]
            fn held(self) -> i128 {
                self.0 as i128
            }
        }

        impl $crate::__v2::Scalar for $ty {
            type Value = Self;
            const SIZE: usize = <$encoding as $crate::__v2::Scalar>::SIZE;

            #[inline(always)]
            fn load(bytes: &[u8], order: $crate::ByteOrder) -> Self {
                let order = <Self as $crate::__v2::Numbered>::ORDER.unwrap_or(order);
                Self(<$encoding as $crate::__v2::Scalar>::load(bytes, order))
            }

            #[inline(always)]
            fn store(
                value: Self,
                bytes: &mut [u8],
                order: $crate::ByteOrder,
            ) -> $crate::Result<()> {
                let order = <Self as $crate::__v2::Numbered>::ORDER.unwrap_or(order);
                <$encoding as $crate::__v2::Scalar>::store(value.0, bytes, order)
            }
        }

        $crate::__numbered!(
            $ty,
            $raw,
            $encoding,
            $order,
            $named,
            |raw| Ok(Self(raw)),
            |value: Self| value.0
        );
    };
}

/// The traits of an enum with no `..`. Its variants follow, with their values.
#[doc(hidden)]
#[macro_export]
macro_rules! __closed_enum {
    ($ty:ident $(as $name:literal)?, $raw:ty, $encoding:ty, $order:ident, [$($variant:ident = $value:literal),*]) => {
        impl $crate::__v2::Closed for $ty {
            type Raw = $raw;
            const EXPECTED: &'static str = ::core::concat!("a value of `", $crate::__spec_name!($ty $($name)?), "`");

            #[inline]
            fn from_raw(raw: $raw) -> $crate::__v2::Option<Self> {
                match raw {
                    $($value => Some($ty::$variant),)*
                    _ => None,
                }
            }
        }

        impl $crate::__v2::TryFrom<$raw> for $ty {
            type Error = $crate::Error;

            #[inline]
            fn try_from(raw: $raw) -> $crate::Result<Self> {
                $crate::__v2::Closed::checked(raw)
            }
        }

        impl $crate::__v2::From<$ty> for $raw {
            #[inline]
            fn from(value: $ty) -> Self {
                value as $raw
            }
        }

        $crate::__numbered!($ty, $raw, $encoding, $order, [$($value),*], $crate::__v2::Closed::checked, |value| value as $raw);
    };
}

/// The traits of an enum with `..`. Its constants follow, with their values.
#[doc(hidden)]
#[macro_export]
macro_rules! __open_enum {
    ($ty:ident $(as $name:literal)?, $raw:ty, $encoding:ty, $order:ident, [$($variant:ident $(as $text:literal)? = $value:literal),*]) => {
        impl $crate::__v2::fmt::Debug for $ty {
            fn fmt(&self, f: &mut $crate::__v2::fmt::Formatter<'_>) -> $crate::__v2::fmt::Result {
                match self.0 {
                    $($value => f.write_str($crate::__spec_name!($variant $($text)?)),)*
                    other => f.debug_tuple($crate::__spec_name!($ty $($name)?)).field(&other).finish(),
                }
            }
        }

        impl $crate::__v2::From<$ty> for $raw {
            #[inline]
            fn from(value: $ty) -> Self {
                value.0
            }
        }

        $crate::__newtype!($ty, $raw, $encoding, $order, [$($value),*]);
    };
}

/// The traits of a `bits` type. The methods of its runs follow.
#[doc(hidden)]
#[macro_export]
macro_rules! __bit_set {
    ($ty:ident $(as $name:literal)?, $raw:ty, $encoding:ty, $order:ident, [$($run:ident $(as $text:literal)?),*]) => {
        impl $crate::__v2::fmt::Debug for $ty {
            fn fmt(&self, f: &mut $crate::__v2::fmt::Formatter<'_>) -> $crate::__v2::fmt::Result {
                f.debug_struct($crate::__spec_name!($ty $($name)?))
                    $(.field($crate::__spec_name!($run $($text)?), &Self::$run(*self)))*
                    .field("bits", &self.0)
                    .finish()
            }
        }

        $crate::__newtype!($ty, $raw, $encoding, $order, []);
    };
}

/// The conversions between an `open` or `closed` enum of byte strings and its bytes.
#[doc(hidden)]
#[macro_export]
macro_rules! __byte_string {
    (@bytes $ty:ident, $size:literal) => {
        impl $crate::__v2::From<$ty> for [u8; $size] {
            fn from(value: $ty) -> Self {
                let bytes = $crate::__v2::Numbered::to_stored(&value).to_be_bytes();
                *$crate::__v2::chunk(&bytes, bytes.len() - $size)
            }
        }
    };
    (@raw $ty:ident, $bytes:ident) => {
        <<$ty as $crate::__v2::Numbered>::Encoding as $crate::__v2::Scalar>::load(&$bytes, $crate::ByteOrder::Big)
    };
    (open $ty:ident, $size:literal) => {
        impl $crate::__v2::From<[u8; $size]> for $ty {
            fn from(bytes: [u8; $size]) -> Self {
                Self($crate::__byte_string!(@raw $ty, bytes))
            }
        }

        $crate::__byte_string!(@bytes $ty, $size);
    };
    (closed $ty:ident, $size:literal) => {
        impl $crate::__v2::TryFrom<[u8; $size]> for $ty {
            type Error = $crate::Error;

            fn try_from(bytes: [u8; $size]) -> $crate::Result<Self> {
                $crate::__v2::Closed::checked($crate::__byte_string!(@raw $ty, bytes))
            }
        }

        $crate::__byte_string!(@bytes $ty, $size);
    };
}
