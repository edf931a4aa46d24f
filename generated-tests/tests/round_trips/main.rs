//! The tests that `cargo xtask gen` writes for every spec.

mod generated;
