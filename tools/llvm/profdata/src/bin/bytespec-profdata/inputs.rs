//! Finding the files to merge.

use std::ffi::{OsStr, OsString};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytespec_profdata::Input;
use walkdir::WalkDir;

use crate::files::{self, InFile};
use crate::report::{warn, wrong_usage};

#[derive(clap::Args)]
pub(crate) struct InputArgs {
    /// Profiles, or folders in which every file is one
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A profile whose counts are multiplied by WEIGHT; may be repeated
    #[arg(long, value_name = "WEIGHT,FILE")]
    weighted_input: Vec<OsString>,
    /// A file with one `FILE` or `WEIGHT,FILE` on each line
    #[arg(short = 'f', long, value_name = "LIST")]
    input_files: Vec<PathBuf>,
}

/// How many inputs of a merge were bad.
#[derive(Clone, Copy, Default)]
pub(crate) struct Faults {
    /// Nothing of these was merged.
    pub(crate) skipped: usize,
    /// These were merged, but have counts that no program reaches.
    pub(crate) suspect: usize,
}

impl InputArgs {
    /// The files in LLVM's order, which decides whose record wins a mismatch.
    pub(crate) fn list(&self) -> Result<Vec<Input>> {
        let unweighted = |path| Input {
            path,
            weight: NonZeroU64::MIN,
        };
        let mut named: Vec<Input> = self.files.iter().cloned().map(unweighted).collect();
        named.extend(self.weighted_input.iter().map(|text| parse_weighted(text)));
        if named.is_empty() && self.input_files.is_empty() {
            let program = PathBuf::from(std::env::args_os().next().unwrap_or_default());
            let program = program.file_name().unwrap_or_default().display();
            wrong_usage(format_args!(
                "no input files specified. See {program} merge -help for the ways to name a FILE"
            ));
        }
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

fn parse_weighted(text: &OsStr) -> Input {
    split_weight(text.as_encoded_bytes()).and_then(Result::ok).unwrap_or_else(|| {
        wrong_usage(format_args!(
            "input weight must be a positive integer, as in --weighted-input=2,FILE; found `{}`",
            text.display()
        ))
    })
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
                warn(format_args!(
                    "{}: skipped, since it links to nothing",
                    link.display()
                ));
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
