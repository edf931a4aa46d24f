//! Measures the importer on checkouts of Kaitai Struct's public repositories.
//!
//! ```sh
//! cargo run --package bytespec-import --example gallery -- FORMATS TESTS SAMPLES [OUTPUT]
//! ```
//!
//! The folders are those of `kaitai_struct_formats`, `kaitai_struct_tests` and `kaitai_struct_samples`, and `-` skips one.
//! With `OUTPUT`, it writes each imported format there as a spec. It fails if an imported spec reads a wrong value, accepts
//! what Kaitai rejects, or does not give a sample back.

mod assertions;
mod expected;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bytespec_executor::json::{Document, Dump};
use bytespec_executor::{Format, Options, Spec};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How often each outcome came about.
#[derive(Default)]
struct Tally(BTreeMap<&'static str, usize>);

impl Tally {
    fn add(&mut self, outcome: &'static str, path: &Path, detail: &str) {
        *self.0.entry(outcome).or_default() += 1;
        if !detail.is_empty() {
            println!("{outcome}: {}: {detail}", stem(path));
        }
    }
}

fn main() -> Result<ExitCode> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [formats, tests, samples, output @ ..] = &arguments[..] else {
        return Err("usage: gallery FORMATS TESTS SAMPLES [OUTPUT]".into());
    };
    let mut tally = Tally::default();
    for path in files(formats, "ksy")? {
        measure_format(&path, formats, samples, output.first(), &mut tally)?;
    }
    for path in files(&tests.join("spec/ks"), "kst")? {
        let (outcome, detail) = assertions::run(formats, tests, &path)?;
        tally.add(outcome, &path, &detail);
    }
    for (outcome, count) in &tally.0 {
        println!("{count:5} {outcome}");
    }
    let is_wrong = tally.0.keys().any(|outcome| outcome.contains("WRONG"));
    Ok(ExitCode::from(u8::from(is_wrong)))
}

fn measure_format(
    path: &Path,
    formats: &Path,
    samples: &Path,
    output: Option<&PathBuf>,
    tally: &mut Tally,
) -> Result<()> {
    let samples = files(
        &samples.join(path.strip_prefix(formats)?.with_extension("")),
        "license",
    )?;
    let imported = match bytespec_import::import(path, &[formats.to_owned()]) {
        Ok(imported) => imported,
        Err(problem) => {
            tally.add("formats refused", path, &problem.to_string());
            return Ok(());
        }
    };
    let spec = Spec::from_text("imported.bspec", &imported.text)?;
    match bytespec_front::warnings(spec.ir()) {
        Some(report) => tally.add(
            "formats imported, on which the checker warns",
            path,
            &report.to_string(),
        ),
        None if imported.warnings.is_empty() => tally.add("formats imported whole", path, ""),
        None => tally.add("formats imported with a warning", path, ""),
    }
    if let Some(output) = output {
        fs::create_dir_all(output)?;
        fs::write(output.join(format!("{}.bspec", stem(path))), &imported.text)?;
    }
    // Each sample has a `.license` beside it, and so have the texts that some were made from.
    for sample in samples.iter().map(|license| license.with_extension("")) {
        if sample
            .extension()
            .is_some_and(|extension| extension == "txt" || extension == "json")
        {
            continue;
        }
        let (format, bytes) = (spec.format(&Options::new())?, fs::read(&sample)?);
        match round_trip(&format, &bytes) {
            Ok(again) if again == bytes => tally.add("samples given back", &sample, ""),
            Ok(_) => tally.add("samples WRONG", &sample, "the bytes differ"),
            Err(error) => tally.add("samples WRONG", &sample, &error.to_string()),
        }
    }
    Ok(())
}

fn round_trip(format: &Format, bytes: &[u8]) -> Result<Vec<u8>> {
    let mut json = Vec::new();
    Dump::new(format).write(bytes, &mut json)?;
    Ok(Document::parse(&json)?.encode(format)?)
}

fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

/// The files with an extension at any depth under a folder, which may be missing.
fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in folder.read_dir().into_iter().flatten() {
        let path = entry?.path();
        found.extend(files(&path, extension)?);
        found.extend(
            path.extension()
                .is_some_and(|own| own == extension)
                .then_some(path),
        );
    }
    found.sort();
    Ok(found)
}
