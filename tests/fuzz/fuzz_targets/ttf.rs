//! Runs [`fuzz::TTF`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::TTF.check)(input));
