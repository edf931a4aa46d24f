//! Generates Rust from a checked bytespec spec: a view, an owned value and a writer for each type, and
//! round-trip tests.
//!
//! The macros of the `bytespec` crate, `bytespec gen` and build scripts all come through [`generate`]. A
//! build script starts at `Build`.

#![forbid(unsafe_code)]

mod bits;
#[cfg(feature = "format")]
mod build;
mod config;
mod context;
#[doc(hidden)]
pub mod derive;
mod enums;
mod expr;
#[cfg(feature = "format")]
mod format;
mod names;
mod operand;
mod owned;
mod params;
mod read;
mod scope;
mod serde;
mod testing;
mod tokens;
mod view;
mod write;

use bytespec_front::ir::{BitsId, EnumId, Spec, StructId};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

#[cfg(feature = "format")]
pub use build::{Build, BuildError};
pub use config::Config;
use context::Context;
#[cfg(feature = "format")]
pub use format::source;
use scope::{Mode, Scope};

/// The items of a spec's module.
pub fn generate(spec: &Spec, config: &Config) -> TokenStream {
    let cx = Context::new(spec, config);
    let runtime = &config.crate_path;
    let sources = spec.sources.files.iter().map(|file| {
        let (name, text) = (&file.name, tokens::text(&file.text));
        quote!((#name, #text))
    });
    let consts = spec.consts.iter().filter(|item| cx.is_local(&item.name)).map(|item| {
        let (docs, name) = (tokens::docs(&item.name, "A constant of the spec."), names::ident(&item.name.text));
        let ty = if item.value < 0 { quote!(i64) } else { quote!(u64) };
        let value = Literal::i128_unsuffixed(item.value);
        quote!(#docs #[allow(dead_code, non_upper_case_globals, clippy::pedantic, rustdoc::all)] pub const #name: #ty = #value;)
    });
    let enums = (0..spec.enums.len())
        .map(EnumId)
        .filter(|&id| cx.is_local(&spec[id].name));
    let enums = enums.map(|id| enums::items(&cx, id));
    let bits = (0..spec.bits.len())
        .map(BitsId)
        .filter(|&id| cx.is_local(&spec[id].name));
    let bits = bits.map(|id| bits::items(&cx, id));
    let structs = cx.local_structs().map(|id| struct_items(&cx, id));
    let forms = serde::forms(&cx);
    let tests = (config.tests && !config.views_only).then(|| {
        let tests = testing::tests(&cx, &|_| TokenStream::new());
        quote!(#[cfg(test)] #[allow(unused_imports, clippy::pedantic)] mod round_trips { use super::*; #tests })
    });
    quote! {
        #[allow(unused_imports, clippy::wildcard_imports)]
        use #runtime::__v1::{self as rt, basics::*};

        /// The text of the spec and of the files that it uses, for the executor.
        #[allow(dead_code, clippy::pedantic)]
        pub const SPEC: &[rt::Source] = &[#(#sources),*];

        #(#consts)* #(#enums)* #(#bits)* #(#structs)*
        #forms #tests
    }
}

/// The round-trip tests of a spec whose types are in scope. `setup` gives, for a struct's name, further
/// calls on its `bytespec::testing::Laws`.
#[doc(hidden)]
pub fn generate_tests(
    spec: &Spec,
    config: &Config,
    setup: &dyn Fn(&str) -> TokenStream,
) -> TokenStream {
    testing::tests(&Context::new(spec, config), setup)
}

fn struct_items(cx: &Context<'_>, id: StructId) -> TokenStream {
    let scope = |mode| Scope::new(cx, id, mode);
    let mut items = params::items(&scope(Mode::Owned));
    if !cx.config.views_only {
        items.extend(owned::items(&scope(Mode::Owned)));
        items.extend(read::decode_impl(&scope(Mode::Owned)));
        items.extend(write::encode_impl(&scope(Mode::Write)));
    }
    items.extend(view::items(&scope(Mode::View)));
    items.extend(testing::impls(&scope(Mode::Random)));
    items
}
