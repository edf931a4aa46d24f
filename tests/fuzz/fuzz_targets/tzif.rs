//! Runs [`fuzz::TZIF`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::TZIF.check)(input));
