//! Turning a spec's names into Rust's, without clashes.

use std::collections::HashSet;

use proc_macro2::{Ident, Span};

const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

/// Keywords that have no raw form.
const NEVER_NAMES: &[&str] = &["_", "crate", "self", "Self", "super"];

/// The methods of `View` and of the standard traits, which an accessor must not shadow.
pub(crate) const VIEW_API: &[&str] = &[
    "as_bytes",
    "byte_range",
    "clone",
    "each_in",
    "each_in_with",
    "edit",
    "from_bytes",
    "from_bytes_as",
    "from_bytes_with",
    "from_prefix",
    "from_prefix_with",
    "to_value",
    "validate",
    "validate_with",
];

/// The identifier for a name: raw if it is a keyword, and with `_` after it if it cannot be raw.
pub(crate) fn ident(name: &str) -> Ident {
    if NEVER_NAMES.contains(&name) {
        Ident::new(&format!("{name}_"), Span::call_site())
    } else if KEYWORDS.contains(&name) {
        Ident::new_raw(name, Span::call_site())
    } else {
        Ident::new(name, Span::call_site())
    }
}

/// `DataRecord` as `data_record`.
pub(crate) fn snake(name: &str) -> String {
    let mut snake = String::new();
    let mut follows_lower = false;
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && follows_lower {
            snake.push('_');
        }
        follows_lower = letter.is_ascii_lowercase() || letter.is_ascii_digit();
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

/// Hands out identifiers that differ from each other.
#[derive(Clone, Default)]
pub(crate) struct Namespace {
    taken: HashSet<String>,
}

impl Namespace {
    pub(crate) fn reserving(names: &[&str]) -> Self {
        Self {
            taken: names
                .iter()
                .chain(NEVER_NAMES)
                .map(|&name| name.to_owned())
                .collect(),
        }
    }

    /// `name`, with as many `_` after it as it takes to be new here and not `is_global`.
    pub(crate) fn claim_avoiding(&mut self, name: &str, is_global: impl Fn(&str) -> bool) -> Ident {
        let mut name = name.to_owned();
        while is_global(&name) || !self.taken.insert(name.clone()) {
            name.push('_');
        }
        ident(&name)
    }

    pub(crate) fn claim(&mut self, name: &str) -> Ident {
        self.claim_avoiding(name, |_| false)
    }

    /// An identifier for each name. Those that can stay as they are do.
    pub(crate) fn claim_all<'n>(
        &mut self,
        names: impl Iterator<Item = &'n str> + Clone,
    ) -> Vec<Ident> {
        let unchanged: Vec<bool> = names
            .clone()
            .map(|name| self.taken.insert(name.to_owned()))
            .collect();
        let claim = |(name, is_unchanged)| {
            if is_unchanged {
                ident(name)
            } else {
                self.claim(name)
            }
        };
        names.zip(unchanged).map(claim).collect()
    }
}
