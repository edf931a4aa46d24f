//! The option `borrowed`: which types have a lifetime, and which constructs need an allocator.

use bytespec_front::ir::{Encoding, Ending, MemberId, Role, StructId, ValueType};
use bytespec_front::program::{
    Action, Chore, Coding, Form, Local, Op, Repeat, Source, Step, Vantage,
};
use proc_macro2::{Span, TokenStream};
use quote::quote;

use crate::context::Context;
use crate::scope::Scope;
use crate::tokens::with_lifetime;
use crate::types::is_str;

const LOOKS_AHEAD: &str = "a reader looks ahead here, which a writer checks in a scratch buffer";

impl Context<'_> {
    /// Whether a struct's value has the input's lifetime.
    pub(crate) fn struct_borrows(&self, id: StructId) -> bool {
        let find = || {
            let mut slots = self.program.slots(id).into_iter();
            slots.any(|slot| {
                slot.is_owned && self.given(id, slot.var).is_none() && self.borrows(&slot.op)
            })
        };
        self.config.borrowed && *self.borrowers[id.0].get_or_init(find)
    }

    /// The same for any value.
    pub(crate) fn borrows(&self, op: &Op) -> bool {
        match op {
            _ if !self.config.borrowed => false,
            Op::Bytes(bytes) => bytes.inline.is_none(),
            Op::Text(_) => true,
            Op::Loop(array) if array.inline.is_none() => true,
            Op::Call(call) => call.is_boxed || self.struct_borrows(call.id),
            _ => op.parts().into_iter().any(|part| self.borrows(part)),
        }
    }

    /// What lets `rt::Items` hold a generated type.
    pub(crate) fn item_impl(&self, ty: TokenStream) -> Option<TokenStream> {
        let kind = with_lifetime(ty.clone(), "static");
        (self.config.borrowed).then(|| quote!(rt::item!('a, #ty, #kind);))
    }
}

impl Scope<'_> {
    /// Refuses the option because of the current field.
    pub(crate) fn cannot_borrow(&self, reason: &str) {
        self.refuse_borrowing(Some(self.text(self.field)), reason);
    }

    fn refuse_borrowing(&self, field: Option<&str>, reason: &str) {
        let field = field.map(|name| format!(".{name}")).unwrap_or_default();
        let place = format!("{}{field}", self.item.name.text);
        let message = format!("`{place}` needs an allocator, so it cannot be `borrowed`: {reason}");
        self.cx.refuse(Span::call_site(), message);
    }

    /// Refuses the option if something in the struct cannot be read or written without an allocator.
    pub(crate) fn check_borrowing(&self) {
        for (member, field) in self.item.fields() {
            let is_viewed_only = field.is_pinned() && !self.item.relies_on_pins();
            let reason = match &field.role {
                _ if is_viewed_only => None,
                _ if field.is_pinned() => {
                    Some("a writer reads this pinned field back from a scratch buffer")
                }
                Role::Collected(_) => Some("a writer collects a `derived` array in a `Vec`"),
                Role::Checksum(sum) if sum.algorithm.is_extern => {
                    Some("an `extern` checksum is kept in a `Box`")
                }
                _ => self.slot(field.var).and_then(|slot| obstacle_in(&slot.op)),
            };
            if let Some(reason) = reason {
                self.refuse_borrowing(self.name_of(member), reason);
            }
        }
        for param in self.item.lent_params() {
            if self.cx.program.lent_element(self.id, param).is_some() {
                self.refuse_borrowing(
                    Some(self.text(param)),
                    "an array is passed as a slice of a `Vec`",
                );
            }
        }
        let steps = self.cx.program.write(self.id, &[]).steps;
        let mut obstacles: Vec<_> = steps.iter().filter_map(obstacle_of).collect();
        obstacles.sort_by_key(|(member, _)| member.and_then(|id| self.name_of(id)).is_none());
        if let Some((member, reason)) = obstacles.first() {
            self.refuse_borrowing(member.and_then(|id| self.name_of(id)), reason);
        }
        if let Some(pool) = self.item.vars.iter().find(|var| var.ty == ValueType::Pool) {
            self.refuse_borrowing(Some(&pool.name.text), POOL);
        }
    }

    fn name_of(&self, member: MemberId) -> Option<&str> {
        self.item[member]
            .as_field()
            .map(|field| self.text(field.var))
    }
}

const POOL: &str = "a writer fills a pool in a scratch buffer";

/// Why a writer's step needs an allocator, and for which member.
fn obstacle_of(step: &Step) -> Option<(Option<MemberId>, &'static str)> {
    match &step.action {
        Action::Look(Local::Look(Vantage::Reached(member) | Vantage::After(member))) => {
            Some((Some(*member), LOOKS_AHEAD))
        }
        Action::Look(_) => Some((step.member, LOOKS_AHEAD)),
        Action::Transfer(transfer) => Some((step.member, obstacle_in(&transfer.op)?)),
        _ => None,
    }
}

fn obstacle_in(op: &Op) -> Option<&'static str> {
    op.all().into_iter().find_map(obstacle)
}

/// Why an operation itself needs an allocator.
fn obstacle(op: &Op) -> Option<&'static str> {
    const ANCHORS: &str = "a writer keeps a list of the anchors that offsets follow";
    if op.chores().any(|chore| matches!(chore, Chore::Look(_))) {
        return Some(LOOKS_AHEAD);
    }
    match op {
        Op::Number(number) => {
            let ((&Form::Code(code), _) | (_, Some(&Coding::Code(code)))) =
                (&number.form, number.coding().map(Coding::stored))
            else {
                return None;
            };
            match code.runtime {
                _ if code.is_extern => Some("an `extern` number is written to a scratch buffer"),
                "Anchor" => Some(ANCHORS),
                "Zeros" => Some("a writer keeps a list of the places where `zeros(..)` end"),
                _ => None,
            }
        }
        Op::Text(text) if text.encoding == Encoding::RawUtf8 => Some(
            "its bytes may not be UTF-8, so it is decoded into a `String`; write `utf8`, `ascii` or bytes",
        ),
        Op::Text(text) if !is_str(text.encoding) => {
            Some("text in this encoding is decoded into a `String`; write `utf8`, `ascii` or bytes")
        }
        Op::Stream(_) => Some("compressed data is inflated into a `Vec`"),
        Op::Region(source, _) => match &**source {
            Source::Via(_) if op.extern_type().is_some() => {
                Some("an `extern` type is written to a scratch buffer")
            }
            Source::Via(_) => Some("`via` decodes into a scratch buffer"),
            Source::Pool { .. } => Some(POOL),
            Source::Follow { .. } => Some(ANCHORS),
            Source::Delimiter(delimiter, _) => {
                let sizes = || delimiter.choices.iter().map(|choice| choice.start().len());
                let is_inside = match delimiter.ending {
                    Ending::Terminated => true,
                    Ending::Through => !delimiter.may_be_missing,
                    Ending::Before => false,
                };
                (!is_inside || sizes().min() != sizes().max()).then_some(LOOKS_AHEAD)
            }
            _ => None,
        },
        Op::Loop(array) if matches!(array.repeat, Repeat::For(_)) => {
            Some("the elements of a `for` array are kept in a `Vec`")
        }
        Op::Call(call) if call.is_boxed => {
            Some("a struct holds itself in a `Box`, unless an array stands between")
        }
        Op::Bytes(_) | Op::Text(_) | Op::Loop(_) | Op::Branch(_) | Op::Call(_) => None,
    }
}
