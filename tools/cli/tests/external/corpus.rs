use std::fs;
use std::path::PathBuf;

use crate::support::{Sandbox, assert_accounts_for, files_in, repository};

pub(crate) fn corpus() -> PathBuf {
    repository().join("../shared/corpus")
}

#[test]
fn every_raw_profile_is_rebuilt_from_its_dump_and_some_are_explained() {
    let sandbox = Sandbox::new();
    let mut profiles = files_in(&corpus());
    profiles.retain(|path| {
        path.extension()
            .is_some_and(|end| end == "profraw" || end == "proflite")
    });
    assert!(profiles.len() > 100);
    for (index, path) in profiles.into_iter().enumerate() {
        let bytes = fs::read(&path).unwrap();
        sandbox.write("in.profraw", &bytes);
        let json = sandbox.run("dump --json in.profraw").ok();
        sandbox.pipe("encode - -o out", json).ok();
        assert!(sandbox.read("out") == bytes, "{path:?}");
        if index % 8 > 0 {
            continue;
        }
        let explanation = sandbox.run("explain in.profraw").ok();
        assert_accounts_for(&explanation, &bytes);
        assert!(!explanation.contains("(unread)"), "{path:?}");
    }
}
