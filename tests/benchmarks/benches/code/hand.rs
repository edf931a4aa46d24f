//! Careful, safe Rust with no library.

use crate::contender::Contender;

pub(crate) struct Record {
    pub(crate) words: [u64; 6],
    pub(crate) num_counters: u32,
    pub(crate) sites: [u16; 3],
    pub(crate) num_bitmap_bytes: u32,
}

pub(crate) struct Frame {
    pub(crate) function: u64,
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) is_inline: bool,
}

/// The integer of this type at an offset.
macro_rules! get {
    ($ty:ty, $bytes:expr, $at:expr) => {{
        let bytes = $bytes[$at..$at + size_of::<$ty>()].try_into().unwrap();
        if BIG {
            <$ty>::from_be_bytes(bytes)
        } else {
            <$ty>::from_le_bytes(bytes)
        }
    }};
}

macro_rules! put {
    ($bytes:expr, $at:expr, $value:expr) => {{
        let encoded = if BIG {
            $value.to_be_bytes()
        } else {
            $value.to_le_bytes()
        };
        $bytes[$at..$at + encoded.len()].copy_from_slice(&encoded);
    }};
}

fn whole<const N: usize>(bytes: &[u8]) -> &[[u8; N]] {
    let (chunks, rest) = bytes.as_chunks();
    assert!(rest.is_empty());
    chunks
}

pub(crate) fn records<const BIG: bool>() -> Contender<Record> {
    Contender {
        name: "hand",
        decode: |bytes| {
            let decode = |bytes: &[u8; 64]| Record {
                words: std::array::from_fn(|index| get!(u64, bytes, 8 * index)),
                num_counters: get!(u32, bytes, 48),
                sites: std::array::from_fn(|index| get!(u16, bytes, 52 + 2 * index)),
                num_bitmap_bytes: get!(u32, bytes, 60),
            };
            whole(bytes).iter().map(decode).collect()
        },
        encode: |records| {
            let encode = |record: &Record| {
                let mut bytes = [0; 64];
                (0..6).for_each(|index| put!(bytes, 8 * index, record.words[index]));
                put!(bytes, 48, record.num_counters);
                (0..3).for_each(|index| put!(bytes, 52 + 2 * index, record.sites[index]));
                put!(bytes, 60, record.num_bitmap_bytes);
                bytes
            };
            records
                .iter()
                .map(encode)
                .collect::<Vec<_>>()
                .into_flattened()
        },
        scan: Some(|bytes| {
            let sum =
                |bytes: &[u8; 64]| get!(u64, bytes, 8).wrapping_add(get!(u32, bytes, 48).into());
            whole(bytes).iter().map(sum).fold(0, u64::wrapping_add)
        }),
        sum: |record| record.words[1].wrapping_add(record.num_counters.into()),
    }
}

pub(crate) fn frames<const BIG: bool>() -> Contender<Frame> {
    Contender {
        name: "hand",
        decode: |bytes| {
            let mut is_valid = true;
            let decode = |bytes: &[u8; 17]| {
                is_valid &= bytes[16] <= 1;
                let (function, line, column) = (
                    get!(u64, bytes, 0),
                    get!(u32, bytes, 8),
                    get!(u32, bytes, 12),
                );
                Frame {
                    function,
                    line,
                    column,
                    is_inline: bytes[16] == 1,
                }
            };
            let frames = whole(bytes).iter().map(decode).collect();
            assert!(is_valid);
            frames
        },
        encode: |frames| {
            let encode = |frame: &Frame| {
                let mut bytes = [0; 17];
                put!(bytes, 0, frame.function);
                put!(bytes, 8, frame.line);
                put!(bytes, 12, frame.column);
                bytes[16] = frame.is_inline.into();
                bytes
            };
            frames
                .iter()
                .map(encode)
                .collect::<Vec<_>>()
                .into_flattened()
        },
        scan: Some(|bytes| {
            let sum =
                |bytes: &[u8; 17]| get!(u64, bytes, 0).wrapping_add(get!(u32, bytes, 8).into());
            whole(bytes).iter().map(sum).fold(0, u64::wrapping_add)
        }),
        sum: |frame| frame.function.wrapping_add(frame.line.into()),
    }
}

fn each_id<const BIG: bool>(mut bytes: &[u8], mut visit: impl FnMut(&[u8])) -> Option<()> {
    while !bytes.is_empty() {
        let (head, rest) = bytes.split_first_chunk::<8>()?;
        let len = usize::try_from(get!(u64, head, 0)).ok()?;
        visit(rest.get(..len)?);
        bytes = rest.get(len.next_multiple_of(8)..)?;
    }
    Some(())
}

pub(crate) fn id_sum(id: &[u8]) -> u64 {
    id.len() as u64 + u64::from(id.last().copied().unwrap_or(0))
}

pub(crate) fn ids<const BIG: bool>() -> Contender<Vec<u8>> {
    Contender {
        name: "hand",
        decode: |bytes| {
            let mut ids = Vec::new();
            each_id::<BIG>(bytes, |id| ids.push(id.to_vec())).unwrap();
            ids
        },
        encode: |ids| {
            let mut bytes =
                Vec::with_capacity(ids.iter().map(|id| 8 + id.len().next_multiple_of(8)).sum());
            for id in ids.iter() {
                let len = id.len() as u64;
                bytes.extend_from_slice(&if BIG {
                    len.to_be_bytes()
                } else {
                    len.to_le_bytes()
                });
                bytes.extend_from_slice(id);
                bytes.resize(bytes.len().next_multiple_of(8), 0);
            }
            bytes
        },
        scan: Some(|bytes| {
            let mut sum = 0;
            each_id::<BIG>(bytes, |id| sum += id_sum(id)).unwrap();
            sum
        }),
        sum: |id| id_sum(id),
    }
}
