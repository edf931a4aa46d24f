//! Which fields and parameters the writer works out, and how.

use bytespec_front::ir::{ExtentUsage, Role, Struct, VarKind};

use crate::lowering::show;
use crate::{accept, field, item};

/// Each derived variable with the inverse of each of its extents, where `?` is what the writer observes.
fn derived(item: &Struct) -> Vec<String> {
    let mut found = Vec::new();
    for (index, var) in item.vars.iter().enumerate() {
        let extents = match (
            &var.kind,
            item.field_of(bytespec_front::ir::VarId(index))
                .map(|field| &field.role),
        ) {
            (
                VarKind::Param {
                    derived_from: extents,
                    ..
                },
                _,
            )
            | (_, Some(Role::Measured(extents))) => extents,
            _ => continue,
        };
        for &extent in extents {
            let ExtentUsage::Derives { inverse, .. } = &item[extent].usage else {
                panic!("the extent should derive")
            };
            found.push(format!("{} = {}", var.name.text, show(item, inverse)));
        }
    }
    found
}

/// The same for the spec's first struct.
#[track_caller]
fn check(text: &str, expected: &[&str]) {
    assert_eq!(derived(&accept(text).structs[0]), expected, "{text}");
}

#[test]
fn counts_sizes_and_offsets_are_derived() {
    check("struct A { n: u8, x: [u16; n] }", &["n = ?"]);
    check("struct A { n: uleb128, x: utf8 within n }", &["n = ?"]);
    check("struct A { o: u8, x: u8 at o }", &["o = ?"]);
    check(
        "struct A { p: u8, n: u8, x: zlib(p) within n }",
        &["p = ?", "n = ?"],
    );
    check(
        "struct A { o: u8, n: u8, s: u8, x: cstr at s in p, p: pool at o within n }",
        &["o = ?", "n = ?", "s = ?"],
    );
}

#[test]
fn linear_extents_are_inverted() {
    for (extent, inverse) in [
        ("n - 8", "(? Add 8)"),
        ("4 * n + 1", "((? Sub 1) Div 4)"),
        ("n / 4", "(? Mul 4)"),
        ("n << 2", "(? Shr 2)"),
        ("(n - 8) / 2", "((? Mul 2) Add 8)"),
        ("255 - n", "(255 Sub ?)"),
        ("twice - 2", "((? Add 2) Div 2)"),
    ] {
        check(
            &format!("struct A {{ n: u8, let twice = n * 2, x: [u8; {extent}] }}"),
            &[&format!("n = {inverse}")],
        );
    }
}

#[test]
fn a_factor_may_be_a_variable_that_is_never_zero() {
    check(
        "struct A(word: 4 | 8) { n: u8, x: [u8; n * word] }",
        &["n = (? Div word)"],
    );
    check(
        "struct A { v: u8, let w = if v > 1 { 8 } else { 4 }, n: u8, x: [u8; n * w] }",
        &["n = (? Div w)"],
    );
    check("struct A(word: 0..=8) { n: u8, x: [u8; n * word] }", &[]);
}

#[test]
fn other_extents_leave_their_fields_stored() {
    for member in [
        "x: [u8; n * n]",
        "x: [u8; n & 3]",
        "x: [u8; round_up(n, 4)]",
        "x: [u8; n + m]",
        "x: [[u8; n]; 2]",
        "_: zeros(n)",
        "x: ascii padded within n",
        "x: [u8; n] at m pinned",
    ] {
        check(
            &format!("struct A {{ n: u8 where n > 0, m: u8, {member} }}"),
            &[],
        );
    }
}

#[test]
fn a_derived_field_is_known_to_the_next_extent() {
    check(
        "struct A { length: u8, name_len: u8, name: [u8; name_len], rest: [u8; length - name_len - 4] }",
        &["length = ((? Add 4) Add name_len)", "name_len = ?"],
    );
}

#[test]
fn every_extent_of_a_field_derives_it() {
    check(
        "struct A { n: u8, x: [u8; n], y: [u16; n + 1] }",
        &["n = ?", "n = (? Sub 1)"],
    );
}

#[test]
fn an_inlined_count_is_derived_only_in_the_parent() {
    let spec = accept("struct A { inline h: H, x: [u8; h.n] } struct H { n: u8 }");
    assert_eq!(derived(item(&spec, "A")), ["n = ?"]);
    assert!(matches!(field(item(&spec, "H"), "n").role, Role::Stored));
}

#[test]
fn a_parameter_is_derived_if_a_source_is_always_reached() {
    check("struct B(n: u8) { x: [u8; n] }", &["n = ?"]);
    check("struct B(n: u8) { on: bool, x: [u8; n] if on }", &[]);
    check(
        "struct B(n: u8) { k: bool, b: match k { true => x: [u8; n], false => y } }",
        &[],
    );
    check(
        "struct B(n: u8) { k: bool, b: match k { true => x: [u8; n], false => y: [u16; n] } }",
        &["n = ?", "n = ?"],
    );
    check(
        "struct A { n: u8, b: B(n - 1) } struct B(n: u8) { x: [u8; n] }",
        &["n = (? Add 1)"],
    );
}

#[test]
fn a_field_that_is_needed_to_measure_itself_stays_stored() {
    check(
        "struct A { size: u8, b: B(size) within size } struct B(n: u8) { x: u8 if n > 0 }",
        &[],
    );
    check("struct A { o: uleb128, x: u8 at o }", &[]);
    check("struct A { o: u8, _: zeros(o - 1), x: u8 at o }", &[]);
    check("struct A { n: u8, x: [u8; n] if n > 0 }", &["n = ?"]);
    check(
        "struct A { n: u8, x: [B(n); n] } struct B(n: u8) { y: u8, z: u8 if n > 1 }",
        &["n = ?"],
    );
}

#[test]
fn a_field_that_says_more_than_its_places_stays_stored() {
    for members in [
        "n: i16, x: [u8; n] if n >= 0",
        "n: u32, x: [u8; n] if n != 0xffff",
        "n: u32, let is_null = n == 0xffff_ffff, x: [u8; n] if !is_null",
        "n: u8, x: [u8; n - 8] if n > 8",
        "n: u8, on: bool, x: [u8; n] if on && n < 200",
        "n: u8, b: match n { 0 => end, 1..=63 => x: [u8; n], _ => pointer: u8 }",
        "n: u16, b: match n >> 8 { 0 => x: [u8; n], _ => other }",
        "n: u8, b: match n { 0..=9 => x: [u8; n], 10..=19 => y: [u8; n - 10], _ => z }",
        "n: u8 where n > 0, on: bool, x: [u8; n] if on",
        "n: u8, on: bool, x: [u8; n] if on, rows: [[u8; n]; 2]",
    ] {
        check(&format!("struct A {{ {members} }}"), &[]);
    }
}

#[test]
fn a_field_whose_default_stands_for_no_place_is_derived() {
    for members in [
        "n: u8, x: [u8; n] if n != 0",
        "n: i8 where n >= 0, x: [u8; n] if n > 0",
        "n: u8, on: bool, x: [u8; n] if on && n > 0",
        "n: u8, b: match n { 0 => end, _ => x: [u8; n] }",
        "n: u8, b: match n { 4 => x: u32, _ => y: [u8; ..] } within n",
        "on: bool, n: u8 if on where n > 0, x: [u8; n] if on",
        "on: bool, n: i8 if on else -1, x: [u8; n] if n != -1",
    ] {
        check(&format!("struct A {{ {members} }}"), &["n = ?"]);
    }
}

#[test]
fn derivation_crosses_recursive_structs() {
    let spec = accept(
        "struct List { n: u8, items: Items(n) }
         struct Items(count: u8) { lists: [List; count] }",
    );
    assert_eq!(derived(item(&spec, "List")), ["n = ?"]);
    assert_eq!(derived(item(&spec, "Items")), ["count = ?"]);
}
