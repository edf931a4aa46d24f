//! Sizes that involve foreign types. The checker gives those of all other members, and the compiler adds
//! them up in constants.

use bytespec_front::ir::{Member, MemberKind, Placement, Repeat, Sizes, StructId, Type};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::binding::{ClaimKind, Foreign};
use crate::scope::Scope;
use crate::tokens::number;

/// How much a constant asks of foreign types. One in a `Vec` may hold the type that is asking, so the
/// constants of a `Layout` form levels, each of which asks a `Vec`'s elements only for the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// `MIN_SIZE` and `SIZE`.
    Bounds,
    /// `SIZE_MODULO`.
    Modulo,
    /// A claim, which no other constant needs.
    Claim,
}

/// Something that the compiler must find true.
pub(super) struct Assertion {
    pub(super) test: TokenStream,
    pub(super) message: String,
    pub(super) span: Span,
}

impl Assertion {
    pub(super) fn statement(&self) -> TokenStream {
        let Self {
            test,
            message,
            span,
        } = self;
        quote_spanned!(*span=> ::core::assert!(#test, "{}", #message))
    }
}

fn known(sizes: Sizes) -> TokenStream {
    let [min, remainder, modulus] = [sizes.min, sizes.remainder, sizes.modulus].map(number);
    quote!(rt::Sizes::new(#min, #remainder, #modulus))
}

impl<'a> Scope<'a> {
    fn holds_foreign(&self, ty: &Type) -> bool {
        let is_foreign = |id: StructId| {
            self.cx.foreign(id).is_some() || Scope::new(self.cx, id, self.mode).has_foreign()
        };
        ty.structs().into_iter().any(is_foreign)
    }

    pub(super) fn has_foreign(&self) -> bool {
        self.item
            .fields()
            .any(|(_, field)| self.holds_foreign(&field.ty))
    }

    /// The foreign type that a field is, or is a Rust array of.
    pub(super) fn embedded_foreign(&self, ty: &Type) -> Option<&'a Foreign> {
        match ty {
            Type::Struct { id, .. } => self.cx.foreign(*id),
            Type::Array(array) if array.inline.is_some() => self.embedded_foreign(&array.element),
            _ => None,
        }
    }

    /// Whether the struct has one size if each foreign type in it has.
    pub(super) fn may_be_fixed(&self) -> bool {
        let layout = &self.item.layout;
        let is_fixed = |(member, sizes): (&Member, &Sizes)| match &member.kind {
            MemberKind::Let { .. }
            | MemberKind::Assert(_)
            | MemberKind::Aligned(_)
            | MemberKind::SizeAssert(_) => true,
            _ if member.condition.is_some() => false,
            MemberKind::Field(field) => {
                matches!(field.placement, Placement::Next)
                    && (sizes.modulus == 0 || self.embedded_foreign(&field.ty).is_some())
            }
            MemberKind::Align(align) => !align.may_end_early && align.to.as_const().is_some(),
            MemberKind::Skip(_) => sizes.modulus == 0,
            MemberKind::ChooseOrder(_) | MemberKind::Pool(_) => false,
        };
        layout.fixed.is_some()
            || (!layout.is_open_ended
                && self
                    .item
                    .members
                    .iter()
                    .zip(&layout.member_sizes)
                    .all(is_fixed))
    }

    /// The `rt::Sizes` of the struct.
    pub(super) fn sizes(&self, detail: Detail) -> TokenStream {
        match self.has_foreign() {
            true => self.sizes_before(self.item.members.len(), detail),
            false => known(self.item.layout.sizes),
        }
    }

    /// The `rt::Sizes` up to the end of the last field.
    pub(super) fn used_sizes(&self, detail: Detail) -> TokenStream {
        self.sizes_before(
            self.item
                .fields()
                .last()
                .map_or(0, |(member, _)| member.0 + 1),
            detail,
        )
    }

    fn sizes_before(&self, end: usize, detail: Detail) -> TokenStream {
        let mut total = quote!(rt::Sizes::exact(0));
        for (member, &sizes) in self
            .item
            .members
            .iter()
            .zip(&self.item.layout.member_sizes)
            .take(end)
        {
            let own = match &member.kind {
                MemberKind::Field(field) => match field.placement {
                    Placement::Pooled { .. } | Placement::Pinned { .. } => continue,
                    Placement::Next if sizes.modulus != 0 && self.holds_foreign(&field.ty) => {
                        self.type_sizes(&field.ty, detail)
                    }
                    Placement::Next => known(sizes),
                    Placement::At { .. } => {
                        total = quote!(rt::Sizes::ANY);
                        continue;
                    }
                },
                MemberKind::Align(align) => match align.to.as_const().map(number) {
                    Some(to) if member.condition.is_none() && !align.may_end_early => {
                        total.extend(quote!(.aligned(#to)));
                        continue;
                    }
                    _ => quote!(rt::Sizes::ANY),
                },
                MemberKind::Skip(_) => known(sizes),
                MemberKind::Pool(_) => {
                    total = quote!(rt::Sizes::ANY);
                    continue;
                }
                _ => continue,
            };
            let absent = member
                .condition
                .as_ref()
                .map(|_| quote!(.or(rt::Sizes::exact(0))));
            total.extend(quote!(.then(#own #absent)));
        }
        total
    }

    fn type_sizes(&self, ty: &Type, detail: Detail) -> TokenStream {
        match ty {
            Type::Struct { id, .. } => match self.cx.foreign(*id) {
                Some(Foreign { ty, .. }) if detail == Detail::Bounds => {
                    quote!(rt::Sizes::bounds_of::<#ty>())
                }
                Some(Foreign { ty, .. }) => quote!(rt::Sizes::of::<#ty>()),
                None => Scope::new(self.cx, *id, self.mode).sizes(detail),
            },
            Type::Region(region) if ty.as_sized().is_some() => {
                self.type_sizes(&region.inner, detail)
            }
            Type::Array(array) => match (array.inline.map(number), detail) {
                (Some(count), _) => {
                    let element = self.type_sizes(&array.element, detail);
                    quote!(#element.times(#count))
                }
                (None, Detail::Bounds) => quote!(rt::Sizes::ANY),
                (None, Detail::Modulo | Detail::Claim) => {
                    let inner = if detail == Detail::Claim {
                        detail
                    } else {
                        Detail::Bounds
                    };
                    let element = self.type_sizes(&array.element, inner);
                    let count = match array.repeat {
                        Repeat::Count(count) => self.item[count].value.as_const().map(number),
                        _ => None,
                    };
                    count.map_or(
                        quote!(#element.repeated()),
                        |count| quote!(#element.times(#count)),
                    )
                }
            },
            _ => quote!(rt::Sizes::ANY),
        }
    }

    /// The foreign types that the struct holds outside any region or array, with their members' positions.
    fn bare_foreign(&self) -> impl Iterator<Item = (usize, &'a Foreign)> {
        self.item
            .fields()
            .filter_map(|(member, field)| match field.ty {
                Type::Struct { id, .. } => Some((member.0, self.cx.foreign(id)?)),
                _ => None,
            })
    }

    /// A constant `bool`: whether the struct can run to the end of its region.
    pub(super) fn is_open_ended(&self) -> TokenStream {
        let (own, types) = (
            self.item.layout.is_open_ended,
            self.bare_foreign().map(|(_, foreign)| &foreign.ty),
        );
        quote!(#own #(|| <#types as rt::Layout>::IS_OPEN_ENDED)*)
    }

    /// What the checker would prove of the struct, if it could see every type in it.
    pub(super) fn assertions(&self) -> Vec<Assertion> {
        let bounded = |Foreign { ty, span, .. }: &Foreign, message: &str| Assertion {
            test: quote!(!<#ty as rt::Layout>::IS_OPEN_ENDED),
            message: format!("this type runs to the end of its region, so {message}"),
            span: *span,
        };
        let takes_room = |member: &Member| {
            matches!(
                member.kind,
                MemberKind::Field(_)
                    | MemberKind::Skip(_)
                    | MemberKind::Align(_)
                    | MemberKind::Pool(_)
            )
        };
        let followed = self
            .bare_foreign()
            .filter(|(index, _)| self.item.members[index + 1..].iter().any(takes_room));
        let mut all: Vec<Assertion> = followed
            .map(|(_, foreign)| bounded(foreign, "it must be last, or have a `size`"))
            .collect();
        for (_, field) in self.item.fields() {
            field.ty.walk(&mut |ty| {
                if let Type::Array(array) = ty
                    && let Type::Struct { id, .. } = array.element
                {
                    all.extend(self.cx.foreign(id).map(|foreign| {
                        bounded(foreign, "as an element it needs `each(size = ...)`")
                    }));
                }
            });
        }
        all.extend(
            self.record()
                .into_iter()
                .flat_map(|record| &record.claims)
                .map(|claim| {
                    let value = &claim.value;
                    let (sizes, method, name) = match claim.kind {
                        ClaimKind::Aligned(end) => (
                            self.sizes_before(end, Detail::Claim),
                            quote!(is_multiple_of),
                            "aligned",
                        ),
                        ClaimKind::UsedSize => {
                            (self.used_sizes(Detail::Claim), quote!(is), "used_size")
                        }
                        ClaimKind::AllocatedSize => {
                            (self.sizes(Detail::Claim), quote!(is), "allocated_size")
                        }
                    };
                    Assertion {
                        test: quote!(#sizes.#method((#value) as u64)),
                        message: format!(
                            "cannot prove `{name} = {value}` from the sizes of the fields"
                        ),
                        span: claim.span,
                    }
                }),
        );
        all
    }
}
