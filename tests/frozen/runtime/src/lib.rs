//! What `bytespec gen --views-only` wrote in the first release. It builds with no allocator.
//!
//! The rest of the generated code is in `tests/user/generated`, where it is compiled only once.

#![no_std]

/// From `specs/views.bspec`.
#[rustfmt::skip]
pub mod views;
