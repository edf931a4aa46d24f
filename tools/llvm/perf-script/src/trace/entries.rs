//! The entries of a branch line, where most of a trace's bytes are.

use super::memo::Memo;
use super::text::{leading_hex, skip_build_id, skip_word};
use crate::sample::Branch;

/// Room for `0xFROM/0xTO/` with two addresses of a process.
const KEY_BYTES: usize = 32;

/// Some text, filled up with zeros.
type Key = (u128, u128);

#[derive(Debug)]
pub(super) struct EntryParser {
    /// By the text of a branch, through the byte after its target.
    memo: Memo<Key, Branch>,
    /// The length of the last branch's text, which the next one is likely to have.
    length: usize,
    /// Ones in the first `length + 1` bytes.
    mask: Key,
}

impl Default for EntryParser {
    fn default() -> Self {
        Self {
            // No text has this key, since the mask never covers the last byte.
            memo: Memo::new((u128::MAX, u128::MAX), Branch { from: 0, to: 0 }),
            length: 0,
            mask: (0, 0),
        }
    }
}

impl EntryParser {
    /// Appends the entries in the first `length` bytes of `text` to `branches`, and tells whether all were
    /// well-formed. A bad one ends the line. White space follows the last entry, unless `text` ends.
    pub(super) fn parse(
        &mut self,
        mut text: &[u8],
        length: usize,
        branches: &mut Vec<Branch>,
    ) -> bool {
        let beyond = text.len() - length;
        while text.len() > beyond {
            let known = self.key(text).and_then(|key| self.memo.get(key));
            let flags = if let Some(branch) = known {
                branches.push(branch);
                &text[self.length..]
            } else if let Some(flags) = self.learn(text, branches) {
                flags
            } else {
                return false;
            };
            text = skip_word(flags);
        }
        true
    }

    #[inline(never)]
    fn learn<'a>(&mut self, text: &'a [u8], branches: &mut Vec<Branch>) -> Option<&'a [u8]> {
        const ONES_THEN_ZEROS: [[u8; KEY_BYTES]; 2] = [[u8::MAX; KEY_BYTES], [0; KEY_BYTES]];

        let (branch, flags) = leading_branch(text)?;
        branches.push(branch);
        let length = text.len() - flags.len();
        if length + 1 < KEY_BYTES
            && let Some(mask) = as_key(&ONES_THEN_ZEROS.as_flattened()[KEY_BYTES - length - 1..])
        {
            (self.length, self.mask) = (length, mask);
            if let Some(key) = self.key(text) {
                self.memo.insert(key, branch);
            }
        }
        Some(flags)
    }

    #[inline]
    fn key(&self, text: &[u8]) -> Option<Key> {
        as_key(text).map(|(first, second)| (first & self.mask.0, second & self.mask.1))
    }
}

#[inline]
fn as_key(text: &[u8]) -> Option<Key> {
    let (halves, _) = text.first_chunk::<KEY_BYTES>()?.as_chunks();
    Some(([halves[0], halves[1]].map(u128::from_ne_bytes)).into())
}

/// The `0xFROM/0xTO` that `text` starts with, and what follows it.
fn leading_branch(text: &[u8]) -> Option<(Branch, &[u8])> {
    let (from, rest) = leading_address(text)?;
    let (to, rest) = leading_address(rest.strip_prefix(b"/")?)?;
    let ends = |byte: &u8| *byte == b'/' || byte.is_ascii_whitespace();
    rest.first()
        .is_none_or(ends)
        .then_some((Branch { from, to }, rest))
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
    let Some((branch, _)) = leading_branch(last) else {
        return true;
    };
    let digits = |address: u64| address.checked_ilog(16);
    let has_shortest_target = digits(branch.to) < digits(branch.from)
        && words
            .clone()
            .filter_map(leading_branch)
            .all(|(other, _)| digits(branch.to) < digits(other.from.min(other.to)));
    words
        .next()
        .is_some_and(|word| slashes(last) < slashes(word))
        || slashes(last) == 1 && has_shortest_target
}
