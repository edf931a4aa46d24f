//! From lines to whole samples. Nothing here knows the binary, so nothing can leave a sample half read.

mod line;
mod mapping;
mod text;

use std::io::{self, BufRead, Read};

use crate::{DropReason, Report, Sample};
use line::Line;
pub(crate) use mapping::Mapping;

const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_FRAMES: usize = 1 << 16;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Why a trace cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TraceError {
    /// Reading failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The line with this number is over 1 MiB long.
    #[error("line {0} is over 1 MiB long, so this is not the output of `perf script`")]
    LineTooLong(u64),
    /// The input is a `perf.data` file.
    #[error(
        "this is a perf.data file; print it with `perf script -F ip,brstack --show-mmap-events`"
    )]
    PerfData,
    /// The trace ended without a single branch line.
    #[error(
        "the trace has no branch records; record with `perf record -b`, and print with \
         `perf script -F ip,brstack --show-mmap-events`"
    )]
    NoBranchRecords,
}

pub(crate) enum Event {
    Mapping(Mapping),
    /// [`Parser::sample`] is whole, and starts at this line.
    Sample(u64),
}

/// The first branch line decides this for the whole trace.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Hybrid,
    BranchOnly,
}

#[derive(Debug)]
pub(crate) struct Parser<R> {
    input: R,
    line: Vec<u8>,
    state: State,
}

impl<R: BufRead> Parser<R> {
    pub(crate) fn new(input: R) -> Self {
        Self {
            input,
            line: Vec::new(),
            state: State::default(),
        }
    }

    pub(crate) fn sample(&self) -> &Sample {
        &self.state.sample
    }

    pub(crate) fn next_event(&mut self, report: &mut Report) -> Result<Option<Event>, TraceError> {
        self.state.start_sample();
        loop {
            self.line.clear();
            let length = (&mut self.input)
                .take(MAX_LINE_BYTES as u64 + 1)
                .read_until(b'\n', &mut self.line)?;
            if length == 0 {
                self.state.abandon_sample(DropReason::CutShort, report);
                return match self.state.kind {
                    Some(_) => Ok(None),
                    None => Err(TraceError::NoBranchRecords),
                };
            }
            self.state.line_number += 1;
            if self.state.line_number == 1 && self.line.starts_with(b"PERFILE2") {
                return Err(TraceError::PerfData);
            }
            if length > MAX_LINE_BYTES {
                return Err(TraceError::LineTooLong(self.state.line_number));
            }
            // Files that were joined have a mark each.
            let line = self.line.strip_prefix(BYTE_ORDER_MARK);
            if let Some(event) = self.state.take_line(line.unwrap_or(&self.line), report) {
                return Ok(Some(event));
            }
        }
    }
}

/// The sample that is being put together.
#[derive(Debug, Default)]
struct State {
    kind: Option<Kind>,
    line_number: u64,
    sample: Sample,
    first_line: Option<u64>,
}

impl State {
    fn start_sample(&mut self) {
        self.first_line = None;
        self.sample.count = 1;
        self.sample.pid = None;
        self.sample.stack.clear();
        self.sample.branches.clear();
    }

    /// Ends a sample that has got no branch line.
    fn abandon_sample(&mut self, reason: DropReason, report: &mut Report) {
        if let Some(line) = self.first_line {
            if self.sample.stack.is_empty() && reason != DropReason::CutShort {
                report.other_lines.add(line);
            } else {
                report.drop_sample(reason, line);
            }
        }
        self.start_sample();
    }

    fn take_line(&mut self, text: &[u8], report: &mut Report) -> Option<Event> {
        let may_be_cut = !text.last().is_some_and(u8::is_ascii_whitespace);
        match Line::parse(text) {
            Line::Branches { entries, .. } if may_be_cut && line::is_cut_short(entries) => {
                self.kind.get_or_insert(Kind::BranchOnly);
                self.first_line.get_or_insert(self.line_number);
            }
            Line::Branches { prefix, entries } => {
                return self.finish_sample(prefix, entries, report);
            }
            Line::Address { pid, address } => {
                if self.kind == Some(Kind::BranchOnly) && !self.sample.stack.is_empty() {
                    self.abandon_sample(DropReason::NoBranches, report);
                }
                self.first_line.get_or_insert(self.line_number);
                self.sample.pid = pid.or(self.sample.pid);
                if self.sample.stack.len() <= MAX_FRAMES {
                    self.sample.stack.push(address);
                }
            }
            Line::Count(count) => {
                self.abandon_sample(DropReason::NoBranches, report);
                self.first_line = Some(self.line_number);
                self.sample.count = count;
            }
            Line::Pid(pid) => {
                if !self.sample.stack.is_empty() {
                    self.abandon_sample(DropReason::NoBranches, report);
                }
                self.first_line.get_or_insert(self.line_number);
                self.sample.pid = Some(pid);
            }
            Line::Mapping(mapping) => {
                self.abandon_sample(DropReason::NoBranches, report);
                return Some(Event::Mapping(mapping));
            }
            // The start of a branch line, as far as anyone can tell.
            Line::Blank | Line::Other if self.first_line.is_some() && !text.ends_with(b"\n") => {}
            Line::Blank => self.abandon_sample(DropReason::NoBranches, report),
            Line::Other => {
                self.abandon_sample(DropReason::NoBranches, report);
                report.other_lines.add(self.line_number);
            }
        }
        None
    }

    fn finish_sample(
        &mut self,
        prefix: [Option<&[u8]>; 2],
        entries: &[u8],
        report: &mut Report,
    ) -> Option<Event> {
        // After a stack, a branch line has no address of its own, though it may have the stack's pid.
        let pid = prefix[0].and_then(line::pid);
        let has_address =
            prefix[1].is_some() || prefix[0].is_some() && (pid.is_none() || pid != self.sample.pid);
        let has_stack = !self.sample.stack.is_empty();
        let kind = *self.kind.get_or_insert(if has_stack && !has_address {
            Kind::Hybrid
        } else {
            Kind::BranchOnly
        });
        if kind == Kind::BranchOnly && has_stack {
            self.abandon_sample(DropReason::NoBranches, report);
        }
        if prefix[1].is_some() {
            self.sample.pid = pid;
        }

        let first_line = *self.first_line.get_or_insert(self.line_number);
        if !line::parse_entries(entries, &mut self.sample.branches) {
            report.malformed_lines.add(self.line_number);
        }
        let reason = if self.sample.branches.is_empty() {
            DropReason::NoBranches
        } else if kind == Kind::Hybrid && !has_stack {
            DropReason::NoStack
        } else if self.sample.stack.len() > MAX_FRAMES {
            DropReason::StackTooDeep
        } else {
            return Some(Event::Sample(first_line));
        };
        report.drop_sample(reason, first_line);
        self.start_sample();
        None
    }
}
