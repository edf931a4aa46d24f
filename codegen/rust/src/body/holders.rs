//! Bytes, text and elements in containers other than `Vec` and `String`, such as `Cow` or `heapless::Vec`.
//!
//! A writer needs nothing for them, since each derefs to a slice or a `str`.

use bytespec_front::program::Op;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::binding::Holder;
use crate::code::Code;
use crate::scope::{Mode, Scope};

/// How many containers a value is made of, one inside the other.
fn levels(op: &Op) -> usize {
    let is_container = |op: &&&Op| matches!(op, Op::Bytes(_) | Op::Text(_) | Op::Loop(_));
    op.all().iter().filter(is_container).count()
}

impl Scope<'_> {
    /// The user's container for the value of an operation of the current field, if there is one.
    pub(crate) fn holder(&self, op: &Op) -> Option<&Holder> {
        let (bound, slot) = self
            .bound_fields()
            .find(|(_, slot)| slot.var == self.field)?;
        let holder = bound
            .holders
            .get(levels(&slot.op).checked_sub(levels(op))?)?;
        holder
            .as_ref()
            .filter(|_| matches!(op, Op::Bytes(_) | Op::Text(_) | Op::Loop(_)))
    }

    /// `code`, with its value moved into the user's container.
    pub(crate) fn held(&self, op: &Op, code: Code) -> Code {
        let Some(Holder { ty, is_bounded }) = self.holder(op) else {
            return code;
        };
        let (value, elements) = (self.temp("stored"), self.temp("elements"));
        let moved = match op {
            _ if !is_bounded => quote!(rt::hold::<#ty, _>(#value)),
            Op::Loop(_) if self.mode == Mode::Draw => {
                let keep = keep_bounded(&elements, &value);
                quote!({ let mut #elements = <#ty as rt::Default>::default(); for #value in #value { #keep } Ok(#elements) })
            }
            Op::Loop(_) => return code,
            _ => quote!(rt::hold::<#ty, _>(&*#value)),
        };
        let Code { setup, .. } = &code;
        let result = code.result();
        Code {
            setup: setup.clone(),
            ..code
        }
        .call(quote!(rt::Result::and_then(#result, |#value| #moved)))
    }
}

/// The statements that add an element to a container of fixed capacity.
pub(crate) fn keep_bounded(elements: &Ident, element: &Ident) -> TokenStream {
    quote! {
        rt::has_room(#elements.len(), #elements.capacity())?;
        rt::Extend::extend(&mut #elements, [#element]);
    }
}
