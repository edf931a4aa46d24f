//! The structs that a format becomes.
//!
//! A Kaitai type means different things by where it is used: with a size it has a stream of its own, and ignores what it
//! leaves of that. A struct means one thing, so each way of using a type gets its own.

use std::collections::HashMap;

use crate::expr::{Expr, TypeId};
use crate::model::{Field, Kind, MAIN, Model, Size};
use crate::typing::Typer;

pub(crate) type ItemId = usize;

/// How a struct lies in Kaitai's streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// Its stream is the whole input.
    Input,
    /// It has a stream of its own.
    Framed,
    /// It is somewhere in the stream of the whole input.
    InFile,
    /// It is somewhere in a stream whose start its holder knows.
    Inner,
}

impl Role {
    pub(crate) fn starts_stream(self) -> bool {
        matches!(self, Self::Input | Self::Framed)
    }

    pub(crate) fn is_in_file(self) -> bool {
        matches!(self, Self::Input | Self::InFile)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Use {
    pub(crate) ty: TypeId,
    pub(crate) role: Role,
    /// Whether `_root` means this struct.
    pub(crate) is_root: bool,
}

pub(crate) struct Item {
    pub(crate) usage: Use,
    /// Whether it ends with a field for the bytes that Kaitai ignores.
    pub(crate) has_rest: bool,
    /// Whether something may come after it in its region, so that it cannot be open-ended.
    pub(crate) is_followed: bool,
    /// Whether it may be in decoded bytes, from where the input is out of reach.
    pub(crate) is_decoded: bool,
}

pub(crate) struct Items<'a> {
    model: &'a Model,
    pub(crate) list: Vec<Item>,
    ids: HashMap<Use, ItemId>,
    /// For each type, whether it may ask where its stream starts, and where it ends.
    asks_start: Vec<bool>,
    asks_end: Vec<bool>,
    always_takes_rest: Vec<bool>,
    /// For each type, its size if that is constant and whole.
    sizes: Vec<Option<i128>>,
    /// For the type of each file, whether anything in the file says `_root`.
    names_root: Vec<bool>,
    /// Whether a file that is imported holds the type of the one that imports it.
    is_main_imported: bool,
}

impl<'a> Items<'a> {
    pub(crate) fn new(model: &'a Model, typer: &Typer<'_>) -> Self {
        let mut names_root = vec![false; model.types.len()];
        let (mut asks_start, mut asks_end) = (Vec::new(), Vec::new());
        for ty in &model.types {
            names_root[ty.top] |= ty.mentions(&|part| part.is_name("_root"));
            let is_placed = |field: &Field| field.pos.is_some() && field.io.is_none();
            let names_stream = ty
                .mentions(&|part| part.is_name("_io") || *part == Expr::name("_parent").dot("_io"));
            asks_start.push(names_stream || ty.fields.iter().any(is_placed));
            let may_end = |field: &Field| field.terminator.is_some_and(|end| !end.is_required);
            let takes_rest =
                |field: &Field| field.io.is_none() && (field.takes_rest() || may_end(field));
            asks_end.push(names_stream || ty.fields.iter().any(takes_rest));
        }
        spread_to_holders(model, &mut asks_start);
        spread_to_holders(model, &mut asks_end);
        let mut items = Self {
            model,
            list: Vec::new(),
            ids: HashMap::new(),
            asks_start,
            asks_end,
            always_takes_rest: always_takes_rest(model),
            sizes: (0..model.types.len())
                .map(|ty| {
                    typer
                        .bits_of_type(ty)
                        .ok()
                        .filter(|bits| bits % 8 == 0)
                        .map(|bits| bits / 8)
                })
                .collect(),
            names_root,
            is_main_imported: (model.types.iter().filter(|ty| ty.top != MAIN))
                .flat_map(|ty| &ty.fields)
                .any(|field| field.kind.users().any(|ty| ty == MAIN)),
        };
        items.discover();
        items.spread_to_fields();
        items
    }

    /// Lists the structs depth first, which puts each soon after its first holder.
    fn discover(&mut self) {
        let mut stack = vec![Use {
            ty: MAIN,
            role: Role::Input,
            is_root: true,
        }];
        while let Some(usage) = stack.pop() {
            if self.ids.contains_key(&usage) {
                continue;
            }
            self.ids.insert(usage, self.list.len());
            self.list.push(Item {
                usage,
                has_rest: usage.role.starts_stream() && !self.always_takes_rest[usage.ty],
                is_followed: false,
                is_decoded: false,
            });
            let first = stack.len();
            for field in &self.model[usage.ty].fields {
                stack.extend(field.kind.users().map(|ty| self.usage(usage, field, ty)));
            }
            stack[first..].reverse();
        }
    }

    fn spread_to_fields(&mut self) {
        let mut stack: Vec<ItemId> = (0..self.list.len()).collect();
        while let Some(id) = stack.pop() {
            for field in &self.model[self.list[id].usage.ty].fields {
                let is_decoded = self.list[id].is_decoded || field.process.is_some();
                let is_followed = field.repeat.is_some() || self.is_followed(id, field);
                for ty in field.kind.users() {
                    let inner_id = self.held(id, field, ty);
                    let inner = &mut self.list[inner_id];
                    let before = (inner.is_decoded, inner.is_followed);
                    inner.is_decoded |= is_decoded;
                    inner.is_followed |= is_followed && !inner.usage.role.starts_stream();
                    if before != (inner.is_decoded, inner.is_followed) {
                        stack.push(inner_id);
                    }
                }
            }
        }
    }

    fn usage(&self, holder: Use, field: &Field, ty: TypeId) -> Use {
        let is_in_file = self.is_in_file(holder, field);
        let role = if field.is_framed() && !self.fits_exactly(field, ty) {
            Role::Framed
        } else if is_in_file && self.asks_start[ty] {
            Role::InFile
        } else {
            Role::Inner
        };
        let is_top = self.model[ty].top == ty;
        let is_root = is_top && (self.model[holder.ty].top != ty || !self.names_root[ty]);
        Use { ty, role, is_root }
    }

    /// Whether a field's `size` only repeats what a type always takes.
    fn fits_exactly(&self, field: &Field, ty: TypeId) -> bool {
        let is_plain = field.process.is_none() && !self.asks_start[ty] && !self.asks_end[ty];
        is_plain && self.sizes[ty].is_some_and(|size| field.size == Size::Given(Expr::Int(size)))
    }

    /// Whether a field is surely read from the stream of the whole input.
    pub(crate) fn is_in_file(&self, holder: Use, field: &Field) -> bool {
        match &field.io {
            Some(io) if !io.is_name("_io") => {
                *io == Expr::name("_root").dot("_io") && self.has_input_as_root(holder.ty)
            }
            _ => holder.role.is_in_file(),
        }
    }

    /// Whether `_root` in a type is always the struct of the whole input.
    pub(crate) fn has_input_as_root(&self, ty: TypeId) -> bool {
        self.model[ty].top == MAIN && !self.is_main_imported
    }

    /// Whether an instance takes no bytes wherever it is, and so can be a field like any other.
    pub(crate) fn needs_no_place(&self, field: &Field) -> bool {
        let asks_other_end = field.io.is_some() && field.kind.users().any(|ty| self.asks_end[ty]);
        field.pos.is_some() && self.model.takes_no_bytes(field) && !asks_other_end
    }

    pub(crate) fn asks_end(&self, ty: TypeId) -> bool {
        self.asks_end[ty]
    }

    /// The struct that `ty` is in a field of `holder`.
    pub(crate) fn held(&self, holder: ItemId, field: &Field, ty: TypeId) -> ItemId {
        self.ids[&self.usage(self.list[holder].usage, field, ty)]
    }

    /// Whether something may come after a field in its region.
    pub(crate) fn is_followed(&self, holder: ItemId, field: &Field) -> bool {
        let item = &self.list[holder];
        let last = self.model[item.usage.ty].seq().next_back();
        let mut fields = self.model[item.usage.ty].fields.iter();
        item.has_rest
            || item.is_followed
            || fields.any(|field| self.needs_no_place(field))
            || last.is_none_or(|last| last.name != field.name)
    }
}

/// Marks each type that has a marked one in its own stream.
fn spread_to_holders(model: &Model, marks: &mut [bool]) {
    let mut holders = vec![Vec::new(); marks.len()];
    for (id, ty) in model.types.iter().enumerate() {
        let shared = ty
            .fields
            .iter()
            .filter(|field| !field.is_framed() && field.io.is_none());
        shared
            .flat_map(|field| field.kind.users())
            .for_each(|inner| holders[inner].push(id));
    }
    let mut stack: Vec<TypeId> = (0..marks.len()).filter(|&id| marks[id]).collect();
    while let Some(id) = stack.pop() {
        for &holder in &holders[id] {
            if !std::mem::replace(&mut marks[holder], true) {
                stack.push(holder);
            }
        }
    }
}

fn always_takes_rest(model: &Model) -> Vec<bool> {
    let takes_rest = |mut id: TypeId| {
        // A longer chain only costs a field that is always empty.
        for _ in 0..16 {
            match model[id].seq().next_back() {
                Some(last) if last.condition.is_none() => match last.kind {
                    _ if last.takes_rest() => return true,
                    Kind::User(inner, _) if !last.is_framed() && last.repeat.is_none() => {
                        id = inner
                    }
                    _ => break,
                },
                _ => break,
            }
        }
        false
    };
    (0..model.types.len()).map(takes_rest).collect()
}
