//! Changing pinned fields through JSON.

use bytespec_executor::json::Error;

use crate::{dump, edit, encode, format};

const SPEC: &str = "
    struct File { offset: u8, rest: [u8; 8], note: Note at offset pinned, raw: [u8; 2] at offset + 1 pinned, tail: u8 }
    struct Note { size: u8, id: [u8; size], name: cstr }";
const BYTES: &[u8] = b"\x02\x07\x02\xaa\xbbab\0\x09\x05";

/// Some text of the dump, and what takes its place.
type Edit = (&'static str, &'static str);

fn after(edits: &[Edit]) -> Result<Vec<u8>, Error> {
    let format = format(SPEC);
    let text = edits.iter().fold(dump(&format, BYTES), |text, (from, to)| {
        edit(&text, from, to)
    });
    encode(&format, &text)
}

const NEW_ID: Edit = ("\"id\": \"aabb\"", "\"id\": \"ccdd\"");

#[test]
fn a_leaf_of_the_same_size_is_changed_in_place() {
    assert_eq!(after(&[]).unwrap(), BYTES);
    let edits = [NEW_ID, ("\"ab\"", "\"xy\""), ("\"tail\": 5", "\"tail\": 6")];
    assert_eq!(after(&edits).unwrap(), b"\x02\x07\x02\xcc\xddxy\0\x09\x06");
    assert_eq!(
        after(&[NEW_ID, ("\"raw\": \"aabb\"", "\"raw\": \"ccdd\"")]),
        after(&[NEW_ID])
    );
}

#[test]
fn a_stale_pinned_copy_does_not_undo_a_change_to_its_owner() {
    assert_eq!(
        after(&[("0702aabb", "0702eeff")]).unwrap(),
        b"\x02\x07\x02\xee\xffab\0\x09\x05"
    );
}

#[test]
fn pinned_fields_can_be_left_out_but_need_a_fingerprint_to_differ() {
    let format = format(SPEC);
    let owned = r#""offset": 2, "rest": "0702aabb61620009", "tail": 5"#;
    assert_eq!(encode(&format, &format!("{{{owned}}}")).unwrap(), BYTES);
    let with = |raw| encode(&format, &format!(r#"{{{owned}, "raw": "{raw}"}}"#));
    assert_eq!(with("aabb").unwrap(), BYTES);
    let error = with("ccdd").unwrap_err();
    assert!(
        error.path() == "raw" && error.message().contains("`$pinned`"),
        "{error}"
    );
}

#[test]
fn a_stale_copy_without_a_fingerprint_does_not_undo_a_change() {
    let format = format("endian little; struct S { o: u8, d: [u8; 4], v: u16 at o pinned }");
    let json = r#"{"o": 1, "d": "11223344", "v": 48042}"#;
    assert_eq!(encode(&format, json).unwrap_err().path(), "v");
}

#[test]
fn any_other_change_is_refused_by_path() {
    let cases: [(&[Edit], &str, &str); 6] = [
        (
            &[("\"ab\"", "\"abc\"")],
            "note.name",
            "size cannot change from 3 to 4",
        ),
        (
            &[NEW_ID, ("\"raw\": \"aabb\"", "\"raw\": \"1122\"")],
            "note.id",
            "conflicts with the one to `raw`",
        ),
        (
            &[NEW_ID, ("0702aabb", "0702eeff")],
            "note.id",
            "through the field that owns",
        ),
        (&[("\"raw\": \"aabb\",", "")], "raw", "cannot be removed"),
        (
            &[("\"offset\": 2", "\"offset\": 99")],
            "note",
            "would not read back",
        ),
        (&[("\"name\"", "\"nmae\"")], "note.nmae", "did you mean"),
    ];
    for (edits, path, words) in cases {
        let error = after(edits).unwrap_err();
        assert!(
            error.path() == path && error.message().contains(words),
            "{edits:?}: {error}"
        );
    }
}

#[test]
fn elements_cannot_be_added_or_removed_and_a_checksum_is_not_broken() {
    let format =
        format("struct A { rest: [u8; 2], sum: u8 = sum8(rest), view: [i8; 2] at 0 pinned }");
    let text = dump(&format, &[1, 2, 3]);
    for (to, path) in [
        ("[1, 2, 3]", "view[2]"),
        ("[1]", "view[1]"),
        ("[1, 5]", "sum"),
    ] {
        assert_eq!(
            encode(&format, &edit(&text, "[1, 2]", to))
                .unwrap_err()
                .path(),
            path
        );
    }
}
