//! From lines to whole samples. Nothing here knows the binary, so nothing can leave a sample half read.

mod breaks;
mod entries;
mod fields;
mod frames;
mod line;
mod mapping;
mod memo;
mod text;

use std::io::{self, BufRead};

use crate::report::{DropReason, Report};
use crate::sample::Sample;
use breaks::LineBreaks;
use entries::EntryParser;
use fields::Extra;
use frames::FrameParser;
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
    /// The line with this number has a symbol or a file name beside an address.
    #[error(
        "line {0} has more than addresses, as with the `sym` or `dso` field; print the trace with \
         `perf script -F ip,brstack --show-mmap-events`"
    )]
    ExtraFields(u64),
}

pub(crate) enum Event {
    Mapping(Box<Mapping>),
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
    /// A line that is not all in the input's buffer.
    split_line: Vec<u8>,
    breaks: LineBreaks,
    state: State,
}

impl<R: BufRead> Parser<R> {
    pub(crate) fn new(input: R) -> Self {
        Self {
            input,
            split_line: Vec::new(),
            breaks: LineBreaks::default(),
            state: State::default(),
        }
    }

    pub(crate) fn sample(&self) -> &Sample {
        &self.state.sample
    }

    pub(crate) fn is_hybrid(&self) -> bool {
        self.state.kind == Some(Kind::Hybrid)
    }

    pub(crate) fn next_event(&mut self, report: &mut Report) -> Result<Option<Event>, TraceError> {
        self.state.start_sample();
        loop {
            let buffer = match self.input.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                buffer => buffer?,
            };
            if self.breaks.is_open() {
                let (taken, blank_lines) = self.breaks.finish(buffer);
                self.state.take_blank_lines(blank_lines, report);
                self.input.consume(taken);
                continue;
            }
            let is_split = !self.split_line.is_empty();
            let rest = match is_split {
                true => buffer,
                false => self.state.take_plain_lines(buffer, report),
            };
            let mut taken = buffer.len() - rest.len();
            let event = match self.breaks.line_length(rest) {
                Some(length) if !is_split => {
                    taken += length;
                    self.state.take_line(rest, length, report)?
                }
                None if taken > 0 => None,
                None if rest.is_empty() && !is_split => {
                    self.state.abandon_sample(DropReason::CutShort, report);
                    return self.state.check_has_branches().map(|()| None);
                }
                length => {
                    taken = length.unwrap_or(rest.len()).min(MAX_LINE_BYTES + 1);
                    let line = &mut self.split_line;
                    line.extend_from_slice(&rest[..taken]);
                    if length.is_none() && taken > 0 && line.len() <= MAX_LINE_BYTES {
                        None
                    } else {
                        let event = self.state.take_line(line, line.len(), report);
                        line.clear();
                        event?
                    }
                }
            };
            self.input.consume(taken);
            if event.is_some() {
                return Ok(event);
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
    /// Before the first sample, the first frame of this stack that has a name beside it.
    named_frame: Option<u64>,
    /// Before the first sample, the first line that has branches after some other field.
    prefixed_branches: Option<u64>,
    entry_parser: EntryParser,
    frame_parser: FrameParser,
}

impl State {
    #[inline]
    fn start_sample(&mut self) {
        self.first_line = None;
        self.sample.count = 1;
        self.sample.pid = None;
        self.sample.stack.clear();
        self.sample.branches.clear();
    }

    /// Ends a sample that has got no branch line.
    #[inline]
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

    fn take_blank_lines(&mut self, count: u64, report: &mut Report) {
        if count > 0 {
            self.line_number += count;
            self.named_frame = None;
            self.abandon_sample(DropReason::NoBranches, report);
        }
    }

    /// Takes the empty lines and perf's own frames that `text` starts with, and gives the rest.
    fn take_plain_lines<'a>(&mut self, mut text: &'a [u8], report: &mut Report) -> &'a [u8] {
        while let [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] = text {
            self.take_blank_lines(1, report);
            text = rest;
        }
        while let Some((address, rest)) = self.frame_parser.parse(text) {
            self.line_number += 1;
            self.add_frame(address, report);
            text = rest;
        }
        text
    }

    #[inline]
    fn add_frame(&mut self, address: u64, report: &mut Report) {
        if self.kind == Some(Kind::BranchOnly) && !self.sample.stack.is_empty() {
            self.abandon_sample(DropReason::NoBranches, report);
        }
        self.first_line.get_or_insert(self.line_number);
        if self.sample.stack.len() <= MAX_FRAMES {
            self.sample.stack.push(address);
        }
    }

    /// Takes the line in the first `length` bytes of `buffer`.
    #[inline]
    fn take_line(
        &mut self,
        buffer: &[u8],
        length: usize,
        report: &mut Report,
    ) -> Result<Option<Event>, TraceError> {
        let text = &buffer[..length];
        self.line_number += 1;
        if self.line_number == 1 && text.starts_with(b"PERFILE2") {
            return Err(TraceError::PerfData);
        }
        if text.len() > MAX_LINE_BYTES {
            return Err(TraceError::LineTooLong(self.line_number));
        }
        // Files that were joined have a mark each.
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let may_be_cut = !text.last().is_some_and(u8::is_ascii_whitespace);
        let line = Line::parse(text);
        if self.kind.is_none() {
            self.refuse_extra_fields(text, &line)?;
        }
        match line {
            Line::Branches { entries, .. } if may_be_cut && entries::is_cut_short(entries) => {
                self.kind.get_or_insert(Kind::BranchOnly);
                self.first_line.get_or_insert(self.line_number);
            }
            Line::Branches { prefix, entries } => {
                // The parser is quicker with some bytes to spare.
                let text = &buffer[length - entries.len()..];
                return Ok(self.finish_sample(prefix, text, entries.len(), report));
            }
            Line::Address { pid, address } => {
                self.add_frame(address, report);
                self.sample.pid = pid.or(self.sample.pid);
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
                return Ok(Some(Event::Mapping(mapping)));
            }
            // The start of a branch line, as far as anyone can tell.
            Line::Blank | Line::Other
                if self.first_line.is_some() && !matches!(text, [.., b'\n' | b'\r']) => {}
            Line::Blank => self.abandon_sample(DropReason::NoBranches, report),
            Line::Other => {
                self.abandon_sample(DropReason::NoBranches, report);
                report.other_lines.add(self.line_number);
            }
        }
        Ok(None)
    }

    /// perf prints all samples alike, so the first one tells. Later on, such a line is only noise.
    ///
    /// With `sym`, perf also adds frames for inlined functions, which cannot always be told from real ones.
    #[cold]
    fn refuse_extra_fields(&mut self, text: &[u8], line: &Line<'_>) -> Result<(), TraceError> {
        let refused = match (fields::extra(text, line), line) {
            (Some(Extra::InBranches), _) => self.named_frame.or(Some(self.line_number)),
            (Some(Extra::InFrame), _) => {
                self.named_frame.get_or_insert(self.line_number);
                None
            }
            (Some(Extra::BeforeBranches), _) => {
                self.prefixed_branches.get_or_insert(self.line_number);
                None
            }
            (None, Line::Branches { .. }) => self.named_frame,
            (None, Line::Blank | Line::Mapping(_)) => {
                self.named_frame = None;
                None
            }
            (None, _) => None,
        };
        refused.map_or(Ok(()), |line| Err(TraceError::ExtraFields(line)))
    }

    /// At the end of the trace. One whose branches could not be read need not be recorded again.
    fn check_has_branches(&self) -> Result<(), TraceError> {
        match (self.kind, self.prefixed_branches) {
            (Some(_), _) => Ok(()),
            (None, Some(line)) => Err(TraceError::ExtraFields(line)),
            (None, None) => Err(TraceError::NoBranchRecords),
        }
    }

    fn finish_sample(
        &mut self,
        prefix: [Option<&[u8]>; 2],
        entries: &[u8],
        entries_length: usize,
        report: &mut Report,
    ) -> Option<Event> {
        // After a stack, a branch line has no address of its own, though it may have the stack's pid.
        let has_address = || match prefix {
            [Some(word), None] => self.sample.pid.is_none() || line::pid(word) != self.sample.pid,
            [_, address] => address.is_some(),
        };
        let has_stack = !self.sample.stack.is_empty();
        let kind = match self.kind {
            Some(kind) => kind,
            None if has_stack && !has_address() => Kind::Hybrid,
            None => Kind::BranchOnly,
        };
        self.kind = Some(kind);
        if kind == Kind::BranchOnly && has_stack {
            self.abandon_sample(DropReason::NoBranches, report);
        }
        if let [Some(pid), Some(_)] = prefix {
            self.sample.pid = line::pid(pid);
        }

        let first_line = *self.first_line.get_or_insert(self.line_number);
        if !self
            .entry_parser
            .parse(entries, entries_length, &mut self.sample.branches)
        {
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
