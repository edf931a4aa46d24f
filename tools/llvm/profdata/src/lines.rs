//! Text as lines, and what looks like it.

use crate::error::{Error, ErrorKind};

/// How many bytes tell the forms of a profile apart.
pub(crate) const MAGIC_SIZE: usize = 8;

pub(crate) fn looks_like_text(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(MAGIC_SIZE)];
    // The last character may be cut short.
    let is_utf8 = str::from_utf8(start)
        .err()
        .is_none_or(|error| error.error_len().is_none());
    is_utf8
        && start
            .iter()
            .all(|byte| byte.is_ascii_whitespace() || !byte.is_ascii_control())
}

/// Whether it starts as a YAML document does, or as one of LLVM's with no marker.
pub(crate) fn is_yaml(text: &[u8]) -> bool {
    let starts: [&[u8]; 3] = [b"---", b"HeapProfileRecords:", b"DataAccessProfiles:"];
    let first = Lines::new(text).peek();
    first.is_some_and(|line| starts.iter().any(|start| line.text.starts_with(start)))
}

/// The lines that are neither blank nor comments.
pub(crate) struct Lines<'a> {
    pub(crate) rest: &'a [u8],
    /// How many lines come before `rest`.
    pub(crate) passed: usize,
    peeked: Option<Line<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub(crate) number: usize,
    pub(crate) text: &'a [u8],
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a [u8]) -> Self {
        Self {
            rest: text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text),
            passed: 0,
            peeked: None,
        }
    }

    pub(crate) fn peek(&mut self) -> Option<Line<'a>> {
        while self.peeked.is_none() && !self.rest.is_empty() {
            let end = memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len());
            let text = self.rest[..end].trim_ascii();
            self.rest = match &self.rest[end..] {
                [b'\r', b'\n', rest @ ..] | [_, rest @ ..] | rest @ [] => rest,
            };
            self.passed += 1;
            if !text.is_empty() && !text.starts_with(b"#") {
                let number = self.passed;
                self.peeked = Some(Line { number, text });
            }
        }
        self.peeked
    }

    pub(crate) fn next_if(&mut self, test: impl FnOnce(&[u8]) -> bool) -> Option<Line<'a>> {
        self.peek()?;
        self.peeked.take_if(|line| test(line.text))
    }

    pub(crate) fn next(&mut self, expected: &str) -> Result<Line<'a>, Error> {
        self.next_if(|_| true).ok_or_else(|| {
            let message = format!("expected {expected} after line {}", self.passed);
            Error::new(ErrorKind::Truncated, message)
        })
    }

    pub(crate) fn parse<T>(
        &mut self,
        expected: &str,
        parse: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Result<T, Error> {
        let line = self.next(expected)?;
        parse(line.text).ok_or_else(|| line.unexpected(expected))
    }

    pub(crate) fn integer(&mut self, expected: &str) -> Result<u64, Error> {
        self.parse(expected, integer)
    }
}

impl Line<'_> {
    pub(crate) fn unexpected(self, expected: &str) -> Error {
        let (number, found) = (self.number, String::from_utf8_lossy(self.text));
        let message = format!("line {number}: expected {expected}, found `{found:.60}`");
        Error::new(ErrorKind::Corrupt, message)
    }
}

pub(crate) fn decimal(text: &[u8]) -> Option<u64> {
    digits(text, 10)
}

/// A number with C's prefixes, where LLVM allows them.
pub(crate) fn integer(text: &[u8]) -> Option<u64> {
    match text {
        [b'0', b'x' | b'X', rest @ ..] => digits(rest, 16),
        [b'0', b'b' | b'B', rest @ ..] => digits(rest, 2),
        [b'0', b'o', rest @ ..] => digits(rest, 8),
        [b'0', ..] => digits(text, 8),
        _ => decimal(text),
    }
}

fn digits(text: &[u8], radix: u32) -> Option<u64> {
    u64::from_str_radix(str::from_utf8(text).ok()?, radix).ok()
}
