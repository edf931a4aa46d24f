//! Runs [`fuzz::PERF_SCRIPT`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| (fuzz::PERF_SCRIPT.check)(input));
