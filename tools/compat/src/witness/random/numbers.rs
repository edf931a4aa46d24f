//! Picking numbers that are likely to be valid, and to reach what the specs treat differently.

use bytespec_front::ir::{Bits, Interval, Role, Scalar, ValueSet};

use super::{Frame, Generator, Made, object};
use crate::logic::{Run, between};
use crate::witness::datum::Datum;
use crate::witness::wish::Subject;

impl Generator<'_> {
    pub(super) fn byte(&mut self, frame: &Frame) -> u8 {
        if self.hints.is_size(frame.id, frame.var) {
            self.small() as u8
        } else {
            self.rng.u8(..)
        }
    }

    pub(super) fn scalar(&mut self, frame: &Frame, scalar: Scalar) -> Option<Made> {
        let (spec, subject) = (
            self.spec,
            Subject {
                id: frame.id,
                var: frame.var,
                run: None,
            },
        );
        let number = match scalar {
            Scalar::Int(int) => self.field_number(frame, int.bounds().into())?,
            Scalar::F32 | Scalar::F64 => {
                return Some((Datum::Unknown, format!("{}.5", self.rng.i16(..))));
            }
            Scalar::Bool => {
                let number = self.field_number(frame, between(0, 1))?;
                return Some((Datum::Number(number), (number != 0).to_string()));
            }
            Scalar::Enum(id) => {
                let named: ValueSet = spec[id]
                    .variants
                    .iter()
                    .map(|variant| Interval::point(variant.value))
                    .collect();
                let is_any = spec[id].is_open && (named.is_empty() || self.rng.u8(..3) == 0);
                self.field_number(
                    frame,
                    if is_any {
                        spec[id].bounds().into()
                    } else {
                        named
                    },
                )?
            }
            Scalar::Bits(id) => {
                let number = self.bits(subject, &spec[id]);
                let mut unnamed = number;
                let runs = spec[id].runs.iter().map(|named| {
                    let (run, value) = (Run::of(named), Run::of(named).get(number));
                    unnamed = run.set(unnamed, 0);
                    let is_flag = run.width == 1 && !run.is_signed;
                    (
                        named.name.text.as_str(),
                        if is_flag {
                            (value != 0).to_string()
                        } else {
                            value.to_string()
                        },
                    )
                });
                let mut entries: Vec<(&str, String)> = runs.collect();
                entries.extend((unnamed != 0).then(|| ("$unnamed", unnamed.to_string())));
                return Some((Datum::Number(number), object(entries)));
            }
        };
        Some((Datum::Number(number), number.to_string()))
    }

    pub(super) fn bits(&mut self, subject: Subject, item: &Bits) -> i128 {
        let mut number = if self.rng.u8(..4) == 0 {
            self.any_of(&item.bounds().into()).unwrap_or(0)
        } else {
            0
        };
        let wished = self
            .wishes
            .iter()
            .filter(|wish| (wish.subject.id, wish.subject.var) == (subject.id, subject.var));
        let wished = wished.filter_map(|wish| Some((wish.subject.run?, "")));
        let mut runs: Vec<(Run, &str)> = wished
            .filter(|(run, _)| run.shift + run.width <= item.width())
            .collect();
        runs.splice(
            ..0,
            item.runs
                .iter()
                .map(|run| (Run::of(run), run.name.text.as_str())),
        );
        let mut seen = Vec::new();
        for (run, name) in runs {
            if !seen.contains(&run) {
                let value = self.number(
                    Subject {
                        run: Some(run),
                        ..subject
                    },
                    name,
                    &run.bounds().into(),
                );
                number = run.set(number, value.unwrap_or(0));
                seen.push(run);
            }
        }
        number
    }

    pub(super) fn field_number(&mut self, frame: &Frame, range: ValueSet) -> Option<i128> {
        let var = &self.spec[frame.id][frame.var];
        let allowed = Some(range.intersection(&var.values)).filter(|allowed| !allowed.is_empty());
        self.number(
            Subject {
                id: frame.id,
                var: frame.var,
                run: None,
            },
            &var.name.text,
            &allowed.unwrap_or(range),
        )
    }

    pub(super) fn number(
        &mut self,
        subject: Subject,
        name: &str,
        allowed: &ValueSet,
    ) -> Option<i128> {
        let field = self.spec[subject.id].field_of(subject.var);
        let is_size = self.hints.is_size(subject.id, subject.var)
            || field.is_some_and(|field| matches!(field.role, Role::Measured(_)));
        let wishes = self.wishes.iter().filter(|wish| wish.subject == subject);
        let wished = wishes.fold(allowed.clone(), |values, wish| {
            values.intersection(&wish.values)
        });
        let values = if wished.is_empty() || self.rng.u8(..6) == 0 {
            allowed
        } else {
            &wished
        };
        let hint = self
            .rng
            .choice(self.hints.constants(name))
            .copied()
            .filter(|&hint| values.contains(hint));
        match (self.rng.u8(..8), hint) {
            (0..6, _) | (_, None) if is_size => {
                let positive = values.intersection(&between(0, i128::MAX));
                let least = positive.hull().or(values.hull())?.min;
                let small = least.saturating_add(self.small() as i128);
                Some(if values.contains(small) {
                    small
                } else {
                    self.any_of(values)?
                })
            }
            (2.., Some(hint)) => Some(hint),
            _ => self.any_of(values),
        }
    }

    /// Ends and small numbers come up often.
    fn any_of(&mut self, values: &ValueSet) -> Option<i128> {
        let range = *self.rng.choice(values.intervals())?;
        Some(match self.rng.u8(..8) {
            0 => range.min,
            1 => range.max,
            2..5 if range.contains(0) => self.rng.i128(0..=range.max.min(9)),
            _ => self.rng.i128(range.min..=range.max),
        })
    }
}
