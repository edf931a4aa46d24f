//! Telling the forms of a profile apart.

use bytespec::prelude::*;
use bytespec_formats::memprof::RawHeapProfileView;
use bytespec_formats::profdata::IndexedProfileView;
use bytespec_formats::profraw::{FormatWord, RawHeaderView};
use bytespec_sampleprof::ProfileFile;

use crate::correlate::Binary;
use crate::error::{Error, ErrorKind};
use crate::profile::{Flags, Profile};
use crate::{heap, indexed, raw, text};

impl Profile {
    /// Reads a raw, indexed or text profile. No bytes at all are an empty profile.
    ///
    /// `binaries` are only needed for a correlated profile. A raw heap profile needs a
    /// [`Merger`](crate::Merger) that has its program.
    pub fn read(bytes: &[u8], binaries: &[Binary]) -> Result<Self, Error> {
        match Form::of(bytes)? {
            Form::Raw => raw::read(bytes, binaries),
            Form::Indexed => indexed::read(bytes),
            Form::RawHeap => heap::read_raw(bytes, &[]),
            Form::Text => text::read(bytes).map_err(|error| other_kind(bytes).unwrap_or(error)),
            Form::Empty => Ok(Self::default()),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Raw,
    RawHeap,
    Indexed,
    Text,
    Empty,
}

const MAGIC_SIZE: usize = 8;

impl Form {
    pub(crate) fn of(bytes: &[u8]) -> Result<Self, Error> {
        let start = &bytes[..bytes.len().min(MAGIC_SIZE)];
        // Given only a magic, the reader that it belongs to asks for more, and the others object.
        let accepts = |error: Option<bytespec::Error>| {
            error.is_some_and(|error| error.kind() == bytespec::ErrorKind::Truncated)
        };
        if bytes.is_empty() {
            Ok(Self::Empty)
        } else if looks_like_text(start) {
            Ok(Self::Text)
        } else if accepts(RawHeaderView::from_bytes(start).err()) {
            Ok(Self::Raw)
        } else if accepts(IndexedProfileView::from_bytes(start).err()) {
            Ok(Self::Indexed)
        } else if accepts(RawHeapProfileView::from_bytes(start).err()) {
            Ok(Self::RawHeap)
        } else {
            let found = start.escape_ascii();
            let problem =
                format_args!("not a raw, indexed or text profile: it starts with \"{found}\"");
            Err(other_kind(bytes).unwrap_or_else(|| Error::corrupt("magic", 0, problem)))
        }
    }
}

/// Names a file that is not damaged, but is another of the compilers' profiles.
fn other_kind(bytes: &[u8]) -> Option<Error> {
    let kind = if [b"adcg", b"gcda", b"oncg", b"gcno"]
        .iter()
        .any(|magic| bytes.starts_with(*magic))
    {
        "the gcov format, in which GCC keeps its profiles"
    } else if bytes.starts_with(b"CTXP") {
        "a contextual profile, which is for llvm-ctxprof-util"
    } else if ProfileFile::is_sample_profile(bytes) {
        "a sample profile, which needs --sample"
    } else if text::is_yaml(bytes) {
        "a heap profile as YAML"
    } else {
        return None;
    };
    Some(Error::new(ErrorKind::Unsupported, kind))
}

pub(crate) fn looks_like_text(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(MAGIC_SIZE)];
    // The last character may be cut short.
    let is_utf8 = str::from_utf8(start)
        .err()
        .is_none_or(|error| error.error_len().is_none());
    is_utf8
        && start
            .iter()
            .all(|byte| byte.is_ascii_whitespace() || !byte.is_ascii_control())
}

/// Says in plain words which way an unknown version is off.
pub(crate) fn explain_version(error: bytespec::Error) -> Error {
    let field = error.path().rsplit('.').next().unwrap_or_default();
    let version = error.found().parse::<u64>().ok();
    let version = version.filter(|_| error.kind() == bytespec::ErrorKind::Unsupported);
    let note = match (field, version) {
        ("format" | "version" | "first_word", Some(0)) => "no release has this version",
        // Only the raw format has such versions that are not read.
        ("format", Some(1..=6)) => "the version is too old for this tool",
        ("format" | "version" | "first_word", Some(_)) => "the version is too new for this tool",
        _ => return error.into(),
    };
    Error::from(error).with_note(note)
}

impl Flags {
    pub(crate) fn from_word(word: FormatWord) -> Self {
        Self {
            ir_level: word.ir_level(),
            front_end_only: false,
            context_sensitive: word.context_sensitive(),
            entry_first: word.entry_first(),
            loop_entries: word.loop_entries(),
            byte_counters: word.byte_counters(),
            entries_only: word.entries_only(),
            temporal: word.temporal(),
        }
    }

    pub(crate) fn to_word(self) -> FormatWord {
        FormatWord::default()
            .with_ir_level(self.ir_level)
            .with_context_sensitive(self.context_sensitive)
            .with_entry_first(self.entry_first)
            .with_loop_entries(self.loop_entries)
            .with_byte_counters(self.byte_counters)
            .with_entries_only(self.entries_only)
            .with_temporal(self.temporal)
    }
}
