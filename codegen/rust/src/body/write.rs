//! Writing one value.

use bytespec_front::ir::{Int, Scalar, VarId};
use bytespec_front::program::{
    Argument, Branch, Call, Extent, Form, Goal, Local, Loop, Number, Op, Place, Repeat, Run,
    Source, Step, Term, TermKind, Transfer, Via,
};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::codings::packed_element;
use crate::code::{Code, Outcome};
use crate::operand::Operand;
use crate::scope::Scope;
use crate::tokens::number;
use crate::types::variant_name;

/// An owned value that is being written.
struct Value {
    tokens: TokenStream,
    is_reference: bool,
}

impl Value {
    fn reference(local: &Ident) -> Self {
        Self {
            tokens: quote!(#local),
            is_reference: true,
        }
    }

    fn copied(&self) -> TokenStream {
        let tokens = &self.tokens;
        if self.is_reference {
            quote!(*#tokens)
        } else {
            tokens.clone()
        }
    }

    fn borrowed(&self) -> TokenStream {
        let tokens = &self.tokens;
        if self.is_reference {
            tokens.clone()
        } else {
            quote!(&#tokens)
        }
    }

    fn len(&self, part: TokenStream) -> Operand {
        let tokens = &self.tokens;
        Operand::int(quote!(#tokens #part.len() as u64), Int::U64).compound()
    }
}

impl Scope<'_> {
    fn value(&self, term: &Term) -> Value {
        let is_reference = match term.kind {
            TermKind::Local(local) => self.present.contains(&local) && !self.is_copied(local),
            _ => matches!(term.kind, TermKind::Bytes(_)),
        };
        Value {
            tokens: self.term(term).tokens,
            is_reference,
        }
    }

    pub(super) fn write_transfer(
        &self,
        step: &Step,
        transfer: &Transfer,
        value: &Term,
        run: Option<&Run>,
    ) -> TokenStream {
        match (transfer.via, &transfer.op, run) {
            (Via::Slice(_, offset), op, Some(run)) => {
                return self.store(op, &self.value(value), run, offset);
            }
            (Via::Aside(member), op, _) => {
                let notes = self.declare_notes(transfer, None);
                let stage = self.provide(step, Local::Bytes(member), |scope| {
                    let write = scope.write(op, &scope.value(value));
                    scope.named(
                        &step.label,
                        Outcome::Call(quote!(w.stage(|w| #write))).into(),
                    )
                });
                return quote!(#notes #stage);
            }
            (Via::Over(mark), op, _) => {
                let (notes, at) = (
                    self.declare_notes(transfer, None),
                    self.local(Local::Mark(mark)),
                );
                let rewrite = self.perform(step, |scope| {
                    let write = scope.write(op, &scope.value(value));
                    scope.named(
                        &step.label,
                        Outcome::Call(quote!(w.rewrite(#at, |w| #write))).into(),
                    )
                });
                return quote!(#notes #rewrite);
            }
            // The size of the whole field is what writing it gives.
            (_, Op::Region(source, inner), _) if step.when.is_none() => {
                if let Source::Size(Extent::Noted(size)) = **source {
                    let (notes, write) = (
                        self.declare_notes(transfer, Some(size)),
                        self.write(inner, &self.value(value)),
                    );
                    let measure = self.provide(step, size, |scope| {
                        scope.named(
                            &step.label,
                            Outcome::Call(quote!(w.region(|w| #write))).into(),
                        )
                    });
                    return quote!(#notes #measure);
                }
            }
            _ => {}
        }
        let notes = self.declare_notes(transfer, None);
        let write = self.perform(step, |scope| {
            scope.named(&step.label, scope.write(&transfer.op, &scope.value(value)))
        });
        quote!(#notes #write)
    }

    /// Puts a value at an offset in a run.
    fn store(&self, op: &Op, value: &Value, run: &Run, offset: usize) -> TokenStream {
        let (bytes, start) = (self.run_bytes(run), number(offset));
        let (element, value, suffix) = match (op, op.parts().first()) {
            (Op::Number(number), _) => (number, self.cx.raw(number, value.copied()), ""),
            (_, Some(Op::Number(number))) => (number, value.borrowed(), "_all"),
            _ => {
                let count = if let Op::Bytes(bytes) = op {
                    bytes.inline.unwrap_or(0)
                } else {
                    0
                };
                let (end, value) = (number(offset + count), value.borrowed());
                return quote!(#bytes[#start..#end].copy_from_slice(#value););
            }
        };
        let (encoding, order, name) = (
            self.cx.encoding(element),
            self.order(element.order),
            self.text(self.field),
        );
        let place = self.place(Place::Past(run.start, offset));
        if let Some((bits, first_bit)) = self.packed(element) {
            let (held, at) = (self.held_type(element), number(8 * offset + first_bit));
            return quote!(#bits.set::<#held>(&mut #bytes, #at, #value).in_field(#name, #place)?;);
        }
        let (put, set) = (format_ident!("put{suffix}"), format_ident!("set{suffix}"));
        if !element.can_fail(true) {
            return quote!(#order.#put::<#encoding>(&mut #bytes, #start, #value););
        }
        quote!(#order.#set::<#encoding>(&mut #bytes, #start, #value).in_field(#name, #place)?;)
    }

    pub(super) fn patch(&self, place: Place, number: &Number, value: &Term) -> Code {
        let (mut code, at) = (Code::default(), self.place(place));
        let (encoding, order, value) = (
            self.cx.encoding(number),
            self.order(number.order),
            self.cx.raw(number, self.value(value).copied()),
        );
        let call = match &number.form {
            Form::Word { width, is_signed } => match self.sized(&mut code, "width", width) {
                width if *is_signed => quote!(w.patch_int(#at, #width, #value, #order)),
                width => quote!(w.patch_uint(#at, #width, #value, #order)),
            },
            Form::Fixed(_) | Form::Code(_) | Form::Coded(_) => match self.packed(number) {
                Some((bits, first_bit)) => {
                    let (held, first_bit) =
                        (self.held_type(number), crate::tokens::number(first_bit));
                    quote!(w.patch_bits::<#held>(#at, #first_bit, #bits, #value))
                }
                None => quote!(w.patch_scalar::<#encoding>(#at, #value, #order)),
            },
        };
        code.call(call)
    }

    /// Notes what the data has for an extent, or holds the data to it.
    pub(super) fn observe(&self, extent: &Extent, noun: &str, found: Operand) -> Code {
        let mut code = Code::default();
        match extent {
            Extent::Given(term) => {
                let (expected, found) = self.term(term).unify(found);
                let (expected, found) = (
                    code.hoist(self.temp("expected"), expected.tokens, term.can_fail),
                    found.tokens,
                );
                return code.call(quote!(rt::agrees(#noun, #expected, #found)));
            }
            Extent::Foreseen(terms) => {
                let when = self.term(&terms.0).tokens;
                let check = self
                    .observe(&Extent::Given(terms.1.clone()), noun, found)
                    .statements();
                code.add(quote!(if #when { #check }), true);
            }
            Extent::Noted(local @ Local::Found(extent)) => {
                let (name, found) = (self.name(*local), found.tokens);
                let is_optional = self.cx.program.describe(self.id, *extent).1.is_optional;
                code.add(
                    if is_optional {
                        quote!(#name = Some(#found);)
                    } else {
                        quote!(#name = #found;)
                    },
                    false,
                );
            }
            Extent::Noted(_) | Extent::Settled => {}
        }
        code
    }

    fn write(&self, op: &Op, value: &Value) -> Code {
        let (mut code, borrowed) = (Code::default(), value.borrowed());
        let observed = |extent: Option<&Extent>, noun, found| {
            extent
                .map(|extent| self.observe(extent, noun, found))
                .unwrap_or_default()
                .settled()
        };
        let call = match op {
            Op::Number(number) => self.write_number(&mut code, number, value.copied()),
            Op::Bytes(bytes) => {
                let mut code = observed(
                    bytes.count.as_ref().filter(|_| bytes.inline.is_none()),
                    "count",
                    value.len(quote!()),
                );
                code.add(quote!(w.put(#borrowed);), false);
                return code;
            }
            Op::Text(text) => {
                let form = self.text_form(&mut code, text);
                quote!(w.text(#form, #borrowed))
            }
            Op::Stream(stream) => {
                let codec = format_ident!("{}", stream.codec.runtime);
                let mut code = observed(
                    stream.plain_size.as_ref(),
                    "plain size",
                    value.len(quote!(.plain)),
                );
                code.add(quote!(w.compressed(rt::Codec::#codec, #borrowed);), false);
                return code;
            }
            Op::Region(source, inner) => return self.write_region(source, inner, value),
            Op::Loop(array) => return self.write_loop(array, value),
            Op::Branch(branch) => return self.write_branch(branch, value),
            Op::Call(call) => {
                let args = self.args(&mut code, call);
                return code.then(self.write_struct(call, &args, value));
            }
        };
        code.call(call)
    }

    fn write_number(&self, code: &mut Code, number: &Number, value: TokenStream) -> TokenStream {
        let (encoding, order, value) = (
            self.cx.encoding(number),
            self.order(number.order),
            self.cx.raw(number, value),
        );
        match &number.form {
            Form::Fixed(_) => quote!(w.scalar::<#encoding>(#value, #order)),
            Form::Word { width, is_signed } => match self.sized(code, "width", width) {
                width if *is_signed => quote!(w.int(#width, #value, #order)),
                width => quote!(w.uint(#width, #value, #order)),
            },
            Form::Code(code) => {
                let code = self.cx.code_value(code);
                quote!(#code.write(w, #value))
            }
            Form::Coded(coding) => {
                let (held, coding) = (self.held_type(number), self.coding(code, number, coding));
                quote!(w.number::<#held>(#coding, #value))
            }
        }
    }

    fn write_region(&self, source: &Source, op: &Op, value: &Value) -> Code {
        let (mut code, inner) = (Code::default(), || self.write(op, value));
        match source {
            Source::Size(Extent::Settled)
            | Source::Sealed
            | Source::Pin { .. }
            | Source::Seeing
            | Source::Among(_) => inner(),
            Source::Unwritten => code,
            Source::Around(before, after) => {
                let (before, inner, after) = (
                    self.chores(before),
                    inner().statements(),
                    self.chores(after),
                );
                code.add(quote!(#before #inner #after), true);
                code
            }
            Source::Delimiter(delimiter, text) => {
                let (delimiter, inner) = (self.delimiter(delimiter, *text), inner());
                code.call(quote!(w.delimited(#delimiter, |w| #inner)))
            }
            Source::Room(size, filler) => {
                let (size, filler, inner) = (
                    self.sized(&mut code, "room", size),
                    number(*filler),
                    inner(),
                );
                code.call(quote!(w.padded(#size, #filler, |w| #inner)))
            }
            Source::Size(size) => {
                let inner = inner();
                let found = code.hoist(self.temp("size"), quote!(w.region(|w| #inner)?), true);
                code.then(self.observe(size, "size", Operand::int(found, Int::U64)))
            }
            Source::Pool {
                pool,
                offset,
                goal,
                entry,
                ..
            } => {
                let (pool, found, piece, inner) = (
                    self.var(*pool),
                    self.temp("offset"),
                    self.temp("entry"),
                    inner(),
                );
                let add = match goal {
                    None => quote!(w.pooled(#pool, |w| #inner)),
                    Some(Goal::Exact(goal)) => {
                        let goal = self.sized(&mut code, "goal", goal);
                        quote!(w.pooled_at(#pool, #goal, |w| #inner))
                    }
                    Some(Goal::Next(free, goal)) => {
                        let (free, goal) = (self.name(*free), self.size(goal));
                        quote!(w.pooled_from(#pool, |#free: u64| Ok(#goal), |w| #inner))
                    }
                };
                match entry.map(|member| self.name(Local::Entry(member))) {
                    Some(entry) => {
                        code.add(quote!(let (#found, #piece) = #add?; #entry = #piece;), true)
                    }
                    None => code.add(quote!(let (#found, _) = #add?;), true),
                }
                code.then(self.observe(offset, "offset", Operand::int(quote!(#found), Int::U64)))
            }
            Source::Follow {
                base,
                is_back,
                is_signed,
                ..
            } => {
                let (base, target) = (self.sized(&mut code, "base", base), value.copied());
                let ty = self.owned_type(op);
                let moved = code.hoist(
                    self.temp("offset"),
                    quote!(w.follow::<#ty>(#target, #base, #is_back, #is_signed)?),
                    true,
                );
                code.then(self.write(
                    op,
                    &Value {
                        tokens: moved,
                        is_reference: false,
                    },
                ))
            }
            Source::Via(coder) if coder.codec.is_extern_type() => {
                let value = value.borrowed();
                code.call(quote!(rt::custom::write(w, #value)))
            }
            Source::Via(coder) => {
                let (via, inner) = (self.coder(&mut code, coder), inner());
                code.call(quote!(w.via(#via, |w| #inner)))
            }
            Source::Whole => {
                let inner = inner();
                code.call(quote!(w.whole_bytes(|w| #inner)))
            }
            Source::Recursion(_) => {
                let inner = inner();
                code.call(quote!(w.recurse(|w| #inner)))
            }
            Source::Staged(member) => {
                let local = Local::Bytes(*member);
                let piece = Value {
                    tokens: self.local(local),
                    is_reference: self.present.contains(&local),
                }
                .borrowed();
                code.add(quote!(w.append(#piece);), false);
                code
            }
        }
    }

    fn write_branch(&self, branch: &Branch, value: &Value) -> Code {
        let (ty, data, value) = (self.field_item(""), self.temp("data"), value.borrowed());
        let write = |arm: &bytespec_front::program::Arm| match (variant_name(arm), &arm.op) {
            (variant, Some(op)) => (
                quote!(#ty::#variant(#data)),
                self.named(&arm.name.text, self.write(op, &Value::reference(&data))),
            ),
            (variant, None) => (quote!(#ty::#variant), Code::default()),
        };
        let mut arms: Vec<_> = branch.arms.iter().map(write).collect();
        // Some arm has to say what the error is, for a `?` after the `match`.
        if self.item.layout.looks_around
            && !arms
                .iter()
                .any(|(_, code)| matches!(code.outcome, Outcome::Call(_)))
            && let Some((_, code)) = arms
                .iter_mut()
                .find(|(_, code)| matches!(code.outcome, Outcome::Done))
        {
            code.outcome = Outcome::Call(quote!(rt::Result::<()>::Ok(())));
        }
        let arms = arms
            .iter()
            .map(|(pattern, code)| quote!(#pattern => #code,));
        Outcome::Block(quote!(match #value { #(#arms)* })).into()
    }

    fn write_struct(&self, call: &Call, args: &TokenStream, value: &Value) -> Code {
        let (ty, order, value) = (
            self.struct_type(call.id),
            self.order(call.order),
            value.borrowed(),
        );
        let lends = call.loans().next().is_some();
        if let Some(write) = self
            .write_bound(call.id, &value, &order, args)
            .filter(|_| !lends)
        {
            return Outcome::Call(write).into();
        }
        if self.cx.foreign(call.id).is_none() && self.cx.program.is_plain(call.id) {
            return Outcome::Call(quote!(<#ty as rt::Plain>::store(#value, w, #order, #args)))
                .into();
        }
        let found = self.temp("found");
        let mut before = Code::default();
        let encode = match self.loans(&mut before, call) {
            Some(loans) => quote!(<#ty>::__encode(#value, w, #order, #args #loans)),
            None => quote!(<#ty as rt::Encode>::encode_to(#value, w, #order, #args)),
        };
        let mut code = Code::default();
        for (argument, &param) in call.args.iter().zip(&self.cx.spec[call.id].params) {
            if let (Argument::Found(extent), Some(holder)) =
                (argument, self.cx.program.holder(call.id, param))
            {
                let name = self.cx.field_name(call.id, param);
                code = code.then(
                    self.observe(
                        extent,
                        "argument",
                        Operand::int(quote!(#found.#name), holder),
                    )
                    .settled(),
                );
            }
        }
        before.then(match (code.setup.is_empty(), call.args.is_empty()) {
            (true, true) => code.call(encode),
            (true, false) => code.call(quote!(#encode.map(|_| ()))),
            (false, _) => Code {
                setup: quote!(let #found = #encode?;),
                can_fail_early: true,
                outcome: Outcome::Done,
            }
            .then(code),
        })
    }

    fn write_loop(&self, array: &Loop, value: &Value) -> Code {
        let (elements, element) = (value.borrowed(), self.temp("element"));
        let (mut code, current) = (Code::default(), Value::reference(&element));
        let is_items = self.is_items(array);
        match &array.repeat {
            Repeat::Count(count) if array.inline.is_none() => {
                code = self.observe(count, "count", value.len(quote!())).settled()
            }
            Repeat::Until(it, test) => {
                let (pattern, test) = (self.element_pattern(*it), self.term(test).tokens);
                let (items, test) = (&value.tokens, quote!(|#pattern| Ok(#test)));
                let check = match is_items {
                    true => quote!(#items.ends_at_sentinel(#test)?;),
                    false => quote!(rt::ends_at_sentinel(#elements, #test)?;),
                };
                code.add(check, true);
            }
            Repeat::Count(_) | Repeat::ToEnd | Repeat::While(_) | Repeat::For(_) => {}
        }
        if let Some((test, expected)) = &array.when_empty {
            let (test, elements) = (self.term(test).tokens, &value.tokens);
            code.add(
                quote!(if #elements.is_empty() { rt::require(#test, #expected, "otherwise")?; }),
                true,
            );
        }
        if is_items || array.round.is_some() || matches!(array.repeat, Repeat::For(_)) {
            let write = match array.shared_call() {
                Some(call) => self.write_struct(call, &self.args(&mut code, call), &current),
                None => self.write(&array.element, &current),
            };
            let round = array.round.clone().unwrap_or_default();
            return code.then(self.write_round(array, &round, &value.tokens, &write));
        }
        if let Some((number, coding)) = packed_element(&array.element) {
            let bits = self.coding(&mut code, number, coding);
            return code.call(quote!(w.bit_slice(#elements, #bits)));
        }
        let call = match (&array.element, array.shared_call()) {
            (
                Op::Number(
                    number @ Number {
                        form: Form::Fixed(_),
                        is_checked: false,
                        ..
                    },
                ),
                _,
            ) if !self.is_storing => {
                let (encoding, order) = (self.cx.encoding(number), self.order(number.order));
                quote!(w.scalars::<#encoding, _>(#elements, #order))
            }
            (
                Op::Number(Number {
                    form: Form::Code(code),
                    value: Scalar::Int(_),
                    is_checked: false,
                    ..
                }),
                _,
            ) if !code.is_extern => {
                let code = self.cx.code_value(code);
                quote!(#code.write_all(w, #elements))
            }
            (_, Some(call)) => {
                let (ty, order, args) = (
                    self.struct_type(call.id),
                    self.order(call.order),
                    self.args(&mut code, call),
                );
                let finds = call
                    .args
                    .iter()
                    .any(|argument| matches!(argument, Argument::Found(_)));
                if self.is_storing || finds || self.cx.is_element(call.id) {
                    let write = self.write_struct(call, &args, &current);
                    quote!(w.each(#elements, |w, #element| #write))
                } else if self.cx.foreign(call.id).is_some() {
                    quote!(<#ty as rt::Encode>::encode_many(#elements, w, #order, #args))
                } else if self.cx.program.is_plain(call.id) {
                    quote!(w.records(#elements, #order, #args))
                } else {
                    quote!(w.structs(#elements, #order, #args))
                }
            }
            (other, None) => {
                let write = self.write(other, &current);
                quote!(w.each(#elements, |w, #element| #write))
            }
        };
        code.call(call)
    }

    /// The pattern that binds `it` to an element that a closure is lent.
    pub(super) fn element_pattern(&self, it: VarId) -> TokenStream {
        let (name, copy) = (
            self.var(it),
            self.item[it].ty.is_number().then(|| quote!(&)),
        );
        quote!(#copy #name)
    }
}
