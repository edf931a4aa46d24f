//! Heap profiles.

use std::num::NonZeroU64;

use bytespec::prelude::*;
use bytespec_formats::memprof::RawHeapFile;
use bytespec_formats::profdata::{HeapArrays, HeapRecord, HeapSectionBody, IndexedProfile};
use bytespec_profdata::{
    Error, ErrorKind, HeapReport, IndexVersion, MergeOptions, Merger, ProfiledBinary, WarningKind,
};

use crate::common::Scratch;
use crate::{merge, sample};

const RAW: &str = "basic-raw5-clang22.memprofraw";
const PROGRAM: &str = "basic-clang22.elf";
const INDEXED: &str = "basic-idx3-llvm22.profdata";

fn program() -> Vec<ProfiledBinary> {
    vec![ProfiledBinary::from_elf(&sample(PROGRAM)).unwrap()]
}

fn show(bytes: &[u8], binaries: &[ProfiledBinary]) -> Result<String, Error> {
    let mut text = Vec::new();
    HeapReport::read(bytes, binaries)?.write(&mut text).unwrap();
    Ok(String::from_utf8(text).unwrap())
}

/// What LLVM 22 shows for the indexed sample, which it made from the raw one.
fn reference() -> String {
    String::from_utf8(sample("basic-idx3-llvm22.show.txt")).unwrap()
}

fn merged(inputs: &[&[u8]]) -> Vec<u8> {
    let mut options = MergeOptions::default();
    options.profiled_binaries = program();
    let mut merger = Merger::new(options);
    for input in inputs {
        merger.add_bytes(input, NonZeroU64::MIN).unwrap();
    }
    let profile = merger.finish();
    let version = IndexVersion::for_profile(&profile);
    profile.into_indexed(version).unwrap()
}

fn edited_index(edit: impl FnOnce(&mut HeapArrays)) -> Vec<u8> {
    let mut file = IndexedProfile::from_bytes(&sample(INDEXED)).unwrap();
    let HeapSectionBody::Arrays(arrays) = &mut file.heap.as_mut().unwrap().body else {
        panic!("the sample is of version 3");
    };
    edit(arrays);
    file.to_bytes().unwrap()
}

fn records(arrays: &mut HeapArrays) -> impl Iterator<Item = &mut HeapRecord> {
    let buckets = arrays
        .records
        .slots
        .iter_mut()
        .flat_map(|slot| &mut slot.bucket);
    buckets
        .flat_map(|bucket| &mut bucket.entries)
        .map(|entry| &mut entry.record)
}

fn edited_raw(edit: impl FnOnce(&mut RawHeapFile)) -> Vec<u8> {
    let mut file = RawHeapFile::from_bytes(&sample(RAW)).unwrap();
    edit(&mut file);
    file.to_bytes().unwrap()
}

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    for (name, file) in [("raw", RAW), ("program", PROGRAM), ("indexed", INDEXED)] {
        scratch.write(name, sample(file));
    }
    scratch
}

#[test]
fn a_raw_profile_merges_into_llvms_records() {
    assert_eq!(show(&sample(INDEXED), &[]).unwrap(), reference());
    assert_eq!(show(&merged(&[&sample(RAW)]), &[]).unwrap(), reference());
}

#[test]
fn inputs_are_added_by_call_stack() {
    let text = show(&merged(&[&sample(RAW), &sample(INDEXED)]), &[]).unwrap();
    let expected = reference();
    assert_eq!(text.lines().count(), expected.lines().count());
    for (line, once) in text.lines().zip(expected.lines()) {
        let number = |line: &str| line.rsplit(' ').next().unwrap().parse::<u64>();
        match number(once) {
            Ok(_) if once.contains("Total contexts") => assert_eq!(line, once),
            Ok(value) => assert_eq!(number(line), Ok(2 * value), "{once}"),
            Err(_) => assert_eq!(line, once),
        }
    }
}

#[test]
fn a_sum_stays_at_the_largest_value_of_its_field() {
    let raw = edited_raw(|file| {
        for context in &mut file.profiles[0].contexts {
            context.alloc_count = u32::MAX - 1;
        }
    });
    let text = show(&merged(&[&raw, &raw]), &[]).unwrap();
    assert_eq!(text.matches("AllocCount:      4294967295").count(), 9);
}

#[test]
fn a_schema_may_have_any_order() {
    let reversed = edited_index(|arrays| {
        arrays.schema.reverse();
        for allocation in records(arrays).flat_map(|record| &mut record.allocations) {
            allocation.values.reverse();
        }
    });
    assert_eq!(show(&reversed, &[]).unwrap(), reference());
}

#[test]
fn without_a_binary_the_addresses_are_shown() {
    let text = show(&sample(RAW), &[]).unwrap();
    let file = RawHeapFile::from_bytes(&sample(RAW)).unwrap();
    for stack in &file.profiles[0].stacks {
        let line = |address| format!("      -\n        Address: {address:#X}\n");
        let lines: String = stack.addresses.iter().map(line).collect();
        assert!(text.contains(&format!("Callstack:\n{lines}      MemInfoBlock:")));
    }
}

#[test]
fn a_movable_program_is_found_without_a_build_id() {
    let old = edited_raw(|file| {
        let profile = &mut file.profiles[0];
        profile.version = 2;
        for segment in &mut profile.segments {
            (segment.offset, segment.build_id_size) = (0, 0);
        }
        for context in &mut profile.contexts {
            context.histogram = Default::default();
        }
    });
    assert_eq!(show(&merged(&[&old]), &[]).unwrap(), reference());
}

#[test]
fn references_that_lead_nowhere_are_errors() {
    let lost_stack = edited_raw(|file| drop(file.profiles[0].stacks.pop()));
    let other_stack = edited_raw(|file| {
        file.profiles.push(file.profiles[0].clone());
        file.profiles[1].stacks[0].addresses.push(1);
    });
    for (bytes, message) in [
        (lost_stack, "no call stack has the ID"),
        (other_stack, "`profiles[1].stacks[0]` at offset 3304"),
        (
            edited_index(|arrays| arrays.frames.truncate(3)),
            "leads out",
        ),
        (edited_index(|arrays| arrays.stacks.fill(-1)), "leads out"),
        (
            edited_index(|arrays| arrays.records.slots.reverse()),
            "misplaced",
        ),
    ] {
        let error = show(&bytes, &program()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Corrupt);
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn a_small_file_cannot_stand_for_endless_frames() {
    let bytes = edited_index(|arrays| {
        let start = arrays.stacks.len() as u32;
        arrays.stacks.push(2000);
        arrays.stacks.extend([0; 2000]);
        let record = records(arrays)
            .find(|record| !record.calls.is_empty())
            .unwrap();
        record.calls[0].stack.by = bytespec_formats::profdata::StackRefBy::Index(start);
        record.calls = vec![record.calls[0].clone(); 2000];
    });
    assert_eq!(show(&bytes, &[]).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn damage_never_panics() {
    let binaries = program();
    for name in [RAW, INDEXED] {
        let good = sample(name);
        for at in (0..good.len()).step_by(3) {
            assert!(show(&good[..at], &binaries).is_err(), "{name} cut at {at}");
            let mut bytes = good.clone();
            bytes[at] ^= 0x81;
            if let Ok(text) = show(&bytes, &binaries) {
                assert!(text.starts_with("---\n"));
            }
        }
    }
}

#[test]
fn nothing_is_left_out_silently() {
    let (profile, warnings) = merge(&[(3, &sample(INDEXED))]);
    assert_eq!(warnings, [WarningKind::HeapNotWeighted]);
    let error = profile.into_indexed(IndexVersion::new(7).unwrap());
    assert_eq!(error.unwrap_err().kind(), ErrorKind::WouldLoseData);
    let outcome = scratch().ours("merge --text indexed");
    outcome.says(0, &["leaves out the heap profile"]);
}

#[test]
fn the_command_names_the_flag_that_is_missing() {
    let scratch = scratch();
    scratch.write("counts", "main\n7\n1\n40\n");
    let outcome = scratch.ours("merge raw -o out");
    outcome.says(1, &["--profiled-binary", "e74d73657727c92a"]);
    scratch.ours("show raw").says(1, &["--memory"]);
    let outcome = scratch.ours("show --memory counts");
    outcome.says(1, &["no heap profile"]);
    let outcome = scratch.ours("show --memory raw --profiled-binary counts");
    outcome.says(1, &["counts: it is not an ELF file"]);
    scratch
        .ours("merge -profiled-binary=program raw -o out")
        .ok();
    assert_eq!(scratch.ours("show -memory out").ok(), reference());
}
