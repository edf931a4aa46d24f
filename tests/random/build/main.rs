//! Makes up a batch of specs, and generates their code and a test for each struct.

mod ahead;
mod dice;
mod exprs;
mod loans;
mod members;
mod names;
mod specs;
mod types;

use std::error::Error;
use std::fmt::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::{env, fs};

use bytespec_front::Promises;
use bytespec_front::ir::{StructId, ValueType};

const SEEDS_VARIABLE: &str = "BYTESPEC_SPECS";
const DEFAULT_SEEDS: Range<u64> = 40..48;

fn seeds() -> Result<Range<u64>, Box<dyn Error>> {
    let Ok(text) = env::var(SEEDS_VARIABLE) else {
        return Ok(DEFAULT_SEEDS);
    };
    let (start, end) = text
        .split_once("..")
        .ok_or_else(|| format!("{SEEDS_VARIABLE} is a range such as 100..120"))?;
    Ok(start.parse()?..end.parse()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed={SEEDS_VARIABLE}");
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    let (mut config, mut batch) = (bytespec_codegen::Config::default(), String::new());
    config.random = true;
    // Each spec needs a copy of its own, since its code implements traits for these types.
    let custom = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../generated-tests/src/custom.rs"
    );
    for seed in seeds()? {
        let (text, spec) = specs::make(seed);
        let (name, origin) = (format!("seed_{seed}"), format!("seed_{seed}.bspec"));
        fs::write(folder.join(&origin), text)?;
        let code = bytespec_codegen::source(&origin, bytespec_codegen::generate(&spec, &config));
        fs::write(
            folder.join(format!("{name}.rs")),
            code.map_err(|error| format!("{origin}: {error}"))?,
        )?;

        writeln!(
            batch,
            "/// A made-up spec.\npub mod {name} {{\n    #[path = {custom:?}] #[allow(dead_code, clippy::duplicate_mod)] pub mod custom;\n    include!(\"{name}.rs\");"
        )?;
        // A struct that points into another's pool, or borrows from another, is tested as a part of that one.
        let promises = Promises::new(&spec);
        for (index, item) in spec.structs.iter().enumerate().filter(|(_, item)| {
            !item.needs_holder()
                && item
                    .params
                    .iter()
                    .all(|&param| item[param].ty != ValueType::Pool)
        }) {
            let (ty, test) = (&item.name.text, format!("struct_{index}"));
            let is_writable = promises.is_writable(StructId(index));
            writeln!(
                batch,
                "    #[test] fn {test}() {{ crate::check::<{ty}>(SPEC, externs(), \"{ty}\", {is_writable}) }}"
            )?;
        }
        batch.push_str("}\n");
    }
    Ok(fs::write(folder.join("batch.rs"), batch)?)
}
