//! How a reader finds a trailer.

use super::code;
use super::findings::Findings;
use crate::diagnostic::Diagnostic;
use crate::ir::{Field, Member, MemberKind, Order, Placement, Role, Scalar, Spec, Type};

/// Fills in each trailer, and rejects one that has neither a constant size nor a leading magic.
pub(super) fn locate(spec: &mut Spec, findings: &[Findings], errors: &mut Vec<Diagnostic>) {
    for (index, findings) in findings.iter().enumerate() {
        let item = &spec.structs[index];
        let (Some(trailer), Some(size)) = (&item.trailer, &findings.trailer) else {
            continue;
        };
        let is_constant = size.single().is_some();
        let magic = leading_magic(spec, &item.members[trailer.first.0..]).filter(|_| !is_constant);
        if !is_constant && magic.is_none() && !findings.is_broken {
            let message = "a reader cannot find the start of this trailer";
            let error = Diagnostic::new(code::UNFINDABLE_TRAILER, message)
                .label(
                    item[trailer.first].span,
                    format!("the trailer takes {}", size.describe_bytes()),
                )
                .hint(r#"give it a constant size, or start it with a magic such as `b"END"`"#);
            errors.push(error);
        }
        if let Some(trailer) = &mut spec.structs[index].trailer {
            (trailer.min_size, trailer.magic) = (size.least_size(), magic);
        }
    }
}

/// The constant bytes that these members always start with.
fn leading_magic<'a>(spec: &'a Spec, mut members: &'a [Member]) -> Option<Vec<u8>> {
    let mut inherited = Order::Inherited;
    loop {
        let first = members.iter().find(|member| {
            matches!(
                member.kind,
                MemberKind::Field(_) | MemberKind::Skip(_) | MemberKind::Pool(_)
            )
        })?;
        let field = first.as_field().filter(|field| {
            first.condition.is_none() && matches!(field.placement, Placement::Next)
        })?;
        if field.order != Order::Inherited {
            inherited = field.order;
        }
        if let Type::Struct { id, .. } = field.ty.content()
            && !field.is_recursive
        {
            members = &spec[*id].members;
        } else {
            return constant_bytes(spec, field, inherited).filter(|bytes| !bytes.is_empty());
        }
    }
}

fn constant_bytes(spec: &Spec, field: &Field, order: Order) -> Option<Vec<u8>> {
    match (&field.role, &field.ty.as_fixed()) {
        (Role::Magic(bytes), _) => Some(bytes.clone()),
        (Role::Constant(value), Some(scalar)) => {
            let mut bytes = value.to_le_bytes()[..spec.scalar_size(*scalar)].to_vec();
            let is_byte_string = matches!(scalar, Scalar::Enum(id) if spec[*id].is_byte_string);
            if is_byte_string || order == Order::Big {
                bytes.reverse();
            } else if order != Order::Little && bytes.len() > 1 {
                return None;
            }
            Some(bytes)
        }
        _ => None,
    }
}
