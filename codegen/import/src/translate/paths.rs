//! Names, members and elements: what Kaitai reaches through `_parent`, `_root` and other types.

use std::rc::Rc;

use super::body::{Body, Cursor, Held, Object, Scope, Slot, Stream, Thing};
use crate::expr::{Expr, TypeId, UNPADDED};
use crate::facts::Remedy;
use crate::model::{Field, Kind, Repeat, Ty, WRAPPED};
use crate::problem::Result;
use crate::term::{Term, zero};

/// Stands for the element before, until [`Body::leaf`] makes that a carried value.
const PREVIOUS: &str = "$previous";

impl<'a> Body<'a, '_> {
    pub(super) fn name(&mut self, scope: &Scope<'a>, name: &str) -> Result<Thing<'a>> {
        match (name, &scope.field) {
            ("_", Some((field, Slot::Latest))) => self.part(&scope.object, field, Slot::Latest),
            (UNPADDED, _) => Ok(Thing::Term(Term::size(Expr::name("unpadded")))),
            ("_index", Some((_, Slot::At(index)))) => Ok(Thing::Term(Term::size(index.clone()))),
            ("_index", Some((field, slot))) if field.repeat.is_some() => {
                let index = Expr::Name(self.index(field));
                Ok(Thing::Term(match slot {
                    Slot::Previous => Term::new(index.binary("-", Expr::Int(1)), Ty::SIGNED),
                    _ => Term::size(index),
                }))
            }
            _ => self.of_object(scope.cursor, &scope.object, name),
        }
    }

    /// The name that counts the elements of the field that is being translated.
    fn index(&mut self, field: &Field) -> String {
        if self.member.index.is_none() {
            let name = self
                .taken
                .take_one_of(&["i".into(), format!("{}_index", field.name)], &[]);
            self.member.index = Some(name);
        }
        self.member.index.clone().unwrap_or_default()
    }

    pub(super) fn of_object(
        &mut self,
        cursor: Cursor,
        object: &Object<'a>,
        name: &str,
    ) -> Result<Thing<'a>> {
        if let Object::Outer(source, _) = object {
            return self.of_outer((**source).clone(), name);
        }
        let (model, id) = (self.context.model, self.type_of(object));
        let ty = &model[id];
        if let Some(field) = ty.field(name) {
            if let (Object::This, Some(_), Cursor::BeforeMember) = (object, &field.pos, cursor)
                && field
                    .pos
                    .iter()
                    .any(|pos| pos.any(&mut |part| *part == Expr::name("_io").dot("pos")))
            {
                self.require_read(field, cursor)?;
            }
            return match field.repeat {
                Some(_) => Ok(Thing::Array(object.clone(), field)),
                None => self.part(object, field, Slot::Whole),
            };
        }
        if let Some(value) = ty.value(name) {
            return self.value(cursor, object, value);
        }
        match (name, object, ty.param(name)) {
            (_, Object::This, Some(index)) if ty.params[index].1.is_scalar() => Ok(Thing::Term(
                Term::new(Expr::name(name), ty.params[index].1.clone()),
            )),
            (_, Object::Held(held), Some(index)) => match held.arguments.get(index) {
                Some(argument)
                    if matches!(held.slot, Slot::Previous | Slot::At(_))
                        && self.names_own_array(held.field, argument) =>
                {
                    self.carried_argument(held, name, argument, &ty.params[index].1)
                        .map(Thing::Term)
                }
                Some(argument) => self.eval(&held.site(), argument),
                None => self.fail(format_args!("`{}` gets no `{name}`", ty.name)),
            },
            ("_io", ..) => self.stream_of(object),
            ("_sizeof", ..) => Ok(Thing::Term(Term::int(
                self.here(self.context.typer.size_of_type(id))?,
            ))),
            ("_root", Object::This, _) if self.item.usage.is_root => {
                Ok(Thing::Object(Object::This))
            }
            ("_root", Object::Held(held), _) if model[self.type_of(&held.holder)].top == ty.top => {
                self.of_object(Cursor::Unknown, &held.holder, name)
            }
            ("_root", Object::Held(_), _) if id == ty.top => Ok(Thing::Object(object.clone())),
            ("_parent", Object::Held(held), _) if held.field.parent != Expr::Bool(false) => {
                self.eval(&held.site(), &held.field.parent)
            }
            ("_parent", Object::Held(_), _) => Ok(Thing::Absent),
            ("_index", Object::Held(held), _) if ty.is_wrapper => self.name(&held.site(), name),
            ("_index", Object::This, _) if ty.is_wrapper => Ok(Thing::Outer(Expr::name(name))),
            ("_root" | "_parent", Object::This, _) | (_, _, Some(_)) => {
                Ok(Thing::Outer(Expr::name(name)))
            }
            _ => self.fail(format_args!("`{}` has no `{name}` here", ty.name)),
        }
    }

    pub(super) fn member_of(
        &mut self,
        cursor: Cursor,
        base: Thing<'a>,
        name: &str,
    ) -> Result<Thing<'a>> {
        match base {
            Thing::Object(object) => self.of_object(Cursor::Unknown, &object, name),
            Thing::Stream(stream) => self.of_stream(cursor, &stream, name).map(Thing::Term),
            Thing::Outer(source) => self.of_outer(source, name),
            Thing::Array(object, field) => match name {
                "size" => self.length(&object, field).map(Thing::Term),
                "first" | "last" => {
                    let index = match name {
                        "first" => Term::int(0),
                        _ => self
                            .length(&object, field)
                            .and_then(|length| self.here(length.binary("-", Term::int(1))))?,
                    };
                    self.element_of(Thing::Array(object, field), &index)
                }
                _ => self.fail(format_args!("a spec cannot compute `.{name}` of an array")),
            },
            Thing::Term(term) => self.of_term(term, name),
            Thing::Either(test, a, b) => self.bounded(|this| {
                let (a, b) = (
                    this.member_of(cursor, *a, name)?,
                    this.member_of(cursor, *b, name)?,
                );
                Ok(Thing::Either(test, a.into(), b.into()))
            }),
            Thing::Absent => Ok(Thing::Absent),
        }
    }

    fn of_outer(&mut self, source: Expr, name: &str) -> Result<Thing<'a>> {
        let (context, own) = (self.context, self.item.usage.ty);
        if name == "_io"
            && source.is_name("_root")
            && context.items.has_input_as_root(own)
            && !self.item.is_decoded
        {
            return Ok(Thing::Stream(Stream::File));
        }
        if name == "_io"
            && source.is_name("_parent")
            && context.typer.shares_stream_of_parent(own)
            && !self.item.usage.role.starts_stream()
        {
            return Ok(Thing::Stream(Stream::Own));
        }
        // A path may come down again to the struct that is being read, which no holder has yet.
        if context.typer.leads_back(own, &source.clone().dot(name)) {
            return Ok(Thing::Object(Object::This));
        }
        match context.typer.of(own, &source) {
            Ok(ty) if ty.is_scalar() => {
                let term = self.as_term(Thing::Outer(source))?;
                self.of_term(term, name)
            }
            _ => Ok(Thing::Outer(source.dot(name))),
        }
    }

    fn of_term(&mut self, term: Term, name: &str) -> Result<Thing<'a>> {
        let length = |term: Term| match &term.code {
            Expr::Bytes(bytes) => Term::int(bytes.len() as i128),
            Expr::Text(text) => Term::int(text.len() as i128),
            _ => term.map(Ty::UNSIGNED, |code| code.call("len")),
        };
        Ok(Thing::Term(match (name, &term.ty) {
            ("to_i", Ty::Text(_)) => self.digits(&term.code)?,
            ("to_i", _) => self.here(term.or_zero().into_number())?,
            ("size" | "length", Ty::Bytes) | ("length", Ty::Text("ascii")) => {
                self.leaf(length(term))?
            }
            ("first", Ty::Bytes) => return self.element_of(Thing::Term(term), &Term::int(0)),
            ("last", Ty::Bytes) => {
                let index = self.here(length(term.clone()).binary("-", Term::int(1)))?;
                return self.element_of(Thing::Term(term), &index);
            }
            (_, Ty::Any) => {
                return self.fail("a spec cannot look into a field that has one of several types");
            }
            _ => return self.fail(format_args!("a spec cannot compute `.{name}` of this")),
        }))
    }

    fn length(&mut self, object: &Object<'a>, field: &'a Field) -> Result<Term> {
        let array = self.path_of_part(object, field, &Slot::Whole)?;
        self.leaf(array.map(Ty::UNSIGNED, |code| code.call("len")))
    }

    pub(super) fn element_of(&mut self, base: Thing<'a>, index: &Term) -> Result<Thing<'a>> {
        match base {
            Thing::Array(object, field) => {
                let before = |name: &String| Expr::name(name).binary("-", Expr::Int(1));
                let is_open = matches!(object, Object::This)
                    && self.member.field.is_some_and(|own| own.name == field.name);
                if is_open && self.member.index.as_ref().map(before).as_ref() == Some(&index.code) {
                    return self.part(&object, field, Slot::Previous);
                }
                if !self.has_element(field, &index.code) {
                    self.note_may_fail();
                }
                self.part(&object, field, Slot::At(index.code.clone()))
            }
            Thing::Term(bytes) if bytes.ty == Ty::Bytes => {
                if let (Expr::Bytes(bytes), &Expr::Int(index)) = (&bytes.code, &index.code) {
                    let byte = usize::try_from(index)
                        .ok()
                        .and_then(|index| bytes.get(index));
                    let byte = byte.ok_or_else(|| self.problem("this index is out of range"))?;
                    return Ok(Thing::Term(Term::int((*byte).into())));
                }
                if !matches!((bytes.length, self.constant(&index.code)), (Some(length), Some(index)) if (0..length).contains(&index))
                {
                    self.note_may_fail();
                }
                let byte = bytes.map(Ty::UNSIGNED, |code| {
                    Expr::Index(code.into(), index.code.clone().into())
                });
                self.leaf(byte).map(Thing::Term)
            }
            Thing::Outer(source) => {
                // The holder can find the element if it knows all that the index names.
                let is_own =
                    |part: &Expr| matches!(part, Expr::Name(name) if self.ty.param(name).is_none());
                if index.code.any(&mut |part| is_own(part)) {
                    return self.element_of_outer(source, index);
                }
                let index = index.code.replace(&|part| match part {
                    Expr::Outer(source) => Some((**source).clone()),
                    _ => None,
                });
                Ok(Thing::Outer(Expr::Index(source.into(), index.into())))
            }
            Thing::Either(test, a, b) => self.bounded(|this| {
                let (a, b) = (this.element_of(*a, index)?, this.element_of(*b, index)?);
                Ok(Thing::Either(test, a.into(), b.into()))
            }),
            Thing::Absent => Ok(Thing::Absent),
            _ => self.fail("only an array has elements"),
        }
    }

    /// Whether an array surely has an element at an index.
    fn has_element(&self, array: &Field, index: &Expr) -> bool {
        let is_array = |path: &Expr| matches!(path, Expr::Name(own) | Expr::Member(_, own) if *own == array.name);
        if self.member.index.iter().any(|name| index.is_name(name)) {
            return match self.member.field.and_then(|field| field.repeat.as_ref()) {
                Some(Repeat::Count(Expr::Member(base, name))) => name == "size" && is_array(base),
                _ => false,
            };
        }
        let is_last = match self.definition_of(index) {
            Expr::Binary("-", length, one) if **one == Expr::Int(1) => {
                matches!(&**length, Expr::Call("len", of) if of.iter().all(is_array))
            }
            _ => false,
        };
        match (&array.repeat, self.constant(index)) {
            (Some(Repeat::Count(Expr::Int(count))), Some(index)) => (0..*count).contains(&index),
            (Some(Repeat::Count(Expr::Int(1..)) | Repeat::Until(_)), index) => {
                is_last || index == Some(0)
            }
            _ => false,
        }
    }

    /// Takes a whole array from outside, to pick an element here.
    fn element_of_outer(&mut self, source: Expr, index: &Term) -> Result<Thing<'a>> {
        if let Some((holder, field)) = self.array_outside(&source) {
            return self.element_of(
                Thing::Array(Object::Outer(source.base().clone().into(), holder), field),
                index,
            );
        }
        let array = self.as_term(Thing::Outer(source))?;
        let Ty::Array(element) = array.ty.clone() else {
            return self.element_of(Thing::Term(array), index);
        };
        self.note_may_fail();
        Ok(Thing::Term(array.map(*element, |code| {
            Expr::Index(code.into(), index.code.clone().into())
        })))
    }

    pub(super) fn cast(&mut self, base: Thing<'a>, ty: TypeId) -> Result<Thing<'a>> {
        Ok(match base {
            Thing::Object(object) if self.type_of(&object) == ty => Thing::Object(object),
            Thing::Object(_) | Thing::Absent => Thing::Absent,
            Thing::Outer(source) => Thing::Outer(Expr::Cast(source.into(), ty)),
            _ => return self.fail("a spec cannot look into a field that has one of several types"),
        })
    }

    /// A field that is not repeated, or an element.
    fn part(&mut self, holder: &Object<'a>, field: &'a Field, slot: Slot) -> Result<Thing<'a>> {
        if let Kind::User(ty, arguments) = &field.kind {
            let held = Object::Held(Rc::new(Held {
                holder: holder.clone(),
                field,
                slot,
                ty: *ty,
                arguments,
            }));
            return match self.context.model[*ty].is_wrapper {
                true => self.of_object(Cursor::Unknown, &held, WRAPPED),
                false => Ok(Thing::Object(held)),
            };
        }
        if let Kind::Magic(bytes) = &field.kind {
            return Ok(Thing::Term(Term::new(
                Expr::Bytes(bytes.clone()),
                Ty::Bytes,
            )));
        }
        let (path, ty) = (
            self.path_of_part(holder, field, &slot)?,
            self.context.typer.of_element(field),
        );
        let mut term = match field.kind {
            Kind::Bits(1, _) if ty == Ty::Bool => {
                path.map(ty, |code| code.binary("==", Expr::Int(1)))
            }
            _ => path.map(ty, |code| code),
        };
        let is_plain = field.kind == Kind::Bytes && field.process.is_none();
        term.length = self
            .context
            .typer
            .bits_of_element(field)
            .filter(|_| is_plain)
            .map(|bits| bits / 8);
        self.leaf(term).map(Thing::Term)
    }

    fn names_own_array(&self, field: &Field, argument: &Expr) -> bool {
        argument.any(&mut |part| part.is_name(&field.name))
    }

    /// What the element before was given for a parameter, where that depends on the one before it in turn.
    fn carried_argument(
        &mut self,
        held: &Held<'a>,
        name: &str,
        argument: &Expr,
        ty: &Ty,
    ) -> Result<Term> {
        if held.slot != Slot::Previous || !ty.is_scalar() {
            return self.fail(format_args!("a spec does not keep each element's `{name}`"));
        }
        if let Some(carried) = self.member.carried_arguments.get(name) {
            return Ok(Term::new(Expr::name(carried), ty.clone()));
        }
        let carried = self.taken.take(&format!("last_{name}"));
        self.member
            .carried_arguments
            .insert(name.to_owned(), carried.clone());
        let next = self.term(
            &Scope {
                field: Some((held.field, Slot::Next)),
                ..held.site()
            },
            argument,
        )?;
        self.member
            .carries
            .push((carried.clone(), zero(ty), next.code));
        Ok(Term::new(Expr::Name(carried), ty.clone()))
    }

    /// Finishes a path that has come to a value.
    pub(super) fn leaf(&mut self, term: Term) -> Result<Term> {
        let mut term = term.or_zero();
        if !term.code.any(&mut |part| part.is_name(PREVIOUS)) {
            return Ok(term);
        }
        if !term.ty.is_scalar() {
            return self.fail(
                "only a number, an enum or a `bool` can be carried from one element to the next",
            );
        }
        let next = term
            .code
            .replace(&|part| part.is_name(PREVIOUS).then(|| Expr::name("it")));
        let known = self.member.carries.iter().find(|carry| carry.2 == next);
        term.code = Expr::Name(match known {
            Some((name, ..)) => name.clone(),
            None => {
                let name = match &next {
                    Expr::Member(_, name) => self.taken.take(&format!("last_{name}")),
                    _ => self.taken.take("last"),
                };
                self.member
                    .carries
                    .push((name.clone(), zero(&term.ty), next));
                name
            }
        });
        Ok(term)
    }

    /// How the spec names an object other than this one.
    pub(super) fn path(&mut self, object: &Object<'a>) -> Result<Term> {
        match object {
            Object::Held(held) => self.path_of_part(&held.holder, held.field, &held.slot),
            Object::This | Object::Outer(..) => self.fail("a spec has no name for this struct"),
        }
    }

    pub(super) fn path_of_part(
        &mut self,
        holder: &Object<'a>,
        field: &'a Field,
        slot: &Slot,
    ) -> Result<Term> {
        let name = &*field.name;
        let mut path = match (slot, holder) {
            (Slot::Next, _) => {
                return self.fail(format_args!("`{name}` is needed before it is read"));
            }
            (Slot::Previous, _) => return Ok(Term::new(Expr::name(PREVIOUS), Ty::Any)),
            (Slot::Latest, _) => {
                return Ok(Term::new(
                    Expr::name(if field.repeat.is_some() { "it" } else { name }),
                    Ty::Any,
                ));
            }
            (_, Object::Held(_)) => self.path(holder)?.map(Ty::Any, |code| code.dot(name)),
            (_, Object::Outer(source, _)) => {
                let array = (**source).clone().dot(name);
                self.type_of_need(&array)?;
                Term::new(Expr::Outer(array.into()), Ty::Any)
            }
            (_, Object::This) => {
                self.require_read(field, Cursor::Unknown)?;
                let mut path = Term::new(Expr::name(name), Ty::Any);
                if self.has_remedy(name, Remedy::Guard) && !self.has_default(field) {
                    path.guards.extend(self.read[name].clone());
                }
                path
            }
        };
        if let Slot::At(index) = slot {
            if self.member.is_speculative && !self.has_element(field, index) {
                let is_own = self.member.index.iter().any(|name| index.is_name(name));
                if !is_own && !matches!(index, Expr::Int(0..)) {
                    path.guards.push(index.clone().binary(">=", Expr::Int(0)));
                }
                path.guards
                    .push(index.clone().binary("<", path.code.clone().call("len")));
            }
            path.code = Expr::Index(path.code.into(), index.clone().into());
        }
        Ok(path)
    }

    pub(super) fn has_default(&self, field: &Field) -> bool {
        self.has_remedy(&field.name, Remedy::Guard)
            && self.context.typer.of_field(field).is_scalar()
    }

    /// Sees to it that a field of this struct comes before the member that is being translated.
    pub(super) fn require_read(&mut self, field: &'a Field, cursor: Cursor) -> Result<()> {
        match field.pos {
            _ if self.read.contains_key(&*field.name) => Ok(()),
            Some(_) => self.say_field(field, cursor),
            None => self.fail(format_args!("`{}` is needed before it is read", field.name)),
        }
    }

    /// `x._sizeof`
    pub(super) fn size_of(&mut self, scope: &Scope<'a>, base: &Expr) -> Result<Term> {
        let (typer, own) = (&self.context.typer, self.type_of(&scope.object));
        let (holder, name) = match base {
            Expr::Name(name) => (Ok(Ty::Struct(own)), &**name),
            Expr::Member(holder, name) => (typer.of(own, holder), &**name),
            _ => (Ok(Ty::Any), ""),
        };
        let field = match holder {
            Ok(Ty::Struct(holder)) => self.context.model[holder].field(name),
            _ => None,
        };
        let size = match (field, typer.of(own, base)) {
            (Some(field), _) => typer.bits_of_field(field).map(|bits| (bits + 7) / 8),
            (None, Ok(Ty::Struct(id))) if name.starts_with('_') => typer.size_of_type(id),
            _ => Err("`_sizeof` needs a field of one size".into()),
        };
        self.here(size).map(Term::int)
    }
}
