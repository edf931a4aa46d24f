//! What became of a trace's lines.

use std::collections::BTreeMap;
use std::fmt;

/// Why a sample was dropped. A sample counts under the first reason that applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum DropReason {
    /// The trace ends in the middle of it.
    CutShort,
    /// No branch record follows its stack or its address.
    NoBranches,
    /// It is a branch line with no frames before it, in a hybrid trace.
    NoStack,
    /// It has more than 65,536 frames.
    StackTooDeep,
    /// Its top frame is external, and [`Options::drop_external_top`](crate::Options) is set.
    ExternalTop,
    /// Its top frame is where a function builds or leaves its frame, so the stack may lack a caller.
    PrologueOrEpilogue,
    /// None of its branches starts or ends in the binary.
    AllExternal,
}

impl fmt::Display for DropReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CutShort => "cut short by the end of the trace",
            Self::NoBranches => "no branch records",
            Self::NoStack => "no call stack",
            Self::StackTooDeep => "call stack too deep",
            Self::ExternalTop => "external top frame",
            Self::PrologueOrEpilogue => "top frame in a prologue or epilogue",
            Self::AllExternal => "only external branches",
        })
    }
}

/// How often something happened, and where it first did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// How often.
    pub count: u64,
    /// The first line, from 1; 0 while the count is.
    pub first_line: u64,
}

impl Tally {
    pub(crate) fn add(&mut self, line: u64) {
        if self.count == 0 {
            self.first_line = line;
        }
        self.count += 1;
    }
}

/// What a [`Reader`](crate::Reader) has kept and skipped so far. Weights play no part in it.
///
/// It prints as a line for each kind of loss, and as nothing if there is none.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The samples that were kept.
    pub kept: u64,
    /// Those that were not.
    pub dropped: BTreeMap<DropReason, Tally>,
    /// Samples that came before any mapping of the program.
    pub unmapped: Tally,
    /// Branch lines that were read only up to a malformed entry.
    pub malformed_lines: Tally,
    /// Lines that are neither blank, a mapping nor part of a sample.
    pub other_lines: Tally,
}

impl Report {
    pub(crate) fn drop_sample(&mut self, reason: DropReason, line: u64) {
        self.dropped.entry(reason).or_default().add(line);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dropped: u64 = self.dropped.values().map(|tally| tally.count).sum();
        if dropped > 0 {
            writeln!(f, "dropped {dropped} of {} samples:", dropped + self.kept)?;
        }
        for (reason, Tally { count, first_line }) in &self.dropped {
            writeln!(f, "  {reason}: {count} (first at line {first_line})")?;
        }
        for (what, Tally { count, first_line }) in [
            (
                "branch lines ended by a malformed entry",
                self.malformed_lines,
            ),
            (
                "lines ignored as neither sample nor mapping",
                self.other_lines,
            ),
        ] {
            if count > 0 {
                writeln!(f, "{what}: {count} (first at line {first_line})")?;
            }
        }
        Ok(())
    }
}
