//! What errors say.

use bytespec::ErrorKind::{Invalid, Truncated, Unsupported};
use bytespec::prelude::*;
use generated_tests::{archive, log, places, profraw};

use crate::{ARCHIVE, LOG, failure, hex};

const PROFILE: &[u8] = include_bytes!("../../samples/profraw/v10-le64-fe-basic.profraw");

fn changed(bytes: &[u8], index: usize, byte: u8) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[index] = byte;
    bytes
}

#[test]
fn a_read_error_names_the_field_and_the_absolute_offset() {
    let read = |index, byte| {
        failure(archive::Archive::from_bytes(&changed(
            &hex(ARCHIVE),
            index,
            byte,
        )))
    };
    assert_eq!(read(1, 0), (Invalid, "magic".into(), 0));
    assert_eq!(read(4, 3), (Invalid, "version".into(), 4));
    assert_eq!(read(21, 0xff), (Invalid, "entries[0].body.text".into(), 21));
    assert_eq!(read(26, 0xff), (Truncated, "entries[1].body".into(), 36));
    assert_eq!(read(12, 0), (Invalid, "crc".into(), 40));
}

#[test]
fn a_message_says_what_was_expected_and_found() {
    let error = archive::Archive::from_bytes(&changed(&hex(ARCHIVE), 4, 3)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "invalid in `version` at offset 4: expected version in 1..=2, found 3"
    );
}

#[test]
fn leftover_bytes_are_an_error_unless_a_prefix_is_asked_for() {
    let bytes = [hex(ARCHIVE), vec![0]].concat();
    assert_eq!(
        failure(archive::Archive::from_bytes(&bytes)),
        (Invalid, String::new(), 44)
    );
    assert_eq!(
        archive::Archive::from_prefix(&bytes).map(|(_, used)| used),
        Ok(44)
    );
    assert_eq!(
        archive::ArchiveView::from_prefix(&bytes).map(|(_, used)| used),
        Ok(44)
    );
}

#[test]
fn running_past_a_region_is_corruption_not_truncation() {
    let bytes = changed(&hex(LOG), 8, 9);
    assert_eq!(
        failure(log::Log::from_bytes(&bytes)),
        (Invalid, "ids[0].bytes".into(), 16)
    );
}

#[test]
fn a_truncation_never_asks_for_more_than_is_missing() {
    let bytes = hex(ARCHIVE);
    for len in 0..bytes.len() {
        let needed = archive::Archive::from_bytes(&bytes[..len])
            .unwrap_err()
            .needed();
        assert!(
            needed.is_some_and(|needed| (1..=(bytes.len() - len) as u64).contains(&needed)),
            "at {len}"
        );
    }
}

#[test]
fn an_unknown_profile_version_is_unsupported() {
    for version in [0, 4, 6, 12] {
        let read = profraw::RawFile::from_bytes(&changed(&PROFILE[..20], 8, version));
        assert_eq!(failure(read), (Unsupported, "profiles[0].format".into(), 8));
    }
}

#[test]
fn a_short_profile_is_truncated_wherever_it_ends() {
    for len in 1..PROFILE.len() {
        assert_eq!(
            failure(profraw::RawFile::from_bytes(&PROFILE[..len])).0,
            Truncated,
            "at {len}"
        );
        assert_eq!(
            failure(profraw::RawFileView::from_bytes(&PROFILE[..len])).0,
            Truncated,
            "at {len}"
        );
    }
    let in_second_record = 128 + 32 + 64 + 9;
    let read = profraw::RawFile::from_bytes(&PROFILE[..in_second_record]);
    assert_eq!(
        failure(read),
        (Truncated, "profiles[0].records[1].hash".into(), 232)
    );
}

#[test]
fn a_writer_refuses_what_would_read_back_differently() {
    let good = archive::Archive::from_bytes(&hex(ARCHIVE)).unwrap();
    let path = |change: fn(&mut archive::Archive)| {
        let mut value = good.clone();
        change(&mut value);
        let mut output = vec![1, 2];
        let (kind, path, _) = failure(value.append_to(&mut output));
        assert_eq!((kind, output), (Invalid, vec![1, 2]));
        path
    };
    assert_eq!(path(|value| value.version = 3), "version");
    assert_eq!(path(|value| value.version = 1), "entries[0].stamp");
    assert_eq!(
        path(|value| value.entries[1].kind = archive::Kind::Text),
        "entries[1].body"
    );
    assert_eq!(
        path(|value| value.entries[1].body = archive::EntryBody::Data(vec![0; 65_536])),
        "entries[1].size"
    );
    assert_eq!(
        path(|value| value.entries = vec![value.entries[0].clone(); 65_536]),
        "count"
    );

    let mut directory = places::Directory::default();
    directory.comment = "END! and enough bytes after it".into();
    assert_eq!(failure(directory.to_bytes()).0, Invalid);
}
