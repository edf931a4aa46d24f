//! Types from the standard library and from other crates.

use std::borrow::Cow;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddrV4};
use std::num::{NonZero, NonZeroU16};
use std::sync::Arc;

use arrayvec::{ArrayString, ArrayVec};
use bytes::Bytes;
use bytespec::prelude::*;
use bytespec::{ErrorKind, Layout};

use crate::{both_ways, counting, fails};

#[test]
fn addresses_are_in_network_order_whatever_the_types_is() {
    #[derive(Layout, Debug, PartialEq)]
    #[bytespec(endian = little)]
    struct Route(Ipv4Addr, SocketAddrV4, Ipv6Addr, u16);
    let route = Route(
        [10, 0, 0, 1].into(),
        "1.2.3.4:258".parse().unwrap(),
        Ipv6Addr::LOCALHOST,
        1,
    );
    both_ways(
        route,
        b"\x0a\0\0\x01\x01\x02\x03\x04\x01\x02\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x01\x01\0",
    );
    assert_eq!(Route::ALLOCATED_SIZE, 28);
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, tests)]
struct Counts {
    id: NonZeroU16,
    len: NonZero<u8>,
    #[bytespec(count = len)]
    data: Vec<u8>,
}

#[test]
fn zero_is_no_non_zero_number() {
    let counts = Counts {
        id: NonZero::new(0x102).unwrap(),
        len: NonZero::<u8>::MIN,
        data: vec![7],
    };
    both_ways(counts, b"\x01\x02\x01\x07");
    fails(
        Counts::from_bytes(b"\0\x01\0"),
        ErrorKind::Invalid,
        "len",
        2,
    );
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, tests)]
struct Shared<'a> {
    #[bytespec(count = u8)]
    name: Cow<'a, str>,
    #[bytespec(size = u8)]
    data: Cow<'a, [u8]>,
    #[bytespec(count = u8, encoding = utf16)]
    wide: Cow<'a, str>,
    #[bytespec(until = it == 0)]
    words: Box<[u16]>,
    #[bytespec(count = u8, each(terminated))]
    names: Arc<[Box<str>]>,
    #[bytespec(count = u8, each(count = u8))]
    parts: Vec<Cow<'static, [u8]>>,
    #[bytespec(count = u8, if = len(data) > 0)]
    counted: Option<Bytes>,
    #[bytespec(size = u8)]
    sized: Bytes,
}

#[test]
fn a_cow_borrows_what_it_can() {
    let bytes = b"\x01a\x01b\x01\0c\0\x01\0\0\x01d\0\x01\x01e\x01f\x01g";
    let shared = Shared {
        name: "a".into(),
        data: b"b".into(),
        wide: "c".into(),
        words: [1, 0].into(),
        names: ["d".into()].into(),
        parts: vec![b"e".into()],
        counted: Some("f".into()),
        sized: "g".into(),
    };
    both_ways(shared, bytes);
    let read = Shared::from_bytes(bytes).unwrap();
    assert!(matches!(
        (read.name, read.data),
        (Cow::Borrowed(_), Cow::Borrowed(_))
    ));
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, tests)]
struct Bounded {
    #[bytespec(count = u8)]
    words: heapless::Vec<u16, 2>,
    #[bytespec(terminated)]
    name: heapless::String<2>,
    #[bytespec(count = u8)]
    data: heapless::Vec<u8, 2>,
    #[bytespec(until = it == 0)]
    marks: ArrayVec<u8, 2>,
    #[bytespec(count = u8, each(count = u8))]
    names: ArrayVec<ArrayString<2>, 2>,
    #[bytespec(rest)]
    addresses: ArrayVec<Ipv4Addr, 1>,
}

#[test]
fn a_container_of_fixed_capacity_allocates_nothing() {
    let bytes = b"\x02\0\x01\0\x02ab\0\x01c\x05\0\x01\x01d\x7f\0\0\x01";
    let (value, allocations) = counting(|| Bounded::from_bytes(bytes).unwrap());
    assert_eq!(
        (&value.words[..], &value.name[..], &value.data[..]),
        (&[1, 2][..], "ab", &b"c"[..])
    );
    assert_eq!((&value.marks[..], &value.names[0][..]), (&[5, 0][..], "d"));
    assert_eq!(value.addresses[..], [Ipv4Addr::LOCALHOST]);
    assert_eq!(
        (allocations, counting(|| value.write_into(&mut [0; 32]))),
        (0, (Ok(bytes.len()), 0))
    );
    both_ways(value, bytes);
}

#[test]
fn more_than_a_container_holds_is_invalid() {
    for (bytes, path) in [
        (&b"\x03\0\x01\0\x02\0\x03"[..], "words[2]"),
        (b"\0abc\0", "name"),
        (b"\0\0\x03abc", "data"),
        (b"\0\0\0\x01\x02\0", "marks"),
        (b"\0\0\0\0\x01\x03abc", "names[0].value"),
    ] {
        let error = Bounded::from_bytes(bytes).unwrap_err();
        assert_eq!((error.kind(), error.path()), (ErrorKind::Invalid, path));
    }
}

#[test]
fn bitflags_keep_unknown_bits() {
    bitflags::bitflags! {
        #[derive(Layout, Clone, Copy, Debug, PartialEq)]
        struct Own: u16 { const LONG = 1; }

        #[derive(Debug, PartialEq)]
        struct Theirs: u32 { const READ = 4; }
    }
    #[derive(Layout, Debug, PartialEq)]
    #[bytespec(endian = big)]
    struct Entry {
        own: Own,
        #[bytespec(flags)]
        theirs: Theirs,
        #[bytespec(if = own & Own::LONG != 0)]
        extra: Option<u8>,
    }
    let entry = Entry {
        own: Own::from_bits_retain(0x8001),
        theirs: Theirs::from_bits_retain(0x14),
        extra: Some(9),
    };
    both_ways(entry, b"\x80\x01\0\0\0\x14\x09");
}
