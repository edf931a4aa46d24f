//! Calls on the types that the checker could not see, and elements whose code stands where they are used.

use bytespec_front::ir::{Int, StructId, ValueType};
use bytespec_front::program::{Argument, Local, Op, Term, TermKind};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use crate::binding::{Foreign, Opaque, Query};
use crate::code::{Code, Outcome};
use crate::scope::Scope;
use crate::tokens::{has_lifetime, number};

impl Foreign {
    /// What makes up its values.
    pub(super) fn drawer(&self) -> TokenStream {
        let (ty, borrows) = (&self.ty, has_lifetime(&self.ty));
        quote!((&&&rt::testing::derived::Draw::<#ty, #borrows>::NEW))
    }

    /// The parameters for these arguments.
    pub(crate) fn params(&self, args: &[TokenStream]) -> TokenStream {
        let (ty, count) = (&self.ty, number(args.len()));
        let params = quote_spanned!(self.span=> <#ty as rt::Layout>::Params);
        quote!(<#params as rt::Arguments<#count>>::from_numbers([#(#args),*])?)
    }
}

impl Scope<'_> {
    /// The `i128` that the user's code gives.
    pub(crate) fn opaque(&self, index: usize, operands: &[Term]) -> TokenStream {
        let mut operands = operands.iter().map(|operand| self.term(operand));
        match self.cx.binding.map(|binding| &binding.calls[index]) {
            Some(Opaque::Value(value)) => quote!(rt::ToNumber::to_number(&#value)),
            Some(Opaque::Function(function)) => {
                let args = operands.map(|operand| operand.to(Int::I128).tokens);
                quote!(rt::ToNumber::to_number(&#function(#(rt::FromNumber::from_number(#args)?),*)))
            }
            Some(Opaque::Part { path, query, span }) => {
                let base = operands.next().map(|operand| operand.atom());
                let place = quote_spanned!(*span=> &#base #path);
                match query {
                    Query::Number => quote!(rt::ToNumber::to_number(#place)),
                    Query::Len => quote!(rt::ToNumber::to_number(#place.len())),
                    Query::Sum => quote!(rt::sum_of(#place[..])?),
                }
            }
            None => TokenStream::new(),
        }
    }

    /// The `Result` of reading an element that has a prefix.
    pub(crate) fn read_prefixed(&self, id: StructId, order: &TokenStream) -> TokenStream {
        let body = Scope::new(self.cx, id, self.mode).owned_body();
        quote!(r.field("", |r| { let e = #order; #body }))
    }

    /// The `Result` of writing a foreign value or an element that has a prefix, if `id` is either.
    pub(crate) fn write_bound(
        &self,
        id: StructId,
        value: &TokenStream,
        order: &TokenStream,
        args: &TokenStream,
    ) -> Option<TokenStream> {
        match self.cx.foreign(id) {
            Some(Foreign { ty, .. }) if self.is_storing => {
                Some(quote!(<#ty as rt::Encode>::store_plain(#value, w, #order, #args)))
            }
            Some(Foreign { ty, .. }) => Some(quote!(w.foreign::<#ty>(#value, #order, #args))),
            None if self.cx.is_element(id) => {
                let element = Scope::new(self.cx, id, self.mode);
                let (reference, body) = (
                    element.reference(element.record()?.fields.first()?),
                    element.write_body(quote!(Ok(()))),
                );
                Some(quote!(w.field("", |w| { let (#reference, e) = (#value, #order); #body })))
            }
            None => None,
        }
    }

    /// The `Result` of making up a foreign value or an element that has a prefix, if `id` is either.
    pub(crate) fn draw_bound(&self, id: StructId, args: &TokenStream) -> Option<TokenStream> {
        let Some(foreign) = self.cx.foreign(id) else {
            let body = self
                .cx
                .is_element(id)
                .then(|| Scope::new(self.cx, id, self.mode).owned_body())?;
            return Some(quote!(rng.retry(|rng| { #body })));
        };
        if self.cx.spec[id].needs_holder() {
            return Some(quote!(Err(rt::Lent::missing())));
        }
        let drawer = foreign.drawer();
        let mut draw = quote!(#drawer.draw(rng, #args));
        if foreign.is_inspected {
            draw = quote!(rng.steered(|rng| #draw));
        }
        let is_in_vec = matches!(self.slot(self.field)?.op.content(), Op::Loop(array) if array.inline.is_none());
        let is_nested = is_in_vec && !self.item.field_of(self.field)?.is_recursive;
        Some(if is_nested {
            quote!(rng.nested(|rng| #draw))
        } else {
            draw
        })
    }

    /// `draw`, or often a number that suits the field's conversion, or a foreign type that takes the field
    /// as an argument.
    pub(crate) fn draw_suitable(&self, draw: Code) -> Code {
        if self
            .bound_fields()
            .any(|(bound, slot)| slot.var == self.field && bound.conversion.is_some())
        {
            return Outcome::Call(quote!(rng.steered(|rng| #draw))).into();
        }
        let is_field = |arg: &Argument| matches!(arg.given().map(|term| &term.kind), Some(&(TermKind::Local(Local::Var(var)) | TermKind::Required(var))) if var == self.field);
        let slots = self
            .slots()
            .iter()
            .filter(|_| self.record().is_some() && self.item[self.field].ty == ValueType::Int);
        let found = slots
            .flat_map(|slot| slot.op.all())
            .rev()
            .find_map(|op| match op {
                Op::Call(call) => Some((
                    self.cx.foreign(call.id)?.drawer(),
                    number(call.args.len()),
                    number(call.args.iter().position(is_field)?),
                )),
                _ => None,
            });
        let (Some((drawer, count, index)), given) = (found, self.temp("given")) else {
            return draw;
        };
        let draw = draw.value();
        let choice = quote! {
            match #drawer.draw_params(rng) {
                Some(#given) if !rng.one_in(4) => rt::FromNumber::from_number(rt::Arguments::<#count>::to_numbers(&#given)[#index])?,
                _ => #draw,
            }
        };
        Code {
            can_fail_early: true,
            ..Outcome::Value(choice).into()
        }
    }
}
