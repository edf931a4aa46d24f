//! No profile is written in silence of which a compiler would ignore or misread a part.

use std::fs;

use bytespec::prelude::*;
use bytespec_formats::profraw::{RawFile, RawProfileCounters};

use crate::common::Scratch;
use crate::consumers::large_functions;
use crate::corpus;

const MAIN: &str = "int main(int c, char **v) { f(c); }";

/// Clang 22 clears the top bits of this function's hash, and the next six are clear by chance.
const LOW_HASH: &str = "int f(int x){int t=0;if(x==1)t+=2;if(x>2)t++;while(t>3)t/=2;if(x==4)t+=2;if(x>5)t++;return t;}";

impl Scratch {
    /// Profiles a C program with a front end, into a folder.
    fn front_end(&self, release: u32, source: &str, folder: &str) {
        self.write(format!("{folder}.c"), source);
        self.profile(
            &format!("clang-{release}"),
            &format!("-fprofile-instr-generate {folder}.c"),
        );
        fs::rename(self.path("runs"), self.path(folder)).unwrap();
    }

    /// How many functions of that program clang finds in the profile `out`.
    fn functions_found(&self, release: u32, folder: &str) -> usize {
        let args = format!("-S -emit-llvm -o - -fprofile-instr-use=out {folder}.c");
        let module = self.run(&format!("clang-{release}"), &args).ok();
        let is_found = |line: &&str| line.starts_with("define") && line.contains("!prof");
        module.lines().filter(is_found).count()
    }
}

#[test]
fn clang_22_uses_a_profile_with_one_large_function() {
    let scratch = Scratch::new();
    scratch.front_end(22, &format!("{LOW_HASH}{MAIN}"), "new");
    scratch
        .ours("merge new -o out")
        .says(0, &["--index-version=12"]);
    assert_eq!(scratch.functions_found(22, "new"), 2);
    scratch.ours("merge new -o out --index-version=12").ok();
    assert_eq!(scratch.functions_found(22, "new"), 1);
}

#[test]
fn one_compiler_needs_no_word() {
    let scratch = Scratch::new();
    // Its hash takes all 60 bits, but is no MD5.
    let small = "int f(int x) { if (x > 1) return 1; while (x < 0) x++; return 0; }";
    for (release, source, functions) in [
        (19, small.to_owned(), 2),
        (22, small.to_owned(), 2),
        (
            19,
            small.to_owned() + "int both(int a, int b) { return a && b; }" + &large_functions(),
            12,
        ),
        (
            22,
            small.to_owned() + "int both(int a, int b) { return a && b; }" + &large_functions(),
            12,
        ),
    ] {
        let folder = format!("p{release}-{functions}");
        scratch.front_end(release, &(source + MAIN), &folder);
        assert_eq!(
            scratch.ours(&format!("merge {folder} -o out")).stderr,
            "",
            "{folder}"
        );
        assert_eq!(
            scratch.functions_found(release, &folder),
            functions,
            "{folder}"
        );
    }
}

#[test]
fn a_mix_of_compilers_names_the_flag() {
    let scratch = Scratch::new();
    scratch.front_end(22, &format!("{LOW_HASH}{MAIN}"), "new");
    for release in [14, 19] {
        let old = format!("old{release}");
        scratch.front_end(release, &format!("{LOW_HASH}{MAIN}"), &old);
        let outcome = scratch.ours(&format!("merge new {old} -o out"));
        outcome.says(0, &["warning", "clang 22", "--index-version=13"]);
        assert_eq!(scratch.functions_found(release, &old), 2);
    }
    scratch
        .ours("merge old19 -o out --index-version=13")
        .says(0, &["--index-version=12"]);
    assert_eq!(scratch.functions_found(22, "old19"), 1);

    scratch.take(&corpus("sources/words.rs"));
    scratch.profile("rustc", "-Cinstrument-coverage words.rs");
    scratch
        .ours("merge runs new -o out")
        .says(0, &["warning", "rustc", "--index-version"]);
    assert_eq!(scratch.functions_found(22, "new"), 2);
    scratch
        .run("llvm-cov-22", "report program -instr-profile=out")
        .ok();
}

#[test]
fn a_huge_counter_fails_the_merges_that_it_fails_in_llvm() {
    let scratch = Scratch::new();
    let good = fs::read(corpus("profraw/v10-le64-fe-basic.profraw")).unwrap();
    let mut file = RawFile::from_bytes(&good).unwrap();
    let RawProfileCounters::Words(counters) = &mut file.profiles[0].counters else {
        panic!("the profile has one-byte counters");
    };
    *counters.last_mut().unwrap() = (1 << 56) + 1;
    scratch.write("good", good);
    scratch.write("huge", file.to_bytes().unwrap());
    let listed = scratch.llvm("show --topn=1 huge");
    let name = listed
        .lines()
        .last()
        .unwrap()
        .trim()
        .split(',')
        .next()
        .unwrap();
    for mode in ["any", "all", "warn"] {
        for inputs in ["huge", "good huge"] {
            let args = format!("merge --text -j 1 --failure-mode={mode} {inputs}");
            let theirs = scratch.run("llvm-profdata-22", &args);
            let ours = scratch
                .ours(&args)
                .says(theirs.code.unwrap(), &[&format!("huge: {name}: ")]);
            assert_eq!(ours.stdout, theirs.stdout, "{args}");
        }
    }
}

#[test]
fn one_byte_coverage_is_not_merged_with_counts() {
    let scratch = Scratch::new();
    for name in ["blockcov", "entrycov", "values"] {
        scratch.write(
            name,
            fs::read(corpus(&format!("profraw/v10-le64-ir-{name}.profraw"))).unwrap(),
        );
    }
    // LLVM's sum says that the counts are coverage too.
    assert!(
        scratch
            .llvm("merge --text values blockcov")
            .contains(":single_byte_coverage")
    );
    for inputs in ["values blockcov", "entrycov values"] {
        scratch
            .ours(&format!("merge {inputs} -o out"))
            .says(1, &["one-byte coverage"]);
    }
}

#[test]
fn a_value_twice_in_a_site_is_reported_as_llvm_does() {
    let scratch = Scratch::new();
    let unknown = "** External Symbol **";
    for (site, is_reported) in [
        ("1\n1\n2\n8:1\n8:2", true),
        ("1\n1\n2\n8:1\n9:2", false),
        (&format!("0\n1\n2\n{unknown}:1\n{unknown}:2"), false),
    ] {
        scratch.write("in", format!(":ir\ncopy\n1\n1\n3\n1\n{site}\n"));
        for args in ["merge in -o out", "merge --text in in"] {
            let (ours, theirs) = (scratch.ours(args), scratch.run("llvm-profdata-22", args));
            assert_eq!(
                theirs.stderr.contains("invalid profile created"),
                is_reported
            );
            assert_eq!(
                ours.stderr.contains("invalid profile created: copy"),
                is_reported
            );
            assert_eq!(ours.ok(), theirs.ok());
        }
    }
}

#[test]
fn a_correlated_function_with_no_address_is_reported_as_llvm_does() {
    let scratch = Scratch::new();
    let source = "static int inlined(int x) { return x > 1 ? x : 7; }\n\
                  int unlinked(int x) { return x > 2 ? x : 9; }\n\
                  int main(int c, char **v) { return inlined(c) == 0; }\n";
    scratch.write("main.c", source);
    let build = "-O2 -g -fprofile-instr-generate -mllvm -profile-correlate=debug-info main.c";
    scratch.profile(
        "clang-22",
        &format!("{build} -ffunction-sections -fuse-ld=lld -Wl,--gc-sections"),
    );
    let args = "merge --text -j 1 --debug-info=program runs";
    let (ours, theirs) = (scratch.ours(args), scratch.run("llvm-profdata-22", args));
    for name in ["inlined", "unlinked"] {
        assert!(theirs.stderr.contains(name), "{}", theirs.stderr);
        assert_eq!(ours.stderr.matches(name).count(), 1, "{}", ours.stderr);
    }
    assert_eq!(ours.stderr.lines().count(), 2, "{}", ours.stderr);
    assert_eq!(ours.ok(), theirs.ok());
}
