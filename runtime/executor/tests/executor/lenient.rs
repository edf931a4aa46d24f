//! Reading on past what is broken.

use bytespec_executor::json::Document;
use bytespec_executor::{Format, Options, Value};
use serde_json::json;

use crate::lossless::{assert_hex, bytes, edited};
use crate::respelling::reported;
use crate::{dump, encode, spec};

const CHUNKS: &str = "
    struct File { version: u8 where version < 3, chunks: [Chunk; ..] }
    struct Chunk {
        kind: u8, count: u8, size: u8,
        body: match kind { 0 => text: utf8, _ => flags: [bool; count] } within size,
        sum: u8 = sum8(body),
    }";
const BROKEN: &str = "07  000002 6869 00  010202 0109 0a  000001 ff ff";

fn lenient(text: &str) -> Format {
    spec(text).format(&Options::new().lenient(true)).unwrap()
}

#[test]
fn each_flaw_is_reported_at_its_place() {
    let (format, file) = (lenient(CHUNKS), bytes(BROKEN));
    let tape = format.read_tape(&file).unwrap();
    let places: Vec<_> = tape
        .flaws()
        .iter()
        .map(|flaw| (flaw.path(), flaw.offset()))
        .collect();
    assert_eq!(
        places,
        [
            ("version", 0),
            ("chunks[0].sum", 6),
            ("chunks[1].body.flags[1]", 11),
            ("chunks[2].body.text", 16)
        ]
    );
    assert_eq!(
        tape.into_value().at("chunks[1].body"),
        Some(&Value::Unread(vec![1, 9]))
    );
    assert_eq!(
        crate::format(CHUNKS).read(&file).unwrap_err().path(),
        "version"
    );
}

#[test]
fn a_lenient_dump_encodes_to_the_same_bytes_and_takes_edits() {
    let format = lenient(CHUNKS);
    assert_eq!(
        encode(&crate::format(CHUNKS), &dump(&format, &bytes(BROKEN))).unwrap(),
        bytes(BROKEN)
    );
    let reword = |json: &mut serde_json::Value| {
        assert_eq!(json["chunks"][2]["body"], json!({"$raw": "ff"}));
        json["chunks"][0]["body"]["text"] = json!("a");
        json["chunks"][2]["body"] = json!({"$raw": "fefe"});
    };
    assert_hex(
        &edited(&format, BROKEN, reword),
        "07  000001 61 61  010202 0109 0a  000002 fefe fc",
    );
}

#[test]
fn the_canonical_form_has_the_right_checksums() {
    let (format, text) = (
        crate::format(CHUNKS),
        dump(&lenient(CHUNKS), &bytes("01 000002 6869 00")),
    );
    let written = Document::parse(text.as_bytes())
        .unwrap()
        .encode_canonical(&format);
    assert_eq!(written.unwrap(), bytes("01 000002 6869 d1"));
}

#[test]
fn only_a_sized_part_can_be_bytes() {
    let error = encode(
        &crate::format(CHUNKS),
        r#"{"version": 1, "chunks": [{"$raw": "00"}]}"#,
    )
    .unwrap_err();
    assert_eq!(error.path(), "chunks[0].$raw");
    assert_eq!(
        lenient(CHUNKS)
            .read(&bytes("01 000005 68"))
            .unwrap_err()
            .path(),
        "chunks[0].body"
    );
}

const ADVISORY: &str = "
    struct File { parts: [Part; ..] }
    struct Part { size: u8, body: Body within size advisory, sum: u8 = sum8(body) advisory }
    struct Body { level: uleb128 where level < 4 }";

#[test]
fn what_is_advisory_is_read_on_from_whatever_the_options() {
    let file = "028100 81  0109 09  0102 ee";
    for format in [crate::format(ADVISORY), lenient(ADVISORY)] {
        let input = bytes(file);
        let tape = format.read_tape(&input).unwrap();
        let paths: Vec<_> = tape.flaws().iter().map(|flaw| flaw.path()).collect();
        assert_eq!(paths, ["parts[1].body.read.level", "parts[2].sum"]);
        assert_hex(&edited(&format, file, |_| {}), file);
        let edit = |json: &mut serde_json::Value| {
            assert_eq!(json["parts"][1]["body"], json!({"unread": "09"}));
            json["parts"][1]["body"] = json!({"unread": "0909"});
            json["parts"][2]["body"]["read"]["level"] = json!(3);
        };
        assert_hex(
            &edited(&format, file, edit),
            "028100 81  020909 12  0103 03",
        );
    }
}

#[test]
fn only_a_checksum_or_a_sized_part_is_advisory() {
    for member in [
        "a: u8",
        "a: u8 = 1",
        "a: u8 within 1 = 1",
        "a: ascii padded within 4",
        "p: pool",
        "a: b\"A\"",
    ] {
        let text = format!("struct S {{ {member} advisory }}");
        let report = bytespec_executor::Spec::from_text("test.bspec", &text)
            .err()
            .unwrap();
        assert!(
            report.to_string().contains("cannot be `advisory`"),
            "{member}: {report}"
        );
    }
    spec("struct S { advisory: u8, data: [u8; advisory] }");
}

#[test]
fn a_size_inside_a_part_that_does_not_read_comes_back() {
    let text =
        "struct S { plain: uleb128, size: uleb128, part: Part within plain via zlib within size }
        struct Part { data: [u8; ..] }";
    let format = crate::spec(text)
        .format(&bytespec_executor::Options::new().lenient(true))
        .unwrap();
    let json = crate::dump(&format, b"\x05\x01a");
    assert_eq!(crate::encode(&format, &json).unwrap(), b"\x05\x01a");
}

#[test]
fn what_is_derived_from_a_flawed_part_keeps_its_bytes() {
    let arms = |tag: &str, [first, second]: [&str; 2]| {
        format!(
            "tag: {tag} derived, size: u8, body: match tag {{ {first} => none, {second} => text: utf8 }} within size"
        )
    };
    let (number, text) = (
        arms("u8", ["1", "2"]),
        arms("ascii within 1", ["\"a\"", "\"b\""]),
    );
    for (members, file) in [
        (number.as_str(), "02 01 ff"),
        (&number, "09 01 61"),
        (&text, "62 01 ff"),
        (&arms("[u8; 1]", ["b\"a\"", "b\"b\""]), "62 01 ff"),
        ("flag: u8 derived, level: u8 if flag == 1", "07"),
        (
            "start: u8 where start % 4 == 0, name: cstr at start",
            "02 ee 6100",
        ),
        (
            "start: u8 where start % 4 == 0, name: cstr at start in heap, heap: pool(from struct)",
            "02 ee 6100",
        ),
        (
            "plain: u8, size: u8, text: utf8 within plain via xor(1) within size",
            "01 01 fe",
        ),
        (
            "has_size: bool, plain: u8 if has_size else 1, size: u8, data: deflate(plain) within size",
            "00 01 ff",
        ),
        ("level: u8, less: u8 = level - 1", "00 09"),
        (
            "steps: [decimal within 1; 2] carry sum = 0 then sum + it, data: [u8; sum]",
            "78 31 aa",
        ),
    ] {
        let format = lenient(&format!("struct A {{ {members} }}"));
        assert_eq!(
            encode(&format, &dump(&format, &bytes(file))),
            Ok(bytes(file)),
            "{members}"
        );
    }
    assert!(
        lenient(&format!("struct A {{ {text} }}"))
            .read(b"c\x01a")
            .is_err()
    );
}

#[test]
fn a_derived_tag_follows_an_arm_that_takes_the_place_of_unread_bytes() {
    let format = lenient(
        "struct A { tag: u8 derived, size: u8, body: match tag { 1 => none, 2 => text: utf8 } within size }",
    );
    let repair = |json: &mut serde_json::Value| json["body"] = json!({"none": null});
    assert_hex(&edited(&format, "02 01 ff", repair), "01 00");
    let error = encode(&format, r#"{"body": {"$raw": "ff"}}"#).unwrap_err();
    assert!(error.to_string().contains("in `tag`"), "{error}");
}

#[test]
fn nothing_can_name_what_an_unread_array_would_have_carried() {
    let format = lenient(
        "struct A { size: u8, steps: [i8; 1] within size carry sum = 0 then sum + it, data: [u8; sum] }",
    );
    assert_eq!(
        format.read(&bytes("02 0109 aa")).unwrap_err().path(),
        "data"
    );
}

#[test]
fn a_failed_check_cannot_leave_a_byte_unfinished() {
    let format = lenient(
        "endian big; struct A { count: u8 where count % 2 == 0, nibbles: [u4; count], rest: [u8; ..] }",
    );
    assert!(format.read(&bytes("02 12 ff")).is_ok());
    assert_eq!(
        format.read(&bytes("01 12 ff")).unwrap_err().expected(),
        "whole bytes"
    );
}

#[test]
fn a_padded_or_delimited_part_that_does_not_read_is_kept_as_bytes() {
    for (members, file, raw) in [
        ("v: ascii padded within 3", "ff00aa", "ff00aa"),
        ("v: bool padded within 3", "0500aa", "0500aa"),
        ("n: u8, v: [bool; n] padded within 3", "02 0105aa", "0105aa"),
        (r#"v: decimal terminated("\n", "\r\n")"#, "78 0d0a", "78"),
        (r#"v: B terminated("\n", "\r\n")"#, "05 0d0a", "05"),
    ] {
        let format = lenient(&format!(
            "struct A {{ {members}, last: u8 }} struct B {{ flag: bool }}"
        ));
        let edit = |json: &mut serde_json::Value| {
            assert_eq!(json["v"], json!({"$raw": raw}), "{members}");
            json["last"] = json!(8);
        };
        assert_hex(
            &edited(&format, &format!("{file} 07"), edit),
            &format!("{file} 08"),
        );
    }
    let error = encode(
        &lenient("struct A { v: ascii padded within 3 }"),
        r#"{"v": {"$raw": "ff"}}"#,
    );
    assert_eq!(error.unwrap_err().path(), "v");
}

#[test]
fn it_is_a_flaw_that_something_depends_on_a_part_that_did_not_read() {
    let flaws = |members: &str| {
        let format = lenient(&format!(
            "struct A {{ {members} }} struct H {{ n: u8, flag: bool }} struct W {{ h: H within 2 }}"
        ));
        let tape = format.read_tape(&[2, 5, 0xaa, 0xbb]).unwrap();
        Vec::from_iter(tape.flaws().iter().map(|flaw| flaw.expected().to_owned()))
    };
    assert_eq!(flaws("h: H within 2, rest: [u8; ..]"), ["0 or 1"]);
    assert_eq!(
        flaws("h: H within 2, data: [u8; h.n], rest: [u8; ..]"),
        ["0 or 1", "a value, since `data` depends on it"]
    );
    assert_eq!(
        flaws("w: W, data: [u8; w.h.n], rest: [u8; ..]"),
        ["0 or 1", "a value, since other parts depend on it"]
    );
}

#[test]
fn offsets_in_a_part_that_did_not_read_are_said_to_be_stale_once_parts_move() {
    let format = lenient(
        "struct S { h: cstr, n: u8, v: [E(p); ..] within n, p: pool(from struct) }
         struct E(p: pool) { o: u8, t: cstr at o in p }",
    );
    let warning =
        |name: &str| reported(&format, "6800 02 0540 6100", |json| json["h"] = json!(name)).1;
    assert_eq!(warning("x"), "");
    assert!(warning("xyz").contains("offsets inside a `$raw` part"));
    let text = dump(&format, &bytes("6800 02 0540 6100"));
    let canonical = Document::parse(text.as_bytes())
        .unwrap()
        .encode_canonical(&format);
    assert!(
        canonical
            .unwrap_err()
            .to_string()
            .contains("offsets inside a `$raw` part")
    );
}

#[test]
fn an_array_that_goes_by_an_unread_element_says_so() {
    let format =
        lenient("struct S { v: [R padded within 2; until it.x == 0] } struct R { x: u8, f: bool }");
    let tape = format.read_tape(&[1, 5]).unwrap();
    assert_eq!(
        tape.flaws()[1].expected(),
        "a value, since other parts depend on it"
    );
}

#[test]
fn bytes_that_are_repaired_in_place_leave_the_other_spellings_alone() {
    let format = lenient(r#"struct S { a: uleb128, t: utf8 terminated("\n"), _: u8 }"#);
    let found = reported(&format, "8100 ff0a aa", |json| {
        json["t"]["$raw"] = json!("61")
    });
    assert_eq!(found, ("8100610aaa".to_owned(), String::new()));
}

#[test]
fn a_delimiter_travels_with_bytes_that_did_not_read() {
    let format = lenient(r#"struct S { v: [utf8 terminated("\n", "\r\n"); ..] }"#);
    let reverse = |json: &mut serde_json::Value| json["v"].as_array_mut().unwrap().reverse();
    assert_hex(&edited(&format, "ff0d0a fe0a", reverse), "fe0a ff0d0a");
}

#[test]
fn a_struct_does_not_take_the_delimiter_of_its_unread_neighbours() {
    let format =
        lenient(r#"struct S { v: [R terminated("\n", "\r\n"); ..] } struct R { f: bool }"#);
    assert_hex(&edited(&format, "050d0a 010a", |_| {}), "050d0a 010a");
}
