//! Runs [`fuzz::TEXT_PROFILE`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::TEXT_PROFILE.check)(input));
