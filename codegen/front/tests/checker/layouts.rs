//! What the analysis records in the IR.

use bytespec_front::ir::{Array, FixedSize, MemberKind, Struct, Type};

use crate::support::{accept, evaluate, root};

fn arrays(item: &Struct) -> Vec<&Array> {
    let arrays = item
        .fields()
        .filter_map(|(_, field)| match field.ty.content() {
            Type::Array(array) => Some(&**array),
            _ => None,
        });
    arrays.collect()
}

#[test]
fn used_and_allocated_size_differ_by_the_last_padding() {
    let item = root("struct Rseq { a: u32, b: u32, c: u64, d: u32, align 32 }");
    let (used, allocated) = (20, 32);
    assert_eq!(item.layout.fixed, Some(FixedSize { used, allocated }));
    assert_eq!(item.layout.stride.unwrap().as_const(), Some(32));
    assert_eq!((item.layout.min_size, item.layout.weight), (32, 20));
}

#[test]
fn the_data_record_has_the_stride_of_each_version_and_width() {
    let spec = accept(include_str!("specs/raw_profile.bspec"));
    let record = &spec[spec.struct_named("Record").unwrap()];
    let strides = |word| {
        let stride = record.layout.stride.as_ref().unwrap();
        [5, 8, 9, 10, 11].map(|version| evaluate(&spec, record, stride, &[version, word]))
    };
    assert_eq!(strides(8), [48, 48, 64, 64, 72]);
    assert_eq!(strides(4), [40, 40, 48, 48, 56]);
    assert_eq!((record.layout.fixed, record.layout.min_size), (None, 40));
}

#[test]
fn a_stride_sees_through_lets_matches_and_nested_structs() {
    let spec = accept(
        "struct A(wide: bool, n: u8) {
            let word = if wide { 8 } else { 4 },
            pairs: [Pair(word); n],
            tail: match n { 0 => none, 1 => one: u8, _ => text: utf8 within word },
        }
        struct Pair(word: 4 | 8) { a: uint(word), b: u8 }",
    );
    let item = &spec.structs[0];
    let stride = |args: &[i128]| evaluate(&spec, item, item.layout.stride.as_ref().unwrap(), args);
    assert_eq!(
        [[0, 0], [0, 1], [1, 3]].map(|args| stride(&args)),
        [0, 6, 35]
    );
}

#[test]
fn a_struct_whose_bytes_decide_its_layout_has_no_stride() {
    for members in [
        "n: u8 where n == 2, data: [u8; n]",
        "on: bool, a: u8 if on, b: u8 if !on",
        "n: uleb128",
        "a: u8 at 4",
        "a: u8 from end",
        "a: u8, align 4 or end",
        "order: u8, endian if order == 1 { big } else { little }, a: u16",
        "names: pool within 4",
    ] {
        let layout = root(&format!("struct A {{ {members} }}")).layout;
        assert!(
            layout.stride.is_none() && layout.fixed.is_none(),
            "{members}"
        );
    }
}

#[test]
fn regions_and_pinned_fields_keep_a_struct_fixed() {
    let item = root("struct A { o: u8, name: utf8 within 7, look: [u8; o] at o pinned }");
    assert_eq!(item.layout.fixed.map(|size| size.allocated), Some(8));
}

#[test]
fn arrays_know_their_elements() {
    let item = root(
        "struct A { n: u8, a: [u16; 3], b: [E(8); n], c: [cstr; 2], d: [u64; 513], e: [A; n], f: [u16; until it == 0] }
         struct E(word: 4 | 8) { x: uint(word), y: u8 }",
    );
    let facts = |array: &Array| {
        let stride = array.stride.as_ref().and_then(|stride| stride.as_const());
        (
            stride,
            array.min_element_size,
            array.element_weight,
            array.inline,
        )
    };
    let expected = [
        (Some(2), 2, 2, Some(3)),
        (Some(9), 9, 9, None),
        (None, 1, 24, Some(2)),
        (Some(8), 8, 8, None),
        (None, 4115, item.layout.weight, None),
        (None, 2, 2, None),
    ];
    assert_eq!(
        arrays(&item).into_iter().map(facts).collect::<Vec<_>>(),
        expected
    );
    let recursive = item.fields().filter(|(_, field)| field.is_recursive);
    assert_eq!(recursive.map(|(id, _)| id.0).collect::<Vec<_>>(), [5]);
}

#[test]
fn padding_is_recorded_only_where_it_never_varies() {
    let item =
        root("struct A { n: u8, align 4, a: [u32; n], b: u16, align 4, c: [u8; n], align 4 }");
    let paddings = item.members.iter().filter_map(|member| match &member.kind {
        MemberKind::Align(align) => Some(align.padding),
        _ => None,
    });
    assert_eq!(paddings.collect::<Vec<_>>(), [Some(3), Some(2), None]);
}

#[test]
fn checks_narrow_the_values_of_fields() {
    let item = root(
        "struct A { v: u8 where v in 5 | 7..=11, n: u8 if v > 7 else 0 where n > 9, m: u8, assert m < 4 }",
    );
    let values: Vec<_> = item.vars.iter().map(|var| var.values.to_string()).collect();
    assert_eq!(values, ["5 | 7..=11", "0 | 10..=255", "0..=3"]);
}

#[test]
fn fields_that_a_holder_names_are_inspected() {
    let spec = accept("struct A { items: [B; until it.last] } struct B { id: u8, last: bool }");
    let inspected = spec.structs[1].vars.iter().map(|var| var.is_inspected);
    assert_eq!(inspected.collect::<Vec<_>>(), [false, true]);
}

#[test]
fn an_open_end_spreads_through_arms_and_recursion_but_not_regions() {
    let spec = accept(
        "struct A { more: bool, b: B if more }
         struct B { t: bool, x: match t { true => a: A, false => rest: utf8 } }
         struct C { n: u8, a: A within n }",
    );
    let open = spec.structs.iter().map(|item| item.layout.is_open_ended);
    assert_eq!(open.collect::<Vec<_>>(), [true, true, false]);
}

#[test]
fn a_trailer_is_found_by_its_size_or_its_magic() {
    let trailer = |end: &str| {
        let text = format!(
            "endian little; struct A {{ a: utf8, end: End from end }} struct End {{ {end} }}"
        );
        let trailer = root(&text).trailer.unwrap();
        (trailer.min_size, trailer.magic)
    };
    assert_eq!(trailer(r#"m: b"PK", n: u16"#), (4, None));
    assert_eq!(
        trailer(r#"m: b"PK", note: cstr"#),
        (3, Some(b"PK".to_vec()))
    );
    assert_eq!(
        trailer("m: u16 = 0x4b50, note: cstr"),
        (3, Some(b"PK".to_vec()))
    );
}
