//! Fields whose bytes depend on where they are put, and so cannot be encoded on the side.

use crate::analysis::code;
use crate::analysis::file_checksums::covers_file;
use crate::analysis::graph::Graph;
use crate::diagnostic::Diagnostic;
use crate::ir::{Base, ExprKind, Field, Member, MemberKind, Placement, Source, Spec, Struct, Type};

/// Which structs count from the start of the file, or hold one that does.
pub(super) struct Placements {
    depends_on_place: Vec<bool>,
    /// Which structs may end inside a byte.
    ends_inside_byte: Vec<bool>,
}

/// Decoded bytes are an input of their own, so nothing in them counts.
fn holds_any(ty: &Type, structs: &[bool]) -> bool {
    match ty {
        Type::Struct { id, .. } => structs[id.0],
        Type::Region(region) if matches!(region.source, Source::Via { .. }) => false,
        _ => ty.parts().any(|part| holds_any(part, structs)),
    }
}

fn depends_on_place(member: &Member, structs: &[bool]) -> bool {
    match &member.kind {
        MemberKind::Field(field) => match field.placement {
            Placement::Pinned { .. } => false,
            Placement::At {
                base: Base::File, ..
            } => true,
            _ => covers_file(field) || holds_any(&field.ty, structs),
        },
        MemberKind::Pool(pool) => {
            pool.base == Some(Base::File) || matches!(pool.offset, Some((_, Base::File)))
        }
        _ => false,
    }
}

/// Whether a pinned field that a writer reads back asks where it is.
fn rereads_position(item: &Struct) -> bool {
    let is_here = |kind: &ExprKind| matches!(kind, ExprKind::Here);
    item.fields().any(|(id, field)| {
        field.reliance != crate::ir::Reliance::None
            && item.member_exprs(id).iter().any(|expr| expr.has(&is_here))
    })
}

impl Placements {
    pub(super) fn new(spec: &Spec, graph: &Graph) -> Self {
        let has = |id, known: &[bool]| {
            let item: &Struct = &spec[id];
            item.takes_range
                || rereads_position(item)
                || item
                    .members
                    .iter()
                    .any(|member| depends_on_place(member, known))
                || (item.reading_order().flat_map(|id| item.member_exprs(id)))
                    .any(|expr| expr.has(&|kind| matches!(kind, ExprKind::Origin)))
        };
        Self {
            depends_on_place: graph.spread(has),
            ends_inside_byte: spec
                .structs
                .iter()
                .map(|item| item.layout.ends_inside_byte)
                .collect(),
        }
    }

    /// Whether a field may share a byte with its neighbours.
    pub(super) fn shares_byte(&self, field: &Field) -> bool {
        field.first_bit != Some(0) || field.ty.is_ragged(&|id| self.ends_inside_byte[id.0])
    }

    pub(super) fn affects(&self, ty: &Type) -> bool {
        holds_any(ty, &self.depends_on_place)
    }

    /// Rejects a pooled field whose place decides its bytes while its own entries decide its place.
    pub(super) fn check_pool_entries(&self, item: &Struct, errors: &mut Vec<Diagnostic>) {
        for (id, field) in item.fields() {
            let Placement::Pooled { pool, .. } = field.placement else {
                continue;
            };
            let mut args = item.type_exprs(&field.ty).into_iter();
            if let Some(arg) = args.find(|arg| arg.as_var() == Some(pool))
                && self.affects(&field.ty)
            {
                let (name, pool) = (&item[field.var].name.text, &item[pool].name.text);
                let message = format!("`{name}` cannot be given a place in `{pool}`");
                let error = Diagnostic::new(code::UNSETTLED_POOL_ENTRY, message)
                    .label(item[id].span, "its bytes depend on its place in the file")
                    .label(
                        arg.span,
                        "and its place depends on what it adds to the same pool",
                    )
                    .hint("put what it points to in a second pool");
                errors.push(error);
            }
        }
    }
}
