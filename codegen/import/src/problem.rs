//! What is wrong, and where in a `.ksy` file.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

pub(crate) type Result<T> = std::result::Result<T, Problem>;

/// A place in a `.ksy` file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// The file, as it was named or found.
    pub file: Arc<Path>,
    /// The line, from 1.
    pub line: usize,
    /// The column, from 1.
    pub column: usize,
}

impl Place {
    pub(crate) fn start_of(file: &Path) -> Self {
        Self {
            file: file.into(),
            line: 1,
            column: 1,
        }
    }

    pub(crate) fn problem(&self, message: impl fmt::Display) -> Problem {
        Problem {
            place: self.clone(),
            message: message.to_string(),
        }
    }
}

/// Why a format is refused, or what an import leaves out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Where the cause is.
    pub place: Place,
    /// The cause, in a sentence.
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Place { file, line, column } = &self.place;
        write!(out, "{}:{line}:{column}: {}", file.display(), self.message)
    }
}

impl std::error::Error for Problem {}
