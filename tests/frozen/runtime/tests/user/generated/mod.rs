//! What `bytespec gen` wrote from `specs` in the first release. It is never generated again.

#![allow(unreachable_pub)]

/// With `--tests`.
#[rustfmt::skip]
pub mod places;
/// With `--random --serde`.
#[rustfmt::skip]
pub mod shared;
/// With `--serde`.
#[rustfmt::skip]
pub mod stored;
/// With `--tests --use shared.bspec=crate::generated::shared`.
#[rustfmt::skip]
pub mod values;
