//! The indexed form and the choice of its version.

use bytespec::prelude::*;
use bytespec_formats::profdata::IndexedProfile;
use bytespec_profdata::Format::{Indexed, Raw, Text};
use bytespec_profdata::VersionDoubt::{Guessed, MixedCompilers, OtherRules, TooNew, TooOld};
use bytespec_profdata::{ErrorKind, IndexVersion, Profile};

use crate::{lines, merge, merged_text, sample, text_of};

/// The hash of ten `return` statements, which every clang gives them.
const PACKED: u64 = 0o31_31_31_31_31_31_31_31_31_31;

fn version(number: u32) -> IndexVersion {
    IndexVersion::new(number).unwrap()
}

#[test]
fn each_version_holds_a_profile_or_says_what_it_cannot_hold() {
    let features = [
        ("ir-values", 6, ""),
        ("ir-temporal-blockcov", 10, "temporal traces"),
        ("fe-mcdc", 11, "MC/DC bitmaps"),
        ("ir-vtables", 12, "vtable profiles"),
    ];
    for (kind, since, feature) in features {
        let (profile, _) = merge(&[(1, &sample(&format!("v10-le64-{kind}.profraw")))]);
        for number in 6..since {
            let error = profile.clone().into_indexed(version(number)).unwrap_err();
            assert!(error.to_string().contains(feature), "{error}");
        }
        for number in since..=14 {
            let bytes = profile.clone().into_indexed(version(number)).unwrap();
            assert_eq!(merged_text(&bytes), text_of(&profile));
            let read = Profile::read(&bytes, &[]).unwrap();
            assert_eq!(read.sources, [Indexed(number)].into());
            assert_eq!(read.binary_ids == profile.binary_ids, number >= 9);
        }
    }
}

#[test]
fn the_default_version_suits_the_oldest_compiler() {
    let [small, short, long] = [PACKED, 1 << 54, 1 << 60].map(|hash| format!("f {hash} 1 1"));
    let cases: [(&[_], &str, u32); 20] = [
        (&[Raw(5)], &short, 6),
        (&[Raw(7)], &short, 7),
        (&[Raw(8)], &short, 7),
        (&[Raw(9)], &short, 11),
        (&[Raw(10)], &small, 12),
        (&[Raw(10)], &short, 13),
        (&[Raw(10)], &format!("f {} 1 1", (1_u64 << 54) - 1), 13),
        (&[Raw(10)], &format!("f {PACKED} 2 1 1"), 13),
        (&[Raw(10)], &format!("_Z1f {PACKED} 2 1 1"), 12),
        (&[Raw(10)], &format!("{short} {long}"), 12),
        (&[Raw(10)], &format!(":ir {short}"), 12),
        (&[Raw(11)], &small, 13),
        (&[Text], &short, 13),
        (&[Text, Raw(8)], &short, 7),
        (&[Indexed(2)], &small, 6),
        (&[Indexed(12)], &short, 12),
        (&[Indexed(12), Indexed(13)], &short, 13),
        (&[Raw(8), Raw(10)], &short, 7),
        (&[Raw(8), Raw(10)], "f 1 1 1 $1 1", 11),
        (&[Raw(8)], ":ir :temporal_prof_traces 0 0", 10),
    ];
    for (sources, words, expected) in cases {
        let mut profile = Profile::read(&lines(words), &[]).unwrap();
        profile.sources = sources.iter().copied().collect();
        assert_eq!(
            IndexVersion::for_profile(&profile).get(),
            expected,
            "{sources:?} {words}"
        );
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_order_of_the_functions() {
    let words: String = (0..60)
        .map(|index| format!("f{} {index} 1 {index} ", index / 2))
        .collect();
    let (mut profile, _) = merge(&[(1, &lines(&words))]);
    let forwards = profile.clone().into_indexed(version(12)).unwrap();
    profile.functions.reverse();
    assert_eq!(profile.into_indexed(version(12)).unwrap(), forwards);
}

#[test]
fn repeated_records_are_not_written_unmerged() {
    let profile = Profile::read(&lines("f 1 1 1 f 1 1 2"), &[]).unwrap();
    assert_eq!(
        profile.into_indexed(version(12)).unwrap_err().kind(),
        ErrorKind::WouldLoseData
    );
}

/// A front-end profile with as many short, long and Rust functions.
fn hashes([short, long, rust]: [u64; 3]) -> Vec<u8> {
    let functions = |prefix: &str, count: u64, base: u64| -> String {
        (0..count)
            .map(|index| format!("{prefix}{index} {} 1 1 ", base + index))
            .collect()
    };
    let all = [
        ("s", short, 1 << 54),
        ("l", long, 1 << 63),
        ("_RNv", rust, 1 << 62),
    ];
    lines(
        &all.map(|(prefix, count, base)| functions(prefix, count, base))
            .concat(),
    )
}

#[test]
fn a_version_that_may_not_suit_the_compiler_is_doubted() {
    let cases: [(&[[u64; 3]], _, _, &[_]); 15] = [
        (&[[1, 0, 0]], None, 13, &[Guessed]),
        (&[[1, 0, 0]], Some(12), 12, &[]),
        (&[[1, 0, 0]], Some(13), 13, &[]),
        (&[[4, 0, 0]], None, 13, &[]),
        (&[[4, 0, 0]], Some(11), 11, &[TooOld(version(11))]),
        (&[[2, 3, 0]], None, 12, &[]),
        (&[[70, 1000, 0]], None, 12, &[]),
        (&[[70, 1000, 0]], Some(13), 13, &[TooNew(version(13))]),
        (&[[30, 30, 0]], None, 12, &[TooOld(version(12))]),
        (&[[1, 0, 0], [0, 9, 0]], None, 12, &[TooOld(version(12))]),
        (&[[0, 0, 50]], None, 12, &[]),
        (&[[1, 0, 0], [0, 0, 50]], None, 13, &[MixedCompilers]),
        (&[[1, 0, 0], [0, 0, 50]], Some(13), 13, &[]),
        (&[[1, 1, 50]], None, 12, &[TooOld(version(12))]),
        (&[[30, 2, 50]], None, 13, &[MixedCompilers]),
    ];
    for (inputs, asked_for, expected, doubts) in cases {
        let files = Vec::from_iter(inputs.iter().copied().map(hashes));
        let (profile, _) = merge(&Vec::from_iter(files.iter().map(|file| (1, &file[..]))));
        let picked = asked_for.map_or(IndexVersion::for_profile(&profile), version);
        assert_eq!(picked.get(), expected, "{inputs:?}");
        assert_eq!(
            picked.doubts(&profile, asked_for.is_some()),
            doubts,
            "{inputs:?}"
        );
    }
}

#[test]
fn front_end_counts_are_doubted_in_a_version_with_other_rules() {
    for (level, source, number, expected) in [
        ("", Indexed(4), 6, Some(4)),
        ("", Raw(8), 6, Some(7)),
        ("", Indexed(6), 7, Some(6)),
        ("", Raw(5), 7, None),
        ("", Raw(8), 12, None),
        (":ir", Indexed(4), 6, None),
    ] {
        let mut profile = Profile::read(&lines(&format!("{level} f 10 2 1 1")), &[]).unwrap();
        profile.sources = [source].into();
        let expected = Vec::from_iter(expected.map(|source| OtherRules(source, version(number))));
        assert_eq!(
            version(number).doubts(&profile, true),
            expected,
            "{source:?}"
        );
    }
}

/// The indexed files are what `llvm-profdata` 23.1 makes of the same inputs.
#[test]
fn version_14_has_the_records_that_llvm_writes() {
    let (first, second) = (
        sample("v11-le64-ir-gpu-1.profraw"),
        sample("v11-le64-ir-gpu-2.profraw"),
    );
    let (mcdc, shard) = (
        sample("v10-le64-fe-mcdc.profraw"),
        sample("i14-llvm23-ir-gpu-1.profdata"),
    );
    let cases: [(&[(_, &[u8])], _); 4] = [
        (&[(1, &mcdc)], "fe-mcdc"),
        (&[(1, &first)], "ir-gpu-1"),
        (&[(100, &first), (1, &second)], "ir-gpu-weighted"),
        (&[(1, &second), (1, &shard)], "ir-gpu-sharded"),
    ];
    for (inputs, name) in cases {
        let (profile, _) = merge(inputs);
        assert_eq!(
            IndexVersion::for_profile(&profile).get() == 14,
            name.contains("gpu")
        );
        let ours = profile.into_indexed(version(14)).unwrap();
        let theirs = sample(&format!("i14-llvm23-{name}.profdata"));
        let [ours, theirs] = [ours, theirs].map(|bytes| {
            let mut file = IndexedProfile::from_bytes(&bytes).unwrap();
            for bucket in file
                .table
                .slots
                .iter_mut()
                .flat_map(|slot| &mut slot.bucket)
            {
                bucket.entries.sort_by_key(|entry| entry.name_md5);
            }
            file
        });
        assert_eq!(ours, theirs, "{name}");
    }
}
