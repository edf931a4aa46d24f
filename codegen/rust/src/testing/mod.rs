//! Generated tests, and the traits that they need.

mod cases;
mod describe;
mod hints;
mod random;

use bytespec_front::ir::{Struct, ValueType};
use proc_macro2::TokenStream;
use quote::quote;

pub(crate) use describe::describe_impl;
pub(crate) use hints::Hints;

use crate::context::Context;
use crate::names::{Namespace, snake};
use crate::scope::Scope;
use crate::tokens::allow_lints;

/// The attributes of an item that is there for tests, and outside them only if it was asked for.
fn attributes(cx: &Context<'_>) -> Option<TokenStream> {
    let (allow, gate) = (
        allow_lints(),
        (!cx.config.random).then(|| quote!(#[cfg(test)])),
    );
    ((cx.config.random || cx.config.tests) && !cx.config.views_only).then(|| quote!(#gate #allow))
}

/// A struct that points into another's pool can only be written as a part of that one.
fn stands_alone(item: &Struct) -> bool {
    item.params
        .iter()
        .all(|&param| item[param].ty != ValueType::Pool)
}

pub(crate) fn impls(scope: &Scope<'_>) -> Option<TokenStream> {
    let attributes = attributes(scope.cx)?;
    let (random, describe) = (
        random::random_impl(scope, &attributes),
        describe::struct_impls(scope, &attributes),
    );
    Some(quote!(#random #describe))
}

/// A test for each struct, with `setup` on its `Laws`. `setup` is given the struct's name.
pub(crate) fn tests(cx: &Context<'_>, setup: &dyn Fn(&str) -> TokenStream) -> TokenStream {
    let (runtime, mut names) = (&cx.config.crate_path, Namespace::default());
    let tests = cx
        .local_structs()
        .filter(|&id| stands_alone(&cx.spec[id]))
        .map(|id| {
            let text = &cx.spec[id].name.text;
            let (name, ty) = (
                names.claim(&format!("{}_round_trips", snake(text).trim_matches('_'))),
                cx.path(&cx.spec[id].name, ""),
            );
            let (cases, setup) = (cases::cases(cx, id), setup(text));
            let covering = (!cases.is_empty()).then(|| quote!(.covering(&[#(#cases),*])));
            quote! {
                #[test]
                fn #name() {
                    #runtime::testing::Laws::<#ty>::new() #covering #setup.check();
                }
            }
        });
    tests.collect()
}
