//! Variants that their magics choose.

use bytespec::prelude::*;
use bytespec::{ErrorKind, Layout};

use crate::{both_ways, fails, refused};

#[derive(Layout, Debug, PartialEq)]
#[bytespec(endian = big, tests)]
enum Command {
    #[bytespec(magic = b"GOTO")]
    GoTo(u8),
    #[bytespec(magic = b"GO")]
    Go(u16),
    #[bytespec(magic = 0x0102_u16)]
    Number,
    #[bytespec(other)]
    Unknown([u8; 4]),
}

#[test]
fn the_first_variant_whose_magic_is_there_is_taken() {
    both_ways(Command::GoTo(7), b"GOTO\x07");
    both_ways(Command::Go(0x5400), b"GOT\0");
    both_ways(Command::Number, b"\x01\x02");
    both_ways(Command::Unknown(*b"GAME"), b"GAME");
}

#[test]
fn a_value_that_would_read_back_as_an_earlier_variant_is_refused() {
    refused(Command::Go(u16::from_be_bytes(*b"TO")).to_bytes(), "Go");
    refused(Command::Unknown(*b"GONE").to_bytes(), "Unknown");
    assert!(
        Command::Unknown(*b"\x01\x02ab")
            .write_into(&mut [0; 8])
            .is_err()
    );
}

#[test]
fn a_number_follows_the_order_that_is_given() {
    #[derive(Layout, Debug, PartialEq)]
    enum Op {
        #[bytespec(magic = 0x0100_u16)]
        High,
        #[bytespec(magic = 0x0001_u16)]
        Low(u8),
    }
    assert_eq!(Op::from_bytes_as(&[1, 0], Be), Ok(Op::High));
    assert_eq!(
        Op::from_bytes_as(&[1, 0, 9], ByteOrder::Little),
        Ok(Op::Low(9))
    );
    assert_eq!(Op::Low(9).to_bytes_as(Be).unwrap(), [0, 1, 9]);
    let error = fails(Op::from_bytes_as(&[2, 2], Le), ErrorKind::Invalid, "", 0);
    assert_eq!(error.expected(), "0x0100 or 0x0001");
}
