//! Running other programs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// The Cargo that runs this program, in `folder`.
pub(crate) fn cargo(folder: &Path, args: &[&str]) -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(folder).args(args);
    cargo
}

/// A folder in the user's cache, for programs that are fetched once.
pub(crate) fn cache(name: &str) -> Result<PathBuf> {
    let cache = std::env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".cache")));
    Ok(cache.context("there is no home folder")?.join(name))
}

/// Runs a command, which must succeed.
pub(crate) fn run_command(command: &mut Command) -> Result<()> {
    let status = command
        .status()
        .with_context(|| format!("cannot run {}", command.get_program().display()))?;
    ensure!(status.success(), "{command:?} failed: {status}");
    Ok(())
}

/// What a run of a program used.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) cpu: Duration,
    pub(crate) peak_bytes: u64,
}

/// Runs a command, which must succeed, and tells its cost.
pub(crate) fn measure(command: &mut Command) -> Result<Cost> {
    let program = command.get_program().display().to_string();
    let mut child = command.spawn().with_context(|| program.clone())?;
    let usage = child.wait4()?;
    ensure!(usage.status.success(), "{program} failed");
    Ok(Cost {
        cpu: usage.rusage.utime + usage.rusage.stime,
        peak_bytes: usage.rusage.maxrss,
    })
}
