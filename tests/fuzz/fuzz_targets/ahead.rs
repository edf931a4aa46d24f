//! Runs [`fuzz::AHEAD`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::AHEAD.check)(input));
