//! Offset tables, reference pages and C headers from a bytespec spec.
//!
//! ```
//! use bytespec_layout::Selection;
//!
//! let text = "struct Event(word: 4 | 8) { address: uint(word), delta: i16, align word }";
//! let spec = bytespec_front::compile("event.bspec", text)?;
//! let selection = Selection::new(&spec, Some("Event"), &[("word", "8")])?;
//!
//! let layout = &selection.layouts()[0];
//! assert_eq!(layout.rows[1].offset, Some(8));
//! assert_eq!((layout.used, layout.allocated), (Some(10), Some(16)));
//! assert!(selection.table().contains("used size 10, allocated size 16"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod c;
mod cases;
mod known;
mod markdown;
mod measure;
mod render;
mod selection;
mod table;
mod words;

pub use c::Header;
pub use cases::layouts;
pub use measure::{Layout, Row};
pub use selection::{Selection, UsageError};
pub use words::type_name;
