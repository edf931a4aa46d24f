//! Takes the cases of one struct from member to member.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::case::{Case, compact};
use super::checker::Checker;
use super::coverage::Coverage;
use super::ragged::End;
use super::size::Size;
use super::term::{Node, Terms};
use crate::analysis::findings::Findings;
use crate::analysis::number::Number;
use crate::analysis::{code, open_ended};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Align, Base, BinaryOp, Check, ExtentId, Field, Interval, Mark, MemberId, MemberKind, Placement,
    Pool, Role, Struct, StructId, VarId,
};

/// Any number of bits short of a byte.
pub(super) fn any_phase() -> Number {
    Interval::new(0, 7).into()
}

/// One walk through a struct.
pub(super) struct Walk<'c, 'a> {
    pub(super) checker: &'c mut Checker<'a>,
    pub(super) id: StructId,
    pub(super) item: &'a Struct,
    pub(super) terms: Rc<Terms<'a>>,
    /// The number of structs and types that are being followed around this place.
    pub(super) depth: usize,
    /// It reports mistakes and fills in the findings, as opposed to only measuring.
    pub(super) is_checking: bool,
    /// The sizes of types are in bits, for the moment.
    pub(super) is_in_bits: bool,
    /// Positions are from a trailer's start, not the struct's.
    is_floating: bool,
    pub(super) findings: Findings,
    /// What the current member needs in at least one case: its error, until a case has it.
    needs: HashMap<(u16, *const ()), Option<Diagnostic>>,
    pub(super) coverage: Option<Coverage<'a>>,
    /// The optional fields that were reported as possibly absent.
    pub(super) absent: HashSet<(MemberId, MemberId)>,
    /// The number of cases that the guards around the current expression made.
    pub(super) guard_cases: usize,
    pub(super) has_false_claim: bool,
}

impl<'c, 'a> Walk<'c, 'a> {
    fn new(checker: &'c mut Checker<'a>, id: StructId, depth: usize) -> Self {
        Self {
            id,
            item: &checker.spec[id],
            terms: checker.terms(id),
            checker,
            depth,
            is_checking: false,
            is_in_bits: false,
            is_floating: false,
            findings: Findings::default(),
            needs: HashMap::new(),
            coverage: None,
            absent: HashSet::new(),
            guard_cases: 1,
            has_false_claim: false,
        }
    }

    /// Reports a struct's mistakes, and finds what holds for all of its arguments.
    pub(super) fn check(checker: &'c mut Checker<'a>, id: StructId) -> Findings {
        let mut walk = Self::new(checker, id, 0);
        walk.is_checking = true;
        let cases = walk.run(&[], walk.checker.raggedness.starts_inside[id.0].is_some());
        walk.check_size_assertions(&cases);
        walk.check_least_size();
        walk.narrow_values(&cases);
        walk.findings
    }

    /// The size of a struct whose first parameters have these values. `None` if it has no value.
    pub(super) fn measure(
        checker: &'c mut Checker<'a>,
        id: StructId,
        args: &[Number],
        depth: usize,
    ) -> Option<Number> {
        Self::measure_bits(checker, id, args, false, depth).map(|end| end.0)
    }

    /// The same with the bits of its last byte, from a whole byte or from any bit.
    pub(super) fn measure_bits(
        checker: &'c mut Checker<'a>,
        id: StructId,
        args: &[Number],
        is_shifted: bool,
        depth: usize,
    ) -> End {
        let mut walk = Self::new(checker, id, depth);
        walk.run(args, is_shifted);
        walk.findings.size.zip(walk.findings.last_bits)
    }

    fn run(&mut self, args: &[Number], is_shifted: bool) -> Vec<Case> {
        let terms = Rc::clone(&self.terms);
        let mut cases = vec![Case::start()];
        if is_shifted {
            cases[0].phase = any_phase().into();
        }
        for (&param, arg) in self.item.params.iter().zip(args) {
            cases = self.restrict_var(cases, param, arg);
        }
        if self.is_checking {
            cases = self.split_for_claims(cases);
        }
        if let Some(trailer) = &self.item.trailer {
            cases = self.preview_trailer(cases, trailer.first);
        }
        for index in 0..self.item.members.len() {
            if self
                .item
                .trailer
                .as_ref()
                .is_some_and(|trailer| trailer.first.0 == index)
            {
                cases.iter_mut().for_each(|case| case.open_end = None);
            }
            self.note_phases(&cases);
            cases = compact(self.step(cases, MemberId(index)), &terms, index + 1);
        }
        self.note_phases(&cases);
        cases = self.pass_mark(cases, Mark::End);
        for case in &cases {
            if let Some(size) = case.offset(&terms) {
                size.join_into(&mut self.findings.size);
                self.open_byte(case)
                    .unwrap_or(Number::exact(0))
                    .join_into(&mut self.findings.last_bits);
                case.used.join_into(&mut self.findings.used);
            }
        }
        cases
    }

    /// A trailer is read first, so the other members can count on what it checks.
    fn preview_trailer(&mut self, cases: Vec<Case>, first: MemberId) -> Vec<Case> {
        let was_checking = std::mem::replace(&mut self.is_checking, false);
        self.is_floating = true;
        let mut after = cases.clone();
        for index in first.0..self.item.members.len() {
            after = compact(self.step(after, MemberId(index)), &self.terms, 0);
        }
        (self.is_checking, self.is_floating) = (was_checking, false);
        for case in &mut after {
            if let Some(size) = case.offset(&self.terms) {
                size.join_into(&mut self.findings.trailer);
            }
            *case = Case {
                facts: std::mem::take(&mut case.facts),
                ..Case::start()
            };
        }
        if after.is_empty() { cases } else { after }
    }

    /// Notes whether this case has something that at least one must have. `site` is the part of the
    /// member that needs it.
    pub(super) fn need<T>(
        &mut self,
        code: u16,
        site: &T,
        is_met: bool,
        error: impl FnOnce(&Self) -> Diagnostic,
    ) {
        let key = (code, std::ptr::from_ref(site).cast());
        if self.is_checking && (is_met || !self.needs.contains_key(&key)) {
            let error = (!is_met).then(|| error(self));
            self.needs.insert(key, error);
        }
    }

    fn step(&mut self, cases: Vec<Case>, id: MemberId) -> Vec<Case> {
        let terms = Rc::clone(&self.terms);
        let cases = self.pass_mark(cases, Mark::Reached(id));
        let member = &self.item[id];
        let (mut present, mut after) = (Vec::new(), Vec::new());
        for case in &cases {
            let Some(condition) = &member.condition else {
                present.push(case.clone());
                continue;
            };
            self.check_presence(&case.facts, condition, id);
            present.extend(case.assume(&terms, terms.of(condition), true));
            after.extend(case.assume(&terms, terms.of(condition), false));
        }
        if let Some(field) = member.as_field() {
            after = self.pass_mark(after, Mark::Before(id));
            if let Some(default) = field.default {
                after = self.restrict_var(after, field.var, &Number::exact(default));
                self.note_values(&after, field.var);
            }
        }
        if let MemberKind::Aligned(to) = &member.kind {
            self.check_aligned(&present, &cases, id, to);
        }
        let is_open = open_ended::is_open(self.checker.spec, self.item, id);
        for mut case in present {
            self.start_member(&mut case, id);
            for mut case in self.member(case, id) {
                case.open_end = is_open.then_some(id).or(case.open_end);
                after.push(case);
            }
        }
        after = self.pass_mark(after, Mark::After(id));
        if self.is_checking {
            self.report_needs(id, after.is_empty() && !cases.is_empty());
            if after.is_empty() {
                // The members after a mistake are still checked, from an unknown position.
                after = cases;
                for case in &mut after {
                    case.position = Size::unknown();
                }
            }
        }
        after
    }

    fn report_needs(&mut self, id: MemberId, is_dead_end: bool) {
        let known_errors = self.checker.errors.len();
        self.report_coverage();
        // The lowest code is the cause, and any others follow from it.
        let unmet = self.needs.drain().filter_map(|(_, error)| error);
        let first = unmet.min_by_key(|e| (e.code, e.labels[0].span, e.labels[0].text.clone()));
        self.findings.is_broken |= is_dead_end || first.is_some();
        self.checker.errors.extend(first);
        if is_dead_end && self.checker.errors.len() == known_errors {
            let error = Diagnostic::new(code::NO_VALUE, "no data can get past this member")
                .label(self.item[id].span, "impossible in every case")
                .hint("it contradicts a check before it, or one inside its type");
            self.checker.errors.push(error);
        }
    }

    fn member(&mut self, case: Case, id: MemberId) -> Vec<Case> {
        let terms = Rc::clone(&self.terms);
        match &self.item[id].kind {
            MemberKind::Field(field) => self.field(case, id, field),
            MemberKind::Let { var, value } => {
                self.check_presence(&case.facts, value, id);
                let value = case.facts.eval(&terms, terms.of(value));
                value.map_or(Vec::new(), |value| {
                    self.restrict_var(vec![case], *var, &value)
                })
            }
            MemberKind::Skip(bytes) => {
                self.check_presence(&case.facts, bytes, id);
                let mut cases = case.split(&terms, &[terms.of(bytes)]);
                cases.retain_mut(|case| {
                    let size = self.amount(&case.facts, bytes, "size");
                    let size = size.inspect(|size| self.check_limit(size, id, bytes));
                    size.map(|size| self.advance(case, id, &size)).is_some()
                });
                cases
            }
            MemberKind::Align(align) => {
                self.check_presence(&case.facts, &align.to, id);
                let mut cases = case.split(&terms, &[terms.of(&align.to)]);
                cases.retain_mut(|case| self.align(case, id, align).is_some());
                cases
            }
            MemberKind::Assert(check) => self.pass_check(&case, check, id),
            MemberKind::ChooseOrder(expr) | MemberKind::Aligned(expr) => {
                self.check_presence(&case.facts, expr, id);
                vec![case]
            }
            MemberKind::SizeAssert(_) => vec![case],
            MemberKind::Pool(pool) => self.pool(case, id, pool),
        }
    }

    fn field(&mut self, case: Case, id: MemberId, field: &'a Field) -> Vec<Case> {
        let terms = Rc::clone(&self.terms);
        let (jump, pointer) = match &field.placement {
            Placement::Next => (None, None),
            Placement::At { offset, base } => (Some((*offset, *base)), None),
            Placement::Pooled { offset, .. } => (None, Some(&self.item[*offset].value)),
            Placement::Pinned { offset, .. } => (None, Some(offset)),
        };
        if let Some(offset) = pointer {
            self.check_presence(&case.facts, offset, id);
            self.amount(&case.facts, offset, "offset");
        }
        let mut cases = Vec::new();
        for case in self.arrive(case, id, jump) {
            if matches!(field.placement, Placement::Pinned { .. }) {
                // A writer never looks at a pinned field, so nothing may be learned from its type.
                let has_value = !self.field_sizes(case.clone(), id, &field.ty).is_empty();
                cases.extend(has_value.then_some(case));
                continue;
            }
            for (mut case, size) in self.field_sizes(case, id, &field.ty) {
                if pointer.is_none() {
                    self.advance(&mut case, id, &size);
                    case.used = case.offset(&terms).unwrap_or(case.used);
                }
                cases.push(case);
            }
        }
        cases = self.pass_mark(cases, Mark::After(id));
        cases = self.define(cases, id, field);
        if let Some(check) = &field.check {
            let passed = cases.iter().map(|case| self.pass_check(case, check, id));
            cases = passed.flatten().collect();
        }
        self.note_values(&cases, field.var);
        cases
    }

    /// Learns what a field's `= value` says.
    fn define(&mut self, cases: Vec<Case>, id: MemberId, field: &Field) -> Vec<Case> {
        let value = match &field.role {
            Role::Constant(value) => {
                return self.restrict_var(cases, field.var, &Number::exact(*value));
            }
            Role::Computed(value) => value,
            Role::Checksum(checksum) => {
                for case in &cases {
                    self.check_covered_presence(&case.facts, checksum, id);
                }
                return cases;
            }
            Role::Stored
            | Role::Magic(_)
            | Role::Measured(_)
            | Role::Implied(_)
            | Role::Collected(_) => return cases,
        };
        let mut defined = Vec::new();
        for case in cases {
            self.check_presence(&case.facts, value, id);
            let Some(number) = case.facts.eval(&self.terms, self.terms.of(value)) else {
                continue;
            };
            let fitting = self.restrict_var(vec![case], field.var, &number);
            self.need(code::NEVER_FITS, value, !fitting.is_empty(), |walk| {
                let name = &walk.item[field.var].name;
                let message = format!("this value never fits `{}`", name.text);
                Diagnostic::new(code::NEVER_FITS, message)
                    .label(value.span, format!("this is {number}"))
                    .hint("use a wider type, or `wrapping(...)` to keep the low bits")
            });
            defined.extend(fitting);
        }
        defined
    }

    fn pool(&mut self, case: Case, id: MemberId, pool: &Pool) -> Vec<Case> {
        let mut cases = self.arrive(case, id, pool.offset);
        cases.retain_mut(|case| {
            let size = match pool.size.map(|size| &self.item[size].value) {
                Some(size) => {
                    self.check_presence(&case.facts, size, id);
                    self.amount(&case.facts, size, "size")
                }
                None => Some(Size::unknown()),
            };
            let size = size.inspect(|size| self.advance(case, id, size));
            case.used = case.position.number().clone();
            size.is_some()
        });
        cases
    }

    /// Moves to the first byte of a field or pool.
    fn arrive(&mut self, mut case: Case, id: MemberId, at: Option<(ExtentId, Base)>) -> Vec<Case> {
        if let Some((offset, base)) = at {
            let offset = &self.item[offset].value;
            self.check_presence(&case.facts, offset, id);
            case.position = match self.amount(&case.facts, offset, "offset") {
                None => return Vec::new(),
                Some(offset) if base == Base::Struct && !self.is_floating => offset,
                Some(_) => Size::unknown(),
            };
        }
        self.pass_mark(vec![case], Mark::Before(id))
    }

    pub(super) fn advance(&mut self, case: &mut Case, id: MemberId, size: &Size) {
        case.position = case.position.plus(size);
        self.note_size(case, id, size.number());
    }

    fn note_size(&mut self, case: &Case, id: MemberId, size: &Number) {
        if self.is_checking {
            if let Some(open) = case.open_end.filter(|_| size.single() != Some(0)) {
                self.findings.followers.entry(open).or_insert(id);
            }
            let known = self.findings.members.entry(id);
            (known.and_modify(|known| *known = known.join(size))).or_insert_with(|| size.clone());
        }
    }

    fn align(&mut self, case: &mut Case, id: MemberId, align: &Align) -> Option<()> {
        self.finish_byte(case, id);
        let to = self.alignment(&case.facts, &align.to)?;
        let offset = case.offset(&self.terms)?;
        let known = to.single().filter(|_| !self.is_floating);
        let padding = known.and_then(|to| Some((to - offset.congruence().remainder_by(to)?) % to));
        let most = padding.unwrap_or(to.bounds().max - 1);
        let up_to_most = Number::from(Interval::new(0, most));
        let written = padding.map_or(up_to_most.clone(), Number::exact);
        self.note_size(case, id, &written);
        case.position = if align.may_end_early || self.is_floating {
            case.position.plus(&up_to_most.into())
        } else if padding.is_some() {
            case.position.plus(&written.into())
        } else {
            offset.apply(BinaryOp::RoundUp, &to).into()
        };
        Some(())
    }

    fn pass_check(&mut self, case: &Case, check: &Check, id: MemberId) -> Vec<Case> {
        let test = &check.test;
        self.check_presence(&case.facts, test, id);
        let passed = case.assume(&self.terms, self.terms.of(test), true);
        self.need(code::NEVER_PASSES, test, !passed.is_empty(), |_| {
            Diagnostic::new(code::NEVER_PASSES, "this check can never pass")
                .label(test.span, "false in every case")
                .hint("compare it with the types of its fields and with the checks before it")
        });
        passed
    }

    /// Gives a mark its value. Later positions count from it, so that its uses can cancel out.
    fn pass_mark(&self, cases: Vec<Case>, mark: Mark) -> Vec<Case> {
        let terms = &*self.terms;
        let term = terms.find(&Node::Position(mark));
        let Some(term) = term.filter(|_| !self.is_floating) else {
            return cases;
        };
        let mut marked = Vec::new();
        for case in cases {
            let Some(offset) = case.offset(terms) else {
                continue;
            };
            for mut case in case.restrict(terms, term, &offset) {
                case.position = Size::of_term(terms, &case.facts, term, offset.clone());
                marked.push(case);
            }
        }
        marked
    }

    fn restrict_var(&self, cases: Vec<Case>, var: VarId, wanted: &Number) -> Vec<Case> {
        let term = self.terms.of_var(var);
        let restrict = |case: Case| case.restrict(&self.terms, term, wanted);
        cases.into_iter().flat_map(restrict).collect()
    }

    fn values_in(&self, cases: &[Case], var: VarId) -> Option<Number> {
        let term = self.terms.of_var(var);
        let values = cases
            .iter()
            .filter_map(|case| case.facts.eval(&self.terms, term));
        values.reduce(|all, value| all.join(&value))
    }

    fn note_values(&mut self, cases: &[Case], var: VarId) {
        if self.is_checking
            && let Some(values) = self.values_in(cases, var)
        {
            let known = self.findings.values.entry(var);
            (known.and_modify(|known| *known = known.join(&values))).or_insert(values);
        }
    }

    /// Adds what the members after each field say about it.
    fn narrow_values(&mut self, cases: &[Case]) {
        let mut values = std::mem::take(&mut self.findings.values);
        for (&var, known) in &mut values {
            if let Some(narrowed) = self.values_in(cases, var).and_then(|end| end.meet(known)) {
                *known = narrowed;
            }
        }
        self.findings.values = values;
    }
}
