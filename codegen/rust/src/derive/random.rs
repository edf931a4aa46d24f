//! Random values of a user's type, and its round-trip tests.

use bytespec_front::ir::Role;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::derived::Derived;
use crate::Config;
use crate::binding::{Binding, Param, Shape};
use crate::names::snake;
use crate::scope::{Mode, Scope};
use crate::tokens::number;

/// `Random`, which tests always have, so that testing one type asks nothing of the types in it.
pub(super) fn impls(derived: &Derived<'_>, is_wanted: bool) -> Option<TokenStream> {
    let Derived {
        binding, subject, ..
    } = derived;
    if binding.is_read_only {
        return None;
    }
    let borrows = !subject.lifetimes.is_empty();
    let last = derived.records.len().saturating_sub(1);
    let arms = derived.records.iter().enumerate().map(|(index, scope)| {
        let pattern = if index == last {
            quote!(_)
        } else {
            number(index)
        };
        let body = draw(&scope.in_mode(Mode::Draw), borrows);
        quote!(#pattern => { #body })
    });
    let count = number(derived.records.len());
    let attempt = match &binding.generator {
        Some(generator) => quote!(#generator(rng, params)),
        None if derived.root.loan_params().is_some() => quote!(Err(rt::Lent::missing())),
        None => quote!(match rng.below(#count) { #(#arms)* }),
    };

    let root = derived.root.in_mode(Mode::Draw);
    let mut native = root.draw_params().into_iter();
    let draw_param = |param: &Param| match &param.foreign {
        Some(ty) => Some(quote!(rng.parameter::<#ty>())),
        None => native.next(),
    };
    let (args, params) = (
        binding.params.iter().filter_map(draw_param),
        derived.params_type(),
    );
    let random_params = (!binding.params.is_empty()).then(|| quote!(#params::new(#(#args),*)));

    let decode = if borrows {
        quote!(rt::Decode<'static>)
    } else {
        quote!(for<'__any> rt::Decode<'__any>)
    };
    let bounds = derived.bounds(quote!(rt::testing::Random + rt::Encode + #decode));
    let header = subject.header(quote!(rt::testing::Random), &bounds);
    let gate = (!is_wanted).then(|| quote!(#[cfg(test)]));
    Some(quote! {
        #gate
        rt::if_std! {
            use rt::testing::derived::{ByNothing as _, ByRandom as _, ByReading as _};

            #header {
                fn generate(rng: &mut rt::testing::Rng, params: #params) -> rt::Result<Self> {
                    rng.valid(params, |rng| #attempt)
                }

                fn random_params(rng: &mut rt::testing::Rng) -> #params { #random_params }
            }
        }
    })
}

/// One attempt at a struct or a variant. What only the writer can know, such as a size that the value
/// keeps, is taken from a draft of its bytes.
fn draw(scope: &Scope<'_>, borrows: bool) -> TokenStream {
    let is_drafted = |role: &Role| matches!(role, Role::Measured(_) | Role::Computed(_));
    let drafted = scope.bound_fields().filter(|(_, slot)| {
        scope
            .item
            .field_of(slot.var)
            .is_some_and(|field| is_drafted(&field.role))
    });
    let members: Vec<&TokenStream> = drafted.map(|(bound, _)| &bound.member).collect();
    if members.is_empty() {
        return scope.owned_body();
    }
    let (literal, body) = (
        scope.owned_literal(),
        scope.cx.program.draw(scope.id, &scope.record_locals()),
    );
    let [value, bytes, draft, own, right] =
        ["value", "bytes", "draft", "own", "right"].map(|name| scope.temp(name));
    let path = scope.record().and_then(|record| record.path.as_ref());
    let input = if borrows {
        quote!(rt::testing::derived::leak(#bytes))
    } else {
        quote!(&#bytes)
    };
    scope.body(&body, quote! {
        let mut #value = #literal;
        let #bytes = rng.draft(&#value, params)?;
        let mut #draft = rt::testing::Rng::redraft::<Self>(#input, params)?;
        #(if let (#path { #members: #own, .. }, #path { #members: #right, .. }) = (&mut #value, &mut #draft) {
            rt::swap(#own, #right);
        })*
        Ok(#value)
    })
}

pub(super) fn tests(binding: &Binding, config: &Config) -> Option<TokenStream> {
    let variants: Vec<String> = match &binding.shape {
        _ if binding.tested.is_empty() => return None,
        Shape::Struct => Vec::new(),
        Shape::Choice(variants) => variants
            .iter()
            .map(|variant| variant.name.clone())
            .collect(),
        Shape::Numbered { named, .. } => named.iter().map(|(name, _)| name.to_string()).collect(),
    };
    let cases: Vec<String> = variants
        .iter()
        .map(|name| format!(".variant = {name}"))
        .collect();
    let cases = quote!(&[#(#cases),*]);
    let (subject, runtime) = (&binding.subject, &config.crate_path);
    let name = format_ident!(
        "{}_round_trips",
        snake(&subject.name.to_string().replace("r#", ""))
    );
    let (types, borrows) = (&binding.tested, !subject.lifetimes.is_empty());
    Some(quote! {
        #[cfg(test)]
        #[::core::prelude::v1::test]
        #[allow(nonstandard_style)]
        fn #name() {
            #(#runtime::testing::Laws::<#runtime::testing::derived::Printed<#types, #borrows>>::new().covering(#cases).check();)*
        }
    })
}
