//! What a comparison finds.

use std::fmt;

use bytespec_front::ir::{Spec, ValueSet, ValueType};

/// How a new spec differs from an old one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The old structs that were compared as the types of whole files.
    pub types: Vec<String>,
    /// The changes, the gravest first.
    pub changes: Vec<Change>,
    /// The smallest file that was found to read differently.
    pub witness: Option<Witness>,
}

impl Report {
    /// Whether the new spec reads every file that the old one writes, with the same values.
    pub fn verdict(&self) -> Verdict {
        match self.changes.iter().map(|change| change.impact).min() {
            Some(Impact::Break) => Verdict::Incompatible,
            Some(Impact::Undecided) if self.witness.is_some() => Verdict::Incompatible,
            Some(Impact::Undecided) => Verdict::Undecided,
            _ => Verdict::Compatible,
        }
    }
}

/// The answer of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is proved for all files.
    Compatible,
    /// Some old file is rejected or read differently.
    Incompatible,
    /// There is neither a proof nor a file that refutes it.
    Undecided,
}

/// One difference.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// Whom it affects.
    pub impact: Impact,
    /// The first place in a file where it shows, such as `Archive.entries[].size`.
    pub path: String,
    /// What changed.
    pub message: String,
    /// A case in which it matters, such as "`version` is 5", or nothing.
    pub case: String,
    /// Where it is in the old spec.
    pub old: Option<Location>,
    /// Where it is in the new spec.
    pub new: Option<Location>,
}

/// Whom a change affects, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    /// Old files.
    Break,
    /// Perhaps old files: it could not be proved harmless.
    Undecided,
    /// Only Rust callers or JSON.
    Callers,
    /// Nobody.
    None,
}

/// A line of a spec.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file's path, or its name if it is not on a disk.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A file that the old spec writes and that the new one rejects or reads differently.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Witness {
    /// The file.
    pub bytes: Vec<u8>,
    /// The old struct that it is a value of.
    pub type_name: String,
    /// Its byte order, if the struct leaves that open.
    pub endian: Option<bytespec_executor::ByteOrder>,
    /// The struct's parameters.
    pub params: Vec<(String, i128)>,
    /// How the two readings differ.
    pub difference: String,
}

/// In hexadecimal if it is likely to be a pattern of bits.
pub(crate) fn number(value: i128) -> String {
    if value > 0xffff {
        format!("{value:#x}")
    } else {
        value.to_string()
    }
}

/// Values as a pattern of the spec.
pub(crate) fn values(spec: &Spec, ty: &ValueType, values: &ValueSet) -> String {
    const MAX_SHOWN: usize = 8;
    let name = |value: i128| match ty {
        ValueType::Bool => (value != 0).to_string(),
        ValueType::Enum(id) => {
            let variant = spec[*id]
                .variants
                .iter()
                .find(|variant| variant.value == value);
            variant.map_or_else(
                || number(value),
                |variant| format!("`{}`", variant.name.text),
            )
        }
        _ => number(value),
    };
    let mut parts: Vec<String> = match values.list(MAX_SHOWN).filter(|_| *ty != ValueType::Int) {
        Some(list) => list.into_iter().map(name).collect(),
        None => {
            let ranges = values
                .intervals()
                .iter()
                .map(|range| match (range.min, range.max) {
                    (min, max) if min == max => name(min),
                    (i128::MIN, max) => format!("..={}", number(max)),
                    (min, i128::MAX) => format!("{}..", number(min)),
                    (min, max) => format!("{}..={}", number(min), number(max)),
                });
            ranges.take(MAX_SHOWN + 1).collect()
        }
    };
    if parts.len() > MAX_SHOWN {
        parts.splice(MAX_SHOWN.., ["and more".to_owned()]);
    }
    parts.join(" | ")
}
