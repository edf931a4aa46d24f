//! Runs the criterion benchmark, and turns its samples into ratios.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result};

use crate::process::{cargo, run_command};

const RECORDS: f64 = 4096.0;
/// The cores may be shared, so each time is the least of several rounds over all contenders.
const ROUNDS: usize = 12;
const CONTENDERS: [&str; 7] = [
    "spec", "derive", "runtime", "executor", "zerocopy", "binrw", "deku",
];

/// Nanoseconds for a record, by case and then by contender.
type Times = BTreeMap<String, BTreeMap<String, f64>>;

pub(super) fn run(root: &Path) -> Result<()> {
    let mut times = Times::new();
    for _ in 0..ROUNDS {
        let results = tempfile::tempdir()?;
        let mut bench = cargo(
            root,
            &["bench", "--package", "benchmarks", "--features", "peers"],
        );
        run_command(
            bench
                .env("CRITERION_HOME", results.path())
                .stdout(Stdio::null()),
        )?;
        collect(results.path(), &mut times)?;
    }
    println!(
        "| Case | hand, ns | {} |\n|---|{}",
        CONTENDERS.join(" | "),
        "--:|".repeat(1 + CONTENDERS.len())
    );
    for (case, row) in &times {
        let hand = row
            .get("hand")
            .with_context(|| format!("{case} has no hand-written code"))?;
        let ratios = CONTENDERS.map(|name| {
            row.get(name)
                .map_or(String::new(), |time| format!("{:.2}", time / hand))
        });
        println!("| {case} | {hand:.2} | {} |", ratios.join(" | "));
    }
    Ok(())
}

/// criterion keeps the samples in `LAYOUT-ORDER/OPERATION-CONTENDER/new`.
fn collect(results: &Path, times: &mut Times) -> Result<()> {
    for group in fs::read_dir(results)? {
        let group = group?;
        for function in fs::read_dir(group.path())? {
            let function = function?;
            let name = format!(
                "{}-{}",
                group.file_name().display(),
                function.file_name().display()
            );
            let [layout, order, operation, contender] = name.split('-').collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let time = least_time(&function.path().join("new/sample.json"))? / RECORDS;
            let row = times
                .entry(format!("{layout}, {operation}, {}", order.to_uppercase()))
                .or_default();
            let least = row.entry(contender.to_owned()).or_insert(time);
            *least = least.min(time);
        }
    }
    Ok(())
}

fn least_time(path: &Path) -> Result<f64> {
    let samples: serde_json::Value = serde_json::from_slice(&fs::read(path)?)?;
    let numbers = |key: &str| {
        samples[key]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(serde_json::Value::as_f64)
    };
    let times = numbers("times")
        .zip(numbers("iters"))
        .map(|(time, iterations)| time / iterations);
    times
        .reduce(f64::min)
        .with_context(|| format!("{} has no samples", path.display()))
}
