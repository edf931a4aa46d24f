use std::path::PathBuf;

use bytespec::prelude::*;
use bytespec_formats::zip::{Archive, Entry};

use crate::json;
use crate::support::{installed, judge, rewrite_each, sample};

fn files() -> Vec<PathBuf> {
    let mut files = installed(&["python3-pip-whl"], b"PK\x03\x04");
    files.extend(["zip/plain.zip", "zip/descriptors.jar"].map(sample));
    files
}

fn names(bytes: &[u8]) -> Vec<String> {
    judge(&["unzip", "-Z1", "{}"], bytes)
        .lines()
        .map(String::from)
        .collect()
}

/// The wheel was patched in place, which left a member out of order and bytes that belong to none.
#[test]
fn real_files_keep_their_members() {
    rewrite_each("zip", &files(), |path, bytes, written| {
        judge(&["unzip", "-tq", "{}"], written);
        assert!(names(written) == names(bytes), "{path:?}");
    });
}

#[test]
fn a_member_is_renamed_and_another_removed() {
    for path in files() {
        let bytes = std::fs::read(path).unwrap();
        let (mut archive, mut expected) = (Archive::from_bytes(&bytes).unwrap(), names(&bytes));
        let content = archive.entries[0].content().unwrap();
        archive.remove(&expected.remove(1)).unwrap();
        archive.rename(&expected[0], "a/much/longer/name").unwrap();
        expected[0] = "a/much/longer/name".into();
        let edited = archive.to_bytes().unwrap();
        judge(&["unzip", "-tq", "{}"], &edited);
        assert_eq!(names(&edited), expected);
        assert_eq!(
            judge(&["unzip", "-p", "{}", &expected[0]], &edited).as_bytes(),
            content
        );

        let through_json = json::edit("zip", &bytes, |file| {
            let entries = json::array(&mut file["entries"]);
            entries.remove(1);
            entries[0]["name"] = "a/much/longer/name".into();
            entries[0]["member"]["name"] = "a/much/longer/name".into();
        });
        assert!(through_json == edited);
    }
}

#[test]
fn a_member_is_added_to_a_streamed_archive() {
    let mut archive =
        Archive::from_bytes(&std::fs::read(sample("zip/streamed.zip")).unwrap()).unwrap();
    archive.rename("-", "first").unwrap();
    archive
        .entries
        .push(Entry::new("second", "more and more and more").unwrap());
    let edited = archive.to_bytes().unwrap();
    judge(&["unzip", "-tq", "{}"], &edited);
    assert_eq!(
        judge(&["unzip", "-p", "{}", "second"], &edited),
        "more and more and more"
    );
}
