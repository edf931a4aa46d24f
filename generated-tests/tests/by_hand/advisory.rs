//! Advisory checksums and parts.

use bytespec::prelude::*;
use generated_tests::advisory::*;

#[test]
fn a_wrong_checksum_reads_and_is_written_right() {
    let loose = Loose::from_bytes(&[2, 1, 2, 0xff]).unwrap();
    assert_eq!(loose.to_bytes().unwrap(), [2, 1, 2, 3]);
}

#[test]
fn a_part_with_any_flaw_keeps_its_bytes() {
    let good = Note::from_bytes(&[4, 1, b'a', 0, 0x60, 9]).unwrap();
    assert!(matches!(&good.detail, NoteDetail::Read(detail) if detail.name == "a"));
    let flawed: [&[u8]; 5] = [
        &[4, b'a', 0, 0x65],
        &[1, 0xff, 0, 0xfe],
        &[1, b'a', 0, 0],
        &[1, b'a', 0, 0x60, 0],
        &[1],
    ];
    for part in flawed {
        let bytes = [&[part.len() as u8], part, &[9]].concat();
        let note = Note::from_bytes(&bytes).unwrap();
        assert_eq!(
            (&note.detail, note.last),
            (&NoteDetail::Unread(part.to_vec()), 9)
        );
        assert_eq!(note.to_bytes().unwrap(), bytes);
    }
}

#[test]
fn a_count_outside_an_unread_part_is_kept() {
    let bytes = [1, 5, 0];
    let tagged = Tagged::from_bytes(&bytes).unwrap();
    assert_eq!(tagged.body, TaggedBody::Unread(Vec::new()));
    assert_eq!(tagged.to_bytes().unwrap(), bytes);
}

#[test]
fn a_region_that_is_cut_short_is_an_error() {
    let error = Note::from_bytes(&[4, 1]).unwrap_err();
    assert_eq!(error.kind(), bytespec::ErrorKind::Truncated);
}
