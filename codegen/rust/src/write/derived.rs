//! What a writer observes in the data, what it derives from that, and what it verifies.

use bytespec_front::ir::{
    self, Coverage, ExtentId, ExtentUsage, Field, Int, Mark, MemberId, MemberKind, Placement,
    Repeat, Role, Scalar, Type, VarId, VarKind, WriteStep,
};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::operand::Operand;
use crate::owned::{as_match, variant_name};
use crate::params::argument;
use crate::scope::{Scope, is_stored, value_scalar};
use crate::tokens::{Block, can_fail, int_type, number};

/// What an extent measures, and where it stands.
struct Site {
    what: &'static str,
    repr: Int,
    is_in_arm: bool,
}

impl Scope<'_> {
    fn site(&self, id: ExtentId) -> Site {
        let member = &self.item[self.item[id].member];
        let is_size = matches!(&member.kind, MemberKind::Pool(pool) if pool.size == Some(id));
        let mut site = Site {
            what: if is_size { "size" } else { "offset" },
            repr: Int::U64,
            is_in_arm: false,
        };
        let Some(field) = member.as_field() else {
            return site;
        };
        let mut has_passed_match = false;
        field.ty.walk(&mut |ty| {
            let (what, repr) = match ty {
                Type::Bytes { count, .. } if *count == Some(id) => ("count", Int::U64),
                Type::Array(array) if matches!(array.repeat, Repeat::Count(count) if count == id) => ("count", Int::U64),
                Type::Region(_) if ty.as_sized().map(|sized| sized.0) == Some(id) => ("size", Int::U64),
                Type::Region(region) if region.source.extent() == Some(id) => ("plain size", Int::U64),
                Type::Struct { id: callee, args } if args.contains(&id) => {
                    let callee = &self.cx.spec[*callee];
                    let param = args.iter().zip(&callee.params).find(|(arg, _)| **arg == id);
                    match param.map(|(_, &param)| &callee[param].kind) {
                        Some(VarKind::Param { repr, .. }) => ("argument", *repr),
                        _ => return,
                    }
                }
                other => return has_passed_match |= matches!(other, Type::Match(_)),
            };
            site = Site { what, repr, is_in_arm: has_passed_match };
        });
        site
    }

    /// The local that has what the writer observed of an extent.
    pub(super) fn observation(&self, id: ExtentId) -> Ident {
        let (member, what) = (self.item[id].member, self.site(id).what);
        let is_twin = |other: &usize| {
            self.item.extents[*other].member == member && self.site(ExtentId(*other)).what == what
        };
        let (what, earlier) = (what.replace(' ', "_"), (0..id.0).filter(is_twin).count());
        self.temp_of(
            member,
            &if earlier == 0 {
                what
            } else {
                format!("{what}{}", earlier + 1)
            },
        )
    }

    pub(super) fn observed_repr(&self, id: ExtentId) -> Int {
        self.site(id).repr
    }

    pub(crate) fn observed(&self, id: ExtentId) -> Operand {
        let local = self.observation(id);
        Operand::int(quote!(#local), self.observed_repr(id))
    }

    pub(super) fn is_always_reached(&self, id: ExtentId) -> bool {
        self.item[self.item[id].member].condition.is_none() && !self.site(id).is_in_arm
    }

    pub(super) fn is_counted(&self, id: ExtentId) -> bool {
        self.item
            .write
            .iter()
            .any(|step| matches!(step, WriteStep::Count(counted) if *counted == id))
    }

    /// Notes what the data has for an extent, or holds the data to the extent if that is given.
    pub(super) fn observe(&self, id: ExtentId, found: TokenStream) -> TokenStream {
        let local = self.observation(id);
        match self.item[id].usage {
            ExtentUsage::Given => {
                let agrees = self.agrees(id, Operand::int(found, self.observed_repr(id)));
                quote!(#agrees?;)
            }
            _ if self.is_counted(id) => TokenStream::new(),
            _ if self.is_always_reached(id) => quote!(#local = #found;),
            _ => quote!(#local = Some(#found);),
        }
    }

    fn agrees(&self, id: ExtentId, found: Operand) -> TokenStream {
        let ((stated, found), what) = (
            self.expr(&self.item[id].expected()).unify(found),
            self.site(id).what,
        );
        let (stated, found) = (stated.tokens, found.tokens);
        quote!(rt::agrees(#what, #stated, #found))
    }

    pub(super) fn count(&self, id: ExtentId) -> TokenStream {
        let member = self.item[id].member;
        let Some(field) = self.item[member].as_field() else {
            return TokenStream::new();
        };
        let (local, stored) = (self.observation(id), self.stored(field.var));
        let plain = matches!(field.ty.content(), Type::Region(_)).then(|| quote!(.plain));
        match self.is_optional(member, field) {
            true => {
                quote!(let #local = #stored.as_ref().map(|value| value #plain.len() as u64);)
            }
            false => quote!(let #local = #stored #plain.len() as u64;),
        }
    }

    /// The value that the first extent to be reached gives, or `otherwise`.
    fn first_reached(
        &self,
        sources: &[ExtentId],
        otherwise: i128,
        convert: &dyn Fn(Operand) -> TokenStream,
    ) -> TokenStream {
        let Some((&id, rest)) = sources.split_first() else {
            return number(otherwise);
        };
        let ExtentUsage::Derives { inverse, .. } = &self.item[id].usage else {
            return self.first_reached(rest, otherwise, convert);
        };
        let (value, local) = (convert(self.expr(inverse)), self.observation(id));
        if self.is_always_reached(id) {
            return value;
        }
        let rest = self.first_reached(rest, otherwise, convert);
        quote!(if let Some(#local) = #local { #value } else { #rest })
    }

    pub(super) fn bind(&self, var: VarId, block: &mut Block) {
        let (declared, local) = (&self.item[var], self.local(var));
        let value = match &declared.kind {
            VarKind::Param { repr, derived_from } => {
                let all = bytespec_front::ir::Interval::ALL.into();
                self.first_reached(derived_from, 0, &|value| {
                    argument(value, &all, declared, *repr)
                })
            }
            VarKind::Field(member) => {
                let Some(field) = self.item.field_of(var) else {
                    return;
                };
                self.derived_value(*member, field)
            }
            _ => self
                .let_value(var)
                .map(|value| self.let_tokens(var, value))
                .unwrap_or_default(),
        };
        let name = &declared.name.text;
        let ty = self
            .var_repr(var)
            .map(int_type)
            .filter(|_| !matches!(declared.kind, VarKind::Let(_)));
        let ty = ty.map(|ty| match (&declared.kind, self.item.field_of(var)) {
            (VarKind::Field(member), Some(field)) => {
                self.optional_type(*member, field, quote!(#ty))
            }
            _ => quote!(#ty),
        });
        match ty.map(|ty| quote!(: #ty)) {
            ty if can_fail(&value) => {
                block.push(quote!(let #local #ty = w.field(#name, |w| Ok(#value))?;))
            }
            None => block.offer(local, value),
            ty => block.push(quote!(let #local #ty = #value;)),
        }
    }

    fn derived_value(&self, member: MemberId, field: &Field) -> TokenStream {
        let int = value_scalar(&field.ty)
            .filter(|scalar| matches!(scalar, Scalar::Int(_)))
            .and_then(|scalar| self.cx.scalar_repr(scalar));
        let convert = |value: Operand| int.map_or(value.tokens.clone(), |int| value.fitted(int));
        let condition = self.item[member]
            .condition
            .as_ref()
            .map(|condition| self.expr(condition).tokens);
        match &field.role {
            Role::Computed(value) => self.or_absent(condition, field, convert(self.expr(value))),
            Role::Measured(sources) => {
                let value = self.first_reached(sources, field.default.unwrap_or(0), &convert);
                // With a default, the value is kept so that `verify_presence` can compare the two.
                self.or_absent(condition.filter(|_| field.default.is_none()), field, value)
            }
            _ => TokenStream::new(),
        }
    }

    pub(super) fn patch(&self, member: MemberId) -> Option<TokenStream> {
        let field = self.item[member].as_field()?;
        let (start, end) = (
            self.mark(Mark::Before(member)),
            self.mark(Mark::After(member)),
        );
        let Role::Checksum(definition) = &field.role else {
            let (value, bytes, order) = (
                self.var(field.var).tokens,
                self.temp("bytes"),
                self.order(field.order),
            );
            let fill = match field.ty.content() {
                Type::Number(ir::Number {
                    value: scalar,
                    encoding: ir::NumberEncoding::Fixed,
                }) => {
                    let (order, encoding) = (
                        self.scalar_order(*scalar, field.order),
                        self.cx.encoding(*scalar),
                    );
                    let raw = self.raw(*scalar, value);
                    quote!(#order.set::<#encoding>(#bytes, 0, #raw))
                }
                Type::Number(ir::Number {
                    encoding: ir::NumberEncoding::Width(_),
                    value:
                        ir::Scalar::Int(ir::Int {
                            is_signed: true, ..
                        }),
                }) => quote!(#order.set_int(#bytes, #value)),
                _ => quote!(#order.set_uint(#bytes, #value)),
            };
            return Some(self.when_present(
                member,
                self.attempt(
                    member,
                    quote!(w.patch(#start, #end - #start, |#bytes| #fill)),
                ),
            ));
        };
        let sum = self.checksum(field, definition);
        let statement = match &definition.coverage {
            Coverage::Range(from, to) => {
                let (from, to, holes) = (self.mark(*from), self.mark(*to), self.holes(definition));
                quote!(w.patch_sum(#start, #sum, #from..#to, #holes);)
            }
            Coverage::Pooled(target) => {
                let entry = self.temp_of(*target, "entry");
                quote!(w.patch_sum_of(#start, #sum, #entry.bytes());)
            }
            Coverage::Plain(source) => {
                let data = self.guarded(member, {
                    let data = self.var(self.item[*source].as_field()?.var).atom();
                    quote!(&#data.plain)
                });
                let plain = self.temp("plain");
                quote!(let #plain = #data; w.patch_sum_of(#start, #sum, #plain);)
            }
            Coverage::File => self.attempt(member, quote!(w.patch_file_sum(#start, #sum))),
        };
        Some(self.when_present(member, statement))
    }

    pub(super) fn verify_extent(&self, id: ExtentId) -> TokenStream {
        let (local, verify) = (
            self.observation(id),
            self.attempt(self.item[id].member, self.agrees(id, self.observed(id))),
        );
        if self.is_always_reached(id) {
            verify
        } else {
            quote!(if let Some(#local) = #local { #verify })
        }
    }

    pub(super) fn verify_presence(&self, member: MemberId) -> Option<TokenStream> {
        let field = self.item[member].as_field()?;
        let condition = self.expr(self.item[member].condition.as_ref()?);
        let result = match self.default(field) {
            Some(default) => {
                let (condition, value) = (condition.atom(), self.var(field.var).atom());
                quote!(rt::defaulted(#condition || #value == #default))
            }
            None if is_stored(field) => {
                let (condition, stored) = (condition.tokens, self.stored(field.var));
                quote!(rt::presence(#condition, #stored.is_some()))
            }
            None => return None,
        };
        Some(self.attempt(member, result))
    }

    pub(super) fn verify_arm(&self, member: MemberId) -> Option<TokenStream> {
        let field = self.item[member].as_field()?;
        let (choice, ty) = (as_match(field)?, self.field_item(field, ""));
        let selected = self.select_arm(choice, |arm| {
            let (name, variant) = (&arm.name.text, variant_name(arm));
            let value = self.temp("value");
            quote!(rt::selects(matches!(#value, #ty::#variant { .. }), #name))
        });
        let (value, stored) = (self.temp("value"), self.stored(field.var));
        Some(match self.is_optional(member, field) {
            true => {
                let verify = self.attempt(member, selected);
                quote!(if let Some(#value) = &#stored { #verify })
            }
            false => self.attempt(member, quote!({ let #value = &#stored; #selected })),
        })
    }

    pub(super) fn verify_check(&self, member: MemberId) -> Option<TokenStream> {
        let field = match &self.item[member].kind {
            MemberKind::Assert(check) => return Some(self.attempt(member, self.check(check))),
            _ => self.item[member]
                .as_field()
                .filter(|field| !matches!(field.placement, Placement::Pinned { .. }))?,
        };
        let verify = self.attempt(member, self.check(field.check.as_ref()?));
        let stored = self.stored(field.var);
        Some(match is_stored(field) && self.is_optional(member, field) {
            true => quote!(if #stored.is_some() { #verify }),
            false => self.when_present(member, verify),
        })
    }
}
