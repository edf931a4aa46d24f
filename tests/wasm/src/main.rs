//! What `cargo xtask portable wasm` runs under Node.js.

use std::error::Error;

use bytespec::prelude::*;
use bytespec_executor::{Options, Spec, Value};

mod generated {
    bytespec::include_spec!("note.bspec");
}

const BEFORE: &[u8] = b"\x02hi\xd8\x93\x2a\xac";
const AFTER: &[u8] = b"\x08hi there\xe3\xa3\x76\xec";

fn main() -> Result<(), Box<dyn Error>> {
    let mut note = generated::Note::from_bytes(BEFORE)?;
    note.text += " there";
    assert_eq!(note.to_bytes()?, AFTER);

    let format = Spec::from_sources(generated::SPEC)?.format(&Options::new())?;
    let mut note = format.read(BEFORE)?;
    *note.at_mut("text").ok_or("no text")? = Value::Text("hi there".into());
    assert_eq!(format.write(&note)?, AFTER);
    Ok(())
}
