//! What is expected of any Unix tool.

#![cfg(unix)]

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::process::Child;

use crate::support::{ARCHIVE, Run, Sandbox, assert_has};

const RECORDS: &str = "struct A { all: [B; ..] } struct B { n: u8, rest: [u8; 1023] }";

/// Starts a command whose output is far more than a pipe holds, and waits until it writes.
fn start(sandbox: &Sandbox, arguments: &str) -> Child {
    let mut child = sandbox.command(arguments).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let sandbox = Sandbox::new().with("s.bspec", "struct A { all: [i8; ..] }");
    let sandbox = sandbox.with("f", [0; 200_000]).with("g", [1; 200_000]);
    let commands = [
        ("dump f", 0),
        ("dump f --json", 0),
        ("explain f --full", 0),
        ("diff f g", 1),
    ];
    for (command, status) in commands {
        let mut child = start(&sandbox, &format!("{command} --spec s.bspec"));
        drop(child.stdout.take());
        let run = Run::from(child.wait_with_output().unwrap());
        assert_eq!(
            (run.status, run.stderr.as_str()),
            (Some(status), ""),
            "{command}"
        );
    }
}

#[test]
fn an_input_that_shrinks_is_an_error() {
    let sandbox = Sandbox::new().with("s.bspec", RECORDS);
    let size = 16 << 20;
    // Less than a page goes missing without a signal.
    for (left, message) in [(0, "shrank"), (size - 1, "changed while it was read")] {
        let file = File::create(sandbox.path("f")).unwrap();
        file.set_len(size).unwrap();
        let child = start(&sandbox, "dump f --spec s.bspec");
        file.set_len(left).unwrap();
        Run::from(child.wait_with_output().unwrap()).fails(1, message);
    }
}

#[test]
fn text_from_a_file_cannot_steer_the_terminal() {
    let text = "\x1b]0;x\x07\u{9b}2J\u{202e}\r";
    let sandbox = Sandbox::new()
        .with("s.bspec", "struct A { text: utf8 }")
        .with("f", text)
        .with("g", "");
    for command in [
        "dump f",
        "dump f --json",
        "dump f --path text",
        "explain f",
        "diff f g",
        "dump \x1b",
    ] {
        let run = sandbox.run(&format!("{command} --spec s.bspec"));
        let shown = run.stdout + &run.stderr;
        assert!(shown.contains("\\u"), "{shown}");
        assert!(
            shown
                .bytes()
                .all(|byte| byte == b'\n' || (b' '..=b'~').contains(&byte)),
            "{shown:?}"
        );
    }
}

#[test]
fn paths_may_have_any_bytes() {
    let sandbox = Sandbox::new();
    let name = OsStr::from_bytes(b"a \xff.arch");
    let path = sandbox.path("").join(name);
    sandbox.write(
        "a.json",
        sandbox.run("dump --json a.arch --spec archive.bspec").ok(),
    );
    Run::from(
        sandbox
            .command("encode a.json --spec archive.bspec -o")
            .arg(name)
            .output()
            .unwrap(),
    )
    .ok();
    assert_eq!(fs::read(path).unwrap(), ARCHIVE);
    Run::from(
        sandbox
            .command("diff --spec archive.bspec a.arch")
            .arg(name)
            .output()
            .unwrap(),
    )
    .ok();
}

#[test]
fn outputs_may_be_devices_and_links_but_not_inputs() {
    let sandbox = Sandbox::new().with("real.rs", "old");
    std::os::unix::fs::symlink("real.rs", sandbox.path("link.rs")).unwrap();
    let source = sandbox.run("gen archive.bspec -o /dev/stdout").ok();
    sandbox.run("gen archive.bspec -o /dev/null").ok();
    sandbox.run("gen archive.bspec -o link.rs").ok();
    assert_eq!(sandbox.read("real.rs"), source.as_bytes());
    sandbox
        .run("gen archive.bspec -o no/such.rs")
        .fails(1, "cannot write no/such.rs");
}

#[test]
fn no_command_replaces_an_input_under_any_name() {
    let sandbox = Sandbox::new()
        .with("v.bspec", "use \"in/u.bspec\"; struct V { u: U }")
        .with("in/u.bspec", "struct U { n: u8 }")
        .with("v.json", r#"{"u": {"n": 1}}"#)
        .with("v.bin", [1]);
    let commands = [
        ("gen v.bspec -o OUT", "v.bspec in/u.bspec"),
        ("layout v.bspec -o OUT", "v.bspec in/u.bspec"),
        (
            "encode v.json --spec v.bspec -o OUT",
            "v.json v.bspec in/u.bspec",
        ),
        (
            "explain v.bin --spec v.bspec --html OUT",
            "v.bin v.bspec in/u.bspec",
        ),
        (
            "compat v.bspec archive.bspec --witness OUT",
            "in/u.bspec archive.bspec",
        ),
        ("dump v.bin --spec v.bspec", "v.bin in/u.bspec"),
        ("gen - -o OUT", "v.bspec"),
        ("encode - --spec v.bspec -o OUT", "v.json"),
        ("encode /dev/stdin --spec v.bspec -o OUT", "v.json"),
        ("explain - --spec v.bspec --html OUT", "v.bin"),
    ];
    for (arguments, inputs) in commands {
        for input in inputs.split(' ') {
            let (path, before) = (sandbox.path(input), sandbox.read(input));
            std::os::unix::fs::symlink(input, sandbox.path("soft")).unwrap();
            fs::hard_link(&path, sandbox.path("hard")).unwrap();
            for output in [&format!("in/../{input}"), "soft", "hard", "/dev/stdout"] {
                let mut command = sandbox.command(&arguments.replace("OUT", output));
                command.stdin(File::open(&path).unwrap());
                if output == "/dev/stdout" || !arguments.contains("OUT") {
                    command.stdout(File::options().append(true).open(&path).unwrap());
                }
                Run::from(command.output().unwrap()).fails(2, "would replace the input");
                assert_eq!(sandbox.read(input), before, "{arguments}");
            }
            for link in ["soft", "hard"] {
                fs::remove_file(sandbox.path(link)).unwrap();
            }
        }
    }
}

#[test]
fn standard_input_is_read_from_where_it_stands() {
    let sandbox = Sandbox::new().with("s.bspec", "struct A { n: u8, rest: [u8; ..] }");
    let sandbox = sandbox.with("f", [1, 2]);
    let mut file = File::options()
        .read(true)
        .write(true)
        .open(sandbox.path("f"))
        .unwrap();
    // Large enough to be mapped.
    file.set_len(17 << 20).unwrap();
    file.read_exact(&mut [0]).unwrap();
    let mut command = sandbox.command("dump - --spec s.bspec --path n --json");
    assert_eq!(Run::from(command.stdin(file).output().unwrap()).ok(), "2\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let sandbox = Sandbox::new();
    for command in ["dump a.arch", "dump a.arch --json", "explain a.arch"] {
        let mut command = sandbox.command(&format!("{command} --spec archive.bspec"));
        let run = Run::from(
            command
                .stdout(File::create("/dev/full").unwrap())
                .output()
                .unwrap(),
        );
        run.fails(1, "cannot write to standard output");
    }
}

#[test]
fn every_subcommand_has_examples_and_completions() {
    let sandbox = Sandbox::new();
    for name in [
        "check",
        "dump",
        "explain",
        "encode",
        "diff",
        "gen",
        "specs",
        "completions",
    ] {
        assert_has(
            &sandbox.run(&format!("{name} --help")).ok(),
            "Examples:\n  bytespec ",
        );
    }
    for shell in ["bash", "zsh", "fish"] {
        assert_has(
            &sandbox.run(&format!("completions {shell}")).ok(),
            "max-depth",
        );
    }
    sandbox.run("").fails(2, "Usage");
    sandbox.run("encode a.json").fails(2, "--output");
}
