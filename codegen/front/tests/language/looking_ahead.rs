//! Strings, delimiters, looking ahead, `carry` and `derived`.

use bytespec_front::ir::{Role, Sight};

use crate::{accept, field, item};

crate::mistakes! {
    string_with_an_unknown_escape: 102, r#"struct A { s: cstr where s == "\xff" }"#;
    string_for_bytes: 301, r#"struct A { t: [u8; 4] where t == "RIFF" }"#;
    long_byte_string_of_wrong_length: 301, r#"struct A { t: [u8; 12] where t == b"short" }"#;
    text_with_no_arm: 403, r#"struct A { s: cstr, b: match s { "a" => a, "b" => b } }"#;
    text_with_two_arms: 404, r#"struct A { s: cstr, b: match s { "a" => a, "a" => b, _ => c } }"#;
    peek_in_a_constant: 303, "const N = peek(u8);";
    argument_that_looks_ahead: 701, "struct A { b: B(peek(u8)) }\nstruct B(k: u8) { x: u8 if k > 0 }";
    width_that_looks_ahead_through_a_let: 701, "struct A { let n = remaining(), x: uint(n) }";
    magic_whose_condition_looks_ahead: 701, r#"struct A { _: b"!" if remaining() > 0 }"#;
    offset_that_looks_ahead: 701, "struct A { x: u8 at remaining() - 1 pinned, y: [u8; ..] }";
    peek_at_an_array: 702, "struct A { x: u8 if peek([u16; 2])[0] > 0 }";
    peek_of_varying_size: 702, "struct A { n: u8, x: u8 if len(peek([u8; n])) > 0 }";
    peek_at_itself: 702, "struct A { k: u8, x: u8 if peek(A).k > 0 }";
    empty_delimiter: 703, r#"struct A { x: [u8; ..] terminated(b"") }"#;
    delimiters_of_two_lengths_in_a_range: 703, r#"struct A { x: [u8; ..] before(b"a"..=b"bc") }"#;
    padded_number_without_size: 703, "struct A { x: u16 padded }";
    padded_open_bytes: 703, "struct A { x: [u8; ..] padded within 4 }";
    derived_by_nothing: 704, "struct A { n: u8 derived, m: u8, x: u8 if n > m }";
    derived_tag_with_a_range: 704, "struct A { k: u8 derived, b: match k { 0 => a, 1.. => b } }";
    derived_array_that_is_needed: 704,
        "struct A { n: u8, s: [u8; n] derived, x: [B(k) within k for k in s] }\nstruct B(k: u8) { y: u8 if k > 0 }";
    carry_on_a_number: 705, "struct A { x: u8 carry i = 0 then i + 1 }";
    carry_named_like_a_field: 205, "struct A { i: u8, x: [u16; 2] carry i = 0 then i + 1 }";
    carried_value_of_an_absent_array: 405,
        "struct A { on: bool, x: [u16; 2] if on carry t = 0 then t + it, y: [u8; t] }";
    let_that_looks_ahead_from_outside: 209,
        "struct A { b: [B; until it.k == 0] }\nstruct B { let k = peek(u8), x: u8 }";
    pooled_field_that_asks_for_the_end: 417,
        "struct A { o: u8, b: B at o in p, p: pool(from struct) }\nstruct B { x: u8, y: u8 if remaining() > 0 }";
}

#[test]
fn the_new_keywords_are_still_names() {
    accept(
        "struct A {
            while: u8, carry: u8, derived: u8, peek: u8, then: u8, before: u8, through: u8, pub: u8,
            a: [u8; while - 1],
            b: [u8; while],
            c: u8 where c > carry || peek > derived,
            position: u8,
            remaining: [u8; position + then + before + through + pub],
        }",
    );
    accept(
        "const carry = 4; const derived = 5; struct A { x: u8 where x in 1..carry, y: u8 where y in 1..derived }",
    );
}

#[test]
fn a_spec_can_have_its_own_type_of_a_character_set_s_name() {
    let spec = accept("struct A { x: shift_jis, y: u8 } struct shift_jis { unit: u16 }");
    assert_eq!(item(&spec, "A").layout.min_size, 3);
}

#[test]
fn one_comparison_of_text_decides_another() {
    accept(
        r#"struct A {
            name: cstr where name in "a" | "b" | "c",
            size: u8 if name != "c",
            body: match name { "b" => b: [u8; size], "a" => a: [u16; size], "c" => c },
        }"#,
    );
}

#[test]
fn a_size_of_the_rest_is_another_spelling_of_a_derived_one() {
    let spec = accept(
        "struct A { size: u32, data: [u8; ..] within if size == 0 { remaining() } else { size - 4 } }",
    );
    assert!(matches!(
        field(item(&spec, "A"), "size").role,
        Role::Measured(_)
    ));
    let spec = accept("struct A { gap: u8, data: [u8; remaining() - gap], rest: [u8; ..] }");
    assert!(matches!(field(item(&spec, "A"), "gap").role, Role::Stored));
}

#[test]
fn a_region_bounds_what_a_struct_sees() {
    let spec = accept(
        "struct Open { tail: Tail } struct Closed { size: u8, tail: Tail within size }
        struct Tail { x: u8 if remaining() > 0 } struct Next { x: u8 if peek(u8) > 0 }",
    );
    let sights = ["Open", "Closed", "Next"].map(|name| item(&spec, name).layout.sight);
    assert_eq!(sights, [Sight::End, Sight::Own, Sight::Bytes]);
}
