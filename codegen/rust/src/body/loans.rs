//! Parameters that are text, bytes or arrays.
//!
//! The traits' parameters cannot borrow. So a view is passed a place in the input, and an owned value is read, written and
//! made up by hidden functions that take references.

use bytespec_front::ir::{Order, ValueType, VarId};
use bytespec_front::program::{Call, Op, Term, TermKind};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::code::Code;
use crate::scope::Scope;

impl Scope<'_> {
    /// The parameters that the struct's hidden functions take besides those of the traits, if it has such functions.
    pub(crate) fn loan_params(&self) -> Option<TokenStream> {
        let declare = |var: VarId| {
            let ty = match (
                &self.item[var].ty,
                self.cx.program.lent_element(self.id, var),
            ) {
                (_, Some(element)) => {
                    let element = self.owned_type(&element);
                    quote!([#element])
                }
                (ValueType::Text, None) => quote!(str),
                _ => quote!([u8]),
            };
            let name = self.var(var);
            quote!(, #name: &#ty)
        };
        Some(
            self.item
                .lent_params()
                .map(declare)
                .collect::<TokenStream>(),
        )
        .filter(|params| !params.is_empty())
    }

    /// The arguments for those, if the struct has any.
    pub(super) fn loans(&self, code: &mut Code, call: &Call) -> Option<TokenStream> {
        let mut args = TokenStream::new();
        for (index, loan) in call.loans().enumerate() {
            let value = self.term(loan).atom();
            let value = code.hoist(
                self.temp(&format!("loan{index}")),
                quote!(&#value[..]),
                loan.can_fail,
            );
            args.extend(quote!(, #value));
        }
        Some(args).filter(|args| !args.is_empty())
    }

    /// The `rt::Lent` for a value in a view.
    pub(super) fn lend(&self, value: &Term, order: Order) -> TokenStream {
        let (atom, order) = (self.term(value).atom(), self.order(order));
        match (&value.kind, &value.ty) {
            (TermKind::Bytes(bytes), _) => {
                let bytes = Literal::byte_string(bytes);
                quote!(rt::Lent::constant(#bytes))
            }
            (_, ValueType::Text) => quote!({ let text = #atom; r.lend_text(text) }),
            (_, ValueType::Bytes) => {
                quote!({ let bytes = #atom; r.lend(&bytes[..], rt::ByteOrder::Little) })
            }
            _ => quote!({ let array = #atom; r.lend(array.as_bytes(), #order.order()) }),
        }
    }

    /// The value in a view of a parameter that was lent.
    pub(super) fn borrowed(&self, loan: &Term, var: VarId) -> TokenStream {
        let (lent, arrays) = (self.term(loan).tokens, &self.cx.view(self.id).borrowed);
        match (arrays.iter().find(|array| array.0 == var), &loan.ty) {
            (Some((_, op @ Op::Loop(_))), _) => {
                let mut inner = self.in_field(VarId(usize::MAX));
                inner.view = None;
                let read = inner.read(op);
                quote!(r.borrowed(#lent, |r, order| #read)?)
            }
            (_, ValueType::Text) => quote!(r.borrowed_text(#lent)?),
            _ => quote!(r.borrowed_bytes(#lent)?),
        }
    }
}
