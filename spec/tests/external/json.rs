//! Edits through the executor's JSON.

use bytespec_executor::json::{Document, Dump};
use serde_json::Value;

use crate::engines::Engines;

/// The canonical file that `bytes` become when their dump is edited and encoded.
pub(crate) fn edit(format: &str, bytes: &[u8], change: impl FnOnce(&mut Value)) -> Vec<u8> {
    edit_both_ways(format, bytes, change).0
}

/// That file, and the one that keeps their spelling.
pub(crate) fn edit_both_ways(
    format: &str,
    bytes: &[u8],
    change: impl FnOnce(&mut Value),
) -> (Vec<u8>, Vec<u8>) {
    let format = Engines::new(format).unwrap().executor;
    let mut text = Vec::new();
    Dump::new(&format).write(bytes, &mut text).unwrap();
    let mut json = serde_json::from_slice(&text).unwrap();
    change(&mut json);
    let text = serde_json::to_vec(&json).unwrap();
    let document = Document::parse(&text).unwrap();
    (
        document.encode_canonical(&format).unwrap(),
        document.encode(&format).unwrap(),
    )
}

pub(crate) fn array(value: &mut Value) -> &mut Vec<Value> {
    value.as_array_mut().unwrap()
}

/// Bytes as JSON has them.
pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
