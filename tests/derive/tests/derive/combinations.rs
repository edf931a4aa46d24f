//! Settings that meet each other. The generated tests check each type on random values.

use bytespec::prelude::*;
use bytespec::{Layout, layout};

use crate::{both_ways, refused};

const SIGNATURE: u64 = 0xff00_0000_0000_0001;
const WORD: usize = 4;

#[layout(endian = big, allocated_size = 2 * WORD + 6, tests)]
#[derive(Debug, PartialEq)]
struct Constants {
    #[bytespec(value = SIGNATURE)]
    signature: u64,
    #[bytespec(aligned = WORD, assert = level > i8::MIN && level != Self::SPARE)]
    level: i8,
    #[bytespec(count = 2)]
    id: Vec<u8>,
    #[bytespec(size = 3, padded)]
    name: String,
}

impl Constants {
    const SPARE: i32 = -1;
}

#[test]
fn rust_constants_keep_their_whole_range() {
    let value = |level| Constants {
        level,
        id: vec![1, 2],
        name: "a".into(),
    };
    both_ways(value(-2), b"\xff\0\0\0\0\0\0\x01\xfe\x01\x02a\0\0");
    refused(value(-1).to_bytes(), "level");
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = little, tests)]
struct Nested {
    #[bytespec(count = u8, each(count = u8, each(size = u8)), encoding = utf16)]
    table: Vec<Vec<String>>,
    #[bytespec(each(count = u16), endian = big)]
    pair: [Vec<f32>; 2],
    #[bytespec(if = bool, size = uleb128, each(size = u8))]
    empties: Option<Vec<Empty>>,
    #[bytespec(count = const { size_of::<u16>() })]
    flags: Vec<bool>,
}

#[derive(Layout, Debug, PartialEq)]
struct Empty {}

#[test]
fn prefixes_nest() {
    let table = vec![vec!["a".to_owned()]];
    let value = Nested {
        table,
        pair: [vec![], vec![-0.0]],
        empties: Some(vec![Empty {}]),
        flags: vec![true, false],
    };
    both_ways(
        value,
        b"\x01\x01\x02a\0\0\0\0\x01\x80\0\0\0\x01\x01\0\x01\0",
    );
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(before(data: u8 = 1), tests)]
struct Ordered {
    is_big: bool,
    #[bytespec(before(endian if is_big { big } else { little }))]
    offset: u16,
    #[bytespec(if = is_big, value = b"BE")]
    mark: Option<[u8; 2]>,
    #[bytespec(if = !is_big, else = 1, as = u8)]
    count: usize,
    #[bytespec(at = offset, count = count)]
    points: Vec<Point>,
}

#[derive(Layout, Debug, PartialEq)]
struct Point(u16, Flag);

#[derive(Layout, Debug, PartialEq)]
struct Flag {
    is_set: bool,
}

#[test]
fn an_order_from_a_field_reaches_other_types() {
    let points = vec![Point(2, Flag { is_set: true })];
    let value = Ordered {
        is_big: true,
        offset: 6,
        mark: Some(*b"BE"),
        count: 1,
        points,
    };
    both_ways(value, b"\x01\x01\0\x06BE\0\x02\x01");
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, tests)]
struct Steered {
    #[bytespec(until = it.1.is_set)]
    points: Vec<Point>,
    #[bytespec(if = points[0].1.is_set == true, count = points[0].0 % 4)]
    extra: Option<Vec<u8>>,
}

#[test]
fn expressions_reach_into_elements() {
    let points = vec![Point(5, Flag { is_set: true })];
    both_ways(
        Steered {
            points,
            extra: Some(vec![9]),
        },
        &[0, 5, 1, 9],
    );
}

#[layout(tag = uleb128, params(len: u8), endian = big, tests(Record<'static, 3>))]
#[derive(Debug, PartialEq)]
enum Record<'a, const N: usize = 2> {
    #[bytespec(tag = 300, endian = little)]
    Words([u16; N]),
    Bytes(
        #[bytespec(count = len)] &'a [u8],
        #[bytespec(checksum = crc16(..))] u16,
    ),
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, tests)]
struct Holder<'a>(u8, #[bytespec(args(_0))] Record<'a>);

#[test]
fn a_variant_has_its_own_order_and_uses_parameters() {
    both_ways(Holder(0, Record::Words([1, 2])), &[0, 0xac, 2, 1, 0, 2, 0]);
    refused(Holder(0, Record::Bytes(b"x")).to_bytes(), "_1");
}
