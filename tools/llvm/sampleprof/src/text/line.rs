//! The grammar of one line.

use std::str::FromStr;

use crate::name::{Context, Frame, Location, Name};

pub(super) const CHECKSUM: &str = "!CFGChecksum:";
pub(super) const ATTRIBUTES: &str = "!Attributes:";
pub(super) const FLAT: &str = "!Flat";
pub(super) const VTABLES: &str = "vtables ";

/// The line that starts a function.
pub(super) struct Heading<'a> {
    pub(super) name: &'a [u8],
    pub(super) total: u64,
    pub(super) head: u64,
}

/// An indented line.
pub(super) enum Entry<'a> {
    Line(Location, u64, Vec<(&'a [u8], u64)>),
    VTables(Location, Vec<(&'a [u8], u64)>),
    Inlinee(Location, &'a [u8], u64),
    Checksum(u64),
    Attributes(u32),
    Flat,
}

impl<'a> Heading<'a> {
    pub(super) fn parse(line: &'a [u8]) -> Option<Self> {
        let (rest, head) = counted(line)?;
        let (name, total) = counted(rest)?;
        Some(Self { name, total, head })
    }
}

impl<'a> Entry<'a> {
    /// Parses a line without its indentation.
    pub(super) fn parse(line: &'a [u8]) -> Option<Self> {
        if let Some(checksum) = line.strip_prefix(CHECKSUM.as_bytes()) {
            return number(checksum.trim_ascii()).map(Self::Checksum);
        } else if let Some(attributes) = line.strip_prefix(ATTRIBUTES.as_bytes()) {
            return number(attributes.trim_ascii()).map(Self::Attributes);
        } else if line == FLAT.as_bytes() {
            return Some(Self::Flat);
        }
        let (place, rest) = split_once(line, b": ")?;
        let (place, rest) = (location(place)?, rest.trim_ascii_start());
        if rest.first()?.is_ascii_digit() {
            let (count, calls) = split_once(rest, b" ").unwrap_or((rest, b""));
            Some(Self::Line(place, number(count)?, targets(calls)?))
        } else if let Some(vtables) = rest.strip_prefix(VTABLES.as_bytes()) {
            Some(Self::VTables(place, targets(vtables)?))
        } else {
            counted(rest).map(|(name, total)| Self::Inlinee(place, name, total))
        }
    }
}

/// Parses `[main:3 @ parse:1.2 @ next]`.
pub(super) fn context(text: &[u8], mut name: impl FnMut(&[u8]) -> Name) -> Option<Context> {
    let mut rest = text.strip_prefix(b"[")?.strip_suffix(b"]")?;
    let mut callers = Vec::new();
    while let Some((frame, later)) = split_once(rest, b" @ ") {
        let (caller, location) = located(frame)?;
        let name = name(caller);
        callers.push(Frame { name, location });
        rest = later;
    }
    Some(Context::new(callers, name(located(rest)?.0)))
}

/// Splits `name:1.2`, where the place is optional.
fn located(frame: &[u8]) -> Option<(&[u8], Location)> {
    let split = split_at_last_colon(frame).and_then(|(name, at)| Some((name, location(at)?)));
    let (name, location) = split.unwrap_or((frame, Location::default()));
    (!name.is_empty()).then_some((name, location))
}

/// Splits `a:1 b:2`. A name that is not mangled may have spaces and colons, so only a count ends one.
pub(super) fn targets(text: &[u8]) -> Option<Vec<(&[u8], u64)>> {
    let (mut targets, mut start, mut end) = (Vec::new(), 0, 0);
    for word in text.split(|&byte| byte == b' ') {
        end += word.len();
        if split_at_last_colon(word).is_some_and(|(_, count)| number::<u64>(count).is_some()) {
            targets.push(counted(text[start..end].trim_ascii_start())?);
            start = end;
        }
        end += 1;
    }
    text[start..].trim_ascii().is_empty().then_some(targets)
}

/// Splits `name:12`.
fn counted(text: &[u8]) -> Option<(&[u8], u64)> {
    let (name, count) = split_at_last_colon(text).filter(|(name, _)| !name.is_empty())?;
    Some((name, number(count)?))
}

fn location(text: &[u8]) -> Option<Location> {
    let (line, discriminator) = split_once(text, b".").unwrap_or((text, b"0"));
    Some(Location::new(number(line)?, number(discriminator)?))
}

fn number<T: FromStr>(text: &[u8]) -> Option<T> {
    text.first().filter(|first| first.is_ascii_digit())?;
    str::from_utf8(text).ok()?.parse().ok()
}

fn split_at_last_colon(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let colon = text.iter().rposition(|&byte| byte == b':')?;
    Some((&text[..colon], &text[colon + 1..]))
}

pub(super) fn split_once<'a>(text: &'a [u8], separator: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let start = (text.windows(separator.len())).position(|part| part == separator)?;
    Some((&text[..start], &text[start + separator.len()..]))
}
