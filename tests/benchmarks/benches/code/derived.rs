//! Code that bytespec derives for a user's structs.

use bytespec::Layout;
use bytespec::prelude::*;

use crate::contender::Contender;
use crate::hand::id_sum;

#[derive(Layout)]
pub(crate) struct Record {
    name_md5: u64,
    hash: u64,
    counter_ptr: u64,
    bitmap_ptr: u64,
    function_ptr: u64,
    values_ptr: u64,
    num_counters: u32,
    sites: [u16; 3],
    #[bytespec(align = 4)]
    num_bitmap_bytes: u32,
}

#[derive(Layout)]
pub(crate) struct Frame {
    function: u64,
    line: u32,
    column: u32,
    is_inline: bool,
}

#[derive(Layout)]
#[bytespec(align = 8)]
pub(crate) struct Id {
    #[bytespec(count = u64)]
    bytes: Vec<u8>,
}

#[derive(Layout)]
struct All<T> {
    #[bytespec(rest)]
    items: Vec<T>,
}

/// A derived type has no view, so it has no scan of its own.
macro_rules! contender {
    ($name:ident, $ty:ty, $sum:expr) => {
        pub(crate) fn $name<const BIG: bool>() -> Contender<$ty> {
            Contender {
                name: "derive",
                decode: |bytes| {
                    if BIG {
                        All::from_bytes_as(bytes, Be)
                    } else {
                        All::from_bytes_as(bytes, Le)
                    }
                    .unwrap()
                    .items
                },
                encode: |values| {
                    let all = All {
                        items: std::mem::take(values),
                    };
                    let bytes = if BIG {
                        all.to_bytes_as(Be)
                    } else {
                        all.to_bytes_as(Le)
                    };
                    *values = all.items;
                    bytes.unwrap()
                },
                scan: None,
                sum: $sum,
            }
        }
    };
}

contender!(records, Record, |record| record
    .hash
    .wrapping_add(record.num_counters.into()));
contender!(frames, Frame, |frame| frame
    .function
    .wrapping_add(frame.line.into()));
contender!(ids, Id, |id| id_sum(&id.bytes));
