//! Signs that `perf script` printed names as well as addresses.

use super::line::{Line, address, is_entry, pid};
use super::text::{leading_hex, split_word};

/// perf pads an address to this width, and a pid to less.
const ADDRESS_WIDTH: usize = 16;

/// No code is in the first page, so a shorter number is more likely a word, such as `a`.
const MIN_DIGITS: usize = 4;

/// Where a line has a symbol or a file name.
#[derive(Debug, Clone, Copy)]
pub(super) enum Extra {
    /// As in `4005dc main (/bin/walk)`. Noise can look so too, so it counts only if branches follow.
    InFrame,
    /// As in `4005dc main 0x4005c8/0x4005dc` or `0x4005c8(/bin/walk)/0x4005dc(/bin/walk)`.
    InBranches,
    /// As in `walk 7 1.5: cycles: 4005dc main 0x4005c8/0x4005dc`. A banner can look so too, so it counts
    /// only if the trace has no other branches.
    BeforeBranches,
}

/// `line` is what `text` would be taken for.
pub(super) fn extra(text: &[u8], line: &Line<'_>) -> Option<Extra> {
    let (first, rest) = split_word(text.trim_ascii_start());
    let indent = text.len() - text.trim_ascii_start().len();
    // A symbol such as `add` is a number too, and the address before it can pass for a pid.
    let is_padded_address = indent + first.len() >= ADDRESS_WIDTH && !first.contains(&b'/');
    match line {
        Line::Address { pid: Some(_), .. } if is_padded_address => Some(Extra::InFrame),
        Line::Branches { prefix, entries } => {
            let source = entries.strip_prefix(b"0x").and_then(leading_hex);
            let names_file = source.is_some_and(|(_, rest)| rest.starts_with(b"("));
            (names_file || is_padded_address && prefix[1].is_some()).then_some(Extra::InBranches)
        }
        Line::Other if !rest.is_empty() => {
            let has_entries = rest.split(u8::is_ascii_whitespace).any(is_entry);
            let is_address = address(first).is_some();
            if has_entries && (is_address || pid(first).is_some()) {
                Some(Extra::InBranches)
            } else if has_entries {
                Some(Extra::BeforeBranches)
            } else {
                (is_address && (is_padded_address || indent > 0 && first.len() >= MIN_DIGITS))
                    .then_some(Extra::InFrame)
            }
        }
        _ => None,
    }
}
