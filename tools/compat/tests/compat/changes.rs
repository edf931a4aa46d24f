//! Each kind of change, in a small spec.

use bytespec_compat::{Report, Verdict, compare, samples};
use bytespec_executor::Spec;

use crate::support::{check_witness, first_lost, items, summary};

/// `«old→new»` marks an edit.
fn compared(text: &str) -> (Spec, Spec, Report) {
    let [old, new] = [0, 1].map(|side| {
        let parts = text.split(['«', '»']).enumerate();
        let parts = parts.map(|(index, part)| {
            if index % 2 == 0 {
                part
            } else {
                part.split('→').nth(side).unwrap()
            }
        });
        let name = ["old.bspec", "new.bspec"][side];
        Spec::from_text(name, &parts.collect::<String>())
            .unwrap_or_else(|report| panic!("{report}"))
    });
    let report = compare(&old, &new, None).unwrap();
    (old, new, report)
}

#[track_caller]
fn expect(text: &str, verdict: Verdict, line: &str) {
    let (old, new, report) = compared(text);
    let summary = summary(&report);
    assert!(
        report.verdict() == verdict && summary.contains(line),
        "{:?}\n{summary}",
        report.verdict()
    );
    assert_eq!(
        report.witness.is_some(),
        verdict == Verdict::Incompatible,
        "{summary}"
    );
    report
        .witness
        .iter()
        .for_each(|witness| check_witness(&old, &new, witness));
    if verdict == Verdict::Compatible {
        let files = samples(&old, &report.types[0], 1, 40);
        assert!(!files.is_empty());
        for file in files {
            let [before, after] =
                [&old, &new].map(|spec| items(spec, &file.options, &file.bytes).unwrap());
            assert_eq!(first_lost(&before, &after), None);
        }
    }
}

macro_rules! cases {
    ($verdict:ident { $($name:ident: $text:literal => $line:literal,)* }) => {$(
        #[test]
        fn $name() {
            expect($text, Verdict::$verdict, $line);
        }
    )*};
}

cases!(Incompatible {
    field_resized: "struct A { a: «u16→u32», b: u8 }" => "Break A.a: resized from 2 to 4 bytes",
    field_moved_by_another: "struct A { a: u8, «→b: u16,» c: u8 }" => "Break A.c: moved from offset 1 to 3",
    field_removed: "struct A { a: u8, «b: u16→_: u16» }" => "Break A.b: removed",
    fields_swapped: "struct A { «a: u8, b: u8→b: u8, a: u8» }" => "Break A.b: reordered: it moved from offset 1 to 0",
    byte_order_of_a_file: "endian «little→big»; struct A { a: u16 }" => "byte order changed from little to big",
    byte_order_no_longer_open: "«→endian little;» struct A { a: u16 }" => "(when the file is big-endian)",
    byte_order_chosen_otherwise: "struct A { o: u8, endian if o == «2→1» { big } else { little }, a: u16 }" => "A.a: its byte order",
    sign: "struct A { a: «u8→i8» }" => "Break A.a: is now signed",
    sign_of_the_widest: "struct A { a: «i128→u128» }" => "Break A.a: is now unsigned",
    padding: "struct A { a: u8, align «4→8», b: u8 }" => "moved from offset 4 to 8, as the padding before it changed",
    padding_at_the_end: "struct A { a: u8, «align 4→» }" => "Break A: resized from 4 to 1 bytes",
    padding_after_data: "struct A { n: u8, a: [u8; n], align «4→8», b: u8 }" => "A.b: moved",
    magic: "struct A { m: «b\"AB\"→b\"AC\"» }" => "its constant changed from b\"AB\" to b\"AC\"",
    constant: "struct A { m: u8 = «1→2» }" => "Break A.m: its constant changed from 1 to 2",
    narrowed_range: "struct A { a: u32 where a <= «70000→69999» }" => "rejects old files (when `a` is 0x11170)",
    narrowed_count: "struct A { n: u16 «→where n <= 300», a: [u8; n] }" => "Break A.n: narrowed",
    new_assertion: "struct A { a: u8, b: u8, «→assert a <= b» }" => "`a <= b` rejects old files",
    narrowed_parameter: "struct A { v: u8 where v < 3, b: B(v) } struct B(v: «0→1»..=2) { a: u8 }" => "`B` now takes only 1..=2",
    lost_variant: "enum E: u8 { X = 1, «Y = 2,→» Z = 3 } struct A { e: E }" => "the closed enum `E` lacks `Y`",
    enum_closed: "enum E: u8 { X = 1, «..→» } struct A { e: E }" => "the closed enum `E` lacks 0 | 2..=255",
    variants_swapped: "enum E: u8 { «X, Y→Y, X» } struct A { e: E }" => "the variant `X` changed from 0 to 1",
    run_moved: "bits F: u8 { «a: 3, b: 5→b: 5, a: 3» } struct A { f: F }" => "the run `a` moved from bits 0..=2 to bits 5..=7",
    default: "struct A { v: u8, a: u8 if v > 1 else «0→1» }" => "its default changed from 0 to 1",
    field_for_all_versions: "struct A { v: u8 where v in 1..=«2→3», «→a: u8» }" => "Break A.a: added, and read from old files",
    field_for_an_old_version: "struct A { v: u8 where v in 1..=«2→3», «→a: u8 if v >= 2» }" => "(when `v` is 2)",
    field_under_a_spare_bit: "bits F: u8 { a: 1, «_: 7→b: 1, _: 6» } struct A { f: F, «→x: u8 if f.b» }" => "the run at bit 1 of `f` is 1",
    flag_in_the_old_range: "struct A { f: u8 where f <= 4, «→x: u8 if f & 4 != 0» }" => "A.x: added",
    break_in_one_width: "struct A(w: 4 | 8) { a: «uint(w)→u64» }" => "resized from 4 to 8 bytes (when `w` is 4)",
    count: "struct A { n: u8, a: [u16; n «→+ 1»] }" => "A.a: its count changed",
    sentinel: "struct A { a: [u8; until it == «0→1»] }" => "the test for its last element changed",
    arm_split_off: "struct A { k: u8, n: u8, b: match k { «→7 => seven: u32,» _ => data: [u8; ..] } within n }" => "A.b.data: is now read as `seven` (when `k` is 7)",
    arms_swapped: "struct A { k: bool, b: match k { «true→false» => x: u8, _ => y: u8 } }" => "A.b.x: is now read as `y`",
    checksum: "struct A { a: u8, b: u8, c: u32 = crc32(«a→b»..=b) }" => "its checksum covers other bytes",
    text_that_must_now_be_valid: "struct A { a: «raw_utf8→utf8» within 4 }" => "its encoding changed",
    mask_pattern: "struct A { a: [u8; 2], b: [u8; mask(a in «0→1»)] }" => "A.b: its size changed",
    range_of_integers: "struct A { n: u8, b: [u8 for i in 0«..→..=»n] }" => "its range changed",
    text_encoding: "struct A { a: «latin1→utf8» }" => "its encoding changed",
    expression_that_can_fail: "struct A { a: u8, «→let b = 8 / a» }" => "has an expression that can fail",
    zero_is_no_variant: "enum E: u8 { X = 1 } struct A { a: u8, «_: u8→e: E» }" => "Break A.e: added",
    padding_is_not_one: "struct A { a: u8, «_: u8→b: u8 where b == 1» }" => "A.b: narrowed",
    deep_in_recursion: "struct A { v: u8, t: T(0) } struct T(d: u8) { x: u8 «→where d < 2», n: bool, t: T(d + 1) if n }" => "rejects old files",
    struct_that_nothing_holds: "struct A { a: u8 } struct B { b: «u8→u16» }" => "Break B.b: resized",
    pool_base: "struct H { x: u8, a: A } struct A { o: u8, s: cstr at o in p, p: pool(from «struct→file») }" => "H.a.p: is found",
    addition_seen_by_a_holder: "struct A { r: R, a: [u8; r.n «→+ r.m»] } struct R { v: u8, n: u8, «→m: u8 if v > 9 else 0» }" => "A.r.m: added",
});

cases!(Compatible {
    field_for_a_new_version: "struct A { v: u8 where v in 1..=«2→3», «→a: u8 if v >= 3,» b: u8, align 4 }" => "None A.a: added; old files do not have it",
    field_in_an_element: "struct A { v: u8 where v in 1..=«2→3», n: u8, e: [E(v); n] } struct E(v: u8) { a: u8, «→b: u32 if v > 2,» align 2 }" => "None A.e[].b",
    version_in_a_held_header: "bits W: u8 { v: 4, _: 4 } struct A { h: H, «→a: u8 if h.w.v == 3» } struct H { w: W where w.v in 1..=«2→3» }" => "None A.a",
    version_passed_in_bits: "bits W: u8 { v: 4, _: 4 } struct A { w: W where w.v < «3→4», b: B(w) } struct B(w: W) { x: u8, «→y: u8 if w.v == 3» }" => "None A.b.y",
    wider_in_a_new_version: "struct A { v: u8 where v < «2→3», a: «u32→uint(if v < 2 { 4 } else { 8 })» }" => "Callers A.a",
    match_on_a_new_version: "struct A { v: u8 where v < «2→3», a: «u32→match v { 2 => wide: u64, _ => narrow: u32 }» }" => "is now a `match`",
    section_for_a_new_version: "struct A { v: u8 where v < «2→3», «→n: u8 if v == 2 else 0, a: [u32; n], _: zeros(round_up(n, 8) - n),» b: u8 }" => "None A.a: added; it is empty",
    new_variant_and_arm: "enum K: u8 { X, «→Y» } struct A { k: K, b: match k { X => x: u8, «→Y => y: u16» } }" => "the variant `Y` is added",
    padding_given_a_name: "struct A { a: u8, «_: [u8; 3]→b: u8, _: u16», c: u8 }" => "None A.b: added in old padding",
    field_in_alignment: "struct A { a: u8, «→b: u16,» align 4, c: u8 }" => "None A.b: added in old padding",
    padding_spelt_otherwise: "struct A { a: u8, «align 4→_: [u8; 3]», n: u32, b: [u64; n], «→align 8,» c: u8 }" => "",
    padding_before_a_jump: "struct A { o: u8, n: u8, d: [u8; n], align «4→64», b: u8 at o }" => "",
    optional_tail: "struct A { a: u8, «→rest: [u8; ..]» }" => "None A.rest",
    widened_range: "struct A { a: u8 where a < «9→10» }" => "",
    condition_spelt_otherwise: "struct A { v: u8, w: bool, a: u8 if «v >= 2 && w→!(!w || v in 0..=1)», b: u8 }" => "",
    sign_of_a_small_number: "struct A { a: «u8→i8» where a < 100 }" => "Callers A.a",
    order_of_a_byte: "struct A { a: u8 endian «little→big» }" => "",
    bytes_bounded_otherwise: "struct A { n: u8, a: «[u8; n]→[u8; ..] within n», b: u8 }" => "",
    constant_now_stored: "struct A { v: u8 «= 1→where v in 1..=2», «→a: u8 if v == 2» }" => "Callers A.v: is no longer derived",
    field_renamed: "struct A { «n→count»: u8, «a→items»: [u8; «n→count»] }" => "Callers A.a: renamed to `items`",
    renamed_beside_an_addition: "struct A { v: u8 where v < «2→3», «a→x: u8 if v == 2, b»: u8 }" => "Callers A.a: renamed to `b`",
    type_renamed: "struct A { b: «B→C» } struct «B→C» { x: u8 }" => "its type `B` is now `C`",
    variant_renamed: "enum E: u8 { «X→Y» } struct A { e: E }" => "the variant `X` is renamed to `Y`",
    arm_renamed: "struct A { k: bool, b: match k { true => «x→z»: u8, _ => y } }" => "Callers A.b.x: is now read as `z`",
    spare_bit_named: "bits F: u8 { a: 1, «_: 7→b: 1, _: 6» } struct A { f: F }" => "the run `b` is added",
    flag_from_a_run_that_was_zero: "bits F: u8 { a: 1, «spare: 7→b: 1, spare: 6» } struct A { f: F where f.spare == 0, «→x: u8 if f.b» }" => "None A.x",
    flag_from_bits_that_were_zero: "bits F: u8 { a: 1, «_: 7→b: 1, _: 6» } struct A { f: F where int(f) & «0xfe→0xfc» == 0, «→x: u8 if f.b» }" => "None A.x",
    flag_above_the_old_range: "struct A { f: u8 where f < «4→8», «→x: u8 if f & 4 != 0» }" => "None A.x",
    fields_moved_to_an_inline: "struct A { «a: u8, b: u8→inline h: H» } «→struct H { a: u8, b: u8 }»" => "",
    recursion_with_a_new_version: "struct A { v: u8 where v < «2→3», t: T(v, 0) } struct T(v: u8, d: u8) { «→x: u8 if v == 2,» n: bool, t: T(v, d + 1) if n }" => "None A.t.x",
    unused_struct_removed: "struct A { a: u8 } «struct B { b: u8 }→»" => "Callers B: is no longer declared",
});

cases!(Undecided {
    fields_moved_to_a_nested_struct: "struct A { «a: u8, b: u8→h: H» } «→struct H { a: u8, b: u8 }»" => "Undecided A.",
    byte_order_left_to_the_caller: "«endian big;→» struct A { a: u16 }" => "no longer states its byte order",
    offset_that_no_file_has: "struct A { o: u8 «→where o != 3», a: u8 at o }" => "Undecided A.o: narrowed",
    arithmetic_beyond_the_prover: "struct A { a: u32, «→assert a * a % 4 < 2» }" => "Undecided A: narrowed",
});

#[test]
fn a_change_has_its_line_in_both_specs() {
    let (_, _, report) = compared("«→\n\n»struct A {\n    a: «u8→i8»,\n}");
    let places = [&report.changes[0].old, &report.changes[0].new]
        .map(|place| place.as_ref().unwrap().to_string());
    assert_eq!(places, ["old.bspec:2", "new.bspec:4"]);
}

#[test]
fn many_conditions_and_much_sharing_do_not_multiply() {
    let flags: String = (0..100)
        .map(|n| format!("f{n}: bool, v{n}: u8 if f{n}, align 2 if f{n},"))
        .collect();
    let levels: String = (0..50)
        .map(|n| {
            format!(
                "struct S{n} {{ k: bool, a: [S{0}; int(k)], b: [S{0}; int(k)] }}",
                n + 1
            )
        })
        .collect();
    let spec = format!(
        "struct A {{ v: u8 where v < «2→3», «→x: u8 if v == 2,» {flags} s: S0 }} {levels} struct S50 {{ a: u8 }}"
    );
    assert_eq!(compared(&spec).2.verdict(), Verdict::Compatible);
}

#[test]
fn a_change_to_bits_or_digits_is_never_compatible() {
    for members in [
        "«a: u3, b: u5→a: u4, b: u4»",
        "«a: u4, b: u4→b: u4, a: u4»",
        "«→bit_order lsb,» a: u4, b: u4",
        "a: «u4→i4», b: u4",
        "a: u4, «→_: u4,» b: u8, align 1",
        "n: u2, a: [«u3→u4»; n], align 1, b: u8",
        "a: «exp_golomb→signed_exp_golomb», align 1",
        "a: «zigzag→bcd»(u8)",
        "a: «f16→bf16»",
        "a: «decimal→hex» within 2",
        "a: u8, b: u8, c: join(«a, b→b, a»)",
        "a: N } number N { { _: u1 = «0→1», value: u7 }",
    ] {
        let (old, new, report) = compared(&format!("endian big; struct A {{ {members} }}"));
        assert_ne!(report.verdict(), Verdict::Compatible, "{members}");
        if let Some(witness) = &report.witness {
            check_witness(&old, &new, witness);
        }
    }
}

#[test]
fn the_orders_of_a_file_count_for_a_struct_that_looks_ahead() {
    for orders in ["endian «big→little»;", "endian big; «→bit_order lsb;»"] {
        let text = format!("{orders} struct A {{ a: u4, b: u4, c: u8 if remaining() > 0 }}");
        expect(&text, Verdict::Incompatible, "has changed");
    }
}

cases!(Compatible {
    form_added_last: "endian big; struct A { a: u4, n: N, b: u4 }
        number N { { _: u1 = 0, value: u7 }«→, { _: u8 = 0x81, value: u8 }» }" => "",
});

#[test]
fn what_was_advisory_may_hold_anything() {
    for text in [
        "struct S { a: u8, sum: u8 = xor8(a) «advisory→» }",
        "struct S { k: bool, a: match k { true => b: bool, false => c: bool } within 1 «advisory→» }",
    ] {
        assert_ne!(compared(text).2.verdict(), Verdict::Compatible, "{text}");
    }
    let (.., report) = compared("struct S { a: u8, sum: u8 = xor8(a) «→advisory» }");
    assert_eq!(report.verdict(), Verdict::Compatible);
}
