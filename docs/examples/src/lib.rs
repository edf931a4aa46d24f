//! What the examples in `src/bin` share.

use std::error::Error;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

/// The result of an example.
pub type Outcome = Result<(), Box<dyn Error>>;

/// Hands `program` the bytes of the file that the command line names, and standard output.
pub fn run(usage: &str, program: fn(&[u8], &mut dyn Write) -> Outcome) -> ExitCode {
    run_on_file(usage, |mut file, out| {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        program(&bytes, out)
    })
}

/// [`run`] for a program that reads the file itself.
pub fn run_on_file(usage: &str, program: impl Fn(File, &mut dyn Write) -> Outcome) -> ExitCode {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [path] = arguments.as_slice() else {
        eprintln!("usage: {usage}");
        return ExitCode::from(2);
    };
    let mut out = io::stdout().lock();
    let mut attempt = || -> Outcome {
        program(File::open(path)?, &mut out)?;
        Ok(out.flush()?)
    };
    match attempt() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}: {error}", path.display());
            ExitCode::FAILURE
        }
    }
}
