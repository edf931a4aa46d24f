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
fn a_bad_spec_leaves_the_output_alone() {
    let sandbox = Sandbox::new().with("out.rs", "old");
    sandbox
        .pipe("gen - -o out.rs", "struct A { a: B }")
        .fails(1, "E0201");
    assert_eq!(sandbox.read("out.rs"), b"old");
}
