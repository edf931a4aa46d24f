//! What the checker proves about bits, and what it refuses.

use crate::diagnostics::mistakes;
use crate::support::{accept, codes, read_plan, reject, root, write_plan};

mistakes! {
    text_inside_a_byte: 651, "struct A { level: u3, text: cstr }";
    region_inside_a_byte_in_one_case: 651, "struct A { wide: bool, x: u4 if wide, y: [u16; ..] within 2 }";
    text_in_a_struct_inside_a_byte: 651, "
        |struct A { x: u4, b: B, y: u4 }
        |struct B { n: u8, text: cstr }";
    checksum_from_inside_a_byte: 651, "struct A { x: u4, y: u4, sum: u8 = sum8(y) }";
    recursion_inside_a_byte: 651, "
        |struct A { node: Node, align 1 }
        |struct Node { more: u1, next: Node if more == 1 }";
    root_ends_inside_a_byte: 652, "struct A { count: u8, values: [u12; count] }";
    region_ends_inside_a_byte: 652, "struct A { size: u8, values: [u4; 3] within size }";
    bit_order_changes_inside_a_byte: 653, "struct A { x: u4 endian big, y: u4 endian little }";
    bit_order_of_a_held_struct: 653, "
        |endian little;
        |struct A { bit_order msb, x: u4, b: B }
        |struct B { y: u4 }";
    zigzag_of_a_signed_integer: 654, "struct A { x: zigzag(i16) }";
    join_with_a_varint_last: 654, "struct A { high: u8, low: uleb128, size: join(high, low) }";
    join_of_a_computed_field: 654, "struct A { high: u8 = 0, low: u8, size: join(high, low) }";
    form_that_is_never_taken: 655, "number N { { value: u8 }, { _: u8 = 0xFF, value: u16 } }";
    form_with_a_stray_part: 655, "number N { { tag: u1, value: u7 } }";
    form_with_another_test: 655, "number N { { value: u8 where value % 2 == 0 } }";
    run_that_may_be_no_value: 656, "
        |enum Wire: u3 { Varint, Fixed }
        |bits Key: u8 { wire: Wire, field: 5 }";
    expression_too_wide_for_its_enum: 656, "
        |enum Wire: u3 { Varint, .. }
        |struct A { key: u8, let wire = Wire(key) }";
    size_at_an_unknown_bit: 503, "struct A { n: exp_golomb, total: u8 = size_of(..), align 1 }";
    variant_too_wide_for_its_bits: 302, "enum A: u2 { Big = 4 }";
    digits_that_are_not_last: 415, "struct A { size: decimal, rest: u8 }";
}

#[test]
fn whole_bytes_are_proved_case_by_case() {
    for members in [
        "wide: u1, a: u15 if wide == 1, b: u7 if wide == 0",
        "n: u8, values: [u4; 2 * n]",
        "n: u8 where n % 2 == 0, values: [u12; n]",
        "n: u8, a: [u3; n], b: [u5; n]",
        "tag: u2, body: match tag { 0 => a: u6, 1..=3 => b: u14 }",
        "n: u8, pairs: [Odd; 8 * n]",
        "x: u5, odd: Odd",
        "x: exp_golomb, padded: Padded",
        "width: u8 where width <= 8, a: ubits(width), b: ubits(8 - width)",
        "size: u8, values: [u3; ..] within size",
    ] {
        accept(&format!(
            "struct A {{ {members}, text: cstr }} struct Odd {{ a: u3 }} struct Padded {{ a: u3, align 1 }}"
        ));
    }
}

#[test]
fn what_may_leave_bits_is_never_proved_whole() {
    for members in [
        "wide: u1, a: u15 if wide == 1, b: u6 if wide == 0",
        "n: u8, values: [u4; n]",
        "x: exp_golomb, y: u7",
        "n: u8, x: u4, padded: [Padded; n]",
        "x: u5, padded: Padded, y: u3",
        "x: u4, align 1 if x > 2",
        "x: Two",
    ] {
        let types = "struct Padded { a: u3, align 1 } number Two { { _: u1 = 0, value: u7 }, { _: u1 = 1, value: u8 } }";
        assert_eq!(
            codes(&format!("struct A {{ {members}, text: cstr }} {types}")),
            [651],
            "{members}"
        );
    }
}

#[test]
fn bits_at_constant_places_share_a_run_and_a_fixed_size() {
    let header = root("struct A { version: u4 = 4, length: u4, ttl: u8, flags: u3, align 1 }");
    assert_eq!(header.layout.fixed.map(|size| size.allocated), Some(3));
    assert_eq!(read_plan(&header), "[version length ttl flags _ <align>]");
    let sized = root("struct A { kind: u4, size: u12, body: [u16; ..] within size }");
    assert_eq!(
        write_plan(&sized),
        "[kind size], body, bind size, patch size"
    );
}

#[test]
fn an_item_wins_over_a_new_built_in() {
    let spec = accept(
        "struct A { x: hex, y: u12, number: u8, bit_order: u8 } struct hex { a: u8 } enum u12: u8 { .. }",
    );
    assert_eq!(
        spec.structs[0].layout.fixed.map(|size| size.allocated),
        Some(4)
    );
}
