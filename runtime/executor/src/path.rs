//! Paths to the parts of a value.

use std::fmt::{self, Write as _};
use std::str::FromStr;

use crate::usage::{UsageError, excerpt};

/// What a part is called by whatever holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key<'a> {
    /// The value as a whole.
    Root,
    /// A field. An unnamed constant is `_`.
    Field(&'a str),
    /// An element.
    Index(usize),
    /// The one part of a `match`.
    Arm(&'a str),
}

/// The way to a part of a value, spelt as in errors and JSON: `entries[3].body.text`. The empty path
/// is the whole value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(Vec<Segment>);

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    /// A field, a run of bits, or the arm of a `match`.
    Name(String),
    /// An element.
    Index(usize),
}

impl Segment {
    pub(crate) fn key(&self) -> Key<'_> {
        match self {
            Self::Name(name) => Key::Field(name),
            Self::Index(index) => Key::Index(*index),
        }
    }
}

impl Path {
    /// Its steps, outermost first.
    pub fn segments(&self) -> &[Segment] {
        &self.0
    }
}

impl FromStr for Path {
    type Err = UsageError;

    fn from_str(text: &str) -> Result<Self, UsageError> {
        let trimmed = text.trim();
        let segments = parse(trimmed.strip_prefix('.').unwrap_or(trimmed));
        segments.map(Self).ok_or_else(|| {
            UsageError(format!(
                "`{}` is not a path such as `entries[3].body`",
                excerpt(text)
            ))
        })
    }
}

fn parse(text: &str) -> Option<Vec<Segment>> {
    let mut segments = Vec::new();
    if text.is_empty() {
        return Some(segments);
    }
    for part in text.split('.') {
        let mut pieces = part.split('[');
        let is_name = |name: &&str| {
            !name.is_empty()
                && name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        segments.push(Segment::Name(pieces.next().filter(is_name)?.to_owned()));
        for index in pieces {
            segments.push(Segment::Index(index.strip_suffix(']')?.parse().ok()?));
        }
    }
    Some(segments)
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        for segment in &self.0 {
            segment.key().append_to(&mut text);
        }
        f.pad(&text)
    }
}

impl Key<'_> {
    /// Adds this step to the text of a path.
    pub fn append_to(self, path: &mut String) {
        match self {
            Self::Root => {}
            Self::Index(index) => {
                // A string takes any text.
                let _ = write!(path, "[{index}]");
            }
            Self::Field(name) | Self::Arm(name) => {
                if !path.is_empty() {
                    path.push('.');
                }
                path.push_str(name);
            }
        }
    }
}
