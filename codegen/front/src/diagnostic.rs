//! Mistakes in a spec.

use crate::source::Span;

/// One mistake in a spec.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The number after the `E` in `error[E0301]`. A code never changes its meaning.
    pub code: u16,
    /// What is wrong, in lower case.
    pub message: String,
    /// The places involved. The first is where the mistake is.
    pub labels: Vec<Label>,
    /// How to fix it.
    pub hint: Option<String>,
}

/// A place in a spec, with a remark on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The place.
    pub span: Span,
    /// The remark.
    pub text: String,
}

impl Diagnostic {
    /// Starts a diagnostic with no labels.
    pub fn new(code: u16, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            labels: Vec::new(),
            hint: None,
        }
    }

    /// Whether it is a warning, which rejects nothing. Their codes are from 600 to 649.
    pub fn is_warning(&self) -> bool {
        (600..650).contains(&self.code)
    }

    /// Its code as messages show it: `E0301`, or `W0601` for a warning.
    pub fn id(&self) -> String {
        let letter = if self.is_warning() { 'W' } else { 'E' };
        format!("{letter}{:04}", self.code)
    }

    /// Points at a place.
    #[must_use]
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push(Label {
            span,
            text: text.into(),
        });
        self
    }

    /// Says how to fix the mistake.
    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}
