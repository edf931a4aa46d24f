//! Generated tests, and the traits that they need.

mod cases;
mod describe;

use bytespec_front::Promises;
use proc_macro2::TokenStream;
use quote::quote;

use crate::context::Context;
use crate::names::{Namespace, ident, snake};
use crate::scope::{Mode, Scope};

/// What stands on an item that is there for tests, and outside them only if it was asked for.
fn gate(cx: &Context<'_>) -> Option<TokenStream> {
    let gate = (!cx.config.random).then(|| quote!(#[cfg(test)]));
    ((cx.config.random || cx.config.tests) && !cx.config.views_only).then(|| quote!(#gate))
}

fn promises<'c>(cx: &'c Context<'_>) -> &'c Promises {
    cx.promises.get_or_init(|| Promises::new(cx.spec))
}

/// The traits of the spec's enums and `bits`.
pub(crate) fn number_impls(cx: &Context<'_>) -> Option<TokenStream> {
    let (gate, described) = (gate(cx)?, describe::numbers(cx));
    Some(quote!(#(#gate rt::describe! { #described })*))
}

/// The traits of a struct.
pub(crate) fn impls(scope: &Scope<'_>) -> Option<TokenStream> {
    let (gate, scope) = (gate(scope.cx)?, scope.in_mode(Mode::Draw));
    let (name, params, body) = (
        scope.cx.declared(&scope.item.name),
        scope.cx.params_type(scope.id),
        scope.owned_body(),
    );
    let body = if cases::stands_alone(scope.item) {
        quote!(rng.valid(params, |rng| { #body }))
    } else {
        quote!(rng.retry(|rng| { #body }))
    };
    let (args, described) = (
        scope.draw_params(),
        describe::of_struct(&scope, promises(scope.cx)),
    );
    let (lending, body) = match scope.loan_params() {
        Some(loans) => (
            quote! { #gate impl #name { #[doc(hidden)] pub fn __generate(rng: &mut rt::testing::Rng, params: #params #loans) -> rt::Result<Self> { #body } } },
            quote!(Err(rt::Lent::missing())),
        ),
        None => (quote!(), body),
    };
    let random_params = (!args.is_empty()).then(|| quote!(#params::new(#(#args),*)));
    Some(quote! {
        #lending

        #gate
        impl rt::testing::Random for #name {
            fn generate(rng: &mut rt::testing::Rng, params: #params) -> rt::Result<Self> { #body }

            fn random_params(rng: &mut rt::testing::Rng) -> #params { #random_params }
        }

        #(#gate rt::describe! { #described })*
    })
}

/// A test for each struct, with `setup` on its `Laws`. `setup` is given the struct's name.
pub(crate) fn tests(cx: &Context<'_>, setup: &dyn Fn(&str) -> TokenStream) -> TokenStream {
    let (runtime, mut names) = (&cx.config.crate_path, Namespace::default());
    let tests = cx
        .local_structs()
        .filter(|&id| cases::may_stand_alone(&cx.spec[id]))
        .map(|id| {
            let text = &cx.spec[id].name.text;
            let (name, ty) = (
                names.claim(&format!("{}_round_trips", snake(text).trim_matches('_'))),
                ident(text),
            );
            let (cases, setup) = (cases::cases(cx, id), setup(text));
            let is_sure = cases::stands_alone(&cx.spec[id]);
            let covering = (is_sure && !cases.is_empty()).then(|| quote!(.covering(&[#(#cases),*])));
            let writable = promises(cx)
                .is_writable(id)
                .then(|| quote!(.always_writable()));
            // Nothing makes up bytes that agree with a pinned field, so such values may be rare.
            let rare = (!is_sure || cx.spec.structs.iter().any(|item| item.relies_on_pins())).then(|| quote!(.even_if_unsatisfiable()));
            quote! {
                #[test]
                fn #name() { #runtime::testing::Laws::<#ty>::new() #rare #covering #writable #setup.check(); }
            }
        });
    tests.collect()
}
