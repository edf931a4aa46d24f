//! What the value of each operation looks like in a [`Store`].

use std::sync::Arc;

use bytespec::{ByteOrder, Error, Result};
use bytespec_front::ir::{self, Interval, MemberId, Scalar, StructId, VarId};
use bytespec_front::program::{self, Op, Repeat, Source};

use crate::bits::{named_bits, run_value};
use crate::cells::{Cell, Cells};
use crate::note::{has_spellings, lists_ends, own_size};
use crate::store::{At, Store, WORD};
use crate::value::{Entry, EnumValue, Record, RecordType, UNNAMED_BITS, Value};

/// A struct that takes more than this is made when it is reached, not with its holder.
const LARGEST_INLINE: usize = 4096;

/// The slot of one value.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub(crate) size: usize,
    pub(crate) kind: Kind,
    /// Its value is in a region whose end is known without it, which can be kept as bytes.
    pub(crate) is_sized: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    /// The data of an arm that has none.
    Unit,
    Number(Number),
    /// The bytes of the slot itself.
    InlineBytes,
    /// Each of these three is a [`Blob`].
    Bytes,
    Text,
    Stream,
    /// So many elements in the slot itself, or else a list and its length.
    Array(Box<Shape>, Option<usize>),
    /// The struct itself, or if it is boxed, a list that holds it.
    Record {
        id: StructId,
        is_boxed: bool,
    },
    /// The position of an arm, and after that word its data.
    Choice(Vec<Arm>),
}

/// The name of an arm, and its data.
pub(crate) type Arm = (Arc<str>, Shape);

/// A number, a `bool`, an enum, a `bits` or the bits of a float.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Number {
    pub(crate) scalar: Scalar,
    pub(crate) is_signed: bool,
    /// The values of its integer, of which a slot may hold more.
    pub(crate) bounds: Interval,
    /// What it is stored through, if anything.
    pub(crate) mapping: Option<bytespec::__v2::codes::Mapping>,
}

/// The slots of a struct.
#[derive(Debug)]
pub(crate) struct RecordShape {
    /// The struct itself. It takes at least a byte, so that each value has a place of its own.
    pub(crate) whole: Shape,
    /// All of its fields, in the order of their declarations.
    pub(crate) fields: Vec<Field>,
    /// For each variable that is a field, its position there.
    positions: Vec<Option<usize>>,
    /// The byte that says whether the order which it selects is big-endian.
    pub(crate) order: Option<usize>,
    pub(crate) has_pinned: bool,
    pub(crate) has_mirrors: bool,
    pub(crate) ty: Arc<RecordType>,
    pub(crate) cells: Cells,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) member: MemberId,
    pub(crate) shape: Shape,
    /// Where it is in the struct, unless the owned value lacks it.
    pub(crate) offset: Option<usize>,
    /// The byte before its slot says whether it is there.
    pub(crate) is_conditional: bool,
    pub(crate) is_pinned: bool,
    /// It is an anchor, or has offsets that follow anchors.
    pub(crate) is_anchored: bool,
    /// Some operation in it, outside the structs that it holds, has spellings.
    pub(crate) has_spellings: bool,
    /// It has an array with delimiters or fillers.
    pub(crate) lists_ends: bool,
    /// It has an array that goes on by what its elements hold.
    pub(crate) looks_at_elements: bool,
    /// It counts against the limit on depth.
    pub(crate) is_recursive: bool,
    pub(crate) default: Option<i128>,
    pub(crate) magic: Option<Vec<u8>>,
}

/// The shapes of a spec.
pub(crate) struct Shapes {
    records: Vec<RecordShape>,
    enums: Vec<Arc<ir::Enum>>,
    bits: Vec<Arc<RecordType>>,
}

impl Shape {
    pub(crate) const UNIT: Self = Self {
        size: 0,
        kind: Kind::Unit,
        is_sized: false,
    };

    /// Its number, if its value is always an integer of up to 64 bits.
    #[inline(always)]
    pub(crate) fn plain_integer(&self) -> Option<&Number> {
        match &self.kind {
            Kind::Number(number) if self.size <= 8 && !self.is_sized => {
                matches!(number.scalar, Scalar::Int(_)).then_some(number)
            }
            _ => None,
        }
    }

    /// Whether it is a struct whose fields are in the slot itself.
    pub(crate) fn is_inline_record(&self) -> bool {
        matches!(
            self.kind,
            Kind::Record {
                is_boxed: false,
                ..
            }
        )
    }

    /// How many arrays it is, one inside the other.
    pub(crate) fn height(&self) -> usize {
        match &self.kind {
            Kind::Array(element, _) => element.height() + 1,
            _ => 0,
        }
    }

    /// The cell of such an integer at `offset`.
    pub(crate) fn cell(&self, offset: usize) -> Option<Cell> {
        Some(Cell::new(
            offset,
            self.size,
            self.plain_integer()?.is_signed,
        ))
    }

    /// That of an element, if it is an array.
    #[inline]
    pub(crate) fn element(&self) -> &Self {
        match &self.kind {
            Kind::Array(element, _) => element,
            _ => const { &Self::UNIT },
        }
    }

    /// That of the data of an arm, if it is a `match`.
    pub(crate) fn arm(&self, index: usize) -> &Self {
        match &self.kind {
            Kind::Choice(arms) => &arms[index].1,
            _ => const { &Self::UNIT },
        }
    }
}

impl RecordShape {
    #[inline]
    pub(crate) fn field(&self, var: VarId) -> Option<&Field> {
        self.positions[var.0].map(|position| &self.fields[position])
    }

    /// The fields of the owned value.
    pub(crate) fn owned(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| field.offset.is_some())
    }

    pub(crate) fn selected_order(&self, store: &Store<'_>, at: At) -> Option<ByteOrder> {
        let is_big = |offset| store.slot(at.plus(offset), 1) == [1];
        self.order.map(is_big).map(ByteOrder::big_if)
    }
}

impl std::ops::Index<StructId> for Shapes {
    type Output = RecordShape;

    #[inline]
    fn index(&self, id: StructId) -> &RecordShape {
        &self.records[id.0]
    }
}

impl Shapes {
    /// `ops` has the fields of each struct.
    pub(crate) fn new(spec: &ir::Spec, ops: &[Vec<program::Slot>]) -> Self {
        let mut shapes = Self {
            records: Vec::new(),
            enums: spec.enums.iter().cloned().map(Arc::new).collect(),
            bits: spec.bits.iter().map(bits_type).collect(),
        };
        let mut builder = Builder {
            spec,
            ops,
            shapes: &shapes,
            sizes: vec![None; ops.len()],
        };
        let records = (0..ops.len()).map(|id| builder.record(StructId(id), true));
        shapes.records = records.collect();
        shapes
    }

    /// The shape of a value that is no field.
    pub(crate) fn of(&self, spec: &ir::Spec, op: &Op) -> Shape {
        let sizes = self.records.iter().map(|record| Some(record.whole.size));
        Builder {
            spec,
            ops: &[],
            shapes: self,
            sizes: sizes.collect(),
        }
        .shape(op, true)
    }

    pub(crate) fn bits_type(&self, id: ir::BitsId) -> &Arc<RecordType> {
        &self.bits[id.0]
    }

    /// The owned value of a scalar whose bits are those of `number`.
    #[inline]
    pub(crate) fn value(&self, shape: &Number, number: i128) -> Value {
        match shape.scalar {
            Scalar::Int(_) if !shape.is_signed && number < 0 => {
                Value::BigInt(number.cast_unsigned())
            }
            Scalar::Int(_) => Value::Int(number),
            Scalar::Bool => Value::Bool(number != 0),
            Scalar::F32 => Value::F32(f32::from_bits(number as u32)),
            Scalar::F64 => Value::F64(f64::from_bits(number as u64)),
            Scalar::Enum(id) => Value::Enum(EnumValue::new(&self.enums[id.0], number)),
            Scalar::Bits(id) => bits_value(&self.bits[id.0], number.cast_unsigned()),
        }
    }

    /// Checks that `number` stands for a value of a `bool` or a closed enum.
    #[inline]
    pub(crate) fn check(&self, scalar: Scalar, number: i128) -> Result<()> {
        match scalar {
            Scalar::Bool if !(0..=1).contains(&number) => Err(Error::invalid("0 or 1", number)),
            Scalar::Enum(id) if !self.enums[id.0].is_open => {
                let declaration = &self.enums[id.0];
                let mut variants = declaration.variants.iter();
                if variants.any(|variant| variant.value == number) {
                    return Ok(());
                }
                let expected = format_args!("a value of `{}`", declaration.name.text);
                Err(Error::invalid(expected, number))
            }
            _ => Ok(()),
        }
    }
}

fn bits_value(ty: &Arc<RecordType>, number: u128) -> Value {
    let values = ty.bits.iter().flat_map(|bits| {
        let runs = bits
            .runs
            .iter()
            .map(|run| match (run_value(run, number), &run.declaration) {
                (number, Some(declaration)) => Value::Enum(EnumValue::new(declaration, number)),
                (bit, None) if run.width == 1 && !run.is_signed => Value::Bool(bit != 0),
                (value, None) => Value::Int(value),
            });
        runs.chain([(number & !named_bits(bits)).into()])
    });
    let mut all = Vec::with_capacity(ty.len());
    all.extend(values.take(ty.len()));
    Value::Record(Record {
        ty: Arc::clone(ty),
        values: all.into(),
    })
}

fn bits_type(bits: &ir::Bits) -> Arc<RecordType> {
    let named: u32 = bits.runs.iter().map(|run| run.width).sum();
    let unnamed = (named < bits.width()).then_some(UNNAMED_BITS);
    let names = bits.runs.iter().map(|run| run.name.text.as_str());
    let slots = names.chain(unnamed).map(|name| Entry {
        name: name.to_owned(),
        default: Value::Absent,
    });
    Arc::new(RecordType {
        name: bits.name.text.clone(),
        slots: slots.collect(),
        selects_order: false,
        bits: Some(bits.clone()),
    })
}

struct Builder<'b> {
    spec: &'b ir::Spec,
    ops: &'b [Vec<program::Slot>],
    shapes: &'b Shapes,
    sizes: Vec<Option<usize>>,
}

impl Builder<'_> {
    /// Unless it `is_deep`, only the sizes are right. Those never depend on the struct itself.
    fn record(&mut self, id: StructId, is_deep: bool) -> RecordShape {
        let item = &self.spec[id];
        let (mut size, mut positions) = (0, vec![None; item.vars.len()]);
        let (mut fields, mut slots) = (Vec::new(), Vec::new());
        for ((member, field), slot) in item.fields().zip(&self.ops[id.0]) {
            let shape = match field.is_owned() || is_deep {
                true => self.shape(&slot.op, is_deep),
                false => Shape::UNIT,
            };
            let (name, is_conditional) =
                (&item[field.var].name.text, item[member].condition.is_some());
            let mut offset = None;
            if field.is_owned() {
                offset = Some(size + usize::from(is_conditional));
                size += usize::from(is_conditional) + shape.size;
                let default = match (&shape.kind, field.default) {
                    (Kind::Number(number), Some(default)) => self.shapes.value(number, default),
                    _ => Value::Absent,
                };
                let name = name.clone();
                slots.push(Entry { name, default });
            }
            positions[field.var.0] = Some(fields.len());
            fields.push(Field {
                name: name.clone(),
                member,
                shape,
                offset,
                is_conditional,
                is_pinned: field.is_pinned(),
                is_anchored: field.is_anchored(),
                // A checksum is filled in later, and has its spelling put back then.
                has_spellings: !matches!(field.role, ir::Role::Checksum(_))
                    && slot.op.all().into_iter().any(has_spellings),
                lists_ends: slot.op.all().into_iter().any(lists_ends),
                looks_at_elements: slot.op.all().into_iter().any(|op| {
                    matches!(op, Op::Loop(array) if array.latest.is_some() || matches!(array.repeat, Repeat::Until(..)))
                }),
                is_recursive: field.is_recursive,
                default: field.default,
                magic: match &field.role {
                    ir::Role::Magic(bytes) => Some(bytes.clone()),
                    _ => None,
                },
            });
        }
        let selects_order = item.fields().any(|(_, field)| field.selects_order);
        let cells = fields.iter().enumerate().filter_map(|(index, field)| {
            let cell = field.shape.cell(field.offset?);
            Some((index, cell.filter(|_| !field.is_conditional)))
        });
        RecordShape {
            whole: Shape {
                is_sized: false,
                size: (size + usize::from(selects_order)).max(1),
                kind: Kind::Record {
                    id,
                    is_boxed: false,
                },
            },
            has_mirrors: item.fields().any(|(_, field)| field.mirror.is_some()),
            has_pinned: fields.iter().any(|field| field.is_pinned),
            cells: Cells::new(cells, selects_order),
            fields,
            positions,
            order: selects_order.then_some(size),
            ty: Arc::new(RecordType {
                name: item.name.text.clone(),
                slots,
                selects_order,
                bits: None,
            }),
        }
    }

    fn size(&mut self, id: StructId) -> usize {
        let size = self.sizes[id.0].unwrap_or_else(|| self.record(id, false).whole.size);
        *self.sizes[id.0].insert(size)
    }

    fn shape(&mut self, op: &Op, is_deep: bool) -> Shape {
        let (size, kind) = match op {
            Op::Region(source, inner) => {
                let mut shape = self.shape(op.target().unwrap_or(inner), is_deep);
                shape.is_sized |= matches!(
                    **source,
                    Source::Size(_) | Source::Room(..) | Source::Delimiter(..)
                );
                return shape;
            }
            Op::Number(number) => return self.number(number),
            Op::Bytes(bytes) => bytes
                .inline
                .map_or((WORD, Kind::Bytes), |len| (len, Kind::InlineBytes)),
            Op::Text(_) => (WORD, Kind::Text),
            Op::Stream(_) => (WORD, Kind::Stream),
            Op::Loop(array) => {
                let element = match array.inline.is_some() || is_deep {
                    true => self.shape(&array.element, is_deep),
                    false => Shape::UNIT,
                };
                let size = array.inline.map_or(2 * WORD, |count| count * element.size);
                (size, Kind::Array(element.into(), array.inline))
            }
            Op::Branch(branch) => {
                let arm = |arm: &program::Arm| {
                    let data = arm.op.as_ref().map(|op| self.shape(op, is_deep));
                    (arm.name.text.as_str().into(), data.unwrap_or(Shape::UNIT))
                };
                let arms: Vec<Arm> = branch.arms.iter().map(arm).collect();
                let largest = arms.iter().map(|(_, data)| data.size).max();
                (WORD + largest.unwrap_or(0), Kind::Choice(arms))
            }
            Op::Call(call) => {
                let size = (!call.is_boxed).then(|| self.size(call.id));
                let size = size.filter(|&size| size <= LARGEST_INLINE);
                let (id, is_boxed) = (call.id, size.is_none());
                (size.unwrap_or(WORD), Kind::Record { id, is_boxed })
            }
        };
        Shape {
            size,
            kind,
            is_sized: own_size(op).is_some(),
        }
    }

    fn number(&self, number: &program::Number) -> Shape {
        let repr = self.spec.scalar_repr(number.value);
        Shape {
            is_sized: false,
            size: usize::from(repr.bytes).next_power_of_two(),
            kind: Kind::Number(Number {
                scalar: number.value,
                is_signed: repr.is_signed,
                bounds: repr.bounds(),
                mapping: match number.coding() {
                    Some(program::Coding::Mapped(row, _)) => crate::coded::mapping(row).ok(),
                    _ => None,
                },
            }),
        }
    }
}
