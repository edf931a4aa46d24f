//! The examples in `docs/language`, as seeds. The executor's tests check what each of them does.

use std::fs;
use std::path::Path;

/// The text of each spec, in the order of the pages' names.
pub(crate) fn examples() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/language");
    let entries = fs::read_dir(folder).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let pages: String = (paths.iter())
        .map(|path| fs::read_to_string(path).unwrap())
        .collect();
    let spec = |block: &str| Some(block.strip_prefix("bspec")?.split_once('\n')?.1.to_owned());
    pages.split("\n```").filter_map(spec).collect()
}
