//! Reading a field outside a run: its condition, its place, its checks, and what a view keeps of it.

use bytespec_front::ir::{
    self, Base, Coverage, ExtentId, Field, Mark, MemberId, Placement, Role, Type,
};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::scope::{Mode, Scope, value_scalar};
use crate::tokens::{Block, Code, number};
use crate::view::Storage;

impl Scope<'_> {
    pub(super) fn read_field(&self, member: MemberId, field: &Field, block: &mut Block) {
        let storage = self.mode.is_view().then(|| self.storage(member, field));
        let is_pinned = matches!(field.placement, Placement::Pinned { .. });
        if (self.mode == Mode::Owned && is_pinned)
            || (self.mode == Mode::Locate && matches!(storage, Some(Storage::Pointer)))
        {
            return;
        }
        block.push(
            self.bind_condition(member, self.is_gated(field))
                .unwrap_or_default(),
        );
        if let Placement::At { offset, base } = field.placement {
            block.push(self.when_present(member, self.jump(member, offset, base)));
        }
        if self.is_summed_alone(member) {
            let range = self.temp_of(member, "range");
            block.push(quote!(let mut #range = (0, 0);));
        }
        let start = self.mark(Mark::Before(member));
        block.offer(&start, quote!(r.position()));
        match storage {
            Some(Storage::Bytes) => self.read_scalar_bytes(member, field, block),
            Some(Storage::Lazy) => self.read_lazy(member, field, block),
            _ => block.push(self.read_value(member, field)),
        }
        block.offer(&self.mark(Mark::After(member)), quote!(r.position()));
        if self.mode != Mode::Locate {
            block.push(self.when_read(
                member,
                field,
                self.field_checks(member, field, &quote!(#start)),
            ));
        }
    }

    pub(super) fn jump(&self, member: MemberId, offset: ExtentId, base: Base) -> TokenStream {
        let (name, extent, local) = (
            self.member_name(member),
            self.temp("extent"),
            self.temp("offset"),
        );
        let (base, offset) = (self.base(base), self.size(&self.item[offset].value));
        quote!(r.field(#name, |r| { let #local = #offset; r.jump(&mut #extent, #base, #local) })?;)
    }

    /// When the field is read, unless that is always.
    fn read_condition(&self, member: MemberId, field: &Field) -> Option<TokenStream> {
        match (self.is_gated(field), self.condition(member)) {
            (false, condition) => condition,
            (true, None) => Some(quote!(r.is_validating())),
            (true, Some(condition)) => Some(quote!(r.is_validating() && (#condition))),
        }
    }

    /// `statements`, if the field was read.
    pub(super) fn when_read(
        &self,
        member: MemberId,
        field: &Field,
        statements: TokenStream,
    ) -> TokenStream {
        match self.read_condition(member, field) {
            Some(condition) if !statements.is_empty() => quote!(if #condition { #statements }),
            _ => statements,
        }
    }

    fn read_value(&self, member: MemberId, field: &Field) -> TokenStream {
        let (local, name, read) = (
            self.local(field.var),
            self.member_name(member),
            self.read_placed(member, field),
        );
        let read = self.named(name, read);
        let value = self.or_absent(self.read_condition(member, field), field, quote!(#read?));
        quote!(let #local = #value;)
    }

    /// Keeps a scalar's bytes, which are empty if it is absent.
    fn read_scalar_bytes(&self, member: MemberId, field: &Field, block: &mut Block) {
        let (bytes, name, local) = (
            self.temp_of(member, "bytes"),
            self.member_name(member),
            self.local(field.var),
        );
        let take = self.named(name, self.skip(field, &field.ty));
        let size = match &field.ty {
            Type::Number(ir::Number {
                encoding: ir::NumberEncoding::Width(width),
                ..
            }) => self.size(width),
            other => {
                number(value_scalar(other).map_or(0, |scalar| self.cx.spec.scalar_size(scalar)))
            }
        };
        let mut taken = match self.takes_unchecked() {
            true => quote!(r.locate(#size)),
            false => quote!(#take?),
        };
        if let Some(condition) = self.condition(member) {
            taken = quote!(if #condition { #taken } else { &[] });
        }
        block.push(quote!(let #bytes = #taken;));
        let value = self.bytes_value(member, field, &quote!(#bytes), &quote!(r.origin(#bytes)));
        match self.mode {
            Mode::Locate => {}
            _ if crate::view::accessor_can_fail(self, field.var) => {
                block.push(quote!(let #local = #value;))
            }
            _ => block.offer(local, value),
        }
    }

    /// The value of a scalar field, from its bytes. `origin` is the view's.
    pub(crate) fn bytes_value(
        &self,
        member: MemberId,
        field: &Field,
        bytes: &TokenStream,
        origin: &TokenStream,
    ) -> TokenStream {
        let order = self.order(field.order);
        let value = match field.ty {
            Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }) => {
                let (order, encoding) = (
                    self.scalar_order(scalar, field.order),
                    self.cx.encoding(scalar),
                );
                let (raw, name) = (
                    quote!(#order.load::<#encoding>(#bytes)),
                    self.member_name(member),
                );
                let ty = self.cx.scalar_type(scalar);
                if self.cx.spec.scalar_needs_check(scalar) {
                    quote!(#origin.closed::<#ty>(#name, #bytes, #raw)?)
                } else {
                    raw
                }
            }
            Type::Number(ir::Number {
                encoding: ir::NumberEncoding::Width(_),
                value:
                    ir::Scalar::Int(ir::Int {
                        is_signed: true, ..
                    }),
            }) => quote!(#order.int(#bytes)),
            _ => quote!(#order.uint(#bytes)),
        };
        self.or_absent(
            self.item[member]
                .condition
                .as_ref()
                .map(|_| quote!(!#bytes.is_empty())),
            field,
            value,
        )
    }

    /// Keeps a field's bytes, to read it again when it is asked for.
    fn read_lazy(&self, member: MemberId, field: &Field, block: &mut Block) {
        let (bytes, name, condition) = (
            self.temp_of(member, "bytes"),
            self.member_name(member),
            self.condition(member),
        );
        let kept = if self.mode == Mode::Locate {
            let skip = self.skip(field, &field.ty);
            quote!(r.field(#name, |r| #skip)?)
        } else {
            let before = self.temp_of(member, "from");
            block.push(quote!(let #before = r.peek();));
            block.push(self.read_value(member, field));
            quote!(r.since(#before).bytes())
        };
        let kept = condition.map_or(
            kept.clone(),
            |condition| quote!(if #condition { Some(#kept) } else { None }),
        );
        block.push(quote!(let #bytes = #kept;));
    }

    /// Reads a field's value from its place: here, or wherever it points.
    pub(crate) fn read_placed(&self, member: MemberId, field: &Field) -> Code {
        let weight = number(self.item.layout.weight);
        let mut read = self.read_type(field, &field.ty);
        if field.is_recursive {
            read = quote!(r.recurse(#weight, |r| #read)).into();
        }
        if self.mode.is_view() && self.is_sealed(member, field) {
            read = quote!(r.sealed(|r| #read)).into();
        }
        if self.is_summed_alone(member) && self.mode != Mode::Access {
            let range = self.temp_of(member, "range");
            read = quote!(r.noting_range(&mut #range, |r| #read)).into();
        }
        let local = self.temp("offset");
        let (offset, jump) = match &field.placement {
            Placement::Next | Placement::At { .. } => return read,
            Placement::Pooled { offset, pool } => {
                let pool = self.local(*pool);
                (
                    &self.item[*offset].value,
                    quote!(r.pooled(#pool, #local, #weight, |r| #read)),
                )
            }
            Placement::Pinned { offset, base } => {
                let base = self.base(*base);
                (offset, quote!(r.pinned(#base, #local, #weight, |r| #read)))
            }
        };
        let offset = self.size(offset);
        Code::from(jump).after(quote!(let #local = #offset;))
    }

    /// Whether a checksum covers this pooled field.
    pub(crate) fn is_summed_alone(&self, member: MemberId) -> bool {
        self.item.fields().any(|(_, field)| {
            matches!(&field.role, Role::Checksum(sum) if matches!(sum.coverage, Coverage::Pooled(target) if target == member))
        })
    }

    /// Checks a field's magic or constant, and its `where`.
    pub(super) fn field_checks(
        &self,
        member: MemberId,
        field: &Field,
        offset: &TokenStream,
    ) -> TokenStream {
        let constant = match &field.role {
            Role::Magic(magic) => {
                let (magic, found) = (Literal::byte_string(magic), self.var(field.var).atom());
                Some(quote!(rt::magic(#magic, &#found[..])))
            }
            Role::Constant(value) => {
                let (value, found) = (
                    number(*value),
                    self.number_of(self.var(field.var), &self.item[field.var].ty)
                        .tokens,
                );
                Some(quote!(rt::same(#value, #found)))
            }
            _ => None,
        };
        let checks = constant
            .into_iter()
            .chain(field.check.as_ref().map(|check| self.check(check)));
        checks
            .map(|result| self.checked_at(member, offset, result))
            .collect()
    }
}
