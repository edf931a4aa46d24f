//! What a name can mean at one place in a document.

use super::document::Document;
use super::outline::{Declaration, Kind};
use super::workspace::Workspace;

/// No spec uses more files, unless its paths go round in circles.
const MOST_FILES: usize = 256;
/// How far one name is followed through others.
const MOST_STEPS: usize = 16;

/// A document, and the files that it uses.
pub(super) struct Scope(Vec<Document>);

/// A declaration, the item that it is or is in, and their file.
#[derive(Clone, Copy)]
pub(super) struct Symbol<'a> {
    pub(super) document: &'a Document,
    pub(super) item: &'a Declaration,
    pub(super) declaration: &'a Declaration,
}

impl<'a> Symbol<'a> {
    pub(super) fn name(&self) -> &'a str {
        self.document.outline.word(self.declaration.name)
    }

    pub(super) fn docs(&self) -> &'a str {
        &self.document.outline.tokens[self.declaration.tokens.start].docs
    }

    /// Its text on one line, up to any brace.
    pub(super) fn signature(&self) -> String {
        let text = self
            .document
            .text(&self.document.outline.range(self.declaration));
        let words: Vec<&str> = text
            .split('{')
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .collect();
        words.join(" ")
    }

    pub(super) fn members(self) -> impl Iterator<Item = Self> {
        self.declaration
            .members
            .iter()
            .map(move |declaration| Self {
                declaration,
                ..self
            })
    }
}

pub(super) fn items(document: &Document) -> impl Iterator<Item = Symbol<'_>> {
    document.outline.items.iter().map(move |item| Symbol {
        document,
        item,
        declaration: item,
    })
}

impl Scope {
    pub(super) fn new(workspace: &Workspace<'_>, root: &Document) -> Self {
        let load = |name: &String| workspace.with_loader(root, |loader| loader.load(name).ok());
        let (mut documents, mut done) = (vec![root.clone()], 0);
        while let Some(user) = documents.get(done).filter(|_| documents.len() < MOST_FILES) {
            let folder = user
                .file
                .name
                .rfind('/')
                .map_or("", |slash| &user.file.name[..=slash]);
            let names: Vec<String> = user
                .outline
                .used_paths()
                .map(|path| format!("{folder}{path}"))
                .collect();
            for file in names.iter().filter_map(load) {
                if documents.iter().all(|known| known.file.text != file.text) {
                    documents.push(workspace.document(file));
                }
            }
            done += 1;
        }
        Self(documents)
    }

    pub(super) fn root(&self) -> &Document {
        &self.0[0]
    }

    /// The file that the string at `offset` names.
    pub(super) fn file_at(&self, offset: usize) -> Option<&Document> {
        let token = self
            .root()
            .outline
            .tokens
            .iter()
            .find(|token| token.range.contains(&offset))?;
        let name = token.text.strip_prefix('"')?.strip_suffix('"')?;
        self.0.iter().find(|document| document.file.name == name)
    }

    fn items(&self) -> impl Iterator<Item = Symbol<'_>> {
        self.0.iter().flat_map(items)
    }

    /// The position of the name that touches `offset`, or else of the next token.
    pub(super) fn token_at(&self, offset: usize) -> usize {
        let tokens = &self.root().outline.tokens;
        tokens.partition_point(|token| {
            token.range.end < offset || (token.range.end == offset && !token.is_name)
        })
    }

    /// What the name at `offset` means.
    pub(super) fn symbol_at(&self, offset: usize) -> Option<Symbol<'_>> {
        let index = self.token_at(offset);
        self.root()
            .outline
            .tokens
            .get(index)
            .filter(|token| token.is_name && token.range.start <= offset)?;
        let mut declared = items(self.root()).flat_map(|item| item.members().chain([item]));
        declared
            .find(|symbol| symbol.declaration.name == index)
            .or_else(|| self.resolve(index, MOST_STEPS))
    }

    fn resolve(&self, index: usize, steps: usize) -> Option<Symbol<'_>> {
        let name = self.root().outline.word(index);
        let variants = self
            .items()
            .filter(|item| item.item.kind == Kind::Enum)
            .flat_map(Symbol::members);
        self.candidates(index, steps)
            .into_iter()
            .chain(variants)
            .find(|symbol| symbol.name() == name)
    }

    /// Whether the token at `index` follows a `.` or a `::`.
    pub(super) fn is_qualified(&self, index: usize) -> bool {
        matches!(self.root().outline.word(index.wrapping_sub(1)), "." | "::")
    }

    /// What a name at this position among the tokens could mean, nearest first.
    pub(super) fn visible(&self, index: usize) -> Vec<Symbol<'_>> {
        self.candidates(index, MOST_STEPS)
    }

    fn candidates(&self, index: usize, steps: usize) -> Vec<Symbol<'_>> {
        let Some(steps) = steps.checked_sub(1) else {
            return Vec::new();
        };
        if self.is_qualified(index) {
            let owner = index
                .checked_sub(2)
                .and_then(|base| self.type_at(base, steps));
            return owner
                .map(|owner| self.members(owner, steps))
                .unwrap_or_default();
        }
        let inner = self.enclosing(index).map(|item| self.members(item, steps));
        inner.into_iter().flatten().chain(self.items()).collect()
    }

    fn enclosing(&self, index: usize) -> Option<Symbol<'_>> {
        items(self.root())
            .find(|item| item.item.tokens.start < index && index <= item.item.tokens.end)
    }

    /// An item's members, with those of the structs that it inlines.
    fn members<'a>(&'a self, item: Symbol<'a>, steps: usize) -> Vec<Symbol<'a>> {
        let mut members: Vec<Symbol<'_>> = item.members().collect();
        let (mut done, mut inlined) = (0, 0);
        while let Some(&member) = members.get(done).filter(|_| inlined < steps) {
            if let Some(header) = self
                .type_of(member)
                .filter(|_| member.declaration.kind == Kind::Inline)
            {
                members.extend(header.members());
                inlined += 1;
            }
            done += 1;
        }
        members
    }

    /// The first type that a declaration names, which for an item is itself.
    fn type_of<'a>(&'a self, symbol: Symbol<'a>) -> Option<Symbol<'a>> {
        let mut words = symbol
            .declaration
            .tokens
            .clone()
            .map(|index| symbol.document.outline.word(index));
        words.find_map(|word| {
            self.items()
                .find(|item| item.name() == word && item.item.kind != Kind::Const)
        })
    }

    /// The type of the expression whose last token is at `index`, or of its elements.
    fn type_at(&self, mut index: usize, steps: usize) -> Option<Symbol<'_>> {
        let outline = &self.root().outline;
        if outline.word(index) == "]" {
            index = (0..index)
                .rfind(|&index| outline.word(index) == "[")?
                .checked_sub(1)?;
        }
        let member = self.enclosing(index).and_then(|item| {
            item.members()
                .filter(|member| member.declaration.name < index)
                .last()
        });
        let introduces =
            |&at: &usize| outline.word(at) == "for" && outline.word(at + 1) == outline.word(index);
        let symbol =
            match member.and_then(|member| member.declaration.tokens.clone().find(introduces)) {
                Some(keyword) => self.resolve(keyword + 3, steps),
                None if outline.word(index) == "it" => member,
                None => self.resolve(index, steps),
            };
        self.type_of(symbol?)
    }
}
