//! `derived`: tags, widths and arrays that the rest of the value implies.

use super::body::Lowerer;
use super::build;
use super::failure::{Failure, Lowered, mistake};
use super::linear::Solver;
use crate::codes;
use crate::ir::{
    BinaryOp, Check, Expr, ExprKind, ExtentUsage, Field, Int, Interval, Match, MemberId,
    MemberKind, Placement, Role, Struct, Type, ValueSet, ValueType, VarId, VarKind,
};
use crate::source::Span;

/// The most values of a field that are tried as a width.
const MAX_WIDTHS: usize = 256;

impl Lowerer<'_> {
    /// The current member, if it is a field with `derived`, and where that stands.
    fn declared_derived(&self) -> Option<(&Field, Span)> {
        let span = self.shape.slots[self.member.0].field()?.clauses.derived?;
        Some((self.body.ir[self.member].as_field()?, span))
    }

    pub(super) fn underived(
        &self,
        field: &Field,
        span: Span,
        remark: &str,
    ) -> crate::diagnostic::Diagnostic {
        let message = format!("`{}` cannot be derived", self.body.ir[field.var].name.text);
        mistake(codes::NOT_DERIVED, message, span, remark)
    }

    fn set_field(&mut self, change: impl FnOnce(&mut Field)) {
        if let MemberKind::Field(field) = &mut self.body.ir[self.member].kind {
            change(field);
        }
    }

    /// Gives a field with `derived` its role, unless it is a count, a size or an offset.
    pub(super) fn imply(&mut self) -> Lowered<()> {
        let Some((field, span)) = self.declared_derived() else {
            return Ok(());
        };
        let field = field.clone();
        let takes_room = matches!(field.placement, Placement::Next | Placement::At { .. });
        if !takes_room
            || field.is_declared_stored
            || !matches!(field.role, Role::Stored)
            || self.body.ir[self.member].condition.is_some()
        {
            return Ok(());
        }
        if let Some((choice, user)) = self.match_on(field.var) {
            let (value, check) = self.tag(&field, choice, user)?;
            self.set_field(|field| {
                field.role = Role::Implied(value);
                field.check = Some(match field.check.take() {
                    None => check,
                    Some(own) => Check {
                        test: Expr::binary(BinaryOp::And, own.test, check.test, span),
                        text: format!("({}) && {}", own.text, check.text),
                        ..own
                    },
                });
            });
        } else if let Some(value) = self.width(&field, span)? {
            self.set_field(|field| field.role = Role::Implied(value));
        } else if let Some((user, extent, inverse)) = self.collector(&field)? {
            let array = field.var;
            self.body.ir[extent].usage = ExtentUsage::Collects { array, inverse };
            self.set_field(|field| {
                field.role = Role::Collected(user);
                if let Type::Bytes { inline, .. } = field.ty.content_mut() {
                    *inline = None;
                }
            });
        }
        Ok(())
    }

    /// Rejects a field with `derived` that nothing derives.
    pub(super) fn confirm_derived(&mut self) -> Lowered<()> {
        match self.declared_derived() {
            Some((field, span)) if matches!(field.role, Role::Stored) => {
                let hint = match self.body.ir[self.member].condition {
                    Some(_) => {
                        "a derived tag, width or array has no `if`, and nor has the field that gives it"
                    }
                    None => {
                        "it must be a count, a size, an offset, a width, the tag of a `match`, or an array with the size or offset of each element of a later array; what gives it has no `if`"
                    }
                };
                Err(self
                    .underived(field, span, "nothing in the value gives it")
                    .hint(hint)
                    .into())
            }
            _ => Ok(()),
        }
    }

    /// The stored fields that are always there.
    pub(super) fn constant_fields(&self) -> impl Iterator<Item = (MemberId, &Field)> {
        let item = &self.body.ir;
        (item.fields()).filter(|(id, field)| item[*id].condition.is_none() && field.is_owned())
    }

    /// The first `match` whose tag is this field, and the field that it is the type of.
    fn match_on(&self, tag: VarId) -> Option<(&Match, VarId)> {
        self.constant_fields().find_map(|(_, field)| {
            let choice = field.ty.content().as_match()?;
            let subject = match &choice.tag.kind {
                ExprKind::Which(subject, _) => subject,
                ExprKind::Cast(subject) if subject.ty == ValueType::Bytes => subject,
                _ => &choice.tag,
            };
            (subject.as_var() == Some(tag)).then_some((choice, field.var))
        })
    }

    /// The tag of each arm, and the check that a tag is one of those.
    fn tag(&self, field: &Field, choice: &Match, user: VarId) -> Lowered<(Expr, Check)> {
        let (item, span) = (&self.body.ir, choice.tag.span);
        let (mut values, mut texts, mut all) = (Vec::new(), Vec::new(), Vec::new());
        for arm in &choice.arms {
            let Some(number) = arm.pattern.as_ref().and_then(ValueSet::single) else {
                let remark = "the writer could not tell which tag this arm had";
                let hint = "give each arm one value and remove any `_`, or remove `derived`";
                return Err(self
                    .underived(field, arm.pattern_span, remark)
                    .hint(hint)
                    .into());
            };
            let (value, text) = self.tag_value(field.var, &choice.tag, number);
            values.push(value);
            texts.push(text);
            all.push(Interval::point(number));
        }
        let check = Check {
            test: build::is_in(choice.tag.clone(), all.into_iter().collect(), span),
            text: format!("{} in {}", item[field.var].name.text, texts.join(" | ")),
            is_unsupported: false,
        };
        let bounds = values
            .iter()
            .map(|value| value.bounds)
            .reduce(Interval::hull);
        let value = Expr {
            kind: ExprKind::ByArm(Box::new(self.variable(user, span)?), values),
            ty: item[field.var].ty.clone(),
            bounds: bounds.unwrap_or(Interval::ALL),
            span,
        };
        Ok((value, check))
    }

    /// The value of the field `var` for which a tag is `number`, and how a spec spells that.
    fn tag_value(&self, var: VarId, tag: &Expr, number: i128) -> (Expr, String) {
        let ty = self.body.ir[var].ty.clone();
        let bytes = match &tag.kind {
            ExprKind::Which(_, strings) => strings[number as usize].clone(),
            ExprKind::Cast(bytes) => {
                let count = self.facts_of(bytes).byte_count.unwrap_or(0) as usize;
                number.to_be_bytes()[size_of::<i128>() - count..].to_vec()
            }
            _ => {
                let variants = match ty {
                    ValueType::Enum(id) => self.globals.spec[id].variants.as_slice(),
                    _ => &[],
                };
                let variant = variants.iter().find(|variant| variant.value == number);
                let text = variant.map_or(number.to_string(), |variant| variant.name.text.clone());
                return (build::constant(number, ty, tag.span), text);
            }
        };
        let text = match ty {
            ValueType::Text => format!("{:?}", String::from_utf8_lossy(&bytes)),
            _ => format!("b\"{}\"", bytes.escape_ascii()),
        };
        let literal = Expr {
            kind: ExprKind::Literal(bytes),
            ty,
            bounds: Interval::new(0, 255),
            span: tag.span,
        };
        (literal, text)
    }

    fn variable(&self, var: VarId, span: Span) -> Lowered<Expr> {
        Ok(Expr {
            kind: ExprKind::Var(var),
            ty: self.body.ir[var].ty.clone(),
            bounds: self.body.facts[var.0].ok_or(Failure::Consequence)?.bounds,
            span,
        })
    }

    /// The least value that makes each `uint(width)` whose width is of this field alone hold its number.
    fn width(&self, field: &Field, span: Span) -> Lowered<Option<Expr>> {
        let item = &self.body.ir;
        let mut values = item[field.var]
            .values
            .intervals()
            .iter()
            .flat_map(|part| part.min.max(0)..=part.max);
        let passes = |&value: &i128| {
            let check = field.check.as_ref();
            check.is_none_or(|check| evaluate(item, &check.test, field.var, value) != Some(0))
        };
        let values: Vec<i128> = values.by_ref().take(MAX_WIDTHS).filter(passes).collect();
        let words = self.constant_fields().filter_map(|(_, user)| {
            let number = user.ty.as_number()?;
            let width = number
                .width()
                .filter(|width| Solver::new(item).depends_on(width, field.var))?;
            Some((user.var, width, number.int()?.is_signed))
        });
        let words: Vec<_> = words.collect();
        // For each set of widths, the first value that gives it.
        let mut options = std::collections::BTreeMap::new();
        for value in values.into_iter().filter(|_| !words.is_empty()) {
            let widths = words.iter().map(|word| {
                evaluate(item, word.1, field.var, value).filter(|width| (1..=8).contains(width))
            });
            if let Some(widths) = widths.collect::<Option<Vec<i128>>>() {
                options
                    .entry((widths.iter().sum::<i128>(), widths))
                    .or_insert(value);
            }
        }
        let mut least = None;
        for ((_, widths), value) in options.into_iter().take(crate::ast::MAX_DEPTH / 2).rev() {
            let mut fits = build::constant(1, ValueType::Bool, span);
            for (&(var, _, is_signed), bytes) in words.iter().zip(widths) {
                let room = Int {
                    bytes: bytes as u8,
                    is_signed,
                }
                .bounds();
                let holds = build::is_in(self.variable(var, span)?, room.into(), span);
                fits = build::binary(BinaryOp::And, fits, holds, span)?;
            }
            let value = build::constant(value, item[field.var].ty.clone(), span);
            least = Some(match least {
                Some(wider) => build::choose(fits, value, wider, span),
                None => value,
            });
        }
        Ok(least)
    }
}

/// The value of an expression if a field has this one, unless it depends on more.
fn evaluate(item: &Struct, expr: &Expr, var: VarId, value: i128) -> Option<i128> {
    let (mut expr, mut is_done) = (expr.clone(), false);
    for _ in 0..crate::ast::MAX_DEPTH {
        if std::mem::replace(&mut is_done, true) {
            break;
        }
        let replace = &mut |part: &Expr| {
            Ok(
                match part.as_var().map(|named| (named, &item[named].kind)) {
                    Some((named, _)) if named == var => {
                        Some(build::constant(value, part.ty.clone(), part.span))
                    }
                    Some((_, VarKind::Let(member))) => {
                        is_done = false;
                        item.member_exprs(*member).pop().cloned()
                    }
                    _ => None,
                },
            )
        };
        expr = build::substitute(&expr, expr.span, replace).ok()?;
    }
    expr.as_const()
}
