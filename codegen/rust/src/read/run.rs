//! Reading neighbouring members of constant size, with one bounds check.

use bytespec_front::ir::{self, Field, Mark, Role, Run, Slot, Type};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::scope::{Mode, Scope};
use crate::tokens::{Block, number};

impl Scope<'_> {
    /// The local, and the field of the view, that has a run's bytes.
    pub(crate) fn run_name(&self, run: &Run) -> Ident {
        match run.slots.first() {
            Some(first) if self.mode.is_view() => self.temp_of(first.member, "run"),
            _ => self.temp("run"),
        }
    }

    pub(super) fn read_run(&self, run: &Run, block: &mut Block) {
        let (bytes, size, at) = (self.run_name(run), number(run.size), self.temp("at"));
        let slots = run.slots.iter().filter(|slot| slot.size > 0).map(|slot| {
            let (name, size) = (self.member_name(slot.member), number(slot.size));
            quote!((#name, #size))
        });
        block.offer(&at, quote!(r.position()));
        block.push(match self.takes_unchecked() {
            true => quote!(let #bytes = r.locate_run::<#size>();),
            false => quote!(let #bytes = r.run::<#size>(&[#(#slots),*])?;),
        });
        for slot in &run.slots {
            match self.item[slot.member].as_field() {
                Some(field) => self.read_slot(slot, field, &bytes, block),
                None if slot.size == 0 && self.member_name(slot.member) != "_" => {
                    self.read_member(slot.member, block)
                }
                None => {}
            }
        }
    }

    fn read_slot(&self, slot: &Slot, field: &Field, bytes: &Ident, block: &mut Block) {
        let (at, local) = (self.temp("at"), self.local(field.var));
        let offset = offset_in_run(&at, slot.offset);
        block.offer(&self.mark(Mark::Before(slot.member)), &offset);
        block.offer(
            &self.mark(Mark::After(slot.member)),
            offset_in_run(&at, slot.offset + slot.size),
        );
        if self.mode == Mode::Locate {
            return;
        }
        if field.selects_order {
            block.push(self.select_order(field, bytes));
        }
        let value = self.slot_value(slot, field, &quote!(#bytes), &quote!(r.origin(#bytes)));
        match field.ty {
            Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }) if self.cx.spec.scalar_needs_check(scalar) => {
                let (ty, name) = (self.cx.scalar_type(scalar), self.member_name(slot.member));
                block.push(
                    quote!(let #local = rt::closed::<#ty>(#value).in_field(#name, #offset)?;),
                );
            }
            _ => block.offer(local, value),
        }
        block.push(self.field_checks(slot.member, field, &offset));
    }

    fn select_order(&self, field: &Field, bytes: &Ident) -> TokenStream {
        let Type::Number(ir::Number {
            value: scalar,
            encoding: ir::NumberEncoding::Fixed,
        }) = field.ty
        else {
            return TokenStream::new();
        };
        let (encoding, ty) = (self.cx.encoding(scalar), self.cx.scalar_type(scalar));
        let test = match field.role {
            Role::Constant(value) if self.cx.spec.scalar_needs_check(scalar) => {
                let value = number(value);
                quote!(raw == #value)
            }
            Role::Constant(value) => {
                let value = self.cx.literal(scalar, value);
                quote!(raw == #value)
            }
            _ => quote!(<#ty as rt::Closed>::from_raw(raw).is_some()),
        };
        quote!(let order = rt::select_order::<#encoding>(#bytes, |raw| #test);)
    }

    /// A field of a run, or its number if that needs a check. `origin` is the view's.
    pub(crate) fn slot_value(
        &self,
        slot: &Slot,
        field: &Field,
        run: &TokenStream,
        origin: &TokenStream,
    ) -> TokenStream {
        let (offset, end, size) = (
            number(slot.offset),
            number(slot.offset + slot.size),
            number(slot.size),
        );
        match &field.ty {
            Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }) => {
                let (order, encoding) = (
                    self.scalar_order(*scalar, field.order),
                    self.cx.encoding(*scalar),
                );
                quote!(#order.get::<#encoding>(#run, #offset))
            }
            Type::Array(array) => {
                let Type::Number(ir::Number {
                    value: scalar,
                    encoding: ir::NumberEncoding::Fixed,
                }) = array.element
                else {
                    return TokenStream::new();
                };
                let (order, encoding) = (
                    self.scalar_order(scalar, field.order),
                    self.cx.encoding(scalar),
                );
                let count = number(array.inline.unwrap_or(0));
                let sealed = self
                    .is_sealed(slot.member, field)
                    .then(|| quote!(.sealed()));
                if self.mode.is_view() {
                    quote!(#origin #sealed.scalars::<#encoding, _>(&#run[#offset..#end], #order))
                } else {
                    quote!(#order.get_all::<#encoding, #count>(#run, #offset))
                }
            }
            _ if self.mode.is_view() => quote!(rt::chunk::<#size>(#run, #offset)),
            _ => quote!(*rt::chunk::<#size>(#run, #offset)),
        }
    }
}

pub(crate) fn offset_in_run(at: &Ident, offset: usize) -> TokenStream {
    let digits = number(offset);
    if offset == 0 {
        quote!(#at)
    } else {
        quote!(#at + #digits)
    }
}
