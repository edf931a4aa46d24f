//! Types, values and clauses that do not go together.

crate::mistakes! {
    integer_as_condition: 301, "struct A { n: u8, x: u8 if n }";
    assignment_for_comparison: 301, "struct A { v: u8, x: u8 if v = 2 }";
    run_with_a_type: 306, "bits F: u8 { a: bool, _: 7 }";
    run_with_an_enum: 656, "enum K: u8 { X }\nbits F: u8 { k: K, _: 7 }";
    match_on_text: 301, r#"struct A { t: ascii within 4, b: match t { b"fmt " => x, _ => y } }"#;
    number_of_text: 301, "struct A { n: ascii within 2, x: [u8; int(n)] }";
    struct_as_compressed_content: 305, "struct A { z: zlib(B) }\nstruct B { x: u8 }";
    mistakes_of_types_and_of_layout_together: 306 415 302,
        "bits F: u8 { a: 1 }\nstruct A { s: utf8, x: u8 }\nstruct B { x: u8 = 256 }\nstruct C { b: [B; ..] }";
    enum_as_count: 301, "enum K: u8 { X }\nstruct A { k: K, x: [u8; k] }";
    closed_enum_compared_with_number: 301, "enum K: u8 { X }\nstruct A { k: K where k == 0 }";
    float_in_expression: 301, "struct A { f: f32, x: u8 if f > 0 }";
    length_as_field: 301, "struct A { x: [u8; 2], n: u8 = x.len }";
    mask_without_pattern: 305, "struct A { x: [u8; 2], n: u8 = mask(x) }";
    mask_of_structs: 301, "struct A { x: [B; 2], n: u8 = mask(x in 1) }\nstruct B { b: u8 }";
    range_that_may_be_too_long: 302, "struct A { n: u32, x: [u8 for i in 0..n] }";
    length_of_utf16: 301, "struct A { s: utf16 terminated, n: u8 = len(s) }";
    byte_string_of_wrong_length: 301, r#"struct A { t: [u8; 4] where t == b"END" }"#;
    magic_of_wrong_length: 301, r#"struct A { t: [u8; 4] = b"END" }"#;
    match_on_bits: 301, "bits F: u8 { a: 8 }\nstruct A { f: F, b: match f { _ => x } }";
    constant_too_large_for_field: 302, "struct A { x: u8 = 256 }";
    default_too_large_for_field: 302, "struct A { on: bool, x: i8 if on else 128 }";
    variant_too_large: 302, "enum K: u8 { X = 255, Y }";
    comparison_that_cannot_hold: 302, "struct A { x: u8 where x == 300 }";
    negative_count: 302, "struct A { x: [u8; -1] }";
    zero_alignment: 302, "struct A { x: u8, align 0 }";
    width_in_bits: 302, "struct A { x: uint(32) }";
    argument_outside_values: 302, "struct A { e: E(2) }\nstruct E(word: 4 | 8) { x: uint(word) }";
    default_that_is_not_constant: 303, "struct A { n: u8, x: u8 if n > 0 else n }";
    pattern_that_is_not_constant: 303, "struct A { n: u8, k: u8, b: match k { n => x, _ => y } }";
    division_by_zero: 304, "struct A { n: u8, x: [u8; n / 0] }";
    overflow_in_constant: 304, "const N = (1 << 126) * 4;";
    missing_argument: 305, "struct A { e: E }\nstruct E(word: 4 | 8) { x: uint(word) }";
    int_without_width: 305, "struct A { x: int }";
    named_padding: 305, "struct A { pad: zeros(4) }";
    function_with_too_few_arguments: 305, "struct A { n: u8, x: [u8; round_up(n)] }";
    bits_that_do_not_fill: 306, "bits F: u8 { a: 1, b: 3 }";
    bits_that_overflow: 306, "bits F: u8 { a: 5, b: 4 }";
    bits_over_signed_integer: 306, "bits F: i8 { a: 8 }";
    empty_closed_enum: 307, "enum K: u8 {}";
    variants_with_one_value: 307, "enum K: u8 { X = 1, Y = 1 }";
    enum_over_float: 307, "enum K: f32 { X }";
    match_in_array: 308, "struct A { k: u8, x: [match k { _ => y: u8 }; 2] }";
    compressed_in_array: 308, "struct A { x: [zlib; 2] }";
    padded_without_size: 308, "struct A { x: ascii padded }";
    skipped_string: 308, "struct A { _: cstr }";
    float_parameter: 308, "struct A(f: f32) { x: u8 }";
    default_on_string: 309, "struct A { on: bool, s: cstr if on else 0 }";
    value_on_struct: 309, "struct A { b: B = 1 }\nstruct B { x: u8 }";
    where_on_skip: 309, "struct A { _: u8 where true }";
    wrapping_inside_expression: 309, "struct A { n: u8, x: u8 = 1 + wrapping(n) }";
    ambiguous_order: 310,
        "enum M: u16 { X = 0x0102, Y = 0x0201 }\nstruct A { m: M selects endian }";
    order_selected_by_plain_integer: 310, "struct A { m: u32 selects endian }";
    order_chosen_twice: 310,
        "struct A { m: u16 = 0x0102 selects endian, n: u16 = 0x0304 selects endian }";
    order_chosen_after_trailer_is_read: 310,
        "struct A { m: u16 = 0x0102 selects endian, x: [u8; ..], t: u32 from end }";
    empty_range: 311, "struct A { x: u8 where x in 4..4 }";
    reversed_range: 311, "struct A { a: u8, b: u8, c: u8, s: u8 = sum8(c..=a) }";
    size_of_pooled_field: 311,
        "struct A { o: u8, s: cstr at o in p, n: u8 = size_of(s), p: pool(from struct) }";
    checksum_wider_than_field: 312, "struct A { x: u8, c: u16 = crc32(x) }";
    checksum_in_formula: 312, "struct A { x: u8, c: u32 = crc32(x) ^ 1 }";
    without_plain_field: 312, "struct A { x: u8, c: u8 = sum8(.. without x) }";
    pool_used_too_early: 313, "struct A { o: u8, s: cstr at o in p, p: pool }";
    pool_placed_by_later_field: 313,
        "struct A { o: u8, s: cstr at o in p, start: u8, p: pool at start }";
    inline_that_aligns: 314, "struct A { x: u8, inline h: H }\nstruct H { y: u8, align 4 }";
    inline_of_integer: 314, "struct A { inline h: u32 }";
    trailer_that_is_not_last: 315, "struct A { t: u32 from end, x: u8 }";
    struct_parameter_indexed_by_field: 316,
        "struct A(r: R) { i: u8, x: [u8; r.sizes[i][0]] }\nstruct R { sizes: [[u8; 2]; 4] }";
    array_argument_of_another_type: 902, "struct A { x: [u32; 2], b: B(x) }\nstruct B(x: [u16]) { y: [u8; x[0]] }";
    wide_text_for_a_utf8_parameter: 902, "struct A { x: utf16 within 2, b: B(x) }\nstruct B(x: utf8) { y: [u8; len(x)] }";
    range_into_decoded_bytes: 902, "struct A { x: u8, b: B(x) via cobs }\nstruct B(r: range) { sum: u8 = xor8(r) }";
    range_of_a_later_field: 208, "struct A { b: B(x), x: u8 }\nstruct B(r: range) { sum: u8 = xor8(r) }";
    text_compared_with_bytes: 301, "struct A { x: cstr, y: [u8; 2], assert x == y }";
    search_in_a_peek: 702, "struct A { n: u8, x: u8 if any(peek([u8; 9]), it == n) }";
    extern_of_no_kind: 903, "extern thing a;\nstruct A { x: u8 }";
    extern_number_of_another_type: 903, "extern number a: u8;\nstruct A { x: u8 }";
    extern_with_code_for_a_path: 903, "extern type B = \"b(); c\";\nstruct A { x: u8 }";
    extern_checksum_with_parameters: 903, "extern checksum a(b): u8;\nstruct A { x: u8 }";
    extern_type_in_an_expression: 301, "extern type B;\nstruct A { x: B, y: [u8; x] }";
}
