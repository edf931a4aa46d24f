//! Errors. All of their context is added on the way out, so success pays nothing for it.

mod words;

use core::borrow::Borrow;
use core::fmt::{self, Display};

use words::Words;

/// The result of reading or writing.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input ends too early, or the buffer of `write_into` does. More bytes might help.
    Truncated,
    /// The bytes or the value contradict the spec.
    Invalid,
    /// The data is of a version or variant that the spec does not describe.
    Unsupported,
    /// One of the [`Limits`](crate::Limits) was reached.
    Limit,
    /// A stream failed.
    Io,
}

impl Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Truncated => "truncated",
            Self::Invalid => "invalid",
            Self::Unsupported => "unsupported",
            Self::Limit => "over a limit",
            Self::Io => "I/O error",
        })
    }
}

/// Why reading or writing failed, and where.
///
/// Without the `alloc` feature, the path and each text keep their first 30 bytes.
// It has no spare value for a `Result` to use as its tag. With one, the optimizer cannot tell an error that a call
// returns from success, and tests each element of an array twice.
#[derive(Clone)]
pub struct Error {
    /// One that has none says that bytes have not arrived yet. Only a caller that waits for them sees it, so it
    /// needs no words.
    details: Option<Storage>,
    /// The bytes that a truncation asks for.
    needed: u64,
}

#[cfg(feature = "alloc")]
type Storage = alloc::boxed::Box<Details>;
#[cfg(not(feature = "alloc"))]
type Storage = Details;

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    /// Unset until the error passes something that knows the position.
    offset: Option<u64>,
    /// The offset in the innermost decoded bytes. `offset` is then where the outermost coded ones start.
    #[cfg(feature = "alloc")]
    decoded_offset: Option<u64>,
    path: Words,
    expected: Words,
    found: Words,
    #[cfg(feature = "std")]
    cause: Option<std::sync::Arc<std::io::Error>>,
}

impl Error {
    /// An error for hand-written readers and writers. It gets its path and offset from the field that
    /// holds their type.
    #[cold]
    #[inline(never)]
    pub fn new(kind: ErrorKind, expected: impl Display, found: impl Display) -> Self {
        let details = Details {
            kind,
            offset: None,
            #[cfg(feature = "alloc")]
            decoded_offset: None,
            path: Words::default(),
            expected: Words::new(expected),
            found: Words::new(found),
            #[cfg(feature = "std")]
            cause: None,
        };
        Self {
            details: Some(Storage::from(details)),
            ..Self::early()
        }
    }

    /// An error for bytes that are still to come. It allocates nothing.
    pub(crate) fn early() -> Self {
        Self {
            details: None,
            needed: 1,
        }
    }

    fn details(&self) -> Option<&Details> {
        self.details.as_ref().map(Borrow::borrow)
    }

    fn changed(mut self, change: impl FnOnce(&mut Details)) -> Self {
        if let Some(details) = &mut self.details {
            change(details);
        }
        self
    }

    /// An error of the kind [`ErrorKind::Invalid`].
    #[cold]
    pub fn invalid(expected: impl Display, found: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, expected, found)
    }

    /// An error of the kind [`ErrorKind::Unsupported`].
    #[cold]
    pub fn unsupported(expected: impl Display, found: impl Display) -> Self {
        Self::new(ErrorKind::Unsupported, expected, found)
    }

    /// What kind of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.details()
            .map_or(ErrorKind::Truncated, |details| details.kind)
    }

    /// The field, such as `entries[3].body`. It is empty for the value as a whole.
    pub fn path(&self) -> &str {
        self.details().map_or("", |details| details.path.as_str())
    }

    /// The position in bytes from the start of the input or output.
    pub fn offset(&self) -> u64 {
        self.details()
            .and_then(|details| details.offset)
            .unwrap_or(0)
    }

    /// For an error inside a `T via codec`, the position in the decoded bytes. [`offset`](Self::offset) is then
    /// where the coded bytes start.
    pub fn decoded_offset(&self) -> Option<u64> {
        #[cfg(feature = "alloc")]
        return self.details()?.decoded_offset;
        #[cfg(not(feature = "alloc"))]
        None
    }

    /// Says that it is in bytes which were decoded from those at `start`.
    #[cfg(feature = "alloc")]
    #[cold]
    #[doc(hidden)]
    #[must_use]
    pub fn decoded_from(self, start: usize) -> Self {
        self.changed(|details| {
            let inner = details.offset.replace(start as u64);
            details.decoded_offset = details.decoded_offset.or(inner);
        })
    }

    /// What the spec asks for.
    pub fn expected(&self) -> &str {
        self.details()
            .map_or("more bytes", |details| details.expected.as_str())
    }

    /// What was there.
    pub fn found(&self) -> &str {
        self.details()
            .map_or("none yet", |details| details.found.as_str())
    }

    /// For truncated input, how many more bytes are needed at least.
    pub fn needed(&self) -> Option<u64> {
        (self.kind() == ErrorKind::Truncated).then_some(self.needed)
    }

    /// Sets the offset, unless the error has one.
    #[cold]
    #[must_use]
    pub fn at(self, offset: usize) -> Self {
        self.changed(|details| details.offset = details.offset.or(Some(offset as u64)))
    }

    /// Puts a field's name in front of the path.
    #[cold]
    #[inline(never)]
    #[must_use]
    pub fn in_field(self, name: &str) -> Self {
        if name.is_empty() {
            self
        } else {
            self.inside(name)
        }
    }

    /// Puts an array's index in front of the path.
    #[cold]
    #[inline(never)]
    #[must_use]
    pub fn in_element(self, index: usize) -> Self {
        self.inside(format_args!("[{index}]"))
    }

    fn inside(self, segment: impl Display) -> Self {
        self.changed(|details| {
            let path = details.path.as_str();
            let dot = if path.is_empty() || path.starts_with('[') {
                ""
            } else {
                "."
            };
            details.path = Words::new(format_args!("{segment}{dot}{path}"));
        })
    }

    /// Raises the number of bytes that a truncation asks for.
    #[cold]
    pub(crate) fn needing(mut self, bytes: u64) -> Self {
        self.needed = self.needed.max(bytes);
        self
    }

    #[cold]
    pub(crate) fn limit(name: &str) -> Self {
        Self::new(
            ErrorKind::Limit,
            format_args!("no more {name} than the limit allows"),
            "more",
        )
    }

    /// Counts the offset from `bytes` earlier.
    pub(crate) fn shifted(self, bytes: u64) -> Self {
        self.changed(|details| details.offset = Some(details.offset.unwrap_or(0) + bytes))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.kind())?;
        if !self.path().is_empty() {
            write!(f, " in `{}`", self.path())?;
        }
        match self.decoded_offset() {
            Some(inner) => write!(
                f,
                " at offset {inner} of the bytes decoded from offset {}: ",
                self.offset()
            )?,
            None => write!(f, " at offset {}: ", self.offset())?,
        }
        match self.kind() {
            ErrorKind::Io => f.write_str(self.found()),
            _ => write!(f, "expected {}, found {}", self.expected(), self.found()),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Error({self})")
    }
}

/// Errors are equal when they say the same.
impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        (self.kind(), self.offset(), self.path()) == (other.kind(), other.offset(), other.path())
            && (self.expected(), self.found()) == (other.expected(), other.found())
    }
}

impl Eq for Error {}

impl core::error::Error for Error {}

#[cfg(feature = "std")]
impl Error {
    /// For an error of the kind [`ErrorKind::Io`], the stream's own error.
    pub fn io_error(&self) -> Option<&std::io::Error> {
        self.details()?.cause.as_deref()
    }
}

#[cfg(feature = "std")]
impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, "a working stream", &cause)
            .changed(|details| details.cause = Some(cause.into()))
    }
}

/// Adds a field's name and offset to a failure.
pub trait InField {
    /// See [`Error::at`] and [`Error::in_field`].
    #[must_use]
    fn in_field(self, name: &str, offset: usize) -> Self;
}

impl<T> InField for Result<T> {
    #[inline(always)]
    fn in_field(self, name: &str, offset: usize) -> Self {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(error.at(offset).in_field(name)),
        }
    }
}

/// Shows a number in hexadecimal.
#[derive(Clone, Copy, Debug)]
pub struct Hex(pub u64);

impl Display for Hex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

/// Shows a number of bytes: `1 byte`, `2 bytes`.
pub(crate) struct Bytes(pub(crate) u64);

impl Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} byte{}", self.0, if self.0 == 1 { "" } else { "s" })
    }
}
