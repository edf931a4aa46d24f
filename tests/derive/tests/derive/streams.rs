//! Values that arrive in pieces.

use std::io::{self, BufRead, BufReader, Read};

use bytespec::prelude::*;
use bytespec::{ErrorKind, Layout, Limits, Options};

use crate::{counting, fails};

bytespec::spec! {
    endian big;
    struct Frame { name: cstr, count: u8, parts: [Part; count], crc: u8 = xor8(..crc) }
    struct Part { size: u16, data: [u8; size] }
    struct Tail { first: u8, rest: [u8; ..] }
    struct Gap { first: u8, gap: zeros(..) }
}

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, tag = u8)]
enum Message {
    Ping,
    Data {
        #[bytespec(terminated)]
        name: String,
        #[bytespec(count = u8)]
        words: Vec<u16>,
        #[bytespec(count = u8)]
        frames: Vec<Frame>,
        last: u8,
    },
}

fn frame(size: usize) -> Frame {
    Frame {
        name: "ab".into(),
        parts: vec![
            Part {
                data: vec![7; size],
            },
            Part { data: vec![1] },
        ],
    }
}

fn message() -> Message {
    Message::Data {
        name: "m".into(),
        words: vec![1, 2],
        frames: vec![frame(2)],
        last: 9,
    }
}

/// A source that fails where a socket would wait.
struct Silent;

impl Read for Silent {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::ErrorKind::WouldBlock.into())
    }
}

#[test]
fn read_from_takes_one_values_bytes_and_waits_for_no_others() {
    let (first, second) = (frame(700), message());
    let bytes = [
        first.to_bytes().unwrap(),
        second.to_bytes().unwrap(),
        vec![0xee],
    ]
    .concat();
    for capacity in (1..20).chain([511, 512, 513, 4096]) {
        let mut source = BufReader::with_capacity(capacity, bytes.chain(Silent));
        assert_eq!(Frame::read_from(&mut source).as_ref(), Ok(&first));
        assert_eq!(Message::read_from(&mut source).as_ref(), Ok(&second));
        assert_eq!(u8::read_from(&mut source), Ok(0xee));
        assert_eq!(<()>::read_from(&mut source), Ok(()));
        fails(u8::read_from(&mut source), ErrorKind::Io, "", 0);
    }
}

#[test]
fn read_from_reads_an_open_ended_value_to_the_end() {
    let mut source = BufReader::with_capacity(2, &b"abcde"[..]);
    assert_eq!(Tail::read_from(&mut source).unwrap().rest, b"bcde");
    assert_eq!(source.fill_buf().unwrap(), b"");

    let options = Options::new().limits(Limits::new().memory(10_000));
    let endless = Tail::read_from_with(&mut BufReader::new(io::repeat(1)), options);
    assert_eq!(endless.unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn read_from_refuses_a_value_that_ends_by_looking_ahead() {
    for capacity in 1..6 {
        let mut source = BufReader::with_capacity(capacity, &b"a\0\0b"[..]);
        assert_eq!(
            Gap::read_from(&mut source).unwrap_err().kind(),
            ErrorKind::Unsupported
        );
    }
}

#[test]
fn read_from_reports_bad_bytes_as_a_slice_does() {
    let whole = frame(3).to_bytes().unwrap();
    let mut damaged = whole.clone();
    damaged[6] ^= 1;
    for bytes in (0..whole.len())
        .map(|len| &whole[..len])
        .chain([&damaged[..]])
    {
        for capacity in [1, 3, 64] {
            let result = Frame::read_from(&mut BufReader::with_capacity(capacity, bytes));
            assert_eq!(result.unwrap_err(), Frame::from_bytes(bytes).unwrap_err());
        }
    }
}

#[test]
fn a_value_that_is_not_whole_allocates_nothing() {
    let bytes = message().to_bytes().unwrap();
    for len in 0..bytes.len() {
        assert_eq!(
            counting(|| Message::from_partial(&bytes[..len])),
            (Ok(None), 0),
            "{len}"
        );
    }
    assert_eq!(
        Message::from_partial(&bytes),
        Ok(Some((message(), bytes.len())))
    );
    assert_eq!(
        Message::from_partial(&[7]).unwrap_err().kind(),
        ErrorKind::Invalid
    );
    assert_eq!(Tail::from_partial(b"abc"), Ok(None));

    let (_, for_the_value) = counting(|| Message::from_bytes(&bytes));
    let mut source = BufReader::with_capacity(1, &bytes[..]);
    assert_eq!(
        counting(|| Message::read_from(&mut source)).1,
        for_the_value
    );
}

#[test]
fn read_each_allocates_only_its_buffer_and_the_values() {
    struct Trickle<'a>(&'a [u8]);
    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }
    let bytes = frame(3).to_bytes().unwrap();
    let (twice, (_, for_one)) = (bytes.repeat(2), counting(|| Frame::from_bytes(&bytes)));
    let read = || {
        Frame::read_each(Trickle(&twice))
            .filter(Result::is_ok)
            .count()
    };
    assert_eq!(counting(read), (2, 1 + 2 * for_one));
}
