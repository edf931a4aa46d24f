//! Going through the anchors of an owned value and its offsets that `points`, so that a reader can find their owners.

use bytespec_front::program::{Op, Slot, Source};
use proc_macro2::TokenStream;
use quote::quote;

use crate::code::Code;
use crate::scope::{Mode, Scope};
use crate::types::variant_name;

impl Scope<'_> {
    /// The items of `Decode` for a type with links. Each of `arms` is for one of its variants.
    pub(crate) fn link_items(arms: TokenStream) -> TokenStream {
        quote! {
            const HAS_LINKS: bool = true;

            fn visit_links(&mut self, visit: &mut rt::Links<'_>) { match self { #arms } }
        }
    }

    /// The arm of `visit_links` for the struct.
    pub(crate) fn link_arm(&self) -> TokenStream {
        let mut fields: Vec<(TokenStream, &Slot)> = Vec::new();
        match self.record() {
            // What is converted, or in a container that may be shared, cannot be changed in place.
            Some(_) => fields.extend(
                self.bound_fields()
                    .filter(|(bound, _)| bound.conversion.is_none())
                    .filter(|(bound, _)| bound.holders.iter().all(Option::is_none))
                    .map(|(bound, slot)| (bound.member.clone(), slot)),
            ),
            None => fields.extend(self.owned_slots().map(|slot| {
                let name = self.cx.field_name(self.id, slot.var);
                (quote!(#name), slot)
            })),
        }
        let (mut patterns, mut body, value) =
            (Vec::new(), TokenStream::new(), self.cx.free_name("value"));
        for (member, slot) in fields {
            let is_pinned = self
                .item
                .field_of(slot.var)
                .is_some_and(|field| field.is_pinned());
            let Some(links) = self
                .in_field(slot.var)
                .links(&slot.op)
                .filter(|_| !is_pinned)
            else {
                continue;
            };
            self.cx
                .needs_stored(self.id, slot.var, "the search for an offset's owner");
            let local = self.temp(&format!("field{}", slot.var.0));
            patterns.push(quote!(#member: #local));
            body.extend(match slot.is_optional {
                true => quote!(if let Some(#value) = #local { #links }),
                false => quote!({ let #value = #local; #links }),
            });
        }
        let path = self.record().and_then(|record| record.path.clone());
        let path = path.unwrap_or(quote!(Self));
        quote!(#path { #(#patterns,)* .. } => { #body })
    }

    /// The `Result` of reading a value that is all of some decoded bytes, if it has links.
    pub(super) fn with_owners(&self, op: &Op, read: &Code) -> Option<TokenStream> {
        let links = self.links(op).filter(|_| self.mode == Mode::Owned)?;
        let (value, ty) = (self.cx.free_name("value"), self.owned_type(op));
        Some(quote! {{
            let #value = rt::attempt(|| #read)?;
            Ok(rt::find_owners(#value, r.position(), |#value: &mut #ty, visit| { #links }))
        }})
    }

    /// The statements that show `visit` the links in a value, if it can have any.
    fn links(&self, op: &Op) -> Option<TokenStream> {
        let value = self.cx.free_name("value");
        Some(match op {
            Op::Number(number) if number.is_anchor() => quote!(visit(rt::Link::Anchor(*#value));),
            Op::Region(source, inner) => match **source {
                Source::Follow { .. } => quote!(visit(rt::Link::Offset(#value));),
                Source::Via(_) => return None,
                _ => return self.links(inner),
            },
            Op::Loop(array) => {
                let element = self.links(&array.element)?;
                quote!(for #value in #value { #element })
            }
            Op::Branch(branch) => {
                let ty = self.field_item("");
                let arms = branch.arms.iter().filter_map(|arm| {
                    let (variant, data) = (variant_name(arm), self.links(arm.op.as_ref()?)?);
                    Some(quote!(#ty::#variant(#value) => { #data }))
                });
                let arms = Some(arms.collect::<TokenStream>()).filter(|arms| !arms.is_empty())?;
                quote!(match #value { #arms #[allow(unreachable_patterns)] _ => {} })
            }
            Op::Call(call) if !self.cx.spec[call.id].layout.has_links => return None,
            Op::Call(call) if self.cx.is_element(call.id) => {
                let element = Scope::new(self.cx, call.id, self.mode);
                return element.links(&element.slots().last()?.op);
            }
            Op::Call(_) => quote!(rt::Decode::visit_links(#value, visit);),
            Op::Number(_) | Op::Bytes(_) | Op::Text(_) | Op::Stream(_) => return None,
        })
    }
}
