//! Closures and functions in settings.

use std::time::Duration;

use bytespec::prelude::*;
use bytespec::{ErrorKind, Layout};

use crate::{both_ways, fails, refused};

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big)]
struct Reading {
    #[bytespec(as = u16, decode = |s| Duration::from_secs(s.into()), encode = |d| u16::try_from(d.as_secs()))]
    age: Duration,
    #[bytespec(as = u32, decode = char::from_u32, encode = |c| (*c).into())]
    unit: char,
    #[bytespec(as = u8, decode = |n| n.into(), encode = |n| (*n).try_into())]
    wide: u64,
    #[bytespec(as = u8, decode = |n| (n < 9).then_some(n), encode = |n| n.unwrap_or(9))]
    small: Option<u8>,
    #[bytespec(as = String, terminated, decode = |text| text.parse::<i8>(), encode = i8::to_string)]
    digits: i8,
}

#[test]
fn a_conversion_may_be_plain_optional_or_fallible() {
    let reading = || Reading {
        age: Duration::from_secs(258),
        unit: 'é',
        wide: 3,
        small: None,
        digits: -4,
    };
    both_ways(reading(), b"\x01\x02\0\0\0\xe9\x03\x09-4\0");
    fails(
        Reading::from_bytes(b"\0\0\0\0\xd8\0\0\x001\0"),
        ErrorKind::Invalid,
        "unit",
        2,
    );
    fails(
        Reading::from_bytes(b"\0\0\0\0\0\0\0\0x\0"),
        ErrorKind::Invalid,
        "digits",
        8,
    );
    refused(
        Reading {
            age: Duration::MAX,
            ..reading()
        }
        .to_bytes(),
        "age",
    );
    refused(
        Reading {
            wide: 256,
            ..reading()
        }
        .to_bytes(),
        "wide",
    );
}

#[test]
fn an_expression_calls_a_function_by_its_path() {
    #[derive(Layout, Debug, PartialEq)]
    struct Mask {
        #[bytespec(assert = u8::is_power_of_two(step))]
        step: u8,
        mask: u8,
        #[bytespec(count = Self::items(mask, step > 1))]
        items: Vec<u8>,
    }
    impl Mask {
        fn items(mask: u8, is_doubled: bool) -> u32 {
            mask.count_ones() << u8::from(is_doubled)
        }
    }
    both_ways(
        Mask {
            step: 2,
            mask: 0x10,
            items: vec![7, 8],
        },
        &[2, 0x10, 7, 8],
    );
    refused(
        Mask {
            step: 1,
            mask: 0x10,
            items: vec![7, 8],
        }
        .to_bytes(),
        "items",
    );
    let error = fails(Mask::from_bytes(&[3, 0]), ErrorKind::Invalid, "step", 0);
    assert!(
        error.expected().contains("u8::is_power_of_two(step)"),
        "{error}"
    );
}
