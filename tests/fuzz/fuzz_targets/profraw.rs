//! Runs [`fuzz::PROFRAW`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::PROFRAW.check)(input));
