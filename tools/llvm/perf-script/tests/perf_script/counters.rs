use bytespec_formats::elf::{Elf, Machine};
use bytespec_perf_script::{Binary, Counters, DropReason, Options};

use crate::{MAPPING, SAMPLE, WALK, read_with, walk};

fn counters(trace: &str) -> Counters {
    let collected = Counters::collect(trace.as_bytes(), &walk(), Options::default());
    collected.unwrap().0
}

#[test]
fn weights_add_up_in_ranges_and_branches() {
    assert_eq!(
        counters(&format!("{MAPPING}{SAMPLE}4\n{SAMPLE}")).to_string(),
        "1\n7b0-7ca:5\n2\n7ca->7c0:5\n82f->7b0:5\n"
    );
}

#[test]
fn a_count_stops_at_the_largest() {
    let counters = counters(&format!("{MAPPING}{SAMPLE}{}\n{SAMPLE}", u64::MAX));
    assert!(counters.ranges().eq([(0x17b0, 0x17ca, u64::MAX)]));
}

#[test]
fn the_plt_and_the_inside_of_an_instruction_are_external() {
    let counters = counters(" 0x19a0/0x17b0 0x17c1/0x17c0 0x17ca/0x19a0\n");
    assert!(
        counters
            .branches()
            .eq([(None, 0x17b0, 1), (None, 0x17c0, 1)])
    );
    assert!(counters.to_string().contains("fffffffffffff001->7b0:1\n"));
}

#[test]
fn a_range_runs_forwards_and_over_no_call_return_or_jump() {
    let is_range = |start: u64, end: u64| {
        let trace = format!(" {end:#x}/0x17c0 0x9000/0x9001 0x17ca/{start:#x}\n");
        counters(&trace).ranges().eq([(start, end, 1)])
    };
    assert!(is_range(0x17b0, 0x17e4) && is_range(0x17ee, 0x17ee));
    for (start, end) in [
        (0x17ca, 0x17c0),
        (0x17de, 0x17ee),
        (0x17eb, 0x17f8),
        (0x17fa, 0x180c),
    ] {
        assert!(!is_range(start, end), "{start:x}-{end:x}");
    }
}

#[test]
fn a_top_frame_in_a_prologue_or_epilogue_drops_the_sample() {
    let binary = walk();
    let dropped = |top: &u64| {
        let trace = format!("\t{top:x}\n 0x17ca/0x17c0\n");
        let (_, report) = read_with(&trace, Some(&binary), Options::default());
        report.dropped.contains_key(&DropReason::PrologueOrEpilogue)
    };
    let edges: Vec<u64> = (0x17b0..0x17f0).filter(dropped).collect();
    assert_eq!(edges, [0x17b0, 0x17b1, 0x17ed, 0x17ee]);
}

#[test]
fn each_process_has_its_own_base() {
    let other = MAPPING.replace("7/7", "8/8").replace("0x501", "0x601");
    let counters = counters(&format!(
        "{MAPPING}{other} 7 5017c6 0x5017ca/0x5017c0\n 8 6017c6 0x6017ca/0x6017c0\n \
         6017c6 0x6017ca/0x6017c0\n"
    ));
    assert!(counters.branches().eq([(Some(0x17ca), 0x17c0, 3)]));
}

#[test]
fn another_machine_is_refused_by_name() {
    use bytespec::prelude::*;

    let mut elf = Elf::from_bytes(WALK).unwrap();
    elf.machine = Machine::AArch64;
    let error = Binary::from_bytes("walk", &elf.to_bytes().unwrap()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "it is for AArch64, and only x86-64 is supported"
    );
}

#[test]
fn calls_from_very_many_external_places_are_one_branch() {
    let lines = (0..120_000).map(|place| format!(" {:#x}/0x17b0\n", 0x7000_0000 + place));
    let counters = counters(&lines.collect::<String>());
    assert!(counters.branches().eq([(None, 0x17b0, 120_000)]));
}
