//! `import`, and a `.ksy` file as a spec.

use crate::support::{Sandbox, assert_has};

const PAIR: &str = "\
meta: { id: pair, imports: [/parts/level] }
seq:
  - { id: first, type: level }
  - { id: second, type: u1 }
";
const LEVEL: &str = "{ meta: { id: level }, seq: [{ id: value, type: s1 }] }";

#[test]
fn it_looks_for_imports_in_the_given_folders() {
    let sandbox = Sandbox::new()
        .with("pair.ksy", PAIR)
        .with("library/parts/level.ksy", LEVEL);
    sandbox
        .run("import pair.ksy -o pair.bspec")
        .fails(1, "pair.ksy:1:29: cannot find parts/level.ksy");
    assert!(!sandbox.path("pair.bspec").exists());
    sandbox.run("import pair.ksy -I library -o pair.bspec").ok();
    assert_eq!(
        sandbox.run("import pair.ksy -I library").ok().as_bytes(),
        sandbox.read("pair.bspec")
    );
    sandbox.run("check pair.bspec").ok();
    sandbox.run("fmt --check pair.bspec").ok();
}

#[test]
fn a_format_is_a_spec_for_the_other_commands() {
    let sandbox = Sandbox::new()
        .with("gallery/pair.ksy", PAIR)
        .with("parts/level.ksy", LEVEL)
        .with("a.bin", [0xff, 2]);
    let json = sandbox
        .run("dump a.bin --json --spec gallery/pair.ksy")
        .ok();
    sandbox
        .pipe(
            "encode - --spec gallery/pair.ksy -o b.bin",
            json.replace("-1", "-2"),
        )
        .ok();
    assert_eq!(sandbox.read("b.bin"), [0xfe, 2]);
    assert_has(&sandbox.run("gen gallery/pair.ksy").ok(), "pub struct Pair");
    assert_has(
        &sandbox.run("explain a.bin --spec gallery/pair.ksy").ok(),
        "second",
    );
}

#[test]
fn it_does_not_replace_a_file_that_it_read() {
    let sandbox = Sandbox::new()
        .with("pair.ksy", PAIR)
        .with("parts/level.ksy", LEVEL);
    sandbox
        .run("import pair.ksy -o parts/level.ksy")
        .fails(2, "level.ksy");
    assert_eq!(sandbox.read("parts/level.ksy"), LEVEL.as_bytes());
}
