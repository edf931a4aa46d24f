//! The order of the steps that read and write a struct. A run is shown in brackets.

use crate::support::{read_plan, root, write_plan};

#[track_caller]
fn reads(members: &str, expected: &str) {
    assert_eq!(
        read_plan(&root(&format!("struct A {{ {members} }}"))),
        expected
    );
}

#[track_caller]
fn writes(members: &str, expected: &str) {
    assert_eq!(
        write_plan(&root(&format!("struct A {{ {members} }}"))),
        expected
    );
}

#[test]
fn neighbours_of_constant_size_share_a_run() {
    reads(
        "a: u8, let x = a + 1, align 4, aligned 4, b: [u16; 2], _: u32, c: [u8; 3], assert x > 1, d: [bool; 2]",
        "[a x <align> b <skip> c], <assert>, d",
    );
}

#[test]
fn a_run_ends_where_another_kind_of_file_shows() {
    reads(
        r#"m: b"AB", k: u8 = 1, v: u8 where v < 3 else unsupported, a: u8, assert a > 0 else unsupported, b: u8"#,
        "[m], [k], [v], [a], <assert>, [b]",
    );
    reads(
        "a: u8, mark: u16 = 0xfeff selects endian, b: u16",
        "[a], [mark], [b]",
    );
}

#[test]
fn a_definition_is_verified_as_soon_as_its_inputs_are_read() {
    reads(
        "n: u8 = len(a), sum: u32 = crc32(a..=b), a: cstr, b: cstr, c: cstr, all: u8 = size_of(..)",
        "[n sum], a, verify n, b, verify sum, c, [all], verify all",
    );
}

#[test]
fn only_a_writer_pads_before_a_jump() {
    let members = "o: u8, align 4, table: u32 at o";
    reads(members, "[o], table");
    writes(members, "[o <align>], table, bind o, patch o");
}

#[test]
fn a_pool_is_opened_before_its_first_use() {
    let members = "o: u8, start: u8, name: cstr at o in names, names: pool at start";
    reads(members, "[o start], open names, name, names");
    writes(
        members,
        "[o start], name, bind o, patch o, names, bind start, patch start",
    );
}

#[test]
fn a_trailer_is_read_first_and_written_last() {
    let members = "items: [u16; n], n: u8 from end";
    reads(members, "enter, [n], leave, items");
    writes(members, "count items, bind n, items, [n]");
    reads(
        "data: [u8; ..], sum: u32 = crc32(..sum) from end",
        "enter, [sum], leave, data, verify sum",
    );
}

#[test]
fn a_count_needs_no_patch() {
    writes(
        "n: u8, size: u8, a: [u16; n], b: utf8 within size",
        "count a, bind n, count b, bind size, [n size], a, b",
    );
    writes("n: uleb128, a: [cstr; n]", "count a, bind n, n, a");
}

#[test]
fn a_size_is_patched_and_not_measured_twice() {
    writes(
        "size: u32, a: [cstr; ..] within size - 4, b: u8",
        "[size], a, bind size, patch size, [b]",
    );
}

#[test]
fn an_extent_is_verified_unless_it_must_agree() {
    writes(
        "n: u8, a: [u8; n], b: [u16; n]",
        "count a, count b, bind n, extent a, extent b, [n], a, b",
    );
    writes("n: u8, a: [u8; n * 4]", "count a, bind n, extent a, [n], a");
}

#[test]
fn a_field_is_staged_only_for_what_comes_before_it() {
    writes(
        "size: uleb128, a: [cstr; ..] within size",
        "stage a, bind size, size, a",
    );
    writes(
        "size: u8, _: zeros(-size & 3), a: [cstr; ..] within size",
        "[size], stage a, bind size, patch size, <skip>, a",
    );
    writes(
        "size: u8, a: [cstr; ..] within size, _: zeros(-size & 3)",
        "[size], a, bind size, patch size, <skip>",
    );
}

#[test]
fn a_field_may_be_conditional_on_its_own_size() {
    writes(
        "n: u8, a: [cstr; ..] within n if n > 0",
        "[n], a, bind n, patch n, presence a",
    );
}

#[test]
fn an_optional_field_is_known_to_be_there_before_it_is_used() {
    writes(
        "n: u8 = if on { len(a) } else { 0 }, on: bool, a: cstr if on",
        "presence a, bind n, [n on], a",
    );
}

#[test]
fn checksums_are_patched_last_and_from_the_inside_out() {
    writes(
        "outer: u32 = crc32(inner..), inner: u32 = crc32(size..=a), size: u8, a: [cstr; ..] within size",
        "[outer inner size], a, bind size, patch size, patch inner, patch outer",
    );
}

#[test]
fn a_byte_order_is_chosen_before_a_field_is_staged_in_it() {
    writes(
        "o: u8, size: uleb128, endian if o == 1 { big } else { little }, a: [u16; ..] within size",
        "<endian>, [o], stage a, bind size, size, a",
    );
}

#[test]
fn a_derived_parameter_is_handed_back() {
    let text = "struct A { n: u8, b: B(n) } struct B(n: u8) { items: [u16; n] }";
    let spec = crate::support::accept(text);
    assert_eq!(write_plan(&spec.structs[0]), "[n], b, bind n, patch n");
    assert_eq!(write_plan(&spec.structs[1]), "count items, bind n, items");
}
