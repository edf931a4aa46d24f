//! The two binary forms, between the types of their spec and those of a profile.

mod read;
mod records;
mod section;
mod write;

pub(crate) use read::{has_magic, read};
pub use section::SectionInfo;
pub(crate) use write::{write_extensible, write_plain};
