use std::fmt::{self, Display};

/// Why a profile could not be read, merged or written. For damaged data, the message names the place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file ends too early.
    Truncated,
    /// The data contradicts its format.
    Corrupt,
    /// The data is too new or too old, or of another kind.
    Unsupported,
    /// The data is nested too deeply, or would take far more memory than its size explains.
    Limit,
    /// A profile cannot be merged with the earlier ones.
    Incompatible,
    /// The format that was asked for cannot hold the data.
    WouldLoseData,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        let message = message.to_string();
        Self { kind, message }
    }

    #[cold]
    pub(crate) fn corrupt(message: impl Display) -> Self {
        Self::new(ErrorKind::Corrupt, message)
    }

    /// Puts the part of the file in front of the message.
    #[cold]
    pub(crate) fn within(self, place: impl Display) -> Self {
        Self::new(self.kind, format_args!("{place}: {}", self.message))
    }

    /// What kind of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The place and the cause, without the kind.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let label = match self.kind {
            ErrorKind::Truncated => "truncated: ",
            ErrorKind::Corrupt => "corrupt: ",
            ErrorKind::Unsupported => "unsupported: ",
            ErrorKind::Limit => "over a limit: ",
            ErrorKind::Incompatible | ErrorKind::WouldLoseData => "",
        };
        write!(f, "{label}{}", self.message)
    }
}

impl std::error::Error for Error {}

impl From<bytespec::Error> for Error {
    #[cold]
    fn from(error: bytespec::Error) -> Self {
        let kind = match error.kind() {
            bytespec::ErrorKind::Truncated => ErrorKind::Truncated,
            bytespec::ErrorKind::Unsupported => ErrorKind::Unsupported,
            bytespec::ErrorKind::Limit => ErrorKind::Limit,
            _ => ErrorKind::Corrupt,
        };
        let (path, offset) = (error.path(), error.offset());
        let (expected, found) = (error.expected(), error.found());
        let error = Self::new(kind, format_args!("expected {expected}, found {found}"));
        match path {
            "" => error.within(format_args!("offset {offset}")),
            _ => error.within(format_args!("`{path}` at offset {offset}")),
        }
    }
}
