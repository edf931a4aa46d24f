//! Kaitai's streams, as offsets and sizes in the one input that a spec has.

use std::rc::Rc;

use super::body::{Body, Cursor, Held, Object, Scope, Slot, Stream, Thing};
use crate::expr::{Expr, STREAM_START};
use crate::items::Role;
use crate::model::{Field, Kind, Repeat, Size, Ty};
use crate::problem::Result;
use crate::term::Term;

fn position_in_file() -> Expr {
    Expr::name("file").call("position")
}

fn remaining() -> Expr {
    Expr::Call("remaining", Vec::new())
}

impl<'a> Body<'a, '_> {
    /// `_io`
    pub(super) fn stream_of(&mut self, object: &Object<'a>) -> Result<Thing<'a>> {
        match object {
            Object::This => Ok(Thing::Stream(Stream::Own)),
            Object::Outer(..) => self.of_object(Cursor::Unknown, object, "_io"),
            Object::Held(held) if held.field.is_framed() => {
                Ok(Thing::Stream(Stream::Of(held.clone())))
            }
            Object::Held(held) => self.source_of(&held.site(), held.field),
        }
    }

    /// The stream that a field is read from.
    pub(super) fn source_of(&mut self, site: &Scope<'a>, field: &Field) -> Result<Thing<'a>> {
        match &field.io {
            Some(io) => self.eval(site, io),
            None => self.stream_of(&site.object),
        }
    }

    /// A stream's `size` or its start.
    pub(super) fn measure(&mut self, stream: Thing<'a>, what: &str) -> Result<Term> {
        let measure = self.bounded(|this| this.member_of(Cursor::Unknown, stream, what))?;
        self.as_term(measure)
    }

    /// Something that only the reader's position tells.
    pub(super) fn at_cursor(&mut self, cursor: Cursor, code: Expr) -> Result<Term> {
        if cursor == Cursor::Unknown {
            return self.fail("this depends on where the stream is when Kaitai first asks for it");
        }
        self.member.uses_cursor = true;
        Ok(Term::size(code))
    }

    pub(super) fn of_stream(
        &mut self,
        cursor: Cursor,
        stream: &Stream<'a>,
        name: &str,
    ) -> Result<Term> {
        let is_in_file = self.item.usage.role.is_in_file();
        match (stream, name) {
            (Stream::File, STREAM_START) => Ok(Term::int(0)),
            (Stream::File, "size") if is_in_file => self.of_stream(cursor, &Stream::Own, name),
            (Stream::File, "size") => {
                self.as_term(Thing::Outer(Expr::name("_root").dot("_io").dot(name)))
            }
            (Stream::Own, STREAM_START) if is_in_file => Ok(Term::int(0)),
            (Stream::Own, STREAM_START) if self.item.usage.role == Role::Framed => self.own_start(),
            (Stream::Own, STREAM_START) => self.as_term(Thing::Outer(Expr::name("_io").dot(name))),
            (Stream::Own, "size") if self.item.usage.role.starts_stream() => {
                self.first_let("io_size", &Term::size(remaining()))
            }
            (Stream::Own, "size") => {
                let size = self.own_position()?.binary("+", remaining());
                self.first_let("io_size", &Term::size(size))
            }
            (Stream::Own, "pos") => {
                let position = self.own_position()?;
                self.at_cursor(cursor, position)
            }
            (Stream::Own, "eof") => Ok(self
                .at_cursor(cursor, remaining())?
                .map(Ty::Bool, |left| left.binary("==", Expr::Int(0)))),
            (Stream::Of(held), STREAM_START | "size") if held.field.process.is_some() => {
                self.fail("a spec cannot point into decoded bytes from outside them")
            }
            (Stream::Of(held), STREAM_START) => self.start_of(held),
            (Stream::Of(held), "size") => self.size_of_stream(held),
            _ => self.fail(format_args!(
                "a spec cannot compute `.{name}` of another stream"
            )),
        }
    }

    fn own_position(&mut self) -> Result<Expr> {
        Ok(match self.item.usage.role {
            Role::Input | Role::Framed => Expr::Call("position", Vec::new()),
            Role::InFile => position_in_file(),
            Role::Inner => position_in_file().binary(
                "-",
                self.measure(Thing::Stream(Stream::Own), STREAM_START)?.code,
            ),
        })
    }

    /// Where this struct starts in the input.
    fn own_start(&mut self) -> Result<Term> {
        match self.item.usage.role {
            Role::Input => Ok(Term::int(0)),
            _ => self.first_let("start", &Term::size(position_in_file())),
        }
    }

    pub(super) fn sum(&self, a: Term, b: Term) -> Result<Term> {
        self.here(a.binary("+", b))
    }

    /// Where a field or an element starts in the input.
    fn start_of(&mut self, held: &Rc<Held<'a>>) -> Result<Term> {
        let (field, site) = (held.field, held.site());
        let start = match &field.pos {
            Some(pos) => {
                let stream = self.source_of(&site, field)?;
                let (start, pos) = (
                    self.measure(stream, STREAM_START)?,
                    self.number(&site, pos)?,
                );
                self.sum(start, pos)?
            }
            None => self.start_in_seq(&held.holder, field)?,
        };
        match (&held.slot, self.context.typer.bits_of_element(field)) {
            _ if field.repeat.is_none() => Ok(start),
            (Slot::At(Expr::Int(0)), _) => Ok(start),
            (Slot::At(index), Some(bits)) => {
                let offset =
                    self.here(Term::size(index.clone()).binary("*", Term::int(bits / 8)))?;
                self.sum(start, offset)
            }
            _ => self.fail(format_args!(
                "a spec cannot tell where this element of `{}` starts",
                field.name
            )),
        }
    }

    /// It counts on from the last field whose offset is known.
    fn start_in_seq(&mut self, holder: &Object<'a>, field: &Field) -> Result<Term> {
        let seq = self.context.model[self.type_of(holder)].seq();
        let mut before: Vec<&'a Field> = seq.take_while(|other| other.name != field.name).collect();
        let start = match holder {
            Object::Held(held) => self.bounded(|this| this.start_of(held))?,
            Object::This => self.own_start()?,
            Object::Outer(..) => {
                return self.fail(format_args!(
                    "a spec cannot tell where `{}` starts from here",
                    field.name
                ));
            }
        };
        let offset_of = |field: &Field| Term::size(Expr::name(&field.name).call("offset_of"));
        if matches!(holder, Object::This)
            && before
                .iter()
                .any(|other| self.context.typer.bits_of_field(other).is_err())
        {
            if self.read.contains_key(&*field.name) {
                return self.sum(start, offset_of(field));
            }
            let next = before
                .iter()
                .position(|other| !self.read.contains_key(&*other.name));
            let next = next.unwrap_or(before.len());
            if let Some(last) = next.checked_sub(1).map(|index| before[index]) {
                let name = Expr::name(&last.name);
                let end = Term::size(
                    name.clone()
                        .call("offset_of")
                        .binary("+", name.call("size_of")),
                );
                let (start, ahead) = (
                    self.sum(start, end)?,
                    self.size_of_fields(holder, &before.split_off(next))?,
                );
                return self.sum(start, ahead);
            }
        }
        let offset = self.size_of_fields(holder, &before)?;
        self.sum(start, offset)
    }

    /// The bytes that some fields take, from what the format says of their sizes.
    fn size_of_fields(&mut self, holder: &Object<'a>, fields: &[&'a Field]) -> Result<Term> {
        let (mut bits, mut size) = (0, Term::int(0));
        for &field in fields {
            if !matches!(field.kind, Kind::Bits(..)) {
                bits = (bits + 7) / 8 * 8;
            }
            match self.context.typer.bits_of_field(field) {
                Ok(more)
                    if more % 8 == 0 && self.is_whole_bytes(field)
                        || matches!(field.kind, Kind::Bits(..)) =>
                {
                    bits += more
                }
                _ => {
                    let more = self.bounded(|this| this.size_of_field(holder, field))?;
                    size = self.sum(size, more)?;
                }
            }
        }
        self.sum(size, Term::int((bits + 7) / 8))
    }

    fn is_whole_bytes(&self, field: &Field) -> bool {
        match field.kind {
            _ if field.is_framed() => true,
            Kind::Bits(bits, _) => bits % 8 == 0,
            Kind::User(ty, _) => self
                .context
                .typer
                .bits_of_type(ty)
                .is_ok_and(|bits| bits % 8 == 0),
            _ => true,
        }
    }

    fn size_of_field(&mut self, holder: &Object<'a>, field: &'a Field) -> Result<Term> {
        let scope = Scope::of(holder.clone());
        let unknown = self.problem(format_args!(
            "this needs a place after `{}`, whose size is not known here",
            field.name
        ));
        let element = match (
            &field.size,
            &field.kind,
            self.context.typer.bits_of_element(field),
        ) {
            (.., Some(bits)) if self.is_whole_bytes(field) => Term::int(bits / 8),
            (Size::Given(size), ..) => self.number(&scope, size)?,
            (_, Kind::User(ty, arguments), None)
                if !field.is_framed() && field.repeat.is_none() =>
            {
                let inner: Vec<&'a Field> = self.context.model[*ty].seq().collect();
                if inner
                    .last()
                    .is_some_and(|last| matches!(last.kind, Kind::Bits(..)))
                {
                    return Err(unknown);
                }
                let held = Held {
                    holder: holder.clone(),
                    field,
                    slot: Slot::Whole,
                    ty: *ty,
                    arguments,
                };
                self.size_of_fields(&Object::Held(held.into()), &inner)?
            }
            _ => return Err(unknown),
        };
        let mut size = match &field.repeat {
            None => element,
            Some(Repeat::Count(count)) => {
                let count = self.number(&scope, count)?;
                self.here(count.binary("*", element))?
            }
            Some(_) => return Err(unknown),
        };
        if let Some(test) = &field.condition {
            size.guards.push(self.test(&scope, test)?);
        }
        Ok(size.or_zero())
    }

    fn size_of_stream(&mut self, held: &Rc<Held<'a>>) -> Result<Term> {
        let (field, site) = (held.field, held.site());
        let is_read = matches!(held.holder, Object::This) && self.read.contains_key(&*field.name);
        match &field.size {
            Size::Natural => self.fail(format_args!(
                "a spec cannot tell the size of `{}` from here",
                field.name
            )),
            Size::Given(Expr::Int(size)) => Ok(Term::int(*size)),
            _ if is_read && field.pos.is_none() && field.repeat.is_none() => {
                Ok(Term::size(Expr::name(&field.name).call("size_of")))
            }
            Size::Given(size) => self.number(&site, size),
            Size::ToEnd => {
                let stream = self.source_of(&site, field)?;
                let (start, size) = (
                    self.measure(stream.clone(), STREAM_START)?,
                    self.measure(stream, "size")?,
                );
                let (end, own_start) = (self.sum(start, size)?, self.start_of(held)?);
                self.here(end.binary("-", own_start))
            }
        }
    }
}
