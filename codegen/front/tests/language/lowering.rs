//! What the IR holds for specs that are right.

use bytespec_front::ir::{
    Coverage, Expr, ExprKind, Interval, Mark, MemberId, MemberKind, Order, OrderSource, Repeat,
    Role, Struct, Type,
};

use crate::{accept, field, item};

/// An expression with every operation in parentheses. A nested field is its variable's number.
pub(crate) fn show(item: &Struct, expr: &Expr) -> String {
    let part = |expr| show(item, expr);
    match &expr.kind {
        ExprKind::Const(value) => value.to_string(),
        ExprKind::Var(var) => item[*var].name.text.clone(),
        ExprKind::Observed(_) => "?".to_owned(),
        ExprKind::Field(owner, var) => format!("{}.{}", part(owner), var.0),
        ExprKind::Binary(op, a, b) => format!("({} {op:?} {})", part(a), part(b)),
        ExprKind::In(value, set) => format!("({} in {set})", part(value)),
        ExprKind::Index(array, index) => format!("{}[{}]", part(array), part(index)),
        ExprKind::Len(array) => format!("len({})", part(array)),
        ExprKind::Sum(array) => format!("sum({})", part(array)),
        ExprKind::Cast(value) => format!("int({})", part(value)),
        ExprKind::Position(mark) => format!("{mark:?}"),
        other => panic!("no test shows {other:?}"),
    }
}

/// The value of `let v = expr` after some fields.
fn value_of(expr: &str) -> (String, Interval) {
    let spec = accept(&format!(
        "struct A(word: 4 | 8) {{ a: u8, b: i8, tag: [u8; 2], k: K, h: H, let v = {expr} }}
         struct H {{ n: u8, data: [u8; n - 1], version: u8 = 3, let twice = n * 2 }}
         enum K: u8 {{ X, Y = N, Z }}
         const N = 2 + 3;"
    ));
    let item = &spec.structs[0];
    let MemberKind::Let { value, .. } = &item.members.last().unwrap().kind else {
        panic!("expected a let")
    };
    (show(item, value), value.bounds)
}

#[test]
fn operators_have_the_precedence_of_rust() {
    assert_eq!(value_of("a + b * 2 - 1").0, "((a Add (b Mul 2)) Sub 1)");
    assert_eq!(
        value_of("a & 1 == 0 || a << 1 + 1 > 2").0,
        "(((a BitAnd 1) Eq 0) Or ((a Shl 2) Gt 2))"
    );
    assert_eq!(
        value_of("a + 1 in 5 | 7..12 && -b < ~a").0,
        "(((a Add 1) in 5 | 7..=11) And ((0 Sub b) Lt (-1 Sub a)))"
    );
    assert_eq!(value_of("a in 200..").0, "(a in 200..=255)");
}

#[test]
fn constants_are_folded() {
    for (expr, value) in [
        ("0x10 + 0o10 + 0b1_0 + 1_0", 36),
        (r"b'a' + b'\n' + b'\x7f' + b'\''", 97 + 10 + 127 + 39),
        ("round_up(N, 4) * max(1, min(2, 3))", 16),
        ("if N > 5 { 1 } else if N in 1..=5 { 2 } else { 3 }", 2),
        ("int(K::Z) + int(!false)", 7),
        ("h.version", 3),
    ] {
        assert_eq!(
            value_of(expr),
            (value.to_string(), Interval::point(value)),
            "{expr}"
        );
    }
}

#[test]
fn bounds_follow_from_types_and_parameters() {
    assert_eq!(value_of("a * word").1, Interval::new(0, 2040));
    assert_eq!(value_of("a - b").1, Interval::new(-127, 383));
    assert_eq!(value_of("tag[1] % word").1, Interval::new(0, 7));
    assert_eq!(value_of("sum(tag)").1.min, 0);
}

#[test]
fn the_other_side_types_variants_and_byte_strings() {
    assert_eq!(value_of("k == Y").0, "(k Eq 5)");
    assert_eq!(value_of("Z != k").0, "(k Ne 6)");
    assert_eq!(value_of(r#"tag == b"\x01\x02""#).0, "(int(tag) Eq 258)");
}

#[test]
fn a_nested_derived_field_is_replaced_by_its_definition() {
    assert_eq!(value_of("h.n").0, "(len(h.1) Add 1)");
    assert_eq!(value_of("h.twice").0, "((len(h.1) Add 1) Mul 2)");
}

#[test]
fn a_recursive_struct_can_look_at_its_own_fields() {
    let spec =
        accept("struct Node { n: u8, name: [u8; n], kids: [Node; until it.n == 0] if n > 0 }");
    let node = &spec.structs[0];
    let Type::Array(array) = &field(node, "kids").ty else {
        panic!("expected an array")
    };
    let Repeat::Until { test, .. } = &array.repeat else {
        panic!("expected a sentinel")
    };
    assert_eq!(show(node, test), "(len(it.1) Eq 0)");
}

#[test]
fn a_struct_parameter_becomes_plain_ones() {
    let spec = accept(
        "struct A { r: R, b: B(1, r) }
         struct R { count: u8, sites: [u16; 2] }
         struct B(v: u8, r: R) { n: u8, _: zeros(r.count + n), _: zeros(sum(r.sites)), _: zeros(r.count) }",
    );
    let (a, b) = (item(&spec, "A"), item(&spec, "B"));
    let params: Vec<&str> = b
        .params
        .iter()
        .map(|&param| b[param].name.text.as_str())
        .collect();
    assert_eq!(params, ["v", "r_count", "sum_r_sites"]);
    let Type::Struct { args, .. } = &field(a, "b").ty else {
        panic!("expected a struct")
    };
    let args: Vec<String> = args.iter().map(|&arg| show(a, &a[arg].value)).collect();
    assert_eq!(args, ["1", "r.0", "sum(r.1)"]);
}

#[test]
fn an_argument_of_an_inline_is_checked_against_its_values() {
    let spec = accept("struct A { w: u8, inline h: H(w) } struct H(w: 4 | 8) { x: uint(w) }");
    let a = &spec.structs[0];
    let MemberKind::Assert(check) = &a.members[2].kind else {
        panic!("expected an assert")
    };
    assert_eq!(
        (show(a, &check.test).as_str(), check.text.as_str()),
        ("(h_w in 4 | 8)", "w in 4 | 8")
    );
}

#[test]
fn keywords_are_fine_as_names() {
    let spec = accept(
        "struct A { size: u8, type: u8, align: u8, at: u8, let: u8, endian: u8, in: u8, self: u8, if: u8, until: u8,
                    x: [u8; until], y: [u8; if] at at if in in 1.. where type == let, align align + 1 }",
    );
    assert_eq!(spec.structs[0].fields().count(), 12);
}

#[test]
fn docs_are_kept_and_other_comments_dropped() {
    let spec = accept(
        "//! About.\n\n/// One.\n///   Two.\n// Not this.\nstruct A {\n/// Field.\nx: u8 where x /* a */ >\n 1 // b\n}",
    );
    let a = &spec.structs[0];
    assert_eq!(
        (spec.docs.as_str(), a.name.docs.as_str()),
        ("About.\n", "One.\n  Two.\n")
    );
    assert_eq!(a.vars[0].name.docs, "Field.\n");
    assert_eq!(field(a, "x").check.as_ref().unwrap().text, "x > 1");
}

#[test]
fn runs_are_numbered_from_either_end() {
    let spec =
        accept("bits L: u16 { a: 1, _: 3, b: 12 signed } bits M: u16 msb { a: 1, _: 3, b: 12 }");
    let shifts = |index: usize| {
        spec.bits[index]
            .runs
            .iter()
            .map(|run| run.shift)
            .collect::<Vec<_>>()
    };
    assert_eq!((shifts(0), shifts(1)), (vec![0, 4], vec![15, 0]));
}

#[test]
fn byte_order_holds_to_the_end_of_the_struct() {
    let spec = accept(
        "struct A { a: u16, b: u16 endian native, endian big, c: u16, inline h: H, e: u16 }
         struct H { m: u16 = 0x0102 selects endian, d: u16 }",
    );
    let orders: Vec<Order> = spec.structs[0]
        .fields()
        .map(|(_, field)| field.order)
        .collect();
    use Order::{Big, Chosen, Inherited, Native};
    assert_eq!(orders, [Inherited, Native, Big, Chosen, Chosen, Chosen]);
}

#[test]
fn a_struct_is_open_if_any_byte_inherits_its_order() {
    let spec = accept(
        "struct Bytes { x: u8, s: cstr, own: Own }
         struct Own { endian big, tree: Tree }
         struct Tree { n: u8, kids: [Branch; n] }
         struct Branch { tree: Tree, s: utf16 terminated }",
    );
    let orders: Vec<OrderSource> = spec.structs.iter().map(|item| item.order).collect();
    assert_eq!(
        orders,
        [
            OrderSource::Free,
            OrderSource::Own,
            OrderSource::Open,
            OrderSource::Open
        ]
    );
}

#[test]
fn a_checksum_knows_its_range_and_what_counts_as_zeros() {
    let spec = accept(
        "struct A { a: u8, b: u8 = sum8(a), c: u8 = wrapping(~sum8(.. without b)), d: u8 = wrapping(-1 + sum8(a..c)) }",
    );
    let checksum = |name| match &field(&spec.structs[0], name).role {
        Role::Checksum(sum) => match sum.coverage {
            Coverage::Range(start, end) => {
                (start, end, sum.zeroed.clone(), sum.addend, sum.is_negated)
            }
            _ => panic!("expected a range"),
        },
        _ => panic!("expected a checksum"),
    };
    let [a, b, c] = [0, 1, 2].map(MemberId);
    assert_eq!(
        checksum("b"),
        (Mark::Before(a), Mark::After(a), vec![], 0, false)
    );
    assert_eq!(
        checksum("c"),
        (Mark::Start, Mark::End, vec![b, c], 255, true)
    );
    assert_eq!(
        checksum("d"),
        (Mark::Before(a), Mark::Before(c), vec![], 255, false)
    );
}

#[test]
fn wrapping_keeps_the_low_bits() {
    let spec = accept("struct A { u: u8 = wrapping(-1), s: i8 = wrapping(200) }");
    assert!(matches!(
        field(&spec.structs[0], "u").role,
        Role::Constant(255)
    ));
    assert!(matches!(
        field(&spec.structs[0], "s").role,
        Role::Constant(-56)
    ));
}

#[test]
fn the_size_of_an_inline_includes_its_padding() {
    let spec =
        accept("struct A { inline h: H, x: u8, n: u8 = size_of(h) } struct H { a: u8, _: u16 }");
    let Role::Computed(value) = &field(&spec.structs[0], "n").role else {
        panic!("expected a value")
    };
    assert_eq!(show(&spec.structs[0], value), "Before(MemberId(2))");
}

#[test]
fn an_element_in_decoded_bytes_can_name_only_numbers_from_outside_in_a_view() {
    let has_views = |members: &str| {
        let spec = accept(&format!("struct A {{ key: [u8; 2], {members} }}"));
        bytespec_front::program::look_inside_coded(&spec).is_none()
    };
    assert!(!has_views("rows: [[u8; key[0]]; ..] via cobs"));
    assert!(!has_views("rows: [[u8; size] for size in key] via cobs"));
    assert!(has_views(
        "let size = key[0], rows: [[u8; size]; ..] via cobs"
    ));
}
