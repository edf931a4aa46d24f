//! What generated code and the executor use. Nothing here is for use by hand.
//!
//! Generated code that was checked in must keep building, so a change that would break it goes in a
//! new module with the next number.

#[cfg(feature = "alloc")]
pub use alloc::{boxed::Box, string::String, vec, vec::Vec};
pub use core::array::from_fn;
pub use core::convert::{From, TryFrom};
pub use core::default::Default;
pub use core::fmt;
pub use core::ops::FnOnce;
pub use core::option::Option;

pub use crate::checksum::{digest::Algorithm, field::Checksum};
#[cfg(feature = "compression")]
pub use crate::compression::Codec;
pub use crate::derived::{__if_alloc as if_alloc, __if_std as if_std, *};
pub use crate::error::{Hex, InField};
pub use crate::layout::Strided;
pub use crate::math::*;
pub use crate::read::{Checks, arrays::Count, origin::Origin, places::Extent};
pub use crate::scalar::{Closed, Int, Load, Scalar, Uint, chunk, closed, select_order};
pub use crate::text::{Encoding, Framing};
pub use crate::view::Parse;
pub use crate::view::element::{Element, Scalars, Structs};
pub use crate::view::progress::{Integers, Progress};
#[cfg(feature = "alloc")]
pub use crate::write::pool_state::{PoolBase, PoolRules};
pub use crate::write::{arrays::Plain, sink::Sink};
pub use crate::*;
pub use crate::{
    __encode_to_owned as encode_to_owned, __numbered_layout as numbered_layout,
    __read_in_bulk as read_in_bulk, __write_in_bulk as write_in_bulk,
};
pub use core::clone::Clone;
pub use core::mem::swap;

/// A stretch of output that a writer owns.
pub type Piece = crate::write::piece::Piece;

/// The names that generated code uses unqualified, whatever prelude the user's crate has.
pub mod basics {
    pub use core::cmp::Ord as _;
    pub use core::convert::{From as _, Into as _};
    pub use core::iter::{IntoIterator as _, Iterator as _};
    pub use core::matches;
    pub use core::option::Option::{None, Some};
    pub use core::result::Result::{Err, Ok};

    pub use super::Sink as _;
    pub use super::{Endian as _, InField as _, Load as _};
    #[cfg(feature = "std")]
    pub use crate::testing::Describe as _;
}
