//! How records are added.

use std::num::NonZeroU64;

use bytespec_profdata::WarningKind::{self, *};
use bytespec_profdata::{ErrorKind, MAX_COUNT, MergeOptions, Merger, ValueKind};

use crate::{lines, merge, sample, text_of, words};

#[track_caller]
fn check(inputs: &[(u64, &str)], expected: &str, expected_warnings: &[WarningKind]) {
    let files: Vec<Vec<u8>> = inputs.iter().map(|(_, words)| lines(words)).collect();
    let inputs = inputs
        .iter()
        .zip(&files)
        .map(|(&(weight, _), file)| (weight, &file[..]));
    let (profile, warnings) = merge(&inputs.collect::<Vec<_>>());
    assert_eq!(words(&text_of(&profile)), expected);
    assert_eq!(warnings, expected_warnings);
}

#[test]
fn counters_add_by_name_and_hash() {
    check(
        &[(3, "f 9 2 1 2 g 1 1 5"), (1, "f 9 2 10 20 f 8 1 7")],
        "f 8 1 7 f 9 2 13 26 g 1 1 15",
        &[],
    );
}

#[test]
fn counters_saturate_below_the_markers() {
    let expected = format!("f 1 2 {MAX_COUNT} 2");
    check(
        &[(1, &format!("f 1 2 {MAX_COUNT} 1")), (1, "f 1 2 1 1")],
        &expected,
        &[Overflow],
    );
    check(
        &[(1, &format!("f 1 2 {} 1", MAX_COUNT - 1)), (1, "f 1 2 1 1")],
        &expected,
        &[],
    );
    check(
        &[(u64::MAX, "f 1 2 2 0"), (1, "f 1 2 0 2")],
        &expected,
        &[Overflow],
    );
}

#[test]
fn markers_are_not_added() {
    let [hot, warm] = [u64::MAX, u64::MAX - 1].map(|marker| format!("f 1 2 {marker} 0"));
    check(&[(2, &warm), (1, &warm)], &warm, &[]);
    check(&[(1, &warm), (1, &hot)], &hot, &[]);
    check(
        &[(1, "f 1 2 1 1"), (1, &hot)],
        "f 1 2 1 1",
        &[CounterMismatch],
    );
}

#[test]
fn the_first_record_wins_a_mismatch() {
    check(
        &[(1, "f 1 1 5"), (1, "f 1 2 1 1")],
        "f 1 1 5",
        &[CounterMismatch],
    );
    check(
        &[(1, "f 1 1 5 $1 1"), (1, "f 1 1 5 $2 2 2")],
        "f 1 1 10 $1 0x1",
        &[BitmapMismatch],
    );
    check(
        &[(1, "f 1 1 5 1 1 1 1 8:1"), (1, "f 1 1 5 1 1 2 1 8:1 0")],
        "f 1 1 10 1 1 1 1 8:1",
        &[SiteMismatch],
    );
}

#[test]
fn bitmaps_ignore_weights() {
    check(
        &[(3, "f 1 1 1 $2 1 0"), (5, "f 1 1 1 $2 5 128")],
        "f 1 1 8 $2 0x5 0x80",
        &[],
    );
}

#[test]
fn values_are_weighted_and_ranked() {
    let tied = "f 1 1 1 1 1 1 3 9:2 4:2 7:3";
    check(&[(1, tied)], "f 1 1 1 1 1 1 3 7:3 9:2 4:2", &[]);
    check(
        &[(1, tied), (1, "f 1 1 1 1 1 1 0")],
        "f 1 1 2 1 1 1 3 7:3 4:2 9:2",
        &[],
    );
    check(
        &[(1, tied), (5, "f 1 1 1 1 1 1 2 4:1 1:2")],
        "f 1 1 6 1 1 1 4 1:10 4:7 7:3 9:2",
        &[],
    );
}

#[test]
fn repeated_values_pair_off() {
    check(
        &[
            (1, "f 1 1 1 1 1 1 2 0:1 0:5"),
            (1, "f 1 1 1 1 1 1 3 0:10 0:20 0:3"),
        ],
        "f 1 1 2 1 1 1 3 0:21 0:15 0:3",
        &[],
    );
}

#[test]
fn a_site_keeps_its_255_largest_counts() {
    let values: String = (1..=300).map(|value| format!(" {value}:{value}")).collect();
    let (profile, _) = merge(&[(1, &lines(&format!("f 1 1 1 1 1 1 300{values}")))]);
    let kept = profile.functions[0].sites(ValueKind::MemorySize)[0].iter();
    assert!(kept.map(|seen| seen.count).eq((46..=300).rev()));
}

#[test]
fn levels_mix_with_a_warning_unless_one_is_declared() {
    check(
        &[(1, "f 1 1 1"), (1, ":ir :entry_first g 1 1 1")],
        ":ir :entry_first f 1 1 1 g 1 1 1",
        &[MixedLevels],
    );

    let mut merger = Merger::new(MergeOptions::default());
    merger
        .add_bytes(&lines(":fe f 1 1 1"), NonZeroU64::MIN)
        .unwrap();
    let error = merger
        .add_bytes(&lines(":ir g 1 1 1"), NonZeroU64::MIN)
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Incompatible);
    assert_eq!(words(&text_of(&merger.finish())), "f 1 1 1");
}

#[test]
fn sparse_keeps_all_records_of_a_name_that_ran() {
    let (mut profile, _) = merge(&[(1, &lines("a 1 1 0 b 1 1 0 b 2 1 4 c 1 1 0 $1 2"))]);
    profile.drop_unused_functions();
    assert_eq!(words(&text_of(&profile)), "b 1 1 0 b 2 1 4 c 1 1 0 $1 0x2");
}

#[test]
fn traces_are_sampled_from_the_whole_stream() {
    let run = sample("v10-le64-ir-temporal-blockcov.profraw");
    let inputs: Vec<(u64, &[u8])> = (1..=400).map(|weight| (weight, &run[..])).collect();
    let traces = merge(&inputs).0.traces;
    assert_eq!((traces.sample.len(), traces.seen), (100, 400));
    let late = traces
        .sample
        .iter()
        .filter(|trace| trace.weight > 200)
        .count();
    assert!(
        (35..=65).contains(&late),
        "{late} of 100 are from the second half"
    );
}

#[test]
fn counters_that_were_placed_otherwise_mix_with_a_warning() {
    check(
        &[(1, ":ir f 1 1 1"), (1, ":ir :entry_first g 1 1 1")],
        ":ir :entry_first f 1 1 1 g 1 1 1",
        &[MixedPlacement],
    );
}

#[test]
fn an_input_with_no_functions_does_not_change_how_the_others_are_read() {
    for empty in [":ir", ":csir :entry_first", ":single_byte_coverage"] {
        check(&[(1, empty), (1, "f 1 1 1"), (1, empty)], "f 1 1 1", &[]);
    }
}

#[test]
fn one_byte_coverage_does_not_mix_with_counts_even_in_one_file() {
    let coverage = sample("v10-le64-ir-temporal-blockcov.profraw");
    let counts = sample("v10-le64-ir-values.profraw");
    let both = [&counts[..], &coverage].concat();
    for [first, second] in [[&coverage[..], &counts], [&counts, &coverage], [b"", &both]] {
        let mut merger = Merger::new(MergeOptions::default());
        merger.add_bytes(first, NonZeroU64::MIN).unwrap();
        let error = merger.add_bytes(second, NonZeroU64::MIN).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Incompatible);
        assert_eq!(text_of(&merger.finish()), text_of(&merge(&[(1, first)]).0));
    }
}

#[test]
fn levels_that_mix_in_one_file_are_reported() {
    let both = [
        sample("v10-le64-fe-basic.profraw"),
        sample("v10-le64-ir-values.profraw"),
    ]
    .concat();
    assert_eq!(merge(&[(1, &both)]).1, [MixedLevels]);
}
