//! Terms. Their bounds decide which operations can stay in 64 bits.

use bytespec_front::ir::{
    BinaryOp, Int, Interval, Scalar, StructId, ValueSet, ValueType, VarId, VarKind,
};
use bytespec_front::program::{Arm, Branch, Limit, Local, Place, Scan, Term, TermKind};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use crate::code::{Code, Outcome};
use crate::context::run_names;
use crate::operand::{Operand, Repr};
use crate::scope::{Mode, Scope};
use crate::tokens::{int_type, number, ranges};

impl Scope<'_> {
    pub(crate) fn term(&self, term: &Term) -> Operand {
        if let Some(captured) = self.captured_term(term) {
            return captured;
        }
        let other = |tokens| Operand::new(tokens, Repr::Other, term.bounds);
        let int = |tokens, int: Int| Operand::new(tokens, Repr::Int(int.holder()), term.bounds);
        let held = |tokens| {
            term.holder
                .map_or(other(TokenStream::clone(&tokens)), |holder| {
                    int(tokens, holder)
                })
        };
        match &term.kind {
            TermKind::Const(value) => self.constant(&term.ty, *value),
            TermKind::Bytes(bytes) => {
                other(super::ahead::string(bytes, term.ty == ValueType::Text))
            }
            // An element has the type of its array's, which is not known here.
            TermKind::Local(Local::Var(var))
                if term.ty == ValueType::Int
                    && matches!(self.item[*var].kind, VarKind::Element) =>
            {
                self.element(self.var(*var).into_token_stream(), term)
            }
            TermKind::Local(local) => held(self.local(*local)),
            TermKind::Required(var) => {
                let (value, name) = (self.borrowed_option(Local::Var(*var)), self.text(*var));
                held(quote!(rt::present(#value, #name)?))
            }
            TermKind::IsPresent(local) => {
                let local = self.local(*local);
                other(quote!(#local.is_some()))
            }
            TermKind::Field {
                of,
                id,
                var,
                is_checked,
            } => held(self.field_of(self.term(of).atom(), *id, *var, *is_checked)),
            TermKind::BitRun(bits, id, index) => {
                let (item, bits) = (&self.cx.spec[*id], self.term(bits).atom());
                let getter = &run_names(item).0[*index];
                let run = &item.runs[*index];
                run.holder()
                    .filter(|_| run.of_enum.is_none())
                    .map_or(other(quote!(#bits.#getter())), |holder| {
                        int(quote!(#bits.#getter()), holder)
                    })
            }
            TermKind::Index(array, index) => {
                let (elements, index, at) = (
                    self.term(array).atom(),
                    self.term(index).to(Int::I128).tokens,
                    self.temp("index"),
                );
                let copied = self.copied(array);
                let element = match array.can_fail.then(|| self.temp("array")) {
                    // The closure has no way to fail.
                    Some(array) => {
                        quote!((match &#elements { #array => rt::index(#index, |#at| #array.get(#at) #copied)? }))
                    }
                    None => quote!(rt::index(#index, |#at| #elements.get(#at) #copied)?),
                };
                self.element(element, term)
            }
            TermKind::Len(value) => {
                let atom = self.term(value).atom();
                let len = match (&value.ty, self.mode == Mode::View) {
                    (ValueType::Compressed, true) => {
                        return int(quote!(#atom.plain_size()?), Int::U64);
                    }
                    (ValueType::Compressed, false) => quote!(#atom.plain.len()),
                    (ValueType::Text, true) => quote!(#atom.as_bytes().len()),
                    _ => quote!(#atom.len()),
                };
                int(quote!(#len as u64), Int::U64).compound()
            }
            TermKind::Scan(scan, array) => match (scan, self.elements(array)) {
                (Scan::Sum, elements) => int(quote!(rt::sum(#elements)?), Int::I128),
                (Scan::Any, elements) => other(quote!(rt::any(#elements))),
                (Scan::Mask(set), elements) => {
                    let element = self.temp("element");
                    let test = match &array.ty {
                        ValueType::Array(ty) if **ty != ValueType::Int => {
                            self.number_of(other(quote!(#element)), ty)
                        }
                        _ => Operand::int(quote!(i128::from(#element)), Int::I128),
                    }
                    .is_in(set);
                    int(quote!(rt::mask(#elements, |#element| #test)?), Int::U64)
                }
            },
            TermKind::Over(fold, level, array, each) => match self.over(*fold, *level, array, each)
            {
                test if term.ty == ValueType::Bool => other(test),
                sum if *fold == bytespec_front::ir::Fold::Sum => int(sum, Int::I128),
                index => int(index, Int::U64),
            },
            TermKind::Item(level) => self.element(self.item_name(*level).into_token_stream(), term),
            TermKind::Equal(left, right) => other(self.equal(left, right)),
            TermKind::Lent(value, order) => other(self.lend(value, *order)),
            TermKind::Borrowed(loan, var) => other(self.borrowed(loan, *var)),
            TermKind::Range(start, end) => {
                let [start, end] = [start, end].map(|bound| self.term(bound).to(Int::I128).tokens);
                other(quote!(rt::Integers::new(#start, #end)))
            }
            TermKind::Cast(value) => match term.ty {
                ValueType::Enum(id) => other(
                    self.cx
                        .enum_of(id, &self.term(value).to(self.cx.spec[id].repr).tokens),
                ),
                _ => Operand {
                    bounds: term.bounds,
                    ..self.number(value)
                },
            },
            TermKind::Not(value) => {
                let value = self.term(value).atom();
                other(quote!(!#value)).compound()
            }
            TermKind::Binary {
                op, left, right, ..
            } if op.is_test() => other(self.compare(*op, left, right)).compound(),
            TermKind::Binary {
                op,
                left,
                right,
                is_checked,
            } => self.arithmetic(*op, left, right, term.bounds, *is_checked),
            TermKind::In(value, set) => {
                let (tag, patterns) = self.patterns(value, &[set]);
                other(
                    patterns[0]
                        .as_ref()
                        .map_or(quote!(false), |pattern| quote!(matches!(#tag, #pattern))),
                )
            }
            TermKind::If(test, then, otherwise) => {
                let (test, inner) = self.under(test);
                let (mut then, mut otherwise) = (inner.term(then), self.term(otherwise));
                if term.ty == ValueType::Int {
                    (then, otherwise) = then.unify(otherwise);
                }
                let repr = if then.repr == Repr::Literal {
                    otherwise.repr
                } else {
                    then.repr
                };
                let (then, otherwise) = (then.tokens, otherwise.tokens);
                Operand::new(
                    quote!(if #test { #then } else { #otherwise }),
                    repr,
                    term.bounds,
                )
                .compound()
            }
            TermKind::Distance(from, Place::Cursor)
                if self.mode == Mode::Write && !self.is_storing =>
            {
                let from = self.place(*from);
                int(quote!(w.offset_from(#from)), Int::U64)
            }
            TermKind::Distance(from, to) => {
                let (from, to) = (self.place(*from), self.place(*to));
                int(quote!(rt::distance(#from, #to)), Int::U64)
            }
            TermKind::Stride(id, args) => {
                let params = self.params(*id, args.iter().map(Some));
                match args.is_empty() {
                    true => {
                        let ty = self.struct_type(*id);
                        int(quote!(<#ty as rt::Strided>::stride(())?), Int::U64)
                    }
                    false => int(quote!(#params.stride()?), Int::U64),
                }
            }
            TermKind::Fit(value, limit) => {
                let (call, holder) = self.fit(value, limit);
                int(quote!(#call?), holder)
            }
            TermKind::Opaque(index, operands) => int(self.opaque(*index, operands), Int::I128),
            TermKind::IsValidating => other(quote!(r.is_validating())),
            TermKind::Guess => int(quote!(rng.length()), Int::U64),
            TermKind::Pick(constants) => self.pick(term, constants),
            TermKind::Which(value, strings) => int(self.which(value, strings), Int::U64),
            TermKind::ByArm(value, constants) => self.by_arm(term, value, constants),
            TermKind::Remaining(look) => match look.map(|look| self.local(look)) {
                Some(look) => int(quote!(w.left(#look)), Int::U64),
                None => int(quote!(r.left()), Int::U64),
            },
            TermKind::Peek { id, look, then, .. } => self.peek(*id, *look, then),
            TermKind::Decoded {
                coded, id, then, ..
            } => self.decoded(coded, *id, then),
            TermKind::Peeked => held(self.temp("peeked").into_token_stream()),
            TermKind::Sees(look) => {
                let look = self.local(*look);
                other(quote!(w.sees(#look)))
            }
            TermKind::Wanted(_, test) => self.term(test),
            TermKind::IsLast => other(self.temp("is_last").into_token_stream()),
            TermKind::Zeros(count, element) => {
                let (count, ty) = (self.size(count), int_type(*element));
                other(quote!(rt::zeros::<#ty>(#count)))
            }
        }
    }

    /// The call that holds a number to a limit, and the integer that it gives.
    fn fit(&self, value: &Term, limit: &Limit) -> (TokenStream, Int) {
        let value = self.number(value);
        match limit {
            Limit::Size => {
                let value = value.to(Int::I128).tokens;
                (quote!(rt::size(#value)), Int::U64)
            }
            Limit::Int(int) if *int == int.holder() => {
                let (ty, value) = (int_type(*int), value.widening());
                (quote!(rt::narrow::<#ty>(#value)), *int)
            }
            Limit::Int(int) => {
                let (ty, value, Interval { min, max }) =
                    (int_type(*int), value.to(Int::I128).tokens, int.bounds());
                let (min, max) = (number(min), number(max));
                (quote!(rt::fit::<#ty>(#value, #min, #max)), *int)
            }
            Limit::Parameter(name, int, values) => {
                let (ty, value, ranges) = (int_type(*int), value.widening(), ranges(values));
                (quote!(rt::among::<#ty>(#value, #ranges, #name)), *int)
            }
        }
    }

    /// A term as code, whose value is a `holder` if that is given.
    pub(crate) fn computed(&self, term: &Term, holder: Option<Int>) -> Code {
        if let TermKind::Fit(value, limit) = &term.kind
            && let (call, int) = self.fit(value, limit)
            && !value.can_fail
            && holder == Some(int.holder())
        {
            return Outcome::Call(call).into();
        }
        let value = match holder {
            Some(holder) => self.term(term).typed_as(holder),
            None => self.term(term),
        };
        Code {
            can_fail_early: term.can_fail,
            ..Outcome::Value(value.tokens).into()
        }
    }

    /// A count, a size or an offset.
    pub(crate) fn size(&self, term: &Term) -> TokenStream {
        self.term(term).to(Int::U64).tokens
    }

    /// [`size`](Self::size), through a variable of `code` if it can fail.
    pub(crate) fn sized(&self, code: &mut Code, name: &str, term: &Term) -> TokenStream {
        code.hoist(self.temp(name), self.size(term), term.can_fail)
    }

    /// What follows `if` for a test, and the scope of what is done if it holds.
    pub(crate) fn under(&self, test: &Term) -> (TokenStream, Self) {
        let mut inner = self.clone();
        let TermKind::IsPresent(local) = test.kind else {
            return (self.term(test).tokens, inner);
        };
        let (name, place) = (self.name(local), self.local(local));
        let borrow = (!self.is_copied(local)).then(|| quote!(&));
        inner.present.push(local);
        (quote!(let Some(#name) = #borrow #place), inner)
    }

    /// Whether the value of an optional local is taken out of it, as opposed to borrowed.
    pub(crate) fn is_copied(&self, local: Local) -> bool {
        match local {
            _ if self.mode == Mode::View => true,
            Local::Var(var) => self.item[var].ty.is_number() || self.wide_holder(var).is_some(),
            other => !matches!(other, Local::Bytes(_) | Local::Entry(_)),
        }
    }

    /// An optional local as an `Option` that can be used up.
    pub(crate) fn borrowed_option(&self, local: Local) -> TokenStream {
        let place = self.local(local);
        if self.is_copied(local) {
            place
        } else {
            quote!(#place.as_ref())
        }
    }

    fn constant(&self, ty: &ValueType, value: i128) -> Operand {
        let scalar = match *ty {
            ValueType::Bool => Scalar::Bool,
            ValueType::Enum(id) => Scalar::Enum(id),
            ValueType::Bits(id) => Scalar::Bits(id),
            _ => {
                return Operand {
                    is_atom: value >= 0,
                    ..Operand::new(number(value), Repr::Literal, Interval::point(value))
                };
            }
        };
        Operand::new(
            self.cx.literal(scalar, value),
            Repr::Other,
            Interval::point(value),
        )
    }

    fn field_of(
        &self,
        value: TokenStream,
        id: StructId,
        var: VarId,
        is_checked: bool,
    ) -> TokenStream {
        let (field, accessor, check) = (
            self.cx.field_name(id, var),
            self.cx.accessor_name(id, var),
            is_checked.then(|| quote!(?)),
        );
        match self.mode {
            // Every type has methods of these names that take it by value, and they would come first.
            Mode::View if accessor == "into" || accessor == "try_into" => {
                quote!((&#value).#accessor() #check)
            }
            Mode::View => quote!(#value.#accessor() #check),
            Mode::Owned | Mode::Write | Mode::Draw => {
                let user = format!("an expression in `{}`", self.item.name.text);
                self.cx.needs_stored(id, var, &user);
                quote!(#value.#field)
            }
        }
    }

    fn element(&self, tokens: TokenStream, term: &Term) -> Operand {
        if term.ty != ValueType::Int {
            return Operand::new(tokens, Repr::Other, term.bounds);
        }
        let int = if matches!(term.kind, TermKind::Index(..)) {
            Int::working(term.bounds)
        } else {
            Int::I128
        };
        let ty = int_type(int);
        Operand::new(quote!(#ty::from(#tokens)), Repr::Int(int), term.bounds)
    }

    /// What follows an array's iterator, if that gives references to values that are better copied.
    pub(super) fn copied(&self, array: &Term) -> Option<TokenStream> {
        let yields_references = match &array.ty {
            _ if matches!(array.kind, TermKind::Range(..)) => false,
            ValueType::Array(element) => self.mode != Mode::View && element.is_number(),
            _ => true,
        };
        yields_references.then(|| match self.cx.config.borrowed {
            // An `rt::Items` gives values, and an inline array references.
            true => quote!(.map(|element| element.clone())),
            false => quote!(.copied()),
        })
    }

    /// An iterator over an array. A reader pays for it first.
    pub(crate) fn elements(&self, array: &Term) -> TokenStream {
        let (atom, copied) = (self.term(array).atom(), self.copied(array));
        match self.mode {
            Mode::Write | Mode::Draw => quote!(#atom.iter() #copied),
            // Finding the array may take the reader too.
            Mode::Owned | Mode::View
                if array.can_fail
                    && (array.scans() || matches!(array.kind, TermKind::Range(..))) =>
            {
                let local = self.temp("array");
                quote!({ let #local = &#atom; r.scanning(#local.len(), #local.iter() #copied)? })
            }
            Mode::Owned | Mode::View => quote!(r.scanning(#atom.len(), #atom.iter() #copied)?),
        }
    }

    /// The number of an integer, a `bool`, an enum, a `bits` or a few bytes.
    pub(crate) fn number(&self, term: &Term) -> Operand {
        match term.as_const() {
            Some(value) => self.constant(&ValueType::Int, value),
            None => self.number_of(self.term(term), &term.ty),
        }
    }

    fn number_of(&self, value: Operand, ty: &ValueType) -> Operand {
        let (tokens, atom) = (&value.tokens, value.atom());
        let converted = |scalar| {
            let repr = self.cx.spec.scalar_repr(scalar);
            let ty = int_type(repr);
            Operand::int(quote!(#ty::from(#tokens)), repr)
        };
        match *ty {
            ValueType::Bool => converted(Scalar::Bool),
            ValueType::Enum(id) => converted(Scalar::Enum(id)),
            ValueType::Bits(id) => Operand::int(quote!(#atom.0), self.cx.spec[id].repr),
            ValueType::Bytes => Operand::int(quote!(rt::big_endian(&#atom[..])), Int::U64),
            _ => value,
        }
    }

    fn compare(&self, op: BinaryOp, left: &Term, right: &Term) -> TokenStream {
        let is_plain = matches!(
            op,
            BinaryOp::Eq | BinaryOp::Ne | BinaryOp::And | BinaryOp::Or
        ) && matches!(
            left.ty,
            ValueType::Bool | ValueType::Enum(_) | ValueType::Bits(_)
        ) && left.ty == right.ty;
        let (a, b) = if is_plain {
            (self.term(left), self.term(right))
        } else {
            self.number(left).unify(self.number(right))
        };
        let (a, b, op) = (a.atom(), b.atom(), symbol(op));
        quote!(#a #op #b)
    }

    fn arithmetic(
        &self,
        op: BinaryOp,
        left: &Term,
        right: &Term,
        bounds: Interval,
        is_checked: bool,
    ) -> Operand {
        let (a, b) = (self.number(left), self.number(right));
        let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::Shr);
        let int = if is_shift && right.bounds.max >= 64 {
            Int::I128
        } else {
            Int::working(bounds.hull(left.bounds).hull(right.bounds))
        };
        let a = if b.repr == Repr::Literal || is_shift {
            a.typed()
        } else {
            a
        };
        let (a, b, ty) = (a.to(int), b.to(int), int_type(int));
        let result = |tokens| Operand::new(tokens, Repr::Int(int), bounds);
        let (x, y) = (&a.tokens, &b.tokens);
        match op {
            _ if is_checked => {
                let checked = format_ident!("{}", crate::names::snake(&format!("{op:?}")));
                result(quote!(rt::#checked(#x, #y)?))
            }
            BinaryOp::Min => result(quote!(#ty::min(#x, #y))),
            BinaryOp::Max => result(quote!(#ty::max(#x, #y))),
            BinaryOp::RoundUp if int == Int::U64 => result(quote!(u64::next_multiple_of(#x, #y))),
            BinaryOp::RoundUp => result(
                quote!(u128::next_multiple_of(i128::cast_unsigned(#x), i128::cast_unsigned(#y)).cast_signed()),
            ),
            _ => {
                // `a + b + c` reads better than `(a + b) + c`.
                let chains = op == BinaryOp::Add
                    && matches!(
                        left.kind,
                        TermKind::Binary {
                            op: BinaryOp::Add,
                            ..
                        }
                    );
                let (x, y, op) = (
                    if chains { x.clone() } else { a.atom() },
                    b.atom(),
                    symbol(op),
                );
                result(quote!(#x #op #y)).compound()
            }
        }
    }

    /// What to match on, and the pattern for each set unless it is empty. They name variants where they can.
    fn patterns(&self, tag: &Term, sets: &[&ValueSet]) -> (TokenStream, Vec<Option<TokenStream>>) {
        let name = |value| match tag.ty {
            ValueType::Enum(id) => self.cx.variant(id, value),
            ValueType::Bool if Interval::BOOL.contains(value) => {
                Some((value == 1).into_token_stream())
            }
            _ => None,
        };
        let named = sets.iter().map(|set| {
            let names: Vec<TokenStream> =
                set.list(32)?.into_iter().map(name).collect::<Option<_>>()?;
            Some((!names.is_empty()).then(|| quote!(#(#names)|*)))
        });
        if let Some(patterns) = named
            .collect::<Option<Vec<_>>>()
            .filter(|_| tag.ty != ValueType::Int)
        {
            return (self.term(tag).tokens, patterns);
        }
        let tag = self.number(tag).typed();
        (
            tag.tokens.clone(),
            sets.iter().map(|set| tag.pattern(set)).collect(),
        )
    }

    /// A `match` on a tag, whose value is the `Result` that `body` gives for the selected arm.
    pub(crate) fn select(&self, tag: &Term, branch: &Branch, body: impl Fn(&Arm) -> Code) -> Code {
        let arms = branch.selectable();
        if let ([only], Some(_)) = (arms, tag.as_const())
            && only.pattern.is_none()
        {
            return body(only);
        }
        let sets: Vec<&ValueSet> = arms.iter().filter_map(|arm| arm.pattern.as_ref()).collect();
        let (subject, patterns) = self.patterns(tag, &sets);
        let mut patterns = patterns.into_iter();
        let cases = arms.iter().filter_map(|arm| {
            let pattern = if arm.pattern.is_some() {
                patterns.next().flatten()?
            } else {
                quote!(_)
            };
            let body = body(arm);
            Some(quote!(#pattern => #body,))
        });
        let (cases, number): (TokenStream, _) = (cases.collect(), self.number(tag).typed().tokens);
        let has = |value| sets.iter().any(|set| set.contains(value));
        let is_exhaustive =
            sets.len() < arms.len() || tag.ty == ValueType::Bool && has(0) && has(1);
        let rest = (!is_exhaustive).then(|| quote!(_ => Err(rt::no_arm(#number)),));
        Outcome::Block(quote!(match #subject { #cases #rest })).into()
    }

    /// The parameters for a struct. A missing argument is one that the struct's writer finds itself.
    pub(crate) fn params<'t>(
        &self,
        id: StructId,
        args: impl Iterator<Item = Option<&'t Term>>,
    ) -> TokenStream {
        if let Some(foreign) = self.cx.foreign(id) {
            return foreign.params(
                &args
                    .flatten()
                    .map(|arg| match arg.ty.is_sequence() {
                        true => quote!(0),
                        false => self.term(arg).to(Int::I128).tokens,
                    })
                    .collect::<Vec<_>>(),
            );
        }
        let (ty, params) = (self.cx.params_type(id), &self.cx.spec[id].params);
        let args =
            args.zip(params).map(
                |(arg, &param)| match (arg, self.cx.program.holder(id, param)) {
                    (Some(arg), _) if arg.ty.is_sequence() && self.mode != Mode::View => {
                        quote!(rt::Default::default())
                    }
                    (Some(arg), Some(holder)) => self.term(arg).to(holder).tokens,
                    (Some(arg), None) => self.term(arg).tokens,
                    (None, _) => quote!(0),
                },
            );
        if params.is_empty() {
            ty
        } else {
            quote!(#ty::new(#(#args),*))
        }
    }
}

fn symbol(op: BinaryOp) -> TokenStream {
    match op {
        BinaryOp::Add => quote!(+),
        BinaryOp::Sub => quote!(-),
        BinaryOp::Mul => quote!(*),
        BinaryOp::Div => quote!(/),
        BinaryOp::Rem => quote!(%),
        BinaryOp::Shl => quote!(<<),
        BinaryOp::Shr => quote!(>>),
        BinaryOp::BitAnd => quote!(&),
        BinaryOp::BitOr => quote!(|),
        BinaryOp::BitXor => quote!(^),
        BinaryOp::Eq => quote!(==),
        BinaryOp::Ne => quote!(!=),
        BinaryOp::Lt => quote!(<),
        BinaryOp::Le => quote!(<=),
        BinaryOp::Gt => quote!(>),
        BinaryOp::Ge => quote!(>=),
        BinaryOp::And => quote!(&&),
        BinaryOp::Or => quote!(||),
        // These are written as calls.
        BinaryOp::RoundUp | BinaryOp::Min | BinaryOp::Max => quote!(),
    }
}
