//! What was not edited does not change.

use bytespec_executor::json::Document;
use bytespec_executor::{Format, Lossless, Options, Spec, Value, testing};
use serde_json::{Value as Json, json};

use crate::{dump, encode, format};

pub(crate) fn bytes(digits: &str) -> Vec<u8> {
    hex::decode(digits.replace(' ', "")).unwrap()
}

pub(crate) fn little(text: &str) -> Format {
    format(&format!("endian little; {text}"))
}

/// The file that its dump gives after an edit.
pub(crate) fn edited(format: &Format, file: &str, edit: impl FnOnce(&mut Json)) -> String {
    let mut json = serde_json::from_str(&dump(format, &bytes(file))).unwrap();
    edit(&mut json);
    hex::encode(encode(format, &json.to_string()).unwrap())
}

#[track_caller]
pub(crate) fn assert_hex(found: &str, expected: &str) {
    assert_eq!(found, expected.replace(' ', ""));
}

pub(crate) fn array(json: &mut Json) -> &mut Vec<Json> {
    json.as_array_mut().unwrap()
}

/// Each spec with a file, and its canonical form unless that changes a pinned field.
const CASES: &[(&str, &str, Option<&str>)] = &[
    (
        "struct S { sizes: [u8; 1] derived, lists: [[uleb128; ..] within size for size in sizes] }",
        "03 8100 02",
        Some("02 01 02"),
    ),
    (
        "struct S { parts: [Part; ..] via xor(0) } struct Part { start: u8, name: cstr at start, level: u8 if remaining() > 0 }",
        "02 ee 6100",
        Some("01 6100"),
    ),
    (
        "struct S { kind: u8, value: u32, s: cstr at value in p if kind == 1, p: pool(from struct) }",
        "00 2a000000",
        Some("00 00000000"),
    ),
    (
        "struct S { k: u8, v: u32, b: match k { 0 => text: utf8 within v, _ => number } }",
        "01 78563412",
        Some("01 00000000"),
    ),
    (
        "struct S { n: u8, data: [u8; n / 4] }",
        "07 aa",
        Some("04 aa"),
    ),
    (
        "struct S { n: u8, b: match peek(u8) { 1 => data: [u8; n / 4], _ => other: u8 } }",
        "07 01",
        Some("04 01"),
    ),
    (
        "struct S { n: u8, b: match peek(u8) { 1 => data: [u8; n / 4], _ => other: u8 } }",
        "07 02",
        Some("00 02"),
    ),
    (
        "struct S { n: u8, data: [u8; n / 4] if peek(u8) == 1, last: u8 }",
        "07 01 02",
        Some("04 01 02"),
    ),
    (
        "struct S { n: u8, t: T(n) } struct T(n: u8) { data: [u8; n / 4] }",
        "07 aa",
        Some("04 aa"),
    ),
    (
        "struct S { n: uleb128, o: u8, d: [u8; n], v: u8 at o pinned }",
        "8300 04 aabbcc",
        None,
    ),
    (
        "struct S { p: u8, _: [u8; 2], v: u16 at p pinned }",
        "01 aabb",
        None,
    ),
    (
        "struct S { name: ascii padded within 4 }",
        "61 00 62 63",
        Some("61 00 00 00"),
    ),
    (
        "struct S { a: u8, b: u8, x: cstr at a in p, y: cstr at b in p, p: pool(from struct) }",
        "05 02 616200 636400",
        Some("02 05 636400 616200"),
    ),
    (
        "struct S { a: u8, b: u8, x: cstr at a in p, y: cstr at b in p, p: pool(from struct) }",
        "03 04 ee 616200 ff",
        Some("02 05 616200 6200"),
    ),
    (
        "struct S { a: u8, b: u8, x: u8 at a, y: u16 at b }",
        "06 03 ee 0102 ff 07",
        Some("02 03 07 0102"),
    ),
    (
        "struct S { a: u8, b: u8, x: u16 at a }",
        "00 05",
        Some("02 05 0005"),
    ),
    (
        "struct S { o: u8, sum: u8 = sum8(..), align 4, x: u8 at o }",
        "03 0e 0a 01",
        Some("04 05 0000 01"),
    ),
    (
        "struct S { items: [I; ..] } struct I { a: u8, align 4 or end }",
        "01 000000 02 ee",
        Some("01 000000 02 000000"),
    ),
    (
        "struct S { a: u16, c: u16 = internet_sum(..) }",
        "ffff ffff",
        Some("ffff 0000"),
    ),
    (
        "struct S { n: u8, v: [sleb128; n] }",
        "02 ff7f 01",
        Some("02 7f 01"),
    ),
];

#[test]
fn every_file_comes_back_and_has_a_canonical_form() {
    for &(spec, file, canonical) in CASES {
        let (format, file) = (little(spec), bytes(file));
        let text = dump(&format, &file);
        assert_eq!(encode(&format, &text).unwrap(), file, "{spec}");
        assert_eq!(
            format.read_lossless(&file).unwrap().to_bytes().unwrap(),
            file,
            "{spec}"
        );
        assert_eq!(testing::lossless(&format, &file), Ok(()));
        let written = Document::parse(text.as_bytes())
            .unwrap()
            .encode_canonical(&format);
        match canonical.map(bytes) {
            Some(canonical) => {
                assert_eq!(written.unwrap(), canonical, "{spec}");
                assert!(!dump(&format, &canonical).contains('$'), "{spec}");
            }
            None => assert_eq!(written.unwrap_err().path(), "v"),
        }
    }
}

#[test]
fn padding_and_widths_stay_while_they_fit() {
    let format = little(
        "struct S { size: uleb128, text: utf8 within size, align 4, name: ascii padded within 4 }",
    );
    let file = "828000 6869 aabbcc 61000063";
    let set = |key: &str, text: &str| edited(&format, file, |json| json[key] = json!(text));
    assert_hex(&set("text", "ho"), "828000 686f aabbcc 61000063");
    assert_hex(&set("text", "hi!"), "838000 686921 0000 61000063");
    assert_hex(&set("name", "xy"), "828000 6869 aabbcc 78790063");
    assert_hex(&set("name", ""), "828000 6869 aabbcc 00000063");
    assert_hex(&set("name", "xyz"), "828000 6869 aabbcc 78797a00");
}

#[test]
fn a_derived_field_is_computed_anew_once_its_data_changes() {
    let format = little("struct S { n: u8, data: [u8; n / 4] }");
    assert_hex(
        &edited(&format, "07 aa", |json| json["data"] = json!("bb")),
        "07 bb",
    );
    assert_hex(
        &edited(&format, "07 aa", |json| json["data"] = json!("bbcc")),
        "08 bbcc",
    );
    assert_hex(
        &edited(&format, "07 aa", |json| json["n"] = json!(99)),
        "07 aa",
    );
    let format =
        little("struct S { k: u8, v: u8, b: match k { 0 => text: utf8 within v, _ => number } }");
    let retag = |json: &mut Json| (json["k"], json["b"]) = (json!(0), json!({"text": ""}));
    assert_hex(&edited(&format, "01 2a", retag), "00 00");
}

#[test]
fn a_spelling_travels_with_its_element() {
    let numbers = little("struct S { v: [uleb128; ..] }");
    let file = "01 8300 03 858000";
    assert_hex(
        &edited(&numbers, file, |json| drop(array(&mut json["v"]).remove(0))),
        "8300 03 858000",
    );
    assert_hex(
        &edited(&numbers, file, |json| json["v"] = json!([5, 3, 3, 1])),
        "858000 8300 03 01",
    );
    assert_hex(
        &edited(&numbers, file, |json| json["v"] = json!([1, 3, 3, 6])),
        "01 8300 03 868000",
    );
    assert_hex(
        &edited(&numbers, "03 05 8300", |json| {
            drop(array(&mut json["v"]).pop())
        }),
        "03 05",
    );

    let records = little("struct S { items: [I; ..] } struct I { a: u8, align 2 or end }");
    assert_hex(
        &edited(&records, "01aa 0200 03", |json| {
            drop(array(&mut json["items"]).remove(1))
        }),
        "01aa 03",
    );
    assert_hex(
        &edited(&records, "01aa 0200 03", |json| {
            array(&mut json["items"]).reverse()
        }),
        "0300 0200 01aa",
    );
}

const NAMES: &str = "struct S { n: u8, names: [N(p); n], p: pool(from struct) } struct N(p: pool) { o: u8, text: cstr at o in p }";

#[test]
fn a_pool_keeps_its_order_its_gaps_and_its_sharing() {
    let (format, file) = (little(NAMES), "03 08 04 08 616200 ee 6300");
    let rename = |index: usize, text: &str| {
        edited(&format, file, |json| {
            json["names"][index]["text"] = json!(text)
        })
    };
    assert_hex(&rename(1, "abc"), "03 09 04 09 61626300 ee 6300");
    assert_hex(&rename(0, "xy"), "03 0a 04 08 616200 ee 6300 787900");
    assert_hex(
        &edited(&format, file, |json| {
            drop(array(&mut json["names"]).remove(1))
        }),
        "02 04 04 ee 6300",
    );
    assert_hex(
        &edited(&format, file, |json| array(&mut json["names"]).swap(0, 1)),
        "03 04 08 08 616200 ee 6300",
    );
    assert_hex(
        &edited(&format, file, |json| {
            array(&mut json["names"]).insert(0, json!({"text": "z"}))
        }),
        "04 0b 09 05 09 616200 ee 6300 7a00",
    );
}

#[test]
fn what_moves_stays_aligned_and_summed() {
    let format = little(
        "struct S { a: u8, b: u8, sum: u8 = sum8(..), _: u8, x: cstr at a in p, y: cstr at b in p, p: pool(from struct, align 4) }",
    );
    let file = "08 04 df 00 6100eeee 62003400";
    assert_hex(
        &edited(&format, file, |json| json["y"] = json!("aaaa")),
        "0c 04 2a 00 6161616100000000 62003400",
    );

    let format = little("struct S { sector: u8, name: cstr, data: u8 at sector * 4 }");
    assert_hex(
        &edited(&format, "01 6100 ee 07", |json| json["name"] = json!("ab")),
        "02 616200 ee 000000 07",
    );
}

#[test]
fn a_spelling_that_would_change_the_value_is_not_used() {
    let format = little("struct S { a: uleb128 }");
    let tampered = r#"{"a": 3, "$spelling": {"a": {"bytes": "8400", "plain": "03"}}}"#;
    let mut reports = 0;
    let written = Document::parse(tampered.as_bytes())
        .unwrap()
        .encode_reporting(&format, |_| reports += 1);
    assert_eq!((written.unwrap(), reports), (vec![3], 1));
    let error = encode(&format, r#"{"a": 3, "$spelling": {"b": {}}}"#).unwrap_err();
    assert_eq!(error.path(), "$spelling.b");
}

#[test]
fn a_tape_says_what_a_plain_rewrite_would_change() {
    let (format, file) = (
        little("struct S { items: [I; ..] } struct I { n: uleb128, _: u8 }"),
        bytes("01 00 8200 ee"),
    );
    let mut tape = format.read_lossless(&file).unwrap();
    let changes: Vec<String> = tape.changes().iter().map(ToString::to_string).collect();
    assert_eq!(
        changes,
        [
            "in `items[1].n`: the bytes 8200 would be spelt plainly",
            "in `items[1]`: the padding ee would be zeros"
        ]
    );
    tape.set("items[1].n", &Value::Int(5)).unwrap();
    assert_eq!(tape.to_bytes().unwrap(), bytes("01 00 8500 ee"));
    assert_eq!(tape.to_canonical_bytes().unwrap(), bytes("01 00 05 00"));
}

mod list {
    bytespec::spec! {
        struct List { count: u8, items: [Item(names); count], sum: u8 = sum8(count..=items), names: pool(from struct) }
        struct Item(names: pool) { id: u8, _: u8, offset: u8, name: cstr at offset in names }
    }
}

#[test]
fn a_generated_value_keeps_the_spelling_of_the_elements_that_it_is_like() {
    let spec = Spec::from_sources(list::SPEC).unwrap();
    let (format, file) = (
        spec.format(&Options::new()).unwrap(),
        bytes("03 01aa0f 02bb0d 03cc0b 61 6300 6200 6100"),
    );
    let mut list = Lossless::<list::List>::from_bytes(&format, &file).unwrap();
    assert_eq!(list.to_bytes().unwrap(), file);
    list.items.remove(0);
    list.items.swap(0, 1);
    list.items[0].name.push('c');
    assert_eq!(
        list.to_bytes().unwrap(),
        bytes("02 03cc08 02bb0b a1 636300 6200")
    );

    let (lenient, broken) = (
        spec.format(&Options::new().lenient(true)).unwrap(),
        bytes("01 01aa05 77 6100"),
    );
    assert!(Lossless::<list::List>::from_bytes(&format, &broken).is_err());
    let list = Lossless::<list::List>::from_bytes(&lenient, &broken).unwrap();
    assert_eq!(
        (list.flaws()[0].path(), list.items[0].name.as_str()),
        ("sum", "a")
    );
    assert_eq!(list.to_bytes().unwrap(), broken);
}

#[test]
fn a_delimiter_may_be_missing_before_a_trailer() {
    let format = little(
        "struct S { n: u8, data: [u8; n], name: ascii before(b':') or end, rest: [u8; ..], level: u8 from end }",
    );
    assert_hex(&edited(&format, "01 aa 61 07", |_| {}), "01 aa 61 07");
}

#[test]
fn a_trailer_can_start_with_a_zero_after_no_zeros() {
    let format = little("struct S { gap: zeros(..), rest: [u8; ..], level: u8 from end }");
    assert_hex(&edited(&format, "00", |_| {}), "00");
    let outer =
        little("struct S { gap: zeros(..), t: T } struct T { gap: zeros(..), level: u8 from end }");
    assert!(encode(&outer, r#"{"gap": 0, "t": {"gap": 0, "level": 0}}"#).is_err());
}

#[test]
fn padding_can_follow_a_jump_to_before_its_struct() {
    let format = little(
        "struct S { a: u16, b: B } struct B { start: u8, x: u8 at start in file, align 2 or end }",
    );
    assert_eq!(testing::lossless(&format, &bytes("0700 00")), Ok(()));
}

#[test]
fn elements_keep_a_spelling_that_alone_fills_their_room() {
    let format = little("struct S { width: u8, values: [int(..) within width; 2] }");
    assert_hex(&edited(&format, "02 0100 0001", |_| {}), "02 0100 0001");
}

#[test]
#[cfg(target_arch = "x86_64")] // Frames have other sizes elsewhere.
fn the_deepest_tree_fits_on_the_stack_that_a_thread_has_by_default() {
    let tree = (0..127).fold(vec![0; 3], |inner, _| {
        [&[1][..], &(inner.len() as u16).to_le_bytes(), &inner].concat()
    });
    let round_trip = move || {
        let format = little(
            "struct S { kind: u8, size: u16, body: match kind { 1 => parts: [S; ..], _ => data: [u8; ..] } within size }",
        );
        assert_eq!(format.write(&format.read(&tree).unwrap()).unwrap(), tree);
        assert_eq!(encode(&format, &dump(&format, &tree)), Ok(tree));
    };
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    thread.spawn(round_trip).unwrap().join().unwrap();
}
