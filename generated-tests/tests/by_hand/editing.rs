//! Edits in place.

use bytespec::prelude::*;
use bytespec::{ErrorKind, Patch};
use generated_tests::{archive, log, places, profraw};

use crate::{ARCHIVE, LOG, failure, hex};

fn applied(patch: Patch<'_>, bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    patch.apply(&mut bytes).unwrap();
    bytes
}

#[test]
fn an_edit_changes_its_field_and_leaves_odd_padding_alone() {
    let mut bytes = hex(LOG);
    bytes[39] = 0x55;
    let view = log::LogView::from_bytes(&bytes).unwrap();
    let editor = view.events().get(1).unwrap().edit();
    assert_eq!(
        applied(editor.delta(-1).unwrap(), &bytes),
        [&bytes[..36], &hex("ffff 0055")].concat()
    );
    assert_eq!(
        failure(editor.address(1 << 32)),
        (ErrorKind::Invalid, "address".into(), 32)
    );

    let editor = view.ids().get(0).unwrap().edit();
    assert_eq!(
        applied(editor.bytes(&[1, 2, 3]).unwrap(), &bytes),
        [&bytes[..16], &[1, 2, 3], &bytes[19..]].concat()
    );
    assert_eq!(failure(editor.bytes(&[1, 2])).0, ErrorKind::Invalid);
}

#[test]
fn a_field_under_a_checksum_cannot_be_edited() {
    let bytes = hex(ARCHIVE);
    let entry = archive::ArchiveView::from_bytes(&bytes)
        .unwrap()
        .entries()
        .get(0)
        .unwrap();
    assert_eq!(
        failure(entry.edit().stamp(1)),
        (ErrorKind::Invalid, "stamp".into(), 12)
    );

    let bytes = hex("0a ec08 eb 0102 0304 0506");
    assert!(
        places::PacketView::from_bytes(&bytes)
            .unwrap()
            .payload()
            .edit(0, 1)
            .is_err()
    );
}

#[test]
fn a_counter_is_edited_in_the_order_of_its_file() {
    let bytes = include_bytes!("../../samples/profraw/v9-be64-fe-mcdc.profraw");
    let counters = |bytes| match profraw::RawProfileView::from_bytes(bytes)
        .unwrap()
        .counters()
    {
        profraw::RawProfileCountersView::Words(words) => words,
        other => panic!("{other:?}"),
    };
    let patch = counters(bytes).edit(1, 0x0102).unwrap();
    assert_eq!(patch.bytes(), hex("0000000000000102"));
    let edited = applied(patch, bytes);
    assert_eq!(counters(&edited).get(1), Some(0x0102));
}

#[test]
fn an_entry_of_an_archive_is_edited_though_some_of_it_is_looked_ahead_at() {
    let mut bytes = include_bytes!("../../samples/zip/plain.zip").to_vec();
    let archive = generated_tests::zip::ArchiveView::from_bytes(&bytes).unwrap();
    let entry = archive.entries().get(0).unwrap();
    let patch = entry.edit().external_attributes(7).unwrap();
    patch.apply(&mut bytes).unwrap();
    let archive = generated_tests::zip::Archive::from_bytes(&bytes).unwrap();
    assert_eq!(archive.entries[0].external_attributes, 7);
}
