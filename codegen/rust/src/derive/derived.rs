//! A derived type, with the scopes of its parts.

use bytespec_front::ir::{OrderSource, StructId};
use proc_macro2::TokenStream;
use quote::quote;

use crate::binding::{Binding, Foreign, ROOT, Shape, Subject};
use crate::context::Context;
use crate::scope::{Mode, Scope};
use crate::tokens::number;

/// One user's type.
pub(super) struct Derived<'a> {
    pub(super) cx: &'a Context<'a>,
    pub(super) binding: &'a Binding,
    pub(super) subject: &'a Subject,
    pub(super) root: Scope<'a>,
    /// The struct, or each variant.
    pub(super) records: Vec<Scope<'a>>,
}

impl<'a> Derived<'a> {
    pub(super) fn new(cx: &'a Context<'a>, binding: &'a Binding) -> Self {
        let scope = |name: &str| {
            Scope::new(
                cx,
                cx.spec.struct_named(name).unwrap_or(StructId(0)),
                Mode::Owned,
            )
        };
        let records = match &binding.shape {
            Shape::Choice(variants) => variants
                .iter()
                .map(|variant| scope(&variant.record))
                .collect(),
            Shape::Struct | Shape::Numbered { .. } => vec![scope(ROOT)],
        };
        Self {
            cx,
            binding,
            subject: &binding.subject,
            root: scope(ROOT),
            records,
        }
    }

    /// Each foreign type in the order of the fields, with its number of arguments.
    pub(super) fn foreign(&self) -> impl Iterator<Item = (&'a Foreign, usize)> {
        let structs = self.cx.spec.structs.iter();
        structs.filter_map(|item| {
            Some((
                self.binding.foreign.get(&item.name.text)?,
                item.params.len(),
            ))
        })
    }

    /// Asks these traits of each foreign type that depends on the type's generics.
    pub(super) fn bounds(&self, traits: TokenStream) -> TokenStream {
        let open = self.foreign().filter(|(foreign, _)| {
            self.subject.varies(&foreign.ty) && !self.subject.recurs_in(&foreign.ty)
        });
        let bound = |(Foreign { ty, .. }, count): (&Foreign, usize)| {
            let count = number(count);
            quote!(#ty: #traits, <#ty as rt::Layout>::Params: rt::Arguments<#count>,)
        };
        open.map(bound).collect()
    }

    pub(super) fn params_type(&self) -> TokenStream {
        self.cx.params_type(self.root.id)
    }

    pub(super) fn order_source(&self) -> TokenStream {
        let has = |order| {
            self.records
                .iter()
                .chain([&self.root])
                .any(|scope| scope.item.order == order)
        };
        if has(OrderSource::Open) {
            quote!(Open)
        } else if has(OrderSource::Own) {
            quote!(Own)
        } else {
            quote!(Free)
        }
    }

    pub(super) fn is_struct(&self) -> bool {
        matches!(self.binding.shape, Shape::Struct)
    }

    /// Whether the checker found a stride, as opposed to the compiler finding a size.
    pub(super) fn has_stride(&self) -> bool {
        self.is_struct() && self.root.item.layout.stride.is_some()
    }

    pub(super) fn may_be_fixed(&self) -> bool {
        self.records.iter().all(Scope::may_be_fixed)
    }
}
