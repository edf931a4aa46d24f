//! A folder to run the command in.

// Both test binaries have this module, and neither uses all of it.
#![allow(dead_code)]

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// An `archive.bspec` file with a text and a blob.
pub(crate) const ARCHIVE: &[u8] =
    b"ARCH\x01\0\x02\0\x01\x05\x05\0hello\0\0\0\x02\0\x03\0\xca\xfe\0\0\x4c\x40\xeb\x4d";

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The files under a folder, in the order of their paths.
pub(crate) fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{folder:?}: {error}"));
    let mut files: Vec<PathBuf> = entries
        .map(|entry| entry.unwrap().path())
        .flat_map(|path| {
            if path.is_dir() {
                files_in(&path)
            } else {
                vec![path]
            }
        })
        .collect();
    files.sort();
    files
}

/// A temporary folder that starts with `archive.bspec` and `a.arch`.
pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
            .with("archive.bspec", include_str!("archive.bspec"))
            .with("a.arch", ARCHIVE)
    }

    pub(crate) fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The command with these arguments, which are split as a shell splits them.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bytespec"));
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.0.path());
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Run {
        self.pipe(arguments, "")
    }

    /// Runs the command with `input` as its standard input.
    pub(crate) fn pipe(&self, arguments: &str, input: impl AsRef<[u8]>) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        // A command that fails early closes the pipe.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        child.wait_with_output().unwrap().into()
    }
}

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<std::process::Output> for Run {
    fn from(output: std::process::Output) -> Self {
        Self {
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Run {
    /// The output of a run that must succeed with no message.
    #[track_caller]
    pub(crate) fn ok(self) -> String {
        assert_eq!((self.status, self.stderr.as_str()), (Some(0), ""));
        self.stdout
    }

    /// The output of a run that must end with `status`, and with `message` among its errors.
    #[track_caller]
    pub(crate) fn fails(self, status: i32, message: &str) -> String {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        assert!(self.stderr.contains(message), "{}", self.stderr);
        self.stdout
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// Checks that the rows of an `explain` go through all of `bytes`, once and in order.
#[track_caller]
pub(crate) fn assert_accounts_for(explanation: &str, bytes: &[u8]) {
    let mut next = 0;
    for row in explanation.lines().filter(|line| !line.starts_with(' ')) {
        let column = row[10..row.len().min(34)].trim();
        if !column.is_empty() {
            assert_eq!(usize::from_str_radix(&row[..8], 16), Ok(next), "{row}");
        }
        if let Some(folded) = column.strip_prefix("... ") {
            next += folded.split(' ').next().unwrap().parse::<usize>().unwrap();
            continue;
        }
        for pair in column.split_whitespace() {
            assert_eq!(u8::from_str_radix(pair, 16), Ok(bytes[next]), "{row}");
            next += 1;
        }
    }
    assert_eq!(next, bytes.len(), "{explanation}");
}
