//! What the value of each operation looks like in a [`Store`].

use std::borrow::Cow;
use std::sync::Arc;

use bytespec::{ByteOrder, Error, Result};
use bytespec_front::ir::{self, Interval, MemberId, Scalar, StructId, VarId};
use bytespec_front::program::{self, Op, Source};

use crate::bits::{named_bits, run_value};
use crate::cells::{Cell, Cells};
use crate::note::has_spellings;
use crate::store::{At, Blob, Store, WORD};
use crate::value::{Entry, EnumValue, Record, RecordType, UNNAMED_BITS, Value};

/// A struct that takes more than this is made when it is reached, not with its holder.
const LARGEST_INLINE: usize = 4096;

/// The slot of one value.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub(crate) size: usize,
    pub(crate) kind: Kind,
    /// Its value fills a region of known size, which can be kept as bytes.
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

impl Field {
    /// Its value in the struct at `record`, unless it is absent.
    #[inline]
    pub(crate) fn get(&self, store: &Store<'_>, record: At) -> Option<Slot<'_>> {
        let offset = self.offset?;
        let is_there = !self.is_conditional || store.slot(record.plus(offset - 1), 1) == [1];
        is_there.then(|| Slot(&self.shape, record.plus(offset)))
    }

    /// Notes that the struct at `record` has it, and returns its place.
    #[inline]
    pub(crate) fn put(&self, store: &mut Store<'_>, record: At) -> Option<At> {
        let offset = self.offset?;
        if self.is_conditional {
            store.slot_mut(record.plus(offset - 1), 1)[0] = 1;
        }
        Some(record.plus(offset))
    }

    /// Notes that the struct at `record` lacks it.
    pub(crate) fn remove(&self, store: &mut Store<'_>, record: At) {
        if let Some(offset) = self.offset.filter(|_| self.is_conditional) {
            store.slot_mut(record.plus(offset - 1), 1)[0] = 0;
        }
    }
}

/// A value in a [`Store`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot<'s>(pub(crate) &'s Shape, pub(crate) At);

impl<'s> Slot<'s> {
    /// A struct and its first field are at one place, and differ in their shapes.
    pub(crate) fn key(self) -> (At, usize) {
        (self.1, std::ptr::from_ref(self.0).addr())
    }

    /// The bytes that it stands for, if those did not read.
    #[inline]
    pub(crate) fn unread<'t>(self, store: &'t Store<'_>) -> Option<&'t [u8]> {
        if store.unread.is_empty() {
            return None;
        }
        store.unread.get(&self.key()).map(|bytes| &**bytes)
    }

    /// Makes it the empty value that expressions see in place of `len` bytes that did not read.
    pub(crate) fn blank(self, store: &mut Store<'_>, len: usize) {
        store.slot_mut(self.1, self.0.size).fill(0);
        if matches!(self.0.kind, Kind::Bytes | Kind::Text) {
            store.set_blob(self.1, Blob::Length(len));
        }
    }

    /// Makes it stand for bytes that did not read, or no longer.
    pub(crate) fn set_unread<'a>(self, store: &mut Store<'a>, bytes: Option<Cow<'a, [u8]>>) {
        if let Some(bytes) = bytes {
            self.blank(store, bytes.len());
            store.unread.insert(self.key(), bytes);
        } else if !store.unread.is_empty() {
            store.unread.remove(&self.key());
        }
    }

    #[inline]
    pub(crate) fn number(self, store: &Store<'_>) -> Option<i128> {
        match &self.0.kind {
            Kind::Number(number) => Some(store.int(self.1, self.0.size, number.is_signed)),
            _ => None,
        }
    }

    /// Its bytes, those of its text in UTF-8, or those that it inflates to.
    #[inline]
    pub(crate) fn bytes<'t>(self, store: &'t Store<'_>) -> Option<&'t [u8]> {
        match self.0.kind {
            Kind::InlineBytes => Some(store.slot(self.1, self.0.size)),
            _ => self.blob(store).map(Blob::bytes),
        }
    }

    #[inline]
    pub(crate) fn blob<'t, 'a>(self, store: &'t Store<'a>) -> Option<&'t Blob<'a>> {
        matches!(self.0.kind, Kind::Bytes | Kind::Text | Kind::Stream).then(|| store.blob(self.1))
    }

    /// The number of its elements or bytes.
    #[inline]
    pub(crate) fn len(self, store: &Store<'_>) -> Option<usize> {
        match self.0.kind {
            Kind::Array(_, inline) => inline.or_else(|| Some(store.word(self.1.plus(WORD)))),
            Kind::InlineBytes => Some(self.0.size),
            _ => self.blob(store).map(Blob::len),
        }
    }

    /// Its elements, if it is an array.
    #[inline]
    pub(crate) fn elements(
        self,
        store: &Store<'_>,
    ) -> impl ExactSizeIterator<Item = Self> + DoubleEndedIterator + Clone + use<'s> {
        let len = match self.0.kind {
            Kind::Array(..) => self.len(store).unwrap_or(0),
            _ => 0,
        };
        let (element, first) = (self.0.element(), self.content(store));
        (0..len).map(move |index| Self(element, first.plus(index * element.size)))
    }

    pub(crate) fn element(self, store: &Store<'_>, index: usize) -> Option<Self> {
        let element = self.0.element();
        (index < self.elements(store).len())
            .then(|| Self(element, self.content(store).plus(index * element.size)))
    }

    /// Where the first field of a struct or the first element of an array is.
    #[inline]
    pub(crate) fn content(self, store: &Store<'_>) -> At {
        match self.0.kind {
            Kind::Record { is_boxed: true, .. } | Kind::Array(_, None) => store.follow(self.1),
            _ => self.1,
        }
    }

    /// The position, the name and the data of its arm, if it is a `match`.
    pub(crate) fn arm(self, store: &Store<'_>) -> Option<(usize, &'s Arc<str>, Self)> {
        let Kind::Choice(arms) = &self.0.kind else {
            return None;
        };
        let index = store.word(self.1);
        let (name, shape) = arms.get(index)?;
        Some((index, name, Self(shape, self.1.plus(WORD))))
    }

    /// Makes it take an arm, and returns the place of the data.
    pub(crate) fn take_arm(self, store: &mut Store<'_>, index: usize) -> Self {
        store.set_word(self.1, index);
        Self(self.0.arm(index), self.1.plus(WORD))
    }

    /// Makes room for the fields of a struct, or starts an array with no elements. Returns where the
    /// first goes.
    #[inline]
    pub(crate) fn open(self, store: &mut Store<'_>, shapes: &Shapes) -> At {
        match self.0.kind {
            Kind::Record { id, is_boxed: true } => store.add_at(self.1, shapes[id].whole.size),
            Kind::Array(_, None) => store.add_at(self.1, 0),
            _ => self.1,
        }
    }

    /// Ends an array. One that is held inline can have only one length.
    #[inline]
    pub(crate) fn close(self, store: &mut Store<'_>, len: usize) -> Result<()> {
        match self.0.kind {
            Kind::Array(_, Some(count)) => return bytespec::__v1::agrees("count", count, len),
            _ => store.set_word(self.1.plus(WORD), len),
        }
        Ok(())
    }

    /// Makes room for the element at `index` of an array that was opened at `first`.
    #[inline]
    pub(crate) fn push(self, store: &mut Store<'_>, first: At, index: usize) -> Self {
        let element = self.0.element();
        let mut at = first.plus(index * element.size);
        match self.0.kind {
            Kind::Array(_, None) => store.extend(at, element.size),
            Kind::Array(_, Some(count)) if index < count => {}
            // Closing the array fails.
            _ => at = store.add(element.size),
        }
        Self(element, at)
    }

    /// Gives it these bytes. Those that are held inline can have only one length.
    pub(crate) fn set_bytes<'a>(self, store: &mut Store<'a>, bytes: Blob<'a>) -> Result<()> {
        if matches!(self.0.kind, Kind::InlineBytes) {
            bytespec::__v1::agrees("count", self.0.size, bytes.len())?;
            let slot = store.slot_mut(self.1, self.0.size);
            slot.copy_from_slice(bytes.bytes());
        } else {
            store.set_blob(self.1, bytes);
        }
        Ok(())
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
                shape.is_sized |= matches!(**source, Source::Size(_));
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
            is_sized: false,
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
