mod api;
mod decoded;
mod edit;
mod server;
mod session;
mod watcher;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use crate::failure::{Failure, Result, is_standard_stream, note};
use crate::subject::{FormatArgs, Leniency};
use server::Server;
use session::{Session, Setup};

/// Explore a file in the browser, on a page that follows each change to the file or the spec
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bytespec explore logo.png
  bytespec explore save.bin --spec save.bspec")]
pub(crate) struct Args {
    /// The file to read, which is never changed
    file: PathBuf,
    /// The port on 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the URL without opening it
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    leniency: Leniency,
    #[command(flatten)]
    format: FormatArgs,
}

impl Args {
    pub(super) fn run(&self) -> Result {
        self.format.limits.with_stack(|| self.explore())
    }

    fn explore(&self) -> Result {
        if self.format.spec.as_deref().is_some_and(is_standard_stream) {
            return Err(Failure::Usage(
                "`explore` watches its spec, so that cannot be `-`".into(),
            ));
        }
        // The server's threads need it for as long as the process runs.
        let setup = Box::leak(Box::new(Setup {
            file: self.file.clone(),
            format: self.format.clone(),
            leniency: self.leniency,
        }));
        let server = Server::bind(self.port.unwrap_or(0))?;
        let session = Arc::new(Session::open(setup)?);
        watcher::start(Arc::clone(&session))?;
        let url = server.url();
        writeln!(io::stdout(), "{url}")?;
        if !self.no_open
            && let Err(error) = open::that_detached(&url)
        {
            note(format_args!(
                "cannot start a browser ({error}); open the URL yourself"
            ));
        }
        server.run(session)
    }
}
