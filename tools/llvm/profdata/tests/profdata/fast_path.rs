//! Merging raw bytes gives what decoding each file and adding its records one by one gives.

use std::num::{NonZeroU64, NonZeroUsize};

use bytespec::prelude::*;
use bytespec_formats::profraw::{
    DataRecord, NameChunk, NameChunkText, RawMagic, RawProfile, RawProfileCounters, ValueBlock,
    ValueCount, ValueKind, ValueRecord,
};
use bytespec_profdata::{
    ByteOrder, ConvertOptions, IndexVersion, Input, MAX_COUNT, MergeOptions, Merger, Name, Profile,
    Warning, WarningKind, convert,
};
use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::common::Scratch;
use crate::{merge, text_of};

const STRIDE: u64 = 64;

/// Writes one run of a program. Programs share a few names and hashes, so that they often collide. Every
/// fourth has one-byte counters.
fn run_of(program: u64, is_regular: bool, rng: &mut Rng) -> Vec<u8> {
    let mut layout = Rng::with_seed(program);
    let (has_byte_counters, has_addresses) = (program.is_multiple_of(4), layout.bool());
    let counter_size = if has_byte_counters { 1 } else { 8 };
    let load_address = if has_addresses {
        rng.u64(1..4) << 20
    } else {
        0
    };

    let mut profile = RawProfile::default();
    profile.magic = RawMagic::Pointers64;
    profile.format = profile
        .format
        .with_version(10)
        .unwrap()
        .with_byte_counters(has_byte_counters);
    profile.bitmaps_delta = load_address;
    let (mut names, mut counters) = (Vec::new(), 0);
    for index in 0..layout.u64(1..8) {
        let id = layout.u64(..8);
        let mut shape = Rng::with_seed(if is_regular || layout.bool() {
            id
        } else {
            layout.u64(..)
        });
        let name = Name::new(format!("f{}", id / 2));
        names.push(name.as_bytes().to_vec());

        let mut record = DataRecord::default();
        (record.name_md5, record.hash) = (name.md5(), id % 2);
        record.function_ptr = if has_addresses { load_address + id } else { 0 };
        counters += u64::from(layout.u8(..5) == 0);
        record.counter_ptr = (counters * counter_size).wrapping_sub(index * STRIDE);
        record.num_counters = shape.u32(1..12);
        counters += u64::from(record.num_counters);
        record.num_bitmap_bytes = shape.u32(..3);
        record.bitmap_ptr =
            (load_address + profile.bitmaps.len() as u64).wrapping_sub(index * STRIDE);
        profile
            .bitmaps
            .extend((0..record.num_bitmap_bytes).map(|_| 1 << rng.u8(..8)));
        record.size_sites = shape.u16(..3);
        record.call_sites = if is_regular { 0 } else { shape.u16(..2) };
        profile
            .values
            .extend(values(&record, load_address, is_regular, rng));
        profile.records.push(record);
    }
    profile.counters = match has_byte_counters {
        true => RawProfileCounters::Bytes((0..counters).map(|_| rng.u8(..2) * 0xff).collect()),
        false => RawProfileCounters::Words((0..counters).map(|_| count(rng)).collect()),
    };
    let mut chunk = NameChunk::default();
    chunk.text = NameChunkText::Plain(names.join(&1));
    profile.names.push(chunk);

    let mut options = ConvertOptions::default();
    options.version = Some(layout.u32(9..=11));
    options.endian = Some(ByteOrder::big_if(layout.bool()));
    convert(&profile.to_bytes().unwrap(), &options).unwrap()
}

fn values(
    record: &DataRecord,
    load_address: u64,
    is_regular: bool,
    rng: &mut Rng,
) -> Option<ValueBlock> {
    let mut block = ValueBlock::default();
    let kinds = [
        (ValueKind::CallTarget, record.call_sites, load_address),
        (ValueKind::MemorySize, record.size_sites, 0),
    ];
    for (kind, sites, base) in kinds.into_iter().filter(|&(_, sites, _)| sites > 0) {
        let mut part = ValueRecord::default();
        part.kind = kind;
        part.site_sizes = (0..sites).map(|_| rng.u8(..3)).collect();
        for place in part.site_sizes.iter().flat_map(|&size| 0..u64::from(size)) {
            let mut seen = ValueCount::default();
            seen.value = base
                + if is_regular {
                    place * 2 + rng.u64(..2)
                } else {
                    rng.u64(..8)
                };
            seen.count = count(rng);
            part.values.push(seen);
        }
        block.kinds.push(part);
    }
    (!block.kinds.is_empty()).then_some(block)
}

fn count(rng: &mut Rng) -> u64 {
    match rng.u8(..40) {
        0 => MAX_COUNT - rng.u64(..3),
        1 => 1 << 63,
        _ => rng.u64(..4),
    }
}

/// Weighted files, some of which hold several profiles.
fn files(seed: u64, is_regular: bool) -> Vec<(NonZeroU64, Vec<u8>)> {
    let mut rng = Rng::with_seed(seed);
    let programs = [(); 3].map(|()| rng.u64(..) << 2 | seed & 3);
    let mut file = || {
        let runs =
            (0..rng.u8(1..3)).map(|_| run_of(rng.choice(programs).unwrap(), is_regular, &mut rng));
        let bytes = runs.flatten().collect();
        (
            NonZeroU64::new(rng.choice([1, 1, 1, 3, 1 << 62]).unwrap()).unwrap(),
            bytes,
        )
    };
    (0..8).map(|_| file()).collect()
}

fn tally(warnings: &[Warning]) -> Vec<(WarningKind, usize)> {
    warnings
        .iter()
        .map(|warning| (warning.kind, warning.times))
        .collect()
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn the_fast_path_equals_the_general_one(seed: u64) {
        let [mut fast, mut general] = [(); 2].map(|()| Merger::new(MergeOptions::default()));
        for (weight, bytes) in files(seed, false) {
            let expected = general.add(Profile::read(&bytes, &[]).unwrap(), weight).unwrap();
            prop_assert_eq!(tally(&fast.add_bytes(&bytes, weight).unwrap()), tally(&expected));
        }
        prop_assert_eq!(fast.finish(), general.finish());
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn any_number_of_threads_gives_the_same_result_and_warnings(seed: u64) {
        let scratch = Scratch::new();
        let mut inputs = Vec::new();
        for (index, (weight, bytes)) in files(seed, false).into_iter().enumerate() {
            let end = if index == 2 { 200 } else { bytes.len() };
            scratch.write(index.to_string(), &bytes[..end]);
            inputs.push(Input { path: scratch.path(index.to_string()), weight });
        }
        let [one, five] = [1, 5].map(|threads| {
            let (mut merger, mut outcomes) = (Merger::new(MergeOptions::default()), Vec::new());
            merger.add_files(&inputs, NonZeroUsize::new(threads).unwrap(), |_, outcome| outcomes.push(outcome));
            (merger.finish(), outcomes)
        });
        prop_assert_eq!(one, five);
    }

    #[test]
    fn merging_in_shards_gives_the_same_counts(seed: u64, cut in 1..8_usize) {
        let files = files(seed, true);
        let inputs: Vec<(u64, &[u8])> = files.iter().map(|(weight, bytes)| (weight.get(), &bytes[..])).collect();
        let [left, right] = [&inputs[..cut], &inputs[cut..]]
            .map(|shard| merge(shard).0.into_indexed(IndexVersion::new(13).unwrap()).unwrap());
        prop_assert_eq!(text_of(&merge(&[(1, &left), (1, &right)]).0), text_of(&merge(&inputs).0));
    }
}

#[test]
fn forgotten_layouts_are_found_again() {
    let runs: Vec<Vec<u8>> = (0..300)
        .map(|program| run_of(program << 2 | 1, true, &mut Rng::with_seed(0)))
        .collect();
    let twice: Vec<(u64, &[u8])> = runs.iter().chain(&runs).map(|run| (1, &run[..])).collect();
    let doubled: Vec<(u64, &[u8])> = runs.iter().map(|run| (2, &run[..])).collect();
    assert_eq!(merge(&twice).0, merge(&doubled).0);
}
