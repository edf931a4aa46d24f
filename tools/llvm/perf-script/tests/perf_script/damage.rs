use bytespec_perf_script::{Binary, Contexts, Counters, Options};

use crate::{MAPPING, RECURSIVE_SAMPLE, SAMPLE, WALK, WALK_PROBES, profile, read, walk};

#[test]
fn a_cut_in_the_last_sample_invents_no_address_and_loses_nothing_else() {
    let branch_only = "  5017c6 0x5017ca/0x5017c0/P  0x50182f/0x5017b0/P\n";
    for sample in [SAMPLE, &SAMPLE.replace("/P/-/-/0", ""), branch_only] {
        let whole = read(sample).0.remove(0);
        // A cut between two entries leaves no trace.
        let shorter = whole.replace(r#",["0x50182f","0x5017b0"]"#, "");
        for length in sample.find('5').unwrap() + 1..sample.len() {
            let trace = format!("{sample}{}", &sample[..length]);
            let (samples, report) = read(&trace);
            assert_eq!(samples[0], whole);
            match samples.get(1) {
                Some(last) => assert!([&whole, &shorter].contains(&last), "{trace:?}"),
                None => assert_ne!(report.to_string(), "", "{trace:?}"),
            }
        }
    }
}

#[test]
fn a_stack_at_the_end_is_reported_as_cut_short() {
    for end in ["\t5017c6\n", "\t5017c6\n 0x50", "\t5017c6\n 0x5017ca/0x50"] {
        assert_eq!(
            read(&format!("{SAMPLE}{end}")).1.to_string(),
            "dropped 1 of 2 samples:\n  cut short by the end of the trace: 1 (first at line 4)\n"
        );
    }
}

#[test]
fn a_mutated_trace_keeps_the_samples_before_the_damage() {
    const ALPHABET: &[u8] = b"0123456789afx/: \t\r\n[]()@-\0\xff";
    let binary = walk();
    let intact = format!("{MAPPING}{SAMPLE}");
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let mut tail = format!("{MAPPING}2\n{SAMPLE}{SAMPLE}").into_bytes();
        for _ in 0..random.usize(1..8) {
            let at = random.usize(..tail.len());
            match random.u8(..3) {
                0 => drop(tail.remove(at)),
                1 => tail.insert(at, ALPHABET[random.usize(..ALPHABET.len())]),
                _ => tail[at] = ALPHABET[random.usize(..ALPHABET.len())],
            }
        }
        let trace = [intact.as_bytes(), &tail].concat();
        let (counters, _) = Counters::collect(&trace[..], &binary, Options::default()).unwrap();
        assert!(
            counters
                .ranges()
                .any(|(start, end, _)| (start, end) == (0x17b0, 0x17ca))
        );
    }
}

#[test]
fn a_mutated_binary_is_used_or_refused() {
    let mut random = fastrand::Rng::with_seed(2);
    let trace = format!("{MAPPING}{RECURSIVE_SAMPLE}");
    for intact in [WALK, WALK_PROBES] {
        let usable = (0..300).filter(|_| {
            let mut bytes = intact.to_vec();
            for _ in 0..20 {
                bytes[random.usize(..intact.len())] = random.u8(..);
            }
            Binary::from_bytes("walk", &bytes).is_ok_and(|binary| {
                Contexts::collect(trace.as_bytes(), &binary, Options::default()).is_ok()
                    & profile::text(RECURSIVE_SAMPLE, &binary).is_ok()
            })
        });
        assert!((1..300).contains(&usable.count()));
    }
}
