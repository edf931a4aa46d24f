use crate::support::{Sandbox, assert_has};

#[test]
fn good_specs_pass_in_silence() {
    assert_eq!(Sandbox::new().run("check archive.bspec profraw").ok(), "");
}

#[test]
fn every_bad_spec_is_reported() {
    let sandbox = Sandbox::new()
        .with("one.bspec", "struct A { a: u77 }")
        .with("two.bspec", "struct A {\n  a: [u8; n] }");
    let run = sandbox.run("check one.bspec archive.bspec missing.bspec two.bspec");
    assert_has(&run.stderr, "one.bspec:1:15");
    assert_has(&run.stderr, "cannot read `missing.bspec`");
    run.fails(1, "two.bspec:2:11");
}

#[test]
fn a_spec_may_come_from_standard_input() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe("check -", "use \"archive.bspec\"; struct A { a: Archive }")
        .ok();
    sandbox
        .pipe("check -", "struct A { a: B }")
        .fails(1, "<stdin>:1:15");
}

#[test]
fn a_spec_may_use_a_bundled_one_unless_it_has_its_own() {
    let sandbox = Sandbox::new().with(
        "in/a.bspec",
        "use \"profraw.bspec\"; struct A { a: RawFile }",
    );
    sandbox.run("check in/a.bspec").ok();
    sandbox.write("in/profraw.bspec", "struct Other { a: u8 }");
    sandbox.run("check in/a.bspec").fails(1, "RawFile");
}

#[test]
fn each_listed_spec_prints_as_source_that_passes() {
    let sandbox = Sandbox::new();
    let list = sandbox.run("specs").ok();
    assert_eq!(list.lines().count(), bytespec_formats::BUNDLED.len());
    for (line, spec) in list.lines().zip(bytespec_formats::BUNDLED) {
        let (name, title) = line.split_once(' ').unwrap();
        assert!(title.trim().len() > 3, "{line}");
        let source = sandbox.run(&format!("specs {name}")).ok();
        assert_eq!(source, spec.files[0].1);
        sandbox.pipe("check -", source).ok();
    }
    sandbox.run("specs profrw").fails(2, "profraw");
}

#[test]
fn a_warning_names_stored_and_fails_nothing() {
    let sandbox = Sandbox::new()
        .with("lossy.bspec", "struct S { n: u8, data: [u8; n / 4] }")
        .with(
            "kept.bspec",
            "struct S { n: u8 stored, data: [u8; n / 4] }\n",
        );
    let run = sandbox.run("check lossy.bspec");
    assert_has(&run.stderr, "warning[W0601]");
    assert_has(&run.stderr, "lossy.bspec:1:12");
    run.fails(0, "add `stored`");
    sandbox.run("gen lossy.bspec").ok();
    sandbox.run("check kept.bspec").ok();
    sandbox.run("fmt --check kept.bspec").ok();
}
