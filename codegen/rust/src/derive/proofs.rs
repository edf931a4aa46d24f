//! One error for one mistake. A field's type may lack a trait, which dozens of lines rely on.

use std::collections::HashMap;

use bytespec_front::ir::Spec;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

use super::block::hidden;
use crate::binding::{Binding, Subject};
use crate::config::Config;
use crate::tokens::number;

/// Asks for the traits of each foreign type once, in constants, and lets all other code name the type through
/// those. If one fails, the type is an error to the compiler, which then says no more about it.
pub(super) fn prove(spec: &Spec, binding: &mut Binding) -> TokenStream {
    let (subject, mut known, mut constants) =
        (&binding.subject, HashMap::new(), TokenStream::new());
    for item in &spec.structs {
        let Some(foreign) = binding.foreign.get_mut(&item.name.text) else {
            continue;
        };
        let (ty, span, count) = (&foreign.ty, foreign.span, number(item.params.len()));
        if subject.varies(ty) || (!subject.variables.is_empty() && subject.recurs_in(ty)) {
            continue;
        }
        let index = known.len();
        let last = known.entry(format!("{ty} {count}")).or_insert_with(|| {
            let steps = [
                quote!(has_layout),
                quote!(can_be_read),
                quote!(takes),
                quote!(can_be_written),
            ];
            let (own, mut last) = (subject.outside(ty.clone()), None);
            for step in steps.iter().take(if binding.is_read_only { 3 } else { 4 }) {
                let name = format_ident!("__{}_{index}", step.to_string().to_uppercase());
                let asked = last.replace(name.clone()).map_or(
                    own.clone(),
                    |last| quote_spanned!(span=> rt::Proven<#own, { #last }>),
                );
                let count = (step.to_string() == "takes").then(|| quote!(, #count));
                constants.extend(
                    quote_spanned!(span=> const #name: bool = rt::#step::<#asked #count>();),
                );
            }
            last
        });
        foreign.ty = quote_spanned!(span=> rt::Proven<#ty, { #last }>);
    }
    constants
}

/// Traits for a type whose settings have a mistake, so that its uses are no further errors.
pub fn placeholder(subject: &Subject) -> TokenStream {
    let none = TokenStream::new();
    let (layout, encode) = (
        subject.header(quote!(rt::Layout), &none),
        subject.header(quote!(rt::Encode), &none),
    );
    let decode = subject.reading_header(quote!(rt::Decode<'__input>), &none);
    let items = quote! {
        #layout { type Params = (); type Order = rt::order::Free; const MIN_SIZE: u64 = 1; }
        #decode { fn decode<__E: rt::Endian>(_: &mut rt::Reader<'__input>, _: __E, _: ()) -> rt::Result<Self> { loop {} } }
        #encode { fn encode<__E: rt::Endian>(&self, _: &mut rt::Writer, _: __E, _: ()) -> rt::Result<()> { loop {} } }
    };
    hidden(&Config::default(), items)
}
