//! Calls on the types that the checker could not see, and elements whose code stands where they are used.

use bytespec_front::ir::{Array, Expr, Field, StructId, Type, VarId};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::{Foreign, Query};
use crate::context::Context;
use crate::operand::I128;
use crate::scope::Scope;
use crate::tokens::{has_lifetime, number};

impl<'a> Context<'a> {
    /// The type that a struct stands in for.
    pub(crate) fn foreign(&self, id: StructId) -> Option<&'a Foreign> {
        self.binding?.foreign.get(&self.spec[id].name.text)
    }

    /// Whether a struct is only the prefix and the value of an array's element.
    pub(crate) fn is_element(&self, id: StructId) -> bool {
        let record = self
            .binding
            .and_then(|binding| binding.records.get(&self.spec[id].name.text));
        record.is_some_and(|record| record.path.is_none())
    }
}

impl Foreign {
    /// What makes up its values.
    pub(super) fn drawer(&self) -> TokenStream {
        let (ty, borrows) = (&self.ty, has_lifetime(&self.ty));
        quote!((&&&rt::testing::derived::Draw::<#ty, #borrows>::NEW))
    }

    /// The parameters for these arguments.
    fn params(&self, args: &[TokenStream]) -> TokenStream {
        let (ty, count) = (&self.ty, number(args.len()));
        let params = quote_spanned!(self.span=> <#ty as rt::Layout>::Params);
        quote!(<#params as rt::Arguments<#count>>::from_numbers([#(#args),*])?)
    }
}

impl Scope<'_> {
    pub(crate) fn foreign_arguments<'e>(
        &self,
        foreign: &Foreign,
        args: impl Iterator<Item = Option<&'e Expr>>,
    ) -> TokenStream {
        let args = args.flatten().map(|arg| self.expr(arg).to(I128).tokens);
        foreign.params(&args.collect::<Vec<_>>())
    }

    /// The `i128` that a field of a stand-in means, given the foreign value.
    pub(crate) fn foreign_value(
        &self,
        id: StructId,
        var: VarId,
        base: &TokenStream,
    ) -> Option<TokenStream> {
        let value = self
            .cx
            .foreign(id)?
            .values
            .get(&self.cx.spec[id][var].name.text)?;
        let path = &value.path;
        let place = quote_spanned!(value.span=> &#base #path);
        Some(match value.query {
            Query::Number => quote!(rt::ToNumber::to_number(#place)),
            Query::Len => quote!(rt::ToNumber::to_number(#place.len())),
            Query::Sum => quote!(rt::sum_of(#place[..])?),
        })
    }

    /// What an element of an array costs the budget.
    pub(crate) fn element_weight(&self, array: &Array) -> TokenStream {
        match array.element.content() {
            Type::Struct { id, .. } if self.cx.foreign(*id).is_some() => {
                let ty = self.cx.path(&self.cx.spec[*id].name, "");
                quote!(rt::weight_of::<#ty>())
            }
            _ => number(array.element_weight),
        }
    }

    /// The `Result` of reading an element that has a prefix.
    pub(crate) fn read_prefixed(&self, id: StructId, order: &TokenStream) -> TokenStream {
        let element = Scope::new(self.cx, id, self.mode);
        let value = element.owned_literal();
        let body = element.read_steps().finish(quote!(Ok(#value)));
        quote!(r.field("", |r| { let e = #order; #body }))
    }

    /// The statement that writes a foreign value or an element that has a prefix, if `id` is either.
    pub(crate) fn write_bound(
        &self,
        id: StructId,
        value: &TokenStream,
        order: &TokenStream,
        args: &TokenStream,
    ) -> Option<TokenStream> {
        if let Some(Foreign { ty, .. }) = self.cx.foreign(id) {
            return Some(match self.cx.is_storing {
                true => quote!(<#ty as rt::Encode>::store_plain(#value, w, #order, #args)?;),
                false => quote!(w.foreign::<#ty>(#value, #order, #args)?;),
            });
        }
        let element = Scope::new(self.cx, id, self.mode);
        let reference = element.reference(element.record()?.fields.first()?);
        let body = element.write_steps().finish(quote!(Ok(())));
        Some(quote!(w.field("", |w| { let (#reference, e) = (#value, #order); #body })?;))
    }

    /// The `Result` of making up a foreign value or an element that has a prefix, if `id` is either.
    pub(crate) fn draw_bound(
        &self,
        field: &Field,
        id: StructId,
        args: &TokenStream,
    ) -> Option<TokenStream> {
        let Some(foreign) = self.cx.foreign(id) else {
            let element = Scope::new(self.cx, id, self.mode);
            let value = element.record_literal(element.record()?);
            let body = element.draw_steps().finish(quote!(Ok(#value)));
            return Some(quote!(rng.retry(|rng| { #body })));
        };
        let drawer = foreign.drawer();
        let mut draw = quote!(#drawer.draw(rng, #args));
        if !foreign.values.is_empty() {
            draw = quote!(rng.steered(|rng| #draw));
        }
        let is_in_vec = matches!(field.ty.content(), Type::Array(array) if array.inline.is_none());
        Some(if is_in_vec && !field.is_recursive {
            quote!(rng.nested(|rng| #draw))
        } else {
            draw
        })
    }

    /// `draw`, or often a number that suits the field's conversion, or a foreign type that takes the field
    /// as an argument.
    pub(crate) fn draw_suitable(&self, var: VarId, draw: TokenStream) -> TokenStream {
        if self
            .bound_fields()
            .any(|(bound, _, field)| field.var == var && bound.conversion.is_some())
        {
            return quote!(rng.steered(|rng| Ok(#draw))?);
        }
        let mut found = None;
        for (_, field) in self.item.fields().filter(|_| self.var_repr(var).is_some()) {
            field.ty.walk(&mut |ty| {
                if let Type::Struct { id, args } = ty
                    && let Some(foreign) = self.cx.foreign(*id)
                    && let Some(index) = args
                        .iter()
                        .position(|&arg| self.item[arg].value.as_var() == Some(var))
                {
                    found = Some((foreign.drawer(), number(args.len()), number(index)));
                }
            });
        }
        let Some((drawer, count, index)) = found else {
            return draw;
        };
        let given = self.temp("given");
        quote! {
            match #drawer.draw_params(rng) {
                Some(#given) if !rng.one_in(4) => {
                    rt::FromNumber::from_number(rt::Arguments::<#count>::to_numbers(&#given)[#index])?
                }
                _ => #draw,
            }
        }
    }
}
