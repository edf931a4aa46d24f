//! The option `type`, which gives a spec's field a Rust type.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::num::NonZeroU16;

use bytespec::ErrorKind;
use bytespec::prelude::*;

use crate::{both_ways, counting, fails, refused};

/// Stored in a byte.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Level(u32);

impl From<u8> for Level {
    fn from(raw: u8) -> Self {
        Self(raw.into())
    }
}

impl TryFrom<Level> for u8 {
    type Error = std::num::TryFromIntError;

    fn try_from(level: Level) -> Result<Self, Self::Error> {
        level.0.try_into()
    }
}

bytespec::spec! {
    #![bytespec(
        tests,
        type Packet.source = Ipv4Addr,
        type Packet.port = NonZeroU16,
        type Packet.level = Level,
        type Packet.next = Option<Ipv6Addr>,
        type Packet.data = bytes::Bytes,
        type Route.levels = [u32; 2],
        type Route.hops = Vec<Ipv4Addr>,
        type Route.name = Box<str>,
    )]
    endian little;
    struct Packet { source: [u8; 4], port: u16, level: u8, next: [u8; 16] if level > 7, size: u8, data: [u8; size] }
    struct Route { levels: [u16; 2], count: u8, hops: [[u8; 4]; count], name: cstr }
    struct Log { route: Route, packets: [Packet; ..] }
}

fn packet() -> Packet {
    Packet {
        source: Ipv4Addr::new(10, 0, 0, 1),
        port: NonZeroU16::new(0x102).unwrap(),
        level: Level(3),
        next: None,
        data: bytes::Bytes::from_static(b"hi"),
    }
}

#[test]
fn a_field_converts_both_ways() {
    let bytes = b"\x0a\0\0\x01\x02\x01\x03\x02hi";
    both_ways(packet(), bytes);
    assert_eq!(PacketView::from_bytes(bytes).unwrap().port(), 0x102);
    let packet = packet();
    assert_eq!(counting(|| packet.write_into(&mut [0; 16])), (Ok(10), 0));
}

#[test]
fn an_expression_sees_what_is_stored() {
    let (level, next) = (Level(8), Some(Ipv6Addr::LOCALHOST));
    let bytes = [b"\x0a\0\0\x01\x02\x01\x08", &[0; 15][..], b"\x01\x02hi"].concat();
    both_ways(
        Packet {
            level,
            next,
            ..packet()
        },
        &bytes,
    );
    refused(Packet { next, ..packet() }.to_bytes(), "next");
}

#[test]
fn each_element_converts() {
    let route = Route {
        levels: [1, 2],
        hops: vec![Ipv4Addr::BROADCAST],
        name: "a".into(),
    };
    both_ways(route, b"\x01\0\x02\0\x01\xff\xff\xff\xffa\0");
}

#[test]
fn a_failed_conversion_names_the_field() {
    let result = Log::from_bytes(b"\0\0\0\0\0\0\x0a\0\0\x01\0\0\x03\0");
    let error = fails(result, ErrorKind::Invalid, "packets[0].port", 10);
    assert_eq!(error.expected(), "a value that converts to `NonZeroU16`");

    let mut log = Log::default();
    log.route.levels[1] = 0x1_0000;
    let error = refused(log.to_bytes(), "route.levels[1]");
    assert_eq!(error.expected(), "a value that converts to `u16`");
}

#[test]
fn a_borrowed_value_takes_types_from_the_function_around_it() {
    use heapless::{String, Vec};
    bytespec::spec! {
        #![bytespec(borrowed, constructors, type Note.data = Vec<u8, 2>, type Note.name = String<4>)]
        struct Note { size: u8, data: [u8; size], name: cstr }
    }
    let note = Note::new([7].into(), "a".try_into().unwrap());
    assert_eq!(
        counting(|| Note::from_bytes(b"\x01\x07a\0")),
        (Ok(note.clone()), 0)
    );
    both_ways(note, b"\x01\x07a\0");
    fails(
        Note::from_bytes(b"\x03abc\0"),
        ErrorKind::Invalid,
        "data",
        1,
    );
}
