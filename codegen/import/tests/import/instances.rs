//! Values, positioned instances, and what a type takes from the types around it.

use serde_json::json;

use crate::support::{dump, import, import_files, reads, rejects};

#[test]
fn division_rounds_down() {
    let format = "
seq: [{ id: a, type: s1 }, { id: b, type: s1 }]
instances:
  by_four: { value: a / 4 }
  by_three: { value: a / 3 }
  mod_four: { value: a % 4 }
  mod_three: { value: a % 3 }
  by_b: { value: 'b != 0 ? a / b : 0' }";
    let expected = |a: i8, b: i8, [by_four, by_three, mod_four, mod_three, by_b]: [i8; 5]| json!({"a": a, "b": b, "by_four": by_four, "by_three": by_three, "mod_four": mod_four, "mod_three": mod_three, "by_b": by_b});
    reads(format, &[0xf9, 2], expected(-7, 2, [-2, -3, 1, 2, -4]));
    reads(format, &[7, 0xfe], expected(7, -2, [1, 2, 3, 1, -4]));
}

#[test]
fn parent_and_root_become_parameters() {
    let format = "
seq: [{ id: header, type: header }, { id: table, type: table }]
types:
  header: { seq: [{ id: len, type: u1 }, { id: name, size: _root.header.len }] }
  table: { seq: [{ id: extra, type: u1 }, { id: row, type: row }] }
  row: { seq: [{ id: cells, size: _root.header.len + _parent.extra }] }";
    let expected = json!({"header": {"len": 1, "name": "09"}, "table": {"extra": 1, "row": {"cells": "0506"}}});
    reads(format, &[1, 9, 1, 5, 6], expected);
    assert!(
        import(format)
            .unwrap()
            .text
            .contains("struct Row(header_len: u8, extra: u8)")
    );
}

#[test]
fn a_path_from_the_root_may_mean_another_value_of_the_same_type() {
    let format = "
seq: [{ id: first, type: 'box(false)' }, { id: second, type: 'box(true)' }]
types:
  box: { params: [{ id: is_copy, type: bool }], seq: [{ id: part, type: part }] }
  part: { seq: [{ id: len, type: u1 }, { id: data, size: _root.first.part.len, if: _parent.is_copy }] }";
    assert!(
        import(format)
            .unwrap_err()
            .message
            .contains("`first` is needed before it is read")
    );
}

#[test]
fn a_nested_top_type_keeps_the_outermost_root() {
    let format = "
seq:
  - { id: len, type: u1 }
  - { id: data, size: _root.len }
  - { id: next, type: test, if: len != 0 }";
    reads(
        format,
        &[1, 7, 0, 8],
        json!({"len": 1, "data": "07", "next": {"len": 0, "data": "08"}}),
    );
}

#[test]
fn an_absent_field_does_not_stop_a_type_that_does_not_use_it() {
    let format = "
seq:
  - { id: version, type: u1 }
  - { id: extra, type: extra, if: version > 1 }
  - { id: body, type: body }
types:
  extra: { seq: [{ id: len, type: u1 }] }
  body: { seq: [{ id: data, size: _parent.extra.len, if: _parent.version > 1 }] }";
    reads(format, &[1], json!({"version": 1, "body": {}}));
    reads(
        format,
        &[2, 1, 9],
        json!({"version": 2, "extra": {"len": 1}, "body": {"data": "09"}}),
    );
}

#[test]
fn positions_count_in_their_own_streams() {
    let format = "
seq: [{ id: skipped, size: 1 }, { id: page, type: page, size: 4 }, { id: names, type: names, size: 2 }]
types:
  page: { seq: [{ id: skipped, size: 1 }, { id: cell, type: cell }] }
  cell:
    seq: [{ id: offset, type: u1 }]
    instances:
      in_page: { pos: offset, type: u1 }
      in_file: { io: _root._io, pos: offset, type: u1 }
      in_names: { io: _root.names._io, pos: offset - 1, type: u1 }
      tail: { pos: offset, size-eos: true }
      last: { pos: _io.size - 1, type: u1 }
  names: {}";
    let dump = dump(&import(format).unwrap(), &[10, 11, 2, 13, 14, 15, 16, 17]);
    let cell = json!({"offset": 2, "in_page": 13, "in_file": 2, "in_names": 16, "tail": "0d0e", "last": 14});
    assert_eq!(dump["page"]["cell"], cell);
}

#[test]
fn a_position_is_kept_from_when_it_is_first_asked_for() {
    let format = "
seq:
  - { id: name, type: strz }
  - { id: padding, size: (4 - mark) % 4 }
  - { id: more, type: u1, if: not _io.eof }
instances:
  mark: { value: _io.pos }";
    reads(
        format,
        b"a\0xy",
        json!({"name": "a", "mark": 2, "padding": "7879"}),
    );
}

#[test]
fn what_is_only_for_display_is_dropped_with_a_warning_and_a_comment() {
    let format = "
seq: [{ id: rate, type: u1 }]
instances:
  label: { value: '\"rate \" + rate.to_s' }
  half: { value: rate / 2.0 }
  period: { value: 1000 / rate }
  double: { value: rate * 2 }";
    let imported = import(format).unwrap();
    assert_eq!(dump(&imported, &[0]), json!({"rate": 0, "double": 0}));
    let lines: Vec<usize> = imported
        .warnings
        .iter()
        .map(|warning| warning.place.line)
        .collect();
    assert_eq!(lines, [4, 5, 6]);
    assert!(
        imported
            .text
            .contains("// `half` is not shown: a spec cannot compute a float.")
    );
}

#[test]
fn a_value_that_needs_a_later_field_of_its_holder_is_dropped() {
    let format = "
seq: [{ id: part, type: part }, { id: base, type: u1 }, { id: data, size: part.total }]
types:
  part: { seq: [{ id: len, type: u1 }], instances: { total: { value: len + _parent.base } } }";
    reads(
        format,
        &[1, 1, 7, 8],
        json!({"part": {"len": 1}, "base": 1, "data": "0708"}),
    );
}

#[test]
fn an_imported_format_is_its_own_root() {
    let main = "{ meta: { id: main, imports: [near, /far] }, seq: [{ id: len, type: u1 }, { id: a, type: near }, { id: b, type: far }] }";
    let near =
        "{ meta: { id: near }, seq: [{ id: len, type: u1 }, { id: data, size: _root.len }] }";
    let far = "{ meta: { id: far, endian: le }, seq: [{ id: value, type: u2 }] }";
    let imported = import_files(&[
        ("main.ksy", main),
        ("near.ksy", near),
        ("library/far.ksy", far),
    ])
    .unwrap();
    assert_eq!(
        dump(&imported, &[9, 1, 7, 2, 0]),
        json!({"len": 9, "a": {"len": 1, "data": "07"}, "b": {"value": 2}})
    );
}

#[test]
fn formats_may_hold_each_other() {
    let outer = "{ meta: { id: outer, imports: [inner] }, seq: [{ id: more, type: u1 }, { id: body, type: inner, if: more == 1 }] }";
    let inner = "{ meta: { id: inner, imports: [outer] }, seq: [{ id: tunnel, type: outer }] }";
    let imported = import_files(&[("outer.ksy", outer), ("inner.ksy", inner)]).unwrap();
    assert_eq!(
        dump(&imported, &[1, 0]),
        json!({"more": 1, "body": {"tunnel": {"more": 0}}})
    );
}

#[test]
fn a_field_may_depend_on_a_positioned_instance() {
    let format = "
seq: [{ id: part, type: part }, { id: data, size: part.len }, { id: more, type: u1, if: flag == 1 }]
instances: { flag: { pos: _io.size - 1, type: u1 } }
types:
  part: { seq: [{ id: skipped, size: 1 }], instances: { len: { pos: 0, type: u1 } } }";
    let expected = json!({"part": {"skipped": "01", "len": 1}, "data": "07", "flag": 1, "more": 1});
    reads(format, &[1, 7, 1], expected);
}

#[test]
fn text_and_arrays_are_passed_in_whole() {
    let format = "
seq:
  - { id: name, type: strz }
  - { id: columns, type: column, repeat: expr, repeat-expr: 2 }
  - { id: row, type: row }
types:
  column: { seq: [{ id: width, type: u1 }] }
  row:
    seq:
      - { id: cells, size: '_root.columns[_index].width', repeat: expr, repeat-expr: _root.columns.size }
      - { id: last, type: { switch-on: _parent.name, cases: { '\"a\"': column } } }";
    let row = json!({"cells": ["", "0506"], "last": {"column": {"width": 7}}});
    reads(
        format,
        b"a\0\0\x02\x05\x06\x07",
        json!({"name": "a", "columns": [{"width": 0}, {"width": 2}], "row": row}),
    );
}

#[test]
fn an_instance_that_takes_no_bytes_needs_no_position() {
    let format = "
seq: [{ id: raw, type: u1 }]
instances: { flags: { type: flags(raw) } }
types:
  flags: { params: [{ id: all, type: u1 }], instances: { is_odd: { value: all & 1 != 0 } } }";
    reads(format, &[3], json!({"raw": 3, "flags": {"is_odd": true}}));
}

#[test]
fn instances_that_point_in_a_circle_end_at_the_limit_on_depth() {
    let format = "
seq: [{ id: first, type: node }]
types:
  node: { seq: [{ id: ofs, type: u1 }], instances: { next: { pos: ofs, type: node, if: ofs != 0 } } }";
    reads(
        format,
        &[1, 0],
        json!({"first": {"ofs": 1, "next": {"ofs": 0}}, "rest": "00"}),
    );
    rejects(format, &[1, 1]);
}
