//! The text form of a profile, `.proftext`.

mod read;
mod write;

pub(crate) use read::{is_yaml, read};
pub(crate) use write::write_function;

/// What stands for a call target or virtual table whose name is not known.
const UNKNOWN_TARGET: &[u8] = b"** External Symbol **";
