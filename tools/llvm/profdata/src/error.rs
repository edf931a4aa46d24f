use std::fmt::{self, Display};
use std::io;

/// Why a profile could not be read, merged or written. For damaged data, the message names the
/// section and the offset or line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file ends too early, as when its program was killed.
    Truncated,
    /// The data contradicts its format.
    Corrupt,
    /// The data is too new or too old, or of another kind.
    Unsupported,
    /// The data would take far more time or memory than its size explains.
    Limit,
    /// A correlated profile has no [`Binary`](crate::Binary) that fits it.
    Correlation,
    /// A profile cannot be merged with the earlier ones.
    Incompatible,
    /// The version that was asked for cannot hold all of the data.
    WouldLoseData,
    /// A file could not be read.
    Io,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { kind, message }
    }

    /// Data that fits its spec, but not what the rest of the file says.
    #[cold]
    pub(crate) fn corrupt(path: impl Display, offset: usize, problem: impl Display) -> Self {
        Self::new(
            ErrorKind::Corrupt,
            format!("`{path}` at offset {offset}: {problem}"),
        )
    }

    pub(crate) fn with_note(self, note: impl Display) -> Self {
        Self::new(self.kind, format!("{}; {note}", self.message))
    }

    /// What kind of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let label = match self.kind {
            ErrorKind::Truncated => "truncated: ",
            ErrorKind::Corrupt => "corrupt: ",
            ErrorKind::Unsupported => "unsupported: ",
            ErrorKind::Limit => "over a limit: ",
            _ => "",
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
        let place = match error.path() {
            "" => format!("offset {}", error.offset()),
            path => format!("`{path}` at offset {}", error.offset()),
        };
        let (expected, found) = (error.expected(), error.found());
        Self::new(kind, format!("{place}: expected {expected}, found {found}"))
    }
}

/// For the last arm of a `match` on a generated enum, which a later spec may extend.
#[cold]
pub(crate) fn unknown_variant() -> bytespec::Error {
    bytespec::Error::unsupported("a form that this tool knows", "a newer one")
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(ErrorKind::Io, error.to_string())
    }
}

impl From<bytespec_debuginfo::Error> for Error {
    fn from(error: bytespec_debuginfo::Error) -> Self {
        use bytespec_debuginfo::Error::{Compression, Dwarf, Elf, InFile, Io};
        match error {
            Io(error) => error.into(),
            Elf(error) => error.into(),
            Dwarf(error) => error.into(),
            InFile(path, error) => {
                Self::from(*error).with_note(format_args!("that is in {}", path.display()))
            }
            Compression(_) => Self::new(ErrorKind::Unsupported, error.to_string()),
            _ => Self::new(ErrorKind::Correlation, error.to_string()),
        }
    }
}

impl From<gimli::Error> for Error {
    fn from(error: gimli::Error) -> Self {
        Self::new(ErrorKind::Corrupt, format!("debug info: {error}"))
    }
}

/// Says in plain words which way an unknown version is off.
pub(crate) fn explain_version(error: bytespec::Error) -> Error {
    let field = error.path().rsplit('.').next().unwrap_or_default();
    let version = error.found().parse::<u64>().ok();
    let version = version.filter(|_| error.kind() == bytespec::ErrorKind::Unsupported);
    let note = match (field, version) {
        ("format" | "version" | "first_word", Some(0)) => "no release has this version",
        // Only the raw format has such versions that are not read.
        ("format", Some(1..=6)) => "the version is too old for this tool",
        ("format" | "version" | "first_word", Some(_)) => "the version is too new for this tool",
        _ => return error.into(),
    };
    Error::from(error).with_note(note)
}

pub(crate) fn misfit(problem: String) -> Error {
    lacking(format!("the ELF file does not fit the profile: {problem}"))
}

pub(crate) fn lacking(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Correlation, message)
}
