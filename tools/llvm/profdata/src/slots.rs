//! Where a key goes in a hash table of an indexed profile.

/// The slot of a name in a table whose number of slots is a power of two.
pub(crate) fn slot_of(name_md5: u64, slots: usize) -> usize {
    name_md5 as usize & (slots - 1)
}

/// How many slots LLVM gives a table of this many entries.
pub(crate) fn slots_for(entries: usize) -> usize {
    match entries {
        ..=2 => 1,
        _ => (entries * 4 / 3 + 1).next_power_of_two(),
    }
}
