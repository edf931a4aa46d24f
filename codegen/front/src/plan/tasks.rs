//! The things that a writer does for one struct, and what each must wait for.

use super::marks::members_between;
use crate::analysis::file_checksums::covers_file;
use crate::ir::{
    BinaryOp, Check, Checksum, Coverage, Expr, ExprKind, ExtentId, ExtentUsage, Field, Mark,
    MemberId, MemberKind, Order, Placement, Role, Struct, Type, VarId, VarKind,
};

/// Tasks that are ready at the same time, for the same member, are done in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Task {
    Count(ExtentId),
    Tally(MemberId),
    Bind(VarId),
    ChooseOrder(MemberId),
    VerifyPresence(MemberId),
    VerifyArm(MemberId),
    VerifyCheck(MemberId),
    VerifyExtent(ExtentId),
    /// Produces a field's bytes: in place, or on the side if something cannot wait for that.
    Encode(MemberId),
    /// Puts a member in its place, which gives it its marks.
    Place(MemberId),
    /// Reaches the struct's end.
    Finish,
    /// Gives a derived field its final bytes.
    Patch(MemberId),
}

impl Task {
    /// Whether it is done as soon as it can be, as opposed to when the members' order says.
    pub(super) fn is_eager(self) -> bool {
        !matches!(self, Self::Encode(_) | Self::Place(_) | Self::Finish)
    }
}

/// Lists the tasks of one struct.
pub(super) struct Tasks<'a> {
    pub(super) item: &'a Struct,
    order_choice: Option<MemberId>,
}

fn is_bound(field: &Field) -> bool {
    matches!(
        field.role,
        Role::Computed(_) | Role::Measured(_) | Role::Implied(_) | Role::Collected(_)
    )
}

/// Whether a field has a check that its value can fail. That of a derived tag only lists the arms' tags.
fn needs_check(field: &Field) -> bool {
    let is_own =
        |check: &Check| !matches!(&field.role, Role::Implied(tag) if tag.span == check.test.span);
    field.check.as_ref().is_some_and(is_own)
}

fn has_patch(field: &Field) -> bool {
    is_bound(field) || matches!(field.role, Role::Checksum(_))
}

impl<'a> Tasks<'a> {
    pub(super) fn new(item: &'a Struct) -> Self {
        let is_choice = |&id: &MemberId| matches!(item[id].kind, MemberKind::ChooseOrder(_));
        Self {
            item,
            order_choice: item.reading_order().find(is_choice),
        }
    }

    /// Every eager task.
    pub(super) fn eager(&self) -> Vec<Task> {
        let item = self.item;
        let mut tasks = Vec::new();
        for &param in &item.params {
            tasks.extend(self.source_of(param));
        }
        for id in (0..item.members.len()).map(MemberId) {
            match &item[id].kind {
                MemberKind::Let { var, .. } => tasks.push(Task::Bind(*var)),
                MemberKind::Assert(_) => tasks.push(Task::VerifyCheck(id)),
                MemberKind::ChooseOrder(_) => tasks.push(Task::ChooseOrder(id)),
                MemberKind::Field(field) if field.is_pinned() && !field.is_only_viewed() => {
                    tasks.push(Task::Bind(field.var));
                    tasks.extend(needs_check(field).then_some(Task::VerifyCheck(id)));
                    tasks.extend(self.presence_check(id));
                }
                MemberKind::Field(field) if !field.is_pinned() => {
                    tasks.extend(is_bound(field).then_some(Task::Bind(field.var)));
                    tasks.extend(has_patch(field).then_some(Task::Patch(id)));
                    tasks.extend(needs_check(field).then_some(Task::VerifyCheck(id)));
                    tasks.extend(self.shape_checks(id));
                    tasks.extend(item.tallied(id).map(|_| Task::Tally(id)));
                }
                _ => {}
            }
        }
        for (id, extent) in item.extents.iter().enumerate() {
            let id = ExtentId(id);
            let is_read_only = item[extent.member]
                .as_field()
                .is_some_and(crate::ir::Field::is_pinned);
            if !is_read_only
                && !matches!(
                    extent.usage,
                    ExtentUsage::Given | ExtentUsage::Collects { .. }
                )
            {
                tasks.extend(Some(self.observer(id)).filter(|task| task.is_eager()));
                tasks.extend((!self.is_self_evident(id)).then_some(Task::VerifyExtent(id)));
            }
        }
        tasks
    }

    /// The member that a task is for. That of a parameter, or of the end, is `None`.
    pub(super) fn member_of(&self, task: Task) -> Option<MemberId> {
        match task {
            Task::Count(extent) => match self.item[extent].usage {
                ExtentUsage::Derives { var, .. } => self.member_of(Task::Bind(var)),
                _ => Some(self.item[extent].member),
            },
            Task::VerifyExtent(extent) => Some(self.item[extent].member),
            Task::Bind(var) => match self.item[var].kind {
                VarKind::Field(id)
                | VarKind::Let(id)
                | VarKind::Pool(id)
                | VarKind::Carried(id) => Some(id),
                VarKind::Param { .. } | VarKind::Element => None,
            },
            Task::Tally(id)
            | Task::ChooseOrder(id)
            | Task::Encode(id)
            | Task::Place(id)
            | Task::Patch(id) => Some(id),
            Task::VerifyPresence(id) | Task::VerifyArm(id) | Task::VerifyCheck(id) => Some(id),
            Task::Finish => None,
        }
    }

    /// Whether a member is pooled and nothing asks where the cursor is at its turn, so that it can be written earlier.
    pub(super) fn is_free_entry(&self, id: MemberId) -> bool {
        let item = self.item;
        let is_at_it = |kind: &ExprKind| matches!(kind, ExprKind::Position(mark) if mark_source(*mark) == Some(Task::Place(id)));
        let mut exprs = item
            .reading_order()
            .flat_map(|member| item.member_exprs(member));
        (item[id].as_field())
            .is_some_and(|field| matches!(field.placement, Placement::Pooled { .. }))
            && item.trailer.is_none()
            && !item.member_exprs(id).iter().any(|expr| expr.uses_cursor())
            && !exprs.any(|expr| expr.has(&is_at_it))
    }

    /// What must be done before a task. A `Place` also waits for the members before it.
    pub(super) fn needs(&self, task: Task) -> Vec<Task> {
        let item = self.item;
        let mut needs = Vec::new();
        let mut exprs: Vec<&Expr> = Vec::new();
        match task {
            Task::Count(_) | Task::Finish => {}
            Task::Tally(id) => {
                let carries = item
                    .tallied(id)
                    .into_iter()
                    .flat_map(|array| &array.carries);
                exprs.extend(carries.flat_map(|carry| [&carry.first, &carry.next]));
            }
            Task::Bind(var) => return self.binding_needs(var),
            Task::Encode(id) | Task::Place(id) => return self.writing_needs(id, task),
            Task::Patch(id) => return self.patch_needs(id),
            Task::ChooseOrder(id) => exprs = item.member_exprs(id),
            Task::VerifyPresence(id) => {
                exprs.extend(&item[id].condition);
                let measured = item[id].as_field().filter(|field| is_bound(field));
                needs.extend(measured.map(|field| Task::Bind(field.var)));
            }
            Task::VerifyArm(id) => {
                needs.extend(self.presence_check(id));
                if let Some(Type::Match(choice)) = item[id].as_field().map(|f| f.ty.content()) {
                    exprs.push(&choice.tag);
                    needs.extend(choice.tag.look().map(|_| Task::Encode(id)));
                }
            }
            Task::VerifyCheck(id) => match item[id].as_field() {
                Some(field) => {
                    needs.extend(self.presence_check(id));
                    needs.extend(self.source_of(field.var));
                    exprs.extend(&item[id].condition);
                    exprs.extend(field.check.iter().map(|check| &check.test));
                }
                None => exprs = item.member_exprs(id),
            },
            Task::VerifyExtent(extent) => {
                needs.push(self.observer(extent));
                needs.extend(self.shape_checks(item[extent].member));
                exprs.push(&item[extent].value);
                needs.extend(
                    item[extent]
                        .value
                        .look()
                        .map(|_| Task::Encode(item[extent].member)),
                );
            }
        }
        self.add_inputs(&exprs, &mut needs);
        needs
    }

    fn add_inputs(&self, exprs: &[&Expr], needs: &mut Vec<Task>) {
        for expr in exprs {
            expr.walk(&mut |part| match part.kind {
                ExprKind::Var(var) => needs.extend(self.source_of(var)),
                ExprKind::Position(mark) => needs.extend(mark_source(mark)),
                ExprKind::Remaining(cursor) => needs.extend(cursor.and_then(mark_source)),
                ExprKind::Peek(cursor, peek) => {
                    needs.extend(cursor.and_then(mark_source));
                    let choice = self
                        .order_choice
                        .filter(|_| self.item[peek].order == Order::Chosen);
                    needs.extend(choice.map(Task::ChooseOrder));
                }
                ExprKind::Observed(extent) => needs.push(self.observer(extent)),
                _ => {}
            });
        }
    }

    /// The task after which an expression may name a variable.
    fn source_of(&self, var: VarId) -> Option<Task> {
        match &self.item[var].kind {
            VarKind::Param { derived_from, .. } => derived_from.first().map(|_| Task::Bind(var)),
            VarKind::Let(_) => Some(Task::Bind(var)),
            VarKind::Field(_) if self.item.foreseen.contains_key(&var) => Some(Task::Bind(var)),
            VarKind::Carried(id) if self.item.tallied(*id).is_some() => Some(Task::Tally(*id)),
            VarKind::Carried(id) => Some(Task::Encode(*id)),
            VarKind::Field(_) if is_bound(self.item.field_of(var)?) => Some(Task::Bind(var)),
            // Conditions prove that it is there only once the value is known to agree with them.
            VarKind::Field(id) if self.item.is_optional(*id) && !self.item.is_foreseen(*id) => {
                self.presence_check(*id)
            }
            VarKind::Field(_) | VarKind::Pool(_) | VarKind::Element => None,
        }
    }

    fn presence_check(&self, id: MemberId) -> Option<Task> {
        let field = self.item[id].as_field()?;
        let can_disagree = match field.role {
            Role::Stored => field.is_owned(),
            Role::Measured(_) => field.default.is_some(),
            _ => false,
        };
        (can_disagree && self.item[id].condition.is_some()).then_some(Task::VerifyPresence(id))
    }

    /// The checks that a field is there when it should be, and in the right arm.
    fn shape_checks(&self, id: MemberId) -> impl Iterator<Item = Task> {
        let is_match = |field: &&Field| matches!(field.ty.content(), Type::Match(_));
        let gives_tag = |field: &Field| {
            let mut tags = self
                .item
                .fields()
                .filter_map(|(_, tag)| tag.as_derived_tag());
            tags.any(|(user, _)| user == field.var)
        };
        let arm = self.item[id]
            .as_field()
            .filter(is_match)
            .filter(|field| !gives_tag(field));
        (self.presence_check(id).into_iter()).chain(arm.map(|_| Task::VerifyArm(id)))
    }

    /// The task that observes an extent.
    fn observer(&self, extent: ExtentId) -> Task {
        let id = self.item[extent].member;
        match self.item[id].as_field() {
            Some(field) if field.ty.has_length(extent) => Task::Count(extent),
            Some(field) if offset_of(field) != Some(extent) => Task::Encode(id),
            _ => Task::Place(id),
        }
    }

    /// Whether binding a variable from this extent makes the extent's value equal what was observed.
    fn is_self_evident(&self, extent: ExtentId) -> bool {
        let ExtentUsage::Derives { var, .. } = self.item[extent].usage else {
            return false;
        };
        let field = self.member_of(Task::Bind(var));
        self.item.sources_of(var) == [extent]
            && field.is_none_or(|id| self.item[id].condition.is_none())
            && is_shifted(&self.item[extent].value, var)
    }

    fn binding_needs(&self, var: VarId) -> Vec<Task> {
        let (mut needs, mut exprs) = (Vec::new(), Vec::new());
        if let Some(member) = self.member_of(Task::Bind(var)).map(|id| &self.item[id]) {
            exprs.extend(&member.condition);
            match (&member.kind, member.as_field().map(|field| &field.role)) {
                (MemberKind::Let { value, .. }, _)
                | (_, Some(Role::Computed(value) | Role::Implied(value))) => {
                    exprs.push(value);
                }
                (_, Some(Role::Collected(user))) => needs.push(Task::Encode(*user)),
                (MemberKind::Field(field), _) => {
                    if let Placement::Pinned { offset, .. } = &field.placement {
                        exprs.push(offset);
                        exprs.extend(self.item.type_exprs(&field.ty));
                        needs.extend(
                            self.order_choice
                                .filter(|_| {
                                    field.order == Order::Chosen || field.bit_order == Order::Chosen
                                })
                                .map(Task::ChooseOrder),
                        );
                    }
                }
                _ => {}
            }
        }
        for &extent in self.item.sources_of(var) {
            needs.push(self.observer(extent));
            if let ExtentUsage::Derives { inverse, .. } = &self.item[extent].usage {
                exprs.push(inverse);
            }
        }
        self.add_inputs(&exprs, &mut needs);
        needs
    }

    /// What it takes to encode a member, or to encode and place it.
    fn writing_needs(&self, id: MemberId, task: Task) -> Vec<Task> {
        let item = self.item;
        let mut needs = Vec::new();
        let exprs = match &item[id].kind {
            MemberKind::Field(field) if field.is_pinned() => Vec::new(),
            MemberKind::Field(field) => {
                for &(from, to) in &field.lent_ranges {
                    needs.extend(self.patches_between(from, to).map(Task::Patch));
                }
                if field.order == Order::Chosen || field.bit_order == Order::Chosen {
                    needs.extend(self.order_choice.map(Task::ChooseOrder));
                }
                if is_bound(field) && !field.is_patchable() {
                    needs.push(Task::Bind(field.var));
                }
                let mut exprs = self.item.given_exprs(&field.ty);
                exprs.extend(field.pointer.iter().map(|pointer| &pointer.base));
                if task == Task::Place(id) {
                    exprs.extend(offset_of(field).and_then(|offset| self.given(offset)));
                }
                // The owned value says whether an optional stored field is written.
                if !(item.is_optional(id) && matches!(field.role, Role::Stored)
                    || item.is_foreseen(id))
                {
                    exprs.extend(&item[id].condition);
                }
                exprs
            }
            MemberKind::Pool(pool) => {
                let extents = pool.offset.map(|(id, _)| id).into_iter().chain(pool.size);
                extents.filter_map(|extent| self.given(extent)).collect()
            }
            MemberKind::Skip(_) | MemberKind::Align(_) => item.member_exprs(id),
            _ => Vec::new(),
        };
        self.add_inputs(&exprs, &mut needs);
        let is_here = |kind: &ExprKind| matches!(kind, ExprKind::Here);
        needs.extend(
            exprs
                .iter()
                .any(|expr| expr.has(&is_here))
                .then_some(Task::Place(id)),
        );
        // An array needs nothing of those that it collects.
        let is_collected =
            |field: &Field| matches!(field.role, Role::Collected(user) if user == id);
        needs.retain(|need| !matches!(*need, Task::Bind(var) if item.field_of(var).is_some_and(is_collected)));
        if task == Task::Place(id) {
            let extents = item.paddable_extents(id);
            let goals: Vec<&Expr> = extents.filter_map(|id| item[id].goal_expr()).collect();
            self.add_inputs(&goals, &mut needs);
            // A field knows where it starts while it is written in place.
            needs.retain(|&need| need != task);
        }
        needs
    }

    fn given(&self, extent: ExtentId) -> Option<&'a Expr> {
        let extent = &self.item[extent];
        matches!(extent.usage, ExtentUsage::Given).then_some(&extent.value)
    }

    fn patch_needs(&self, id: MemberId) -> Vec<Task> {
        let mut needs = vec![Task::Place(id)];
        match self.item[id]
            .as_field()
            .map(|field| (&field.role, field.var))
        {
            Some((Role::Checksum(checksum), _)) => {
                needs.extend(self.checksum_needs(id, checksum));
                self.add_inputs(&Vec::from_iter(checksum.exprs()), &mut needs);
            }
            Some((_, var)) => needs.push(Task::Bind(var)),
            None => {}
        }
        needs
    }

    /// The fields in a range that must have their final bytes before those are summed.
    fn patches_between(&self, from: Mark, to: Mark) -> impl Iterator<Item = MemberId> {
        let is_patched = |field: &Field| has_patch(field) && !covers_file(field);
        members_between(self.item, from, to)
            .map(MemberId)
            .filter(move |&id| self.item[id].as_field().is_some_and(is_patched))
    }

    fn checksum_needs(&self, id: MemberId, checksum: &Checksum) -> Vec<Task> {
        let (from, to) = match checksum.coverage {
            Coverage::Range(from, to) => (from, to),
            Coverage::File => (Mark::Start, Mark::End),
            Coverage::Pooled(member) | Coverage::Plain(member) => return vec![Task::Place(member)],
        };
        let is_summed = |&other: &MemberId| other != id && !checksum.zeroed.contains(&other);
        let mut ranges = Vec::from_iter(checksum.parts.is_empty().then_some((from, to)));
        ranges.extend(checksum.parts.iter().filter_map(|part| match *part {
            crate::ir::SumPart::Range(from, to) => Some((from, to)),
            crate::ir::SumPart::Value(_) | crate::ir::SumPart::Given(..) => None,
        }));
        let covered = ranges
            .into_iter()
            .flat_map(|(from, to)| self.patches_between(from, to));
        let patches = covered.filter(is_summed).map(Task::Patch);
        let zeroed = checksum.zeroed.iter().copied().map(Task::Place);
        let ends = [from, to].into_iter().filter_map(mark_source);
        ends.chain(zeroed).chain(patches).collect()
    }
}

fn mark_source(mark: Mark) -> Option<Task> {
    match mark {
        Mark::Start => None,
        Mark::Reached(id) | Mark::Before(id) | Mark::After(id) => Some(Task::Place(id)),
        Mark::End => Some(Task::Finish),
    }
}

fn offset_of(field: &Field) -> Option<ExtentId> {
    match field.placement {
        Placement::At { offset, .. } | Placement::Pooled { offset, .. } => Some(offset),
        Placement::Next | Placement::Pinned { .. } => None,
    }
}

/// Whether an expression is the variable plus or minus constants, which has an exact inverse.
fn is_shifted(expr: &Expr, var: VarId) -> bool {
    match &expr.kind {
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) => {
            (b.as_const().is_some() && is_shifted(a, var))
                || (a.as_const().is_some() && is_shifted(b, var))
        }
        _ => expr.as_var() == Some(var),
    }
}
