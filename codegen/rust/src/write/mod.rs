//! Writers, which follow a struct's write plan step by step.

mod derived;
mod members;
mod types;

use std::collections::HashSet;

use bytespec_front::ir::{
    self, Base, ExtentId, ExtentUsage, Mark, MemberId, MemberKind, Placement, StructId, Type,
    VarId, WriteStep,
};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::context::Context;
use crate::names::ident;
use crate::params::is_derived;
use crate::read::inline_attribute;
use crate::scope::Scope;
use crate::tokens::{Block, allow_lints, number};

/// What the steps so far have done.
#[derive(Default)]
struct Progress {
    bound: HashSet<VarId>,
    staged: HashSet<MemberId>,
}

/// Whether a type can be part of a plain struct.
pub(crate) fn is_plain_type(cx: &Context<'_>, ty: &Type) -> bool {
    match ty {
        Type::Number(ir::Number {
            value: _,
            encoding: ir::NumberEncoding::Fixed,
        })
        | Type::Number(ir::Number {
            encoding: ir::NumberEncoding::Width(_),
            ..
        })
        | Type::Bytes {
            inline: Some(_), ..
        } => true,
        Type::Array(array) => array.inline.is_some() && is_plain_type(cx, &array.element),
        Type::Struct { id, .. } => is_plain(cx, *id),
        _ => false,
    }
}

/// Whether a struct can be written into a slice of its stride: front to back, with no pool.
pub(crate) fn is_plain(cx: &Context<'_>, id: StructId) -> bool {
    if let Some(&known) = cx.plain.borrow().get(&id) {
        return known;
    }
    let item = &cx.spec[id];
    let verdict = item.layout.stride.is_some()
        && !item.params.iter().any(|&param| is_derived(&item[param]))
        && !item
            .write
            .iter()
            .any(|step| matches!(step, WriteStep::Stage(_) | WriteStep::Patch(_)))
        && item.fields().all(|(_, field)| match field.placement {
            Placement::Next => !field.is_recursive && is_plain_type(cx, &field.ty),
            Placement::Pinned { .. } => true,
            Placement::At { .. } | Placement::Pooled { .. } => false,
        });
    cx.plain.borrow_mut().insert(id, verdict);
    verdict
}

pub(crate) fn encode_impl(scope: &Scope<'_>) -> TokenStream {
    let Scope { cx, id, item, .. } = *scope;
    let (name, params, endian) = (ident(&item.name.text), cx.params_type(id), &cx.endian);
    let (allow, inline) = (allow_lints(), inline_attribute(scope));
    let (plain, body) = if is_plain(cx, id) {
        let body = scope.write_steps().finish(quote!(Ok(())));
        let plain = quote! {
            #allow
            impl rt::Plain for #name {
                #inline
                fn store(&self, w: &mut impl rt::Sink, e: impl rt::Endian, params: #params) -> rt::Result<()> {
                    #body
                }
            }
        };
        (
            Some(plain),
            quote!(rt::Plain::store(self, w, e, params).map(|()| params)),
        )
    } else {
        (None, scope.encode_body())
    };
    let bulk = plain.as_ref().map(|_| quote!(rt::write_in_bulk!();));
    quote! {
        #plain

        #allow
        impl rt::Encode for #name {
            #inline
            fn encode<#endian: rt::Endian>(&self, w: &mut rt::Writer, e: #endian, params: #params) -> rt::Result<#params> {
                #body
            }
            #bulk
        }
    }
}

impl Scope<'_> {
    /// The body of `Encode::encode`.
    pub(crate) fn encode_body(&self) -> TokenStream {
        self.with_pools(self.write_steps().finish(self.found_params()))
    }

    /// The writer's result: the parameters, with the derived ones as it found them.
    fn found_params(&self) -> TokenStream {
        let params = &self.item.params;
        if !params.iter().any(|&param| is_derived(&self.item[param])) {
            return quote!(Ok(params));
        }
        if self.record().is_some() {
            let (ty, locals) = (
                self.cx.params_type(self.id),
                params.iter().map(|&param| self.local(param)),
            );
            let names = params
                .iter()
                .map(|&param| self.cx.field_name(self.id, param));
            return quote!(Ok(#ty { #(#names: #locals,)* ..params }));
        }
        let (ty, locals) = (
            self.cx.params_type(self.id),
            params.iter().map(|&param| self.local(param)),
        );
        quote!(Ok(#ty::new(#(#locals),*)))
    }

    fn with_pools(&self, body: TokenStream) -> TokenStream {
        let pools = self
            .item
            .members
            .iter()
            .filter_map(|member| match &member.kind {
                MemberKind::Pool(pool) => Some(pool),
                _ => None,
            });
        let handles = self.temp("pools");
        let (rules, locals): (Vec<TokenStream>, TokenStream) = (pools.enumerate())
            .map(|(index, pool)| {
                let base = match pool.base {
                    None => quote!(Pool),
                    Some(Base::Struct) => quote!(Struct),
                    Some(Base::File) => quote!(File),
                };
                let (align, is_shared) = (number(pool.entry_align), pool.is_shared);
                let (local, index) = (self.local(pool.var), number(index));
                let rules = quote!(rt::PoolRules { base: rt::PoolBase::#base, entry_align: #align, is_shared: #is_shared });
                (rules, quote!(let #local = #handles[#index];))
            })
            .unzip();
        if rules.is_empty() {
            body
        } else {
            quote!(w.with_pools(&[#(#rules),*], |w, #handles| { #locals #body }))
        }
    }

    pub(crate) fn write_steps(&self) -> Block {
        let mut block = Block::default();
        self.bind_params(&mut block);
        block.offer(&self.mark(Mark::Start), quote!(w.position()));
        if self.selects_order() {
            block.offer(&ident("order"), self.stored_order());
        }
        self.prepare_fields(&mut block);
        self.declare_observations(&mut block);
        let mut progress = Progress::default();
        let trailer = self.item.trailer.as_ref();
        let mut before_trailer = trailer.map(|trailer| trailer.first);
        for step in &self.item.write {
            let first = match step {
                WriteStep::Run(run) => run.slots.first().map(|slot| slot.member),
                WriteStep::Member(member) => Some(*member).filter(|&member| {
                    !matches!(self.item[member].kind, MemberKind::ChooseOrder(_))
                }),
                _ => None,
            };
            if before_trailer
                .take_if(|trailer| first >= Some(*trailer))
                .is_some()
            {
                let start = self.mark(Mark::Start);
                block.push(quote!(w.end_region(#start);));
            }
            // Only the last of these is used, and by then every member is written.
            block.offer(&self.mark(Mark::End), quote!(w.position()));
            self.write_step(step, &mut progress, &mut block);
        }
        if let Some((trailer, magic)) =
            trailer.and_then(|trailer| Some((trailer, trailer.magic.as_ref()?)))
        {
            let first = self
                .item
                .fields()
                .map(|(member, _)| member)
                .find(|&member| member >= trailer.first);
            let start = self.mark(first.map_or(Mark::Start, Mark::Before));
            let (min_size, magic) = (number(trailer.min_size), Literal::byte_string(magic));
            block.push(quote!(w.check_trailer(#start, #min_size, #magic)?;));
        }
        self.verify_kept(&mut block);
        block
    }

    fn declare_observations(&self, block: &mut Block) {
        for (index, extent) in self.item.extents.iter().enumerate() {
            let id = ExtentId(index);
            if !matches!(extent.usage, ExtentUsage::Given)
                && !self.is_counted(id)
                && self.is_written(extent.member)
            {
                let (local, ty) = (
                    self.observation(id),
                    crate::tokens::int_type(self.observed_repr(id)),
                );
                block.push(match self.is_always_reached(id) {
                    true => quote!(let mut #local: #ty = 0;),
                    false => quote!(let mut #local: rt::Option<#ty> = None;),
                });
            }
        }
        for (member, _) in self
            .item
            .fields()
            .filter(|&(member, _)| self.is_summed_alone(member))
        {
            let entry = self.temp_of(member, "entry");
            block.push(quote!(let mut #entry = rt::Piece::default();));
        }
    }

    fn is_written(&self, member: MemberId) -> bool {
        !self.item[member]
            .as_field()
            .is_some_and(|field| matches!(field.placement, Placement::Pinned { .. }))
    }

    fn write_step(&self, step: &WriteStep, progress: &mut Progress, block: &mut Block) {
        match *step {
            WriteStep::Count(extent) => block.push(self.count(extent)),
            WriteStep::Bind(var) => {
                self.bind(var, block);
                progress.bound.insert(var);
            }
            WriteStep::Stage(member) => {
                block.push(self.stage(member));
                progress.staged.insert(member);
            }
            WriteStep::Run(ref run) => self.write_run(run, progress, block),
            WriteStep::Member(member) => self.write_member(member, progress, block),
            WriteStep::Patch(member) => block.push(self.patch(member).unwrap_or_default()),
            WriteStep::VerifyExtent(extent) => block.push(self.verify_extent(extent)),
            WriteStep::VerifyPresence(member) => {
                block.push(self.verify_presence(member).unwrap_or_default())
            }
            WriteStep::VerifyArm(member) => block.push(self.verify_arm(member).unwrap_or_default()),
            WriteStep::VerifyCheck(member) => {
                block.push(self.verify_check(member).unwrap_or_default())
            }
        }
    }

    /// A statement that runs `result` with the member's name on its error.
    fn attempt(&self, member: MemberId, result: impl quote::ToTokens) -> TokenStream {
        let result = self.named(self.member_name(member), result);
        quote!(#result?;)
    }
}
