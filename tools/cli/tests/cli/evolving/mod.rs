//! Replays `docs/evolving.md`. A test of `xtask` replays its `cargo xtask gen`.

#![cfg(unix)]

mod edit;

use std::fs;

use self::edit::{PAGE, VERSION_11, version_10};
use crate::manual::run_examples;
use crate::support::{Sandbox, files_in, repository};

fn sandbox() -> Sandbox {
    Sandbox::new()
        .with("released/spec/profraw.bspec", version_10())
        .with("spec/profraw.bspec", VERSION_11)
}

#[test]
fn the_commands_print_what_the_page_says() {
    let sample = "generated-tests/samples/profraw/v11-le64-ir-values.profraw";
    run_examples(
        &sandbox().with(sample, fs::read(repository().join(sample)).unwrap()),
        PAGE,
    );
}

#[test]
fn real_files_of_older_versions_read_the_same_and_only_the_new_spec_reads_version_11() {
    let sandbox = sandbox();
    for path in files_in(&repository().join("generated-tests/samples/profraw")) {
        sandbox.write("sample", fs::read(&path).unwrap());
        let old = sandbox.run("dump sample --json --spec released/spec/profraw.bspec");
        let new = sandbox
            .run("dump sample --json --spec spec/profraw.bspec")
            .ok();
        if path
            .file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .starts_with("v11")
        {
            old.fails(1, "unsupported");
        } else {
            let kept = new
                .lines()
                .filter(|line| !line.contains("\"uniform_counters\": []"));
            assert!(kept.eq(old.ok().lines()), "{}", path.display());
        }
    }
}
