//! Runs [`fuzz::PNG`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::PNG.check)(input));
