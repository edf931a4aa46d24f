//! The laws of `dump --json` and `encode`.

use std::fmt::Display;

use bytespec::ErrorKind;
use bytespec_front::ir::ValueType;

use super::verdict::{Verdict, same};
use crate::format::Format;
use crate::json::{Document, Dump};

/// Checks, on any bytes, that their dump is valid JSON, and that one which has no error gives back their
/// value and every byte. It does so for a strict and for a lenient reading. The dump of the value's
/// canonical form must have no spelling.
///
/// # Errors
///
/// Describes the first law that fails.
pub fn lossless(format: &Format, bytes: &[u8]) -> Verdict {
    let with = |is_lenient| Format {
        is_lenient,
        ..format.clone()
    };
    if !round_trip(&with(false), bytes)? {
        return round_trip(&with(true), bytes).map(drop);
    }
    let Ok(canonical) = format.read(bytes).and_then(|value| format.write(&value)) else {
        return Ok(());
    };
    // A part that is kept as bytes has no canonical form.
    let tape = format
        .read_lossless(&canonical)
        .ok()
        .filter(|tape| tape.flaws().is_empty());
    same(
        "what a rewrite of canonical bytes changes",
        &Vec::new(),
        &tape.map(|tape| tape.changes()).unwrap_or_default(),
    )
}

/// Says whether the bytes are accepted.
fn round_trip(format: &Format, bytes: &[u8]) -> Result<bool, String> {
    let mut json = Vec::new();
    let dumped = Dump::new(format).write(bytes, &mut json).map(drop);
    let in_json = |error: &dyn Display| format!("{error} in {}", String::from_utf8_lossy(&json));
    serde_json::from_slice::<serde::de::IgnoredAny>(&json).map_err(|error| in_json(&error))?;
    // Unlike validation, a dump pays for memory.
    if !dumped
        .as_ref()
        .is_err_and(|error| error.kind() == ErrorKind::Limit)
    {
        same("the error of the dump", &format.validate(bytes), &dumped)?;
    }
    let (Ok(()), Ok(value)) = (dumped, format.read(bytes)) else {
        return Ok(false);
    };
    let document = Document::parse(&json).map_err(|error| in_json(&error))?;
    let again = format
        .spec
        .format(&document.options())
        .map_err(|error| in_json(&error))?;
    let loaded = document.value(&again).map_err(|error| in_json(&error))?;
    // A lenient dump keeps a part as bytes if a pinned field in it does not read, and a value never follows that.
    let mut fields = (format.spec.ir().structs.iter()).flat_map(|item| item.fields());
    if !(format.is_lenient && fields.any(|(_, field)| field.is_only_viewed())) {
        same("the value from JSON", &value, &loaded)?;
    }
    // A struct that is given a pool cannot be written on its own.
    let item = format.declaration();
    if item
        .params
        .iter()
        .all(|&param| item[param].ty != ValueType::Pool)
    {
        let encoded = document.encode(&again).map_err(|error| in_json(&error))?;
        same(
            "the bytes from JSON",
            &hex::encode(bytes),
            &hex::encode(encoded),
        )
        .map_err(|error| in_json(&error))?;
    }
    Ok(true)
}
