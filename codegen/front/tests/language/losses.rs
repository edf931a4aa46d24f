//! Which fields stay in the value because they are rounded, and which are warned of.

use bytespec_front::ir::Role;
use bytespec_front::{compile, warnings};

/// What becomes of the field `n` of a struct with these members: `kept`, `derived`, or a warning's code.
fn fate(members: &str) -> String {
    let text = format!(
        "struct S {{ {members} }}
         struct Quads(k: u8) {{ d: [u8; k / 4] }}
         struct Mask(k: u8) {{ d: [u8; (k + 7) / 8] }}"
    );
    let spec = compile("test.bspec", &text).unwrap();
    let item = &spec.structs[0];
    let (_, field) = (item
        .fields()
        .find(|(_, field)| item[field.var].name.text == "n"))
    .unwrap();
    match (&field.role, warnings(&spec)) {
        (_, Some(report)) => report.diagnostics.iter().map(|found| found.id()).collect(),
        (Role::Stored, None) => "kept".to_owned(),
        (_, None) => "derived".to_owned(),
    }
}

#[track_caller]
fn assert_fates(expected: &str, cases: &[&str]) {
    for members in cases {
        assert_eq!(fate(members), expected, "{members}");
    }
}

#[test]
fn a_field_that_comes_back_exactly_is_derived_in_silence() {
    assert_fates(
        "derived",
        &[
            "n: u8, d: [u8; n * 4 / 2]",
            "n: u8 where n % 4 == 0, d: [u8; (n - 8) / 4]",
            "n: u8 where n & 3 == 0, d: [u8; n >> 2]",
            "n: u8, assert n % 4 == 0, d: Quads(n)",
            "n: u8, m: [u8; (n + 7) / 8], v: [u8; n]",
            "n: u8, k: u8, m: [u8; (n + 7) / 8], a: [u8; k], v: [u8; n - k]",
            "f: bool, n: u8 if f, m: [u8; (n + 7) / 8] if f, v: [u8; n] if f",
            "k: u8, n: u8, m: [u8; (k + 7) / 8], v: [u8; n + k]",
            "k: u8 stored, n: u8, m: [u8; k], v: [u8; n + k]",
            "n: u8, d: u8 at n if n != 0",
            "f: bool, n: u8, a: [u8; n] if f, b: [u16; n] if !f",
            "k: u8, n: u8 if k >= 2, d: [u8; n] if k > 1",
            "k: u8, n: u8 where k == 1 || n == 0, d: [u8; n] if k == 1",
        ],
    );
}

#[test]
fn any_other_rounding_keeps_the_field() {
    assert_fates(
        "kept",
        &[
            "n: u8, d: [u8; (n + 7) / 8]",
            "n: u8, d: [u8; (n - 1) / 8 + 1]",
            "n: u8, d: [u8; n * 3 / 2]",
            "n: u8, let up = n + 3, d: [u8; up / 4 * 4]",
            "n: u8, d: Mask(n)",
            "n: u8, d: Quads(n + 3)",
            "n: u8, a: [u8; n / 2], b: [u8; n / 3]",
            "n: u8, a: [u8; n / 4], _: zeros(n % 4)",
            "f: bool, n: u8, m: [u8; (n + 7) / 8], v: [u8; n] if f",
        ],
    );
}

#[test]
fn a_possible_loss_is_warned_of_unless_the_field_is_stored() {
    for (code, members) in [
        ("W0601", "n: u8, d: [u8; n / 4]"),
        ("W0601", "n: u8, d: [u8; (n >> 2) - 1]"),
        ("W0601", "n: u8, d: [u8; (n - 8) / 4]"),
        ("W0601", "n: u8, d: Quads(n)"),
        ("W0601", "n: u8, a: [u8; n / 4], b: [u8; n / 2]"),
        (
            "W0602",
            "k: u8, n: u32, s: cstr at n in p if k == 1, p: pool(from struct)",
        ),
        (
            "W0602",
            "k: u8, n: u32, b: match k { 0 => text: utf8 within n, _ => number }",
        ),
        (
            "W0602",
            "k: u8, n: u8, a: [u8; n] if k == 1, b: [u8; n] if k == 2",
        ),
    ] {
        assert_eq!(fate(members), code, "{members}");
        let stored = members
            .replace("n: u8", "n: u8 stored")
            .replace("n: u32", "n: u32 stored");
        assert_eq!(fate(&stored), "kept", "{stored}");
    }
}

#[test]
fn stored_is_contextual_and_only_for_a_field_that_the_value_can_have() {
    assert_eq!(
        fate("stored: u8, n: u8 stored, d: [u8; n], e: [u8; stored]"),
        "kept"
    );
    compile(
        "test.bspec",
        "const stored = 4; struct S { x: u8 where x in 1..stored }",
    )
    .unwrap();
    for member in [
        "a: u8 = 1 stored",
        "_: u8 stored",
        "a: b\"A\" stored",
        "p: pool within 1, a: u8 at 0 in p stored",
        "p: pool stored",
    ] {
        let report = compile("test.bspec", &format!("struct S {{ {member} }}")).unwrap_err();
        assert_eq!(crate::codes(&report), [309], "{member}");
    }
}
