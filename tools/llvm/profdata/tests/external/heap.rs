//! Heap profiles, against the corpus and against LLVM 22.

use std::fs;

use bytespec::prelude::*;
use bytespec_formats::memprof::RawHeapFile;

use crate::common::Scratch;
use crate::{corpus, files, stem};

/// A folder with the corpus's heap files, without their common prefix and their extension. A binary
/// keeps `.elf`, and a reference `.show`.
fn scratch() -> Scratch {
    let scratch = Scratch::new();
    for extension in ["memprofraw", "profdata", "elf", "txt"] {
        for path in files(&["memprof"], extension) {
            let name = stem(&path).trim_start_matches("basic-");
            let suffix = if extension == "elf" { ".elf" } else { "" };
            scratch.write(format!("{name}{suffix}"), fs::read(&path).unwrap());
        }
    }
    scratch
}

fn reference(name: &str) -> String {
    fs::read_to_string(corpus(&format!("memprof/basic-{name}.show.txt"))).unwrap()
}

/// LLVM prints where it keeps a histogram itself, which differs from run to run.
fn without_pointers(text: &str) -> Vec<&str> {
    let is_pointer = |line: &&str| line.contains("AccessHistogram:") && !line.ends_with(" 0");
    text.lines().filter(|line| !is_pointer(line)).collect()
}

/// The values of a key, in order.
fn values<'a>(text: &'a str, key: &str) -> Vec<&'a str> {
    let key = format!("{key}:");
    let lines = text
        .lines()
        .filter_map(|line| line.trim().strip_prefix(&key));
    lines.map(str::trim).collect()
}

/// The records of an indexed profile's text, whose order is that of a hash table.
fn records(text: &str) -> Vec<&str> {
    let mut records: Vec<&str> = text.trim_end_matches("...\n").split("  - GUID:").collect();
    records.sort_unstable();
    records
}

/// The raw files that LLVM 22 reads, with their binaries.
const RECENT: [(&str, &str); 5] = [
    ("raw3-rt18", "rt18"),
    ("raw4-clang19", "clang19"),
    ("raw4-clang19-x2", "clang19"),
    ("raw5-clang22", "clang22"),
    ("raw5-clang22-hist", "clang22-hist"),
];

#[test]
fn each_raw_file_is_rewritten_byte_for_byte() {
    for path in files(&["memprof"], "memprofraw") {
        let bytes = fs::read(&path).unwrap();
        let value = RawHeapFile::from_bytes(&bytes).unwrap();
        assert!(value.to_bytes().unwrap() == bytes, "{path:?}");
    }
}

#[test]
fn indexed_files_are_shown_as_llvm_22_shows_them() {
    let scratch = scratch();
    for path in files(&["memprof"], "profdata") {
        let name = stem(&path).trim_start_matches("basic-");
        if name >= "idx2" {
            let shown = scratch.ours(&format!("show --memory {name}")).ok();
            assert_eq!(shown, reference(name), "{name}");
        }
    }
}

#[test]
fn the_oldest_indexed_files_have_the_records_of_their_raw_files() {
    let scratch = scratch();
    for (indexed, raw, binary, statistics) in [
        ("idx0-llvm15", "raw1-clang15", "clang15", 19),
        ("idx0-llvm16", "raw2-clang16", "clang16", 25),
        ("idx0-llvm19", "raw4-clang19", "clang19", 27),
        ("idx1-llvm19", "raw4-clang19", "clang19", 27),
    ] {
        let shown = scratch.ours(&format!("show --memory {indexed}")).ok();
        let merge = format!("merge {raw} --profiled-binary {binary}.elf --memprof-full-schema");
        scratch.ours(&format!("{merge} -o new")).ok();
        let new = scratch.llvm("show --memory new");
        let later = ["Density:", "Histogram"];
        let later = &later[[19, 25, 27].binary_search(&statistics).unwrap()..];
        let lines = new.split_inclusive('\n');
        let is_later = |line: &&str| later.iter().any(|part| line.contains(part));
        let expected: String = lines.filter(|line| !is_later(line)).collect();
        assert_eq!(records(&shown), records(&expected), "{indexed}");
    }
}

#[test]
fn raw_files_are_shown_as_llvm_22_shows_them() {
    let scratch = scratch();
    for (raw, binary) in RECENT {
        let show = format!("show --memory {raw} --profiled-binary {binary}.elf");
        let (ours, theirs) = (scratch.ours(&show).ok(), scratch.llvm(&show));
        assert_eq!(without_pointers(&ours), without_pointers(&theirs), "{raw}");
    }
}

#[test]
fn the_oldest_raw_files_have_the_values_that_their_llvm_showed() {
    let scratch = scratch();
    for (raw, binary) in [("raw1-clang15", "clang15"), ("raw2-clang16", "clang16")] {
        let show = format!("show --memory {raw} --profiled-binary {binary}.elf");
        let (ours, theirs) = (scratch.ours(&show).ok(), reference(raw));
        let is_known = |line: &&str| theirs.contains(line.split(':').next().unwrap());
        let known: Vec<&str> = ours.lines().filter(is_known).collect();
        assert_eq!(known, Vec::from_iter(theirs.lines()), "{raw}");
    }
}

#[test]
fn without_a_binary_each_profile_is_shown_with_its_own_counts() {
    let scratch = scratch();
    for raw in ["raw1-clang14", "raw1-clang14-x2"] {
        let ours = scratch.ours(&format!("show --memory {raw}")).ok();
        let theirs = reference(raw);
        for key in ["Version", "NumSegments", "NumStackOffsets"] {
            assert_eq!(values(&ours, key), values(&theirs, key));
        }
        assert_eq!(values(&ours, "NumMibInfo"), values(&theirs, "NumMIBInfo"));
    }
    let ours = scratch.ours("show --memory raw4-clang19-hist").ok();
    let histograms = values(&ours, "AccessHistogramValues");
    for histogram in values(&reference("raw4-clang19-hist"), "AccessHistogramValues") {
        assert!(histograms.contains(&histogram), "{histogram}");
    }
}

#[test]
fn profiles_of_two_processes_in_one_file_are_refused() {
    let args = "raw4-clang19-x2-moved --profiled-binary clang19.elf";
    for command in ["show --memory", "merge -o out"] {
        let outcome = scratch().ours(&format!("{command} {args}"));
        outcome.says(1, &["offset 1808", "different segment information"]);
    }
}

#[test]
fn a_binary_of_another_program_is_refused() {
    let scratch = scratch();
    let outcome = scratch.ours("show --memory raw5-clang22 --profiled-binary clang19.elf");
    outcome.says(1, &["build ID differs", "e74d7365", "8623c23a"]);
    let both = "--profiled-binary clang19.elf --profiled-binary clang22.elf";
    let shown = scratch.ours(&format!("show --memory raw5-clang22 {both}"));
    assert_eq!(shown.ok(), reference("raw5-clang22"));
}

#[test]
fn llvm_finds_its_own_records_in_a_merge() {
    let scratch = scratch();
    let flags = [
        "",
        "--memprof-version=2",
        "--memprof-version=4 --memprof-full-schema",
    ];
    for (raw, binary) in RECENT {
        for flags in flags {
            let merge = format!("merge {raw} --profiled-binary {binary}.elf {flags}");
            scratch.assert_merges_alike(&merge);
        }
    }
}

#[test]
fn concatenated_histograms_are_added() {
    let scratch = scratch();
    let args = "raw5-clang22-hist-x2 --profiled-binary clang22-hist.elf";
    scratch.ours(&format!("merge {args} -o out")).ok();
    let merged = scratch.llvm("show --memory out");
    let shown = scratch.ours(&format!("show --memory {args}")).ok();

    // Each profile alone, which LLVM can read.
    let file = RawHeapFile::from_bytes(&scratch.read("raw5-clang22-hist-x2")).unwrap();
    let parts = [0, 1].map(|index| {
        scratch.write("part", file.profiles[index].to_bytes().unwrap());
        scratch.llvm("show --memory part --profiled-binary clang22-hist.elf")
    });
    let numbers = |text: &str, key| -> Vec<Vec<u64>> {
        let parse = |list: &str| list.split(' ').map(|n| n.parse().unwrap()).collect();
        values(text, key).into_iter().map(parse).collect()
    };
    let sums = |key| -> Vec<Vec<u64>> {
        let pairs = numbers(&parts[0], key)
            .into_iter()
            .zip(numbers(&parts[1], key));
        let add = |(a, b): (Vec<u64>, Vec<u64>)| {
            let at = |list: &[u64], index| list.get(index).copied().unwrap_or(0);
            let indexes = 0..a.len().max(b.len());
            indexes.map(|index| at(&a, index) + at(&b, index)).collect()
        };
        pairs.map(add).collect()
    };
    let key = "AccessHistogramValues";
    assert_eq!(sums(key).len(), 9);
    assert_eq!(numbers(&shown, key), sums(key));
    let [mut found, mut expected] = [numbers(&merged, "TotalSize"), sums("TotalSize")];
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

#[test]
fn merging_an_indexed_file_keeps_its_records() {
    let scratch = scratch();
    scratch.write("counts", "main\n7\n1\n40\n");
    for path in files(&["memprof"], "profdata") {
        let name = stem(&path).trim_start_matches("basic-");
        scratch.ours(&format!("merge {name} counts -o out")).ok();
        let before = scratch.ours(&format!("show --memory {name}")).ok();
        let after = scratch.llvm("show --memory out");
        assert_eq!(records(&after), records(&before), "{name}");
        assert!(scratch.llvm("show out").contains("Total count: 40"));
    }
}

#[test]
fn data_accesses_and_call_targets_are_shown_and_kept() {
    let scratch = Scratch::new();
    scratch.write("in.yaml", include_str!("programs/data_accesses.yaml"));
    scratch.llvm("merge --memprof-version=4 in.yaml -o in");
    let expected = scratch.llvm("show --memory in");
    assert_eq!(scratch.ours("show --memory in").ok(), expected);
    scratch.ours("merge in -o out").ok();
    assert_eq!(scratch.llvm("show --memory out"), expected);

    scratch.ours("merge in in -o twice").ok();
    let twice = scratch.llvm("show --memory twice");
    assert_eq!(values(&twice, "AccessCount"), ["400", "200"]);
    let outcome = scratch.ours("merge --memprof-version=3 in -o out");
    outcome.says(1, &["cannot hold a data access profile"]);
}

#[test]
fn a_fresh_program_is_shown_and_merged_as_by_llvm() {
    let scratch = Scratch::new();
    scratch.write("main.cpp", include_str!("programs/heap_main.cpp"));
    scratch.write("unit.cpp", include_str!("programs/heap_unit.cpp"));
    let common = "-std=c++17 -fmemory-profile -fdebug-info-for-profiling -fno-omit-frame-pointer \
                  -Wl,--build-id main.cpp unit.cpp -o program";
    for (compiler, flags) in [
        ("clang++-22", "-O2 -g -gz -flto -fuse-ld=lld"),
        ("clang++-19", "-O1 -gmlt -gdwarf-4 -no-pie"),
    ] {
        scratch.run(compiler, &format!("{flags} {common}")).ok();
        scratch.profile_heap();

        let show = "show --memory raw --profiled-binary program";
        let shown = scratch.ours(show).ok();
        assert!(shown.contains("SymbolName: _Z15from_other_uniti"));
        assert!(shown == scratch.llvm(show), "{compiler} {flags}");
        scratch.assert_merges_alike("merge raw --profiled-binary program");
    }
}

#[test]
fn split_debug_info_is_found_or_missed_by_name() {
    let scratch = Scratch::new();
    scratch.take(&corpus("sources/memprof_basic.c"));
    for version in [4, 5] {
        let flags = format!("-O1 -gdwarf-{version} -gsplit-dwarf -fsplit-dwarf-inlining");
        let compile = format!("{flags} -fmemory-profile -c memprof_basic.c -o unit.o");
        scratch.run("clang-22", &compile).ok();
        let link = "-fmemory-profile -Wl,--build-id unit.o -o program";
        scratch.run("clang-22", link).ok();
        scratch.profile_heap();
        let show = "show --memory raw --profiled-binary program";
        let expected = scratch.llvm(show);
        assert_eq!(scratch.ours(show).ok(), expected);

        scratch.run("llvm-dwp-22", "unit.dwo -o package").ok();
        scratch.run("clang-22", &format!("{compile} -O0")).ok();
        let stale = scratch.ours(show);
        stale.says(1, &["unit.dwo", "missing, or is of another build"]);
        scratch.write("program.dwp", scratch.read("package"));
        assert_eq!(scratch.ours(show).ok(), expected);
        fs::remove_file(scratch.path("program.dwp")).unwrap();
    }
}

#[test]
fn clang_makes_the_same_code_from_a_merge() {
    let scratch = scratch();
    scratch.take(&corpus("sources/memprof_basic.c"));
    let merge = "merge raw5-clang22 --profiled-binary clang22.elf -o";
    scratch.ours(&format!("{merge} ours")).ok();
    scratch.llvm(&format!("{merge} theirs"));
    let [ours, theirs] = ["ours", "theirs"].map(|name| {
        let flags = "-O1 -gmlt -fdebug-info-for-profiling -S -emit-llvm -o -";
        let args = format!("{flags} -fmemory-profile-use={name} memprof_basic.c");
        scratch.run("clang-22", &args).ok()
    });
    assert_eq!(ours.matches("!callsite").count(), 7);
    assert_eq!(ours, theirs);
}

impl Scratch {
    /// Runs `program`, and keeps its profile as `raw`.
    fn profile_heap(&self) {
        let mut run = self.command(self.path("program"), "");
        let output = run.env("MEMPROF_OPTIONS", "log_path=stdout").output();
        self.write("raw", output.unwrap().stdout);
    }

    #[track_caller]
    fn assert_merges_alike(&self, merge: &str) {
        self.ours(&format!("{merge} -o ours")).ok();
        self.llvm(&format!("{merge} -o theirs"));
        let [ours, theirs] = ["ours", "theirs"].map(|n| self.llvm(&format!("show --memory {n}")));
        let is_same = without_pointers(&ours) == without_pointers(&theirs);
        assert!(is_same, "{merge}");
    }
}
