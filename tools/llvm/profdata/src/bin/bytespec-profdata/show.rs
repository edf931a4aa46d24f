//! `show`

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use bytespec_profdata::{HeapReport, Profile, ShowOptions};

use crate::files::{self, BinaryArgs, InFile};
use crate::sample;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A profile of any form
    file: PathBuf,
    /// Where to write
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    options: ShowOptions,
    #[command(flatten)]
    binaries: BinaryArgs,
    /// Print the heap profile
    #[arg(long, conflicts_with = "instr")]
    memory: bool,
    /// The input is a sample profile
    #[arg(long, conflicts_with_all = ["instr", "memory"])]
    sample: bool,
    /// The input is an instrumentation profile, which is the default
    #[arg(long, hide = true)]
    instr: bool,
    /// How to print: a sample profile can be JSON, and a heap profile is always YAML
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    show_format: ShowFormat,
    /// The same as --show-format=json
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sampled: sample::ShowArgs,
    #[command(flatten)]
    reading: sample::ReadArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ShowFormat {
    Text,
    Json,
    Yaml,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let format = if args.json {
        ShowFormat::Json
    } else {
        args.show_format
    };
    match format {
        ShowFormat::Json if !args.sample => bail!("unsupported: JSON output without --sample"),
        ShowFormat::Yaml if !args.memory => bail!("unsupported: YAML output without --memory"),
        _ => {}
    }
    let name = args.file.display();
    let bytes = files::read(&args.file)?;
    if args.sample {
        ensure!(!bytes.is_empty(), "{name}: empty sample profile");
        let file = args
            .reading
            .read(&bytes)
            .with_context(|| name.to_string())?;
        return files::write_text(&args.output, |out| {
            args.sampled
                .write(&file, &args.options, format == ShowFormat::Json, out)
        });
    }
    ensure!(!bytes.is_empty(), "{name}: empty raw profile file");
    if args.memory {
        let report = HeapReport::read(&bytes, &args.binaries.load_profiled()?);
        let report = report.in_file(&args.file)?;
        return files::write_text(&args.output, |out| report.write(out));
    }
    let profile = Profile::read(&bytes, &args.binaries.load()?).in_file(&args.file)?;
    files::write_text(&args.output, |out| profile.show(&args.options, out))
}
