//! Runs [`fuzz::NUMBERS`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::NUMBERS.check)(input));
