//! What a file says beyond its value: its spelling. These types are also the JSON under `$spelling`.

use std::collections::BTreeMap;

use bytespec_front::ir::{self, MemberId, MemberKind, VarId, VarKind};
use bytespec_front::program::{Form, Framing, Op, Source, Term, Text};
use serde::{Deserialize, Serialize};

use crate::mark::Hex;
use crate::sequence::{Element, Hash};

/// What a [`Note`] of a struct is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Topic {
    Param(VarId),
    Member(MemberId),
    /// The struct as a whole.
    Whole,
}

/// The notes of one struct.
pub(crate) type Notes = [(Topic, Note)];

/// How one part differs from what a plain writer would make of its value.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Note {
    /// The number in a derived field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) value: Option<i128>,
    /// The one that the writer computes in its place, unless nothing gives it one.
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub(crate) usual: Option<i128>,
    /// The bytes of a value or of padding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) bytes: Option<Hex>,
    /// The [`mark`](crate::mark::mark) of the plain bytes that those stand for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) plain: Option<String>,
    /// The same for each of several values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) elements: Vec<Element>,
    /// The same for coded bytes, whose plain bytes are those that they decode to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) coded: Vec<Element>,
    /// The unusual delimiters and fillers of the values in an array, by the [height](crate::shape::Shape::height) of those.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) ends: Vec<Vec<Element>>,
    /// Each other one of a field, by its number, or the one after a struct.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) fillers: BTreeMap<usize, Hex>,
    /// The field is there, although its default would do.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) present: bool,
    /// The places of an array's entries after the first, by their numbers.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) entries: BTreeMap<usize, Place>,
    /// A hash of the bytes of each of those entries, from the first on, by which it is known after an edit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) hashes: Vec<Hash>,
    /// The end of the region cut this padding short.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) cut: bool,
    /// The part fails a check.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) invalid: bool,
    /// The part is kept as bytes, or its number describes what is in one that is.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unread: bool,
    /// The bytes of an entry of a pool, or those up to the next jump or pool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) place: Option<Place>,
    /// The same for what follows a pool, or for the struct's trailer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) after: Option<Place>,
    /// The size of the struct.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) size: Option<i64>,
    /// The bytes of the struct that no field owns, each with their offset.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) gaps: Vec<(i64, Hex)>,
}

/// An offset and a size. The offset counts from the struct that has the jump or declares the pool.
pub(crate) type Place = (i64, i64);

impl Note {
    /// Whether it says where the parts of its struct lie.
    pub(crate) fn is_layout(&self) -> bool {
        self.size.is_some()
    }

    /// The place of a field's entry, by its number.
    pub(crate) fn entry(&self, number: usize) -> Option<Place> {
        match number {
            0 => self.place,
            _ => self.entries.get(&number).copied(),
        }
    }

    /// Whether the value is not written as it was read without it.
    pub(crate) fn is_flaw(&self) -> bool {
        self.invalid || self.unread
    }

    /// Whether its offsets and sizes are small enough to be added up.
    pub(crate) fn is_sound(&self) -> bool {
        const LARGEST: i64 = 1 << 48;
        let places = self
            .place
            .into_iter()
            .chain(self.after)
            .chain(self.entries.values().copied())
            .chain(self.size.map(|size| (0, size)));
        let mut places = places.chain(self.gaps.iter().map(|(at, _)| (0, *at)));
        places.all(|(at, size)| (-LARGEST..LARGEST).contains(&at) && (0..LARGEST).contains(&size))
    }
}

impl Topic {
    pub(crate) fn of_var(item: &ir::Struct, var: VarId) -> Self {
        match item[var].kind {
            VarKind::Field(member) | VarKind::Let(member) | VarKind::Pool(member) => {
                Self::Member(member)
            }
            _ => Self::Param(var),
        }
    }

    /// All that a struct has.
    pub(crate) fn all(item: &ir::Struct) -> impl Iterator<Item = Self> {
        let members = (0..item.members.len()).map(|index| Self::Member(MemberId(index)));
        let params = item.params.iter().map(|&var| Self::Param(var));
        params.chain(members).chain([Self::Whole])
    }

    /// Its name in the spec, if it has one.
    pub(crate) fn name(self, item: &ir::Struct) -> Option<&str> {
        let var = match self {
            Self::Param(var) => var,
            Self::Member(member) => match &item[member].kind {
                MemberKind::Field(field) => field.var,
                MemberKind::Pool(pool) => pool.var,
                _ => return None,
            },
            Self::Whole => return None,
        };
        Some(item[var].name.text.as_str()).filter(|&name| name != "_")
    }

    /// Its key in JSON. A member with no name goes by its position, from 1.
    pub(crate) fn key(self, item: &ir::Struct) -> String {
        match (self.name(item), self) {
            (Some(name), _) => name.to_owned(),
            (None, Self::Member(member)) => format!("#{}", member.0 + 1),
            (None, _) => "$".to_owned(),
        }
    }
}

pub(crate) fn find(notes: &Notes, topic: Topic) -> Option<&Note> {
    notes
        .iter()
        .find(|(own, _)| *own == topic)
        .map(|(_, note)| note)
}

/// Whether other bytes than the writer's can give the same value. The reader then notes those, and the
/// writer uses them again, which is all that a construct needs in order to keep its spelling.
#[inline]
pub(crate) fn has_spellings(op: &Op) -> bool {
    match op {
        Op::Number(number) => match &number.form {
            Form::Fixed(_) | Form::Word { .. } => false,
            Form::Coded(coding) => coding.has_spellings(),
            Form::Code(code) => !code.is_padding,
        },
        Op::Text(text) => {
            matches!(text.framing, Framing::Padded(0, _))
                || matches!(text.encoding, ir::Encoding::Legacy(_))
        }
        Op::Region(source, _) => {
            matches!(&**source, Source::Via(coder) if coder.codec.reach != ir::Reach::Content)
        }
        // A stream's value holds its stored bytes.
        Op::Stream(_) | Op::Bytes(_) | Op::Loop(_) | Op::Branch(_) | Op::Call(_) => false,
    }
}

/// Whether an operation is an array with a delimiter or filler somewhere in its elements.
pub(crate) fn lists_ends(op: &Op) -> bool {
    let has_end = |op: &Op| matches!(op, Op::Region(source, _) if matches!(**source, Source::Delimiter(..) | Source::Room(..)));
    matches!(op, Op::Loop(_)) && op.all().into_iter().any(has_end)
}

/// The size that an operation fills up to, if it is `padded within` one.
#[inline]
pub(crate) fn own_size(op: &Op) -> Option<&Term> {
    match op {
        Op::Text(Text {
            framing: Framing::Padded(_, size),
            ..
        }) => Some(size),
        Op::Region(source, _) => match &**source {
            Source::Room(size, _) => Some(size),
            _ => None,
        },
        _ => None,
    }
}

/// The struct that an operation is, with no bytes around it. It has the note on the delimiter or filler after it.
pub(crate) fn bare_struct(op: &Op) -> Option<ir::StructId> {
    match op {
        Op::Call(call) => Some(call.id),
        Op::Region(source, inner) if matches!(**source, Source::Recursion(_)) => bare_struct(inner),
        _ => None,
    }
}
