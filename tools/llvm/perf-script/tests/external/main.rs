//! Against the corpus and llvm-profgen 22.

mod corpus;
mod profgen;
mod profiles;
mod walker;

use std::process::Command;

/// Standard output of a command that must succeed.
fn output_of(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {errors}");
    String::from_utf8(output.stdout).unwrap()
}

fn tool(subcommand: &str, trace: &std::path::Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bytespec-perf-script"));
    command.arg(subcommand).arg(trace);
    command
}
