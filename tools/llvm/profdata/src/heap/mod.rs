//! Heap profiles, which LLVM calls MemProf: how much each call stack allocated, and how it was used.

mod data;
mod dwarf;
mod indexed;
mod model;
mod raw;
mod sets;
mod show;
mod stats;
mod summary;
mod symbols;

pub use model::HeapProfile;
pub(crate) use raw::read as read_raw;
pub use show::HeapReport;
pub use symbols::ProfiledBinary;
