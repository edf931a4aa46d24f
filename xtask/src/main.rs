//! The project's chores: `cargo xtask <command>`.

#![forbid(unsafe_code)]

mod api;
mod bench;
mod circles;
mod generate;
mod hosts;
mod outputs;
mod parser;
mod portable;
mod process;

use std::path::{Path, PathBuf};

use clap::Parser;

/// The project's chores.
#[derive(Parser)]
enum Command {
    /// Writes the Rust and the round-trip tests of every spec into `generated-tests`.
    Gen {
        /// Changes nothing, and fails if anything would change.
        #[arg(long)]
        check: bool,
    },
    /// Checks that each library still has the public API that was released.
    Api {
        /// Adds the API of the release in this folder to `tests/frozen/api` instead.
        #[arg(long, value_name = "FOLDER")]
        record: Option<PathBuf>,
    },
    /// Checks that no modules of a crate import each other in a circle.
    Circles,
    /// Runs the benchmarks, and prints each ratio.
    Bench {
        /// The parts to run; all, if none is named.
        suites: Vec<bench::Suite>,
    },
    /// Checks that the crates build with the oldest Rust, and for Windows, macOS and WebAssembly.
    Portable {
        /// What to check; all, if none is named.
        platforms: Vec<portable::Platform>,
    },
    /// Runs the tests of the runtime and of generated code on another kind of machine.
    Host {
        /// The machine.
        host: hosts::Host,
    },
}

fn main() -> std::process::ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("xtask is a folder of the workspace");
    let result = match Command::parse() {
        Command::Gen { check } => generate::run(root, check),
        Command::Api { record: None } => api::check(root),
        Command::Api {
            record: Some(source),
        } => api::record(root, &source),
        Command::Circles => circles::check(root),
        Command::Bench { suites } => bench::run(root, &suites),
        Command::Portable { platforms } => portable::run(root, &platforms),
        Command::Host { host } => hosts::run(root, host),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            std::process::ExitCode::FAILURE
        },
        |()| std::process::ExitCode::SUCCESS,
    )
}
