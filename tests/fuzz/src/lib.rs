//! What must hold for any input. libFuzzer runs these checks, and so does a short seeded test.

#![forbid(unsafe_code)]

mod formats;
mod json;
mod profiles;
mod specs;
mod traces;

use std::fs;
use std::path::Path;

pub use formats::{
    AHEAD, DTB, ELF, GZIP, MEMPROF, MO, NUMBERS, PNG, PROFDATA, PROFRAW, PSEUDO_PROBE, RSEQ,
    SAMPLEPROF, TTF, TZIF, ZIP,
};
pub use json::ENCODE;
pub use profiles::{MERGE, TEXT_PROFILE};
pub use specs::SPEC;
pub use traces::PERF_SCRIPT;

/// One way into the product.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// Its name to `cargo fuzz`, and that of its folder of reproducers.
    pub name: &'static str,
    /// Panics if the input shows a fault.
    pub check: fn(&[u8]),
    /// Valid inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// Every target.
pub const TARGETS: [Target; 21] = [
    AHEAD,
    DTB,
    ELF,
    ENCODE,
    GZIP,
    MEMPROF,
    MERGE,
    MO,
    NUMBERS,
    PERF_SCRIPT,
    PNG,
    PROFDATA,
    PROFRAW,
    PSEUDO_PROBE,
    RSEQ,
    SAMPLEPROF,
    SPEC,
    TEXT_PROFILE,
    TTF,
    TZIF,
    ZIP,
];

/// The content of each file in a folder of the repository whose name ends in `suffix`, in the order of
/// their names.
///
/// # Panics
///
/// If the folder is there and cannot be read.
pub fn files_in(folder: &str, suffix: &str) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(folder);
    if !folder.exists() {
        return Vec::new();
    }
    let entries = fs::read_dir(folder).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.to_string_lossy().ends_with(suffix));
    paths.sort();
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}
