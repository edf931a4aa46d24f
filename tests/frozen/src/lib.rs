//! Code that `bytespec gen` wrote in the first release. It is never generated again.
//!
//! `specs` and `files` are as old. The tests of `bytespec-cli` check those.

/// From `specs/archive.bspec`.
pub mod archive;
/// From `specs/log.bspec`.
pub mod log;
