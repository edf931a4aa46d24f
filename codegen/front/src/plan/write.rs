//! The steps that write a struct.
//!
//! Members are placed in order, and every other task is done as soon as what it needs is done. When a
//! member needs a value that only the bytes of a later field can give, that field is staged. If it is
//! pooled, it goes into its pool at once.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::obstacles;
use super::placement::Placements;
use super::runs::{Unit, units};
use super::tasks::{Task, Tasks};
use crate::diagnostic::Diagnostic;
use crate::ir::{MemberId, MemberKind, Role, Spec, Struct, WriteStep};

pub(super) fn plan(
    spec: &Spec,
    item: &Struct,
    placements: &Placements,
    errors: &mut Vec<Diagnostic>,
) -> Vec<WriteStep> {
    let mut scheduler = Scheduler::new(item, placements, errors);
    let has_step = |id: MemberId| {
        !item[id]
            .as_field()
            .is_some_and(crate::ir::Field::is_only_viewed)
    };
    for unit in units(spec, item, 0..item.members.len(), has_step) {
        scheduler.place(unit);
    }
    scheduler.complete(Task::Finish);
    scheduler.flush();
    // Whatever is left waits in a circle.
    for task in scheduler.tasks.eager() {
        scheduler.demand(task, task);
    }
    scheduler.steps
}

struct Scheduler<'a> {
    tasks: Tasks<'a>,
    placements: &'a Placements,
    errors: &'a mut Vec<Diagnostic>,
    steps: Vec<WriteStep>,
    done: HashSet<Task>,
    /// For each eager task, the number of its needs that are not done.
    missing: HashMap<Task, usize>,
    /// For each task, the eager ones that need it.
    waiting: HashMap<Task, Vec<Task>>,
    ready: BTreeSet<(Option<MemberId>, Task)>,
    /// The fields that were written as zeros.
    blank: HashSet<MemberId>,
}

impl<'a> Scheduler<'a> {
    fn new(item: &'a Struct, placements: &'a Placements, errors: &'a mut Vec<Diagnostic>) -> Self {
        let mut scheduler = Self {
            tasks: Tasks::new(item),
            placements,
            errors,
            steps: Vec::new(),
            done: HashSet::new(),
            missing: HashMap::new(),
            waiting: HashMap::new(),
            ready: BTreeSet::new(),
            blank: HashSet::new(),
        };
        for task in scheduler.tasks.eager() {
            let needs = scheduler.tasks.needs(task);
            if needs.is_empty() {
                scheduler
                    .ready
                    .insert((scheduler.tasks.member_of(task), task));
            }
            scheduler.missing.insert(task, needs.len());
            for need in needs {
                scheduler.waiting.entry(need).or_default().push(task);
            }
        }
        scheduler
    }

    fn place(&mut self, unit: Unit) {
        let item = self.tasks.item;
        let members = unit.members();
        self.flush();
        if matches!(unit, Unit::Member(id) if self.done.contains(&Task::Place(id))) {
            return;
        }
        for &id in &members {
            for need in self.tasks.needs(Task::Place(id)) {
                self.demand(need, Task::Place(id));
            }
        }
        let reached = members.iter().filter(|&&id| item.notes_cursor(id));
        self.steps.extend(reached.map(|&id| WriteStep::Reach(id)));
        for &id in &members {
            let is_blank = item[id].as_field().is_some_and(|field| match field.role {
                Role::Computed(_) | Role::Measured(_) | Role::Implied(_) | Role::Collected(_) => {
                    !self.done.contains(&Task::Bind(field.var))
                }
                Role::Checksum(_) => true,
                Role::Stored | Role::Magic(_) | Role::Constant(_) => false,
            });
            self.blank.extend(is_blank.then_some(id));
            self.complete(Task::Encode(id));
            self.complete(Task::Place(id));
        }
        match unit {
            Unit::Run(run) => self.steps.push(WriteStep::Run(run)),
            Unit::Member(id) => match item[id].kind {
                MemberKind::Let { .. } | MemberKind::Assert(_) | MemberKind::ChooseOrder(_) => {}
                MemberKind::Field(ref field) if field.is_pinned() => {}
                _ => self.steps.push(WriteStep::Member(id)),
            },
        }
    }

    fn complete(&mut self, task: Task) {
        self.done.insert(task);
        for waiter in self.waiting.remove(&task).unwrap_or_default() {
            let missing = self
                .missing
                .entry(waiter)
                .and_modify(|missing| *missing -= 1);
            if *missing.or_default() == 0 {
                self.ready.insert((self.tasks.member_of(waiter), waiter));
            }
        }
    }

    /// Does every eager task that can be done.
    fn flush(&mut self) {
        while let Some((_, task)) = self.ready.pop_first() {
            self.perform(task);
        }
    }

    fn perform(&mut self, task: Task) {
        if self.done.contains(&task) {
            return;
        }
        self.steps.extend(match task {
            Task::Count(extent) => Some(WriteStep::Count(extent)),
            Task::Tally(id) => Some(WriteStep::Tally(id)),
            Task::Bind(var) => Some(WriteStep::Bind(var)),
            Task::ChooseOrder(id) => Some(WriteStep::Member(id)),
            Task::VerifyPresence(id) => Some(WriteStep::VerifyPresence(id)),
            Task::VerifyArm(id) => Some(WriteStep::VerifyArm(id)),
            Task::VerifyCheck(id) => Some(WriteStep::VerifyCheck(id)),
            Task::VerifyExtent(extent) => Some(WriteStep::VerifyExtent(extent)),
            Task::Encode(id) => Some(WriteStep::Stage(id)),
            Task::Patch(id) => self.blank.contains(&id).then_some(WriteStep::Patch(id)),
            Task::Place(id) => Some(WriteStep::Member(id)),
            Task::Finish => None,
        });
        if let Task::Place(id) = task {
            self.complete(Task::Encode(id));
        }
        self.complete(task);
    }

    /// Gets a task done now for `client`'s sake, staging what it takes, or says why that cannot be.
    fn demand(&mut self, goal: Task, client: Task) {
        if self.done.contains(&goal) {
            return;
        }
        let mut path: Vec<Task> = Vec::new();
        let mut on_path = HashSet::new();
        // For the client and for each task on the path, the needs that are still to be looked at.
        let mut pending = vec![vec![goal].into_iter()];
        while let Some(needs) = pending.last_mut() {
            let Some(task) = needs.find(|need| !self.done.contains(need)) else {
                pending.pop();
                if let Some(task) = path.pop() {
                    on_path.remove(&task);
                    self.perform(task);
                    self.flush();
                }
                continue;
            };
            let obstacle = if on_path.contains(&task) {
                let circle: Vec<Task> = path.iter().copied().skip_while(|&t| t != task).collect();
                Some(obstacles::circle(&self.tasks, &circle))
            } else {
                obstacles::out_of_turn(&self.tasks, self.placements, client, &path, task)
            };
            if let Some(error) = obstacle {
                self.errors.push(error);
                // Going on as if it had worked finds other mistakes, and not this one again.
                for task in path {
                    self.complete(task);
                }
                return self.flush();
            }
            path.push(task);
            on_path.insert(task);
            pending.push(self.tasks.needs(task).into_iter());
        }
    }
}
