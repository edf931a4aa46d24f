//! What hovering over a name shows: its declaration, its place in the data and its doc comment.

use bytespec_front::ir::Spec;
use bytespec_layout::Layout;
use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};

use super::client::Client;
use super::outline::Kind;
use super::scope::{Scope, Symbol};

pub(super) fn hover(
    client: Client,
    scope: &Scope,
    offset: usize,
    spec: Option<&Spec>,
) -> Option<Hover> {
    let symbol = scope.symbol_at(offset)?;
    let place = spec
        .and_then(|spec| place(spec, symbol))
        .unwrap_or_default();
    let (kind, signature, place) = if client.shows_markdown {
        let signature = format!("````bspec\n{}\n````", symbol.signature());
        (MarkupKind::Markdown, signature, place)
    } else {
        (
            MarkupKind::PlainText,
            symbol.signature(),
            place.replace('`', ""),
        )
    };
    let parts = [signature, place, symbol.docs().trim_end().to_owned()];
    let value = parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("\n\n");
    let token = scope.root().outline.tokens.get(scope.token_at(offset))?;
    Some(Hover {
        contents: HoverContents::Markup(MarkupContent { kind, value }),
        range: Some(scope.root().range(&token.range)),
    })
}

fn place(spec: &Spec, symbol: Symbol<'_>) -> Option<String> {
    let owner = symbol.document.outline.word(symbol.item.name);
    if symbol.item.kind == Kind::Bits {
        let bits = spec.bits.iter().find(|bits| bits.name.text == owner)?;
        let run = bits
            .runs
            .iter()
            .find(|run| run.name.text == symbol.name())?;
        return Some(format!("bits {}..{}", run.shift, run.shift + run.width));
    }
    let id = spec.struct_named(owner)?;
    let member = spec[id]
        .fields()
        .find(|(_, field)| spec[id][field.var].name.text == symbol.name());
    let amount = |bytes: Option<u64>| bytes.map_or("varies".to_owned(), |bytes| bytes.to_string());
    let describe = |layout: &Layout| match (symbol.declaration.kind, member) {
        (Kind::Struct, _) => Some(format!("size {}", amount(layout.allocated))),
        (Kind::Field, Some((member, _))) => {
            let row = layout.rows.iter().find(|row| row.member == member);
            Some(row.map_or("absent".into(), |row| {
                format!("offset {}, size {}", amount(row.offset), amount(row.size))
            }))
        }
        _ => None,
    };
    let layouts = bytespec_layout::layouts(spec, id);
    let lines: Vec<String> = layouts.iter().map(describe).collect::<Option<_>>()?;
    if lines.iter().all(|line| *line == lines[0]) {
        return lines.into_iter().next();
    }
    let cases = layouts
        .iter()
        .zip(lines)
        .map(|(layout, line)| format!("- `{}`: {line}", layout.case));
    Some(cases.collect::<Vec<_>>().join("\n"))
}
