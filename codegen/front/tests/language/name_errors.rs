//! Names that are unknown, taken or out of reach.

crate::mistakes! {
    c_integer_type: 201, "struct A { x: uint32_t }";
    type_with_byte_order: 201, "struct A { x: u32le }";
    rust_string: 201, "struct A { x: String }";
    rust_usize: 201, "struct A { x: usize }";
    integer_that_is_too_wide: 201, "struct A { x: u72 }";
    misspelt_type: 201, "struct A { x: Entyr }\nstruct Entry { y: u8 }";
    constant_as_type: 201, "const MAGIC = 7;\nstruct A { x: MAGIC }";
    misspelt_enum: 201, "enum Kind: u8 { A }\nstruct S { k: Kind where k == Knid::A }";
    misspelt_field: 202, "struct A { count: u8, x: [u8; cuont] }";
    type_as_count: 202, "struct A { x: [u8; u16] }";
    variant_without_its_enum: 202, "enum Kind: u8 { End }\nstruct A { let k = End }";
    bytes_remaining: 202, "struct A { x: [u8; remaining - 4], y: u32 }";
    it_outside_until: 202, "struct A { x: u8 where it > 0 }";
    misspelt_variant: 203, "enum Kind: u8 { Text }\nstruct A { k: Kind where k == Kind::Txet }";
    misspelt_nested_field: 203, "struct A { h: H, x: [u8; h.szie] }\nstruct H { size: u8 }";
    misspelt_run: 203, "bits F: u8 { level: 8 }\nstruct A { f: F, x: [u8; f.levle] }";
    misspelt_function: 204, "struct A { x: u8, n: u8 = sizeof(x) }";
    duplicate_field: 205, "struct A { x: u8, x: u16 }";
    duplicate_item: 205, "struct A { x: u8 }\nenum A: u8 { X }";
    duplicate_variant: 205, "enum K: u8 { X, X }";
    duplicate_through_inline: 205, "struct A { x: u8, inline h: H }\nstruct H { x: u8 }";
    type_named_like_a_keyword: 206, "struct impl { x: u8 }";
    type_named_like_a_built_in: 206, "struct utf8 { x: u8 }";
    arm_that_is_only_a_type: 206, "struct A { k: u8, b: match k { _ => u32 } }";
    field_named_endian: 206, "struct A { m: u16 = 0x0102 selects endian, endian: u8 }";
    clash_with_view: 207, "struct A { x: u8 }\nstruct AView { x: u8 }";
    clash_with_match_enum: 207,
        "struct A { k: u8, body: match k { _ => x: u8 } }\nstruct ABody { x: u8 }";
    arms_with_one_rust_name: 207, "struct A { k: u8, b: match k { 1 => a_b, _ => AB } }";
    later_field: 208, "struct A { x: [u8; n], n: u8 }";
    field_in_its_own_type: 208, "struct A { x: [u8; len(x)] }";
    trailer_names_the_body: 208, "struct A { n: u8, x: [u8; ..], t: u8 from end where t == n }";
    checksum_in_expression: 209, "struct A { x: u8, c: u32 = crc32(x), y: u8 if c == 0 }";
    nested_field_that_is_pinned: 209, "struct A { h: H, y: [u8; h.x] }\nstruct H { x: u8 at 0 pinned, z: u8 }";
    value_that_a_pinned_field_carries: 209, "struct A { x: [u16; 2] at 0 pinned carry n = 0 then n + it, y: [u8; n] }";
    inline_as_value: 209, "struct A { inline h: H, let y = h }\nstruct H { x: u8 }";
    nested_field_that_is_measured: 209,
        "struct A { h: H, x: [u8; h.size] }\nstruct H { size: u8, y: [vlq; ..] within size, align 2 }";
    nested_field_that_is_optional: 209,
        "struct A { h: H, x: [u8; h.n] }\nstruct H { on: bool, n: u8 if on }";
    circular_constants: 210, "const A = B + 1;\nconst B = A;";
    inline_cycle: 210, "struct A { x: u8, inline a: A }";
    several_errors_without_consequences: 302 201 202,
        "const N = 1 << 70;\nstruct A {\n    n: uint8,\n    x: [u8; n + N],\n    y: [u8; missing],\n}\nstruct B { a: A, z: [u8; a.n] }";
}
