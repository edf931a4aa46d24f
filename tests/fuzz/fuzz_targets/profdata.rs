//! Runs [`fuzz::PROFDATA`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::PROFDATA.check)(input));
