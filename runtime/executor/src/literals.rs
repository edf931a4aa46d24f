//! Numbers, strings and variants from their text in JSON, for a document and for a parameter.

use std::borrow::Cow;

use bytespec_front::ir::{self, Interval};

use crate::bits::run_bounds;
use crate::usage::{excerpt, hint};

#[cold]
pub(crate) fn mismatch(expected: impl std::fmt::Display, json: &str) -> String {
    match json.as_bytes().first() {
        Some(b'{') => format!("expected {expected}, found an object"),
        Some(b'[') => format!("expected {expected}, found an array"),
        _ => format!("expected {expected}, found {}", excerpt(json)),
    }
}

pub(crate) fn parse_run(run: &ir::BitRun, json: &str) -> Result<i128, String> {
    if let Some(declaration) = &run.declaration {
        let (number, Interval { min, max }) = (variant(declaration, json)?, run_bounds(run));
        let fits = (min..=max).contains(&number).then_some(number);
        return fits.ok_or_else(|| mismatch(format_args!("a value from {min} to {max}"), json));
    }
    if run.width == 1 && !run.is_signed {
        return flag(json);
    }
    integer(json, run_bounds(run))
}

pub(crate) fn flag(json: &str) -> Result<i128, String> {
    json.parse::<bool>()
        .map(i128::from)
        .map_err(|_| mismatch("true or false", json))
}

#[inline]
pub(crate) fn integer(json: &str, Interval { min, max }: Interval) -> Result<i128, String> {
    // Nearly all fit in 64 bits, which are much quicker to work out.
    let number = json
        .parse::<u64>()
        .map(i128::from)
        .or_else(|_| json.parse());
    let number = number.ok().filter(|number| (min..=max).contains(number));
    number.ok_or_else(|| mismatch(format_args!("an integer from {min} to {max}"), json))
}

pub(crate) fn wide(json: &str) -> Result<u128, String> {
    json.parse()
        .map_err(|_| mismatch(format_args!("an integer from 0 to {}", u128::MAX), json))
}

/// `json` is known to be one valid value.
pub(crate) fn string<'j>(json: &'j str, expected: &str) -> Result<Cow<'j, str>, String> {
    match json
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        Some(text) if !text.contains('\\') => Some(text.into()),
        Some(_) => serde_json::from_str::<String>(json).ok().map(Cow::Owned),
        None => None,
    }
    .ok_or_else(|| mismatch(expected, json))
}

pub(crate) fn bytes(json: &str) -> Result<Vec<u8>, String> {
    const EXPECTED: &str = "a string of hex digits, two for each byte";
    hex::decode(&*string(json, EXPECTED)?).map_err(|error| match error {
        hex::FromHexError::InvalidHexCharacter { index, .. } => {
            format!("expected {EXPECTED}, found another character at position {index}")
        }
        _ => format!("expected {EXPECTED}, found an odd number of characters"),
    })
}

pub(crate) fn variant(declaration: &ir::Enum, json: &str) -> Result<i128, String> {
    let Some(Ok(name)) = json.starts_with('"').then(|| string(json, "")) else {
        let number = integer(json, declaration.repr.bounds());
        return number.map_err(|_| {
            mismatch(
                format_args!("a variant of `{}`", declaration.name.text),
                json,
            )
        });
    };
    let variants = declaration.variants.iter();
    let found = variants.clone().find(|variant| variant.name.text == name);
    let spelt = || {
        let size = usize::from(declaration.repr.bytes);
        let bytes = bytes(json).ok()?;
        let number = bytes
            .iter()
            .fold(0, |sum, &byte| sum << 8 | i128::from(byte));
        (declaration.is_byte_string && bytes.len() == size).then_some(number)
    };
    found
        .map(|variant| variant.value)
        .or_else(spelt)
        .ok_or_else(|| {
            let hint = hint(&name, variants.map(|variant| variant.name.text.as_str()));
            format!(
                "`{}` has no variant `{}`; {hint}",
                declaration.name.text,
                excerpt(&name)
            )
        })
}
