//! What one pass of the translation, or the checker's answer to it, tells the next.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::expr::{EnumId, Expr, TypeId};
use crate::items::ItemId;
use crate::model::Ty;
use crate::problem::{Place, Problem};

/// A field or an instance.
pub(crate) type MemberKey = (TypeId, String);

/// A parameter for something that Kaitai takes from `_parent`, `_root`, a stream or a parameter that is a struct.
#[derive(Clone)]
pub(crate) struct Need {
    /// What it stands for, as the type that needs it would say that.
    pub(crate) source: Expr,
    pub(crate) ty: Ty,
}

/// What a struct and its holders must agree on.
#[derive(Clone, Default)]
pub(crate) struct Interface {
    pub(crate) needs: Vec<Need>,
    pub(crate) may_start_inside_byte: bool,
    pub(crate) may_end_inside_byte: bool,
}

/// Another way to say a member, which the checker has asked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Remedy {
    /// The field is `stored`.
    Store,
    /// The field is named where it may be absent, and then counts as zero.
    Guard,
    /// Other structs say the value's definition in place of its name.
    Expand,
    /// The array's elements may be empty, so it goes through a range.
    Range,
    /// The arm with this index is never taken.
    SkipArm(ItemId, usize),
}

/// It only grows, so the passes come to an end.
#[derive(Default)]
pub(crate) struct Facts {
    pub(crate) interfaces: Vec<Interface>,
    remedies: HashSet<(MemberKey, Remedy)>,
    /// Needs that a holder cannot meet.
    pub(crate) unmet: HashMap<(ItemId, Expr), Problem>,
    /// Values that the checker rejects as a `let`.
    pub(crate) rejected: HashMap<MemberKey, Problem>,
    /// Enums that must hold whatever an expression gives.
    pub(crate) wide_enums: BTreeSet<EnumId>,
    /// Something was learnt that makes the last pass out of date.
    pub(crate) has_grown: bool,
    /// Something is no longer said, so some needs may be gone.
    pub(crate) has_stale_needs: bool,
}

impl Facts {
    pub(crate) fn has(&self, ty: TypeId, member: &str, remedy: Remedy) -> bool {
        self.remedies.contains(&((ty, member.to_owned()), remedy))
    }

    /// Returns whether it is new.
    pub(crate) fn add(&mut self, member: MemberKey, remedy: Remedy) -> bool {
        let is_new = self.remedies.insert((member, remedy));
        self.has_grown |= is_new;
        is_new
    }

    pub(crate) fn give_up_need(&mut self, item: ItemId, source: Expr, why: Problem) {
        self.unmet.entry((item, source)).or_insert(why);
        (self.has_grown, self.has_stale_needs) = (true, true);
    }
}

/// A member as text, with what it takes to act on the checker's view of it.
pub(crate) struct Line {
    pub(crate) doc: String,
    /// The arms of a `match` have a line each.
    pub(crate) text: String,
    pub(crate) place: Place,
    pub(crate) origin: Origin,
    pub(crate) parts: Parts,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Origin {
    Field(String),
    Value(String),
    Other,
}

#[derive(Default)]
pub(crate) struct Parts {
    /// The index of each arm that is said.
    pub(crate) arms: Vec<usize>,
    /// The text of each argument that meets a need.
    pub(crate) arguments: Vec<(String, ItemId, Expr)>,
    /// The values of other structs that it names.
    pub(crate) values: Vec<MemberKey>,
}

/// A struct as text.
pub(crate) struct Draft {
    pub(crate) params: Vec<String>,
    pub(crate) lines: Vec<Line>,
    /// The name of each value that is not shown, and why.
    pub(crate) left_out: Vec<(String, Problem)>,
}
