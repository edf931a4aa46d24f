//! Runs [`fuzz::LOANS`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::LOANS.check)(input));
