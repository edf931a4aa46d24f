//! The macros of bytespec. Use them through the `bytespec` crate, which documents them.

#![forbid(unsafe_code)]

mod derive;
mod inline;
mod options;

use std::path::PathBuf;

use bytespec_codegen::Config;
use bytespec_front::ir::Spec;
use proc_macro::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{LitStr, Token};

/// Generates the types of a `.bspec` file, whose path is relative to the crate's `Cargo.toml`.
///
/// Options follow the path, as in `include_spec!("specs/archive.bspec", tests)`:
///
/// | Option | Effect |
/// |---|---|
/// | `tests` | adds round-trip tests to the crate's `cargo test` |
/// | `random` | lets the types make random valid values, through `bytespec::testing::Random` |
/// | `serde`, `serde = path` | derives `Serialize` and `Deserialize` for owned values, through your `serde` dependency |
/// | `views_only` | leaves out owned values and writers, which need an allocator |
/// | `crate = path` | names the `bytespec` crate, if it was renamed |
/// | `use "other.bspec" = path` | takes the types of a used file from a module that has them |
#[proc_macro]
pub fn include_spec(input: TokenStream) -> TokenStream {
    let expand = |input: ParseStream<'_>| {
        let path: LitStr = input.parse()?;
        let config = options::after_comma(input)?;
        match bytespec_front::compile_file(&manifest_folder().join(path.value())) {
            Ok(spec) => module(&spec, &config),
            Err(report) => Err(syn::Error::new(path.span(), message(&report))),
        }
    };
    expand
        .parse(input)
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Generates the types of a spec that stands between the macro's braces, or in a string.
///
/// It takes the options of [`include_spec!`]: after the string, or first in the braces as
/// `#![bytespec(tests)]`. The path in a `use` is relative to the crate's `Cargo.toml`.
#[proc_macro]
pub fn spec(input: TokenStream) -> TokenStream {
    let expand = |input: ParseStream<'_>| {
        if input.peek(LitStr) {
            let text: LitStr = input.parse()?;
            let config = options::after_comma(input)?;
            return module(&inline::from_string(&text, &manifest_folder())?, &config);
        }
        let is_options = |input: ParseStream<'_>| {
            input.peek(Token![#]) && options::attribute(&input.fork()).is_some()
        };
        let config = if is_options(input) {
            options::attribute(input).transpose()?
        } else {
            None
        };
        let tokens: proc_macro2::TokenStream = input.parse()?;
        module(
            &inline::from_tokens(tokens.into(), &manifest_folder())?,
            &config.unwrap_or_default(),
        )
    };
    expand
        .parse(input)
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Gives a struct or an enum a binary layout: it implements `Layout`, `Decode` and `Encode`.
///
/// Fields follow each other with no padding. Settings in `#[bytespec(...)]` say the rest, and the
/// guide in `docs/derive.md` lists them all. The commonest are these:
///
/// | On | Settings |
/// |---|---|
/// | a type | `endian = big`, `magic = b"ARCH"`, `params(version: u8)`, `align = 8`, `tests` |
/// | an enum, a variant | `tag = u8`; `tag = 1`, `magic = b"IHDR"`, `other` |
/// | a `Vec` or a string | `count = u16` for a prefix, `count = field`, `size = field`, `terminated`, `rest` |
/// | any field | `if = version >= 2`, `assert = version in 1..=2`, `align = 8`, `bits = 3`, `as = u24` |
///
/// A derive cannot remove a field, so one that holds another's count stays, and the writer checks it.
/// [`macro@layout`] takes such fields out.
#[proc_macro_derive(Layout, attributes(bytespec))]
pub fn derive_layout(input: TokenStream) -> TokenStream {
    derive::derive(syn::parse_macro_input!(input)).into()
}

/// [`derive(Layout)`](derive@Layout), which also takes constants, counts, sizes, offsets and checksums
/// out of the type, so that they cannot be wrong.
///
/// Its arguments are the type's settings, as in `#[bytespec::layout(endian = big)]`. Put it above any
/// `#[derive]`, which then sees the type without those fields.
#[proc_macro_attribute]
pub fn layout(arguments: TokenStream, input: TokenStream) -> TokenStream {
    derive::attribute(arguments.into(), syn::parse_macro_input!(input)).into()
}

fn manifest_folder() -> PathBuf {
    std::env::var_os("CARGO_MANIFEST_DIR")
        .unwrap_or_default()
        .into()
}

/// A report as the text of one compiler error, which starts with its own `error: `.
fn message(report: &bytespec_front::Report) -> String {
    format!("the spec has a mistake\n\n{report}")
}

fn module(spec: &Spec, config: &Config) -> syn::Result<proc_macro2::TokenStream> {
    config
        .check(spec)
        .map_err(|message| syn::Error::new(proc_macro2::Span::call_site(), message))?;
    // Including a file is how a macro tells Cargo to rebuild when it changes.
    let paths = spec
        .sources
        .files
        .iter()
        .filter_map(|file| std::path::absolute(file.path.as_ref()?).ok());
    let paths = paths.map(|path| path.to_string_lossy().into_owned());
    let items = bytespec_codegen::generate(spec, config);
    Ok(quote!(#(const _: &[u8] = ::core::include_bytes!(#paths);)* #items))
}
