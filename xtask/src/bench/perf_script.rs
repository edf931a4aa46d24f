//! `bytespec-perf-script` beside llvm-profgen: time on small and large programs, and memory.

#[path = "../../../tools/llvm/perf-script/tests/external/walker.rs"]
mod walker;

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::process::{Cost, cargo, measure, run_command};
use walker::{Style, Walker};

const TRACE_BYTES: u64 = 100_000_000;
const ROUNDS: usize = 3;
const TOOL: &str = "bytespec-perf-script";
const FUNCTIONS: usize = 3000;

/// Our arguments, and llvm-profgen's for the same job.
type Job = [&'static [&'static str]; 2];

const COUNTERS: Job = [
    &["counters"],
    &["--skip-symbolization", "--ignore-stack-samples"],
];
const CONTEXTS: Job = [&["counters", "--context"], &["--skip-symbolization"]];
const PROFILE: Job = [&["profile"], &["--ignore-stack-samples"]];

/// The kind of trace, the corpus's trace of that kind, and its program.
const SMALL_CASES: [[&str; 3]; 2] = [
    ["hybrid", "walk-pie-hybrid", "walk-pie"],
    ["branch-only", "walk-pie-lbr", "walk-pie"],
];

pub(super) fn run(root: &Path) -> Result<()> {
    let target = root.join("target");
    let mut build = cargo(root, &["build", "--release", "--package", TOOL]);
    run_command(build.arg("--target-dir").arg(&target))?;
    let folder = tempfile::tempdir()?;
    let bench = Bench {
        tool: target.join("release").join(TOOL),
        folder: folder.path(),
        trace: folder.path().join("trace"),
    };
    let corpus = root.join("../shared/corpus/perfscript");
    // A child's peak starts from its parent's, so this comes while ours is low.
    bench.memory(&corpus.join("walk-pie.perfbin"))?;

    println!(
        "\n| Program | Trace | `counters` | `counters --context` | `profile` |\n|---|---|--:|--:|--:|"
    );
    for [case, seed, program] in SMALL_CASES {
        let seed = corpus.join(seed).with_extension("perfscript");
        let seed =
            fs::read_to_string(&seed).with_context(|| format!("cannot read {}", seed.display()))?;
        repeat_samples(&seed, &bench.trace)?;
        let binary = corpus.join(program).with_extension("perfbin");
        let jobs: &[Job] = match case {
            "hybrid" => &[COUNTERS, CONTEXTS, PROFILE],
            _ => &[COUNTERS, PROFILE],
        };
        bench.row(&format!("small | {case}, repeated"), &binary, jobs)?;
    }
    let (by_probe, by_line) = (build_large(&target)?, folder.path().join("by-line"));
    let mut objcopy = Command::new("llvm-objcopy-22");
    run_command(
        objcopy
            .args(["--wildcard", "--remove-section=.pseudo_probe*"])
            .args([&by_probe, &by_line]),
    )?;
    for (case, samples, is_repeated) in [
        ("hybrid, all different", 20_000, false),
        ("hybrid, repeated", 2000, true),
    ] {
        bench.walk(&by_probe, samples, 16)?;
        if is_repeated {
            repeat_samples(&fs::read_to_string(&bench.trace)?, &bench.trace)?;
        }
        for (kind, binary) in [("lines", &by_line), ("probes", &by_probe)] {
            bench.row(
                &format!("large, {kind} | {case}"),
                binary,
                &[CONTEXTS, PROFILE],
            )?;
        }
    }
    Ok(())
}

struct Bench<'a> {
    tool: PathBuf,
    folder: &'a Path,
    trace: PathBuf,
}

impl Bench<'_> {
    /// Prints the peak memory of contexts, for a recursion that makes ever new stacks.
    fn memory(&self, binary: &Path) -> Result<()> {
        println!(
            "| Samples | Contexts | llvm-profgen, MB | `counters --context`, MB |\n|--:|--:|--:|--:|"
        );
        for samples in [10_000, 100_000] {
            self.walk(binary, samples, 100)?;
            let [ours, theirs] = self
                .compare(CONTEXTS, binary, 1)?
                .map(|cost| cost.peak_bytes / 1_000_000);
            let contexts = fs::read_to_string(self.folder.join("ours"))?
                .matches('[')
                .count();
            println!("| {samples} | {contexts} | {theirs} | {ours} |");
        }
        Ok(())
    }

    /// Prints llvm-profgen's seconds over ours, for each job.
    fn row(&self, label: &str, binary: &Path, jobs: &[Job]) -> Result<()> {
        let mut row = format!("| {label} |");
        for job in [COUNTERS, CONTEXTS, PROFILE] {
            if !jobs.contains(&job) {
                row.push_str(" |");
                continue;
            }
            let [ours, theirs] = self
                .compare(job, binary, ROUNDS)?
                .map(|cost| cost.cpu.as_secs_f64());
            write!(row, " {theirs:.2} / {ours:.2} = {:.1} |", theirs / ours)?;
        }
        println!("{row}");
        Ok(())
    }

    /// The quickest run of ours and of llvm-profgen, which must give the same result.
    fn compare(&self, job: Job, binary: &Path, rounds: usize) -> Result<[Cost; 2]> {
        let outputs = ["ours", "theirs"].map(|name| self.folder.join(name));
        let mut commands = [Command::new(&self.tool), Command::new("llvm-profgen-22")];
        commands[0].args(job[0]);
        commands[1].args(job[1]).arg("--perfscript");
        for (command, output) in commands.iter_mut().zip(&outputs) {
            command.arg(&self.trace).arg("--binary").arg(binary);
            command.arg("--output").arg(output).stderr(Stdio::null());
        }
        let mut least = [measure(&mut commands[0])?, measure(&mut commands[1])?];
        for _ in 1..rounds {
            for (command, least) in commands.iter_mut().zip(&mut least) {
                *least = std::cmp::min_by_key(*least, measure(command)?, |cost| cost.cpu);
            }
        }
        if job == PROFILE {
            // LLVM writes a binary profile's checksums in the order of a hash table.
            for output in &outputs {
                // Not in place: it maps a large input, and would cut it short while reading.
                let text = output.with_extension("txt");
                let mut to_text = Command::new("llvm-profdata-22");
                run_command(
                    to_text
                        .args(["merge", "--sample", "--text", "-o"])
                        .args([&text, output]),
                )?;
                fs::rename(text, output)?;
            }
        }
        ensure!(
            fs::read(&outputs[0])? == fs::read(&outputs[1])?,
            "the output of {:?} differs from llvm-profgen's",
            commands[0]
        );
        Ok(least)
    }

    fn walk(&self, binary: &Path, samples: usize, max_depth: usize) -> Result<()> {
        let style = Style {
            has_stacks: true,
            has_faults: false,
            max_depth,
        };
        let mut walker = Walker::new(binary, style)?;
        let mut file = BufWriter::new(File::create(&self.trace)?);
        (0..samples).try_for_each(|_| walker.sample(&mut file))?;
        Ok(file.flush()?)
    }
}

/// It takes a minute to compile, so it is kept for the next run.
fn build_large(target: &Path) -> Result<PathBuf> {
    let [source, binary] = ["large.c", "large"].map(|name| target.join("tmp").join(name));
    let text = large_program();
    if !binary.exists() || fs::read_to_string(&source).ok().as_ref() != Some(&text) {
        fs::create_dir_all(target.join("tmp"))?;
        let _ = fs::remove_file(&binary);
        fs::write(&source, text)?;
        let mut clang = Command::new("clang-22");
        clang.args(["-O1", "-g", "-fpseudo-probe-for-profiling", "-o"]);
        run_command(clang.args([&binary, &source]))?;
    }
    Ok(binary)
}

/// Functions with a loop and inlined calls, each of which may call two later ones.
fn large_program() -> String {
    let mut source = String::from(
        "volatile int sink;\n\
         static inline int mix(int x) { if (x & 4) sink = x; return x * 31 + sink; }\n\
         static inline int step(int x, int y) { return x > y ? mix(x) : mix(y) + 1; }\n",
    );
    for index in (0..FUNCTIONS).rev() {
        let [first, second] = [37, 101].map(|stride| match index + 1 + index * stride % 199 {
            callee if callee < FUNCTIONS => format!("f{callee}"),
            _ => "mix".to_owned(),
        });
        source.push_str(&format!(
            "__attribute__((noinline)) int f{index}(int x) {{\n  \
               for (int i = 0; i < sink; i++) x = step(x, i + {index});\n  \
               if (x & 1) x = {first}(x);\n  \
               return x > sink ? {second}(x) + 1 : mix(x);\n}}\n"
        ));
    }
    source + "int main(void) { return f0(sink); }\n"
}

/// Writes the mappings of `seed` once, and then its samples until the trace is long enough. As on real
/// hardware, the cycles of each branch vary, so that no line recurs.
fn repeat_samples(seed: &str, trace: &Path) -> Result<()> {
    let (mappings, samples): (String, String) = seed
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
