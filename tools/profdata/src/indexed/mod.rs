//! Indexed profiles, `.profdata`.

mod read;
mod version;
mod write;

pub(crate) use read::read;
pub use version::IndexVersion;

/// The slot of a name in a table whose number of slots is a power of two.
fn slot_of(name_md5: u64, slots: usize) -> usize {
    name_md5 as usize & (slots - 1)
}
