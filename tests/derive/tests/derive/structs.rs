//! Each setting of a struct and of its fields. `tests` also checks each type on random values.

use std::marker::PhantomData;
use std::net::Ipv4Addr;
use std::num::NonZeroU16;

use bytespec::ErrorKind::{Invalid, Limit, Truncated, Unsupported};
use bytespec::prelude::*;
use bytespec::{Compressed, Layout, Options, layout};

use crate::{both_ways, fails, refused};

#[derive(Layout, Debug, PartialEq, Clone, Copy)]
#[bytespec(endian = big, tests)]
struct Point(i16, #[bytespec(endian = little)] u16);

#[derive(Layout, Debug, PartialEq)]
#[bytespec(magic = b"\"\xff", tests)]
struct Marker;

#[test]
fn tuple_and_unit_structs() {
    both_ways(Point(-2, 3), b"\xff\xfe\x03\0");
    fails(Point::from_bytes(b"\0\0\0"), Truncated, "_1", 2);
    both_ways(Marker, b"\"\xff");
    fails(Marker::from_bytes(b"no"), Invalid, "magic", 0);
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = little, tests)]
struct Texts {
    #[bytespec(count = u8)]
    prefixed: String,
    #[bytespec(terminated)]
    c: String,
    #[bytespec(padded = b' ', size = 4, encoding = latin1)]
    padded: String,
    #[bytespec(count = u8, encoding = utf16)]
    wide: String,
    #[bytespec(count = u8, each(count = uleb128))]
    names: Vec<String>,
    #[bytespec(terminated = b'\n', encoding = ascii)]
    lines: [String; 2],
    #[bytespec(rest)]
    tail: String,
}

#[test]
fn strings() {
    let [prefixed, c, padded, wide, a, b, tail] =
        ["ab", "c", "é", "日", "x", "", "z"].map(String::from);
    let names = vec![a.clone(), b.clone()];
    let value = Texts {
        prefixed,
        c,
        padded,
        wide,
        names,
        lines: [a, b],
        tail,
    };
    both_ways(value, b"\x02abc\0\xe9   \x01\xe5\x65\x02\x01x\0x\n\nz");
    fails(
        Texts::from_bytes(b"\0\0    \0\x01\x01\xff"),
        Invalid,
        "names[0].value",
        9,
    );
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(tests)]
struct Borrowed<'a> {
    #[bytespec(count = 2)]
    id: &'a [u8],
    #[bytespec(terminated)]
    name: &'a str,
    #[bytespec(size = u8, each(count = u8))]
    parts: Vec<&'a [u8]>,
    #[bytespec(if = bool, size = u8)]
    note: Option<&'a str>,
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, tests)]
struct Borrowing<'a, 'b>(Borrowed<'a>, #[bytespec(rest)] &'b [u8]);

#[test]
fn borrowed_fields_point_into_the_input() {
    let bytes = b"IDhi\0\x03\x02ab\x01\x01n!";
    let inner = Borrowed {
        id: b"ID",
        name: "hi",
        parts: vec![b"ab"],
        note: Some("n"),
    };
    both_ways(Borrowing(inner, b"!"), bytes);
    assert!(std::ptr::eq(
        Borrowing::from_bytes(bytes).unwrap().0.name.as_bytes(),
        &bytes[2..4]
    ));
    refused(
        Borrowed {
            id: b"long",
            name: "",
            parts: vec![],
            note: None,
        }
        .to_bytes(),
        "id",
    );
    fails(Borrowed::from_bytes(b"ID\xff\0\0\0"), Invalid, "name", 2);
}

const PAIR: usize = 2;

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, tests)]
struct Arrays {
    grid: [[u8; 2]; 2],
    named: [u16; PAIR],
    #[bytespec(count = 2)]
    constant: Vec<u16>,
    #[bytespec(count = PAIR - 1)]
    points: Vec<Point>,
    #[bytespec(until = it == 0)]
    ended: Vec<u8>,
    #[bytespec(as = u24)]
    odd: [u32; 1],
    #[bytespec(count = sum(named) % 2)]
    summed: Vec<bool>,
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big)]
struct Heavy([u8; 5000], [u32; 2000]);

#[test]
fn arrays() {
    let value = Arrays {
        grid: [[1, 2], [3, 4]],
        named: [5, 6],
        constant: vec![7, 8],
        points: vec![Point(9, 10)],
        ended: vec![11, 0],
        odd: [12],
        summed: vec![true],
    };
    both_ways(
        value,
        &[
            1, 2, 3, 4, 0, 5, 0, 6, 0, 7, 0, 8, 0, 9, 10, 0, 11, 0, 0, 0, 12, 1,
        ],
    );
    both_ways(Heavy([1; 5000], [0x0101_0101; 2000]), &[1; 13000]);
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(tests(Table<u16, 2>, Table<Point, 0>))]
struct Table<E, const N: usize = 1>
where
    E: Copy,
{
    fixed: [E; N],
    #[bytespec(count = u8)]
    more: Vec<E>,
    marker: PhantomData<fn(E)>,
    #[bytespec(ignore)]
    cache: Option<usize>,
}

#[test]
fn generics() {
    let table = Table {
        fixed: [1_u16],
        more: vec![2],
        marker: PhantomData,
        cache: None,
    };
    assert_eq!(table.to_bytes_as(Be).unwrap(), [0, 1, 1, 0, 2]);
    assert_eq!(Table::from_bytes_as(&[1, 0, 1, 2, 0], Le), Ok(table));
    assert_eq!(<Table<Point, 3>>::MIN_SIZE, 13);
}

#[layout(endian = little, magic = 0xCAFE_u16, tests)]
#[derive(Debug, PartialEq)]
struct Removed {
    #[bytespec(value = 1)]
    revision: u8,
    count: u8,
    size: u8,
    #[bytespec(count = count)]
    words: Vec<u16>,
    #[bytespec(size = size - 2)]
    points: Vec<Point>,
    #[bytespec(value = size_of(..total))]
    total: u8,
    #[bytespec(checksum = sum8(words..=points))]
    sum: u8,
}

#[layout(tests)]
#[derive(Debug, PartialEq)]
struct Shifted(u8, u8, #[bytespec(count = _0)] Vec<u8>);

#[test]
fn the_attribute_takes_derived_fields_out() {
    let mut bytes = *b"\xfe\xca\x01\x01\x06\x07\0\0\x01\x02\0\x0b\x0a";
    both_ways(
        Removed {
            words: vec![7],
            points: vec![Point(1, 2)],
        },
        &bytes,
    );
    bytes[5] = 8;
    fails(Removed::from_bytes(&bytes), Invalid, "sum", 12);
    both_ways(Shifted(9, vec![5]), &[1, 9, 5]);
}

#[derive(Layout, Debug, PartialEq, Clone)]
#[bytespec(endian = little, after(crc: u8 = xor8(..)), tests)]
struct Kept {
    #[bytespec(value = b"K")]
    id: [u8; 1],
    #[bytespec(as = u8)]
    count: usize,
    size: u8,
    #[bytespec(count = count, size = size)]
    points: Vec<Point>,
}

#[test]
fn a_derive_checks_the_derived_fields_that_it_keeps() {
    let kept = Kept {
        id: *b"K",
        count: 1,
        size: 4,
        points: vec![Point(0, 0)],
    };
    both_ways(kept.clone(), b"K\x01\x04\0\0\0\0N");
    let error = refused(
        Kept {
            count: 2,
            ..kept.clone()
        }
        .to_bytes(),
        "count",
    );
    assert_eq!(
        (error.expected(), error.found()),
        ("1, which follows from the other fields", "2")
    );
    refused(
        Kept {
            size: 0,
            ..kept.clone()
        }
        .to_bytes(),
        "size",
    );
    refused(Kept { id: *b"k", ..kept }.to_bytes(), "id");
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, assert = flags != 7, align = 4, tests)]
struct Versioned {
    #[bytespec(assert = version in 1..=3 else unsupported)]
    version: u8,
    #[bytespec(if = version >= 2, else = 0)]
    flags: u8,
    #[bytespec(if = "version >= 3", count = u8, pad_before = 1, magic = b'#')]
    extra: Option<Vec<u8>>,
}

#[test]
fn conditions_and_assertions() {
    both_ways(
        Versioned {
            version: 1,
            flags: 0,
            extra: None,
        },
        &[1, 0, 0, 0],
    );
    both_ways(
        Versioned {
            version: 3,
            flags: 5,
            extra: Some(vec![9]),
        },
        &[3, 5, 0, b'#', 1, 9, 0, 0],
    );
    let error = fails(Versioned::from_bytes(&[4]), Unsupported, "version", 0);
    assert_eq!((error.expected(), error.found()), ("version in 1..=3", "4"));
    refused(
        Versioned {
            version: 1,
            flags: 0,
            extra: Some(vec![]),
        }
        .to_bytes(),
        "extra",
    );
    refused(
        Versioned {
            version: 2,
            flags: 7,
            extra: None,
        }
        .to_bytes(),
        "",
    );
}

#[derive(Layout, Debug, PartialEq, Clone, Copy)]
#[repr(u8)]
enum Mode {
    Off,
    On = 2,
}

#[derive(Layout, Debug, PartialEq, Clone)]
#[bytespec(endian = big, bit_order = msb, tests)]
struct Packet {
    #[bytespec(bits = 4, assert = version == 4)]
    version: u8,
    #[bytespec(bits = 2)]
    words: usize,
    #[bytespec(bits = 2)]
    mode: Mode,
    #[bytespec(bits = 1, pad_bits_before = 1)]
    more: bool,
    #[bytespec(bits = 14)]
    delta: i16,
    #[bytespec(count = words, if = more && mode == Mode::On)]
    options: Option<Vec<u8>>,
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(tests)]
struct LowFirst(
    #[bytespec(bits = 1)] u8,
    #[bytespec(bits = 3, pad_bits_after = 4, assert = _1 > _0)] u8,
);

#[test]
fn bit_fields() {
    let packet = Packet {
        version: 4,
        words: 1,
        mode: Mode::On,
        more: true,
        delta: -2,
        options: Some(vec![7]),
    };
    both_ways(packet.clone(), &[0b0100_0110, 0b0111_1111, 0xfe, 7]);
    refused(
        Packet {
            delta: 1 << 13,
            ..packet
        }
        .to_bytes(),
        "delta",
    );
    fails(Packet::from_bytes(&[0b0100_0001, 0, 0]), Invalid, "mode", 0);
    both_ways(LowFirst(1, 5), &[0b1011]);
}

fn nonzero(raw: u8) -> Result<Option<u8>, std::convert::Infallible> {
    Ok((raw != 0).then_some(raw))
}

fn or_zero(value: &Option<u8>) -> Result<u8, &'static str> {
    match value {
        Some(0) => Err("0 means none"),
        other => Ok(other.unwrap_or(0)),
    }
}

#[derive(Layout, Debug, PartialEq, Clone)]
#[bytespec(endian = big, tests)]
struct Converted {
    #[bytespec(as = u8)]
    letter: char,
    #[bytespec(as = u32, count = u8)]
    hosts: Vec<Ipv4Addr>,
    #[bytespec(as = u16, if = letter == b'p')]
    port: Option<NonZeroU16>,
    #[bytespec(as = u8, decode = nonzero, encode = or_zero)]
    level: Option<u8>,
    #[bytespec(as = sleb128)]
    small: i8,
}

#[test]
fn conversions() {
    let value = Converted {
        letter: 'p',
        hosts: vec![Ipv4Addr::LOCALHOST],
        port: NonZeroU16::new(80),
        level: None,
        small: -1,
    };
    both_ways(value.clone(), b"p\x01\x7f\0\0\x01\0\x50\0\x7f");
    fails(Converted::from_bytes(b"p\0\0\0\0\0"), Invalid, "port", 2);
    refused(
        Converted {
            letter: '日',
            ..value.clone()
        }
        .to_bytes(),
        "letter",
    );
    let error = refused(
        Converted {
            level: Some(0),
            ..value
        }
        .to_bytes(),
        "level",
    );
    assert!(error.to_string().contains("0 means none"), "{error}");
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(params(word: 4 | 8, mode: Mode, is_short: bool), tests)]
struct Event {
    #[bytespec(as = uint(word))]
    address: u64,
    #[bytespec(if = mode == Mode::On && !is_short)]
    detail: Option<u8>,
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = little, tests)]
struct Log {
    word: u8,
    mode: Mode,
    #[bytespec(rest, args(word, mode, word == 8))]
    events: Vec<Event>,
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(params(count: u8), tests)]
struct Rows(#[bytespec(count = count)] Vec<u8>);

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, tests)]
struct Sheet(u8, #[bytespec(args(_0))] Rows);

#[test]
fn parameters() {
    let event = || Event {
        address: 1,
        detail: Some(2),
    };
    let options = Options::new()
        .endian(Be)
        .params(EventParams::new(4, Mode::On, false));
    assert_eq!(
        Event::from_bytes_with(&[0, 0, 0, 1, 2], options),
        Ok(event())
    );
    both_ways(
        Log {
            word: 4,
            mode: Mode::On,
            events: vec![event()],
        },
        &[4, 2, 1, 0, 0, 0, 2],
    );
    fails(Log::from_bytes(&[5, 0]), Invalid, "events", 2);
    both_ways(Sheet(1, Rows(vec![7])), &[1, 7]);
    refused(Sheet(2, Rows(vec![7])).to_bytes(), "_1");
}

#[layout(magic = 0x1234_u16, selects_endian, tests)]
#[derive(Debug, PartialEq)]
struct Placed {
    order: ByteOrder,
    offset: u16,
    plain_size: u8,
    #[bytespec(at = offset, as = zlib(plain_size), size = u8)]
    data: Compressed,
}

#[test]
fn the_data_selects_the_order() {
    let value = Placed {
        order: ByteOrder::Big,
        data: Compressed::new(*b"abc"),
    };
    let bytes = value.to_bytes().unwrap();
    assert_eq!(bytes[..5], [0x12, 0x34, 0, 6, 3]);
    assert_eq!(Placed::from_bytes(&bytes), Ok(value));
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, tests)]
struct Tree {
    #[bytespec(count = u8)]
    children: Vec<Tree>,
    #[bytespec(if = bool)]
    next: Option<Box<Self>>,
    #[bytespec(count = u8, each(size = u8))]
    sized: Vec<Forest>,
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big)]
struct Forest(#[bytespec(until = len(it.children) == 0)] Vec<Tree>);

#[test]
fn recursion_counts_against_the_depth() {
    let leaf = || Tree {
        children: vec![],
        next: None,
        sized: vec![],
    };
    both_ways(
        Tree {
            children: vec![leaf()],
            ..leaf()
        },
        &[1, 0, 0, 0, 0, 0],
    );
    for step in [&[1][..], &[0, 1]] {
        assert_eq!(
            Tree::from_bytes(&step.repeat(100_000)).unwrap_err().kind(),
            Limit
        );
    }
}

#[layout(tests)]
#[derive(Debug, PartialEq)]
struct Quads {
    #[bytespec(stored)]
    size: u8,
    #[bytespec(count = size / 4)]
    data: Vec<u8>,
}

#[test]
fn a_stored_count_stays_in_the_type() {
    let quads = |size| Quads {
        size,
        data: vec![0xaa],
    };
    both_ways(quads(7), b"\x07\xaa");
    assert_eq!(quads(8).to_bytes().unwrap_err().path(), "data");
}
