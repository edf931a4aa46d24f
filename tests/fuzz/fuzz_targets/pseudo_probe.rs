//! Runs [`fuzz::PSEUDO_PROBE`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::PSEUDO_PROBE.check)(input));
