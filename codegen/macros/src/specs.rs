//! `include_spec!` and `spec!`.

use std::path::PathBuf;

use bytespec_codegen::Config;
use bytespec_front::Files;
use bytespec_front::ir::Spec;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;

use crate::bundled::BUNDLED;
use crate::inline::{from_string, from_tokens, rejected};
use crate::options;
use crate::tokens::{Mistake, stream, string_value, unwrapped};

pub(crate) fn include(input: TokenStream) -> Result<TokenStream, Mistake> {
    let tokens = unwrapped(input);
    let span = tokens.first().map_or_else(Span::call_site, TokenTree::span);
    let path = tokens.first().and_then(string_value);
    let path =
        path.ok_or_else(|| Mistake::new(span, "expected the path of a spec, in a string"))?;
    let config = options::after_comma(&tokens[1..])?;
    let spec = bytespec_front::compile_file_with(&manifest_folder().join(path), &Files(BUNDLED));
    module(&spec.map_err(|report| rejected(span, &report))?, &config)
}

pub(crate) fn inline(input: TokenStream) -> Result<TokenStream, Mistake> {
    let tokens = unwrapped(input);
    if let Some(text) = tokens.first().and_then(string_value) {
        let config = options::after_comma(&tokens[1..])?;
        return module(
            &from_string(&tokens[0], &text, &manifest_folder())?,
            &config,
        );
    }
    let (config, rest) = options::attribute(&tokens)?;
    module(
        &from_tokens(stream(rest).into(), &manifest_folder())?,
        &config,
    )
}

fn manifest_folder() -> PathBuf {
    std::env::var_os("CARGO_MANIFEST_DIR")
        .unwrap_or_default()
        .into()
}

fn module(spec: &Spec, config: &Config) -> Result<TokenStream, Mistake> {
    config
        .check(spec)
        .map_err(|message| Mistake::new(Span::call_site(), message))?;
    // Including a file is how a macro tells Cargo to rebuild when it changes.
    let paths = spec
        .sources
        .files
        .iter()
        .filter_map(|file| std::path::absolute(file.path.as_ref()?).ok());
    let paths = paths.map(|path| path.to_string_lossy().into_owned());
    let mut config = config.clone();
    config.blank_docs = true;
    let items = bytespec_codegen::generate(spec, &config);
    Ok(quote!(#(const _: &[u8] = ::core::include_bytes!(#paths);)* #items))
}
