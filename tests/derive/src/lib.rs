//! Surroundings in which the macros' output must compile, raise no warning and pass its own tests.
//!
//! They are a library's public modules, so that `missing_docs` and Clippy look at them too.

#![deny(
    warnings,
    missing_docs,
    unreachable_pub,
    unused_qualifications,
    clippy::pedantic
)]
#![forbid(unsafe_code)]

pub mod awkward_fields;
pub mod inside_a_macro;
pub mod no_prelude;
pub mod own_names;
