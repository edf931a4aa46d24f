//! Readers. Owned values and views follow the same steps, and differ in what they keep.

mod arrays;
mod field;
mod run;
mod types;

use bytespec_front::ir::{
    Coverage, Field, Mark, MemberId, MemberKind, Placement, Pool, ReadStep, Role, VarId, VarKind,
};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

pub(crate) use run::offset_in_run;
pub(crate) use types::codec_tokens;

use crate::names::ident;
use crate::scope::{Mode, Scope};
use crate::tokens::{Block, allow_lints, can_fail, number};

pub(crate) fn decode_impl(scope: &Scope<'_>) -> TokenStream {
    let Scope { cx, id, item, .. } = *scope;
    let (name, params, endian) = (ident(&item.name.text), cx.params_type(id), &cx.endian);
    let (allow, inline, value) = (
        allow_lints(),
        inline_attribute(scope),
        scope.owned_literal(),
    );
    let body = scope.read_steps().finish(quote!(Ok(#value)));
    let bulk = item
        .layout
        .stride
        .as_ref()
        .map(|_| quote!(rt::read_in_bulk!('a);));
    quote! {
        #allow
        impl<'a> rt::Decode<'a> for #name {
            #inline
            fn decode<#endian: rt::Endian>(r: &mut rt::Reader<'a>, e: #endian, params: #params) -> rt::Result<Self> {
                #body
            }
            #bulk
        }
    }
}

/// A small record is inlined into the loop over its array, where its bounds checks fold away.
pub(crate) fn inline_attribute(scope: &Scope<'_>) -> TokenStream {
    const SMALL_WEIGHT: u64 = 512;
    let layout = &scope.item.layout;
    let is_leaf = || {
        scope
            .item
            .fields()
            .all(|(_, field)| crate::context::named_structs(&field.ty).is_empty())
    };
    if layout.weight <= SMALL_WEIGHT && (layout.stride.is_some() || is_leaf()) {
        quote!(#[cfg_attr(not(debug_assertions), inline(always))])
    } else {
        quote!(#[inline])
    }
}

impl Scope<'_> {
    /// The statements that read the struct, after which each variable is in its local.
    pub(crate) fn read_steps(&self) -> Block {
        let mut block = Block::default();
        self.bind_params(&mut block);
        block.offer(&self.mark(Mark::Start), quote!(r.position()));
        let extent = self.temp("extent");
        let has_jumps = (0..self.item.members.len()).any(|index| self.has_at(MemberId(index)));
        let mut closing = Block::default();
        if has_jumps {
            block.push(quote!(let mut #extent = rt::Extent::default();));
            closing.push(quote!(r.finish(#extent);));
        }
        if self.item.trailer.is_some() {
            let trailer = self.temp("trailer");
            closing.push(quote!(r.skip_trailer(#trailer)?;));
        }
        closing.offer(&self.mark(Mark::End), quote!(r.position()));
        for (index, step) in self.item.read.iter().enumerate() {
            let statements = self.read_step(step, self.item.read.get(index + 1));
            if statements.mentions(&self.mark(Mark::End)) {
                block.append(std::mem::take(&mut closing));
            }
            block.append(statements);
        }
        block.append(closing);
        block
    }

    fn read_step(&self, step: &ReadStep, next: Option<&ReadStep>) -> Block {
        let mut block = Block::default();
        let trailer = self.temp("trailer");
        match step {
            ReadStep::Run(run) => self.read_run(run, &mut block),
            ReadStep::Member(member) => self.read_member(*member, &mut block),
            ReadStep::OpenPool(member) => {
                if let MemberKind::Pool(pool) = &self.item[*member].kind {
                    let is_here = matches!(next, Some(ReadStep::Member(next)) if next == member);
                    block.push(self.open_pool(*member, pool, is_here));
                }
            }
            ReadStep::Verify(_) if self.mode == Mode::Locate => {}
            ReadStep::Verify(member) => {
                let field = self.item[*member].as_field();
                block.push(
                    field
                        .map(|field| self.verify(*member, field))
                        .unwrap_or_default(),
                );
            }
            ReadStep::EnterTrailer => {
                let declared = self.item.trailer.as_ref();
                let min_size = number(declared.map_or(0, |trailer| trailer.min_size));
                let magic = declared
                    .and_then(|trailer| trailer.magic.as_deref())
                    .map(Literal::byte_string);
                let magic = magic.map_or(quote!(None), |magic| quote!(Some(#magic)));
                block.push(quote!(let #trailer = r.enter_trailer(#min_size, #magic)?;));
            }
            ReadStep::LeaveTrailer => block.push(quote!(r.leave_trailer(#trailer)?;)),
        }
        block
    }

    fn read_member(&self, member: MemberId, block: &mut Block) {
        let name = self.member_name(member);
        let start = self.mark(Mark::Start);
        let padding = match &self.item[member].kind {
            MemberKind::Field(field) => return self.read_field(member, field, block),
            MemberKind::Pool(pool) => return self.skip_pool(member, pool, block),
            MemberKind::Let { var, .. }
                if self.mode == Mode::Locate && self.depends_on_data(*var) =>
            {
                return;
            }
            MemberKind::Let { var, value } => {
                let (local, value) = (
                    self.local(*var),
                    self.guarded(member, self.let_tokens(*var, value)),
                );
                return if can_fail(&value) {
                    block.push(quote!(let #local = #value;))
                } else {
                    block.offer(local, value)
                };
            }
            MemberKind::ChooseOrder(test) => {
                let test = self.guarded(member, self.expr(test).tokens);
                return block.push(quote!(let order = rt::ByteOrder::big_if(#test);));
            }
            MemberKind::Assert(check) if self.mode != Mode::Locate => self.check(check),
            MemberKind::Align(align) if self.takes_unchecked() => {
                let to = self.size(&align.to);
                return block.push(self.when_present(member, quote!(r.locate_align(#start, #to);)));
            }
            MemberKind::Skip(size) => {
                let size = self.size(size);
                self.with("count", size, |count| quote!(r.take(#count)).into())
                    .into_token_stream()
            }
            MemberKind::Align(align) => {
                let (to, method) = (
                    self.size(&align.to),
                    if align.may_end_early {
                        quote!(align_or_end)
                    } else {
                        quote!(align)
                    },
                );
                self.with("to", to, |to| quote!(r.#method(#start, #to)).into())
                    .into_token_stream()
            }
            MemberKind::Assert(_) | MemberKind::Aligned(_) | MemberKind::SizeAssert(_) => return,
        };
        block.push(self.bind_condition(member, false).unwrap_or_default());
        let padding = self.named(name, padding);
        block.push(self.when_present(member, quote!(#padding?;)));
    }

    /// Whether bounds checks are left out. Those of a fixed-size struct fold away by themselves.
    fn takes_unchecked(&self) -> bool {
        self.mode == Mode::Locate && self.item.layout.fixed.is_none()
    }

    /// Whether a variable's value comes from bytes, as opposed to from parameters alone.
    fn depends_on_data(&self, var: VarId) -> bool {
        let mut pending = vec![var];
        let mut seen = std::collections::HashSet::new();
        while let Some(var) = pending.pop() {
            match self.let_value(var) {
                Some(value) => {
                    pending.extend(value.vars().into_iter().filter(|&var| seen.insert(var)))
                }
                None if matches!(self.item[var].kind, VarKind::Param { .. }) => {}
                None => return true,
            }
        }
        false
    }

    fn has_at(&self, member: MemberId) -> bool {
        match &self.item[member].kind {
            MemberKind::Field(field) => matches!(field.placement, Placement::At { .. }),
            MemberKind::Pool(pool) => pool.offset.is_some(),
            _ => false,
        }
    }

    fn open_pool(&self, member: MemberId, pool: &Pool, is_here: bool) -> TokenStream {
        let (local, name) = (self.local(pool.var), self.member_name(member));
        let (start, offset) = match pool.offset {
            Some((offset, base)) => (self.base(base), self.size(&self.item[offset].value)),
            None => (quote!(r.position()), quote!(0)),
        };
        let size = pool.size.filter(|_| is_here || pool.offset.is_some());
        let size = optional(size.map(|size| self.size(&self.item[size].value)));
        let base = optional(pool.base.map(|base| self.base(base)));
        quote! {
            let #local = r.field(#name, |r| {
                let (offset, size) = (#offset, #size);
                r.pool(#start, offset, size, #base)
            })?;
        }
    }

    fn skip_pool(&self, member: MemberId, pool: &Pool, block: &mut Block) {
        let name = self.member_name(member);
        if let Some((offset, base)) = pool.offset {
            block.push(self.jump(member, offset, base));
        }
        block.offer(&self.mark(Mark::Before(member)), quote!(r.position()));
        match pool.size.map(|size| self.size(&self.item[size].value)) {
            Some(size) => {
                block.push(quote!(r.field(#name, |r| { let size = #size; r.take(size) })?;))
            }
            None if !self.item.pool_takes_rest(member) => {}
            None => block.push(quote!(r.take_rest();)),
        }
        block.offer(&self.mark(Mark::After(member)), quote!(r.position()));
    }

    /// Compares a computed field or a checksum with its definition.
    fn verify(&self, member: MemberId, field: &Field) -> TokenStream {
        let (start, stored) = (self.mark(Mark::Before(member)), self.var(field.var));
        let result = match &field.role {
            Role::Computed(value) => {
                let stored = self.number_of(stored, &self.item[field.var].ty);
                let (computed, stored) = self.number(value).unify(stored);
                let (computed, stored) = (computed.tokens, stored.tokens);
                quote!(rt::same(#computed, #stored))
            }
            Role::Checksum(definition) => {
                let (sum, stored) = (self.checksum(field, definition), stored.size());
                match &definition.coverage {
                    Coverage::Range(from, to) => {
                        let (from, to, holes) =
                            (self.mark(*from), self.mark(*to), self.holes(definition));
                        quote!(r.check_sum(#sum, #from..#to, #holes, #stored))
                    }
                    Coverage::Pooled(target) => {
                        let range = self.temp_of(*target, "range");
                        quote!(r.check_sum(#sum, #range.0..#range.1, &[], #stored))
                    }
                    Coverage::File => quote!(r.check_file_sum(#sum, #start, #stored)),
                    Coverage::Plain(source) => self.verify_plain(*source, &sum, &stored),
                }
            }
            _ => return TokenStream::new(),
        };
        self.when_read(
            member,
            field,
            self.checked_at(member, &quote!(#start), result),
        )
    }

    fn verify_plain(
        &self,
        source: MemberId,
        sum: &TokenStream,
        stored: &TokenStream,
    ) -> TokenStream {
        let data = self.item[source]
            .as_field()
            .map(|field| self.var(field.var).atom());
        match self.mode {
            Mode::Owned => quote!(r.check_plain_sum(#sum, &#data.plain, #stored)),
            _ => {
                quote!(if r.is_validating() { r.check_inflated_sum(#sum, #data, #stored) } else { Ok(()) })
            }
        }
    }

    /// A statement that fails, in this member and at this offset, if `result` does.
    fn checked_at(
        &self,
        member: MemberId,
        offset: &TokenStream,
        result: TokenStream,
    ) -> TokenStream {
        let name = self.member_name(member);
        let starts_block = result.to_string().starts_with("if ");
        let result = if can_fail(&result) || starts_block {
            quote!(rt::attempt(|| #result))
        } else {
            result
        };
        quote!(#result.in_field(#name, #offset)?;)
    }
}

fn optional(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}
