//! Bit fields and varints: IPv4 headers, an array of `u12` and an array of `uleb128`.

use bytespec::prelude::*;
use bytespec::testing::Rng;
use criterion::Criterion;
use deku::prelude::*;

use crate::contender::Contender;
use crate::workloads::Workload;

const COUNT: usize = 4096;

bytespec::spec! {
    endian big;

    struct Headers { items: [Header; ..] }
    struct Header {
        version: u4, length: u4, service: u6, congestion: u2, total: u16, id: u16, flags: u3, offset: u13,
        ttl: u8, protocol: u8, sum: u16, source: u32, target: u32,
    }
    struct Samples { items: [u12; ..] }
    struct Varints { items: [uleb128; ..] }
}

#[derive(DekuRead, DekuWrite)]
#[deku(endian = "big")]
struct DekuHeader {
    #[deku(bits = 4)]
    version: u8,
    #[deku(bits = 4)]
    length: u8,
    #[deku(bits = 6)]
    service: u8,
    #[deku(bits = 2)]
    congestion: u8,
    total: u16,
    id: u16,
    #[deku(bits = 3)]
    flags: u8,
    #[deku(bits = 13)]
    offset: u16,
    ttl: u8,
    protocol: u8,
    sum: u16,
    source: u32,
    target: u32,
}

#[derive(DekuRead, DekuWrite)]
struct DekuHeaders(#[deku(count = "COUNT")] Vec<DekuHeader>);

#[derive(DekuRead, DekuWrite)]
#[deku(endian = "big")]
struct DekuSamples(#[deku(count = "COUNT", bits = 12)] Vec<u16>);

/// A contender whose type has a field that holds the elements.
macro_rules! wrapping {
    ($name:literal, $ty:ident.$items:tt, $decode:expr, $sum:expr) => {
        Contender {
            name: $name,
            decode: |bytes| $decode(bytes).$items,
            encode: |values| {
                let whole = $ty {
                    $items: std::mem::take(values),
                };
                let bytes = whole.to_bytes().unwrap();
                *values = whole.$items;
                bytes
            },
            scan: None,
            sum: $sum,
        }
    };
}

fn generated<
    T: for<'a> Decode<'a> + bytespec::Layout<Params = (), Order = bytespec::order::Own>,
>(
    bytes: &[u8],
) -> T {
    T::from_bytes(bytes).unwrap()
}

fn deku<T: for<'a> DekuContainerRead<'a>>(bytes: &[u8]) -> T {
    T::from_bytes((bytes, 0)).unwrap().1
}

fn decode_headers(bytes: &[u8]) -> Vec<Header> {
    let (headers, rest) = bytes.as_chunks::<20>();
    assert!(rest.is_empty());
    let decode = |b: &[u8; 20]| Header {
        version: b[0] >> 4,
        length: b[0] & 15,
        service: b[1] >> 2,
        congestion: b[1] & 3,
        total: u16::from_be_bytes([b[2], b[3]]),
        id: u16::from_be_bytes([b[4], b[5]]),
        flags: b[6] >> 5,
        offset: u16::from_be_bytes([b[6], b[7]]) & 0x1fff,
        ttl: b[8],
        protocol: b[9],
        sum: u16::from_be_bytes([b[10], b[11]]),
        source: u32::from_be_bytes([b[12], b[13], b[14], b[15]]),
        target: u32::from_be_bytes([b[16], b[17], b[18], b[19]]),
    };
    headers.iter().map(decode).collect()
}

fn encode_headers(headers: &[Header]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(20 * headers.len());
    for h in headers {
        assert!(h.version < 16 && h.length < 16 && h.service < 64 && h.congestion < 4);
        assert!(h.flags < 8 && h.offset < 0x2000);
        let mut b = [0; 20];
        b[0] = h.version << 4 | h.length;
        b[1] = h.service << 2 | h.congestion;
        b[2..4].copy_from_slice(&h.total.to_be_bytes());
        b[4..6].copy_from_slice(&h.id.to_be_bytes());
        b[6..8].copy_from_slice(&(u16::from(h.flags) << 13 | h.offset).to_be_bytes());
        (b[8], b[9]) = (h.ttl, h.protocol);
        b[10..12].copy_from_slice(&h.sum.to_be_bytes());
        b[12..16].copy_from_slice(&h.source.to_be_bytes());
        b[16..].copy_from_slice(&h.target.to_be_bytes());
        bytes.extend_from_slice(&b);
    }
    bytes
}

fn decode_samples(bytes: &[u8]) -> Vec<u16> {
    let (pairs, rest) = bytes.as_chunks::<3>();
    assert!(rest.is_empty());
    let decode = |&[a, b, c]: &[u8; 3]| {
        [
            u16::from_be_bytes([a, b]) >> 4,
            u16::from_be_bytes([b, c]) & 0xfff,
        ]
    };
    pairs.iter().flat_map(decode).collect()
}

fn encode_samples(samples: &[u16]) -> Vec<u8> {
    let (pairs, rest) = samples.as_chunks::<2>();
    assert!(rest.is_empty());
    let encode = |&[a, b]: &[u16; 2]| {
        assert!(a | b < 0x1000);
        [(a >> 4) as u8, (a << 4 | b >> 8) as u8, b as u8]
    };
    pairs.iter().flat_map(encode).collect()
}

fn decode_varints(bytes: &[u8]) -> Vec<u64> {
    let (mut values, mut value, mut shift) = (Vec::new(), 0, 0);
    for &byte in bytes {
        assert!(shift < 63 || byte <= 1);
        value |= u64::from(byte & 0x7f) << shift;
        shift += 7;
        if byte < 0x80 {
            values.push(value);
            (value, shift) = (0, 0);
        }
    }
    assert_eq!(shift, 0);
    values
}

fn encode_varints(values: &[u64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for mut value in values.iter().copied() {
        while value >= 0x80 {
            bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        bytes.push(value as u8);
    }
    bytes
}

/// The hand-written contender, and the workload that it says these bytes are.
fn by_hand<T>(
    criterion: &mut Criterion,
    name: &'static str,
    order: &'static str,
    bytes: Vec<u8>,
    hand: &Contender<T>,
) -> Workload {
    let sum = (hand.decode)(&bytes)
        .iter()
        .map(hand.sum)
        .fold(0, u64::wrapping_add);
    let workload = Workload {
        name,
        order,
        bytes,
        sum,
    };
    hand.enter(criterion, &workload);
    workload
}

pub(crate) fn compare(criterion: &mut Criterion) {
    let mut rng = Rng::new(1);
    let mut noise = |size| (0..size).map(|_| rng.next_u64() as u8).collect();

    let sum = |h: &Header| u64::from(h.offset) + u64::from(h.service);
    let hand = Contender {
        name: "hand",
        decode: decode_headers,
        encode: |values| encode_headers(values),
        scan: None,
        sum,
    };
    let workload = by_hand(criterion, "ipv4", "be", noise(20 * COUNT), &hand);
    wrapping!("spec", Headers.items, generated::<Headers>, sum).enter(criterion, &workload);
    let sum = |h: &DekuHeader| u64::from(h.offset) + u64::from(h.service);
    wrapping!("deku", DekuHeaders.0, deku::<DekuHeaders>, sum).enter(criterion, &workload);

    let sum = |&sample: &u16| sample.into();
    let hand = Contender {
        name: "hand",
        decode: decode_samples,
        encode: |values| encode_samples(values),
        scan: None,
        sum,
    };
    let workload = by_hand(criterion, "u12", "be", noise(3 * COUNT / 2), &hand);
    wrapping!("spec", Samples.items, generated::<Samples>, sum).enter(criterion, &workload);
    wrapping!("deku", DekuSamples.0, deku::<DekuSamples>, sum).enter(criterion, &workload);

    // Each number of bits up to 32 is as likely as another.
    let values: Vec<u64> = (0..COUNT)
        .map(|_| rng.next_u64() >> (32 + rng.below(32)))
        .collect();
    let sum = |&value: &u64| value;
    let hand = Contender {
        name: "hand",
        decode: decode_varints,
        encode: |values| encode_varints(values),
        scan: None,
        sum,
    };
    let workload = by_hand(criterion, "varints", "le", encode_varints(&values), &hand);
    wrapping!("spec", Varints.items, generated::<Varints>, sum).enter(criterion, &workload);
}
