//! Lists the functions of an LLVM raw profile, from the one with the most counters down.
//!
//! Its structs name a bundled layout and list only what they want of it, so they read every version,
//! pointer width and byte order.

use std::cmp::Reverse;
use std::io::Write;
use std::process::ExitCode;

use bytespec::prelude::*;
use bytespec_examples::Outcome;
use bytespec_formats::profraw;

#[derive(bytespec::Layout)]
#[bytespec(from = profraw::RawFile)]
struct File {
    profiles: Vec<Profile>,
}

#[derive(bytespec::Layout)]
#[bytespec(from = profraw::RawProfile)]
struct Profile {
    #[bytespec(from = format.version)]
    version: u32,
    endian: ByteOrder,
    records: Vec<Function>,
}

#[derive(bytespec::Layout)]
#[bytespec(from = profraw::DataRecord)]
struct Function {
    name_md5: u64,
    num_counters: u32,
}

fn count(bytes: &[u8], out: &mut dyn Write) -> Outcome {
    for mut profile in File::from_bytes(bytes)?.profiles {
        writeln!(
            out,
            "version {}, {}-endian",
            profile.version, profile.endian
        )?;
        profile
            .records
            .sort_by_key(|function| Reverse(function.num_counters));
        for Function {
            name_md5,
            num_counters,
        } in profile.records
        {
            writeln!(out, "{name_md5:016x} {num_counters:6}")?;
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    bytespec_examples::run("count-counters FILE.profraw", count)
}
