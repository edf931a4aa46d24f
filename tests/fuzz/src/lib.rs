//! What must hold for any input. libFuzzer runs these checks, and so does a short seeded test.

#![forbid(unsafe_code)]

mod formats;
mod json;
mod profiles;
mod specs;
mod target;
mod traces;

pub use formats::{
    AHEAD, DTB, ELF, GZIP, MEMPROF, MO, NUMBERS, PNG, PROFDATA, PROFRAW, PSEUDO_PROBE, RSEQ,
    SAMPLEPROF, TTF, TZIF, ZIP,
};
pub use json::ENCODE;
pub use profiles::{MERGE, TEXT_PROFILE};
pub use specs::SPEC;
pub use target::{Target, files_in};
pub use traces::PERF_SCRIPT;

/// Every target.
pub const TARGETS: [Target; 21] = [
    AHEAD,
    DTB,
    ELF,
    ENCODE,
    GZIP,
    MEMPROF,
    MERGE,
    MO,
    NUMBERS,
    PERF_SCRIPT,
    PNG,
    PROFDATA,
    PROFRAW,
    PSEUDO_PROBE,
    RSEQ,
    SAMPLEPROF,
    SPEC,
    TEXT_PROFILE,
    TTF,
    TZIF,
    ZIP,
];
