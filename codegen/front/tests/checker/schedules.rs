//! Every write plan of a random struct keeps the promises that back ends rely on.

use std::collections::HashSet;

use bytespec_front::compile;
use bytespec_front::ir::{
    Coverage, Expr, ExprKind, ExtentId, ExtentUsage, Mark, MemberId, MemberKind, Placement, Role,
    Struct, VarId, VarKind, WriteStep,
};
use fastrand::Rng;

use crate::support::write_plan;

const SEEDS: u64 = 1500;

/// Numbers `n0` to `n2`, then data `d0` to `d3`, which refer to each other at random.
fn random_struct(rng: &mut Rng) -> String {
    let numbers = [
        "u8",
        "u32",
        "uleb128",
        "u32 where # < 99",
        "u32 = len(@)",
        "u32 = size_of(@)",
        "uleb128 = # + 1",
        "u32 = offset_of(@)",
    ];
    let data = [
        "[u16; #]",
        "[cstr; ..] within #",
        "[u8; ..] within # - #",
        "[u8; 2] at #",
        "[Part(#); 2]",
        "[cstr; #] within #",
        "[u8; 3], _: zeros(-# & 3)",
        "[u8; 1], assert # != 7",
        "[u8; 1], c$: u32 = crc32(..=@)",
        "[u8; 1], o$: cstr if # > 0",
        "[u8; 1], p$: Part(#)",
        "[u8; 1], m$: match # { 0 => none, _ => some: [u8; #] }",
    ];
    let names = ["n0", "n1", "n2", "d0", "d1", "d2", "d3"];
    let mut text = String::from("struct A { ");
    for (index, name) in names.into_iter().enumerate() {
        let template = *rng
            .choice(if index < 3 { &numbers[..] } else { &data })
            .unwrap();
        text += &format!("{name}: ");
        for symbol in template.chars() {
            match symbol {
                '#' => text += names[rng.usize(0..3)],
                '@' => text += names[rng.usize(3..7)],
                '$' => text += name,
                _ => text.push(symbol),
            }
        }
        text += ", ";
    }
    text + "} struct Part(n: u64) { data: [u8; n] }"
}

/// What the steps so far have provided.
struct Progress<'a> {
    item: &'a Struct,
    bound: HashSet<VarId>,
    counted: HashSet<ExtentId>,
    encoded: HashSet<MemberId>,
    placed: Vec<MemberId>,
    blank: HashSet<MemberId>,
}

impl Progress<'_> {
    fn is_observed(&self, id: ExtentId) -> bool {
        let member = self.item[id].member;
        let placement = self.item[member].as_field().map(|field| &field.placement);
        match placement {
            Some(Placement::At { offset, .. }) if *offset == id => self.placed.contains(&member),
            _ => self.counted.contains(&id) || self.encoded.contains(&member),
        }
    }

    fn is_known(&self, var: VarId) -> bool {
        let role = self.item.field_of(var).map(|field| &field.role);
        self.bound.contains(&var) || matches!(role, Some(Role::Stored | Role::Constant(_)))
    }

    fn has_mark(&self, mark: Mark) -> bool {
        match mark {
            Mark::Before(id) | Mark::After(id) => self.placed.contains(&id),
            other => other == Mark::Start,
        }
    }

    fn can_compute(&self, expr: &Expr) -> bool {
        let is_ready = match expr.kind {
            ExprKind::Var(var) => self.is_known(var),
            ExprKind::Position(mark) => self.has_mark(mark),
            ExprKind::Observed(extent) => self.is_observed(extent),
            _ => true,
        };
        is_ready
            && expr
                .operands()
                .into_iter()
                .all(|part| self.can_compute(part))
    }

    fn can_bind(&self, var: VarId) -> bool {
        let can_invert = |&id: &ExtentId| match &self.item[id].usage {
            ExtentUsage::Derives { inverse, .. } => self.can_compute(inverse),
            _ => false,
        };
        match self.item.field_of(var).map(|field| &field.role) {
            Some(Role::Computed(value)) => self.can_compute(value),
            Some(Role::Measured(sources)) => sources.iter().all(can_invert),
            _ => false,
        }
    }

    fn encode(&mut self, id: MemberId) -> bool {
        let own = self
            .item
            .extents
            .iter()
            .filter(|extent| extent.member == id);
        let mut given = own.filter(|extent| matches!(extent.usage, ExtentUsage::Given));
        let is_ready = given.all(|extent| self.can_compute(&extent.value));
        self.encoded.insert(id);
        is_ready
    }

    fn place(&mut self, id: MemberId) -> bool {
        let is_in_order = self.placed.last() < Some(&id);
        self.placed.push(id);
        let is_ready = match &self.item[id].kind {
            MemberKind::Field(field)
                if !matches!(field.role, Role::Stored) && !self.is_known(field.var) =>
            {
                self.blank.insert(id);
                field.ty.as_code().is_none()
            }
            MemberKind::Skip(size) => self.can_compute(size),
            _ => true,
        };
        is_in_order && is_ready && self.encode(id)
    }

    fn patch(&mut self, id: MemberId) -> bool {
        let field = self.item[id].as_field().unwrap();
        self.blank.remove(&id)
            && match &field.role {
                Role::Checksum(sum) => match sum.coverage {
                    Coverage::Range(_, end @ Mark::After(last)) => {
                        self.has_mark(end) && self.blank.iter().all(|&other| other > last)
                    }
                    _ => false,
                },
                _ => self.bound.contains(&field.var),
            }
    }

    /// Takes a step, and says whether all that it needs was there.
    fn take(&mut self, step: &WriteStep) -> bool {
        let item = self.item;
        match *step {
            WriteStep::Reach(_) | WriteStep::Tally(_) => true,
            WriteStep::Count(id) => !self.is_observed(id) && self.counted.insert(id),
            WriteStep::Bind(var) => self.can_bind(var) && self.bound.insert(var),
            WriteStep::Stage(id) => !self.encoded.contains(&id) && self.encode(id),
            WriteStep::Run(ref run) => run.slots.iter().all(|slot| self.place(slot.member)),
            WriteStep::Member(id) => self.place(id),
            WriteStep::Patch(id) => self.patch(id),
            WriteStep::VerifyExtent(id) => {
                self.is_observed(id) && self.can_compute(&item[id].value)
            }
            WriteStep::VerifyPresence(id)
            | WriteStep::VerifyArm(id)
            | WriteStep::VerifyCheck(id) => {
                let tests = item.member_exprs(id).into_iter();
                let tests = tests.take(if matches!(step, WriteStep::VerifyCheck(_)) {
                    usize::MAX
                } else {
                    1
                });
                tests.into_iter().all(|test| self.can_compute(test))
            }
        }
    }
}

#[test]
fn each_step_has_what_it_needs_and_nothing_is_left_blank() {
    let (mut planned, mut staged) = (0, 0);
    for seed in 0..SEEDS {
        let text = random_struct(&mut Rng::with_seed(seed));
        let Ok(spec) = compile("random.bspec", &text) else {
            continue;
        };
        let item = &spec.structs[0];
        let mut progress = Progress {
            item,
            bound: HashSet::new(),
            counted: HashSet::new(),
            encoded: HashSet::new(),
            placed: Vec::new(),
            blank: HashSet::new(),
        };
        let plan = write_plan(item);
        for step in &item.write {
            assert!(progress.take(step), "{step:?} in {plan}\n{text}");
        }
        let is_written = |kind: &VarKind| match kind {
            VarKind::Field(id) => progress.placed.contains(id) && !progress.blank.contains(id),
            _ => true,
        };
        assert!(
            item.vars.iter().all(|var| is_written(&var.kind)),
            "{plan}\n{text}"
        );
        planned += 1;
        staged += u64::from(plan.contains("stage"));
    }
    assert!(
        planned > SEEDS / 4 && staged > SEEDS / 50,
        "{planned} planned, {staged} staged"
    );
}
