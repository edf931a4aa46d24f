//! Numbers and words in a line, which need not be UTF-8.

const NOT_A_DIGIT: u8 = 0xff;

const HEX_DIGITS: [u8; 256] = {
    let mut table = [NOT_A_DIGIT; 256];
    let mut byte = 0;
    while byte < table.len() {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            table[byte] = digit as u8;
        }
        byte += 1;
    }
    table
};

/// The hexadecimal number that `text` starts with, and what follows it.
#[inline]
pub(super) fn leading_hex(text: &[u8]) -> Option<(u64, &[u8])> {
    let (mut value, mut length) = (0_u64, 0);
    for &byte in text {
        let digit = HEX_DIGITS[usize::from(byte)];
        if digit == NOT_A_DIGIT {
            break;
        }
        value = value << 4 | u64::from(digit);
        length += 1;
    }
    let (digits, rest) = text.split_at(length);
    let overflow = &digits[..length.saturating_sub(16)];
    (length > 0 && overflow.iter().all(|&digit| digit == b'0')).then_some((value, rest))
}

/// A whole word as a hexadecimal number with no `0x`.
pub(super) fn hex(word: &[u8]) -> Option<u64> {
    leading_hex(word).and_then(|(value, rest)| rest.is_empty().then_some(value))
}

/// A whole word as a decimal number.
pub(super) fn decimal<T: std::str::FromStr>(word: &[u8]) -> Option<T> {
    if !word.iter().all(u8::is_ascii_digit) {
        return None;
    }
    str::from_utf8(word).ok()?.parse().ok()
}

/// `text` without the `buildid:` that may stand before an address.
pub(super) fn skip_build_id(text: &[u8]) -> &[u8] {
    let length = text.iter().take_while(|b| b.is_ascii_hexdigit()).count();
    text[length..].strip_prefix(b":").unwrap_or(text)
}

/// The word that `text` starts with, and what follows the white space after it.
#[inline]
pub(super) fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) = text.split_at(
        text.iter()
            .position(u8::is_ascii_whitespace)
            .unwrap_or(text.len()),
    );
    (word, rest.trim_ascii_start())
}

/// What follows the short word that `text` starts with, and the white space after it.
#[inline]
pub(super) fn skip_word(mut text: &[u8]) -> &[u8] {
    // The length varies with the cycle count, so a test of each byte would often be mispredicted.
    while let Some((chunk, rest)) = text.split_first_chunk() {
        const ONES: u64 = u64::MAX / 0xff;
        // The lowest bit that is set is in the first byte that is a space or less.
        let bytes = u64::from_ne_bytes(*chunk).to_le();
        let blanks = bytes.wrapping_sub(ONES * u64::from(b'!')) & !bytes & (ONES << 7);
        if blanks != 0 {
            text = &text[blanks.trailing_zeros() as usize / 8..];
            // What perf prints between two entries.
            if let [b' ', b' ', rest @ ..] = text {
                return rest.trim_ascii_start();
            }
            break;
        }
        text = rest;
    }
    while let [byte, rest @ ..] = text
        && !byte.is_ascii_whitespace()
    {
        text = rest;
    }
    text.trim_ascii_start()
}

/// What comes before the first `separator`, and what comes after it.
pub(super) fn split_once<'a>(text: &'a [u8], separator: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let at = memchr::memmem::find(text, separator)?;
    Some((&text[..at], &text[at + separator.len()..]))
}
