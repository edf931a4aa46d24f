//! Tests against the corpus in `../shared` and against LLVM 14, 19 and 22.

mod build_ids;
#[path = "../common/mod.rs"]
mod common;
mod consumers;
mod corpus;
mod heap;
mod llvm;
mod sample_profiles;
mod usable;

use std::fs;
use std::path::{Path, PathBuf};

use common::Scratch;

fn corpus(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../../shared/corpus")
        .join(path)
}

/// The corpus files with an extension, in some folders.
fn files(folders: &[&str], extension: &str) -> Vec<PathBuf> {
    let entries = folders
        .iter()
        .flat_map(|folder| fs::read_dir(corpus(folder)).expect("the corpus is there"));
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

impl Scratch {
    /// Copies a file in, and returns its name.
    fn take<'a>(&self, path: &'a Path) -> &'a str {
        let name = path.file_name().unwrap().to_str().unwrap();
        self.write(name, fs::read(path).unwrap());
        name
    }

    fn llvm(&self, args: &str) -> String {
        self.run("llvm-profdata-22", args).ok()
    }
}
