//! The same command, given to `llvm-profdata` and to us.

use std::fs;

use crate::common::Scratch;
use crate::{corpus, files};

/// A folder with the 64-bit little-endian profiles of version 10, named for their kind.
fn scratch() -> Scratch {
    let scratch = Scratch::new();
    for path in files(&["profraw"], "profraw") {
        let name = crate::stem(&path);
        scratch.write(
            name.strip_prefix("v10-le64-").unwrap_or(name),
            fs::read(&path).unwrap(),
        );
    }
    scratch
}

#[test]
fn merges_equal_llvms() {
    let scratch = scratch();
    scratch.llvm("merge ir-values ir-merged3 -o indexed");
    scratch.llvm("merge --text ir-values ir-concat -o text");
    let merges = [
        "fe-basic v10-be32-fe-basic-minirt v10-le32-fe-basic --weighted-input=7,v10-be64-fe-basic",
        "fe-mcdc v10-be64-fe-mcdc v10-be32-fe-mcdc-padded-minirt rust-coverage",
        "ir-merged3 ir-values v10-be64-ir-values ir-merged3 --weighted-input=5,ir-values",
        "indexed text ir-values csir",
        "--keep-vtable-symbols ir-vtables v10-be64-ir-vtables v10-le32-ir-vtables",
        "ir-vtables ir-vtables",
        "ir-temporal --weighted-input=4,v10-be64-ir-temporal",
        "--temporal-profile-max-trace-length=2 ir-temporal",
        "ir-blockcov ir-blockcov ir-entrycov",
        "ir-entryfirst ir-loopentries",
        "--sparse fe-basic fe-mcdc rust-coverage",
        "--function=^(c|d) --no-function=len ir-values ir-loopentries",
        "--weighted-input=1000000000000000000,fe-basic fe-basic",
        "empty fe-basic rust-pgo",
    ];
    for args in merges {
        // With more threads, LLVM adds the inputs in another order.
        let args = format!("-j 1 {args}");
        assert_eq!(
            scratch.ours(&format!("merge --text {args}")).ok(),
            scratch.llvm(&format!("merge --text {args}")),
            "{args}"
        );
        scratch.ours(&format!("merge {args} -o ours")).ok();
        scratch.llvm(&format!("merge {args} -o theirs"));
        for reader in [
            "merge --text --keep-vtable-symbols",
            "show --detailed-summary --binary-ids",
        ] {
            assert_eq!(
                scratch.llvm(&format!("{reader} ours")),
                scratch.llvm(&format!("{reader} theirs")),
                "{args}"
            );
        }
    }
}

#[test]
fn show_equals_llvms() {
    let scratch = scratch();
    scratch.llvm("merge --keep-vtable-symbols ir-vtables ir-values ir-temporal csir -o indexed");
    scratch.write("text", "hot\n1\n2\n18446744073709551615\n0\nf\n2\n1\n5\n");
    let flags = [
        "--all-functions --counts --ic-targets --memop-sizes --show-vtables --temporal-profile-traces",
        "--function=cl --topn=3 --binary-ids",
        "--showcs --all-functions --topn=100",
        "--covered",
        "--text --all-functions",
        "--value-cutoff=30 --all-functions --topn=2",
        "--value-cutoff=30 --list-below-cutoff",
        "--detailed-summary --detailed-summary-cutoffs=901234,5",
    ];
    for file in ["fe-basic", "rust-pgo", "indexed", "text"] {
        for flags in flags {
            let args = format!("show {flags} {file}");
            assert_eq!(scratch.ours(&args).ok(), scratch.llvm(&args), "{args}");
        }
    }
}

#[test]
fn each_release_reads_the_indexed_versions_up_to_its_own() {
    let scratch = scratch();
    let expected = fs::read_to_string(corpus("profraw/v10-le64-ir-values.proftext")).unwrap();
    for version in 6..=13 {
        scratch
            .ours(&format!("merge ir-values --index-version={version} -o out"))
            .ok();
        for (release, _) in [(14, 7), (19, 12), (22, 13)]
            .iter()
            .filter(|(_, newest)| *newest >= version)
        {
            let text = scratch
                .run(&format!("llvm-profdata-{release}"), "merge --text out -o -")
                .ok();
            assert_eq!(text, expected, "version {version} in LLVM {release}");
        }
    }
}

#[test]
fn llvm_reads_converted_profiles() {
    let scratch = scratch();
    let conversions = [
        (
            14,
            "--raw-version 8",
            "fe-basic ir-values ir-concat v10-le32-ir-values rust-coverage v11-le64-ir-concat",
        ),
        (
            14,
            "--raw-version 8 --endian little",
            "v10-be64-ir-values v10-be32-fe-basic-minirt",
        ),
        (
            22,
            "--raw-version 10",
            "v8-le64-ir-values v5-le32-ir-values v7-le64-ir-concat-id20 v9-be32-fe-mcdc-minirt",
        ),
        (
            22,
            "--raw-version 10",
            "v5-le64-fe-continuous-padded v11-le64-fe-mcdc v8-le64-ir-temporal v8-le64-ir-entrycov",
        ),
        (
            22,
            "--endian big",
            "ir-vtables ir-temporal-blockcov fe-mcdc v10-le32-ir-concat",
        ),
    ];
    for (release, flags, names) in conversions {
        for name in names.split(' ') {
            scratch.ours(&format!("convert {name} -o out {flags}")).ok();
            let text = scratch
                .run(&format!("llvm-profdata-{release}"), "merge --text out -o -")
                .ok();
            assert_eq!(
                text,
                scratch.ours(&format!("merge --text {name}")).ok(),
                "{name} {flags}"
            );
        }
    }
}
