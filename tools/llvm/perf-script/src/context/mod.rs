//! Counters for each chain of calls.

mod batch;
mod naming;
mod recursion;
mod stacks;
mod unwinder;

use std::fmt;
use std::io::BufRead;

use crate::binary::Binary;
use crate::counters::{Adder, Counters};
use crate::error::ProfileError;
use crate::reader::{Options, Reader};
use crate::report::Report;
use unwinder::{Context, Unwinder};

/// The counters of one binary, for each chain of calls. They print as llvm-profgen's unsymbolized profile.
#[derive(Debug, Clone, Default)]
pub struct Contexts {
    /// The text of each frame.
    frames: Vec<String>,
    contexts: Vec<Context>,
    flat: Option<Counters>,
}

impl Contexts {
    /// Adds up a whole trace, and tells what was left out. A count stops at `u64::MAX`. Memory grows with the
    /// number of different contexts, not with that of samples.
    pub fn collect(
        trace: impl BufRead,
        binary: &Binary,
        options: Options,
    ) -> Result<(Self, Report), ProfileError> {
        let mut reader = Reader::with_options(trace, Some(binary), options);
        let (mut unwinder, mut adder) = (Unwinder::new(binary)?, Adder::new(binary));
        while let Some((sample, placement)) = reader.next_placed()? {
            if sample.stack.is_empty() {
                adder.add(sample, placement.bias());
            } else {
                unwinder.add(sample, placement.bias())?;
            }
        }
        let (frames, contexts) = unwinder.finish()?;
        let flat = (!reader.is_hybrid()).then(|| adder.finish());
        Ok((
            Self {
                frames,
                contexts,
                flat,
            },
            reader.report().clone(),
        ))
    }

    /// The frames of each context, outermost first, and its counters, in the order in which they are printed.
    ///
    /// A frame is a call, such as `main:3`, and the last is the function that ran. With pseudo probes, each is
    /// the offset of a call, such as `0x1cf`.
    pub fn iter(&self) -> impl Iterator<Item = (impl Iterator<Item = &str>, &Counters)> {
        self.contexts.iter().map(|context| {
            let frames = context.frames.iter();
            (
                frames.map(|&frame| &self.frames[frame as usize][..]),
                &context.counters,
            )
        })
    }

    /// If the trace has no call stacks, there are no contexts, and these counters are printed in their place.
    pub fn flat(&self) -> Option<&Counters> {
        self.flat.as_ref()
    }
}

impl fmt::Display for Contexts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(flat) = &self.flat {
            return flat.fmt(f);
        }
        // Small pieces are quicker to put in a string than in a stream.
        let mut text = String::new();
        for (frames, counters) in self.iter() {
            text.clear();
            text.push('[');
            text.extend(frames.flat_map(|frame| [" @ ", frame]).skip(1));
            text.push_str("]\n");
            counters.write(&mut text, "  ")?;
            f.write_str(&text)?;
        }
        Ok(())
    }
}
