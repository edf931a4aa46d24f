//! Which structs have a C form, and what their members are.

use std::collections::HashMap;

use bytespec_front::ir::{
    Field, Int, NumberEncoding, Order, OrderSource, Placement, Repeat, Scalar, Source, Spec,
    Struct, StructId, Type, VarKind,
};

use super::text::Names;
use crate::known::{Input, Known};
use crate::measure::{self, Layout, Ruler};
use crate::selection::Part;
use crate::{cases, words};

/// No object of a 32-bit host is larger.
const MAX_SIZE: u64 = i32::MAX as u64;
const MAX_RECORDS: usize = 10_000;

/// A C struct.
pub(super) struct Record<'a> {
    pub(super) name: String,
    pub(super) item: &'a Struct,
    /// The values that it is for, in words.
    pub(super) case: Vec<String>,
    pub(super) slots: Vec<Slot<'a>>,
    pub(super) used: u64,
    pub(super) size: u64,
    /// What the compiler would align it to, or `None` if it has to be packed.
    pub(super) alignment: Option<u64>,
    /// Its functions take the byte order.
    pub(super) takes_order: bool,
}

/// A member of a C struct.
pub(super) struct Slot<'a> {
    pub(super) name: String,
    /// Padding has none.
    pub(super) field: Option<&'a Field>,
    pub(super) offset: u64,
    /// The length of each dimension, if it is an array.
    pub(super) lengths: Vec<u64>,
    pub(super) element: Element,
    /// The byte order that it needs, if any. `Inherited` is the one that the functions are given.
    pub(super) order: Option<Order>,
}

pub(super) enum Element {
    Byte,
    Char,
    Number {
        scalar: Scalar,
        size: u64,
    },
    Record {
        name: String,
        size: u64,
        alignment: u64,
        takes_order: bool,
    },
}

impl Element {
    pub(super) fn size(&self) -> u64 {
        match *self {
            Self::Byte | Self::Char => 1,
            Self::Number { size, .. } | Self::Record { size, .. } => size,
        }
    }

    fn alignment(&self) -> u64 {
        match *self {
            Self::Number {
                size: size @ (2 | 4 | 8),
                ..
            } => size,
            Self::Record { alignment, .. } => alignment,
            _ => 1,
        }
    }
}

impl Record<'_> {
    pub(super) fn scalars(&self) -> impl Iterator<Item = Scalar> {
        self.slots.iter().filter_map(|slot| match slot.element {
            Element::Number { scalar, .. } => Some(scalar),
            _ => None,
        })
    }
}

/// Values for some inputs of a struct, in order.
type Choice = Vec<(Input, i128)>;

/// Collects C structs, each after those that it holds.
pub(super) struct Builder<'a, 'n> {
    spec: &'a Spec,
    outer_order: Order,
    ruler: Ruler<'a>,
    names: &'n mut Names,
    records: Vec<Record<'a>>,
    built: HashMap<(StructId, Choice, bool), Result<usize, String>>,
    skipped: Vec<String>,
}

impl<'a, 'n> Builder<'a, 'n> {
    pub(super) fn new(spec: &'a Spec, outer_order: Order, names: &'n mut Names) -> Self {
        let (ruler, built) = (Ruler::new(spec), HashMap::new());
        Self {
            spec,
            outer_order,
            ruler,
            names,
            records: Vec::new(),
            built,
            skipped: Vec::new(),
        }
    }

    pub(super) fn finish(self) -> (Vec<Record<'a>>, Vec<String>) {
        (self.records, self.skipped)
    }

    /// Adds a struct for each value of the parameters that are left open.
    pub(super) fn add(&mut self, part: &Part) {
        let item = &self.spec[part.id];
        let mut open = cases::deciders(self.spec, item, &part.given);
        open.retain(|(input, _)| matches!(item[input.var].kind, VarKind::Param { .. }));
        let mut reasons = Vec::new();
        let choices = cases::combinations(&open);
        for choice in &choices {
            let mut known = part.given.clone();
            known.inputs.extend(choice.iter().copied());
            reasons.extend(self.record(part.id, known, choice).err());
        }
        if let Some(reason) = reasons.first() {
            let when = if reasons.len() < choices.len() {
                ", for some parameters"
            } else {
                ""
            };
            self.skipped
                .push(format!("`{}`{when}: {reason}", item.name.text));
        }
    }

    /// The position of a struct among the records. The values in `named` become part of its name.
    fn record(&mut self, id: StructId, known: Known, named: &Choice) -> Result<usize, String> {
        let is_open =
            self.spec[id].order == OrderSource::Open && self.outer_order == Order::Inherited;
        let key = (id, known.inputs.clone().into_iter().collect(), is_open);
        if let Some(result) = self.built.get(&key) {
            return result.clone();
        }
        if self.built.len() >= MAX_RECORDS {
            return Err(format!("a header has {MAX_RECORDS} structs at most"));
        }
        let result = self.build(id, known, named);
        self.built.insert(key, result.clone());
        result
    }

    fn build(&mut self, id: StructId, mut known: Known, named: &Choice) -> Result<usize, String> {
        let (spec, item) = (self.spec, &self.spec[id]);
        let inputs = Input::all(spec, item);
        let spell = |(input, value): (Input, i128)| {
            let (name, _) = inputs.iter().find(|(_, known)| *known == input)?;
            Some((name, words::value(spec, &input.ty(spec, item), value)))
        };
        let case = known.inputs.clone().into_iter().filter_map(spell);
        let case = case
            .map(|(name, value)| format!("{name} = {value}"))
            .collect();
        let layout = self.ruler.layout(id, &mut known);
        let slots = self.slots(item, &layout, &known)?;
        let (used, size) = match layout.used.zip(layout.allocated) {
            Some((_, 0)) => return Err("it takes no bytes".into()),
            Some((used, size @ ..=MAX_SIZE)) => (used, size),
            _ => return Err("it is too large".into()),
        };
        let widest = slots
            .iter()
            .map(|slot| slot.element.alignment())
            .max()
            .unwrap_or(1);
        let is_natural = size % widest == 0
            && slots
                .iter()
                .all(|slot| slot.offset % slot.element.alignment() == 0);
        let takes_order = slots
            .iter()
            .any(|slot| slot.order == Some(Order::Inherited));
        let suffix = named.iter().copied().filter_map(spell);
        let suffix: String = suffix
            .map(|(name, value)| ["_", name, "_", &value].concat())
            .collect();
        let name = item.name.text.clone() + &suffix.replace('.', "_").replace('-', "minus");
        let name = self
            .names
            .global(&name, &["_load", "_store", "_USED_SIZE", "_SIZE"]);
        let alignment = is_natural.then_some(widest);
        self.records.push(Record {
            name,
            item,
            case,
            slots,
            used,
            size,
            alignment,
            takes_order,
        });
        Ok(self.records.len() - 1)
    }

    fn slots(
        &mut self,
        item: &'a Struct,
        layout: &Layout,
        known: &Known,
    ) -> Result<Vec<Slot<'a>>, String> {
        let (mut slots, mut names, mut end) = (Vec::new(), Names::default(), 0);
        let pad = |slots: &mut Vec<Slot>, offset: u64, end: u64| {
            if offset < end {
                let (name, lengths) = (format!("_padding_at_{offset}"), vec![end - offset]);
                slots.push(Slot {
                    name,
                    field: None,
                    offset,
                    lengths,
                    element: Element::Byte,
                    order: None,
                });
            }
        };
        for row in &layout.rows {
            let (name, ty) = words::name_and_type(self.spec, item, row.member);
            let (label, field) = (name.unwrap_or(&ty), item[row.member].as_field());
            let (offset, size) = match (row.offset, row.size, field.map(|field| &field.placement)) {
                (_, _, Some(Placement::Pinned { .. })) => continue,
                _ if row.bits.is_some() || row.first_bit > 0 => {
                    return Err(format!(
                        "C has no portable form for `{label}`, which shares a byte"
                    ));
                }
                _ if row.is_optional => {
                    return Err(format!("whether it has `{label}` depends on its data"));
                }
                (Some(offset), Some(size), _) if offset >= end => (offset, size),
                (_, None, _) => return Err(format!("the size of `{label}` varies")),
                _ => return Err(format!("the place of `{label}` varies")),
            };
            let Some(field) = field.filter(|_| size > 0) else {
                continue;
            };
            pad(&mut slots, end, offset);
            let mut lengths = Vec::new();
            // A field with an order of its own hands that to a struct in it, as an argument.
            let outer_order = self.outer_order;
            if !matches!(field.order, Order::Inherited) && field.order != outer_order {
                self.outer_order = Order::Inherited;
            }
            let element = self.element(item, &field.ty, known, size, &mut lengths);
            self.outer_order = outer_order;
            let element =
                element.ok_or_else(|| format!("C has no form for the type of `{label}`"))?;
            let name = match label {
                "_" => format!("_constant_at_{offset}"),
                name => name.to_owned(),
            };
            let order = self.order(field, &element);
            slots.push(Slot {
                name,
                field: Some(field),
                offset,
                lengths,
                element,
                order,
            });
            end = offset.saturating_add(size);
        }
        pad(&mut slots, end, layout.allocated.unwrap_or(end));
        for slot in &mut slots {
            slot.name = names.member(&slot.name);
        }
        Ok(slots)
    }

    fn order(&self, field: &Field, element: &Element) -> Option<Order> {
        match (element, field.order) {
            (Element::Byte | Element::Char | Element::Number { size: 1, .. }, _) => None,
            (
                Element::Record {
                    takes_order: false, ..
                },
                _,
            ) => None,
            (
                Element::Number {
                    scalar: Scalar::Enum(id),
                    ..
                },
                _,
            ) if self.spec[*id].is_byte_string => Some(Order::Big),
            // An order that the data chooses is left to the caller too.
            (_, Order::Chosen | Order::Inherited) => Some(self.outer_order),
            (_, order) => Some(order),
        }
    }

    /// The innermost element of a type that takes `size` bytes.
    fn element(
        &mut self,
        item: &Struct,
        ty: &Type,
        known: &Known,
        size: u64,
        lengths: &mut Vec<u64>,
    ) -> Option<Element> {
        let int = |bytes: u64, is_signed| {
            Some(Element::Number {
                scalar: Scalar::Int(Int {
                    bytes: bytes.try_into().ok()?,
                    is_signed,
                }),
                size: bytes,
            })
        };
        match ty {
            Type::Number(number) => match number.encoding {
                NumberEncoding::Fixed => Some(Element::Number {
                    scalar: number.value,
                    size,
                }),
                NumberEncoding::Width(_) if size <= 8 => int(size, number.int()?.is_signed),
                _ => None,
            },
            Type::Bytes { .. } => {
                lengths.push(size);
                Some(Element::Byte)
            }
            Type::Text(encoding) => {
                let unit = match encoding.unit_size() {
                    1 => Element::Char,
                    bytes => int(bytes.into(), false)?,
                };
                lengths.push(size / unit.size());
                size.is_multiple_of(unit.size()).then_some(unit)
            }
            Type::Array(array) if matches!(array.repeat, Repeat::Count(_) | Repeat::ToEnd) => {
                let stride = self.ruler.size(item, &array.element, known)?;
                lengths.push(
                    size.checked_div(stride)
                        .filter(|length| length * stride == size)?,
                );
                self.element(item, &array.element, known, stride, lengths)
            }
            Type::Struct { id, args } => {
                let given = measure::arguments(
                    self.spec,
                    &measure::instance(self.spec, item, *id, args, known),
                );
                let named = given.inputs.clone().into_iter().collect();
                let index = self.record(*id, given, &named).ok()?;
                let record = &self.records[index];
                let (alignment, takes_order) = (record.alignment.unwrap_or(1), record.takes_order);
                (record.size == size).then(|| Element::Record {
                    name: record.name.clone(),
                    size,
                    alignment,
                    takes_order,
                })
            }
            Type::Region(region) => match region.source {
                Source::Size(_) | Source::Filler { .. } => {
                    self.element(item, &region.inner, known, size, lengths)
                }
                Source::Terminator(_) | Source::Codec { .. } | Source::Via { .. } => None,
                Source::Delimiter(_) | Source::Room { .. } | Source::Entry { .. } => None,
            },
            Type::Match(choice) => {
                let tag = known.number(self.spec, item, &choice.tag)?;
                let mut arms = choice.arms.iter();
                let arm =
                    arms.find(|arm| arm.pattern.as_ref().is_none_or(|set| set.contains(tag)))?;
                self.element(item, arm.ty.as_ref()?, known, size, lengths)
            }
            Type::Array(_) => None,
        }
    }
}
