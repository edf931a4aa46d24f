//! What generated code uses today. Nothing here is for use by hand.
//!
//! It adds to the first version. Generated code that was checked in must keep building, so nothing is
//! taken out of either.

mod describe;
mod numbers;
mod search;
mod shorthand;
mod strings;
mod structs;

pub use core::iter::Extend;

pub use self::search::{compare, found, is_same, pin_agrees, position, total};
pub use self::shorthand::Named;
#[cfg(feature = "alloc")]
pub use self::strings::zeros;
pub use self::strings::{Spelled, which, which_text};
pub use crate::__v1::*;
#[cfg(feature = "charsets")]
pub use crate::charset::Charset;
pub use crate::checksum::digest::{Crc, Total};
pub use crate::checksum::field::{Part, Stored};
pub use crate::delimiter::{Delimiter, Ending, between, exactly};
pub use crate::derived::field_types::{FieldType, Ways, convert_array, converting, holding};
pub use crate::items::{Context, Kind, Reread};
pub use crate::packing::{Bits, Holder};
pub use crate::read::lent::Lent;
pub use crate::read::places::Trailer;
pub use crate::target::{Link, Links, Target, find_owners};
#[cfg(feature = "alloc")]
pub use crate::via::Coded;
pub use crate::view::leaves::*;
pub use crate::write::ahead::Look;
pub use crate::{
    __bit_set as bit_set, __byte_string as byte_string, __charset as charset,
    __closed_enum as closed_enum, __crc as crc, __describe as describe,
    __encode_plain as encode_plain, __fixed_size as fixed_size, __item as item,
    __open_enum as open_enum, __parameters as parameters, __skip_by_view as skip_by_view,
    __view as view, __writer as writer,
};

/// Drops a value. Unlike the standard one, no lint minds what it is.
#[inline(always)]
pub fn drop<T>(_: T) {}

/// The ways to store an integer in as many bytes as its value needs.
pub mod codes {
    pub use crate::codes::*;
    pub use crate::numbers::*;
}

/// The calls of `extern` items.
#[cfg(feature = "alloc")]
pub mod custom {
    pub use crate::checksum::field::Starter;
    pub use crate::custom::Externs;
    pub use crate::custom::calls::*;
}

/// The codecs of `via`.
#[cfg(feature = "alloc")]
pub mod via {
    pub use crate::via::codecs::*;
}

/// The names that generated code uses unqualified, whatever prelude the user's crate has.
pub mod basics {
    pub use super::Named as _;
    pub use crate::__v1::basics::*;
    pub use crate::codes::Code as _;
}
