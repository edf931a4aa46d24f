//! Writing runs and single members.

use bytespec_front::ir::{
    self, Base, ExtentId, ExtentUsage, Field, Goal, Mark, MemberId, MemberKind, Placement, Pool,
    Role, Run, Scalar, Slot, Type,
};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::Progress;
use super::types::Value;
use crate::read::offset_in_run;
use crate::scope::{Scope, value_scalar};
use crate::tokens::{Block, holder, int_type, number};

impl Scope<'_> {
    /// What is encoded for a scalar's value.
    pub(super) fn raw(&self, scalar: Scalar, value: TokenStream) -> TokenStream {
        let raw = self
            .cx
            .scalar_repr(scalar)
            .filter(|_| self.cx.spec.scalar_needs_check(scalar))
            .map(int_type);
        raw.map_or(value.clone(), |raw| quote!(#raw::from(#value)))
    }

    /// A field's value, unless it is derived and not known yet.
    fn known_value(&self, member: MemberId, field: &Field, progress: &Progress) -> Option<Value> {
        let stored = self.stored(field.var);
        Some(match &field.role {
            Role::Stored if self.is_optional(member, field) => Value::Reference(self.temp("value")),
            Role::Stored => Value::Place(stored),
            Role::Magic(bytes) => {
                let bytes = Literal::byte_string(bytes);
                Value::Place(quote!(#bytes[..]))
            }
            Role::Constant(value) => {
                Value::Place(self.cx.literal(value_scalar(&field.ty)?, *value))
            }
            _ if progress.bound.contains(&field.var) => Value::Place(self.var(field.var).atom()),
            _ => return None,
        })
    }

    pub(super) fn write_run(&self, run: &Run, progress: &Progress, block: &mut Block) {
        let (bytes, size, at) = (self.temp("run"), number(run.size), self.temp("at"));
        block.offer(&at, quote!(w.position()));
        block.push(quote!(let mut #bytes = [0; #size];));
        for slot in &run.slots {
            let Some(field) = self.item[slot.member].as_field() else {
                continue;
            };
            block.offer(
                &self.mark(Mark::Before(slot.member)),
                offset_in_run(&at, slot.offset),
            );
            block.offer(
                &self.mark(Mark::After(slot.member)),
                offset_in_run(&at, slot.offset + slot.size),
            );
            if let Some(value) = self.known_value(slot.member, field, progress) {
                block.push(self.write_slot(slot, field, &value));
            }
        }
        block.push(quote!(w.put(&#bytes);));
    }

    fn write_slot(&self, slot: &Slot, field: &Field, value: &Value) -> TokenStream {
        let (bytes, offset, end) = (
            self.temp("run"),
            number(slot.offset),
            number(slot.offset + slot.size),
        );
        let (scalar, value, (total, checked)) = match &field.ty {
            Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }) => (
                *scalar,
                self.raw(*scalar, value.copied()),
                (quote!(put), quote!(set)),
            ),
            Type::Array(array) => match array.element {
                Type::Number(ir::Number {
                    value: scalar,
                    encoding: ir::NumberEncoding::Fixed,
                }) => (scalar, value.borrowed(), (quote!(put_all), quote!(set_all))),
                _ => return TokenStream::new(),
            },
            _ => {
                let value = value.borrowed();
                return quote!(#bytes[#offset..#end].copy_from_slice(#value););
            }
        };
        let (order, encoding) = (
            self.scalar_order(scalar, field.order),
            self.cx.encoding(scalar),
        );
        if self
            .cx
            .scalar_repr(scalar)
            .is_none_or(|int| holder(int) == int)
        {
            return quote!(#order.#total::<#encoding>(&mut #bytes, #offset, #value););
        }
        let (name, position) = (
            self.member_name(slot.member),
            offset_in_run(&self.temp("at"), slot.offset),
        );
        quote!(#order.#checked::<#encoding>(&mut #bytes, #offset, #value).in_field(#name, #position)?;)
    }

    pub(super) fn write_member(&self, member: MemberId, progress: &Progress, block: &mut Block) {
        let start = self.mark(Mark::Start);
        let padding = match &self.item[member].kind {
            MemberKind::Field(field) => return self.write_field(member, field, progress, block),
            MemberKind::Pool(pool) => return self.write_pool(member, pool, block),
            MemberKind::ChooseOrder(test) => {
                let test = self.guarded(member, self.expr(test).tokens);
                return block.push(quote!(let order = rt::ByteOrder::big_if(#test);));
            }
            MemberKind::Skip(size) => {
                let size = self.size(size);
                quote!(w.zeros(#size))
            }
            MemberKind::Align(align) => {
                let to = self.size(&align.to);
                quote!(w.align(#start, #to))
            }
            _ => return,
        };
        block.push(self.when_present(member, self.attempt(member, padding)));
    }

    /// `statements`, if the field is written.
    fn when_written(
        &self,
        member: MemberId,
        field: &Field,
        statements: TokenStream,
    ) -> TokenStream {
        let (stored, value) = (self.stored(field.var), self.temp("value"));
        match matches!(field.role, Role::Stored) && self.is_optional(member, field) {
            true => quote!(if let Some(#value) = &#stored { #statements }),
            false => self.when_present(member, statements),
        }
    }

    /// Pads up to the goal of an offset or a pool's size, which counts from `base`.
    fn reach(&self, extent: ExtentId, base: &impl quote::ToTokens) -> Option<TokenStream> {
        let goal = self.size(self.item[extent].goal_expr()?);
        let found = self.observation(extent);
        let look = matches!(self.item[extent].goal, Some(Goal::Next(_)))
            .then(|| quote!(let #found = w.offset_from(#base);));
        Some(self.attempt(
            self.item[extent].member,
            quote!({ #look w.fill_to(#base, #goal) }),
        ))
    }

    /// Pads up to an offset that an `at` can say, and notes it.
    fn place(&self, member: MemberId, offset: ExtentId, base: Base) -> TokenStream {
        let base = self.base(base);
        if matches!(self.item[offset].usage, ExtentUsage::Given) {
            let offset = self.size(&self.item[offset].value);
            return self.attempt(member, quote!(w.pad_to(#base, #offset)));
        }
        let (reach, observe) = (
            self.reach(offset, &base),
            self.observe(offset, quote!(w.offset_from(#base))),
        );
        quote!(#reach #observe)
    }

    /// The statements that encode a field's value, or zeros in its place.
    fn encode_field(&self, member: MemberId, field: &Field, progress: &Progress) -> TokenStream {
        let value = self
            .known_value(member, field, progress)
            .unwrap_or_else(|| {
                let ty = self.owned_type(field, &field.ty);
                Value::Place(quote!(<#ty as rt::Default>::default()))
            });
        let write = self.write_type(field, &field.ty, &value);
        if field.is_recursive {
            quote!(w.recurse(|w| { #write Ok(()) })?;)
        } else {
            write
        }
    }

    pub(super) fn stage(&self, member: MemberId) -> TokenStream {
        let Some(field) = self.item[member].as_field() else {
            return TokenStream::new();
        };
        let (staged, name) = (self.temp_of(member, "staged"), self.member_name(member));
        let write = self.when_written(
            member,
            field,
            self.encode_field(member, field, &Progress::default()),
        );
        quote!(let #staged = w.field(#name, |w| w.stage(|w| { #write Ok(()) }))?;)
    }

    fn write_field(&self, member: MemberId, field: &Field, progress: &Progress, block: &mut Block) {
        if let Placement::At { offset, base } = field.placement {
            block.push(self.when_written(member, field, self.place(member, offset, base)));
        }
        block.offer(&self.mark(Mark::Before(member)), quote!(w.position()));
        let staged = self.temp_of(member, "staged");
        let mut write = match progress.staged.contains(&member) {
            true => quote!(w.append(&#staged);),
            false => self.encode_field(member, field, progress),
        };
        if let Placement::Pooled { offset, pool } = field.placement {
            let (pool, found, piece) = (self.local(pool), self.temp("offset"), self.temp("entry"));
            let (entry, observe) = (
                self.temp_of(member, "entry"),
                self.observe(offset, quote!(#found)),
            );
            let keep = self
                .is_summed_alone(member)
                .then(|| quote!(#entry = #piece;));
            let (extent, free) = (&self.item[offset], self.observation(offset));
            let (method, goal) =
                match (&extent.goal, extent.goal_expr().map(|goal| self.size(goal))) {
                    (None, _) => (quote!(pooled), None),
                    (Some(Goal::Exact), goal) => (quote!(pooled_at), Some(quote!(#goal,))),
                    (Some(Goal::Next(_)), goal) => {
                        (quote!(pooled_from), Some(quote!(|#free: u64| Ok(#goal),)))
                    }
                };
            write = quote!(let (#found, #piece) = w.#method(#pool, #goal |w| { #write Ok(()) })?; #observe #keep);
        }
        block.push(self.when_written(
            member,
            field,
            self.attempt(member, super::types::as_result(write)),
        ));
        block.offer(&self.mark(Mark::After(member)), quote!(w.position()));
    }

    fn write_pool(&self, member: MemberId, pool: &Pool, block: &mut Block) {
        if let Some((offset, base)) = pool.offset {
            block.push(self.place(member, offset, base));
        }
        block.offer(&self.mark(Mark::Before(member)), quote!(w.position()));
        let (local, size) = (self.local(pool.var), self.temp("size"));
        let observe = pool.size.map(|extent| self.observe(extent, quote!(#size)));
        let start = self.mark(Mark::Before(member));
        let (put, measure) = (quote!(w.pool(#local)), quote!(w.offset_from(#start)));
        let size_value = match pool.size.and_then(|extent| self.reach(extent, &start)) {
            Some(reach) => {
                block.push(self.attempt(member, put));
                block.push(reach);
                measure
            }
            None => quote!(#put?),
        };
        block.push(self.attempt(member, quote!({ let #size = #size_value; #observe Ok(()) })));
        block.offer(&self.mark(Mark::After(member)), quote!(w.position()));
    }
}
