//! Runs [`fuzz::SPEC`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::SPEC.check)(input));
