//! Code that bytespec generates.

use std::hint::black_box;

use bytespec::Options;
use bytespec::prelude::*;
use bytespec_formats::profraw::DataRecord;

use crate::contender::Contender;
use crate::hand::id_sum;

pub(crate) mod fixed {
    bytespec::spec! {
        struct Records { items: [Record; ..] }
        struct Record {
            name_md5: u64, hash: u64, counter_ptr: u64, bitmap_ptr: u64, function_ptr: u64, values_ptr: u64,
            num_counters: u32, sites: [u16; 3], align 4, num_bitmap_bytes: u32,
        }

        struct Frames { items: [Frame; ..] }
        struct Frame { function: u64, line: u32, column: u32, is_inline: bool }

        struct Ids { items: [Id; ..] }
        struct Id { len: u64, bytes: [u8; len], align 8 }
    }
}

/// The bundled spec's own record, which has every version and width.
mod bundled {
    bytespec::spec! {
        #![bytespec(use "../../spec/profraw.bspec" = bytespec_formats::profraw)]
        use "../../spec/profraw.bspec";
        struct Records(version: 5 | 7..=11, word: 4 | 8) { items: [DataRecord(version, word); ..] }
    }
}

/// `$body`, with `$order` as a type of byte order.
macro_rules! in_order {
    ($order:ident => $body:expr) => {
        if BIG {
            let $order = Be;
            $body
        } else {
            let $order = Le;
            $body
        }
    };
}

/// Writes the values as the one field of `$list`, and hands them back.
macro_rules! encode_as {
    ($list:path, $values:ident, $options:expr) => {{
        use $list as List;
        let list = List {
            items: std::mem::take($values),
        };
        let bytes = list.to_bytes_with($options).unwrap();
        *$values = list.items;
        bytes
    }};
}

pub(crate) fn records<const BIG: bool>() -> Contender<fixed::Record> {
    Contender {
        name: "spec",
        decode: |bytes| in_order!(order => fixed::Records::from_bytes_as(bytes, order).unwrap().items),
        encode: |values| in_order!(order => encode_as!(fixed::Records, values, Options::new().endian(order))),
        scan: Some(|bytes| {
            in_order!(order => {
                let records = fixed::RecordsView::from_bytes_as(bytes, order).unwrap().items();
                records.iter().map(|record| record.hash().wrapping_add(record.num_counters().into())).fold(0, u64::wrapping_add)
            })
        }),
        sum: |record| record.hash.wrapping_add(record.num_counters.into()),
    }
}

fn run_time_options(is_big: bool) -> Options<ByteOrder, bundled::RecordsParams> {
    black_box(
        Options::new()
            .endian(ByteOrder::big_if(is_big))
            .params(bundled::RecordsParams::new(10, 8)),
    )
}

pub(crate) fn records_at_run_time<const BIG: bool>() -> Contender<DataRecord> {
    Contender {
        name: "runtime",
        decode: |bytes| {
            bundled::Records::from_bytes_with(bytes, run_time_options(BIG))
                .unwrap()
                .items
        },
        encode: |values| encode_as!(bundled::Records, values, run_time_options(BIG)),
        scan: Some(|bytes| {
            let records = bundled::RecordsView::from_bytes_with(bytes, run_time_options(BIG))
                .unwrap()
                .items();
            records
                .iter()
                .map(|record| record.hash().wrapping_add(record.num_counters().into()))
                .fold(0, u64::wrapping_add)
        }),
        sum: |record| record.hash.wrapping_add(record.num_counters.into()),
    }
}

pub(crate) fn frames<const BIG: bool>() -> Contender<fixed::Frame> {
    Contender {
        name: "spec",
        decode: |bytes| in_order!(order => fixed::Frames::from_bytes_as(bytes, order).unwrap().items),
        encode: |values| in_order!(order => encode_as!(fixed::Frames, values, Options::new().endian(order))),
        scan: Some(|bytes| {
            in_order!(order => {
                let frames = fixed::FramesView::from_bytes_as(bytes, order).unwrap().items();
                frames.iter().map(|frame| frame.function().wrapping_add(frame.line().into())).fold(0, u64::wrapping_add)
            })
        }),
        sum: |frame| frame.function.wrapping_add(frame.line.into()),
    }
}

pub(crate) fn ids<const BIG: bool>() -> Contender<fixed::Id> {
    Contender {
        name: "spec",
        decode: |bytes| in_order!(order => fixed::Ids::from_bytes_as(bytes, order).unwrap().items),
        encode: |values| in_order!(order => encode_as!(fixed::Ids, values, Options::new().endian(order))),
        scan: Some(|bytes| {
            in_order!(order => {
                fixed::IdView::each_in_with(bytes, Options::new().endian(order)).map(|id| id_sum(id.unwrap().bytes())).sum()
            })
        }),
        sum: |id| id_sum(&id.bytes),
    }
}
