//! What a visitor sees.

use std::ops::Range;

use bytespec_executor::{ErrorKind, Flow, Group, Key, Leaf, Node, Outcome, Visitor, ir};

use crate::{ARCHIVE, archive_bytes, format};

/// Notes each call, and answers each that starts with a trigger in its own way.
#[derive(Default)]
pub(crate) struct Log {
    pub(crate) lines: Vec<String>,
    triggers: Vec<(&'static str, Flow)>,
}

impl Log {
    pub(crate) fn folding(names: &[&'static str]) -> Self {
        Self {
            triggers: names.iter().map(|&name| (name, Flow::Skip)).collect(),
            ..Self::default()
        }
    }

    fn note(&mut self, line: String) -> Flow {
        let trigger = self
            .triggers
            .iter()
            .find(|(start, _)| line.starts_with(start));
        self.lines.push(line);
        trigger.map_or(Flow::Continue, |&(_, flow)| flow)
    }
}

fn name(node: &Node<'_>) -> String {
    let mut text = if node.key == Key::Root {
        node.name.text.clone()
    } else {
        String::new()
    };
    node.key.append_to(&mut text);
    let marks = [
        (node.is_constant(), " constant"),
        (node.is_derived(), " derived"),
        (node.is_pooled(), " pooled"),
        (node.is_pinned(), " pinned"),
    ];
    text.extend(
        marks
            .into_iter()
            .filter_map(|(holds, mark)| holds.then_some(mark)),
    );
    text
}

impl<'a> Visitor<'a> for Log {
    fn enter(&mut self, node: &Node<'a>, _: Group<'a>, _: usize) -> Flow {
        self.note(format!("{} {{", name(node)))
    }

    fn leave(&mut self, _: &Node<'a>, _: Group<'a>, range: Range<usize>) -> Flow {
        self.note(format!("}} {range:?}"))
    }

    fn leaf(&mut self, node: &Node<'a>, leaf: Leaf<'a>, range: Range<usize>) -> Flow {
        let value = match leaf {
            Leaf::Int(number) | Leaf::Enum { number, .. } => number.to_string(),
            Leaf::Bits { number, .. } => number.to_string(),
            Leaf::Bytes(bytes) => bytes.escape_ascii().to_string(),
            Leaf::Text(text) => text.into(),
            other => format!("{other:?}"),
        };
        self.note(format!("{} {range:?} {value}", name(node)))
    }

    fn padding(&mut self, _: &'a ir::Member, range: Range<usize>) -> Flow {
        self.note(format!("padding {range:?}"))
    }

    fn pool(&mut self, name: &'a ir::Name, range: Range<usize>) -> Flow {
        self.note(format!("pool {} {range:?}", name.text))
    }
}

#[test]
fn every_part_comes_with_its_bytes() {
    let mut log = Log::default();
    assert_eq!(
        format(ARCHIVE).inspect(&archive_bytes(), &mut log),
        Ok(Outcome::Done)
    );
    let start = [
        "Archive {",
        "magic constant 0..4 ARCH",
        "version 4..6 1",
        "count derived 6..8 3",
        "entries {",
        "[0] {",
        "kind 8..9 1",
        "flags 9..10 5",
        "size derived 10..12 2",
        "body {",
        "text 12..14 hi",
        "} 12..14",
        "padding 14..16",
        "} 8..16",
    ];
    assert_eq!(log.lines[..start.len()], start);
    assert!(log.lines.contains(&"mark 20..20 Unit".to_owned()));
    assert_eq!(log.lines.last().unwrap(), "} 0..29");
}

#[test]
fn pooled_and_pinned_targets_are_shown_where_they_are_declared() {
    let format = format(
        "struct A { o: u8, name: cstr at o in names, first: u8 at 1 pinned, names: pool(from struct) }",
    );
    let mut log = Log::default();
    format.inspect(b"\x01ab\0", &mut log).unwrap();
    let expected = [
        "o derived 0..1 1",
        "name pooled 1..4 ab",
        "first pinned 1..2 97",
        "pool names 1..4",
    ];
    assert_eq!(log.lines[1..5], expected);
}

#[test]
fn all_that_comes_before_an_error_is_shown_and_closed() {
    let mut log = Log::default();
    let error = format(ARCHIVE)
        .inspect(&archive_bytes()[..11], &mut log)
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.path()),
        (ErrorKind::Truncated, "entries[0].size")
    );
    assert_eq!(
        log.lines[6..],
        [
            "kind 8..9 1",
            "flags 9..10 5",
            "} 8..10",
            "} 8..10",
            "} 0..10"
        ]
    );
}

#[test]
fn a_leaf_that_fails_its_check_is_shown() {
    let mut log = Log::default();
    let error = format(ARCHIVE)
        .inspect(b"ARCH\x07\0\0\0", &mut log)
        .unwrap_err();
    assert_eq!(
        (error.path(), log.lines[2].as_str()),
        ("version", "version 4..6 7")
    );
}

#[test]
fn a_visitor_can_stop_or_fold() {
    let (format, mut bytes) = (format(ARCHIVE), archive_bytes());
    bytes[12] = 0xff;
    let mut log = Log {
        triggers: vec![("flags", Flow::Stop)],
        ..Log::default()
    };
    assert_eq!(format.inspect(&bytes, &mut log), Ok(Outcome::Stopped));
    assert_eq!(log.lines.last().unwrap(), "flags 9..10 5");

    let mut log = Log::folding(&["entries"]);
    assert_eq!(
        format.inspect(&bytes, &mut log).unwrap_err().path(),
        "entries[0].body.text"
    );
    assert_eq!(log.lines[4..], ["entries {", "} 8..14", "} 0..14"]);
}
