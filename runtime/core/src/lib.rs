//! Describe a binary layout once. Get a zero-copy view, an owned value, a writer and tests.
//!
//! ```
//! # #[cfg(all(feature = "spec", feature = "alloc"))] {
//! use bytespec::prelude::*;
//!
//! bytespec::spec! {
//!     endian big;
//!     struct Message { size: u16, text: utf8 within size, crc: u32 = crc32(text) }
//! }
//!
//! let bytes = Message { text: "hello".into() }.to_bytes().unwrap();
//! assert_eq!(MessageView::from_bytes(&bytes).unwrap().size(), 5);
//! # }
//! ```
//!
//! The macros generate the types. [`Decode`] and [`Encode`] read and write owned values, [`View`] borrows,
//! and every call runs under [`Limits`].

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod arrival;
#[cfg(feature = "std")]
mod buffered;
#[cfg(feature = "charsets")]
mod charset;
pub mod checksum;
mod codes;
#[cfg(feature = "compression")]
mod compression;
mod decode;
mod delimiter;
mod derived;
mod endian;
mod error;
mod layout;
mod limits;
mod math;
mod numbers;
mod options;
pub mod order;
mod packing;
mod read;
mod scalar;
#[cfg(feature = "std")]
mod stream;
mod table;
#[cfg(feature = "std")]
pub mod testing;
mod text;
#[cfg(feature = "tokio")]
pub mod tokio;
#[cfg(feature = "alloc")]
mod via;
mod view;
mod write;

#[doc(hidden)]
#[path = "v1.rs"]
pub mod __v1;
#[doc(hidden)]
#[path = "v2/mod.rs"]
pub mod __v2;

#[cfg(feature = "macros")]
pub use bytespec_macros::{Layout, layout};
#[cfg(feature = "spec")]
pub use bytespec_macros::{include_spec, spec};
#[cfg(all(feature = "compression", feature = "alloc"))]
pub use compression::Compressed;
#[cfg(feature = "compression")]
pub use compression::CompressedView;
pub use decode::Decode;
pub use endian::{Be, ByteOrder, Endian, Le, NativeEndian};
pub use error::{Error, ErrorKind, Result};
pub use layout::{FixedSize, Layout, Params, Source};
pub use limits::Limits;
pub use options::Options;
pub use read::{Reader, places::Pool};
#[cfg(feature = "std")]
pub use stream::Stream;
pub use text::{Str, Text};
#[cfg(feature = "alloc")]
pub use via::Coded;
pub use view::array::{Array, ArrayIter};
pub use view::edit::Patch;
pub use view::list::{List, ListIter};
pub use view::{Each, View};
pub use write::{Writer, encode::Encode, output::Output};

/// The traits whose methods read and write, and the byte orders.
pub mod prelude {
    pub use crate::Encode;
    pub use crate::{Be, ByteOrder, Decode, FixedSize, Le, View};
}
