//! Where a spelling goes when its value is edited, moved or removed.

use bytespec::testing::Rng;
use bytespec_executor::json::Document;
use bytespec_executor::{Format, Options};
use serde_json::{Value as Json, json};

use crate::lossless::{array, assert_hex, bytes, edited, little};
use crate::{dump, encode};

/// The file after an edit, and the warning about it.
pub(crate) fn reported(
    format: &Format,
    file: &str,
    edit: impl FnOnce(&mut Json),
) -> (String, String) {
    let mut json = serde_json::from_str(&dump(format, &bytes(file))).unwrap();
    edit(&mut json);
    let (text, mut warning) = (json.to_string(), String::new());
    let document = Document::parse(text.as_bytes()).unwrap();
    let written = document.encode_reporting(format, |text| warning = text.to_owned());
    (hex::encode(written.unwrap()), warning)
}

/// Checks each new value of the field `v` against the file that it should give, with no warning.
#[track_caller]
fn assert_edits(spec: &str, file: &str, edits: &[(Json, &str)]) {
    for (value, expected) in edits {
        let found = reported(&little(spec), file, |json| json["v"] = value.clone());
        assert_eq!(found, (expected.replace(' ', ""), String::new()), "{value}");
    }
}

#[test]
fn an_edited_element_keeps_its_width_and_no_other_gets_it() {
    let spec = "struct S { v: [uleb128; ..] }";
    assert_edits(
        spec,
        "01 828000 03",
        &[
            (json!([1, 9, 3]), "01 898000 03"),
            (json!([7, 8, 9]), "07 888000 09"),
            (json!([0, 1, 9, 3]), "00 01 898000 03"),
            (json!([1, 3, 9]), "01 03 09"),
            (json!([1, 3]), "01 03"),
            (json!([3, 2]), "03 828000"),
            (json!([1, 1 << 21, 3]), "01 80808001 03"),
        ],
    );
    assert_edits(
        spec,
        "00 8000 00",
        &[
            (json!([0, 7, 0]), "00 8700 00"),
            (json!([7, 0, 0]), "07 8000 00"),
        ],
    );
    assert_edits(
        spec,
        "00 09 00 8000 00",
        &[(json!([9, 0, 0, 0]), "09 00 8000 00")],
    );
    assert_edits(
        "struct S { v: [ascii padded within 4; ..] }",
        "6100aabb 6200ccdd",
        &[
            (json!(["a", "x"]), "6100aabb 7800ccdd"),
            (json!(["b"]), "6200ccdd"),
        ],
    );
}

#[test]
fn one_edit_among_many_equal_values_changes_no_other_element() {
    let (format, mut rng) = (little("struct S { v: [uleb128; ..] }"), Rng::new(1));
    let file = |values: &[(u8, bool)]| {
        let each = values.iter().map(|&(value, is_long)| match is_long {
            true => hex::encode([value | 0x80, 0]),
            false => hex::encode([value]),
        });
        each.collect::<String>()
    };
    for _ in 0..400 {
        let old =
            Vec::from_iter((0..2 + rng.below(10)).map(|_| (rng.below(3) as u8, rng.below(3) == 0)));
        let (mut new, index, value) = (
            old.clone(),
            rng.below(old.len() as u64) as usize,
            rng.below(4) as u8,
        );
        // The JSON cannot tell which of two equal neighbours has come or gone.
        let is_alone = |values: &[(u8, bool)]| {
            let others = [index.wrapping_sub(1), index + 1].map(|other| values.get(other));
            others
                .into_iter()
                .flatten()
                .all(|other| other.0 != values[index].0)
        };
        match rng.below(3) {
            0 => new[index].0 = value,
            1 if is_alone(&old) => _ = new.remove(index),
            _ => {
                new.insert(index, (value, false));
                if !is_alone(&new) {
                    continue;
                }
            }
        }
        let numbers = Vec::from_iter(new.iter().map(|&(value, _)| value));
        let found = edited(&format, &file(&old), |json| json["v"] = json!(numbers));
        assert_eq!(found, file(&new), "from {}", file(&old));
    }
}

#[test]
fn a_delimiter_or_filler_travels_with_its_value() {
    let lines = r#"struct S { v: [utf8 terminated("\n", "\r\n") or end; ..] }"#;
    assert_edits(
        lines,
        "610d0a 620a 630d0a 64",
        &[
            (json!(["b", "c", "d"]), "620a 630d0a 64"),
            (
                json!(["q", "a", "b", "c", "d"]),
                "710a 610d0a 620a 630d0a 64",
            ),
            (json!(["x", "b", "yy", "z"]), "780d0a 620a 79790d0a 7a"),
            (json!(["d", "c", "b", "a"]), "640a 630d0a 620a 610d0a"),
        ],
    );
    assert_edits(
        "struct S { v: [u8 padded within 2; ..] }",
        "01aa 0200 03cc",
        &[(json!([3, 2]), "03cc 0200")],
    );
    assert_edits(
        r#"struct S { v: [[ascii terminated(",") or end; ..] terminated("\n", "\r\n"); ..] }"#,
        "612c62 0d0a 632c64 0a",
        &[
            (json!([["c", "d"], ["a", "b"]]), "632c64 0a 612c62 0d0a"),
            (json!([["a", "x"], ["c", "d"]]), "612c78 0d0a 632c64 0a"),
            (json!([["c", "d"]]), "632c64 0a"),
        ],
    );
}

#[test]
fn a_struct_has_the_note_on_what_follows_it() {
    let reverse = |json: &mut Json| array(&mut json["v"]).reverse();
    let rooms = little("struct S { v: [R padded within 3; ..] } struct R { id: u8 }");
    assert_hex(
        &edited(&rooms, "01aaaa 010000 01cccc", reverse),
        "01cccc 010000 01aaaa",
    );
    let lines =
        little(r#"struct S { v: [R terminated("\n", "\r\n") or end; ..] } struct R { id: u8 }"#);
    assert_hex(
        &edited(&lines, "010d0a 010a 01", reverse),
        "010a 010a 010d0a",
    );
}

#[test]
fn a_filler_stays_in_its_place_after_a_shorter_value() {
    assert_edits(
        "struct S { v: cstr padded within 5 }",
        "6100aabbcc",
        &[(json!(""), "0000aabbcc"), (json!("ab"), "6162000000")],
    );
}

#[test]
fn an_integer_keeps_its_width_whatever_its_sign() {
    let spec = |order| format!("struct S {{ n: u8, v: int(..) within n endian {order} }}");
    assert_edits(&spec("big"), "04 00000005", &[(json!(-2), "04 fffffffe")]);
    assert_edits(&spec("little"), "04 feffffff", &[(json!(5), "04 05000000")]);
}

#[test]
fn one_arm_does_not_take_the_spelling_of_another() {
    let format =
        little("struct S { k: u8, b: match k { 0 => a: uleb128, _ => t: ascii padded within 4 } }");
    let switch = |json: &mut Json| (json["k"], json["b"]) = (json!(0), json!({"a": 5}));
    assert_hex(&edited(&format, "01 6100aabb", switch), "00 05");
}

#[test]
fn a_note_that_no_longer_fits_takes_no_other_with_it() {
    let format = little(
        "struct S { v: uleb128, _: [u8; 2], o: u8, name: cstr at o, parts: [P; ..] }
         struct P { _: u8, size: u8, data: [u8; ..] within if size == 0 { remaining() } else { size - 1 } }",
    );
    let append = |json: &mut Json| array(&mut json["parts"]).push(json!({"data": "11"}));
    let (file, warning) = reported(&format, "8100 dead 06 ee 6100 cc00bb", append);
    assert_hex(&file, "8100 dead 06 ee 6100 cc02bb 000211");
    assert_eq!(
        warning,
        "`$spelling` no longer fits `parts[0].size`, so the canonical form was written there"
    );
}

#[test]
fn a_value_that_no_spelling_can_save_gets_its_own_error() {
    let format = little(r#"struct S { _: u8, v: ascii terminated(";") }"#);
    let text = dump(&format, &bytes("ee 613b")).replace(r#""a""#, r#""a;b""#);
    assert_eq!(encode(&format, &text).unwrap_err().path(), "v");
}

#[test]
fn a_new_entry_comes_after_the_padding_of_the_last() {
    let format = little(
        "struct S { n: u8, x: u8, e: [E(p); n], p: pool(from struct, align 2) }
         struct E(p: pool) { z: u8, o: u8, d: [u8; z] at o in p }",
    );
    let append = |json: &mut Json| array(&mut json["e"]).push(json!({"d": "99"}));
    assert_hex(
        &edited(&format, "0100 0104 a1cc", append),
        "0200 0106 0108 a1cc 9900",
    );
}

#[test]
fn an_entry_at_a_given_offset_moves_with_its_pool() {
    assert_edits(
        "struct S { v: cstr, n: u8, o: u8, k: u8 stored, x: u16 at k in p, p: pool at o within n }",
        "6100 03 05 01 ee 3412",
        &[
            (json!("abc"), "61626300 03 07 01 ee 3412"),
            (json!(""), "00 03 04 01 ee 3412"),
        ],
    );
}

#[test]
fn an_entry_can_lie_on_the_checksum_of_the_whole_file() {
    let spec = "struct S { a: u8, sum: u8 = sum8(file), o: u8, v: [u8; 2] at o in p, p: pool(from struct) }";
    let lenient = crate::spec(spec)
        .format(&Options::new().lenient(true))
        .unwrap();
    for (format, file) in [
        (little(spec), "05 05 00"),
        (little(spec), "05 06 01"),
        (lenient, "05 ee 01"),
    ] {
        assert_eq!(
            reported(&format, file, |_| {}),
            (file.replace(' ', ""), String::new())
        );
    }
    // With another checksum, the entry can keep its value only in a place of its own.
    assert_hex(
        &edited(&little(spec), "05 06 01", |json| json["a"] = json!(7)),
        "07 11 03 0601",
    );
}

#[test]
fn spellings_at_every_level_of_a_deep_tree_do_not_multiply_the_work() {
    let format = little("struct S { n: u8, size: u8, items: [[S; 1] padded within size; n] }");
    let file = (0..36).fold("0000".to_owned(), |inner, _| {
        format!("01{:02x}{inner}ee", inner.len() / 2 + 1)
    });
    assert_hex(&edited(&format, &file, |_| {}), &file);
}

#[test]
fn lines_that_all_end_alike_go_on_doing_so() {
    assert_edits(
        r#"struct S { v: [utf8 terminated("\n", "\r\n") or end; ..] }"#,
        "610d0a 620d0a 63",
        &[
            (json!(["q", "a", "b", "c"]), "710d0a 610d0a 620d0a 63"),
            (json!(["a", "b", "c", "d"]), "610d0a 620d0a 630d0a 640d0a"),
            (json!(["a", "b", ""]), "610d0a 620d0a 0d0a"),
        ],
    );
    assert_edits(
        r#"struct S { v: [[ascii terminated(",") or end; ..] terminated("\n", "\r\n"); ..] }"#,
        "612c62 0d0a 632c64 0a",
        &[
            (
                json!([["a", "b", "x"], ["c", "d"]]),
                "612c622c782c 0d0a 632c64 0a",
            ),
            (json!([["b"], ["c", "d"]]), "62 0d0a 632c64 0a"),
        ],
    );
}

#[test]
fn elements_keep_their_spelling_inside_coded_bytes() {
    assert_edits(
        "struct S { v: [ascii padded within 3; ..] via slip }",
        "6100aa 6200bb c0",
        &[(json!(["b"]), "6200bb c0")],
    );
    assert_edits(
        "struct S { v: [uleb128 via slip; ..] }",
        "c08100c0 828000c0 03c0",
        &[(json!([3, 2, 1]), "03c0 828000c0 c08100c0")],
    );
}

#[test]
fn offsets_that_move_together_keep_their_widths() {
    assert_edits(
        "struct S { n: u8, z: [uleb128; n] derived, v: [utf8 within e - b for e in z] carry b = 0 then e }",
        "03 8100 828000 8300 616263",
        &[(json!(["aa", "b", "c"]), "03 8200 838000 8400 61616263")],
    );
}

#[test]
fn digits_keep_their_blanks() {
    let spec = "struct S { v: octal terminated within 4 }";
    assert_edits(spec, "30303120", &[(json!(2), "30303220")]);
    assert_edits(
        spec,
        "30310020",
        &[(json!(2), "30320020"), (json!(64), "31303000")],
    );
    assert_edits(
        spec,
        "20312000",
        &[
            (json!(2), "20322000"),
            (json!(0), "20302000"),
            (json!(64), "31303000"),
        ],
    );
}

#[test]
fn an_edit_of_a_pinned_field_keeps_its_spelling() {
    assert_edits(
        "struct S { v: ascii padded within 3 at 0 pinned, rest: [u8; ..] }",
        "6100aa",
        &[(json!("b"), "6200aa")],
    );
    assert_edits(
        "struct S { v: uleb128 at 0 pinned, rest: [u8; ..] }",
        "8100",
        &[(json!(5), "8500")],
    );
}

#[test]
fn the_entries_of_an_array_stay_where_they_were_in_their_pool() {
    let spec = |element: &str| {
        format!(
            "struct S {{ n: u8, offsets: [u8; n] derived, v: [{element} at o in p for o in offsets], p: pool(from struct) }}
             struct R {{ text: cstr }}"
        )
    };
    let file = "03 0a0704 6300ee 6200dd 6100";
    assert_edits(
        &spec("cstr"),
        file,
        &[
            (json!(["b", "c"]), "02 0603 6300ee 6200dd"),
            (json!(["c", "a", "b"]), "03 040a07 6300ee 6200dd 6100"),
            (json!(["a", "bb", "c"]), "03 0b0704 6300ee 626200dd 6100"),
            (
                json!(["z", "a", "b", "c"]),
                "04 0d0b0805 6300ee 6200dd 6100 7a00",
            ),
        ],
    );
    assert_edits(
        &spec("R"),
        file,
        &[(
            json!([{"text": "c"}, {"text": "a"}]),
            "02 0307 6300ee dd 6100",
        )],
    );
}
