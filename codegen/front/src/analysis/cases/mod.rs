//! Follows each struct's members case by case, to learn its sizes and to check what depends on values.
//!
//! A case is a set of facts about the struct's expressions, with a position. Cases split at conditions,
//! arms and few-valued sizes or arguments, and `where` and `assert` narrow them. Whatever is dropped to
//! keep them few only makes the rest cover more, so what holds in all cases holds for all valid data.

mod arms;
mod bits;
mod case;
mod checker;
mod claims;
mod coverage;
mod describe;
mod facts;
mod members;
mod presence;
mod ragged;
mod size;
mod term;
mod types;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use self::checker::Checker;
use self::members::Walk;
use self::ragged::{End, Raggedness};
use self::term::{Known, Terms};
use super::findings::Findings;
use super::graph::Graph;
use super::number::Number;
use super::weight::WEIGHT_LIMIT;
use super::{code, recursion};
use crate::diagnostic::Diagnostic;
use crate::ir::{Enum, Interval, Spec, StructId};

/// A struct is followed again for at most this many different arguments.
const MAX_INSTANCES: usize = 128;
/// Structs and types are followed this deep for their arguments' sake.
const MAX_DEPTH: usize = 32;
/// A recursive struct whose least size falls more often than this is taken to be possibly empty.
const MAX_REVISIONS: usize = 8;

/// Follows every struct, and returns what holds for each.
pub(super) fn follow(spec: &Spec, graph: &Graph, errors: &mut Vec<Diagnostic>) -> Vec<Findings> {
    let mut raggedness = Raggedness::new(spec, graph);
    let mut checker = loop {
        let mut checker = Checker {
            spec,
            graph,
            enums: spec.enums.iter().map(closed_values).collect(),
            terms: vec![None; spec.structs.len()],
            findings: spec.structs.iter().map(|_| Findings::default()).collect(),
            instances: vec![HashMap::new(); spec.structs.len()],
            reached_arms: HashSet::new(),
            unreached_arms: Vec::new(),
            raggedness,
            errors: Vec::new(),
        };
        for group in graph.groups() {
            checker.check_group(group);
        }
        // Structs that nest deeper than the limit are a mistake already.
        if !std::mem::take(&mut checker.raggedness.is_stale)
            || errors.iter().any(|error| error.code == code::TOO_DEEP)
        {
            break checker;
        }
        raggedness = checker.raggedness;
        raggedness.ends.iter_mut().for_each(HashMap::clear);
    };
    errors.append(&mut checker.errors);
    let unreached = checker.unreached_arms.into_iter();
    let unreached = unreached.filter(|(span, _)| !checker.reached_arms.contains(span));
    errors.extend(unreached.map(|(_, error)| error));
    checker.findings
}

fn closed_values(item: &Enum) -> Option<Number> {
    let values = item
        .variants
        .iter()
        .map(|variant| Interval::point(variant.value));
    Number::of_set(&values.collect()).filter(|_| !item.is_open)
}

impl<'a> Checker<'a> {
    fn terms(&mut self, id: StructId) -> Rc<Terms<'a>> {
        let known = Known {
            spec: self.spec,
            enums: &self.enums,
            findings: &self.findings,
        };
        let build = || Rc::new(Terms::new(&self.spec[id], &known));
        Rc::clone(self.terms[id.0].get_or_insert_with(build))
    }

    /// Checks structs that hold each other, or one that is not recursive.
    fn check_group(&mut self, group: &[StructId]) {
        if self.spec[group[0]].is_external {
            self.findings[group[0].0].size = Some(Number::at_least(0));
            return;
        }
        let mut endless = Vec::new();
        if self.graph.is_recursive(group[0]) {
            self.settle_sizes(group);
            endless.extend(group.iter().filter(|id| self.findings[id.0].size.is_none()));
            for id in &endless {
                self.give_up(*id);
            }
        }
        let known_errors = self.errors.len();
        for &id in group {
            self.findings[id.0] = Walk::check(self, id);
            if self.findings[id.0].is_broken || self.spec[id].layout.weight >= WEIGHT_LIMIT {
                self.give_up(id);
            } else if self.spec.has_bits {
                self.find_end(id);
            }
        }
        // Another mistake may be why they have no value.
        let new_errors = &self.errors[known_errors..];
        let is_explained = new_errors.iter().any(|e| code::leaves_no_value(e.code));
        if !is_explained {
            self.errors.extend(recursion::endless(self.spec, &endless));
        }
    }

    /// Notes whether a struct that was just checked may start or end inside a byte.
    fn find_end(&mut self, id: StructId) {
        let starts_inside = self.raggedness.starts_inside[id.0].is_some();
        let last_bits = match starts_inside {
            true => Walk::measure_bits(self, id, &[], false, 0).map(|end| end.1),
            false => self.findings[id.0].last_bits.clone(),
        };
        let known = &mut self.raggedness.ends_inside[id.0];
        if !*known && last_bits.is_some_and(|bits| bits.single() != Some(0)) {
            *known = true;
            self.raggedness.is_stale |= self.graph.is_recursive(id);
        }
        let findings = &mut self.findings[id.0];
        (findings.starts_inside_byte, findings.ends_inside_byte) = (starts_inside, *known);
    }

    /// How far `id` moves on for these arguments as a part of `holder`, from a whole byte or from any bit.
    fn end_of(
        &mut self,
        holder: StructId,
        id: StructId,
        args: Vec<Number>,
        is_shifted: bool,
        depth: usize,
    ) -> End {
        let key = (args, is_shifted);
        if let Some(end) = self.raggedness.ends[id.0].get(&key) {
            return end.clone();
        }
        let general = &self.findings[id.0];
        let is_costly = depth > MAX_DEPTH || self.raggedness.ends[id.0].len() >= MAX_INSTANCES;
        if general.is_broken || is_costly || self.graph.in_one_group(holder, id) {
            let is_whole = !is_shifted && !self.raggedness.ends_inside[id.0];
            let bytes = general.size.clone()?;
            return Some(if is_whole {
                (bytes, Number::exact(0))
            } else {
                (Number::at_least(0), members::any_phase())
            });
        }
        let end = Walk::measure_bits(self, id, &key.0, is_shifted, depth);
        self.raggedness.ends[id.0].insert(key, end.clone());
        end
    }

    fn give_up(&mut self, id: StructId) {
        self.findings[id.0].size = Some(Number::at_least(0));
        self.findings[id.0].is_broken = true;
    }

    /// Starts from "no value", and grows the sizes of recursive structs until they agree.
    fn settle_sizes(&mut self, group: &[StructId]) {
        let mut pending: BTreeSet<StructId> = group.iter().copied().collect();
        let mut revisions: HashMap<StructId, usize> = HashMap::new();
        while let Some(id) = pending.pop_first() {
            let Some(found) = Walk::measure(self, id, &[], 0) else {
                continue;
            };
            let known = &mut self.findings[id.0].size;
            let mut size = known.clone();
            found.join_into(&mut size);
            let revisions = revisions.entry(id).or_default();
            let size = size.map(|size| match *revisions {
                0..MAX_REVISIONS => size.unbounded_from(size.bounds().min),
                _ => size.unbounded_from(0),
            });
            if *known != size {
                *known = size;
                *revisions += 1;
                let holders = self.graph.holders(id).iter();
                pending.extend(holders.filter(|&&holder| self.graph.in_one_group(holder, id)));
            }
        }
    }

    /// The size of `id` for these arguments, as a part of `holder`. `None` if it has no value.
    fn size_of(
        &mut self,
        holder: StructId,
        id: StructId,
        args: Vec<Number>,
        depth: usize,
    ) -> Option<Number> {
        let general = &self.findings[id.0];
        if args.is_empty()
            || general.is_broken
            || self.spec[id].is_external
            || self.graph.in_one_group(holder, id)
        {
            return general.size.clone();
        }
        if let Some(size) = self.instances[id.0].get(&args) {
            return size.clone();
        }
        if depth > MAX_DEPTH || self.instances[id.0].len() >= MAX_INSTANCES {
            return general.size.clone();
        }
        let size = Walk::measure(self, id, &args, depth);
        self.instances[id.0].insert(args, size.clone());
        size
    }
}
