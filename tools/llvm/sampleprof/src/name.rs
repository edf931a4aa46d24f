//! What identifies a function, a place in it, and a chain of calls.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::sync::Arc;

use bytespec::prelude::*;
use bytespec_formats::profraw::NameDigestView;
use bytespec_formats::sampleprof::MAX_LINE;
use md5::{Digest, Md5};

use crate::error::{Error, ErrorKind};

/// The name of a function or a virtual table. A clone shares its bytes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Name {
    /// The first half of the name's MD5, which is all that some files keep.
    Md5(u64),
    /// The name as the linker has it. It is usually UTF-8, but nothing promises that.
    Text(Arc<[u8]>),
}

impl Name {
    /// A name that is spelled out.
    pub fn new(text: impl AsRef<[u8]>) -> Self {
        Self::Text(text.as_ref().into())
    }

    /// The first half of its MD5, which LLVM calls its GUID.
    pub fn md5(&self) -> u64 {
        match self {
            Self::Md5(md5) => *md5,
            Self::Text(text) => NameDigestView::from_bytes(&Md5::digest(text))
                .expect("any 16 bytes are a digest")
                .name_md5(),
        }
    }

    /// The name as LLVM prints it: an MD5 is a decimal number.
    pub fn spelling(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Md5(md5) => md5.to_string().into_bytes().into(),
            Self::Text(text) => text[..].into(),
        }
    }

    /// Whether `-funique-internal-linkage-names` made it.
    pub(crate) fn has_unique_suffix(&self) -> bool {
        const SUFFIX: &[u8] = b".__uniq.";
        matches!(self, Self::Text(text) if text.windows(SUFFIX.len()).any(|part| part == SUFFIX))
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(&self.spelling()))
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Md5(md5) => write!(f, "{md5}"),
            Self::Text(text) => write!(f, "\"{}\"", text.escape_ascii()),
        }
    }
}

/// A place in a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// Counted from the function's first line, modulo 2^16; or the number of a pseudo probe.
    pub line: u32,
    /// Tells the blocks of one line apart.
    pub discriminator: u32,
}

impl Location {
    /// The place with these numbers.
    pub const fn new(line: u32, discriminator: u32) -> Self {
        Self {
            line,
            discriminator,
        }
    }

    pub(crate) fn check_line(self) -> Result<(), Error> {
        if u64::from(self.line) > MAX_LINE {
            let problem = format_args!("LLVM reads no line past {MAX_LINE}, such as {self}");
            return Err(Error::new(ErrorKind::WouldLoseData, problem));
        }
        Ok(())
    }
}

impl Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.discriminator {
            0 => write!(f, "{}", self.line),
            discriminator => write!(f, "{}.{discriminator}", self.line),
        }
    }
}

/// A function in a chain of calls.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Frame {
    /// The function.
    pub name: Name,
    /// Where it calls the next one.
    pub location: Location,
}

/// A function, and in a profile with contexts the calls that led to it. A function's callees sort right
/// after it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Context(Vec<Frame>);

impl Context {
    /// A function whatever called it.
    pub fn of(name: Name) -> Self {
        Self::new([], name)
    }

    /// A function as these called it, outermost first.
    pub fn new(callers: impl IntoIterator<Item = Frame>, name: Name) -> Self {
        let location = Location::default();
        Self(
            callers
                .into_iter()
                .chain([Frame { name, location }])
                .collect(),
        )
    }

    /// The function itself.
    pub fn name(&self) -> &Name {
        &self.0[self.0.len() - 1].name
    }

    /// Its callers, outermost first.
    pub fn callers(&self) -> &[Frame] {
        &self.0[..self.0.len() - 1]
    }

    pub(crate) fn frames(&self) -> &[Frame] {
        &self.0
    }

    /// The context as LLVM prints it, such as `main:3 @ parse:1.2 @ next`.
    pub fn spelling(&self) -> Vec<u8> {
        let mut text = Vec::new();
        for caller in self.callers() {
            text.extend_from_slice(&caller.name.spelling());
            text.extend_from_slice(format!(":{} @ ", caller.location).as_bytes());
        }
        text.extend_from_slice(&self.name().spelling());
        text
    }
}

impl Display for Context {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(&self.spelling()))
    }
}
