//! Members that a reader jumps to.

use bytespec_front::ir::{Base, ExtentId, MemberId, MemberKind, Placement, Struct};

/// The `at` of a field or pool that a reader jumps to.
pub(super) fn jump(item: &Struct, id: MemberId) -> Option<(ExtentId, Base)> {
    match &item[id].kind {
        MemberKind::Field(field) => match field.placement {
            Placement::At { offset, base } => Some((offset, base)),
            _ => None,
        },
        MemberKind::Pool(pool) => pool.offset,
        _ => None,
    }
}
