//! Passing over a value without building it, for a reader that waits for the rest of its bytes.

use bytespec_front::ir::{Coverage, Role, VarId};
use bytespec_front::program::{Call, Loop, Op, Repeat, Source};
use proc_macro2::TokenStream;
use quote::quote;

use crate::code::{Code, Outcome};
use crate::scope::Scope;
use crate::tokens::number;

impl Scope<'_> {
    /// Whether reading the struct may allocate before its last byte is known to be there.
    pub(crate) fn is_worth_skipping(&self) -> bool {
        let may_allocate = |op: &Op| match op {
            Op::Bytes(bytes) => bytes.inline.is_none(),
            Op::Loop(array) => array.inline.is_none(),
            other => other.parts().is_empty() && !matches!(other, Op::Number(_)),
        };
        self.item.layout.stride.is_none()
            && !self.item.needs_holder()
            && self
                .slots()
                .iter()
                .flat_map(|slot| slot.op.all())
                .any(may_allocate)
    }

    /// The body of `Decode::skip_over`.
    pub(crate) fn skip_body(&self) -> TokenStream {
        let mut scope = self.clone();
        scope.is_skipping = true;
        scope.body(&self.cx.program.read(self.id, &[]), quote!(Ok(())))
    }

    /// Whether an expression or a checksum needs a field's value.
    fn is_needed(&self, var: VarId) -> bool {
        let exprs = self
            .item
            .reading_order()
            .flat_map(|member| self.item.member_exprs(member));
        let sums_plain = |role: &Role| matches!(role, Role::Checksum(sum) if matches!(sum.coverage, Coverage::Plain(_)));
        exprs.into_iter().any(|expr| expr.vars().contains(&var))
            || self.item.fields().any(|(_, field)| sums_plain(&field.role))
    }

    /// Reads the current field, or as little of it as this function needs.
    pub(super) fn read_or_skip(&self, op: &Op) -> Code {
        match self.is_skipping
            && (matches!(op.content(), Op::Bytes(_)) || !self.is_needed(self.field))
        {
            true => self.skip(op),
            false => self.read(op),
        }
    }

    fn skip(&self, op: &Op) -> Code {
        let mut code = Code::default();
        let call = match op {
            Op::Bytes(bytes) if bytes.inline.is_none() => self.borrowed_bytes(&mut code, bytes),
            Op::Text(text) => {
                let form = self.text_form(&mut code, text);
                quote!(r.text(#form))
            }
            Op::Region(source, inner)
                if !matches!(**source, Source::Via(_) | Source::Follow { .. }) =>
            {
                self.enter(&mut code, source, self.skip(inner))
            }
            Op::Loop(array) if array.carries.is_empty() => return self.skip_loop(array),
            Op::Branch(branch) if branch.unread().is_some() => quote!(r.bytes_to_end()),
            Op::Branch(branch) => {
                let Some(tag) = &branch.tag else { return code };
                return self.select(tag, branch, |arm| {
                    let skip = arm
                        .op
                        .as_ref()
                        .map(|op| self.skip(op).map(quote!(rt::drop)));
                    skip.unwrap_or(Outcome::Value(quote!(())).into())
                });
            }
            Op::Call(call) if call.loans().next().is_none() => {
                self.skip_struct(call, &self.args(&mut code, call))
            }
            _ => return self.read(op),
        };
        code.call(call)
    }

    fn skip_struct(&self, call: &Call, args: &TokenStream) -> TokenStream {
        let (ty, order) = (self.struct_type(call.id), self.order(call.order));
        if !self.cx.is_element(call.id) {
            return quote!(<#ty as rt::Decode>::skip_over(r, #order, #args));
        }
        let body = Scope::new(self.cx, call.id, self.mode).skip_body();
        quote!(r.field("", |r| { let e = #order; #body }))
    }

    fn skip_loop(&self, array: &Loop) -> Code {
        let mut code = Code::default();
        let (count, min_size) = (self.count(&mut code, array), number(array.min_size));
        let call = match (&array.repeat, &array.stride, array.shared_call()) {
            (Repeat::Count(_) | Repeat::ToEnd, Some(stride), _) => {
                let stride = self.sized(&mut code, "stride", stride);
                quote!(r.skip_strided(#count, #stride))
            }
            (Repeat::Count(_) | Repeat::ToEnd, None, Some(call))
                if self.cx.foreign(call.id).is_some() =>
            {
                let (ty, order, args) = (
                    self.struct_type(call.id),
                    self.order(call.order),
                    self.args(&mut code, call),
                );
                quote!(r.skip_many::<#ty>(#count, #order, #args))
            }
            (Repeat::Count(_) | Repeat::ToEnd, ..) => {
                let skip = self.skip(&array.element).map(quote!(rt::drop));
                quote!(r.each(#count, #min_size, 0, |r| #skip))
            }
            // A test may look at each element.
            _ => {
                code.add(self.walk(array, self.read(&array.element), None), true);
                return code.ending(Outcome::Value(quote!(())));
            }
        };
        code.call(call)
    }
}
