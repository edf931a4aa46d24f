//! `show`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use bytespec_profdata::{HeapReport, Profile, ShowOptions};

use crate::files::{self, BinaryArgs, InFile};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A raw, indexed or text profile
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
    /// The input is an instrumentation profile, which is the default
    #[arg(long, hide = true)]
    instr: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let name = args.file.display();
    let bytes = files::read(&args.file)?;
    ensure!(!bytes.is_empty(), "{name}: empty raw profile file");
    if args.memory {
        let report = HeapReport::read(&bytes, &args.binaries.load_profiled()?);
        let report = report.in_file(&args.file)?;
        return files::write_text(&args.output, |out| report.write(out));
    }
    let profile = Profile::read(&bytes, &args.binaries.load()?).in_file(&args.file)?;
    files::write_text(&args.output, |out| profile.show(&args.options, out))
}
