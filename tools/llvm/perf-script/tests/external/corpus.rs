use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{output_of, tool};

fn corpus(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../../shared/corpus/perfscript")
        .join(name)
}

#[test]
fn counters_equal_every_flat_reference() {
    assert!(compare_references(".flat.txt", &[]) >= 11);
}

#[test]
fn contexts_equal_every_reference() {
    assert!(compare_references(".cs.txt", &["--context"]) >= 9);
}

/// Reads the trace of each reference with either line end, and gives their number.
fn compare_references(suffix: &str, flags: &[&str]) -> usize {
    let folder = tempfile::tempdir().unwrap();
    let mut checked = 0;
    for entry in fs::read_dir(corpus("")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let Some(stem) = name.strip_suffix(suffix) else {
            continue;
        };
        let binary = corpus(&format!("{}.perfbin", stem.rsplit_once('-').unwrap().0));
        let trace = corpus(&format!("{stem}.perfscript"));
        let with_crlf = folder.path().join(stem);
        let text = fs::read_to_string(&trace).unwrap();
        fs::write(&with_crlf, text.replace('\n', "\r\n")).unwrap();
        for trace in [trace, with_crlf] {
            let counters = output_of(
                tool("counters", &trace)
                    .args(flags)
                    .arg("--binary")
                    .arg(&binary),
            );
            assert_eq!(
                counters,
                fs::read_to_string(corpus(&name)).unwrap(),
                "{trace:?}"
            );
        }
        checked += 1;
    }
    checked
}

#[test]
fn a_skipped_call_stack_does_not_corrupt_the_next_sample() {
    let trace = corpus("public/inline-cs-noprobe.perfscript");
    let samples = output_of(tool("samples", &trace).arg("--drop-external-top"));
    assert_eq!(samples.lines().count(), 1);
    assert!(samples.starts_with(r#"{"count":1,"stack":["0x40067e","0x5541f689495641d7"],"#));

    for program in ["walk-pie", "walk-nopie"] {
        let binary = format!(
            "--binary={}",
            corpus(&format!("{program}.perfbin")).display()
        );
        for (subcommand, binary) in [
            ("samples", None),
            ("samples", Some(&binary)),
            ("counters", Some(&binary)),
        ] {
            let [with_external_top, good] = ["exttop", "good"].map(|twin| {
                let trace = corpus(&format!("{program}-{twin}.perfscript"));
                output_of(
                    tool(subcommand, &trace)
                        .arg("--drop-external-top")
                        .args(binary),
                )
            });
            assert!(good.contains("7") && with_external_top == good);
        }
    }
}

#[test]
fn llvms_own_traces_give_their_samples() {
    for (name, count) in [
        ("buildid-cs-noprobe.perfscript", 2),
        ("cs-interrupt.perfscript", 2),
        ("external-address.perfscript", 7),
        ("inline-cs-noprobe.early.perfscript", 1),
        ("inline-cs-noprobe.perfscript", 2),
        ("invalid-range.perfscript", 1),
        ("ip-duplication.perfscript", 1),
        ("multi-process-nocs-noprobe.perfscript", 3),
        ("noinline-cs-noprobe.aggperfscript", 2),
    ] {
        let samples = output_of(&mut tool("samples", &corpus("public").join(name)));
        assert_eq!(samples.lines().count(), count, "{name}");
    }
}

#[test]
fn real_output_without_branches_names_the_flag() {
    let output = tool("samples", &corpus("real-nolbr.perfscript"))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("perf record -b"));
}

#[test]
fn llvm_profgen_makes_the_same_profile_from_the_counters_as_from_the_trace() {
    let folder = tempfile::tempdir().unwrap();
    let [counters, profile] = ["counters", "profile"].map(|name| folder.path().join(name));
    let [trace, binary] = ["walk-pie-lbr.perfscript", "walk-pie.perfbin"].map(corpus);
    output_of(
        tool("counters", &trace)
            .arg("--binary")
            .arg(&binary)
            .arg("-o")
            .arg(&counters),
    );
    let [ours, theirs] = [
        ("--unsymbolized-profile", counters),
        ("--perfscript", trace),
    ]
    .map(|(flag, input)| {
        output_of(
            Command::new("llvm-profgen-22")
                .args(["--format=text", flag])
                .arg(input)
                .arg("--binary")
                .arg(&binary)
                .arg("--output")
                .arg(&profile),
        );
        fs::read_to_string(&profile).unwrap()
    });
    assert!(ours.contains("leaf:"), "{ours}");
    assert_eq!(ours, theirs);
}

#[test]
fn a_stripped_binary_gives_the_same_counters_for_a_branch_only_trace() {
    let folder = tempfile::tempdir().unwrap();
    let stripped = folder.path().join("walk-pie.perfbin");
    let mut strip = Command::new("llvm-strip-22");
    output_of(
        strip
            .arg(corpus("walk-pie.perfbin"))
            .arg("-o")
            .arg(&stripped),
    );
    let mut counters = tool("counters", &corpus("walk-pie-lbr.perfscript"));
    assert_eq!(
        output_of(counters.arg("--binary").arg(stripped)),
        fs::read_to_string(corpus("walk-pie-lbr.flat.txt")).unwrap()
    );
}
