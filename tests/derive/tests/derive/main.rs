//! Derived types, read and written.

mod ahead;
mod borrowed;
mod builds;
mod codecs;
mod combinations;
mod containers;
mod conversions;
mod daily;
mod elsewhere;
mod enums;
mod externs;
mod field_types;
mod magics;
mod migration;
mod mixing;
mod numbers;
mod options;
mod overview;
mod slices;
mod sockets;
mod streams;
mod structs;

use std::fmt::Debug;

use bytespec::order::{OrderFor, Unset};
use bytespec::prelude::*;
use bytespec::{Error, ErrorKind, Layout};

/// Checks that the value and the bytes stand for each other.
#[track_caller]
fn both_ways<'a, T>(value: T, bytes: &'a [u8])
where
    T: Decode<'a> + Encode + Layout<Params = ()> + Debug + PartialEq,
    Unset: OrderFor<T::Order>,
{
    assert_eq!(value.to_bytes().as_deref(), Ok(bytes));
    assert_eq!(value.encoded_size(), Ok(bytes.len()));
    let mut buffer = vec![0xa5; bytes.len()];
    assert_eq!(value.write_into(&mut buffer), Ok(bytes.len()));
    assert_eq!(buffer, bytes);
    assert_eq!(T::from_bytes(bytes), Ok(value));
}

/// The kind, path and offset of a failure.
#[track_caller]
fn fails<T: Debug>(result: Result<T, Error>, kind: ErrorKind, path: &str, offset: u64) -> Error {
    let error = result.unwrap_err();
    assert_eq!(
        (error.kind(), error.path(), error.offset()),
        (kind, path, offset),
        "{error}"
    );
    error
}

/// Checks that a value cannot be written, because of this field.
#[track_caller]
fn refused(result: Result<Vec<u8>, Error>, path: &str) -> Error {
    let error = result.unwrap_err();
    assert_eq!(
        (error.kind(), error.path()),
        (ErrorKind::Invalid, path),
        "{error}"
    );
    error
}

/// The result of `work`, and the number of allocations that it made.
fn counting<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let mut result = None;
    let count = allocation_counter::measure(|| result = Some(work())).count_total;
    (result.unwrap(), count)
}
