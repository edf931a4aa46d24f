use std::io::Write;
use std::path::PathBuf;

use bytespec_executor::json::Document;
use bytespec_executor::{Format, Options, Spec};
use bytespec_front::ir;
use bytespec_output::Output;

use crate::bundled::Bundled;
use crate::failure::{Failure, Result, warn};
use crate::subject::FormatArgs;
use crate::{input, select};

/// Build a file from JSON, with its counts, sizes, padding and checksums computed
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bytespec dump --json old.profraw | bytespec encode - -o new.profraw
  bytespec encode save.json --spec save.bspec -o save.bin")]
pub(crate) struct Args {
    /// JSON as `dump --json` prints it
    json: PathBuf,
    /// The file to write, which any error leaves untouched
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Ignore `$spelling`: write zero padding, the shortest numbers and pools in order
    #[arg(long)]
    canonical: bool,
    #[command(flatten)]
    format: FormatArgs,
}

impl Args {
    pub(super) fn run(&self) -> Result {
        self.format.check_inputs(&[&self.json])?;
        self.format.limits.with_stack(|| self.encode())
    }

    fn encode(&self) -> Result {
        let json = input::read(&self.json)?;
        bytespec_output::check_output(&self.output)?;
        let in_json = |error| Failure::in_file(&self.json, error);
        let given = self.format.spec.as_ref().map(|spec| select::compile(spec));
        let given = given.transpose()?.map(Spec::new);
        let encode = |document: &Document<'_>| {
            let format = self.format(document, given.as_ref())?;
            bytespec_output::check_output(&self.output)?;
            if self.canonical {
                document.encode_canonical(&format)
            } else {
                document.encode_reporting(&format, |loss| warn(&self.json, loss))
            }
            .map_err(in_json)
        };
        let bytes = Document::process(&json, encode).map_err(in_json)??;

        let unwritable = |error| Failure::writing(&self.output, error);
        let mut output = Output::create(&self.output).map_err(unwritable)?;
        if output.is_terminal() {
            let message = "binary data would garble the terminal; write to a file or a pipe";
            return Err(Failure::Usage(message.into()));
        }
        output
            .write_all(&bytes)
            .and_then(|()| output.commit())
            .map_err(unwritable)
    }

    fn format(&self, document: &Document<'_>, given: Option<&Spec>) -> Result<Format> {
        let stated = document.options();
        let options = self.format.ty.apply(stated.clone());
        let is_all_from_json = options == stated && stated != Options::new();
        let options = options.limits(self.format.limits.limits());
        let spec = match given {
            Some(spec) => spec.clone(),
            None => Spec::new(self.named_spec(document)?),
        };
        match spec.format(&options) {
            Err(error) if is_all_from_json => Err(Failure::in_file(&self.json, error)),
            result => Ok(result?),
        }
    }

    fn named_spec(&self, document: &Document<'_>) -> Result<ir::Spec> {
        // `$spec` is never a path: JSON from elsewhere must not choose which files are read.
        let cause = match document.spec_name() {
            Some(name) => match Bundled::named(name) {
                Some(bundled) => return Ok(bundled.compile()?),
                None => format!("in `$spec`: no bundled spec is called `{name:.40}`"),
            },
            None => "no `$spec` key tells its format".to_owned(),
        };
        Err(Failure::in_file(&self.json, cause).help(Bundled::advice()))
    }
}
