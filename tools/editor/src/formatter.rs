//! Laying out a spec's text.
//!
//! It changes white space and trailing commas only. A list has one line or one line for each element,
//! and any other line break is the author's and stays.

use std::collections::HashSet;

use bytespec_front::source::{FileId, SourceFile, Sources};
use bytespec_front::{LexemeKind, Report, has_space};

/// A list on one line is broken up if that line is longer.
const WIDTH: usize = 100;
const INDENT: &str = "    ";

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    kind: LexemeKind,
    /// The line ends between it and the token before.
    breaks: usize,
}

impl Token<'_> {
    fn opens(&self) -> bool {
        matches!(self.text, "(" | "[" | "{")
    }

    fn closes(&self) -> bool {
        matches!(self.text, ")" | "]" | "}")
    }

    fn is_comment(&self) -> bool {
        self.kind == LexemeKind::Comment
    }
}

/// The file's text in the standard layout, with LF line ends.
///
/// # Errors
///
/// Fails if the text does not parse. Other mistakes do not matter here.
pub fn format(file: &SourceFile) -> Result<String, Report> {
    if let Err(diagnostics) = bytespec_front::parse(FileId::ROOT, &file.text) {
        return Err(Report {
            sources: Sources {
                files: vec![file.clone()],
            },
            diagnostics,
        });
    }
    let tokens = tokens(&file.text);
    let mut broken = broken_lists(&tokens);
    loop {
        let page = Page::render(&tokens, &broken);
        if page.too_long.is_empty() {
            return Ok(page.text);
        }
        broken.extend(page.too_long);
    }
}

/// The tokens and comments, without the comma that may end a list.
fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut end) = (Vec::<Token<'_>>::new(), 0);
    for lexeme in bytespec_front::lex(text) {
        let breaks = text[end..lexeme.range.start].matches('\n').count();
        let token = Token {
            text: text[lexeme.range.clone()].trim_end(),
            kind: lexeme.kind,
            breaks,
        };
        let last_code = tokens
            .iter()
            .rposition(|token| !token.is_comment())
            .filter(|_| token.text == "}");
        tokens.push(token);
        if let Some(comma) = last_code.filter(|&index| tokens[index].text == ",") {
            let removed = tokens.remove(comma);
            tokens[comma].breaks = tokens[comma].breaks.max(removed.breaks.min(1));
        }
        end = lexeme.range.end;
    }
    tokens
}

/// The lists that the author wrote on several lines, by the position of their brace.
fn broken_lists(tokens: &[Token<'_>]) -> HashSet<usize> {
    let (mut broken, mut open) = (HashSet::new(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        let is_empty = token.closes() && open.last() == Some(&index.wrapping_sub(1));
        if (token.breaks > 0 && !is_empty) || token.text.contains('\n') {
            broken.extend(
                open.iter()
                    .filter(|&&opener: &&usize| tokens[opener].kind == LexemeKind::List),
            );
        }
        if token.opens() {
            open.push(index);
        } else if token.closes() {
            open.pop();
        }
    }
    broken
}

/// A bracket that is not closed yet.
#[derive(Clone, Copy)]
struct Bracket {
    /// The indent of the line that it stands on.
    indent: usize,
    is_list: bool,
    is_broken: bool,
}

#[derive(Default)]
struct Page {
    text: String,
    open: Vec<Bracket>,
    indent: usize,
    /// The next code starts an item, or an element of a broken list.
    starts_element: bool,
    /// Where the last code ends.
    code_end: usize,
    /// The line's first list that could be broken up.
    breakable: Option<usize>,
    too_long: Vec<usize>,
}

impl Page {
    fn render(tokens: &[Token<'_>], broken: &HashSet<usize>) -> Self {
        let mut page = Self {
            starts_element: true,
            ..Self::default()
        };
        let mut last_code = None;
        for (index, token) in tokens.iter().enumerate() {
            if let Some(previous) = index.checked_sub(1).map(|index| &tokens[index]) {
                // A comment after a list's last element stands where another element would.
                let next_code = || tokens[index..].iter().find(|next| !next.is_comment());
                page.starts_element |= token.is_comment()
                    && !previous.is_comment()
                    && next_code().is_some_and(Token::closes)
                    && page.open.last().is_some_and(|bracket| bracket.is_broken);
                page.separate(previous, token, last_code);
            }
            page.text.push_str(token.text);
            if token.is_comment() {
                continue;
            }
            let is_list = token.kind == LexemeKind::List;
            let is_broken = broken.contains(&index);
            if is_list && !is_broken && tokens.get(index + 1).is_some_and(|next| !next.closes()) {
                page.breakable.get_or_insert(index);
            }
            page.track(token, is_list, is_broken);
            last_code = Some(token);
        }
        if !tokens.is_empty() {
            page.end_line();
        }
        page
    }

    /// Writes what goes between two tokens.
    fn separate(&mut self, previous: &Token<'_>, token: &Token<'_>, last_code: Option<&Token<'_>>) {
        let inner = self.open.last().copied();
        let ends_list = token.closes() && inner.is_some_and(|bracket| bracket.is_broken);
        if ends_list && last_code.is_some_and(|code| code.text != ".." && !code.opens()) {
            self.text.insert(self.code_end, ',');
        }
        let joins = matches!(token.text, "," | ";")
            || token.kind == LexemeKind::List
            || (token.closes() && previous.opens());
        let is_forced = ends_list
            || previous.text.starts_with("//")
            || (self.starts_element && !token.is_comment());
        if !is_forced && (token.breaks == 0 || joins) {
            let has_space = has_space((previous.text, previous.kind), (token.text, token.kind));
            return self.text.extend(has_space.then_some(' '));
        }
        self.end_line();
        if token.breaks > 1 && !token.closes() && !previous.opens() {
            self.text.push('\n');
        }
        self.indent = match inner {
            Some(bracket) if token.closes() => bracket.indent,
            Some(bracket) => {
                bracket.indent + 1 + usize::from(bracket.is_list && !self.starts_element)
            }
            None => usize::from(!self.starts_element),
        };
        self.text.push_str(&INDENT.repeat(self.indent));
    }

    fn track(&mut self, token: &Token<'_>, is_list: bool, is_broken: bool) {
        self.code_end = self.text.len();
        let closed = token.closes().then(|| self.open.pop()).flatten();
        if token.opens() {
            // A struct's members go by its first line, however many its parameters take.
            let indent = if is_list && self.open.is_empty() {
                0
            } else {
                self.indent
            };
            self.open.push(Bracket {
                indent,
                is_list,
                is_broken,
            });
        }
        self.starts_element = match self.open.last() {
            Some(bracket) => is_broken || (bracket.is_broken && token.text == ","),
            None => token.text == ";" || closed.is_some_and(|bracket| bracket.is_list),
        };
    }

    fn end_line(&mut self) {
        let line_start = self.text.rfind('\n').map_or(0, |index| index + 1);
        let code = self.text.get(line_start..self.code_end).unwrap_or_default();
        self.too_long.extend(
            self.breakable
                .take()
                .filter(|_| code.chars().count() > WIDTH),
        );
        self.text.push('\n');
    }
}
