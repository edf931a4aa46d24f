//! Runs [`fuzz::MO`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::MO.check)(input));
