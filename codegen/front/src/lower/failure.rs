//! Why something could not be lowered, and the list of mistakes.

use crate::diagnostic::Diagnostic;
use crate::report::MAX_DIAGNOSTICS;
use crate::source::Span;

/// Why something could not be lowered.
pub(super) enum Failure {
    Mistake(Diagnostic),
    /// It names something whose own mistake is reported.
    Consequence,
}

impl From<Diagnostic> for Failure {
    fn from(mistake: Diagnostic) -> Self {
        Self::Mistake(mistake)
    }
}

pub(super) type Lowered<T> = Result<T, Failure>;

/// A mistake with one place and no hint.
pub(super) fn mistake(
    code: u16,
    message: impl Into<String>,
    span: Span,
    remark: impl Into<String>,
) -> Diagnostic {
    Diagnostic::new(code, message).label(span, remark)
}

/// The mistakes found so far.
#[derive(Default)]
pub(super) struct Mistakes(pub(super) Vec<Diagnostic>);

impl Mistakes {
    pub(super) fn keep<T>(&mut self, result: Lowered<T>) -> Option<T> {
        match result {
            Ok(value) => return Some(value),
            Err(Failure::Mistake(mistake)) => self.0.push(mistake),
            Err(Failure::Consequence) => {}
        }
        None
    }

    pub(super) fn is_full(&self) -> bool {
        self.0.len() >= 2 * MAX_DIAGNOSTICS
    }
}
