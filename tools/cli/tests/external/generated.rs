use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{Run, Sandbox, assert_has, repository};

const TEST: &str = r#"
#[test]
fn reads_and_writes() {
    use bytespec::prelude::*;

    let bytes = include_bytes!("../a.arch");
    let archive = archive::Archive::from_bytes(bytes).unwrap();
    assert_eq!(archive.entries.len(), 2);
    assert_eq!(archive.to_bytes().unwrap(), bytes);
}
"#;

#[test]
fn generated_code_builds_and_runs_without_the_macros() {
    let manifest = format!(
        r#"package = {{ name = "user", edition = "2024" }}
        profile.dev.debug = false
        [dependencies]
        bytespec = {{ path = {:?}, default-features = false, features = ["std", "compression"] }}"#,
        repository().join("runtime/core"),
    );
    let modules =
        "#![deny(warnings)]\npub mod archive; pub mod views; pub mod profraw; pub mod profdata;";
    let sandbox = Sandbox::new()
        .with("Cargo.toml", manifest)
        .with(
            "Cargo.lock",
            fs::read(repository().join("Cargo.lock")).unwrap(),
        )
        .with("src/lib.rs", format!("{modules}{TEST}"));
    sandbox
        .run("gen archive.bspec --tests -o src/archive.rs")
        .ok();
    sandbox
        .run("gen archive.bspec --views-only -o src/views.rs")
        .ok();
    sandbox.run("gen profraw -o src/profraw.rs").ok();
    sandbox
        .run("gen profdata --use profraw.bspec=crate::profraw -o src/profdata.rs")
        .ok();

    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["test", "--lib", "--offline"])
        .current_dir(sandbox.path(""));
    cargo.env(
        "CARGO_TARGET_DIR",
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("gen"),
    );
    let report = Run::from(cargo.output().unwrap()).fails(0, "Finished");
    assert_has(&report, "reads_and_writes ... ok");
    assert_has(&report, "archive::round_trips::");
    assert!(
        !String::from_utf8(sandbox.read("Cargo.lock"))
            .unwrap()
            .contains("bytespec-macros")
    );
}
