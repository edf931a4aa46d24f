//! Printing the program's bodies as Rust.

mod checks;
mod coded;
mod draw;
mod moves;
mod read;
mod read_loops;
mod steps;
mod terms;
mod write;
