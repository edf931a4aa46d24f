//! Tests that need no other program. The suite `external` has LLVM judge the same files.

mod binary;
mod merge;
mod text;

use bytespec_sampleprof::{Format, SampleProfile, WriteOptions};

const INLINED: &str = include_str!("../samples/inlined.txt");
const PROBES: &str = include_str!("../samples/probes.txt");
const CONTEXTS: &str = include_str!("../samples/contexts.txt");
const VTABLES: &str = include_str!("../samples/vtables.txt");

#[track_caller]
fn read(text: &str) -> SampleProfile {
    SampleProfile::read(text.as_bytes()).unwrap()
}

#[track_caller]
fn text_of(profile: &SampleProfile) -> String {
    String::from_utf8(profile.to_bytes(&WriteOptions::new(Format::Text)).unwrap()).unwrap()
}
