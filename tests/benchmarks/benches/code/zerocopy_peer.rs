//! zerocopy, converting to and from the hand-written structs. It has no types of varying size.

use zerocopy::byteorder::{BE, ByteOrder, LE, U16, U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, TryFromBytes, Unaligned};

use crate::contender::Contender;
use crate::hand::{Frame, Record};

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
struct RawRecord<O> {
    words: [U64<O>; 6],
    num_counters: U32<O>,
    sites: [U16<O>; 3],
    padding: [u8; 2],
    num_bitmap_bytes: U32<O>,
}

#[derive(TryFromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
struct RawFrame<O> {
    function: U64<O>,
    line: U32<O>,
    column: U32<O>,
    is_inline: bool,
}

fn encode<T, Raw: IntoBytes + Immutable>(values: &[T], convert: impl Fn(&T) -> Raw) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(size_of::<Raw>() * values.len());
    values
        .iter()
        .for_each(|value| bytes.extend_from_slice(convert(value).as_bytes()));
    bytes
}

pub(crate) fn records<const BIG: bool>() -> Contender<Record> {
    if BIG {
        records_in::<BE>()
    } else {
        records_in::<LE>()
    }
}

fn records_in<O: ByteOrder>() -> Contender<Record> {
    Contender {
        name: "zerocopy",
        decode: |bytes| {
            let decode = |raw: &RawRecord<O>| Record {
                words: raw.words.map(U64::get),
                num_counters: raw.num_counters.get(),
                sites: raw.sites.map(U16::get),
                num_bitmap_bytes: raw.num_bitmap_bytes.get(),
            };
            <[RawRecord<O>]>::ref_from_bytes(bytes)
                .unwrap()
                .iter()
                .map(decode)
                .collect()
        },
        encode: |records| {
            encode(records, |record| RawRecord::<O> {
                words: record.words.map(U64::new),
                num_counters: record.num_counters.into(),
                sites: record.sites.map(U16::new),
                padding: [0; 2],
                num_bitmap_bytes: record.num_bitmap_bytes.into(),
            })
        },
        scan: Some(|bytes| {
            let sum = |raw: &RawRecord<O>| {
                raw.words[1]
                    .get()
                    .wrapping_add(raw.num_counters.get().into())
            };
            <[RawRecord<O>]>::ref_from_bytes(bytes)
                .unwrap()
                .iter()
                .map(sum)
                .fold(0, u64::wrapping_add)
        }),
        sum: crate::hand::records::<false>().sum,
    }
}

pub(crate) fn frames<const BIG: bool>() -> Contender<Frame> {
    if BIG {
        frames_in::<BE>()
    } else {
        frames_in::<LE>()
    }
}

fn frames_in<O: ByteOrder>() -> Contender<Frame> {
    Contender {
        name: "zerocopy",
        decode: |bytes| {
            let decode = |raw: &RawFrame<O>| Frame {
                function: raw.function.get(),
                line: raw.line.get(),
                column: raw.column.get(),
                is_inline: raw.is_inline,
            };
            <[RawFrame<O>]>::try_ref_from_bytes(bytes)
                .ok()
                .unwrap()
                .iter()
                .map(decode)
                .collect()
        },
        encode: |frames| {
            encode(frames, |frame| RawFrame::<O> {
                function: frame.function.into(),
                line: frame.line.into(),
                column: frame.column.into(),
                is_inline: frame.is_inline,
            })
        },
        scan: Some(|bytes| {
            let sum = |raw: &RawFrame<O>| raw.function.get().wrapping_add(raw.line.get().into());
            <[RawFrame<O>]>::try_ref_from_bytes(bytes)
                .ok()
                .unwrap()
                .iter()
                .map(sum)
                .fold(0, u64::wrapping_add)
        }),
        sum: crate::hand::frames::<false>().sum,
    }
}
