//! How to merge.

use crate::correlate::Binary;
use crate::heap::ProfiledBinary;

/// How a [`Merger`](crate::Merger) works.
#[derive(Debug)]
#[non_exhaustive]
pub struct MergeOptions {
    /// The programs of correlated profiles.
    pub binaries: Vec<Binary>,
    /// The programs of raw heap profiles, and any of their libraries whose frames matter.
    pub profiled_binaries: Vec<ProfiledBinary>,
    /// Whether the result has the [names of virtual tables](crate::Profile::vtable_names). By default it has not.
    pub keep_vtable_names: bool,
    /// How many temporal traces to keep: 100 by default.
    pub max_traces: usize,
    /// How many functions of each to keep: 10,000 by default.
    pub max_trace_length: usize,
    /// How many functions of each correlated program get a warning of their own: 5 by default.
    pub max_correlation_warnings: usize,
}

impl Default for MergeOptions {
    fn default() -> Self {
        Self {
            binaries: Vec::new(),
            profiled_binaries: Vec::new(),
            keep_vtable_names: false,
            max_traces: 100,
            max_trace_length: 10_000,
            max_correlation_warnings: 5,
        }
    }
}
