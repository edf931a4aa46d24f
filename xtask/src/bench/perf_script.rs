//! `bytespec-perf-script counters` beside llvm-profgen, on traces of 200 MB.

use std::fs::{self, File};
use std::io::{BufWriter, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::process::{cargo, measure, run_command};

const TRACE_BYTES: u64 = 200_000_000;
const ROUNDS: usize = 3;
const TOOL: &str = "bytespec-perf-script";

/// The kind of trace, the corpus's trace of that kind, and its program.
const CASES: [[&str; 3]; 3] = [
    ["hybrid, PIE", "walk-pie-hybrid", "walk-pie"],
    ["hybrid, not PIE", "walk-nopie-hybrid", "walk-nopie"],
    ["branch-only, PIE", "walk-pie-lbr", "walk-pie"],
];

pub(super) fn run(root: &Path) -> Result<()> {
    let target = root.join("target");
    let mut build = cargo(root, &["build", "--release", "--package", TOOL]);
    run_command(build.arg("--target-dir").arg(&target))?;
    let corpus = root.join("../shared/corpus/perfscript");
    let folder = tempfile::tempdir()?;
    let [trace, our_output, their_output] =
        ["trace", "ours", "theirs"].map(|name| folder.path().join(name));

    println!("| Trace | llvm-profgen, s | `counters`, s | Times faster |\n|---|--:|--:|--:|");
    for [case, seed, program] in CASES {
        repeat_samples(&corpus.join(seed).with_extension("perfscript"), &trace)?;
        let binary = corpus.join(program).with_extension("perfbin");
        let mut ours = Command::new(target.join("release").join(TOOL));
        ours.arg("counters");
        let mut theirs = Command::new("llvm-profgen-22");
        theirs.args([
            "--skip-symbolization",
            "--ignore-stack-samples",
            "--perfscript",
        ]);
        for (command, output) in [(&mut ours, &our_output), (&mut theirs, &their_output)] {
            command.arg(&trace).arg("--binary").arg(&binary);
            command.arg("--output").arg(output).stderr(Stdio::null());
        }

        let (mut our_time, mut their_time) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..ROUNDS {
            our_time = our_time.min(measure(&mut ours)?.cpu.as_secs_f64());
            their_time = their_time.min(measure(&mut theirs)?.cpu.as_secs_f64());
        }
        ensure!(
            fs::read(&our_output)? == fs::read(&their_output)?,
            "the counters of {seed} differ from llvm-profgen's"
        );
        let ratio = their_time / our_time;
        println!("| {case} | {their_time:.2} | {our_time:.2} | {ratio:.1} |");
    }
    Ok(())
}

/// Writes the mappings of `seed` once, and then its samples until the trace is long enough. As on real
/// hardware, the cycles of each branch vary, so that no line recurs.
fn repeat_samples(seed: &Path, trace: &Path) -> Result<()> {
    let text =
        fs::read_to_string(seed).with_context(|| format!("cannot read {}", seed.display()))?;
    let (mappings, samples): (String, String) = text
        .split_inclusive('\n')
        .partition(|line| line.contains("PERF_RECORD_MMAP"));
    let mut random = fastrand::Rng::with_seed(1);
    let mut file = BufWriter::new(File::create(trace)?);
    file.write_all(mappings.as_bytes())?;
    while file.stream_position()? < TRACE_BYTES {
        for piece in samples.split_inclusive("/-/-/") {
            file.write_all(piece.as_bytes())?;
            // A second digit of the cycles.
            if piece.ends_with('/') && random.bool() {
                write!(file, "{}", random.u8(1..10))?;
            }
        }
    }
    Ok(file.flush()?)
}
