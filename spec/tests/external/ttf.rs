use std::path::PathBuf;

use bytespec::prelude::*;
use bytespec_formats::ttf::{Font, NameId};

use crate::json;
use crate::support::{installed, judge, rewrite_each};

const FAMILY: &str = "A Rather Longer Family";

fn files() -> Vec<PathBuf> {
    installed(&["fonts-dejavu-core"], b"\0\x01\0\0")
}

fn check(bytes: &[u8]) -> String {
    judge(
        &[
            "/usr/bin/python3",
            "-c",
            include_str!("check_font.py"),
            "{}",
        ],
        bytes,
    )
}

/// The tag, the offset and the bytes of each table, in the order of the file.
fn tables(font: &[u8]) -> Vec<(&[u8], usize, &[u8])> {
    let number = |bytes: &[u8]| {
        bytes
            .iter()
            .fold(0, |sum, &byte| sum << 8 | usize::from(byte))
    };
    let entries = font[12..].chunks(16).take(number(&font[4..6]));
    let mut tables = Vec::from_iter(entries.map(|entry| {
        let offset = number(&entry[8..12]);
        (&entry[..4], offset, &font[offset..][..number(&entry[12..])])
    }));
    tables.sort_by_key(|table| table.1);
    tables
}

/// FontForge puts zeros between the names, so the bytes differ.
#[test]
fn real_files_keep_their_characters_and_valid_sums() {
    rewrite_each("ttf", &files(), |path, bytes, written| {
        let (font, report) = (Font::from_bytes(bytes).unwrap(), check(written));
        let mut expected = format!("{}\n", font.name(NameId::Family).unwrap());
        for character in '\0'..'\u{20000}' {
            if let Some(glyph) = font.glyph(character) {
                expected += &format!("{} {glyph}\n", u32::from(character));
            }
        }
        assert!(report == expected, "{path:?}");
    });
}

#[test]
fn the_family_is_renamed() {
    for path in files().iter().step_by(3) {
        let bytes = std::fs::read(path).unwrap();
        let mut font = Font::from_bytes(&bytes).unwrap();
        font.set_name(NameId::Family, FAMILY).unwrap();
        let edited = font.to_bytes().unwrap();
        assert_eq!(check(&edited).lines().next(), Some(FAMILY));

        let (through_json, spelt) = json::edit_both_ways("ttf", &bytes, |file| {
            let table = json::array(&mut file["tables"])
                .iter_mut()
                .find(|table| table["tag"] == "Name");
            let records = json::array(&mut table.unwrap()["body"]["name"]["records"]);
            for record in records.iter_mut().filter(|record| record["id"] == "Family") {
                record["text"]
                    .as_object_mut()
                    .unwrap()
                    .values_mut()
                    .for_each(|text| *text = FAMILY.into());
            }
        });
        assert!(through_json == edited);

        assert_eq!(check(&spelt), check(&edited));
        let (old, new) = (tables(&bytes), tables(&spelt));
        let name = old.iter().position(|table| table.0 == b"name").unwrap();
        assert!(
            old[..name]
                .iter()
                .zip(&new)
                .all(|(old, new)| old.1 == new.1)
        );
        for ((tag, _, old), (new_tag, _, new)) in old.into_iter().zip(new) {
            assert_eq!(tag, new_tag);
            match tag {
                b"name" => assert!(old != new),
                // All but the checksum of the file.
                b"head" => assert!(old[..8] == new[..8] && old[12..] == new[12..]),
                _ => assert!(old == new),
            }
        }
    }
}
