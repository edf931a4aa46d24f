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
