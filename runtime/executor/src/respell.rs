//! Spelling a new value in the way that a file spelt an old one. Each function has the `old` bytes and the
//! `plain` ones of the new value, and gives only bytes that read as those do.

use bytespec::__v2::{Encoding, Framing};
use bytespec::{Limits, Reader};

use crate::coding::Coding;

fn reader(bytes: &[u8]) -> Reader<'_> {
    Reader::new(bytes, Limits::new())
}

/// A number in as many bytes.
pub(crate) fn number(
    coding: &Coding<'_>,
    is_digits: bool,
    old: &[u8],
    plain: &[u8],
) -> Option<Vec<u8>> {
    let read = |bytes: &[u8]| reader(bytes).whole(|r| coding.read(r)).ok();
    // The old bytes may be those of another arm.
    let value = read(old).and(read(plain))?;
    let blanks = old
        .iter()
        .rev()
        .take_while(|byte| b" \0".contains(byte))
        .count();
    let candidates = if is_digits && (blanks > 0 || old.len() < plain.len()) {
        Vec::from_iter(digits(old.split_at(old.len() - blanks), plain))
    } else if old.len() > plain.len() {
        widened(old, plain).into()
    } else {
        Vec::new()
    };
    candidates
        .into_iter()
        .find(|bytes| read(bytes) == Some(value))
}

/// Digits in the place of the `old` ones, before the same `blanks`.
fn digits((old, blanks): (&[u8], &[u8]), plain: &[u8]) -> Option<Vec<u8>> {
    let plain = plain.trim_ascii();
    let zeros = plain.iter().take_while(|&&byte| byte == b'0').count();
    let digits = &plain[zeros.min(plain.len().saturating_sub(1))..];
    let filler = if old.starts_with(b" ") { b' ' } else { b'0' };
    Some(
        [
            &vec![filler; old.len().checked_sub(digits.len())?],
            digits,
            blanks,
        ]
        .concat(),
    )
}

/// The ways in which codes fill a number up to a width: with empty groups of seven bits after it, in front as
/// `old` does, or with its sign on either side.
fn widened(old: &[u8], plain: &[u8]) -> [Vec<u8>; 7] {
    let spare = old.len() - plain.len();
    let continued = |group: u8| {
        let groups = plain
            .iter()
            .copied()
            .chain(std::iter::repeat_n(group, spare - 1));
        groups.map(|byte| byte | 0x80).chain([group]).collect()
    };
    let in_front = |byte: u8| [&vec![byte; spare], plain].concat();
    let behind = |byte: u8| [plain, &vec![byte; spare]].concat();
    [
        continued(0),
        continued(0x7f),
        in_front(old[0]),
        in_front(0),
        in_front(0xff),
        behind(0),
        behind(0xff),
    ]
}

/// Padded text, with the bytes that were after the old text's end.
pub(crate) fn text(
    (encoding, framing): (Encoding, Framing),
    old: &[u8],
    plain: &[u8],
) -> Option<Vec<u8>> {
    let len = |bytes: &[u8]| Some(reader(bytes).text(encoding, framing).ok()?.as_bytes().len());
    let tail = (len(old)?..old.len()).find(|&index| old[index] != 0)?;
    let kept = (old.len() == plain.len()).then(|| [&plain[..tail], &old[tail..]].concat());
    kept.filter(|kept| len(kept) == len(plain) && len(plain) < Some(tail))
}
