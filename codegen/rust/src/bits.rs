//! `bits` types: a newtype with a mask, a getter and a setter for each run.

use bytespec_front::ir::{BitRun, Bits, BitsId, Int, Interval};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::context::Context;
use crate::enums::{newtype_scalar, numbered_impl};
use crate::names::{Namespace, ident};
use crate::testing;
use crate::tokens::{allow_lints, doc_lines, docs, holder, int_type, number};

/// The Rust integer of a run, unless it is a `bool`.
pub(crate) fn run_repr(run: &BitRun) -> Option<Int> {
    let bytes = u8::try_from(run.width.div_ceil(8)).unwrap_or(8);
    (run.width > 1 || run.is_signed).then_some(holder(Int {
        bytes,
        is_signed: run.is_signed,
    }))
}

pub(crate) fn run_bounds(run: &BitRun) -> Interval {
    let count = 1_i128 << run.width;
    if run.is_signed {
        Interval::new(-count / 2, count / 2 - 1)
    } else {
        Interval::new(0, count - 1)
    }
}

/// The bits of a run, in their place.
pub(crate) fn mask(run: &BitRun) -> TokenStream {
    let mask = (u128::MAX >> (128 - run.width)) << run.shift;
    format!("{mask:#x}").parse().unwrap_or_default()
}

fn method_names(item: &Bits) -> (Namespace, Vec<Ident>) {
    let mut names = Namespace::reserving(&["clone", "default"]);
    let getters = names.claim_all(item.runs.iter().map(|run| run.name.text.as_str()));
    (names, getters)
}

pub(crate) fn getters(item: &Bits) -> Vec<Ident> {
    method_names(item).1
}

pub(crate) fn items(cx: &Context<'_>, id: BitsId) -> TokenStream {
    let item = &cx.spec[id];
    let (name, text, raw, allow) = (
        ident(&item.name.text),
        &item.name.text,
        int_type(item.repr),
        allow_lints(),
    );
    let type_docs = docs(
        &item.name,
        &format!("The `bits` type `{text}` of the spec."),
    );
    let (mut names, getters) = method_names(item);
    let methods = item
        .runs
        .iter()
        .zip(&getters)
        .map(|(run, getter)| run_items(item, run, getter, &mut names));
    let methods: Vec<TokenStream> = methods.collect();
    let texts: Vec<&str> = item.runs.iter().map(|run| run.name.text.as_str()).collect();
    let serde = cx.serde_derive(quote!(transparent));
    let scalar = newtype_scalar(&name, item.repr, false);
    let numbered = cx.binding.is_none().then(|| {
        numbered_impl(
            &name,
            item.repr,
            false,
            &[],
            quote!(Ok(Self(raw))),
            quote!(self.0),
        )
    });
    let describe = testing::describe_impl(
        cx,
        quote!(),
        quote!(#name),
        quote!(rt::testing::Tree::record(#text, [#((#texts, self.#getters().describe()),)* ("$bits", self.0.describe())])),
    );
    quote! {
        #type_docs #allow
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
        #serde
        pub struct #name(
            /// All of the bits, the unnamed ones too.
            pub #raw
        );

        #allow
        impl #name {
            #(#methods)*
        }

        #allow
        impl rt::fmt::Debug for #name {
            fn fmt(&self, f: &mut rt::fmt::Formatter<'_>) -> rt::fmt::Result {
                f.debug_struct(#text) #(.field(#texts, &self.#getters()))* .field("bits", &self.0).finish()
            }
        }

        #scalar
        #numbered
        #describe
    }
}

fn run_items(item: &Bits, run: &BitRun, getter: &Ident, names: &mut Namespace) -> TokenStream {
    let (text, raw) = (&run.name.text, int_type(item.repr));
    let (constant, setter) = (
        names.claim(&text.to_uppercase()),
        names.claim(&format!("with_{text}")),
    );
    let (mask, shift) = (mask(run), number(run.shift));
    let getter_docs = docs(&run.name, &format!("The value of `{text}`."));
    let mask_docs = doc_lines(&format!("Only the bits of `{text}`."));
    let others = quote!(self.0 & !Self::#constant.0);
    let Some(repr) = run_repr(run) else {
        let setter_docs = doc_lines(&format!("The same bits, with `{text}` changed."));
        return quote! {
            #mask_docs pub const #constant: Self = Self(#mask);

            #getter_docs #[inline]
            pub const fn #getter(self) -> bool {
                self.0 & Self::#constant.0 != 0
            }

            #setter_docs #[inline] #[must_use]
            pub const fn #setter(self, value: bool) -> Self {
                Self((#others) | ((value as #raw) << #shift))
            }
        };
    };
    let (ty, bounds) = (int_type(repr), run_bounds(run));
    let (min, max, spare) = (
        number(bounds.min),
        number(bounds.max),
        number(8 * u32::from(repr.bytes) - run.width),
    );
    let mut value = quote!(((self.0 & Self::#constant.0) >> #shift) as #ty);
    if run.is_signed {
        value = quote!(((#value) << #spare) >> #spare);
    }
    let setter_docs = doc_lines(&format!(
        "The same bits, with `{text}` changed, or an error if `value` does not fit."
    ));
    quote! {
        #mask_docs pub const #constant: Self = Self(#mask);

        #getter_docs #[inline]
        pub const fn #getter(self) -> #ty {
            #value
        }

        #setter_docs #[inline]
        pub fn #setter(self, value: #ty) -> rt::Result<Self> {
            let value = rt::fit::<#ty>(value.into(), #min, #max).in_field(#text, 0)?;
            Ok(Self((#others) | (((value as #raw) << #shift) & Self::#constant.0)))
        }
    }
}
