//! Runs [`fuzz::ENCODE`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::ENCODE.check)(input));
