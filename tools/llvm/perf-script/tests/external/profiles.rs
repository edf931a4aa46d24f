//! Contexts and profiles of programs that are built in many ways, beside those of llvm-profgen.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::output_of;
use crate::walker::{Style, Walker};

const PROBES: &str = "-fpseudo-probe-for-profiling";

/// A folder with a `program` and a hybrid `trace` of it.
struct Build {
    folder: TempDir,
    /// The compiler, its flags and the first source.
    command: String,
}

impl Build {
    fn new(command: &str) -> Self {
        let build = Self {
            folder: TempDir::new().unwrap(),
            command: command.to_owned(),
        };
        let programs = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/external/programs");
        for name in ["calls.c", "other.c", "shapes.cpp"] {
            fs::copy(programs.join(name), build.folder.path().join(name)).unwrap();
        }
        let language = if command.ends_with(".c") { "c" } else { "c++" };
        build.run(&format!("{command} -x {language} other.c -o program"));
        build.walk(true);
        build
    }

    fn walk(&self, has_stacks: bool) {
        let style = Style {
            has_stacks,
            has_faults: true,
            max_depth: 24,
        };
        let mut walker = Walker::new(&self.folder.path().join("program"), style).unwrap();
        let mut trace = Vec::new();
        (0..400).for_each(|_| walker.sample(&mut trace).unwrap());
        fs::write(self.folder.path().join("trace"), trace).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = Command::new(match words.next().unwrap() {
            "ours" => env!("CARGO_BIN_EXE_bytespec-perf-script"),
            program => program,
        });
        command.args(words).current_dir(&self.folder);
        command
    }

    fn run(&self, line: &str) -> String {
        output_of(&mut self.command(line))
    }

    /// Runs both tools, which write `ours` and `theirs`, and gives the text that they agree on.
    fn compare(&self, ours: &str, theirs: &str) -> String {
        self.run(&format!("ours {ours} trace --binary program -o ours"));
        self.run(&format!(
            "llvm-profgen-22 {theirs} --perfscript trace --binary program -o theirs"
        ));
        let [found, expected] = ["ours", "theirs"].map(|name| match ours {
            // LLVM writes checksums in the order of a hash table, so the bytes may differ.
            "profile" => ["show --show-sec-info-only", "merge --text"]
                .map(|job| self.run(&format!("llvm-profdata-22 {job} --sample {name}")))
                .concat(),
            _ => fs::read_to_string(self.folder.path().join(name)).unwrap(),
        });
        let difference = found.lines().zip(expected.lines()).find(|(a, b)| a != b);
        assert!(
            found == expected,
            "`{ours}` for `{}`: {difference:#?}",
            self.command
        );
        found
    }

    fn compare_all(&self) {
        let contexts = self.compare("counters --context", "--skip-symbolization");
        assert!(contexts.matches(" @ ").count() > 50, "{}", self.command);
        let profile = self.compare(
            "profile --format text",
            "--ignore-stack-samples --format=text",
        );
        assert!(profile.lines().count() > 30, "{}", self.command);
        self.compare("profile", "--ignore-stack-samples");
    }
}

#[test]
fn c_by_line() {
    for flags in [
        "-O0 -gdwarf-4 -no-pie",
        "-O1 -gline-tables-only",
        "-O2 -g -fdebug-info-for-profiling -funique-internal-linkage-names",
        "-O3 -gdwarf-4 -fdebug-info-for-profiling -gz=zlib -ffunction-sections -Wl,--gc-sections",
        "-O2 -g -fdebug-info-for-profiling -mllvm -enable-fs-discriminator",
        "-O2 -g -fbasic-block-sections=all",
        "-O2 -g -mllvm -hot-cold-split",
        "-O2 -g -gsplit-dwarf",
        "-O2 -gdwarf-4 -gsplit-dwarf -fsplit-dwarf-inlining",
        "-O2 -g -flto -fuse-ld=lld",
        "-O2 -g -flto=thin -fuse-ld=lld",
    ] {
        Build::new(&format!("clang-22 {flags} calls.c")).compare_all();
    }
}

#[test]
fn c_by_probe() {
    for flags in [
        "-O0 -g -no-pie",
        "-O2",
        "-O2 -gdwarf-4 -funique-internal-linkage-names -ffunction-sections -Wl,--gc-sections",
        "-O3 -g -fdebug-info-for-profiling -mllvm -enable-fs-discriminator",
        "-O2 -g -flto=thin -fuse-ld=lld",
    ] {
        Build::new(&format!("clang-22 {PROBES} {flags} calls.c")).compare_all();
    }
}

#[test]
fn cpp() {
    for flags in [
        "-O0 -g",
        "-O2 -gdwarf-4 -fdebug-info-for-profiling",
        &format!("-O2 -g {PROBES}"),
    ] {
        Build::new(&format!("clang++-22 -std=c++20 {flags} shapes.cpp")).compare_all();
    }
}

#[test]
fn functions_that_a_profile_split() {
    // clang 22 cannot split a function that has probes.
    for flags in ["-O2 -g", "-O2 -gdwarf-4 -mllvm -enable-fs-discriminator"] {
        let build = Build::new(&format!("clang-22 {flags} calls.c"));
        build.run("ours profile trace --binary program -o first");
        build.run(&format!(
            "clang-22 {flags} -fprofile-sample-use=first -fsplit-machine-functions -mllvm -mfs-psi-cutoff=0 \
             -mllvm -mfs-count-threshold=200 calls.c other.c -o program"
        ));
        assert!(build.run("nm program").contains(".cold"), "{flags}");
        build.walk(true);
        build.compare_all();
    }
}

#[test]
fn other_compilers() {
    for command in [
        "gcc -O2 -g calls.c",
        "g++ -std=c++20 -O2 -gdwarf-4 shapes.cpp",
        &format!("clang-14 -O2 -g {PROBES} calls.c"),
    ] {
        Build::new(command).compare_all();
    }
}

#[test]
fn clang_makes_the_same_code_with_either_profile_of_a_branch_only_trace() {
    for flags in [
        "-O2 -g -fdebug-info-for-profiling",
        &format!("-O2 -g {PROBES}"),
    ] {
        let build = Build::new(&format!("clang-22 {flags} calls.c"));
        build.walk(false);
        build.compare("counters --context", "--skip-symbolization");
        for (ours, theirs) in [("profile", ""), ("profile --format text", "--format=text")] {
            build.compare(ours, theirs);
            let [found, expected] = ["ours", "theirs"].map(|profile| {
                build.run(&format!(
                    "clang-22 {flags} -S -emit-llvm -o - -fprofile-sample-use={profile} calls.c"
                ))
            });
            assert!(
                found.contains("branch_weights") && found == expected,
                "{flags}"
            );
        }
    }
}

#[test]
fn debug_information_that_is_packed_missing_or_unreadable_is_found_or_named() {
    let refusal = |build: &Build| {
        let output = build
            .command("ours profile trace --binary program -o refused")
            .output()
            .unwrap();
        assert!(!output.status.success() && !build.folder.path().join("refused").exists());
        build.run("ours counters trace --binary program");
        String::from_utf8(output.stderr).unwrap()
    };
    let split = Build::new("clang-22 -O2 -g -gsplit-dwarf calls.c");
    split.run("llvm-dwp-22 -e program -o package");
    split.run("rm program-calls.dwo");
    assert!(refusal(&split).contains("`program-calls.dwo` of the profiled binary is missing"));
    split.run("mv package program.dwp");
    split.compare_all();

    let zstd = Build::new("clang-22 -O2 -g -gz=zstd -fuse-ld=lld calls.c");
    assert!(refusal(&zstd).contains("--decompress-debug-sections"));

    let bare = Build::new("clang-22 -O2 calls.c");
    assert!(refusal(&bare).contains("it has no debug information"));
    bare.compare("counters --context", "--skip-symbolization");
}
