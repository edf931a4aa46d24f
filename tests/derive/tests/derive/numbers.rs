//! `as` with the numbers that are not simply whole bytes.

use crate::both_ways;

#[bytespec::layout(endian = big)]
#[derive(Debug, PartialEq)]
struct Reading {
    #[bytespec(as = u2)]
    class: u8,
    #[bytespec(as = u6)]
    count: u8,
    #[bytespec(as = u12, count = count, align_after = 1)]
    samples: Vec<u16>,
    #[bytespec(as = zigzag(uleb128))]
    change: i64,
    #[bytespec(as = f16)]
    half: f32,
    #[bytespec(as = decimal, size = 3)]
    year: u32,
}

#[test]
fn a_field_is_stored_as_any_number_of_a_spec() {
    let reading = Reading {
        class: 1,
        samples: vec![1, 0xabc, 0xfff],
        change: -2,
        half: 1.5,
        year: 26,
    };
    both_ways(reading, b"\x43\x00\x1a\xbc\xff\xf0\x03\x3e\x00026");
}
