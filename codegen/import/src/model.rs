//! A format as Kaitai describes it, with its names resolved.

use std::collections::BTreeMap;
use std::ops::Index;

use crate::expr::{EnumId, Expr, TypeId};
use crate::problem::Place;

/// The field of a wrapper that holds the value.
pub(crate) const WRAPPED: &str = "value";

/// The type of the file that is imported.
pub(crate) const MAIN: TypeId = 0;

#[derive(Default)]
pub(crate) struct Model {
    pub(crate) types: Vec<Type>,
    pub(crate) enums: Vec<Enum>,
    pub(crate) files: Vec<File>,
}

pub(crate) struct File {
    pub(crate) top: TypeId,
    pub(crate) title: Option<String>,
    pub(crate) license: Option<String>,
    /// The comments at its top, where a copyright notice would be.
    pub(crate) notice: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Type {
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) doc: String,
    /// The type that it is declared in.
    pub(crate) outer: Option<TypeId>,
    /// The type of its whole file.
    pub(crate) top: TypeId,
    pub(crate) types: BTreeMap<String, TypeId>,
    pub(crate) enums: BTreeMap<String, EnumId>,
    pub(crate) endian: Endian,
    pub(crate) params: Vec<(String, Ty)>,
    /// Its `seq`, and then its instances that have a `pos`.
    pub(crate) fields: Vec<Field>,
    pub(crate) values: Vec<ValueInstance>,
    /// Whether it was made up to hold one field, and expressions mean that field by it.
    pub(crate) is_wrapper: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Little,
    Big,
}

impl Order {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Little => "little",
            Self::Big => "big",
        }
    }

    pub(crate) fn of_bits(self) -> &'static str {
        match self {
            Self::Little => "lsb",
            Self::Big => "msb",
        }
    }
}

#[derive(Clone, PartialEq)]
pub(crate) enum Endian {
    Unknown,
    Fixed(Order),
    /// Tests, with the order that the first to hold gives.
    Chosen(Vec<(Expr, Order)>),
    /// Whatever a type around it chose.
    Inherited,
}

pub(crate) struct Enum {
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) owner: TypeId,
    pub(crate) variants: Vec<Variant>,
}

pub(crate) struct Variant {
    pub(crate) name: String,
    pub(crate) value: i128,
    pub(crate) is_hex: bool,
    pub(crate) doc: String,
}

#[derive(Clone)]
pub(crate) struct ValueInstance {
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) doc: String,
    pub(crate) value: Expr,
    pub(crate) enumeration: Option<EnumId>,
    pub(crate) condition: Option<Expr>,
}

#[derive(Clone)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) doc: String,
    pub(crate) kind: Kind,
    pub(crate) enumeration: Option<EnumId>,
    /// Whether the cases of its switch are written in hex.
    pub(crate) has_hex_cases: bool,
    pub(crate) size: Size,
    pub(crate) terminator: Option<Terminator>,
    pub(crate) pad: Option<u8>,
    pub(crate) process: Option<Process>,
    pub(crate) repeat: Option<Repeat>,
    pub(crate) condition: Option<Expr>,
    /// A test of `_`.
    pub(crate) valid: Option<Expr>,
    pub(crate) pos: Option<Expr>,
    pub(crate) io: Option<Expr>,
    /// What `_parent` is for the field's type.
    pub(crate) parent: Expr,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Kind {
    Int(Int, Option<Order>),
    Bits(u32, Option<Order>),
    Float(u32, Option<Order>),
    Bytes,
    /// Bytes that may end with this filler, and that tell how many come before that.
    Padded(u8),
    /// As a case of a switch that has no size, it ends with a zero.
    Text(&'static str, Option<Order>),
    /// `strz` as a case of a switch that has a size. It is replaced by a wrapper.
    UpToZero(Box<Kind>),
    Magic(Vec<u8>),
    User(TypeId, Vec<Expr>),
    /// A case with no value is the default.
    Switch(Expr, Vec<(Option<Expr>, Kind)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Int {
    pub(crate) bits: u32,
    pub(crate) is_signed: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Size {
    Natural,
    Given(Expr),
    ToEnd,
}

#[derive(Clone, Copy)]
pub(crate) struct Terminator {
    pub(crate) byte: u8,
    pub(crate) is_consumed: bool,
    pub(crate) is_included: bool,
    pub(crate) is_required: bool,
}

impl Terminator {
    /// That of `strz`.
    pub(crate) const ZERO: Self = Self {
        byte: 0,
        is_consumed: true,
        is_included: false,
        is_required: true,
    };
}

#[derive(Clone)]
pub(crate) enum Process {
    Zlib,
    Xor(Expr),
}

#[derive(Clone)]
pub(crate) enum Repeat {
    Count(Expr),
    Until(Expr),
    ToEnd,
}

/// The type of an expression.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ty {
    Int(Int),
    Bool,
    Enum(EnumId),
    Float,
    /// With its encoding.
    Text(&'static str),
    Bytes,
    Struct(TypeId),
    Array(Box<Ty>),
    Stream,
    /// One of several types.
    Any,
}

impl Ty {
    pub(crate) const SIGNED: Self = Self::computed(true);
    pub(crate) const UNSIGNED: Self = Self::computed(false);

    pub(crate) const fn computed(is_signed: bool) -> Self {
        Self::Int(Int {
            bits: 64,
            is_signed,
        })
    }

    /// Whether a `let` or a parameter can have it.
    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Bool | Self::Enum(_))
    }

    pub(crate) fn may_be_negative(&self) -> bool {
        matches!(self, Self::Int(int) if int.is_signed)
    }
}

impl Int {
    pub(crate) fn name(self) -> String {
        format!("{}{}", if self.is_signed { 'i' } else { 'u' }, self.bits)
    }

    pub(crate) fn range(self) -> std::ops::Range<i128> {
        let least = if self.is_signed {
            -1 << (self.bits - 1)
        } else {
            0
        };
        least..least + (1 << self.bits)
    }
}

impl Kind {
    /// The width of a number.
    pub(crate) fn bits(&self) -> Option<u32> {
        match *self {
            Self::Int(Int { bits, .. }, _) | Self::Bits(bits, _) | Self::Float(bits, _) => {
                Some(bits)
            }
            _ => None,
        }
    }

    /// The kinds of a switch's cases, or else this one.
    pub(crate) fn cases(&self) -> Vec<&Self> {
        match self {
            Self::Switch(_, cases) => cases.iter().map(|(_, kind)| kind).collect(),
            _ => vec![self],
        }
    }

    /// For a switch that only picks the width of an integer, the widest, and the byte order of all.
    pub(crate) fn widest_int(&self) -> Option<(Int, Option<Order>)> {
        let cases = self.cases();
        let &&Self::Int(mut widest, mut shared) = cases.first()? else {
            return None;
        };
        for case in cases {
            match *case {
                Self::Int(int, order) if int.is_signed == widest.is_signed => {
                    if int.bits > 8 && widest.bits > 8 && order != shared {
                        return None;
                    }
                    if int.bits > widest.bits {
                        (widest, shared) = (int, order);
                    }
                }
                _ => return None,
            }
        }
        Some((widest, shared))
    }

    pub(crate) fn users(&self) -> impl Iterator<Item = TypeId> {
        self.cases().into_iter().filter_map(|case| match case {
            Self::User(ty, _) => Some(*ty),
            _ => None,
        })
    }
}

/// The number type that a name such as `u4le` or `b12` stands for.
pub(crate) fn primitive(name: &str) -> Option<Kind> {
    let (name, order) = match (name.strip_suffix("le"), name.strip_suffix("be")) {
        (Some(name), _) => (name, Some(Order::Little)),
        (_, Some(name)) => (name, Some(Order::Big)),
        _ => (name, None),
    };
    let (letter, digits) = name.split_at_checked(1)?;
    Some(match (letter, digits.parse().ok()?) {
        ("u" | "s", bytes @ (1 | 2 | 4 | 8)) => {
            let (bits, is_signed) = (bytes * 8, letter == "s");
            Kind::Int(Int { bits, is_signed }, order)
        }
        ("f", bytes @ (4 | 8)) => Kind::Float(bytes * 8, order),
        ("b", bits @ 1..=64) => Kind::Bits(bits, order),
        _ => return None,
    })
}

impl Field {
    /// A field of this kind with no other keys.
    pub(crate) fn plain(name: &str, place: &Place, kind: Kind) -> Self {
        Self {
            name: name.to_owned(),
            place: place.clone(),
            doc: String::new(),
            kind,
            enumeration: None,
            has_hex_cases: false,
            size: Size::Natural,
            terminator: None,
            pad: None,
            process: None,
            repeat: None,
            condition: None,
            valid: None,
            pos: None,
            io: None,
            parent: Expr::This,
        }
    }

    /// Whether its bytes are a stream of their own.
    pub(crate) fn is_framed(&self) -> bool {
        self.size != Size::Natural || self.terminator.is_some()
    }

    /// Whether it runs to the end of the stream that it is in.
    pub(crate) fn takes_rest(&self) -> bool {
        self.size == Size::ToEnd || matches!(self.repeat, Some(Repeat::ToEnd))
    }

    pub(crate) fn expressions(&mut self) -> Vec<&mut Expr> {
        fn of_kind(kind: &mut Kind) -> Vec<&mut Expr> {
            match kind {
                Kind::User(_, arguments) => arguments.iter_mut().collect(),
                Kind::Switch(tag, cases) => {
                    let inner = cases.iter_mut().flat_map(|(_, kind)| of_kind(kind));
                    inner.chain([tag]).collect()
                }
                _ => Vec::new(),
            }
        }
        let mut all = of_kind(&mut self.kind);
        if let Size::Given(size) = &mut self.size {
            all.push(size);
        }
        if let Some(Process::Xor(key)) = &mut self.process {
            all.push(key);
        }
        if let Some(Repeat::Count(expr) | Repeat::Until(expr)) = &mut self.repeat {
            all.push(expr);
        }
        let optional = [
            &mut self.condition,
            &mut self.valid,
            &mut self.pos,
            &mut self.io,
        ];
        all.extend(optional.into_iter().flatten());
        all.push(&mut self.parent);
        all
    }
}

impl Type {
    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub(crate) fn value(&self, name: &str) -> Option<&ValueInstance> {
        self.values.iter().find(|value| value.name == name)
    }

    pub(crate) fn param(&self, name: &str) -> Option<usize> {
        self.params.iter().position(|(own, _)| own == name)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.field(name).is_some() || self.value(name).is_some() || self.param(name).is_some()
    }

    /// Whether any part of its expressions passes a test.
    pub(crate) fn mentions(&self, test: &dyn Fn(&Expr) -> bool) -> bool {
        let has = |expr: &Expr| expr.any(&mut |part| test(part));
        let in_field = |field: &Field| field.clone().expressions().iter().any(|expr| has(expr));
        let in_value =
            |value: &ValueInstance| value.condition.iter().chain([&value.value]).any(has);
        let in_order = matches!(&self.endian, Endian::Chosen(cases) if cases.iter().any(|(test, _)| has(test)));
        in_order || self.fields.iter().any(in_field) || self.values.iter().any(in_value)
    }

    pub(crate) fn seq(&self) -> impl DoubleEndedIterator<Item = &Field> {
        self.fields.iter().filter(|field| field.pos.is_none())
    }
}

impl Index<TypeId> for Model {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id]
    }
}

impl Model {
    pub(crate) fn takes_no_bytes(&self, field: &Field) -> bool {
        let is_empty =
            |kind: &&Kind| matches!(**kind, Kind::User(ty, _) if self[ty].seq().next().is_none());
        let is_counted = matches!(field.repeat, None | Some(Repeat::Count(_)));
        is_counted
            && (field.size == Size::Given(Expr::Int(0))
                || !field.is_framed() && field.kind.cases().iter().all(is_empty))
    }

    /// The order of each field of bits.
    pub(crate) fn bit_orders(&self) -> impl Iterator<Item = Order> {
        let fields = self.types.iter().flat_map(|ty| &ty.fields);
        fields
            .flat_map(|field| field.kind.cases())
            .filter_map(|kind| match kind {
                Kind::Bits(_, order) => *order,
                _ => None,
            })
    }

    /// A type and those that it is declared in, innermost first.
    pub(crate) fn scopes(&self, id: TypeId) -> impl Iterator<Item = TypeId> {
        std::iter::successors(Some(id), |&id| self[id].outer)
    }

    pub(crate) fn find_type(&self, scope: TypeId, path: &[&str]) -> Option<TypeId> {
        let (&first, rest) = path.split_first()?;
        let named = |id: TypeId| (self[id].name == first).then_some(id);
        let near =
            (self.scopes(scope)).filter_map(|id| self[id].types.get(first).copied().or(named(id)));
        let mut starts = near.chain(self.files.iter().filter_map(|file| named(file.top)));
        let inner = |id: TypeId, name: &&str| self[id].types.get(*name).copied();
        starts.find_map(|start| rest.iter().try_fold(start, inner))
    }

    pub(crate) fn find_enum(&self, scope: TypeId, path: &[&str]) -> Option<EnumId> {
        let (&name, owner) = path.split_last()?;
        let declared = |id: TypeId| self[id].enums.get(name).copied();
        match owner {
            [] => self.scopes(scope).find_map(declared),
            _ => declared(self.find_type(scope, owner)?),
        }
    }

    pub(crate) fn find_variant(&self, scope: TypeId, path: &[&str]) -> Option<Expr> {
        let (&name, owner) = path.split_last()?;
        let id = self.find_enum(scope, owner)?;
        let variant = self.enums[id]
            .variants
            .iter()
            .find(|own| own.name == name)?;
        Some(Expr::Variant(id, variant.value))
    }
}
