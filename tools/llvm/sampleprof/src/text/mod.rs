//! The text form. A function's lines are indented by one space for each level of inlining:
//!
//! ```text
//! main:30:1
//!  1: 10 puts:10
//!  2.4: step:20
//!   0: 20
//!  !CFGChecksum: 7
//! ```

mod line;
mod read;
mod write;

pub(crate) use read::{read, starts_with_function};
pub(crate) use write::write;
