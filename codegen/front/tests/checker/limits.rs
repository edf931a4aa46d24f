//! Specs that are very large, or that grow fast. Each would hang or overflow a naive checker.

use crate::support::{accept, codes};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// `S0` up to `S{levels}`, each of which holds the one before as `members` says of `@`.
fn tower(levels: usize, params: &str, base: &str, members: &str) -> String {
    let level = |i: usize| {
        let members = members.replace('@', &format!("S{i}"));
        format!("struct S{}{params} {{ {members} }}", i + 1)
    };
    format!("struct S0{params} {{ {base} }}\n{}", lines(levels, level))
}

#[test]
fn types_that_double_are_refused_once() {
    assert_eq!(codes(&tower(60, "", "", "a: @, b: @")), [423]);
    assert_eq!(codes(&tower(60, "", "a: [u8; 5000]", "a: [@; 2]")), [422]);
    assert_eq!(codes(&tower(60, "", "a: u8", "a: @, b: @")), [423]);
}

#[test]
fn a_type_too_heavy_to_hold_is_explained() {
    insta::assert_snapshot!(crate::support::reject(&tower(32, "", "", "a: @, b: @")).to_string());
}

#[test]
fn nesting_stops_at_its_limit() {
    accept(&tower(
        63,
        "(n: u8)",
        "a: u8, b: [u8; n]",
        "a: [@(n / 2); 1]",
    ));
    let report = crate::support::reject(&tower(5000, "", "a: u8", "a: @"));
    insta::assert_snapshot!(report.to_string());
}

#[test]
fn deep_types_expressions_and_structs_together_fit_a_small_stack() {
    let lets = lines(47, |i| format!("let a{} = a{i} + 1,", i + 1));
    let size = format!("a47{}", " + 1".repeat(50));
    let base = format!("{lets} assert {size} > 200, data: [u8; {size}]");
    for depth in [1, 25] {
        let nested = format!("a: {}@(a0 / 2){}", "[".repeat(depth), "; 1]".repeat(depth));
        accept(&tower(63, "(a0: u64)", &base, &nested));
    }
}

#[test]
fn arguments_that_differ_at_every_level_do_not_multiply_the_work() {
    let spec = accept(&tower(
        25,
        "(n: u64)",
        "_: zeros(1 + n % 3)",
        "a: @(2 * n), b: @(2 * n + 1)",
    ));
    assert!(spec.structs[25].layout.stride.is_none());
}

#[test]
fn thousands_of_types_are_checked() {
    let spec = accept(&lines(5000, |i| {
        format!(
            "struct S{i} {{ n: u8, a: [S{}; n], align 4 }}",
            (i + 1) % 5000
        )
    }));
    assert!(spec.structs.iter().all(|item| item.layout.min_size == 4));
}

#[test]
fn a_long_circle_with_no_way_out_is_one_mistake() {
    assert_eq!(
        codes(&lines(2000, |i| format!(
            "struct S{i} {{ a: S{} }}",
            (i + 1) % 2000
        ))),
        [418]
    );
}

#[test]
fn long_chains_of_definitions_are_followed() {
    let lets = lines(2000, |i| format!("let a{} = a{i} + a{i} - a{i},", i + 1));
    accept(&format!("struct A(a0: u8) {{ {lets} _: zeros(a2000) }}"));
    let circle = lines(2000, |i| format!("a{i}: u8 = a{},", (i + 1) % 2000));
    assert_eq!(codes(&format!("struct A {{ {circle} }}")), [501]);
}

#[test]
fn cases_do_not_multiply_with_conditions() {
    let fields = lines(100, |i| format!("on{i}: bool, a{i}: u16 if on{i},"));
    let either = lines(25, |i| format!("(on{} || on{}) &&", 2 * i, 2 * i + 1));
    let spec = accept(&format!(
        "struct A {{ {fields} n: u8 if {either} true, b: [u8; n] if {either} true }}"
    ));
    assert_eq!(spec.structs[0].layout.min_size, 100);
}

#[test]
fn extreme_numbers_do_not_overflow() {
    accept(
        "struct A { a: i128, b: i128 where b < a, _: zeros(a * b - a), align b, c: [[u64; a]; b], d: [u8; a << b] }",
    );
    assert_eq!(
        codes("struct A { a: [[[[u64; 1 << 39]; 1 << 39]; 1 << 39]; 1 << 39] }"),
        [422]
    );
}
