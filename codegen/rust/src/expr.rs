//! Expressions. Their bounds decide which operations can stay in 64 bits and need no check.

use bytespec_front::ir::{
    BinaryOp, Check, Expr, ExprKind, Int, Interval, Mark, Role, Scalar, ValueSet, ValueType, VarId,
    VarKind,
};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::operand::{I128, Operand, Repr, working_type};
use crate::scope::{Mode, Scope, is_stored, value_scalar};
use crate::tokens::{can_fail, holder, int_type, number};
use crate::{bits, view};

/// A value to match on, with the pattern for each set that it can be in.
pub(crate) struct Patterns {
    pub(crate) tag: TokenStream,
    pub(crate) patterns: Vec<Option<TokenStream>>,
}

impl Scope<'_> {
    pub(crate) fn size(&self, expr: &Expr) -> TokenStream {
        self.expr(expr).size()
    }

    pub(crate) fn expr(&self, expr: &Expr) -> Operand {
        let other = |tokens| Operand::new(tokens, Repr::Other, expr.bounds);
        let int = |tokens, int| Operand::new(tokens, Repr::Int(holder(int)), expr.bounds);
        match &expr.kind {
            ExprKind::Const(value) => self.constant(&expr.ty, *value),
            ExprKind::Var(var) => Operand {
                bounds: expr.bounds,
                ..self.var(*var)
            },
            ExprKind::Field(base, var) => self.nested_field(expr, base, *var),
            ExprKind::BitRun(base, index) => {
                let ValueType::Bits(id) = base.ty else {
                    return self.expr(base);
                };
                let (item, base) = (&self.cx.spec[id], self.expr(base).atom());
                let getter = &bits::getters(item)[*index];
                let tokens = quote!(#base.#getter());
                bits::run_repr(&item.runs[*index])
                    .map_or(other(tokens.clone()), |repr| int(tokens, repr))
            }
            ExprKind::Index(array, index) => {
                let (elements, index) = (self.expr(array).atom(), self.expr(index).to(I128).tokens);
                let copied = self.yields_references(array).then(|| quote!(.copied()));
                let at = self.temp("index");
                self.element(
                    quote!(rt::index(#index, |#at| #elements.get(#at) #copied)?),
                    expr,
                )
            }
            ExprKind::Len(value) => {
                let atom = self.expr(value).atom();
                let len = match (&value.ty, self.mode.is_view()) {
                    (ValueType::Compressed, true) => {
                        return int(quote!(#atom.plain_size()?), Int::U64);
                    }
                    (ValueType::Compressed, false) => quote!(#atom.plain.len()),
                    (ValueType::Text, true) => quote!(#atom.as_bytes().len()),
                    _ => quote!(#atom.len()),
                };
                int(quote!(#len as u64), Int::U64).compound()
            }
            ExprKind::Sum(array) => {
                let elements = self.elements(array);
                int(quote!(rt::sum(#elements)?), I128)
            }
            ExprKind::Any(array) => {
                let elements = self.elements(array);
                other(quote!(rt::any(#elements)))
            }
            ExprKind::Mask(array, set) => {
                let (elements, element) = (self.elements(array), self.temp("element"));
                let number = match &array.ty {
                    ValueType::Array(ty) if **ty != ValueType::Int => {
                        self.number_of(other(quote!(#element)), ty)
                    }
                    _ => Operand::int(quote!(i128::from(#element)), I128),
                };
                let test = number.is_in(set);
                int(quote!(rt::mask(#elements, |#element| #test)?), Int::U64)
            }
            ExprKind::Range(start, end) => {
                let [start, end] = [start, end].map(|bound| self.expr(bound).to(I128).tokens);
                other(quote!(rt::Integers::new(#start, #end)))
            }
            ExprKind::Cast(value) => Operand {
                bounds: expr.bounds,
                ..self.number(value)
            },
            ExprKind::Position(Mark::Start) => self.constant(&ValueType::Int, 0),
            // A made-up value has no positions yet. The writer turns down a wrong guess.
            ExprKind::Position(_) if self.mode == Mode::Random => {
                int(quote!(rng.length()), Int::U64)
            }
            ExprKind::Position(mark) => {
                let (start, mark) = (self.mark(Mark::Start), self.mark(*mark));
                int(quote!(rt::distance(#start, #mark)), Int::U64)
            }
            ExprKind::Not(value) => {
                let value = self.expr(value).atom();
                other(quote!(!#value)).compound()
            }
            ExprKind::Binary(op, left, right) if op.is_test() => {
                other(self.test(*op, left, right)).compound()
            }
            ExprKind::Binary(op, left, right) => self.arithmetic(*op, left, right),
            ExprKind::In(value, set) => {
                let Patterns { tag, patterns } = self.patterns(value, &[set]);
                other(
                    patterns[0]
                        .as_ref()
                        .map_or(quote!(false), |pattern| quote!(matches!(#tag, #pattern))),
                )
            }
            ExprKind::If(test, then, otherwise) => {
                let (test, mut then, mut otherwise) = (
                    self.expr(test).tokens,
                    self.expr(then),
                    self.expr(otherwise),
                );
                if expr.ty == ValueType::Int {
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
                    expr.bounds,
                )
                .compound()
            }
            ExprKind::Observed(extent) => self.observed(*extent),
            ExprKind::StrideOf(id, args) => {
                let (args, view) = (
                    self.arguments(*id, args.iter().map(Some)),
                    self.cx.params_type(*id),
                );
                match self.cx.spec[*id].layout.fixed {
                    Some(fixed) => self.constant(&ValueType::Int, fixed.allocated.into()),
                    None => int(quote!(#view::stride(#args)?), Int::U64),
                }
            }
            ExprKind::UsedSize | ExprKind::AllocatedSize => self.constant(&ValueType::Int, 0),
        }
    }

    fn constant(&self, ty: &ValueType, value: i128) -> Operand {
        let scalar = match *ty {
            ValueType::Bool => Scalar::Bool,
            ValueType::Enum(id) => Scalar::Enum(id),
            ValueType::Bits(id) => Scalar::Bits(id),
            _ => {
                let literal = Operand::new(number(value), Repr::Literal, Interval::point(value));
                return Operand {
                    is_atom: value >= 0,
                    ..literal
                };
            }
        };
        Operand::new(
            self.cx.literal(scalar, value),
            Repr::Other,
            Interval::point(value),
        )
    }

    /// The Rust integer that holds a variable, if it is a number.
    pub(crate) fn var_repr(&self, var: VarId) -> Option<Int> {
        let repr = match &self.item[var].kind {
            VarKind::Param { repr, .. } => *repr,
            VarKind::Field(member) => self
                .cx
                .scalar_repr(value_scalar(&self.item[*member].as_field()?.ty)?)?,
            VarKind::Let(_) => working_type(self.let_value(var)?.bounds),
            VarKind::Element => I128,
            VarKind::Pool(_) => return None,
        };
        (self.item[var].ty == ValueType::Int).then_some(holder(repr))
    }

    pub(crate) fn let_value(&self, var: VarId) -> Option<&Expr> {
        let VarKind::Let(member) = self.item[var].kind else {
            return None;
        };
        self.item.member_exprs(member).pop()
    }

    /// The value that a `let` binds.
    pub(crate) fn let_tokens(&self, var: VarId, value: &Expr) -> TokenStream {
        let value = self.expr(value).typed();
        self.var_repr(var)
            .map_or(value.clone(), |int| value.to(int))
            .tokens
    }

    pub(crate) fn var(&self, var: VarId) -> Operand {
        let (local, declared) = (self.local(var), &self.item[var]);
        let repr = self.var_repr(var);
        let mut tokens = local.to_token_stream();
        if let (VarKind::Field(member), Some(field)) = (&declared.kind, self.item.field_of(var)) {
            let is_made = matches!(self.mode, Mode::Write | Mode::Random);
            match &field.role {
                Role::Constant(value) if is_made && field.default.is_none() => {
                    return self.constant(&declared.ty, *value);
                }
                Role::Magic(bytes) if is_made => {
                    return Operand::new(
                        Literal::byte_string(bytes).into_token_stream(),
                        Repr::Other,
                        Interval::ALL,
                    );
                }
                Role::Constant(value) if is_made => {
                    let value = self.constant(&declared.ty, *value);
                    let value = repr
                        .map_or(value.clone(), |int| value.typed().to(int))
                        .tokens;
                    tokens = self.or_absent(self.condition(*member), field, value);
                    tokens = quote!((#tokens));
                }
                _ if self.mode == Mode::Write && is_stored(field) => tokens = self.stored(var),
                _ => {}
            }
            if self.is_optional(*member, field) || (self.is_gated(field) && field.default.is_none())
            {
                let is_copied = self.mode.is_view() || value_scalar(&field.ty).is_some();
                let (borrow, name) = ((!is_copied).then(|| quote!(.as_ref())), &declared.name.text);
                tokens = quote!(rt::present(#tokens #borrow, #name)?);
            }
        }
        match repr {
            // An element has the type of its array's, which is not known here.
            Some(_) if matches!(declared.kind, VarKind::Element) => {
                Operand::int(quote!(i128::from(#tokens)), I128)
            }
            Some(int) => Operand::int(tokens, int),
            None => Operand::new(tokens, Repr::Other, Interval::ALL),
        }
    }

    fn nested_field(&self, expr: &Expr, base: &Expr, var: VarId) -> Operand {
        let ValueType::Struct(id) = base.ty else {
            return self.expr(base);
        };
        let (owner, base) = (Scope::new(self.cx, id, Mode::View), self.expr(base).atom());
        if let Some(value) = self.foreign_value(id, var, &base) {
            return Operand::int(value, I128);
        }
        let tokens = if self.mode.is_view() {
            let accessor = self.cx.accessor_name(id, var);
            let check = view::accessor_can_fail(&owner, var).then(|| quote!(?));
            quote!(#base.#accessor() #check)
        } else {
            let name = self.cx.field_name(id, var);
            quote!(#base.#name)
        };
        Operand::new(
            tokens,
            owner.var_repr(var).map_or(Repr::Other, Repr::Int),
            expr.bounds,
        )
    }

    fn element(&self, tokens: TokenStream, expr: &Expr) -> Operand {
        match expr.ty {
            ValueType::Int => {
                let int = working_type(expr.bounds);
                let ty = int_type(int);
                Operand::new(quote!(#ty::from(#tokens)), Repr::Int(int), expr.bounds)
            }
            _ => Operand::new(tokens, Repr::Other, expr.bounds),
        }
    }

    /// Whether an array's iterator gives references to values that are better copied.
    fn yields_references(&self, array: &Expr) -> bool {
        match &array.ty {
            _ if matches!(array.kind, ExprKind::Range(..)) => false,
            ValueType::Array(element) => !self.mode.is_view() && is_scalar(element),
            _ => true,
        }
    }

    /// An iterator over an array. A reader pays for it first.
    pub(crate) fn elements(&self, array: &Expr) -> TokenStream {
        let (atom, copied) = (
            self.expr(array).atom(),
            self.yields_references(array).then(|| quote!(.copied())),
        );
        match self.mode {
            Mode::Write | Mode::Random => quote!(#atom.iter() #copied),
            _ => quote!(r.scanning(#atom.len(), #atom.iter() #copied)?),
        }
    }

    /// The number of an integer, a `bool`, an enum, a `bits` or a few bytes.
    pub(crate) fn number(&self, expr: &Expr) -> Operand {
        match expr.as_const() {
            Some(value) => self.constant(&ValueType::Int, value),
            None => self.number_of(self.expr(expr), &expr.ty),
        }
    }

    pub(crate) fn number_of(&self, value: Operand, ty: &ValueType) -> Operand {
        let (tokens, atom) = (&value.tokens, value.atom());
        match *ty {
            ValueType::Bool => Operand::int(
                quote!(u8::from(#tokens)),
                Int {
                    bytes: 1,
                    is_signed: false,
                },
            ),
            ValueType::Enum(id) => {
                let (repr, ty) = (self.cx.spec[id].repr, int_type(self.cx.spec[id].repr));
                Operand::int(quote!(#ty::from(#tokens)), repr)
            }
            ValueType::Bits(id) => Operand::int(quote!(#atom.0), self.cx.spec[id].repr),
            ValueType::Bytes => Operand::int(quote!(rt::big_endian(&#atom[..])), Int::U64),
            _ => value,
        }
    }

    fn test(&self, op: BinaryOp, left: &Expr, right: &Expr) -> TokenStream {
        let (a, b) = match (&left.ty, op) {
            (
                ValueType::Bool | ValueType::Enum(_),
                BinaryOp::Eq | BinaryOp::Ne | BinaryOp::And | BinaryOp::Or,
            ) if left.ty == right.ty => (self.expr(left), self.expr(right)),
            _ => self.number(left).unify(self.number(right)),
        };
        let (a, b, op) = (a.atom(), b.atom(), symbol(op));
        quote!(#a #op #b)
    }

    fn arithmetic(&self, op: BinaryOp, left: &Expr, right: &Expr) -> Operand {
        let (a, b) = (self.number(left), self.number(right));
        let proven = op.bounds(a.bounds, b.bounds);
        let bounds = proven.unwrap_or(Interval::ALL);
        let shifts_far = matches!(op, BinaryOp::Shl | BinaryOp::Shr) && b.bounds.max >= 64;
        let int = if shifts_far {
            I128
        } else {
            working_type(bounds.hull(a.bounds).hull(b.bounds))
        };
        let a = if b.repr == Repr::Literal || matches!(op, BinaryOp::Shl | BinaryOp::Shr) {
            a.typed()
        } else {
            a
        };
        let (a, b, ty) = (a.to(int), b.to(int), int_type(int));
        let result = |tokens| Operand::new(tokens, Repr::Int(int), bounds);
        let (x, y) = (&a.tokens, &b.tokens);
        match op {
            BinaryOp::Min => result(quote!(#ty::min(#x, #y))),
            BinaryOp::Max => result(quote!(#ty::max(#x, #y))),
            BinaryOp::RoundUp if int == Int::U64 => result(quote!(u64::next_multiple_of(#x, #y))),
            BinaryOp::RoundUp => result(quote!(rt::round_up(#x, #y)?)),
            _ if proven.is_none() => {
                let checked = format_ident!("{}", format!("{op:?}").to_lowercase());
                result(quote!(rt::#checked(#x, #y)?))
            }
            _ => {
                // `a + b + c` reads better than `(a + b) + c`.
                let chains =
                    op == BinaryOp::Add && matches!(left.kind, ExprKind::Binary(BinaryOp::Add, ..));
                let (x, y, op) = (
                    if chains { x.clone() } else { a.atom() },
                    b.atom(),
                    symbol(op),
                );
                result(quote!(#x #op #y)).compound()
            }
        }
    }

    /// Patterns that name an enum's variants or `true` and `false` where they can.
    pub(crate) fn patterns(&self, tag: &Expr, sets: &[&ValueSet]) -> Patterns {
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
            return Patterns {
                tag: self.expr(tag).tokens,
                patterns,
            };
        }
        let tag = self.number(tag).typed();
        Patterns {
            patterns: sets.iter().map(|set| tag.pattern(set)).collect(),
            tag: tag.tokens,
        }
    }

    /// A `where` or an `assert`, as a `Result`.
    pub(crate) fn check(&self, check: &Check) -> TokenStream {
        let (test, text) = (self.expr(&check.test).tokens, &check.text);
        let subject = match &check.test.kind {
            ExprKind::In(subject, _) | ExprKind::Binary(_, subject, _) => Some(subject),
            _ => None,
        };
        let subject =
            subject.filter(|subject| matches!(subject.ty, ValueType::Int | ValueType::Enum(_)));
        let found = subject
            .map(|subject| self.number(subject).typed().tokens)
            .filter(|found| !can_fail(found));
        let found = found.unwrap_or(quote!("otherwise"));
        let function = if check.is_unsupported {
            quote!(support)
        } else {
            quote!(require)
        };
        quote!(rt::#function(#test, #text, #found))
    }
}

/// Whether the value is a number, a `bool`, an enum or a `bits`.
pub(crate) fn is_scalar(ty: &ValueType) -> bool {
    matches!(
        ty,
        ValueType::Int | ValueType::Bool | ValueType::Enum(_) | ValueType::Bits(_)
    )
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
