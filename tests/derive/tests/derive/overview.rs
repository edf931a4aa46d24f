//! The first things that a user writes.

use bytespec::prelude::*;

mod archive {
    bytespec::include_spec!("specs/archive.bspec"); // relative to the crate's Cargo.toml
}

fn drop_last_entry(bytes: &[u8]) -> Result<Vec<u8>, bytespec::Error> {
    let view = archive::ArchiveView::from_bytes(bytes)?;
    println!("version {}", view.version());

    let mut archive = archive::Archive::from_bytes(bytes)?;
    archive.entries.pop();
    archive.to_bytes() // `count` and `crc` follow
}

#[derive(bytespec::Layout, Debug, PartialEq)]
struct Frame {
    function: u64,
    line: u32,
    column: u32,
    inline: bool,
}

#[bytespec::layout(endian = big)]
#[derive(Debug, PartialEq)]
struct Stack {
    #[bytespec(count = u16)]
    frames: Vec<Frame>,
    #[bytespec(align = 8)] // padding goes before the field
    weight: u64,
}

fn to_little(bytes: &[u8]) -> Result<Vec<u8>, bytespec::Error> {
    Frame::from_bytes_as(bytes, Be)?.to_bytes_as(Le) // for a type that leaves its byte order open
}

const FRAME: &[u8] = b"\0\0\0\0\0\0\0\x01\0\0\0\x02\0\0\0\x03\x01";

#[test]
fn an_included_spec_derives_its_count_and_checksum() {
    let empty = archive::Archive::default();
    let mut one = empty.clone();
    one.entries.push(archive::Entry::default());
    assert_eq!(drop_last_entry(&one.to_bytes().unwrap()), empty.to_bytes());
}

#[test]
fn an_open_order_is_the_callers() {
    assert_eq!(
        to_little(FRAME).unwrap(),
        b"\x01\0\0\0\0\0\0\0\x02\0\0\0\x03\0\0\0\x01"
    );
    assert_eq!((Frame::USED_SIZE, Frame::ALLOCATED_SIZE), (17, 17));
}

#[test]
fn a_holder_gives_its_order_and_its_path() {
    let frames = vec![Frame {
        function: 1,
        line: 2,
        column: 3,
        inline: true,
    }];
    let mut bytes = [b"\0\x01", FRAME, &[0; 5], b"\0\0\0\0\0\0\0\x09"].concat();
    crate::both_ways(Stack { frames, weight: 9 }, &bytes);
    bytes[18] = 2;
    crate::fails(
        Stack::from_bytes(&bytes),
        bytespec::ErrorKind::Invalid,
        "frames[0].inline",
        18,
    );
}

#[test]
fn too_many_elements_for_the_prefix_are_an_error() {
    let frames = (0..=0xffff)
        .map(|_| Frame::from_bytes_as(FRAME, Be).unwrap())
        .collect();
    crate::refused(Stack { frames, weight: 0 }.to_bytes(), "frames_count");
}
