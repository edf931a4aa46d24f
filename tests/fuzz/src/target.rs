//! What each target is made of.

use std::fs;
use std::path::Path;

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
