//! The methods of a view, one for each field.

use bytespec_front::program::{Access, Accessor, Action, Body, Local, Step, Term, TermKind, View};
use proc_macro2::TokenStream;
use quote::quote;

use crate::code::{Code, Outcome};
use crate::scope::Scope;
use crate::types::optional;

pub(super) fn methods(scope: &Scope<'_>, view: &View) -> TokenStream {
    let mut scope = scope.clone();
    scope.view = Some(quote!(self));
    let methods = view
        .accessors
        .iter()
        .map(|accessor| method(&scope.in_field(accessor.var), accessor));
    let endian = scope.selects_order().then(|| {
        quote! {
            /// The byte order that the data selects.
            #[inline]
            pub fn endian(&self) -> rt::ByteOrder { self.order }
        }
    });
    let shown = scope.item.shown.iter().map(|shown| {
        let (name, kept) = (
            scope.cx.accessor_name(scope.id, shown.var),
            scope.var(shown.var),
        );
        let (docs, ty) = (
            scope.cx.docs(&scope.item[shown.var].name),
            scope.plain_type(shown.var),
        );
        let ty = optional(ty, scope.item[shown.member].condition.is_some());
        quote!(#docs #[inline] pub fn #name(&self) -> #ty { self.#kept })
    });
    quote!(#(#methods)* #(#shown)* #endian)
}

fn method(scope: &Scope<'_>, accessor: &Accessor) -> TokenStream {
    let Accessor {
        member,
        var,
        ref op,
        ..
    } = *accessor;
    let (name, text, docs) = (
        scope.cx.accessor_name(scope.id, var),
        scope.text(var),
        scope.cx.docs(&scope.item[var].name),
    );
    let ty = optional(scope.view_type(op), scope.item.is_optional(member));
    let ty = if accessor.can_fail {
        quote!(rt::Result<#ty>)
    } else {
        ty
    };
    let own_bytes = |scope: &Scope<'_>| scope.local(Local::Bytes(member));
    let again = |bytes: TokenStream, body| {
        let read = read_again(scope, body);
        Code::from(Outcome::Call(
            quote!(self.origin.field(#text, #bytes, |r| #read)),
        ))
    };
    let code = match &accessor.access {
        Access::Kept => {
            let kept = scope.var(var);
            Outcome::Value(quote!(self.#kept)).into()
        }
        &Access::InRun(first, offset, _) => {
            scope.load(op, &scope.local(Local::Bytes(first)), offset, None)
        }
        Access::Decoded => if_present(scope, accessor, |scope| {
            scope.load(op, &own_bytes(scope), 0, None)
        }),
        Access::Again(body) => if_present(scope, accessor, |scope| again(own_bytes(scope), body)),
        Access::Followed(body) => again(quote!(self.origin.bytes()), body),
    };
    let value = if accessor.can_fail {
        code.result()
    } else {
        code.value()
    };
    quote! {
        #docs
        #[inline]
        pub fn #name(&self) -> #ty { #value }
    }
}

/// What `decode` makes of the field's bytes, or if they are absent, its default or nothing.
fn if_present(
    scope: &Scope<'_>,
    accessor: &Accessor,
    decode: impl FnOnce(&Scope<'_>) -> Code,
) -> Code {
    if scope.item[accessor.member].condition.is_none() {
        return decode(scope);
    }
    let default = scope.slot(accessor.var).and_then(|slot| slot.default);
    let default =
        default.map(|default| Term::constant(default, scope.item[accessor.var].ty.clone()));
    let test = Term::test(TermKind::IsPresent(Local::Bytes(accessor.member)));
    Outcome::Value(scope.or_absent("", &test, default.as_ref(), decode)).into()
}

/// Reads a field that the view did not keep.
fn read_again(scope: &Scope<'_>, body: &Body) -> Code {
    let mut code = Code::default();
    code.add(scope.inputs(&body.inputs), true);
    match body.steps.split_last() {
        Some((
            Step {
                when: None,
                action: Action::Transfer(transfer),
                ..
            },
            before,
        )) => {
            code.add(scope.steps(before, None), true);
            code.then(scope.read(&transfer.op))
        }
        _ => {
            let value = scope.var(scope.field);
            code.add(scope.steps(&body.steps, None), true);
            code.ending(Outcome::Value(quote!(#value)))
        }
    }
}
