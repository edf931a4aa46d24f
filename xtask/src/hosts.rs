//! `cargo xtask host`: the tests on a big-endian and on a 32-bit host, and the runtime and the macros on bare metal.
//!
//! It is for Debian 12 on x86-64, as root. The standard library of each target is built from Debian's
//! Rust sources, so rustup needs no further targets.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::process::{cache, cargo, run_command};

const TESTED: [&str; 3] = ["bytespec", "bytespec-executor", "generated-tests"];

/// A machine unlike this one.
#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Host {
    /// s390x, under QEMU.
    BigEndian,
    /// i686, which x86-64 runs directly.
    #[value(name = "32-bit")]
    Narrow,
    /// A Cortex-M4 with no allocator. It is only built for.
    BareMetal,
}

/// A Linux that tests can run on.
struct Cross {
    target: &'static str,
    /// The name of its cross tools and of their folder.
    triplet: &'static str,
    /// Its name to Debian.
    architecture: &'static str,
    /// What starts its programs, with the cross libc and no other.
    runner: &'static str,
}

pub(crate) fn run(root: &Path, host: Host) -> Result<()> {
    let rustc = debian_rustc()?;
    let build = |args: &[&str]| {
        let mut command = cargo(root, args);
        command.env("RUSTC", &rustc).env("RUSTC_BOOTSTRAP", "1");
        command.env("CARGO_TARGET_DIR", root.join("target/other-hosts"));
        command
    };
    let Cross {
        target,
        triplet,
        architecture,
        runner,
    } = match host {
        Host::BigEndian => Cross {
            target: "s390x-unknown-linux-gnu",
            triplet: "s390x-linux-gnu",
            architecture: "s390x",
            runner: "qemu-s390x -L /usr/s390x-linux-gnu",
        },
        Host::Narrow => Cross {
            target: "i686-unknown-linux-gnu",
            triplet: "i686-linux-gnu",
            architecture: "i386",
            runner: "/usr/i686-linux-gnu/lib/ld-linux.so.2 --library-path /usr/i686-linux-gnu/lib",
        },
        Host::BareMetal => {
            let mut command = build(&[
                "build",
                "-Zbuild-std=core",
                "--target",
                "thumbv7em-none-eabi",
            ]);
            return run_command(command.args([
                "--package",
                "bytespec",
                "--package",
                "derive-tests-bare",
                "--no-default-features",
                "--features",
                "bytespec/compression",
            ]));
        }
    };
    install(&[
        "qemu-user",
        &format!("gcc-{triplet}"),
        &format!("libc6-dev-{architecture}-cross"),
    ])?;
    // No doctests: this machine's rustdoc cannot read what another compiler built.
    let mut command = build(&["test", "-Zbuild-std", "--target", target]);
    match host {
        // The round trips take long to build. What they alone would show is a byte order, not a width.
        Host::Narrow => command.args(["--lib", "--test", "by_hand", "--test", "executor"]),
        Host::BigEndian | Host::BareMetal => command.arg("--tests"),
    };
    command.args(TESTED.iter().flat_map(|package| ["--package", package]));
    let variable = |name: &str| {
        format!(
            "CARGO_TARGET_{}_{name}",
            target.to_uppercase().replace('-', "_")
        )
    };
    command.env(variable("LINKER"), format!("{triplet}-gcc"));
    command.env(variable("RUNNER"), runner);
    // Unoptimized, a frame of s390x is too large for the deepest recursion to fit in a test's 2 MiB.
    command.env("RUST_MIN_STACK", (8 << 20).to_string());
    // Emulation is slow, and what differs between hosts shows in the first few values.
    run_command(command.env("BYTESPEC_CASES", "2"))
}

fn install(packages: &[&str]) -> Result<()> {
    if Command::new("dpkg")
        .arg("--status")
        .args(packages)
        .output()?
        .status
        .success()
    {
        return Ok(());
    }
    run_command(Command::new("apt-get").args(["-qq", "update"]))?;
    let mut apt = Command::new("apt-get");
    apt.args(["-qq", "install", "--yes", "--no-install-recommends"])
        .args(packages);
    run_command(apt.env("DEBIAN_FRONTEND", "noninteractive"))
}

/// The first package that `package` depends on whose name starts with `prefix`.
fn dependency(package: &str, prefix: &str) -> Result<String> {
    let listing = String::from_utf8(
        Command::new("apt-cache")
            .args(["depends", package])
            .output()?
            .stdout,
    )?;
    let mut names = listing
        .lines()
        .filter_map(|line| line.trim().strip_prefix("Depends: "));
    Ok(names
        .find(|name| name.starts_with(prefix))
        .with_context(|| format!("{package} needs no {prefix}"))?
        .to_owned())
}

/// Debian's compiler conflicts with rustup, so it is unpacked into the cache instead of installed.
fn debian_rustc() -> Result<PathBuf> {
    let folder = cache("bytespec-debian-rust")?;
    let wrapper = folder.join("rustc");
    if wrapper.exists() {
        return Ok(wrapper);
    }
    run_command(Command::new("apt-get").args(["-qq", "update"]))?;
    let library = dependency("libstd-rust-web-dev", "libstd-rust-web-")?;
    install(&[&dependency(&library, "libllvm")?])?;
    let downloads = tempfile::tempdir()?;
    let mut apt = Command::new("apt-get");
    apt.args([
        "-qq",
        "-o",
        "APT::Sandbox::User=root",
        "download",
        "rustc-web",
        "libstd-rust-web-dev",
        "rust-web-src",
        &library,
    ]);
    run_command(apt.current_dir(&downloads))?;
    fs::create_dir_all(&folder)?;
    for package in crate::outputs::files_in(downloads.path())? {
        run_command(
            Command::new("dpkg")
                .arg("--extract")
                .args([&package, &folder]),
        )?;
    }
    let script = "#!/bin/sh\nusr=$(dirname \"$0\")/usr\n\
                  LD_LIBRARY_PATH=$usr/lib/x86_64-linux-gnu exec \"$usr/bin/rustc\" --sysroot \"$usr\" \"$@\"\n";
    fs::write(&wrapper, script)?;
    run_command(Command::new("chmod").arg("+x").arg(&wrapper))?;
    Ok(wrapper)
}
