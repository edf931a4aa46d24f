//! Printing the program's bodies as Rust.

mod ahead;
mod checks;
mod coded;
pub(crate) mod codings;
mod draw;
mod holders;
mod items;
mod links;
mod loans;
mod moves;
mod read;
mod read_loops;
mod rounds;
mod search;
mod skip;
mod steps;
mod terms;
mod write;
