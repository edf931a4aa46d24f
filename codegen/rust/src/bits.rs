//! `bits` types: a newtype with a mask, a getter and a setter for each run.

use bytespec_front::ir::{BitRun, Bits, BitsId, Scalar};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::context::{Context, run_names};
use crate::enums::{NEWTYPE_TRAITS, macro_head};
use crate::names::Namespace;
use crate::tokens::{hex, int_type, known_as, number};

pub(crate) fn items(cx: &Context<'_>, id: BitsId) -> TokenStream {
    let item = &cx.spec[id];
    let (name, raw, docs) = (
        cx.declared(&item.name),
        int_type(item.repr),
        cx.docs(&item.name),
    );
    let (getters, mut names) = run_names(item);
    let (masks, methods): (TokenStream, TokenStream) = item
        .runs
        .iter()
        .zip(&getters)
        .map(|(run, getter)| run_items(cx, item, run, getter, &mut names))
        .unzip();
    let (serde, head, runs) = (
        cx.serde_derive(quote!(transparent)),
        macro_head(cx, &item.name, item.repr, item.stored.is_some(), false),
        known_runs(item),
    );
    let derives = cx.derives(NEWTYPE_TRAITS);
    quote! {
        #docs
        #derives
        #serde
        pub struct #name(pub #raw);

        /// Each run has its mask, its value, and `with_` to change it, which fails if a number does not fit.
        impl #name { #masks #methods }

        rt::bit_set! { #head, #runs }
    }
}

/// The list of runs that the runtime's macros take.
pub(crate) fn known_runs(item: &Bits) -> TokenStream {
    let runs = run_names(item)
        .0
        .into_iter()
        .zip(&item.runs)
        .map(|(getter, run)| known_as(&getter, &run.name.text));
    quote!([#(#runs),*])
}

/// A run's mask, and its methods.
fn run_items(
    cx: &Context<'_>,
    item: &Bits,
    run: &BitRun,
    getter: &Ident,
    names: &mut Namespace,
) -> (TokenStream, TokenStream) {
    let (text, raw, docs, no_docs) = (
        &run.name.text,
        int_type(item.repr),
        cx.docs(&run.name),
        cx.no_docs(),
    );
    let (constant, setter) = (
        names.claim(&text.to_uppercase()),
        names.claim(&format!("with_{text}")),
    );
    let (mask, shift) = (hex(run.mask()), number(run.shift));
    let (own, others) = (
        quote!(Self::#constant.0),
        quote!(self.0 & !Self::#constant.0),
    );
    let methods = match run
        .of_enum
        .map(|id| cx.spec[id].repr.holder())
        .or(run.holder())
    {
        None => quote! {
            #docs
            #[inline]
            pub const fn #getter(self) -> bool { self.0 & #own != 0 }

            #no_docs
            #[inline]
            #[must_use]
            pub const fn #setter(self, value: bool) -> Self { Self((#others) | ((value as #raw) << #shift)) }
        },
        Some(repr) => {
            let (ty, spare) = (
                int_type(repr),
                number(8 * u32::from(repr.bytes) - run.width),
            );
            let (min, max) = (number(run.bounds().min), number(run.bounds().max));
            let value = quote!(((self.0 & #own) >> #shift) as #ty);
            let value = if run.is_signed {
                quote!(((#value) << #spare) >> #spare)
            } else {
                value
            };
            let (shown, value, given, constness) = match run.of_enum {
                Some(id) => (
                    cx.scalar_type(Scalar::Enum(id)),
                    cx.enum_of(id, &value),
                    quote!(#ty::from(value)),
                    cx.spec[id].is_open.then(|| quote!(const)),
                ),
                None => (quote!(#ty), value, quote!(value), Some(quote!(const))),
            };
            quote! {
                #docs
                #[inline]
                pub #constness fn #getter(self) -> #shown { #value }

                #no_docs
                #[inline]
                pub fn #setter(self, value: #shown) -> rt::Result<Self> {
                    let value = rt::fit::<#ty>(#given.into(), #min, #max).in_field(#text, 0)?;
                    Ok(Self((#others) | (((value as #raw) << #shift) & #own)))
                }
            }
        }
    };
    (
        quote!(#no_docs pub const #constant: Self = Self(#mask);),
        methods,
    )
}
