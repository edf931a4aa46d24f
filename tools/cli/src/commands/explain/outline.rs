//! The parts of a file as a tree, with the bytes that each claims.

use std::ops::Range;

use bytespec_executor::{Error, Flow, Format, Group, Key, Leaf, Node, Visitor};
use bytespec_front::ir;

use super::tiling::{Claim, Rank};

/// Bounds the memory that an outline takes.
pub(super) const MAX_PARTS: usize = 4_000_000;

/// How many of the latest claims one from a folded element may extend. Elements add to a few places in
/// turn: their own bytes, and those in pools.
const MERGE_WINDOW: usize = 8;

pub(super) struct Outline<'a> {
    pub(super) bytes: &'a [u8],
    /// Each part comes before those that it holds.
    pub(super) parts: Vec<Part<'a>>,
    pub(super) claims: Vec<Claim>,
    pub(super) error: Option<Error>,
    /// The errors that reading went on after.
    pub(super) flaws: Vec<Error>,
}

pub(super) struct Part<'a> {
    pub(super) parent: Option<usize>,
    pub(super) range: Range<usize>,
    pub(super) kind: Kind<'a>,
}

pub(super) enum Kind<'a> {
    /// With the number of its parts, folded ones included.
    Group(Node<'a>, Group<'a>, usize),
    Leaf(Node<'a>, Leaf<'a>),
    Padding,
    Pool(&'a ir::Name),
    /// These elements of an array.
    Folded(Range<usize>),
}

impl<'a> Outline<'a> {
    /// Shows `fold` elements of each array, and any that holds the error. There is no outline of more
    /// than [`MAX_PARTS`] parts.
    pub(super) fn new(format: &'a Format, bytes: &'a [u8], fold: usize) -> Option<Self> {
        let mut builder = Builder::new(bytes, fold, String::new());
        let mut error = format.inspect(bytes, &mut builder).err();
        // Only now is it known which elements must stay open.
        if let Some(found) = error.as_ref().filter(|_| builder.has_folded) {
            builder = Builder::new(bytes, fold, found.path().to_owned());
            error = format.inspect(bytes, &mut builder).err();
        }
        (builder.flow() != Flow::Stop).then_some(Self {
            error,
            ..builder.outline
        })
    }

    /// The path of a part, or for padding and folded elements that of what holds them.
    pub(super) fn path(&self, part: usize) -> String {
        let lineage = std::iter::successors(Some(part), |&part| self.parts[part].parent);
        let mut path = String::new();
        for part in lineage.collect::<Vec<_>>().into_iter().rev() {
            match &self.parts[part].kind {
                Kind::Group(node, ..) | Kind::Leaf(node, _) => node.key.append_to(&mut path),
                Kind::Pool(name) => Key::Field(&name.text).append_to(&mut path),
                Kind::Padding | Kind::Folded(_) => {}
            }
        }
        path
    }
}

struct Builder<'a> {
    outline: Outline<'a>,
    fold: usize,
    error_path: String,
    /// The innermost group that is shown.
    parent: Option<usize>,
    /// The part that stands for the element which is being read, and the groups that are open in it.
    folded: Option<(usize, usize)>,
    /// How many of the open groups are pinned.
    pinned: usize,
    has_folded: bool,
}

impl<'a> Builder<'a> {
    fn new(bytes: &'a [u8], fold: usize, error_path: String) -> Self {
        Self {
            outline: Outline {
                bytes,
                parts: Vec::new(),
                claims: Vec::new(),
                error: None,
                flaws: Vec::new(),
            },
            fold,
            error_path,
            parent: None,
            folded: None,
            pinned: 0,
            has_folded: false,
        }
    }

    fn flow(&self) -> Flow {
        let size = self.outline.parts.len().max(self.outline.claims.len());
        if size > MAX_PARTS {
            Flow::Stop
        } else {
            Flow::Continue
        }
    }

    fn push(&mut self, kind: Kind<'a>, range: Range<usize>) -> usize {
        let parent = self.parent;
        self.outline.parts.push(Part {
            parent,
            range,
            kind,
        });
        self.outline.parts.len() - 1
    }

    /// Counts a part of the current group. Returns the part that stands for it, if it is folded.
    fn admit(&mut self, key: Key<'a>, start: usize) -> Option<usize> {
        if let Some((part, _)) = self.folded {
            return Some(part);
        }
        let parent = self.parent?;
        if let Kind::Group(.., len) = &mut self.outline.parts[parent].kind {
            *len += 1;
        }
        let Key::Index(index) = key else {
            return None;
        };
        if index < self.fold || self.holds_error(parent, index) {
            return None;
        }
        self.has_folded = true;
        let last = self.outline.parts.len() - 1;
        match &mut self.outline.parts[last] {
            Part {
                parent: holder,
                kind: Kind::Folded(indices),
                ..
            } if *holder == Some(parent) => {
                indices.end = index + 1;
                Some(last)
            }
            _ => Some(self.push(Kind::Folded(index..index + 1), start..start)),
        }
    }

    fn holds_error(&self, array: usize, index: usize) -> bool {
        if self.error_path.is_empty() {
            return false;
        }
        let mut path = self.outline.path(array);
        Key::Index(index).append_to(&mut path);
        self.error_path.starts_with(&path)
    }

    /// Adds a part that has no parts.
    fn add(
        &mut self,
        folded: Option<usize>,
        kind: Kind<'a>,
        range: Range<usize>,
        rank: Rank,
    ) -> Flow {
        let part = folded.unwrap_or_else(|| self.push(kind, range.clone()));
        let claims = &mut self.outline.claims;
        let mut latest = claims
            .iter_mut()
            .rev()
            .take(MERGE_WINDOW)
            .take_while(|claim| claim.part == part);
        match latest.find(|claim| {
            claim.rank == rank && (claim.range.start..=claim.range.end).contains(&range.start)
        }) {
            Some(claim) => claim.range.end = claim.range.end.max(range.end),
            None if folded.is_some() && range.is_empty() => {}
            None => claims.push(Claim { range, part, rank }),
        }
        self.flow()
    }

    fn rank(&self, is_pinned: bool) -> Rank {
        if is_pinned || self.pinned > 0 {
            Rank::Pinned
        } else {
            Rank::Owned
        }
    }

    fn folded_part(&self) -> Option<usize> {
        self.folded.map(|(part, _)| part)
    }
}

impl<'a> Visitor<'a> for Builder<'a> {
    fn flaw(&mut self, error: &Error) {
        self.outline.flaws.push(error.clone());
    }

    fn enter(&mut self, node: &Node<'a>, group: Group<'a>, start: usize) -> Flow {
        self.pinned += usize::from(node.is_pinned());
        match self.admit(node.key, start) {
            Some(part) => self.folded.get_or_insert((part, 0)).1 += 1,
            None => self.parent = Some(self.push(Kind::Group(*node, group, 0), start..start)),
        }
        self.flow()
    }

    fn leave(&mut self, node: &Node<'a>, _: Group<'a>, range: Range<usize>) -> Flow {
        self.pinned -= usize::from(node.is_pinned());
        match (self.folded, self.parent) {
            (Some((part, 1)), _) => {
                self.outline.parts[part].range.end = range.end;
                self.folded = None;
            }
            (Some((part, depth)), _) => self.folded = Some((part, depth - 1)),
            (None, Some(part)) => {
                self.outline.parts[part].range = range;
                self.parent = self.outline.parts[part].parent;
            }
            (None, None) => {}
        }
        Flow::Continue
    }

    fn leaf(&mut self, node: &Node<'a>, leaf: Leaf<'a>, range: Range<usize>) -> Flow {
        let folded = self.admit(node.key, range.start);
        if let (Some(part), None) = (folded, self.folded) {
            self.outline.parts[part].range.end = range.end;
        }
        self.add(
            folded,
            Kind::Leaf(*node, leaf),
            range,
            self.rank(node.is_pinned()),
        )
    }

    /// A delimiter or filler counts as a part of what it follows.
    fn filler(&mut self, node: &Node<'a>, range: Range<usize>) -> Flow {
        let parts = &mut self.outline.parts;
        let before = || parts.iter().rposition(|part| part.parent == self.parent);
        let Some(part) = self.folded.map(|(part, _)| part).or_else(before) else {
            return Flow::Continue;
        };
        parts[part].range.end = range.end;
        self.add(
            Some(part),
            Kind::Folded(0..0),
            range,
            self.rank(node.is_pinned()),
        )
    }

    fn padding(&mut self, _: &'a ir::Member, range: Range<usize>) -> Flow {
        self.add(self.folded_part(), Kind::Padding, range, self.rank(false))
    }

    fn pool(&mut self, name: &'a ir::Name, range: Range<usize>) -> Flow {
        self.add(self.folded_part(), Kind::Pool(name), range, Rank::Pool)
    }
}
