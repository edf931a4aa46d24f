//! `cargo xtask portable`: whether the crates build with the oldest Rust, and for other systems.
//!
//! The toolchains come from conda-forge through micromamba, so rustup needs no others.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;

use crate::process::{cache, run_command};

const MINIMUM_RUST: &str = env!("CARGO_PKG_RUST_VERSION");
/// One version for which conda-forge has all of the targets.
const CROSS_RUST: &str = "1.94";

const HOST: &str = "x86_64-unknown-linux-gnu";
const WINDOWS: &str = "x86_64-pc-windows-msvc";
const MACOS: &str = "aarch64-apple-darwin";
const WASM: &str = "wasm32-unknown-unknown";

/// Calls the module's `main`. A panic is a trap, which fails too.
const RUN_WASM: &str = "
    const module = new WebAssembly.Module(require('fs').readFileSync(process.argv[1]));
    process.exitCode = new WebAssembly.Instance(module).exports.main(0, 0);";

/// Something to build with or for.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum Platform {
    /// The libraries and commands, with the workspace's `rust-version`.
    MinimumRust,
    /// The same, for Windows on x86-64.
    Windows,
    /// The same, for macOS on Arm.
    Macos,
    /// The runtime and the executor, which read and write a value under Node.js.
    Wasm,
}

pub(crate) fn run(root: &Path, chosen: &[Platform]) -> Result<()> {
    let platforms = match chosen {
        [] => Platform::value_variants(),
        _ => chosen,
    };
    for &platform in platforms {
        let start = Instant::now();
        build(root, platform)?;
        println!("{platform:?} passed in {} s", start.elapsed().as_secs());
    }
    Ok(())
}

fn build(root: &Path, platform: Platform) -> Result<()> {
    let cross = [HOST, WINDOWS, MACOS, WASM];
    let (version, targets, target) = match platform {
        Platform::MinimumRust => (MINIMUM_RUST, &[HOST][..], HOST),
        Platform::Windows => (CROSS_RUST, &cross[..], WINDOWS),
        Platform::Macos => (CROSS_RUST, &cross[..], MACOS),
        Platform::Wasm => (CROSS_RUST, &cross[..], WASM),
    };
    let programs = toolchain(version, targets)?.join("bin");
    let output = root.join(format!("target/rust-{version}"));
    let cargo = |verb: &str, package: &str| {
        let mut cargo = Command::new(programs.join("cargo"));
        cargo.args([verb, "--locked", "--target", target, "--package", package]);
        cargo.env("RUSTC", programs.join("rustc"));
        cargo.env("RUSTFLAGS", "--deny warnings");
        cargo.env("CARGO_TARGET_DIR", &output).current_dir(root);
        cargo
    };
    if target != WASM {
        // The features add bundled formats and codecs, which know no system. So they are checked only once.
        let features = (target == HOST).then_some("--all-features");
        return run_command(cargo("check", "bytespec*").args(features));
    }
    run_command(&mut cargo("build", "wasm-tests"))?;
    let module = output.join(WASM).join("debug/wasm-tests.wasm");
    run_command(Command::new("node").args(["--eval", RUN_WASM]).arg(module))
}

/// The folder of a toolchain, which is installed into the cache the first time.
fn toolchain(version: &str, targets: &[&str]) -> Result<PathBuf> {
    let folder = cache(&format!("bytespec-rust-{version}"))?;
    let has = |target: &&str| folder.join("lib/rustlib").join(target).exists();
    if !(targets.iter().all(has) && folder.join("bin/cargo").exists()) {
        let libraries = targets
            .iter()
            .map(|target| format!("rust-std-{target}={version}"));
        // Its other dependencies are a C compiler, which the machine has.
        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "--yes", "--no-deps", "--channel", "conda-forge"]);
        micromamba.arg("--prefix").arg(&folder);
        run_command(micromamba.arg(format!("rust={version}")).args(libraries))?;
    }
    Ok(folder)
}
