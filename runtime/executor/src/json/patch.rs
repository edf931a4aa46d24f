//! Applying what a person changed in the pinned fields of a dump.

use std::collections::BTreeMap;
use std::ops::Range;

use bytespec::{ByteOrder, Writer};
use bytespec_front::ir::Order;
use bytespec_front::program::{Form, Op};

use super::error::Error;
use super::moves::{Mobility, Numerals};
use super::pinned::{Fingerprint, Parts, Tracker, bits_of, leaf_content, value_content};
use crate::coding::{self, Coding};
use crate::format::Format;
use crate::inspect::{Flow, Group, Leaf, Node, Visitor};
use crate::respell;
use crate::value::Value;

/// A pinned field as the JSON has it.
#[derive(Default)]
pub(super) struct Pin {
    /// By path from the field. A group is [`Value::Absent`].
    pub(super) parts: BTreeMap<String, Value>,
    /// Its fingerprint when it was dumped.
    pub(super) dumped: Option<Fingerprint>,
}

impl Pin {
    fn is_edited(&self) -> bool {
        let mut fingerprint = Fingerprint::default();
        for (path, value) in &self.parts {
            fingerprint.add(path, &value_content(value));
        }
        self.dumped != Some(fingerprint)
    }
}

/// A pinned field as the bytes have it.
#[derive(Default)]
struct Found<'a> {
    parts: BTreeMap<String, (Node<'a>, Range<usize>, Vec<u8>)>,
    fingerprint: Fingerprint,
    mobility: Option<Mobility<'a>>,
}

impl<'a> Parts<'a> for Found<'a> {
    fn take(&mut self, path: &str, node: &Node<'a>, leaf: Option<(&Leaf<'a>, Range<usize>)>) {
        let (content, range) = leaf.map_or_else(Default::default, |(leaf, range)| {
            (leaf_content(leaf), range)
        });
        self.fingerprint.add(path, &content);
        self.parts
            .insert(path.to_owned(), (*node, range, content.into_owned()));
    }
}

/// Collects the pinned fields that were edited.
struct Search<'a, 'p> {
    edited: &'p BTreeMap<String, Pin>,
    tracker: Tracker<Found<'a>>,
    numerals: Numerals<'a>,
    found: BTreeMap<String, Found<'a>>,
}

impl<'a> Search<'a, '_> {
    fn finish(&mut self, node: &Node<'a>) -> Flow {
        let finished = self.tracker.leave(node);
        if let Some((path, mut found)) = finished.filter(|(path, _)| self.edited.contains_key(path))
        {
            found.mobility = self.numerals.mobility(node);
            self.found.insert(path, found);
        }
        Flow::Continue
    }
}

impl<'a> Visitor<'a> for Search<'a, '_> {
    fn enter(&mut self, node: &Node<'a>, _: Group<'a>, _: usize) -> Flow {
        self.tracker.enter(node, None);
        self.numerals.enter();
        Flow::Continue
    }

    fn leave(&mut self, node: &Node<'a>, _: Group<'a>, _: Range<usize>) -> Flow {
        self.numerals.leave();
        self.finish(node)
    }

    fn leaf(&mut self, node: &Node<'a>, leaf: Leaf<'a>, range: Range<usize>) -> Flow {
        self.numerals.leaf(node, &leaf, range.clone());
        self.tracker.enter(node, Some((&leaf, range)));
        self.finish(node)
    }
}

fn search<'a>(
    format: &'a Format,
    bytes: &'a [u8],
    edited: &BTreeMap<String, Pin>,
) -> Result<BTreeMap<String, Found<'a>>, Error> {
    let mut search = Search {
        edited,
        tracker: Tracker::default(),
        numerals: Numerals::default(),
        found: BTreeMap::new(),
    };
    search.tracker.has_full_paths = true;
    format.inspect(bytes, &mut search).map_err(unreadable)?;
    Ok(search.found)
}

fn unreadable(error: bytespec::Error) -> Error {
    let Error { path, message } = error.into();
    Error::new(
        path,
        format_args!("the file would not read back: {message}"),
    )
}

const IN_PLACE: &str = "a pinned field only looks at bytes that another field owns";

/// New bytes for one leaf.
struct Edit<'p> {
    pin: &'p str,
    part: &'p str,
    start: usize,
    bytes: Vec<u8>,
}

/// Changes `bytes` to hold what was edited in `pins`, which are by path.
pub(super) fn apply(
    format: &Format,
    bytes: &mut Vec<u8>,
    mut pins: BTreeMap<String, Pin>,
) -> Result<(), Error> {
    if pins.is_empty() {
        return Ok(());
    }
    pins.retain(|_, pin| pin.is_edited());
    if pins.is_empty() {
        return format.validate(bytes).map_err(unreadable);
    }
    let (mut edits, mut end) = (Vec::new(), bytes.len());
    let found = search(format, bytes, &pins)?;
    for (path, pin) in &pins {
        edits.extend(compare(
            (format, bytes),
            path,
            pin,
            same_parts(path, pin, &found)?,
            &mut end,
        )?);
    }
    check_layout_stays(format, bytes, &edits)?;
    bytes.resize(end, 0);
    for edit in &edits {
        bytes[edit.start..][..edit.bytes.len()].copy_from_slice(&edit.bytes);
    }
    check_conflicts(bytes, &edits)?;
    let found = search(format, bytes, &pins)?;
    for (path, pin) in &pins {
        same_parts(path, pin, &found)?;
    }
    for Edit { pin, part, .. } in edits {
        if found[pin].parts[part].2 != *value_content(&pins[pin].parts[part]) {
            let message = "another change to a pinned field moves this one";
            return Err(Error::new(format!("{pin}{part}"), message));
        }
    }
    Ok(())
}

/// Collects the bytes of the pinned fields that the layout depends on, and counts those that it is inside.
#[derive(Default)]
struct ReliedOn(Vec<Range<usize>>, usize);

fn is_relied_on(node: &Node<'_>) -> bool {
    node.field
        .is_some_and(|field| field.is_pinned() && !field.is_only_viewed())
}

impl<'a> Visitor<'a> for ReliedOn {
    fn enter(&mut self, node: &Node<'a>, _: Group<'a>, _: usize) -> Flow {
        self.1 += usize::from(is_relied_on(node));
        Flow::Continue
    }

    fn leave(&mut self, node: &Node<'a>, _: Group<'a>, _: Range<usize>) -> Flow {
        self.1 -= usize::from(is_relied_on(node));
        Flow::Continue
    }

    fn leaf(&mut self, node: &Node<'a>, _: Leaf<'a>, range: Range<usize>) -> Flow {
        self.0
            .extend((self.1 > 0 || is_relied_on(node)).then_some(range));
        Flow::Continue
    }
}

/// The rest of the file was written to agree with such bytes as they are.
fn check_layout_stays(format: &Format, bytes: &[u8], edits: &[Edit<'_>]) -> Result<(), Error> {
    if edits.is_empty()
        || !format
            .spec
            .ir()
            .structs
            .iter()
            .any(|item| item.relies_on_pins())
    {
        return Ok(());
    }
    let mut relied_on = ReliedOn::default();
    format.inspect(bytes, &mut relied_on).map_err(unreadable)?;
    let mut is_relied_on = vec![false; bytes.len()];
    for range in relied_on.0 {
        is_relied_on.get_mut(range).unwrap_or_default().fill(true);
    }
    match edits
        .iter()
        .find(|edit| is_relied_on[edit.start..][..edit.bytes.len()].contains(&true))
    {
        Some(Edit { pin, part, .. }) => Err(Error::new(
            format!("{pin}{part}"),
            "the layout depends on these bytes, so change them in the field that owns them",
        )),
        None => Ok(()),
    }
}

/// Collects the fingerprint of each pinned field.
#[derive(Default)]
struct Survey {
    tracker: Tracker<Fingerprint>,
    found: BTreeMap<String, Fingerprint>,
}

impl<'a> Visitor<'a> for Survey {
    fn enter(&mut self, node: &Node<'a>, _: Group<'a>, _: usize) -> Flow {
        self.tracker.enter(node, None);
        Flow::Continue
    }

    fn leave(&mut self, node: &Node<'a>, _: Group<'a>, _: Range<usize>) -> Flow {
        self.found.extend(self.tracker.leave(node));
        Flow::Continue
    }

    fn leaf(&mut self, node: &Node<'a>, leaf: Leaf<'a>, range: Range<usize>) -> Flow {
        self.tracker.enter(node, Some((&leaf, range)));
        self.found.extend(self.tracker.leave(node));
        Flow::Continue
    }
}

/// Checks that each pinned field reads in the `plain` bytes what it does in the `kept` ones.
pub(super) fn check_same_pins(format: &Format, kept: &[u8], plain: &[u8]) -> Result<(), Error> {
    let survey = |bytes| {
        let mut survey = Survey::default();
        survey.tracker.has_full_paths = true;
        format.inspect(bytes, &mut survey).map_err(unreadable)?;
        Ok::<_, Error>(survey.found)
    };
    let (kept, plain) = (survey(kept)?, survey(plain)?);
    match kept
        .keys()
        .chain(plain.keys())
        .find(|&path| kept.get(path) != plain.get(path))
    {
        Some(path) => Err(Error::new(
            path,
            "the canonical form would change what this pinned field reads",
        )),
        None => Ok(()),
    }
}

/// The pinned field in the bytes, if it has the parts that it has in the JSON.
fn same_parts<'f, 'a>(
    path: &str,
    pin: &Pin,
    found: &'f BTreeMap<String, Found<'a>>,
) -> Result<&'f Found<'a>, Error> {
    let refuse = |part: &str, verb| {
        Error::new(
            format!("{path}{part}"),
            format_args!("this cannot be {verb}: {IN_PLACE}"),
        )
    };
    let found = found.get(path).ok_or_else(|| refuse("", "added"))?;
    if let Some(part) = pin
        .parts
        .keys()
        .find(|&part| !found.parts.contains_key(part))
    {
        return Err(refuse(part, "added"));
    }
    match found
        .parts
        .keys()
        .find(|&part| !pin.parts.contains_key(part))
    {
        Some(part) => Err(refuse(part, "removed")),
        None => Ok(found),
    }
}

/// The edits that make `found` what `pin` is. Bytes that move go at the file's `end`, which they push back.
fn compare<'p>(
    (format, file): (&Format, &[u8]),
    path: &'p str,
    pin: &'p Pin,
    found: &Found<'_>,
    end: &mut usize,
) -> Result<Vec<Edit<'p>>, Error> {
    let mut edits = Vec::new();
    for ((part, value), (node, range, content)) in pin.parts.iter().zip(found.parts.values()) {
        if *value_content(value) == **content {
            continue;
        }
        let refuse = |message: String| Error::new(format!("{path}{part}"), message);
        let Some(dumped) = pin.dumped else {
            let message = format!(
                "`{path}` disagrees with the field that owns its bytes, and no `$pinned` tells which was changed; remove it, or keep the `$pinned` of the dump"
            );
            return Err(refuse(message));
        };
        if dumped != found.fingerprint {
            let message = format!(
                "`{path}` was changed here and through the field that owns its bytes; change one of them"
            );
            return Err(refuse(message));
        }
        let old = |range: &Range<usize>| file.get(range.clone()).unwrap_or_default();
        let bytes = encode(format, node, old(range), value)
            .map_err(|error| refuse(Error::from(error).message))?;
        let mut edit = |start, bytes| {
            edits.push(Edit {
                pin: path,
                part,
                start,
                bytes,
            })
        };
        let (mut start, size, new) = (range.start, range.len(), bytes.len());
        if new != size {
            let mobility = found.mobility.as_ref().ok_or_else(|| {
                refuse(format!(
                    "its size cannot change from {size} to {new}: {IN_PLACE}"
                ))
            })?;
            start = mobility.place(range, new, *end);
            *end = (start + new).max(*end);
            for (field, number) in [(&mobility.offset, start), (&mobility.size, new)] {
                let room = field.range.len();
                let bytes = encode(
                    format,
                    &field.node,
                    old(&field.range),
                    &Value::Int(number as i128),
                );
                let bytes = bytes
                    .ok()
                    .filter(|bytes| bytes.len() == room)
                    .ok_or_else(|| {
                        refuse(format!(
                            "`{}` has no room for {number}",
                            field.node.name.text
                        ))
                    })?;
                edit(field.range.start, bytes);
            }
        }
        edit(start, bytes);
    }
    Ok(edits)
}

/// The bytes of a leaf that has the `old` ones now, in their spelling if that fits.
fn encode(
    format: &Format,
    node: &Node<'_>,
    old: &[u8],
    value: &Value,
) -> bytespec::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let room = |_| Ok(old.len() as u64);
    let mut respelt = None;
    Writer::append_to(&mut bytes, format.limits, |w| {
        match (node.op.map(Op::content), value, bits_of(value)) {
            (Some(Op::Number(op)), _, Some(number))
                if op.coding().is_none()
                    && !matches!(op.form, Form::Code(code) if code.is_padding) =>
            {
                // An enum of byte strings has an order of its own.
                let order = if op.order == Order::Big {
                    ByteOrder::Big
                } else {
                    node.order
                };
                let coding = Coding::new(&op.form, order, room)?;
                let plain = w.stage(|w| coding.write(w, number))?;
                respelt = respell::number(&coding, false, old, plain.bytes());
                w.append(&plain);
            }
            (Some(Op::Bytes(_)), Value::Bytes(bytes), _) => w.put(bytes),
            (Some(Op::Text(op)), Value::Text(text), _) => {
                let (encoding, framing) = coding::text(op, node.order, room)?;
                let plain = w.stage(|w| w.text(encoding, framing, text))?;
                respelt = respell::text((encoding, framing), old, plain.bytes());
                w.append(&plain);
            }
            (Some(Op::Stream(op)), Value::Compressed(data), _) => {
                w.compressed(coding::codec(op.codec)?, data)
            }
            _ => {
                return Err(bytespec::Error::invalid(
                    format_args!("no change, since {IN_PLACE}"),
                    "one",
                ));
            }
        }
        Ok(())
    })?;
    Ok(respelt.unwrap_or(bytes))
}

/// Checks that no edit was overwritten by another.
fn check_conflicts(bytes: &[u8], edits: &[Edit<'_>]) -> Result<(), Error> {
    for edit in edits {
        let Some(lost) = (edit.start..)
            .zip(&edit.bytes)
            .find(|&(at, &byte)| bytes[at] != byte)
        else {
            continue;
        };
        let covers =
            |other: &&Edit<'_>| (other.start..other.start + other.bytes.len()).contains(&lost.0);
        let other = edits.iter().rfind(covers).unwrap_or(edit);
        let message = format!(
            "this change conflicts with the one to `{}{}`, which has the same bytes",
            other.pin, other.part
        );
        return Err(Error::new(format!("{}{}", edit.pin, edit.part), message));
    }
    Ok(())
}
