//! Why samples cannot be related to their source.

use std::sync::Arc;

use bytespec_sampleprof::MAX_DEPTH;

use crate::trace::TraceError;

/// Why contexts or a profile cannot be made. All but the first are faults of the binary.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProfileError {
    /// The trace cannot be read.
    #[error(transparent)]
    Trace(#[from] TraceError),
    /// The debug information cannot be read.
    #[error(transparent)]
    DebugInfo(#[from] Arc<bytespec_debuginfo::Error>),
    /// There is neither debug information nor a pseudo probe.
    #[error(
        "it has no debug information; build it with -g or -gline-tables-only, and do not strip it"
    )]
    NoDebugInfo,
    /// There are pseudo probes, but not the symbols from which they count.
    #[error(
        "its pseudo probes cannot be placed without its symbols; give the program before it was stripped"
    )]
    NoSymbols,
    /// The section of pseudo probes with this name is damaged.
    #[error("its section `{0}` is damaged")]
    Probes(&'static str, #[source] bytespec::Error),
    /// The function with this GUID has pseudo probes, but no descriptor.
    #[error("its section `.pseudo_probe_desc` lacks the function with the GUID {0}")]
    NoDescriptor(u64),
    /// Calls are inlined more deeply than a profile can say.
    #[error("it has calls that are inlined more than {MAX_DEPTH} deep")]
    TooDeep,
}

impl From<bytespec_debuginfo::Error> for ProfileError {
    fn from(error: bytespec_debuginfo::Error) -> Self {
        Arc::new(error).into()
    }
}
