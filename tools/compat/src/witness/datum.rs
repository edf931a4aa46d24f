//! What expressions see of a value that is being made up.

use std::rc::Rc;

use bytespec_front::ir::{Expr, ExprKind, MAX_RANGE, Spec, ValueType};

#[derive(Clone, Debug, Default)]
pub(super) enum Datum {
    /// Only the writer will know it, or no expression can name it.
    #[default]
    Unknown,
    Number(i128),
    /// An array, or the bytes of text or of compressed data.
    List(Rc<[Datum]>),
    /// By variable.
    Record(Rc<[Datum]>),
}

impl Datum {
    pub(super) fn bytes(bytes: &[u8]) -> Self {
        Self::List(
            bytes
                .iter()
                .map(|&byte| Self::Number(byte.into()))
                .collect(),
        )
    }

    pub(super) fn number(&self) -> Option<i128> {
        match self {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub(super) fn list(self) -> Option<Rc<[Self]>> {
        match self {
            Self::List(elements) => Some(elements),
            _ => None,
        }
    }
}

/// The variables of one struct.
#[derive(Clone, Copy)]
pub(super) struct Scope<'s> {
    pub(super) spec: &'s Spec,
    pub(super) vars: &'s [Datum],
}

impl Scope<'_> {
    /// `None` if the expression fails, or needs what is not known.
    pub(super) fn number(self, expr: &Expr) -> Option<i128> {
        expr.evaluate(&mut |part| self.look_up(part)?.number())
    }

    pub(super) fn datum(self, expr: &Expr) -> Option<Datum> {
        self.look_up(expr)
            .or_else(|| self.number(expr).map(Datum::Number))
    }

    /// The value of a variable, or of something that looks into one.
    fn look_up(self, expr: &Expr) -> Option<Datum> {
        let list = |expr| self.look_up(expr)?.list();
        let numbers = |expr| {
            list(expr)?
                .iter()
                .map(Datum::number)
                .collect::<Option<Vec<i128>>>()
        };
        Some(Datum::Number(match &expr.kind {
            ExprKind::Var(var) => return Some(self.vars[var.0].clone()),
            ExprKind::Field(holder, var) => match self.datum(holder)? {
                Datum::Record(vars) => return vars.get(var.0).cloned(),
                _ => return None,
            },
            ExprKind::BitRun(bits, run) => match bits.ty {
                ValueType::Bits(id) => self.spec[id].runs[*run].value_in(self.number(bits)?),
                _ => return None,
            },
            ExprKind::Index(array, index) => {
                return list(array)?
                    .get(usize::try_from(self.number(index)?).ok()?)
                    .cloned();
            }
            ExprKind::Len(array) => list(array)?.len() as i128,
            ExprKind::Sum(array) => numbers(array)?.into_iter().try_fold(0, i128::checked_add)?,
            ExprKind::Any(array) => numbers(array)?.iter().any(|&number| number != 0).into(),
            ExprKind::Mask(array, set) => {
                numbers(array)?.into_iter().rev().fold(0, |mask, number| {
                    mask << 1 | i128::from(set.contains(number))
                })
            }
            ExprKind::Range(from, to) => {
                let numbers = (self.number(from)?..self.number(to)?).take(MAX_RANGE as usize);
                return Some(Datum::List(numbers.map(Datum::Number).collect()));
            }
            ExprKind::Cast(bytes) if bytes.ty == ValueType::Bytes => numbers(bytes)?
                .into_iter()
                .fold(0, |number, byte| number << 8 | byte),
            _ => return None,
        }))
    }
}
