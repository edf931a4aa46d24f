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
    /// A raw counter is at least 2^56, which no program reaches by counting. The command takes the
    /// input for a bad one.
    HugeCounter,
    /// Front-end and IR-level profiles were merged.
    MixedLevels,
    /// An input with a heap profile has a weight, which does not apply to that.
    HeapNotWeighted,
    /// IR-level profiles were merged whose counters were placed by different rules.
    MixedPlacement,
    /// A correlated function has no address in the debug info. Its counts were merged.
    NoFunctionAddress,
    /// The counters of a correlated function are not in its program's file, so it was left out.
    NoCounterAddress,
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
            WarningKind::HugeCounter => {
                "a counter of 2^56 or more suggests corrupt data, and would make all other code look cold"
            }
            WarningKind::MixedPlacement => {
                "an earlier input counts entries or loops otherwise, so a compiler will misread one of the two"
            }
            WarningKind::NoFunctionAddress => {
                "could not find the address of the function in the debug info; its counts are merged"
            }
            WarningKind::NoCounterAddress => {
                "could not find the address of its counters in the ELF file, so it is left out"
            }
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

    /// Adds a warning for each of the first `limit` functions. The last one of a kind counts the rest.
    pub(super) fn add_each(
        &mut self,
        all: impl Iterator<Item = (WarningKind, Name)>,
        limit: usize,
    ) {
        for (index, (kind, function)) in all.enumerate() {
            let last =
                (index >= limit).then(|| self.0.iter_mut().rfind(|warning| warning.kind == kind));
            match last.flatten() {
                Some(warning) => warning.times += 1,
                None => self.0.push(Warning {
                    kind,
                    function: Some(function),
                    times: 1,
                }),
            }
        }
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
