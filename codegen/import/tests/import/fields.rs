//! The keys of a field in `seq`.

use serde_json::json;

use crate::support::{dump, import, import_files, reads, rejects};

#[test]
fn numbers_have_their_own_byte_order_or_the_nearest_default() {
    let format = "
seq: [{ id: a, type: u2 }, { id: b, type: s2le }, { id: c, type: inner }, { id: d, type: f4 }]
types:
  inner: { meta: { endian: le }, seq: [{ id: e, type: u2 }] }";
    reads(
        format,
        b"\x01\x02\xfe\xff\x01\x02\x3f\xc0\0\0",
        json!({"a": 258, "b": -2, "c": {"e": 513}, "d": 1.5}),
    );
}

#[test]
fn a_chosen_byte_order_holds_for_the_types_inside() {
    let format = "
seq: [{ id: mark, type: u1 }, { id: body, type: body }]
types:
  body:
    meta: { endian: { switch-on: _parent.mark, cases: { 1: le, 2: be } } }
    seq: [{ id: word, type: word }]
    types:
      word: { seq: [{ id: value, type: u2 }] }";
    reads(
        format,
        &[1, 1, 0],
        json!({"mark": 1, "body": {"word": {"value": 1}}}),
    );
    reads(
        format,
        &[2, 1, 0],
        json!({"mark": 2, "body": {"word": {"value": 256}}}),
    );
    rejects(format, &[3, 1, 0]);
}

#[test]
fn bits_ignore_the_byte_order_and_bytes_start_whole() {
    let format = "
meta: { id: test, endian: le }
seq:
  - { id: flag, type: b1 }
  - { id: wide, type: b16 }
  - { id: byte, type: u1, if: flag }
  - { id: low, type: b3le }";
    let imported = import_files(&[("test.ksy", format)]).unwrap();
    assert_eq!(
        dump(&imported, &[0x80, 0x81, 0x7f, 9, 0xfd]),
        json!({"flag": 1, "wide": 0x0102, "byte": 9, "low": 5})
    );
}

#[test]
fn bits_go_on_from_one_element_to_the_next() {
    let format = "
seq: [{ id: items, type: item, repeat: expr, repeat-expr: 3 }, { id: byte, type: u1 }]
types:
  item: { seq: [{ id: value, type: b4 }] }";
    reads(
        format,
        &[0x12, 0x3f, 7],
        json!({"items": [{"value": 1}, {"value": 2}, {"value": 3}], "byte": 7}),
    );
}

#[test]
fn bytes_that_kaitai_ignores_are_a_named_rest() {
    let format = "
seq: [{ id: sized, type: part, size: 3 }, { id: bare, type: part }]
types:
  part: { seq: [{ id: value, type: u1 }] }";
    reads(
        format,
        &[1, 2, 3, 4, 5],
        json!({"sized": {"value": 1, "rest": "0203"}, "bare": {"value": 4}, "rest": "05"}),
    );
}

#[test]
fn a_field_that_may_take_the_rest_can_be_followed() {
    let format = "seq: [{ id: kind, type: u1 }, { id: all, size-eos: true, if: kind == 1 }]";
    reads(format, &[1, 2], json!({"kind": 1, "all": "02"}));
    reads(format, &[0, 2], json!({"kind": 0, "rest": "02"}));
}

#[test]
fn terminators_are_consumed_left_included_or_missing() {
    let format = "
seq:
  - { id: a, type: strz }
  - { id: b, terminator: 0x7c, consume: false }
  - { id: c, type: str, terminator: 0x2e, include: true }
  - { id: d, type: strz, eos-error: false }";
    reads(
        format,
        b"a\0b|c.d",
        json!({"a": "a", "b": "62", "c": "|c.", "d": "d"}),
    );
}

#[test]
fn padding_is_cut_from_the_right_only() {
    let format = "
seq:
  - { id: text, type: str, size: 5, pad-right: 0x20 }
  - { id: zeroed, type: strz, size: 3 }
  - { id: bytes, size: 4, pad-right: 0 }
  - { id: ended, size: 3, terminator: 9 }";
    let expected = json!({
        "text": "a b",
        "zeroed": "c",
        "bytes": {"padded": [1, 0, 2, 0], "value": "010002"},
        "ended": {"value": "01", "padding": "0902"},
    });
    reads(format, b"a b  c\0x\x01\0\x02\0\x01\x09\x02", expected);
}

#[test]
fn a_switch_keeps_the_bytes_of_an_unknown_case() {
    let format = "
seq: [{ id: chunks, type: chunk, repeat: eos }]
types:
  chunk:
    seq:
      - { id: kind, type: u1, enum: kind }
      - { id: body, size: 1, type: { switch-on: kind, cases: { 'kind::one': level, 'kind::two': level } } }
  level: { seq: [{ id: value, type: s1 }] }
enums:
  kind: { 1: one, 2: two }";
    let chunks = json!([{"kind": "Two", "body": {"level": {"value": -1}}}, {"kind": 7, "body": {"unknown": "ff"}}]);
    reads(format, &[2, 0xff, 7, 0xff], json!({"chunks": chunks}));
}

#[test]
fn a_switch_between_widths_is_a_number() {
    let format = "
seq:
  - { id: width, type: u1 }
  - { id: len, type: { switch-on: width, cases: { 1: u1, 2: u2 } } }
  - { id: data, size: len }";
    reads(
        format,
        &[2, 0, 1, 9],
        json!({"width": 2, "len": 1, "data": "09"}),
    );
    reads(
        format,
        &[1, 1, 9],
        json!({"width": 1, "len": 1, "data": "09"}),
    );
}

#[test]
fn cases_may_differ_in_byte_order() {
    let format = "seq: [{ id: kind, type: u1 }, { id: body, type: { switch-on: kind, cases: { 0: u2, 1: s2le } } }]";
    reads(format, &[0, 1, 0], json!({"kind": 0, "body": {"u16": 256}}));
    reads(
        format,
        &[1, 1, 0],
        json!({"kind": 1, "body": {"body_field": {"value": 1}}}),
    );
}

#[test]
fn elements_know_their_index_and_the_element_before() {
    let format = "
seq:
  - { id: sizes, type: u1, repeat: until, repeat-until: _ == 0 }
  - { id: parts, size: 'sizes[_index]', repeat: expr, repeat-expr: sizes.size }
  - { id: steps, type: 'step(_index == 0 ? 10 : steps[_index - 1].total)', repeat: eos }
types:
  step:
    params: [{ id: before, type: u4 }]
    seq: [{ id: by, type: u1 }]
    instances: { total: { value: before + by } }";
    let steps = json!([{"by": 1, "total": 11}, {"by": 2, "total": 13}]);
    reads(
        format,
        &[2, 0, 7, 8, 1, 2],
        json!({"sizes": [2, 0], "parts": ["0708", ""], "steps": steps}),
    );
}

#[test]
fn contents_and_valid_reject_other_data() {
    let format = "
seq:
  - { id: magic, contents: [A, 1] }
  - { id: kind, type: u1, valid: { any-of: [1, 3] } }
  - { id: levels, type: u1, valid: { min: 2, max: 4 }, repeat: expr, repeat-expr: 1 }
  - { id: name, type: strz, valid: { expr: '_.length != 0 and _.substring(0, 1) != \".\"' } }";
    reads(
        format,
        b"A\x01\x03\x04a.\0",
        json!({"magic": "4101", "kind": 3, "levels": [{"value": 4}], "name": "a."}),
    );
    for bytes in [
        &b"B\x01\x03\x04a\0"[..],
        b"A\x01\x02\x04a\0",
        b"A\x01\x03\x05a\0",
        b"A\x01\x03\x04\0",
        b"A\x01\x03\x04.a\0",
    ] {
        rejects(format, bytes);
    }
}

#[test]
fn processed_bytes_are_decoded() {
    let format = "
seq:
  - { id: key, type: u1 }
  - { id: masked, size: 2, process: xor(key) }
  - { id: packed, size-eos: true, process: zlib, type: level }
types:
  level: { seq: [{ id: value, type: u1 }] }";
    let bytes = b"\x0f\x0e\xff\x78\x01\x01\x01\0\xfe\xff\x07\0\x08\0\x08";
    reads(
        format,
        bytes,
        json!({"key": 15, "masked": "01f0", "packed": {"value": 7}}),
    );
}

#[test]
fn a_size_may_be_written_in_digits() {
    let format = "seq: [{ id: len, type: str, terminator: 0x3a }, { id: data, size: len.to_i }]";
    reads(
        format,
        b"2:abc",
        json!({"len": "2", "data": "6162", "rest": "63"}),
    );
}

#[test]
fn a_type_that_fills_its_size_has_no_rest() {
    let format =
        "seq: [{ id: a, type: pair, size: 2 }]\ntypes: { pair: { seq: [{ id: b, type: u2 }] } }";
    assert!(
        import(format)
            .unwrap()
            .text
            .contains("struct Pair {\n    b: u16,\n}")
    );
}
