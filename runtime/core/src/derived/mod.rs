//! What lets a derived type hold a type that the macro cannot see.

mod builtin;
mod convert;
pub(crate) mod field_types;
mod library;
mod numbers;
mod project;
mod proofs;
mod sizes;

pub use crate::layout::same_params;
pub use convert::{Outcome, call, convert, converted, has_room, hold};
#[cfg(feature = "alloc")]
pub use convert::{array_from, convert_each};
pub use library::Flags;
pub use numbers::store_numbered;
pub use numbers::{
    Arguments, FromNumber, Numbered, ToNumber, above_zero, below_zero, decode_numbered, pack,
    sum_of,
};
pub use project::{HasView, HoldsEvery, Projection, ViewInto, view_into};
pub use proofs::{Proven, can_be_read, can_be_written, has_layout, takes};
pub use sizes::Sizes;

use crate::decode::Decode;
use crate::endian::{Endian, with_fixed_order};
use crate::error::{Error, Result};
use crate::read::Reader;
use crate::read::arrays::Count;
use crate::text::{Encoding, Framing};
use crate::write::{Writer, encode::Encode, output::Output, sink::Sink};

/// Defines a macro that keeps its tokens only if this crate has the feature. Generated code cannot ask
/// with `cfg`, which would look at the user's features.
macro_rules! gate {
    ($dollar:tt $name:ident $feature:literal) => {
        #[cfg(feature = $feature)]
        #[doc(hidden)]
        #[macro_export]
        macro_rules! $name {
                                    ($dollar($dollar tokens:tt)*) => { $dollar($dollar tokens)* };
                                }

        #[cfg(not(feature = $feature))]
        #[doc(hidden)]
        #[macro_export]
        macro_rules! $name {
            ($dollar($dollar tokens:tt)*) => {};
        }

        pub use $name;
    };
}

gate!($ __if_alloc "alloc");
gate!($ __if_std "std");

/// An `impl` of a derived type's writer: its head, further bounds, and its items. The bounds hold only without
/// an allocator, where they leave out the writer of a type that cannot have one.
#[cfg(feature = "alloc")]
#[doc(hidden)]
#[macro_export]
macro_rules! __writer {
    ({ $($head:tt)* } $bounds:tt $($items:tt)*) => { $($head)* { $($items)* } };
}

#[cfg(not(feature = "alloc"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __writer {
    ({ $($head:tt)* } { $($bounds:tt)* } $($items:tt)*) => { $($head)* $($bounds)* { $($items)* } };
}

/// The part of `Decode` by which an array of a `Strided` type is read in one pass.
#[doc(hidden)]
#[macro_export]
macro_rules! __read_in_bulk {
    ($input:lifetime $(, $has_stride:expr)?) => {
        $crate::__v1::if_alloc! {
            #[inline]
            fn decode_many<__E: $crate::Endian>(
                r: &mut $crate::Reader<$input>,
                count: $crate::__v1::Count,
                e: __E,
                params: <Self as $crate::Layout>::Params,
            ) -> $crate::Result<$crate::__v1::Vec<Self>> {
                $(if const { !$has_stride } {
                    return r.foreign_structs(count, e, params);
                })?
                r.records(count, $crate::__v1::weight_of::<Self>(), e, params)
            }
        }
    };
}

/// The part of `Encode` by which an array of a `Plain` type is written in one pass.
#[doc(hidden)]
#[macro_export]
macro_rules! __write_in_bulk {
    ($($is_plain:expr)?) => {
        const IS_PLAIN: bool = true $(&& $is_plain)?;

        #[inline(always)]
        fn store_plain(
            &self,
            w: &mut impl $crate::__v1::Sink,
            e: impl $crate::Endian,
            params: <Self as $crate::Layout>::Params,
        ) -> $crate::Result<()> {
            $crate::__v1::Plain::store(self, w, e, params)
        }

        #[inline]
        fn encode_many<__B: $crate::Output, __E: $crate::Endian>(
            elements: &[Self],
            w: &mut $crate::Writer<__B>,
            e: __E,
            params: <Self as $crate::Layout>::Params,
        ) -> $crate::Result<()> {
            if const { <Self as $crate::Encode>::IS_PLAIN } {
                w.records(elements, e, params)
            } else {
                w.foreign_structs(elements, e, params)
            }
        }
    };
}

/// What one value costs the budget.
pub const fn weight_of<T>() -> u64 {
    if size_of::<T>() == 0 {
        1
    } else {
        size_of::<T>() as u64
    }
}

#[doc(hidden)]
impl<'a> Reader<'a> {
    /// Reads an array of a type that may hold the one being read, and so counts against the depth.
    #[cfg(feature = "alloc")]
    pub fn foreign_structs<T: Decode<'a>>(
        &mut self,
        count: Count,
        e: impl Endian,
        params: T::Params,
    ) -> Result<alloc::vec::Vec<T>> {
        self.recurse(0, |r| r.structs(count, weight_of::<T>(), e, params))
    }

    /// Passes over an array of a type that may hold the one being read.
    pub fn skip_many<T: Decode<'a>>(
        &mut self,
        count: Count,
        e: impl Endian,
        params: T::Params,
    ) -> Result<()> {
        match T::SIZE {
            Some(size) => self.skip_strided(count, size),
            None => self.recurse(0, |r| {
                r.each(count, T::MIN_SIZE, 0, |r| T::skip_over(r, e, params))
            }),
        }
    }

    /// Notes that the next bytes are not this magic. They may become it, if they are its start.
    #[inline]
    pub fn passes_over(&mut self, magic: &[u8]) {
        if magic.starts_with(self.peek()) {
            self.note_end();
        }
    }

    /// Reads ASCII or UTF-8 text, checks it and borrows it.
    #[inline]
    pub fn borrowed_str(&mut self, encoding: Encoding, framing: Framing) -> Result<&'a str> {
        self.str(encoding, framing)?.to_str()
    }

    /// The error for input that starts with none of these magics.
    #[cold]
    pub fn no_magic(&self, magics: &[&[u8]], expected: &str) -> Error {
        let rest = self.peek();
        let lengths = |is_wanted: fn(&[u8], &[u8]) -> bool| {
            let wanted = magics.iter().filter(move |magic| is_wanted(magic, rest));
            wanted.map(|magic| magic.len())
        };
        if let Some(shortest) = lengths(<[u8]>::starts_with).min() {
            return self.short(0, shortest as u64);
        }
        let shown = lengths(|_, _| true).max().unwrap_or(0).min(rest.len());
        let found = rest[..shown].escape_ascii();
        Error::invalid(expected, format_args!("b\"{found}\"")).at(self.position())
    }
}

#[doc(hidden)]
impl<B: Output> Writer<B> {
    /// Writes an array of a type that may hold the one being written, and so counts against the depth.
    pub fn foreign_structs<T: Encode, E: Endian>(
        &mut self,
        elements: &[T],
        e: E,
        params: T::Params,
    ) -> Result<()> {
        self.recurse(|w| {
            with_fixed_order!(e: E => w.each(elements, |w, element| w.foreign(element, e, params)))
        })
    }

    /// Writes a value, which must be one for these very parameters.
    #[inline(always)]
    pub fn foreign<T: Encode>(
        &mut self,
        value: &T,
        e: impl Endian,
        params: T::Params,
    ) -> Result<()> {
        same_params(params, value.encode_to(self, e, params)?)
    }
}
