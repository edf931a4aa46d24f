//! Derived types that hold a spec's types and hand-written ones, or that read a spec's layout.

use std::cell::Cell;

use bytespec::ErrorKind::{Invalid, Truncated};
use bytespec::prelude::*;
use bytespec::testing::{Random, Rng};
use bytespec::{Endian, Error, Layout, Options, Reader, Writer, order};
use bytespec_formats::profraw;

use crate::{both_ways, fails, refused};

mod spec {
    bytespec::spec! {
        #![bytespec(random)]
        enum Kind: u16 { Text = 1, Blob = 2 }
        bits Flags: u8 { urgent: 1, level: 7 }
        struct Header { kind: Kind, count: u8, flags: Flags }
        struct Id { len: u8, bytes: [u8; len], align 4 }
        struct Word(width: 1 | 2) { value: uint(width) }
        struct Note { header: Header, name: cstr, id: Id, limit: u8 if header.flags.urgent, marks: [u16; 2] }
    }
}

use spec::{Flags, Header, Id, Kind, Word};

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, tests)]
struct Message {
    header: Header,
    #[bytespec(count = header.count)]
    ids: Vec<Id>,
    #[bytespec(aligned = 4, if = header.flags.urgent() && header.kind in Kind::Text | Kind::Blob)]
    flags: Option<Flags>,
    #[bytespec(args(header.kind), count = 2)]
    words: Vec<Word>,
}

#[test]
fn a_derived_struct_holds_a_specs_types() {
    let message = |count| Message {
        header: Header {
            kind: Kind::Blob,
            count,
            flags: Flags(1),
        },
        ids: vec![Id { bytes: vec![7] }],
        flags: Some(Flags(9)),
        words: vec![Word { value: 1 }, Word { value: 2 }],
    };
    let bytes = [0, 2, 1, 1, 1, 7, 0, 0, 9, 0, 1, 0, 2];
    both_ways(message(1), &bytes);
    fails(
        Message::from_bytes(&bytes[..5]),
        Truncated,
        "ids[0].bytes",
        5,
    );
    fails(
        Message::from_bytes(&[0, 3, 0, 0]),
        Invalid,
        "header.kind",
        0,
    );
    refused(message(2).to_bytes(), "ids");
}

/// Two decimal digits in a byte.
#[derive(Debug, PartialEq)]
struct Decimal(u8);

impl Layout for Decimal {
    type Params = ();
    type Order = order::Free;
    const MIN_SIZE: u64 = 1;
    const SIZE: Option<u64> = Some(1);
}

impl Decode<'_> for Decimal {
    fn decode<E: Endian>(r: &mut Reader<'_>, e: E, (): ()) -> Result<Self, Error> {
        let start = r.position();
        match r.scalar::<u8>(e)? {
            byte if byte >> 4 < 10 && byte & 15 < 10 => Ok(Self((byte >> 4) * 10 + (byte & 15))),
            byte => Err(Error::invalid("two decimal digits", byte).at(start)),
        }
    }
}

impl Encode for Decimal {
    fn encode<E: Endian>(&self, w: &mut Writer, e: E, (): ()) -> Result<(), Error> {
        match self.0 {
            ..100 => w.scalar::<u8>(self.0 / 10 * 16 + self.0 % 10, e),
            number => Err(Error::invalid("a number below 100", number)),
        }
    }
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(align = 4, used_size = 3, allocated_size = 4)]
struct Time {
    hour: Decimal,
    rest: [Decimal; 2],
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, tests)]
struct Times(#[bytespec(rest)] Vec<Time>);

#[test]
fn a_derived_struct_holds_a_hand_written_type() {
    let times = |last| {
        Times(vec![Time {
            hour: Decimal(12),
            rest: [Decimal(34), Decimal(last)],
        }])
    };
    both_ways(times(56), &[0x12, 0x34, 0x56, 0]);
    fails(
        Times::from_bytes(&[0, 0, 0, 0, 0, 0, 0xa0, 0]),
        Invalid,
        "_0[1].rest[1]",
        6,
    );
    refused(times(100).to_bytes(), "_0[0].rest[1]");
    assert_eq!((Time::SIZE, Time::IS_PLAIN), (Some(4), false));
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(align = 8)]
struct Nested {
    header: Header,
    kinds: [Kind; 3],
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, tests)]
struct Records(#[bytespec(count = u8)] Vec<Nested>);

#[test]
fn records_of_other_types_are_written_in_bulk() {
    assert_eq!(
        (Nested::IS_PLAIN, Nested::USED_SIZE, Nested::ALLOCATED_SIZE),
        (true, 10, 16)
    );
    let bytes = [
        &[2][..],
        &[0, 1, 5, 6, 0, 2, 0, 1, 0, 2, 0, 0, 0, 0, 0, 0].repeat(2),
    ]
    .concat();
    assert_eq!(
        Records::from_bytes(&bytes).unwrap().to_bytes().unwrap(),
        bytes
    );
    fails(
        Records::from_bytes(&bytes[..24]),
        Truncated,
        "_0[1].kinds[1]",
        23,
    );
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(from = profraw::DataRecord)]
struct Function {
    name_md5: u64,
    #[bytespec(from = num_counters)]
    counters: i64,
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(from = profraw::RawProfile)]
struct Profile {
    #[bytespec(from = format.version)]
    version: u32,
    endian: ByteOrder,
    records: Vec<Function>,
}

#[test]
fn a_custom_struct_reads_every_version_width_and_order() {
    let mut record = profraw::DataRecord::default();
    (record.name_md5, record.num_counters) = (0x0102_0304_0506_0708, 9);
    for version in [5, 7, 8, 9, 10, 11] {
        for (word, order) in [4, 8]
            .into_iter()
            .flat_map(|word| [(word, ByteOrder::Little), (word, ByteOrder::Big)])
        {
            let options = Options::new()
                .endian(order)
                .params(profraw::DataRecordParams::new(version, word));
            let bytes = record.to_bytes_with(options).unwrap();
            assert_eq!(
                Function::from_bytes_with(&bytes, options),
                Ok(Function {
                    name_md5: record.name_md5,
                    counters: 9
                })
            );
        }
    }

    let mut whole = profraw::RawProfile::default();
    (whole.format, whole.endian) = (profraw::FormatWord(10), ByteOrder::Big);
    whole.records.push(record);
    whole.counters = profraw::RawProfileCounters::Words(Vec::new());
    let records = vec![Function {
        name_md5: 0x0102_0304_0506_0708,
        counters: 9,
    }];
    let profile = Profile {
        version: 10,
        endian: ByteOrder::Big,
        records,
    };
    assert_eq!(Profile::from_bytes(&whole.to_bytes().unwrap()), Ok(profile));
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(from = spec::Note)]
struct Summary<'a> {
    name: &'a str,
    header: Header,
    #[bytespec(from = id.bytes)]
    id: &'a [u8],
    limit: Option<u32>,
    marks: [u32; 2],
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = little, read_only)]
struct Summaries<'a>(#[bytespec(rest)] Vec<Summary<'a>>);

#[test]
fn a_custom_struct_borrows_and_nests() {
    let bytes = b"\x01\0\0\x01hi\0\x01\x07\0\0\x09\x01\0\x02\0";
    let header = Header {
        kind: Kind::Text,
        count: 0,
        flags: Flags(1),
    };
    let summary = Summary {
        name: "hi",
        header,
        id: &[7],
        limit: Some(9),
        marks: [1, 2],
    };
    assert_eq!(Summaries::from_bytes(bytes), Ok(Summaries(vec![summary])));
    fails(
        Summaries::from_bytes(&bytes[..9]),
        Truncated,
        "_0[0].id._",
        9,
    );
}

thread_local!(static IS_LOSSY: Cell<bool> = const { Cell::new(false) });

fn stored(value: &u8) -> Result<u8, Error> {
    Ok(if IS_LOSSY.get() { value / 2 } else { *value })
}

#[derive(Layout, Debug)]
#[bytespec(tests)]
struct Lossy(#[bytespec(as = u8, encode = stored)] u8);

#[test]
fn a_failing_round_trip_prints_the_seed_the_value_and_the_bytes() {
    IS_LOSSY.set(true);
    let panic = std::panic::catch_unwind(lossy_round_trips).unwrap_err();
    let message: &String = panic.downcast_ref().unwrap();
    for part in ["BYTESPEC_SEED=", "Lossy(", "bytes: "] {
        assert!(message.contains(part), "{message}");
    }
}

fn prime(rng: &mut Rng, (): ()) -> Result<Prime, Error> {
    Ok(Prime([7919, 7907][rng.below(2) as usize]))
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(random, generator = prime, tests)]
struct Prime(u32);

#[test]
fn random_values_are_valid_varied_and_seeded() {
    let draw = |seed| {
        Message::random(&mut Rng::new(seed))
            .unwrap()
            .to_bytes()
            .unwrap()
    };
    assert_eq!(draw(1), draw(1));
    assert!(
        (0..20)
            .map(draw)
            .collect::<std::collections::HashSet<_>>()
            .len()
            > 10
    );
    assert!(Prime::random(&mut Rng::new(0)).unwrap().0 > 7900);
}
