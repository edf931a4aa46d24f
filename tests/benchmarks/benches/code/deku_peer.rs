//! deku, with the byte order as its context.

use deku::ctx::Endian;
use deku::no_std_io::Cursor;
use deku::prelude::*;

use crate::contender::Contender;
use crate::hand::id_sum;

#[derive(DekuRead, DekuWrite)]
#[deku(endian = "endian", ctx = "endian: Endian")]
pub(crate) struct Record {
    name_md5: u64,
    hash: u64,
    counter_ptr: u64,
    bitmap_ptr: u64,
    function_ptr: u64,
    values_ptr: u64,
    num_counters: u32,
    sites: [u16; 3],
    #[deku(pad_bytes_before = "2")]
    num_bitmap_bytes: u32,
}

#[derive(DekuRead, DekuWrite)]
#[deku(endian = "endian", ctx = "endian: Endian")]
pub(crate) struct Frame {
    function: u64,
    line: u32,
    column: u32,
    is_inline: bool,
}

#[derive(DekuRead, DekuWrite)]
#[deku(endian = "endian", ctx = "endian: Endian")]
pub(crate) struct Id {
    len: u64,
    #[deku(count = "len", pad_bytes_after = "len.wrapping_neg() % 8")]
    bytes: Vec<u8>,
}

fn each<T: for<'a> DekuReader<'a, Endian>>(bytes: &[u8], endian: Endian, mut visit: impl FnMut(T)) {
    let mut reader = Reader::new(Cursor::new(bytes));
    while reader.bits_read < 8 * bytes.len() {
        visit(T::from_reader_with_ctx(&mut reader, endian).unwrap());
    }
}

/// `$size` is the usual size of a value, by which the outputs are reserved.
macro_rules! contender {
    ($name:ident, $ty:ty, $size:literal, $sum:expr) => {
        pub(crate) fn $name<const BIG: bool>() -> Contender<$ty> {
            const SUM: fn(&$ty) -> u64 = $sum;
            Contender {
                name: "deku",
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
                    let mut bytes = Vec::with_capacity($size * values.len());
                    let mut writer = Writer::new(Cursor::new(&mut bytes));
                    values
                        .to_writer(&mut writer, if BIG { Endian::Big } else { Endian::Little })
                        .unwrap();
                    writer.finalize().unwrap();
                    bytes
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
