use std::io::BufReader;

use bytespec_perf_script::{Branch, Reader, TraceError};

use crate::{MAPPING, SAMPLE, SAMPLE_JSON, dropping_external_tops, read, read_with, walk};

#[test]
fn a_skipped_call_stack_does_not_leave_its_branch_line_behind() {
    let skipped = "\tffffffff\n\t5017d2\n\t501824\n 0x5017e4/0x5017eb/P/-/-/0\n";
    let trace = format!("{MAPPING}9\n{skipped}{SAMPLE}");
    for binary in [None, Some(&walk())] {
        let (samples, report) = read_with(&trace, binary, dropping_external_tops());
        assert_eq!(samples, [SAMPLE_JSON]);
        assert_eq!(
            report.to_string(),
            "dropped 1 of 2 samples:\n  external top frame: 1 (first at line 2)\n"
        );
    }
    assert_eq!(read(&trace).0.len(), 2);
}

#[test]
fn the_program_is_the_first_file_that_a_process_executes() {
    let trace = format!(
        "PERF_RECORD_MMAP -1/0: [0xffffffff81000000(0x13fbb20) @ 0xffffffff81000000]: x [kernel]\n\
         PERF_RECORD_MMAP2 7/7: [0x900000(0x1000) @ 0 08:01 1 0]: rw-p /data\n\
         {MAPPING}\
         walk 7 12.5: PERF_RECORD_MMAP2 7/7: [0x700000(0x1000) @ 0 <ab12>]: r-xp /lib/libc.so.6\n\
         \t700010\n 0x1/0x2\n\t502000\n 0x1/0x2\n\tffffffff81000010\n 0x1/0x2\n{SAMPLE}"
    );
    let (samples, report) = read_with(&trace, None, dropping_external_tops());
    assert_eq!(samples, [SAMPLE_JSON]);
    assert_eq!(report.other_lines.count, 0);
}

#[test]
fn only_indentation_tells_a_frame_from_a_count() {
    assert_eq!(
        read("400634\n\t400634\n 0x1/0x2\n").0,
        [r#"{"count":400634,"stack":["0x400634"],"branches":[["0x1","0x2"]]}"#]
    );
}

#[test]
fn every_spelling_of_a_hybrid_sample_is_the_same_sample() {
    for trace in [
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace('\n', " \n"),
        SAMPLE.replace('\t', "        "),
        SAMPLE.replace(' ', "\t"),
        SAMPLE.replace("/P/-/-/0", ""),
        SAMPLE.replace("/P/-/-/0", "/M/-/-/12/COND/-"),
        SAMPLE.replace("0x", "0ab1:0x").replace(" 50", " 0ab1:50"),
        SAMPLE.trim_end().to_owned(),
        format!("\u{feff}{SAMPLE}"),
        format!("\n\n1 \r\n{SAMPLE}\n\n"),
        format!(" 149754 \n{SAMPLE}"),
        format!("1149754 \n{SAMPLE}"),
        SAMPLE.lines().map(|line| format!(" 7 {line}\n")).collect(),
    ] {
        let (samples, report) = read(&trace);
        assert_eq!(samples, [SAMPLE_JSON], "{trace:?}");
        assert_eq!(report.to_string(), "", "{trace:?}");
    }
}

#[test]
fn every_line_break_gives_the_same_samples_and_line_numbers() {
    let hybrid = format!("{MAPPING}\n\n\t5017d2\n\n3\n{SAMPLE}\t5017d2\nnoise\n{SAMPLE}\t5017d2\n");
    let branch_only = " 0x1/0x2\n 0x3/0x4\n\n\nnoise\n 0x5/0x6\n";
    for (trace, kept) in [(&hybrid[..], 2), (branch_only, 3)] {
        let (expected, report) = read(trace);
        assert_eq!(expected.len(), kept);
        for line_break in ["\r", "\r\n", "\r\r\n"] {
            let saved = trace.replace('\n', line_break);
            for capacity in [1, 2, 3, 19, 1000] {
                let mut reader = Reader::new(BufReader::with_capacity(capacity, saved.as_bytes()));
                let mut json = Vec::new();
                while let Some(sample) = reader.next_sample().unwrap() {
                    sample.write_json(&mut json).unwrap();
                }
                let samples: Vec<&str> = str::from_utf8(&json).unwrap().lines().collect();
                assert_eq!(samples, expected, "{line_break:?} by {capacity}");
                assert_eq!(reader.report(), &report, "{line_break:?} by {capacity}");
            }
        }
    }
}

#[test]
fn a_branch_only_sample_may_have_a_pid_and_an_address() {
    for prefix in ["", " ", "    4006b7 ", " 77   4006b7 ", "77/78 4006b7 "] {
        assert_eq!(
            read(&format!("3\n{prefix}0x1/0x2/P  0x3/0x4/P\n")).0,
            [r#"{"count":3,"stack":[],"branches":[["0x1","0x2"],["0x3","0x4"]]}"#]
        );
    }
}

#[test]
fn an_address_without_branches_does_not_make_a_trace_hybrid() {
    let (samples, report) = read("  4006b7\n  4006b7 0x1/0x2\n  4006b7 0x1/0x2\n");
    assert_eq!(samples.len(), 2);
    assert!(report.to_string().contains("no branch records: 1"));
}

#[test]
fn noise_ends_a_stack_and_everything_skipped_is_reported() {
    let trace = format!(
        "; caf\u{e9}\n{SAMPLE}\t5017d2\n# here\n 0x1/0x2\n5\n\t5017d2\n\n{}",
        SAMPLE.replace(" \n", " 0xzz/0x1 0x3/0x4\n")
    );
    let (samples, report) = read(&trace);
    assert_eq!(samples, [SAMPLE_JSON; 2]);
    assert_eq!(
        report.to_string(),
        "dropped 3 of 5 samples:\n  \
           no branch records: 2 (first at line 5)\n  \
           no call stack: 1 (first at line 7)\n\
         branch lines ended by a malformed entry: 1 (first at line 13)\n\
         lines ignored as neither sample nor mapping: 2 (first at line 1)\n"
    );
}

#[test]
fn symbols_and_file_names_are_refused_with_the_command_to_use() {
    let plain = " 0x5017ca/0x5017c0/P/-/-/0 \n";
    let with_files = " 0x5017ca(/opt/my app/walk)/0x5017c0([unknown])/P/-/-/0 \n";
    for (names, branches) in [
        ("leaf", plain),
        ("add", plain),
        ("[unknown]", plain),
        ("operator()(int, int)+0x16", plain),
        ("(/opt/my app/walk)", with_files),
        ("leaf+0x16 (/opt/walk)", with_files),
    ] {
        for sample in [
            format!("\t          501834 {names}\n\t          5017c6 {names}\n{branches}"),
            format!("\t          501834 {names}\n{branches}"),
            format!("          501834 {names}{branches}"),
            format!("    7           501834 {names}{branches}"),
        ] {
            for trace in [sample.clone(), sample.replace('\n', "\r\n")] {
                let trace = format!("{MAPPING}\n{trace}");
                let error = Reader::new(trace.as_bytes()).next_sample().unwrap_err();
                assert!(
                    matches!(error, TraceError::ExtraFields(3)),
                    "{trace}: {error}"
                );
                assert!(
                    error
                        .to_string()
                        .contains("`perf script -F ip,brstack --show-mmap-events`")
                );
            }
        }
    }
}

#[test]
fn branches_after_perfs_default_fields_are_not_called_missing() {
    for fields in [
        "walk 7 [001] 12.345678: 1000 cycles:u: 501834 leaf+0x16 (/opt/walk)",
        "walk 501834",
    ] {
        let sample = format!("    {fields} 0x5017ca/0x5017c0/P/-/-/0\n");
        let trace = format!("{MAPPING}\n{sample}{sample}");
        let error = Reader::new(trace.as_bytes()).next_sample().unwrap_err();
        assert!(
            matches!(error, TraceError::ExtraFields(3)),
            "{fields}: {error}"
        );
    }
}

#[test]
fn a_banner_is_not_taken_for_a_symbol() {
    for banner in [
        "  a trace of walk\n",
        "  a trace of walk\n\n",
        "# from 0x1/0x2 on\n",
    ] {
        assert_eq!(
            read(&format!("{banner}{SAMPLE}")).0,
            [SAMPLE_JSON],
            "{banner}"
        );
    }
}

#[test]
fn an_address_over_64_bits_is_malformed() {
    let (samples, report) = read(" 0x00000000000000001/0x2 0x10000000000000003/0x4\n");
    assert_eq!(
        samples,
        [r#"{"count":1,"stack":[],"branches":[["0x1","0x2"]]}"#]
    );
    assert_eq!(report.malformed_lines.count, 1);
}

#[test]
fn an_endless_stack_is_dropped_and_an_endless_line_refused() {
    let (samples, report) = read(&format!("{}{SAMPLE}{SAMPLE}", "\t1\n".repeat(70_000)));
    assert_eq!(samples, [SAMPLE_JSON]);
    assert!(report.to_string().contains("too deep: 1"));

    let mut reader = Reader::new(BufReader::new(std::io::repeat(b'0')));
    assert!(matches!(
        reader.next_sample(),
        Err(TraceError::LineTooLong(1))
    ));
}

#[test]
fn what_was_printed_is_read_back_through_a_buffer_of_any_size() {
    let mut random = fastrand::Rng::with_seed(4);
    // Addresses that recur, and of which some start with the digits of others.
    let mut address = || (0xffff_ffff_8100_0000 + random.u64(..3)) >> (16 * random.u32(..4));
    let samples: Vec<(Vec<u64>, Vec<Branch>)> = (0..400)
        .map(|index| {
            let stack = (0..=index % 3).map(|_| address()).collect();
            let branches = (0..=index % 5).map(|_| Branch {
                from: address(),
                to: address(),
            });
            (stack, branches.collect())
        })
        .collect();
    let mut trace = String::new();
    for (index, (stack, branches)) in samples.iter().enumerate() {
        trace.extend(stack.iter().map(|frame| format!("\t{frame:16x}\n")));
        let flags = ["", "/P/-/-/0 ", "/M/-/-/123/COND/-"][index % 7 % 3];
        trace.extend(
            branches
                .iter()
                .map(|Branch { from, to }| format!(" {from:#x}/{to:#x}{flags}")),
        );
        trace.push_str(["\n", "\r\n\r\n"][index % 2]);
    }
    for capacity in [1, 17, 18, 100, 1 << 20] {
        let mut reader = Reader::new(BufReader::with_capacity(capacity, trace.as_bytes()));
        for (stack, branches) in &samples {
            let sample = reader.next_sample().unwrap().unwrap();
            assert_eq!((&sample.stack, &sample.branches), (stack, branches));
        }
        assert_eq!(reader.next_sample().unwrap(), None);
        assert_eq!(reader.report().to_string(), "");
    }
}
