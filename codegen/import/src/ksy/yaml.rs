//! A YAML document as a tree with places, of bounded size and depth.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle};

use crate::problem::{Place, Result};

const MAX_DEPTH: usize = 64;
/// The most that a document may hold with its aliases put in: its text, and 16 for each node.
const MAX_WEIGHT: usize = 8 << 20;

#[derive(Clone)]
pub(crate) struct Node {
    pub(crate) place: Place,
    pub(crate) content: Rc<Content>,
    weight: usize,
    depth: usize,
}

pub(crate) enum Content {
    Null,
    Scalar { text: String, is_plain: bool },
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl Node {
    pub(crate) fn text(&self) -> Result<&str> {
        match &*self.content {
            Content::Scalar { text, .. } => Ok(text),
            _ => Err(self.place.problem("expected a single value")),
        }
    }

    pub(crate) fn flag(&self) -> Result<bool> {
        let flag = self.text()?.parse();
        flag.map_err(|_| self.place.problem("expected `true` or `false`"))
    }

    pub(crate) fn list(&self) -> Result<&[Self]> {
        match &*self.content {
            Content::List(items) => Ok(items),
            Content::Null => Ok(&[]),
            _ => Err(self.place.problem("expected a list")),
        }
    }

    /// The items of a list, or else the node alone.
    pub(crate) fn one_or_more(&self) -> &[Self] {
        self.list().unwrap_or(std::slice::from_ref(self))
    }

    pub(crate) fn entries(&self) -> Result<&[(Self, Self)]> {
        match &*self.content {
            Content::Map(entries) => Ok(entries),
            Content::Null => Ok(&[]),
            _ => Err(self.place.problem("expected keys with values")),
        }
    }

    pub(crate) fn is_map(&self) -> bool {
        matches!(*self.content, Content::Map(_))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        let mut entries = self.entries().ok()?.iter();
        let found = entries.find(|(name, _)| name.text().is_ok_and(|name| name == key));
        found.map(|(_, value)| value)
    }

    pub(crate) fn require(&self, key: &str) -> Result<&Self> {
        let missing = || self.place.problem(format_args!("`{key}` is missing"));
        self.get(key).ok_or_else(missing)
    }

    /// The entries under `key`, which may be missing.
    pub(crate) fn entries_of(&self, key: &str) -> Result<&[(Self, Self)]> {
        self.get(key).map_or(Ok(&[]), Self::entries)
    }

    /// The items under `key`, which may be missing.
    pub(crate) fn list_of(&self, key: &str) -> Result<&[Self]> {
        self.get(key).map_or(Ok(&[]), Self::list)
    }

    /// Refuses a key that is not among the words of `known`. One that starts with `-` is for other tools.
    pub(crate) fn check_keys(&self, known: &str) -> Result<()> {
        for (key, _) in self.entries()? {
            let name = key.text()?;
            if !name.starts_with('-') && !known.split(' ').any(|word| word == name) {
                return Err(key.place.problem(format_args!("unknown key `{name}`")));
            }
        }
        Ok(())
    }
}

/// A list or a map whose end has not come yet.
struct Open {
    place: Place,
    anchor: usize,
    children: Vec<Node>,
}

pub(crate) fn parse(start: &Place, text: &str) -> Result<Node> {
    let place_of = |marker: &Marker| Place {
        line: marker.line(),
        column: marker.col() + 1,
        ..start.clone()
    };
    let mut anchors: HashMap<usize, Node> = HashMap::new();
    let mut open: Vec<Open> = Vec::new();
    let mut root = None;
    for event in Parser::new_from_str(text.strip_prefix('\u{feff}').unwrap_or(text)) {
        let (event, span) =
            event.map_err(|error| place_of(error.marker()).problem(error.info()))?;
        let place = place_of(&span.start);
        let (node, anchor) = match event {
            Event::Scalar(text, style, anchor, _) => (scalar(place, &text, style), anchor),
            Event::Alias(anchor) => match anchors.get(&anchor) {
                Some(node) => (node.clone(), 0),
                None => return Err(place.problem("an alias is inside what it stands for")),
            },
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                check_depth(&place, open.len())?;
                open.push(Open {
                    place,
                    anchor,
                    children: Vec::new(),
                });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(done) = open.pop() else { continue };
                let anchor = done.anchor;
                (close(done, matches!(event, Event::MappingEnd))?, anchor)
            }
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some(holder) => holder.children.push(node),
            None if root.is_none() => root = Some(node),
            None => return Err(node.place.problem("a `.ksy` file has one document")),
        }
    }
    root.ok_or_else(|| start.problem("the file is empty"))
}

fn check_depth(place: &Place, depth: usize) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(place.problem(format_args!("nested more than {MAX_DEPTH} deep")));
    }
    Ok(())
}

fn scalar(place: Place, text: &str, style: ScalarStyle) -> Node {
    let is_plain = style == ScalarStyle::Plain;
    let content = match text {
        "" | "~" if is_plain => Content::Null,
        _ => Content::Scalar {
            text: text.to_owned(),
            is_plain,
        },
    };
    Node {
        place,
        content: content.into(),
        weight: 16 + text.len(),
        depth: 0,
    }
}

fn close(
    Open {
        place, children, ..
    }: Open,
    is_map: bool,
) -> Result<Node> {
    let weights = children.iter().map(|child| child.weight);
    let weight = weights.fold(16, usize::saturating_add);
    if weight > MAX_WEIGHT {
        return Err(place.problem("this is too large once its aliases are put in"));
    }
    let depths = children.iter().map(|child| child.depth + 1);
    let depth = depths.max().unwrap_or(0);
    check_depth(&place, depth)?;
    let content = if is_map {
        let mut seen = HashSet::new();
        for key in children.iter().step_by(2) {
            // YAML reads a key such as `[1, 2]` as a list, which no `.ksy` means.
            let name = key.text()?;
            if !seen.insert(name) && !name.starts_with('-') {
                return Err(key.place.problem(format_args!("`{name}` is given twice")));
            }
        }
        let (pairs, _) = children.as_chunks();
        Content::Map(pairs.iter().cloned().map(Into::into).collect())
    } else {
        Content::List(children)
    };
    Ok(Node {
        place,
        content: content.into(),
        weight,
        depth,
    })
}
