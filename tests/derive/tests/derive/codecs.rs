//! Fields in decoded bytes.

use bytespec::prelude::*;
use bytespec::{ErrorKind, Layout};

use crate::{both_ways, fails};

#[derive(Debug, PartialEq, Layout)]
#[bytespec(endian = big, tests)]
struct Message {
    key: u8,
    #[bytespec(via = xor(key))]
    level: u16,
    #[bytespec(via = cobs)]
    point: Point,
    #[bytespec(size = u8, via = xor(0x20) via stuffed(0x48, 0))]
    text: String,
    #[bytespec(via = slip)]
    words: Vec<u16>,
}

#[derive(Debug, PartialEq, Layout)]
#[bytespec(random)]
struct Point {
    x: u8,
    y: u8,
}

#[test]
fn a_size_bounds_the_coded_bytes_and_a_frame_ends_by_itself() {
    let message = Message {
        key: 1,
        level: 0x0203,
        point: Point { x: 0, y: 5 },
        text: "hi".into(),
        words: vec![0xc0],
    };
    both_ways(message, b"\x01\x03\x02\x01\x02\x05\0\x03H\0I\0\xdb\xdc\xc0");
    fails(
        Message::from_bytes(b"\x01\x03\x02\x01\x02"),
        ErrorKind::Truncated,
        "point",
        3,
    );
}
