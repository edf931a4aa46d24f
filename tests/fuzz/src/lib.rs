//! What must hold for any input. libFuzzer runs these checks, and so does a short seeded test.

#![forbid(unsafe_code)]

mod formats;
mod json;
mod profiles;
mod specs;
mod target;
mod traces;

pub use formats::{
    AHEAD, CODECS, DTB, ELF, GZIP, LOANS, MEMPROF, MO, NUMBERS, PNG, PROFDATA, PROFRAW,
    PSEUDO_PROBE, RSEQ, SAMPLEPROF, TTF, TZIF, ZIP,
};
pub use json::ENCODE;
pub use profiles::{MERGE, TEXT_PROFILE};
pub use specs::SPEC;
pub use target::{Target, files_in};
pub use traces::PERF_SCRIPT;

/// Every target.
pub const TARGETS: [Target; 23] = [
    AHEAD,
    CODECS,
    DTB,
    ELF,
    ENCODE,
    GZIP,
    LOANS,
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
