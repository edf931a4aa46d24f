//! The analysis, through the text of specs.

mod bits;
mod diagnostics;
mod formats;
mod layouts;
mod limits;
mod plans;
mod proofs;
mod schedules;
mod soundness;
mod support;
