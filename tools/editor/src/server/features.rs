//! Diagnostics, definitions, completions, the outline and formatting, in the protocol's types.

use bytespec_front::Report;
use bytespec_front::diagnostic::Label;
use bytespec_front::source::FileId;
use lsp_types::{
    CompletionItem, CompletionItemKind, Diagnostic, DiagnosticRelatedInformation,
    DiagnosticSeverity, DocumentSymbol, Documentation, Location, NumberOrString, Range, SymbolKind,
    TextEdit,
};

use super::document::Document;
use super::outline::Kind;
use super::scope::{Scope, Symbol, items};

const KEYWORDS: &str = "align aligned assert at big bits const else end endian enum false file for from if in \
    inline let little match msb native or padded pinned pool selects shared signed stored struct terminated true \
    unsupported until use where within without";

const FUNCTIONS: &str = "any len mask max min offset_of round_up size_of sum wrapping";

/// A mistake in a used file is shown on the document's first `use`.
pub(super) fn diagnostics(document: &Document, report: &Report) -> Vec<Diagnostic> {
    let others: Vec<Document> = report
        .sources
        .files
        .iter()
        .skip(1)
        .cloned()
        .map(Document::loaded)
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
        let home = home(label)?;
        let location = Location::new(
            home.uri.clone()?,
            home.range(&(label.span.start..label.span.end)),
        );
        Some(DiagnosticRelatedInformation {
            location,
            message: label.text.clone(),
        })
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
        Diagnostic {
            range: document.range(&range),
            severity: Some(match mistake.is_warning() {
                true => DiagnosticSeverity::WARNING,
                false => DiagnosticSeverity::ERROR,
            }),
            code: Some(NumberOrString::String(mistake.id())),
            source: Some("bytespec".into()),
            message: format!("{place}{}{hint}", mistake.message),
            related_information: Some(mistake.labels.iter().filter_map(related).collect()),
            ..Diagnostic::default()
        }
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

fn name_range(symbol: Symbol<'_>) -> Range {
    symbol
        .document
        .range(&symbol.document.outline.tokens[symbol.declaration.name].range)
}

pub(super) fn definition(scope: &Scope, offset: usize) -> Option<Location> {
    match scope.symbol_at(offset) {
        Some(symbol) => Some(Location::new(
            symbol.document.uri.clone()?,
            name_range(symbol),
        )),
        None => Some(Location::new(
            scope.file_at(offset)?.uri.clone()?,
            Range::default(),
        )),
    }
}

fn kinds(kind: Kind) -> (SymbolKind, CompletionItemKind) {
    match kind {
        Kind::Struct | Kind::Bits => (SymbolKind::STRUCT, CompletionItemKind::STRUCT),
        Kind::Enum => (SymbolKind::ENUM, CompletionItemKind::ENUM),
        Kind::Const => (SymbolKind::CONSTANT, CompletionItemKind::CONSTANT),
        Kind::Field | Kind::Inline => (SymbolKind::FIELD, CompletionItemKind::FIELD),
        Kind::Variable => (SymbolKind::VARIABLE, CompletionItemKind::VARIABLE),
        Kind::Variant => (SymbolKind::ENUM_MEMBER, CompletionItemKind::ENUM_MEMBER),
    }
}

pub(super) fn completions(scope: &Scope, offset: usize) -> Vec<CompletionItem> {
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
            ..item(symbol.name(), kinds(symbol.declaration.kind).1)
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

pub(super) fn symbols(document: &Document) -> Vec<DocumentSymbol> {
    items(document).map(symbol).collect()
}

#[allow(
    deprecated,
    reason = "the struct has a deprecated field, and no default"
)]
fn symbol(declared: Symbol<'_>) -> DocumentSymbol {
    DocumentSymbol {
        name: declared.name().into(),
        detail: Some(declared.signature()),
        kind: kinds(declared.declaration.kind).0,
        tags: None,
        deprecated: None,
        range: declared
            .document
            .range(&declared.document.outline.range(declared.declaration)),
        selection_range: name_range(declared),
        children: Some(declared.members().map(symbol).collect()),
    }
}

pub(super) fn formatting(document: &Document) -> Option<Vec<TextEdit>> {
    let (old, new) = (&document.file.text, crate::format(&document.file).ok()?);
    Some(Vec::from_iter((*old != new).then(|| {
        TextEdit::new(document.range(&(0..old.len())), new)
    })))
}
