use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::{MAPPING, SAMPLE, SAMPLE_JSON, WALK};

/// A folder with `walk` and `trace`, which is standard input too.
struct Folder(TempDir);

impl Folder {
    fn with_trace(trace: &str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("walk"), WALK).unwrap();
        fs::write(folder.path().join("trace"), trace).unwrap();
        Self(folder)
    }

    /// The exit status, standard output and standard error.
    fn run(&self, arguments: &str) -> (i32, String, String) {
        let output = Command::new(env!("CARGO_BIN_EXE_bytespec-perf-script"))
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .stdin(fs::File::open(self.0.path().join("trace")).unwrap())
            .output()
            .unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        (output.status.code().unwrap(), out, errors)
    }
}

#[test]
fn no_input_is_replaced() {
    let folder = Folder::with_trace(SAMPLE);
    for arguments in ["trace -o trace", "- -o trace", "trace -o ./walk"] {
        for job in ["counters", "counters --context", "profile"] {
            let (status, _, errors) = folder.run(&format!("{job} --binary walk {arguments}"));
            assert_eq!(status, 1);
            assert!(errors.contains("would replace the input"), "{errors}");
        }
    }
}

#[test]
fn samples_reads_standard_input() {
    let result = Folder::with_trace(SAMPLE).run("samples -");
    assert_eq!(result, (0, format!("{SAMPLE_JSON}\n"), String::new()));
}

#[test]
fn the_manual_shows_what_the_commands_print() {
    let manual = include_str!("../../../../../docs/perf-script.md");
    let session = manual.split("```console\n$ cat trace\n").nth(1).unwrap();
    let mut steps = session
        .split("```")
        .next()
        .unwrap()
        .split("$ bytespec-perf-script ");
    let folder = Folder::with_trace(steps.next().unwrap());
    let checked = steps.map(|step| {
        let (arguments, shown) = step.split_once('\n').unwrap();
        let (status, out, errors) = folder.run(arguments);
        assert_eq!((status, out + &errors), (0, shown.to_owned()));
    });
    assert_eq!(checked.count(), 4);
}

#[test]
fn a_trace_without_branches_names_the_flag_and_leaves_the_output_alone() {
    let folder = Folder::with_trace(&format!("{MAPPING}\n\t5017c6\n\n\t5017c6\n"));
    let profile = folder.0.path().join("profile");
    fs::write(&profile, "old").unwrap();
    for arguments in [
        "samples trace",
        "counters trace --binary walk -o profile",
        "counters trace --context --binary walk -o profile",
        "profile trace --binary walk -o profile",
    ] {
        let (status, _, errors) = folder.run(arguments);
        assert!(status == 1 && errors.contains("perf record -b"), "{errors}");
    }
    assert_eq!(fs::read_to_string(profile).unwrap(), "old");
}

#[test]
fn a_binary_under_another_name_gets_a_warning() {
    let trace = format!("{}{SAMPLE}", MAPPING.replace("walk", "run"));
    let (_, out, errors) = Folder::with_trace(&trace).run("counters trace --binary walk");
    assert_eq!(out, "0\n0\n");
    assert!(
        errors.contains("no mmap line for a file called walk"),
        "{errors}"
    );
}

#[test]
fn wrong_inputs_are_named() {
    let folder = Folder::with_trace("PERFILE2h\0\0\0");
    for (arguments, expected_status, message) in [
        (
            "samples trace",
            1,
            "cannot read trace: this is a perf.data file",
        ),
        ("samples missing", 1, "cannot read missing"),
        (
            "samples - --binary trace",
            1,
            "cannot use trace: not a valid ELF file",
        ),
        ("counters trace", 2, "--binary"),
    ] {
        let (status, _, errors) = folder.run(arguments);
        assert!(
            status == expected_status && errors.contains(message),
            "{errors}"
        );
    }
}
