//! Turning a parameter that is a struct into plain ones.
//!
//! In `struct Block(r: Record) { values: [u64; sum(r.sites)] }`, the IR has the parameter `sum_r_sites`,
//! which each user of `Block` computes from its argument.

use super::body::Lowerer;
use super::build;
use super::facts::Facts;
use super::facts::ParamType;
use super::failure::{Lowered, mistake};
use super::partial::Flattened;
use super::shape::Binding;
use crate::ast::Name;
use crate::codes;
use crate::ir::{BinaryOp, Expr, ExprKind, Interval, StructId, ValueType, VarId, VarKind};
use crate::source::Span;

/// How many plain parameters a struct's struct parameters may turn into.
const MAX_FLATTENED: usize = 64;

/// A struct parameter. It has no variable, so it gets an id from the far end until it is flattened away.
pub(super) fn record(param: usize, id: StructId, span: Span) -> Expr {
    Expr {
        kind: ExprKind::Var(VarId(!param)),
        ty: ValueType::Struct(id),
        bounds: Interval::ALL,
        span,
    }
}

impl Lowerer<'_> {
    /// Replaces each largest part that names nothing but one struct parameter.
    pub(super) fn flatten(&mut self, expr: Expr) -> Lowered<Expr> {
        if !self
            .shape
            .params
            .iter()
            .any(|param| matches!(param, Binding::Record(..)))
        {
            return Ok(expr);
        }
        build::rewrite(&expr, None, &mut |part| {
            let mut is_placed = false;
            part.walk(&mut |inner| {
                is_placed |= matches!(
                    inner.kind,
                    ExprKind::Position(_)
                        | ExprKind::UsedSize
                        | ExprKind::AllocatedSize
                        | ExprKind::Origin
                        | ExprKind::Item(_)
                ) || inner.uses_cursor()
            });
            match part.vars()[..] {
                _ if matches!(part.kind, ExprKind::Range(..)) => Ok(None),
                [only] if !only.0 < self.shape.params.len() && !is_placed => {
                    self.plain_parameter(!only.0, part).map(Some)
                }
                _ => Ok(None),
            }
        })
    }

    fn plain_parameter(&mut self, param: usize, part: &Expr) -> Lowered<Expr> {
        let mut accepts = ParamType::of_values(&part.bounds.into());
        match part.ty {
            ValueType::Int
            | ValueType::Bool
            | ValueType::Text
            | ValueType::Bytes
            | ValueType::Array(_) => {}
            ValueType::Enum(id) => accepts.repr = self.globals.spec[id].repr,
            ValueType::Bits(id) if self.globals.spec[id].repr.bytes <= 8 => {
                accepts.repr = self.globals.spec[id].repr
            }
            _ => {
                let remark = format!("this is {}", self.globals.describe(&part.ty));
                return Err(mistake(
                    codes::STRUCT_PARAMETER,
                    "a struct parameter gives only numbers, enums, `bool`s, text and arrays",
                    part.span,
                    remark,
                )
                .hint("name a field of it that expressions can use, as in `r.count` or `r.sizes`")
                .into());
            }
        }
        let facts = if part.ty.is_sequence() {
            self.facts_of(part)
        } else {
            Facts::within(accepts.bounds())
        };
        let bounds = facts.bounds;
        let key = format!(
            "{:?}",
            build::rewrite(part, Some(Span::default()), &mut |_| Ok(None))?
        );
        let var = match self.body.flattened.iter().find(|flat| flat.key == key) {
            Some(flat) => flat.var,
            None if self.body.flattened.len() == MAX_FLATTENED => {
                let limit =
                    format!("a struct may take {MAX_FLATTENED} values from its struct parameters");
                return Err(mistake(
                    codes::TOO_LARGE,
                    "too many uses of struct parameters",
                    part.span,
                    limit,
                )
                .into());
            }
            None => {
                let name = Name {
                    text: self.parameter_name(part),
                    span: part.span,
                    docs: String::new(),
                };
                let kind = VarKind::Param {
                    repr: accepts.repr,
                    derived_from: Vec::new(),
                };
                let (element, var) = (
                    self.lent_element(part)?,
                    self.add_var(name, kind, part.ty.clone(), facts),
                );
                self.body
                    .ir
                    .lent_elements
                    .extend(element.map(|ty| (var, ty)));
                self.body.flattened.push(Flattened {
                    param,
                    var,
                    value: part.clone(),
                    key,
                });
                var
            }
        };
        Ok(Expr {
            kind: ExprKind::Var(var),
            ty: part.ty.clone(),
            bounds,
            span: part.span,
        })
    }

    fn parameter_name(&self, part: &Expr) -> String {
        let mut words = Vec::new();
        self.spell(part, &mut words);
        words.truncate(8);
        let stem = words.join("_");
        let mut name = stem.clone();
        for number in 2.. {
            if self.body.ir.vars.iter().all(|var| var.name.text != name) {
                break;
            }
            name = format!("{stem}_{number}");
        }
        name
    }

    /// Adds the names and functions in `expr`, in the order in which the spec has them.
    fn spell(&self, expr: &Expr, words: &mut Vec<String>) {
        let function = match expr.kind {
            ExprKind::Len(_) => Some("len"),
            ExprKind::Sum(_) => Some("sum"),
            ExprKind::Any(_) => Some("any"),
            ExprKind::Mask(..) => Some("mask"),
            ExprKind::Binary(BinaryOp::Min, ..) => Some("min"),
            ExprKind::Binary(BinaryOp::Max, ..) => Some("max"),
            _ => None,
        };
        words.extend(function.map(str::to_owned));
        for operand in expr.operands() {
            self.spell(operand, words);
        }
        let owner = expr.operands().first().map(|owner| &owner.ty);
        words.extend(match (&expr.kind, owner) {
            (ExprKind::Var(var), _) => {
                let mut names = self.shape.scopes[0].names.iter();
                let found = names.find(
                    |(_, entry)| matches!(entry.0, Binding::Record(param, _) if param == !var.0),
                );
                found.map(|(name, _)| (*name).to_owned())
            }
            (ExprKind::Field(_, var), Some(ValueType::Struct(id))) => {
                Some(self.globals.shapes[id.0].vars[var.0].name.text.clone())
            }
            (ExprKind::BitRun(_, run), Some(ValueType::Bits(id))) => {
                Some(self.globals.spec[*id].runs[*run].name.text.clone())
            }
            (ExprKind::Index(_, index), _) => index.as_const().map(|index| index.to_string()),
            _ => None,
        });
    }
}
