//! Reading the editor's messages, whatever its buffers hold.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use lsp_server::Message;

pub(super) struct Received {
    pub(super) message: serde_json::Result<Message>,
    /// It held something that is no Unicode, which became U+FFFD.
    pub(super) is_mended: bool,
}

/// The next message, unless the input has ended.
pub(super) fn receive(input: &mut impl BufRead) -> io::Result<Option<Received>> {
    let mut length = None;
    loop {
        let mut line = String::new();
        if input.read_line(&mut line)? == 0 {
            return Ok(None);
        }
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse().ok();
            }
            None if line.trim().is_empty() => break,
            _ => {}
        }
    }
    let length = length.ok_or_else(|| io::Error::other("a message has no Content-Length"))?;
    let mut body = Vec::new();
    if input.take(length).read_to_end(&mut body)? as u64 != length {
        return Ok(None);
    }
    let text = String::from_utf8_lossy(&body);
    let mended = without_lone_surrogates(&text);
    Ok(Some(Received {
        message: serde_json::from_str(&mended),
        is_mended: matches!(text, Cow::Owned(_)) || mended != text,
    }))
}

/// JSON can spell half of a UTF-16 pair, and a Rust string cannot hold it. U+FFFD is as long.
fn without_lone_surrogates(json: &str) -> String {
    const ESCAPE: usize = r"\u0000".len();
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix(r"\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(start) = rest.find('\\') {
        mended += &rest[..start];
        rest = &rest[start..];
        let (length, replacement) = match (unit(rest), rest.get(ESCAPE..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (2 * ESCAPE, None),
            (Some(0xd800..=0xdfff), _) => (ESCAPE, Some(r"\ufffd")),
            _ if rest.starts_with(r"\\") => (2, None),
            _ => (1, None),
        };
        mended += replacement.unwrap_or(&rest[..length]);
        rest = &rest[length..];
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        for (json, mended) in [
            (r"\ud83e\udd80 \u00e9 \\ud800 \é \", None),
            (r"\uD800a\udc00", Some(r"\ufffda\ufffd")),
            (r"\\\ud800\ud83e\udd80", Some(r"\\\ufffd\ud83e\udd80")),
        ] {
            assert_eq!(without_lone_surrogates(json), mended.unwrap_or(json));
        }
    }
}
