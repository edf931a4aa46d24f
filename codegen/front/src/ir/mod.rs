//! The checked form of a spec, which every back end reads. **Unstable.**
//!
//! Names are resolved to ids, `inline` structs are spliced in, derived fields are decided, and each
//! struct carries the steps that read and write it. A back end looks things up and cannot fail.

mod ahead;
mod empty;
mod evaluate;
mod expr;
mod ids;
mod looks;
mod member;
mod numbers;
mod plan;
mod shape;
mod sums;
mod tables;
mod types;
mod values;
mod walk;

pub use expr::*;
pub use ids::*;
pub use looks::*;
pub use member::*;
pub use numbers::*;
pub use plan::*;
pub use sums::{Algorithm, Crc};
pub use tables::*;
pub use types::*;
pub use values::*;

use crate::source::{Sources, Span};

macro_rules! lookups {
    ($($id:ident: $owner:ident.$list:ident -> $item:ident;)*) => {$(
        impl std::ops::Index<$id> for $owner {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }

        impl std::ops::IndexMut<$id> for $owner {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0]
            }
        }
    )*};
}

lookups! {
    StructId: Spec.structs -> Struct;
    EnumId: Spec.enums -> Enum;
    BitsId: Spec.bits -> Bits;
    VarId: Struct.vars -> Var;
    MemberId: Struct.members -> Member;
    ExtentId: Struct.extents -> Extent;
    PeekId: Struct.peeks -> Peek;
}

/// A root file and everything that it uses.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    /// The text that it was made from.
    pub sources: Sources,
    /// The root file's `//!` comment.
    pub docs: String,
    /// The structs of all files, each file's in the order of their declarations.
    pub structs: Vec<Struct>,
    /// The enums of all files.
    pub enums: Vec<Enum>,
    /// The `bits` types of all files.
    pub bits: Vec<Bits>,
    /// If some offset `points`, the last of those, which no file declares. It is the value of each such offset: the
    /// name of an anchor as `owner`, and an `offset` from there.
    pub target: Option<BitsId>,
    /// The constants of all files. Their uses are already folded.
    pub consts: Vec<Const>,
    /// The text of the counts whose arrays are never held inline, since a user's struct has a `Vec`.
    pub growable: Vec<Span>,
    /// The `extern` items of all files.
    pub externs: Vec<Extern>,
    /// Each `number` of all files.
    pub numbers: Vec<std::sync::Arc<Forms>>,
    /// Some type of it may take other than whole bytes. A member with no meaning then stands before each
    /// `align`, for the analysis to make the skipped bits of.
    pub has_bits: bool,
}

impl Spec {
    /// The value of a count that lets its array be held inline, if that is light enough.
    pub(crate) fn inline_count(&self, count: &Expr) -> Option<i128> {
        let covers = |text: &Span| (text.start..text.end).contains(&count.span.start);
        count
            .as_const()
            .filter(|_| !self.growable.iter().any(covers))
    }

    /// The `bits` types that files declare.
    pub fn declared_bits(&self) -> impl Iterator<Item = BitsId> + use<> {
        (0..self.target.map_or(self.bits.len(), |id| id.0)).map(BitsId)
    }

    /// The root file's first struct.
    pub fn root(&self) -> Option<StructId> {
        let in_root = |item: &Struct| item.name.span.file == crate::source::FileId::ROOT;
        self.structs.iter().position(in_root).map(StructId)
    }

    /// The struct of this name.
    pub fn struct_named(&self, name: &str) -> Option<StructId> {
        self.structs
            .iter()
            .position(|item| item.name.text == name)
            .map(StructId)
    }
}

/// Something that Rust code does for a spec.
#[derive(Clone, Debug)]
pub struct Extern {
    /// Its name.
    pub name: Name,
    /// What it is.
    pub kind: ExternKind,
    /// The path of the Rust type, from where the spec's code is.
    pub path: &'static str,
}

/// `const NAME = value;`
#[derive(Clone, Debug)]
pub struct Const {
    /// Its name.
    pub name: Name,
    /// Its value, within `i64::MIN..=u64::MAX`.
    pub value: i128,
}

/// An integer with named values.
#[derive(Clone, Debug)]
pub struct Enum {
    /// Its name.
    pub name: Name,
    /// The integer that holds it, of at most 8 bytes.
    pub repr: Int,
    /// What it is stored as, unless that is the plain bytes of that integer.
    pub stored: Option<Number>,
    /// Declared over `[u8; N]`: the integer is big-endian in every context.
    pub is_byte_string: bool,
    /// Ends in `..`, and so keeps unknown values.
    pub is_open: bool,
    /// The named values, all different. A closed enum has at least one.
    pub variants: Vec<Variant>,
}

impl Enum {
    /// The numbers that it can be stored as.
    pub fn bounds(&self) -> Interval {
        self.stored
            .as_ref()
            .and_then(Number::bounds)
            .unwrap_or(self.repr.bounds())
    }
}

/// One named value of an enum.
#[derive(Clone, Debug)]
pub struct Variant {
    /// Its name.
    pub name: Name,
    /// Its value.
    pub value: i128,
}

/// An unsigned integer cut into runs of bits.
#[derive(Clone, Debug)]
pub struct Bits {
    /// Its name.
    pub name: Name,
    /// The integer that holds it.
    pub repr: Int,
    /// What it is stored as, unless that is the plain bytes of that integer.
    pub stored: Option<Number>,
    /// The named runs. Bits that none covers are unnamed.
    pub runs: Vec<BitRun>,
}

impl Bits {
    /// The numbers that it can be stored as.
    pub fn bounds(&self) -> Interval {
        self.stored
            .as_ref()
            .and_then(Number::bounds)
            .unwrap_or(self.repr.bounds())
    }

    /// The number of its bits.
    pub fn width(&self) -> u32 {
        self.stored
            .as_ref()
            .map_or(8 * u32::from(self.repr.bytes), |_| {
                self.bounds().max.count_ones()
            })
    }
}

/// A named run of bits. One unsigned bit is a `bool`, unless it is an enum.
#[derive(Clone, Debug)]
pub struct BitRun {
    /// Its name.
    pub name: Name,
    /// The number of less significant bits, whichever end the declaration started from.
    pub shift: u32,
    /// The number of bits, at most 64.
    pub width: u32,
    /// In two's complement.
    pub is_signed: bool,
    /// The enum that it is, of which each of its numbers is a value.
    pub of_enum: Option<EnumId>,
    /// That enum itself, for whoever has the run without its spec.
    pub declaration: Option<std::sync::Arc<Enum>>,
}

impl BitRun {
    /// Its values.
    pub fn bounds(&self) -> Interval {
        let count = 1 << self.width;
        let min = if self.is_signed { -count / 2 } else { 0 };
        Interval::new(min, min + count - 1)
    }

    /// The least of Rust's integers that holds it, unless it is a `bool`.
    pub fn holder(&self) -> Option<Int> {
        let int = Int {
            bytes: u8::try_from(self.width.div_ceil(8)).unwrap_or(8),
            is_signed: self.is_signed,
        };
        (self.width > 1 || self.is_signed).then_some(int.holder())
    }

    /// Its value in the number of a `bits`.
    pub fn value_in(&self, bits: i128) -> i128 {
        let top = bits << (128 - self.shift - self.width);
        match self.is_signed {
            true => top >> (128 - self.width),
            false => (top.cast_unsigned() >> (128 - self.width)).cast_signed(),
        }
    }

    /// Its bits, in their places.
    pub fn mask(&self) -> u128 {
        (u128::MAX >> (128 - self.width)) << self.shift
    }
}

/// A sequence of members.
#[derive(Clone, Debug, Default)]
pub struct Struct {
    /// Its name.
    pub name: Name,
    /// Every named value: parameters, fields, `let`s, pools and array elements.
    pub vars: Vec<Var>,
    /// The parameters, in order.
    pub params: Vec<VarId>,
    /// The members in the order in which they are written to a file.
    pub members: Vec<Member>,
    /// Every count, size and offset in the members' types.
    pub extents: Vec<Extent>,
    /// The derived fields and parameters that their extents give without a remainder.
    pub roundings: Vec<Rounding>,
    /// Some field or parameter is not derived, only because its extents round it.
    pub keeps_rounded: bool,
    /// What each `peek` in its expressions reads.
    pub peeks: Vec<Peek>,
    /// For each `let` that looks ahead, itself or through others, the first member that does so itself. A
    /// [checked](Reliance::Checked) pinned field counts as one.
    pub foreseen: std::collections::BTreeMap<VarId, MemberId>,
    /// The element of each parameter that is an array, apart from bytes. A struct there has no arguments.
    pub lent_elements: std::collections::BTreeMap<VarId, Type>,
    /// It has a `range` parameter, which is two integers here.
    pub takes_range: bool,
    /// Each `pub let`.
    pub shown: Vec<Shown>,
    /// The last members, if a reader finds them from the end.
    pub trailer: Option<Trailer>,
    /// Rust code reads and writes it. It has no members, may have any size, and checks its own arguments.
    pub is_external: bool,
    /// Where its byte order comes from.
    pub order: OrderSource,
    /// What the analysis proved about its size.
    pub layout: Layout,
    /// How to read it.
    pub read: Vec<ReadStep>,
    /// How to write it.
    pub write: Vec<WriteStep>,
}

impl Struct {
    /// The fields, with their positions among the members.
    pub fn fields(&self) -> impl Iterator<Item = (MemberId, &Field)> {
        let members = self.members.iter().enumerate();
        members.filter_map(|(index, member)| Some((MemberId(index), member.as_field()?)))
    }

    /// The parameters that are text, bytes or arrays.
    pub fn lent_params(&self) -> impl Iterator<Item = VarId> {
        self.params
            .iter()
            .copied()
            .filter(|&var| self[var].ty.is_sequence())
    }

    /// Whether it has a parameter that only a struct which holds it can give, apart from a pool.
    pub fn needs_holder(&self) -> bool {
        self.takes_range || self.lent_params().next().is_some()
    }

    /// Whether a reader of owned values reads a pinned field of its own.
    pub fn relies_on_pins(&self) -> bool {
        self.fields()
            .any(|(_, field)| field.reliance != Reliance::None)
    }

    /// The field that a variable stands for.
    pub fn field_of(&self, var: VarId) -> Option<&Field> {
        match self[var].kind {
            VarKind::Field(member) => self[member].as_field(),
            _ => None,
        }
    }
}

/// A variable that is derived through `n / k` or `n >> k`.
#[derive(Clone, Copy, Debug)]
pub struct Rounding {
    /// The variable.
    pub var: VarId,
    /// The extent that divides it.
    pub extent: ExtentId,
    /// The divisor, if it is a constant and the same for every value.
    pub step: Option<i128>,
}

/// Where a struct's byte order comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OrderSource {
    /// No byte of it depends on the order of whatever holds it, and it names none.
    #[default]
    Free,
    /// Its file declares one, or it sets one before any byte needs it.
    Own,
    /// Some of its bytes use [`Order::Inherited`].
    Open,
}

/// `from end`: members that are read first, from the end of the region.
#[derive(Clone, Debug)]
pub struct Trailer {
    /// The first of them. The trailer runs from there to the last member.
    pub first: MemberId,
    /// The least number of bytes that they take. Filled in by the analysis.
    pub min_size: u64,
    /// For a trailer of varying size, the byte string that it starts with: it is at the last place
    /// where that occurs at least `min_size` bytes before the end. Filled in by the analysis.
    pub magic: Option<Vec<u8>>,
}

/// A named value inside a struct.
#[derive(Clone, Debug)]
pub struct Var {
    /// Its name. An unnamed constant is `_`. Names of elements may repeat.
    pub name: Name,
    /// What it stands for.
    pub kind: VarKind,
    /// What an expression sees.
    pub ty: ValueType,
    /// The values that it can have in a valid file, or more; empty unless it is a number, an enum or
    /// a `bool`. For a parameter these are exactly the declared ones. The analysis narrows a field's.
    pub values: ValueSet,
    /// Whether an expression in some struct that holds this one looks at this field. Filled in by the
    /// analysis.
    pub is_inspected: bool,
}

impl Var {
    /// Whether it is a parameter that the writer finds, as opposed to being given.
    pub fn is_derived_param(&self) -> bool {
        matches!(&self.kind, VarKind::Param { derived_from, .. } if !derived_from.is_empty())
    }
}

/// What a [`Var`] stands for.
#[derive(Clone, Debug)]
pub enum VarKind {
    /// A parameter.
    Param {
        /// The integer type that holds it: the declared one, else `u64` or `i64`.
        repr: Int,
        /// The extents that derive it; empty for most. If there are any, one is always reached. The
        /// writer then ignores the value that it is given, and hands back the one that it finds.
        derived_from: Vec<ExtentId>,
    },
    /// A field.
    Field(MemberId),
    /// A `let`.
    Let(MemberId),
    /// A pool that this struct declares. A pool that it is given is a `Param`.
    Pool(MemberId),
    /// `it`, the name after `for`, or a `carry` inside its array.
    Element,
    /// The last value of a `carry` of this field. It is there if the field is.
    Carried(MemberId),
}

/// What is known about a struct's size.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// No value takes fewer bytes.
    pub min_size: u64,
    /// The sizes, if they are the same for all values and parameters. Implies `stride`.
    pub fixed: Option<FixedSize>,
    /// The size, if only parameters decide it: an expression over them alone, with no `let`.
    ///
    /// Such a struct finds each of its members without looking at a byte. Outside a `within`, and
    /// apart from pinned and pooled fields, no condition, count, size, width or argument in it names a
    /// field, and it has no `at`, trailer, pool, varint, sentinel or choice of byte order.
    pub stride: Option<Expr>,
    /// The sizes that its values have.
    pub sizes: Sizes,
    /// The sizes of each member when it is present, in the order of the members.
    pub member_sizes: Vec<Sizes>,
    /// It runs to the end of its region, for some value.
    pub is_open_ended: bool,
    /// It does so for every value.
    pub is_always_open: bool,
    /// What it may look at past its own end.
    pub sight: Sight,
    /// It or a struct in it looks ahead, or asks where it is in the input.
    pub looks_around: bool,
    /// It or a struct in it has an anchor, or an offset that `points`.
    pub has_links: bool,
    /// Some field may hold it from inside a byte.
    pub starts_inside_byte: bool,
    /// From the start of a byte, it may end inside one. Its sizes, and those of such members, are the whole
    /// bytes that a reader moves on by.
    pub ends_inside_byte: bool,
    /// The cost of one value to the budget: about the bytes that it takes in memory, apart from
    /// what its growable arrays, strings and recursive fields hold. At least 1.
    pub weight: u64,
}

/// The two sizes of a fixed-size struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FixedSize {
    /// Up to the end of the last field.
    pub used: u64,
    /// With the padding after the last field.
    pub allocated: u64,
}

/// The sizes from `min` up that are `remainder` plus a multiple of `modulus`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sizes {
    /// None is smaller.
    pub min: u64,
    /// With a modulus of 0, the only size.
    pub remainder: u64,
    /// 1 if nothing is known.
    pub modulus: u64,
}
