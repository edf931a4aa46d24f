//! The user has items with the names that generated code needs.

#![allow(dead_code)]

use std::string::String as Text;

struct Result;
struct Error;
struct Vec;
struct Option;
struct Box;
struct String;
struct Reader;
struct Writer;
struct Default;
struct Clone;
struct Some;
struct None;
struct Ok;
struct Err;
mod core {}

/// The generator's own name for a byte order.
#[derive(bytespec::Layout, Debug)]
#[bytespec(tests)]
pub struct E(u16);

/// A type that is named like a trait.
#[bytespec::layout(params(word: 4 | 8), tests)]
#[derive(Debug)]
pub struct Layout {
    count: u8,
    #[bytespec(count = count)]
    list: std::vec::Vec<E>,
    #[bytespec(if = word == 8, terminated)]
    text: std::option::Option<std::string::String>,
    #[bytespec(as = u8)]
    letter: char,
    #[bytespec(bits = 8)]
    kind: Kind,
}

/// An enum whose variants are named like `Option`'s, and like an associated type.
#[derive(bytespec::Layout, Debug)]
#[bytespec(tests)]
#[repr(u8)]
pub enum Kind {
    /// Zero.
    None,
    /// One.
    Order,
    /// Two.
    Params,
}

/// The same with data.
#[derive(bytespec::Layout, Debug)]
#[bytespec(tag = u8, params(limit: u8), tests)]
pub enum Choice {
    /// Zero.
    Ok(E),
    /// One.
    Order(
        #[bytespec(as = std::string::String, terminated, decode = Name::new, encode = Name::text)]
        Name,
    ),
    /// Two.
    Params,
}

/// A converted type.
#[derive(Debug)]
pub struct Name(Text);

#[allow(clippy::unnecessary_wraps)]
impl Name {
    fn new(text: Text) -> bytespec::Result<Self> {
        bytespec::Result::Ok(Self(text))
    }

    fn text(&self) -> bytespec::Result<Text> {
        bytespec::Result::Ok(self.0.clone())
    }
}
