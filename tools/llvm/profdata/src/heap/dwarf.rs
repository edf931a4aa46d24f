//! The frames that DWARF gives for an address.

use bytespec_debuginfo::{DebugInfo, without_suffixes};
use foldhash::HashMap;

use super::model::{Frame, Stack};
use crate::error::Error;
use crate::name::md5;

/// The sources of the functions with which the runtime replaces `malloc` and its like.
const RUNTIME_FILES: [&[u8]; 3] = [
    b"memprof_interceptors.cpp",
    b"memprof_malloc_linux.cpp",
    b"memprof_new_delete.cpp",
];

/// A function does not have these yet when a compiler looks for its record.
const LATE_SUFFIXES: [&str; 2] = [".llvm.", ".part."];

/// From the innermost. There are none in the runtime, or where nothing is described.
pub(super) fn frames(
    info: &DebugInfo<'_>,
    address: u64,
    names: &mut HashMap<u64, String>,
) -> Result<Option<Stack>, Error> {
    let Some(place) = info.place(address)? else {
        return Ok(None);
    };
    if info
        .file_name(place)
        .is_some_and(|file| RUNTIME_FILES.contains(&file))
    {
        return Ok(None);
    }
    let mut frames = Vec::new();
    let mut next = Some((place.scope, place.position));
    while let Some((scope, position)) = next {
        let frame = info.frame(scope)?;
        if frames.is_empty() && frame.name.is_none() {
            return Ok(None);
        }
        let name = without_suffixes(frame.name.unwrap_or(b"<invalid>"), &LATE_SUFFIXES);
        let function = md5(name);
        let text = || String::from_utf8_lossy(name).into_owned();
        names.entry(function).or_insert_with(text);
        frames.push(Frame {
            function,
            // It wraps in the compiler too, which looks for the same number.
            line_offset: position.line.wrapping_sub(frame.first_line),
            column: position.column,
            is_inline: frame.caller.is_some(),
        });
        next = frame.caller;
    }
    Ok(Some(frames.into()))
}
