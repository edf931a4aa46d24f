//! What the checker can prove, each beside a near miss that it must not.

use crate::support::{accept, codes};

/// `text` is accepted with `good` in place of `$`, and gives one error of `code` with `bad`.
#[track_caller]
fn contrast(code: u16, text: &str, good: &str, bad: &str) {
    accept(&text.replace('$', good));
    assert_eq!(codes(&text.replace('$', bad)), [code], "with `{bad}`");
}

#[test]
fn padding_computed_from_a_count_aligns() {
    for padding in [
        "-n & 7",
        "(8 - n % 8) % 8",
        "round_up(n, 8) - n",
        "-len(data) & 7",
        "((n + 7) & ~7) - n",
        "(n + 7) / 8 * 8 - n",
    ] {
        let text = format!("struct A {{ n: u64, data: [$; n], _: zeros({padding}), aligned 8 }}");
        contrast(401, &text, "u8", "u16");
    }
}

#[test]
fn padding_computed_from_a_region_aligns() {
    let text = "struct A { n: u32, m: u32, a: [cstr; ..] within n, b: utf8 within m, _: zeros($), aligned 8 }";
    contrast(401, text, "-(n + m) & 7", "-n & 7");
}

#[test]
fn padding_computed_from_a_place_aligns() {
    let text = "struct A { id: $, name: cstr, _: zeros(-size_of(name) & 3), aligned 4 }";
    contrast(401, text, "u32", "u16");
}

#[test]
fn a_claim_holds_for_the_versions_that_it_names() {
    for version in ["5 | 7..=11", "u64"] {
        let text = format!(
            "struct A(version: {version}) {{ n: u64, ids: [Id(version); ..] within n, aligned 8 if version >= $ }}
             struct Id(version: {version}) {{ len: u64, bytes: [u8; len], align 8 if version >= 8 }}"
        );
        contrast(401, &text, "8", "7");
    }
}

#[test]
fn a_version_in_a_run_of_bits_splits_cases() {
    let text = "
        bits Word: u64 { version: 32, flags: 32 }
        struct A {
            word: Word where word.version in 5 | 7..=11,
            let version = word.version,
            a: u32 if version >= 7,
            b: u32 if word.version > $,
            aligned 8,
        }";
    contrast(401, text, "5", "7");
}

#[test]
fn a_where_gives_a_remainder() {
    contrast(
        401,
        "struct A { n: u32 where n % $ == 0, data: [u8; n], aligned 4 }",
        "4",
        "2",
    );
    contrast(
        401,
        "struct A { n: u32, assert n & $ == 0, data: [u8; n], aligned 4 }",
        "3",
        "5",
    );
}

#[test]
fn a_region_has_the_remainder_of_its_size_or_of_its_content() {
    contrast(
        401,
        "struct A { n: u32, data: utf8 within n * $, aligned 4 }",
        "4",
        "2",
    );
    contrast(
        401,
        "struct A { n: u32, data: [$; ..] within n, more: [u8; n], aligned 4 }",
        "u32",
        "u8",
    );
}

#[test]
fn a_computed_alignment_is_followed_for_each_value() {
    let text = "struct Note(to: 4 | 8) { name: cstr, align $, aligned to }";
    contrast(401, text, "to", "4");
}

#[test]
fn padding_that_may_end_early_proves_nothing() {
    contrast(
        401,
        "struct A { name: cstr, align 4 $, aligned 4 }",
        "",
        "or end",
    );
}

#[test]
fn a_recursive_struct_can_be_proven_aligned() {
    let text = "struct Node { count: $, children: [Node; count], aligned 4, pad: u32 }";
    contrast(401, text, "u32", "u16");
}

#[test]
fn many_independent_flags_do_not_blur_the_versions() {
    let flags: String = (0..40)
        .map(|i| format!("on{i}: bool, _: [u8; 7], f{i}: u64 if on{i},"))
        .collect();
    let text =
        format!("struct A(v: 1..=9) {{ a: u32 if v > 4, {flags} b: u32 if v > $, aligned 8 }}");
    contrast(401, &text, "4", "5");
}

#[test]
fn a_size_assertion_may_depend_on_parameters() {
    let text = "struct A(word: 4 | 8) { a: uint(word), b: u16, align 8, assert used_size == word + $ && allocated_size % 8 == 0 }";
    contrast(402, text, "2", "4");
}

#[test]
fn a_condition_that_implies_a_fields_own_makes_it_present() {
    let text = "
        bits Flags: u8 { extra: 1, other: 1, _: 6 }
        struct A { v: u8, flags: Flags, let is_new = !(v < 3), n: u8 if v >= 3 && flags.extra, $ }";
    for (good, bad) in [
        (
            "a: [u8; n] if flags.extra && v == 4",
            "a: [u8; n] if flags.other && v == 4",
        ),
        (
            "a: u8 if is_new && flags.extra && n > 0",
            "a: u8 if n > 0 && is_new && flags.extra",
        ),
        (
            "assert !is_new || !flags.extra || n > 0",
            "assert !is_new || n > 0",
        ),
        (
            "let m = if v > 2 && flags.extra { n } else { 0 }",
            "let m = if v > 2 && flags.extra { 0 } else { n }",
        ),
        (
            "assert flags.extra, b: match v { 3.. => x: [u8; n], _ => y }",
            "assert flags.extra, b: match v { 2.. => x: [u8; n], _ => y }",
        ),
    ] {
        contrast(405, text, good, bad);
    }
}

#[test]
fn the_same_condition_makes_a_field_present_whatever_it_says() {
    let text = "struct A { a: u32, b: u32, n: u8 if a * b > 7 || a ^ b == 3, data: [u8; n] if $ }";
    contrast(
        405,
        text,
        "a * b > 7 || a ^ b == 3",
        "a * b > 7 || a ^ b == 4",
    );
    contrast(405, text, "7 < b * a", "7 < b + a");
}

#[test]
fn a_default_makes_a_field_always_usable() {
    contrast(
        405,
        "struct A { v: u8, n: u8 if v > 1 $, data: [u8; n] }",
        "else 0",
        "",
    );
}

#[test]
fn a_match_needs_only_the_cases_that_can_occur() {
    let arms = "match tag { 1 => one, 2 => two: u8 }";
    for (text, good, bad) in [
        (
            format!("struct A {{ tag: u8 where tag in 1..=$, b: {arms} }}"),
            "2",
            "3",
        ),
        (format!("struct A(tag: 1..=$) {{ b: {arms} }}"), "2", "3"),
        (
            format!("struct A {{ tag: u8, b: {arms} if tag == 1 || tag == 2 $ }}"),
            "",
            "|| tag == 7",
        ),
        (
            format!("struct A {{ n: u8, let tag = n % $ + 1, b: {arms} }}"),
            "2",
            "3",
        ),
        (
            format!(
                "struct A {{ h: H, let tag = h.t, b: {arms} }} struct H {{ t: u8, assert t in 1..=$ }}"
            ),
            "2",
            "3",
        ),
        (
            format!("struct A {{ b: {arms}, tag: u8 from end where tag in 1..=$ }}"),
            "2",
            "3",
        ),
    ] {
        contrast(403, &text, good, bad);
    }
}

#[test]
fn an_arm_that_one_inlining_leaves_out_is_still_reachable() {
    let text = "struct A { inline h: H(1) } struct H(v: 1..=$) { b: match v { 1 => one: u8, 2..=3 => two } }";
    contrast(404, text, "2", "1");
}

#[test]
fn elements_that_are_only_sometimes_empty_are_left_to_run_time() {
    contrast(
        410,
        "struct A(v: 1..=$) { a: [B(v); 3] } struct B(v: 1..=2) { x: u8 if v == 2 }",
        "2",
        "1",
    );
}

#[test]
fn only_members_that_take_no_bytes_follow_an_open_ended_field() {
    let text = "struct A { o: u8, rest: [u8; ..], $ }";
    contrast(
        415,
        text,
        "let n = len(rest), assert n > 0, first: u8 at o pinned",
        "align 4",
    );
    contrast(415, text, "sum: u32 from end", "sum: u32");
    contrast(415, "struct A { gap: $, id: u8 }", "zeros(..)", "[u8; ..]");
}

#[test]
fn an_open_ended_field_may_precede_one_that_it_excludes() {
    let text = "struct A { kind: u8, text: utf8 if kind == 1, data: [u8; ..] if kind $ 1 }";
    contrast(415, text, ">", ">=");
}

#[test]
fn an_element_of_a_closed_enum_has_only_its_variants() {
    let text =
        "enum K: u8 { X = 1, Y = 5 $ } struct A { k: [K; 2], b: match k[0] { X => x, Y => y } }";
    contrast(403, text, "", ", ..");
}

#[test]
fn recursion_needs_a_way_out() {
    contrast(
        418,
        "struct A { more: bool, next: A if more $ }",
        "",
        "|| !more",
    );
    contrast(418, "struct A { n: u8, kids: [A; n $] }", "", "+ 1");
    contrast(
        418,
        "struct A { t: bool, b: match t { true => a: A, false => b$ } }",
        "",
        ": A",
    );
}

#[test]
fn a_checksum_may_cover_another_that_leaves_it_out() {
    contrast(
        502,
        "struct A { a: u32 = crc32(.. $), b: u32 = adler32(..) }",
        "without b",
        "",
    );
}

#[test]
fn an_array_may_hold_a_checksum_of_the_file_in_some_elements() {
    contrast(
        421,
        "struct A { t: [T; ..] } struct T { tag: u8, sum: u32 = sum32(file) $ }",
        "if tag == 1",
        "",
    );
}
