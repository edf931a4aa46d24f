//! What Kaitai computes from text and a spec cannot, but can see by looking at the text's bytes before it reads them.

use super::body::{Body, Scope, Slot};
use crate::expr::Expr;
use crate::facts::Origin;
use crate::model::{Field, Kind, Size, Ty};
use crate::print;
use crate::problem::Result;
use crate::term::{Term, not};

/// Text that is always there, and in which an ASCII character is its byte.
fn is_plain_text(field: &Field) -> bool {
    matches!(field.kind, Kind::Text("ascii" | "utf8" | "latin1", _))
        && (field.repeat.is_none() && field.condition.is_none() && field.pos.is_none())
        && (field.process.is_none() && field.pad.is_none())
}

impl<'a> Body<'a, '_> {
    /// `text.to_i`, if a field needs that of an earlier one.
    pub(super) fn digits(&mut self, text: &Expr) -> Result<Term> {
        let is_needed = self.open.iter().any(|name| self.ty.field(name).is_some());
        let field = self
            .ty
            .fields
            .iter()
            .find(|field| text.is_name(&field.name) && is_plain_text(field) && is_needed);
        let frame = field.and_then(|field| match (&field.size, field.terminator) {
            (Size::Given(Expr::Int(size)), None) => Some(format!("within {size}")),
            (Size::Natural, Some(end)) if !end.is_included => {
                Some(format!("terminated({})", print::byte(end.byte)))
            }
            _ => None,
        });
        let is_its_line =
            |origin: &Origin| matches!(origin, Origin::Field(name) if text.is_name(name));
        let line = self.lines.iter().position(|line| is_its_line(&line.origin));
        let (Some(field), Some(frame), Some(line)) = (field, frame, line) else {
            return self.fail("a spec cannot compute a number from this text");
        };
        if !self.numbers.contains_key(&*field.name) {
            let name = self.taken.take(&format!("{}_number", field.name));
            self.push(
                Origin::Other,
                "",
                format!("let {name} = peek(signed_decimal {frame})"),
            );
            self.lines[line..].rotate_right(1);
            self.numbers.insert(&field.name, name);
        }
        Ok(Term::new(
            Expr::name(&self.numbers[&*field.name]),
            Ty::SIGNED,
        ))
    }

    /// `_.substring(0, n) == "start"` in the `valid` of terminated text, and the same with `!=`.
    pub(super) fn starts_with(&mut self, scope: &Scope<'a>, test: &Expr) -> Option<Term> {
        let (Expr::Binary(operator @ ("==" | "!="), part, start), Some((field, Slot::Latest))) =
            (test, &scope.field)
        else {
            return None;
        };
        let (Expr::Text(start), Some(end)) = (&**start, field.terminator) else {
            return None;
        };
        let length = start.len();
        let wanted = Expr::Call(
            "substring",
            vec![Expr::name("_"), Expr::Int(0), Expr::Int(length as i128)],
        );
        let is_simple = length > 0 && start.is_ascii() && !start.as_bytes().contains(&end.byte);
        if **part != wanted || !is_simple || !is_plain_text(field) || field.size != Size::Natural {
            return None;
        }
        let (name, bytes) = (
            self.taken.take(&format!("{}_starts_so", field.name)),
            print::bytes(start.as_bytes()),
        );
        self.push(
            Origin::Other,
            "",
            format!("let {name} = remaining() >= {length} && peek([u8; {length}]) == {bytes}"),
        );
        Some(Term::new(
            if *operator == "==" {
                Expr::Name(name)
            } else {
                not(Expr::Name(name))
            },
            Ty::Bool,
        ))
    }
}
