//! Raw profiles in other versions and byte orders.

use bytespec::prelude::*;
use bytespec_formats::profraw::{RawFile, RawProfileCounters};
use bytespec_profdata::{ByteOrder, ConvertOptions, ErrorKind, Format, Profile, convert};

use crate::{merged_text, sample};

fn options(version: u32, order: ByteOrder) -> ConvertOptions {
    let mut options = ConvertOptions::default();
    (options.version, options.endian) = (Some(version), Some(order));
    options
}

#[test]
fn each_version_holds_a_profile_or_says_what_it_would_lose() {
    let features = [
        ("v10-le64-ir-values", 7, "binary IDs"),
        ("v8-le32-ir-values", 7, "binary IDs"),
        ("v7-le64-ir-concat-id20", 7, "binary IDs"),
        (
            "v10-le64-ir-temporal-blockcov",
            8,
            "one-byte counters and temporal timestamps",
        ),
        ("v10-le64-fe-mcdc", 9, "MC/DC bitmaps"),
        ("v10-le64-ir-vtables", 10, "vtable profiles"),
    ];
    for (name, since, feature) in features {
        let original = sample(&format!("{name}.profraw"));
        for version in [5, 7, 8, 9, 10, 11] {
            for order in [ByteOrder::Little, ByteOrder::Big] {
                match convert(&original, &options(version, order)) {
                    Ok(converted) => {
                        assert!(version >= since);
                        assert_eq!(converted[0] == 0xff, order == ByteOrder::Big);
                        assert_eq!(
                            Profile::read(&converted, &[]).unwrap().sources,
                            [Format::Raw(version)].into()
                        );
                        assert_eq!(merged_text(&converted), merged_text(&original));
                    }
                    Err(error) => assert!(
                        version < since && error.to_string().contains(feature),
                        "{error}"
                    ),
                }
            }
        }
    }
}

#[test]
fn swapping_twice_gives_the_same_bytes() {
    let original = sample("v10-le64-ir-temporal-blockcov.profraw");
    let swapped = convert(&original, &options(10, ByteOrder::Big)).unwrap();
    assert_eq!(
        convert(&swapped, &options(10, ByteOrder::Little)).unwrap(),
        original
    );
}

#[test]
fn version_5_is_reached_by_dropping_the_ids() {
    let original = sample("v10-le64-ir-values.profraw");
    let mut options = options(5, ByteOrder::Little);
    options.drop_binary_ids = true;
    assert_eq!(
        merged_text(&convert(&original, &options).unwrap()),
        merged_text(&original)
    );
}

#[test]
fn what_cannot_be_converted_is_refused() {
    let kind = |name, version| {
        convert(&sample(name), &options(version, ByteOrder::Big))
            .unwrap_err()
            .kind()
    };
    assert_eq!(
        kind("v10-be32-ir-binary-minirt.proflite", 9),
        ErrorKind::WouldLoseData
    );
    assert_eq!(
        kind("i13-llvm22-ir-vtables.profdata", 9),
        ErrorKind::Unsupported
    );
    assert_eq!(
        kind("v10-le64-ir-values.profraw", 12),
        ErrorKind::Unsupported
    );
}

#[test]
fn counters_in_a_timestamp_cannot_change_their_byte_order() {
    let mut file = RawFile::from_bytes(&sample("v10-le64-ir-temporal-blockcov.profraw")).unwrap();
    file.profiles[0].records[0].num_counters += 8;
    let error = convert(&file.to_bytes().unwrap(), &options(10, ByteOrder::Big)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WouldLoseData);
}

#[test]
fn unaligned_counters_keep_their_values_in_another_byte_order() {
    let original = sample("v10-le64-fe-basic.profraw");
    let mut file = RawFile::from_bytes(&original).unwrap();
    let profile = &mut file.profiles[0];
    let RawProfileCounters::Words(words) = &mut profile.counters else {
        panic!("the sample has one-byte counters");
    };
    // As on Windows, they start 7 bytes into their section.
    let padded = [&[0], &words[..], &[0]].concat();
    *words = padded
        .windows(2)
        .map(|pair| pair[0] >> 8 | pair[1] << 56)
        .collect();
    profile.counters_delta = profile.counters_delta.wrapping_sub(7);
    let big = options(10, ByteOrder::Big);
    let converted = convert(&file.to_bytes().unwrap(), &big).unwrap();
    assert_eq!(merged_text(&converted), merged_text(&original));

    file.profiles[0].records[0].counter_ptr += 1;
    let error = convert(&file.to_bytes().unwrap(), &big).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WouldLoseData);
}
