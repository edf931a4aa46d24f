//! Runs [`fuzz::DTB`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::DTB.check)(input));
