//! What one line is, whatever its neighbours are.

use super::mapping::Mapping;
use super::text::{decimal, hex, skip_build_id, split_word};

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
        /// The rest of the line, with its line break.
        entries: &'a [u8],
    },
    Mapping(Box<Mapping>),
    Other,
}

impl<'a> Line<'a> {
    pub(super) fn parse(line: &'a [u8]) -> Self {
        Self::parse_sample_part(line)
            .or_else(|| Mapping::parse(line).map(|mapping| Self::Mapping(mapping.into())))
            .unwrap_or(Self::Other)
    }

    fn parse_sample_part(line: &'a [u8]) -> Option<Self> {
        let text = line.trim_ascii_start();
        if text.is_empty() {
            return Some(Self::Blank);
        }
        let branches = |prefix, entries| Some(Self::Branches { prefix, entries });
        if is_entry(text) {
            return branches([None, None], text);
        }
        let (first, after_first) = split_word(text);
        if after_first.is_empty() {
            return Self::parse_lone_word(line, first);
        }
        if is_entry(after_first) && (address(first).is_some() || pid(first).is_some()) {
            return branches([Some(first), None], after_first);
        }
        let (second, after_second) = split_word(after_first);
        let (pid, address) = (Some(pid(first)?), address(second)?);
        if after_second.is_empty() {
            Some(Self::Address { pid, address })
        } else if is_entry(after_second) {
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

pub(super) fn address(word: &[u8]) -> Option<u64> {
    hex(word).or_else(|| hex(skip_build_id(word)))
}

/// Whether the word that `text` starts with is meant as a branch entry, well-formed or not.
pub(super) fn is_entry(text: &[u8]) -> bool {
    let is_address =
        |text: &[u8]| text.starts_with(b"0x") || skip_build_id(text).starts_with(b"0x");
    let end = text
        .iter()
        .position(|&byte| byte == b'/' || byte.is_ascii_whitespace());
    end.and_then(|end| text[end..].strip_prefix(b"/"))
        .is_some_and(|target| is_address(text) || is_address(target))
}
