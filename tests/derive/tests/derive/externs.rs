//! A user's own integer encodings and checksums.

use bytespec::checksum::Checksum;
use bytespec::custom::{Number, truncated};
use bytespec::prelude::*;
use bytespec::{ErrorKind, Layout};

use crate::{both_ways, fails, refused};

/// One byte, which is `BIAS` less than the number.
struct Biased<T, const BIAS: i8>(T);
type FromOne = Biased<u64, 1>;

impl<T: Copy + PartialEq + Into<i128> + TryFrom<i128>, const BIAS: i8> Number for Biased<T, BIAS> {
    type Value = T;

    fn read(bytes: &[u8]) -> bytespec::Result<(T, usize)> {
        let value = i128::from(*bytes.first().ok_or_else(truncated)?) + i128::from(BIAS);
        let held = T::try_from(value).map_err(|_| bytespec::Error::invalid("a value", value))?;
        Ok((held, 1))
    }

    fn write(value: T, output: &mut Vec<u8>) -> bytespec::Result<()> {
        let raw = value.into() - i128::from(BIAS);
        output.push(u8::try_from(raw).map_err(|_| bytespec::Error::invalid("a byte", raw))?);
        Ok(())
    }
}

/// The last two bytes.
#[derive(Default)]
struct Last([u8; 2]);

impl Checksum for Last {
    type Output = [u8; 2];

    fn update(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |last, &byte| [last[1], byte]);
    }

    fn finish(self) -> [u8; 2] {
        self.0
    }
}

#[test]
fn an_own_integer_is_a_field_a_prefix_and_a_derived_count() {
    #[bytespec::layout]
    #[derive(Debug, PartialEq)]
    struct Lists {
        #[bytespec(number = Biased<i64, -100>)]
        level: i8,
        #[bytespec(number = FromOne)]
        len: u64,
        #[bytespec(count = len, each(size = FromOne))]
        names: Vec<String>,
        #[bytespec(count = self::FromOne, number = FromOne)]
        sizes: Vec<usize>,
    }
    let lists = |names: &[&str]| Lists {
        level: -1,
        names: names.iter().map(|&name| name.into()).collect(),
        sizes: vec![256],
    };
    both_ways(lists(&["a", "bc"]), b"\x63\x01\0a\x01bc\0\xff");
    refused(lists(&[]).to_bytes(), "len");
    fails(Lists::from_bytes(&[0]), ErrorKind::Truncated, "len", 1);
}

#[test]
fn an_own_checksum_covers_a_field_or_a_range() {
    #[bytespec::layout(endian = big)]
    #[derive(Debug, PartialEq)]
    struct Summed {
        data: [u8; 3],
        #[bytespec(checksum = bytespec::checksum::Crc32(data))]
        crc: u32,
    }
    both_ways(Summed { data: *b"abc" }, b"abc\x35\x24\x41\xc2");
    fails(
        Summed::from_bytes(b"abc\0\0\0\0"),
        ErrorKind::Invalid,
        "crc",
        3,
    );

    #[derive(Layout, Debug, PartialEq)]
    #[bytespec(after(echo: [u8; 2] = Last(..echo)))]
    struct Echoed(u8, u8, u8);
    both_ways(Echoed(1, 2, 3), &[1, 2, 3, 2, 3]);
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(tests, after(echo: [u8; 2] = Last(..echo)))]
struct Tested(#[bytespec(count = FromOne)] Vec<u8>);
