//! Delimiters, looking ahead and carried values.

use bytespec::Layout;
use bytespec::prelude::*;

use crate::{both_ways, refused};

#[derive(Debug, PartialEq, Layout)]
#[bytespec(endian = little, tests)]
struct List {
    #[bytespec(while = peek(u16) != 0xffff, after(_: u16 = 0xffff))]
    items: Vec<u16>,
    #[bytespec(if = remaining() > 0)]
    extra: Option<u8>,
}

#[test]
fn a_list_goes_up_to_a_marker() {
    let list = |items: &[u16], extra| List {
        items: items.to_vec(),
        extra,
    };
    both_ways(list(&[1], None), b"\x01\0\xff\xff");
    both_ways(list(&[], Some(7)), b"\xff\xff\x07");
    refused(list(&[0xffff], None).to_bytes(), "items[0]");
}

#[derive(Debug, PartialEq, Layout)]
#[bytespec(endian = little)]
struct Framed<'a> {
    #[bytespec(encoding = shift_jis, ends_before = b';')]
    name: String,
    #[bytespec(through = b"\r\n")]
    line: &'a [u8],
    #[bytespec(padded = 0xff, size = 3)]
    number: u16,
    #[bytespec(terminated = b'|', or_end)]
    words: Vec<u16>,
}

#[test]
fn any_type_has_a_delimiter_or_padding() {
    let value = Framed {
        name: "あ".to_owned(),
        line: b";\r\n",
        number: 1,
        words: vec![2],
    };
    both_ways(value, b"\x82\xa0;\r\n\x01\0\xff\x02\0|");
}

#[derive(Debug, PartialEq, Layout)]
struct Names {
    #[bytespec(before(count: u8, ends: [u8; count] derived))]
    #[bytespec(for(end in ends), each(size = end - start), carry(start = 0 then end))]
    names: Vec<String>,
}

#[test]
fn a_table_of_ends_is_derived() {
    let names = ["a", "", "bc"].map(String::from).into();
    both_ways(Names { names }, b"\x03\x01\x01\x03abc");
}
