use bytespec::prelude::*;
use bytespec_formats::elf::ElfView;
use bytespec_perf_script::{Binary, Counters, Options, ProfileError, sample_profile};
use bytespec_sampleprof::{Format, WriteOptions};

use crate::{MAPPING, RECURSIVE_SAMPLE, WALK_PROBES, walk, walk_with_probes};

pub(crate) fn text(trace: &str, binary: &Binary) -> Result<String, ProfileError> {
    let trace = format!("{MAPPING}{trace}");
    let (counters, _) = Counters::collect(trace.as_bytes(), binary, Options::default())?;
    let bytes = sample_profile(&counters, binary)?.to_bytes(&WriteOptions::new(Format::Text));
    Ok(String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned())
}

#[test]
fn lines_count_their_hottest_instruction_and_totals_their_bytes() {
    assert_eq!(
        text(RECURSIVE_SAMPLE, &walk()).unwrap(),
        "down:35:1\n 0: 1\n 1: 1\n 2: 1\n 3: 1 down:1\n 4: 0\n 6: 0\n 2: twice:14\n  1: 1\n  2: 0\n  3: 1 leaf:1\n\
         leaf:28:1\n 0: 1\n 1: 1\n 2: 1\n 3: 0\n 65531: 1\n"
    );
}

#[test]
fn probes_count_all_their_copies() {
    assert_eq!(
        text(RECURSIVE_SAMPLE, &walk_with_probes()).unwrap(),
        "leaf:5:1\n 1: 1\n 2: 2\n 3: 0\n 4: 1\n 5: 1\n 6: 0\n 7: 0\n 9: 0\n !CFGChecksum: 175494392121\n\
         down:2:1\n 1: 1\n 2: 1\n 4: 0\n 6: 0\n !CFGChecksum: 563020634193133\n"
    );
}

#[test]
fn a_count_stops_at_the_largest() {
    let trace = format!("{}\n{RECURSIVE_SAMPLE}", u64::MAX).repeat(2);
    for binary in [walk(), walk_with_probes()] {
        let largest = format!("leaf:{0}:{0}\n", u64::MAX);
        assert!(text(&trace, &binary).unwrap().contains(&largest));
    }
}

#[test]
fn a_damaged_section_of_probes_is_named() {
    for name in [".pseudo_probe", ".pseudo_probe_desc"] {
        let elf = ElfView::from_bytes(WALK_PROBES).unwrap();
        let start = elf.section(name).unwrap().unwrap().offset() as usize;
        let mut bytes = WALK_PROBES.to_vec();
        bytes[start..start + 40].fill(0xff);
        let error = text(
            RECURSIVE_SAMPLE,
            &Binary::from_bytes("walk", &bytes).unwrap(),
        )
        .unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("its section `{name}` is damaged")
        );
    }
}
