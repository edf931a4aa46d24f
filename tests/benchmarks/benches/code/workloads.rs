//! The inputs, which are made without any of the contenders.

use bytespec::testing::Rng;

const COUNT: usize = 4096;

pub(crate) struct Workload {
    pub(crate) name: &'static str,
    pub(crate) order: &'static str,
    pub(crate) bytes: Vec<u8>,
    /// What a scan must give.
    pub(crate) sum: u64,
}

/// `record` gives each field as its value and width, and the record's share of the sum.
fn build(
    name: &'static str,
    is_big: bool,
    record: impl Fn(&mut Rng) -> (Vec<(u64, usize)>, u64),
) -> Workload {
    let mut rng = Rng::new(1);
    let mut workload = Workload {
        name,
        order: if is_big { "be" } else { "le" },
        bytes: Vec::new(),
        sum: 0,
    };
    for _ in 0..COUNT {
        let (fields, sum) = record(&mut rng);
        for (value, width) in fields {
            let bytes = if is_big {
                &value.to_be_bytes()[8 - width..]
            } else {
                &value.to_le_bytes()[..width]
            };
            workload.bytes.extend(bytes);
        }
        workload.sum = workload.sum.wrapping_add(sum);
    }
    workload
}

fn field(rng: &mut Rng, width: usize) -> (u64, usize) {
    (rng.next_u64() >> (64 - 8 * width), width)
}

/// The 64-byte data records of a raw profile of version 10. A scan sums the hash and the counter count.
pub(crate) fn records(is_big: bool) -> Workload {
    build("records", is_big, |rng| {
        let mut fields = [8, 8, 8, 8, 8, 8, 4, 2, 2, 2, 2, 4].map(|width| field(rng, width));
        fields[10].0 = 0;
        (fields.into(), fields[1].0.wrapping_add(fields[6].0))
    })
}

/// The 17-byte frames of a heap profile, whose last byte is a `bool`. A scan sums the first two fields.
pub(crate) fn frames(is_big: bool) -> Workload {
    build("frames", is_big, |rng| {
        let fields = [
            field(rng, 8),
            field(rng, 4),
            field(rng, 4),
            (rng.below(2), 1),
        ];
        (fields.into(), fields[0].0.wrapping_add(fields[1].0))
    })
}

/// Binary IDs: a length, 5 to 32 bytes, and padding to 8. A scan sums the length and the last byte.
pub(crate) fn ids(is_big: bool) -> Workload {
    build("ids", is_big, |rng| {
        let len = 5 + rng.below(28);
        let mut fields = vec![(len, 8)];
        fields.extend((0..len).map(|_| field(rng, 1)));
        let last = fields[fields.len() - 1].0;
        fields.extend((len..len.next_multiple_of(8)).map(|_| (0, 1)));
        (fields, len + last)
    })
}
