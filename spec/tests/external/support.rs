//! Finding real files, and running the tools that judge.

use std::ffi::OsStr;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::engines::Engines;

/// What a program prints. It must succeed.
pub(crate) fn run(program: &str, args: &[impl AsRef<OsStr>]) -> Vec<u8> {
    let output = Command::new(program)
        .args(args)
        .env("LC_ALL", "C.UTF-8")
        .output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    let said = [&output.stdout[..], &output.stderr].concat();
    assert!(
        output.status.success(),
        "{program}: {}",
        String::from_utf8_lossy(&said)
    );
    output.stdout
}

/// What a command prints about a file of these bytes, which `{}` stands for among its words.
pub(crate) fn judge(command: &[&str], bytes: &[u8]) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let word = |&word: &&str| {
        if word == "{}" {
            file.path().into()
        } else {
            PathBuf::from(word)
        }
    };
    let args: Vec<PathBuf> = command[1..].iter().map(word).collect();
    String::from_utf8_lossy(&run(command[0], &args)).into()
}

/// The regular files of these packages that start with `magic`. There must be some.
pub(crate) fn installed(packages: &[&str], magic: &[u8]) -> Vec<PathBuf> {
    let list = run("dpkg-query", &[&["--listfiles"], packages].concat());
    let paths = str::from_utf8(&list).unwrap().lines().map(PathBuf::from);
    let files: Vec<PathBuf> = paths.filter(|path| starts_with(path, magic)).collect();
    assert!(!files.is_empty(), "{packages:?} have no such files");
    files
}

fn starts_with(path: &Path, magic: &[u8]) -> bool {
    let mut start = vec![0; magic.len()];
    path.symlink_metadata()
        .is_ok_and(|metadata| metadata.is_file())
        && fs::File::open(path)
            .and_then(|mut file| file.read_exact(&mut start))
            .is_ok()
        && start == magic
}

/// One of the repository's own samples.
pub(crate) fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../generated-tests/samples")
        .join(name)
}

/// Passes each file, and the bytes that both engines write for it, to `check`.
pub(crate) fn rewrite_each(format: &str, files: &[PathBuf], check: impl Fn(&Path, &[u8], &[u8])) {
    let engines = Engines::new(format).unwrap();
    for path in files {
        let bytes = fs::read(path).unwrap();
        let written = engines
            .rewrite(&bytes)
            .unwrap_or_else(|error| panic!("{path:?}: {error}"));
        check(path, &bytes, &written);
    }
}

pub(crate) fn assert_unchanged(format: &str, files: &[PathBuf]) {
    rewrite_each(format, files, |path, bytes, written| {
        assert!(bytes == written, "{path:?} changed")
    });
}

/// A file of the shared cases.
pub(crate) fn case(name: &str) -> Vec<u8> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../shared/cases")
        .join(name);
    fs::read(&path).unwrap_or_else(|error| panic!("{path:?}: {error}"))
}

/// What a shell script prints, in an empty folder that has `input` as the file `in`. It must succeed.
pub(crate) fn script(commands: &str, input: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in"), input).unwrap();
    let commands = format!("set -eo pipefail; cd \"$0\"; {commands}");
    run("bash", &["-c", &commands, folder.path().to_str().unwrap()])
}

/// The same as text.
pub(crate) fn says(commands: &str, input: &[u8]) -> String {
    String::from_utf8_lossy(&script(commands, input)).into()
}
