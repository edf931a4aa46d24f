//! Saying why text does not parse, in the user's words.

use pest::error::{Error, InputLocation};

use super::{Rule, Tokens};
use crate::codes;
use crate::diagnostic::Diagnostic;

pub(super) fn explain_all(tokens: &Tokens, error: Error<Rule>) -> Vec<Diagnostic> {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    let found = tokens.code[tokens.index_at(offset)];
    vec![
        Diagnostic::new(codes::SYNTAX, format!("unexpected `{}`", found.text))
            .label(found.span, ""),
    ]
}
