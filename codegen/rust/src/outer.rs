//! The user's paths, as the generated module reaches them.
//!
//! That module sees none of the user's items, so none can clash with its names. A path that may start
//! with one of them goes through a small module that does see them.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

use crate::config::Config;
use crate::names::Namespace;

pub(crate) struct Outer {
    pub(crate) runtime: TokenStream,
    pub(crate) serde: Option<TokenStream>,
    /// For a file that the spec uses, the module that has its types.
    pub(crate) modules: Vec<(String, TokenStream)>,
    pub(crate) derives: Vec<TokenStream>,
    /// The Rust type of each `extern` item, by the path that the spec gives.
    pub(crate) externs: Vec<(&'static str, TokenStream)>,
    /// The module that the paths go through, if any does.
    pub(crate) bridge: Option<TokenStream>,
}

impl Outer {
    pub(crate) fn new(
        config: &Config,
        externs: &[bytespec_front::ir::Extern],
        bridge: Ident,
    ) -> Self {
        let (mut names, mut imports) = (Namespace::reserving(&[]), Vec::new());
        let mut reach = |path: &TokenStream, name: &str| {
            let mut tokens = path.clone().into_iter();
            let relative = match tokens.next() {
                Some(TokenTree::Ident(first)) if first == "self" => {
                    quote!(super::super #(#tokens)*)
                }
                Some(TokenTree::Ident(first)) if first == "super" => quote!(super::super::#path),
                Some(TokenTree::Ident(first)) if first != "crate" && first != "$crate" => {
                    path.clone()
                }
                _ => return path.clone(),
            };
            let name = names.claim(&format!("{name}_path"));
            imports.push(quote!(pub(super) use #relative as #name;));
            quote!(#bridge::#name)
        };
        let stem = |file: &str| {
            let file = file
                .rsplit('/')
                .next()
                .unwrap_or(file)
                .trim_end_matches(".bspec");
            file.trim_start_matches(|first: char| !first.is_ascii_alphabetic())
                .replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
        };
        Self {
            runtime: reach(&config.crate_path, "runtime"),
            serde: config.serde.as_ref().map(|path| reach(path, "serde")),
            modules: config
                .modules
                .iter()
                .map(|(file, path)| (file.clone(), reach(path, &stem(file))))
                .collect(),
            derives: config
                .derives
                .iter()
                .map(|path| match path.to_string().as_str() {
                    "Copy" | "Eq" | "Hash" | "Ord" | "PartialOrd" => path.clone(),
                    _ => reach(path, "derive"),
                })
                .collect(),
            externs: externs
                .iter()
                .map(|item| {
                    // The bridge cannot pass on a name that it has from its `*`.
                    let start = if item.path.contains("::") {
                        ""
                    } else {
                        "self::"
                    };
                    let path = format!("{start}{}", item.path).parse().unwrap_or_default();
                    (item.path, reach(&path, &item.name.text))
                })
                .collect(),
            bridge: (!imports.is_empty())
                .then(|| quote!(mod #bridge { use super::super::*; #(#imports)* })),
        }
    }
}
