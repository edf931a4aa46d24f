//! The files that this process has read, which no output may replace.

use std::error::Error;
use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use same_file::Handle;

static INPUTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Notes that the command reads `path`, or standard input for `-`. From then on,
/// [`Output::create`](crate::Output::create) refuses that file under any name.
pub fn note_input(path: impl AsRef<Path>) {
    let mut inputs = INPUTS.lock().unwrap_or_else(PoisonError::into_inner);
    inputs.push(path.as_ref().to_owned());
}

/// Refuses a `path` that is a [noted input](note_input). `-` is standard output.
pub fn check_output(path: impl AsRef<Path>) -> Result<(), ReplacesInput> {
    let Some(output) = regular_file(path.as_ref(), Handle::stdout) else {
        return Ok(());
    };
    let inputs = INPUTS.lock().unwrap_or_else(PoisonError::into_inner);
    let is_output = |input: &&PathBuf| regular_file(input, Handle::stdin).as_ref() == Some(&output);
    match inputs.iter().find(is_output) {
        Some(input) => Err(ReplacesInput(input.clone())),
        None => Ok(()),
    }
}

/// A terminal or a socket may well be both read and written, and opening a named pipe would wait.
fn regular_file(path: &Path, stream: fn() -> io::Result<Handle>) -> Option<Handle> {
    let handle = if path == Path::new("-") {
        stream().ok()?
    } else {
        path.is_file().then(|| Handle::from_path(path))?.ok()?
    };
    let is_file = handle.as_file().metadata().ok()?.is_file();
    is_file.then_some(handle)
}

/// An output is one of the command's inputs. It is the inner error of an [`io::Error`].
#[derive(Debug)]
pub struct ReplacesInput(PathBuf);

impl Display for ReplacesInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the output would replace the input ")?;
        match self.0.to_str() {
            Some("-") => f.write_str("that standard input comes from"),
            _ => self.0.display().fmt(f),
        }
    }
}

impl Error for ReplacesInput {}

impl From<ReplacesInput> for io::Error {
    fn from(error: ReplacesInput) -> Self {
        Self::new(io::ErrorKind::InvalidInput, error)
    }
}
