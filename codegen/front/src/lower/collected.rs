//! `derived` arrays: one size, count or offset for each element of a later array.

use super::body::Lowerer;
use super::build;
use super::failure::Lowered;
use super::linear::Solver;
use crate::ir::{
    Array, BinaryOp, Expr, ExprKind, ExtentId, ExtentUsage, Field, MemberId, Repeat, Source,
    Struct, Type, VarId,
};

impl Lowerer<'_> {
    /// The first array whose elements each show one integer of this field, with the extent and its inverse.
    pub(super) fn collector(&self, field: &Field) -> Lowered<Option<(MemberId, ExtentId, Expr)>> {
        let item = &self.body.ir;
        let count = match field.ty.content() {
            Type::Bytes { count, .. } => *count,
            Type::Array(array)
                if array.carries.is_empty()
                    && array
                        .element
                        .decoded()
                        .as_integer()
                        .is_some_and(|number| number.int().is_some()) =>
            {
                match array.repeat {
                    Repeat::Count(count) => Some(count),
                    Repeat::ToEnd => None,
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        let count = count.map(|count| &item[count].value);
        for (user, array) in self
            .constant_fields()
            .filter_map(|(id, user)| Some((id, user.array()?)))
        {
            let element = Element {
                item,
                array,
                of: field.var,
                count,
            };
            if !element.is_in_step() {
                continue;
            }
            for (extent, is_size) in self.observable(&array.element) {
                let Some(inverse) = element.solve(extent, is_size)? else {
                    continue;
                };
                let mut exprs = item.type_exprs(&array.element).into_iter();
                let other = exprs
                    .find(|expr| !std::ptr::eq(*expr, &item[extent].value) && element.is_in(expr));
                if let Some(other) = other {
                    let remark = "the writer would need it here, before it has measured it";
                    return Err(self.underived(field, other.span, remark).into());
                }
                return Ok(Some((user, extent, inverse)));
            }
        }
        Ok(None)
    }

    /// The extents that a writer can learn from an element, each with whether it is the element's size.
    fn observable(&self, ty: &Type) -> Vec<(ExtentId, bool)> {
        let mut found = match ty {
            Type::Bytes { count, .. } => Vec::from_iter(count.map(|count| (count, true))),
            Type::Array(array) => match array.repeat {
                Repeat::Count(count) => vec![(count, false)],
                _ => Vec::new(),
            },
            Type::Struct { id, args } => {
                let callee = &self.globals.bodies[id.0].ir;
                let pairs = args.iter().zip(&callee.params);
                let derived = pairs.filter(|(_, param)| callee[**param].is_derived_param());
                derived.map(|(&arg, _)| (arg, false)).collect()
            }
            Type::Region(region) => match region.source {
                Source::Size(size) => vec![(size, true)],
                Source::Entry { offset, .. } => vec![(offset, false)],
                _ => Vec::new(),
            },
            Type::Number(_) | Type::Text(_) | Type::Match(_) => Vec::new(),
        };
        let inner = ty.as_region().map(|region| self.observable(&region.inner));
        found.extend(
            inner
                .into_iter()
                .flatten()
                .map(|(extent, _)| (extent, false)),
        );
        found.retain(|&(extent, _)| matches!(self.body.ir[extent].usage, ExtentUsage::Given));
        found
    }
}

/// The integer of the array `of` that goes with the current element of another array.
struct Element<'a> {
    item: &'a Struct,
    array: &'a Array,
    of: VarId,
    /// The count of `of`, if it has one.
    count: Option<&'a Expr>,
}

impl Element<'_> {
    /// Whether the two arrays always have the same length.
    fn is_in_step(&self) -> bool {
        let is_count = |other: &Expr| self.count.is_some_and(|count| build::is_same(count, other));
        match &self.array.repeat {
            Repeat::Count(count) => is_count(&self.item[*count].value),
            Repeat::Parallel {
                source,
                filter: None,
                ..
            } => match &source.kind {
                ExprKind::Var(var) if *var == self.of => true,
                ExprKind::Var(var) => {
                    match self.item.field_of(*var).map(|field| field.ty.content()) {
                        Some(Type::Bytes {
                            count: Some(count), ..
                        }) => is_count(&self.item[*count].value),
                        Some(Type::Array(other)) => {
                            matches!(other.repeat, Repeat::Count(count) if is_count(&self.item[count].value))
                        }
                        _ => false,
                    }
                }
                ExprKind::Range(start, end) => start.as_const() == Some(0) && is_count(end),
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether a variable counts the elements from 0.
    fn is_index(&self, var: VarId) -> bool {
        let is_next = |next: &Expr| matches!(&next.kind, ExprKind::Binary(BinaryOp::Add, a, b) if a.as_var() == Some(var) && b.as_const() == Some(1));
        let mut carries = self.array.carries.iter();
        carries.any(|carry| {
            carry.var == var && carry.first.as_const() == Some(0) && is_next(&carry.next)
        }) || matches!(&self.array.repeat, Repeat::Parallel { element, source, .. } if *element == var && matches!(source.kind, ExprKind::Range(..)))
    }

    /// Whether an expression is nothing but the integer.
    fn is(&self, kind: &ExprKind) -> bool {
        match (kind, &self.array.repeat) {
            (
                ExprKind::Var(var),
                Repeat::Parallel {
                    element, source, ..
                },
            ) => var == element && source.as_var() == Some(self.of),
            (ExprKind::Index(array, index), _) => {
                array.as_var() == Some(self.of)
                    && index.as_var().is_some_and(|index| self.is_index(index))
            }
            _ => false,
        }
    }

    /// Whether an expression names the integer, or any other of its array.
    fn is_in(&self, expr: &Expr) -> bool {
        expr.has(&|kind| self.is(kind)) || Solver::new(self.item).depends_on(expr, self.of)
    }

    /// The integer for which an extent has the value that was observed.
    fn solve(&self, extent: ExtentId, is_size: bool) -> Lowered<Option<Expr>> {
        let value = &self.item[extent].value;
        let observed = build::length(ExprKind::Observed(extent), value.span);
        let unknown = build::rewrite(value, None, &mut |part| match part.kind {
            _ if self.is(&part.kind) => Ok(Some(Expr {
                kind: ExprKind::Var(self.of),
                ..part.clone()
            })),
            ExprKind::Here if is_size => {
                build::binary(BinaryOp::Sub, part.clone(), observed.clone(), part.span).map(Some)
            }
            _ => Ok(None),
        })?;
        let is_solvable = value.has(&|kind| self.is(kind))
            && !self.item.looks_ahead(value)
            && (is_size || !value.uses_cursor())
            && !value
                .has(&|kind| matches!(kind, ExprKind::Binary(BinaryOp::Div | BinaryOp::Shr, ..)));
        Ok(Solver::new(self.item)
            .solve(&unknown, self.of, observed)
            .filter(|_| is_solvable))
    }
}
