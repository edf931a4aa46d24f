//! The methods of a view, one for each field.

use bytespec_front::ir::{
    Expr, Field, Mark, MemberId, OrderSource, Placement, Type, VarId, VarKind,
};
use proc_macro2::TokenStream;
use quote::quote;

use super::{Storage, accessor_can_fail, marks_in};
use crate::names::ident;
use crate::scope::Scope;
use crate::tokens::{Block, number};

impl<'a> Scope<'a> {
    pub(super) fn accessors(&self) -> TokenStream {
        let mut methods: TokenStream = self
            .named_fields()
            .map(|(member, field)| self.accessor(member, field))
            .collect();
        if self.selects_order() {
            methods.extend(quote! {
                /// The byte order that the data selects.
                #[inline]
                pub fn endian(&self) -> rt::ByteOrder {
                    self.order
                }
            });
        }
        methods
    }

    /// Gives the view's byte orders their locals. `view` is the view.
    pub(super) fn bind_orders(&self, view: &TokenStream) -> Block {
        let mut block = Block::default();
        if self.item.order == OrderSource::Open {
            block.offer(&ident("e"), quote!(#view.e));
        }
        if self.has_chosen_order() {
            block.offer(&ident("order"), quote!(#view.order));
        }
        block
    }

    fn accessor(&self, member: MemberId, field: &'a Field) -> TokenStream {
        let (name, text, docs) = (
            self.cx.accessor_name(self.id, field.var),
            self.member_name(member),
            self.field_docs(field),
        );
        let mut ty = self.optional_type(member, field, self.view_type(field, &field.ty));
        let can_fail = accessor_can_fail(self, field.var);
        if can_fail {
            ty = quote!(rt::Result<#ty>);
        }
        let bytes = self.temp_of(member, "bytes");
        let value = match self.storage(member, field) {
            Storage::Run(run, slot) => {
                let (run, offset) = (self.run_name(run), number(slot.offset));
                let value = self.slot_value(slot, field, &quote!(self.#run), &quote!(self.origin));
                if can_fail {
                    quote!(self.origin.closed(#text, &self.#run[#offset..], #value))
                } else {
                    value
                }
            }
            Storage::Bytes => {
                let value =
                    self.bytes_value(member, field, &quote!(self.#bytes), &quote!(self.origin));
                if can_fail { quote!(Ok(#value)) } else { value }
            }
            Storage::Value => {
                let local = self.local(field.var);
                quote!(self.#local)
            }
            Storage::Lazy if self.item[member].condition.is_some() => {
                let (read, part) = (self.read_again(member, field, false), self.temp("part"));
                let default = self
                    .default(field)
                    .map(|default| quote!(.map(|value| value.unwrap_or(#default))));
                quote!(self.#bytes.map(|#part| self.origin.field(#text, #part, |r| { #read })).transpose() #default)
            }
            Storage::Lazy => {
                let read = self.read_again(member, field, false);
                quote!(self.origin.field(#text, self.#bytes, |r| { #read }))
            }
            Storage::Pointer => {
                let read = self.read_again(member, field, true);
                quote!(self.origin.field(#text, self.origin.bytes(), |r| { #read }))
            }
        };
        let body = self.bind_orders(&quote!(self)).finish(value);
        quote! {
            #docs
            #[inline]
            pub fn #name(&self) -> #ty {
                #body
            }
        }
    }

    /// Reads a field that the view did not keep, with the variables that it needs taken from the view.
    fn read_again(&self, member: MemberId, field: &'a Field, tests_condition: bool) -> TokenStream {
        let mut block = Block::default();
        let vars = self.needed_vars(member, field);
        block.offer(&self.mark(Mark::Start), quote!(self.origin.start()));
        let lets = vars.iter().filter_map(|&var| self.let_value(var));
        for mark in marks_in(self.access_exprs(member, field).into_iter().chain(lets)) {
            let mark = self.mark(mark);
            block.offer(&mark, quote!(self.#mark));
        }
        for &var in &vars {
            let (local, name, accessor) = (
                self.local(var),
                self.cx.field_name(self.id, var),
                self.cx.accessor_name(self.id, var),
            );
            let check = accessor_can_fail(self, var).then(|| quote!(?));
            match (&self.item[var].kind, self.let_value(var)) {
                (_, Some(value)) => block.offer(local, self.let_tokens(var, value)),
                (VarKind::Param { .. }, _) => block.offer(local, quote!(self.params.#name)),
                (VarKind::Field(_), _) => block.offer(local, quote!(self.#accessor() #check)),
                (VarKind::Pool(_), _) => block.offer(local, quote!(self.#local)),
                (VarKind::Let(_) | VarKind::Element, _) => {}
            }
        }
        let read = self.read_placed(member, field);
        match self.condition(member).filter(|_| tests_condition) {
            Some(condition) => {
                let value = self.or_absent(Some(condition), field, quote!((#read)?));
                block.finish(quote!(Ok(#value)))
            }
            None => {
                block.push(read.setup);
                block.finish(read.result)
            }
        }
    }

    /// The expressions that say whether, where and how a field is read.
    pub(super) fn access_exprs<'f>(&self, member: MemberId, field: &'f Field) -> Vec<&'f Expr>
    where
        'a: 'f,
    {
        let mut exprs = self.exprs_with_strides(&field.ty);
        exprs.extend(&self.item[member].condition);
        match &field.placement {
            Placement::Pooled { offset, .. } => exprs.push(&self.item[*offset].value),
            Placement::Pinned { offset, .. } => exprs.push(offset),
            Placement::Next | Placement::At { .. } => {}
        }
        exprs
    }

    pub(super) fn exprs_with_strides<'f>(&self, ty: &'f Type) -> Vec<&'f Expr>
    where
        'a: 'f,
    {
        let mut exprs = self.item.type_exprs(ty);
        ty.walk(&mut |ty| {
            if let Type::Array(array) = ty {
                exprs.extend(&array.stride);
            }
        });
        exprs
    }

    /// The variables that reading a field needs, each after those that it needs itself.
    pub(super) fn needed_vars(&self, member: MemberId, field: &Field) -> Vec<VarId> {
        let mut pending: Vec<VarId> = self
            .access_exprs(member, field)
            .into_iter()
            .flat_map(Expr::vars)
            .collect();
        if let Placement::Pooled { pool, .. } = field.placement {
            pending.push(pool);
        }
        let mut vars = std::collections::BTreeSet::new();
        while let Some(var) = pending.pop() {
            let position = match self.item[var].kind {
                VarKind::Let(member) => Some(member),
                _ => None,
            };
            if vars.insert((position.map(|member| self.read_position(member)), var)) {
                pending.extend(self.let_value(var).into_iter().flat_map(Expr::vars));
            }
        }
        vars.into_iter().map(|(_, var)| var).collect()
    }

    /// Sorts members as a reader meets them: a trailer comes first.
    fn read_position(&self, member: MemberId) -> (bool, MemberId) {
        (
            self.item
                .trailer
                .as_ref()
                .is_none_or(|trailer| member < trailer.first),
            member,
        )
    }
}
