use std::io::Write;
use std::path::PathBuf;

use bytespec_output::Output;

use crate::failure::{Failure, Result};
use crate::select;

/// Turn a Kaitai Struct format into a spec
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bytespec import gif.ksy -o gif.bspec
  bytespec import wav.ksy -I kaitai_struct_formats")]
pub(crate) struct Args {
    /// A .ksy file
    #[arg(value_name = "KSY")]
    format: PathBuf,
    /// A folder to look in for imports that start with `/`; may be repeated
    #[arg(short = 'I', long = "import-path", value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where to write the spec
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

impl Args {
    pub(super) fn run(&self) -> Result {
        let text = select::import(&self.format, &self.folders)?;
        Output::create(&self.output)
            .and_then(|mut output| {
                output.write_all(text.as_bytes())?;
                output.commit()
            })
            .map_err(|error| Failure::writing(&self.output, error))
    }
}
