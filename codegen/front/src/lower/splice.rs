//! Building each struct's [`Shape`]: declaring its names, and copying in the members of each `inline`.

use std::collections::HashMap;

use super::facts::{Facts, ParamType};
use super::failure::{Failure, Lowered, Mistakes, mistake};
use super::globals::Globals;
use super::names;
use super::scalar::Named;
use super::shape::{Binding, Scope, Shape, Slot, SlotKind, is_size_assertion, order_of};
use crate::ast::{self, MAX_DEPTH, Name, TypeKind};
use crate::codes;
use crate::ir::{MemberId, Order, StructId, ValueSet, ValueType, VarKind};
use crate::source::Span;

/// How many members `inline` may copy in one spec.
const MAX_SPLICED: usize = 200_000;

pub(super) fn shapes<'a>(globals: &Globals<'a>, mistakes: &mut Mistakes) -> Vec<Shape<'a>> {
    let mut spliced = 0;
    let shapes = (0..globals.structs.len()).map(|index| {
        let before = mistakes.0.len();
        let mut splicer = Splicer {
            globals,
            mistakes,
            spliced: &mut spliced,
            shape: Shape::default(),
            open: Vec::new(),
            chooser: None,
            has_bytes: false,
            bit_order: None,
        };
        splicer.root(StructId(index));
        let has_mistakes = splicer.mistakes.0.len() > before
            || splicer.shape.is_incomplete
            || splicer
                .shape
                .scopes
                .iter()
                .flat_map(|scope| scope.names.values())
                .any(|entry| matches!(entry.0, Binding::Broken));
        Shape {
            has_mistakes,
            ..splicer.shape
        }
    });
    shapes.collect()
}

struct Splicer<'a, 'g> {
    globals: &'g Globals<'a>,
    mistakes: &'g mut Mistakes,
    spliced: &'g mut usize,
    shape: Shape<'a>,
    /// The structs that are being spliced, outermost first.
    open: Vec<StructId>,
    /// The member that chooses the byte order.
    chooser: Option<(MemberId, Span)>,
    has_bytes: bool,
    /// What the last `bit_order` said.
    bit_order: Option<Order>,
}

impl<'a> Splicer<'a, '_> {
    fn root(&mut self, id: StructId) {
        self.shape.scopes.push(Scope::default());
        let params = self.globals.structs[id.0]
            .ast
            .params
            .iter()
            .zip(&self.globals.signatures[id.0]);
        for (index, (param, accepts)) in params.enumerate() {
            let binding = match accepts {
                None => Binding::Broken,
                Some(ParamType {
                    ty: ValueType::Struct(id),
                    ..
                }) => Binding::Record(index, *id),
                Some(accepts) if accepts.is_range() => {
                    let [start, end] = ["start", "end"].map(|side| {
                        let name = Name {
                            text: format!("{}_{side}", param.name.text),
                            ..param.name.clone()
                        };
                        let kind = VarKind::Param {
                            repr: accepts.repr,
                            derived_from: Vec::new(),
                        };
                        let bounds = crate::ir::Interval::LENGTH;
                        self.shape.add_var(
                            name,
                            kind,
                            Some((ValueType::Int, Facts::within(bounds))),
                            bounds.into(),
                        )
                    });
                    Binding::Range(start, end)
                }
                Some(accepts) => {
                    let kind = VarKind::Param {
                        repr: accepts.repr,
                        derived_from: Vec::new(),
                    };
                    let (facts, element) = accepts
                        .lent
                        .as_deref()
                        .cloned()
                        .unwrap_or((Facts::within(accepts.bounds()), None));
                    let var = self.shape.add_var(
                        param.name.clone(),
                        kind,
                        Some((accepts.ty.clone(), facts)),
                        accepts.values.clone(),
                    );
                    self.shape.lent_elements.extend(element.map(|ty| (var, ty)));
                    Binding::Var(var)
                }
            };
            self.shape.params.push(binding);
            self.bind(0, &param.name, binding);
        }
        self.members(id, 0, Order::Inherited);
        self.rename_arguments();
        let result = super::order::settle_choice(&mut self.shape, self.chooser);
        self.mistakes.keep(result);
    }

    fn bind(&mut self, scope: usize, name: &'a Name, binding: Binding) {
        if matches!(name.text.as_str(), "_") {
            self.mistakes.0.push(names::reserved(
                name,
                "only a skip or a constant can be unnamed",
            ));
        } else if let Some(&(_, first)) = self.shape.scopes[scope].names.get(name.text.as_str()) {
            self.mistakes
                .0
                .push(names::duplicate(&name.text, name.span, first));
        } else {
            self.shape.scopes[scope]
                .names
                .insert(&name.text, (binding, name.span));
        }
    }

    fn next_member(&self) -> MemberId {
        MemberId(self.shape.slots.len())
    }

    fn push(&mut self, slot: Slot<'a>) {
        self.has_bytes |= slot.takes_bytes();
        self.shape.has_jumps |= slot.takes_bytes() && slot.at().is_some();
        self.shape.slots.push(slot);
    }

    /// Adds the members of `id`, and returns whether the order that they chose is still in force.
    fn members(&mut self, id: StructId, scope: usize, outer: Order) -> bool {
        let declared = self.globals.structs[id.0];
        let had_chooser = self.chooser.is_some();
        let mut order = declared.endian.map_or(outer, order_of);
        self.shape.names_order |= declared.endian.is_some();
        let outer_bits = self.bit_order;
        self.bit_order = declared.bit_order.map(order_of).or(outer_bits);
        self.open.push(id);
        for (index, member) in declared.ast.members.iter().enumerate() {
            let span = member.span;
            let is_last = index + 1 == declared.ast.members.len();
            let kind = match &member.kind {
                ast::MemberKind::Endian(endian) => {
                    order = order_of(*endian);
                    self.shape.names_order = true;
                    continue;
                }
                ast::MemberKind::BitOrder(end) => {
                    self.bit_order = Some(order_of(*end));
                    continue;
                }
                ast::MemberKind::Inline(inline) => {
                    self.start_trailer(inline.from_end, scope, is_last);
                    let result = self.inline(inline, scope, span, order);
                    match self.mistakes.keep(result) {
                        Some(true) => order = Order::Chosen,
                        Some(false) => {}
                        None => self.shape.is_incomplete = true,
                    }
                    continue;
                }
                // It is about the inlined struct's own size, and is checked there.
                ast::MemberKind::Assert(check)
                    if scope != 0 && is_size_assertion(&self.shape.scopes[scope], check) =>
                {
                    continue;
                }
                ast::MemberKind::Field(field) => {
                    self.start_trailer(field.clauses.from_end, scope, is_last);
                    self.shape.names_order |= field.clauses.endian.is_some();
                    if let Some(span) = field.clauses.selects_endian {
                        order = self.choose_order(span);
                    }
                    self.field(field, scope)
                }
                ast::MemberKind::Let(ast::Definition { name, value })
                | ast::MemberKind::PubLet(ast::Definition { name, value }) => {
                    if matches!(member.kind, ast::MemberKind::PubLet(_)) {
                        self.shape.shown.push(self.next_member());
                    }
                    let var = self.shape.add_var(
                        name.clone(),
                        VarKind::Let(self.next_member()),
                        None,
                        ValueSet::default(),
                    );
                    self.bind(scope, name, Binding::Var(var));
                    SlotKind::Let(value, var)
                }
                other => {
                    if matches!(other, ast::MemberKind::ChooseEndian { .. }) {
                        order = self.choose_order(span);
                    }
                    if matches!(other, ast::MemberKind::Align { .. }) && self.globals.spec.has_bits
                    {
                        self.push(Slot {
                            kind: SlotKind::Leftover,
                            scope,
                            span,
                            order,
                            bit_order: None,
                        });
                    }
                    SlotKind::Other(other)
                }
            };
            self.push(Slot {
                kind,
                scope,
                span,
                order,
                bit_order: self.bit_order,
            });
        }
        self.open.pop();
        self.bit_order = outer_bits;
        self.shape.scopes[scope].members.end = self.shape.slots.len();
        order == Order::Chosen && !had_chooser && self.chooser.is_some()
    }

    fn field(&mut self, field: &'a ast::Field, scope: usize) -> SlotKind<'a> {
        let member = self.next_member();
        let is_named = field.name.text != "_";
        let pool = match &field.ty.content().kind {
            TypeKind::Pool(pool) => Some(&**pool),
            TypeKind::Magic(_) => None,
            _ if !is_named
                && field.clauses.value.is_none()
                && !self.globals.skips_bits(&field.ty) =>
            {
                return SlotKind::Skip(field);
            }
            _ => None,
        };
        let value = match (self.globals.value_of(&field.ty), &field.clauses.points) {
            (Some((ty, _)), Some(_)) => Some((super::pointer::hidden(ty), Facts::UNKNOWN)),
            (Some((ValueType::Bytes, facts)), None) if !field.clauses.carries.is_empty() => {
                Some((ValueType::Array(ValueType::Int.into()), facts))
            }
            (value, _) => value,
        };
        let values = value
            .as_ref()
            .map(|(ty, facts)| self.globals.values_of(ty, facts.bounds));
        let kind = if pool.is_some() {
            VarKind::Pool(member)
        } else {
            VarKind::Field(member)
        };
        let var = self
            .shape
            .add_var(field.name.clone(), kind, value, values.unwrap_or_default());
        if is_named || pool.is_some() {
            self.bind(scope, &field.name, Binding::Var(var));
        }
        pool.map_or(SlotKind::Field(field, var), |pool| {
            SlotKind::Pool(field, pool, var)
        })
    }

    fn choose_order(&mut self, span: Span) -> Order {
        match self.chooser {
            Some((_, first)) => self.mistakes.0.push(
                mistake(
                    codes::BYTE_ORDER,
                    "a struct can choose its byte order only once",
                    span,
                    "chosen again here",
                )
                .label(first, "first chosen here")
                .hint("move the part that has an order of its own into another struct"),
            ),
            None => self.chooser = Some((self.next_member(), span)),
        }
        self.shape.names_order = true;
        Order::Chosen
    }

    fn start_trailer(&mut self, from_end: Option<Span>, scope: usize, is_last: bool) {
        let Some(span) = from_end else { return };
        let (message, hint) = match (scope, is_last) {
            (0, true) => {
                self.shape.trailer = Some(self.next_member());
                self.has_bytes = true;
                return;
            }
            (_, false) => (
                "only the last member can be `from end`",
                "put the trailer's fields in a struct, and end with `inline end: End from end`",
            ),
            (_, true) => (
                "a struct with a trailer cannot be inlined",
                "hold it as a field, without `inline`",
            ),
        };
        self.mistakes
            .0
            .push(mistake(codes::BAD_TRAILER, message, span, "").hint(hint));
    }

    fn inline_target(&mut self, inline: &ast::Inline) -> Lowered<StructId> {
        let target = &inline.target;
        if self.mistakes.is_full() || *self.spliced > MAX_SPLICED {
            return Err(Failure::Consequence);
        }
        let Named::Struct(id) = self.globals.named_type(&target.text, target.span)? else {
            let message = format!("`{}` cannot be inlined", target.text);
            return Err(
                mistake(codes::BAD_INLINE, message, target.span, "not a struct")
                    .hint("remove `inline`")
                    .into(),
            );
        };
        if self.open.contains(&id) {
            let message = format!("`{}` is inlined into itself", target.text);
            return Err(mistake(codes::ITEM_CYCLE, message, target.span, "")
                .hint("hold it as a field, without `inline`")
                .into());
        }
        if self.globals.signatures[id.0]
            .iter()
            .flatten()
            .any(ParamType::is_range)
        {
            let message = "a struct with a `range` parameter cannot be inlined";
            return Err(mistake(codes::BAD_INLINE, message, target.span, "")
                .hint("hold it as a field, without `inline`")
                .into());
        }
        let item = self.globals.structs[id.0].ast;
        // Each member's name is copied into every scope around it.
        *self.spliced += (1 + item.params.len() + item.members.len()) * self.open.len().div_ceil(8);
        if self.open.len() > MAX_DEPTH || *self.spliced > MAX_SPLICED {
            let limit = format!(
                "`inline` may nest {MAX_DEPTH} deep, and copy {MAX_SPLICED} members in all"
            );
            return Err(
                mistake(codes::TOO_LARGE, "too much is inlined", target.span, limit).into(),
            );
        }
        super::arguments::check_count(item, target, inline.args.len())?;
        Ok(id)
    }

    fn inline(
        &mut self,
        inline: &'a ast::Inline,
        outer: usize,
        span: Span,
        order: Order,
    ) -> Lowered<bool> {
        let id = self.inline_target(inline)?;
        let item = self.globals.structs[id.0].ast;
        let scope = self.shape.scopes.len();
        let start = self.shape.slots.len();
        let displaced_by = self.shape.scopes[outer]
            .displaced_by
            .or(self.has_bytes.then_some(span));
        self.shape.scopes.push(Scope {
            names: HashMap::new(),
            members: start..start,
            displaced_by,
        });
        self.bind(outer, &inline.name, Binding::Inline(scope));

        for ((param, accepts), arg) in item
            .params
            .iter()
            .zip(&self.globals.signatures[id.0])
            .zip(&inline.args)
        {
            let binding = accepts.as_ref().map_or(Binding::Broken, |accepts| {
                let name = Name {
                    text: format!("{}_{}", inline.name.text, param.name.text),
                    ..param.name.clone()
                };
                self.argument(name, arg, accepts, outer, order)
            });
            self.bind(scope, &param.name, binding);
        }
        let chose_order = self.members(id, scope, order);

        let is_param = |name: &str| item.params.iter().any(|param| param.name.text == name);
        let names = self.shape.scopes[scope]
            .names
            .iter()
            .filter(|(name, _)| !is_param(name));
        let mut exported: Vec<_> = names.map(|(name, entry)| (*name, *entry)).collect();
        exported.sort_by_key(|(name, (_, declared))| (*declared, *name));
        for (name, entry) in exported {
            if let Some((_, first)) = self.shape.scopes[outer].names.insert(name, entry) {
                let message = format!("`{name}` is declared twice");
                let twice = mistake(
                    codes::DUPLICATE_NAME,
                    message,
                    span,
                    format!("this brings in a second `{name}`"),
                );
                self.mistakes.0.push(
                    twice
                        .label(first, "first declared here")
                        .hint("rename one, or remove `inline`"),
                );
            }
        }
        Ok(chose_order)
    }

    fn argument(
        &mut self,
        name: Name,
        arg: &'a ast::Expr,
        accepts: &ParamType,
        scope: usize,
        order: Order,
    ) -> Binding {
        let member = self.next_member();
        let var = matches!(
            accepts.ty,
            ValueType::Int | ValueType::Bool | ValueType::Enum(_)
        )
        .then(|| {
            self.shape
                .add_var(name, VarKind::Let(member), None, ValueSet::default())
        });
        let slot = |kind| Slot {
            kind,
            scope,
            span: arg.span,
            order,
            bit_order: None,
        };
        self.push(slot(SlotKind::Argument(arg, accepts.clone(), var)));
        if let (Some(var), ValueType::Int) = (var, &accepts.ty) {
            self.push(slot(SlotKind::Domain(var, accepts.values.clone())));
        }
        var.map_or(Binding::Alias(member), Binding::Var)
    }

    /// Keeps the made-up names of arguments apart from all others.
    fn rename_arguments(&mut self) {
        let mut uses: HashMap<String, usize> = HashMap::new();
        for slot in &self.shape.slots {
            let SlotKind::Argument(_, _, Some(var)) = slot.kind else {
                continue;
            };
            let name = &mut self.shape.vars[var.0].name.text;
            let stem = name.clone();
            while self.shape.scopes[0].names.contains_key(name.as_str()) || uses.contains_key(name)
            {
                let count = uses.entry(stem.clone()).or_default();
                *count += 1;
                *name = format!("{stem}_{count}");
            }
            uses.insert(name.clone(), 0);
        }
    }
}
