//! The codecs that only respell bytes.

use alloc::vec::Vec;

use super::codec::{Args, Plain};
use crate::error::{Error, Hex, Result};
use crate::read::Reader;

pub(super) fn mask(plain: &[u8], args: &Args<'_>) -> Result<Vec<u8>> {
    let pairs = plain.iter().zip(args.bytes(0)?.iter().cycle());
    Ok(pairs.map(|(byte, key)| byte ^ key).collect())
}

pub(super) fn unmask(r: &mut Reader<'_>, args: &Args<'_>, plain: &mut Plain) -> Result<()> {
    plain.add(&mask(r.take_rest(), args)?)
}

/// Takes the bytes up to and with `end`, and returns those before it.
fn frame<'a>(r: &mut Reader<'a>, end: u8) -> Result<&'a [u8]> {
    let size = r.peek().iter().position(|&byte| byte == end);
    let size = size.ok_or_else(|| r.short(0, r.remaining() as u64 + 1))?;
    Ok(&r.advance(size + 1)[..size])
}

/// The most bytes that a block of COBS holds. Such a block stands for no zero.
const FULL_BLOCK: usize = 254;

pub(super) fn cobs(plain: &[u8], _: &Args<'_>) -> Result<Vec<u8>> {
    let mut coded = Vec::with_capacity(plain.len() + 2);
    let mut runs = plain.split(|&byte| byte == 0).peekable();
    while let Some(run) = runs.next() {
        for block in run.chunks(FULL_BLOCK) {
            coded.push(block.len() as u8 + 1);
            coded.extend_from_slice(block);
        }
        if run.is_empty() || (run.len().is_multiple_of(FULL_BLOCK) && runs.peek().is_some()) {
            coded.push(1);
        }
    }
    coded.push(0);
    Ok(coded)
}

pub(super) fn uncobs(r: &mut Reader<'_>, _: &Args<'_>, plain: &mut Plain) -> Result<()> {
    let mut rest = frame(r, 0)?;
    if rest.is_empty() {
        return Err(Error::invalid(
            "a COBS frame",
            "only the zero that ends one",
        ));
    }
    while let Some((&code, after)) = rest.split_first() {
        let size = usize::from(code) - 1;
        let Some((block, later)) = after.split_at_checked(size) else {
            let expected = format_args!("a COBS block of {size} bytes");
            let error = Error::invalid(
                expected,
                format_args!("the end of the frame after {}", after.len()),
            );
            return Err(error.at(r.offset_of(rest)));
        };
        plain.add(block)?;
        if size < FULL_BLOCK && !later.is_empty() {
            plain.add(&[0])?;
        }
        rest = later;
    }
    Ok(())
}

/// Each of the `special` bytes is written as `escape` and the stand-in at the same index.
struct Escapes<'k> {
    escape: u8,
    special: &'k [u8],
    stand_ins: &'k [u8],
}

const SLIP_END: u8 = 0xc0;
const SLIP: Escapes<'static> = Escapes {
    escape: 0xdb,
    special: &[SLIP_END, 0xdb],
    stand_ins: &[0xdc, 0xdd],
};

impl<'k> Escapes<'k> {
    fn new(args: &Args<'k>) -> Result<Self> {
        Ok(Self {
            escape: args.bytes(0)?[0],
            special: args.bytes(1)?,
            stand_ins: args.bytes(2)?,
        })
    }

    fn apply(&self, plain: &[u8]) -> Vec<u8> {
        let mut coded = Vec::with_capacity(plain.len() + 1);
        for byte in plain {
            match self
                .special
                .iter()
                .zip(self.stand_ins)
                .find(|pair| pair.0 == byte)
            {
                Some((_, &stand_in)) => coded.extend([self.escape, stand_in]),
                None => coded.push(*byte),
            }
        }
        coded
    }

    fn undo(&self, r: &Reader<'_>, mut rest: &[u8], plain: &mut Plain) -> Result<()> {
        while let Some(index) = rest.iter().position(|&byte| byte == self.escape) {
            let (before, pair) = rest.split_at(index);
            let mut known = self.special.iter().zip(self.stand_ins);
            let Some((&byte, _)) = known.find(|known| Some(known.1) == pair.get(1)) else {
                let expected =
                    format_args!("a known byte after the escape {}", Hex(self.escape.into()));
                let error = match pair.get(1) {
                    Some(&found) => Error::invalid(expected, Hex(found.into())),
                    None => Error::invalid(expected, "the end"),
                };
                return Err(error.at(r.offset_of(pair)));
            };
            plain.add(before)?;
            plain.add(&[byte])?;
            rest = &pair[2..];
        }
        plain.add(rest)
    }
}

pub(super) fn escape(plain: &[u8], args: &Args<'_>) -> Result<Vec<u8>> {
    Ok(Escapes::new(args)?.apply(plain))
}

pub(super) fn unescape(r: &mut Reader<'_>, args: &Args<'_>, plain: &mut Plain) -> Result<()> {
    let coded = r.take_rest();
    Escapes::new(args)?.undo(r, coded, plain)
}

pub(super) fn slip(plain: &[u8], _: &Args<'_>) -> Result<Vec<u8>> {
    if plain.is_empty() {
        return Err(Error::invalid("at least one byte in a SLIP frame", "none"));
    }
    let mut coded = SLIP.apply(plain);
    coded.push(SLIP_END);
    Ok(coded)
}

pub(super) fn unslip(r: &mut Reader<'_>, _: &Args<'_>, plain: &mut Plain) -> Result<()> {
    // A sender may start with an end, to flush what noise has left on the line.
    r.advance(
        r.peek()
            .iter()
            .take_while(|&&byte| byte == SLIP_END)
            .count(),
    );
    let coded = frame(r, SLIP_END)?;
    SLIP.undo(r, coded, plain)
}

/// `extra` follows each `pattern`, unless the next byte is above `highest`.
struct Stuffing<'k> {
    pattern: &'k [u8],
    extra: u8,
    highest: u8,
}

impl<'k> Stuffing<'k> {
    fn new(args: &Args<'k>) -> Result<Self> {
        Ok(Self {
            pattern: args.bytes(0)?,
            extra: args.bytes(1)?[0],
            highest: args.byte(2).unwrap_or(u8::MAX),
        })
    }

    /// The size of the bytes up to the first place that needs the extra one.
    fn next_place(&self, bytes: &[u8]) -> Option<usize> {
        (self.pattern.len()..=bytes.len()).find(|&end| {
            bytes[..end].ends_with(self.pattern)
                && bytes.get(end).is_none_or(|&next| next <= self.highest)
        })
    }
}

pub(super) fn stuff(mut plain: &[u8], args: &Args<'_>) -> Result<Vec<u8>> {
    let (rule, mut coded) = (Stuffing::new(args)?, Vec::with_capacity(plain.len()));
    while let Some(size) = rule.next_place(plain) {
        coded.extend_from_slice(&plain[..size]);
        coded.push(rule.extra);
        plain = &plain[size..];
    }
    coded.extend_from_slice(plain);
    Ok(coded)
}

pub(super) fn unstuff(r: &mut Reader<'_>, args: &Args<'_>, plain: &mut Plain) -> Result<()> {
    let (rule, mut rest) = (Stuffing::new(args)?, r.take_rest());
    while let Some(size) = rule.next_place(rest) {
        let (before, after) = rest.split_at(size);
        plain.add(before)?;
        let expected = format_args!("the stuffed byte {}", Hex(rule.extra.into()));
        rest = match after {
            [extra, later @ ..] if *extra == rule.extra => later,
            [other, ..] => {
                return Err(Error::invalid(expected, Hex((*other).into())).at(r.offset_of(after)));
            }
            [] => return Err(Error::invalid(expected, "the end").at(r.offset_of(after))),
        };
    }
    plain.add(rest)
}
