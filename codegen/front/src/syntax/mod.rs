//! Text to AST.

mod advisory;
mod exprs;
mod grammar;
mod items;
mod lexemes;
mod literal;
mod mistakes;
mod slips;
mod table;
mod tokens;
mod tree;
mod types;

use pest::Parser;

use crate::ast;
use crate::diagnostic::Diagnostic;
use crate::source::FileId;
use grammar::{Grammar, Rule};
pub use lexemes::{Lexeme, LexemeKind, has_space, lex};
use tokens::Tokens;
use tree::Node;

/// Parses the [text](crate::source::SourceFile::text) of one file.
pub fn parse(file: FileId, text: &str) -> Result<ast::File, Vec<Diagnostic>> {
    let tokens = Tokens::new(file, text).map_err(|mistake| vec![mistake])?;
    match Grammar::parse(Rule::file, text) {
        Ok(pairs) => items::file(Node::root(pairs, &tokens).next(), &tokens),
        Err(error) => Err(mistakes::explain_all(&tokens, error)),
    }
}
