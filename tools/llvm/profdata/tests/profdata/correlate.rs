//! Profiles whose records are in an ELF file.

use bytespec_profdata::{Binary, Correlation, ErrorKind, Profile};

use crate::{sample, text_of};

fn binary(kind: &str, correlation: Correlation) -> Binary {
    Binary::from_elf(
        &sample(&format!("v10-be32-ir-{kind}-minirt.elf")),
        correlation,
    )
    .unwrap()
}

fn counters(kind: &str) -> Vec<u8> {
    sample(&format!("v10-be32-ir-{kind}-minirt.proflite"))
}

/// LLVM swaps these records once too often, and finds 33554432 counters where there are 2.
#[test]
fn big_endian_records_are_swapped_exactly_once() {
    let profile = Profile::read(
        &counters("binary"),
        &[binary("binary", Correlation::Sections)],
    );
    assert_eq!(
        text_of(&profile.unwrap()).as_bytes(),
        sample("v10-be32-ir-binary-minirt.proftext")
    );
}

#[test]
fn the_build_id_picks_among_binaries() {
    let binaries = [
        binary("binary", Correlation::Sections),
        binary("debuginfo", Correlation::DebugInfo),
    ];
    let profile = Profile::read(&counters("debuginfo"), &binaries).unwrap();
    assert_eq!(
        text_of(&profile).as_bytes(),
        sample("v10-be32-ir-binary-minirt.proftext")
    );
}

#[test]
fn a_missing_or_different_binary_is_an_error() {
    let message = |kind, binaries: &[Binary]| {
        Profile::read(&counters(kind), binaries)
            .unwrap_err()
            .to_string()
    };
    assert!(message("binary", &[]).contains("--binary-file"));
    assert!(message("debuginfo", &[]).contains("--debug-info"));
    assert!(
        message("debuginfo", &[binary("binary", Correlation::Sections)])
            .contains("build ID differs")
    );
}

#[test]
fn the_wrong_kind_of_correlation_is_an_error() {
    for (kind, correlation) in [
        ("binary", Correlation::DebugInfo),
        ("debuginfo", Correlation::Sections),
    ] {
        let elf = sample(&format!("v10-be32-ir-{kind}-minirt.elf"));
        assert_eq!(
            Binary::from_elf(&elf, correlation).unwrap_err().kind(),
            ErrorKind::Correlation
        );
    }
}

#[test]
fn a_damaged_binary_is_refused_or_gives_at_most_its_functions() {
    for (kind, correlation) in [
        ("binary", Correlation::Sections),
        ("debuginfo", Correlation::DebugInfo),
    ] {
        let (elf, counters) = (
            sample(&format!("v10-be32-ir-{kind}-minirt.elf")),
            counters(kind),
        );
        for index in 0..elf.len() {
            let mut damaged = elf.clone();
            damaged[index] ^= 0x83;
            let binary = Binary::from_elf(&damaged, correlation);
            if let Ok(profile) = binary.and_then(|binary| Profile::read(&counters, &[binary])) {
                assert!((1..=4).contains(&profile.functions.len()));
            }
        }
    }
}
