//! binrw, on a cursor over a slice.

use std::io::Cursor;

use binrw::{BinRead, BinWrite, Endian, binrw};

use crate::contender::Contender;
use crate::hand::id_sum;

#[binrw]
pub(crate) struct Record {
    name_md5: u64,
    hash: u64,
    counter_ptr: u64,
    bitmap_ptr: u64,
    function_ptr: u64,
    values_ptr: u64,
    num_counters: u32,
    sites: [u16; 3],
    #[brw(pad_before = 2)]
    num_bitmap_bytes: u32,
}

#[binrw]
pub(crate) struct Frame {
    function: u64,
    line: u32,
    column: u32,
    #[br(assert(is_inline <= 1))]
    is_inline: u8,
}

#[binrw]
pub(crate) struct Id {
    #[bw(calc = bytes.len() as u64)]
    len: u64,
    #[br(count = len)]
    #[brw(align_after = 8)]
    bytes: Vec<u8>,
}

fn each<T: for<'a> BinRead<Args<'a> = ()>>(bytes: &[u8], endian: Endian, mut visit: impl FnMut(T)) {
    let mut cursor = Cursor::new(bytes);
    while cursor.position() < bytes.len() as u64 {
        visit(T::read_options(&mut cursor, endian, ()).unwrap());
    }
}

/// `$size` is the usual size of a value, by which the outputs are reserved.
macro_rules! contender {
    ($name:ident, $ty:ty, $size:literal, $sum:expr) => {
        pub(crate) fn $name<const BIG: bool>() -> Contender<$ty> {
            const SUM: fn(&$ty) -> u64 = $sum;
            Contender {
                name: "binrw",
                decode: |bytes| {
                    let mut values = Vec::with_capacity(bytes.len() / $size);
                    each(
                        bytes,
                        if BIG { Endian::Big } else { Endian::Little },
                        |value| values.push(value),
                    );
                    values
                },
                encode: |values| {
                    let mut cursor = Cursor::new(Vec::with_capacity($size * values.len()));
                    values
                        .write_options(
                            &mut cursor,
                            if BIG { Endian::Big } else { Endian::Little },
                            (),
                        )
                        .unwrap();
                    cursor.into_inner()
                },
                scan: Some(|bytes| {
                    let mut total = 0_u64;
                    each(
                        bytes,
                        if BIG { Endian::Big } else { Endian::Little },
                        |value| total = total.wrapping_add(SUM(&value)),
                    );
                    total
                }),
                sum: SUM,
            }
        }
    };
}

contender!(records, Record, 64, |record| record
    .hash
    .wrapping_add(record.num_counters.into()));
contender!(frames, Frame, 17, |frame| frame
    .function
    .wrapping_add(frame.line.into()));
contender!(ids, Id, 32, |id| id_sum(&id.bytes));
