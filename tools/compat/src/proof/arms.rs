//! Whether the arms of a new `match` read what the old ones wrote.

use std::collections::HashSet;
use std::mem::discriminant;

use bytespec_front::ir::{Interval, Name, Type, ValueSet};
use bytespec_front::source::Span;

use super::side::Side;
use super::types::{Sides, Slot};
use super::{Prover, Site};
use crate::logic::{Aspect, Term, ZERO};
use crate::report::Impact;

/// Where the tags are unrelated, each old arm meets each new one. So many pairs may fail, beside one for
/// each range of tags.
const SPARE_FAILURES: usize = 64;

/// An arm of a `match`, or a type that is no `match` as its only arm.
struct Branch<'a> {
    name: Option<&'a Name>,
    /// The tags that select it and no earlier arm.
    tags: ValueSet,
    ty: Option<&'a Type>,
    span: Option<Span>,
}

struct Choice<'a> {
    tag: Term,
    branches: Vec<Branch<'a>>,
    names: HashSet<&'a str>,
    /// The tags of all branches in ascending order, each with the index of its branch.
    ranges: Vec<(Interval, usize)>,
}

impl<'a> Choice<'a> {
    fn new(tag: Term, branches: Vec<Branch<'a>>) -> Self {
        let names = branches
            .iter()
            .filter_map(|branch| Some(&*branch.name?.text));
        let mut ranges = Vec::new();
        for (index, branch) in branches.iter().enumerate() {
            ranges.extend(branch.tags.intervals().iter().map(|&range| (range, index)));
        }
        ranges.sort_unstable();
        Self {
            tag,
            names: names.collect(),
            branches,
            ranges,
        }
    }

    fn has(&self, name: &Name) -> bool {
        self.names.contains(&*name.text)
    }

    /// The branches that some of these tags select, in their order.
    fn selected_by(&self, tags: &ValueSet) -> impl Iterator<Item = &Branch<'a>> + use<'_, 'a> {
        let mut selected = Vec::new();
        for tags in tags.intervals() {
            let first = self
                .ranges
                .partition_point(|(range, _)| range.max < tags.min);
            let ranges = self.ranges[first..].iter();
            let met = ranges.take_while(|(range, _)| range.min <= tags.max);
            selected.extend(met.map(|&(_, index)| index));
        }
        selected.sort_unstable();
        selected.dedup();
        selected.into_iter().map(|index| &self.branches[index])
    }
}

impl<'a> Prover<'a> {
    fn choice(&mut self, side: &mut Side<'a>, ty: Option<&'a Type>) -> Choice<'a> {
        let Some(Type::Match(choice)) = ty else {
            let only = Branch {
                name: None,
                tags: Interval::ALL.into(),
                ty,
                span: None,
            };
            return Choice::new(ZERO, vec![only]);
        };
        let arms = choice.arms.iter().zip(choice.selectors().0);
        let branches = arms.map(|(arm, tags)| Branch {
            name: Some(&arm.name),
            tags,
            ty: arm.ty.as_ref(),
            span: Some(arm.pattern_span),
        });
        Choice::new(self.evaluate(side, &choice.tag), branches.collect())
    }

    /// Compares each old arm with each new one that can be taken in its place. The checker has proved
    /// that some arm is.
    pub(super) fn matches(
        &mut self,
        [old, new]: Sides<'_, 'a>,
        types: [Option<&'a Type>; 2],
        slot: Slot,
    ) {
        let (before, after) = (self.choice(old, types[0]), self.choice(new, types[1]));
        let mut spare = SPARE_FAILURES + before.ranges.len() + after.ranges.len();
        for (index, old_arm) in before.branches.iter().enumerate() {
            let value = old_arm.name.map_or(slot.value, |_| {
                self.logic.terms.of(slot.value, Aspect::Arm(index))
            });
            let step = old_arm
                .name
                .map_or(String::new(), |name| format!(".{}", name.text));
            let was_taken = self.logic.terms.is_in(before.tag, &old_arm.tags);
            let new_tags = if before.tag == after.tag {
                old_arm.tags.clone()
            } else {
                self.logic.values_given(was_taken, after.tag)
            };
            for new_arm in after.selected_by(&new_tags) {
                let is_taken = self.logic.terms.is_in(after.tag, &new_arm.tags);
                let both = self.logic.terms.and(was_taken, is_taken);
                let arms = [(&before, old_arm), (&after, new_arm)];
                let failures = self.leads.len();
                self.at(&step, |prover| {
                    prover.arms([old, new], arms, both, Slot { value, ..slot });
                });
                spare -= usize::from(self.leads.len() > failures);
                if spare == 0 {
                    return self.give_up(slot.site, "has more changed arms than are listed");
                }
            }
        }
    }

    /// Compares two arms for the files in which `both` are taken.
    fn arms(
        &mut self,
        [old, new]: Sides<'_, 'a>,
        [(before, old_arm), (after, new_arm)]: [(&Choice<'a>, &Branch<'a>); 2],
        both: Term,
        slot: Slot,
    ) {
        let site = Site {
            old: old_arm.span.or(slot.site.old),
            new: new_arm.span.or(slot.site.new),
        };
        let never = self.logic.terms.not(both);
        let mut compare = |prover: &mut Self| {
            let failures = prover.leads.len();
            prover.given(both, |prover| {
                prover.types([old, new], [old_arm.ty, new_arm.ty], Slot { site, ..slot })
            });
            prover.leads.len() == failures
        };
        match (old_arm.name, new_arm.name) {
            (Some(old_name), Some(name)) if old_name.text == name.text => {
                compare(self);
            }
            _ if self.logic.proves(never) => {}
            (Some(old_name), Some(name)) => {
                let is_renamed = !after.has(old_name) && !before.has(name);
                let message = format!("is now read as `{}`", name.text);
                // An arm that is split off is harmless only if it reads the same.
                let is_split = !before.has(name) && old_arm.ty.map(shape) == new_arm.ty.map(shape);
                if !(is_renamed || is_split) {
                    self.require(never, site, message);
                } else if compare(self) {
                    self.note(Impact::Callers, site, message);
                }
            }
            (_, name) => {
                if compare(self) {
                    let message = if name.is_some() {
                        "is now a `match`"
                    } else {
                        "is no longer in a `match`"
                    };
                    self.note(Impact::Callers, slot.site, message);
                }
            }
        }
    }
}

/// What two types share if they are of one kind.
fn shape(ty: &Type) -> impl PartialEq + use<> {
    let (ty, number) = (ty.content(), ty.content().as_number());
    (
        discriminant(ty),
        number.map(|number| (discriminant(&number.encoding), number.is_padding())),
    )
}
