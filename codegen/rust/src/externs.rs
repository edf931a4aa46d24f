//! The Rust types of `extern` items.

use bytespec_front::ir::{ExternKind, NumberCode};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::context::Context;

impl Context<'_> {
    /// The type at a path of the spec, from inside the generated module.
    pub(crate) fn extern_path(&self, path: &str) -> TokenStream {
        if let Some(ty) = self.binding.and_then(|binding| binding.externs.get(path)) {
            return ty.clone();
        }
        let found = self.outer.externs.iter().find(|known| known.0 == path);
        found.map(|known| known.1.clone()).unwrap_or_default()
    }

    /// The type that is the `rt::codes::Code` of a row.
    pub(crate) fn code_type(&self, code: &NumberCode) -> TokenStream {
        if code.is_extern {
            let path = self.extern_path(code.runtime);
            return quote!(rt::custom::Custom::<#path>);
        }
        let name = format_ident!("{}", code.runtime);
        quote!(rt::codes::#name)
    }

    /// The value of that type.
    pub(crate) fn code_value(&self, code: &NumberCode) -> TokenStream {
        let (ty, constant) = (self.code_type(code), code.is_extern.then(|| quote!(::CODE)));
        quote!(#ty #constant)
    }

    /// The function that gives the executor the code of all `extern` items, if there are any.
    pub(crate) fn externs_function(&self) -> Option<TokenStream> {
        self.spec.externs.first()?;
        let additions = self.spec.externs.iter().map(|item| {
            let (method, path, name) = (
                format_ident!("with_{}", item.kind.word()),
                self.extern_path(item.path),
                &item.name.text,
            );
            quote!(.#method::<#path>(#name))
        });
        Some(quote! {
            /// The code of the spec's `extern` items, for the executor.
            pub fn externs() -> rt::custom::Externs { rt::custom::Externs::new() #(#additions)* }
        })
    }

    /// What `rt::describe!` takes for each local `extern type`.
    pub(crate) fn described_externs(&self) -> Vec<TokenStream> {
        let types = self
            .spec
            .externs
            .iter()
            .filter(|item| item.kind == ExternKind::Type && self.is_local(&item.name));
        let paths = std::collections::BTreeSet::from_iter(types.map(|item| item.path));
        paths
            .into_iter()
            .map(|path| self.extern_path(path))
            .map(|path| quote!(text #path))
            .collect()
    }
}
