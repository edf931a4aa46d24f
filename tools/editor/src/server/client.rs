//! What the editor has said that it understands.

use serde_json::Value;

/// What the editor counts along a line.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Encoding {
    const ALL: [Self; 3] = [Self::Utf8, Self::Utf16, Self::Utf32];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }

    pub(super) fn units(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Client {
    pub(super) encoding: Encoding,
    pub(super) shows_markdown: bool,
    pub(super) shows_related_places: bool,
    pub(super) nests_symbols: bool,
    /// It knows more kinds of symbol than the first version of the protocol had.
    pub(super) has_later_symbols: bool,
    /// The same for kinds of completion.
    pub(super) has_later_completions: bool,
}

impl Client {
    /// A list has the editor's favourite first.
    pub(super) fn new(capabilities: &Value) -> Self {
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let text = &capabilities["textDocument"];
        let known = |name: &Value| Encoding::ALL.into_iter().find(|known| name == known.name());
        let encodings = list(&capabilities["general"]["positionEncodings"]);
        let (symbols, completions) = (&text["documentSymbol"], &text["completion"]);
        Self {
            encoding: encodings.iter().find_map(known).unwrap_or_default(),
            shows_markdown: text["hover"]["contentFormat"][0] != "plaintext",
            shows_related_places: text["publishDiagnostics"]["relatedInformation"] == true,
            nests_symbols: symbols["hierarchicalDocumentSymbolSupport"] == true,
            has_later_symbols: symbols["symbolKind"]["valueSet"].is_array(),
            has_later_completions: completions["completionItemKind"]["valueSet"].is_array(),
        }
    }
}
