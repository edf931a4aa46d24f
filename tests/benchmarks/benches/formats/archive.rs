//! The entries of a tar archive, with the checksum of each header.

use std::io::Cursor;

use bytespec::prelude::*;
use bytespec_formats::tar::EntryView;

pub(crate) fn file() -> Vec<u8> {
    crate::shell::printed("tar --format=ustar -cf - -C /usr/include linux")
}

pub(crate) fn ours(bytes: &[u8]) -> u64 {
    // The zeros at the end are no entry.
    let entries = EntryView::each_in(bytes).validating().map_while(Result::ok);
    let sums = entries.map(|entry| entry.size() + entry.name().as_bytes().len() as u64);
    sums.sum()
}

pub(crate) fn theirs(bytes: &[u8]) -> u64 {
    let mut archive = tar::Archive::new(Cursor::new(bytes));
    let entries = archive.entries_with_seek().unwrap().map(Result::unwrap);
    entries
        .map(|entry| entry.size() + entry.path_bytes().len() as u64)
        .sum()
}
