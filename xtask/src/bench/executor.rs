//! The executor beside its first release, which is built from the repository's history.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::process::{cargo, run_command};

const RELEASE: &str = "f1bb370";

pub(super) fn run(root: &Path) -> Result<()> {
    // A package of its own, or every build of the workspace would need the history.
    let (folder, repository) = (tempfile::tempdir()?, format!("file://{}", root.display()));
    let manifest = format!(
        r#"[package]
name = "executor-bench"
edition = "2024"
[[bin]]
name = "executor-bench"
path = {:?}
[dependencies]
binrw = "0.15"
cpu-time = "1"
fastrand = "2"
current = {{ package = "bytespec-executor", path = {:?} }}
released = {{ package = "bytespec-executor", git = {repository:?}, rev = {RELEASE:?} }}
"#,
        root.join("tests/benchmarks/executor/main.rs"),
        root.join("runtime/executor"),
    );
    fs::write(folder.path().join("Cargo.toml"), manifest)?;
    fs::copy(root.join("Cargo.lock"), folder.path().join("Cargo.lock"))?;
    run_command(&mut cargo(folder.path(), &["run", "--quiet", "--release"]))
}
