//! `cargo xtask bench`: each figure of `docs/performance.md`, as a ratio to a peer in the same run.

mod build;
mod code;
mod executor;
mod merge;
mod perf_script;
mod scale;

use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;

use crate::process::{cargo, run_command};

/// A part of the benchmarks.
#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Suite {
    /// Generated code and the executor, beside hand-written Rust and other libraries.
    Code,
    /// The executor, beside binrw and its own first release.
    Executor,
    /// Views of the bundled formats, beside a crate for each.
    Formats,
    /// A clean debug build, beside other libraries.
    Build,
    /// `bytespec-profdata merge`, beside `llvm-profdata merge`.
    Merge,
    /// `bytespec-perf-script`, beside llvm-profgen.
    PerfScript,
    /// The commands on inputs of the usual size, and of ten times that.
    Scale,
}

/// Runs these suites, or all if there are none.
pub(crate) fn run(root: &Path, suites: &[Suite]) -> Result<()> {
    for suite in if suites.is_empty() {
        Suite::value_variants()
    } else {
        suites
    } {
        match suite {
            Suite::Code => code::run(root)?,
            Suite::Executor => executor::run(root)?,
            Suite::Formats => {
                let args = [
                    "bench",
                    "--quiet",
                    "--package",
                    "benchmarks",
                    "--features",
                    "readers",
                    "--bench",
                    "formats",
                ];
                run_command(&mut cargo(root, &args))?
            }
            Suite::Build => build::run(root)?,
            Suite::Merge => merge::run(root)?,
            Suite::Scale => scale::run(root)?,
            Suite::PerfScript => perf_script::run(root)?,
        }
    }
    Ok(())
}
