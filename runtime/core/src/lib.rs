//! Describe a binary layout once. Get a zero-copy view, an owned value, a writer and tests.
//!
//! # From a spec
//!
//! A *spec* lists the fields of a format in the order of the file. `spec!` takes its text, and
//! `include_spec!("format.bspec")` takes a file beside your `Cargo.toml`. Each struct becomes two types: an *owned
//! value* that you can change and write, and a *view* that borrows the bytes and allocates nothing.
//!
//! ```
//! # #[cfg(all(feature = "spec", feature = "alloc"))] {
//! use bytespec::{ErrorKind, prelude::*};
//!
//! bytespec::spec! {
//!     endian big;
//!
//!     struct Message {
//!         magic: b"MSG",
//!         version: u8 where version in 1..=2,
//!         stamp: u32 if version >= 2,
//!         size: u16,
//!         text: utf8 within size,
//!         crc: u32 = crc32(text),
//!     }
//! }
//!
//! // The owned value has no `magic`, `size` or `crc`. The writer works them out.
//! let message = Message { version: 1, stamp: None, text: "hello".into() };
//! let bytes = message.to_bytes().unwrap();
//! assert!(bytes.starts_with(b"MSG\x01\0\x05hello"));
//! assert_eq!(Message::from_bytes(&bytes).unwrap(), message);
//!
//! // The view has a method for every field.
//! assert_eq!(MessageView::from_bytes(&bytes).unwrap().size(), 5);
//!
//! // An error says what went wrong, and where.
//! let error = Message::from_bytes(&bytes[..8]).unwrap_err();
//! assert_eq!((error.kind(), error.path()), (ErrorKind::Truncated, "text"));
//! # }
//! ```
//!
//! | In a spec | Means |
//! |---|---|
//! | `u8`, `i32`, `f64`, `u3`, `uleb128`, `bool` | A number |
//! | `[T; count]`, `[T; ..]`, `[T; until it == 0]` | An array: with a count, to the end, or up to a last element |
//! | `utf8 within size`, `cstr` | Text of so many bytes, or up to a zero |
//! | `enum Kind: u8 { Text = 1, .. }` | Names for numbers; `..` keeps the unknown ones |
//! | `body: match kind { 1 => text: cstr, _ => other }` | One of several types |
//! | `if test`, `where test` | A field that is optional, or checked |
//! | `at offset`, `align 4` | A field that is somewhere else; padding |
//!
//! # From your own types
//!
//! `#[derive(Layout)]` gives a struct or an enum the same reader and writer.
//!
//! ```
//! # #[cfg(all(feature = "macros", feature = "alloc"))] {
//! use bytespec::prelude::*;
//!
//! #[derive(bytespec::Layout)]
//! #[bytespec(endian = little)]
//! struct Samples {
//!     channel: u8,
//!     #[bytespec(count = u8)]
//!     values: Vec<u16>,
//! }
//!
//! let samples = Samples::from_bytes(&[7, 2, 1, 0, 2, 0]).unwrap();
//! assert_eq!(samples.values, [1, 2]);
//! assert_eq!(samples.to_bytes().unwrap().len(), 6);
//! # }
//! ```
//!
//! # Where to look
//!
//! | For | See |
//! |---|---|
//! | Reading an owned value from bytes or a stream | [`Decode`] |
//! | Writing to a `Vec`, a slice or a stream | [`Encode`] |
//! | Reading without copying | [`View`] |
//! | Reading and writing a spec's values without an allocator | the option `borrowed` of `spec!`, and [`Items`] |
//! | Giving a byte order or parameters that the layout leaves open | [`Options`], [`Le`], [`Be`] |
//! | Errors, and the bounds on hostile input | [`Error`], [`Limits`] |
//!
//! The repository's `docs` folder has a tutorial, a cookbook and the reference of the language.
//!
//! # Features
//!
//! The crate is `no_std`, and has no unsafe code. The defaults are `std`, `compression` and `macros`.
//!
//! | Feature | Gives |
//! |---|---|
//! | `alloc`, `std` | Owned values and writing to a `Vec`; also streams and the helpers for tests |
//! | `spec`, `macros` | `spec!` and `include_spec!`; also `#[derive(Layout)]` and `#[layout]` |
//! | `compression`, `codecs` | zlib and deflate; also base64, gzip, LZ4 and Zstandard |
//! | `digests`, `charsets` | MD5, SHA-1, SHA-256 and xxHash; legacy character sets |
//! | `bytes`, `bitflags`, `tokio` | Fields of the first two crates' types; a codec for `tokio_util` |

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
#[cfg(feature = "alloc")]
pub mod custom;
mod decode;
mod delimiter;
mod derived;
mod digits;
mod endian;
mod error;
mod items;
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
mod target;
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
pub use items::{Item, Items, ItemsIter};
pub use layout::{FixedSize, Layout, Params, Source};
pub use limits::Limits;
pub use options::Options;
pub use read::{Reader, places::Pool};
#[cfg(feature = "std")]
pub use stream::Stream;
pub use target::Target;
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
