//! Enums: a Rust enum if closed, a newtype with constants if open.

use bytespec_front::ir::{EnumId, Int, Name};
use proc_macro2::TokenStream;
use quote::quote;

use crate::context::Context;
use crate::tokens::{int_encoding, int_type, known_as, number};

/// What a newtype derives. Its `Debug` comes from the runtime's macro.
pub(crate) const NEWTYPE_TRAITS: &[&str] = &["Clone", "Copy", "Default", "PartialEq", "Eq", "Hash"];

pub(crate) fn items(cx: &Context<'_>, id: EnumId) -> TokenStream {
    let item = &cx.spec[id];
    let (name, raw, docs) = (
        cx.declared(&item.name),
        int_type(item.repr),
        cx.docs(&item.name),
    );
    let (variants, head) = (
        cx.variant_names(id),
        macro_head(
            cx,
            &item.name,
            item.repr,
            item.stored.is_some(),
            item.is_byte_string,
        ),
    );
    let values: Vec<TokenStream> = item
        .variants
        .iter()
        .map(|variant| number(variant.value))
        .collect();
    let variant_docs = item.variants.iter().map(|variant| cx.docs(&variant.name));
    let (kind, size) = (
        if item.is_open {
            quote!(open)
        } else {
            quote!(closed)
        },
        number(item.repr.bytes),
    );
    let bytes = (cx.config.constructors && item.is_byte_string)
        .then(|| quote!(rt::byte_string! { #kind #name, #size }));
    if item.is_open {
        let serde = cx.serde_derive(quote!(transparent));
        let known = variants
            .iter()
            .zip(&item.variants)
            .map(|(ident, variant)| known_as(ident, &variant.name.text));
        let derives = cx.derives(NEWTYPE_TRAITS);
        return quote! {
            #docs
            #derives
            #serde
            pub struct #name(pub #raw);

            impl #name { #(#variant_docs pub const #variants: Self = Self(#values);)* }

            rt::open_enum! { #head, [#(#known = #values),*] }
            #bytes
        };
    }
    let (serde, defaults) = (
        cx.serde_derive(quote!()),
        (0..variants.len()).map(|index| (index == 0).then(|| quote!(#[default]))),
    );
    let derives = cx.derives(&[
        "Clone",
        "Copy",
        "Debug",
        "Default",
        "PartialEq",
        "Eq",
        "Hash",
    ]);
    quote! {
        #docs
        #derives
        #serde
        #[non_exhaustive]
        #[repr(#raw)]
        pub enum #name { #(#variant_docs #defaults #variants = #values,)* }

        rt::closed_enum! { #head, [#(#variants = #values),*] }
        #bytes
    }
}

/// What the runtime's macros for a type that is stored as an integer take first.
pub(crate) fn macro_head(
    cx: &Context<'_>,
    name: &Name,
    repr: Int,
    is_coded: bool,
    is_byte_string: bool,
) -> TokenStream {
    let (name, raw, encoding) = (
        known_as(&cx.declared(name), &name.text),
        int_type(repr),
        int_encoding(repr),
    );
    let order = match repr.bytes {
        _ if is_byte_string => quote!(Big),
        _ if is_coded => quote!(Coded),
        1 => quote!(Free),
        _ => quote!(Open),
    };
    quote!(#name, #raw, #encoding, #order)
}
