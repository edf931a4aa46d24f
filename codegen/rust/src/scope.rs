//! One generated function of one struct: its local names, and how it sees the program's locals.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use bytespec_front::ir::{
    Int, Mark, MemberId, MemberKind, Order, OrderSource, Struct, StructId, VarId, VarKind,
};
use bytespec_front::program::{Local, Place, Slot, Vantage};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::binding::Record;
use crate::code::{Code, Outcome};
use crate::context::Context;
use crate::names::Namespace;
use crate::tokens::number;

/// The locals that generated functions use under these very names.
const RESERVED: &[&str] = &[
    "e", "order", "origin", "params", "r", "rng", "rt", "w", "Err", "None", "Ok", "Some", "SPEC",
];

/// What a function does, which decides what its variables are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Reads an owned value.
    Owned,
    /// Makes a view, or reads a part of one.
    View,
    /// Writes `self`.
    Write,
    /// Makes up an owned value.
    Draw,
}

#[derive(Clone)]
pub(crate) struct Scope<'a> {
    pub(crate) cx: &'a Context<'a>,
    pub(crate) id: StructId,
    pub(crate) item: &'a Struct,
    pub(crate) mode: Mode,
    /// The field whose operation is printed.
    pub(crate) field: VarId,
    /// The optional locals that a pattern around here has bound to their values.
    pub(crate) present: Vec<Local>,
    /// The view whose method this is, which has the locals that are no fields.
    pub(crate) view: Option<TokenStream>,
    /// The bytes are known to be there, so no bounds check is needed.
    pub(crate) is_trusted: bool,
    /// It writes into a slice of the struct's stride, which can only be appended to.
    pub(crate) is_storing: bool,
    /// It builds no more of the value than its own expressions need.
    pub(crate) is_skipping: bool,
    /// It reads an element of an `rt::Items` again, and so has none of the struct's locals.
    pub(crate) captures: Option<Rc<Captures<'a>>>,
    shared: Rc<Shared>,
}

/// What a function that reads an element again needs from the one that first read its array.
pub(crate) struct Captures<'a> {
    /// That first function.
    pub(crate) outer: Scope<'a>,
    /// The locals that it declares itself.
    pub(crate) own: Vec<Local>,
    /// Each number's type, its offset in the context, and its value in `outer`.
    pub(crate) numbers: RefCell<Vec<(Int, usize, TokenStream)>>,
}

/// What a name is for.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Purpose {
    Local(Local),
    Other(String),
}

struct Shared {
    slots: Vec<Slot>,
    names: RefCell<(HashMap<Purpose, Ident>, Namespace)>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(cx: &'a Context<'a>, id: StructId, mode: Mode) -> Self {
        let names = RefCell::new((HashMap::new(), Namespace::reserving(RESERVED)));
        let scope = Self {
            cx,
            id,
            item: &cx.spec[id],
            mode,
            field: VarId(0),
            present: Vec::new(),
            view: None,
            is_trusted: false,
            is_storing: false,
            is_skipping: false,
            captures: None,
            shared: Rc::new(Shared {
                slots: cx.program.slots(id),
                names,
            }),
        };
        // The spec's own names come first.
        (0..scope.item.vars.len()).for_each(|var| drop(scope.name(Local::Var(VarId(var)))));
        scope
    }

    pub(crate) fn in_mode(&self, mode: Mode) -> Self {
        Self {
            mode,
            ..self.clone()
        }
    }

    pub(crate) fn in_field(&self, field: VarId) -> Self {
        Self {
            field,
            ..self.clone()
        }
    }

    pub(crate) fn slots(&self) -> &[Slot] {
        &self.shared.slots
    }

    pub(crate) fn owned_slots(&self) -> impl Iterator<Item = &Slot> {
        self.slots().iter().filter(|slot| slot.is_owned)
    }

    pub(crate) fn slot(&self, var: VarId) -> Option<&Slot> {
        let VarKind::Field(member) = self.item[var].kind else {
            return None;
        };
        self.slots().get(
            self.slots()
                .binary_search_by_key(&member, |slot| slot.member)
                .ok()?,
        )
    }

    /// What the struct stands for in a user's type, if it is one's.
    pub(crate) fn record(&self) -> Option<&'a Record> {
        self.cx.binding?.records.get(&self.item.name.text)
    }

    pub(crate) fn text(&self, var: VarId) -> &'a str {
        &self.item[var].name.text
    }

    pub(crate) fn selects_order(&self) -> bool {
        self.item.fields().any(|(_, field)| field.selects_order)
    }

    /// Whether this makes a view that keeps where its region ends.
    pub(crate) fn keeps_horizon(&self) -> bool {
        self.mode == Mode::View && self.cx.view(self.id).kept.contains(&Local::Horizon)
    }

    pub(crate) fn is_open(&self) -> bool {
        self.item.order == OrderSource::Open
    }

    fn claim(&self, purpose: Purpose, name: impl FnOnce() -> String) -> Ident {
        let (known, names) = &mut *self.shared.names.borrow_mut();
        let claim = || names.claim_avoiding(&name(), |name| self.cx.globals.contains(name));
        known.entry(purpose).or_insert_with(claim).clone()
    }

    /// A variable that hides none of the struct's.
    pub(crate) fn temp(&self, name: &str) -> Ident {
        self.claim(Purpose::Other(name.into()), || name.into())
    }

    /// The variable for a local that belongs to a member. The first `purpose` that it is given holds.
    pub(crate) fn name_as(&self, local: Local, member: MemberId, purpose: &str) -> Ident {
        self.claim(Purpose::Local(local), || {
            let owner = match &self.item[member].kind {
                MemberKind::Field(field) => self.text(field.var),
                MemberKind::Pool(pool) => self.text(pool.var),
                _ => "_",
            };
            match owner.trim_matches('_') {
                "" => format!("unnamed_{purpose}"),
                trimmed if trimmed.starts_with(|first: char| first.is_ascii_digit()) => {
                    format!("{owner}_{purpose}")
                }
                trimmed => format!("{trimmed}_{purpose}"),
            }
        })
    }

    /// The variable that holds a local, or the field of a view that does.
    pub(crate) fn name(&self, local: Local) -> Ident {
        let (member, purpose) = match local {
            Local::GivenOrder => return format_ident!("e"),
            Local::ChosenOrder => return format_ident!("order"),
            Local::Var(var) => {
                let name = if self.text(var) == "_" {
                    "unnamed"
                } else {
                    self.text(var)
                };
                return self.claim(Purpose::Local(local), || name.into());
            }
            Local::Mark(Mark::Start) => return self.temp("start"),
            Local::Mark(Mark::End) => return self.temp("end"),
            Local::Mark(Mark::Before(member)) => (member, "start"),
            Local::Mark(Mark::After(member)) => (member, "end"),
            Local::Mark(Mark::Reached(member)) => (member, "turn"),
            Local::Horizon => return self.temp("horizon"),
            Local::Arm(_) => return self.temp("arm"),
            Local::Look(Vantage::Start) => return self.temp("first_look"),
            Local::Look(Vantage::Origin) => return self.temp("own_look"),
            Local::Look(
                Vantage::Reached(member)
                | Vantage::After(member)
                | Vantage::Tag(member)
                | Vantage::Test(member),
            ) => (member, "look"),
            Local::Look(Vantage::Extent(extent)) => (self.item[extent].member, "look"),
            Local::Holds(member) => (member, "is_there"),
            Local::Bytes(member) => (member, "bytes"),
            Local::Entry(member) => (member, "entry"),
            Local::Found(extent) => (
                self.item[extent].member,
                self.cx.program.describe(self.id, extent).0,
            ),
        };
        self.name_as(local, member, &purpose.replace(' ', "_"))
    }

    pub(crate) fn var(&self, var: VarId) -> Ident {
        self.name(Local::Var(var))
    }

    /// Where a local is.
    pub(crate) fn local(&self, local: Local) -> TokenStream {
        if let Some(captured) = self.captured_local(local) {
            return captured;
        }
        let name = self.name(local);
        match (local, &self.view) {
            _ if self.present.contains(&local) => quote!(#name),
            (Local::Var(var), _)
                if self.mode == Mode::Write && self.slot(var).is_some_and(|slot| slot.is_owned) =>
            {
                self.converted_field(var)
                    .unwrap_or_else(|| self.stored(var))
            }
            (Local::Var(var), Some(view)) => match self.item[var].kind {
                VarKind::Param { .. } => {
                    let param = self.cx.field_name(self.id, var);
                    quote!(#view.params.#param)
                }
                VarKind::Pool(_) => quote!(#view.#name),
                VarKind::Field(_) | VarKind::Let(_) | VarKind::Element | VarKind::Carried(_) => {
                    quote!(#name)
                }
            },
            (Local::Mark(Mark::Start), Some(view)) => quote!(#view.origin.start()),
            (_, Some(view)) => quote!(#view.#name),
            (_, None) => quote!(#name),
        }
    }

    /// The `Reader` or `Writer`.
    pub(crate) fn cursor(&self) -> Ident {
        format_ident!("{}", if self.mode == Mode::Write { "w" } else { "r" })
    }

    /// The offset of a place in the input or output.
    pub(crate) fn place(&self, place: Place) -> TokenStream {
        let cursor = self.cursor();
        match place {
            Place::File => quote!(0),
            Place::Cursor => quote!(#cursor.position()),
            Place::Past(mark, 0) => self.local(Local::Mark(mark)),
            Place::Past(mark, offset) => {
                let (mark, offset) = (self.local(Local::Mark(mark)), number(offset));
                quote!(#mark + #offset)
            }
        }
    }

    /// `code`, with this name on its error. A single call needs no closure around it, which reads better
    /// and leaves the compiler nothing to decide about inlining.
    pub(crate) fn named(&self, name: &str, code: Code) -> Code {
        let cursor = self.cursor();
        match &code.outcome {
            _ if !code.can_fail()
                || self.mode == Mode::Draw
                || (name.is_empty() && self.view.is_some()) =>
            {
                code
            }
            Outcome::Call(call) if code.setup.is_empty() => {
                Outcome::Call(quote!(#call.named(#name, #cursor))).into()
            }
            _ => Outcome::Call(quote!(#cursor.field(#name, |#cursor| #code))).into(),
        }
    }

    /// The value of a byte order.
    pub(crate) fn order(&self, order: Order) -> TokenStream {
        match order {
            Order::Inherited if self.is_open() => self.local(Local::GivenOrder),
            Order::Chosen => self.local(Local::ChosenOrder),
            Order::Little | Order::Big | Order::Native | Order::Inherited => self.order_type(order),
        }
    }

    pub(crate) fn order_type(&self, order: Order) -> TokenStream {
        match order {
            Order::Inherited if self.is_open() => self.cx.endian.to_token_stream(),
            Order::Little | Order::Inherited => quote!(rt::Le),
            Order::Big => quote!(rt::Be),
            Order::Native => quote!(rt::NativeEndian),
            Order::Chosen => quote!(rt::ByteOrder),
        }
    }
}
