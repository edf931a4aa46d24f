//! The reader of `perf script` output.

use std::io::BufReader;
use std::sync::LazyLock;

use bytespec_perf_script::{Binary, Contexts, Counters, Options, Reader, Sample, sample_profile};

use crate::target::Target;

/// Reads a trace whole and a few bytes at a time, which must give the same samples, and adds it up.
pub const PERF_SCRIPT: Target = Target {
    name: "perf_script",
    check,
    seeds,
};

static WALK: LazyLock<Binary> = LazyLock::new(|| {
    Binary::from_bytes(
        "walk",
        include_bytes!("../../../tools/llvm/perf-script/tests/data/walk"),
    )
    .unwrap()
});

fn check(trace: &[u8]) {
    let mut options = Options::default();
    options.drop_external_top = trace.len().is_multiple_of(2);
    for binary in [None, Some(&*WALK)] {
        let [whole, in_pieces] = [trace.len().max(1), 7].map(|capacity| {
            let mut reader =
                Reader::with_options(BufReader::with_capacity(capacity, trace), binary, options);
            let mut samples: Vec<Sample> = Vec::new();
            while let Ok(Some(sample)) = reader.next_sample() {
                samples.push(sample.clone());
            }
            samples
        });
        assert_eq!(whole, in_pieces);
    }
    if let Ok((counters, _)) = Counters::collect(trace, &WALK, options) {
        assert!(
            counters.ranges().all(|(start, end, _)| start <= end),
            "{counters}"
        );
        sample_profile(&counters, &WALK).unwrap();
        let (contexts, _) = Contexts::collect(trace, &WALK, options).unwrap();
        // Each branch is in one context.
        let sum = |counters: &Counters| {
            counters
                .branches()
                .map(|(.., count)| u128::from(count))
                .sum::<u128>()
        };
        let parts = contexts.iter().map(|(_, part)| part).chain(contexts.flat());
        let is_saturated = counters.branches().any(|(.., count)| count == u64::MAX);
        assert!(is_saturated || parts.map(sum).sum::<u128>() == sum(&counters));
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let mapping = "PERF_RECORD_MMAP2 7/7: [0x501000(0x1000) @ 0 08:01 1234 0]: r-xp /opt/walk\n";
    let stack = "\t          5017c6\n\t          501834\n";
    let branches =
        " 0x5017ca/0x5017c0/P/-/-/0  0x50182f/0x5017b0/P/-/-/0  0x7f0000001000/0x50182a/M/-/-/3 \n";
    let traces = [
        format!("{mapping}{stack}{branches}\n4\n{stack}{branches}"),
        format!("{mapping}          5017c6{branches}          5017c6{branches}"),
    ];
    traces.map(String::into_bytes).into()
}
