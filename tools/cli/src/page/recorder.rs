//! Browsing a file, and writing the parts that are in scope as they come.

use std::io::{self, Write};
use std::ops::Range;

use bytespec_executor::{ByteOrder, Error, Flow, Format, Group, Key, Leaf, Node, Path, Visitor};
use bytespec_front::ir;

use super::declarations::{Declared, Shape};
use super::scope::{Scattering, Scope};
use super::stream::{Note, Stream};
use super::summary::Damage;
use super::values::{self, Decoder};
use crate::show;

/// A search ends after so many matches, or when it has looked at so many parts.
const MAX_MATCHES: usize = 1000;
const MAX_SEARCHED: usize = 5_000_000;

/// In a longer array, only the elements at some bytes are asked whether they point to those bytes.
const MAX_POINTERS: usize = 1 << 20;

const MAX_DAMAGES: usize = 100;

/// Writes the outline of what is at `path`. Returns whether it has all that is in `scope`.
pub(crate) fn record(
    out: impl Write,
    format: &Format,
    bytes: &[u8],
    path: &Path,
    scope: Scope<'_>,
) -> io::Result<bool> {
    let format = &format.clone().salvaging();
    let window = match &scope {
        Scope::Parts(window) => window.clone(),
        _ => 0..usize::MAX,
    };
    let mut recorder = Recorder {
        stream: Stream::new(out, format.spec().ir()),
        scattering: Scattering::new(format.spec().ir()),
        decoder: Decoder::new(bytes.len(), matches!(scope, Scope::All { .. })),
        scope,
        open: Vec::new(),
        path: String::new(),
        decoded: None,
        bits: None,
        latest: None,
        seen: 0,
        matches: 0,
        has_passed_scope: false,
        damages: Vec::new(),
    };
    let error = format.browse(bytes, path, window, &mut recorder).err();
    let is_whole = !recorder.is_full();
    while let Some(part) = recorder.open.last() {
        recorder.end(part.start..part.start);
    }
    recorder.damages.extend(error.as_ref().map(Damage::new));
    recorder
        .stream
        .finish(&recorder.damages, is_whole)
        .map(|()| is_whole)
}

struct Recorder<'a, 's, W> {
    stream: Stream<'a, W>,
    scope: Scope<'s>,
    scattering: Scattering,
    decoder: Decoder,
    /// The parts that have begun, outermost first.
    open: Vec<Open<'a>>,
    /// That of the innermost, in a scope that looks at paths.
    path: String,
    /// The part that is about to be read from decoded bytes, with the bytes that those came from.
    decoded: Option<(Name<'a>, Range<usize>, Note)>,
    /// Those of the next leaf, if it does not have whole bytes.
    bits: Option<Note>,
    /// The part that has just ended.
    latest: Option<Name<'a>>,
    seen: usize,
    matches: usize,
    has_passed_scope: bool,
    damages: Vec<Damage>,
}

/// Tells a part from those around it.
type Name<'a> = (Key<'a>, *const ir::Name);

fn name_of<'a>(node: &Node<'a>) -> Name<'a> {
    (node.key, node.name)
}

/// A part that has begun. It is written once it, or something in it, is known to be in scope.
struct Open<'a> {
    declared: Declared<'a>,
    start: usize,
    /// Its bytes, if its parts lie in what those decode to.
    encoded: Option<Range<usize>>,
    value: String,
    notes: Vec<Note>,
    is_written: bool,
    outer_path_len: usize,
    /// The elements that it is known to have.
    len: usize,
    /// The index after that of the last element that was written.
    next_index: usize,
    /// The indices and the bytes of the elements since then, if they are folded.
    folded: Option<(Range<usize>, Range<usize>)>,
}

impl<'a, W: Write> Recorder<'a, '_, W> {
    fn is_full(&self) -> bool {
        match self.scope {
            Scope::All { max_parts, .. } => self.stream.parts > max_parts,
            Scope::Matches(_) => self.matches >= MAX_MATCHES || self.seen > MAX_SEARCHED,
            Scope::Parts(_) | Scope::Bytes(_) => false,
        }
    }

    fn flow(&self) -> Flow {
        if self.has_passed_scope || self.is_full() || self.stream.is_broken() {
            Flow::Stop
        } else {
            Flow::Continue
        }
    }

    /// Begins a part, whose end is `range.end` if that is known.
    fn begin(
        &mut self,
        declared: Declared<'a>,
        name: Option<Name<'a>>,
        range: Range<usize>,
        value: String,
        mut notes: Vec<Note>,
    ) {
        let decoded = self
            .decoded
            .take()
            .filter(|(owner, ..)| Some(*owner) == name);
        let encoded = decoded.map(|(_, range, note)| {
            notes.push(note);
            range
        });
        let range = encoded.clone().unwrap_or(range);
        let (key, outer_path_len) = (declared.key(), self.path.len());
        if let (Key::Index(index), Some(array)) = (key, self.open.last_mut()) {
            array.len = array.len.max(index + 1);
        }
        let is_in_scope = self.admit(key, &range, &value, encoded.is_some());
        self.open.push(Open {
            declared,
            start: range.start,
            encoded,
            value,
            notes,
            is_written: false,
            outer_path_len,
            len: 0,
            next_index: 0,
            folded: None,
        });
        (self.seen, self.latest) = (self.seen + 1, None);
        if is_in_scope {
            self.write_open();
        }
    }

    /// Whether a part of the innermost open one is in scope.
    fn admit(&mut self, key: Key<'_>, range: &Range<usize>, value: &str, is_encoded: bool) -> bool {
        let depth = self.open.len();
        match &self.scope {
            &Scope::All { fold, unfolded, .. } => {
                if fold < usize::MAX {
                    key.append_to(&mut self.path);
                }
                let is_folded = matches!(key, Key::Index(index) if index >= fold)
                    && !unfolded.starts_with(&self.path);
                !is_folded && self.open.last().is_none_or(|holder| holder.is_written)
            }
            Scope::Parts(_) => depth < 2 || (depth == 2 && !matches!(key, Key::Index(_))),
            Scope::Bytes(wanted) => {
                let is_in_order = !self.scattering.is_anywhere() && (depth > 0 || !is_encoded);
                self.has_passed_scope |= is_in_order && range.start >= wanted.end;
                depth == 0 || (range.start.max(wanted.start) < range.end.min(wanted.end))
            }
            Scope::Matches(query) => {
                let outer = self.path.len();
                key.append_to(&mut self.path);
                self.path[outer..].make_ascii_lowercase();
                let fits = query.fits(&self.path, &self.path[outer..], value);
                self.matches += usize::from(fits);
                fits || depth == 0
            }
        }
    }

    /// Writes the starts of the open parts.
    fn write_open(&mut self) {
        let first = self
            .open
            .iter()
            .rposition(|part| part.is_written)
            .map_or(0, |place| place + 1);
        for place in first..self.open.len() {
            let mut jump = None;
            if let (Key::Index(index), Some(array)) = (
                self.open[place].declared.key(),
                self.open[..place].last_mut(),
            ) {
                write_folded(&mut self.stream, array);
                jump = (std::mem::replace(&mut array.next_index, index + 1) != index)
                    .then_some(Note::Index(index));
            }
            let part = &mut self.open[place];
            part.is_written = true;
            self.stream.open(&part.declared, part.start, &part.value);
            part.notes
                .drain(..)
                .chain(jump)
                .for_each(|note| self.stream.note(&note));
        }
    }

    fn end(&mut self, range: Range<usize>) -> Flow {
        let Some(mut part) = self.open.pop() else {
            return self.flow();
        };
        let range = part.encoded.clone().unwrap_or(range);
        self.path.truncate(part.outer_path_len);
        if part.is_written {
            write_folded(&mut self.stream, &mut part);
            if part.declared.shape == Shape::Array {
                self.stream.note(&Note::Count(part.len));
            }
            self.stream.close(range.len());
        }
        match (part.declared.key(), &self.scope, self.open.as_mut_slice()) {
            (Key::Index(index), Scope::Parts(window), [_]) => {
                self.has_passed_scope |= index + 1 >= window.end
            }
            (Key::Index(index), Scope::All { .. }, [.., array]) if !part.is_written => {
                let (indices, bytes) = array.folded.get_or_insert((index..index, range.clone()));
                (indices.end, bytes.end) = (index + 1, range.end);
            }
            _ => {}
        }
        self.flow()
    }

    fn end_node(&mut self, node: &Node<'a>, range: Range<usize>) -> Flow {
        self.latest = Some(name_of(node));
        self.end(range)
    }

    /// Adds a part that is no value.
    fn remark(&mut self, declared: Declared<'a>, range: Range<usize>, value: String) -> Flow {
        self.begin(declared, None, range.clone(), value, Vec::new());
        self.end(range)
    }

    /// Whether anything in the group that has just begun can be in scope.
    fn looks_inside(&self, node: &Node<'a>) -> bool {
        let [outer @ .., group] = self.open.as_slice() else {
            return false;
        };
        match &self.scope {
            Scope::All { .. } => group.is_written,
            Scope::Parts(_) => outer.len() < 2,
            Scope::Bytes(_) if outer.is_empty() => true,
            Scope::Bytes(wanted) => {
                group.encoded.is_none()
                    && (group.start < wanted.end || self.scattering.is_inside(node))
            }
            Scope::Matches(_) => true,
        }
    }

    fn describe(&mut self, node: &Node<'a>, leaf: &Leaf<'a>) -> (String, Option<Note>) {
        let depth = self.open.len();
        match (leaf, &self.scope) {
            (_, Scope::Bytes(_)) => (String::new(), None),
            (Leaf::Compressed(_), Scope::Parts(_)) if depth > 1 => (String::new(), None),
            (Leaf::Compressed(data), _) => self.decoder.inflate(data),
            (Leaf::Text(text), Scope::Parts(_)) if depth > 0 => (
                show::brief(leaf),
                (text.len() > show::SHORT_TEXT).then_some(Note::IsAbridged(true)),
            ),
            (Leaf::Text(text), _) => (show::quoted(text), None),
            (
                &Leaf::Bits {
                    declaration,
                    number,
                },
                _,
            ) => (
                show::brief(leaf),
                Some(values::bits(
                    number,
                    u128::MAX,
                    declaration.width() as usize,
                )),
            ),
            _ => (show::annotated(node, leaf), None),
        }
    }

    fn runs(&mut self, node: &Node<'a>, leaf: &Leaf<'a>, whole: &Range<usize>) {
        let &Leaf::Bits {
            declaration,
            number,
        } = leaf
        else {
            return;
        };
        for (run, value) in leaf.runs() {
            let range = match declaration.stored {
                None => values::bytes_of_run(run, whole, node.order),
                Some(_) => whole.clone(),
            };
            let notes = vec![values::bits(
                number,
                run.mask(),
                declaration.width() as usize,
            )];
            self.begin(
                Declared::named(Shape::Run, &run.name),
                None,
                range.clone(),
                show::brief(&value),
                notes,
            );
            self.end(range);
        }
    }
}

/// Writes the one part that stands for an array's latest elements, if they are folded.
fn write_folded<'a>(stream: &mut Stream<'a, impl Write>, array: &mut Open<'a>) {
    if let Some((indices, bytes)) = array.folded.take() {
        let value = format!("{} folded", show::count(indices.len(), "element"));
        stream.open(
            &Declared::unnamed(Shape::Folded, Default::default()),
            bytes.start,
            &value,
        );
        stream.note(&Note::Count(indices.len()));
        stream.close(bytes.len());
    }
}

impl<'a, W: Write> Visitor<'a> for Recorder<'a, '_, W> {
    fn enter(&mut self, node: &Node<'a>, group: Group<'a>, start: usize) -> Flow {
        self.begin(
            Declared::group(node, group),
            Some(name_of(node)),
            start..start,
            String::new(),
            Vec::new(),
        );
        match self.flow() {
            Flow::Continue if !self.looks_inside(node) => Flow::Skip,
            flow => flow,
        }
    }

    fn leave(&mut self, node: &Node<'a>, _: Group<'a>, range: Range<usize>) -> Flow {
        self.end_node(node, range)
    }

    fn length(&mut self, _: &Node<'a>, len: usize) -> Flow {
        if let Some(array) = self.open.last_mut() {
            array.len = len;
        }
        Flow::Continue
    }

    fn pick(
        &mut self,
        element: &Node<'a>,
        start: usize,
        stride: usize,
        len: usize,
    ) -> Range<usize> {
        self.length(element, len);
        match &self.scope {
            Scope::Parts(_) if self.open.len() > 1 => 0..0,
            Scope::Bytes(wanted)
                if stride > 0 && (len > MAX_POINTERS || !self.scattering.is_inside(element)) =>
            {
                wanted.start.saturating_sub(start) / stride
                    ..wanted.end.saturating_sub(start).div_ceil(stride)
            }
            _ => 0..len,
        }
    }

    fn leaf(&mut self, node: &Node<'a>, leaf: Leaf<'a>, range: Range<usize>) -> Flow {
        let (value, note) = self.describe(node, &leaf);
        let note = note.or(self.bits.take());
        let notes = note
            .into_iter()
            .chain(node.is_unread().then_some(Note::IsFailed(true)));
        self.begin(
            Declared::leaf(node, &leaf, range.len()),
            Some(name_of(node)),
            range.clone(),
            value,
            notes.collect(),
        );
        if !matches!(self.scope, Scope::Bytes(_)) {
            self.runs(node, &leaf, &range);
        }
        self.end_node(node, range)
    }

    fn bits(&mut self, bytes: &[u8], bits: Range<usize>, order: ByteOrder) {
        self.bits = values::bits_in_bytes(bytes, bits, order);
    }

    fn failed(&mut self, node: &Node<'a>, range: Range<usize>) {
        if self.latest != Some(name_of(node)) {
            let (value, notes) = ("does not read".to_owned(), vec![Note::IsFailed(true)]);
            self.begin(
                Declared::node(Shape::Value, node),
                Some(name_of(node)),
                range.clone(),
                value,
                notes,
            );
            self.end_node(node, range);
        }
    }

    fn filler(&mut self, node: &Node<'a>, range: Range<usize>) -> Flow {
        let size = show::count(range.len(), "byte");
        self.remark(
            Declared::unnamed(Shape::Padding, node.name.span),
            range,
            size,
        )
    }

    fn padding(&mut self, member: &'a ir::Member, range: Range<usize>) -> Flow {
        let size = show::count(range.len(), "byte");
        self.remark(Declared::unnamed(Shape::Padding, member.span), range, size)
    }

    fn pool(&mut self, name: &'a ir::Name, range: Range<usize>) -> Flow {
        let value = match range.len() {
            0 => "a pool, whose entries are with the fields that point to them".to_owned(),
            size => format!("a pool of {}", show::count(size, "byte")),
        };
        self.remark(Declared::named(Shape::Pool, name), range, value)
    }

    fn enter_decoded(&mut self, node: &Node<'a>, plain: &[u8], range: Range<usize>) -> bool {
        let Some(note) = self.decoder.note(plain.len(), || Some(plain)) else {
            return false;
        };
        // Of a chain of codecs, the page shows the first's input and the last's output.
        let outer = self
            .decoded
            .take()
            .filter(|(owner, ..)| *owner == name_of(node));
        self.decoded = Some((
            name_of(node),
            outer.map_or(range, |(_, range, _)| range),
            note,
        ));
        true
    }

    fn flaw(&mut self, error: &Error) {
        if self.damages.len() < MAX_DAMAGES {
            self.damages.push(Damage::new(error));
        }
    }
}
