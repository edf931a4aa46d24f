//! Tests of the library and the command that need nothing but Rust.

mod command;
#[path = "../common/mod.rs"]
mod common;
mod convert;
mod correlate;
mod damage;
mod fast_path;
mod heap;
mod indexed;
mod rules;
mod sample_profiles;
mod text;

use std::num::NonZeroU64;
use std::path::Path;

use bytespec_profdata::{MergeOptions, Merger, Profile, WarningKind};

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/samples")
            .join(name),
    )
    .unwrap()
}

/// Merges weighted files, and returns the warnings too.
fn merge(inputs: &[(u64, &[u8])]) -> (Profile, Vec<WarningKind>) {
    let mut options = MergeOptions::default();
    options.keep_vtable_names = true;
    let mut merger = Merger::new(options);
    let mut warnings = Vec::new();
    for &(weight, bytes) in inputs {
        warnings.extend(
            merger
                .add_bytes(bytes, NonZeroU64::new(weight).unwrap())
                .unwrap(),
        );
    }
    (
        merger.finish(),
        warnings.iter().map(|warning| warning.kind).collect(),
    )
}

fn text_of(profile: &Profile) -> String {
    let mut text = Vec::new();
    profile.write_text(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// The text form of one file.
fn merged_text(bytes: &[u8]) -> String {
    text_of(&merge(&[(1, bytes)]).0)
}

/// A text profile from its lines, given with spaces between them.
fn lines(words: &str) -> Vec<u8> {
    words.replace(' ', "\n").into_bytes()
}

/// The inverse of [`lines`].
fn words(text: &str) -> String {
    let lines = text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.collect::<Vec<_>>().join(" ")
}
