//! Files as JSON, and back.

use bytespec_executor::json::{Document, Dump};
use bytespec_executor::{ByteOrder, ErrorKind, Format, Options, Outcome};
use serde_json::{Value as Json, json};

use crate::{ARCHIVE, archive_bytes, dump, edit, encode, format, spec};

fn parsed(text: &str) -> Json {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("{error} in {text}"))
}

/// The dump, which must give the bytes back with no other help than the spec.
fn round_trip(format: &Format, bytes: &[u8]) -> String {
    let text = dump(format, bytes);
    let document = Document::parse(text.as_bytes()).unwrap();
    let again = format.spec().format(&document.options()).unwrap();
    assert_eq!(document.value(&again).unwrap(), format.read(bytes).unwrap());
    assert_eq!(document.encode(&again).unwrap(), bytes);
    text
}

#[test]
fn a_dump_has_every_field_and_gives_the_bytes_back() {
    let expected = json!({
        "magic": "41524348", "version": 1, "count": 3,
        "entries": [
            {"kind": "Text", "flags": {"urgent": true, "level": 2}, "size": 2, "body": {"text": "hi"}},
            {"kind": "Mark", "flags": {"urgent": false, "level": 0}, "size": 0, "body": {"mark": null}},
            {"kind": 9, "flags": {"urgent": false, "level": 0, "$unnamed": 128}, "size": 1, "body": {"data": "ab"}},
        ],
        "sum": archive_bytes()[28],
    });
    assert_eq!(
        parsed(&round_trip(&format(ARCHIVE), &archive_bytes())),
        expected
    );
}

#[test]
fn wide_integers_are_exact() {
    let format = format("endian big; struct A { a: u64, b: u128, c: i128 }");
    let bytes = [&[0xff; 24][..], &i128::MIN.to_be_bytes()].concat();
    let expected = format!(
        "{{\n  \"a\": {},\n  \"b\": {},\n  \"c\": {}\n}}\n",
        u64::MAX,
        u128::MAX,
        i128::MIN
    );
    assert_eq!(round_trip(&format, &bytes), expected);
}

#[test]
fn floats_survive_bit_for_bit() {
    let singles = format("endian big; struct A { x: [f32; ..] }");
    let bits = [
        0x3dcc_cccd_u32,
        0x8000_0000,
        1,
        0xff80_0000,
        0x7fc0_0000,
        0xff80_0001,
        0x15ae_43fd,
    ];
    let text = round_trip(&singles, bits.map(u32::to_be_bytes).as_flattened());
    assert!(
        text.contains(r#"[0.1, -0.0, 1e-45, "-Infinity", "NaN", "NaN:0xff800001", 7.038531e-26]"#),
        "{text}"
    );

    let doubles = format("endian big; struct A { x: [f64; ..] }");
    let spread = (0..4000_u64).map(|index| index.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let bytes: Vec<u8> = spread
        .chain([0x7ff << 52, (0x7ff << 52) + 1])
        .flat_map(u64::to_be_bytes)
        .collect();
    parsed(&round_trip(&doubles, &bytes));
    assert_eq!(
        encode(&singles, r#"{"x": [1e39]}"#).unwrap_err().path(),
        "x[0]"
    );
}

#[test]
fn dollar_keys_carry_the_type_the_orders_and_the_parameters() {
    let spec = spec(
        "enum M: u8 { A, B } struct First { a: u8 }
         struct Second(w: 1 | 2, m: M, f: bool) { a: uint(w), magic: u16 = 0x0102 selects endian, b: u16 }",
    );
    let options = Options::new().type_name("Second").endian(ByteOrder::Big);
    let format = spec
        .format(&options.param("w", 2).param("m", "B").param("f", true))
        .unwrap();
    let expected = json!({
        "$type": "Second", "$outer_endian": "big", "$params": {"w": 2, "m": "B", "f": true},
        "a": 1, "$endian": "little", "magic": 0x102, "b": 7,
    });
    assert_eq!(parsed(&round_trip(&format, &[0, 1, 2, 1, 7, 0])), expected);

    let mut json = Vec::new();
    Dump::new(&format)
        .spec_name("demo")
        .write(&[0, 1, 2, 1, 7, 0], &mut json)
        .unwrap();
    assert_eq!(Document::parse(&json).unwrap().spec_name(), Some("demo"));
}

#[test]
fn stored_compressed_bytes_are_reused_while_they_still_fit() {
    let format = format("struct A { size: u8, data: deflate within size }");
    let text = round_trip(&format, b"\x07\x01\x02\0\xfd\xffhi");
    assert_eq!(
        parsed(&text)["data"],
        json!({"plain": "6869", "$stored": "010200fdff6869"})
    );
    let changed = encode(&format, &edit(&text, "6869", "686f")).unwrap();
    assert_eq!(parsed(&dump(&format, &changed))["data"]["plain"], "686f");
}

#[test]
fn text_cannot_steer_a_terminal() {
    let text = round_trip(
        &format("struct A { t: utf8 }"),
        "\"\\\n\x1b\x7f\u{9b}\u{202e}é".as_bytes(),
    );
    assert!(
        text.contains(r#""\"\\\n\u001b\u007f\u009b\u202eé""#),
        "{text}"
    );
}

#[test]
fn every_cut_of_a_file_dumps_as_valid_json_with_its_error() {
    let (format, bytes) = (format(ARCHIVE), [archive_bytes(), vec![0]].concat());
    for len in (0..=bytes.len()).filter(|&len| len != bytes.len() - 1) {
        for path in ["", "entries", "entries[2].body"] {
            let mut json = Vec::new();
            let result = Dump::new(&format)
                .path(path.parse().unwrap())
                .write(&bytes[..len], &mut json);
            let found = parsed(str::from_utf8(&json).unwrap());
            let holder = found
                .as_array()
                .and_then(|elements| elements.last())
                .unwrap_or(&found);
            assert_eq!(
                holder["$error"]["offset"].as_u64(),
                result.as_ref().err().map(|error| error.offset())
            );
            if path.is_empty() {
                assert_eq!(result.unwrap_err(), format.read(&bytes[..len]).unwrap_err());
                assert_eq!(Document::parse(&json).unwrap_err().path(), "$error");
            }
        }
    }
}

#[test]
fn a_part_dumps_alone_and_a_missing_one_not_at_all() {
    let (format, bytes, mut json) = (format(ARCHIVE), archive_bytes(), Vec::new());
    let mut part = |path: &str| {
        Dump::new(&format)
            .path(path.parse().unwrap())
            .write(&bytes, &mut json)
    };
    assert!(matches!(part("entries[7]"), Ok(Outcome::Missing(_))));
    assert_eq!(part("entries[0].body.text"), Ok(Outcome::Done));
    assert_eq!(json, b"\"hi\"\n");
}

#[test]
fn a_full_output_is_an_io_error() {
    let error = Dump::new(&format(ARCHIVE))
        .write(&archive_bytes(), &mut [0; 9][..])
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
}

#[test]
fn json_as_people_save_it_gives_the_same_bytes() {
    let format = format(ARCHIVE);
    let text = dump(&format, &archive_bytes());
    let saved = format!(
        "\u{feff}\r\n{}",
        text.trim_end()
            .replace('\n', "\r\n\r\n")
            .replace("  ", "\t")
    );
    let stale = edit(
        &edit(&text, "\"count\": 3", "\"count\": [\"any\"]"),
        "\"magic\": \"41524348\",",
        "",
    );
    for text in [
        saved,
        stale,
        parsed(&text).to_string(),
        edit(&text, "\"ab\"", "\"AB\""),
    ] {
        assert_eq!(encode(&format, &text).unwrap(), archive_bytes());
    }
}

#[test]
fn each_mistake_is_named_with_its_path() {
    let format = format(ARCHIVE);
    let text = dump(&format, &archive_bytes());
    let cases = [
        (
            "\"flags\"",
            "\"flgas\"",
            "entries[0].flgas",
            "did you mean `flags`?",
        ),
        (
            "\"version\"",
            "\"$endain\": 1, \"version\"",
            "$endain",
            "did you mean `$endian`?",
        ),
        (
            "\"size\": 2",
            "\"kind\": 1",
            "entries[0].kind",
            "appears twice",
        ),
        ("\"kind\": \"Mark\",", "", "entries[1].kind", "missing"),
        (
            "\"urgent\": true,",
            "",
            "entries[0].flags.urgent",
            "missing",
        ),
        (
            "\"version\": 1",
            "\"version\": 65536",
            "version",
            "from 0 to 65535, found 65536",
        ),
        ("\"version\": 1", "\"version\": 1.5", "version", "found 1.5"),
        (
            "\"version\": 1",
            "\"version\": \"1\"",
            "version",
            "found \"1\"",
        ),
        (
            "\"version\": 1",
            "\"version\": 3",
            "version",
            "version in 1..=2",
        ),
        (
            "\"version\": 1",
            "\"version\": 2",
            "entries[0].stamp",
            "its condition holds",
        ),
        (
            "\"level\": 2",
            "\"level\": 8",
            "entries[0].flags.level",
            "from 0 to 7",
        ),
        (
            "128",
            "129",
            "entries[2].flags.$unnamed",
            "no bits outside 0xf0",
        ),
        (
            "\"Text\"",
            "\"text\"",
            "entries[0].kind",
            "did you mean `Text`?",
        ),
        (
            "\"Text\"",
            "\"Blob\"",
            "entries[0].body",
            "`data`, which the tag selects",
        ),
        ("\"ab\"", "\"abc\"", "entries[2].body.data", "odd number"),
        (
            "\"hi\"",
            "\"hi\", \"data\": \"\"",
            "entries[0].body.data",
            "one arm",
        ),
        ("\"mark\": null", "", "entries[1].body", "found none"),
        (
            "\"entries\": [",
            "\"entries\": [[], ",
            "entries[0]",
            "an object for `Entry`",
        ),
        ("\"entries\": [", "\"entries\": [,", "", "line 5"),
    ];
    for (from, to, path, words) in cases {
        let error = encode(&format, &edit(&text, from, to)).unwrap_err();
        assert!(
            error.path() == path && error.message().contains(words),
            "{to}: {error}"
        );
    }
}

#[test]
fn a_field_with_a_default_is_needed_only_while_its_condition_holds() {
    let format = format("struct A { v: u8, n: u8 if v > 1 else 9, m: u8 if n == 9 }");
    round_trip(&format, &[1, 5]);
    assert_eq!(
        encode(&format, r#"{"v": 2, "m": 1}"#).unwrap_err().path(),
        "n"
    );
    assert_eq!(
        encode(&format, r#"{"v": 1, "n": 3}"#).unwrap_err().path(),
        "n"
    );
}

#[test]
fn an_unknown_byte_string_of_an_enum_may_be_hex() {
    let format = format(r#"enum Tag: [u8; 2] { Ok = b"OK", .. } struct S { tag: Tag }"#);
    assert_eq!(encode(&format, r#"{"tag": "4e4f"}"#).unwrap(), b"NO");
    assert!(encode(&format, r#"{"tag": "4e"}"#).is_err());
}

#[test]
fn one_pass_finds_the_keys_that_choose_the_format_wherever_they_are() {
    let spec = spec("struct A { x: u16 } struct B { x: u32 }");
    let defaults = Options::new().type_name("A").endian(ByteOrder::Little);
    let encode = |json: &str| {
        let mut calls = 0;
        let result = Document::process(json.as_bytes(), |document| {
            calls += 1;
            let stated = spec.format(&document.options());
            document.encode(&stated.or_else(|_| spec.format(&defaults)).unwrap())
        });
        (result.flatten().map_err(|error| error.to_string()), calls)
    };
    let file = Ok(vec![0, 0, 0, 7]);
    assert_eq!(
        encode(r#"{"$type": "B", "$endian": "big", "x": 7}"#),
        (file.clone(), 1)
    );
    assert_eq!(
        encode(r#"{"x": 7, "$type": "B", "$endian": "big"}"#),
        (file.clone(), 2)
    );
    assert_eq!(
        encode(r#"{"$type": "B", "x": 7, "\u0024endian": "big"}"#),
        (file, 2)
    );
    for (json, cause) in [
        (r#"{"x": 7} {"#, "trailing characters"),
        (r#"{"x": 7, "$error": {}}"#, "a damaged file"),
        (r#"{"x": 7.50}"#, "from 0 to 65535, found 7.50"),
        (
            r#"{"x": 18446744073709551616}"#,
            "found 18446744073709551616",
        ),
    ] {
        let (result, calls) = encode(json);
        assert!(
            result.as_ref().is_err_and(|error| error.contains(cause)),
            "{result:?}"
        );
        assert_eq!(calls, 1);
    }
    assert_eq!(encode(r#"{"x": -0}"#), (Ok(vec![0, 0]), 1));
}
