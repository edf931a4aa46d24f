//! The macros' options.

use bytespec_codegen::Config;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Ident, LitStr, Path, Token};

const KNOWN: &str =
    "`tests`, `random`, `serde`, `views_only`, `crate = path` or `use \"file\" = path`";

/// The options that follow a macro's first argument.
pub(crate) fn after_comma(input: ParseStream<'_>) -> syn::Result<Config> {
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    list(input)
}

/// The options in `#![bytespec(...)]`, or `None` if something else comes first.
pub(crate) fn attribute(input: ParseStream<'_>) -> Option<syn::Result<Config>> {
    let read = || {
        let (brackets, parentheses);
        input.parse::<Token![#]>()?;
        input.parse::<Token![!]>()?;
        syn::bracketed!(brackets in input);
        if brackets.parse::<Ident>()? != "bytespec" {
            return Err(brackets.error("another attribute"));
        }
        syn::parenthesized!(parentheses in brackets);
        parentheses.parse::<proc_macro2::TokenStream>()
    };
    read()
        .ok()
        .map(|tokens| syn::parse::Parser::parse2(list, tokens))
}

fn list(input: ParseStream<'_>) -> syn::Result<Config> {
    let mut config = Config::default();
    while !input.is_empty() {
        let name = Ident::parse_any(input)?;
        match name.to_string().as_str() {
            "tests" => config.tests = true,
            "random" => config.random = true,
            "serde" if input.peek(Token![=]) => config.serde = Some(assigned_path(input)?),
            "serde" => config.serde = Some(quote::quote_spanned!(name.span()=> ::serde)),
            "views_only" => config.views_only = true,
            "crate" => config.crate_path = assigned_path(input)?,
            "use" => {
                let file: LitStr = input.parse()?;
                config.modules.push((file.value(), assigned_path(input)?));
            }
            _ => {
                return Err(syn::Error::new(
                    name.span(),
                    format!("unknown option `{name}`; expected {KNOWN}"),
                ));
            }
        }
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(config)
}

fn assigned_path(input: ParseStream<'_>) -> syn::Result<proc_macro2::TokenStream> {
    input.parse::<Token![=]>()?;
    Ok(Path::parse_mod_style(input)?.into_token_stream())
}
