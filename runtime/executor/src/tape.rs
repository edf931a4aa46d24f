//! A compact value.

use std::fmt;

use bytespec::{Error, Reader, Result, Writer};

use crate::convert::{Packer, Unpacker};
use crate::digest::digest;
use crate::format::Format;
use crate::path::{Key, Path, Segment};
use crate::read::{Detail, Reading};
use crate::shape::{Kind, Shape};
use crate::slot::Slot;
use crate::store::{At, Blob, Store};
use crate::usage::excerpt;
use crate::value::Value;
use crate::write::Writing;

/// What a [`Value`] holds, in about as much memory as its file. Bytes and text are borrowed.
///
/// ```
/// use bytespec_executor::{Options, Spec, Value};
///
/// let spec = Spec::from_text("list.bspec", "struct List { count: u8, items: [i8; count] }")?;
/// let format = spec.format(&Options::new())?;
///
/// let mut list = format.read_tape(&[2, 10, 20])?;
/// let items = list.root().get("items").unwrap();
/// assert_eq!(items.elements().filter_map(|item| item.number()).sum::<i128>(), 30);
///
/// list.set("items[1]", &Value::Int(7))?;
/// assert_eq!(list.to_bytes()?, [2, 10, 7]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Tape<'a> {
    pub(crate) format: &'a Format,
    pub(crate) store: Store<'a>,
    pub(crate) root: Slot<'a>,
    pub(crate) flaws: Vec<Error>,
}

/// A value inside a [`Tape`].
#[derive(Clone, Copy)]
pub struct Part<'t> {
    tape: &'t Tape<'t>,
    slot: Slot<'t>,
}

impl<'a> Tape<'a> {
    pub(crate) fn new(format: &'a Format, store: Store<'a>, root: At) -> Self {
        let root = Slot(&format.spec.0.shapes[format.id].whole, root);
        Self {
            format,
            store,
            root,
            flaws: Vec::new(),
        }
    }

    /// Reads the start of `bytes`, or if `is_whole` all of them, and says how many it took.
    pub(crate) fn read(
        format: &'a Format,
        bytes: &'a [u8],
        detail: Detail,
        is_whole: bool,
    ) -> Result<(Self, usize)> {
        let (mut reading, mut reader) = (
            <Reading<'_, '_>>::new(format, bytes, None),
            Reader::new(bytes, format.limits),
        );
        reading.detail = detail;
        let root = match is_whole {
            true => reader.whole(|r| reading.own(r)),
            false => reader.field("", |r| reading.own(r)),
        }?;
        let flaws = reading.flaws;
        Ok((
            Self {
                flaws,
                ..Self::new(format, reading.store, root)
            },
            reader.position(),
        ))
    }

    /// A tape of zeros, for its root to be filled in.
    pub(crate) fn blank(format: &'a Format) -> Self {
        let mut store = Store::new();
        let root = store.add(format.spec.0.shapes[format.id].whole.size);
        Self::new(format, store, root)
    }

    /// The same value as a tape.
    ///
    /// # Errors
    ///
    /// Names the first part that is not of its type.
    pub fn from_value(format: &'a Format, value: &'a Value) -> Result<Self> {
        let mut tape = Self::blank(format);
        let root = tape.root;
        tape.packer(|blob| blob).value(root, value)?;
        Ok(tape)
    }

    fn packer<'v>(&mut self, keep: fn(Blob<'v>) -> Blob<'a>) -> Packer<'_, 'v, 'a> {
        Packer {
            spec: self.format.spec.ir(),
            shapes: &self.format.spec.0.shapes,
            store: &mut self.store,
            keep,
            depth: self.format.limits.max_depth(),
        }
    }

    /// The value as a whole.
    pub fn root(&self) -> Part<'_> {
        Part {
            tape: self,
            slot: self.root,
        }
    }

    /// The errors that reading went on after, since it was lenient or the spec says `advisory`.
    pub fn flaws(&self) -> &[Error] {
        &self.flaws
    }

    /// Replaces the part at a [`Path`] such as `entries[3].body`. An absent field counts as a part, and
    /// [`Value::Absent`] takes an optional one away.
    ///
    /// # Errors
    ///
    /// Fails, and changes nothing, if there is no such part or `value` is not of its type.
    pub fn set(&mut self, path: &str, value: &Value) -> Result<()> {
        let missing = || Error::invalid("the path of a field, an element or an arm", excerpt(path));
        let parsed: Path = path.parse().map_err(|_| missing())?;
        let (last, way) = parsed.segments().split_last().ok_or_else(missing)?;
        let holder = way
            .iter()
            .try_fold(self.root, |slot, segment| self.part(slot, segment));
        let (holder, shapes) = (holder.ok_or_else(missing)?, &self.format.spec.0.shapes);
        let record = holder.content(&self.store);
        let field = match (&holder.0.kind, last) {
            (Kind::Record { id, .. }, Segment::Name(name)) => {
                shapes[*id].owned().find(|field| field.name == *name)
            }
            _ => None,
        };
        if let Some(field) = field.filter(|field| field.is_conditional && value.is_absent()) {
            field.remove(&mut self.store, record);
            return Ok(());
        }
        let old = self.part(holder, last);
        let shape = field
            .map(|field| &field.shape)
            .or(old.map(|slot| slot.0))
            .ok_or_else(missing)?;
        // A trial on the side finds any mistake before a thing has changed.
        let new = Slot(shape, self.store.add(shape.size));
        self.packer(Blob::into_owned)
            .value(new, value)
            .map_err(|error| error.in_field(path))?;
        let home = field.and_then(|field| field.put(&mut self.store, record));
        let home = home.or(old.map(|slot| slot.1)).ok_or_else(missing)?;
        self.packer(Blob::into_owned)
            .value(Slot(shape, home), value)
    }

    /// The value's bytes, with every count, size, offset and checksum filled in. If it has a spelling,
    /// as from [`Format::read_lossless`], all of that is kept which still fits.
    ///
    /// # Errors
    ///
    /// As [`Format::write`].
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.write().map(|written| written.bytes)
    }

    /// Its format, which is lenient exactly if the value has flaws.
    pub(crate) fn tolerant_format(&self) -> Format {
        let mut notes = self.store.notes.values().flat_map(|notes| notes.iter());
        Format {
            is_lenient: !self.store.unread.is_empty() || notes.any(|(_, note)| note.invalid),
            ..self.format.clone()
        }
    }

    pub(crate) fn encoded_size(&self) -> Result<usize> {
        Ok(Writer::measure(self.format.limits, |w| self.writing().root(w, self.root))?.1)
    }

    pub(crate) fn writing(&self) -> Writing<'a, '_> {
        Writing::new(self.format, &self.store, crate::read::peek::reread)
    }

    /// The fields that a struct has, the elements of an array, or the arm of a `match`.
    pub(crate) fn parts(&self, slot: Slot<'a>) -> impl Iterator<Item = (Key<'a>, Slot<'a>)> {
        let (store, shapes) = (&self.store, &self.format.spec.0.shapes);
        let slot = if slot.unread(store).is_some() {
            Slot(const { &Shape::UNIT }, slot.1)
        } else {
            slot
        };
        let (shape, record) = match slot.0.kind {
            Kind::Record { id, .. } => (Some(&shapes[id]), slot.content(store)),
            _ => (None, slot.1),
        };
        let fields = shape.into_iter().flat_map(|shape| shape.owned());
        let fields = fields
            .filter_map(move |field| Some((Key::Field(&field.name), field.get(store, record)?)));
        let elements = slot
            .elements(store)
            .enumerate()
            .map(|(index, slot)| (Key::Index(index), slot));
        fields.chain(elements).chain(
            slot.arm(store)
                .map(|(_, name, data)| (Key::Arm(name), data)),
        )
    }

    /// A hash of a value, whatever its spelling.
    pub(crate) fn digest(&self, slot: Slot<'_>) -> u64 {
        digest(&self.format.spec.0.shapes, &self.store, slot)
    }

    /// The same value as a tree, which can be changed freely.
    pub fn into_value(mut self) -> Value {
        let mut unpacker = Unpacker {
            blobs: self.store.take_blobs(),
            shapes: &self.format.spec.0.shapes,
            store: &self.store,
        };
        unpacker.value(self.root)
    }

    fn part<'s>(&self, slot: Slot<'s>, segment: &Segment) -> Option<Slot<'s>>
    where
        'a: 's,
    {
        match segment {
            Segment::Name(name) => self.named(slot, name),
            Segment::Index(index) => slot.element(&self.store, *index),
        }
    }

    fn named<'s>(&self, slot: Slot<'s>, name: &str) -> Option<Slot<'s>>
    where
        'a: 's,
    {
        if let Kind::Record { id, .. } = slot.0.kind {
            let field = self.format.spec.0.shapes[id]
                .owned()
                .find(|field| field.name == name)?;
            return field.get(&self.store, slot.content(&self.store));
        }
        let (_, taken, data) = slot.arm(&self.store)?;
        (**taken == *name).then_some(data)
    }
}

impl<'t> Part<'t> {
    fn with(self, slot: Slot<'t>) -> Self {
        Self { slot, ..self }
    }

    /// The field of this name, if the file has it, or the data of the taken arm of this name.
    pub fn get(self, name: &str) -> Option<Self> {
        self.tape.named(self.slot, name).map(|slot| self.with(slot))
    }

    /// The part at a [`Path`] such as `entries[3].body`.
    pub fn at(self, path: &str) -> Option<Self> {
        let path: Path = path.parse().ok()?;
        let mut segments = path.segments().iter();
        let slot = segments.try_fold(self.slot, |slot, segment| self.tape.part(slot, segment));
        slot.map(|slot| self.with(slot))
    }

    /// The element at `index` of an array.
    pub fn element(self, index: usize) -> Option<Self> {
        let slot = self.slot.element(&self.tape.store, index);
        slot.map(|slot| self.with(slot))
    }

    /// The elements of an array. Other parts have none.
    pub fn elements(self) -> impl ExactSizeIterator<Item = Self> + DoubleEndedIterator {
        let slots = self.slot.elements(&self.tape.store);
        slots.map(move |slot| self.with(slot))
    }

    /// The fields of a struct that the file has, or the one arm of a `match`. Other parts have none.
    pub fn fields(self) -> impl Iterator<Item = (&'t str, Self)> {
        let parts = self.tape.parts(self.slot);
        parts.map_while(move |(key, slot)| match key {
            Key::Field(name) | Key::Arm(name) => Some((name, self.with(slot))),
            Key::Root | Key::Index(_) => None,
        })
    }

    /// As [`Value::number`].
    pub fn number(self) -> Option<i128> {
        matches!(self.slot.0.kind, Kind::Number(_)).then(|| self.to_value().number())?
    }

    /// Bytes, text in UTF-8, what compressed bytes inflate to, or the bytes of a part that did not read.
    pub fn bytes(self) -> Option<&'t [u8]> {
        let store = &self.tape.store;
        self.slot.unread(store).or(self.slot.bytes(store))
    }

    /// A string.
    pub fn text(self) -> Option<&'t str> {
        match self.slot.blob(&self.tape.store)? {
            Blob::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A copy as a tree. This is also the way to a float, a variant's name or a run of bits.
    pub fn to_value(self) -> Value {
        Unpacker::copying(&self.tape.format.spec.0.shapes, &self.tape.store).value(self.slot)
    }
}

impl fmt::Debug for Tape<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root().fmt(f)
    }
}

impl fmt::Debug for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_value().fmt(f)
    }
}
