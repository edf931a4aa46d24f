//! The text form of a profile, `.proftext`.

mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::write_function;
