//! Which members a look ahead may see. An edit in place to one of those could change how the bytes read.

use std::collections::HashSet;

use crate::ir::{Expr, ExprKind, MemberId, Source, Spec, Struct, StructId, Type};

/// What the looks in one struct, and in the structs that it holds, may see.
#[derive(Default)]
pub(super) struct Seen {
    pub(super) members: HashSet<MemberId>,
    /// They may also see what follows the struct.
    pub(super) spills: bool,
}

impl Seen {
    /// `spills` says the same of each struct that `item` holds.
    pub(super) fn new(spec: &Spec, item: &Struct, spills: &dyn Fn(StructId) -> bool) -> Self {
        let mut seen = Self::default();
        for member in (0..item.members.len()).map(MemberId) {
            let mut left = reach(spec, item, member, spills);
            seen.members.extend((left > 0).then_some(member));
            for later in (member.0 + 1..item.members.len()).map(MemberId) {
                if left == 0 {
                    break;
                }
                seen.members.insert(later);
                let field = item[later]
                    .as_field()
                    .filter(|_| is_in_view(item, member, later));
                left =
                    left.saturating_sub(field.and_then(|field| size(spec, &field.ty)).unwrap_or(0));
            }
            seen.spills |= left > 0;
        }
        seen
    }
}

/// How many bytes past its end a member may look.
fn reach(spec: &Spec, item: &Struct, member: MemberId, spills: &dyn Fn(StructId) -> bool) -> u64 {
    let mut most = 0;
    for expr in item.member_exprs(member) {
        expr.walk(&mut |part| {
            // A look at a trailer is like the search for one, which holds no field back either.
            if let ExprKind::Peek(_, peek) = part.kind
                && !matches!(item[peek].ty, Type::Struct { id, .. } if spec[id].trailer.is_some())
            {
                most = most.max(size(spec, &item[peek].ty).unwrap_or(u64::MAX));
            }
        });
    }
    if let Some(field) = item[member].as_field() {
        field.ty.walk(&mut |ty| {
            let is_unbounded = match ty {
                Type::Struct { id, .. } => spills(*id),
                Type::Region(region) => matches!(region.source, Source::Delimiter(_)),
                _ => false,
            };
            most = if is_unbounded { u64::MAX } else { most };
        });
    }
    most
}

fn size(spec: &Spec, ty: &Type) -> Option<u64> {
    match *ty {
        Type::Bytes { inline, .. } => inline.map(|count| count as u64),
        Type::Struct { id, .. } => spec[id].layout.fixed.map(|fixed| fixed.allocated),
        _ => ty.as_fixed().map(|scalar| spec.scalar_size(scalar) as u64),
    }
}

/// Whether a later member is there for a look to see: always, or under the same test as the member that
/// looks, or in place of it.
fn is_in_view(item: &Struct, looking: MemberId, later: MemberId) -> bool {
    let is_twin =
        |test: &Expr| (item[looking].condition.as_ref()).is_some_and(|own| own.is_same(test));
    let is_stand_in =
        |test: &Expr| (item[looking].as_field()).is_some_and(|field| test.vars() == [field.var]);
    (item[later].condition.as_ref()).is_none_or(|test| is_twin(test) || is_stand_in(test))
}
