use bytespec_sampleprof::{ErrorKind, Format, Name, SampleProfile, WriteOptions};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{CONTEXTS, INLINED, PROBES, VTABLES, read, text_of};

/// Each sample in each layout that can hold it.
fn files() -> Vec<(SampleProfile, Vec<u8>)> {
    let plain = read(INLINED).to_bytes(&WriteOptions::new(Format::Binary));
    let mut files = vec![(read(INLINED), plain.unwrap())];
    for text in [INLINED, PROBES, CONTEXTS, VTABLES, ""] {
        for choices in 0..8 {
            let (mut profile, mut options) = (read(text), WriteOptions::default());
            profile.symbols.insert(Name::new(b"caf\xe9"));
            options.vtables = text == VTABLES;
            options.compress = choices & 1 != 0;
            options.split = choices & 2 != 0 && text != CONTEXTS;
            options.md5_names = choices & 4 != 0;
            let bytes = profile.to_bytes(&options).unwrap();
            if options.md5_names {
                profile.hash_names();
            }
            files.push((profile, bytes));
        }
    }
    files
}

#[test]
fn each_layout_reads_back() {
    for (profile, bytes) in files() {
        assert_eq!(SampleProfile::read(&bytes).unwrap(), profile);
    }
}

#[test]
fn an_extensible_file_that_is_cut_short_is_truncated() {
    let bytes = read(PROBES).to_bytes(&WriteOptions::default()).unwrap();
    for size in 8..bytes.len() {
        let error = SampleProfile::read(&bytes[..size]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Truncated, "{size}: {error}");
    }
}

#[test]
fn other_formats_are_unsupported() {
    let mut compact = read(INLINED).to_bytes(&WriteOptions::default()).unwrap();
    let mut newer = compact.clone();
    (compact[0], newer[9]) = (0x82, 104);
    for bytes in [&compact[..], &newer, b"adcg*704\0\0\0\0"] {
        assert_eq!(
            SampleProfile::read(bytes).unwrap_err().kind(),
            ErrorKind::Unsupported
        );
    }
}

#[test]
fn what_a_form_cannot_hold_is_refused() {
    for (text, format) in [
        (CONTEXTS, Format::Binary),
        (PROBES, Format::Binary),
        ("f:1:1\n 65536: 1\n", Format::Text),
        ("f:1:1\n 65536: 1\n", Format::Extensible),
        ("f:1:1\n 1: 1 a\0b:1\n", Format::Extensible),
    ] {
        let error = read(text).to_bytes(&WriteOptions::new(format)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::WouldLoseData, "{error}");
    }
}

#[test]
fn a_changed_file_is_refused_or_can_be_written_again() {
    let mut files: Vec<_> = files().into_iter().map(|(_, bytes)| bytes).collect();
    files.extend([INLINED, PROBES, CONTEXTS].map(|text| text_of(&read(text)).into_bytes()));
    let config = ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(mut bytes in prop::sample::select(files), at: prop::sample::Index, byte: u8)| {
        *at.get_mut(&mut bytes) = byte;
        if let Ok(profile) = SampleProfile::read(&bytes) {
            match profile.to_bytes(&WriteOptions::default()) {
                Ok(written) => {
                    let again = SampleProfile::read(&written).unwrap();
                    prop_assert_eq!(again.summary().total, profile.summary().total);
                }
                Err(error) => prop_assert_eq!(error.kind(), ErrorKind::WouldLoseData),
            }
        }
    });
}
