//! `llvm-profdata` 22 judges what is read, written and reshaped.

use std::fs;
use std::process::Command;

use bytespec_sampleprof::{Format, ProfileFile, SampleProfile, WriteOptions};

const INLINED: &str = include_str!("../samples/inlined.txt");
const PROBES: &str = include_str!("../samples/probes.txt");
const CONTEXTS: &str = include_str!("../samples/contexts.txt");
const VTABLES: &str = include_str!("../samples/vtables.txt");

/// What LLVM's `merge --sample` makes of one file.
#[track_caller]
fn llvm(input: impl AsRef<[u8]>, flags: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in"), input).unwrap();
    let mut command = Command::new("llvm-profdata-22");
    command
        .args(["merge", "--sample", "in", "-o", "out"])
        .args(flags.split_whitespace());
    let output = command.current_dir(&folder).output().unwrap();
    assert!(
        output.status.success(),
        "{flags}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    fs::read(folder.path().join("out")).unwrap()
}

fn read(bytes: impl AsRef<[u8]>) -> SampleProfile {
    SampleProfile::read(bytes.as_ref()).unwrap()
}

fn options(flags: &str) -> WriteOptions {
    let mut options = WriteOptions::default();
    for flag in flags.split_whitespace() {
        match flag {
            "--binary" => options.format = Format::Binary,
            "--text" => options.format = Format::Text,
            "--compress-all-sections" => options.compress = true,
            "--use-md5" => options.md5_names = true,
            "--split-layout" => options.split = true,
            "--extbinary-write-vtable-type-prof" => options.vtables = true,
            _ => panic!("{flag}"),
        }
    }
    options
}

#[test]
fn files_without_metadata_are_the_same_bytes() {
    let ordinary_names = INLINED.replace(".__uniq.", "");
    for (text, flags) in [
        (INLINED, ""),
        (INLINED, "--binary"),
        (INLINED, "--split-layout"),
        (INLINED, "--text --split-layout"),
        (&ordinary_names, "--use-md5"),
        (VTABLES, ""),
        (VTABLES, "--text"),
        (VTABLES, "--extbinary-write-vtable-type-prof"),
    ] {
        assert_eq!(
            read(text).to_bytes(&options(flags)).unwrap(),
            llvm(text, flags),
            "{flags}"
        );
    }
}

#[test]
fn each_reads_what_the_other_writes() {
    for text in [INLINED, PROBES, CONTEXTS] {
        for flags in [
            "",
            "--compress-all-sections",
            "--use-md5",
            "--use-md5 --compress-all-sections",
        ] {
            let (ours, theirs) = (
                read(text).to_bytes(&options(flags)).unwrap(),
                llvm(text, flags),
            );
            let expected = llvm(&theirs, "--text");
            assert_eq!(llvm(&ours, "--text"), expected, "{flags}");
            let [ours, theirs] = [ours, theirs].map(|bytes| ProfileFile::read(&bytes).unwrap());
            assert_eq!(
                theirs.profile.to_bytes(&options("--text")).unwrap(),
                expected,
                "{flags}"
            );
            assert_eq!(ours.summary, theirs.summary, "{flags}");
        }
    }
}

#[test]
fn layouts_are_converted_alike() {
    type Reshape = fn(&mut SampleProfile);
    let cases: [(&str, &str, Reshape); 7] = [
        (
            INLINED,
            "--convert-sample-profile-layout=flat",
            SampleProfile::flatten,
        ),
        (
            PROBES,
            "--convert-sample-profile-layout=flat",
            SampleProfile::flatten,
        ),
        (
            CONTEXTS,
            "--convert-sample-profile-layout=flat",
            SampleProfile::flatten,
        ),
        (
            CONTEXTS,
            "--convert-sample-profile-layout=nest",
            |profile| profile.nest(false),
        ),
        (
            CONTEXTS,
            "--convert-sample-profile-layout=nest --generate-merged-base-profiles",
            |profile| profile.nest(true),
        ),
        (
            CONTEXTS,
            "--sample-merge-cold-context --profile-summary-cold-count=400",
            |profile| profile.merge_cold_contexts(400, 1, false),
        ),
        (
            CONTEXTS,
            "--sample-merge-cold-context --sample-trim-cold-context --profile-summary-cold-count=50 \
             --sample-frame-depth-for-cold-context=2",
            |profile| profile.merge_cold_contexts(50, 2, true),
        ),
    ];
    for (text, flags, reshape) in cases {
        let mut profile = read(text);
        reshape(&mut profile);
        let ours = profile.to_bytes(&options("--text")).unwrap();
        let theirs = llvm(text, &format!("--text {flags}"));
        assert_eq!(
            String::from_utf8(ours),
            String::from_utf8(theirs),
            "{flags}"
        );
    }
}
