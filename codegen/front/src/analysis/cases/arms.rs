//! Which arms of a `match` are taken, and which tags none takes.

use super::case::Case;
use super::coverage::Coverage;
use super::members::Walk;
use crate::analysis::code;
use crate::analysis::number::Number;
use crate::diagnostic::Diagnostic;
use crate::ir::{Arm, Expr, ExprKind, Match, MemberId};

impl<'a> Walk<'_, 'a> {
    /// The cases in which each arm is taken.
    pub(super) fn select_arms(
        &mut self,
        case: &Case,
        id: MemberId,
        choice: &'a Match,
    ) -> Vec<(Case, &'a Arm)> {
        self.check_presence(&case.facts, &choice.tag, id);
        let known = self.coverage.take();
        let known = known.filter(|known| std::ptr::eq(known.choice, choice));
        let mut coverage = known.unwrap_or_else(|| Coverage::new(choice));
        let (terms, tag) = (&*self.terms, self.terms.of(&choice.tag));
        let mut selected = Vec::new();
        for (arm, tags) in choice.arms.iter().zip(&coverage.selectors) {
            let cases = tags.iter().flat_map(|tags| case.restrict(terms, tag, tags));
            selected.extend(cases.map(|case| (case, arm)));
            selected.extend(arm.is_unread.then(|| (case.clone(), arm)));
        }
        if self.is_checking {
            let reached = selected.iter().map(|(_, arm)| arm.pattern_span);
            self.checker.reached_arms.extend(reached);
            if let Some(tags) = case.facts.eval(terms, tag) {
                tags.join_into(&mut coverage.tags);
            }
            let uncovered = coverage.uncovered.iter();
            for facts in uncovered.flat_map(|tags| case.facts.restrict(terms, tag, tags)) {
                if let Some(tags) = facts.eval(terms, tag) {
                    tags.join_into(&mut coverage.missed);
                }
            }
        }
        self.coverage = Some(coverage);
        selected
    }

    /// Rejects a `match` that misses a tag, and notes the arms that no case took.
    pub(super) fn report_coverage(&mut self) {
        let Some(coverage) = self.coverage.take() else {
            return;
        };
        let (tag, Some(tags)) = (&coverage.choice.tag, &coverage.tags) else {
            return;
        };
        if let Some(missed) = &coverage.missed {
            let missed = self.describe_tags(missed, tag);
            let error = Diagnostic::new(code::MISSING_ARM, "this `match` misses a case")
                .label(tag.span, format!("no arm is taken when this is {missed}"))
                .hint("add an arm, or `_ => ...`, or rule the case out with `where`");
            self.checker.errors.push(error);
        }
        for (index, arm) in coverage.choice.arms.iter().enumerate() {
            if !self.checker.reached_arms.contains(&arm.pattern_span) {
                let error = self.unreachable(coverage.choice, index, tags);
                self.checker.unreached_arms.push((arm.pattern_span, error));
            }
        }
    }

    fn describe_tags(&self, tags: &Number, tag: &Expr) -> String {
        match &tag.kind {
            ExprKind::Which(_, strings) if tags.contains(strings.len() as i128) => {
                "any other string".to_owned()
            }
            ExprKind::Which(..) => "another arm's string".to_owned(),
            _ => self.describe_values(tags, &tag.ty),
        }
    }

    fn unreachable(&self, choice: &Match, index: usize, tags: &Number) -> Diagnostic {
        let arm = &choice.arms[index];
        let matched_by = |arm: &Arm, tags: &Number| match &arm.pattern {
            Some(pattern) => Number::of_set(pattern)?.meet(tags),
            None => Some(tags.clone()),
        };
        let message = format!("the arm `{}` is never taken", arm.name.text);
        let error = Diagnostic::new(code::UNREACHABLE_ARM, message);
        let shadow = matched_by(arm, tags).and_then(|wanted| {
            let mut earlier = choice.arms[..index].iter();
            earlier.find(|earlier| matched_by(earlier, &wanted).is_some())
        });
        match shadow {
            Some(earlier) if arm.pattern.is_some() || earlier.pattern.is_none() => error
                .label(arm.pattern_span, "earlier arms take all of these")
                .label(earlier.pattern_span, "this comes first")
                .hint("remove the arm, or move it up"),
            Some(_) => error
                .label(arm.pattern_span, "no value is left for this")
                .hint("remove the arm: the others cover every case"),
            None => {
                let tags = self.describe_tags(tags, &choice.tag);
                error
                    .label(arm.pattern_span, "the tag never has this value")
                    .label(choice.tag.span, format!("this is {tags}"))
                    .hint("remove the arm, or allow its value where the tag is checked")
            }
        }
    }
}
