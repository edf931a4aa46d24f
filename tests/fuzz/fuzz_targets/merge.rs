//! Runs [`fuzz::MERGE`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::MERGE.check)(input));
