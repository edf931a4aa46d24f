//! The command on sample profiles, where it says more than LLVM's does.

use crate::common::Scratch;
use crate::{lines, sample};

const FLAT: &str = "main:30:1\n 1: 10 work:10\nwork:20:10\n 0: 20\n";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("flat", FLAT);
    scratch.write("probes", "main:1:1\n 1: 1\n !CFGChecksum: 7\n");
    scratch.write("cut", "main:30:1\n 1:\n");
    scratch
}

#[test]
fn the_failure_mode_decides_what_a_bad_file_does() {
    let scratch = scratch();
    for (bad, problem) in [("cut", "cut: corrupt: line 2"), ("probes", "probe-based")] {
        let merge = format!("merge --sample --text flat {bad}");
        scratch
            .ours(&merge)
            .says(1, &[problem, "nothing was written"]);
        let outcome = scratch.ours(&format!("{merge} --failure-mode=all"));
        assert_eq!(outcome.says(0, &["skipped 1 of 2"]).stdout, FLAT);
    }
}

#[test]
fn the_output_may_be_a_profile_but_not_the_list_of_symbols() {
    let scratch = scratch();
    scratch.write("symbols", "\u{feff}main\r\n\r\n idle \r\n");
    let merge = "merge --sample flat --prof-sym-list symbols";
    scratch
        .ours(&format!("{merge} -o symbols"))
        .says(1, &["would replace"]);
    scratch.ours(&format!("{merge} -o flat")).ok();
    let shown = scratch.ours("show --sample --show-prof-sym-list flat").ok();
    assert!(shown.ends_with("========\nidle\nmain\n"), "{shown}");
}

#[test]
fn what_the_output_lacks_is_reported() {
    let scratch = scratch();
    scratch.write("vtables", "f:1:1\n 1: 1\n 1: vtables _ZTV1A:1\n");
    scratch.write("attributes", "f:1:1\n !Attributes: 1\n");
    scratch.write("stale", "main:1:1\n !CFGChecksum: 8\n");
    let rich = "--use-md5 --gen-partial-profile --profile-isfs --prof-sym-list=flat";
    assert_eq!(
        scratch
            .ours(&format!("merge --sample {rich} flat -o rich"))
            .stderr,
        ""
    );
    for (args, warnings) in [
        (
            "rich --text",
            &["MD5", "symbols", "partial", "flow-sensitive"][..],
        ),
        (
            "flat --binary --compress-all-sections",
            &["--compress-all-sections is ignored"],
        ),
        ("vtables", &["virtual tables"]),
        ("attributes", &["attributes"]),
        ("probes stale", &["stale: main: Function hash mismatch"]),
        ("flat --function=nothing", &["no functions"]),
        ("flat --text --output-size-limit=40", &["leaves out 1 of 2"]),
    ] {
        scratch
            .ours(&format!("merge --sample {args} -o out"))
            .says(0, warnings);
    }
    scratch
        .ours("merge --sample flat --output-size-limit=40 -o out")
        .says(1, &["no function fits"]);
}

#[test]
fn a_profile_of_the_other_kind_is_unsupported() {
    let scratch = scratch();
    scratch.write("raw", sample("v10-le64-fe-basic.profraw"));
    scratch.write("text", lines("f 1 1 1"));
    scratch.write("gcov", b"adcg*704\0\0\0\0");
    for (args, hint) in [
        ("show flat", "--sample"),
        ("merge flat", "--sample"),
        ("show --sample raw", "without --sample"),
        ("merge --sample text", "without --sample"),
        ("show --sample gcov", "gcov format"),
    ] {
        let outcome = scratch.ours(args).says(1, &["unsupported", hint]);
        assert!(!outcome.stderr.contains("corrupt"), "{}", outcome.stderr);
    }
}
