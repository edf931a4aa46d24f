//! The steps of a body, with their tests and the locals that they provide.

use bytespec_front::ir::{Base, Int, ValueType, VarId, VarKind};
use bytespec_front::program::{
    Action, Body, Local, Move, Place, PoolRules, Run, Step, Term, TermKind, Transfer, Via,
};
use proc_macro2::TokenStream;
use quote::quote;

use crate::code::{Code, Outcome};
use crate::scope::{Mode, Scope};
use crate::tokens::{int_type, number};

impl Scope<'_> {
    /// The statements of a body, and then `last`.
    pub(crate) fn body(&self, body: &Body, last: TokenStream) -> TokenStream {
        let (inputs, steps) = (self.inputs(&body.inputs), self.steps(&body.steps, None));
        let (extent, prepared) = (self.temp("extent"), self.prepare_fields());
        let has_jumps = body
            .steps
            .iter()
            .any(|step| matches!(step.action, Action::Move(Move::Finish)));
        let extent = has_jumps.then(|| quote!(let mut #extent = rt::Extent::default();));
        let statements = quote!(#inputs #prepared #extent #steps #last);
        if body.pools.is_empty() {
            return statements;
        }
        let (rules, pools) = (body.pools.iter().map(pool_rules), self.temp("pools"));
        let (names, indices) = (
            body.pools.iter().map(|pool| self.var(pool.var)),
            (0..body.pools.len()).map(number),
        );
        let local = self.temp("rules");
        quote! {
            let #local = [#(#rules),*];
            w.with_pools(&#local, |w, #pools| { #(let #names = #pools[#indices];)* #statements })
        }
    }

    /// Gives the locals that a body takes from outside their variables.
    pub(crate) fn inputs(&self, inputs: &[Local]) -> TokenStream {
        let bind = |&local: &Local| {
            let value = match (local, self.mode) {
                (Local::Var(var), _) => self.input(var)?,
                (Local::ChosenOrder, Mode::Write) => self.stored_order(),
                (Local::ChosenOrder, Mode::Draw) => quote!(rng.order()),
                (Local::GivenOrder, Mode::Draw) => quote!(rt::Le),
                _ => return None,
            };
            let name = self.name(local);
            Some(quote!(let #name = #value;))
        };
        inputs.iter().filter_map(bind).collect()
    }

    fn input(&self, var: VarId) -> Option<TokenStream> {
        let (field, accessor) = (
            self.cx.field_name(self.id, var),
            self.cx.accessor_name(self.id, var),
        );
        match (&self.item[var].kind, &self.view) {
            (VarKind::Field(_), Some(view)) => {
                let check = self
                    .cx
                    .program
                    .access_can_fail(self.id, var)
                    .then(|| quote!(?));
                Some(quote!(#view.#accessor() #check))
            }
            (VarKind::Let(_) | VarKind::Carried(_), Some(view)) => {
                let name = self.var(var);
                Some(quote!(#view.#name))
            }
            (VarKind::Param { .. }, _)
                if self.item[var].ty.is_sequence() && self.mode != Mode::View =>
            {
                None
            }
            (VarKind::Param { .. }, None) => Some(quote!(params.#field)),
            (VarKind::Pool(_), None) if self.mode == Mode::Draw => {
                Some(quote!(<rt::Pool as rt::Default>::default()))
            }
            _ => None,
        }
    }

    pub(crate) fn steps(&self, steps: &[Step], run: Option<&Run>) -> TokenStream {
        steps.iter().map(|step| self.step(step, run)).collect()
    }

    fn step(&self, step: &Step, run: Option<&Run>) -> TokenStream {
        match &step.action {
            Action::Mark(mark) => {
                let (name, position) = (self.name(Local::Mark(*mark)), self.place(Place::Cursor));
                quote!(let #name = #position;)
            }
            Action::Look(look) => {
                let name = self.name(*look);
                quote!(let #name = w.look();)
            }
            Action::Bind(local, value) => self.provide(step, *local, |scope| {
                let holder = match *local {
                    Local::Var(var) => self
                        .cx
                        .program
                        .holder(self.id, var)
                        .or(self.wide_holder(var)),
                    _ => (value.ty == ValueType::Int).then_some(Int::U64),
                };
                scope.named(&step.label, scope.computed(value, holder))
            }),
            Action::Run(run) => self.run(run),
            Action::Reread(reread) => self.in_field(reread.var).reread(step, reread),
            Action::Transfer(transfer) => self.in_field(transfer.var).transfer(step, transfer, run),
            Action::Take {
                member,
                size,
                is_width,
            } => self.provide(step, Local::Bytes(*member), |scope| {
                let mut code = Code::default();
                let size = scope.sized(&mut code, "size", size);
                scope.named(
                    &step.label,
                    code.ending(match (scope.is_trusted, is_width) {
                        (true, _) => Outcome::Value(quote!(r.locate(#size))),
                        (false, true) => Outcome::Call(quote!(r.word(#size))),
                        (false, false) => Outcome::Call(quote!(r.take(#size))),
                    }),
                )
            }),
            Action::SelectOrder(number, constant) => {
                let (encoding, ty) = (self.cx.encoding(number), self.cx.scalar_type(number.value));
                let value = constant.map(|value| {
                    if number.is_checked {
                        crate::tokens::number(value)
                    } else {
                        self.cx.literal(number.value, value)
                    }
                });
                let test = value.map_or(
                    quote!(<#ty as rt::Closed>::from_raw(raw).is_some()),
                    |value| quote!(raw == #value),
                );
                quote!(let order = r.select_order::<#encoding>(|raw| #test);)
            }
            Action::Check(check, place) => {
                self.perform(step, |scope| scope.checked_at(&step.label, check, *place))
            }
            Action::Move(motion) => self.motion(step, motion),
            Action::Patch(place, number, value) => self.perform(step, |scope| {
                scope.named(&step.label, scope.patch(*place, number, value))
            }),
            Action::Sum(sum) => self.perform(step, |scope| scope.sum(&step.label, sum)),
        }
    }

    /// The integer of a field that no expression can use: a `u128`.
    pub(super) fn wide_holder(&self, var: VarId) -> Option<Int> {
        self.item.field_of(var)?.ty.content().as_number()?.int()
    }

    /// What follows `if` for a step's test, and the scope of what is done if it holds.
    fn guard(&self, label: &str, test: &Term) -> (TokenStream, Self) {
        match test.can_fail {
            true => (
                self.named(label, self.computed(test, None)).value(),
                self.clone(),
            ),
            false => self.under(test),
        }
    }

    /// The statements that do a step for its effect.
    pub(super) fn perform(&self, step: &Step, action: impl FnOnce(&Self) -> Code) -> TokenStream {
        let Some((test, inner)) = step.when.as_ref().map(|test| self.guard(&step.label, test))
        else {
            return action(self).statements();
        };
        let statements = action(&inner).statements();
        quote!(if #test { #statements })
    }

    /// The value of `action` if `test` holds, and else `default` or nothing.
    pub(crate) fn or_absent(
        &self,
        label: &str,
        test: &Term,
        default: Option<&Term>,
        action: impl FnOnce(&Self) -> Code,
    ) -> TokenStream {
        let (head, inner) = self.guard(label, test);
        let (code, default) = (
            action(&inner),
            default.map(|default| self.term(default).tokens),
        );
        match (&test.kind, code.value(), default) {
            (&TermKind::IsPresent(local), value, default) if !code.can_fail() => {
                let (option, name) = (self.borrowed_option(local), self.name(local));
                default.map_or(
                    quote!(#option.map(|#name| #value)),
                    |default| quote!(#option.map_or(#default, |#name| #value)),
                )
            }
            (_, value, Some(default)) => quote!(if #head { #value } else { #default }),
            (_, value, None) => quote!(if #head { Some(#value) } else { None }),
        }
    }

    /// The statement that gives a local the value of `action`, if the step is done.
    pub(super) fn provide(
        &self,
        step: &Step,
        local: Local,
        action: impl FnOnce(&Self) -> Code,
    ) -> TokenStream {
        let name = self.name(local);
        let value = match &step.when {
            Some(test) => self.or_absent(&step.label, test, step.default.as_ref(), action),
            None => action(self).value(),
        };
        match local {
            Local::ChosenOrder => quote!(let #name = rt::ByteOrder::big_if(#value);),
            _ => quote!(let #name = #value;),
        }
    }

    fn run(&self, run: &Run) -> TokenStream {
        let (bytes, size, steps) = (
            self.run_bytes(run),
            number(run.size),
            self.steps(&run.steps, Some(run)),
        );
        let parts: Vec<String> = run
            .parts
            .iter()
            .map(|(name, size)| format!("{name}: {size}"))
            .collect();
        let parts = parts.join(", ");
        match self.mode {
            Mode::Write if steps.is_empty() => quote!(w.put(&[0; #size]);),
            Mode::Write => quote!(let mut #bytes = [0; #size]; #steps w.put(&#bytes);),
            _ if self.is_trusted => quote!(let #bytes = r.locate_run::<#size>(); #steps),
            _ => quote!(let #bytes = r.take_run::<#size>(#parts)?; #steps),
        }
    }

    /// The variable that has a run's bytes. Only a view keeps them.
    pub(crate) fn run_bytes(&self, run: &Run) -> proc_macro2::Ident {
        match self.mode {
            Mode::View => self.name_as(Local::Bytes(run.first), run.first, "run"),
            Mode::Owned | Mode::Write | Mode::Draw => self.temp("run"),
        }
    }

    fn transfer(&self, step: &Step, transfer: &Transfer, run: Option<&Run>) -> TokenStream {
        match (self.mode, &transfer.value) {
            (Mode::Draw, _) => self.draw_transfer(step, transfer),
            (_, Some(value)) => self.write_transfer(step, transfer, value, run),
            (_, None) => {
                let notes = self.declare_notes(transfer, None);
                let read =
                    self.provide(step, Local::Var(transfer.var), |scope| match transfer.via {
                        Via::Slice(member, offset) => {
                            let bytes = run.map_or_else(
                                || scope.name(Local::Bytes(member)),
                                |run| scope.run_bytes(run),
                            );
                            let place = run.map(|run| Place::Past(run.start, offset));
                            scope.load(&transfer.op, &quote!(#bytes), offset, place)
                        }
                        Via::Cursor | Via::Capture(_) | Via::Aside(_) | Via::Over(_) => {
                            scope.named(&step.label, scope.read_or_skip(&transfer.op))
                        }
                    });
                let Via::Capture(member) = transfer.via else {
                    return quote!(#notes #read);
                };
                let before = self.temp("ahead");
                let (name, bytes) = (
                    self.name(Local::Bytes(member)),
                    quote!(r.since(#before).bytes()),
                );
                let kept = step.when.as_ref().map_or(bytes.clone(), |test| {
                    self.or_absent("", test, None, |_| Outcome::Value(bytes).into())
                });
                quote!(let #before = r.peek(); #notes #read let #name = #kept;)
            }
        }
    }

    /// Declares the variables that writing a field sets on its way, but for `except`.
    pub(super) fn declare_notes(&self, transfer: &Transfer, except: Option<Local>) -> TokenStream {
        let declare = |note: &bytespec_front::program::Note| {
            let (name, ty) = (self.name(note.local), int_type(note.holder));
            match note.local {
                Local::Entry(_) if self.mode != Mode::Write => quote!(let mut #name = (0, 0);),
                Local::Entry(_) => quote!(let mut #name = rt::Piece::default();),
                Local::Look(_) => quote!(let mut #name = rt::Look::default();),
                Local::Var(_) if note.is_optional => quote!(let mut #name = None;),
                Local::Var(_) => quote!(let mut #name = rt::Vec::<#ty>::new();),
                _ if note.is_optional => quote!(let mut #name: rt::Option<#ty> = None;),
                _ => quote!(let mut #name: #ty = 0;),
            }
        };
        transfer
            .notes
            .iter()
            .filter(|note| Some(note.local) != except)
            .map(declare)
            .collect()
    }
}

fn pool_rules(pool: &PoolRules) -> TokenStream {
    let base = match pool.base {
        None => quote!(Pool),
        Some(Base::Struct) => quote!(Struct),
        Some(Base::File) => quote!(File),
    };
    let (align, is_shared) = (number(pool.entry_align), pool.is_shared);
    quote!(rt::PoolRules { base: rt::PoolBase::#base, entry_align: #align, is_shared: #is_shared })
}
