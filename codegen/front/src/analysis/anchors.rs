//! Anchors, which only work where a writer puts each part after the one before.

use crate::codes;
use crate::diagnostic::Diagnostic;
use crate::ir::{BitRun, Bits, BitsId, Field, Int, Member, MemberKind, Name, Placement, Spec};
use crate::source::Span;

/// Finds the structs with anchors or offsets that point, and gives the spec the type of the latter.
pub(super) fn mark(spec: &mut Spec) {
    let is_new = |spec: &Spec, index: usize| {
        let has_links = |(_, field): (_, &Field)| {
            field.is_anchored() || (field.ty.structs().iter()).any(|&id| spec[id].layout.has_links)
        };
        !spec.structs[index].layout.has_links && spec.structs[index].fields().any(has_links)
    };
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for index in (0..spec.structs.len()).rev() {
            if is_new(spec, index) {
                (spec.structs[index].layout.has_links, has_changed) = (true, true);
            }
        }
    }
    let mut fields = spec.structs.iter().flat_map(|item| item.fields());
    if let Some(span) = fields.find_map(|(_, field)| Some(field.pointer.as_ref()?.base.span)) {
        spec.target = Some(BitsId(spec.bits.len()));
        spec.bits.push(target(span));
    }
}

fn target(span: Span) -> Bits {
    let name = |text: &str, docs: &str| Name {
        text: text.to_owned(),
        span,
        docs: docs.to_owned(),
    };
    let run = |name, shift| BitRun {
        name,
        shift,
        width: 64,
        is_signed: false,
        of_enum: None,
        declaration: None,
    };
    let owner = "The value of the owner's anchor, or 0 for the start of the file.\n";
    Bits {
        name: name("Target", "What an offset points to.\n"),
        repr: Int {
            bytes: 16,
            is_signed: false,
        },
        stored: None,
        runs: vec![
            run(name("owner", owner), 64),
            run(name("offset", "The number of bytes from there.\n"), 0),
        ],
    }
}

pub(super) fn check(spec: &Spec, errors: &mut Vec<Diagnostic>) {
    let members = || spec.structs.iter().flat_map(|item| &item.members);
    let is_scattered = |member: &&Member| match &member.kind {
        MemberKind::Field(field) => matches!(field.placement, Placement::At { .. }),
        other => matches!(other, MemberKind::Pool(_)),
    };
    if let Some(anchored) =
        members().find(|member| member.as_field().is_some_and(|field| field.is_anchored()))
        && let Some(scattered) = members().find(is_scattered)
    {
        let message = "a spec with anchors cannot have a pool, or an `at` that is not pinned";
        let clash = Diagnostic::new(codes::BAD_POINTER, message)
            .label(scattered.span, "the writer chooses where this goes")
            .label(anchored.span, "and this needs to know where everything is");
        errors.push(clash.hint("read the bytes in order, and let the offset be one that `points`"));
    }
}
