//! Output for command-line tools: files that are replaced whole or not at all, and text that cannot
//! take over a terminal.
//!
//! ```
//! use std::io::Write;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("names.txt");
//! let mut output = bytespec_output::Output::create(&path)?;
//! writeln!(output, "{}", bytespec_output::printable("bell\x07"))?;
//! output.commit()?;
//! assert_eq!(std::fs::read_to_string(&path)?, "bell\\u{7}\n");
//! # Ok::<(), std::io::Error>(())
//! ```

#![forbid(unsafe_code)]

mod file;
mod terminal;

pub use file::{Output, is_closed_pipe, write};
pub use terminal::printable;
