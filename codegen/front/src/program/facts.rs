//! What lowering needs to know about a spec as a whole, and about each struct.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

use super::hints::{Choice, Hints};
use crate::ir::{
    Array, Coverage, Expr, ExprKind, Field, Int, MemberId, MemberKind, Number, NumberEncoding,
    Placement, ReadStep, Repeat, Role, Scalar, Source, Spec, Struct, StructId, Type, ValueType,
    VarId, VarKind, WriteStep,
};
use crate::plan::marks::members_between;

/// Where the code of a struct is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// With that of the spec.
    Here,
    /// In a module that was made from its own file, and so knows nothing of this spec.
    Module,
}

/// A checked spec, whose bodies are lowered when they are asked for.
pub struct Program<'a> {
    /// The spec.
    pub spec: &'a Spec,
    homes: Vec<Home>,
    facts: Vec<OnceCell<Facts>>,
    /// What each `TermKind::Decoded` so far reads.
    pub(super) decoded: RefCell<Vec<super::op::Op>>,
    plain: RefCell<HashMap<StructId, bool>>,
    hints: OnceCell<Hints>,
    holds_file_sum: HashSet<StructId>,
    holds_pinned: HashSet<StructId>,
    /// The structs whose reading can cost much more than their bytes.
    amplifying: HashSet<StructId>,
    /// Some layout depends on a pinned field, which may look at any bytes.
    relies_on_pins: bool,
}

/// What a view keeps of a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Storage {
    /// The bytes of the run that starts with this member. The field's offset and size follow.
    Run(MemberId, usize, usize),
    /// The bytes of a number.
    Bytes,
    /// Its value, which only borrows.
    Value,
    /// Its bytes, since reading it can fail or its value would hold this view.
    Lazy,
    /// Nothing: it is pooled or pinned.
    Pointer,
}

/// What is worked out once for a struct.
#[derive(Default)]
pub(super) struct Facts {
    pub(super) storage: HashMap<MemberId, Storage>,
    /// The variables that an expression outside their own member names.
    pub(super) referenced: HashSet<VarId>,
    /// The members that a checksum of this struct covers.
    summed: HashSet<MemberId>,
    seen: super::seen::Seen,
    /// The pooled fields among them.
    pub(super) summed_entries: HashSet<MemberId>,
}

/// How much of a value that is no number a reader needs for the sake of expressions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keep {
    /// Nothing.
    #[default]
    Nothing,
    /// Its length.
    Length,
    /// All that expressions can see of it.
    Content,
}

/// What expressions need of one variable.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// The first member, in the order of reading, that needs its length.
    pub length_by: Option<MemberId>,
    /// The first that needs more.
    pub content_by: Option<MemberId>,
    /// What the structs that hold this one need.
    pub outside: Keep,
}

impl<'a> Program<'a> {
    /// The program of a spec that has the code of all its structs.
    pub fn new(spec: &'a Spec) -> Self {
        Self::with_homes(spec, |_| Home::Here)
    }

    /// The program of a spec whose structs have these homes.
    pub fn with_homes(spec: &'a Spec, home: impl Fn(StructId) -> Home) -> Self {
        let is_file_sum = |field: &Field| matches!(&field.role, Role::Checksum(sum) if matches!(sum.coverage, Coverage::File));
        Self {
            spec,
            homes: (0..spec.structs.len()).map(StructId).map(home).collect(),
            facts: spec.structs.iter().map(|_| OnceCell::new()).collect(),
            plain: RefCell::default(),
            decoded: RefCell::default(),
            hints: OnceCell::new(),
            holds_file_sum: holders(spec, is_file_sum),
            holds_pinned: holders(spec, Field::is_pinned),
            amplifying: holders(spec, amplifies),
            relies_on_pins: spec.structs.iter().any(Struct::relies_on_pins),
        }
    }

    /// Where a struct's code is.
    pub fn home(&self, id: StructId) -> Home {
        self.homes[id.0]
    }

    /// Whether a struct has a pinned field at any depth.
    pub fn holds_pinned(&self, id: StructId) -> bool {
        self.holds_pinned.contains(&id)
    }

    /// The integer that holds a variable, if it is an integer.
    pub fn holder(&self, id: StructId, var: VarId) -> Option<Int> {
        let item = &self.spec[id];
        let int = match &item[var].kind {
            _ if item[var].ty != ValueType::Int => return None,
            VarKind::Param { repr, .. } => *repr,
            VarKind::Field(member) => match item[*member].as_field()?.ty.content() {
                Type::Number(Number {
                    value: Scalar::Int(int),
                    ..
                }) => *int,
                _ => return None,
            },
            VarKind::Let(member) => Int::working(item.member_exprs(*member).pop()?.bounds),
            VarKind::Element | VarKind::Carried(_) | VarKind::Pool(_) => Int::I128,
        };
        Some(int.holder())
    }

    /// For each struct, what expressions need of each variable that is no number.
    pub fn needs(&self) -> Vec<Vec<Needs>> {
        let structs = &self.spec.structs;
        let mut needs: Vec<_> = structs
            .iter()
            .map(|item| vec![Needs::default(); item.vars.len()])
            .collect();
        for (owner, item) in structs.iter().enumerate() {
            for member in item.reading_order() {
                for expr in item.member_exprs(member) {
                    note_needs(&mut needs, owner, member, expr, Keep::Content);
                }
            }
        }
        needs
    }

    /// Whether a struct can be written into a slice of its stride: front to back, with no pool.
    pub fn is_plain(&self, id: StructId) -> bool {
        if let Some(&known) = self.plain.borrow().get(&id) {
            return known;
        }
        let verdict =
            self.spec[id].layout.stride.is_some() && self.only_appends(id, &|id| self.is_plain(id));
        self.plain.borrow_mut().insert(id, verdict);
        verdict
    }

    /// Whether a struct of one size would be [plain](Self::is_plain), if each external type in it were.
    pub fn is_plain_but_for_externals(&self, id: StructId) -> bool {
        self.only_appends(id, &|id| self.spec[id].is_external || self.is_plain(id))
    }

    fn only_appends(&self, id: StructId, is_plain: &dyn Fn(StructId) -> bool) -> bool {
        let item = &self.spec[id];
        let goes_back =
            |step: &WriteStep| matches!(step, WriteStep::Stage(_) | WriteStep::Patch(_));
        !item
            .params
            .iter()
            .any(|&param| item[param].is_derived_param())
            && !item.write.iter().any(goes_back)
            && item.fields().all(|(_, field)| match field.placement {
                Placement::Next => {
                    field.is_packed
                        || !field.is_recursive
                            && !field.selects_order
                            && field.pointer.is_none()
                            && appends(&field.ty, is_plain)
                }
                Placement::Pinned { .. } => true,
                Placement::At { .. } | Placement::Pooled { .. } => false,
            })
    }

    pub(super) fn hints(&self, choice: Choice) -> Option<Vec<i128>> {
        self.hints.get_or_init(|| Hints::new(self.spec)).of(choice)
    }

    pub(super) fn strings(&self, choice: Choice) -> Vec<Vec<u8>> {
        self.hints
            .get_or_init(|| Hints::new(self.spec))
            .strings(choice)
    }

    pub(super) fn facts(&self, id: StructId) -> &Facts {
        self.facts[id.0].get_or_init(|| {
            let (item, mut facts) = (&self.spec[id], Facts::default());
            for member in item.reading_order() {
                let own = item[member].as_field().map(|field| field.var);
                let vars = item.member_exprs(member).into_iter().flat_map(Expr::vars);
                facts
                    .referenced
                    .extend(vars.filter(|&var| Some(var) != own));
            }
            for (member, field) in item.fields() {
                facts
                    .storage
                    .insert(member, self.storage_outside_runs(id, field));
                facts.note_sum(item, field);
            }
            if item.layout.looks_around || item.layout.sight != crate::ir::Sight::Own {
                let is_recursive = |held: StructId| {
                    self.spec[held]
                        .fields()
                        .any(|(_, field)| field.is_recursive)
                };
                let spills = |held: StructId| match self.spec[held].layout.sight {
                    crate::ir::Sight::Own => false,
                    _ => is_recursive(held) || self.facts(held).seen.spills,
                };
                facts.seen = super::seen::Seen::new(self.spec, item, &spills);
            }
            for step in &item.read {
                if let ReadStep::Run(run) = step {
                    let place = |slot: &crate::ir::Slot| {
                        (
                            slot.member,
                            Storage::Run(run.slots[0].member, slot.offset, slot.size),
                        )
                    };
                    facts.storage.extend(run.slots.iter().map(place));
                }
            }
            facts
        })
    }

    fn storage_outside_runs(&self, id: StructId, field: &Field) -> Storage {
        let is_unchecked = self.spec[id].layout.stride.is_some() && !self.is_total(&field.ty);
        let has_box = embedded(&field.ty)
            .into_iter()
            .any(|inner| self.is_boxed(id, field, inner));
        match (&field.placement, &field.ty) {
            (Placement::Pooled { .. } | Placement::Pinned { .. }, _) => Storage::Pointer,
            (
                _,
                Type::Number(Number {
                    encoding: NumberEncoding::Fixed | NumberEncoding::Width(_),
                    ..
                }),
            ) => Storage::Bytes,
            _ if is_unchecked || has_box || self.is_deferred(field) => Storage::Lazy,
            _ => Storage::Value,
        }
    }

    /// Whether it is an advisory part that a view passes over until it is asked for. Nothing in it can fail
    /// but a limit, and one that might reach a limit is checked at once, under the budget of the whole.
    pub fn is_deferred(&self, field: &Field) -> bool {
        let mut structs = field.ty.structs().into_iter();
        field.is_advisory
            && field.ty.content().as_match().is_some()
            && !amplifies(field)
            && !structs.any(|id| self.amplifying.contains(&id))
    }

    /// Whether a view's method for a field returns a `Result`.
    pub fn access_can_fail(&self, id: StructId, var: VarId) -> bool {
        let item = &self.spec[id];
        let (VarKind::Field(member), Some(field)) = (&item[var].kind, item.field_of(var)) else {
            return false;
        };
        match self.facts(id).storage[member] {
            Storage::Run(..) | Storage::Bytes => !self.is_total(&field.ty),
            Storage::Value => false,
            Storage::Lazy | Storage::Pointer => true,
        }
    }

    /// Whether any bytes of the right number make a view of this type.
    fn is_total(&self, ty: &Type) -> bool {
        match ty {
            Type::Number(number) => {
                (number.is_word() || matches!(number.encoding, NumberEncoding::Bits { .. }))
                    && !self.spec.scalar_needs_check(number.value)
            }
            Type::Bytes { .. } | Type::Text(_) => true,
            Type::Array(array) => self.is_indexed(array),
            Type::Struct { id, .. } => self.spec[*id].layout.stride.is_some(),
            Type::Region(region) => match region.source {
                Source::Size(_) | Source::Filler { .. } => matches!(
                    region.inner,
                    Type::Bytes { count: None, .. } | Type::Text(_)
                ),
                Source::Terminator(_) | Source::Codec { .. } | Source::Via { .. } => false,
                Source::Delimiter(_) | Source::Room { .. } | Source::Entry { .. } => false,
            },
            Type::Match(_) => false,
        }
    }

    pub(super) fn is_indexed(&self, array: &Array) -> bool {
        array.stride.is_some() && self.is_total(&array.element)
    }

    /// Whether a struct that a field of `outer` holds directly holds `outer` again, with no array between.
    pub(super) fn is_boxed(&self, outer: StructId, field: &Field, inner: StructId) -> bool {
        if !field.is_recursive {
            return false;
        }
        let (mut seen, mut pending) = (HashSet::from([inner]), vec![inner]);
        while let Some(id) = pending.pop() {
            let fields = self.spec[id]
                .fields()
                .filter(|(_, field)| field.is_recursive);
            let held = fields.flat_map(|(_, field)| embedded(&field.ty));
            pending.extend(held.filter(|&id| seen.insert(id)));
        }
        seen.contains(&outer)
    }

    /// Whether a checksum, a search for a delimiter or a look ahead may go over a member's bytes.
    pub(super) fn is_summed(&self, id: StructId, member: MemberId) -> bool {
        let mut has_delimiter = false;
        if let Some(field) = self.spec[id][member].as_field() {
            field.ty.walk(&mut |ty| {
                has_delimiter |= (ty.as_region())
                    .is_some_and(|region| matches!(region.source, Source::Delimiter(_)));
            });
        }
        has_delimiter
            || self.relies_on_pins
            || self.facts(id).seen.members.contains(&member)
            || self.holds_file_sum.contains(&id)
            || self.facts(id).summed.contains(&member)
    }

    /// Whether nothing inside a field can be edited in place. Its own types know which of their fields an
    /// expression looks at, unless they are in another module.
    pub(super) fn is_sealed(&self, id: StructId, member: MemberId, field: &Field) -> bool {
        let (structs, mut has_array, mut has_sentinel) = (field.ty.structs(), false, false);
        field.ty.walk(&mut |ty| {
            if let Type::Array(array) = ty {
                has_array = true;
                has_sentinel |=
                    matches!(array.repeat, Repeat::Until { .. }) || array.latest.is_some();
            }
        });
        let is_inspected = has_sentinel
            || field.check.is_some()
            || self.facts(id).referenced.contains(&field.var)
            || self.spec[id][field.var].is_inspected;
        let knows_its_fields =
            !structs.is_empty() && structs.iter().all(|&id| self.home(id) == Home::Here);
        (has_array || !structs.is_empty())
            && (self.is_summed(id, member) || (is_inspected && !knows_its_fields))
    }
}

impl Facts {
    fn note_sum(&mut self, item: &Struct, field: &Field) {
        for &(from, to) in &field.lent_ranges {
            self.summed
                .extend(members_between(item, from, to).map(MemberId));
        }
        let Role::Checksum(sum) = &field.role else {
            return;
        };
        match sum.coverage {
            Coverage::Range(from, to) => self
                .summed
                .extend(members_between(item, from, to).map(MemberId)),
            Coverage::Pooled(target) => {
                self.summed.insert(target);
                self.summed_entries.insert(target);
            }
            Coverage::Plain(target) => _ = self.summed.insert(target),
            Coverage::File => {}
        }
    }
}

/// Whether a member takes room among the others.
pub(super) fn takes_room(kind: &MemberKind) -> bool {
    matches!(
        kind,
        MemberKind::Field(_) | MemberKind::Skip(_) | MemberKind::Align(_) | MemberKind::Pool(_)
    )
}

/// Whether a value of this type is written by appending a few numbers.
fn appends(ty: &Type, is_plain: &dyn Fn(StructId) -> bool) -> bool {
    match ty {
        Type::Number(number) => matches!(
            number.encoding,
            NumberEncoding::Fixed | NumberEncoding::Width(_)
        ),
        Type::Bytes { inline, .. } => inline.is_some(),
        Type::Array(array) => array.inline.is_some() && appends(&array.element, is_plain),
        Type::Struct { id, .. } => is_plain(*id),
        Type::Text(_) | Type::Region(_) | Type::Match(_) => false,
    }
}

/// The structs that a type holds directly, as opposed to in an array.
fn embedded(ty: &Type) -> Vec<StructId> {
    match ty.content() {
        Type::Struct { id, .. } => vec![*id],
        Type::Match(choice) => choice
            .arms
            .iter()
            .flat_map(|arm| &arm.ty)
            .flat_map(embedded)
            .collect(),
        Type::Number(_) | Type::Bytes { .. } | Type::Text(_) | Type::Array(_) | Type::Region(_) => {
            Vec::new()
        }
    }
}

/// The structs that have such a field at any depth.
fn holders(spec: &Spec, is_wanted: impl Fn(&Field) -> bool) -> HashSet<StructId> {
    let mut users: HashMap<StructId, Vec<StructId>> = HashMap::new();
    let mut pending = Vec::new();
    for (index, item) in spec.structs.iter().enumerate() {
        for (_, field) in item.fields() {
            pending.extend(is_wanted(field).then_some(StructId(index)));
            for id in field.ty.structs() {
                users.entry(id).or_default().push(StructId(index));
            }
        }
    }
    let mut found = HashSet::new();
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            pending.extend(users.get(&id).into_iter().flatten());
        }
    }
    found
}

fn note_needs(needs: &mut [Vec<Needs>], owner: usize, member: MemberId, expr: &Expr, keep: Keep) {
    match &expr.kind {
        ExprKind::Var(var) if !expr.ty.is_number() => {
            let Needs {
                length_by,
                content_by,
                ..
            } = &mut needs[owner][var.0];
            if keep == Keep::Length {
                length_by
            } else {
                content_by
            }
            .get_or_insert(member);
        }
        ExprKind::Field(holder, var) => {
            if let ValueType::Struct(id) = holder.ty {
                let outside = &mut needs[id.0][var.0].outside;
                *outside = keep.max(*outside);
            }
        }
        _ => {}
    }
    let keep = if matches!(expr.kind, ExprKind::Len(_)) {
        Keep::Length
    } else {
        Keep::Content
    };
    for operand in expr.operands() {
        note_needs(needs, owner, member, operand, keep);
    }
}

fn amplifies(field: &Field) -> bool {
    let mut is_coded = false;
    field
        .ty
        .walk(&mut |ty| is_coded |= ty.is_compressed() || ty.has_via());
    is_coded || field.is_recursive || !matches!(field.placement, Placement::Next)
}
