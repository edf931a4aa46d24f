//! `derived`: tags, flags, widths and arrays that the rest of the value implies.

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

/// The most values of a field that are tried as a width, or as a flag.
const MAX_TRIED: usize = 256;

impl Lowerer<'_> {
    /// The current member, if it is a field with `derived`, and where that stands.
    fn declared_derived(&self) -> Option<(&Field, Span)> {
        let span = self.shape.slots[self.member.0].field()?.clauses.derived?;
        Some((self.body.ir[self.member].as_field()?, span))
    }

    /// The same, if it has no role yet and is always there.
    fn implicable(&self) -> Option<(&Field, Span)> {
        self.declared_derived().filter(|(field, _)| {
            matches!(field.placement, Placement::Next | Placement::At { .. })
                && !field.is_declared_stored
                && matches!(field.role, Role::Stored)
                && self.body.ir[self.member].condition.is_none()
        })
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
        let Some((field, span)) = self.implicable() else {
            return Ok(());
        };
        let field = field.clone();
        if let Some((choice, user)) = self.match_on(field.var) {
            let (value, check) = self.tag(&field, choice, user)?;
            self.imply_checked(value, check, span);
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

    /// Lets the writer compute the current field, and a reader take only the values that it can give.
    fn imply_checked(&mut self, value: Expr, check: Check, span: Span) {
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
    }

    /// Derives a flag, now that it is known which fields stay in the value, and rejects a field with `derived` that
    /// nothing derives.
    pub(super) fn confirm_derived(&mut self) -> Lowered<()> {
        if let Some((field, span)) = self.implicable()
            && let Some((value, check)) = self.flag(field, span)
        {
            self.imply_checked(value, check, span);
        }
        match self.declared_derived() {
            Some((field, span)) if matches!(field.role, Role::Stored) => {
                let hint = match self.body.ir[self.member].condition {
                    Some(_) => "a derived tag, flag, width or array has no `if`",
                    None => {
                        "it must be a count, a size, an offset, a width, the tag of a `match`, a flag that alone says whether fields are there, or an array with the size or offset of each element of a later array"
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

    /// The least values of a field that are not negative, and that its `where` allows.
    fn candidates(&self, field: &Field) -> Vec<i128> {
        let item = &self.body.ir;
        let parts = item[field.var].values.intervals().iter();
        let values = parts.flat_map(|part| part.min.max(0)..=part.max);
        let passes = |&value: &i128| {
            let check = field.check.as_ref();
            check.is_none_or(|check| evaluate(item, &check.test, field.var, value) != Some(0))
        };
        values.take(MAX_TRIED).filter(passes).collect()
    }

    /// For a field that only says which optional fields are there, the least value that says so of those in the
    /// value, and the check that it is such a one.
    fn flag(&self, field: &Field, span: Span) -> Option<(Expr, Check)> {
        let (item, values) = (&self.body.ir, self.candidates(field));
        let (solver, mut gates, mut others) = (Solver::new(item), Vec::new(), Vec::new());
        for (index, member) in item.members.iter().enumerate() {
            let (user, test) = (member.as_field(), member.condition.as_ref());
            let is_steered = |test: &&Expr| solver.depends_on(test, field.var);
            let mut exprs = item.member_exprs(MemberId(index));
            exprs.retain(|_| {
                index != self.member.0 && !matches!(member.kind, MemberKind::Let { .. })
            });
            for expr in exprs.into_iter().filter(is_steered) {
                let results = values
                    .iter()
                    .map(|&value| evaluate(item, expr, field.var, value));
                let results: Vec<Option<i128>> = results.collect();
                match user.filter(|user| user.is_owned() && user.default.is_none()) {
                    Some(user)
                        if test.is_some_and(|test| std::ptr::eq(test, expr))
                            && !results.contains(&None) =>
                    {
                        gates.push((
                            user.var,
                            Vec::from_iter(results.iter().map(|&holds| holds != Some(0))),
                        ));
                    }
                    _ => others.push(results),
                }
            }
        }
        // Values that bring in the same fields must be alike in all else, or files would lose their meaning.
        let is_alike = |(a, b): (usize, usize)| {
            gates.iter().any(|(_, holds)| holds[a] != holds[b])
                || (others.iter()).all(|results| results[a].is_some() && results[a] == results[b])
        };
        let is_whole = gates.iter().all(|(_, holds)| holds.contains(&true))
            && (0..values.len()).all(|b| (0..b).all(|a| is_alike((a, b))));
        if !is_whole || !(1..=crate::ast::MAX_DEPTH / 2).contains(&gates.len()) {
            return None;
        }
        let (ty, mut used) = (&item[field.var].ty, Vec::new());
        let value = by_presence(&gates, (0..values.len()).collect(), span, &mut |index| {
            used.push(Interval::point(values[index]));
            build::constant(values[index], ty.clone(), span)
        });
        let used: ValueSet = used.into_iter().collect();
        let own = self.variable(field.var, span).ok()?;
        let check = Check {
            text: format!("{} in {used}", item[field.var].name.text),
            test: build::is_in(build::cast(own.clone(), own.bounds, span), used, span),
            is_unsupported: false,
        };
        Some((Expr { span, ..value }, check))
    }

    /// The least value that makes each `uint(width)` whose width is of this field alone hold its number.
    fn width(&self, field: &Field, span: Span) -> Lowered<Option<Expr>> {
        let item = &self.body.ir;
        let values = self.candidates(field);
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

/// Of some `candidates`, the first that agrees with the value on each of the `gates`. A gate is an optional field, and
/// whether it is there for each candidate.
fn by_presence(
    gates: &[(VarId, Vec<bool>)],
    candidates: Vec<usize>,
    span: Span,
    chosen: &mut dyn FnMut(usize) -> Expr,
) -> Expr {
    let Some(((var, holds), rest)) = gates.split_first() else {
        return chosen(candidates[0]);
    };
    let (with, without): (Vec<usize>, _) = candidates.iter().partition(|&&index| holds[index]);
    if with.is_empty() || without.is_empty() {
        return by_presence(rest, candidates, span, chosen);
    }
    let test = Expr {
        kind: ExprKind::Present(*var),
        ty: ValueType::Bool,
        bounds: Interval::BOOL,
        span,
    };
    let [with, without] = [with, without].map(|part| by_presence(rest, part, span, chosen));
    build::choose(test, with, without, span)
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
