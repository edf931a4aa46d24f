//! A heap profile for people to read, in the words of `llvm-profdata show --memory`.

mod indexed;
mod raw;
mod yaml;

use std::io::{self, Write};

use bytespec::prelude::*;
use bytespec_formats::profdata::{HeapSectionBodyView, HeapSummary, IndexedProfileView};

use super::model::HeapProfile;
use super::raw::{Process, Symbolized};
use super::symbols::ProfiledBinary;
use crate::error::{Error, ErrorKind, explain_version};
use crate::form::Form;
use crate::lines::is_yaml;

/// All that a file says about the heap, ready to be printed.
pub struct HeapReport(Content);

enum Content {
    Indexed(HeapProfile, HeapSummary),
    Symbolized(Process, Symbolized),
    Addresses(Vec<Process>),
}

impl HeapReport {
    /// Reads an indexed profile or a raw heap profile. With no binaries, a raw one keeps its addresses.
    pub fn read(bytes: &[u8], binaries: &[ProfiledBinary]) -> Result<Self, Error> {
        Ok(Self(match Form::of(bytes)? {
            Form::RawHeap if binaries.is_empty() => Content::Addresses(Process::read_each(bytes)?),
            Form::RawHeap => {
                let process = Process::read(bytes)?;
                let symbolized = process.symbolize(binaries)?;
                Content::Symbolized(process, symbolized)
            }
            Form::Indexed => read_indexed(bytes)?,
            Form::Text if is_yaml(bytes) => {
                return Err(Error::new(ErrorKind::Unsupported, "a heap profile as YAML"));
            }
            _ => return Err(no_heap()),
        }))
    }

    /// Prints it as LLVM 22 does.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        let out: &mut dyn Write = &mut out;
        match &self.0 {
            Content::Indexed(profile, summary) => {
                write_summary(out, summary)?;
                indexed::write(out, profile)
            }
            Content::Symbolized(process, symbolized) => {
                write_summary(out, &symbolized.profile.summary())?;
                raw::write_symbolized(out, process, symbolized)
            }
            Content::Addresses(processes) => processes
                .iter()
                .try_for_each(|process| raw::write_addresses(out, process)),
        }
    }
}

fn read_indexed(bytes: &[u8]) -> Result<Content, Error> {
    let file = IndexedProfileView::from_bytes(bytes).map_err(explain_version)?;
    let section = file.heap().ok_or_else(no_heap)?;
    let profile = HeapProfile::from_section(section)?;
    let stored = match section.body() {
        HeapSectionBodyView::Arrays(body) => body.summary(),
        _ => None,
    };
    let summary = stored.map_or_else(|| Ok(profile.summary()), |view| view.to_value())?;
    Ok(Content::Indexed(profile, summary))
}

fn no_heap() -> Error {
    Error::new(ErrorKind::Unsupported, "it has no heap profile")
}

fn write_summary(out: &mut dyn Write, summary: &HeapSummary) -> io::Result<()> {
    writeln!(out, "---\n# MemProfSummary:")?;
    [
        ("Total contexts", summary.contexts),
        ("Total cold contexts", summary.cold_contexts),
        ("Total hot contexts", summary.hot_contexts),
        ("Maximum cold context total size", summary.max_cold_size),
        ("Maximum warm context total size", summary.max_warm_size),
        ("Maximum hot context total size", summary.max_hot_size),
    ]
    .iter()
    .try_for_each(|(label, value)| writeln!(out, "#   {label}: {value}"))
}
