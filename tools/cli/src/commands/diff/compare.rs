//! Walking two files of one format side by side.

use std::cmp::Ordering;
use std::io::{self, Write};
use std::ptr;

use bytespec_executor::{Error, Group, Key, Leaf, Node};

use bytespec_front::ir::MemberId;

use super::events::{Event, Events};
use crate::show;
use crate::style::{self, Palette};

const ABSENT: &str = "(absent)";

pub(super) struct Comparison<'a, W> {
    old: Events<'a>,
    new: Events<'a>,
    out: W,
    palette: Palette,
    /// The steps to the groups that both files are in.
    path: Vec<Key<'a>>,
    differs: bool,
}

impl<'a, W: Write> Comparison<'a, W> {
    pub(super) fn new([old, new]: [Events<'a>; 2], out: W, palette: Palette) -> Self {
        Self {
            old,
            new,
            out,
            palette,
            path: Vec::new(),
            differs: false,
        }
    }

    /// Prints the differences up to the first damage. Returns whether there are any, and each file's
    /// damage.
    pub(super) fn run(mut self) -> io::Result<(bool, [Option<Error>; 2])> {
        while let (Some(old), Some(new)) = (self.old.peek(), self.new.peek()) {
            let is_unread = |event| node_of(event).is_some_and(|node| node.is_unread());
            match order(old, new) {
                Ordering::Equal if is_unread(old) != is_unread(new) => {
                    if let Some(((key, old), (_, new))) =
                        take_part(&mut self.old).zip(take_part(&mut self.new))
                    {
                        self.report(&[key], &old, &new)?;
                    }
                }
                Ordering::Less => {
                    if let Some((key, value)) = take_part(&mut self.old) {
                        self.report(&[key], &value, ABSENT)?;
                    }
                }
                Ordering::Greater => {
                    if let Some((key, value)) = take_part(&mut self.new) {
                        self.report(&[key], ABSENT, &value)?;
                    }
                }
                Ordering::Equal => match (self.old.take(), self.new.take()) {
                    (Some(Event::Enter(node, _)), _) => self.path.push(node.key),
                    (Some(Event::Leaf(node, old)), Some(Event::Leaf(other, new))) => {
                        if node.field.is_some_and(|field| field.selects_order)
                            && node.order != other.order
                        {
                            let (old, new) = (node.order.to_string(), other.order.to_string());
                            self.report(&[Key::Field("$endian")], &old, &new)?;
                        }
                        self.leaves(node.key, &old, &new)?;
                    }
                    _ => drop(self.path.pop()),
                },
            }
        }
        Ok((
            self.differs,
            [self.old.into_damage(), self.new.into_damage()],
        ))
    }

    fn leaves(&mut self, key: Key<'_>, old: &Leaf<'_>, new: &Leaf<'_>) -> io::Result<()> {
        if is_same(old, new) {
            return Ok(());
        }
        if let (Some(a), Some(b)) = (show::content(old), show::content(new)) {
            let inside = if matches!(old, Leaf::Compressed(_)) {
                Key::Field("plain")
            } else {
                Key::Root
            };
            return self.bytes(&[key, inside], &a, &b);
        }
        match (old, new) {
            (Leaf::Bits { .. }, _) => {
                for ((name, old), (_, new)) in show::bit_runs(old).zip(show::bit_runs(new)) {
                    if !is_same(&old, &new) {
                        self.report(
                            &[key, Key::Field(name)],
                            &show::brief(&old),
                            &show::brief(&new),
                        )?;
                    }
                }
                Ok(())
            }
            _ => self.report(&[key], &exact(old), &exact(new)),
        }
    }

    /// Long arrays are shown from the first byte in which they differ.
    fn bytes(&mut self, keys: &[Key<'_>], old: &[u8], new: &[u8]) -> io::Result<()> {
        if old == new {
            return Ok(());
        }
        let is_long = old.len().max(new.len()) > show::SHORT_BYTES;
        let start = if is_long { common_prefix(old, new) } else { 0 };
        let rest = |bytes: &[u8]| show::brief(&Leaf::Bytes(bytes[start..].into()));
        let mut path = self.path_to(keys);
        if start > 0 {
            path += &format!("[{start}..]");
        }
        self.print(&path, &rest(old), &rest(new))
    }

    fn path_to(&self, keys: &[Key<'_>]) -> String {
        let mut path = String::new();
        for key in self.path.iter().chain(keys) {
            key.append_to(&mut path);
        }
        path
    }

    fn report(&mut self, keys: &[Key<'_>], old: &str, new: &str) -> io::Result<()> {
        self.print(&self.path_to(keys), old, new)
    }

    fn print(&mut self, path: &str, old: &str, new: &str) -> io::Result<()> {
        self.differs = true;
        let (old, new) = (
            self.palette.paint(style::OLD, old),
            self.palette.paint(style::NEW, new),
        );
        writeln!(
            self.out,
            "{}: {old} -> {new}",
            self.palette.paint(style::NAME, path)
        )
    }
}

/// Which of two events in one group comes first, and so has no partner.
fn order(old: &Event<'_>, new: &Event<'_>) -> Ordering {
    match (node_of(old), node_of(new)) {
        (None, None) => Ordering::Equal,
        (None, Some(_)) => Ordering::Greater,
        (Some(_), None) => Ordering::Less,
        (Some(old), Some(new)) if ptr::eq(old.name, new.name) => Ordering::Equal,
        // Two arms have no rank, and the old one goes first.
        (Some(old), Some(new)) => rank(old).cmp(&rank(new)).then(Ordering::Less),
    }
}

fn node_of<'e, 'a>(event: &'e Event<'a>) -> Option<&'e Node<'a>> {
    match event {
        Event::Enter(node, _) | Event::Leaf(node, _) => Some(node),
        Event::Leave | Event::Damage(_) => None,
    }
}

/// A field's place in the order in which its struct is read.
fn rank(node: &Node<'_>) -> Option<usize> {
    let wanted = node.field?;
    let is_wanted = |id: MemberId| {
        node.owner[id]
            .as_field()
            .is_some_and(|field| ptr::eq(field, wanted))
    };
    node.owner.reading_order().position(is_wanted)
}

/// Takes the next part with all that it holds, and describes it.
fn take_part<'a>(events: &mut Events<'a>) -> Option<(Key<'a>, String)> {
    match events.take()? {
        Event::Leaf(node, leaf) => Some((node.key, show::brief(&leaf))),
        Event::Enter(node, group) => {
            events.skip_group();
            let text = match group {
                Group::Struct(item) => format!("{} {{...}}", item.name.text),
                Group::Array => "[...]".to_owned(),
                Group::Match => "{...}".to_owned(),
            };
            Some((node.key, text))
        }
        Event::Leave | Event::Damage(_) => None,
    }
}

/// Whether two leaves are stored alike. Streams that are not may still inflate alike.
fn is_same(old: &Leaf<'_>, new: &Leaf<'_>) -> bool {
    match (old, new) {
        (Leaf::Unit, Leaf::Unit) => true,
        (Leaf::Bool(a), Leaf::Bool(b)) => a == b,
        (Leaf::Int(a), Leaf::Int(b))
        | (Leaf::Enum { number: a, .. }, Leaf::Enum { number: b, .. }) => a == b,
        (Leaf::BigInt(a), Leaf::BigInt(b))
        | (Leaf::Bits { number: a, .. }, Leaf::Bits { number: b, .. }) => a == b,
        (Leaf::F32(a), Leaf::F32(b)) => a.to_bits() == b.to_bits(),
        (Leaf::F64(a), Leaf::F64(b)) => a.to_bits() == b.to_bits(),
        (Leaf::Bytes(a), Leaf::Bytes(b)) => a == b,
        (Leaf::Text(a), Leaf::Text(b)) => a == b,
        (Leaf::Compressed(a), Leaf::Compressed(b)) => a.stored() == b.stored(),
        _ => false,
    }
}

/// A form that no other value shares.
fn exact(leaf: &Leaf<'_>) -> String {
    match leaf {
        Leaf::Text(text) => show::quoted(text),
        Leaf::F32(number) if number.is_nan() => format!("NaN({:#x})", number.to_bits()),
        Leaf::F64(number) if number.is_nan() => format!("NaN({:#x})", number.to_bits()),
        _ => show::brief(leaf),
    }
}

pub(super) fn common_prefix(old: &[u8], new: &[u8]) -> usize {
    old.iter()
        .zip(new)
        .take_while(|(old, new)| old == new)
        .count()
}
