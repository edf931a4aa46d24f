//! The executor on its own. `generated-tests` holds it to the generated code.

mod edits;
mod hostile;
mod inspection;
mod json;
mod lenient;
mod lossless;
mod numbers;
mod options;
mod paths;
mod pinned;
mod respelling;
mod tapes;
mod values;

use bytespec_executor::json::{Document, Dump, Error};
use bytespec_executor::{Format, Options, Spec};

const ARCHIVE: &str = r#"
endian little;
enum Kind: u8 { Text = 1, Blob = 2, Mark = 3, .. }
bits Flags: u8 { urgent: 1, level: 3, _: 4 }

struct Archive {
    magic: b"ARCH",
    version: u16 where version in 1..=2,
    count: u16,
    entries: [Entry(version); count],
    sum: u8 = sum8(magic..=entries),
}

struct Entry(version: 1..=2) {
    kind: Kind,
    flags: Flags,
    size: u16,
    stamp: u32 if version >= 2,
    body: match kind {
        Kind::Text => text: utf8,
        Kind::Mark => mark,
        _ => data: [u8; ..],
    } within size,
    align 4,
}
"#;

/// An archive of the text `hi`, a mark, and one byte of an unknown kind.
fn archive_bytes() -> Vec<u8> {
    let mut bytes =
        b"ARCH\x01\0\x03\0\x01\x05\x02\0hi\0\0\x03\0\0\0\x09\x80\x01\0\xab\0\0\0".to_vec();
    bytes.push(bytes.iter().fold(0, |sum, &byte| byte.wrapping_add(sum)));
    bytes
}

fn spec(text: &str) -> Spec {
    Spec::from_text("test.bspec", text).unwrap_or_else(|report| panic!("{report}"))
}

fn format(text: &str) -> Format {
    spec(text).format(&Options::new()).unwrap()
}

fn dump(format: &Format, bytes: &[u8]) -> String {
    let mut json = Vec::new();
    Dump::new(format).write(bytes, &mut json).unwrap();
    String::from_utf8(json).unwrap()
}

/// The file, on which one pass and two must agree.
fn encode(format: &Format, json: &str) -> Result<Vec<u8>, Error> {
    let twice = Document::parse(json.as_bytes()).and_then(|document| document.encode(format));
    let once = Document::process(json.as_bytes(), |document| document.encode(format));
    assert_eq!(once.flatten(), twice, "{json}");
    twice
}

/// `text` with its first `from` changed, which must be there.
fn edit(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no `{from}` in {text}");
    text.replacen(from, to, 1)
}
