//! Structs that the proof cannot follow, because they look ahead, carry values or compare text. Such a
//! struct reads the same if neither it nor anything that it names has changed.

use std::collections::{HashMap, HashSet};

use bytespec_front::ast::ItemKind;
use bytespec_front::ir::{ExprKind, Repeat, Role, Sight, Source, Spec, Struct, Type};
use bytespec_front::source::FileId;
use bytespec_front::{LexemeKind, lex, parse};

/// Whether the proof has no way through a struct. That includes each holder of one that looks past its end.
pub(super) fn is_opaque(item: &Struct) -> bool {
    let mut is_opaque =
        item.layout.looks_around || item.layout.sight != Sight::Own || item.needs_holder();
    for (_, field) in item.fields() {
        is_opaque |= matches!(field.role, Role::Implied(_) | Role::Collected(_));
        field.ty.walk(&mut |ty| {
            is_opaque |= match ty {
                Type::Array(array) => array.varies || matches!(array.repeat, Repeat::While(_)),
                Type::Region(region) => matches!(
                    region.source,
                    Source::Delimiter(_) | Source::Room { .. } | Source::Entry { .. }
                ),
                _ => false,
            };
        });
    }
    let is_new = |kind: &ExprKind| {
        matches!(
            kind,
            ExprKind::Which(..)
                | ExprKind::ByArm(..)
                | ExprKind::Over(..)
                | ExprKind::Equal(..)
                | ExprKind::Lent(..)
        )
    };
    let mut exprs = item.reading_order().flat_map(|id| item.member_exprs(id));
    is_opaque
        || exprs.any(|expr| expr.has(&is_new))
        || item.reading_order().any(|id| item.notes_cursor(id))
}

/// The words of each item of a spec, by its name. They end with those of its file's `endian` and `bit_order`.
pub(super) struct Wording<'a>(HashMap<&'a str, Vec<&'a str>>);

impl<'a> Wording<'a> {
    pub(super) fn new(spec: &'a Spec) -> Self {
        let mut items = HashMap::new();
        for (index, file) in spec.sources.files.iter().enumerate() {
            let lexemes = lex(&file.text).into_iter();
            let code: Vec<_> = lexemes
                .filter(|lexeme| lexeme.kind != LexemeKind::Comment)
                .collect();
            let words = |item: &bytespec_front::ast::Item| {
                let at = |offset| code.partition_point(|lexeme| lexeme.range.start < offset);
                let own = code[at(item.span.start)..at(item.span.end)].iter();
                own.map(|lexeme| &file.text[lexeme.range.clone()])
                    .collect::<Vec<_>>()
            };
            let declared = parse(FileId(index), &file.text).unwrap_or_default().items;
            let orders = declared
                .iter()
                .filter(|item| matches!(item.kind, ItemKind::Endian(_) | ItemKind::BitOrder(_)));
            let order: Vec<_> = orders.flat_map(words).collect();
            for own in declared.iter().map(words) {
                let name = own.get(1 + usize::from(own.first() == Some(&"extern")));
                items.extend(name.map(|&name| (name, [&own[..], &order].concat())));
            }
        }
        Self(items)
    }

    /// Whether the item of this name, and all that it names, is the same in `other`.
    pub(super) fn is_same(&self, other: &Self, name: &str) -> bool {
        let (mut seen, mut pending) = (HashSet::new(), vec![name]);
        while let Some(name) = pending.pop() {
            let own = self.0.get(name);
            if own != other.0.get(name) {
                return false;
            }
            pending.extend(own.into_iter().flatten().filter(|&&word| seen.insert(word)));
        }
        self.0.contains_key(name)
    }
}
