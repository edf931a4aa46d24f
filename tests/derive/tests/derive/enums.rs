//! Enums, chosen by a tag or a magic.

use bytespec::ErrorKind::{Invalid, Truncated};
use bytespec::prelude::*;
use bytespec::{Layout, layout};

use crate::{both_ways, fails, refused};

#[derive(Layout, Debug, PartialEq, Clone, Copy)]
#[bytespec(endian = big, tests)]
#[repr(i16)]
enum Level {
    Low = -1,
    Zero,
    High = 1 << 8,
    Higher,
}

#[derive(Layout, Debug, PartialEq, Clone, Copy)]
#[bytespec(tag = u8, tests)]
enum Kind {
    #[bytespec(tag = b't')]
    Text,
    #[bytespec(tag = 0x80)]
    Blob,
    #[bytespec(other)]
    Unknown(u8),
}

#[test]
fn enums_without_data() {
    both_ways(Level::Low, &[0xff, 0xff]);
    both_ways(Level::Zero, &[0, 0]);
    both_ways(Level::Higher, &[1, 1]);
    assert_eq!(
        fails(Level::from_bytes(&[0, 7]), Invalid, "", 0).found(),
        "7"
    );
    both_ways(Kind::Text, b"t");
    both_ways(Kind::Unknown(3), &[3]);
    refused(Kind::Unknown(0x80).to_bytes(), "");
}

const WIDE: u8 = 0x40;

#[layout(endian = big, tag = u8, tests)]
#[derive(Debug, PartialEq)]
enum Value {
    Nil,
    Number(u16),
    #[bytespec(tag = 5, align = 4)]
    Text {
        len: u8,
        #[bytespec(count = len)]
        text: String,
    },
    List(#[bytespec(count = u8)] Vec<Value>),
    #[bytespec(tag = 0x10..=0x1f | 0x30)]
    Small(u8),
    #[bytespec(tag = WIDE)]
    Wide(Box<Value>),
    #[bytespec(other)]
    Unknown {
        tag: u8,
        #[bytespec(size = u8)]
        data: Vec<u8>,
    },
}

#[test]
fn a_tag_follows_from_the_variant() {
    both_ways(Value::Nil, &[0]);
    both_ways(Value::Text { text: "a".into() }, b"\x05\x01a\0");
    both_ways(
        Value::List(vec![Value::Number(2), Value::Small(0x11)]),
        &[6, 2, 1, 0, 2, 0x11],
    );
    both_ways(Value::Wide(Box::new(Value::Nil)), &[0x40, 0]);
    both_ways(
        Value::Unknown {
            tag: 9,
            data: vec![1],
        },
        &[9, 1, 1],
    );
    fails(
        Value::from_bytes(&[6, 1, 1, 0]),
        Truncated,
        "List._0[0].Number._0",
        3,
    );
    fails(Value::from_bytes(&[]), Truncated, "tag", 0);
}

#[test]
fn a_kept_tag_must_select_its_variant() {
    refused(Value::Small(1).to_bytes(), "Small._0");
    refused(
        Value::Unknown {
            tag: WIDE,
            data: vec![],
        }
        .to_bytes(),
        "Unknown.tag",
    );
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = little, magic = b"#", tests)]
enum Command<'a> {
    #[bytespec(magic = b"GO")]
    Go { steps: u16 },
    #[bytespec(magic = b"SAY")]
    Say(#[bytespec(terminated)] &'a str),
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(tag = [u8; 2], tests)]
enum Chunk {
    #[bytespec(tag = b"HD")]
    Head(u8),
    #[bytespec(tag = b"ND")]
    End,
}

#[test]
fn magics_and_byte_strings() {
    both_ways(Command::Go { steps: 1 }, b"#GO\x01\0");
    both_ways(Command::Say("a"), b"#SAYa\0");
    fails(Command::from_bytes(b"#SA"), Truncated, "", 1);
    let error = fails(Command::from_bytes(b"#STOP"), Invalid, "", 1);
    assert_eq!(
        (error.expected(), error.found()),
        (r#"b"GO" or b"SAY""#, r#"b"STO""#)
    );
    both_ways(Chunk::Head(1), b"HD\x01");
    fails(Chunk::from_bytes(b"XX"), Invalid, "", 0);
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(params(kind: Kind), tag = kind, tests)]
enum Body {
    #[bytespec(tag = Kind::Text)]
    Text(#[bytespec(rest)] String),
    #[bytespec(other)]
    Data(#[bytespec(rest)] Vec<u8>),
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(params(code: u16), tag = code, tests)]
enum Payload {
    #[bytespec(tag = 0x800)]
    Four(u32),
    #[bytespec(tag = 0x86dd)]
    Six(u128),
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, tests)]
struct Entry {
    kind: Kind,
    code: u16,
    #[bytespec(args(kind), size = u8)]
    body: Body,
    #[bytespec(args(code))]
    payload: Payload,
}

#[test]
fn a_tag_from_elsewhere_is_checked_against_the_variant() {
    let entry = |kind| Entry {
        kind,
        code: 0x800,
        body: Body::Text("a".into()),
        payload: Payload::Four(1),
    };
    both_ways(entry(Kind::Text), b"t\x08\0\x01a\0\0\0\x01");
    assert_eq!(
        refused(entry(Kind::Blob).to_bytes(), "body.Text").expected(),
        "kind in Kind::Text"
    );
    fails(Entry::from_bytes(b"t\0\0\0"), Invalid, "payload", 4);
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(tag = u8, endian = big, allocated_size = 3, tests(Either<u16>))]
enum Either<T> {
    Left(T),
    Right(#[bytespec(pad_after = 1)] u8),
}

#[test]
fn variants_of_one_size_make_a_fixed_size() {
    assert_eq!(
        (<Either<u16>>::SIZE, Value::SIZE, Value::MIN_SIZE),
        (Some(3), None, 1)
    );
    both_ways([Either::Left(1_u16), Either::Right(2)], &[0, 0, 1, 1, 2, 0]);
}
