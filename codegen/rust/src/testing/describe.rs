//! The `Describe` implementations, by which tests compare owned values, views and the executor's.

use bytespec_front::Promises;
use bytespec_front::ir::{EnumId, Role, ValueType, VarId};
use bytespec_front::program::Branch;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::bits::known_runs;
use crate::context::Context;
use crate::scope::Scope;
use crate::tokens::known_as;
use crate::types::{Generics, as_branch, variant_name};

/// What `rt::describe!` takes for each local enum and `bits`.
pub(super) fn numbers(cx: &Context<'_>) -> Vec<TokenStream> {
    let enums = (0..cx.spec.enums.len())
        .map(|index| &cx.spec[EnumId(index)].name)
        .filter(|name| cx.is_local(name));
    let bits = (cx.spec.declared_bits())
        .map(|id| &cx.spec[id])
        .filter(|item| cx.is_local(&item.name));
    let bits = bits.map(|item| {
        let (name, runs) = (
            known_as(&cx.declared(&item.name), &item.name.text),
            known_runs(item),
        );
        quote!(bits #name, #runs)
    });
    enums
        .map(|name| cx.declared(name))
        .map(|name| quote!(enum #name))
        .chain(bits)
        .chain(cx.described_externs())
        .collect()
}

/// The same for the types of a struct.
pub(super) fn of_struct(scope: &Scope<'_>, promises: &Promises) -> Vec<TokenStream> {
    let Scope { cx, id, item, .. } = *scope;
    let list = |name: &dyn Fn(VarId) -> Ident| {
        let endian = scope.selects_order().then(|| quote!(endian));
        let fields = endian.into_iter().chain(
            scope
                .owned_slots()
                .map(|slot| known_as(&name(slot.var), scope.text(slot.var))),
        );
        quote!([#(#fields),*])
    };
    let (declared, fields) = (
        cx.declared(&item.name),
        list(&|var| cx.field_name(id, var).clone()),
    );
    let name = known_as(&declared, &item.name.text);
    let mut all = vec![converted(scope).unwrap_or(quote!(struct #name, #fields))];
    if !item.params.is_empty() {
        let params = item
            .params
            .iter()
            .filter(|&&var| item[var].ty != ValueType::Pool && !item[var].ty.is_sequence());
        let (ty, params) = (
            cx.params_type(id),
            params.map(|&var| known_as(cx.field_name(id, var), scope.text(var))),
        );
        all.push(quote!(struct #ty, [#(#params),*]));
    }
    all.extend(scope.owned_slots().filter_map(|slot| {
        Some(arms(
            scope.in_field(slot.var).field_item(""),
            Generics::Plain,
            as_branch(&slot.op)?,
        ))
    }));
    // A view accepts the values that a field's Rust type refuses.
    if !cx.has_views || !cx.given.is_empty() {
        all.push(quote!(unviewed #declared));
        return all;
    }
    let (view, generics, pinned) = (
        cx.path(&item.name, "View"),
        scope.generics(),
        cx.program.holds_pinned(id),
    );
    let methods = list(&|var| cx.accessor_name(id, var).clone());
    let derived: Vec<&Ident> = (item.fields())
        .filter(|(_, field)| matches!(field.role, Role::Measured(_) | Role::Computed(_)))
        .filter(|(_, field)| !field.is_skipped() && promises.comes_back(id, field.var))
        // A size that stands for `remaining()` is written back as the size itself.
        .filter(|(_, field)| {
            !item
                .sources_of(field.var)
                .iter()
                .any(|&extent| item.looks_ahead(&item[extent].value))
        })
        .map(|(_, field)| cx.accessor_name(id, field.var))
        .collect();
    let derived = (!derived.is_empty()).then(|| quote!(, derived = [#(#derived),*]));
    all.push(quote!(view #view, #generics, of = #name, pinned = #pinned, #methods #derived));
    all.extend(cx.view(id).accessors.iter().filter_map(|accessor| {
        let (scope, branch) = (scope.in_field(accessor.var), as_branch(&accessor.op)?);
        scope.slot(accessor.var)?.is_owned.then(|| {
            arms(
                scope.field_item("View"),
                scope.branch_generics(branch),
                branch,
            )
        })
    }));
    all
}

/// What describes a struct by what is stored, if a field of it was given a Rust type.
fn converted(scope: &Scope<'_>) -> Option<TokenStream> {
    let Scope { cx, id, item, .. } = *scope;
    cx.given.iter().find(|given| given.id == id)?;
    let order = (scope.selects_order()).then(|| ("endian", quote!(this.endian)));
    let fields = scope.owned_slots().map(|slot| {
        let field = cx.field_name(id, slot.var);
        let stored = scope.conversion(slot, &quote!(&this.#field), true);
        (scope.text(slot.var), stored.unwrap_or(quote!(this.#field)))
    });
    let (names, values): (Vec<_>, Vec<_>) = order.into_iter().chain(fields).unzip();
    let (ty, name) = (cx.declared(&item.name), &item.name.text);
    Some(
        quote!(@for [] #ty, |this| rt::testing::Tree::record(#name, [#((#names, rt::testing::Describe::describe(&#values))),*])),
    )
}

fn arms(ty: TokenStream, generics: Generics, branch: &Branch) -> TokenStream {
    let arms = branch.arms.iter().map(|arm| {
        let (variant, name, data) = (
            variant_name(arm),
            &arm.name.text,
            arm.op.as_ref().map(|_| quote!((data))),
        );
        quote!(#variant #data as #name)
    });
    quote!(match #ty, #generics, [#(#arms),*])
}
