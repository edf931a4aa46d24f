//! A field's type and clauses.

use std::fmt::Write;

use super::body::{Body, Cursor, Object, Scope, Slot, Stream, Thing};
use crate::enums;
use crate::expr::{COMPARISON, Expr, STREAM_START};
use crate::facts::{Origin, Remedy};
use crate::ksy::filler;
use crate::model::{Endian, Field, Int, Kind, Order, Process, Repeat, Size, Terminator};
use crate::print::{self, NO_BARE_IF};
use crate::problem::Result;
use crate::term::{Term, and, not, or, zero};

/// The most integers that `for i in 0..n` can go through.
const MAX_RANGE: i128 = 65_536;

/// The parts of a field that its type decides, apart from the type itself.
#[derive(Default)]
pub(super) struct Clauses {
    pub(super) order: Option<Order>,
    /// A switch on widths with no default leaves the field out.
    pub(super) condition: Option<Expr>,
}

impl<'a> Body<'a, '_> {
    pub(super) fn say_field(&mut self, field: &'a Field, cursor: Cursor) -> Result<()> {
        self.in_member(&field.name, &field.place, |this| {
            this.member.field = Some(field);
            this.field(field, cursor)
        })
    }

    fn field(&mut self, field: &'a Field, cursor: Cursor) -> Result<()> {
        let name = &*field.name;
        let mut scope = Scope {
            object: Object::This,
            field: Some((field, Slot::Next)),
            cursor,
        };
        let mut condition = Expr::Bool(true);
        if let Some(test) = &field.condition {
            condition = self.test(&scope, test)?;
            if self.member.uses_cursor
                && (field.pos.is_some() || self.has_remedy(name, Remedy::Guard))
            {
                let (test, text) = (
                    self.taken.take(&format!("has_{name}")),
                    self.print(&condition, 0)?,
                );
                self.push(Origin::Other, "", format!("let {test} = {text}"));
                condition = Expr::Name(test);
            }
            scope = scope.moving();
        }
        let (mut place, mut room) = (String::new(), None);
        if self.context.items.needs_no_place(field) {
            scope = scope.moving();
        } else if let Some(pos) = &field.pos {
            (place, room) = self.place(&scope, field, pos)?;
            // The reader's position is now that in the field's own stream.
            let is_own = field.io.is_none() && field.repeat.is_some();
            scope.cursor = if is_own {
                Cursor::Moving
            } else {
                Cursor::Unknown
            };
        }
        let mut clauses = Clauses::default();
        let mut text = format!(
            "{name}: {}",
            self.whole_type(&scope, field, room, &mut clauses)?
        );
        if let Some(order) = clauses
            .order
            .filter(|&order| self.ty.endian != Endian::Fixed(order))
        {
            let _ = write!(text, " endian {}", order.word());
        }
        text += &place;
        if self.has_remedy(name, Remedy::Store) {
            text += " stored";
        }
        let is_ranged = self.is_ranged(field);
        let index = self.member.index.clone().filter(|_| !is_ranged);
        let index = index.map(|name| {
            (
                name.clone(),
                Expr::Int(0),
                Expr::Name(name).binary("+", Expr::Int(1)),
            )
        });
        for (name, first, next) in index.into_iter().chain(self.member.carries.clone()) {
            let (first, next) = (self.print(&first, 0)?, self.print(&next, NO_BARE_IF)?);
            let _ = write!(text, " carry {name} = {first} then {next}");
        }
        let condition = Some(clauses.condition.into_iter().fold(condition, and))
            .filter(|test| *test != Expr::Bool(true));
        if let Some(test) = &condition {
            text += &format!(" if {}", self.print(test, NO_BARE_IF)?);
            if self.has_default(field) {
                let is_bit = matches!(field.kind, Kind::Bits(..)) && field.enumeration.is_none();
                let default = if is_bit {
                    Expr::Int(0)
                } else {
                    zero(&self.context.typer.of_field(field))
                };
                text += &format!(" else {}", self.print(&default, 0)?);
            }
        }
        self.read.insert(name, condition);
        if let Some(valid) = &field.valid {
            let check = self.test(&self.after(&scope, field), valid);
            match check.inspect_err(|_| drop(self.read.remove(name)))? {
                Expr::Bool(true) => {}
                check => text += &format!(" where {}", self.print(&check, NO_BARE_IF)?),
            }
        }
        self.push(Origin::Field(name.to_owned()), &field.doc, text);
        Ok(())
    }

    /// The scope of `repeat-until` and `valid`.
    fn after(&self, scope: &Scope<'a>, field: &'a Field) -> Scope<'a> {
        let scope = if self.may_end_inside_byte(field) {
            scope.at(Cursor::Unknown)
        } else {
            scope.moving()
        };
        Scope {
            field: Some((field, Slot::Latest)),
            ..scope
        }
    }

    fn may_end_inside_byte(&self, field: &Field) -> bool {
        let is_ragged = |kind: &&Kind| match **kind {
            Kind::Bits(bits, _) => bits % 8 != 0,
            Kind::User(ty, _) => {
                self.facts.interfaces[self.context.items.held(self.id, field, ty)]
                    .may_end_inside_byte
            }
            _ => false,
        };
        !field.is_framed() && field.kind.cases().iter().any(is_ragged)
    }

    /// The `at` clause, and the bytes from there to the stream's end if the field asks for that.
    fn place(
        &mut self,
        scope: &Scope<'a>,
        field: &'a Field,
        pos: &Expr,
    ) -> Result<(String, Option<String>)> {
        let stream = self.source_of(scope, field)?;
        let pos = self.number(scope, pos)?;
        let is_own =
            matches!(stream, Thing::Stream(Stream::Own)) && self.item.usage.role.starts_stream();
        let clause = if is_own {
            format!(" at {} pinned", self.print(&pos.code, COMPARISON + 1)?)
        } else {
            let start = self.measure(stream.clone(), STREAM_START)?;
            let offset = self.sum(start, pos.clone())?;
            format!(
                " at {} in file pinned",
                self.print(&offset.code, COMPARISON + 1)?
            )
        };
        if matches!(field.kind, Kind::Bits(_, order) if order != Some(self.bit_order)) {
            return self.fail("an instance cannot have another order of bits than its type");
        }
        let items = &self.context.items;
        let mut inside = Field {
            pos: None,
            condition: None,
            io: None,
            ..field.clone()
        };
        let names_stream = field.repeat.is_some()
            && inside
                .expressions()
                .iter()
                .any(|expr| expr.any(&mut |part| part.is_name("_io")));
        let asks_end = field.takes_rest()
            || names_stream
            || field.terminator.is_some_and(|end| !end.is_required)
            || !field.is_framed() && field.kind.users().any(|ty| items.asks_end(ty));
        if !asks_end || items.is_in_file(self.item.usage, field) {
            return Ok((clause, None));
        }
        let size = self.measure(stream, "size")?;
        let room = self.here(size.binary("-", pos))?;
        Ok((clause, Some(self.print(&room.code, 0)?)))
    }

    fn whole_type(
        &mut self,
        scope: &Scope<'a>,
        field: &'a Field,
        room: Option<String>,
        clauses: &mut Clauses,
    ) -> Result<String> {
        let is_last = field.pos.is_none() && !self.context.items.is_followed(self.id, field);
        let to_end = (!is_last).then(|| room.clone().unwrap_or("remaining()".into()));
        let inner = match field.repeat {
            None => scope.clone(),
            Some(_) if self.may_end_inside_byte(field) => scope.at(Cursor::Unknown),
            Some(_) => scope.moving(),
        };
        let size = match &field.size {
            Size::Given(size) => Some(
                self.number(&inner, size)
                    .and_then(|size| self.print(&size.code, 0))?,
            ),
            Size::ToEnd if field.repeat.is_some() => Some("remaining()".into()),
            Size::ToEnd => to_end.clone(),
            Size::Natural => None,
        };
        // Inside a region of its own, the reader's position is no longer that in Kaitai's stream.
        let inner = if field.is_framed() {
            inner.at(Cursor::Unknown)
        } else {
            inner
        };
        let element = self.element(&inner, field, size, clauses)?;
        let ty = match &field.repeat {
            None => element,
            Some(Repeat::ToEnd) => format!("[{element}; ..]{}", within(to_end)),
            Some(Repeat::Until(test)) => {
                let test = self.test(&self.after(scope, field), test)?;
                format!("[{element}; until {}]", self.print(&test, NO_BARE_IF)?)
            }
            Some(Repeat::Count(count)) => {
                let count = self.number(
                    &Scope {
                        field: None,
                        ..scope.clone()
                    },
                    count,
                )?;
                match self.is_ranged(field) {
                    true => self.range(scope, field, &element, count)?,
                    false => format!("[{element}; {}]", self.print(&count.code, 0)?),
                }
            }
        };
        match room.filter(|_| !field.takes_rest()) {
            None => Ok(ty),
            Some(_) if field.is_framed() && field.repeat.is_none() => {
                self.fail("`eos-error` cannot be said for an instance in a substream")
            }
            Some(room) => Ok(format!("{ty} padded within {room}")),
        }
    }

    /// Whether it is an array whose elements may well be empty, which only one that goes through a range allows.
    fn is_ranged(&self, field: &Field) -> bool {
        let varies = matches!(&field.size, Size::Given(size) if size.any(&mut |part| part.is_name("_index")));
        let may_be_empty = varies
            || field.size == Size::Natural && field.terminator.is_some_and(|end| !end.is_consumed);
        matches!(field.repeat, Some(Repeat::Count(_)))
            && (may_be_empty || self.has_remedy(&field.name, Remedy::Range))
    }

    fn range(
        &mut self,
        scope: &Scope<'a>,
        field: &Field,
        element: &str,
        count: Term,
    ) -> Result<String> {
        let index = self
            .member
            .index
            .clone()
            .unwrap_or_else(|| self.taken.take("i"));
        let mut count = count.code;
        if self.constant(&count).is_none() {
            let mut fits = count.clone().binary("<=", Expr::Int(MAX_RANGE));
            if let Some(test) = &field.condition {
                fits = or(not(self.test(scope, test)?), fits);
            }
            let fits = self.print(&fits, NO_BARE_IF)?;
            self.push(Origin::Other, "", format!("assert {fits} else unsupported"));
            count = Expr::Call("min", vec![count, Expr::Int(MAX_RANGE)]);
        }
        Ok(format!(
            "[{element} for {index} in 0..{}]",
            self.print(&count, NO_BARE_IF)?
        ))
    }

    fn element(
        &mut self,
        scope: &Scope<'a>,
        field: &'a Field,
        size: Option<String>,
        clauses: &mut Clauses,
    ) -> Result<String> {
        let mut ty = match (&field.kind, &size) {
            (Kind::Bytes, Some(size)) if field.process.is_none() => {
                return Ok(format!("[u8; {size}]"));
            }
            (Kind::Switch(tag, cases), _) => self.switch(scope, field, tag, cases, clauses)?,
            (kind, _) => self.kind(scope, field, kind, clauses)?,
        };
        match &field.process {
            Some(Process::Zlib) => ty += " via zlib",
            Some(Process::Xor(key)) => {
                let key = self.term(scope, key)?;
                ty += &format!(" via xor({})", self.print(&key.code, 0)?);
            }
            None => {}
        }
        match (filler(field), field.terminator) {
            (Some(0), _) => ty += " padded",
            (Some(byte), _) => ty += &format!(" padded({})", print::byte(byte)),
            (None, Some(end)) => ty += &self.delimiter(field, end)?,
            (None, None) => {}
        }
        Ok(ty + &within(size))
    }

    fn delimiter(&self, field: &Field, end: Terminator) -> Result<String> {
        let word = match (end.is_included, end.is_consumed) {
            (false, true) => "terminated",
            (false, false) => "before",
            (true, true) => "through",
            (true, false) => {
                return self
                    .fail("a terminator that is included and not consumed belongs to two fields");
            }
        };
        // Kaitai looks for the byte, and a spec for the character.
        let is_distinct = match field.kind {
            Kind::Text("utf16", _) => end.byte == 0,
            Kind::Text("shift_jis" | "gb18030" | "big5" | "euc_kr" | "euc_jp", _) => {
                end.byte < b'0'
            }
            Kind::Text("utf8", _) => !(0x80..0xf5).contains(&end.byte),
            _ => true,
        };
        if !is_distinct {
            return self.fail("this terminator could be a part of a character");
        }
        let byte = if end.byte == 0 {
            String::new()
        } else {
            format!("({})", print::byte(end.byte))
        };
        Ok(format!(
            " {word}{byte}{}",
            if end.is_required { "" } else { " or end" }
        ))
    }

    pub(super) fn kind(
        &mut self,
        scope: &Scope<'a>,
        field: &'a Field,
        kind: &'a Kind,
        clauses: &mut Clauses,
    ) -> Result<String> {
        let (text, order) = match *kind {
            Kind::Int(int, order) => (self.integer(field, int), order.filter(|_| int.bits > 8)),
            // Kaitai's bits are one run, while whole bytes in a spec go by the byte order.
            Kind::Bits(bits, order) => (
                self.integer(
                    field,
                    Int {
                        bits,
                        is_signed: false,
                    },
                ),
                order.filter(|_| bits > 8 && bits % 8 == 0),
            ),
            Kind::Float(bits, order) => (format!("f{bits}"), order),
            Kind::Text(encoding, order) if field.is_framed() => (encoding.to_owned(), order),
            Kind::Text(encoding, order) => (format!("{encoding} terminated"), order),
            Kind::Bytes => ("[u8; ..]".into(), None),
            Kind::Magic(ref bytes) => (print::bytes(bytes), None),
            Kind::User(ty, ref arguments) => (self.call(scope, field, ty, arguments)?, None),
            Kind::Padded(filler) => {
                let (end, used) = (
                    Expr::name("end").binary("+", Expr::Int(1)),
                    Expr::name("unpadded"),
                );
                let next = Expr::name("it")
                    .binary("==", Expr::Int(filler.into()))
                    .choose(used, end.clone());
                self.member.carries.extend([
                    ("end".into(), Expr::Int(0), end),
                    ("unpadded".into(), Expr::Int(0), next),
                ]);
                ("[ubits(8); ..]".into(), None)
            }
            Kind::Switch(..) | Kind::UpToZero(_) => return self.fail("a case cannot be a switch"),
        };
        clauses.order = order.or(clauses.order);
        Ok(text)
    }

    fn integer(&self, field: &Field, int: Int) -> String {
        let Some(id) = field.enumeration else {
            return int.name();
        };
        let (name, own) = (
            &self.context.names.enums[id],
            self.context.enum_integers[id],
        );
        let own = if self.facts.wide_enums.contains(&id) {
            enums::widened(own)
        } else {
            own
        };
        if own == int {
            name.clone()
        } else {
            format!("{name}({})", int.name())
        }
    }
}

fn within(size: Option<String>) -> String {
    size.map(|size| format!(" within {size}"))
        .unwrap_or_default()
}
