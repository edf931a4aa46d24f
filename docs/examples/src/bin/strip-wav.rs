//! Copies a WAV file to standard output without its tags and other metadata.
//!
//! It reads, edits and writes: the sizes and the padding follow from the chunks that are left.

use std::io::Write;
use std::process::ExitCode;

use bytespec::prelude::*;
use bytespec_examples::Outcome;

#[bytespec::layout(endian = little, magic = b"RIFF", tests)]
#[derive(Debug)]
struct Wave<'a> {
    size: u32,
    #[bytespec(magic = b"WAVE", size = size - 4)]
    chunks: Vec<Chunk<'a>>,
}

/// Some writers leave out the padding after the last chunk.
#[bytespec::layout(endian = little, after(align 2 or end), tests)]
#[derive(Debug)]
struct Chunk<'a> {
    id: [u8; 4],
    #[bytespec(count = u32)]
    data: &'a [u8],
}

/// The chunks that a player needs.
const AUDIO: [&[u8; 4]; 3] = [b"fmt ", b"fact", b"data"];

fn strip(bytes: &[u8], out: &mut dyn Write) -> Outcome {
    let mut wave = Wave::from_bytes(bytes)?;
    for Chunk { id, data } in wave
        .chunks
        .extract_if(.., |chunk| !AUDIO.contains(&&chunk.id))
    {
        eprintln!("dropped `{}`, {} bytes", id.escape_ascii(), data.len());
    }
    Ok(wave.write_to(out)?)
}

fn main() -> ExitCode {
    bytespec_examples::run("strip-wav FILE > OUT", strip)
}
