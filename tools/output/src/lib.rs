//! Output for command-line tools: files that are replaced whole or not at all, and never if they are
//! [inputs](note_input); text that cannot take over a terminal; and a clean end when [memory](Allocator)
//! runs out.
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

// Only signal handling and the allocator are exempt.
#![deny(unsafe_code)]

mod draft;
mod exit;
mod file;
mod inputs;
mod memory;
mod terminal;

pub use exit::exit_at_once;
pub use file::{Output, is_closed_pipe, write};
pub use inputs::{ReplacesInput, check_output, note_input};
pub use memory::Allocator;
pub use terminal::printable;
