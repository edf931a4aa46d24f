//! Enums: a Rust enum if closed, a newtype with constants if open.

use bytespec_front::ir::{EnumId, Int};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::context::Context;
use crate::names::ident;
use crate::testing;
use crate::tokens::{allow_lints, docs, int_encoding, int_type, number};

pub(crate) fn items(cx: &Context<'_>, id: EnumId) -> TokenStream {
    let item = &cx.spec[id];
    let (name, text, raw, allow) = (
        ident(&item.name.text),
        &item.name.text,
        int_type(item.repr),
        allow_lints(),
    );
    let type_docs = docs(&item.name, &format!("The enum `{text}` of the spec."));
    let texts: Vec<&str> = item
        .variants
        .iter()
        .map(|variant| variant.name.text.as_str())
        .collect();
    let variants: Vec<Ident> = texts.iter().map(|text| ident(text)).collect();
    let values: Vec<TokenStream> = item
        .variants
        .iter()
        .map(|variant| number(variant.value))
        .collect();
    let variant_docs = item
        .variants
        .iter()
        .map(|variant| docs(&variant.name, &format!("The value {}.", variant.value)));
    let serde = cx.serde_derive(if item.is_open {
        quote!(transparent)
    } else {
        quote!()
    });
    let (declaration, to_raw) = if item.is_open {
        let scalar = newtype_scalar(&name, item.repr, item.is_byte_string);
        let declaration = quote! {
            #type_docs #allow
            #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
            #serde
            pub struct #name(
                /// The number, which need not have a name.
                pub #raw
            );

            #allow
            impl #name {
                #(#variant_docs pub const #variants: Self = Self(#values);)*
            }

            #allow
            impl rt::fmt::Debug for #name {
                fn fmt(&self, f: &mut rt::fmt::Formatter<'_>) -> rt::fmt::Result {
                    match self.0 {
                        #(#values => f.write_str(#texts),)*
                        other => f.debug_tuple(#text).field(&other).finish(),
                    }
                }
            }

            #scalar
        };
        (declaration, quote!(value.0))
    } else {
        let defaults = (0..variants.len()).map(|index| (index == 0).then(|| quote!(#[default])));
        let expected = format!("a value of `{text}`");
        let declaration = quote! {
            #type_docs #allow
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            #serde
            #[non_exhaustive]
            #[repr(#raw)]
            pub enum #name {
                #(#variant_docs #defaults #variants = #values,)*
            }

            #allow
            impl rt::Closed for #name {
                type Raw = #raw;
                const EXPECTED: &'static str = #expected;

                #[inline]
                fn from_raw(raw: #raw) -> rt::Option<Self> {
                    match raw {
                        #(#values => Some(#name::#variants),)*
                        _ => None,
                    }
                }
            }

            #allow
            impl rt::TryFrom<#raw> for #name {
                type Error = rt::Error;

                #[inline]
                fn try_from(raw: #raw) -> rt::Result<Self> {
                    rt::Closed::checked(raw)
                }
            }
        };
        (declaration, quote!(value as #raw))
    };
    let from_raw = if item.is_open {
        quote!(Ok(Self(raw)))
    } else {
        quote!(rt::Closed::checked(raw))
    };
    let numbered = numbered_impl(
        &name,
        item.repr,
        item.is_byte_string,
        &values,
        from_raw,
        quote!(#raw::from(*self)),
    );
    let describe = testing::describe_impl(
        cx,
        quote!(),
        quote!(#name),
        quote!(#raw::from(*self).describe()),
    );
    quote! {
        #declaration

        #allow
        impl rt::From<#name> for #raw {
            #[inline]
            fn from(value: #name) -> Self {
                #to_raw
            }
        }

        #numbered
        #describe
    }
}

/// The encoding of a newtype around an integer.
pub(crate) fn newtype_scalar(name: &Ident, repr: Int, is_big_endian: bool) -> TokenStream {
    let (inner, size, allow) = (int_encoding(repr), number(repr.bytes), allow_lints());
    let order = if is_big_endian {
        quote!(rt::ByteOrder::Big)
    } else {
        quote!(order)
    };
    quote! {
        #allow
        impl rt::Scalar for #name {
            type Value = Self;
            const SIZE: usize = #size;

            #[inline(always)]
            fn load(bytes: &[u8], order: rt::ByteOrder) -> Self {
                Self(<#inner as rt::Scalar>::load(bytes, #order))
            }

            #[inline(always)]
            fn store(value: Self, bytes: &mut [u8], order: rt::ByteOrder) -> rt::Result<()> {
                <#inner as rt::Scalar>::store(value.0, bytes, #order)
            }
        }
    }
}

/// What lets a derived type hold an enum or a `bits`, and use it in an expression.
pub(crate) fn numbered_impl(
    name: &Ident,
    repr: Int,
    is_big_endian: bool,
    named: &[TokenStream],
    from_raw: TokenStream,
    to_raw: TokenStream,
) -> TokenStream {
    let (encoding, raw, allow) = (int_encoding(repr), int_type(repr), allow_lints());
    let order = is_big_endian.then(|| {
        quote!(
            const ORDER: rt::Option<rt::ByteOrder> = Some(rt::ByteOrder::Big);
        )
    });
    let source = if is_big_endian || repr.bytes == 1 {
        quote!(Free)
    } else {
        quote!(Open)
    };
    let named = (!named.is_empty()).then(|| quote!(const NAMED: &'static [i128] = &[#(#named),*];));
    quote! {
        #allow
        impl rt::Numbered for #name {
            type Encoding = #encoding;
            #order
            #named

            #[inline]
            fn from_stored(raw: #raw) -> rt::Result<Self> {
                #from_raw
            }

            #[inline]
            fn to_stored(&self) -> #raw {
                #to_raw
            }
        }

        rt::numbered_layout!(#name, #source);
    }
}
