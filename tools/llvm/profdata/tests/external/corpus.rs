//! Every corpus file gives its reference output.

use std::fs;
use std::path::Path;

use bytespec::prelude::*;
use bytespec_formats::profdata::IndexedProfile;
use bytespec_formats::profraw::RawFile;
use bytespec_profdata::{ConvertOptions, Profile, convert};

use crate::common::Scratch;
use crate::{files, stem};

/// It says version 7, but has the relative pointers of version 8.
const MISLABELLED: &str = "llvm-13-compressed";

fn reference_text(scratch: &Scratch, path: &Path) -> String {
    let packed = path.with_extension("proftext.gz");
    if packed.exists() {
        return scratch
            .run("gzip", &format!("-dc {}", scratch.take(&packed)))
            .ok();
    }
    fs::read_to_string(path.with_extension("proftext")).unwrap()
}

#[test]
fn each_profile_gives_its_reference_text() {
    let scratch = Scratch::new();
    let raw = files(&["profraw", "public"], "profraw");
    for path in raw
        .iter()
        .chain(&files(&["profdata", "public"], "profdata"))
    {
        let name = scratch.take(path);
        let flag = if name.contains("vtables") {
            "--keep-vtable-symbols"
        } else {
            ""
        };
        let outcome = scratch.ours(&format!("merge --text {flag} {name} -o -"));
        if stem(path) == MISLABELLED {
            outcome.says(1, &["corrupt", "records["]);
            continue;
        }
        let mut text = outcome.ok();
        if name.starts_with("v8-") {
            // The releases that write version 8 do not print this flag.
            text = text.replace("# Instrument block coverage\n:single_byte_coverage\n", "");
        }
        assert!(
            text == reference_text(&scratch, path),
            "{name} gives:\n{text:.2000}"
        );
    }
}

#[test]
fn each_raw_file_is_rewritten_byte_for_byte() {
    for path in [
        files(&["profraw", "public"], "profraw"),
        files(&["correlate"], "proflite"),
    ]
    .concat()
    {
        let bytes = fs::read(&path).unwrap();
        assert!(
            RawFile::from_bytes(&bytes).unwrap().to_bytes().unwrap() == bytes,
            "{path:?}"
        );
    }
}

#[test]
fn each_raw_file_keeps_its_counts_in_either_byte_order() {
    let paths = files(&["profraw", "public"], "profraw");
    for path in paths.iter().filter(|path| stem(path) != MISLABELLED) {
        let bytes = fs::read(path).unwrap();
        let functions = |bytes: &[u8]| Profile::read(bytes, &[]).unwrap().functions;
        for order in [ByteOrder::Little, ByteOrder::Big] {
            let mut options = ConvertOptions::default();
            options.endian = Some(order);
            let converted = convert(&bytes, &options).unwrap();
            assert!(functions(&converted) == functions(&bytes), "{path:?}");
        }
    }
}

#[test]
fn each_indexed_file_is_rewritten_byte_for_byte() {
    for path in files(&["profdata", "public", "memprof"], "profdata") {
        let bytes = fs::read(&path).unwrap();
        let value =
            IndexedProfile::from_bytes(&bytes).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        assert!(value.to_bytes().unwrap() == bytes, "{path:?}");
    }
}

#[test]
fn indexed_output_has_the_summaries_and_table_that_llvm_wrote() {
    let scratch = Scratch::new();
    for path in files(&["profdata"], "profdata") {
        scratch
            .ours(&format!(
                "merge --keep-vtable-symbols {} -o out",
                scratch.take(&path)
            ))
            .ok();
        let [ours, theirs] = [scratch.read("out"), fs::read(&path).unwrap()].map(|bytes| {
            let file = IndexedProfile::from_bytes(&bytes).unwrap();
            let table = (file.table.num_names, file.table.slots.len());
            (
                file.format,
                file.summary,
                file.context_sensitive_summary,
                table,
                file.binary_ids,
                file.traces,
            )
        });
        assert_eq!(ours, theirs, "{path:?}");
    }
}

#[test]
fn each_correlated_profile_gives_its_reference_text() {
    let scratch = Scratch::new();
    for path in files(&["correlate"], "proflite") {
        let elf = path.with_extension("elf");
        let (name, elf) = (scratch.take(&path), scratch.take(&elf));
        let flag = if name.contains("debuginfo") {
            "--debug-info"
        } else {
            "--binary-file"
        };
        let text = scratch
            .ours(&format!("merge --text {flag}={elf} {name}"))
            .ok();
        assert_eq!(text, reference_text(&scratch, &path), "{name}");
        scratch
            .ours(&format!("merge --text {name}"))
            .says(1, &[name, flag]);
    }
}

#[test]
fn show_prints_the_reference() {
    let scratch = Scratch::new();
    for reference in files(&["profraw", "profdata"], "show") {
        let is_raw = stem(&reference).starts_with('v');
        let path = reference.with_extension(if is_raw { "profraw" } else { "profdata" });
        let name = scratch.take(&path);
        let expected = fs::read_to_string(&reference).unwrap();
        let flags = [
            (
                is_raw,
                "--all-functions --counts --ic-targets --memop-sizes",
            ),
            (!is_raw, "--detailed-summary"),
            (expected.contains("Binary IDs"), "--binary-ids"),
            (expected.contains("VTable Results"), "--show-vtables"),
            (
                expected.contains("Temporal Profile"),
                "--temporal-profile-traces",
            ),
            (name.contains("csir"), "--showcs"),
        ];
        let flags: Vec<&str> = flags
            .iter()
            .filter(|(is_set, _)| *is_set)
            .map(|(_, flag)| *flag)
            .collect();
        let shown = scratch
            .ours(&format!("show {} {name}", flags.join(" ")))
            .ok();

        let is_from_22 = expected.contains("Total count: ") && !expected.contains(" percentage ");
        // LLVM 13 to 17 lose byte-swapped call targets, and all but the last profile's ID.
        let is_faulty =
            path.with_extension("llvm-wrong.txt").exists() || name.contains("concat-id");
        if is_from_22 {
            assert_eq!(shown, expected, "{name}");
        } else if !is_faulty {
            // Older releases print fewer totals and cutoffs.
            let mut shown = values(&shown);
            for line in values(&expected) {
                assert!(shown.any(|found| found == line), "{name} lacks `{line}`");
            }
        }
    }
}

/// A report without the wording that changed between releases.
fn values(report: &str) -> impl Iterator<Item = String> {
    report
        .lines()
        .map(|line| match line.split_once(" blocks (") {
            Some((count, rest)) => {
                let rest = rest
                    .split_once(')')
                    .unwrap()
                    .1
                    .replace("% of", " percentage of");
                format!("{count} blocks{rest}")
            }
            None => line.split("  entry_first").next().unwrap().to_owned(),
        })
}
