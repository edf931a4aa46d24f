use crate::support::{Sandbox, assert_has};

#[test]
fn a_header_is_written_and_what_it_lacks_is_named() {
    let sandbox = Sandbox::new();
    sandbox
        .run("layout profraw --format c -P version=10 -P word=8 --endian big -o p.h")
        .fails(0, "left out `NameChunk`");
    let header = String::from_utf8(sandbox.read("p.h")).unwrap();
    assert_has(
        &header,
        "profraw_DataRecord_load(profraw_DataRecord *value, const uint8_t *bytes) {",
    );
    assert_has(&header, "#define profraw_RawHeader_SIZE 128");
}

#[test]
fn a_struct_of_no_fixed_size_has_no_header() {
    let run = Sandbox::new().run("layout archive.bspec --type Entry --format c");
    assert_eq!(run.fails(1, "the size of `body` varies"), "");
}

#[test]
fn a_value_that_the_spec_rules_out_is_wrong_usage() {
    let run = Sandbox::new().run("layout profraw --type RawHeader -P version=6");
    run.fails(2, "`version` in `RawHeader` is one of 5 | 7..=11, not `6`");
}

#[test]
fn the_least_size_counts_the_fields_before_a_jump() {
    let sandbox = Sandbox::new().with("a.bspec", "struct A { a: u32, o: u16, x: cstr at o }");
    assert_has(
        &sandbox.run("layout a.bspec").ok(),
        "size varies, at least 6",
    );
}

#[test]
fn docs_cannot_control_the_terminal() {
    let sandbox = Sandbox::new().with("a.bspec", "/// \x1b[31m\nstruct A { a: u8 }");
    assert!(
        !sandbox
            .run("layout a.bspec --format markdown")
            .ok()
            .contains('\x1b')
    );
}
