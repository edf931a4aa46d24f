//! The struct that holds the parameters of a user's type.

use proc_macro2::TokenStream;
use quote::quote;

use super::derived::Derived;
use crate::binding::Opaque;
use crate::binding::Param;
use crate::params::arguments_impl;
use crate::tokens::doc_lines;

/// The declaration, which stands beside the type, and its traits. Both are empty if it has no parameters.
pub(super) fn items(derived: &Derived<'_>) -> (TokenStream, TokenStream) {
    let Derived {
        binding,
        subject,
        root,
        ..
    } = derived;
    if binding.params.is_empty() {
        return Default::default();
    }
    // The declaration stands where `rt` has no meaning.
    let runtime = &derived.cx.config.crate_path;
    let mut native = (root.item.params.iter()).map(|&var| match root.item[var].ty.is_sequence() {
        true => quote!(#runtime::__v2::Lent),
        false => root.plain_type(var),
    });
    let type_of = |param: &Param| param.foreign.clone().or_else(|| native.next());
    let types: Vec<TokenStream> = binding.params.iter().filter_map(type_of).collect();
    let names: Vec<_> = binding.params.iter().map(|param| &param.name).collect();
    let field_docs = names
        .iter()
        .map(|name| doc_lines(&format!("The parameter `{name}`.")));
    let docs = doc_lines(&format!("The parameters of [`{}`].", subject.name));
    let (name, visibility) = (derived.params_type(), &subject.visibility);
    let declaration = quote! {
        #docs
        #[allow(dead_code, clippy::all, clippy::pedantic)]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug, ::core::cmp::PartialEq)]
        #visibility struct #name { #(#field_docs #visibility #names: #types,)* }
    };
    let arguments = arguments_impl(&name, &names);
    let is_native = binding.params.iter().all(|param| param.foreign.is_none());
    let varies = is_native
        && derived.has_stride()
        && root.item.layout.fixed.is_none()
        && !binding
            .calls
            .iter()
            .map(Opaque::tokens)
            .any(|value| subject.varies(value) || subject.recurs_in(value));
    let (stride, params) = (
        root.stride_method().filter(|_| varies),
        root.params_impl(&name, varies),
    );
    let impls = quote! {
        impl #name {
            /// The parameters, in the order of their declaration.
            #[inline]
            #visibility const fn new(#(#names: #types),*) -> Self {
                Self { #(#names),* }
            }

            #stride
        }

        #params

        #arguments

        rt::if_std! {
            impl rt::testing::Describe for #name {
                #[inline]
                fn describe(&self) -> rt::testing::Tree {
                    rt::testing::Describe::describe(&rt::Arguments::to_numbers(self))
                }
            }
        }
    };
    (declaration, impls)
}
