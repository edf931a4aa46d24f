use crate::support::{Sandbox, assert_has};

#[test]
fn the_output_does_not_depend_on_where_it_goes_or_the_spec_is() {
    let sandbox = Sandbox::new().with("in/archive.bspec", include_str!("archive.bspec"));
    let source = sandbox.run("gen archive.bspec").ok();
    assert_has(&source, "pub struct Archive {");
    sandbox.run("gen in/archive.bspec -o out.rs").ok();
    assert_eq!(sandbox.read("out.rs"), source.as_bytes());
}

#[test]
fn flags_set_the_options() {
    let sandbox = Sandbox::new().with("s.bspec", "use \"archive.bspec\"; struct A { a: Archive }");
    let generate = |flags: &str| sandbox.run(&format!("gen s.bspec {flags}"));
    assert!(!generate("--owned-only").ok().contains("AView"));
    assert!(!generate("--views-only").ok().contains("pub struct A {"));
    assert!(generate("--serde").ok().contains("::serde::Serialize"));
    assert_has(&generate("--tests").ok(), "mod round_trips");
    assert_has(&generate("--crate my::runtime").ok(), "use my::runtime as ");
    assert_has(
        &generate("--use archive.bspec=crate::old").ok(),
        "crate::old::Archive",
    );
    generate("--use other.bspec=crate::old").fails(2, "does not use");
    generate("--crate 'not a path'").fails(2, "expected a Rust path");
    generate("--views-only --tests").fails(2, "--views-only");
}

#[test]
fn a_field_can_have_a_type() {
    let spec = "struct A { b: B, n: u8, c: [u8; n] if b.kind > 0, d: u8, pub let e = d + 1 } struct B { kind: u8 }";
    let generate = |flags: &str| Sandbox::new().pipe(&format!("gen - --type {flags}"), spec);
    assert_has(&generate("A.c=Box<[u8]>").ok(), "type Is = Box<[u8]>;");
    generate("A.c=1").fails(2, "expected a Rust type");
    generate("c=T").fails(1, "a field is named with its struct");
    generate("C.c=T").fails(1, "the spec has no struct `C`");
    generate("A.n=T").fails(1, "`A.n` cannot be given a type: it is not in the value");
    generate("A.c=T --type A.c=U").fails(1, "it has one already");
    generate("B.kind=T").fails(1, "an expression in `A` uses it");
    generate("A.d=T").fails(1, "`pub let e` uses it");
    (Sandbox::new().pipe("gen - --type A.a=T", "struct A { a: anchor, b: u8 }"))
        .fails(1, "it holds an anchor");
}

#[test]
fn borrowed_names_the_field_that_needs_an_allocator() {
    let generate = |members: &str| {
        let spec = format!(
            "endian big; struct A {{ {members} }} struct B(key: [u8]) {{ b: u8 where b != key[0] }}"
        );
        Sandbox::new().pipe("gen - --borrowed", &spec)
    };
    assert_has(&generate("x: cstr").ok(), "pub x: &'a str");
    for (members, reason) in [
        ("x: utf16", "encoding"),
        ("x: zlib", "inflated"),
        ("x: u8 via cobs", "`via`"),
        ("x: u8 if remaining() > 0", "looks ahead"),
        ("x: [u8; while peek(u8) != 0], end: u8", "looks ahead"),
        ("x: ascii before(b':'), end: u8", "looks ahead"),
        ("o: u8, x: cstr at o in p, p: pool(from file)", "pool"),
        ("x: zeros(..)", "`zeros(..)`"),
        (
            "x: [u8; 2] derived, y: [utf8 within n for n in x]",
            "`derived` array",
        ),
        ("n: [u8; 2], x: [utf8 within m for m in n]", "`for`"),
        ("n: u8, x: A if n > 0", "`Box`"),
        ("key: [u8; 2], x: [B(key); ..]", "depend on text, bytes"),
    ] {
        generate(members).fails(1, "`A.x` needs an allocator");
        generate(members).fails(1, reason);
    }
}

#[test]
fn a_bad_spec_leaves_the_output_alone() {
    let sandbox = Sandbox::new().with("out.rs", "old");
    sandbox
        .pipe("gen - -o out.rs", "struct A { a: B }")
        .fails(1, "E0201");
    assert_eq!(sandbox.read("out.rs"), b"old");
}
