//! Layouts and their three forms.

use bytespec_front::ir::Spec;
use bytespec_layout::Selection;

fn compile(text: &str) -> Spec {
    bytespec_front::compile("test.bspec", text).unwrap_or_else(|report| panic!("{report}"))
}

/// Each layout of the first struct, as its case and then `offset+size` for each row.
fn places(text: &str, params: &[(&str, &str)]) -> Vec<String> {
    let spec = compile(text);
    let selection = Selection::new(&spec, Some(&spec.structs[0].name.text), params).unwrap();
    let show = |bytes: Option<u64>| bytes.map_or("?".into(), |bytes| bytes.to_string());
    let layouts = selection.layouts().into_iter().map(|layout| {
        let rows = layout
            .rows
            .iter()
            .map(|row| format!("{}+{} ", show(row.offset), show(row.size)));
        let (used, allocated) = (show(layout.used), show(layout.allocated));
        format!(
            "{}: {}= {used}/{allocated}",
            layout.case,
            rows.collect::<String>()
        )
    });
    layouts.collect()
}

#[test]
fn versions_with_one_layout_are_one_case() {
    let text = "struct A { v: u8 where v in 1..=4, a: u16 if v >= 3, align 4 }";
    assert_eq!(
        places(text, &[]),
        ["v = 1..=2: 0+1 1+3 = 1/4", "v = 3..=4: 0+1 1+2 3+1 = 3/4"]
    );
    assert_eq!(places(text, &[("v", "0x3")]), [": 0+1 1+2 3+1 = 3/4"]);
}

#[test]
fn offsets_end_where_data_decides_and_go_on_if_it_is_given() {
    let text =
        "bits F: u8 { x: 1, _: 7 } struct A { f: F, n: u8, a: [u16; n], b: u8 if f.x, c: u8 }";
    assert_eq!(places(text, &[]), [": 0+1 1+1 2+? ?+1 ?+1 = ?/?"]);
    assert_eq!(places(text, &[("n", "3")]), [": 0+1 1+1 2+6 8+1 ?+1 = ?/?"]);
    assert_eq!(
        places(text, &[("n", "3"), ("f.x", "false")]),
        [": 0+1 1+1 2+6 8+1 = 9/9"]
    );
}

#[test]
fn held_structs_and_arms_are_measured_for_their_arguments() {
    let text = "enum K: u8 { Narrow, Wide }
        struct A(k: K) { let w = if k == Wide { 8 } else { 4 }, b: [B(w); 2], m: match k { Narrow => n: u8, Wide => w: u16 } }
        struct B(w: 4 | 8) { x: u8, align w }";
    assert_eq!(
        places(text, &[]),
        ["k = Narrow: 0+8 8+1 = 9/9", "k = Wide: 0+16 16+2 = 18/18"]
    );
}

#[test]
fn pinned_fields_take_no_room_and_recursion_ends() {
    assert_eq!(
        places("struct A { a: u8 at 2 pinned, b: u16 at 4, c: u8 }", &[]),
        [": 2+1 4+2 6+1 = 7/7"]
    );
    assert_eq!(
        places(
            "struct A { more: bool, next: A if more }",
            &[("more", "true")]
        ),
        [": 0+1 1+? = ?/?"]
    );
}

#[test]
fn a_wrong_type_or_parameter_is_named() {
    let spec = compile("struct A(w: 4 | 8) { a: uint(w) }");
    let error = |name, params| Selection::new(&spec, name, params).unwrap_err().to_string();
    assert_eq!(
        error(Some("B"), &[]),
        "the spec has no struct `B`; it has A"
    );
    assert_eq!(
        error(None, &[("w", "5")]),
        "`w` in `A` is one of 4 | 8, not `5`"
    );
    assert_eq!(
        error(None, &[("x", "5")]),
        "`A` has no parameter or number `x`"
    );
}

#[test]
fn docs_stay_text_in_markdown() {
    let spec = compile("struct A {\n/// <b>a | b</b>, `Vec<u8>`\n/// and more\na: u8, m: b\"`\" }");
    let page = Selection::all(&spec).markdown();
    assert!(
        page.contains("| 0 | 1 | `a` | `u8` | &lt;b>a \\| b&lt;/b>, `Vec<u8>` and more |"),
        "{page}"
    );
    assert!(page.contains("| `m` | `` b\"`\" `` |"), "{page}");
}

#[test]
fn a_header_has_each_case_and_says_what_it_leaves_out() {
    let spec = compile("struct A(w: 4 | 8) { a: uint(w) } struct B { text: cstr }");
    let header = Selection::all(&spec).c_header();
    assert_eq!(header.structs, ["test_A_w_4", "test_A_w_8"]);
    assert_eq!(header.skipped, ["`B`: the size of `text` varies"]);
    assert_eq!(
        Selection::new(&spec, Some("A"), &[("w", "4")])
            .unwrap()
            .c_header()
            .structs,
        ["test_A"]
    );
}
