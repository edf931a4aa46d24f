//! What can be known of a format with no data: the types of expressions, and sizes.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};

use crate::expr::{COMPARISON, Expr, STREAM_START, TypeId, precedence};
use crate::model::{Field, Int, Kind, Model, Repeat, Size, Ty, ValueInstance};

type Result<T> = std::result::Result<T, String>;

pub(crate) const TOO_COMPLEX: &str = "the format is too complex to import";

const MAX_DEPTH: usize = 160;
const MAX_STEPS: usize = 5_000_000;

pub(crate) struct Typer<'a> {
    model: &'a Model,
    /// For each type, the types that have a field of it, and what they give as `_parent`.
    holders: Vec<Vec<(TypeId, &'a Expr)>>,
    /// For each type, how many fields have it.
    uses: Vec<usize>,
    shares_stream: Vec<bool>,
    /// The bits of each type that has been measured.
    sizes: RefCell<HashMap<TypeId, Result<i128>>>,
    depth: Cell<usize>,
    steps: Cell<usize>,
}

impl<'a> Typer<'a> {
    pub(crate) fn new(model: &'a Model) -> Self {
        let mut holders = vec![Vec::new(); model.types.len()];
        let mut uses = vec![0; model.types.len()];
        let mut shares_stream = vec![true; model.types.len()];
        // Only a type that is used counts as a holder, and those nearest to a file's top come first.
        let mut queue: Vec<TypeId> = model.files.iter().map(|file| file.top).collect();
        let mut seen: HashSet<TypeId> = queue.iter().copied().collect();
        let mut next = 0;
        while let Some(&id) = queue.get(next) {
            next += 1;
            for field in &model[id].fields {
                for user in field.kind.users().collect::<BTreeSet<_>>() {
                    uses[user] += 1;
                    shares_stream[user] &=
                        !field.is_framed() && field.io.is_none() && field.parent == Expr::This;
                    if field.parent != Expr::Bool(false) {
                        holders[user].push((id, &field.parent));
                    }
                    queue.extend(seen.insert(user).then_some(user));
                }
            }
        }
        Self {
            model,
            holders,
            uses,
            shares_stream,
            sizes: RefCell::default(),
            depth: Cell::new(0),
            steps: Cell::new(0),
        }
    }

    /// Starts a step of a recursion that a huge or circular format could make endless. [`leave`](Self::leave) ends it.
    pub(crate) fn enter(&self) -> Result<()> {
        self.spend(1);
        if self.is_exhausted() {
            return Err(TOO_COMPLEX.into());
        }
        if self.depth.get() == MAX_DEPTH {
            return Err("this depends on itself, or is nested too deeply".into());
        }
        self.depth.set(self.depth.get() + 1);
        Ok(())
    }

    pub(crate) fn spend(&self, steps: usize) {
        self.steps.set(self.steps.get() + steps);
    }

    pub(crate) fn leave(&self) {
        self.depth.set(self.depth.get() - 1);
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.steps.get() > MAX_STEPS
    }

    pub(crate) fn bounded<T>(&self, step: impl FnOnce() -> Result<T>) -> Result<T> {
        self.enter()?;
        let result = step();
        self.leave();
        result
    }

    /// Whether a path such as `_root.header` always gives the very value of `site` that it is in.
    pub(crate) fn leads_back(&self, site: TypeId, path: &Expr) -> bool {
        let (mut path, mut ty, mut upwards) = (path, site, Expr::name("_parent"));
        while let Expr::Member(base, name) = path {
            let Ok(Ty::Struct(holder)) = self.of(site, base) else {
                return false;
            };
            let is_only_use = |field: &Field| {
                let has_type = matches!(field.kind, Kind::User(own, _) if own == ty);
                has_type
                    && self.uses[ty] == 1
                    && field.repeat.is_none()
                    && field.parent == Expr::This
            };
            if !self.model[holder].field(name).is_some_and(is_only_use) {
                return false;
            }
            let holds_itself = self.holders[holder]
                .iter()
                .any(|&(user, _)| self.model[user].top == holder);
            if **base == upwards || base.is_name("_root") && !holds_itself {
                return true;
            }
            (path, ty, upwards) = (base, holder, upwards.dot("_parent"));
        }
        false
    }

    /// Whether a type is always read from the stream of its `_parent`.
    pub(crate) fn shares_stream_of_parent(&self, id: TypeId) -> bool {
        self.shares_stream[id]
    }

    pub(crate) fn of(&self, site: TypeId, expr: &Expr) -> Result<Ty> {
        self.bounded(|| self.infer(site, expr))
    }

    fn infer(&self, site: TypeId, expr: &Expr) -> Result<Ty> {
        Ok(match expr {
            Expr::Int(value) => Ty::computed(*value < 0),
            Expr::SizeOf(_) => Ty::UNSIGNED,
            Expr::Bool(_) | Expr::Unary("!", _) => Ty::Bool,
            Expr::Text(text) => Ty::Text(if text.is_ascii() { "ascii" } else { "utf8" }),
            Expr::Bytes(_) => Ty::Bytes,
            Expr::Variant(id, _) | Expr::AsEnum(id, _) => Ty::Enum(*id),
            Expr::This => Ty::Struct(site),
            Expr::Cast(_, id) => Ty::Struct(*id),
            Expr::Outer(_) | Expr::Call(..) => Ty::Any,
            Expr::Unsupported(what) => return Err(format!("a spec cannot compute {what}")),
            Expr::Name(name) => self.of_member(site, name)?,
            Expr::Member(base, name) => match (self.of(site, base)?, &**name) {
                (_, "_sizeof") => Ty::UNSIGNED,
                (Ty::Struct(id), _) => self.of_member(id, name)?,
                (Ty::Stream, "eof") => Ty::Bool,
                (Ty::Stream, "pos" | "size" | STREAM_START)
                | (Ty::Array(_) | Ty::Bytes | Ty::Text(_), "size" | "length")
                | (Ty::Bytes, "first" | "last")
                | (Ty::Bool, "to_i") => Ty::UNSIGNED,
                (Ty::Array(element), "first" | "last") => *element,
                (Ty::Enum(_), "to_i") => Ty::SIGNED,
                (Ty::Any, "_io") => Ty::Stream,
                _ => return Err(format!("a spec cannot compute `.{name}` of this")),
            },
            Expr::Index(base, _) => match self.of(site, base)? {
                Ty::Array(element) => *element,
                Ty::Bytes => Ty::UNSIGNED,
                _ => return Err("only an array has elements".into()),
            },
            Expr::Unary(_, operand) => match self.of(site, operand)? {
                Ty::Int(_) => Ty::SIGNED,
                other => other,
            },
            Expr::Binary(operator, ..) if precedence(operator) <= COMPARISON => Ty::Bool,
            Expr::Binary(operator, a, b) => {
                arithmetic(operator, &self.of(site, a)?, &self.of(site, b)?)?
            }
            Expr::Choice(_, a, b) => either(self.of(site, a)?, &self.of(site, b)?),
        })
    }

    fn of_member(&self, id: TypeId, name: &str) -> Result<Ty> {
        let ty = &self.model[id];
        if let Some(field) = ty.field(name) {
            return Ok(self.of_field(field));
        }
        if let Some(value) = ty.value(name) {
            return self.of_value(id, value);
        }
        match (name, ty.param(name)) {
            (_, Some(index)) => Ok(ty.params[index].1.clone()),
            ("_io", _) => Ok(Ty::Stream),
            ("_index" | "_sizeof", _) => Ok(Ty::UNSIGNED),
            ("_root", _) => Ok(Ty::Struct(ty.top)),
            ("_parent", _) => match self.holders[id].first() {
                Some(&(holder, parent)) => self.of(holder, parent),
                None => Err(format!("`{}` has no `_parent`", ty.name)),
            },
            _ => Err(format!("`{}` has no `{name}`", ty.name)),
        }
    }

    pub(crate) fn of_value(&self, id: TypeId, value: &ValueInstance) -> Result<Ty> {
        let ty = self.of(id, &value.value)?;
        Ok(value.enumeration.map_or(ty, Ty::Enum))
    }

    pub(crate) fn of_field(&self, field: &Field) -> Ty {
        let element = self.of_element(field);
        match field.repeat {
            Some(_) => Ty::Array(element.into()),
            None => element,
        }
    }

    pub(crate) fn of_element(&self, field: &Field) -> Ty {
        if let Some(id) = field.enumeration {
            return Ty::Enum(id);
        }
        match field.kind {
            Kind::Int(int, _) => Ty::Int(int),
            Kind::Bits(1, _) => Ty::Bool,
            Kind::Bits(bits, _) => Ty::Int(Int {
                bits,
                is_signed: false,
            }),
            Kind::Float(..) => Ty::Float,
            Kind::Bytes | Kind::UpToZero(_) | Kind::Padded(_) | Kind::Magic(_) => Ty::Bytes,
            Kind::Text(encoding, _) => Ty::Text(encoding),
            Kind::User(id, _) if self.model[id].is_wrapper => {
                self.of_element(&self.model[id].fields[0])
            }
            Kind::User(id, _) => Ty::Struct(id),
            Kind::Switch(..) => field
                .kind
                .widest_int()
                .filter(|_| !field.is_framed())
                .map_or(Ty::Any, |(int, _)| Ty::Int(int)),
        }
    }

    /// The bytes that a type always takes.
    pub(crate) fn size_of_type(&self, id: TypeId) -> Result<i128> {
        Ok((self.bits_of_type(id)? + 7) / 8)
    }

    pub(crate) fn bits_of_type(&self, id: TypeId) -> Result<i128> {
        if let Some(known) = self.sizes.borrow().get(&id) {
            return known.clone();
        }
        // A type that holds itself has no one size.
        self.sizes.borrow_mut().insert(id, Err(NO_SIZE.into()));
        let bits = self.bounded(|| {
            let mut bits = 0;
            for field in self.model[id].seq() {
                if !matches!(field.kind, Kind::Bits(..)) && bits % 8 != 0 {
                    return Err(NO_SIZE.into());
                }
                bits += self.bits_of_field(field)?;
            }
            Ok(bits)
        });
        self.sizes.borrow_mut().insert(id, bits.clone());
        bits
    }

    /// The bits that one element of a field always takes.
    pub(crate) fn bits_of_element(&self, field: &Field) -> Option<i128> {
        match (&field.size, &field.kind) {
            (Size::Given(Expr::Int(size)), _) => size.checked_mul(8),
            _ if field.is_framed() => None,
            (_, Kind::Magic(bytes)) => Some(bytes.len() as i128 * 8),
            (_, Kind::User(id, _)) => Some(self.size_of_type(*id).ok()? * 8),
            (_, kind) => kind.bits().map(i128::from),
        }
    }

    pub(crate) fn bits_of_field(&self, field: &Field) -> Result<i128> {
        let element = self
            .bits_of_element(field)
            .filter(|_| field.condition.is_none());
        let count = match field.repeat {
            None => Some(1),
            Some(Repeat::Count(Expr::Int(count))) => Some(count),
            Some(_) => None,
        };
        let bits = element
            .zip(count)
            .and_then(|(element, count)| element.checked_mul(count));
        bits.filter(|bits| (0..1 << 64).contains(bits))
            .ok_or(NO_SIZE.into())
    }
}

const NO_SIZE: &str = "`sizeof` needs something of one size";

/// The type of `a operator b`.
pub(crate) fn arithmetic(operator: &str, a: &Ty, b: &Ty) -> Result<Ty> {
    match (a, b) {
        (Ty::Int(a), Ty::Int(b)) => Ok(Ty::computed(match operator {
            "-" => true,
            "%" => b.is_signed,
            "<<" | ">>" => a.is_signed,
            "&" => a.is_signed && b.is_signed,
            _ => a.is_signed || b.is_signed,
        })),
        (Ty::Float, _) | (_, Ty::Float) => Err("a spec cannot compute a float".into()),
        (Ty::Text(_), _) => Err("a spec cannot compute text".into()),
        _ => Err(format!("`{operator}` needs integers")),
    }
}

/// The type of a choice between two values.
pub(crate) fn either(a: Ty, b: &Ty) -> Ty {
    match (&a, b) {
        _ if a == *b => a,
        (Ty::Int(a), Ty::Int(b)) => Ty::computed(a.is_signed || b.is_signed),
        (Ty::Text(_), Ty::Text(_)) => Ty::Text("utf8"),
        _ => Ty::Any,
    }
}
