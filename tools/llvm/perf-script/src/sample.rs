//! One sample of a trace.

use std::io::{self, Write};

/// A taken branch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Branch {
    /// The address of the branch instruction.
    pub from: u64,
    /// Where it went.
    pub to: u64,
}

/// A sample, with its addresses as they stand in the trace.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    /// Its weight: 1, unless a count comes before it.
    pub count: u64,
    /// The process, if the trace names it.
    pub pid: Option<u32>,
    /// The call stack, innermost frame first. It is empty in a branch-only trace.
    pub stack: Vec<u64>,
    /// The last branches, newest first.
    pub branches: Vec<Branch>,
}

impl Sample {
    /// Writes the count, the stack and the branches as one line of JSON.
    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let comma = |index: usize| if index == 0 { "" } else { "," };
        write!(out, r#"{{"count":{},"stack":["#, self.count)?;
        for (index, frame) in self.stack.iter().enumerate() {
            write!(out, r#"{}"{frame:#x}""#, comma(index))?;
        }
        out.write_all(br#"],"branches":["#)?;
        for (index, Branch { from, to }) in self.branches.iter().enumerate() {
            write!(out, r#"{}["{from:#x}","{to:#x}"]"#, comma(index))?;
        }
        out.write_all(b"]}\n")
    }
}
