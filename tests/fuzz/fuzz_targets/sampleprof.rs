//! Runs [`fuzz::SAMPLEPROF`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::SAMPLEPROF.check)(input));
