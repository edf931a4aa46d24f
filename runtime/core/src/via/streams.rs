//! The compressed formats whose crates work on streams.

use std::io::{self, BufRead, Read};
use std::vec::Vec;

use super::codec::{Args, Plain};
use crate::error::{Error, Result};
use crate::read::Reader;

/// The rest of a reader's region, which notes whether a decoder wanted more.
struct Source<'a> {
    rest: &'a [u8],
    ran_out: bool,
}

impl BufRead for Source<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.ran_out |= self.rest.is_empty();
        Ok(self.rest)
    }

    fn consume(&mut self, count: usize) {
        self.rest.consume(count);
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.ran_out |= self.rest.is_empty() && !buffer.is_empty();
        self.rest.read(buffer)
    }
}

/// Takes the bytes that `decode` reads.
fn decode(r: &mut Reader<'_>, decode: impl FnOnce(&mut Source<'_>) -> Result<()>) -> Result<()> {
    let mut source = Source {
        rest: r.peek(),
        ran_out: false,
    };
    let result = decode(&mut source);
    // Some decoders take the end of the input for the end of a frame.
    if source.ran_out {
        return Err(r.short(0, r.remaining() as u64 + 1));
    }
    r.advance(r.remaining() - source.rest.len());
    result
}

fn drain(mut decoder: impl Read, expected: &str, plain: &mut Plain) -> Result<()> {
    let mut piece = [0; 8192];
    loop {
        match decoder.read(&mut piece) {
            Ok(0) => return Ok(()),
            Ok(size) => plain.add(&piece[..size])?,
            Err(error) => return Err(Error::invalid(expected, error)),
        }
    }
}

#[cfg(feature = "gzip")]
pub(super) fn gunzip(r: &mut Reader<'_>, _: &Args<'_>, plain: &mut Plain) -> Result<()> {
    decode(r, |source| {
        drain(
            flate2::bufread::GzDecoder::new(source),
            "a gzip member",
            plain,
        )
    })
}

#[cfg(feature = "gzip")]
pub(super) fn gzip(plain: &[u8], _: &Args<'_>) -> Result<Vec<u8>> {
    let mut coded = Vec::new();
    flate2::bufread::GzEncoder::new(plain, flate2::Compression::default())
        .read_to_end(&mut coded)?;
    Ok(coded)
}

#[cfg(feature = "zstd")]
pub(super) fn unzstd(r: &mut Reader<'_>, _: &Args<'_>, plain: &mut Plain) -> Result<()> {
    const EXPECTED: &str = "a zstd frame";
    decode(r, |source| {
        let decoder = ruzstd::decoding::StreamingDecoder::new(source);
        let mut decoder = decoder.map_err(|error| Error::invalid(EXPECTED, error))?;
        drain(&mut decoder, EXPECTED, plain)?;
        let frame = decoder.into_frame_decoder();
        match frame.get_checksum_from_data() {
            Some(stored) if Some(stored) != frame.get_calculated_checksum() => {
                Err(Error::invalid(EXPECTED, "a wrong checksum"))
            }
            _ => Ok(()),
        }
    })
}

#[cfg(feature = "zstd")]
pub(super) fn zstd(plain: &[u8], _: &Args<'_>) -> Result<Vec<u8>> {
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};
    Ok(compress_to_vec(plain, CompressionLevel::Fastest))
}

#[cfg(feature = "lz4")]
pub(super) fn unlz4(r: &mut Reader<'_>, _: &Args<'_>, plain: &mut Plain) -> Result<()> {
    decode(r, |source| {
        drain(
            lz4_flex::frame::FrameDecoder::new(source),
            "an LZ4 frame",
            plain,
        )
    })
}

#[cfg(feature = "lz4")]
pub(super) fn lz4(plain: &[u8], _: &Args<'_>) -> Result<Vec<u8>> {
    let mut encoder = lz4_flex::frame::FrameEncoder::new(Vec::new());
    io::Write::write_all(&mut encoder, plain)?;
    Ok(encoder.finish().map_err(io::Error::from)?)
}
