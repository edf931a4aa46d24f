//! Specs, dumps and files of the first release, which every later one must accept.

use std::fs;

use crate::support::{Sandbox, files_in, repository};

#[test]
fn frozen_specs_compile_and_frozen_dumps_give_their_files() {
    let (frozen, sandbox) = (repository().join("tests/frozen"), Sandbox::new());
    let mut names = Vec::new();
    for path in [
        files_in(&frozen.join("specs")),
        files_in(&frozen.join("files")),
    ]
    .concat()
    {
        let name = path.file_name().unwrap().to_str().unwrap().to_owned();
        sandbox.write(&name, fs::read(&path).unwrap());
        names.push(name);
    }
    let specs: Vec<&str> = names
        .iter()
        .map(String::as_str)
        .filter(|name| name.ends_with(".bspec"))
        .collect();
    sandbox
        .run(&format!("check {}", specs.join(" ")))
        .fails(0, "warning[W0601]");

    let formats: Vec<&str> = names
        .iter()
        .filter_map(|name| name.strip_suffix(".json"))
        .collect();
    assert!(formats.len() >= 10, "{formats:?}");
    for name in formats {
        for spec in [String::new(), format!("--spec {name}.bspec")] {
            sandbox
                .run(&format!("encode {name}.json -o again {spec}"))
                .ok();
            assert!(
                sandbox.read("again") == sandbox.read(&format!("{name}.bin")),
                "{name} {spec}"
            );
        }
        sandbox.run(&format!("dump {name}.bin")).ok();
    }
}
