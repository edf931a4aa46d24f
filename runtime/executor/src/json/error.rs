//! The error of reading JSON.

use std::fmt;

/// Why JSON cannot become a value or a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub(super) path: String,
    pub(super) message: String,
}

impl Error {
    pub(super) fn new(path: impl Into<String>, message: impl fmt::Display) -> Self {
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
