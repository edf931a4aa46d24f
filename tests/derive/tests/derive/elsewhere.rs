//! Pinned fields, offsets that point, and parameters that borrow.

use bytespec::prelude::*;
use bytespec::{ErrorKind, Layout, Target};

use crate::{both_ways, fails, refused};

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, before(kind: u8 at 2 pinned))]
struct Message {
    #[bytespec(if = kind == 0)]
    port: Option<u16>,
    #[bytespec(rest)]
    rest: Vec<u8>,
}

#[derive(Layout, Debug, PartialEq)]
struct Label {
    offset: u8,
    #[bytespec(at = offset in file, pinned, terminated)]
    name: String,
    #[bytespec(rest)]
    contents: Vec<u8>,
}

#[test]
fn a_pinned_field_agrees_with_the_bytes_that_another_owns() {
    let message = |rest| Message {
        port: Some(80),
        rest,
    };
    both_ways(message(vec![0, 0xff]), b"\0\x50\0\xff");
    refused(message(vec![1]).to_bytes(), "port");

    let label = |name: &str| Label {
        offset: 2,
        name: name.into(),
        contents: b"-hi\0".into(),
    };
    both_ways(label("hi"), b"\x02-hi\0");
    refused(label("ho").to_bytes(), "name");
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, anchors, tests)]
struct Movie {
    index: Index,
    #[bytespec(rest)]
    parts: Vec<Part>,
}

#[derive(Layout, Debug, PartialEq)]
struct Index {
    #[bytespec(count = u8, points = u8)]
    chunks: Vec<Target>,
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(tag = u8)]
enum Part {
    Media {
        #[bytespec(anchor)]
        start: u64,
        #[bytespec(terminated)]
        data: String,
    },
    Again(#[bytespec(points = uleb128 back from position(file))] Target),
}

#[test]
fn an_offset_follows_an_owner_in_another_type() {
    let media = |start, data: &str| Part::Media {
        start,
        data: data.into(),
    };
    let mut movie = Movie {
        index: Index {
            chunks: vec![Target::new(5, 1), Target::new(9, 0)],
        },
        parts: vec![
            media(5, "ab"),
            media(9, "c"),
            Part::Again(Target::new(5, 0)),
        ],
    };
    let bytes = b"\x02\x05\x08\0ab\0\0c\0\x01\x07";
    assert_eq!(Movie::from_bytes(bytes).as_ref(), Ok(&movie));
    assert_eq!(movie.to_bytes().unwrap(), bytes);
    movie.parts.swap(0, 1);
    assert_eq!(
        movie.to_bytes().unwrap(),
        b"\x02\x08\x04\0c\0\0ab\0\x01\x04"
    );
    movie.parts.remove(0);
    refused(movie.to_bytes(), "index.chunks[1]");
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big)]
struct Unmarked(Index, Part);

#[test]
fn a_holder_without_anchors_refuses_an_offset_whose_owner_it_did_not_look_for() {
    refused(
        Unmarked::from_bytes(b"\x01\x04\0ab\0").unwrap().to_bytes(),
        "_0.chunks[0]",
    );
}

#[derive(Layout, Debug, PartialEq)]
struct Size {
    kind: u8,
    bytes: u8,
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(params(name: &str, key: &[u8], sizes: &[Size]))]
struct Record<'a> {
    kind: u8,
    #[bytespec(count = find(size in sizes, size.kind == kind).bytes, via = xor(key))]
    data: Vec<u8>,
    #[bytespec(terminated, assert = closing == name)]
    closing: &'a str,
}

bytespec::spec! { struct Cells(widths: [u16]) { cells: [[u8; width] for width in widths] } }

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = little)]
struct Document<'a> {
    #[bytespec(terminated)]
    name: String,
    key: [u8; 1],
    #[bytespec(count = u8)]
    sizes: Vec<Size>,
    widths: [u16; 1],
    #[bytespec(args(&widths))]
    cells: Cells,
    #[bytespec(rest, args(&name, &key, &sizes))]
    records: Vec<Record<'a>>,
}

#[test]
fn text_bytes_and_arrays_are_lent() {
    let document = |closing| Document {
        name: "a".into(),
        key: [0x10],
        sizes: vec![Size { kind: 7, bytes: 1 }, Size { kind: 9, bytes: 2 }],
        widths: [1],
        cells: Cells {
            cells: vec![vec![0xee]],
        },
        records: vec![Record {
            kind: 9,
            data: vec![1, 2],
            closing,
        }],
    };
    both_ways(
        document("a"),
        b"a\0\x10\x02\x07\x01\x09\x02\x01\0\xee\x09\x11\x12a\0",
    );
    refused(document("b").to_bytes(), "records[0].closing");
}

#[bytespec::layout(params(covered: range))]
#[derive(Debug, PartialEq)]
struct Footer {
    #[bytespec(checksum = sum8(covered))]
    sum: u8,
}

#[bytespec::layout(endian = little)]
#[derive(Debug, PartialEq)]
struct Packet {
    #[bytespec(derived)]
    has_level: bool,
    #[bytespec(if = has_level)]
    level: Option<u8>,
    #[bytespec(count = u8)]
    body: Vec<u8>,
    #[bytespec(args(level..=body))]
    footer: Footer,
}

#[test]
fn a_footer_sums_a_range_of_its_holder() {
    let packet = |level| Packet {
        level,
        body: vec![3, 4],
        footer: Footer {},
    };
    both_ways(packet(Some(1)), &[1, 1, 2, 3, 4, 10]);
    both_ways(packet(None), &[0, 2, 3, 4, 9]);
    fails(
        Packet::from_bytes(&[0, 2, 3, 4, 8]),
        ErrorKind::Invalid,
        "footer.sum",
        4,
    );
}
