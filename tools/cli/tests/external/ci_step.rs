//! The CI step of `docs/evolving.md`, in a real git repository.

#![cfg(unix)]

use std::process::Command;

use crate::edit::{PAGE, VERSION_11, version_10};
use crate::support::{Sandbox, assert_has};

#[test]
fn the_ci_step_compares_with_the_last_tag() {
    let step = PAGE
        .split("    run: |\n")
        .nth(1)
        .and_then(|rest| rest.split("```").next())
        .unwrap();
    let sandbox = Sandbox::new().with("spec/profraw.bspec", version_10());
    let shell = |script: &str| {
        let bytespec = format!(
            "bytespec() {{ '{}' \"$@\"; }}",
            env!("CARGO_BIN_EXE_bytespec")
        );
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", &format!("{bytespec}\n{script}")])
            .current_dir(sandbox.path(""));
        shell
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("TMPDIR", sandbox.path(""))
            .output()
            .unwrap()
    };
    let release = "git init -q; git add spec; git -c user.name=test -c user.email=test commit -qm release; git tag v1";
    assert!(shell(release).status.success());

    sandbox.write("spec/profraw.bspec", VERSION_11);
    let passed = shell(step);
    assert!(passed.status.success(), "{passed:?}");
    sandbox.write(
        "spec/profraw.bspec",
        VERSION_11.replace("hash: u64", "hash: i64"),
    );
    let failed = shell(step);
    assert_eq!(failed.status.code(), Some(1));
    assert_has(
        &String::from_utf8_lossy(&failed.stdout),
        "hash: is now signed",
    );
}
