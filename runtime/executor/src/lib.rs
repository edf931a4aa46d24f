//! Reads, inspects and writes any bytespec format at run time, with no compile step.
//!
//! It gives the same values, bytes and errors as the Rust that is generated from the same spec.
//!
//! ```
//! use bytespec_executor::{Options, Spec, Value};
//!
//! let spec = Spec::from_text("list.bspec", "struct List { count: u8, items: [i8; count] }")?;
//! let format = spec.format(&Options::new())?;
//!
//! let mut list = format.read(&[2, 10, 20])?;
//! assert_eq!(list.at("items[1]"), Some(&Value::Int(20)));
//!
//! if let Some(Value::Array(items)) = list.at_mut("items") {
//!     items.push(Value::Int(30));
//! }
//! assert_eq!(format.write(&list)?, [3, 10, 20, 30]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Format::inspect`] streams every field with its byte range, and [`json`] turns files into JSON
//! and back.

#![forbid(unsafe_code)]

mod bits;
mod calls;
mod cells;
mod coded;
mod coding;
mod compiled;
mod convert;
mod copies;
mod cursor;
mod digest;
mod eval;
mod fitting;
mod format;
mod frame;
mod inspect;
pub mod json;
mod literals;
mod lossless;
mod mark;
mod note;
mod options;
mod path;
mod read;
mod respell;
mod sequence;
mod shape;
mod slot;
mod spec;
mod store;
mod tape;
pub mod testing;
mod transforms;
mod usage;
mod value;
mod write;

pub use bytespec::{ByteOrder, Compressed, CompressedView, Error, ErrorKind, Limits};
pub use bytespec_front::{Report, ir};
pub use format::Format;
pub use inspect::{Flow, Group, Leaf, Node, Outcome, Visitor};
pub use lossless::{Change, Lossless};
pub use options::Options;
pub use path::{Key, Path, Segment};
pub use spec::Spec;
pub use tape::{Part, Tape};
pub use usage::UsageError;
pub use value::{Arm, EnumValue, Record, Value};
