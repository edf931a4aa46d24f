//! Entering a pair of structs with their arguments.
//!
//! A pair is followed afresh at each place that holds it, with all that is known there. Where that
//! would not end, as in recursion, it is followed once for the ranges of its arguments.

use bytespec_front::ir::{ExtentId, Interval, Name, OrderSource, Spec, StructId, ValueSet};

use super::memory::{Link, Pair, Summary};
use super::side::{Inputs, Side, domain};
use super::types::Slot;
use super::unchanged::{Wording, is_opaque};
use super::{Prover, Site};
use crate::logic::Term;
use crate::report::{self, Impact};

const MAX_VISITS_IN_PLACE: usize = 24;
/// After this many visits by range, a range that still grows becomes all values of its parameter.
const MAX_VISITS_BY_RANGE: usize = 8;

fn declared(spec: &Spec, id: StructId) -> impl Iterator<Item = ValueSet> {
    let params = spec[id]
        .params
        .iter()
        .map(move |&var| domain(spec, &spec[id][var]));
    params.chain([Interval::BOOL.into()])
}

impl<'a> Prover<'a> {
    /// Compares two structs as the types of whole files.
    pub(crate) fn roots(&mut self, old_id: StructId, new_id: StructId) {
        let (old, new) = (&self.old[old_id], &self.new[new_id]);
        let (site, this) = (
            Site::both(old.name.span, new.name.span),
            self.logic.terms.unknown(Interval::ALL),
        );
        self.path = vec![old.name.text.clone()];
        let mut old_inputs: Inputs = old
            .params
            .iter()
            .map(|&var| self.old_field(this, old_id, var))
            .collect();
        let mut new_inputs = Inputs::new();
        let is_kept = |name: &str| new.params.iter().any(|&var| new[var].name.text == name);
        for (index, &var) in new.params.iter().enumerate() {
            let names = || old.params.iter().map(|&var| old[var].name.text.as_str());
            let renamed = names()
                .nth(index)
                .filter(|name| !is_kept(name))
                .map(|_| index);
            let values = domain(self.new, &new[var]);
            new_inputs.push(
                match names()
                    .position(|name| name == new[var].name.text)
                    .or(renamed)
                {
                    Some(index) => old_inputs[index],
                    None => self.logic.terms.unknown(values),
                },
            );
        }
        old_inputs.push(self.caller_is_big);
        new_inputs.push(match crate::items::stated_order(old) {
            Some(order) => self.order(
                &mut Side::new(self.old, old_id, false, this, &old_inputs),
                order,
            ),
            None => self.caller_is_big,
        });
        if old.order == OrderSource::Own && new.order == OrderSource::Open {
            self.give_up(
                site,
                "no longer states its byte order, so what it reads is up to its caller",
            );
        }
        let mark = self.logic.mark();
        self.check_arguments(new_id, &new_inputs, site);
        self.enter((old_id, new_id), this, [old_inputs, new_inputs], true);
        self.logic.undo(mark);

        for (id, member) in std::mem::take(&mut self.additions_taken_as_absent) {
            if self.additions_read.contains(&(id, member)) {
                let site = Site::new_only(self.new[id][member].span);
                self.give_up(site, "has an expression that names a field which was added");
            }
        }
    }

    /// Compares two fields, elements or arms that are structs.
    pub(super) fn structs(
        &mut self,
        [old, new]: [&mut Side<'a>; 2],
        [(old_id, old_args), (new_id, new_args)]: [(StructId, &[ExtentId]); 2],
        slot: Slot,
    ) {
        let mut inputs = [
            (old, old_args, slot.is_big[0]),
            (new, new_args, slot.is_big[1]),
        ]
        .map(|(side, args, is_big)| {
            let item = side.item;
            let args = args
                .iter()
                .map(|&arg| self.evaluate(side, &item[arg].value));
            args.chain([is_big]).collect::<Inputs>()
        });
        for (&input, values) in inputs[0].iter().zip(declared(self.old, old_id)) {
            let is_allowed = self.logic.terms.is_in(input, &values);
            self.logic.assume(is_allowed);
        }
        self.check_arguments(new_id, &inputs[1], slot.site);

        let pair = (old_id, new_id);
        let count = self.visits.counts.entry(pair).or_default();
        *count += 1;
        if *count <= MAX_VISITS_IN_PLACE && !self.visits.open.contains(&pair) {
            return self.enter(pair, slot.value, inputs, slot.ends_region);
        }
        let summary = self.summarize(pair, &inputs);
        if !self
            .visits
            .summaries
            .insert((pair, summary.clone(), slot.ends_region))
        {
            return;
        }
        self.visits
            .history
            .entry(pair)
            .or_default()
            .push(summary.clone());
        let (this, outer_facts) = (
            self.logic.terms.unknown(Interval::ALL),
            std::mem::take(&mut self.logic.facts),
        );
        inputs[0] = summary
            .0
            .into_iter()
            .map(|values| self.logic.terms.unknown(values))
            .collect();
        let linked = summary.1.into_iter().map(|link| match link {
            Link::SameAs(index) => inputs[0][index],
            Link::AnyOf(values) => self.logic.terms.unknown(values),
        });
        inputs[1] = linked.collect();
        self.enter(pair, this, inputs, slot.ends_region);
        self.logic.facts = outer_facts;
    }

    fn summarize(&mut self, pair: Pair, [old, new]: &[Inputs; 2]) -> Summary {
        let history = self
            .visits
            .history
            .get(&pair)
            .map_or(&[][..], Vec::as_slice);
        let (last, is_widened) = (history.last(), history.len() >= MAX_VISITS_BY_RANGE);
        let mut range = |input: Term, declared: ValueSet, earlier: Option<&ValueSet>| {
            let values = self.logic.values(input).intersection(&declared);
            let values = earlier.map_or(values.clone(), |earlier| values.union(earlier));
            let has_grown = earlier != Some(&values);
            if values.is_empty() || (is_widened && has_grown) {
                declared
            } else {
                values
            }
        };
        let ranges = old.iter().zip(declared(self.old, pair.0)).enumerate();
        let ranges = ranges
            .map(|(index, (&input, all))| range(input, all, last.map(|last| &last.0[index])))
            .collect();
        let links =
            new.iter()
                .zip(declared(self.new, pair.1))
                .enumerate()
                .map(|(index, (input, all))| {
                    let opposite = if index + 1 == new.len() {
                        old.len() - 1
                    } else {
                        index
                    };
                    let same = Some(opposite).filter(|&index| old.get(index) == Some(input));
                    match (
                        same.or_else(|| old.iter().position(|other| other == input)),
                        last.map(|last| &last.1[index]),
                    ) {
                        (Some(index), _) => Link::SameAs(index),
                        (None, Some(Link::AnyOf(earlier))) => {
                            Link::AnyOf(range(*input, all, Some(earlier)))
                        }
                        (None, _) => Link::AnyOf(range(*input, all, None)),
                    }
                });
        Summary(ranges, links.collect())
    }

    fn check_arguments(&mut self, id: StructId, inputs: &[Term], site: Site) {
        let item = &self.new[id];
        for (&var, &input) in item.params.iter().zip(inputs) {
            let values = domain(self.new, &item[var]);
            let is_allowed = self.logic.terms.is_in(input, &values);
            let (name, values) = (
                &item[var].name,
                report::values(self.new, &item[var].ty, &values),
            );
            let message = format!(
                "`{}` now takes only {values} for `{}`",
                item.name.text, name.text
            );
            self.require(
                is_allowed,
                Site {
                    new: Some(name.span),
                    ..site
                },
                message,
            );
        }
    }

    fn enter(&mut self, pair: Pair, this: Term, [old, new]: [Inputs; 2], ends_region: bool) {
        if is_opaque(&self.old[pair.0]) || is_opaque(&self.new[pair.1]) {
            return self.opaque(pair, [old, new]);
        }
        let mut old = Side::new(self.old, pair.0, false, this, &old);
        let mut new = Side::new(self.new, pair.1, true, this, &new);
        self.note_type_name(&old.item.name, &new.item.name);
        let mark = self.logic.mark();
        self.visits.open.push(pair);
        self.members(&mut old, &mut new, ends_region);
        self.visits.open.pop();
        self.logic.undo(mark);
    }

    /// Requires a struct that the proof cannot follow to be as it was, and to be given the same.
    fn opaque(&mut self, pair: Pair, [old_inputs, new_inputs]: [Inputs; 2]) {
        let (old, new) = (&self.old[pair.0], &self.new[pair.1]);
        let site = Site::both(old.name.span, new.name.span);
        let [before, after] =
            (self.wordings).get_or_insert_with(|| [self.old, self.new].map(Wording::new));
        if old.name.text != new.name.text || !before.is_same(after, &old.name.text) {
            let message = format!(
                "`{}` or something in it has changed, and the proof cannot follow its layout",
                new.name.text
            );
            return self.give_up(site, message);
        }
        let count = old.params.len() + usize::from(old.order == OrderSource::Open);
        for (old, new) in old_inputs.into_iter().zip(new_inputs).take(count) {
            self.require_equal([old, new], site, |_| {
                "is given other arguments or another byte order".to_owned()
            });
        }
    }

    pub(super) fn note_type_name(&mut self, old: &'a Name, new: &Name) {
        if old.text != new.text {
            self.renamed.insert(&old.text);
            let message = format_args!("its type `{}` is now `{}`", old.text, new.text);
            self.note(Impact::Callers, Site::both(old.span, new.span), message);
        }
    }
}
