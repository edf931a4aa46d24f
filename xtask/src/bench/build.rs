//! The time of a clean debug build of a crate with one struct.

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, anyhow};

use crate::process::{cargo, run_command};

const ROUNDS: usize = 3;
const FIELDS: &str = "function: u64, line: u32, column: u32";

pub(super) fn run(root: &Path) -> Result<()> {
    let bytespec = format!("bytespec = {{ path = {:?}", root.join("runtime/core"));
    let item = format!("struct Frame {{ {FIELDS} }}");
    let spec =
        bytespec_front::compile("frame.bspec", &item).map_err(|report| anyhow!("{report}"))?;
    let generated = bytespec_codegen::generate(&spec, &bytespec_codegen::Config::default());
    let crates = [
        (
            "binrw",
            "binrw = \"0.15\"".to_owned(),
            format!("#[binrw::binrw] pub {item}"),
        ),
        (
            "deku",
            "deku = \"0.20\"".to_owned(),
            format!("use deku::prelude::*; #[derive(DekuRead, DekuWrite)] pub {item}"),
        ),
        (
            "bytespec, derived",
            format!("{bytespec} }}"),
            format!("#[derive(bytespec::Layout)] pub {item}"),
        ),
        (
            "bytespec, `spec!`",
            format!("{bytespec}, default-features = false, features = [\"std\", \"spec\"] }}"),
            format!("bytespec::spec! {{ {item} }}"),
        ),
        (
            "bytespec, checked in",
            format!("{bytespec}, default-features = false, features = [\"std\"] }}"),
            generated.to_string(),
        ),
    ];
    let mut times = vec![f64::INFINITY; crates.len()];
    for _ in 0..ROUNDS {
        for ((_, dependency, source), least) in crates.iter().zip(&mut times) {
            *least = least.min(build(root, dependency, source)?);
        }
    }
    println!("| Dependency | Seconds | To binrw | To deku |\n|---|--:|--:|--:|");
    for ((name, ..), time) in crates.iter().zip(&times) {
        println!(
            "| {name} | {time:.1} | {:.2} | {:.2} |",
            time / times[0],
            time / times[1]
        );
    }
    Ok(())
}

/// The seconds that a build takes with two jobs, once the sources are downloaded.
fn build(root: &Path, dependency: &str, source: &str) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let manifest = format!(
        "[package]\nname = \"one\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\n[dependencies]\n{dependency}\n"
    );
    fs::write(folder.path().join("Cargo.toml"), manifest)?;
    fs::write(folder.path().join("lib.rs"), source)?;
    fs::copy(root.join("Cargo.lock"), folder.path().join("Cargo.lock"))?;
    run_command(&mut cargo(folder.path(), &["fetch", "--quiet"]))?;
    let start = Instant::now();
    run_command(
        cargo(
            folder.path(),
            &["build", "--quiet", "--offline", "--jobs", "2"],
        )
        .env_remove("CARGO_TARGET_DIR")
        // Cargo builds a dependency by path incrementally, and one from a registry, such as the peers, not.
        .env("CARGO_INCREMENTAL", "0"),
    )?;
    Ok(start.elapsed().as_secs_f64())
}
