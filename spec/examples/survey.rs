//! Counts the files that a bundled format reads, and those whose dump gives the same bytes again.
//!
//! `find /usr/share -name '*.mo' | cargo run --release -p bytespec-formats --example survey mo`

use std::error::Error;
use std::process::ExitCode;

use bytespec_executor::json::{Document, Dump};
use bytespec_executor::{Format, Options, Spec};
use bytespec_formats::BUNDLED;

fn dump(format: &Format, path: &str) -> Result<(Vec<u8>, Vec<u8>), Box<dyn Error>> {
    let (bytes, mut json) = (std::fs::read(path)?, Vec::new());
    Dump::new(format).write(&bytes, &mut json)?;
    Ok((bytes, json))
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let name = std::env::args().nth(1).unwrap_or_default();
    let bundled = BUNDLED.iter().find(|bundled| bundled.name == name);
    let files = bundled.ok_or("usage: survey FORMAT < paths")?.files;
    let format = Spec::from_sources(files)?.format(&Options::new())?;
    let (mut identical, mut changed, mut refused) = (0, 0, 0);
    for path in std::io::stdin().lines() {
        let path = path?;
        let again = |json: &[u8]| Document::parse(json)?.encode(&format);
        match dump(&format, &path).map(|(bytes, json)| again(&json).map(|again| again == bytes)) {
            Ok(Ok(true)) => identical += 1,
            Ok(outcome) => {
                changed += 1;
                println!("changed: {path:?}: {outcome:?}");
            }
            Err(error) => {
                refused += 1;
                println!("refused: {path:?}: {error}");
            }
        }
    }
    println!("{identical} identical, {changed} changed, {refused} refused");
    Ok(ExitCode::from(u8::from(changed + refused > 0)))
}
