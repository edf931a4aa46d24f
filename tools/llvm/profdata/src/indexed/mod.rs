//! Indexed profiles, `.profdata`.

mod doubt;
mod read;
mod version;
mod write;

pub use doubt::VersionDoubt;
pub(crate) use read::read;
pub use version::IndexVersion;
