//! Values as a spec computes them, and Kaitai's operators on those.

use crate::expr::{COMPARISON, Expr, precedence};
use crate::model::Ty;
use crate::typing::{arithmetic, either};

type Result<T> = std::result::Result<T, String>;

/// An expression of the spec.
#[derive(Clone)]
pub(crate) struct Term {
    pub(crate) code: Expr,
    pub(crate) ty: Ty,
    /// What must hold for it to be there.
    pub(crate) guards: Vec<Expr>,
    /// How many bytes it has, if that is constant.
    pub(crate) length: Option<i128>,
}

impl Term {
    pub(crate) fn new(code: Expr, ty: Ty) -> Self {
        Self {
            code,
            ty,
            guards: Vec::new(),
            length: None,
        }
    }

    pub(crate) fn int(value: i128) -> Self {
        Self::new(Expr::Int(value), Ty::computed(value < 0))
    }

    pub(crate) fn size(code: Expr) -> Self {
        Self::new(code, Ty::UNSIGNED)
    }

    /// Something that is computed from it, and so has its guards.
    pub(crate) fn map(self, ty: Ty, change: impl FnOnce(Expr) -> Expr) -> Self {
        Self {
            guards: self.guards,
            ..Self::new(change(self.code), ty)
        }
    }

    /// A number, an enum or a `bool` that counts as zero where it is absent. Anything else keeps its guards.
    pub(crate) fn or_zero(mut self) -> Self {
        if self.ty.is_scalar()
            && let Some(test) = self.guards.drain(..).reduce(and)
        {
            self.code = match self.ty {
                Ty::Bool => and(test, self.code),
                _ => choose(test, self.code, zero(&self.ty)),
            };
        }
        self
    }

    pub(crate) fn unary(self, operator: &'static str) -> Result<Self> {
        Ok(match (operator, &self.ty, &self.code) {
            ("!", Ty::Bool, _) => self.map(Ty::Bool, not),
            ("-", _, &Expr::Int(value)) => Self::int(value.saturating_neg()),
            ("~", _, &Expr::Int(value)) => Self::int(!value),
            ("-" | "~", Ty::Int(_), _) => {
                self.map(Ty::SIGNED, |code| Expr::Unary(operator, code.into()))
            }
            (_, Ty::Float, _) => return Err(NO_FLOATS.into()),
            _ => return Err(format!("`{operator}` does not fit its operand")),
        })
    }

    pub(crate) fn binary(self, operator: &'static str, other: Self) -> Result<Self> {
        let (a, b) = (self.code.clone(), other.code.clone());
        match (operator, &self.ty, &other.ty) {
            ("&&", Ty::Bool, Ty::Bool) => return Ok(Self::new(and(a, b), Ty::Bool)),
            ("||", Ty::Bool, Ty::Bool) => return Ok(Self::new(or(a, b), Ty::Bool)),
            _ if precedence(operator) == COMPARISON => return self.compare(operator, other),
            _ => {}
        }
        let ty = arithmetic(operator, &self.ty, &other.ty)?;
        if let Some(value) = fold(operator, &a, &b) {
            return Ok(Self::int(value));
        }
        // Kaitai rounds a quotient down, and a spec rounds it towards zero.
        let may_differ = self.ty.may_be_negative() || other.ty.may_be_negative();
        let modulo = || {
            a.clone()
                .binary("%", b.clone())
                .binary("+", b.clone())
                .binary("%", b.clone())
        };
        let code = match (operator, &b) {
            ("+" | "-", Expr::Int(0)) | ("*", Expr::Int(1)) => return Ok(self),
            ("+", _) if a == Expr::Int(0) => return Ok(other),
            ("/", &Expr::Int(by @ 1..)) if may_differ && by.count_ones() == 1 => {
                a.binary(">>", Expr::Int(by.ilog2().into()))
            }
            ("%", &Expr::Int(by @ 1..)) if may_differ && by.count_ones() == 1 => {
                a.binary("&", Expr::Int(by - 1))
            }
            ("/", _) if may_differ => a.clone().binary("-", modulo()).binary("/", b),
            ("%", _) if may_differ => modulo(),
            _ => a.binary(operator, b),
        };
        Ok(Self::new(code, ty))
    }

    fn compare(mut self, operator: &'static str, other: Self) -> Result<Self> {
        let is_equality = matches!(operator, "==" | "!=");
        if is_equality && self.code.is_constant() && !other.code.is_constant() {
            return other.compare(operator, self);
        }
        let other = if self.ty == Ty::Bytes {
            other.convert(&Ty::Bytes)?
        } else {
            other
        };
        match (&self.ty, &other.ty) {
            (Ty::Int(_), Ty::Int(_)) => {}
            (Ty::Float, _) | (_, Ty::Float) => return Err(NO_FLOATS.into()),
            _ if !is_equality => return Err("a spec can put only integers in order".into()),
            (a, b) if a == b && a.is_scalar() => {}
            (Ty::Text(_), Ty::Text(_)) | (Ty::Bytes, Ty::Bytes) => {}
            _ => return Err("these two cannot be compared".into()),
        }
        let is_equal = operator == "==";
        let code = match (self.code, other.code) {
            (a, b) if is_equality && a.is_constant() => Expr::Bool((a == b) == is_equal),
            (a, Expr::Bool(b)) if b == is_equal => a,
            (a, Expr::Bool(_)) => not(a),
            (Expr::Outer(a), b) if b.is_constant() && !self.ty.is_scalar() => {
                Expr::Outer(a.binary(operator, b).into())
            }
            (a, b) => a.binary(operator, b),
        };
        self.guards.extend(other.guards);
        Ok(Self {
            guards: self.guards,
            ..Self::new(code, Ty::Bool)
        }
        .or_zero())
    }

    /// `.to_i`
    pub(crate) fn into_number(self) -> Result<Self> {
        Ok(match (&self.code, &self.ty) {
            (&Expr::Variant(_, value), _) => Self::int(value),
            (&Expr::Bool(value), _) => Self::int(value.into()),
            (_, Ty::Int(_)) => self,
            (_, Ty::Bool) => self.map(Ty::UNSIGNED, |code| code.call("int")),
            (_, Ty::Enum(_)) => self.map(Ty::SIGNED, |code| code.call("int")),
            (_, Ty::Float) => return Err(NO_FLOATS.into()),
            _ => return Err("a spec cannot compute a number from text".into()),
        })
    }

    /// The same value as one of type `ty`, which for an integer may be an enum.
    pub(crate) fn convert(self, ty: &Ty) -> Result<Self> {
        if let (Expr::Text(text), Ty::Bytes) = (&self.code, ty) {
            return Ok(Self::new(Expr::Bytes(text.clone().into()), Ty::Bytes));
        }
        Ok(match (&self.ty, ty) {
            (Ty::Int(_), &Ty::Enum(id)) => self.map(ty.clone(), |code| match code {
                Expr::Int(value) => Expr::Variant(id, value),
                _ => Expr::AsEnum(id, code.into()),
            }),
            (Ty::Bool, Ty::Enum(_)) => self.into_number()?.convert(ty)?,
            (Ty::Int(_), Ty::Int(_)) | (Ty::Text(_), Ty::Text(_)) => self,
            (own, _) if own == ty => self,
            (Ty::Float, _) => return Err(NO_FLOATS.into()),
            _ => return Err("this value has the wrong type".into()),
        })
    }

    /// A choice between two numbers, enums or `bool`s.
    pub(crate) fn choose(test: Expr, a: Self, b: Self) -> Result<Self> {
        let ty = either(a.ty, &b.ty);
        if !ty.is_scalar() {
            return Err(
                "a spec can choose only between numbers, enums or `bool`s of one type".into(),
            );
        }
        Ok(Self::new(choose(test, a.code, b.code), ty))
    }
}

const NO_FLOATS: &str = "a spec cannot compute a float";

fn fold(operator: &str, a: &Expr, b: &Expr) -> Option<i128> {
    let (&Expr::Int(a), &Expr::Int(b)) = (a, b) else {
        return None;
    };
    match operator {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "/" if b > 0 => Some(a.div_euclid(b)),
        "%" if b > 0 => Some(a.rem_euclid(b)),
        _ => None,
    }
}

/// What stands for a value that is absent.
pub(crate) fn zero(ty: &Ty) -> Expr {
    match *ty {
        Ty::Bool => Expr::Bool(false),
        Ty::Enum(id) => Expr::Variant(id, 0),
        _ => Expr::Int(0),
    }
}

fn choose(test: Expr, a: Expr, b: Expr) -> Expr {
    match test {
        Expr::Bool(true) => a,
        Expr::Bool(false) => b,
        _ => test.choose(a, b),
    }
}

pub(crate) fn and(a: Expr, b: Expr) -> Expr {
    match (a, b) {
        (Expr::Bool(true), only) | (only, Expr::Bool(true)) => only,
        (a, b) => a.binary("&&", b),
    }
}

pub(crate) fn or(a: Expr, b: Expr) -> Expr {
    match (a, b) {
        (Expr::Bool(false), only) | (only, Expr::Bool(false)) => only,
        (Expr::Bool(true), _) | (_, Expr::Bool(true)) => Expr::Bool(true),
        (a, b) => a.binary("||", b),
    }
}

pub(crate) fn not(code: Expr) -> Expr {
    match code {
        Expr::Bool(value) => Expr::Bool(!value),
        Expr::Unary("!", inner) => *inner,
        Expr::Binary("==", a, b) => Expr::Binary("!=", a, b),
        Expr::Binary("!=", a, b) => Expr::Binary("==", a, b),
        _ => Expr::Unary("!", code.into()),
    }
}
