//! Runs [`fuzz::CODECS`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::CODECS.check)(input));
