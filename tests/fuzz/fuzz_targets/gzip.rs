//! Runs [`fuzz::GZIP`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::GZIP.check)(input));
