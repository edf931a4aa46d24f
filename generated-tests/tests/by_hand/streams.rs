//! Input that arrives in pieces.

use std::io::{self, Read};

use bytespec::prelude::*;
use bytespec::{ErrorKind, Limits, Options};
use generated_tests::{archive, arrays, profraw};

use crate::{ARCHIVE, failure, hex};

/// Gives one byte at a time, and fails if it is asked for more than it has.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(&mut buffer[..1])? {
            0 => Err(io::ErrorKind::WouldBlock.into()),
            count => Ok(count),
        }
    }
}

#[test]
fn a_value_is_given_as_soon_as_its_last_byte_is_there() {
    let bytes = hex(ARCHIVE).repeat(2);
    let mut values = archive::Archive::read_each(Trickle(&bytes));
    let expected = archive::Archive::from_bytes(&hex(ARCHIVE));
    assert_eq!(
        [values.next(), values.next()],
        [Some(expected.clone()), Some(expected)]
    );
    let error = values.next().unwrap().unwrap_err();
    assert_eq!(
        (error.io_error().map(io::Error::kind), error.offset()),
        (Some(io::ErrorKind::WouldBlock), 88)
    );
    assert!(values.next().is_none());
}

#[test]
fn a_stream_that_ends_inside_a_value_is_truncated_at_its_own_offset() {
    let bytes = hex(ARCHIVE).repeat(2);
    let last = archive::Archive::read_each(&bytes[..86]).last().unwrap();
    assert_eq!(failure(last), (ErrorKind::Truncated, "[1].crc".into(), 84));
}

#[test]
fn a_value_that_may_go_on_waits_for_the_next_byte() {
    let profile = include_bytes!("../../samples/profraw/v10-le64-fe-basic.profraw");
    let source = profile.chain(&[0; 8][..]).chain(&profile[..]);
    let gaps: Vec<u64> = profraw::RawProfile::read_each(source)
        .map(|profile| profile.unwrap().gap)
        .collect();
    assert_eq!(gaps, [8, 0]);
}

#[test]
fn a_long_stream_is_read_and_written_in_little_memory() {
    const BLOCKS: u64 = 20_000;
    let mut copied = 0;
    let allocations = allocation_counter::measure(|| {
        for block in arrays::Block::read_each(io::repeat(199).take(200 * BLOCKS)) {
            block.unwrap().write_to(io::sink()).unwrap();
            copied += 1;
        }
    });
    assert_eq!(copied, BLOCKS);
    assert!(allocations.bytes_max < 128 << 10, "{allocations:?}");
}

#[test]
fn an_endless_value_stops_at_the_limit_on_memory() {
    let options = Options::new().limits(Limits::new().memory(1 << 20));
    let mut values = arrays::Record::read_each_with(io::repeat(b'a'), options);
    assert_eq!(failure(values.next().unwrap()).0, ErrorKind::Limit);
}

#[test]
fn the_bytes_after_a_value_can_be_had_back() -> io::Result<()> {
    let tail = "tail".repeat(50_000);
    let mut source = b"\x02hi".chain(tail.as_bytes());
    let mut blocks = arrays::Block::read_each(&mut source);
    assert_eq!(blocks.next().unwrap().unwrap().data, b"hi");
    assert_eq!(blocks.position(), 3);
    assert!(io::read_to_string(blocks.into_reader())? == tail);

    let mut blocks = arrays::Block::read_each(&b"\x01a\x09cut"[..]);
    blocks.next().unwrap().unwrap();
    assert_eq!(blocks.buffer(), b"\x09cut");
    assert_eq!(failure(blocks.next().unwrap()).0, ErrorKind::Truncated);
    assert_eq!(blocks.into_parts(), (&b""[..], b"\x09cut".to_vec()));
    Ok(())
}
