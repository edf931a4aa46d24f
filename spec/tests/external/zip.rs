use std::path::PathBuf;

use bytespec::prelude::*;
use bytespec_formats::zip::{Archive, Entry};

use crate::engines::Engines;
use crate::json;
use crate::support::{case, installed, judge, rewrite_each, sample, says, script};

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

/// Archives with ZIP64 records, or with bytes before or after them.
fn unusual_archives() -> Vec<Vec<u8>> {
    let python = |settings: &str, count: u32| {
        let program = format!(
            "import zipfile; {settings}; z = zipfile.ZipFile('a.zip', 'w'); [z.writestr(str(i), 'content') for i in range({count})]; z.close()"
        );
        script("python3 in; cat a.zip", program.as_bytes())
    };
    let forced = script("seq 100 > b; zip -q -fz a.zip in b; cat a.zip", b"text");
    let public = [
        "zip64",
        "test-trailing-junk",
        "readme",
        "comment_garbage",
        "test-prefix",
    ];
    let mut all = public
        .map(|name| case(&format!("public/{name}.zip")))
        .to_vec();
    all.extend([
        [b"#!/bin/sh\n", &forced[..]].concat(),
        forced,
        python("zipfile.ZIP64_LIMIT = 3", 3),
        python("pass", 66_000),
    ]);
    all
}

#[test]
fn unusual_archives_come_back_and_take_a_longer_name() {
    let check = "python3 -c 'import zipfile; z = zipfile.ZipFile(\"in\"); print(z.testzip(), z.namelist()[0])'";
    for bytes in unusual_archives() {
        Engines::new("zip").unwrap().rewrite(&bytes).unwrap();
        let mut archive = Archive::from_bytes(&bytes).unwrap();
        // One of them is empty.
        let Some(last) = archive.entries.last() else {
            continue;
        };
        assert_eq!(last.content().unwrap().len() as u64, last.content_size());
        archive.entries[0].set_name("a/much/longer/name");
        let (_, kept) = json::edit_both_ways("zip", &bytes, |file| {
            file["entries"][0]["name"] = "a/much/longer/name".into()
        });
        for renamed in [archive.to_bytes().unwrap(), kept] {
            assert_eq!(says(check, &renamed), "None a/much/longer/name\n");
        }
    }
}
