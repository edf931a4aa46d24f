//! The offsets and sizes of a struct's members.

use std::collections::HashMap;

use bytespec_front::ir::{
    Base, ExtentId, Mark, Match, MemberId, MemberKind, Number, NumberEncoding, Placement, Repeat,
    Source, Spec, Struct, StructId, Type,
};

use crate::known::{Input, Known};
use crate::words;

/// Where a struct's members are, in one case of its parameters. What depends on data is `None`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The struct.
    pub id: StructId,
    /// When it holds, such as `version = 5 | 7..=8, word = 4`. It is empty if that is always.
    pub case: String,
    /// The fields, pools and padding that can be there, in the order of their declarations.
    pub rows: Vec<Row>,
    /// The bytes up to the end of the last field.
    pub used: Option<u64>,
    /// The same, with the padding after it.
    pub allocated: Option<u64>,
    /// The bits that it takes after those bytes.
    pub last_bits: u8,
}

/// Where one member is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The member.
    pub member: MemberId,
    /// Its distance in bytes from the struct's start.
    pub offset: Option<u64>,
    /// The bytes that it takes if it is there.
    pub size: Option<u64>,
    /// How many bits of the byte at its offset come before it.
    pub first_bit: u8,
    /// The bits that it takes if it is there, if those are not whole bytes. It then has no `size`.
    pub bits: Option<u64>,
    /// Whether it is there depends on data.
    pub is_optional: bool,
}

impl Row {
    /// Its offset as a table shows it: `2:4` is 4 bits past 2 bytes.
    pub(crate) fn offset_cell(&self) -> String {
        match (self.offset, self.first_bit) {
            (Some(bytes), bit @ 1..) => format!("{bytes}:{bit}"),
            _ => words::cell(self.offset),
        }
    }

    /// Its size as a table shows it.
    pub(crate) fn size_cell(&self) -> String {
        match self.bits {
            Some(1) => "1 bit".into(),
            Some(bits) => format!("{bits} bits"),
            None => words::cell(self.size),
        }
    }
}

/// A struct with as many of its arguments as are known.
pub(crate) type Instance = (StructId, Vec<Option<i128>>);

/// Structs are measured for this many different arguments at most, since each level of nesting can
/// multiply them.
const MAX_INSTANCES: usize = 100_000;

pub(crate) struct Ruler<'a> {
    spec: &'a Spec,
    sizes: HashMap<Instance, Option<(u64, u8)>>,
}

impl<'a> Ruler<'a> {
    pub(crate) fn new(spec: &'a Spec) -> Self {
        let sizes = HashMap::new();
        Self { spec, sizes }
    }

    /// Measures a struct, and leaves in `known` what followed on the way.
    pub(crate) fn layout(&mut self, id: StructId, known: &mut Known) -> Layout {
        let (spec, item) = (self.spec, &self.spec[id]);
        known.complete(spec, item);
        let (mut rows, mut next, mut used) = (Vec::new(), Some(0), Some(0));
        let mut bit = 0;
        for (index, member) in item.members.iter().enumerate() {
            let (id, is_there) = (
                MemberId(index),
                known.holds(spec, item, member.condition.as_ref()),
            );
            known.learn(spec, item, member);
            let (offset, takes_room) = match is_there {
                Some(false) => (next, true),
                _ => self.start(item, id, known, next),
            };
            known.marks.extend(offset.map(|at| (Mark::Before(id), at)));
            if is_there == Some(false) {
                known.marks.extend(offset.map(|at| (Mark::After(id), at)));
                continue;
            }
            let first_bit = if offset.is_some() { bit } else { 0 };
            let unaligned = member.as_field().filter(|field| {
                !field.is_recursive && (field.first_bit != Some(0) || spec.is_ragged(&field.ty))
            });
            let bits = unaligned.and_then(|field| match &field.ty {
                Type::Number(Number {
                    encoding: NumberEncoding::Leftover,
                    ..
                }) => Some(u64::from(8 - bit) % 8)
                    .filter(|_| offset.is_some() && !item.layout.starts_inside_byte),
                ty => self.bits(item, ty, known),
            });
            let end_bit = bits.and_then(|bits| bits.checked_add(first_bit.into()));
            let size = match &member.kind {
                _ if unaligned.is_some() => end_bit.map(|end| end / 8),
                MemberKind::Field(field) if field.is_recursive => None,
                MemberKind::Field(field) => self.size(item, &field.ty, known),
                MemberKind::Pool(pool) => pool
                    .size
                    .and_then(|size| known.size(spec, item, &item[size].value)),
                MemberKind::Skip(size) => known.size(spec, item, size),
                MemberKind::Align(align) => align.padding.or_else(|| {
                    let to = known.size(spec, item, &align.to)?;
                    Some(offset?.checked_next_multiple_of(to)? - offset?)
                }),
                _ => continue,
            };
            let is_padding = matches!(member.kind, MemberKind::Skip(_) | MemberKind::Align(_));
            if takes_room {
                let end = offset.zip(size).and_then(|(at, size)| at.checked_add(size));
                next = end.filter(|_| is_there.is_some() || end == next && bits.unwrap_or(0) == 0);
                bit = end_bit.map_or(0, |end| (end % 8) as u8);
                known.marks.extend(next.map(|at| (Mark::After(id), at)));
                used = if is_padding { used } else { next };
            }
            if !(is_padding && size == Some(0)) {
                let is_optional = is_there.is_none();
                rows.push(Row {
                    member: id,
                    offset,
                    size: size.filter(|_| bits.unwrap_or(0) % 8 == 0),
                    first_bit,
                    bits: bits.filter(|bits| bits % 8 != 0),
                    is_optional,
                });
            }
        }
        Layout {
            id,
            case: String::new(),
            rows,
            used,
            allocated: next,
            last_bits: if next.is_some() { bit } else { 0 },
        }
    }

    /// Where a member starts, and whether the next one follows it.
    fn start(
        &self,
        item: &Struct,
        id: MemberId,
        known: &Known,
        next: Option<u64>,
    ) -> (Option<u64>, bool) {
        let at = |offset, base| {
            known
                .size(self.spec, item, offset)
                .filter(|_| base == Base::Struct)
        };
        match &item[id].kind {
            MemberKind::Field(field) => match &field.placement {
                Placement::Next => (next, true),
                Placement::At { offset, base } => (at(&item[*offset].value, *base), true),
                Placement::Pooled { .. } => (None, false),
                Placement::Pinned { offset, base } => (at(offset, *base), false),
            },
            MemberKind::Pool(pool) => match pool.offset {
                Some((offset, base)) => (at(&item[offset].value, base), true),
                None => (next, true),
            },
            _ => (next, true),
        }
    }

    pub(crate) fn size(&mut self, item: &Struct, ty: &Type, known: &Known) -> Option<u64> {
        let spec = self.spec;
        let extent = |id: ExtentId| known.size(spec, item, &item[id].value);
        match ty {
            _ if spec.is_ragged(ty) => self
                .bits(item, ty, known)
                .filter(|bits| bits % 8 == 0)
                .map(|bits| bits / 8),
            Type::Number(number) => match &number.encoding {
                NumberEncoding::Width(width) => known.size(spec, item, width),
                NumberEncoding::Code(code) if code.is_anchor() => Some(0),
                _ => self.bits(item, ty, known).map(|bits| bits / 8),
            },
            Type::Bytes { count, .. } => extent((*count)?),
            Type::Array(array) => match array.repeat {
                Repeat::Count(count) => match extent(count)? {
                    0 => Some(0),
                    count => self.size(item, &array.element, known)?.checked_mul(count),
                },
                _ => None,
            },
            Type::Struct { id, args } => Some(
                self.instance_size(instance(spec, item, *id, args, known))?
                    .0,
            ),
            Type::Region(region) => match &region.source {
                Source::Size(size) => {
                    extent(*size).or_else(|| self.size(item, &region.inner, known))
                }
                Source::Filler { size, .. } | Source::Room { size, .. } => {
                    known.size(spec, item, size)
                }
                Source::Via { codec, .. } if codec.reach == bytespec_front::ir::Reach::Content => {
                    self.size(item, &region.inner, known)
                }
                Source::Delimiter(_)
                | Source::Entry { .. }
                | Source::Terminator(_)
                | Source::Codec { .. }
                | Source::Via { .. } => None,
            },
            Type::Match(choice) => self.choice_size(item, choice, known, Self::size),
            Type::Text(_) => None,
        }
    }

    /// [`size`](Self::size) in bits.
    fn bits(&mut self, item: &Struct, ty: &Type, known: &Known) -> Option<u64> {
        let spec = self.spec;
        match ty {
            Type::Number(number) => match &number.stored().encoding {
                NumberEncoding::Width(width) => known.size(spec, item, width)?.checked_mul(8),
                NumberEncoding::BitWidth { width, .. } => known.size(spec, item, width),
                _ => spec.bit_size(number),
            },
            Type::Array(array) => match array.repeat {
                Repeat::Count(count) => self
                    .bits(item, &array.element, known)?
                    .checked_mul(known.size(spec, item, &item[count].value)?),
                _ => None,
            },
            Type::Struct { id, args } => {
                let (bytes, bits) = self.instance_size(instance(spec, item, *id, args, known))?;
                bytes.checked_mul(8)?.checked_add(bits.into())
            }
            Type::Match(choice) => self.choice_size(item, choice, known, Self::bits),
            Type::Bytes { .. } | Type::Text(_) | Type::Region(_) => {
                self.size(item, ty, known)?.checked_mul(8)
            }
        }
    }

    fn choice_size(
        &mut self,
        item: &Struct,
        choice: &Match,
        known: &Known,
        size: fn(&mut Self, &Struct, &Type, &Known) -> Option<u64>,
    ) -> Option<u64> {
        let tag = known.number(self.spec, item, &choice.tag);
        let arms = choice.arms.iter().filter(|arm| {
            tag.zip(arm.pattern.as_ref())
                .is_none_or(|(tag, pattern)| pattern.contains(tag))
        });
        let mut sizes = arms
            .take(if tag.is_some() { 1 } else { usize::MAX })
            .map(|arm| {
                arm.ty
                    .as_ref()
                    .map_or(Some(0), |ty| size(self, item, ty, known))
            });
        let first = sizes.next()??;
        sizes.all(|size| size == Some(first)).then_some(first)
    }

    /// Its whole bytes, and the bits after those.
    fn instance_size(&mut self, instance: Instance) -> Option<(u64, u8)> {
        if let Some(fixed) = self.spec[instance.0].layout.fixed {
            return Some((fixed.allocated, 0));
        }
        if !self.sizes.contains_key(&instance) && self.sizes.len() < MAX_INSTANCES {
            let layout = self.layout(instance.0, &mut arguments(self.spec, &instance));
            self.sizes.insert(
                instance.clone(),
                layout.allocated.map(|bytes| (bytes, layout.last_bits)),
            );
        }
        *self.sizes.get(&instance)?
    }
}

/// The struct `id` as `item` holds it.
pub(crate) fn instance(
    spec: &Spec,
    item: &Struct,
    id: StructId,
    args: &[ExtentId],
    known: &Known,
) -> Instance {
    let args = args
        .iter()
        .map(|&arg| known.number(spec, item, &item[arg].value));
    (id, args.collect())
}

pub(crate) fn arguments(spec: &Spec, (id, args): &Instance) -> Known {
    let params = spec[*id].params.iter().zip(args);
    let inputs = params.filter_map(|(&var, &arg)| Some((Input::whole(var), arg?)));
    Known {
        inputs: inputs.collect(),
        ..Known::default()
    }
}
