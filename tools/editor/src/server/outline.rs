//! The declarations of a file, found from its tokens alone, so that half-typed text still has them.

use std::ops::Range;

use bytespec_front::LexemeKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Struct,
    Enum,
    Bits,
    Number,
    Const,
    /// A field, a run of bits or an arm.
    Field,
    Inline,
    /// A parameter or a `let`.
    Variable,
    Variant,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub(super) text: String,
    pub(super) range: Range<usize>,
    pub(super) is_name: bool,
    /// The `///` comment before it.
    pub(super) docs: String,
}

#[derive(Clone, Debug)]
pub(super) struct Declaration {
    pub(super) kind: Kind,
    /// The position of its name among the tokens.
    pub(super) name: usize,
    /// All of its tokens.
    pub(super) tokens: Range<usize>,
    pub(super) members: Vec<Declaration>,
}

#[derive(Clone, Debug)]
pub(super) struct Outline {
    /// Everything but comments.
    pub(super) tokens: Vec<Token>,
    pub(super) items: Vec<Declaration>,
}

impl Outline {
    pub(super) fn new(text: &str) -> Self {
        let (mut tokens, mut docs) = (Vec::new(), String::new());
        for lexeme in bytespec_front::lex(text) {
            let word = &text[lexeme.range.clone()];
            if lexeme.kind == LexemeKind::Comment {
                docs.extend(
                    word.strip_prefix("///")
                        .into_iter()
                        .flat_map(|line| [line.strip_prefix(' ').unwrap_or(line), "\n"]),
                );
                continue;
            }
            let is_name = matches!(lexeme.kind, LexemeKind::Name | LexemeKind::Keyword);
            tokens.push(Token {
                text: word.to_owned(),
                range: lexeme.range,
                is_name,
                docs: std::mem::take(&mut docs),
            });
        }
        let mut outline = Self {
            tokens,
            items: Vec::new(),
        };
        let starts: Vec<(usize, Kind)> = (0..outline.tokens.len())
            .filter_map(|index| Some((index, outline.item_at(index)?)))
            .collect();
        let limits = starts
            .iter()
            .skip(1)
            .map(|&(start, _)| start)
            .chain([outline.tokens.len()]);
        outline.items = starts
            .iter()
            .zip(limits)
            .map(|(&(start, kind), limit)| outline.item(kind, start..limit))
            .collect();
        outline
    }

    /// The token's text, or nothing if there is no such token.
    pub(super) fn word(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &token.text)
    }

    /// The bytes that a declaration takes.
    pub(super) fn range(&self, declaration: &Declaration) -> Range<usize> {
        self.tokens[declaration.tokens.start].range.start
            ..self.tokens[declaration.tokens.end - 1].range.end
    }

    /// The paths after `use`.
    pub(super) fn used_paths(&self) -> impl Iterator<Item = &str> {
        let pairs = self.tokens.windows(2).filter(|pair| pair[0].text == "use");
        pairs.filter_map(|pair| pair[1].text.strip_prefix('"')?.strip_suffix('"'))
    }

    fn item_at(&self, index: usize) -> Option<Kind> {
        self.tokens.get(index + 1).filter(|name| name.is_name)?;
        match (self.word(index), self.word(index + 2)) {
            ("struct", "{" | "(") => Some(Kind::Struct),
            ("enum", ":") => Some(Kind::Enum),
            ("number", "{") => Some(Kind::Number),
            ("bits", ":") => Some(Kind::Bits),
            ("const" | "checksum", "=") => Some(Kind::Const),
            ("type" | "number" | "codec" | "checksum", _)
                if index > 0 && self.word(index - 1) == "extern" =>
            {
                Some(Kind::Const)
            }
            _ => None,
        }
    }

    fn item(&self, kind: Kind, room: Range<usize>) -> Declaration {
        let closer = if kind == Kind::Const { ";" } else { "}" };
        let end = room
            .clone()
            .rfind(|&index| self.word(index) == closer)
            .filter(|&index| {
                // What follows an item is another kind of item, or else a part of this unfinished one.
                index + 1 == room.end
                    || matches!(
                        self.word(index + 1),
                        "use" | "endian" | "bit_order" | "extern"
                    )
            });
        let tokens = room.start..end.map_or(room.end, |index| index + 1);
        let body = tokens
            .clone()
            .find(|&index| self.word(index) == "{")
            .unwrap_or(tokens.end);
        let members = (room.start + 2..tokens.end)
            .filter(|&index| self.tokens[index].is_name && self.word(index) != "_");
        let members = members.filter_map(|name| {
            let (kind, start) = match (kind, self.word(name - 1), self.word(name + 1)) {
                (Kind::Number, ..) => return None,
                (Kind::Enum, "{" | ",", _) => (Kind::Variant, name),
                (_, "let", "=") if self.word(name - 2) == "pub" => (Kind::Variable, name - 2),
                (_, "let" | "carry", "=") => (Kind::Variable, name - 1),
                (_, "inline", ":") => (Kind::Inline, name - 1),
                (_, _, ":") => (
                    if name < body {
                        Kind::Variable
                    } else {
                        Kind::Field
                    },
                    name,
                ),
                _ => return None,
            };
            Some(Declaration {
                kind,
                name,
                tokens: start..self.member_end(name..tokens.end),
                members: Vec::new(),
            })
        });
        Declaration {
            kind,
            name: room.start + 1,
            members: members.collect(),
            tokens,
        }
    }

    /// The first comma or closing bracket that is not inside the member.
    fn member_end(&self, room: Range<usize>) -> usize {
        let mut depth = 0_usize;
        let is_end = |&index: &usize| {
            match (self.word(index), depth) {
                ("," | ")" | "]" | "}", 0) => return true,
                ("(" | "[" | "{", _) => depth += 1,
                (")" | "]" | "}", _) => depth -= 1,
                _ => {}
            }
            false
        };
        room.clone().find(is_end).unwrap_or(room.end)
    }
}
