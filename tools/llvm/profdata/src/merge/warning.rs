//! What a merge has to say about an input that it took.

use std::fmt;

use crate::name::Name;

/// Something about one input that a user should know.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// What happened.
    pub kind: WarningKind,
    /// The first function that it happened to, unless it is about the whole input.
    pub function: Option<Name>,
    /// How often it happened.
    pub times: usize,
}

/// What a [`Warning`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum WarningKind {
    /// A record has another number of counters than the first of its name and hash, and was left out.
    CounterMismatch,
    /// A record's bitmap has another size. Only its counters were added.
    BitmapMismatch,
    /// A record has another number of value sites, whose values were left out.
    SiteMismatch,
    /// A count stays at the largest value.
    Overflow,
    /// A raw counter is at least 2^56, which no program reaches by counting.
    HugeCounter,
    /// Front-end and IR-level profiles were merged.
    MixedLevels,
    /// An input with a heap profile has a weight, which does not apply to that.
    HeapNotWeighted,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(function) = &self.function {
            write!(f, "{function}: ")?;
        }
        f.write_str(match self.kind {
            WarningKind::CounterMismatch => {
                "counter mismatch: an earlier record has another number of counters, so this one is left out"
            }
            WarningKind::BitmapMismatch => {
                "bitmap size mismatch: an earlier record has another size, so only the counters are added"
            }
            WarningKind::SiteMismatch => {
                "value site count mismatch: an earlier record has another number, so these values are left out"
            }
            WarningKind::Overflow => "counter overflow: the count stays at the largest value",
            WarningKind::HugeCounter => "a counter of 2^56 or more suggests corrupt data",
            WarningKind::HeapNotWeighted => "the weight does not apply to the heap profile",
            WarningKind::MixedLevels => {
                "front-end and IR-level profiles are mixed; a compiler takes the result for IR-level"
            }
        })?;
        match self.times {
            0 | 1 => Ok(()),
            times => write!(f, " (and {} more like it)", times - 1),
        }
    }
}

/// One warning of each kind, so that a stale file cannot flood the terminal.
#[derive(Clone, Default)]
pub(super) struct Warnings(Vec<Warning>);

impl Warnings {
    #[cold]
    pub(super) fn add(&mut self, kind: WarningKind, function: Name) {
        self.count(kind, Some(function), 1);
    }

    pub(super) fn add_for_input(&mut self, kind: WarningKind) {
        self.count(kind, None, 1);
    }

    pub(super) fn extend(&mut self, other: &Self) {
        for warning in &other.0 {
            self.count(warning.kind, warning.function.clone(), warning.times);
        }
    }

    fn count(&mut self, kind: WarningKind, function: Option<Name>, times: usize) {
        match self.0.iter_mut().find(|warning| warning.kind == kind) {
            Some(warning) => warning.times += times,
            None => self.0.push(Warning {
                kind,
                function,
                times,
            }),
        }
    }

    pub(super) fn into_sorted(mut self) -> Vec<Warning> {
        self.0.sort_by_key(|warning| warning.kind);
        self.0
    }
}
