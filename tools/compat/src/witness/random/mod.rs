//! Making up small values of a spec, as JSON for the executor to write.
//!
//! A value only has to be valid often: the writer rejects the others. A derived count gets a small
//! number in passing, so that the arrays which share it agree.

mod numbers;

use bytespec_executor::ByteOrder;
use bytespec_front::ir::{
    Array, Encoding, Expr, ExtentId, ExtentUsage, Field, Int, MemberKind, Placement, Region,
    Repeat, Role, Scalar, Source, Spec, StructId, Type, ValueType, VarId,
};
use fastrand::Rng;

use super::datum::{Datum, Scope};
use super::hints::Hints;
use super::wish::{Subject, Wish};

/// One file has this many values at most.
const MAX_VALUES: usize = 5000;
/// Arrays below this depth are empty where they can be.
const SHALLOW: usize = 10;
const MAX_DEPTH: usize = 70;
const MAX_LENGTH: i128 = 1 << 16;
const FIELD_TRIES: usize = 40;
const STRUCT_TRIES: usize = 4;

/// A value as expressions see it, and as JSON.
type Made = (Datum, String);

pub(super) struct Generator<'a> {
    spec: &'a Spec,
    hints: &'a Hints,
    pub(super) wishes: &'a [Wish],
    rng: Rng,
    /// The values made so far, and the count at which the present file is given up.
    pub(super) work: usize,
    deadline: usize,
    depth: usize,
    /// The present file's arrays have up to this many elements, where they can choose.
    bulk: usize,
}

/// A struct that is being made up, and the field of it that is.
struct Frame {
    id: StructId,
    vars: Vec<Datum>,
    var: VarId,
}

fn object(entries: impl IntoIterator<Item = (impl AsRef<str>, String)>) -> String {
    let entries = entries
        .into_iter()
        .map(|(key, value)| format!("\"{}\":{value}", key.as_ref()));
    format!("{{{}}}", entries.collect::<Vec<_>>().join(","))
}

impl<'a> Generator<'a> {
    pub(super) fn new(spec: &'a Spec, hints: &'a Hints, rng: Rng) -> Self {
        Self {
            spec,
            hints,
            wishes: &[],
            rng,
            work: 0,
            deadline: 0,
            depth: 0,
            bulk: 0,
        }
    }

    /// The arguments, the byte order and the JSON of a file.
    pub(super) fn root(&mut self, id: StructId) -> Option<(Vec<i128>, ByteOrder, String)> {
        (self.deadline, self.bulk) = (self.work + MAX_VALUES, self.rng.usize(1..=3));
        let (spec, item) = (self.spec, &self.spec[id]);
        let args = item.params.iter().map(|&var| match item[var].ty {
            ValueType::Pool => Some(0),
            ValueType::Bits(bits) => Some(self.bits(Subject { id, var, run: None }, &spec[bits])),
            _ => self.number(
                Subject { id, var, run: None },
                &item[var].name.text,
                &item[var].values,
            ),
        });
        let args: Vec<i128> = args.collect::<Option<_>>()?;
        let (_, json) = self.record(id, args.iter().map(|&arg| Datum::Number(arg)).collect())?;
        Some((args, ByteOrder::big_if(self.rng.bool()), json))
    }

    fn scope<'s>(&'s self, frame: &'s Frame) -> Scope<'s> {
        Scope {
            spec: self.spec,
            vars: &frame.vars,
        }
    }

    /// A test that cannot be evaluated yet is left to the writer.
    fn may_hold(&self, frame: &Frame, test: &Expr) -> bool {
        self.scope(frame).number(test) != Some(0)
    }

    fn record(&mut self, id: StructId, args: Vec<Datum>) -> Option<Made> {
        let item = &self.spec[id];
        let mut frame = Frame {
            id,
            vars: vec![Datum::Unknown; item.vars.len()],
            var: VarId(0),
        };
        item.params
            .iter()
            .zip(args)
            .for_each(|(var, arg)| frame.vars[var.0] = arg);
        self.depth += 1;
        let tries = if self.depth > MAX_DEPTH {
            0
        } else {
            STRUCT_TRIES
        };
        let json = (0..tries).find_map(|_| self.members(&mut frame));
        self.depth -= 1;
        Some((Datum::Record(frame.vars.into()), json?))
    }

    fn members(&mut self, frame: &mut Frame) -> Option<String> {
        let (item, mut entries) = (&self.spec[frame.id], Vec::new());
        for member in item.reading_order().map(|id| &item[id]) {
            let is_present = member
                .condition
                .as_ref()
                .is_none_or(|test| self.may_hold(frame, test));
            match &member.kind {
                MemberKind::Let { var, value } => {
                    frame.vars[var.0] = self.scope(frame).datum(value).unwrap_or_default()
                }
                MemberKind::Assert(check) if !self.may_hold(frame, &check.test) => return None,
                MemberKind::Skip(size)
                    if is_present && self.scope(frame).number(size) > Some(MAX_LENGTH) =>
                {
                    return None;
                }
                MemberKind::Field(field) if !is_present => {
                    frame.vars[field.var.0] = field.default.map_or(Datum::Unknown, Datum::Number)
                }
                MemberKind::Field(field)
                    if !matches!(field.placement, Placement::Pinned { .. }) =>
                {
                    let tries = if field.check.is_some() {
                        FIELD_TRIES
                    } else {
                        1
                    };
                    let json = (0..tries).find_map(|_| self.field(frame, field))?;
                    if matches!(field.role, Role::Stored) {
                        entries.push((item[field.var].name.text.as_str(), json));
                    }
                    if field.selects_order {
                        entries.push((
                            "$endian",
                            ["\"little\"", "\"big\""][self.rng.usize(..2)].to_owned(),
                        ));
                    }
                }
                _ => {}
            }
        }
        Some(object(entries))
    }

    fn field(&mut self, frame: &mut Frame, field: &'a Field) -> Option<String> {
        frame.var = field.var;
        let (datum, json) = match &field.role {
            Role::Stored | Role::Measured(_) | Role::Implied(_) | Role::Collected(_) => {
                self.value(frame, &field.ty, None)?
            }
            Role::Constant(value) => (Datum::Number(*value), String::new()),
            Role::Computed(value) => (
                self.scope(frame).datum(value).unwrap_or_default(),
                String::new(),
            ),
            Role::Magic(_) | Role::Checksum(_) => Made::default(),
        };
        frame.vars[field.var.0] = datum;
        field
            .check
            .as_ref()
            .is_none_or(|check| self.may_hold(frame, &check.test))
            .then_some(json)
    }

    /// `room` is the size of a region that the writer will not derive.
    fn value(&mut self, frame: &mut Frame, ty: &'a Type, room: Option<usize>) -> Option<Made> {
        self.work += 1;
        if self.work > self.deadline {
            return None;
        }
        let item = &self.spec[frame.id];

        match ty {
            Type::Number(number) if number.is_padding() => {
                let length = i128::from(self.rng.u8(..8) == 0);
                Some((Datum::Number(length), length.to_string()))
            }
            Type::Number(number) => match number.width() {
                Some(width) => {
                    let bytes = u8::try_from(self.scope(frame).number(width)?)
                        .ok()
                        .filter(|bytes| (1..=8).contains(bytes))?;
                    self.scalar(
                        frame,
                        Scalar::Int(Int {
                            bytes,
                            ..number.int()?
                        }),
                    )
                }
                None if number.is_word() => self.scalar(frame, number.value),
                None => match number.bounds() {
                    Some(bounds) => {
                        let number = self.field_number(frame, bounds.into())?;
                        Some((Datum::Number(number), number.to_string()))
                    }
                    None => self.scalar(frame, number.value),
                },
            },
            Type::Bytes { count, inline } => match (*inline, self.length(frame, *count, room)?) {
                (Some(size @ 1..=8), _) => {
                    let number = self.field_number(
                        frame,
                        Int {
                            bytes: size as u8,
                            is_signed: false,
                        }
                        .bounds()
                        .into(),
                    )?;
                    Some(bytes(number.to_be_bytes()[16 - size..].to_vec()))
                }
                (_, length) => Some(bytes((0..length).map(|_| self.byte(frame)).collect())),
            },
            Type::Text(encoding) => self.text(*encoding, room),
            Type::Array(array) => self.array(frame, array, room),
            Type::Struct { id, args } => {
                let args = args.iter().map(|&arg| {
                    self.scope(frame)
                        .datum(&item[arg].value)
                        .unwrap_or_default()
                });
                self.record(*id, args.collect())
            }
            Type::Region(region) => self.region(frame, region, room),
            Type::Match(choice) => {
                let arm = match self.scope(frame).number(&choice.tag) {
                    Some(tag) => choice
                        .arms
                        .iter()
                        .find(|arm| arm.pattern.as_ref().is_none_or(|set| set.contains(tag)))?,
                    None => self.rng.choice(&choice.arms)?,
                };
                let json = match &arm.ty {
                    Some(ty) => self.value(frame, ty, room)?.1,
                    None => "null".into(),
                };
                Some((Datum::Unknown, object([(&arm.name.text, json)])))
            }
        }
    }

    fn region(
        &mut self,
        frame: &mut Frame,
        region: &'a Region,
        room: Option<usize>,
    ) -> Option<Made> {
        let unit = if let Type::Text(encoding) = region.inner {
            encoding.unit_size().into()
        } else {
            1
        };
        let room = match &region.source {
            Source::Size(size) => {
                let is_derived = matches!(
                    self.spec[frame.id][*size].usage,
                    ExtentUsage::Derives { .. }
                );
                self.length(frame, Some(*size), None)
                    .filter(|_| !is_derived)
            }
            Source::Terminator(_) => room.map(|room| room.saturating_sub(unit)),
            Source::Filler { size, .. } => {
                let size = usize::try_from(self.scope(frame).number(size)?.min(MAX_LENGTH)).ok()?;
                Some(self.rng.usize(..=size / unit) * unit)
            }
            Source::Via { codec, .. } => {
                room.filter(|_| codec.reach == bytespec_front::ir::Reach::Content)
            }
            Source::Delimiter(_) | Source::Room { .. } | Source::Entry { .. } => None,
            Source::Codec { plain_size, .. } => {
                let length = self.length(frame, *plain_size, None)?;
                let (datum, json) = bytes((0..length).map(|_| self.rng.u8(..)).collect());
                return Some((datum, object([("plain", json)])));
            }
        };
        self.value(frame, &region.inner, room)
    }

    /// The length that a count asks for, or a small one if the data decides.
    fn length(
        &mut self,
        frame: &Frame,
        count: Option<ExtentId>,
        room: Option<usize>,
    ) -> Option<usize> {
        let extent = count.map(|count| &self.spec[frame.id][count]);
        let stated = extent.and_then(|extent| self.scope(frame).number(&extent.value));
        match (stated, extent.map(|extent| &extent.usage)) {
            (Some(length @ 0..=MAX_LENGTH), _) => Some(length as usize),
            (Some(_), Some(ExtentUsage::Given)) => None,
            _ => Some(room.unwrap_or_else(|| self.small())),
        }
    }

    fn small(&mut self) -> usize {
        match self.rng.u8(..5) {
            _ if self.depth > SHALLOW => 0,
            0 => 0,
            _ => self.rng.usize(1..=self.bulk),
        }
    }

    fn text(&mut self, encoding: Encoding, room: Option<usize>) -> Option<Made> {
        let unit = usize::from(encoding.unit_size());
        let length = room.map_or_else(|| self.small(), |room| room / unit);
        let mut letters: String = (0..length).map(|_| self.rng.lowercase()).collect();
        if encoding != Encoding::Ascii && length >= 2 && self.rng.bool() {
            // One that takes as many bytes as the letters that it replaces.
            let (replaced, letter) = match encoding {
                Encoding::Utf8 => (2, "é"),
                Encoding::RawUtf8 => (1, "\u{10ffff}"),
                _ => (1, "é"),
            };
            letters.replace_range(..replaced, letter);
        }
        Some((Datum::bytes(letters.as_bytes()), format!("\"{letters}\"")))
    }

    fn array(&mut self, frame: &mut Frame, array: &'a Array, room: Option<usize>) -> Option<Made> {
        let mut elements: Vec<Made> = Vec::new();
        match &array.repeat {
            Repeat::Count(_) | Repeat::ToEnd | Repeat::While(_) => {
                let count = if let Repeat::Count(count) = array.repeat {
                    Some(count)
                } else {
                    None
                };
                let fitting =
                    room.and_then(|room| room.checked_div(array.min_element_size as usize));
                for _ in 0..self.length(frame, count, fitting)? {
                    elements.push(self.value(frame, &array.element, None)?);
                }
            }
            Repeat::Until { element, test } => {
                let (mut last, wanted) = (None, self.small());
                for attempt in 0.. {
                    if last.is_some() && (elements.len() == wanted || attempt > FIELD_TRIES) {
                        break;
                    }
                    let made = self.value(frame, &array.element, None)?;
                    frame.vars[element.0] = made.0.clone();
                    match self.scope(frame).number(test)? {
                        0 if elements.len() < wanted => elements.push(made),
                        0 => {}
                        _ => last = Some(made),
                    }
                }
                elements.extend(last);
            }
            Repeat::Parallel {
                element,
                source,
                filter,
            } => {
                for datum in self.scope(frame).datum(source)?.list()?.iter() {
                    frame.vars[element.0] = datum.clone();
                    if filter
                        .as_ref()
                        .is_none_or(|test| self.may_hold(frame, test))
                    {
                        elements.push(self.value(frame, &array.element, None)?);
                    }
                }
            }
        }
        let (data, json): (Vec<Datum>, Vec<String>) = elements.into_iter().unzip();
        Some((Datum::List(data.into()), format!("[{}]", json.join(","))))
    }
}

fn bytes(bytes: Vec<u8>) -> Made {
    (Datum::bytes(&bytes), format!("\"{}\"", hex::encode(bytes)))
}
