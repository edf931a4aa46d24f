//! What `cargo xtask gen` writes for every spec, checked in so that a change to the generator shows as a
//! change to its output. It builds without the macros.

#![forbid(unsafe_code)]

pub mod custom;
mod generated;

pub use generated::*;
