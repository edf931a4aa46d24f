//! The verdicts, held to what the executor does with files.

mod bundled;
mod changes;
mod large;
mod random_edits;
mod support;
