//! `mirrors` and `movable`.

use bytespec_executor::Spec;

use crate::{dump, edit, encode, format};

const MIRRORS: &str = "
    struct File { entries: [Entry; ..] }
    struct Entry { name: cstr mirrors member.name, decoy: Member, member: Member }
    struct Member { name: cstr }";

/// What `bytes` become after the first of each old string in their dump has become the new one.
fn edited(spec: &str, bytes: &[u8], edits: &[(&str, &str)]) -> Result<Vec<u8>, String> {
    let format = format(spec);
    let text = edits.iter().fold(dump(&format, bytes), |text, (old, new)| {
        edit(&text, old, new)
    });
    encode(&format, &text).map_err(|error| error.to_string())
}

#[test]
fn the_unedited_copy_follows_the_edited_one() {
    let renamed = |edits| edited(MIRRORS, b"a\0d\0a\0z\0d\0z\0", edits).unwrap();
    assert_eq!(renamed(&[("\"a\"", "\"bc\"")]), b"bc\0d\0bc\0z\0d\0z\0");
    let only_the_second = [("\"a\"", "\"t\""), ("\"a\"", "\"b\""), ("\"t\"", "\"a\"")];
    assert_eq!(renamed(&only_the_second), b"b\0d\0b\0z\0d\0z\0");
    let both = [("\"a\"", "\"b\""), ("\"a\"", "\"c\"")];
    assert_eq!(renamed(&both), b"b\0d\0c\0z\0d\0z\0");
}

#[test]
fn names_that_differed_stay_apart() {
    assert_eq!(edited(MIRRORS, b"a\0a\0x\0", &[]).unwrap(), b"a\0a\0x\0");
    assert_eq!(
        edited(MIRRORS, b"a\0a\0x\0", &[("\"a\"", "\"b\"")]).unwrap(),
        b"b\0a\0x\0"
    );
}

const MOVABLE: &str = "struct File {
    offset: u8, size: u8, is_loose: bool,
    data: [u8; size] at offset in file pinned movable(is_loose, 4),
    rest: [u8; ..],
}";

fn resized(is_loose: u8, data: &str) -> Result<Vec<u8>, String> {
    edited(MOVABLE, &[3, 2, is_loose, 0xaa, 0xbb], &[("aabb", data)])
}

#[test]
fn bytes_that_grow_go_to_the_end_and_those_that_shrink_stay() {
    assert_eq!(
        resized(1, "aabbcc").unwrap(),
        [8, 3, 1, 0xaa, 0xbb, 0, 0, 0, 0xaa, 0xbb, 0xcc]
    );
    assert_eq!(resized(1, "cc").unwrap(), [3, 1, 1, 0xcc, 0xbb]);
}

#[test]
fn bytes_that_may_not_move_or_do_not_fit_are_refused() {
    assert!(
        resized(0, "aabbcc")
            .unwrap_err()
            .contains("its size cannot change")
    );
    assert!(
        resized(1, &"00".repeat(256))
            .unwrap_err()
            .contains("`size` has no room for 256")
    );
}

#[test]
fn each_clause_needs_its_kind_of_field() {
    for members in [
        "a: u8 mirrors b, b: u8",
        "a: cstr, b: cstr mirrors a",
        "n: u8, a: [u8; n] movable(true, 1)",
        "o: u8, n: u8, a: [u8; n + 1] at o in file pinned movable(true, 1)",
        "o: u8, n: u8, let step = n, a: [u8; n] at o in file pinned movable(true, step)",
    ] {
        let report = Spec::from_text("s.bspec", &format!("struct S {{ {members} }}")).err();
        let said = report.map(|report| report.to_string()).unwrap_or_default();
        assert!(said.contains("this field cannot"), "{members}: {said}");
    }
}

#[test]
fn compressed_bytes_inside_decoded_ones_are_kept_and_can_be_edited() {
    let spec = format(
        "struct Outer { inner: Inner via xor(1) } struct Inner { data: deflate, after: u8 }",
    );
    // A block that is stored, with `hi` in it.
    let bytes = b"\x01\x02\0\xfd\xffhi\x07".map(|byte| byte ^ 1);
    let json = dump(&spec, &bytes);
    assert_eq!(encode(&spec, &json).unwrap(), bytes);
    let grown = encode(&spec, &edit(&json, "\"6869\"", "\"686921\"")).unwrap();
    let mut part = Vec::new();
    let plain = bytespec_executor::json::Dump::new(&spec).path("inner.data.plain".parse().unwrap());
    plain.write(&grown, &mut part).unwrap();
    assert_eq!(part.trim_ascii(), b"\"686921\"");
}

#[test]
fn an_offset_finds_an_owner_that_comes_later_and_in_decoded_bytes() {
    let spec = "struct Shelf { upper: Book within 6, lower: Book via xor(0) } struct Book { favourite: u8 points, titles: [Title; ..] }
        struct Title { start: anchor, text: cstr }";
    let bytes = b"\x04a\0bc\0\x05de\0fg\0";
    let grown = edited(
        spec,
        bytes,
        &[
            ("\"a\"", "\"\""),
            ("\"bc\"", "\"bcd\""),
            ("\"de\"", "\"d\""),
        ],
    );
    assert_eq!(grown.unwrap(), b"\x03\0bcd\0\x04d\0fg\0");
}

#[test]
fn json_may_leave_out_an_anchor_that_nothing_points_to() {
    let spec = format(
        "struct Book { favourite: u8 points, titles: [Title; ..] } struct Title { start: anchor, text: cstr }",
    );
    let json = r#"{"favourite": {"owner": 9, "offset": 0}, "titles": [{"text": "a"}, {"start": 9, "text": "b"}]}"#;
    assert_eq!(encode(&spec, json).unwrap(), b"\x03a\0b\0");
}

#[test]
fn an_edit_that_moves_anchors_keeps_the_spelling() {
    let spec = "struct Book { favourite: u8 points, _: u8, titles: [Title; ..] } struct Title { start: anchor, text: cstr }";
    let grown = edited(spec, b"\x04\xffa\0b\0", &[("\"a\"", "\"abc\"")]);
    assert_eq!(grown.unwrap(), b"\x06\xffabc\0b\0");
}
