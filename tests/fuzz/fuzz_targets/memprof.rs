//! Runs [`fuzz::MEMPROF`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::MEMPROF.check)(input));
