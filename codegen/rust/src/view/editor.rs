//! Editing a field in place.

use bytespec_front::ir::{self, Field, MemberId, Role, Type};
use proc_macro2::TokenStream;
use quote::quote;

use super::Storage;
use crate::scope::{Mode, Scope};
use crate::tokens::{allow_lints, doc_lines, int_type, number};

pub(super) fn items(scope: &Scope<'_>) -> TokenStream {
    let Scope { cx, item, .. } = *scope;
    let (name, view, allow) = (
        cx.path(&item.name, "Editor"),
        cx.path(&item.name, "View"),
        allow_lints(),
    );
    let (generics, arguments) = scope.view_generics();
    let docs = doc_lines(&format!(
        "The fields of `{}` that can be edited in place.",
        item.name.text
    ));
    let scope = scope.in_mode(Mode::Access);
    let methods: Vec<TokenStream> = scope
        .named_fields()
        .filter_map(|(member, field)| method(&scope, member, field))
        .collect();
    let methods = (!methods.is_empty())
        .then(|| quote!(#allow impl #generics #name #arguments { #(#methods)* }));
    quote! {
        #docs #allow
        #[derive(Clone, Copy, Debug)]
        pub struct #name #generics(#view #arguments);

        #methods
    }
}

/// Whether nothing but its own bytes changes with the field.
fn is_editable(scope: &Scope<'_>, member: MemberId, field: &Field) -> bool {
    let is_self_contained = field.check.as_ref().is_none_or(|check| {
        check.test.vars() == [field.var]
            && !crate::tokens::can_fail(&scope.check(check))
            && super::marks_in([&check.test].into_iter()).is_empty()
    });
    matches!(field.role, Role::Stored)
        && is_self_contained
        && !(field.selects_order
            || scope.is_referenced(field.var)
            || scope.item[field.var].is_inspected)
        && !scope.is_summed(member)
}

fn method(scope: &Scope<'_>, member: MemberId, field: &Field) -> Option<TokenStream> {
    if !is_editable(scope, member, field) {
        return None;
    }
    let (name, text) = (
        scope.cx.accessor_name(scope.id, field.var),
        scope.member_name(member),
    );
    let (value, part, order) = (
        scope.local(field.var),
        scope.temp("part"),
        scope.order(field.order),
    );
    let is_conditional = scope.item[member].condition.is_some();
    let present = |bytes: TokenStream| quote!(rt::present(#bytes, #text).in_field(#text, self.0.origin.start())?);
    let bytes = match scope.storage(member, field) {
        Storage::Run(run, slot) => {
            let (run, start, end) = (
                scope.run_name(run),
                number(slot.offset),
                number(slot.offset + slot.size),
            );
            quote!(&self.0.#run[#start..#end])
        }
        Storage::Bytes => {
            let bytes = scope.temp_of(member, "bytes");
            if is_conditional {
                present(quote!(Some(self.0.#bytes).filter(|bytes| !bytes.is_empty())))
            } else {
                quote!(self.0.#bytes)
            }
        }
        Storage::Value if is_conditional => present(quote!(self.0.#value)),
        Storage::Value => quote!(self.0.#value),
        Storage::Lazy | Storage::Pointer => return None,
    };
    let (generics, ty, lifetime, patch) = match (&field.ty, field.ty.content()) {
        (
            Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }),
            _,
        ) => {
            let (order, encoding) = (
                scope.scalar_order(*scalar, field.order),
                scope.cx.encoding(*scalar),
            );
            let raw = scope
                .cx
                .scalar_repr(*scalar)
                .filter(|_| scope.cx.spec.scalar_needs_check(*scalar))
                .map(int_type);
            let raw = raw.map_or(quote!(#value), |raw| quote!(#raw::from(#value)));
            let patch = quote!(patch_scalar::<#encoding>(#text, #part, #raw, #order));
            (
                quote!(),
                scope.cx.scalar_type(*scalar),
                quote!('static),
                patch,
            )
        }
        (
            Type::Number(ir::Number {
                encoding: ir::NumberEncoding::Width(_),
                value: ir::Scalar::Int(ir::Int { is_signed, .. }),
            }),
            _,
        ) => {
            let (ty, set, bytes) = if *is_signed {
                (quote!(i64), quote!(set_int), scope.temp("bytes"))
            } else {
                (quote!(u64), quote!(set_uint), scope.temp("bytes"))
            };
            (
                quote!(),
                ty,
                quote!('static),
                quote!(patch_with(#text, #part, |#bytes| #order.#set(#bytes, #value))),
            )
        }
        (_, Type::Bytes { .. }) => (
            quote!(<'v>),
            quote!(&'v [u8]),
            quote!('v),
            quote!(patch_bytes(#text, #part, #value)),
        ),
        _ => return None,
    };
    let check = field.check.as_ref().map(|check| scope.check(check));
    let check = check.map(|check| quote!(#check.in_field(#text, self.0.origin.offset_of(#part))?;));
    let body = scope.bind_orders(&quote!(self.0)).finish(quote! {
        let #part = #bytes;
        #check
        self.0.origin.#patch
    });
    let docs = doc_lines(&format!(
        "A patch that changes `{text}`, or an error if it cannot take this value here."
    ));
    Some(quote! {
        #docs
        pub fn #name #generics(&self, #value: #ty) -> rt::Result<rt::Patch<#lifetime>> {
            #body
        }
    })
}
