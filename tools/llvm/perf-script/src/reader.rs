//! Keeps or drops each whole sample.

use std::io::BufRead;

use crate::binary::Binary;
use crate::report::{DropReason, Report};
use crate::sample::Sample;
use crate::space::{AddressSpaces, Placement};
use crate::trace::{Event, Parser, TraceError};

/// Which samples to drop, besides the broken ones.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Options {
    /// Drop a sample whose top frame is external, as LLVM 13 did. Later versions keep its branches.
    pub drop_external_top: bool,
}

/// Streams the samples of a hybrid or branch-only trace. Its memory does not grow with their number.
#[derive(Debug)]
pub struct Reader<'a, R> {
    parser: Parser<R>,
    spaces: AddressSpaces<'a>,
    options: Options,
    report: Report,
}

impl<'a, R: BufRead> Reader<'a, R> {
    /// Gives every sample that is whole.
    pub fn new(trace: R) -> Self {
        Self::with_options(trace, None, Options::default())
    }

    /// With a `binary`, an address is external unless one of its instructions starts there, and the
    /// samples that llvm-profgen leaves out are dropped. Without one, an address is external outside
    /// the first executable mapping of a process.
    pub fn with_options(trace: R, binary: Option<&'a Binary>, options: Options) -> Self {
        Self {
            parser: Parser::new(trace),
            spaces: AddressSpaces::new(binary),
            options,
            report: Report::default(),
        }
    }

    /// The next sample that is kept, or `None` at the end of the trace.
    pub fn next_sample(&mut self) -> Result<Option<&Sample>, TraceError> {
        Ok(self.next_placed()?.map(|(sample, _)| sample))
    }

    /// What has been kept and skipped so far.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Whether the samples so far have call stacks.
    pub(crate) fn is_hybrid(&self) -> bool {
        self.parser.is_hybrid()
    }

    pub(crate) fn next_placed(&mut self) -> Result<Option<(&Sample, Placement<'a>)>, TraceError> {
        loop {
            match self.parser.next_event(&mut self.report)? {
                None => return Ok(None),
                Some(Event::Mapping(mapping)) => self.spaces.add(&mapping),
                Some(Event::Sample(line)) => {
                    if !self.spaces.is_mapped() {
                        self.report.unmapped.add(line);
                    }
                    let placement = self.spaces.placement(self.parser.sample().pid);
                    match self.reason_to_drop(placement) {
                        Some(reason) => self.report.drop_sample(reason, line),
                        None => {
                            self.report.kept += 1;
                            return Ok(Some((self.parser.sample(), placement)));
                        }
                    }
                }
            }
        }
    }

    fn reason_to_drop(&self, placement: Placement<'_>) -> Option<DropReason> {
        let sample = self.parser.sample();
        let top = sample.stack.first().copied();
        let is_external = |address| placement.is_external(address);
        if self.options.drop_external_top && top.is_some_and(is_external) {
            return Some(DropReason::ExternalTop);
        }
        let Placement::Binary { binary, bias } = placement else {
            return None;
        };
        if top.is_some_and(|top| binary.code().is_frame_edge(top.wrapping_sub(bias))) {
            return Some(DropReason::PrologueOrEpilogue);
        }
        let mut branches = sample.branches.iter();
        branches
            .all(|branch| is_external(branch.from) && is_external(branch.to))
            .then_some(DropReason::AllExternal)
    }
}
