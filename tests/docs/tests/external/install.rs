//! The tools are installed, and the libraries depended on, away from the checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::root;

const TOOLS: [&str; 4] = [
    "bytespec-cli",
    "bytespec-perf-script",
    "bytespec-profdata",
    "bytespec-rseq",
];

const PROGRAM: &str = r#"
    use bytespec::prelude::*;

    #[derive(bytespec::Layout)]
    struct Pair(u8, u16);

    fn main() -> Result<(), bytespec::Error> {
        let catalog = std::fs::read("little.mo").unwrap();
        assert_eq!(bytespec_formats::mo::Catalog::from_bytes(&catalog)?.to_bytes()?, catalog);
        print!("{:?}", Pair(1, 2).to_bytes_as(Be)?);
        Ok(())
    }"#;

/// A copy of the checkout as a repository of its own, and a folder to work in.
struct Release(tempfile::TempDir);

#[track_caller]
fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

impl Release {
    fn new() -> Self {
        let release = Self(tempfile::tempdir().unwrap());
        let git = |arguments: &[&str]| {
            let mut git = Command::new("git");
            git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
            output_of(git.current_dir(release.path("")).args(arguments))
        };
        git(&["init", "repository"]);
        let files = format!("--work-tree={}", root().display());
        git(&["-C", "repository", &files, "add", "--all"]);
        git(&["-C", "repository", "commit", "--message=Release"]);
        git(&["-C", "repository", "reset", "--hard"]);
        for sample in [
            "generated-tests/samples/mo/little.mo",
            "generated-tests/samples/profraw/v10-le64-fe-basic.profraw",
            "tools/llvm/perf-script/tests/data/walk",
        ] {
            let sample = root().join(sample);
            fs::copy(&sample, release.path(sample.file_name().unwrap())).unwrap();
        }
        release
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn cargo(&self, arguments: &[&str]) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments).current_dir(self.path(""));
        cargo.env(
            "CARGO_TARGET_DIR",
            Path::new(env!("CARGO_TARGET_TMPDIR")).join("install"),
        );
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo
    }

    fn install(&self, source: &[&str]) {
        output_of(
            self.cargo(&["install", "--debug", "--root", "."])
                .args(source),
        );
    }

    fn run(&self, tool: &str, arguments: &str) -> String {
        let mut tool = Command::new(self.path("bin").join(tool));
        output_of(tool.args(arguments.split(' ')).current_dir(self.path("")))
    }

    fn assert_command_works(&self) {
        assert_eq!(
            self.run(
                "bytespec",
                "dump v10-le64-fe-basic.profraw --json --path profiles[0].format.version"
            ),
            "10\n"
        );
    }

    fn assert_tools_work(&self) {
        let run = |tool, arguments| self.run(tool, arguments);
        self.assert_command_works();
        run(
            "bytespec-profdata",
            "merge v10-le64-fe-basic.profraw -o merged",
        );
        assert!(run("bytespec-profdata", "show --all-functions merged").contains("  main:\n"));
        let trace = "PERF_RECORD_MMAP2 7/7: [0x501000(0x1000) @ 0 08:01 1 0]: r-xp /walk\n \
                     5017c6 0x5017ca/0x5017c0/P/-/-/0  0x50182f/0x5017b0/P/-/-/0\n";
        fs::write(self.path("trace"), trace).unwrap();
        assert!(run("bytespec-perf-script", "counters trace --binary walk").contains("7b0-7ca:1"));
        assert!(run("bytespec-rseq", "--json").contains("\"registered_size\""));
    }

    /// `source` says where both libraries come from.
    fn assert_libraries_work(&self, source: &str) {
        let manifest = format!(
            "[package]\nname = \"user\"\nedition = \"2024\"\n[dependencies]\n\
             bytespec = {{ {source} }}\nbytespec-formats = {{ {source}, features = [\"mo\"] }}\n"
        );
        fs::create_dir_all(self.path("user/src")).unwrap();
        fs::write(self.path("user/Cargo.toml"), manifest).unwrap();
        fs::write(self.path("user/src/main.rs"), PROGRAM).unwrap();
        fs::copy(root().join("Cargo.lock"), self.path("user/Cargo.lock")).unwrap();
        assert_eq!(
            output_of(&mut self.cargo(&["run", "--manifest-path", "user/Cargo.toml"])),
            "[1, 0, 2]"
        );
    }
}

#[test]
fn from_git() {
    let release = Release::new();
    let url = format!("file://{}", release.path("repository").display());
    // Each tool takes minutes to build. The others come from the same workspace, and are tried as packages.
    release.install(&["--locked", "--git", &url, "bytespec-cli"]);
    release.assert_command_works();
    release.assert_libraries_work(&format!("git = {url:?}"));
}

/// The packages stand in for crates.io's through a patch.
#[test]
fn from_packages() {
    let release = Release::new();
    let mut package = release.cargo(&[
        "package",
        "--package=bytespec*",
        "--no-verify",
        "--target-dir",
        "../packed",
    ]);
    output_of(package.current_dir(release.path("repository")));
    fs::remove_dir_all(release.path("repository")).unwrap();

    let suffix = format!("-{}", env!("CARGO_PKG_VERSION"));
    let mut patches = String::from("[patch.crates-io]\n");
    for entry in fs::read_dir(release.path("packed/package")).unwrap() {
        let archive = entry.unwrap().path();
        let stem = archive
            .file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .strip_suffix(".crate");
        if let Some(name) = stem.and_then(|stem| stem.strip_suffix(&suffix)) {
            output_of(
                Command::new("tar")
                    .arg("-xf")
                    .arg(&archive)
                    .current_dir(release.path("")),
            );
            patches += &format!(
                "{name}.path = {:?}\n",
                release.path(format!("{name}{suffix}"))
            );
        }
    }
    fs::create_dir(release.path(".cargo")).unwrap();
    fs::write(release.path(".cargo/config.toml"), patches).unwrap();

    for tool in TOOLS {
        release.install(&["--path", &format!("{tool}{suffix}")]);
    }
    release.assert_tools_work();
    release.assert_libraries_work(&format!("version = {:?}", env!("CARGO_PKG_VERSION")));
}
