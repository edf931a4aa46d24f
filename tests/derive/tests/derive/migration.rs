//! The manual's table for users of binrw and deku, row by row where no other test has the row.

use bytespec::prelude::*;
use bytespec::{ErrorKind, Layout};

use crate::{both_ways, fails};

#[test]
fn padding_alignment_and_a_padded_size() {
    #[derive(Layout, Debug, PartialEq)]
    struct Spaced {
        #[bytespec(pad_before = 1, pad_after = 1)]
        a: u8,
        #[bytespec(align = 4, align_after = 2)]
        b: u8,
        #[bytespec(size = 3, padded)]
        name: String,
    }
    let name = "c".into();
    both_ways(Spaced { a: 1, b: 2, name }, b"\0\x01\0\0\x02\0c\0\0");
}

#[test]
fn computed_constant_ignored_and_default_values() {
    #[bytespec::layout]
    #[derive(Debug, PartialEq)]
    struct Values {
        #[bytespec(value = 7)]
        seven: u8,
        a: u8,
        #[bytespec(value = a + 1)]
        next: u8,
        #[bytespec(if = a > 1, else = 9)]
        b: u8,
        #[bytespec(ignore)]
        cache: Vec<u8>,
    }
    let cache = Vec::new();
    both_ways(Values { a: 1, b: 9, cache }, &[7, 1, 2]);
    fails(Values::from_bytes(&[8]), ErrorKind::Invalid, "seven", 0);
}

#[test]
fn a_tag_and_its_variants_differ_in_order() {
    #[derive(Layout, Debug, PartialEq)]
    #[bytespec(endian = big, tag = u16)]
    enum Mixed {
        #[bytespec(tag = 1, endian = little)]
        Word(u16),
    }
    both_ways(Mixed::Word(2), &[0, 1, 2, 0]);
}

#[test]
fn bits_stand_at_any_offset_and_under_a_condition() {
    #[derive(Layout, Debug, PartialEq)]
    #[bytespec(endian = big, after(align 1))]
    struct Packed {
        #[bytespec(as = u3)]
        kind: u8,
        #[bytespec(as = u2, if = kind == 7)]
        extra: Option<u8>,
        whole: u8,
    }
    let packed = |kind, extra| Packed {
        kind,
        extra,
        whole: 0xff,
    };
    both_ways(packed(1, None), &[0b0011_1111, 0b1110_0000]);
    both_ways(packed(7, Some(1)), &[0b1110_1111, 0b1111_1000]);
}

#[test]
fn a_tag_has_any_width_or_a_range() {
    #[derive(Layout, Debug, PartialEq)]
    #[bytespec(endian = big, tag = u24)]
    enum Wide {
        #[bytespec(tag = 3..=9)]
        Small(u32),
    }
    both_ways(Wide::Small(4), &[0, 0, 4]);

    #[derive(Layout, Debug, PartialEq)]
    #[bytespec(endian = big, tag = u3)]
    enum Narrow {
        #[bytespec(tag = 5)]
        Level(#[bytespec(as = u5)] u8),
        #[bytespec(other)]
        Other(u8, #[bytespec(as = u13)] u16),
    }
    both_ways(Narrow::Level(1), &[0b1010_0001]);
    both_ways(Narrow::Other(1, 2), &[0b0010_0000, 2]);
}

#[test]
fn an_argument_chooses_a_variant_or_is_checked_first() {
    #[derive(Layout, Debug, PartialEq)]
    #[bytespec(params(kind: u8), tag = kind, before(assert kind != 9))]
    enum Body {
        #[bytespec(tag = 1..=2)]
        Byte(u8),
        #[bytespec(other)]
        Empty,
    }
    #[derive(Layout, Debug, PartialEq)]
    #[bytespec(endian = big)]
    struct Message(u8, #[bytespec(args(_0))] Body);
    both_ways(Message(2, Body::Byte(7)), &[2, 7]);
    both_ways(Message(3, Body::Empty), &[3]);
    assert_eq!(
        Message::from_bytes(&[9]).unwrap_err().kind(),
        ErrorKind::Invalid
    );
}

#[test]
fn a_whole_type_converts_in_a_tuple_struct() {
    #[derive(Layout, Debug, PartialEq)]
    #[bytespec(endian = big)]
    struct Letter(#[bytespec(as = u32)] char);
    both_ways(Letter('a'), b"\0\0\0a");
}

#[test]
fn a_stream_is_mapped_and_a_struct_is_padded() {
    #[derive(Layout, Debug, PartialEq)]
    struct Inner(u8);
    #[derive(Layout, Debug, PartialEq)]
    #[bytespec(endian = big)]
    struct Outer(
        #[bytespec(size = 3, padded)] Inner,
        #[bytespec(via = xor(0xff))] u16,
    );
    both_ways(Outer(Inner(1), 2), &[1, 0, 0, 0xff, 0xfd]);
}

#[test]
fn an_offset_counts_from_the_type_or_the_file() {
    #[bytespec::layout]
    #[derive(Debug, PartialEq)]
    struct Places {
        near: u8,
        far: u8,
        #[bytespec(at = near)]
        a: u8,
        #[bytespec(at = far in file)]
        b: u8,
    }
    #[derive(Layout, Debug, PartialEq)]
    #[bytespec(endian = big, magic = b"!")]
    struct File(Places);
    both_ways(File(Places { a: 7, b: 8 }), b"!\x02\x04\x07\x08");
}

#[test]
fn a_field_looks_at_bytes_and_comes_back() {
    #[derive(Layout, Debug, PartialEq)]
    #[bytespec(endian = big)]
    struct Twice {
        word: u16,
        #[bytespec(at = 0 in file, pinned)]
        first: u8,
    }
    both_ways(
        Twice {
            word: 0x102,
            first: 1,
        },
        &[1, 2],
    );
}

#[test]
fn a_field_at_the_end_may_be_missing() {
    #[derive(Layout, Debug, PartialEq)]
    struct Tail(u8, #[bytespec(if = remaining() > 0)] Option<u8>);
    both_ways(Tail(1, None), &[1]);
    both_ways(Tail(1, Some(2)), &[1, 2]);
}

#[test]
fn a_number_has_the_width_that_a_field_gives() {
    #[derive(Layout, Debug, PartialEq)]
    #[bytespec(endian = big, after(align 1))]
    struct Sized {
        #[bytespec(as = u4)]
        width: u8,
        #[bytespec(as = ubits(width))]
        value: u64,
        #[bytespec(as = u3, count = width / 3)]
        parts: Vec<u8>,
    }
    let parts = vec![7];
    both_ways(
        Sized {
            width: 3,
            value: 1,
            parts,
        },
        &[0b0011_0011, 0b1100_0000],
    );
}
