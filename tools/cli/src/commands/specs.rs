use std::io::Write;

use bytespec_output::Output;
use clap::builder::PossibleValuesParser;

use crate::bundled::Bundled;
use crate::failure::Result;
use crate::show;
use crate::style::{self, Palette};

/// List the bundled specs, or print one's source
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bytespec specs
  bytespec specs profraw > profraw.bspec")]
pub(crate) struct Args {
    /// The spec to print
    #[arg(value_parser = PossibleValuesParser::new(Bundled::all().map(|spec| spec.name)))]
    name: Option<String>,
}

impl Args {
    pub(super) fn run(&self) -> Result {
        let mut out = Output::create("-")?;
        match self.name.as_deref().and_then(Bundled::named) {
            Some(spec) => out.write_all(spec.source().as_bytes())?,
            None => list(&mut out)?,
        }
        Ok(out.commit()?)
    }
}

fn list(out: &mut Output) -> Result {
    let palette = Palette::for_stdout();
    let width = Bundled::all()
        .map(|spec| spec.name.len())
        .max()
        .unwrap_or(0);
    for spec in Bundled::all() {
        let summary = show::summary(&spec.compile()?.docs);
        let title = summary
            .split([':', ';'])
            .next()
            .and_then(|title| title.split(". ").next());
        let title = title.unwrap_or_default().trim_end_matches('.');
        writeln!(
            out,
            "{:width$}  {title}",
            palette.paint(style::NAME, spec.name)
        )?;
    }
    Ok(())
}
