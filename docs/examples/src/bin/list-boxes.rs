//! Lists the outer boxes of an MP4 file, which may be larger than memory.
//!
//! It reads each header from a stream, and seeks past the content.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::process::ExitCode;

use bytespec::prelude::*;
use bytespec_examples::Outcome;

#[derive(bytespec::Layout)]
#[bytespec(endian = big)]
struct Header {
    /// With the header. 0 stands for the rest of the file, and 1 for `large_size`.
    #[bytespec(assert = size <= 1 || size >= 8)]
    size: u32,
    kind: [u8; 4],
    #[bytespec(if = size == 1, assert = large_size >= 16)]
    large_size: Option<u64>,
}

fn list(file: File, out: &mut dyn Write) -> Outcome {
    let end = file.metadata()?.len();
    let mut file = BufReader::new(file);
    while !file.fill_buf()?.is_empty() {
        let start = file.stream_position()?;
        let header = Header::read_from(&mut file)?;
        let left = end.saturating_sub(start);
        let size = match header.large_size.unwrap_or(header.size.into()) {
            0 => left,
            size if size <= left => size,
            _ => return Err(format!("the box at {start} runs past the end").into()),
        };
        writeln!(out, "{} {start} {size}", header.kind.escape_ascii())?;
        file.seek(SeekFrom::Start(start + size))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    bytespec_examples::run_on_file("list-boxes FILE", list)
}
