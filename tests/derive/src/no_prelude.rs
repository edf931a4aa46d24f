//! Nothing is in scope.

#![no_implicit_prelude]

/// A spec's types.
pub mod spec {
    ::bytespec::spec! {
        #![bytespec(tests)]
        enum Kind: u8 { Text, Blob }
        struct Pair(word: 2 | 4) { kind: Kind, value: uint(word) }
    }
}

/// A struct with a bit of everything.
#[::bytespec::layout(endian = little, magic = b"NP", align = 4, tests)]
#[derive(::core::fmt::Debug)]
pub struct Record<'a> {
    #[bytespec(bits = 1)]
    flag: bool,
    #[bytespec(bits = 7, assert = level in 0..=99)]
    level: u8,
    #[bytespec(count = u8, args(4))]
    pairs: ::std::vec::Vec<spec::Pair>,
    #[bytespec(if = flag, count = u8)]
    name: ::core::option::Option<&'a str>,
    #[bytespec(as = u8, count = 2)]
    letters: ::std::vec::Vec<char>,
    choice: Choice<u16>,
    unit: Unit,
    #[bytespec(checksum = crc32(..))]
    crc: u32,
}

/// A generic enum.
#[derive(::bytespec::Layout, ::core::fmt::Debug)]
#[bytespec(tests(Choice<u8>))]
pub enum Choice<T> {
    /// With data.
    #[bytespec(magic = b"1")]
    One(T),
    /// With a count that it keeps.
    #[bytespec(magic = b"2")]
    Many(u8, #[bytespec(count = _0)] ::std::vec::Vec<T>),
}

/// An enum without data.
#[derive(::bytespec::Layout, ::core::fmt::Debug)]
#[repr(u8)]
pub enum Unit {
    /// Zero.
    Metre,
}

/// A part of a spec's struct.
#[derive(::bytespec::Layout)]
#[bytespec(from = spec::Pair)]
pub struct Value {
    /// The number.
    pub value: u64,
}
