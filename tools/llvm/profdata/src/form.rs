//! Telling the forms of a profile apart.

use bytespec::prelude::*;
use bytespec_formats::memprof::RawHeapProfileView;
use bytespec_formats::profdata::IndexedProfileView;
use bytespec_formats::profraw::RawHeaderView;
use bytespec_sampleprof::ProfileFile;

use crate::error::{Error, ErrorKind};
use crate::lines::{MAGIC_SIZE, is_yaml, looks_like_text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Raw,
    RawHeap,
    Indexed,
    Text,
    Empty,
}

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
pub(crate) fn other_kind(bytes: &[u8]) -> Option<Error> {
    let kind = if [b"adcg", b"gcda", b"oncg", b"gcno"]
        .iter()
        .any(|magic| bytes.starts_with(*magic))
    {
        "the gcov format, in which GCC keeps its profiles"
    } else if bytes.starts_with(b"CTXP") {
        "a contextual profile, which is for llvm-ctxprof-util"
    } else if ProfileFile::is_sample_profile(bytes) {
        "a sample profile, which needs --sample"
    } else if is_yaml(bytes) {
        "a heap profile as YAML"
    } else {
        return None;
    };
    Some(Error::new(ErrorKind::Unsupported, kind))
}
