//! The proof that the new spec reads what the old one writes.
//!
//! Both specs read one unknown file that is valid for the old spec, so the old one's checks are facts.
//! Each field of the new spec must then be present when its old field is, at the same place, in the
//! same encoding, and pass its checks. By induction in reading order, it has the same value, which is
//! why a new expression can be stated over the old fields. Whatever is not proved becomes a change.

mod additions;
mod arms;
mod checks;
mod encodings;
mod instances;
mod jumps;
mod members;
mod memory;
mod numbers;
mod side;
mod survey;
mod types;
mod unchanged;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Display;
use std::rc::Rc;

use bytespec_front::ir::{ExtentId, Interval, MemberId, Role, Spec, StructId, ValueSet, ValueType};
use bytespec_front::source::Span;

use self::memory::{Enums, Visits};
use crate::index::Index;
use crate::logic::{Aspect, Doubt, FALSE, Logic, Node, Run, Term};
use crate::pairing::Pairing;
use crate::report::{Change, Impact};
use crate::witness::{Lead, Subject, Wish};

/// Where a change is, in each spec that has the thing.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub(crate) old: Option<Span>,
    pub(crate) new: Option<Span>,
}

impl Site {
    pub(crate) fn both(old: Span, new: Span) -> Self {
        Self {
            old: Some(old),
            new: Some(new),
        }
    }

    pub(crate) fn old_only(old: Span) -> Self {
        Self {
            old: Some(old),
            new: None,
        }
    }

    pub(crate) fn new_only(new: Span) -> Self {
        Self {
            old: None,
            new: Some(new),
        }
    }
}

pub(crate) struct Prover<'a> {
    old: &'a Spec,
    new: &'a Spec,
    indexes: &'a [Index<'a>; 2],
    logic: Logic,
    host_is_big: Term,
    /// Whether the caller reads the root as big-endian.
    caller_is_big: Term,
    pairings: HashMap<(StructId, StructId), Rc<Pairing>>,
    visits: Visits,
    enums: Enums,
    /// Of the old and the new spec, once a struct needs them.
    wordings: Option<[unchanged::Wording<'a>; 2]>,
    /// The new fields that are read from some old file.
    additions_read: HashSet<(StructId, MemberId)>,
    /// The new fields that the expressions of a holder were taken to see at their defaults.
    additions_taken_as_absent: BTreeSet<(StructId, MemberId)>,
    path: Vec<String>,
    reported: HashSet<(Site, String)>,
    pub(crate) changes: Vec<Change>,
    /// One for each time that a proof failed.
    pub(crate) leads: Vec<Lead>,
    /// The old types that were found under another name.
    pub(crate) renamed: HashSet<&'a str>,
}

impl<'a> Prover<'a> {
    pub(crate) fn new(indexes: &'a [Index<'a>; 2]) -> Self {
        let (old, new) = (indexes[0].spec, indexes[1].spec);
        let files = old.sources.files.iter().chain(&new.sources.files);
        let mut logic = Logic::new(files.map(|file| file.text.len()).sum());
        let host_is_big = logic.terms.unknown(Interval::BOOL);
        let caller_is_big = logic.terms.unknown(Interval::BOOL);
        Self {
            old,
            new,
            indexes,
            logic,
            host_is_big,
            caller_is_big,
            pairings: HashMap::new(),
            visits: Visits::default(),
            enums: Enums::default(),
            wordings: None,
            additions_read: HashSet::new(),
            additions_taken_as_absent: BTreeSet::new(),
            path: Vec::new(),
            reported: HashSet::new(),
            changes: Vec::new(),
            leads: Vec::new(),
            renamed: HashSet::new(),
        }
    }

    fn pairing(&mut self, old: StructId, new: StructId) -> Rc<Pairing> {
        let pair = || {
            Rc::new(Pairing::new(
                (self.old, &self.old[old]),
                (self.new, &self.new[new]),
            ))
        };
        Rc::clone(self.pairings.entry((old, new)).or_insert_with(pair))
    }

    /// Runs `work` one step further down the path.
    fn at<T>(&mut self, step: impl Display, work: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(step.to_string());
        let result = work(self);
        self.path.pop();
        result
    }

    /// Runs `work` for the files in which `test` holds, unless there are none.
    fn given<T>(&mut self, test: Term, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let (mark, is_false) = (self.logic.mark(), self.logic.terms.not(test));
        let is_possible = !self.logic.proves_quickly(is_false) && self.logic.assume(test);
        let result = is_possible.then(|| work(self));
        self.logic.undo(mark);
        result
    }

    /// Reports `message` unless `goal` is proved.
    fn require(&mut self, goal: Term, site: Site, message: impl Display) -> bool {
        self.require_with(goal, &[], site, |_| message.to_string())
    }

    /// The same with a message that is made from the values of `watch` in the case that fails.
    fn require_with(
        &mut self,
        goal: Term,
        watch: &[Term],
        site: Site,
        message: impl FnOnce(&[Option<i128>]) -> String,
    ) -> bool {
        let Some(doubt) = self.logic.doubt(goal, watch) else {
            return true;
        };
        let is_free = doubt.choices.iter().all(|(term, _)| !self.is_tied(*term));
        let impact = if doubt.is_refuted && is_free {
            Impact::Break
        } else {
            Impact::Undecided
        };
        self.report_doubt(impact, site, message(&doubt.watched), &doubt);
        false
    }

    fn require_equal(
        &mut self,
        [old, new]: [Term; 2],
        site: Site,
        message: impl FnOnce(Option<(i128, i128)>) -> String,
    ) -> bool {
        let goal = self.logic.terms.eq(old, new);
        self.require_with(goal, &[old, new], site, |values| {
            message(values[0].zip(values[1]))
        })
    }

    /// Reports a break, if any file gets here.
    fn fail(&mut self, site: Site, message: impl Display) {
        self.require(FALSE, site, message);
    }

    /// Reports a change that may be harmless, but that the proof does not cover.
    fn give_up(&mut self, site: Site, message: impl Display) {
        if let Some(doubt) = self.logic.doubt(FALSE, &[]) {
            self.report_doubt(Impact::Undecided, site, message.to_string(), &doubt);
        }
    }

    /// Reports a change that old files do not notice.
    fn note(&mut self, impact: Impact, site: Site, message: impl Display) {
        self.record(impact, site, message.to_string(), String::new());
    }

    fn report_doubt(&mut self, impact: Impact, site: Site, message: String, doubt: &Doubt) {
        let wishes = doubt.setting.iter().filter_map(|(term, values)| {
            Some(Wish {
                subject: self.subject(*term)?,
                values: values.clone(),
            })
        });
        let broken = self
            .visits
            .open
            .last()
            .copied()
            .filter(|_| impact == Impact::Break);
        self.leads.push(Lead {
            wishes: wishes.collect(),
            broken,
        });
        // A later choice of one value narrows an earlier one.
        let choices = doubt.choices.iter().enumerate();
        let last = choices.filter(|(index, (term, _))| {
            doubt.choices[index + 1..]
                .iter()
                .all(|later| later.0 != *term)
        });
        let case: Vec<String> = last
            .filter_map(|(_, (term, values))| self.describe(*term, values))
            .collect();
        self.record(impact, site, message, case.join(" and "));
    }

    fn record(&mut self, impact: Impact, site: Site, message: String, case: String) {
        if self.reported.insert((site, message.clone())) {
            let old = site.old.map(|span| self.indexes[0].locate(span));
            let new = site.new.map(|span| self.indexes[1].locate(span));
            self.changes.push(Change {
                impact,
                path: self.path.concat(),
                message,
                case,
                old,
                new,
            });
        }
    }

    /// Whether a term is an offset or a computed field, to which a writer cannot give just any value.
    fn is_tied(&self, term: Term) -> bool {
        let Node::Field(_, id, var) = *self.logic.terms.node(term) else {
            return false;
        };
        let item = &self.old[id];
        let is_offset = |extent: &ExtentId| {
            let member = item[*extent].member;
            jumps::jump(item, member).is_some_and(|(offset, _)| offset == *extent)
        };
        match item.field_of(var).map(|field| &field.role) {
            Some(Role::Computed(_)) => true,
            Some(Role::Measured(extents)) => extents.iter().any(is_offset),
            _ => false,
        }
    }

    fn subject(&self, term: Term) -> Option<Subject> {
        match *self.logic.terms.node(term) {
            Node::Field(_, id, var) => Some(Subject { id, var, run: None }),
            Node::Run(bits, run) => Some(Subject {
                run: Some(run),
                ..self.subject(bits)?
            }),
            Node::Index(whole, _) | Node::Of(whole, Aspect::Arm(_)) => self.subject(whole),
            _ => None,
        }
    }

    /// Such as "`version` is 5 | 7..=9".
    fn describe(&self, term: Term, values: &ValueSet) -> Option<String> {
        let order = if values.contains(1) {
            "big-endian"
        } else {
            "little-endian"
        };
        let (name, ty) = match *self.logic.terms.node(term) {
            _ if term == self.host_is_big => return Some(format!("the host is {order}")),
            _ if term == self.caller_is_big => return Some(format!("the file is {order}")),
            Node::Of(_, Aspect::IsBigEndian) => return Some(format!("the file is {order}")),
            Node::Field(_, id, var) => {
                let var = &self.old[id][var];
                (format!("`{}`", var.name.text), var.ty.clone())
            }
            Node::Run(bits, run) => {
                let Subject { id, var, .. } = self.subject(bits)?;
                let (holder, ValueType::Bits(bits)) =
                    (&self.old[id][var].name.text, &self.old[id][var].ty)
                else {
                    return None;
                };
                match self.old[*bits]
                    .runs
                    .iter()
                    .find(|named| Run::of(named) == run)
                {
                    Some(named) => (format!("`{holder}.{}`", named.name.text), ValueType::Int),
                    None => (
                        format!("the run at bit {} of `{holder}`", run.shift),
                        ValueType::Int,
                    ),
                }
            }
            _ => return None,
        };
        Some(format!(
            "{name} is {}",
            crate::report::values(self.old, &ty, values)
        ))
    }
}
