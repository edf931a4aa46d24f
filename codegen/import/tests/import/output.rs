//! The text of an imported spec.

use bytespec_front::source::SourceFile;

use crate::support::{import, import_files};

const NOTE: &str = "\
# Copyright the authors of this format
meta:
  id: note
  title: A note
  license: GPL-2.0-only
doc: Holds one text.
doc-ref: https://example.com/note Its layout
seq:
  - id: kind
    type: u1
    enum: kind
    doc: |
      What it is for.
      Any number is allowed.
enums:
  kind:
    0x10: { id: to_do, doc: Not done yet. }
";

#[test]
fn it_has_the_docs_the_notice_and_the_licence() {
    let expected = "\
//! A note
//!
//! Holds one text.
//!
//! See <https://example.com/note> Its layout
//!
//! Imported from the Kaitai Struct format `note`. Licence: GPL-2.0-only.
//!
//! Copyright the authors of this format

endian big;

struct Note {
    /// What it is for.
    /// Any number is allowed.
    kind: Kind,
    /// Bytes that the format ignores.
    rest: [u8; ..],
}

enum Kind: u8 {
    /// Not done yet.
    ToDo = 0x10,
    ..
}
";
    let text = import_files(&[("note.ksy", NOTE)]).unwrap().text;
    assert_eq!(text, expected);
    assert_eq!(
        bytespec_editor::format(&SourceFile::new("note.bspec", None, &text)).unwrap(),
        text
    );
}

#[test]
fn line_ends_a_byte_order_mark_and_blank_lines_change_nothing() {
    let saved = format!("\u{feff}\n{NOTE}\n\n").replace('\n', "\r\n");
    let text = |source: &str| import_files(&[("note.ksy", source)]).unwrap().text;
    assert_eq!(text(&saved), text(NOTE));
    assert_eq!(
        text(&format!("---\n{NOTE}").replace('\n', "\r")),
        text(NOTE)
    );
}

#[test]
fn text_from_the_format_stays_text() {
    let format =
        r#"seq: [{ id: a, type: strz, valid: '"\"}\n"', doc: "*/ one\rstruct Two {}\e[0m" }]"#;
    let text = import(format).unwrap().text;
    assert!(
        text.contains("/// */ one struct Two {} [0m\n") && text.contains(r#"a == "\"}\n""#),
        "{text}"
    );
}

#[test]
fn names_that_would_clash_in_rust_are_changed() {
    let format = "
seq: [{ id: a, type: test_view }, { id: b, type: none }, { id: type, type: u1, enum: test_view }]
types: { test_view: {}, none: {}, spare: {} }
enums: { test_view: { 1: a_1, 2: a1, 3: self } }";
    let imported = import(format).unwrap();
    for part in [
        "a: TestTestView,",
        "b: TestNone,",
        "type: TestViewEnum,",
        "A1 = 1",
        "A12 = 2",
        "Self2 = 3",
    ] {
        assert!(imported.text.contains(part), "{}", imported.text);
    }
    assert_eq!(
        imported.warnings[0].message,
        "`spare` is left out, since no field has that type"
    );
}
