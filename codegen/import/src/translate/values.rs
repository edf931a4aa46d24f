//! Kaitai's expressions as terms, and its value instances as `let`s.

use super::body::{Body, Cursor, Object, Scope, Slot, Thing};
use crate::expr::Expr;
use crate::facts::{Origin, Remedy};
use crate::model::{Ty, ValueInstance};
use crate::print;
use crate::problem::Result;
use crate::term::Term;

/// How a value instance of this struct is said.
pub(super) enum Said<'a> {
    Shown,
    /// As a `let` that only expressions see, for this reason.
    Hidden(&'static str),
    /// Only by its definition where it is used, for this reason.
    InPlace(Thing<'a>, &'static str),
}

impl<'a> Body<'a, '_> {
    pub(super) fn eval(&mut self, scope: &Scope<'a>, expr: &Expr) -> Result<Thing<'a>> {
        let thing = self.bounded(|this| this.eval_unbounded(scope, expr))?;
        if let Thing::Term(term) = &thing {
            self.check_size(&term.code)?;
        }
        Ok(thing)
    }

    fn eval_unbounded(&mut self, scope: &Scope<'a>, expr: &Expr) -> Result<Thing<'a>> {
        if let Some(term) = self.starts_with(scope, expr) {
            return Ok(Thing::Term(term));
        }
        let own_stream = |member| Expr::name("_io").dot(member);
        Ok(Thing::Term(match expr {
            Expr::Int(_)
            | Expr::Bool(_)
            | Expr::Text(_)
            | Expr::Bytes(_)
            | Expr::Variant(..)
            | Expr::Unsupported(_) => Term::new(
                expr.clone(),
                self.here(self.context.typer.of(self.item.usage.ty, expr))?,
            ),
            Expr::SizeOf(ty) => Term::int(self.here(self.context.typer.size_of_type(*ty))?),
            Expr::This => return Ok(Thing::Object(scope.object.clone())),
            Expr::Name(name) => return self.name(scope, name),
            Expr::Member(base, name) if name == "_sizeof" => self.size_of(scope, base)?,
            Expr::Member(base, name) => {
                let base = self.eval(scope, base)?;
                return self.member_of(scope.cursor, base, name);
            }
            Expr::Index(base, index) => {
                let (base, index) = (self.eval(scope, base)?, self.number(scope, index)?);
                return self.element_of(base, &index);
            }
            Expr::Cast(base, ty) => {
                let base = self.eval(scope, base)?;
                return self.cast(base, *ty);
            }
            Expr::Unary(operator, operand) => {
                let operand = self.term(scope, operand)?;
                self.here(operand.unary(operator))?
            }
            Expr::Binary("-", a, b) if **a == own_stream("size") && **b == own_stream("pos") => {
                self.at_cursor(scope.cursor, Expr::Call("remaining", Vec::new()))?
            }
            Expr::Binary(operator @ ("&&" | "||"), a, b) => {
                let (a, b) = (
                    self.term(scope, a)?,
                    self.guarded(|this| this.term(&scope.moving(), b))?,
                );
                self.here(a.binary(operator, b))?
            }
            // Text has no characters exactly if it has no bytes.
            Expr::Binary(operator @ ("==" | "!=" | ">"), length, zero)
                if **zero == Expr::Int(0) && self.is_length_of_text(scope, length) =>
            {
                let text = self.term(scope, length.base())?;
                let empty = Term::new(Expr::Text(String::new()), text.ty.clone());
                self.here(text.binary(if *operator == "==" { "==" } else { "!=" }, empty))?
            }
            Expr::Binary(operator, a, b) => {
                let (a, b) = (self.term(scope, a)?, self.term(scope, b)?);
                if matches!(*operator, "/" | "%") && self.constant(&b.code).is_none_or(|by| by == 0)
                {
                    self.note_may_fail();
                }
                self.here(a.binary(operator, b))?
            }
            Expr::Choice(test, a, b) => {
                let (test, scope) = (self.test(scope, test)?, scope.moving());
                if let Expr::Bool(holds) = test {
                    return self.eval(&scope, if holds { a } else { b });
                }
                let (a, b) =
                    self.guarded(|this| Ok((this.eval(&scope, a)?, this.eval(&scope, b)?)))?;
                return Ok(Thing::Either(test, a.into(), b.into()));
            }
            Expr::Call(name, _) => {
                return self.fail(format_args!("a spec cannot compute `{name}(...)` here"));
            }
            Expr::Outer(_) | Expr::AsEnum(..) => {
                return self.fail("this cannot be passed in from another type");
            }
        }))
    }

    fn is_length_of_text(&mut self, scope: &Scope<'a>, expr: &Expr) -> bool {
        let is_length = matches!(expr, Expr::Member(_, name) if name == "length");
        is_length
            && self
                .term(scope, expr.base())
                .is_ok_and(|base| matches!(base.ty, Ty::Text(_)))
    }

    pub(super) fn guarded<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = std::mem::replace(&mut self.member.is_guarded, true);
        let result = step(self);
        self.member.is_guarded = before;
        result
    }

    /// Notes arithmetic or an index that some data makes fail. Under a test, the format has seen to that.
    pub(super) fn note_may_fail(&mut self) {
        self.member.may_fail |= !self.member.is_guarded;
    }

    /// What a `let` stands for. Anything else stands for itself.
    pub(super) fn definition_of<'e>(&'e self, code: &'e Expr) -> &'e Expr {
        match code {
            Expr::Name(name) => self.lets.get(&**name).map_or(code, |term| &term.code),
            _ => code,
        }
    }

    pub(super) fn constant(&self, code: &Expr) -> Option<i128> {
        match self.definition_of(code) {
            Expr::Int(value) => Some(*value),
            _ => None,
        }
    }

    pub(super) fn term(&mut self, scope: &Scope<'a>, expr: &Expr) -> Result<Term> {
        let thing = self.eval(scope, expr)?;
        self.as_term(thing)
    }

    pub(super) fn number(&mut self, scope: &Scope<'a>, expr: &Expr) -> Result<Term> {
        let term = self.term(scope, expr)?;
        self.here(term.convert(&Ty::SIGNED))
    }

    pub(super) fn test(&mut self, scope: &Scope<'a>, expr: &Expr) -> Result<Expr> {
        let term = self.term(scope, expr)?;
        Ok(self.here(term.convert(&Ty::Bool))?.code)
    }

    pub(super) fn as_term(&mut self, thing: Thing<'a>) -> Result<Term> {
        match thing {
            Thing::Term(term) => Ok(term.or_zero()),
            Thing::Outer(source) => {
                let ty = self.type_of_need(&source)?;
                Ok(Term::new(Expr::Outer(source.into()), ty))
            }
            Thing::Either(test, a, b) => {
                let (a, b) = self.bounded(|this| Ok((this.as_term(*a)?, this.as_term(*b)?)))?;
                self.here(Term::choose(test, a, b))
            }
            Thing::Absent => self.fail("this casts to a type that the value does not have"),
            _ => self.fail("a spec's values are numbers, enums and `bool`s, and this is a struct, an array or a stream"),
        }
    }

    /// A value instance of an object.
    pub(super) fn value(
        &mut self,
        cursor: Cursor,
        object: &Object<'a>,
        value: &'a ValueInstance,
    ) -> Result<Thing<'a>> {
        let name = &*value.name;
        let Object::Held(held) = object else {
            if !self.lets.contains_key(name)
                && let Said::InPlace(thing, _) = self.say_value(cursor, value)?
            {
                self.note_may_fail();
                return Ok(thing);
            }
            return Ok(Thing::Term(Term::new(
                Expr::name(name),
                self.lets[name].ty.clone(),
            )));
        };
        let ty = self
            .context
            .typer
            .of_value(held.ty, value)
            .ok()
            .filter(Ty::is_scalar);
        match ty {
            Some(ty)
                if held.slot != Slot::Next && !self.facts.has(held.ty, name, Remedy::Expand) =>
            {
                self.member.parts.values.push((held.ty, name.to_owned()));
                let term = self.path(object)?.map(ty, |code| code.dot(name));
                self.leaf(term).map(Thing::Term)
            }
            _ => self.definition(&Scope::of(object.clone()), value),
        }
    }

    fn definition(&mut self, scope: &Scope<'a>, value: &ValueInstance) -> Result<Thing<'a>> {
        let test = value
            .condition
            .as_ref()
            .map(|test| self.test(scope, test))
            .transpose()?;
        let test = test.filter(|test| *test != Expr::Bool(true));
        let thing = match test {
            Some(_) => self.guarded(|this| this.eval(scope, &value.value))?,
            None => self.eval(scope, &value.value)?,
        };
        if !self.is_scalar(&thing) {
            return Ok(thing);
        }
        let mut term = self.as_term(thing)?;
        if let Some(id) = value.enumeration {
            term = self.here(term.convert(&Ty::Enum(id)))?;
        }
        term.guards.extend(test);
        Ok(Thing::Term(term.or_zero()))
    }

    fn is_scalar(&self, thing: &Thing<'a>) -> bool {
        match thing {
            Thing::Term(term) => term.ty.is_scalar(),
            Thing::Outer(source) => self
                .context
                .typer
                .of(self.item.usage.ty, source)
                .is_ok_and(|ty| ty.is_scalar()),
            Thing::Either(_, first, _) => self.is_scalar(first),
            _ => false,
        }
    }

    /// Adds the `let` for one of this struct's values, if it can have one.
    pub(super) fn say_value(
        &mut self,
        cursor: Cursor,
        value: &'a ValueInstance,
    ) -> Result<Said<'a>> {
        let name = &*value.name;
        if let Some(why) = self
            .facts
            .rejected
            .get(&(self.item.usage.ty, name.to_owned()))
        {
            return Err(why.clone());
        }
        let cursor = if cursor == Cursor::BeforeMember {
            cursor
        } else {
            Cursor::Unknown
        };
        let in_place_parts = &mut Vec::new();
        let said = self.in_member(name, &value.place, |this| {
            let thing = this.definition(&Scope::of(Object::This).at(cursor), value)?;
            let term = match thing {
                Thing::Term(term)
                    if term.ty.is_scalar()
                        && (this.member.uses_cursor || !this.member.may_fail) =>
                {
                    term
                }
                _ if this.member.uses_cursor => {
                    return this.fail("a spec cannot keep this for later");
                }
                thing => {
                    in_place_parts.append(&mut this.member.parts.values);
                    let why = match this.is_scalar(&thing) {
                        true => {
                            "some data would make it fail, and Kaitai computes it only on request"
                        }
                        false => "a spec shows only numbers, enums and `bool`s",
                    };
                    return Ok(Said::InPlace(thing, why));
                }
            };
            let is_shown = value.condition.is_none();
            let text = format!(
                "{}let {name} = {}",
                if is_shown { "pub " } else { "" },
                print::wrapped(&this.print(&term.code, 0)?)
            );
            this.push(Origin::Value(name.to_owned()), &value.doc, text);
            let code = this.definition_of(&term.code).clone();
            this.lets.insert(name, Term::new(code, term.ty));
            Ok(if is_shown {
                Said::Shown
            } else {
                Said::Hidden(HAS_CONDITION)
            })
        });
        self.member.parts.values.append(in_place_parts);
        said
    }
}

pub(super) const HAS_CONDITION: &str = "it has an `if`, and a `let` is never absent";
