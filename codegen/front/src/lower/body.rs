//! Lowering the members of one struct.

use std::collections::HashMap;

use super::facts::Facts;
use super::failure::{Failure, Lowered, Mistakes, mistake};
use super::globals::Globals;
use super::partial::{Body, nothing};
use super::shape::{Binding, Scope, Shape, SlotKind, is_size_assertion};
use super::{build, derive};
use crate::ir::{
    Align, Check, Expr, ExprKind, Extent, ExtentId, ExtentUsage, Member, MemberId, MemberKind,
    StructId, ValueSet, ValueType, Var, VarId, VarKind,
};
use crate::source::Span;
use crate::{ast, codes};

/// The element that a function such as `find` is at.
pub(super) struct Item {
    pub(super) name: String,
    pub(super) value: Expr,
    pub(super) facts: Facts,
    /// The array, if it is a variable.
    pub(super) array: Option<VarId>,
}

/// How much of the current member a reader has when it needs an expression.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    /// Nothing: the expression is a condition, an offset or a member of its own.
    Before,
    /// Its start: the expression is in its type.
    Inside,
    /// All of it: the expression is its `where`.
    After,
    /// The whole struct: the expression is its `= value`.
    End,
}

/// Lowers what is inside one struct.
pub(super) struct Lowerer<'a> {
    pub(super) globals: &'a Globals<'a>,
    pub(super) shape: &'a Shape<'a>,
    pub(super) body: Body,
    pub(super) member: MemberId,
    pub(super) scope: usize,
    pub(super) stage: Stage,
    /// The names of array elements that are in scope, innermost last.
    pub(super) elements: Vec<(String, VarId)>,
    /// The number of arrays whose elements are being lowered.
    pub(super) arrays: usize,
    /// The `carry` clauses of the current field, until its array takes them.
    pub(super) carries: Vec<ast::Carry>,
    /// The last value of each `carry` so far, with its scope.
    pub(super) carried: Vec<(usize, VarId)>,
    /// For a struct or an array of them, the arguments that it was given.
    pub(super) arguments_of: HashMap<VarId, Vec<Expr>>,
    /// The elements that functions over arrays are at, innermost last.
    pub(super) items: Vec<Item>,
    /// The array of each name after `for`.
    pub(super) sources: HashMap<VarId, Expr>,
    /// The `it` of the array that is being lowered, if that is a bare struct, and the start of each once that is needed.
    pub(super) latest: Option<(VarId, Option<VarId>)>,
    /// The current field's last argument for a `range` parameter, and the ranges of this struct among those.
    pub(super) range_argument: Option<Span>,
    pub(super) lent_ranges: Vec<(crate::ir::Mark, crate::ir::Mark)>,
    /// What is known of the value of each `peek`.
    pub(super) peeked: Vec<Facts>,
    /// What a use of a constant `let` or of an alias turns into.
    pub(super) replacements: HashMap<MemberId, Expr>,
    pub(super) in_size_assertion: bool,
    /// Where each pool is first named.
    pub(super) pool_uses: HashMap<VarId, (MemberId, Span)>,
}

pub(super) fn lower(globals: &Globals, id: StructId, mistakes: &mut Mistakes) -> Body {
    let shape = &globals.shapes[id.0];
    let mut lowerer = Lowerer::new(globals, shape);
    let mut has_mistakes = shape.has_mistakes;
    // A `= value` may name later members, whose types must be known by then.
    for step in [Lowerer::lower_member, Lowerer::finish_member] {
        has_mistakes |= !lowerer.each_member(step, mistakes);
    }
    let body = &mut lowerer.body;
    body.ir.is_external = globals.structs[id.0].ast.is_external;
    body.ir.name = globals.structs[id.0].ast.name.clone();
    for (index, param) in shape.params.iter().enumerate() {
        match param {
            Binding::Var(var) => body.ir.params.push(*var),
            Binding::Range(start, end) => body.ir.params.extend([start, end]),
            _ => body.ir.params.extend(
                body.flattened
                    .iter()
                    .filter(|flat| flat.param == index)
                    .map(|flat| flat.var),
            ),
        }
    }
    let is_sound = !has_mistakes
        && mistakes.keep(lowerer.settle_pins()).is_some()
        && lowerer.each_member(Lowerer::check_looks, mistakes)
        && lowerer.each_member(Lowerer::imply, mistakes)
        && {
            derive::run(
                &mut lowerer.body.ir,
                &|id| &globals.bodies[id.0].ir,
                globals.rounded,
            );
            lowerer.each_member(Lowerer::confirm_derived, mistakes)
        };
    if is_sound {
        lowerer.show();
    }
    Body {
        has_mistakes: !is_sound,
        ..lowerer.body
    }
}

impl<'a> Lowerer<'a> {
    fn new(globals: &'a Globals<'a>, shape: &'a Shape<'a>) -> Self {
        Self {
            globals,
            shape,
            body: Body::new(shape),
            member: MemberId(0),
            scope: 0,
            stage: Stage::Before,
            elements: Vec::new(),
            arrays: 0,
            carries: Vec::new(),
            carried: Vec::new(),
            arguments_of: HashMap::new(),
            peeked: Vec::new(),
            items: Vec::new(),
            sources: HashMap::new(),
            latest: None,
            range_argument: None,
            lent_ranges: Vec::new(),
            replacements: HashMap::new(),
            in_size_assertion: false,
            pool_uses: HashMap::new(),
        }
    }

    /// Takes a step for each member, in the order of reading, and says whether none had a mistake.
    fn each_member(&mut self, step: fn(&mut Self) -> Lowered<()>, mistakes: &mut Mistakes) -> bool {
        let mut is_sound = true;
        for member in self.shape.reading_order() {
            if mistakes.is_full() {
                return false;
            }
            (self.member, self.scope, self.stage) =
                (member, self.shape.slots[member.0].scope, Stage::Before);
            self.elements.clear();
            self.carries.clear();
            self.lent_ranges.clear();
            (self.latest, self.range_argument) = (None, None);
            self.arrays = 0;
            is_sound &= mistakes.keep(step(self)).is_some();
        }
        is_sound
    }

    /// Runs `job` where only items have names.
    pub(super) fn outside_structs<T>(globals: &Globals, job: impl FnOnce(&mut Lowerer) -> T) -> T {
        let shape = Shape {
            scopes: vec![Scope::default()],
            ..Shape::default()
        };
        job(&mut Lowerer::new(globals, &shape))
    }

    pub(super) fn add_var(
        &mut self,
        name: ast::Name,
        kind: VarKind,
        ty: ValueType,
        facts: Facts,
    ) -> VarId {
        let values = self.globals.values_of(&ty, facts.bounds);
        self.body.ir.vars.push(Var {
            name,
            kind,
            ty,
            values,
            is_inspected: false,
        });
        self.body.facts.push(Some(facts));
        VarId(self.body.ir.vars.len() - 1)
    }

    /// Adds an extent to the current member. `is_observed` says whether the writer could learn it from the data.
    pub(super) fn add_extent(&mut self, value: Expr, is_observed: bool) -> ExtentId {
        let is_pinned = self.shape.slots[self.member.0]
            .at()
            .is_some_and(|at| at.is_pinned);
        let is_moving = value.has(&|kind| matches!(kind, ExprKind::Here));
        let is_given = !is_observed || is_pinned || is_moving || value.as_const().is_some();
        let usage = if is_given {
            ExtentUsage::Given
        } else {
            ExtentUsage::Observed
        };
        self.body.ir.extents.push(Extent {
            member: self.member,
            value,
            usage,
            goal: None,
            rounded_to: None,
        });
        ExtentId(self.body.ir.extents.len() - 1)
    }

    fn lower_member(&mut self) -> Lowered<()> {
        let slot = &self.shape.slots[self.member.0];
        let condition = match &slot.kind {
            SlotKind::Other(
                ast::MemberKind::Align { condition, .. }
                | ast::MemberKind::Aligned { condition, .. },
            ) => condition.as_ref(),
            _ => slot
                .field()
                .and_then(|field| field.clauses.condition.as_ref()),
        };
        let condition = condition.map(|test| self.test(test)).transpose()?;
        let kind = match &slot.kind {
            SlotKind::Field(field, var) => MemberKind::Field(Box::new(self.field(field, *var)?)),
            SlotKind::Skip(field) => MemberKind::Skip(self.skip(field)?),
            SlotKind::Pool(field, pool, var) => {
                MemberKind::Pool(Box::new(self.pool(field, pool, *var)?))
            }
            SlotKind::Let(value, var) => {
                let value = self.expr(value, None)?;
                self.bind(*var, value)?
            }
            SlotKind::Argument(value, accepts, var) => {
                let value = self.argument(value, accepts)?;
                match var {
                    Some(var) => self.bind(*var, value)?,
                    None => {
                        self.replacements.insert(self.member, value);
                        nothing(slot.span)
                    }
                }
            }
            SlotKind::Domain(var, values) => self.domain(*var, values, slot.span)?,
            SlotKind::Leftover => nothing(slot.span),
            SlotKind::Other(other) => self.unnamed(other, slot.span)?,
        };
        self.body.ir[self.member] = Member {
            span: slot.span,
            condition,
            kind,
        };
        Ok(())
    }

    fn finish_member(&mut self) -> Lowered<()> {
        match self.shape.slots[self.member.0].kind {
            SlotKind::Field(field, _) => self.finish_field(field),
            SlotKind::Pool(..) => self.finish_pool(),
            _ => Ok(()),
        }
    }

    fn bind(&mut self, var: VarId, value: Expr) -> Lowered<MemberKind> {
        if !build::is_scalar(&value.ty) {
            return Err(self
                .mismatch("an integer, an enum or a `bool`", &value)
                .into());
        }
        let value = self.flatten(value)?;
        self.body.ir[var].ty = value.ty.clone();
        self.body.ir[var].values = self.globals.values_of(&value.ty, value.bounds);
        self.body.facts[var.0] = Some(Facts::within(value.bounds));
        if value.as_const().is_some() {
            self.replacements.insert(self.member, value.clone());
        }
        let first = (self.body.ir.foreseen_by(&value)).or(value.look().map(|_| self.member));
        (self.body.ir.foreseen).extend(first.map(|first| (var, first)));
        Ok(MemberKind::Let { var, value })
    }

    /// Checks an inlined struct's argument, unless it cannot be wrong.
    fn domain(&mut self, var: VarId, values: &ValueSet, span: Span) -> Lowered<MemberKind> {
        let VarKind::Let(member) = self.body.ir[var].kind else {
            return Err(Failure::Consequence);
        };
        let MemberKind::Let { value, .. } = &self.body.ir[member].kind else {
            return Err(Failure::Consequence);
        };
        let param = value
            .as_var()
            .filter(|&source| matches!(self.body.ir[source].kind, VarKind::Param { .. }));
        let possible = &self.body.ir[param.unwrap_or(var)].values;
        if possible.difference(values).is_empty() {
            return Ok(nothing(span));
        }
        let text = format!(
            "{} in {values}",
            self.body.ir[value.as_var().unwrap_or(var)].name.text
        );
        let named = Expr {
            kind: ExprKind::Var(var),
            ty: ValueType::Int,
            bounds: value.bounds,
            span,
        };
        Ok(MemberKind::Assert(Check {
            test: build::is_in(named, values.clone(), span),
            text,
            is_unsupported: false,
        }))
    }

    fn unnamed(&mut self, member: &ast::MemberKind, span: Span) -> Lowered<MemberKind> {
        Ok(match member {
            ast::MemberKind::Align {
                to, may_end_early, ..
            } => MemberKind::Align(Align {
                to: self.alignment(to, span)?,
                may_end_early: *may_end_early,
                padding: None,
            }),
            ast::MemberKind::Aligned { to, .. } => MemberKind::Aligned(self.alignment(to, span)?),
            ast::MemberKind::Assert(check)
                if is_size_assertion(&self.shape.scopes[self.scope], check) =>
            {
                self.in_size_assertion = true;
                let test = self.whole(&check.test, &ValueType::Bool);
                self.in_size_assertion = false;
                MemberKind::SizeAssert(test?)
            }
            ast::MemberKind::Assert(check) => MemberKind::Assert(self.check(check)?),
            ast::MemberKind::ChooseEndian {
                test,
                then,
                otherwise,
            } => {
                let test = self.whole(test, &ValueType::Bool)?;
                MemberKind::ChooseOrder(match (then, otherwise) {
                    (ast::Endian::Big, ast::Endian::Little) => test,
                    (ast::Endian::Little, ast::Endian::Big) => build::not(test.span, test),
                    _ => {
                        let remark = "one side must be `big` and the other `little`";
                        return Err(mistake(
                            codes::BYTE_ORDER,
                            "this does not choose between two orders",
                            span,
                            remark,
                        )
                        .into());
                    }
                })
            }
            _ => nothing(span),
        })
    }

    fn alignment(&mut self, to: &ast::Expr, span: Span) -> Lowered<Expr> {
        // The next whole byte is the same place from any start.
        if !matches!(to.kind, ast::ExprKind::Int(1)) {
            self.require_own_start("alignment", span)?;
        }
        self.at_least(to, 1, "an alignment")
    }

    /// Lowers the test after `if`, `where` or `assert`.
    fn test(&mut self, test: &ast::Expr) -> Lowered<Expr> {
        let field = self.shape.slots[self.member.0].field();
        let value = field.and_then(|field| field.clauses.value.as_ref());
        match self.whole(test, &ValueType::Bool) {
            // `if version = 2` parses as a condition and then a value.
            Err(Failure::Mistake(wrong))
                if wrong.code == codes::MISMATCH
                    && wrong.labels[0].span == test.span
                    && value.is_some_and(|value| value.span > test.span) =>
            {
                Err(wrong.hint("to compare, write `==`").into())
            }
            result => result,
        }
    }

    pub(super) fn check(&mut self, check: &ast::Check) -> Lowered<Check> {
        let test = self.test(&check.test)?;
        Ok(Check {
            test,
            text: check.text.clone(),
            is_unsupported: check.is_unsupported,
        })
    }

    /// Rejects something that counts from its struct's start, where `inline` has moved that start.
    pub(super) fn require_own_start(&self, what: &str, span: Span) -> Lowered<()> {
        let Some(inline) = self.shape.scopes[self.scope].displaced_by else {
            return Ok(());
        };
        let message = format!("an inlined struct's {what} would count from the wrong place");
        Err(mistake(
            codes::BAD_INLINE,
            message,
            inline,
            "other bytes come before this",
        )
        .label(span, "this counts from the start of its own struct")
        .hint("make the `inline` the first member, or hold the struct as a field")
        .into())
    }
}
