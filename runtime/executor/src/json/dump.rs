//! A file as JSON.

use std::io::Write;
use std::ops::Range;

use bytespec::{ByteOrder, Error};
use bytespec_front::ir::{self, OrderSource, ValueType};

use super::mirrors::Mirrors;
use super::pinned::{Fingerprint, Tracker};
use super::printer::Printer;
use super::{key, leaves};
use crate::format::Format;
use crate::inspect::{Flow, Group, Leaf, Node, Outcome, Visitor};
use crate::note::Notes;
use crate::path::{Key, Path};
use crate::read::{Detail, Watcher};

/// Writes a file as JSON while it reads it.
#[derive(Clone, Debug)]
pub struct Dump<'a> {
    format: &'a Format,
    spec_name: Option<&'a str>,
    path: Path,
}

impl<'a> Dump<'a> {
    /// A dump of a whole file.
    pub fn new(format: &'a Format) -> Self {
        Self {
            format,
            spec_name: None,
            path: Path::default(),
        }
    }

    /// Sets `$spec`, the name by which the spec can be found again.
    #[must_use]
    pub fn spec_name(mut self, name: &'a str) -> Self {
        self.spec_name = Some(name);
        self
    }

    /// Dumps only one part, as in [`Format::inspect_path`].
    #[must_use]
    pub fn path(mut self, path: Path) -> Self {
        self.path = path;
        self
    }

    /// Writes the JSON, through a buffer of its own. If there is nothing at the path, it writes nothing.
    ///
    /// # Errors
    ///
    /// Fails if the bytes are damaged; the JSON is then still valid, with all that was read and an
    /// `$error`. Fails with [`ErrorKind::Io`](crate::ErrorKind::Io) if `out` does.
    pub fn write(&self, bytes: &[u8], out: impl Write) -> Result<Outcome, Error> {
        self.write_reporting(bytes, out, |_| {})
    }

    /// [`write`](Self::write), which also reports each error that reading [went on after](Visitor::flaw).
    ///
    /// # Errors
    ///
    /// As [`write`](Self::write).
    pub fn write_reporting(
        &self,
        bytes: &[u8],
        mut out: impl Write,
        mut report: impl FnMut(&Error),
    ) -> Result<Outcome, Error> {
        // Only the dump of a whole file can become one again.
        let detail = match self.path.segments() {
            [] => self.format.detail(bytes),
            _ => Detail::None,
        };
        let mut dumper = Dumper {
            dump: self,
            out: Printer::new(&mut out),
            report: &mut report,
            has_started: false,
            stored: None,
            mirrors: Mirrors::default(),
            pins: Tracker::default(),
            fingerprints: Vec::new(),
        };
        let result = self
            .format
            .visit(bytes, &self.path, None, detail, &mut dumper);
        if let Err(error) = &result {
            dumper.error(error);
        }
        if dumper.has_started {
            dumper.out.finish()?;
        }
        result
    }
}

struct Dumper<'a, 'w> {
    dump: &'a Dump<'a>,
    out: Printer<'w>,
    report: &'w mut dyn FnMut(&Error),
    has_started: bool,
    /// The compressed form of the next leaf.
    stored: Option<Vec<u8>>,
    mirrors: Mirrors<'a>,
    pins: Tracker<Fingerprint>,
    /// Those of the finished pinned fields of the open structs, each with its struct's depth.
    fingerprints: Vec<(usize, &'a str, Fingerprint)>,
}

impl<'a> Dumper<'a, '_> {
    #[inline(always)]
    fn flow(&mut self) -> Flow {
        if self.out.drain() {
            Flow::Continue
        } else {
            Flow::Stop
        }
    }

    #[inline(always)]
    fn start(&mut self, node: &Node<'a>, is_short: bool) {
        match (std::mem::replace(&mut self.has_started, true), node.key) {
            (true, Key::Field(name) | Key::Arm(name)) => self.out.key(name),
            _ => self.out.element(is_short),
        }
    }

    fn order(&mut self, key: &str, order: ByteOrder) {
        self.out.entry(key, &order.to_string())
    }

    /// Writes the keys that say how the root was read.
    fn header(&mut self, order: ByteOrder) {
        let format = self.dump.format;
        let (program, item) = (&*format.spec.0, format.declaration());
        if let Some(name) = self.dump.spec_name {
            self.out.entry(key::SPEC, name);
        }
        if program.ir.root() != Some(format.id) {
            self.out.entry(key::TYPE, &item.name.text);
        }
        if item.order == OrderSource::Open {
            let selects = program.shapes[format.id].order.is_some();
            self.order(
                if selects {
                    key::OUTER_ENDIAN
                } else {
                    key::ENDIAN
                },
                order,
            );
        }
        let params = item
            .params
            .iter()
            .map(|&param| &item[param])
            .zip(&format.args);
        let params: Vec<_> = params
            .filter(|(param, _)| param.ty != ValueType::Pool)
            .collect();
        if params.is_empty() {
            return;
        }
        self.out.key(key::PARAMS);
        self.out.open_object();
        for (param, &number) in params {
            let leaf = Leaf::of_variable(&program.ir, &param.ty, number);
            self.out.key(&param.name.text);
            leaves::print(&mut self.out, &leaf);
        }
        self.out.close()
    }

    fn open(&mut self, node: &Node<'a>, group: Group<'a>) {
        self.start(node, false);
        self.pins.enter(node, None);
        self.mirrors.enter(node, self.out.depth());
        match (group, node.key) {
            (Group::Array, _) => self.out.open_array(),
            (_, Key::Root) => {
                self.out.open_object();
                self.header(node.order);
            }
            _ => self.out.open_object(),
        }
    }

    fn close(&mut self, node: &Node<'a>) {
        let depth = self.out.depth();
        let first = self
            .fingerprints
            .partition_point(|&(owner, ..)| owner < depth);
        if first < self.fingerprints.len() {
            let own = self.fingerprints.drain(first..);
            print_fingerprints(
                &mut self.out,
                key::PINNED,
                own.map(|(_, name, fingerprint)| (name, fingerprint)),
            );
        }
        let mirrored = self.mirrors.leave(depth);
        if !mirrored.is_empty() {
            print_fingerprints(&mut self.out, key::MIRRORED, mirrored);
        }
        // The outermost stays open for an error that comes after its end.
        if depth > 1 {
            self.out.close();
            self.finish_part(node);
        }
    }

    #[inline(always)]
    fn finish_part(&mut self, node: &Node<'a>) {
        if let Some((_, fingerprint)) = self.pins.leave(node) {
            self.fingerprints
                .push((self.out.depth(), &node.name.text, fingerprint));
        }
    }

    #[inline(always)]
    fn print(&mut self, node: &Node<'a>, leaf: &Leaf<'a>, range: Range<usize>) {
        if self.has_started && node.field.is_some_and(|field| field.selects_order) {
            self.order(key::ENDIAN, node.order);
        }
        if node.key == Key::Field("_") {
            return;
        }
        let is_short = !matches!(leaf, Leaf::Bits { .. } | Leaf::Bytes(_) | Leaf::Text(_));
        self.start(node, is_short);
        self.pins.enter(node, Some((leaf, range)));
        self.mirrors.leaf(node, leaf, self.out.depth());
        self.finish_part(node);
        match leaf {
            Leaf::Int(number) => self.out.int(*number),
            Leaf::Bytes(bytes) if node.is_unread => {
                self.out.open_object();
                self.out.key(key::RAW);
                self.out.hex(bytes);
                self.out.close();
            }
            Leaf::Bytes(plain) if self.stored.is_some() => {
                self.out.open_object();
                for (key, bytes) in [
                    (key::PLAIN, &**plain),
                    (key::STORED, &self.stored.take().unwrap_or_default()),
                ] {
                    self.out.key(key);
                    self.out.hex(bytes);
                }
                self.out.close();
            }
            _ => leaves::print(&mut self.out, leaf),
        }
    }

    fn error(&mut self, error: &Error) {
        if self.has_started && self.out.depth() == 0 {
            // A lone leaf is a whole document already.
            return;
        }
        self.has_started = true;
        if !self.out.is_in_object() {
            self.out.element(false);
            self.out.open_object();
        }
        self.out.key(key::ERROR);
        self.out.open_object();
        let kind = format!("{:?}", error.kind()).to_lowercase();
        self.out.entry("kind", &kind);
        self.out.entry("path", error.path());
        self.out.key("offset");
        self.out.literal(error.offset());
        self.out.entry("expected", error.expected());
        self.out.entry("found", error.found())
    }
}

fn print_fingerprints<'a>(
    out: &mut Printer<'_>,
    key: &str,
    fields: impl IntoIterator<Item = (&'a str, Fingerprint)>,
) {
    out.key(key);
    out.open_object();
    for (name, fingerprint) in fields {
        out.entry(name, &fingerprint.to_string());
    }
    out.close();
}

impl<'a> Watcher<'a> for Dumper<'a, '_> {
    #[inline(always)]
    fn integer(&mut self, key: &str, value: i128) -> Option<Flow> {
        if self.pins.is_inside_pinned() {
            return None;
        }
        self.out.element(false);
        self.out.raw(key);
        self.out.int(value);
        Some(self.flow())
    }

    fn stored(&mut self, bytes: &[u8]) {
        self.stored = Some(bytes.to_vec());
    }

    fn spelling(&mut self, item: &ir::Struct, notes: &Notes) {
        self.out.key(key::SPELLING);
        self.out.open_object();
        for (topic, note) in notes {
            self.out.key(&topic.key(item));
            // The printer keeps any failure of its output.
            let _ = serde_json::to_writer(&mut self.out, note);
        }
        self.out.close();
    }
}

impl<'a> Visitor<'a> for Dumper<'a, '_> {
    fn flaw(&mut self, error: &Error) {
        (self.report)(error);
    }

    fn enter(&mut self, node: &Node<'a>, group: Group<'a>, _: usize) -> Flow {
        self.open(node, group);
        self.flow()
    }

    fn computed(&mut self, node: &Node<'a>, leaf: Leaf<'a>) -> Flow {
        self.out.key(&node.name.text);
        leaves::print(&mut self.out, &leaf);
        self.flow()
    }

    fn leave(&mut self, node: &Node<'a>, _: Group<'a>, _: Range<usize>) -> Flow {
        self.close(node);
        self.flow()
    }

    #[inline(always)]
    fn leaf(&mut self, node: &Node<'a>, leaf: Leaf<'a>, range: Range<usize>) -> Flow {
        self.print(node, &leaf, range);
        self.flow()
    }
}
