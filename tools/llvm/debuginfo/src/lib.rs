//! Where in the source an address of an ELF file is, and which calls were inlined there.
//!
//! [`DebugSections`] holds a binary's DWARF, and [`DebugInfo`] parses as much of it as is asked for.
//! The answers are those of LLVM's symbolizer, since LLVM's compilers look for them in a profile.

#![forbid(unsafe_code)]

mod error;
mod info;
mod lines;
mod names;
mod ranges;
mod scopes;
mod sections;
mod slice;
mod units;

pub use error::Error;
pub use info::{DebugInfo, Frame, Functions, Place, Scope};
pub use lines::Position;
pub use names::without_suffixes;
pub use sections::{DebugSections, section_content};
