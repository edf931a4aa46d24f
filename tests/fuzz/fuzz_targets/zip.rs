//! Runs [`fuzz::ZIP`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::ZIP.check)(input));
