use std::fs;

use crate::support::{Sandbox, assert_has, files_in, repository};

#[test]
fn each_format_is_told_from_its_bytes_whole_or_cut_short() {
    let sandbox = Sandbox::new();
    let samples = repository().join("generated-tests/samples");
    let mut told = 0;
    for spec in bytespec_formats::BUNDLED {
        let folder = samples.join(spec.name);
        if ["pseudo_probe", "rseq"].contains(&spec.name) || !folder.exists() {
            continue;
        }
        let files = files_in(&folder)
            .into_iter()
            .map(|path| fs::read(path).unwrap());
        let bytes = files.max_by_key(Vec::len).unwrap();
        let key = format!("\"$spec\": \"{}\"", spec.name);
        // A name that misleads changes nothing.
        sandbox.write("whole.elf", &bytes);
        assert_has(&sandbox.run("dump --json whole.elf").ok(), &key);
        assert_has(
            &sandbox
                .pipe("dump --json -", &bytes[..15])
                .fails(1, "at offset"),
            &key,
        );
        told += 1;
    }
    assert!(told >= 9);
}

#[test]
fn a_trailer_tells_a_file_with_no_magic_at_its_start() {
    let zip = fs::read(repository().join("generated-tests/samples/zip/plain.zip")).unwrap();
    let run = Sandbox::new().pipe("dump -", [b"XX", &zip[2..]].concat());
    run.fails(1, "invalid in `entries[0].member.magic` at offset 0");
}

#[test]
fn a_damaged_magic_is_pointed_at() {
    let run = Sandbox::new().pipe("dump -", b"\x81rfXrpl\xff\x0a\0\0\0\0\0\0\0");
    run.fails(1, "invalid in `profiles[0].magic` at offset 0");
}

#[test]
fn an_unknown_format_says_what_to_do() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("dump a.arch");
    assert_has(
        &run.stderr,
        "a.arch: no bundled spec's magic matches its first bytes, 41 52 43 48",
    );
    assert_has(&run.stderr, "profraw");
    run.fails(1, "give --spec a .bspec file");
    sandbox
        .pipe("dump -", b"\x7fELG and more")
        .fails(1, "it resembles elf");
    sandbox
        .run("explain -")
        .fails(1, "standard input: it is empty");
    sandbox
        .run("dump a.arch --spec archiv")
        .fails(1, "neither a file nor a bundled spec");
}
