//! The state of one struct's translation.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::rc::Rc;

use crate::expr::{Expr, STREAM_START, TypeId};
use crate::facts::{Facts, Line, Need, Origin, Parts, Remedy};
use crate::items::{Item, ItemId, Items};
use crate::model::{Field, Int, Kind, Model, Order, Ty, Type};
use crate::names::{Names, Taken};
use crate::print;
use crate::problem::{Place, Problem, Result};
use crate::term::Term;
use crate::typing::Typer;

const MAX_NEEDS: usize = 64;
const MAX_PARTS: usize = 2048;

/// What holds for a whole format.
pub(crate) struct Context<'a> {
    pub(crate) model: &'a Model,
    pub(crate) typer: Typer<'a>,
    pub(crate) items: Items<'a>,
    pub(crate) names: Names,
    /// For each enum, the integer that it is declared over.
    pub(crate) enum_integers: Vec<Int>,
    /// The `endian` item of the spec.
    pub(crate) order: Option<Order>,
    /// The order of bits in a struct that does not state one.
    pub(crate) bit_order: Order,
}

/// What a Kaitai expression stands for.
#[derive(Clone)]
pub(super) enum Thing<'a> {
    Term(Term),
    /// Something that only a holder has, as this struct's type would say it.
    Outer(Expr),
    Object(Object<'a>),
    /// A repeated field of an object.
    Array(Object<'a>, &'a Field),
    Stream(Stream<'a>),
    /// A test, and what it chooses between.
    Either(Expr, Box<Thing<'a>>, Box<Thing<'a>>),
    /// A cast that cannot succeed here.
    Absent,
}

/// A value of a Kaitai type.
#[derive(Clone)]
pub(super) enum Object<'a> {
    This,
    Held(Rc<Held<'a>>),
    /// One outside this struct, whose array this struct picks an element of.
    Outer(Rc<Expr>, TypeId),
}

/// A field of an object, or one element of it.
pub(super) struct Held<'a> {
    pub(super) holder: Object<'a>,
    pub(super) field: &'a Field,
    pub(super) slot: Slot,
    pub(super) ty: TypeId,
    pub(super) arguments: &'a [Expr],
}

/// Which part of a field is meant.
#[derive(Clone, PartialEq)]
pub(super) enum Slot {
    Whole,
    At(Expr),
    /// What is about to be read.
    Next,
    /// What was just read, which Kaitai calls `_`.
    Latest,
    /// The element before the one that is about to be read.
    Previous,
}

#[derive(Clone)]
pub(super) enum Stream<'a> {
    /// The one that this struct is read from.
    Own,
    File,
    /// That of a field with a size.
    Of(Rc<Held<'a>>),
}

/// Where an expression is computed.
#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub(super) object: Object<'a>,
    /// The field whose expression it is, for `_` and `_index`.
    pub(super) field: Option<(&'a Field, Slot)>,
    pub(super) cursor: Cursor,
}

/// What `_io.pos` can mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cursor {
    Unknown,
    /// The reader's position, but a `let` before the member might have another.
    Moving,
    BeforeMember,
}

impl<'a> Scope<'a> {
    pub(super) fn of(object: Object<'a>) -> Self {
        Self {
            object,
            field: None,
            cursor: Cursor::Unknown,
        }
    }

    pub(super) fn at(&self, cursor: Cursor) -> Self {
        Self {
            cursor,
            ..self.clone()
        }
    }

    /// For what is computed only sometimes, or more than once.
    pub(super) fn moving(&self) -> Self {
        self.at(if self.cursor == Cursor::Unknown {
            Cursor::Unknown
        } else {
            Cursor::Moving
        })
    }
}

impl<'a> Held<'a> {
    /// Where the expressions of its field are computed.
    pub(super) fn site(&self) -> Scope<'a> {
        Scope {
            field: Some((self.field, self.slot.clone())),
            ..Scope::of(self.holder.clone())
        }
    }
}

/// What is noted while one member is translated.
pub(super) struct Member<'a> {
    pub(super) place: Place,
    pub(super) field: Option<&'a Field>,
    pub(super) parts: Parts,
    /// The name of `_index`, once that is used.
    pub(super) index: Option<String>,
    /// Each carried name, with its first value and its next.
    pub(super) carries: Vec<(String, Expr, Expr)>,
    /// For a parameter of the elements, the name that carries its last argument.
    pub(super) carried_arguments: HashMap<String, String>,
    /// Whether a test guards what is being translated.
    pub(super) is_guarded: bool,
    /// Whether it is an argument that the callee may never use, and so must not fail.
    pub(super) is_speculative: bool,
    pub(super) may_fail: bool,
    pub(super) uses_cursor: bool,
}

impl Member<'_> {
    pub(super) fn at(place: &Place) -> Self {
        Self {
            place: place.clone(),
            field: None,
            parts: Parts::default(),
            index: None,
            carries: Vec::new(),
            carried_arguments: HashMap::new(),
            is_guarded: false,
            is_speculative: false,
            may_fail: false,
            uses_cursor: false,
        }
    }
}

pub(super) struct Body<'a, 'f> {
    pub(super) context: &'a Context<'a>,
    pub(super) facts: &'f mut Facts,
    pub(super) id: ItemId,
    pub(super) item: &'a Item,
    pub(super) ty: &'a Type,
    pub(super) taken: Taken,
    /// The names of the struct's needs, in their order.
    pub(super) need_names: Vec<String>,
    /// Made-up `let`s that come first, by what they are called if that name is free.
    pub(super) first_lets: Vec<(&'static str, String, String)>,
    pub(super) lines: Vec<Line>,
    pub(super) member: Member<'a>,
    /// The members whose translation is under way.
    pub(super) open: HashSet<&'a str>,
    /// The fields that are said, with their conditions.
    pub(super) read: HashMap<&'a str, Option<Expr>>,
    /// The values that are said, with their definitions.
    pub(super) lets: HashMap<&'a str, Term>,
    /// For a field of text, the `let` that has it as a number.
    pub(super) numbers: HashMap<&'a str, String>,
    /// How many bits into a byte the reader is, if that is known.
    pub(super) phase: Option<u32>,
    pub(super) bit_order: Order,
}

impl<'a> Body<'a, '_> {
    pub(super) fn problem(&self, message: impl Display) -> Problem {
        self.member.place.problem(message)
    }

    pub(super) fn fail<T>(&self, message: impl Display) -> Result<T> {
        Err(self.problem(message))
    }

    /// Gives a failure its place.
    pub(super) fn here<T>(&self, result: std::result::Result<T, String>) -> Result<T> {
        result.map_err(|message| self.problem(message))
    }

    pub(super) fn bounded<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.here(self.context.typer.enter())?;
        let result = step(self);
        self.context.typer.leave();
        result
    }

    /// Translates a member in the middle of another.
    pub(super) fn in_member<T>(
        &mut self,
        name: &'a str,
        place: &Place,
        step: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if !self.open.insert(name) {
            return Err(place.problem(format_args!("`{name}` is needed to compute itself")));
        }
        let outer = std::mem::replace(&mut self.member, Member::at(place));
        let result = self.bounded(step);
        self.member = outer;
        self.open.remove(name);
        result
    }

    pub(super) fn type_of(&self, object: &Object<'a>) -> TypeId {
        match object {
            Object::This => self.item.usage.ty,
            Object::Held(held) => held.ty,
            Object::Outer(_, ty) => *ty,
        }
    }

    pub(super) fn has_remedy(&self, member: &str, remedy: Remedy) -> bool {
        self.facts.has(self.item.usage.ty, member, remedy)
    }

    pub(super) fn push(&mut self, origin: Origin, doc: &str, text: String) {
        let parts = if origin == Origin::Other {
            Parts::default()
        } else {
            std::mem::take(&mut self.member.parts)
        };
        let (doc, place) = (doc.to_owned(), self.member.place.clone());
        self.lines.push(Line {
            doc,
            text,
            place,
            origin,
            parts,
        });
    }

    /// The name of a `let` at the struct's start.
    pub(super) fn first_let(&mut self, wish: &'static str, value: &Term) -> Result<Term> {
        if let Some((_, name, _)) = self.first_lets.iter().find(|(own, ..)| *own == wish) {
            return Ok(Term::size(Expr::name(name)));
        }
        let (name, text) = (self.taken.take(wish), self.print(&value.code, 0)?);
        self.first_lets.push((wish, name.clone(), text));
        Ok(Term::size(Expr::Name(name)))
    }

    /// Refuses what definitions that were put in have made huge.
    pub(super) fn check_size(&self, code: &Expr) -> Result<()> {
        let mut parts = 0;
        let is_huge = code.any(&mut |_| {
            parts += 1;
            parts > MAX_PARTS
        });
        self.context.typer.spend(parts / 8);
        if is_huge {
            self.fail("this expression is too large")
        } else {
            Ok(())
        }
    }

    /// The text of an expression. What it takes from outside becomes parameters.
    pub(super) fn print(&mut self, code: &Expr, weakest: u8) -> Result<String> {
        let mut sources = Vec::new();
        code.any(&mut |part| {
            if let Expr::Outer(source) = part {
                sources.push((**source).clone());
            }
            false
        });
        let mut names = HashMap::new();
        for source in sources {
            names.insert(source.clone(), self.need(source)?);
        }
        let named = code.replace(&|part| match part {
            Expr::Outer(source) => Some(Expr::name(&names[source])),
            _ => None,
        });
        Ok(print::expr(&self.context.names, &named, weakest))
    }

    /// The type of something from outside, unless no holder can give it.
    pub(super) fn type_of_need(&self, source: &Expr) -> Result<Ty> {
        if let Some(why) = self.facts.unmet.get(&(self.id, source.clone())) {
            return Err(why.clone());
        }
        let mut needs = self.facts.interfaces[self.id].needs.iter();
        match needs.find(|need| need.source == *source) {
            Some(need) => Ok(need.ty.clone()),
            None => self.here(self.context.typer.of(self.item.usage.ty, source)),
        }
    }

    fn need(&mut self, source: Expr) -> Result<String> {
        let ty = self.type_of_need(&source)?;
        if self.id == 0 {
            return self.fail("this needs something from outside the format");
        }
        self.parameter_type(&source, &ty)?;
        let needs = &self.facts.interfaces[self.id].needs;
        let index = needs
            .iter()
            .position(|need| need.source == source)
            .unwrap_or(needs.len());
        if index == MAX_NEEDS {
            return self.fail("this type takes too much from the types that hold it");
        }
        if index == needs.len() {
            self.name_need(&source);
            self.facts.interfaces[self.id]
                .needs
                .push(Need { source, ty });
            self.facts.has_grown = true;
        }
        Ok(self.need_names[index].clone())
    }

    /// The repeated field that a need stands for, with the type that has it.
    pub(super) fn array_outside(&self, source: &Expr) -> Option<(TypeId, &'a Field)> {
        let Expr::Member(base, name) = source else {
            return None;
        };
        let Ok(Ty::Struct(holder)) = self.context.typer.of(self.item.usage.ty, base) else {
            return None;
        };
        self.context.model[holder]
            .field(name)
            .filter(|field| field.repeat.is_some())
            .map(|field| (holder, field))
    }

    pub(super) fn parameter_type(&self, source: &Expr, ty: &Ty) -> Result<String> {
        let (names, items) = (&self.context.names, &self.context.items);
        Ok(match (ty, self.array_outside(source)) {
            (Ty::Int(int), _) => int.name(),
            (Ty::Bool, _) => "bool".into(),
            (Ty::Enum(id), _) => names.enums[*id].clone(),
            (Ty::Text(encoding), _) => (*encoding).into(),
            (Ty::Bytes, _) => "[u8]".into(),
            (
                Ty::Array(_),
                Some((
                    holder,
                    field @ Field {
                        kind: Kind::User(element, _),
                        ..
                    },
                )),
            ) => {
                let holder = items.list.iter().position(|item| item.usage.ty == holder);
                let holder =
                    holder.ok_or_else(|| self.problem("this names a type that is never read"))?;
                format!("[{}]", names.structs[items.held(holder, field, *element)])
            }
            (
                Ty::Array(_),
                Some((
                    _,
                    Field {
                        kind: Kind::Bits(1, _),
                        enumeration: None,
                        ..
                    },
                )),
            ) => "[u1]".into(),
            (Ty::Array(element), _) if element.is_scalar() => {
                format!("[{}]", self.parameter_type(&Expr::This, element)?)
            }
            (Ty::Float, _) => return self.fail("a spec cannot compute a float"),
            _ => return self.fail("a spec cannot pass this in from another type"),
        })
    }

    pub(super) fn name_need(&mut self, source: &Expr) {
        fn spell(source: &Expr, words: &mut Vec<String>) {
            match source {
                Expr::Member(base, _)
                | Expr::Index(base, _)
                | Expr::Cast(base, _)
                | Expr::Binary(_, base, _) => spell(base, words),
                _ => {}
            }
            match source {
                Expr::Member(_, name) | Expr::Name(name) if name == STREAM_START => {
                    words.push("start".into())
                }
                Expr::Member(_, name) | Expr::Name(name) => {
                    words.push(name.trim_start_matches('_').into())
                }
                Expr::Binary(..) => words.push("matches".into()),
                _ => {}
            }
        }
        let mut words = Vec::new();
        spell(source, &mut words);
        let whole = words.join("_");
        let is_stream = words.iter().any(|word| word == "io");
        words.retain(|word| is_stream || !matches!(&**word, "parent" | "root"));
        let short = words[words.len().saturating_sub(if is_stream { 3 } else { 2 })..].join("_");
        let wishes: Vec<String> = [short, whole]
            .into_iter()
            .filter(|wish| !wish.is_empty())
            .collect();
        self.need_names.push(self.taken.take_one_of(&wishes, &[]));
    }
}
