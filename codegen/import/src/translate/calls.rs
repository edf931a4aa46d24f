//! The arguments of a field whose type is a struct.

use super::body::{Body, Held, Object, Scope, Slot, Thing};
use crate::expr::{Expr, STREAM_START, TypeId};
use crate::items::ItemId;
use crate::model::{Field, Int, Ty};
use crate::problem::Result;
use crate::term::{Term, zero};
use crate::typing::either;

impl<'a> Body<'a, '_> {
    /// A struct with its arguments: the declared ones, and then what it needs.
    pub(super) fn call(
        &mut self,
        scope: &Scope<'a>,
        field: &'a Field,
        ty: TypeId,
        arguments: &'a [Expr],
    ) -> Result<String> {
        let (callee, declared) = (
            self.context.items.held(self.id, field, ty),
            &self.context.model[ty],
        );
        if arguments.len() != declared.params.len() {
            return self.fail(format_args!(
                "`{}` takes {} arguments",
                declared.name,
                declared.params.len()
            ));
        }
        let mut texts = Vec::new();
        for (argument, (_, ty)) in arguments
            .iter()
            .zip(&declared.params)
            .filter(|(_, (_, ty))| ty.is_scalar())
        {
            let term = self.term(scope, argument)?;
            let term = self.here(term.convert(ty))?;
            texts.push(self.print(&term.code, 0)?);
        }
        let held = Held {
            holder: Object::This,
            field,
            slot: Slot::Next,
            ty,
            arguments,
        };
        let inside = Scope::of(Object::Held(held.into()));
        for index in 0..self.facts.interfaces[callee].needs.len() {
            let source = self.facts.interfaces[callee].needs[index].source.clone();
            let before = std::mem::replace(&mut self.member.is_speculative, true);
            let text = self.meet_need(&inside, field, callee, index);
            self.member.is_speculative = before;
            match text {
                Ok(text) => {
                    self.member
                        .parts
                        .arguments
                        .push((text.clone(), callee, source));
                    texts.push(text);
                }
                Err(why) if self.context.typer.is_exhausted() => return Err(why),
                Err(why) => self.facts.give_up_need(callee, source, why),
            }
        }
        let name = &self.context.names.structs[callee];
        Ok(if texts.is_empty() {
            name.clone()
        } else {
            format!("{name}({})", texts.join(", "))
        })
    }

    fn meet_need(
        &mut self,
        inside: &Scope<'a>,
        field: &Field,
        callee: ItemId,
        index: usize,
    ) -> Result<String> {
        let need = self.facts.interfaces[callee].needs[index].clone();
        if field.process.is_some()
            && matches!(&need.source, Expr::Member(_, name) if name == STREAM_START)
        {
            return self.fail("a spec cannot point out of decoded bytes");
        }
        let term = match self.eval(inside, &need.source)? {
            Thing::Absent if need.ty.is_scalar() => Term::new(zero(&need.ty), need.ty.clone()),
            Thing::Array(holder, array) => self
                .path_of_part(&holder, array, &Slot::Whole)?
                .map(self.context.typer.of_field(array), |code| code),
            thing => self.as_term(thing)?,
        };
        let holds = |outer: Int, inner: Int| {
            outer.range().start <= inner.range().start && inner.range().end <= outer.range().end
        };
        match (&need.ty, &term.ty) {
            (&Ty::Int(own), &Ty::Int(given))
                if !holds(own, given) && !matches!(term.code, Expr::Int(0)) =>
            {
                let wider = either(need.ty.clone(), &term.ty);
                self.facts.has_grown |= wider != need.ty;
                self.facts.interfaces[callee].needs[index].ty = wider;
            }
            (Ty::Int(_), Ty::Int(_)) | (Ty::Text(_), Ty::Text(_)) => {}
            (own, given) if own == given => {}
            _ => {
                return self.fail("the types that hold this one give it values of different types");
            }
        }
        self.print(&term.code, 0)
    }
}
