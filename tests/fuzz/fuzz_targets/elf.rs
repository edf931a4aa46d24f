//! Runs [`fuzz::ELF`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::ELF.check)(input));
