//! Editing a field in place.

use bytespec_front::program::{Access, Accessor, Form, Local, Op, View};
use proc_macro2::TokenStream;
use quote::quote;

use crate::scope::Scope;
use crate::tokens::number;

/// The editor's methods, if it has any.
pub(super) fn methods(scope: &Scope<'_>, view: &View) -> Option<TokenStream> {
    let (name, mut scope) = (scope.cx.path(&scope.item.name, "Editor"), scope.clone());
    scope.view = Some(quote!(self.0));
    let editable = view
        .accessors
        .iter()
        .filter(|accessor| accessor.is_editable);
    let methods: TokenStream = editable
        .filter_map(|accessor| method(&scope, accessor))
        .collect();
    let (parameters, arguments) = (
        scope.parameters_for(scope.generics()),
        scope.arguments_for(scope.generics()),
    );
    (!methods.is_empty()).then(|| {
        quote! {
            /// Each method gives a patch for its field, or an error if that cannot take the value here.
            impl #parameters #name #arguments { #methods }
        }
    })
}

fn method(scope: &Scope<'_>, accessor: &Accessor) -> Option<TokenStream> {
    let (cx, text) = (scope.cx, scope.text(accessor.var));
    let (name, value, part) = (
        cx.accessor_name(scope.id, accessor.var),
        scope.var(accessor.var),
        scope.temp("part"),
    );
    let bytes = match accessor.access {
        Access::InRun(first, offset, size) => {
            let (run, start, end) = (
                scope.local(Local::Bytes(first)),
                number(offset),
                number(offset + size),
            );
            quote!(&#run[#start..#end])
        }
        Access::Decoded => scope.local(Local::Bytes(accessor.member)),
        Access::Kept => quote!(self.0.#value),
        Access::Again(_) | Access::Followed(_) => return None,
    };
    let bytes = match scope.item[accessor.member].condition {
        Some(_) => quote!(rt::present(#bytes, #text).in_field(#text, self.0.origin.start())?),
        None => bytes,
    };
    let (signature, patch) = match accessor.op.content() {
        Op::Number(number) => {
            let (ty, encoding, order, raw) = (
                cx.scalar_type(number.value),
                cx.encoding(number),
                scope.order(number.order),
                cx.raw(number, quote!(#value)),
            );
            let room = scope.temp("bytes");
            let patch = match number.form {
                Form::Word {
                    is_signed: true, ..
                } => quote!(patch_with(#text, #part, |#room| #order.set_int(#room, #value))),
                Form::Word { .. } => {
                    quote!(patch_with(#text, #part, |#room| #order.set_uint(#room, #value)))
                }
                Form::Fixed(_) | Form::Code(_) | Form::Coded(_) => {
                    quote!(patch_scalar::<#encoding>(#text, #part, #raw, #order))
                }
            };
            (
                quote!((&self, #value: #ty) -> rt::Result<rt::Patch<'static>>),
                patch,
            )
        }
        _ => (
            quote!(<'v>(&self, #value: &'v [u8]) -> rt::Result<rt::Patch<'v>>),
            quote!(patch_bytes(#text, #part, #value)),
        ),
    };
    let (check, no_docs) = (
        accessor.check.iter().map(|check| scope.check(check)),
        cx.no_docs(),
    );
    Some(quote! {
        #no_docs
        pub fn #name #signature {
            let (origin, #part) = (self.0.origin, #bytes);
            #(#check.in_field(#text, origin.offset_of(#part))?;)*
            origin.#patch
        }
    })
}
