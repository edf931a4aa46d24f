//! A struct's members, in their order.

use std::collections::{HashMap, HashSet};

use super::body::{Body, Context, Cursor, Member, Object, Scope};
use super::values::{HAS_CONDITION, Said};
use crate::expr::Expr;
use crate::facts::{Draft, Facts, Origin, Remedy};
use crate::items::ItemId;
use crate::model::{Endian, Field, Kind, Order};
use crate::names::Taken;
use crate::print::NO_BARE_IF;
use crate::problem::{Problem, Result};
use crate::term::or;

pub(crate) fn translate<'a>(
    context: &'a Context<'a>,
    facts: &mut Facts,
    id: ItemId,
) -> Result<Draft> {
    let item = &context.items.list[id];
    let ty = &context.model[item.usage.ty];
    let fields = ty.fields.iter().map(|field| &*field.name);
    let values = ty.values.iter().map(|value| &*value.name);
    let params = ty
        .params
        .iter()
        .filter(|(_, ty)| ty.is_scalar())
        .map(|(name, _)| &**name);
    let interface = facts.interfaces[id].clone();
    let mut body = Body {
        context,
        facts,
        id,
        item,
        ty,
        taken: Taken::of(
            fields
                .chain(values)
                .chain(params)
                .chain(["it", "file", "true", "false", "endian"]),
        ),
        need_names: Vec::new(),
        first_lets: Vec::new(),
        lines: Vec::new(),
        member: Member::at(&ty.place),
        open: HashSet::new(),
        read: HashMap::new(),
        lets: HashMap::new(),
        numbers: HashMap::new(),
        phase: (!interface.may_start_inside_byte).then_some(0),
        bit_order: context.bit_order,
    };
    interface
        .needs
        .iter()
        .for_each(|need| body.name_need(&need.source));
    body.check_names()?;
    body.byte_order()?;
    for field in ty.seq() {
        body.member.place = field.place.clone();
        body.prepare_bits(field)?;
        body.say_field(field, body.cursor())?;
        body.pass_bits(field);
    }
    body.finish()
}

impl<'a> Body<'a, '_> {
    fn cursor(&self) -> Cursor {
        if self.phase == Some(0) {
            Cursor::BeforeMember
        } else {
            Cursor::Unknown
        }
    }

    /// In a spec's expressions these words mean something else.
    fn check_names(&self) -> Result<()> {
        let is_looped = |field: &Field| field.repeat.is_some();
        match self.ty.has("it")
            && self.ty.fields.iter().any(is_looped)
            && self.ty.mentions(&|part| part.is_name("it"))
        {
            true => self
                .fail("`it` means the latest element in a spec, so rename what has that name here"),
            false => Ok(()),
        }
    }

    fn byte_order(&mut self) -> Result<()> {
        match &self.ty.endian {
            Endian::Fixed(order) if self.context.order != Some(*order) => {
                self.push(Origin::Other, "", format!("endian {}", order.word()));
            }
            Endian::Chosen(cases) => {
                let (mut is_little, mut is_known) = (Expr::Bool(false), Expr::Bool(false));
                let mut has_default = None;
                let mut tests = Vec::new();
                for (test, order) in cases {
                    match self.test(&Scope::of(Object::This), test)? {
                        Expr::Bool(true) => has_default = has_default.or(Some(*order)),
                        test => tests.push((test, *order)),
                    }
                }
                // The cases exclude each other, so only those of one order matter.
                let (first, other) = match has_default {
                    Some(Order::Little) => (Order::Big, Order::Little),
                    _ => (Order::Little, Order::Big),
                };
                for (test, order) in tests {
                    if order == first {
                        is_little = or(is_little, test.clone());
                    }
                    is_known = or(is_known, test);
                }
                if has_default.is_none() {
                    let test = self.print(&is_known, NO_BARE_IF)?;
                    self.push(Origin::Other, "", format!("assert {test}"));
                }
                let test = self.print(&is_little, NO_BARE_IF)?;
                self.push(
                    Origin::Other,
                    "",
                    format!(
                        "endian if {test} {{ {} }} else {{ {} }}",
                        first.word(),
                        other.word()
                    ),
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn align(&mut self) {
        if self.phase.replace(0) != Some(0) {
            self.push(Origin::Other, "", "align 1".into());
        }
    }

    /// Whether reading something with no size may start with bits.
    pub(super) fn starts_with_bits(&self, kind: &Kind, depth: usize) -> bool {
        self.context.typer.spend(1);
        match kind {
            Kind::Bits(..) => true,
            Kind::Switch(_, cases) => cases
                .iter()
                .any(|(_, kind)| self.starts_with_bits(kind, depth)),
            Kind::User(ty, _) if depth < 16 && !self.context.typer.is_exhausted() => {
                let first = self.context.model[*ty].seq().next();
                first.is_some_and(|first| {
                    !first.is_framed() && self.starts_with_bits(&first.kind, depth + 1)
                })
            }
            _ => false,
        }
    }

    /// Kaitai skips to a whole byte before anything but bits.
    fn prepare_bits(&mut self, field: &'a Field) -> Result<()> {
        let orders: Vec<Order> = (field.kind.cases().iter())
            .filter_map(|kind| {
                if let Kind::Bits(_, order) = kind {
                    *order
                } else {
                    None
                }
            })
            .collect();
        if orders.iter().any(|order| *order != orders[0]) {
            return self.fail("the cases of a switch cannot differ in their order of bits");
        }
        if field.is_framed() || !self.starts_with_bits(&field.kind, 0) {
            self.align();
        } else if orders.is_empty() && self.phase != Some(0) {
            let before = self
                .ty
                .seq()
                .take_while(|other| other.name != field.name)
                .last();
            if before.is_some_and(|before| matches!(before.kind, Kind::Bits(..))) {
                return self.fail("Kaitai's targets differ on whether this type starts inside a byte or at the next one");
            }
        }
        if let Some(&order) = orders.first().filter(|order| **order != self.bit_order) {
            self.bit_order = order;
            self.push(Origin::Other, "", format!("bit_order {}", order.of_bits()));
        }
        Ok(())
    }

    fn pass_bits(&mut self, field: &Field) {
        let start = self.phase;
        if let Kind::Bits(bits, _) = field.kind {
            let total = self
                .context
                .typer
                .bits_of_field(field)
                .ok()
                .or((bits % 8 == 0).then_some(0));
            self.phase = start
                .zip(total)
                .map(|(start, total)| (start + (total % 8) as u32) % 8);
        } else if start != Some(0)
            || field
                .kind
                .cases()
                .iter()
                .any(|kind| matches!(kind, Kind::Bits(bits, _) if bits % 8 != 0))
        {
            self.phase = None;
        }
        for ty in field.kind.users().filter(|_| !field.is_framed()) {
            let inner = &mut self.facts.interfaces[self.context.items.held(self.id, field, ty)];
            let starts_inside =
                start != Some(0) || field.repeat.is_some() && inner.may_end_inside_byte;
            if starts_inside && !inner.may_start_inside_byte {
                (inner.may_start_inside_byte, self.facts.has_grown) = (true, true);
            }
            if inner.may_end_inside_byte || start != Some(0) {
                self.phase = None;
            }
        }
    }

    fn finish(mut self) -> Result<Draft> {
        self.member.place = self.ty.place.clone();
        let owns_stream = self.item.usage.role.starts_stream();
        if owns_stream && self.item.has_rest {
            self.align();
        }
        let interface = &mut self.facts.interfaces[self.id];
        if self.phase != Some(0) && !interface.may_end_inside_byte {
            (interface.may_end_inside_byte, self.facts.has_grown) = (true, true);
        }
        // Whoever asks for an instance later finds the stream here, unless it goes on with the holder.
        let cursor = if owns_stream {
            self.cursor()
        } else {
            Cursor::Unknown
        };
        for field in self.ty.fields.iter().filter(|field| field.pos.is_some()) {
            self.require_read(field, cursor)?;
        }
        let left_out = self.show_values(cursor)?;
        if self.item.has_rest {
            let name = self
                .taken
                .take_one_of(&["rest".into(), "ignored".into()], &[]);
            self.push(
                Origin::Other,
                "Bytes that the format ignores.",
                format!("{name}: [u8; ..]"),
            );
        }
        let members = std::mem::take(&mut self.lines);
        for (_, name, value) in std::mem::take(&mut self.first_lets) {
            self.push(Origin::Other, "", format!("let {name} = {value}"));
        }
        self.lines.extend(members);
        let declared = self.ty.params.iter().filter(|(_, ty)| ty.is_scalar());
        let declared = declared.map(|(name, ty)| (name, &Expr::This, ty));
        let needs = self
            .need_names
            .iter()
            .zip(&self.facts.interfaces[self.id].needs);
        let params = declared.chain(needs.map(|(name, need)| (name, &need.source, &need.ty)));
        let params = params
            .map(|(name, source, ty)| Ok(format!("{name}: {}", self.parameter_type(source, ty)?)));
        Ok(Draft {
            params: params.collect::<Result<_>>()?,
            lines: self.lines,
            left_out,
        })
    }

    /// Says the values that no field needs, and lists all that are not shown.
    fn show_values(&mut self, cursor: Cursor) -> Result<Vec<(String, Problem)>> {
        let mut left_out = Vec::new();
        for value in &self.ty.values {
            let said = match (self.lets.contains_key(&*value.name), &value.condition) {
                (true, None) => continue,
                (true, Some(_)) => Ok(Said::Hidden(HAS_CONDITION)),
                (false, None) => self.say_value(cursor, value),
                (false, Some(_)) => Err(value.place.problem(HAS_CONDITION)),
            };
            let why = match said {
                Ok(Said::Shown) => continue,
                Err(why) if self.context.typer.is_exhausted() => return Err(why),
                Err(why) => why,
                Ok(Said::Hidden(why) | Said::InPlace(_, why)) => value.place.problem(why),
            };
            if !self.lets.contains_key(&*value.name) {
                self.facts
                    .add((self.item.usage.ty, value.name.clone()), Remedy::Expand);
            }
            left_out.push((value.name.clone(), value.place.problem(why.message)));
        }
        Ok(left_out)
    }
}
