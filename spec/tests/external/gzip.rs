use bytespec::prelude::*;
use bytespec_formats::gzip::Gzip;

use crate::json;
use crate::support::{assert_unchanged, installed, judge, sample};

const MAGIC: &[u8] = b"\x1f\x8b";

#[test]
fn real_files_come_back_unchanged() {
    assert_unchanged(
        "gzip",
        &installed(&["coreutils", "gzip", "libc6", "tzdata", "unzip"], MAGIC),
    );
}

#[test]
fn the_name_and_the_content_are_changed() {
    for path in installed(&["gzip"], MAGIC) {
        let bytes = std::fs::read(path).unwrap();
        let mut gzip = Gzip::from_bytes(&bytes).unwrap();
        assert_eq!(
            String::from_utf8_lossy(&gzip.content()),
            judge(&["gzip", "-dc", "{}"], &bytes)
        );
        gzip.members[0].set_name(Some("größe.txt"));
        gzip.members[0].data.plain = b"new content".into();
        let edited = gzip.to_bytes().unwrap();
        judge(&["gzip", "-t", "{}"], &edited);
        assert!(judge(&["gzip", "-lN", "{}"], &edited).contains("größe.txt"));
        assert_eq!(judge(&["gzip", "-dc", "{}"], &edited), "new content");

        let through_json = json::edit("gzip", &bytes, |file| {
            let member = &mut file["members"][0];
            member["flags"]["has_name"] = true.into();
            member["name"] = "größe.txt".into();
            member["data"]["plain"] = json::hex(b"new content").into();
        });
        assert_eq!(through_json, edited);
    }
}

#[test]
fn every_optional_field_and_several_members() {
    let mut gzip = Gzip::from_bytes(&std::fs::read(sample("gzip/named.gz")).unwrap()).unwrap();
    let first = &mut gzip.members[0];
    first.set_comment(Some("a comment"));
    first.flags = first.flags.with_has_extra(true).with_has_header_crc(true);
    first.extra = Some(b"AB\x01\0x".into());
    gzip.members.extend(Gzip::new("and more").members);
    let content = judge(&["gzip", "-dc", "{}"], &gzip.to_bytes().unwrap());
    assert_eq!(content, "hello, hello, hello, hello\nand more");
}
