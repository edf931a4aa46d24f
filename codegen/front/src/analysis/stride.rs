//! Sizes that are known without looking at a byte.

use std::collections::HashMap;

use super::findings::Findings;
use super::graph::Graph;
use super::number::Number;
use super::record::each_array;
use crate::ir::{
    Array, BinaryOp, Expr, ExprKind, ExtentId, FixedSize, Interval, Match, Member, MemberKind,
    Placement, Repeat, Source, Spec, Struct, StructId, Type, ValueType, Var, VarId, VarKind,
};
use crate::source::Span;

/// A stride has at most this many parts, which also bounds its depth.
const MAX_PARTS: usize = 256;
/// Computing a stride visits at most this many parts, with those of the strides that it names.
const MAX_COST: usize = 4096;

/// Fills in the strides of structs and arrays, and the fixed sizes.
pub(super) fn find(spec: &mut Spec, graph: &Graph, findings: &[Findings]) {
    let mut costs = vec![0; spec.structs.len()];
    for id in graph.bottom_up().filter(|id| !findings[id.0].is_broken) {
        let strider = Strider::new(spec, id, &costs);
        let Some((stride, fixed)) = strider.struct_stride(&findings[id.0]) else {
            continue;
        };
        costs[id.0] = strider.cost(&stride).1;
        (spec[id].layout.stride, spec[id].layout.fixed) = (Some(stride), fixed);
    }
    for id in graph.bottom_up() {
        let mut members = std::mem::take(&mut spec[id].members);
        let strider = Strider::new(spec, id, &costs);
        each_array(&mut members, &mut |array| {
            array.stride = strider.array_stride(array, &findings[id.0]);
        });
        spec[id].members = members;
    }
}

/// Builds expressions for the sizes of the types inside one struct.
struct Strider<'a> {
    spec: &'a Spec,
    item: &'a Struct,
    costs: &'a [usize],
    span: Span,
}

impl<'a> Strider<'a> {
    fn new(spec: &'a Spec, id: StructId, costs: &'a [usize]) -> Self {
        let item = &spec[id];
        Self {
            spec,
            item,
            costs,
            span: item.name.span,
        }
    }

    fn int(&self, value: impl Into<i128>) -> Expr {
        Expr::int(value.into(), self.span)
    }

    fn binary(&self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        match (op, left.as_const(), right.as_const()) {
            (BinaryOp::Add, Some(0), _) | (BinaryOp::Mul, Some(1), _) => right,
            (BinaryOp::Add, _, Some(0)) | (BinaryOp::Mul, _, Some(1)) => left,
            _ => Expr::binary(op, left, right, self.span),
        }
    }

    fn choose(&self, test: Expr, then: Expr, otherwise: Expr) -> Expr {
        match test.as_const() {
            Some(0) => otherwise,
            Some(_) => then,
            None if then.as_const().is_some() && then.as_const() == otherwise.as_const() => then,
            None => Expr {
                bounds: then.bounds.hull(otherwise.bounds),
                kind: ExprKind::If(Box::new(test), Box::new(then), Box::new(otherwise)),
                ty: ValueType::Int,
                span: self.span,
            },
        }
    }

    /// The number of parts in an expression, without and with those of the strides that it names.
    fn cost(&self, expr: &Expr) -> (usize, usize) {
        let (mut own, mut nested) = (0, 0);
        expr.walk(&mut |part| {
            own += 1;
            if let ExprKind::StrideOf(id, _) = part.kind {
                nested += self.costs[id.0];
            }
        });
        (own, own + nested)
    }

    fn affordable(&self, expr: Expr) -> Option<Expr> {
        let (own, total) = self.cost(&expr);
        (own <= MAX_PARTS && total <= MAX_COST).then_some(expr)
    }

    fn array_stride(&self, array: &Array, findings: &Findings) -> Option<Expr> {
        if array.varies || !matches!(array.repeat, Repeat::Count(_) | Repeat::ToEnd) {
            return None;
        }
        let inputs = self.inputs(&array.element)?;
        let is_constant = inputs.iter().all(|input| input.as_const().is_some());
        match findings.element(array).and_then(Number::exact_size) {
            Some(size) if is_constant => Some(self.int(size)),
            _ => self.affordable(self.size(&array.element)?),
        }
    }

    /// The expressions that decide where a type's parts are, unless its bytes have a say.
    fn inputs<'t>(&self, ty: &'t Type) -> Option<Vec<&'t Expr>>
    where
        'a: 't,
    {
        let extent = |id: ExtentId| &self.item[id].value;
        Some(match ty {
            Type::Number(number) => Vec::from_iter(number.is_word().then(|| number.width())?),
            Type::Bytes { count, .. } => vec![extent((*count)?)],
            Type::Region(_)
                if ty
                    .structs()
                    .iter()
                    .any(|&id| self.spec[id].layout.looks_around) =>
            {
                return None;
            }
            Type::Region(region) => match &region.source {
                Source::Size(size) => vec![extent(*size)],
                Source::Filler { size, .. } | Source::Room { size, .. } => vec![size],
                Source::Terminator(_)
                | Source::Delimiter(_)
                | Source::Entry { .. }
                | Source::Codec { .. }
                | Source::Via { .. } => return None,
            },
            Type::Array(array) => match array.repeat {
                Repeat::Count(count) if !array.varies => {
                    [self.inputs(&array.element)?, vec![extent(count)]].concat()
                }
                _ => return None,
            },
            Type::Struct { id, args } => {
                self.spec[*id].layout.stride.as_ref()?;
                args.iter().map(|&arg| extent(arg)).collect()
            }
            Type::Match(choice) => {
                let mut inputs = vec![&choice.tag];
                for ty in choice.types() {
                    inputs.extend(self.inputs(ty)?);
                }
                inputs
            }
            Type::Text(_) => return None,
        })
    }

    /// The size of a type that has [`inputs`](Self::inputs).
    fn size(&self, ty: &Type) -> Option<Expr> {
        match ty {
            Type::Number(number) if ty.as_fixed().is_some() => {
                Some(self.int(self.spec.scalar_size(number.value) as u64))
            }
            Type::Array(array) => {
                let Repeat::Count(count) = array.repeat else {
                    return None;
                };
                let count = self.item[count].value.clone();
                Some(self.binary(BinaryOp::Mul, count, self.size(&array.element)?))
            }
            Type::Struct { id, args } => {
                let layout = &self.spec[*id].layout;
                let args = args.iter().map(|&arg| self.item[arg].value.clone());
                Some(match layout.stride.as_ref()?.as_const() {
                    Some(size) => self.int(size),
                    None => Expr {
                        kind: ExprKind::StrideOf(*id, args.collect()),
                        ty: ValueType::Int,
                        bounds: layout.stride.as_ref()?.bounds,
                        span: self.span,
                    },
                })
            }
            Type::Match(choice) => self.match_size(choice),
            Type::Number(_) | Type::Bytes { .. } | Type::Text(_) | Type::Region(_) => {
                self.inputs(ty)?.pop().cloned()
            }
        }
    }

    fn match_size(&self, choice: &Match) -> Option<Expr> {
        let mut later = None;
        for arm in choice.arms.iter().rev() {
            let size = arm
                .ty
                .as_ref()
                .map_or(Some(self.int(0)), |ty| self.size(ty))?;
            later = Some(match (later, &arm.pattern) {
                (Some(later), Some(pattern)) => {
                    let test = Expr {
                        kind: ExprKind::In(Box::new(choice.tag.clone()), pattern.clone()),
                        ty: ValueType::Bool,
                        bounds: Interval::BOOL,
                        span: self.span,
                    };
                    self.affordable(self.choose(test, size, later))?
                }
                _ => size,
            });
        }
        later
    }

    fn struct_stride(&self, findings: &Findings) -> Option<(Expr, Option<FixedSize>)> {
        if findings.starts_inside_byte
            || findings.ends_inside_byte
            || !self.depends_only_on_params()
        {
            return None;
        }
        let size = |size: &Option<Number>| size.as_ref().and_then(Number::exact_size);
        match size(&findings.size) {
            Some(allocated) => {
                let fixed = size(&findings.used).map(|used| FixedSize { used, allocated });
                Some((self.int(allocated), fixed))
            }
            None => Some((self.add_up_members()?, None)),
        }
    }

    /// What decides the room that a member takes, unless bytes have a say.
    fn member_inputs(&self, member: &'a Member) -> Option<Vec<&'a Expr>> {
        let mut inputs = match &member.kind {
            MemberKind::Field(field) => match field.placement {
                _ if field.selects_order => return None,
                Placement::Next if field.is_packed => Vec::new(),
                Placement::Next => self.inputs(&field.ty)?,
                Placement::At { .. } => return None,
                Placement::Pooled { .. } | Placement::Pinned { .. } => return Some(Vec::new()),
            },
            MemberKind::Skip(size) => vec![size],
            MemberKind::Align(align) if align.may_end_early && align.padding != Some(0) => {
                return None;
            }
            MemberKind::Align(align) => vec![&align.to],
            MemberKind::Pool(_) | MemberKind::ChooseOrder(_) => return None,
            _ => return Some(Vec::new()),
        };
        inputs.extend(&member.condition);
        Some(inputs)
    }

    fn depends_only_on_params(&self) -> bool {
        let is_param = |var: &Var| matches!(var.kind, VarKind::Param { .. });
        let mut is_known: Vec<bool> = self.item.vars.iter().map(is_param).collect();
        let is_static = |expr: &Expr, known: &[bool]| expr.vars().iter().all(|var| known[var.0]);
        self.item.trailer.is_none()
            && !self.item.is_external
            && !self.item.needs_holder()
            && !self.item.layout.looks_around
            && self.item.members.iter().all(|member| {
                if let MemberKind::Let { var, value } = &member.kind {
                    is_known[var.0] = is_static(value, &is_known);
                }
                let inputs = self.member_inputs(member);
                inputs.is_some_and(|inputs| inputs.iter().all(|input| is_static(input, &is_known)))
            })
    }

    /// The struct's size as `variable + constant`, with the constant gathered from all members.
    fn add_up_members(&self) -> Option<Expr> {
        let mut lets = HashMap::new();
        let (mut variable, mut constant) = (self.int(0), 0i128);
        for member in &self.item.members {
            let size = match &member.kind {
                MemberKind::Let { var, value } => {
                    lets.insert(*var, self.over_params(value, &lets));
                    continue;
                }
                MemberKind::Field(field) if field.is_packed => {
                    self.int(self.spec.packed_bits(field)?.end / 8)
                }
                MemberKind::Field(field) if matches!(field.placement, Placement::Next) => {
                    self.size(&field.ty)?
                }
                MemberKind::Skip(size) => size.clone(),
                MemberKind::Align(align) => match align.padding {
                    Some(padding) => self.int(padding),
                    None => {
                        let to = self.when(member, align.to.clone(), 1);
                        let to = self.over_params(&to, &lets)?;
                        let offset = self.binary(BinaryOp::Add, variable, self.int(constant));
                        (variable, constant) = (self.binary(BinaryOp::RoundUp, offset, to), 0);
                        self.int(0)
                    }
                },
                _ => continue,
            };
            let size = self.over_params(&self.when(member, size, 0), &lets)?;
            match size.as_const() {
                Some(size) => constant = constant.checked_add(size)?,
                None => variable = self.binary(BinaryOp::Add, variable, size),
            }
            variable = self.affordable(variable)?;
        }
        Some(self.binary(BinaryOp::Add, variable, self.int(constant)))
    }

    /// `value` if the member is present, else `absent`.
    fn when(&self, member: &Member, value: Expr, absent: i128) -> Expr {
        match &member.condition {
            Some(test) => self.choose(test.clone(), value, self.int(absent)),
            None => value,
        }
    }

    /// The expression with each `let` replaced by its value, unless it names a place or grows too large.
    fn over_params(&self, expr: &Expr, lets: &HashMap<VarId, Option<Expr>>) -> Option<Expr> {
        let mut expr = expr.clone();
        let mut pending = vec![&mut expr];
        while let Some(part) = pending.pop() {
            if let Some(value) = part.as_var().and_then(|var| lets.get(&var)) {
                *part = value.clone()?;
            } else if let ExprKind::Position(_) = part.kind {
                return None;
            } else {
                pending.extend(part.operands_mut());
            }
        }
        self.affordable(expr)
    }
}
