use std::io::Write;
use std::path::PathBuf;

use bytespec_layout::Selection;
use bytespec_output::printable;

use crate::failure::{Failure, Result};
use crate::select::{self, TypeArgs};

/// Print the offsets and sizes of a spec's structs, or a C header for them
#[derive(clap::Args)]
#[command(
    after_help = "\
Examples:
  bytespec layout profraw --type DataRecord -P version=10 -P word=8
  bytespec layout archive.bspec --format markdown -o archive.md
  bytespec layout rseq --format c -o rseq_layout.h",
    mut_arg("type_name", |arg| arg.help("The struct to show [default: all]")),
    mut_arg("params", |arg| arg.help("Set a parameter, or a field such as a version; may be repeated"))
)]
pub(crate) struct Args {
    /// A spec file, or the name of a bundled spec
    spec: PathBuf,
    #[command(flatten)]
    selection: TypeArgs,
    /// What to write
    #[arg(long, default_value = "table")]
    format: Format,
    /// Where to write it
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Plain text
    Table,
    /// A reference page, with the doc comments
    Markdown,
    /// A header for the structs of fixed size
    C,
}

impl Args {
    pub(super) fn run(&self) -> Result {
        let spec = select::compile(&self.spec)?;
        let params = self.selection.params.iter();
        let params: Vec<(&str, &str)> = params.map(|(name, value)| (&**name, &**value)).collect();
        let mut selection = Selection::new(&spec, self.selection.type_name.as_deref(), &params)
            .map_err(|error| Failure::Usage(error.to_string()))?;
        match self.selection.endian {
            Some(select::Endian::Little) => selection = selection.little_endian(),
            Some(select::Endian::Big) => selection = selection.big_endian(),
            None => {}
        }
        let text = match self.format {
            Format::Table => selection.table(),
            Format::Markdown => selection.markdown(),
            Format::C => header(&selection)?,
        };
        let lines: Vec<_> = text.split('\n').map(printable).collect();
        bytespec_output::write(&self.output, lines.join("\n"))
            .map_err(|error| Failure::writing(&self.output, error))
    }
}

fn header(selection: &Selection) -> Result<String> {
    let header = selection.c_header();
    for reason in &header.skipped {
        // A note that cannot be shown is no reason to lose the header, which repeats it.
        let _ = writeln!(std::io::stderr(), "note: left out {}", printable(reason));
    }
    if header.structs.is_empty() {
        let failure = Failure::new("there is no struct of fixed size to put in a header");
        return Err(
            failure.help("if a version or a count decides the size, give it with `-P name=value`")
        );
    }
    Ok(header.text)
}
