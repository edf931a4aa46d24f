//! Compilers and `llvm-cov` do the same with our output as with LLVM's.

use std::fs;

use crate::common::{Scratch, finish};
use crate::corpus;

impl Scratch {
    /// Builds a program, and runs it twice into the folder `runs`.
    pub(crate) fn profile(&self, compiler: &str, args: &str) {
        let _ = fs::remove_dir_all(self.path("runs"));
        self.run(compiler, &format!("{args} -o program")).ok();
        for (run, args) in ["", "more"].into_iter().enumerate() {
            let mut command = self.command(self.path("program"), args);
            finish(
                command.env("LLVM_PROFILE_FILE", format!("runs/{run}.profraw")),
                b"",
            )
            .ok();
        }
    }

    fn merge_both_ways(&self, release: u32, flags: &str) {
        self.ours(&format!("merge {flags} runs -o ours")).ok();
        self.run(
            &format!("llvm-profdata-{release}"),
            &format!("merge {flags} runs -o theirs"),
        )
        .ok();
    }
}

/// Functions with enough branches for their front-end hashes to be MD5s.
pub(crate) fn large_functions() -> String {
    let function = |index: usize| {
        let branches: String = (0..12 + index)
            .map(|bit| format!("if (x % {} == 1) x += both(x, 4);", bit + 2))
            .collect();
        format!("int large{index}(int x) {{ {branches} return x; }}\n")
    };
    let calls: String = (0..8).map(|index| format!("large{index}(i);")).collect();
    let functions: String = (0..8).map(function).collect();
    format!(
        "{functions}__attribute__((constructor)) void start(void) {{ for (int i = 0; i < 50; i++) {{ {calls} }} }}"
    )
}

#[test]
fn clang_builds_the_same_object() {
    let scratch = Scratch::new();
    scratch.write(
        "main.c",
        fs::read_to_string(corpus("sources/values.c")).unwrap() + &large_functions(),
    );
    for release in [14, 19, 22] {
        let clang = format!("clang-{release}");
        for flag in ["-fprofile", "-fprofile-instr"] {
            scratch.profile(&clang, &format!("-O1 {flag}-generate main.c"));
            scratch.merge_both_ways(release, "");
            let [ours, theirs] = ["ours", "theirs"].map(|profile| {
                scratch
                    .run(
                        &clang,
                        &format!("-O1 -Werror -c main.c {flag}-use={profile}"),
                    )
                    .ok();
                scratch.read("main.o")
            });
            assert!(ours == theirs, "{clang} {flag}-use");
        }
    }
    // The comparison can fail: with clang 22's hashes, the version matters.
    scratch
        .ours("merge --index-version=12 runs -o ours")
        .says(0, &["--index-version=13"]);
    scratch
        .run("clang-22", "-O1 -c main.c -fprofile-instr-use=ours")
        .says(0, &["out of date"]);
}

#[test]
fn llvm_cov_reports_the_same() {
    let scratch = Scratch::new();
    scratch.take(&corpus("sources/mcdc.c"));
    scratch.take(&corpus("sources/words.rs"));
    let builds = [
        (
            "clang-22",
            "-fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc mcdc.c",
        ),
        ("rustc", "-Cinstrument-coverage words.rs"),
    ];
    for (compiler, args) in builds {
        scratch.profile(compiler, args);
        scratch.merge_both_ways(22, "-sparse");
        for view in [
            "report --show-mcdc-summary",
            "show --show-mcdc --show-branches=count",
        ] {
            let [ours, theirs] = ["ours", "theirs"].map(|profile| {
                scratch
                    .run(
                        "llvm-cov-22",
                        &format!("{view} program -instr-profile={profile}"),
                    )
                    .ok()
            });
            assert_eq!(ours, theirs);
        }
    }
}

#[test]
fn correlation_gives_what_an_ordinary_build_gives() {
    let scratch = Scratch::new();
    scratch.take(&corpus("sources/mcdc.c"));
    let mcdc = "-fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc mcdc.c";
    let ir = "-fprofile-generate -mllvm -disable-vp mcdc.c";
    let builds = [
        (mcdc, "-mllvm -profile-correlate=binary", "--binary-file"),
        (
            ir,
            "-mllvm -profile-correlate=binary -Wl,--build-id=none",
            "--binary-file",
        ),
        (
            ir,
            "-mllvm -profile-correlate=debug-info -gdwarf-4",
            "--debug-info",
        ),
        (
            ir,
            "-mllvm -profile-correlate=debug-info -gdwarf-5 -gz=zlib ",
            "--debug-info",
        ),
    ];
    for (build, correlation, flag) in builds {
        scratch.profile("clang-22", build);
        let expected = scratch.llvm("merge --text runs");
        scratch.profile("clang-22", &format!("{build} {correlation}"));
        assert_eq!(
            scratch
                .ours(&format!("merge --text {flag}=program runs"))
                .ok(),
            expected,
            "{correlation}"
        );
    }
}

#[test]
fn debug_info_in_zstd_is_refused_with_a_remedy_that_works() {
    let scratch = Scratch::new();
    scratch.take(&corpus("sources/mcdc.c"));
    let build = "-fprofile-generate -mllvm -disable-vp mcdc.c";
    scratch.profile("clang-22", build);
    let expected = scratch.llvm("merge --text runs");
    let correlation = "-mllvm -profile-correlate=debug-info -g -gz=zstd -fuse-ld=lld";
    scratch.profile("clang-22", &format!("{build} {correlation}"));
    let (merge, remedy) = (
        "merge --text --debug-info=program runs",
        "--decompress-debug-sections",
    );
    scratch.ours(merge).says(1, &["zstd", remedy]);
    scratch
        .run("llvm-objcopy-22", &format!("{remedy} program"))
        .ok();
    assert_eq!(scratch.ours(merge).ok(), expected);
}

#[test]
fn entry_coverage_has_no_timestamps_whatever_its_flags_say() {
    let scratch = Scratch::new();
    scratch.take(&corpus("sources/basic.c"));
    let build = "-fprofile-generate -mllvm -pgo-function-entry-coverage basic.c";
    scratch.profile("clang-22", build);
    let expected = scratch.llvm("merge --text runs");

    scratch.profile("clang-22", &format!("{build} -ftemporal-profile"));
    scratch
        .ours("convert runs/0.profraw -o big --endian big")
        .ok();
    fs::rename(scratch.path("big"), scratch.path("runs/0.profraw")).unwrap();
    scratch.ours("merge runs -o ours").ok();
    let no_traces = ":temporal_prof_traces\n# Num Temporal Profile Traces:\n0\n\
                     # Temporal Profile Trace Stream Size:\n0\n\n";
    let text = scratch.llvm("merge --text ours");
    assert_eq!(text.replace(no_traces, ""), expected);
}

/// The shell sessions of the manual run as they are printed.
#[test]
fn the_manual_works() {
    let manual = concat!(
        include_str!("../../../../../docs/profdata.md"),
        include_str!("../../../../../docs/sampleprof.md")
    );
    let scratch = Scratch::new();
    scratch.write("app.c", fs::read(corpus("sources/basic.c")).unwrap());
    let sessions = manual
        .split("```sh\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap());
    let script: String = sessions
        .filter(|session| !session.contains("cargo "))
        .collect();
    let tools = std::path::Path::new(crate::common::OURS)
        .parent()
        .unwrap()
        .display();
    let mut shell = scratch.command("sh", "-e");
    shell.env(
        "PATH",
        format!("{tools}:/usr/lib/llvm-22/bin:/usr/bin:/bin"),
    );
    let printed = finish(&mut shell, script.as_bytes()).ok();
    assert!(printed.contains("Total functions: 4") && printed.contains("Function: work: 1800, 16"));
}
