//! The arrays of values that borrow.
//!
//! A reader checks each element and keeps only the bytes. Beside them it keeps a function that reads an element again,
//! and a context with the numbers that the function cannot take from the struct's locals.

use std::cell::RefCell;
use std::rc::Rc;

use bytespec_front::ir::{Int, Interval, Scalar, ValueType};
use bytespec_front::program::{Local, Loop, Op, Place, Repeat, Term, TermKind};
use proc_macro2::TokenStream;
use quote::quote;

use crate::code::{Code, Outcome};
use crate::operand::{Operand, Repr};
use crate::scope::{Captures, Scope};
use crate::tokens::{int_type, number, with_lifetime};
use crate::types::{BYTE, is_byte_array};

/// The size of `rt::Context`.
const CONTEXT_SIZE: usize = 32;

impl Scope<'_> {
    /// Reads an array that is not inline.
    pub(super) fn read_items(&self, array: &Loop) -> Code {
        let (mut code, elements) = (Code::default(), self.temp("elements"));
        let count = self.count(&mut code, array);
        let read = match array.shared_call() {
            Some(call) => Outcome::Call(self.read_struct(call, &self.args(&mut code, call))).into(),
            None => self.read(&array.element),
        };
        self.start_carrying(&mut code, array);
        let stride = (array.stride.as_ref().filter(|_| !array.is_walked()))
            .map(|stride| self.sized(&mut code, "stride", stride));
        let keep = (!is_byte_array(array)).then(|| quote!(#elements.count_one();));
        let (min_size, weight) = (number(array.min_size), number(array.weight));
        let walk = match (&array.repeat, &stride) {
            (Repeat::Count(_) | Repeat::ToEnd, _) => {
                let names = self.carried(array);
                let read = self.carrying(array, read, &quote!((#(#names,)*)));
                let each = read.statements();
                let each = quote!(|r| { { #each } #keep Ok(()) });
                match &stride {
                    Some(stride) => quote!(r.each_strided(#count, #stride, #weight, #each)?;),
                    None => quote!(r.each(#count, #min_size, #weight, #each)?;),
                }
            }
            _ => self.walk(array, read, Some(keep.clone().unwrap_or_default())),
        };
        let statements = match keep {
            None => quote!(let #elements = r.capture(|r| { #walk Ok(()) })?;),
            Some(_) => {
                let items = self.empty_items(array, &stride.unwrap_or(quote!(0)));
                quote!(let mut #elements = #items; #walk)
            }
        };
        code.add(statements, true);
        self.end_carrying(array, code.ending(Outcome::Value(quote!(#elements))))
    }

    /// The `rt::Items` for an array at the cursor, before its elements are counted.
    fn empty_items(&self, array: &Loop, stride: &TokenStream) -> TokenStream {
        let nested = array.element.all().into_iter().filter_map(|op| match op {
            Op::Loop(nested) => Some(&**nested),
            _ => None,
        });
        let own = nested.chain([array]).flat_map(|array| {
            let it = match array.repeat {
                Repeat::Until(it, _) => Some(it),
                _ => None,
            };
            let carried = array.carries.iter().map(|carry| carry.var);
            carried.chain(it).chain(array.latest).map(Local::Var)
        });
        let captures = Rc::new(Captures {
            outer: self.clone(),
            own: own.collect(),
            numbers: RefCell::default(),
        });
        let mut inner = self.clone();
        inner.captures = Some(captures.clone());

        let (context, element, names) = (
            self.temp("context"),
            self.temp("element"),
            self.carried(array),
        );
        let (mut loads, mut stores) = (Vec::new(), Vec::new());
        for carry in &array.carries {
            let ty = self.item[carry.var].ty.clone();
            let term = Term {
                holder: (ty == ValueType::Int).then(|| {
                    self.cx
                        .program
                        .holder(self.id, carry.var)
                        .unwrap_or(Int::I128)
                }),
                ..Term::new(TermKind::Local(Local::Var(carry.var)), ty, Interval::ALL)
            };
            let (load, store) = inner.keep_term(&captures, &term);
            loads.push(load.tokens);
            stores.push(store);
        }
        let read = inner.read(&array.element);
        let read = match names.is_empty() {
            true => quote!(#read),
            false => {
                let value = inner.carrying(array, read, &quote!((#(#names,)*))).value();
                quote!({ #(let mut #names = #loads;)* let #element = #value; #(#stores)* Ok(#element) })
            }
        };

        let (numbers, filled) = (captures.numbers.borrow(), self.temp("numbers"));
        let fills = numbers.iter().map(|(int, at, value)| {
            let (ty, at) = (int_type(*int), number(*at));
            quote!(rt::Le.put::<#ty>(&mut #filled, #at, #value);)
        });
        let kind = with_lifetime(self.owned_type(&array.element), "static");
        quote!({
            let mut #filled = rt::Context::default();
            #(#fills)*
            r.items(#stride, #filled, const { &rt::Reread::<#kind>(|r, #context| #read) })
        })
    }

    /// Puts a number in the context. It gives what loads that, and the statement that stores it again.
    fn keep(&self, captures: &Captures<'_>, int: Int, value: TokenStream) -> [TokenStream; 2] {
        let mut numbers = captures.numbers.borrow_mut();
        let end = (numbers.last()).map_or(0, |(int, at, _)| at + usize::from(int.bytes));
        let known = numbers
            .iter()
            .find(|known| known.2.to_string() == value.to_string());
        let at = known.map(|known| known.1).unwrap_or_else(|| {
            numbers.push((int, end, value.clone()));
            end
        });
        if at + usize::from(int.bytes) > CONTEXT_SIZE {
            self.cannot_borrow("its elements depend on more than 32 bytes of numbers");
        }
        let (context, ty, at) = (self.temp("context"), int_type(int), number(at));
        [
            quote!(rt::Le.get::<#ty>(#context, #at)),
            quote!(rt::Le.put::<#ty>(#context, #at, #value);),
        ]
    }

    /// [`keep`](Self::keep) for the value that a term has before the array.
    fn keep_term(&self, captures: &Captures<'_>, term: &Term) -> (Operand, TokenStream) {
        let value = captures.outer.number(term).typed();
        let (Repr::Int(int), true) = (value.repr, term.ty.is_number()) else {
            self.depends_on_others();
            return (value, TokenStream::new());
        };
        let tokens = &value.tokens;
        // If it fails, no element that passed its checks has used it.
        let [raw, store] = match term.can_fail {
            true => self.keep(
                captures,
                int,
                quote!(rt::attempt(|| Ok(#tokens)).unwrap_or(0)),
            ),
            false => self.keep(captures, int, tokens.clone()),
        };
        let (tokens, repr) = match term.ty {
            ValueType::Bool => (quote!((#raw != 0)), Repr::Other),
            ValueType::Enum(id) => (self.cx.enum_of(id, &raw), Repr::Other),
            ValueType::Bits(id) => {
                let ty = self.cx.scalar_type(Scalar::Bits(id));
                (quote!(#ty(#raw)), Repr::Other)
            }
            _ => (raw, value.repr),
        };
        (Operand::new(tokens, repr, term.bounds), store)
    }

    /// In a function that reads an element again, a number that is the same for each.
    pub(super) fn captured_term(&self, term: &Term) -> Option<Operand> {
        let (captures, locals) = (self.captures.as_ref()?, term.locals());
        let varies = locals.iter().any(|local| captures.own.contains(local))
            || term.has(&|kind| matches!(kind, TermKind::Distance(_, Place::Cursor)));
        if varies && matches!(term.kind, TermKind::Over(..)) && !locals.is_empty() {
            // Its parts name an item that only it declares.
            let mut whole = self.clone();
            whole.captures = None;
            if locals.iter().any(|local| !captures.own.contains(local)) {
                self.depends_on_others();
            }
            return Some(whole.term(term));
        }
        let is_kept = !varies && !locals.is_empty() && term.ty.is_number();
        is_kept.then(|| self.keep_term(captures, term).0)
    }

    /// In such a function, a local of the struct.
    pub(crate) fn captured_local(&self, local: Local) -> Option<TokenStream> {
        let captures = (self.captures.as_ref()).filter(|all| !all.own.contains(&local))?;
        let value = captures.outer.local(local);
        match local {
            Local::GivenOrder | Local::ChosenOrder => {
                let is_big = quote!(u8::from(#value.order() == rt::ByteOrder::Big));
                let [raw, _] = self.keep(captures, BYTE, is_big);
                Some(quote!(rt::ByteOrder::big_if(#raw != 0)))
            }
            Local::Mark(_) | Local::Horizon => {
                let [raw, _] = self.keep(captures, Int::U64, quote!(#value as u64));
                Some(quote!((#raw as usize)))
            }
            _ => {
                self.depends_on_others();
                None
            }
        }
    }

    fn depends_on_others(&self) {
        self.cannot_borrow(
            "its elements depend on text, bytes or another array, so they would need a `Vec`",
        );
    }
}
