//! Finding the files to merge.

use std::ffi::OsString;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytespec_profdata::Input;
use clap::builder::{OsStringValueParser, TypedValueParser};
use walkdir::WalkDir;

use crate::files::{self, InFile};
use crate::report;

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
pub(crate) struct InputArgs {
    /// Profiles, or folders in which every file is one
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A profile whose counts are multiplied by WEIGHT; may be repeated
    #[arg(long, value_name = "WEIGHT,FILE")]
    #[arg(value_parser = OsStringValueParser::new().try_map(parse_weighted))]
    weighted_input: Vec<Input>,
    /// A file with one `FILE` or `WEIGHT,FILE` on each line
    #[arg(short = 'f', long, value_name = "LIST")]
    input_files: Vec<PathBuf>,
}

impl InputArgs {
    /// The files in LLVM's order, which decides whose record wins a mismatch.
    pub(crate) fn list(&self) -> Result<Vec<Input>> {
        let unweighted = |path| Input {
            path,
            weight: NonZeroU64::MIN,
        };
        let mut named: Vec<Input> = self.files.iter().cloned().map(unweighted).collect();
        named.extend_from_slice(&self.weighted_input);
        for list in &self.input_files {
            let text = files::read(list)?;
            for (number, line) in (1..).zip(files::lines(&text)) {
                let line = line.trim_ascii();
                if !line.is_empty() && !line.starts_with(b"#") {
                    let input = split_weight(line)
                        .unwrap_or_else(|| Ok(unweighted(files::os_string(line).into())));
                    named.push(input.with_context(|| format!("{}:{number}", list.display()))?);
                }
            }
        }
        let mut inputs = Vec::new();
        for input in named {
            expand(input, &mut inputs)?;
        }
        ensure!(
            !inputs.is_empty(),
            "no input files: the folders and lists are empty"
        );
        Ok(inputs)
    }
}

fn parse_weighted(text: OsString) -> Result<Input> {
    split_weight(text.as_encoded_bytes()).context("expected a number, a comma and a file")?
}

/// Splits `WEIGHT,FILE`. A comma that follows no number is part of a path.
fn split_weight(text: &[u8]) -> Option<Result<Input>> {
    let mut parts = text.splitn(2, |&byte| byte == b',').map(<[u8]>::trim_ascii);
    let (weight, path) = (str::from_utf8(parts.next()?).ok()?, parts.next()?);
    weight
        .parse::<f64>()
        .ok()
        .filter(|number| number.is_finite())?;
    let path = files::os_string(path).into();
    Some(match weight.parse() {
        Ok(weight) => Ok(Input { path, weight }),
        Err(_) => Err(anyhow!(
            "the weight must be a positive integer, not `{weight}`"
        )),
    })
}

fn expand(input: Input, inputs: &mut Vec<Input>) -> Result<()> {
    if input.path == Path::new("-") || !input.path.metadata().in_file(&input.path)?.is_dir() {
        inputs.push(input);
        return Ok(());
    }
    for entry in WalkDir::new(&input.path)
        .follow_links(true)
        .sort_by_file_name()
    {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let is_dangling =
                    |path: &&Path| path.is_symlink() && matches!(path.try_exists(), Ok(false));
                let Some(link) = error.path().filter(is_dangling) else {
                    // Its message has the path and the cause already.
                    bail!("{error}");
                };
                report(
                    "warning",
                    format_args!("{}: skipped, since it links to nothing", link.display()),
                );
                continue;
            }
        };
        if entry.file_type().is_file() {
            inputs.push(Input {
                path: entry.into_path(),
                weight: input.weight,
            });
        }
    }
    Ok(())
}
