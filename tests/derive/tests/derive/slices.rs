//! Writing into a caller's bytes.

use bytespec::order::{OrderFor, Unset};
use bytespec::prelude::*;
use bytespec::{Compressed, Endian, Error, ErrorKind, Layout, Writer, order};

use crate::counting;

/// Checks the bytes in buffers of every size, and returns the allocations for one that is large enough.
#[track_caller]
fn fills<T: Encode + Layout<Params = ()>>(value: &T, bytes: &[u8]) -> u64
where
    Unset: OrderFor<T::Order>,
{
    for room in 0..bytes.len() {
        let error = value.write_into(&mut vec![0; room]).unwrap_err();
        assert_eq!(
            (error.kind(), error.needed()),
            (ErrorKind::Truncated, Some((bytes.len() - room) as u64))
        );
        assert!(
            error.expected().contains(&bytes.len().to_string()),
            "{error}"
        );
    }
    let mut allocations = 0;
    for spare in [0, 1, 40] {
        let mut buffer = vec![0xa5; bytes.len() + spare];
        let (size, count) = counting(|| value.write_into(&mut buffer));
        assert_eq!(size, Ok(bytes.len()));
        assert_eq!(buffer, [bytes, &vec![0xa5; spare]].concat());
        allocations += count;
    }
    allocations
}

#[test]
fn a_specs_type_allocates_nothing() {
    bytespec::spec! {
        endian big;
        struct Packet {
            size: u16,
            names: [Name; ..] within size,
            align 4,
            count: u8,
            points: [Point; count],
            crc: u8 = xor8(..crc),
        }
        struct Name { wide: utf16 terminated, narrow: latin1 padded(b' ') within 3 }
        struct Point { x: u8, y: u24 }
    }
    let packet = Packet {
        names: vec![Name {
            wide: "é".into(),
            narrow: "ü".into(),
        }],
        points: vec![Point { x: 1, y: 2 }],
    };
    assert_eq!(
        fills(&packet, b"\0\x07\0\xe9\0\0\xfc  \0\0\0\x01\x01\0\0\x02\x10"),
        0
    );
}

#[test]
fn sizes_of_varying_width_allocate_nothing() {
    bytespec::spec! {
        struct Pair { a_size: uleb128, b_size: uleb128, a: [Pair; ..] within a_size, b: [Leaf; ..] within b_size }
        struct Leaf { size: uleb128, text: cstr within size }
    }
    let leaf = |text: &str| Leaf { text: text.into() };
    let inner = Pair {
        a: vec![],
        b: vec![leaf("x")],
    };
    let pair = Pair {
        a: vec![inner.clone(), inner],
        b: vec![leaf("yz"), leaf("")],
    };
    assert_eq!(
        fills(&pair, b"\x0a\x06\0\x03\x02x\0\0\x03\x02x\0\x03yz\0\x01\0"),
        0
    );
}

#[test]
fn a_number_with_several_forms_allocates_nothing() {
    bytespec::spec! {
        number Length { { _: u1 = 0, value: u7 }, { _: u8 = 0x81, value: u8 } }
        struct Lengths { endian big, values: [Length; ..] }
    }
    let values = vec![1, 200];
    assert_eq!(fills(&Lengths { values }, &[1, 0x81, 200]), 0);
}

#[test]
fn a_derived_type_allocates_nothing() {
    #[derive(Layout)]
    #[bytespec(tag = u8)]
    enum Item {
        Empty,
        Words(#[bytespec(size = uleb128)] Vec<u16>),
        Boxed(Box<Item>),
    }
    #[bytespec::layout(endian = little)]
    struct List<'a> {
        #[bytespec(count = u8)]
        name: &'a str,
        #[bytespec(count = u8)]
        items: Vec<Item>,
        #[bytespec(checksum = sum8(name))]
        sum: u8,
    }
    let items = vec![Item::Words(vec![0x102]), Item::Boxed(Item::Empty.into())];
    assert_eq!(
        fills(
            &List { name: "a", items },
            b"\x01a\x02\x01\x02\x02\x01\x02\0a"
        ),
        0
    );
}

#[test]
fn what_needs_a_scratch_buffer_gives_the_same_bytes() {
    bytespec::spec! {
        struct Table { offset: u8, name: cstr at offset in names, names: pool(from file), }
    }
    struct Position;
    impl Layout for Position {
        type Params = ();
        type Order = order::Free;
        const MIN_SIZE: u64 = 1;
    }
    impl Decode<'_> for Position {
        fn decode<E: Endian>(r: &mut bytespec::Reader<'_>, _: E, (): ()) -> Result<Self, Error> {
            r.take(1).map(|_| Self)
        }
    }
    impl Encode for Position {
        fn encode<E: Endian>(&self, w: &mut Writer, e: E, (): ()) -> Result<(), Error> {
            w.scalar::<u8>(w.position() as u8, e)
        }
    }
    #[derive(Layout)]
    #[bytespec(endian = big, magic = b"F", after(sum: u8 = sum8(..)))]
    struct File {
        position: Position,
        #[bytespec(size = u8, as = zlib)]
        packed: Compressed,
        #[bytespec(size = u8)]
        table: Table,
    }
    let file = File {
        position: Position,
        packed: Compressed::new(*b"abc"),
        table: Table { name: "n".into() },
    };
    let bytes = file.to_bytes().unwrap();
    assert_eq!(bytes[..2], *b"F\x01");
    fills(&file, &bytes);
}

#[test]
fn an_invalid_value_is_reported_before_a_short_buffer() {
    #[derive(Layout)]
    struct Note(u8, #[bytespec(terminated)] String);
    let error = Note(1, "a\0".into()).write_into(&mut []).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
}
