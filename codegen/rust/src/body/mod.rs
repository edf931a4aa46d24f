//! Printing the program's bodies as Rust.

mod checks;
mod coded;
pub(crate) mod codings;
mod draw;
mod holders;
mod moves;
mod read;
mod read_loops;
mod skip;
mod steps;
mod terms;
mod write;
