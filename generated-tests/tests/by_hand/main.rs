//! Tests of generated code that a round trip cannot stand in for: literal bytes, which show a mistake
//! that the reader and the writer share, and the parts of the API that the laws do not touch.

mod advisory;
mod ahead;
mod codecs;
mod combined;
mod derived;
mod editing;
mod errors;
mod externs;
mod following;
mod limits;
mod loans;
mod numbers;
mod regressions;
mod streams;
mod vectors;
mod views;

use std::fmt::Debug;

use bytespec::order::{OrderFor, Unset};
use bytespec::prelude::*;
use bytespec::{Error, ErrorKind, Layout};

/// Bytes from hexadecimal digits, with any white space between them.
fn hex(text: &str) -> Vec<u8> {
    let digits: Vec<u32> = text
        .chars()
        .filter_map(|digit| digit.to_digit(16))
        .collect();
    digits
        .chunks(2)
        .map(|pair| (pair[0] * 16 + pair[1]) as u8)
        .collect()
}

/// Holds a value and its bytes to each other, in both directions.
#[track_caller]
fn assert_encoding<T>(value: &T, digits: &str)
where
    T: Layout<Params = ()> + Encode + for<'a> Decode<'a> + PartialEq + Debug,
    Unset: OrderFor<T::Order>,
{
    let bytes = hex(digits);
    assert_eq!(value.to_bytes(), Ok(bytes.clone()));
    assert_eq!(value.encoded_size(), Ok(bytes.len()));
    assert_eq!(T::from_bytes(&bytes).as_ref(), Ok(value));
}

/// The kind, path and offset of a failure.
#[track_caller]
fn failure<T: Debug>(result: Result<T, Error>) -> (ErrorKind, String, u64) {
    let error = result.expect_err("it must fail");
    (error.kind(), error.path().to_owned(), error.offset())
}

/// An archive of version 2 with a text entry and a blob.
const ARCHIVE: &str = "41524348 0200 0200
    01 03 0200 0700000000000000 6869 0000
    02 00 0100 0800000000000000 ff 000000
    822726d9";

/// A little-endian log with 4-byte addresses, one ID and two events.
const LOG: &str = "34474f4c 10000000  0300000000000000 aabbcc 0000000000
    78563412 feff 0000  01000000 0200 0000";
