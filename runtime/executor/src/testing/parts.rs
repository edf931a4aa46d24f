//! Inspecting one path shows what inspecting everything shows there.

use std::ops::Range;

use bytespec::testing::Rng;

use super::verdict::{Verdict, same};
use crate::{Flow, Format, Group, Key, Leaf, Node, Outcome, Visitor};

/// Every leaf: its path, its bytes and its value.
#[derive(Default)]
struct Leaves<'a> {
    open: Vec<Key<'a>>,
    all: Vec<(Vec<Key<'a>>, Range<usize>, Leaf<'a>)>,
}

impl<'a> Visitor<'a> for Leaves<'a> {
    fn enter(&mut self, node: &Node<'a>, _: Group<'a>, _: usize) -> Flow {
        self.open.push(node.key);
        Flow::Continue
    }

    fn leave(&mut self, _: &Node<'a>, _: Group<'a>, _: Range<usize>) -> Flow {
        self.open.pop();
        Flow::Continue
    }

    fn leaf(&mut self, node: &Node<'a>, leaf: Leaf<'a>, range: Range<usize>) -> Flow {
        const MOST: usize = 2000;
        if node.key != Key::Field("_") {
            self.all
                .push(([&self.open[..], &[node.key]].concat(), range, leaf));
        }
        if self.all.len() < MOST {
            Flow::Continue
        } else {
            Flow::Stop
        }
    }
}

pub(super) fn check(format: &Format, bytes: &[u8], rng: &mut Rng) -> Verdict {
    let mut whole = Leaves::default();
    if format.inspect(bytes, &mut whole).is_err() {
        return Ok(());
    }
    let Some((keys, range, leaf)) = whole.all.get(rng.below(whole.all.len() as u64) as usize)
    else {
        return Ok(());
    };
    let mut text = String::new();
    keys.iter().for_each(|key| key.append_to(&mut text));
    let path = text.parse().map_err(|error| format!("{error}"))?;
    let mut part = Leaves::default();
    let outcome = format.inspect_path(bytes, &path, &mut part);
    let found: Vec<_> = part
        .all
        .iter()
        .map(|(_, range, leaf)| (range, format!("{leaf:?}")))
        .collect();
    same(
        &format!("the part `{text}`"),
        &(Ok(Outcome::Done), vec![(range, format!("{leaf:?}"))]),
        &(outcome, found),
    )
}
