//! Hostile input and a failing disk, with the default limits and under the system's own caps.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output};

use crate::support::{Run, Sandbox, files_in};

const HOSTILE: &str = include_str!("../../../../generated-tests/specs/hostile.bspec");

/// Runs the command from a shell that has run `setup`.
fn run_after(sandbox: &Sandbox, setup: &str, arguments: &str) -> Output {
    let script = format!("{setup}; exec \"$0\" {arguments}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_bytespec")]);
    shell.current_dir(sandbox.path("")).output().unwrap()
}

/// The command must fail by itself, within 1 GiB of address space and a minute of processor time.
#[track_caller]
fn assert_refused(sandbox: &Sandbox, arguments: &str, cause: &str) {
    let caps = "ulimit -v 1048576; ulimit -t 60; exec >/dev/null";
    Run::from(run_after(sandbox, caps, arguments)).fails(1, cause);
}

#[test]
fn hostile_files() {
    let huge = (1_u64 << 60).to_le_bytes();
    let pointers = [0, 0, 0, 0, 0, 0, 1, 0].repeat(50_000);
    let cases: [(&str, Vec<u8>, &str); 9] = [
        ("Numbers", [&huge[..], &[1; 12]].concat(), "truncated"),
        ("Lists", [&huge[..], &huge, &[1; 4]].concat(), "truncated"),
        ("Cells", [&huge[..], &[0; 12]].concat(), "at least one byte"),
        ("Nest", vec![1; 100_000], "--max-depth"),
        (
            "Chain",
            b"\x05\0\0\0\x01\0\0\0\0\x01\0\0\0\0".into(),
            "--max-depth",
        ),
        (
            "Index",
            [&[0, 0, 1, 0][..], &[7; 1 << 16], &pointers].concat(),
            "--max-memory",
        ),
        ("Packed", zlib_bomb(), "--max-memory"),
        ("Arithmetic", [&[7; 8][..], &[0, 0]].concat(), "not zero"),
        (
            "Arithmetic",
            [&[0xff; 8][..], &[0x70, 0]].concat(),
            "overflow",
        ),
    ];
    for (name, bytes, cause) in cases {
        let sandbox = Sandbox::new().with("s.bspec", HOSTILE).with("f", bytes);
        assert_refused(
            &sandbox,
            &format!("dump f --spec s.bspec --type {name}"),
            cause,
        );
    }
}

/// 2 GiB of zeros in 2 MiB. A flushed block that is all zeros can be repeated.
fn zlib_bomb() -> Vec<u8> {
    let script = "import sys, zlib\n\
                  packer = zlib.compressobj(9)\n\
                  first, again = (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))\n\
                  sys.stdout.buffer.write(first + again * 2047 + packer.flush())";
    let output = Command::new("python3")
        .args(["-c", script])
        .output()
        .unwrap();
    assert!(output.status.success());
    output.stdout
}

#[test]
fn hostile_json() {
    let nest = r#"{"more": true, "inner": "#.repeat(10_000) + "{}" + &"}".repeat(10_000);
    let many = format!("{:?}", [0; 256]);
    let cases = [
        ("Nest", nest, "depth"),
        (
            "Padded",
            r#"{"size": 1152921504606846976}"#.into(),
            "memory",
        ),
        (
            "Columns",
            format!(r#"{{"left": {many}, "right": {many}, "name": ""}}"#),
            "from 0 to 255",
        ),
        (
            "Columns",
            r#"{"left": [1], "right": [], "name": ""}"#.into(),
            "the count 1",
        ),
        (
            "Columns",
            r#"{"left": [], "right": [], "name": "\u0000"}"#.into(),
            "terminator",
        ),
        (
            "Tagged",
            r#"{"tag": 0, "body": {"number": 1}}"#.into(),
            "the tag selects",
        ),
    ];
    for (name, json, cause) in cases {
        let sandbox = Sandbox::new().with("s.bspec", HOSTILE).with("j", json);
        assert_refused(
            &sandbox,
            &format!("encode j -o f --spec s.bspec --type {name}"),
            cause,
        );
    }
}

#[test]
fn hostile_specs() {
    let nest = format!(
        "struct A {{ a: {}u8{} }}",
        "[".repeat(10_000),
        "; 1]".repeat(10_000)
    );
    let doubling =
        (0..60).map(|level| format!("struct T{level} {{ a: T{0}, b: T{0} }}\n", level + 1));
    let cases = [
        (nest, "E0103"),
        ("struct A { a: [u64; 1 << 60] }".into(), "E0422"),
        (
            doubling.collect::<String>() + "struct T60 { a: u8 }",
            "E0423",
        ),
    ];
    for (spec, code) in cases {
        assert_refused(&Sandbox::new().with("s.bspec", spec), "gen s.bspec", code);
    }
}

/// A cap on the size of files kills a process in mid-write, or if it ignores the signal, acts as a full disk.
#[test]
fn a_write_that_fails_halfway_leaves_the_old_file() {
    let sandbox = Sandbox::new()
        .with("s.bspec", HOSTILE)
        .with("j", r#"{"size": 1000000}"#)
        .with("f", "old");
    let encode = "encode j -o f --spec s.bspec --type Padded";
    let files = files_in(&sandbox.path(""));

    Run::from(run_after(&sandbox, "ulimit -f 100; trap '' XFSZ", encode))
        .fails(1, "cannot write f");
    assert_eq!(sandbox.read("f"), b"old");

    let killed = run_after(&sandbox, "ulimit -f 100; ulimit -c 0", encode);
    assert_eq!(killed.status.signal(), Some(libc::SIGXFSZ));
    assert_eq!(sandbox.read("f"), b"old");
    assert_eq!(files_in(&sandbox.path("")), files);

    sandbox.run(encode).ok();
    assert_eq!(sandbox.read("f").len(), 1_000_008);
}

#[test]
fn a_lack_of_memory_is_an_ordinary_failure() {
    let sandbox = Sandbox::new()
        .with("s.bspec", HOSTILE)
        .with("j", r#"{"size": 2000000000}"#)
        .with("f", "old");
    for arguments in [
        "encode j -o f --spec s.bspec --type Padded --max-memory 1TB",
        "dump /dev/zero",
    ] {
        assert_refused(&sandbox, arguments, "error: out of memory");
    }
}

/// The cap on memory is below the limit, so the file cannot have been read.
#[test]
fn an_input_past_its_limit_is_not_read() {
    let sandbox = Sandbox::new();
    let file = File::create(sandbox.path("huge")).unwrap();
    file.set_len(3 << 30).unwrap();
    for (arguments, limit) in [
        ("encode huge -o f", "2 GiB"),
        ("encode - -o f < huge", "2 GiB"),
        ("check ./huge", "16 MiB"),
        ("check - < huge", "16 MiB"),
        ("fmt huge", "16 MiB"),
    ] {
        assert_refused(&sandbox, arguments, limit);
    }
}

/// It needs root, as CI has.
#[test]
fn a_replaced_file_keeps_its_owner() {
    let sandbox = Sandbox::new().with("theirs", "old");
    let path = sandbox.path("theirs");
    chown(&path, Some(1234), Some(5678)).expect("only root can give a file away");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o4750)).unwrap();
    sandbox.run("layout archive.bspec -o theirs").ok();
    let file = path.metadata().unwrap();
    assert_eq!(
        (file.uid(), file.gid(), file.mode() & 0o7777),
        (1234, 5678, 0o4750)
    );
    assert_ne!(sandbox.read("theirs"), b"old");
}
