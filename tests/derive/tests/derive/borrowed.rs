//! The option `borrowed`, against the owned values of the same specs.

use bytespec::prelude::*;
use bytespec::testing::{Random, Rng};
use bytespec::{ErrorKind, Items, Options};

use crate::{both_ways, counting, fails};

mod owned {
    bytespec::include_spec!("specs/telemetry.bspec", owned_only, random);

    pub(super) mod elements {
        bytespec::include_spec!("specs/elements.bspec", owned_only, random);
    }
}

mod lent {
    bytespec::include_spec!("specs/telemetry.bspec", borrowed, derive(Copy, Eq, Hash));

    pub(super) mod elements {
        bytespec::include_spec!("specs/elements.bspec", borrowed, owned_only);
    }
}

/// Checks that both types make the same of random values' bytes, and of cut and changed copies.
macro_rules! agree {
    ($owned:ty, $lent:ty, $options:expr) => {
        for seed in 0..60 {
            let value = <$owned>::random(&mut Rng::new(seed)).unwrap();
            let bytes = value.to_bytes_with($options).unwrap();
            let mut buffer = vec![0; bytes.len()];
            let result = counting(|| {
                <$lent>::from_bytes_with(&bytes, $options)?.write_into_with(&mut buffer, $options)
            });
            assert_eq!(
                (result, &buffer),
                ((Ok(bytes.len()), 0), &bytes),
                "{value:?}"
            );
            for at in 0..bytes.len().min(80) {
                let mut changed = bytes.clone();
                changed[at] ^= 1 << (seed % 3);
                for input in [&bytes[..at], &changed] {
                    assert_eq!(
                        format!("{:?}", <$lent>::from_bytes_with(input, $options)),
                        format!("{:?}", <$owned>::from_bytes_with(input, $options))
                    );
                }
            }
            let read = <$lent>::from_bytes_with(&bytes, $options).unwrap();
            assert_eq!(format!("{read:?}"), format!("{value:?}"));
        }
    };
}

#[test]
fn values_bytes_and_errors_are_those_of_owned_values_with_no_allocation() {
    agree!(owned::Report, lent::Report<'_>, Options::new());
}

#[test]
fn elements_are_read_again_with_what_they_depend_on() {
    for order in [ByteOrder::Big, ByteOrder::Little] {
        agree!(
            owned::elements::Arrays,
            lent::elements::Arrays<'_>,
            Options::new().endian(order)
        );
    }
}

const READING: lent::Reading<'static> = lent::Reading {
    label: "t",
    change: Some(-2),
    levels: Items::new(&[0xabc]),
};

#[test]
fn a_value_is_built_from_slices() {
    let report = lent::Report {
        version: 2,
        kind: lent::Kind::Blob,
        channel: 5,
        name: "é",
        stamp: Some(9),
        samples: Items::from(&[-1, 2]),
        flags: lent::Flags(2),
        readings: Items::new(&[READING]),
        body: lent::ReportBody::Data(b"xy"),
    };
    let mut bytes =
        b"TM\x02\x05\x02\xc3\xa9\0\0\0\x09\x02\xff\xff\0\x02\x02\x01t\0\x03\x1a\xbc\0\x02xy\0"
            .to_vec();
    let owned = owned::Report {
        version: 2,
        channel: 5,
        name: "é".into(),
        stamp: Some(9),
        samples: vec![-1, 2],
        flags: owned::Flags(2),
        readings: vec![owned::Reading {
            label: "t".into(),
            change: Some(-2),
            levels: vec![0xabc],
        }],
        body: owned::ReportBody::Data(b"xy".into()),
        ..Default::default()
    };
    bytes.extend(&owned.to_bytes().unwrap()[bytes.len()..]);
    assert_eq!(counting(|| report.write_into(&mut [0; 30])), (Ok(30), 0));
    assert_eq!(
        report.write_into(&mut [0; 20]).unwrap_err().needed(),
        Some(10)
    );
    both_ways(report, &bytes);
    let viewed: lent::Report<'_> = lent::ReportView::from_bytes(&bytes)
        .unwrap()
        .to_value()
        .unwrap();
    assert_eq!(viewed, report);

    let levels = Items::new(&[1, 0x1000]);
    let readings = [READING, lent::Reading { levels, ..READING }];
    let too_wide = lent::Report {
        readings: Items::new(&readings),
        ..report
    };
    fails(
        too_wide.write_into(&mut [0; 64]),
        ErrorKind::Invalid,
        "readings[1].levels[1]",
        28,
    );
}

#[test]
fn an_array_that_was_read_is_indexed_and_written_elsewhere() {
    bytespec::spec! {
        #![bytespec(borrowed)]
        struct Wide { endian big, count: u8, names: [cstr; count], values: [u32; ..] }
        struct Narrow { endian little, name: cstr, values: [u24; ..] }
    }
    /// The name lives for less long than the array.
    fn narrowed(wide: &Wide<'_>) -> Vec<u8> {
        let name = wide.names.iter().collect::<String>();
        Narrow {
            name: &name,
            values: wide.values,
        }
        .to_bytes()
        .unwrap()
    }
    let wide = Wide::from_bytes(b"\x02a\0bc\0\0\0\0\x01\0\0\0\x02").unwrap();
    assert_eq!(
        [1, 2].map(|index| wide.names.get(index)),
        [Some("bc"), None]
    );
    assert_eq!(
        [1, 2, usize::MAX].map(|index| wide.values.get(index)),
        [Some(2), None, None]
    );
    assert_eq!(wide.values, [1, 2]);
    assert_eq!(narrowed(&wide), b"abc\0\x01\0\0\x02\0\0");
}
