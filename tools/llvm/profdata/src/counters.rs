//! A module's counters, which are still bytes.

use std::ops::Range;

use bytespec::Endian;
use bytespec::prelude::*;
use bytespec_formats::profraw::{CountsView, RawProfileCountersView, RawProfileView};

use crate::error::{Error, unknown_variant};

/// The section of counters. Records address it by the byte, since on Windows it starts unaligned.
#[derive(Clone, Copy)]
pub(crate) struct Counters<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) encoding: Encoding,
}

#[derive(Clone, Copy)]
pub(crate) enum Encoding {
    /// See [`words`].
    Words(ByteOrder),
    /// See [`flags`].
    Flags,
}

impl<'a> Counters<'a> {
    pub(crate) fn of(view: RawProfileView<'a>) -> Result<Self, Error> {
        let (bytes, encoding) = match view.counters() {
            RawProfileCountersView::Words(words) => {
                (words.as_bytes(), Encoding::Words(view.endian()))
            }
            RawProfileCountersView::Bytes(bytes) => (bytes, Encoding::Flags),
            _ => return Err(unknown_variant().into()),
        };
        Ok(Self { bytes, encoding })
    }

    /// The bytes of one counter.
    pub(crate) fn size(self) -> usize {
        match self.encoding {
            Encoding::Words(_) => size_of::<u64>(),
            Encoding::Flags => 1,
        }
    }

    /// The counts of a [`Record`](super::Record).
    pub(crate) fn decode(self, range: Range<usize>) -> Vec<u64> {
        match self.encoding {
            Encoding::Words(order) => words(&self.bytes[range], order).collect(),
            Encoding::Flags => flags(&self.bytes[range]).collect(),
        }
    }
}

/// The counts in a whole number of 8-byte counters.
#[inline(always)]
pub(crate) fn words<E: Endian>(bytes: &[u8], order: E) -> impl Iterator<Item = u64> {
    let view = CountsView::from_bytes_as(bytes, order);
    view.expect("any 8 bytes are a counter").counts().iter()
}

/// One-byte counters, as 1 for a block that ran and 0 for one that did not.
#[inline(always)]
pub(crate) fn flags(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.iter().map(|&byte| u64::from(byte == 0))
}
