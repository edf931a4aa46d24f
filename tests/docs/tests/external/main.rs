//! Tests that run Cargo, git or tar, or read `../shared`.

mod install;
mod user_crate;

use std::path::{Path, PathBuf};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}
