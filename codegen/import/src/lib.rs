//! Turns a Kaitai Struct format into a bytespec spec.
//!
//! [`import`] reads a `.ksy` file and those that it imports, and gives one formatted spec that passes the checker. It
//! refuses what a spec cannot say, and never gives one that reads another value than Kaitai does.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("note.ksy");
//! std::fs::write(&path, "{ meta: { id: note }, seq: [{ id: len, type: u1 }, { id: text, size: len }] }")?;
//! let imported = bytespec_import::import(&path, &[])?;
//! assert!(imported.text.contains("text: [u8; len],"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod document;
mod enums;
mod expr;
mod facts;
mod items;
mod ksy;
mod model;
mod names;
mod print;
mod problem;
mod settle;
mod term;
mod translate;
mod typing;

use std::path::{Path, PathBuf};

pub use problem::{Place, Problem};

/// Enough for the deepest nesting that an import allows.
const STACK_SIZE: usize = 64 << 20;

/// A format as a spec.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The text of the spec.
    pub text: String,
    /// What the spec leaves out. None of it changes how a file is read.
    pub warnings: Vec<Problem>,
    /// The `.ksy` files that were read.
    pub files: Vec<PathBuf>,
}

/// Imports the format at `path`. An import that starts with `/` is looked for in `folders`, and then in the folders that
/// `path` is in.
///
/// # Errors
///
/// Fails if a file cannot be read or is no valid format, or if a spec cannot say the format.
pub fn import(path: &Path, folders: &[PathBuf]) -> Result<Imported, Problem> {
    let work = || {
        let (model, files) = ksy::load(path, folders)?;
        let (text, warnings) = settle::settle(&model)?;
        Ok(Imported {
            text,
            warnings,
            files,
        })
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_SIZE)
            .spawn_scoped(scope, work);
        let thread = thread.map_err(|error| Place::start_of(path).problem(error))?;
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
