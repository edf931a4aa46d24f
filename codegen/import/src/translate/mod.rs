//! One type, in one of its uses, as a struct.
//!
//! Kaitai computes an instance when something first asks for it, and a struct reads its members in order. So each instance
//! is put just before the member that first names it, or else after the `seq`.

mod ahead;
mod body;
mod calls;
mod fields;
mod members;
mod paths;
mod streams;
mod switches;
mod values;

pub(crate) use body::Context;
pub(crate) use members::translate;
