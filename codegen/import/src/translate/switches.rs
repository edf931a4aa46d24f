//! `switch-on`, as a `match` or as an integer of some width.

use std::fmt::Write;

use bytespec_front::upper_camel_case;

use super::body::{Body, Scope};
use super::fields::Clauses;
use crate::expr::Expr;
use crate::facts::{Origin, Remedy};
use crate::model::{Endian, Field, Int, Kind, Ty};
use crate::names::Taken;
use crate::print::{self, NO_BARE_IF};
use crate::problem::Result;
use crate::term::{Term, or};

impl<'a> Body<'a, '_> {
    pub(super) fn switch(
        &mut self,
        scope: &Scope<'a>,
        field: &'a Field,
        tag: &Expr,
        cases: &'a [(Option<Expr>, Kind)],
        clauses: &mut Clauses,
    ) -> Result<String> {
        let mut tag = self.term(scope, tag)?;
        let scope = &scope.moving();
        // Each kind with the values that choose it. The default has none.
        let mut arms: Vec<(Vec<Term>, &'a Kind)> = Vec::new();
        let values = cases.iter().map(|(value, _)| {
            value
                .as_ref()
                .map(|value| self.term(scope, value))
                .transpose()
        });
        let values = values.collect::<Result<Vec<_>>>()?;
        let is_constant = values
            .iter()
            .flatten()
            .all(|value| value.code.is_constant());
        for (value, (_, kind)) in values.into_iter().zip(cases) {
            match (arms.iter_mut().find(|arm| arm.1 == kind), value) {
                (Some(arm), Some(value)) if is_constant => arm.0.push(value),
                (_, value) => arms.push((Vec::from_iter(value), kind)),
            }
        }
        if let Some((widest, order)) = field.kind.widest_int().filter(|_| !field.is_framed()) {
            clauses.order = order.filter(|_| widest.bits > 8);
            return self.width(&tag, &arms, widest, clauses);
        }
        if self.phase != Some(0) && field.pos.is_none() {
            self.align_cases(field, &tag, &arms)?;
        }
        if !is_constant || tag.code.is_constant() || !tag.guards.is_empty() {
            let mut number = Expr::Int(arms.len() as i128);
            for (index, (values, _)) in arms
                .iter_mut()
                .enumerate()
                .rev()
                .filter(|(_, arm)| !arm.0.is_empty())
            {
                number = self
                    .is_any(&tag, values)?
                    .choose(Expr::Int(index as i128), number);
                *values = vec![Term::int(index as i128)];
            }
            tag = Term::size(number);
        }
        let unknown: &'a Kind = &Kind::Bytes;
        if arms.last().is_none_or(|(values, _)| !values.is_empty()) {
            arms.push((Vec::new(), unknown));
        }
        let (mut taken, mut orders) = (Taken::of(["Self"]), Vec::new());
        let mut text = format!("match {} {{\n", self.print(&tag.code, NO_BARE_IF)?);
        for (index, (values, kind)) in arms.iter().enumerate() {
            if self.has_remedy(&field.name, Remedy::SkipArm(self.id, index)) {
                continue;
            }
            let mut own = Clauses::default();
            let (wish, ty) = match kind {
                Kind::Bytes if !field.is_framed() => ("none".to_owned(), String::new()),
                _ => (
                    self.arm_name(kind),
                    format!(": {}", self.kind(scope, field, kind, &mut own)?),
                ),
            };
            let inherits = matches!(kind, Kind::User(ty, _) if self.context.model[*ty].endian == Endian::Inherited);
            if inherits
                || kind.bits().is_some_and(|bits| bits > 8 && bits % 8 == 0)
                || own.order.is_some()
            {
                let inherited = if let Endian::Fixed(order) = self.ty.endian {
                    Some(order)
                } else {
                    None
                };
                orders.push(own.order.or(inherited));
            }
            let camel = upper_camel_case(&wish);
            let name = format!("{wish}{}", &taken.take(&camel)[camel.len()..]);
            let _ = writeln!(
                text,
                "{} => {name}{ty},",
                self.pattern(field, &tag, values)?
            );
            self.member.parts.arms.push(index);
        }
        if orders.iter().any(|order| *order != orders[0]) {
            return self.fail("the cases of a switch cannot differ in byte order");
        }
        clauses.order = orders.first().copied().flatten();
        Ok(text + "}")
    }

    /// Inside a byte, a case that does not start with bits first skips to the next.
    fn align_cases(
        &mut self,
        field: &Field,
        tag: &Term,
        arms: &[(Vec<Term>, &Kind)],
    ) -> Result<()> {
        let mut test = Expr::Bool(false);
        for (values, _) in arms
            .iter()
            .filter(|(_, kind)| !self.starts_with_bits(kind, 0))
        {
            if values.is_empty() || field.condition.is_some() {
                return self.fail("this switch between bits and bytes may start inside a byte, which a spec cannot say");
            }
            test = or(test, self.is_any(tag, values)?);
        }
        if test != Expr::Bool(false) {
            let test = self.print(&test, NO_BARE_IF)?;
            self.push(Origin::Other, "", format!("align 1 if {test}"));
        }
        Ok(())
    }

    fn arm_name(&self, kind: &Kind) -> String {
        match kind {
            Kind::User(ty, _) => self.context.model[*ty].name.clone(),
            Kind::Int(int, _) => int.name(),
            Kind::Bits(bits, _) => format!("u{bits}"),
            Kind::Float(bits, _) => format!("f{bits}"),
            Kind::Text(..) => "text".into(),
            _ => "unknown".into(),
        }
    }

    fn pattern(&mut self, field: &Field, tag: &Term, values: &[Term]) -> Result<String> {
        let mut choices = Vec::new();
        for value in values {
            choices.push(match self.here(value.clone().convert(&tag.ty))?.code {
                Expr::Variant(id, value) => self.context.names.variants[id]
                    .get(&value)
                    .cloned()
                    .unwrap_or(value.to_string()),
                Expr::Int(value) => print::number(value, field.has_hex_cases),
                code => self.print(&code, 0)?,
            });
        }
        Ok(if choices.is_empty() {
            "_".into()
        } else {
            choices.join(" | ")
        })
    }

    fn is_any(&self, tag: &Term, values: &[Term]) -> Result<Expr> {
        values.iter().try_fold(Expr::Bool(false), |test, value| {
            let test = or(
                test,
                self.here(tag.clone().binary("==", value.clone()))?.code,
            );
            self.check_size(&test).map(|()| test)
        })
    }

    /// A switch between integers, as one integer whose width the data tells, which expressions can then name.
    fn width(
        &mut self,
        tag: &Term,
        arms: &[(Vec<Term>, &Kind)],
        widest: Int,
        clauses: &mut Clauses,
    ) -> Result<String> {
        let (mut width, mut is_known): (Option<Term>, _) = (None, Expr::Bool(false));
        for (values, kind) in arms.iter().rev() {
            let test = if values.is_empty() {
                Expr::Bool(true)
            } else {
                self.is_any(tag, values)?
            };
            let bytes = Term::int(kind.bits().map_or(1, |bits| bits / 8).into());
            is_known = or(test.clone(), is_known);
            self.check_size(&is_known)?;
            width = Some(match width {
                Some(otherwise) if otherwise.code != bytes.code => {
                    self.here(Term::choose(test, bytes, otherwise))?
                }
                _ => bytes,
            });
        }
        clauses.condition = Some(is_known).filter(|_| {
            tag.ty != Ty::Bool || arms.iter().map(|arm| arm.0.len()).sum::<usize>() < 2
        });
        let width = self.print(&width.map_or(Expr::Int(1), |width| width.code), 0)?;
        Ok(format!(
            "{}({width})",
            if widest.is_signed { "int" } else { "uint" }
        ))
    }
}
