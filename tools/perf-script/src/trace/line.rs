//! What one line is, whatever its neighbours are.

use super::Mapping;
use super::text::{decimal, hex, leading_hex, skip_build_id, split_word};
use crate::Branch;

/// perf pads a pid to this width at most, and a frame to more.
const PID_WIDTH: usize = 7;

#[derive(Debug)]
pub(super) enum Line<'a> {
    Blank,
    /// The weight of the next sample.
    Count(u64),
    /// The process of the stack below.
    Pid(u32),
    /// A frame, or in a branch-only trace a sample without branches.
    Address {
        pid: Option<u32>,
        address: u64,
    },
    Branches {
        /// The pid and the sampled address, either of which may be missing.
        prefix: [Option<&'a [u8]>; 2],
        entries: &'a [u8],
    },
    Mapping(Mapping),
    Other,
}

impl<'a> Line<'a> {
    pub(super) fn parse(line: &'a [u8]) -> Self {
        Self::parse_sample_part(line)
            .or_else(|| Mapping::parse(line).map(Self::Mapping))
            .unwrap_or(Self::Other)
    }

    fn parse_sample_part(line: &'a [u8]) -> Option<Self> {
        let text = line.trim_ascii();
        if text.is_empty() {
            return Some(Self::Blank);
        }
        let branches = |prefix, entries| Some(Self::Branches { prefix, entries });
        let (first, after_first) = split_word(text);
        if is_entry(first) {
            return branches([None, None], text);
        }
        if after_first.is_empty() {
            return Self::parse_lone_word(line, first);
        }
        let (second, after_second) = split_word(after_first);
        if is_entry(second) && (address(first).is_some() || pid(first).is_some()) {
            return branches([Some(first), None], after_first);
        }
        let (pid, address) = (Some(pid(first)?), address(second)?);
        if after_second.is_empty() {
            Some(Self::Address { pid, address })
        } else if is_entry(split_word(after_second).0) {
            branches([Some(first), Some(second)], after_second)
        } else {
            None
        }
    }

    /// Only the white space tells a count, a pid and a frame apart.
    fn parse_lone_word(line: &[u8], word: &[u8]) -> Option<Self> {
        let indented = line.first().is_some_and(u8::is_ascii_whitespace);
        let width = line.trim_ascii_end().len();
        let padded_as_pid = line[width..].starts_with(b" ")
            && !line.starts_with(b"\t")
            && (width == PID_WIDTH || indented && width < PID_WIDTH);
        if (padded_as_pid || word.contains(&b'/'))
            && let Some(pid) = pid(word)
        {
            Some(Self::Pid(pid))
        } else if indented {
            address(word).map(|address| Self::Address { pid: None, address })
        } else {
            decimal(word).map(Self::Count)
        }
    }
}

/// `pid` or `pid/tid`.
pub(super) fn pid(word: &[u8]) -> Option<u32> {
    match memchr::memchr(b'/', word) {
        Some(slash) => decimal::<u32>(&word[slash + 1..]).and(decimal(&word[..slash])),
        None => decimal(word),
    }
}

fn address(word: &[u8]) -> Option<u64> {
    hex(word).or_else(|| hex(skip_build_id(word)))
}

/// Whether `word` is meant as a branch entry, well-formed or not.
fn is_entry(word: &[u8]) -> bool {
    memchr::memchr(b'/', word).is_some_and(|slash| {
        [word, &word[slash + 1..]]
            .iter()
            .any(|address| skip_build_id(address).starts_with(b"0x"))
    })
}

/// Appends `entries` to `branches`, and tells whether all were well-formed. A bad one ends the line.
pub(super) fn parse_entries(mut entries: &[u8], branches: &mut Vec<Branch>) -> bool {
    while !entries.is_empty() {
        let Some((branch, rest)) = leading_entry(entries) else {
            return false;
        };
        branches.push(branch);
        entries = rest;
    }
    true
}

#[inline]
fn leading_entry(text: &[u8]) -> Option<(Branch, &[u8])> {
    let (from, rest) = leading_address(text)?;
    let (to, rest) = leading_address(rest.strip_prefix(b"/")?)?;
    let (flags, rest) = split_word(rest);
    matches!(flags, [] | [b'/', ..]).then_some((Branch { from, to }, rest))
}

#[inline]
fn leading_address(text: &[u8]) -> Option<(u64, &[u8])> {
    let digits = text.strip_prefix(b"0x");
    leading_hex(digits.or_else(|| skip_build_id(text).strip_prefix(b"0x"))?)
}

/// Whether the last of `entries`, which no line break follows, has lost its end.
///
/// It has if it is malformed or has fewer fields than the one before it. Where entries end with their
/// target, the only sign is a target that is shorter than every other address of the line.
pub(super) fn is_cut_short(entries: &[u8]) -> bool {
    let slashes = |entry: &[u8]| memchr::memchr_iter(b'/', entry).count();
    let mut words = entries
        .rsplit(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty());
    let Some(last) = words.next() else {
        return false;
    };
    let Some((branch, _)) = leading_entry(last) else {
        return true;
    };
    let digits = |address: u64| address.checked_ilog(16);
    let has_shortest_target = digits(branch.to) < digits(branch.from)
        && words
            .clone()
            .filter_map(leading_entry)
            .all(|(other, _)| digits(branch.to) < digits(other.from.min(other.to)));
    words
        .next()
        .is_some_and(|word| slashes(last) < slashes(word))
        || slashes(last) == 1 && has_shortest_target
}
