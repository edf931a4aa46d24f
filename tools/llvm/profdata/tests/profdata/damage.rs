//! Files that are cut short, corrupt or too new.

use std::num::NonZeroU64;

use bytespec::prelude::*;
use bytespec_formats::profraw::{RawFile, RawProfile};
use bytespec_profdata::{ErrorKind, MergeOptions, Merger, Profile, WarningKind};
use bytespec_sampleprof::{SampleProfile, WriteOptions};

use crate::{merge, sample};

const SAMPLES: [&str; 7] = [
    "v11-le64-ir-gpu-1.profraw",
    "i14-llvm23-ir-gpu-1.profdata",
    "v10-le64-ir-vtables.profraw",
    "v10-le64-fe-mcdc.profraw",
    "v10-le64-ir-temporal-blockcov.profraw",
    "v8-le32-ir-values.profraw",
    "i13-llvm22-ir-vtables.profdata",
];

fn edited(name: &str, edit: impl FnOnce(&mut RawProfile)) -> Vec<u8> {
    let mut file = RawFile::from_bytes(&sample(name)).unwrap();
    edit(&mut file.profiles[0]);
    file.to_bytes().unwrap()
}

fn message(bytes: &[u8]) -> String {
    Profile::read(bytes, &[]).unwrap_err().to_string()
}

#[test]
fn every_cut_is_reported_as_truncated() {
    for name in SAMPLES {
        let bytes = sample(name);
        for end in 1..bytes.len() {
            let error = Profile::read(&bytes[..end], &[]).unwrap_err();
            assert_eq!(
                error.kind(),
                ErrorKind::Truncated,
                "{name} cut at {end}: {error}"
            );
        }
    }
}

#[test]
fn a_damaged_file_contributes_all_or_nothing() {
    for name in SAMPLES {
        let good = sample(name);
        let (alone, _) = merge(&[(1, &good)]);
        for index in 0..good.len() {
            let mut damaged = good.clone();
            damaged[index] ^= [0x01, 0x88, 0xff][index % 3];
            let mut options = MergeOptions::default();
            options.keep_vtable_names = true;
            let mut merger = Merger::new(options);
            merger.add_bytes(&good, NonZeroU64::MIN).unwrap();

            // Having seen the good file must not make the merger overlook anything.
            let error = merger.add_bytes(&damaged, NonZeroU64::MIN).err();
            let afresh = Merger::new(MergeOptions::default()).add_bytes(&damaged, NonZeroU64::MIN);
            assert_eq!(error, afresh.err(), "{name} at {index}");
            assert!(
                error.is_none() || merger.finish() == alone,
                "{name} at {index}"
            );
        }
    }
}

#[test]
fn a_message_names_the_section_and_the_offset() {
    let name = "v10-le64-fe-mcdc.profraw";
    assert!(message(&sample(name)[..500]).starts_with("truncated: `profiles[0].counters"));
    let stray = edited(name, |profile| profile.records[1].counter_ptr = 4096);
    assert!(
        message(&stray)
            .starts_with("corrupt: `profiles[0].records[1]` at offset 224: its 1 counters")
    );
    let stray = edited(name, |profile| profile.records[0].num_bitmap_bytes = 99);
    assert!(message(&stray).contains("its 99 bitmap bytes"));
    let nameless = edited(name, |profile| profile.records[0].name_md5 = 1);
    assert!(message(&nameless).contains("none of the names has the MD5 0x0000000000000001"));
    assert!(message(&[0; 64]).contains("not a raw, indexed or text profile"));
}

#[test]
fn an_unknown_version_is_too_new_or_too_old() {
    let (raw, indexed) = ("v10-le64-fe-mcdc.profraw", "i13-llvm22-ir-vtables.profdata");
    for (name, version, verdict) in [
        (raw, 42, "the version is too new"),
        (raw, 4, "the version is too old"),
        (indexed, 42, "the version is too new"),
        (indexed, 0, "no release has this version"),
        ("basic-raw5-clang22.memprofraw", 6, "the version is too new"),
    ] {
        let mut bytes = sample(name);
        bytes[8] = version;
        let message = message(&bytes);
        assert!(
            message.starts_with("unsupported: ")
                && message.contains(&format!("found {version}; {verdict}")),
            "{message}"
        );
    }
}

#[test]
fn a_huge_counter_is_merged_with_a_warning() {
    let mut bytes = sample("v10-le64-fe-mcdc.profraw");
    bytes[487] = 1;
    let warnings = Merger::new(MergeOptions::default())
        .add_bytes(&bytes, NonZeroU64::MIN)
        .unwrap();
    let functions = Profile::read(&bytes, &[]).unwrap().functions;
    let huge = functions
        .into_iter()
        .find(|function| function.counters.iter().any(|&n| n >> 56 != 0));
    assert_eq!(warnings.len(), 1);
    assert_eq!(
        (warnings[0].kind, &warnings[0].function),
        (WarningKind::HugeCounter, &Some(huge.unwrap().name))
    );
}

#[test]
fn another_kind_of_profile_is_not_corrupt() {
    let text = b"main:10:1\n 1: 10\n";
    let binary = SampleProfile::read(text)
        .unwrap()
        .to_bytes(&WriteOptions::default());
    for (bytes, kind) in [
        (&text[..], "--sample"),
        (&binary.unwrap(), "--sample"),
        (b"adcg*704\0\0\0\0", "gcov"),
        (b"oncg*22B\x01\x02\x03\x04", "gcov"),
        (b"CTXP\x01\x08\0\0", "contextual"),
        (
            b"# A note\r\n---\r\nHeapProfileRecords:\r\n  - GUID: 1\r\n",
            "YAML",
        ),
    ] {
        let message = message(bytes);
        assert!(
            message.starts_with("unsupported: ") && message.contains(kind),
            "{message}"
        );
    }
}

#[test]
fn records_that_all_claim_the_same_counters_are_over_a_limit() {
    let bytes = edited("v10-le64-ir-temporal-blockcov.profraw", |profile| {
        let mut record = profile.records[0].clone();
        record.num_counters = 10_000;
        profile.counters = bytespec_formats::profraw::RawProfileCounters::Bytes(vec![0; 20_000]);
        profile.records.clear();
        for _ in 0..1000 {
            profile.records.push(record.clone());
            record.counter_ptr = record.counter_ptr.wrapping_sub(64);
        }
    });
    assert_eq!(
        Profile::read(&bytes, &[]).unwrap_err().kind(),
        ErrorKind::Limit
    );
}
