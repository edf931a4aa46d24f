//! The command line.

use std::process::Stdio;

use crate::common::{OURS, Scratch, finish};
use crate::{lines, sample, words};

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a", lines("f 1 1 1 idle 1 1 0"));
    scratch.write("b", lines("f 1 1 10"));
    scratch.write("raw", sample("v10-le64-fe-basic.profraw"));
    scratch.write("cut", &sample("v10-le64-fe-basic.profraw")[..500]);
    scratch.write("empty", "");
    scratch
}

#[test]
fn flags_have_all_of_llvms_spellings() {
    let scratch = scratch();
    scratch.write("list", "a\n2,b\n");
    scratch.write("response", "-sparse\r\n'-text' -f list\r\n");
    scratch.write("outer", "-sparse=\r@inner\r");
    scratch.write("inner", "-text\ra\rb\rb");
    let spellings = [
        "--sparse --text a --weighted-input=2,b --output=- --num-threads=2 --failure-mode=any",
        "-sparse -text a -weighted-input 2,b -output - -num-threads 0 -failure-mode any -instr",
        "-sparse=true --text=1 --input-files=list -o=- -j=1",
        "-sparse=false -sparse=True -binary -text --f list --o - --j 2",
        "-text -no-function=^id -input-files list -j4",
        "-text -function ^f$ -- a b b",
        "@response",
        "@outer",
    ];
    for args in spellings {
        assert_eq!(
            words(&scratch.ours(&format!("merge {args}")).ok()),
            "f 1 1 21",
            "{args}"
        );
    }
    assert_eq!(
        words(&scratch.ours("merge -text -sparse=false a").ok()),
        "f 1 1 1 idle 1 1 0"
    );
}

#[test]
fn wrong_usage_is_refused_by_name() {
    let scratch = scratch();
    scratch
        .ours("merge -use-md5 a")
        .says(2, &["--use-md5", "--sample"]);
    for (args, name) in [
        ("merge --remapping-file=x a", "--remapping-file"),
        ("merge -sample a -r x", "--remapping-file"),
        ("merge -sample -gcc a", "gcov"),
        ("merge -debuginfod a", "--debuginfod"),
        ("overlap -sample a b", "`overlap`"),
        ("order a", "`order`"),
    ] {
        scratch.ours(args).says(2, &["unsupported", name]);
    }
    scratch
        .ours("show -hot-func-list a")
        .says(2, &["--hot-func-list"]);
    scratch
        .ours("merge --weighted-input=0,a")
        .says(2, &["positive integer"]);
    scratch
        .ours("merge --index-version=5 a")
        .says(2, &["6 to 13"]);
    scratch
        .ours("merge --function=( a")
        .says(2, &["--function"]);
    scratch
        .ours("convert raw -o out --raw-version 6")
        .says(2, &["--raw-version"]);
    scratch.ours("merge -o out").says(2, &["FILE"]);
    scratch.write("again", "a @again");
    scratch.ours("merge @again").says(2, &["includes itself"]);
}

#[test]
fn lists_and_folders_name_inputs() {
    let scratch = scratch();
    scratch.write("runs/one, two", lines("f 1 1 100"));
    scratch.write("runs/deeper/naïve", lines("f 1 1 1000"));
    let list = "\u{feff}# runs\r\n\r\n\tb \r\n2, runs\r\nruns/one, two";
    for line_break in ["\r\n", "\n", "\r"] {
        let merged = finish(
            &mut scratch.command(OURS, "merge --text -f -"),
            list.replace("\r\n", line_break).as_bytes(),
        );
        assert_eq!(words(&merged.ok()), "f 1 1 2310");

        scratch.write("list", format!("a{line_break}1.5,b"));
        scratch.ours("merge -f list").says(1, &["list:2", "`1.5`"]);
    }
    scratch.ours("merge -f empty").says(1, &["no input files"]);
    scratch
        .ours("merge --failure-mode=all a missing")
        .says(1, &["missing"]);
}

#[cfg(unix)]
#[test]
fn a_link_to_nothing_in_a_folder_is_skipped_with_a_warning() {
    let scratch = scratch();
    scratch.write("runs/one", lines("f 1 1 100"));
    std::os::unix::fs::symlink("nothing", scratch.path("runs/gone")).unwrap();
    let outcome = scratch
        .ours("merge --text runs")
        .says(0, &["runs/gone: skipped"]);
    assert_eq!(words(&outcome.stdout), "f 1 1 100");
}

#[test]
fn standard_input_is_a_profile() {
    let merged = finish(
        &mut scratch().command(OURS, "merge --text - b"),
        &lines("f 1 1 5"),
    );
    assert_eq!(words(&merged.ok()), "f 1 1 15");
}

#[cfg(target_os = "linux")]
#[test]
fn paths_need_not_be_utf8() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let scratch = scratch();
    scratch.write(OsStr::from_bytes(b"\xff"), lines("f 1 1 1"));
    let mut command = scratch.command(OURS, "merge --text -f -");
    command.args([&b"\xff"[..], b"-weighted-input=10,\xff"].map(OsStr::from_bytes));
    scratch.write(OsStr::from_bytes(b"\xfe"), b"-weighted-input=1000,\xff");
    command.arg(OsStr::from_bytes(b"@\xfe"));
    assert_eq!(words(&finish(&mut command, b"100,\xff").ok()), "f 1 1 1111");
}

#[test]
fn the_failure_mode_decides_what_a_bad_file_does() {
    let scratch = scratch();
    scratch.write("out", "old");
    scratch
        .ours("merge b cut -o out")
        .says(1, &["cut: truncated", "nothing was written"]);
    scratch
        .ours("merge --failure-mode=all cut -o out")
        .says(1, &["no profile can be merged"]);
    assert_eq!(scratch.read("out"), b"old");

    for mode in ["all", "warn"] {
        let outcome = scratch.ours(&format!("merge --text --failure-mode={mode} b cut"));
        assert!(outcome.stderr.ends_with("warning: skipped 1 of 2 inputs\n"));
        assert_eq!(words(&outcome.ok()), "f 1 1 10");
    }
    assert_eq!(
        scratch
            .ours("merge --text --failure-mode=warn cut")
            .says(0, &["skipped 1 of 1"])
            .stdout,
        ""
    );
}

#[test]
fn an_empty_file_merges_as_nothing_and_is_not_shown() {
    let scratch = scratch();
    let outcome = scratch.ours("merge --text empty b");
    assert_eq!(outcome.stderr, "");
    assert_eq!(words(&outcome.ok()), "f 1 1 10");
    scratch.ours("merge empty -o out").ok();
    assert!(scratch.ours("show out").ok().contains("Total functions: 0"));
    scratch
        .ours("show empty")
        .says(1, &["empty raw profile file"]);
}

#[test]
fn only_a_merged_profile_may_be_the_output() {
    let scratch = scratch();
    scratch.ours("merge b -o sum").ok();
    scratch.ours("merge sum b -o sum").ok();
    assert_eq!(words(&scratch.ours("merge --text sum").ok()), "f 1 1 20");
    scratch.write("list", "a\n");
    scratch.write("flags", "a\n");
    scratch.write("elf", sample("v10-be32-ir-binary-minirt.elf"));
    for args in [
        "show sum -o ./sum",
        "convert raw -o ./raw",
        "merge -f list -o list",
        "merge @flags -o flags",
        "merge a --binary-file elf -o elf",
    ] {
        scratch.ours(args).says(1, &["would replace"]);
    }
}

#[test]
fn the_flag_beats_the_environment_which_beats_the_default() {
    let scratch = scratch();
    let version = |variable: &str, flag: &str| {
        let mut command = scratch.command(OURS, &format!("merge raw -o out {flag}"));
        finish(
            command.env("BYTESPEC_PROFDATA_INDEX_VERSION", variable),
            b"",
        )
        .ok();
        scratch
            .ours("show --profile-version out")
            .ok()
            .lines()
            .last()
            .unwrap()
            .to_owned()
    };
    assert_eq!(version("", ""), "Profile version: 13");
    assert_eq!(version("9", ""), "Profile version: 9");
    assert_eq!(version("9", "-index-version=10"), "Profile version: 10");
    scratch
        .ours("merge raw -o out --index-version 7")
        .says(0, &["leaves out the binary IDs"]);
}

#[test]
fn a_traced_function_that_text_cannot_name_is_reported() {
    let scratch = scratch();
    scratch.write(
        "traced",
        lines(":temporal_prof_traces 1 1 1 f,gone f 1 1 1"),
    );
    scratch
        .ours("merge --text traced")
        .says(0, &["leaves out 1 of the traced functions"]);
}

#[test]
fn names_cannot_control_the_terminal_through_a_warning() {
    let scratch = scratch();
    scratch.write(
        "odd",
        lines("f\u{202e}unction\x1b[2J 1 1 1 f\u{202e}unction\x1b[2J 1 2 1 1"),
    );
    scratch
        .ours("merge odd -o out")
        .says(0, &[r"odd: f\u{202e}unction\u{1b}[2J: counter mismatch"]);
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let scratch = scratch();
    let output = scratch
        .command(OURS, "show raw")
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
