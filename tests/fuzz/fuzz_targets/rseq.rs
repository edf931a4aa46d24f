//! Runs [`fuzz::RSEQ`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::RSEQ.check)(input));
