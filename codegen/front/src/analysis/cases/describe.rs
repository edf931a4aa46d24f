//! Cases and values in the spec's own words.

use super::case::Case;
use super::members::Walk;
use super::term::Node;
use crate::analysis::number::Number;
use crate::ir::{Interval, ValueSet, ValueType};
use crate::source::Span;

/// A list names at most this many values or facts.
const MAX_LISTED: usize = 6;

impl Walk<'_, '_> {
    /// A stretch of the spec, on one line.
    pub(super) fn source(&self, span: Span) -> String {
        let text = &self.checker.spec.sources[span.file].text;
        let words = text.get(span.start..span.end).unwrap_or_default();
        words.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// "when `version` is 7, ", from what sets a case apart from the others. Empty if nothing does.
    pub(super) fn describe_case(&self, case: &Case, all: &[Case]) -> String {
        let mut clauses = Vec::new();
        for (&id, value) in &case.facts.0 {
            let term = &self.terms[id];
            let is_shared = all
                .iter()
                .all(|other| other.facts.0.get(&id) == Some(value));
            // What a test says about a variable is in the variable's own fact.
            let is_subject = match term.node {
                Node::Var(_) | Node::Query(..) => true,
                Node::Binary(op, ..) => !op.is_test() && value.single().is_some(),
                _ => false,
            };
            let Some(origin) = term.origin.filter(|_| is_subject && !is_shared) else {
                continue;
            };
            let bounds = value.bounds();
            let is_only_a_size = bounds.max >= 0xffff && value.congruence().modulus > 1;
            if !is_only_a_size {
                let values = self.describe_values(value, &origin.ty);
                clauses.push(format!("`{}` is {values}", self.source(origin.span)));
            }
        }
        if clauses.is_empty() {
            return String::new();
        }
        format!("when {}, ", listed(clauses, " and "))
    }

    /// Values as the patterns that would match them.
    pub(super) fn describe_values(&self, number: &Number, ty: &ValueType) -> String {
        let mut names = Vec::new();
        match ty {
            ValueType::Bool => {
                let values = [false, true].into_iter();
                let values = values.filter(|&value| number.contains(value.into()));
                names.extend(values.map(|value| value.to_string()));
            }
            ValueType::Enum(id) => {
                let item = &self.checker.spec[*id];
                let variants = item.variants.iter();
                let named: ValueSet = variants.clone().map(|v| Interval::point(v.value)).collect();
                for variant in variants.filter(|variant| number.contains(variant.value)) {
                    names.push(format!("`{}::{}`", item.name.text, variant.name.text));
                }
                if item.is_open && !number.values().difference(&named).is_empty() {
                    names.push("a value with no name".to_owned());
                }
            }
            _ => {
                let intervals = number.values().intervals().iter();
                names.extend(intervals.map(|&interval| ValueSet::from(interval).to_string()));
            }
        }
        listed(names, " or ")
    }
}

fn listed(mut items: Vec<String>, separator: &str) -> String {
    if items.len() > MAX_LISTED {
        let rest = items.split_off(MAX_LISTED - 1);
        items.push(format!("{} more", rest.len()));
    }
    items.join(separator)
}
