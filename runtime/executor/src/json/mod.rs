//! Files as JSON, and back.
//!
//! ```
//! use bytespec_executor::json::{Document, Dump};
//! use bytespec_executor::{Options, Spec};
//!
//! let spec = Spec::from_text("name.bspec", "struct Name { size: u8, text: utf8 within size }")?;
//! let format = spec.format(&Options::new())?;
//!
//! let mut json = Vec::new();
//! Dump::new(&format).write(b"\x03Ada", &mut json)?;
//! let edited = String::from_utf8(json)?.replace("Ada", "Grace");
//!
//! let document = Document::parse(edited.as_bytes())?;
//! assert_eq!(document.encode(&spec.format(&document.options())?)?, b"\x05Grace");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod document;
mod dump;
mod error;
mod key;
mod leaves;
mod load;
mod mirrors;
mod moves;
mod patch;
mod pinned;
mod printer;
mod rounded;

pub use document::Document;
pub use dump::Dump;
pub use error::Error;
