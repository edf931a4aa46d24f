//! Generates Rust from a checked bytespec spec: a view, an owned value and a writer for each type, and
//! round-trip tests.
//!
//! The macros of the `bytespec` crate, `bytespec gen` and build scripts all come through [`generate`]. A
//! build script starts at `Build`.

#![forbid(unsafe_code)]

mod binding;
mod bits;
mod body;
mod borrowed;
#[cfg(feature = "format")]
mod build;
mod code;
mod config;
mod context;
#[doc(hidden)]
pub mod derive;
mod enums;
mod externs;
mod field_types;
#[cfg(feature = "format")]
mod format;
mod module;
mod names;
mod operand;
mod outer;
mod owned;
mod params;
mod scope;
mod serde;
mod testing;
mod tokens;
mod types;
mod view;

use bytespec_front::ir::Spec;
use proc_macro2::TokenStream;

#[cfg(feature = "format")]
pub use build::{Build, BuildError};
pub use config::{Config, Refusal};
use context::Context;
#[cfg(feature = "format")]
pub use format::source;

/// The items of a spec's module, or a `compile_error!` if [`try_generate`] fails.
pub fn generate(spec: &Spec, config: &Config) -> TokenStream {
    try_generate(spec, config).unwrap_or_else(
        |Refusal { span, message }| quote::quote_spanned!(span=> ::core::compile_error! { #message }),
    )
}

/// The items of a spec's module.
///
/// # Errors
///
/// Fails if `borrowed` or one of the `types` does not suit a field.
pub fn try_generate(spec: &Spec, config: &Config) -> Result<TokenStream, Refusal> {
    module::generate(Context::new(spec, config, None))
}

/// The round-trip tests of a spec whose types are in scope. `setup` gives, for a struct's name, further
/// calls on its `bytespec::testing::Laws`.
#[doc(hidden)]
pub fn generate_tests(
    spec: &Spec,
    config: &Config,
    setup: &dyn Fn(&str) -> TokenStream,
) -> TokenStream {
    testing::tests(&Context::new(spec, config, None), setup)
}
