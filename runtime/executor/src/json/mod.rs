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
mod leaves;
mod load;
mod patch;
mod pinned;
mod printer;
mod rounded;

use std::fmt;

pub use document::Document;
pub use dump::Dump;

/// The keys that carry what else it takes to write a file.
mod key {
    pub(super) const SPEC: &str = "$spec";
    pub(super) const TYPE: &str = "$type";
    pub(super) const PARAMS: &str = "$params";
    pub(super) const ENDIAN: &str = "$endian";
    /// The order that a root is given, if `$endian` is the one that it selects.
    pub(super) const OUTER_ENDIAN: &str = "$outer_endian";
    pub(super) const PINNED: &str = "$pinned";
    pub(super) const SPELLING: &str = "$spelling";
    /// The one key of what stands for a part that did not read.
    pub(super) const RAW: &str = "$raw";
    pub(super) const STORED: &str = "$stored";
    pub(super) const ERROR: &str = "$error";
    pub(super) const PLAIN: &str = "plain";
}

/// Why JSON cannot become a value or a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    path: String,
    message: String,
}

impl Error {
    fn new(path: impl Into<String>, message: impl fmt::Display) -> Self {
        Self {
            path: path.into(),
            message: message.to_string(),
        }
    }

    /// Where in the JSON, such as `entries[3].body`. It is empty for the document as a whole.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What is wrong there.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl From<bytespec::Error> for Error {
    fn from(error: bytespec::Error) -> Self {
        let message = format_args!("expected {}, found {}", error.expected(), error.found());
        Self::new(error.path(), message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "in `{}`: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
