//! `cargo xtask bench merge`: `bytespec-profdata merge` beside `llvm-profdata merge`.

mod workloads;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::slice;

use anyhow::{Context, Result};

pub(super) use self::workloads::profiles;
use crate::process::{Cost, cargo, measure, run_command};

const LLVM: &str = "llvm-profdata-22";
const ROUNDS: usize = 3;

/// A label, a workload and how many of its files to merge.
const CASES: [(&str, &str, usize); 7] = [
    ("200 profiles of one binary", "c/same", 200),
    ("200 profiles of four binaries", "c/mixed", 200),
    ("200 profiles of a Rust binary", "rust", 200),
    ("20 profiles of one binary", "c/same", 20),
    ("one profile", "c/same", 1),
    ("200 IR-level profiles with value data", "values", 200),
    ("200 profiles that all differ in layout", "relinked", 200),
];

/// Builds the tool and makes the workloads, and returns where both are. The workloads take 3 GB, and
/// are kept in `target` for the next run.
pub(super) fn prepare(root: &Path) -> Result<(PathBuf, PathBuf)> {
    let folder = root.join("target/bench/merge");
    let build = ["build", "--release", "--package", "bytespec-profdata"];
    run_command(&mut cargo(root, &build))?;
    workloads::make(root, &folder)?;
    Ok((root.join("target/release/bytespec-profdata"), folder))
}

/// Prints a table.
pub(super) fn run(root: &Path) -> Result<()> {
    let (ours, folder) = prepare(root)?;
    println!("| Input | LLVM, ms | Ours, ms | Times faster | LLVM, MiB | Ours, MiB |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (label, workload, count) in CASES {
        let mut inputs = profiles(&folder.join(workload))?;
        inputs.truncate(count);
        let [llvm, ours] = compare([Path::new(LLVM), &ours], &inputs, &folder).context(label)?;
        println!(
            "| {label} | {} | {} | {:.1} | {} | {} |",
            llvm.cpu.as_millis(),
            ours.cpu.as_millis(),
            llvm.cpu.div_duration_f64(ours.cpu),
            llvm.peak_bytes >> 20,
            ours.peak_bytes >> 20
        );
    }
    Ok(())
}

/// The median cost of each tool over interleaved rounds, once their outputs are found equal.
fn compare(tools: [&Path; 2], inputs: &[PathBuf], folder: &Path) -> Result<[Cost; 2]> {
    let outputs = ["first.profdata", "second.profdata"].map(|name| folder.join(name));
    let mut costs = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for ((tool, output), costs) in tools.iter().zip(&outputs).zip(&mut costs) {
            costs.push(measure(merge(tool, inputs, output).args(["-j", "1"]))?);
        }
    }
    // In files, since a child's peak memory would count what this process held.
    let texts = outputs
        .clone()
        .map(|output| output.with_extension("proftext"));
    for (output, text) in outputs.iter().zip(&texts) {
        run_command(merge(Path::new(LLVM), slice::from_ref(output), text).arg("--text"))?;
    }
    run_command(Command::new("cmp").args(texts))?;
    Ok(costs.map(|mut costs| {
        costs.sort_by_key(|cost| cost.cpu);
        costs[ROUNDS / 2]
    }))
}

fn merge(tool: &Path, inputs: &[PathBuf], output: &Path) -> Command {
    let mut command = Command::new(tool);
    command.arg("merge").args(inputs).arg("-o").arg(output);
    command
}
