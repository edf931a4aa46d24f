//! Editing a value so that the rest of its file stays as it was.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::ops::{Deref, DerefMut};

use bytespec::{Decode, Encode, Error, Reader, Result, Writer};

use crate::format::Format;
use crate::note::{Note, Topic};
use crate::path::Key;
use crate::shape::Kind;
use crate::slot::Slot;
use crate::tape::Tape;
use crate::write::Care;

/// A value of a generated type, with the spelling of the file that it was read from.
///
/// It derefs to the value. Where that is edited, sizes, offsets and checksums follow, and all else is
/// written as it was: padding, long varints, and the order and the gaps of pools.
///
/// ```
/// use bytespec_executor::{Lossless, Options, Spec};
///
/// mod label {
///     bytespec::spec! { struct Label { size: uleb128, text: utf8 within size, _: u8 } }
/// }
///
/// let format = Spec::from_sources(label::SPEC)?.format(&Options::new())?;
/// let mut label = Lossless::<label::Label>::from_bytes(&format, b"\x82\x00hi\xaa")?;
/// assert_eq!(label.changes().len(), 2);
///
/// label.text.push('!');
/// assert_eq!(label.to_bytes()?, b"\x83\x00hi!\xaa");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Lossless<'a, T: bytespec::Layout> {
    value: T,
    params: T::Params,
    original: Tape<'a>,
}

/// Something that a plain rewrite of a file would change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    path: String,
    what: String,
}

impl<'a, T: Encode + for<'b> Decode<'b>> Lossless<'a, T> {
    /// Reads all of `bytes`. `format` is that of `T`, from the `SPEC` of its module, and gives the byte
    /// order and the limits. If it is lenient, a wrong checksum is among the [`flaws`](Self::flaws).
    ///
    /// # Errors
    ///
    /// Says where and why the bytes do not fit, or that `T` cannot hold them.
    pub fn from_bytes(format: &'a Format, bytes: &'a [u8]) -> Result<Self>
    where
        T: bytespec::Layout<Params = ()>,
    {
        Self::from_bytes_with(format, bytes, ())
    }

    /// [`from_bytes`](Self::from_bytes) for a type with parameters, which `format` must have too.
    ///
    /// # Errors
    ///
    /// As [`from_bytes`](Self::from_bytes).
    pub fn from_bytes_with(format: &'a Format, bytes: &'a [u8], params: T::Params) -> Result<Self> {
        let original = format.read_lossless(bytes)?;
        let repaired = (!original.flaws.is_empty())
            .then(|| original.to_canonical_bytes())
            .transpose()?;
        let mut reader = Reader::new(repaired.as_deref().unwrap_or(bytes), format.limits);
        let value = reader.whole(|r| r.root(format.order.unwrap_or_default(), params))?;
        Ok(Self {
            value,
            params,
            original,
        })
    }

    /// The bytes of the value as it is now. Each element keeps the spelling of the old one that it is
    /// most like, so elements may be removed, added and reordered.
    ///
    /// # Errors
    ///
    /// As [`Encode::to_bytes`].
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (format, mut plain) = (self.original.format, Vec::new());
        let write = |w: &mut Writer| {
            self.value
                .encode(w, format.order.unwrap_or_default(), self.params)
        };
        Writer::append_to(&mut plain, format.limits, write)?;
        if self.original.store.notes.is_empty() {
            return Ok(plain);
        }
        let mut edited = format.read_tape(&plain)?;
        edited.spell_like(&self.original)?;
        edited.to_bytes()
    }

    /// What writing the value alone would change, of the file as it was read.
    pub fn changes(&self) -> Vec<Change> {
        self.original.changes()
    }

    /// As [`Tape::flaws`].
    pub fn flaws(&self) -> &[Error] {
        self.original.flaws()
    }

    /// The value alone.
    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T: bytespec::Layout> Deref for Lossless<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: bytespec::Layout> DerefMut for Lossless<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T: bytespec::Layout + fmt::Debug> fmt::Debug for Lossless<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Lossless").field(&self.value).finish()
    }
}

impl Change {
    /// The part, such as `entries[3].size`. For padding or a layout, that is its struct.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "in `{}`: ", self.path)?;
        }
        f.write_str(&self.what)
    }
}

/// What a plain writer does to a part with this note.
fn describe(note: &Note) -> impl Iterator<Item = String> {
    let value = note
        .value
        .filter(|_| !note.unread)
        .map(|value| format!("the number {value} would be computed anew"));
    let bytes = note
        .bytes
        .as_ref()
        .map(|bytes| match (&note.plain, note.cut) {
            (Some(_), _) => format!("the bytes {bytes} would be spelt plainly"),
            (None, true) => "padding that is cut short would be whole".to_owned(),
            (None, false) => format!("the padding {bytes} would be zeros"),
        });
    let elements = note.elements.iter().chain(&note.coded).map(|element| {
        format!(
            "the bytes {} of value {} would be spelt plainly",
            element.bytes, element.index
        )
    });
    let ends = note.ends.iter().flatten().map(|end| &end.bytes);
    let fillers = note
        .fillers
        .values()
        .chain(ends)
        .map(|bytes| match bytes.0.is_empty() {
            true => "a delimiter that is missing would be added".to_owned(),
            false => format!("the delimiter or filler {bytes} would be the usual one"),
        });
    let present = note
        .present
        .then(|| "it has its default, and would be left out".to_owned());
    let elements = elements.chain(fillers).chain(present);
    let unowned: usize = note.gaps.iter().map(|(_, bytes)| bytes.0.len()).sum();
    let layout = note.size.map(|_| match unowned {
        0 => "its parts would be laid out afresh".to_owned(),
        _ => format!(
            "its parts would be laid out afresh, without the {unowned} bytes that no field owns"
        ),
    });
    value.into_iter().chain(bytes).chain(elements).chain(layout)
}

impl<'a> Tape<'a> {
    /// The bytes that a plain writer gives the value, whatever its spelling.
    ///
    /// # Errors
    ///
    /// As [`to_bytes`](Self::to_bytes).
    pub fn to_canonical_bytes(&self) -> Result<Vec<u8>> {
        self.writing().bytes(self.root, Care::Plain)
    }

    /// What [`to_canonical_bytes`](Self::to_canonical_bytes) changes, and [`to_bytes`](Self::to_bytes) keeps.
    pub fn changes(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        self.each_note(&mut |path, note| {
            changes.extend(describe(note).map(|what| Change {
                path: path.to_owned(),
                what,
            }));
        });
        changes
    }

    /// Calls `visit` with each note, and the path of its part.
    pub(crate) fn each_note(&self, visit: &mut dyn FnMut(&str, &Note)) {
        if !self.store.notes.is_empty() {
            self.visit_notes(self.root, &mut String::new(), visit);
        }
    }

    fn visit_notes(&self, slot: Slot<'a>, path: &mut String, visit: &mut dyn FnMut(&str, &Note)) {
        let outer = path.len();
        if let Kind::Record { id, .. } = slot.0.kind
            && let Some(notes) = self.store.notes.get(&(slot.content(&self.store), id))
        {
            for (topic, note) in notes.iter() {
                if let Some(name) = Topic::name(*topic, &self.format.spec.ir()[id]) {
                    Key::Field(name).append_to(path);
                }
                visit(path, note);
                path.truncate(outer);
            }
        }
        for (key, part) in self.parts(slot) {
            key.append_to(path);
            self.visit_notes(part, path, visit);
            path.truncate(outer);
        }
    }

    /// Gives each part the spelling of its like in the `original` that this value is an edit of.
    ///
    /// # Errors
    ///
    /// Fails unless both are of one struct of one [`Spec`](crate::Spec).
    pub fn spell_like(&mut self, original: &Tape<'_>) -> Result<()> {
        if !std::ptr::eq(self.root.0, original.root.0) {
            return Err(Error::invalid("two values of one format", "others"));
        }
        self.store.notes.clear();
        if !original.store.notes.is_empty() {
            self.take_notes(self.root, original, original.root);
        }
        Ok(())
    }

    fn take_notes<'o>(&mut self, own: Slot<'a>, original: &Tape<'o>, old: Slot<'o>) {
        if old.unread(&original.store).is_some() != own.unread(&self.store).is_some() {
            return;
        }
        if let Kind::Record { id, .. } = own.0.kind
            && let Some(notes) = original
                .store
                .notes
                .get(&(old.content(&original.store), id))
        {
            self.store
                .notes
                .insert((own.content(&self.store), id), notes.clone());
        }
        let pairs: Vec<_> = match own.0.kind {
            Kind::Array(ref element, _)
                if matches!(element.kind, Kind::Record { .. } | Kind::Array(..)) =>
            {
                self.match_elements(own, original, old)
            }
            Kind::Record { .. } | Kind::Choice(_) => {
                let like = |(key, part)| {
                    Some((
                        part,
                        original.parts(old).find(|(other, _)| *other == key)?.1,
                    ))
                };
                self.parts(own).filter_map(like).collect()
            }
            _ => return,
        };
        for (own, old) in pairs {
            self.take_notes(own, original, old);
        }
    }

    /// Pairs each element with an equal old one, and those that are left with the most alike.
    fn match_elements<'o>(
        &self,
        own: Slot<'a>,
        original: &Tape<'o>,
        old: Slot<'o>,
    ) -> Vec<(Slot<'a>, Slot<'o>)> {
        const MOST_COMPARISONS: usize = 1 << 22;
        let mut new: VecDeque<_> = own
            .elements(&self.store)
            .map(|slot| (self.digest(slot), slot))
            .collect();
        let mut old: VecDeque<_> = old
            .elements(&original.store)
            .map(|slot| (original.digest(slot), slot))
            .collect();
        let mut pairs = Vec::new();
        // Equal elements are told apart by their distance from the nearer end.
        while new
            .front()
            .zip(old.front())
            .is_some_and(|(a, b)| a.0 == b.0)
        {
            pairs.extend(
                new.pop_front()
                    .zip(old.pop_front())
                    .map(|(a, b)| (a.1, b.1)),
            );
        }
        while new.back().zip(old.back()).is_some_and(|(a, b)| a.0 == b.0) {
            pairs.extend(new.pop_back().zip(old.pop_back()).map(|(a, b)| (a.1, b.1)));
        }
        let mut equals: HashMap<u64, Vec<usize>> = HashMap::new();
        for (index, (digest, _)) in old.iter().enumerate().rev() {
            equals.entry(*digest).or_default().push(index);
        }
        let mut free: Vec<_> = old.iter().map(|(_, slot)| Some(*slot)).collect();
        new.retain(|(digest, slot)| {
            let equal = equals
                .get_mut(digest)
                .and_then(Vec::pop)
                .and_then(|index| free[index].take());
            pairs.extend(equal.map(|old| (*slot, old)));
            equal.is_none()
        });
        let mut old: Vec<_> = free.into_iter().flatten().collect();
        if new.len().saturating_mul(old.len()) > MOST_COMPARISONS {
            pairs.extend(new.into_iter().map(|(_, slot)| slot).zip(old));
            return pairs;
        }
        let is_edit_of_each = new.len() == old.len();
        let mut traits: Vec<Vec<u64>> = old.iter().map(|&slot| original.digests(slot)).collect();
        for (_, slot) in new {
            let own = self.digests(slot);
            let likeness = traits
                .iter()
                .map(|other| other.iter().zip(&own).filter(|(a, b)| a == b).count());
            let best = likeness
                .enumerate()
                .rev()
                .max_by_key(|&(_, likeness)| likeness);
            if let Some((index, _)) = best.filter(|&(_, likeness)| likeness > 0 || is_edit_of_each)
            {
                traits.remove(index);
                pairs.push((slot, old.remove(index)));
            }
        }
        pairs
    }

    fn digests(&self, slot: Slot<'a>) -> Vec<u64> {
        self.parts(slot)
            .map(|(_, part)| self.digest(part))
            .collect()
    }
}
