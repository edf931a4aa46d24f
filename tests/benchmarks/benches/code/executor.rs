//! The executor, on a spec that it loads at run time.

use std::sync::LazyLock;

use bytespec_executor::{ByteOrder, Format, Options, Spec, Value};

use crate::contender::Contender;

static FORMATS: LazyLock<[Format; 2]> = LazyLock::new(|| {
    let spec = Spec::from_sources(crate::generated::fixed::SPEC).unwrap();
    [ByteOrder::Little, ByteOrder::Big]
        .map(|order| spec.format(&Options::new().endian(order)).unwrap())
});

fn items(records: &mut Value) -> &mut Vec<Value> {
    match records.get_mut("items") {
        Some(Value::Array(items)) => items,
        other => panic!("{other:?} is no array"),
    }
}

pub(crate) fn records<const BIG: bool>() -> Contender<Value> {
    Contender {
        name: "executor",
        decode: |bytes| std::mem::take(items(&mut FORMATS[usize::from(BIG)].read(bytes).unwrap())),
        encode: |values| {
            let format = &FORMATS[usize::from(BIG)];
            let mut records = format.read(&[]).unwrap();
            std::mem::swap(items(&mut records), values);
            let bytes = format.write(&records).unwrap();
            std::mem::swap(items(&mut records), values);
            bytes
        },
        scan: None,
        sum: |record| {
            let number = |name| record.get(name).and_then(Value::number).unwrap() as u64;
            number("hash").wrapping_add(number("num_counters"))
        },
    }
}
