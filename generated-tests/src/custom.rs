//! The code of the `extern` items in `specs/externs.bspec`.

use std::fmt;
use std::net::{AddrParseError, Ipv4Addr};
use std::str::FromStr;

use bytespec::checksum::Checksum;
use bytespec::custom::{Codec, Number, Plain, Type, truncated};
use bytespec::{Error, Result};

/// An IPv4 address.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Address(pub [u8; 4]);

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ipv4Addr::from(self.0).fmt(f)
    }
}

impl FromStr for Address {
    type Err = AddrParseError;

    fn from_str(text: &str) -> Result<Self, AddrParseError> {
        Ok(Self(Ipv4Addr::from_str(text)?.octets()))
    }
}

impl Type for Address {
    fn read(bytes: &[u8]) -> Result<(Self, usize)> {
        Ok((Self(*bytes.first_chunk().ok_or_else(truncated)?), 4))
    }

    fn write(&self, output: &mut Vec<u8>) -> Result<()> {
        output.extend(self.0);
        Ok(())
    }
}

/// The sum of bytes up to the first that is not `ff`.
pub struct Laced;

impl Number for Laced {
    type Value = u64;

    fn read(bytes: &[u8]) -> Result<(u64, usize)> {
        let full = bytes
            .iter()
            .position(|&byte| byte != 0xff)
            .ok_or_else(truncated)?;
        Ok((255 * full as u64 + u64::from(bytes[full]), full + 1))
    }

    fn write(value: u64, output: &mut Vec<u8>) -> Result<()> {
        if value > 1 << 24 {
            return Err(Error::invalid("a value from 0 to 16777216", value));
        }
        output.resize(output.len() + (value / 255) as usize, 0xff);
        output.push((value % 255) as u8);
        Ok(())
    }
}

/// Pairs of a count and a byte, to which the first byte of the argument is added.
pub struct Runs;

fn key(args: &[&[u8]]) -> u8 {
    args.first()
        .and_then(|key| key.first())
        .copied()
        .unwrap_or(0)
}

impl Codec for Runs {
    fn decode(coded: &[u8], args: &[&[u8]], plain: &mut Plain) -> Result<usize> {
        for pair in coded.chunks(2) {
            let &[count, byte] = pair else {
                return Err(truncated());
            };
            plain.add(&[byte.wrapping_sub(key(args)); 255][..count.into()])?;
        }
        Ok(coded.len())
    }

    fn encode(plain: &[u8], args: &[&[u8]]) -> Result<Vec<u8>> {
        let runs = plain
            .chunk_by(|a, b| a == b)
            .flat_map(|run| run.chunks(255));
        Ok(runs
            .flat_map(|run| [run.len() as u8, run[0].wrapping_add(key(args))])
            .collect())
    }
}

/// [`Runs`] up to a count of zero.
pub struct EndedRuns;

impl Codec for EndedRuns {
    fn decode(coded: &[u8], args: &[&[u8]], plain: &mut Plain) -> Result<usize> {
        let pairs = coded
            .iter()
            .step_by(2)
            .position(|&count| count == 0)
            .ok_or_else(truncated)?;
        Ok(Runs::decode(&coded[..2 * pairs], args, plain)? + 1)
    }

    fn encode(plain: &[u8], args: &[&[u8]]) -> Result<Vec<u8>> {
        Ok([Runs::encode(plain, args)?, vec![0]].concat())
    }
}

/// Fletcher-16.
#[derive(Default)]
pub struct Fletcher(u16, u16);

impl Checksum for Fletcher {
    type Output = u16;

    fn update(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 + u16::from(byte)) % 255;
            self.1 = (self.1 + self.0) % 255;
        }
    }

    fn finish(self) -> u16 {
        self.1 << 8 | self.0
    }
}

/// The exclusive or of every fourth byte, for each of the four, with the latest last.
#[derive(Default)]
pub struct Lanes([u8; 4]);

impl Checksum for Lanes {
    type Output = [u8; 4];

    fn update(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0[0] ^= byte;
            self.0.rotate_left(1);
        }
    }

    fn finish(self) -> [u8; 4] {
        self.0
    }
}
