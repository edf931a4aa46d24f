//! Diagnostics, definitions, completions, the outline and formatting, in the protocol's types.

use bytespec_front::Report;
use bytespec_front::diagnostic::Label;
use bytespec_front::source::FileId;
use lsp_types::{
    CompletionItem, CompletionItemKind, Diagnostic, DiagnosticSeverity, Documentation,
    NumberOrString, Position, Range, SymbolKind, TextEdit,
};
use serde_json::{Value, json};

use super::client::Client;
use super::document::Document;
use super::outline::Kind;
use super::scope::{Scope, Symbol, items};
use super::workspace::Workspace;

const KEYWORDS: &str = "advisory align aligned assert at back before big bit_order bits carry checksum const derived else end endian enum extern false file for from if in \
    inline let little lsb match mirrors movable msb native number or padded pinned points pool pub selects shared signed stored struct terminated then \
    through true unsupported until use via where while within without";

const FUNCTIONS: &str = "any find find_index len mask max min offset_of optional peek position remaining round_up seed size_of sum wrapping";

/// A mistake in a used file is shown on the document's first `use`.
pub(super) fn diagnostics(
    workspace: &Workspace<'_>,
    document: &Document,
    report: &Report,
) -> Vec<Value> {
    let others: Vec<Document> = report
        .sources
        .files
        .iter()
        .skip(1)
        .map(|file| workspace.document(file.clone()))
        .collect();
    let home = |label: &Label| {
        label
            .span
            .file
            .0
            .checked_sub(1)
            .map_or(Some(document), |index| others.get(index))
    };
    let related = |label: &Label| {
        let location = home(label)?.location(&(label.span.start..label.span.end))?;
        Some(json!({"location": location, "message": label.text}))
    };
    let first_use = document
        .outline
        .tokens
        .iter()
        .find(|token| token.text == "use")
        .map_or(0..0, |token| token.range.clone());
    let convert = |mistake: &bytespec_front::diagnostic::Diagnostic| {
        let (range, place) = match mistake.labels.first() {
            Some(label) if label.span.file == FileId::ROOT => {
                (label.span.start..label.span.end, String::new())
            }
            label => (
                first_use.clone(),
                label
                    .and_then(home)
                    .map_or(String::new(), |home| format!("in {}: ", home.file.name)),
            ),
        };
        let hint = mistake
            .hint
            .as_ref()
            .map_or(String::new(), |hint| format!("\nhelp: {hint}"));
        let shows_places = workspace.client.shows_related_places;
        let labels = mistake.labels.iter();
        let labels = labels.filter(|label| !shows_places && !label.text.is_empty());
        let labels: String = labels.map(|label| format!("\n{}", label.text)).collect();
        let mut diagnostic = json!(Diagnostic {
            range: document.range(&range),
            severity: Some(match mistake.is_warning() {
                true => DiagnosticSeverity::WARNING,
                false => DiagnosticSeverity::ERROR,
            }),
            code: Some(NumberOrString::String(mistake.id())),
            source: Some("bytespec".into()),
            message: format!("{place}{}{labels}{hint}", mistake.message),
            ..Diagnostic::default()
        });
        if shows_places {
            diagnostic["relatedInformation"] = mistake.labels.iter().filter_map(related).collect();
        }
        diagnostic
    };
    // A bundled file is not the user's to change.
    let is_shown = |found: &&bytespec_front::diagnostic::Diagnostic| {
        !found.is_warning()
            || found
                .labels
                .iter()
                .filter_map(home)
                .any(|home| home.uri.is_some())
    };
    report
        .diagnostics
        .iter()
        .filter(is_shown)
        .map(convert)
        .collect()
}

fn name_range(symbol: Symbol<'_>) -> &std::ops::Range<usize> {
    &symbol.document.outline.tokens[symbol.declaration.name].range
}

pub(super) fn definition(scope: &Scope, offset: usize) -> Option<Value> {
    match scope.symbol_at(offset) {
        Some(symbol) => symbol.document.location(name_range(symbol)),
        None => scope.file_at(offset)?.location(&(0..0)),
    }
}

fn symbol_kind(client: Client, kind: Kind) -> SymbolKind {
    match kind {
        Kind::Struct | Kind::Bits if client.has_later_symbols => SymbolKind::STRUCT,
        Kind::Struct | Kind::Bits => SymbolKind::CLASS,
        Kind::Variant if client.has_later_symbols => SymbolKind::ENUM_MEMBER,
        Kind::Variant | Kind::Const => SymbolKind::CONSTANT,
        Kind::Enum => SymbolKind::ENUM,
        Kind::Number => SymbolKind::NUMBER,
        Kind::Field | Kind::Inline => SymbolKind::FIELD,
        Kind::Variable => SymbolKind::VARIABLE,
    }
}

fn completion_kind(client: Client, kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Struct | Kind::Bits if client.has_later_completions => CompletionItemKind::STRUCT,
        Kind::Struct | Kind::Bits => CompletionItemKind::CLASS,
        Kind::Variant if client.has_later_completions => CompletionItemKind::ENUM_MEMBER,
        Kind::Const if client.has_later_completions => CompletionItemKind::CONSTANT,
        Kind::Variant | Kind::Const => CompletionItemKind::VALUE,
        Kind::Enum => CompletionItemKind::ENUM,
        Kind::Number => CompletionItemKind::CLASS,
        Kind::Field | Kind::Inline => CompletionItemKind::FIELD,
        Kind::Variable => CompletionItemKind::VARIABLE,
    }
}

pub(super) fn completions(client: Client, scope: &Scope, offset: usize) -> Vec<CompletionItem> {
    let index = scope.token_at(offset);
    let item = |label: &str, kind| CompletionItem {
        label: label.into(),
        kind: Some(kind),
        ..CompletionItem::default()
    };
    let declared = scope
        .visible(index)
        .into_iter()
        .map(|symbol| CompletionItem {
            detail: Some(symbol.signature()),
            documentation: Some(Documentation::String(symbol.docs().into())),
            ..item(
                symbol.name(),
                completion_kind(client, symbol.declaration.kind),
            )
        });
    let mut completions: Vec<CompletionItem> = declared.collect();
    if !scope.is_qualified(index) {
        let checksums = bytespec_front::ir::Algorithm::ALL
            .iter()
            .map(|sum| sum.name);
        completions.extend(
            KEYWORDS
                .split(' ')
                .map(|word| item(word, CompletionItemKind::KEYWORD)),
        );
        completions.extend(
            bytespec_front::built_in_types()
                .filter(|&word| word != "pool")
                .map(|word| item(word, CompletionItemKind::CLASS)),
        );
        completions.extend(
            FUNCTIONS
                .split(' ')
                .chain(checksums)
                .map(|word| item(word, CompletionItemKind::FUNCTION)),
        );
    }
    completions
}

pub(super) fn symbols(client: Client, document: &Document) -> Vec<Value> {
    let mut symbols = Vec::new();
    for item in items(document) {
        if client.nests_symbols {
            symbols.push(nested_symbol(client, item));
        } else {
            list_symbols(client, item, None, &mut symbols);
        }
    }
    symbols
}

fn nested_symbol(client: Client, symbol: Symbol<'_>) -> Value {
    let (document, members) = (symbol.document, symbol.members());
    json!({
        "name": symbol.name(),
        "detail": symbol.signature(),
        "kind": symbol_kind(client, symbol.declaration.kind),
        "range": document.range(&document.outline.range(symbol.declaration)),
        "selectionRange": document.range(name_range(symbol)),
        "children": members.map(|member| nested_symbol(client, member)).collect::<Value>(),
    })
}

fn list_symbols(client: Client, symbol: Symbol<'_>, holder: Option<&str>, list: &mut Vec<Value>) {
    let document = symbol.document;
    list.push(json!({
        "name": symbol.name(),
        "kind": symbol_kind(client, symbol.declaration.kind),
        "location": document.location(&document.outline.range(symbol.declaration)),
        "containerName": holder.unwrap_or_default(),
    }));
    for member in symbol.members() {
        list_symbols(client, member, Some(symbol.name()), list);
    }
}

/// Text that was mended is left alone, since the edit would put U+FFFD in the user's file.
pub(super) fn formatting(document: &Document) -> Option<Vec<TextEdit>> {
    let (old, new) = (
        &document.file.text,
        crate::formatter::format(&document.file).ok()?,
    );
    let all = Range::new(Position::default(), document.position(old.len()));
    let is_edited = *old != new && !document.is_mended;
    Some(Vec::from_iter(is_edited.then(|| TextEdit::new(all, new))))
}
