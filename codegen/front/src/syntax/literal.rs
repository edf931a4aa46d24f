//! The values of numbers, bytes, byte strings and strings.

use std::num::IntErrorKind;

use super::tree::{Built, Node};
use crate::codes;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub(super) fn number(node: &Node) -> Built<i128> {
    let text = node.text().replace('_', "");
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, text.as_str()),
    };
    i128::from_str_radix(digits, radix).map_err(|error| {
        if *error.kind() == IntErrorKind::PosOverflow {
            return Diagnostic::new(codes::BAD_LITERAL, "this number is too large")
                .label(node.span, "a number must be below 2^127");
        }
        Diagnostic::new(
            codes::BAD_LITERAL,
            format!("`{}` is not a number", node.text()),
        )
        .label(node.span, format!("expected digits in base {radix}"))
        .hint("numbers look like `42`, `0x2A`, `0o52` or `0b10_1010`, and have no suffix")
    })
}

pub(super) fn byte(node: &Node) -> Built<i128> {
    match bytes(node)?.as_slice() {
        &[only] => Ok(only.into()),
        all => Err(
            Diagnostic::new(codes::BAD_LITERAL, "`b'...'` holds exactly one byte")
                .label(node.span, format!("this has {}", all.len()))
                .hint("a byte string has double quotes: `b\"...\"`"),
        ),
    }
}

/// The bytes between the quotes of `b"..."` or `b'...'`.
pub(super) fn bytes(node: &Node) -> Built<Vec<u8>> {
    let text = node.text();
    let mut rest = &text[2..text.len() - 1];
    let mut bytes = Vec::new();
    while let Some(first) = rest.chars().next() {
        let start = node.span.end - 1 - rest.len();
        let span = |length| Span {
            start,
            end: start + length,
            ..node.span
        };
        let (byte, length) = match first {
            '\\' if rest.starts_with("\\\n") => {
                rest = rest[1..].trim_ascii_start();
                continue;
            }
            '\\' => escape(rest).ok_or_else(|| {
                let length = rest.chars().take(2).map(char::len_utf8).sum();
                Diagnostic::new(codes::BAD_LITERAL, "unknown escape")
                    .label(span(length), "")
                    .hint(r#"the escapes are `\n`, `\r`, `\t`, `\0`, `\\`, `\'`, `\"` and `\x` with two hex digits"#)
            })?,
            _ if first.is_ascii() => (first as u8, 1),
            _ => {
                let escaped = rest.as_bytes()[..first.len_utf8()].escape_ascii();
                return Err(Diagnostic::new(codes::BAD_LITERAL, "a byte string must be ASCII")
                    .label(span(first.len_utf8()), "not ASCII")
                    .hint(format!("in UTF-8, this character is `{escaped}`")));
            }
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    Ok(bytes)
}

/// The text between the quotes of `"..."`.
pub(super) fn text(node: &Node) -> Built<String> {
    let mut rest = &node.text()[1..node.text().len() - 1];
    let mut text = String::new();
    while let Some(first) = rest.chars().next() {
        let (character, length) = match first {
            '\\' => text_escape(rest).ok_or_else(|| {
                let start = node.span.end - 1 - rest.len();
                let end = start + rest.chars().take(2).map(char::len_utf8).sum::<usize>();
                Diagnostic::new(codes::BAD_LITERAL, "unknown escape")
                    .label(Span { start, end, ..node.span }, "")
                    .hint(r#"the escapes are `\n`, `\r`, `\t`, `\0`, `\\`, `\'`, `\"`, `\x` up to 7f, and `\u{...}`"#)
            })?,
            _ => (first, first.len_utf8()),
        };
        text.push(character);
        rest = &rest[length..];
    }
    Ok(text)
}

/// The character of the escape that `text` starts with, and the escape's length.
fn text_escape(text: &str) -> Option<(char, usize)> {
    let Some(rest) = text.strip_prefix("\\u{") else {
        let (byte, length) = escape(text).filter(|(byte, _)| byte.is_ascii())?;
        return Some((byte.into(), length));
    };
    let (digits, _) = rest.split_once('}').filter(|_| !rest.starts_with('+'))?;
    let character = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
    Some((character, digits.len() + 4))
}

/// The byte of the escape that `text` starts with, and the escape's length.
fn escape(text: &str) -> Option<(u8, usize)> {
    let byte = match *text.as_bytes().get(1)? {
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'0' => 0,
        same @ (b'\\' | b'\'' | b'"') => same,
        b'x' => {
            let digits = text.get(2..4).filter(|digits| !digits.starts_with('+'))?;
            return Some((u8::from_str_radix(digits, 16).ok()?, 4));
        }
        _ => return None,
    };
    Some((byte, 2))
}
