//! The codecs that write bytes as text.

use alloc::vec::Vec;

use super::codec::{Args, Plain};
use crate::error::{Error, Hex, Result};
use crate::read::Reader;

pub(super) fn hex(plain: &[u8], _: &Args<'_>) -> Result<Vec<u8>> {
    let halves = plain.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    Ok(halves
        .map(|half| b"0123456789abcdef"[usize::from(half)])
        .collect())
}

pub(super) fn upper_hex(plain: &[u8], args: &Args<'_>) -> Result<Vec<u8>> {
    Ok(hex(plain, args)?.to_ascii_uppercase())
}

pub(super) fn unhex(r: &mut Reader<'_>, _: &Args<'_>, plain: &mut Plain) -> Result<()> {
    let (start, digits) = (r.position(), r.take_rest());
    let half = |index: usize| {
        let value = match digits.get(index) {
            Some(&digit) => (char::from(digit).to_digit(16))
                .ok_or_else(|| Error::invalid("a hex digit", Hex(digit.into()))),
            None => Err(Error::invalid("a second hex digit", "the end")),
        };
        value.map_err(|error| error.at(start + index))
    };
    let mut firsts = (0..digits.len()).step_by(2);
    firsts.try_for_each(|index| plain.add(&[(half(index)? << 4 | half(index + 1)?) as u8]))
}

#[cfg(feature = "base64")]
pub(super) fn base64(plain: &[u8], args: &Args<'_>) -> Result<Vec<u8>> {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let digits = BASE64_STANDARD.encode(plain).into_bytes();
    let Some(width @ 1..) = args.byte(0) else {
        return Ok(digits);
    };
    Ok(Vec::from_iter(digits.chunks(width.into())).join(line_end(args)?))
}

/// A reader skips only these.
#[cfg(feature = "base64")]
fn line_end<'k>(args: &Args<'k>) -> Result<&'k [u8]> {
    match args.all().get(1).copied().unwrap_or(b"\n") {
        end @ (b"\n" | b"\r\n") => Ok(end),
        other => Err(Error::invalid(
            r"a line end of \n or \r\n",
            other.escape_ascii(),
        )),
    }
}

#[cfg(feature = "base64")]
pub(super) fn unbase64(r: &mut Reader<'_>, args: &Args<'_>, plain: &mut Plain) -> Result<()> {
    use base64::prelude::{BASE64_STANDARD, Engine};
    line_end(args)?;
    let mut digits = r.take_rest().to_vec();
    digits.retain(|byte| !matches!(byte, b'\r' | b'\n'));
    let bytes = BASE64_STANDARD.decode(digits);
    plain.add(&bytes.map_err(|error| Error::invalid("base64", error))?)
}
