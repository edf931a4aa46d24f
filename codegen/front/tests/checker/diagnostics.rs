//! One snapshot for each mistake.

use crate::support::{codes, reject};

/// Each spec must give exactly one diagnostic, with this code. A leading `|` marks each line's start.
macro_rules! mistakes {
    ($($name:ident: $code:literal, $text:literal;)*) => {$(
        #[test]
        fn $name() {
            let lines = $text.trim().lines().map(|line| line.trim_start().trim_start_matches('|'));
            let text = lines.collect::<Vec<_>>().join("\n");
            let report = reject(&text);
            assert_eq!(codes(&text), [$code], "{report}");
            insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
                insta::assert_snapshot!(stringify!($name), report.to_string());
            });
        }
    )*};
}

pub(crate) use mistakes;

mistakes! {
    ids_without_padding: 401, "
        |struct Log {
        |    magic: u32,
        |    ids_size: u32,
        |    ids: [Id; ..] within ids_size,
        |    aligned 8,
        |}
        |struct Id { len: u64, bytes: [u8; len] }";
    misaligned_in_one_version: 401, "
        |struct Header(version: 1..=3) {
        |    stamp: u64,
        |    extra: u32 if version == 2,
        |    aligned 8,
        |}";
    misaligned_in_one_width: 401, "
        |enum Class: u8 { Narrow = 1, Wide = 2 }
        |struct Header {
        |    class: Class,
        |    _: [u8; 7],
        |    address: uint(if class == Class::Wide { 8 } else { 4 }),
        |    aligned 8,
        |}";
    aligned_to_less_than_claimed: 401, "struct Table { count: u64, items: [u32; count], aligned 8 }";
    claim_of_an_unbounded_alignment: 401, "struct A { to: u32, aligned to }";
    size_assertion_fails: 402, "
        |struct Rseq {
        |    cpu: u32,
        |    section: u64,
        |    align 32,
        |    assert used_size == 32,
        |}";
    size_assertion_fails_in_one_version: 402, "
        |struct Record(version: 1..=2) {
        |    hash: u64,
        |    sites: u16 if version >= 2,
        |    assert allocated_size == 8,
        |}";
    size_assertion_on_a_varying_size: 402, "struct Name { text: cstr, assert used_size <= 16 }";
    match_misses_a_variant: 403, "
        |enum Kind: u8 { Text, Blob, Link }
        |struct Entry {
        |    kind: Kind,
        |    body: match kind { Kind::Text => text: cstr },
        |}";
    match_misses_unknown_values: 403, "
        |enum Kind: u8 { Text, .. }
        |struct Entry { kind: Kind, body: match kind { Text => text: cstr } }";
    match_misses_numbers: 403, "struct A { tag: u8, body: match tag { 0 => none, 2..=9 => some: u8 } }";
    arm_after_a_wider_one: 404, "
        |struct A {
        |    tag: u8,
        |    body: match tag {
        |        0..=9 => small: u8,
        |        5 => five: u16,
        |        _ => other,
        |    },
        |}";
    arm_ruled_out_by_where: 404, "
        |struct A {
        |    tag: u8 where tag in 1..=2,
        |    body: match tag { 1 => one, 2 => two, 3 => three },
        |}";
    wildcard_with_nothing_left: 404, "struct A { on: bool, b: match on { true => yes, false => no, _ => other } }";
    use_of_an_optional_field: 405, "
        |struct A {
        |    version: u8,
        |    count: u16 if version >= 2,
        |    items: [u32; count] if version >= 1,
        |}";
    argument_outside_the_parameter: 406, "
        |struct A { version: u8 where version > 5, entry: Entry(version) }
        |struct Entry(version: 1..=2) { id: u8 }";
    width_in_bits: 407, "struct A(bits: 32 | 64) { address: uint(bits) }";
    count_always_negative: 408, "struct A { n: u8, data: [u16; n - 256] }";
    alignment_always_zero: 409, "struct A { n: u8 where n < 4, align n / 4 }";
    array_of_empty_elements: 410, "struct A { items: [Empty; ..] }\nstruct Empty {}";
    content_larger_than_its_region: 411, "struct A { id: u64 within 4 }";
    region_not_a_whole_number_of_elements: 411, "struct A { items: [u32; ..] within 10 }";
    computed_value_never_fits: 412, "struct A { low: u8, high: u8 = low + 256 }";
    check_never_passes: 413, "struct A { n: u8 where n > 4, assert n < 3 }";
    argument_contradicts_an_assertion: 414, "
        |struct A { inner: Inner(4) }
        |struct Inner(word: 4 | 8) { assert word == 8, id: u8 }";
    open_ended_field_not_last: 415, "struct A {\n|    name: utf8,\n|    crc: u32,\n}";
    open_ended_struct_not_last: 415, "struct A { body: Body, end: u8 }\nstruct Body { rest: [u8; ..] }";
    pool_without_a_size_not_last: 415, "
        |struct A {
        |    offset: u32,
        |    strings: pool,
        |    end: u8 at offset if offset > 0,
        |}";
    open_ended_elements: 416, "struct A { names: [utf8; 2] }";

    struct_holds_itself: 418, "struct List { value: u8, next: List }";
    structs_hold_each_other: 418, "struct A { b: [B; 2] }\nstruct B { tag: u8, a: A }";
    pool_in_a_recursive_struct: 419, "
        |struct Node {
        |    count: u8,
        |    children: [Node; count],
        |    size: u8,
        |    names: pool within size,
        |}";
    trailer_of_varying_size: 420, "
        |struct A { data: [u8; ..], end: End from end }
        |struct End { size: u8, comment: [u8; size] }";
    two_checksums_of_the_file: 421, "struct A {\n|    a: u32 = crc32(file),\n|    b: u32 = adler32(file),\n}";
    checksum_of_the_file_in_each_element: 421, "struct A { parts: [Part; ..] }\nstruct Part { sum: u32 = crc32(file) }";
    huge_constant_array: 422, "struct A { data: [u64; 1 << 40] }";
    circular_definition: 501, "struct A {\n|    a: u8 = b + 1,\n|    b: u8 = a - 1,\n}";
    field_defined_by_itself: 501, "struct A { a: u8 = a / 2 }";
    checksums_cover_each_other: 502, "struct A {\n|    a: u32 = crc32(..),\n|    b: u32 = adler32(..),\n}";
    varint_needs_a_later_place: 503, "struct A {\n|    size: uleb128 = size_of(name),\n|    name: cstr,\n}";
    padding_needs_a_later_place: 503, "
        |struct A {
        |    offset: u32 = offset_of(table),
        |    _: zeros(offset % 4),
        |    table: u32,
        |}";
    varint_size_of_a_field_that_depends_on_its_place: 504, "
        |struct A {
        |    size: uleb128,
        |    body: Body within size,
        |}
        |struct Body { offset: u32, table: u32 at offset in file }";
    pooled_field_depends_on_its_place_and_fills_its_pool: 505, "
        |struct A {
        |    offset: u32,
        |    table: Table(heap) at offset in heap,
        |    heap: pool(from file),
        |}
        |struct Table(heap: pool) { sum: u32 = crc32(file), offset: u32, name: cstr at offset in heap }";
}

#[test]
fn several_mistakes_are_reported_in_one_run() {
    let text = "
        struct A { n: u8, aligned 4, m: u8 if n > 0, data: [u8; m], rest: utf8, end: u8 }
        struct B { tag: u8, body: match tag { 0 => none }, assert used_size == 2 }
        struct C { a: u8 = b, b: u8 = a, c: u8 = c }";
    assert_eq!(codes(text), [401, 405, 415, 403, 402, 501, 501]);
}

#[test]
fn a_mistake_does_not_spread_to_the_structs_around_it() {
    let outer = "struct Outer { inner: [Inner; 2], aligned 8, assert used_size == 16 }";
    for (inner, code) in [
        ("id: u64 within 4", 411),
        ("id: u64 where id < 0", 413),
        ("id: u64, next: Inner", 418),
        ("data: [u8; 1 << 50]", 422),
    ] {
        assert_eq!(
            codes(&format!("{outer} struct Inner {{ {inner} }}")),
            [code],
            "{inner}"
        );
    }
}

#[test]
fn a_mistake_in_an_inlined_struct_is_reported_once() {
    let text = "
        struct A { inline header: Header }
        struct B { inline header: Header }
        struct Header { tag: u8, body: match tag { 0 => none } }";
    assert_eq!(codes(text), [403]);
}
