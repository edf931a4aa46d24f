//! Reading arrays.

use bytespec_front::ir::StructId;
use bytespec_front::program::{Action, Each, Form, Local, Loop, Op, Repeat, Source, Step};
use proc_macro2::TokenStream;
use quote::quote;

use super::codings::packed_element;
use super::holders::keep_bounded;
use crate::binding::Holder;
use crate::code::{Code, Outcome};
use crate::scope::{Mode, Scope};
use crate::tokens::{field_init, number, option};
use crate::types::is_str;

impl Scope<'_> {
    /// Whether a spec's struct is one run of numbers that need no check, with bit fields among them.
    fn is_only_bit_fields(&self, id: StructId) -> bool {
        let item = &self.cx.spec[id];
        if self.cx.binding.is_some()
            || !item.params.is_empty()
            || !item.fields().any(|(_, field)| field.is_packed)
        {
            return false;
        }
        let is_number = |step: &Step| match &step.action {
            Action::Transfer(transfer) => {
                matches!(&transfer.op, Op::Number(number) if !number.is_checked
                    && matches!(number.form, Form::Fixed(_)))
                    || packed_element(&transfer.op).is_some()
            }
            _ => false,
        };
        let body = self.cx.program.read(id, &[]);
        let mut steps = (body.steps.iter()).filter(|step| !matches!(step.action, Action::Mark(_)));
        let is_run = |step: &Step| matches!(&step.action, Action::Run(run) if run.size > 0 && run.steps.iter().all(is_number));
        steps.next().is_some_and(is_run) && steps.next().is_none()
    }

    /// `bounded` is the user's container for the elements, if it has a fixed capacity.
    pub(super) fn read_loop(&self, array: &Loop, bounded: Option<&Holder>) -> Code {
        let mut code = Code::default();
        let count = self.count(&mut code, array);
        if let Some(holder) = bounded {
            self.start_carrying(&mut code, array);
            return self.end_carrying(array, self.bounded_loop(code, array, &count, holder));
        }
        let args = array.shared_call().map(|call| self.args(&mut code, call));
        self.start_carrying(&mut code, array);
        let code = match self.mode {
            Mode::View => self.view_loop(code, array, &count, args),
            Mode::Owned | Mode::Write | Mode::Draw => self.owned_loop(code, array, &count, args),
        };
        self.end_carrying(array, code)
    }

    /// The `rt::Count` of an array.
    pub(super) fn count(&self, code: &mut Code, array: &Loop) -> TokenStream {
        let Repeat::Count(count) = &array.repeat else {
            return quote!(rt::Count::ToEnd);
        };
        let count = self.given(code, "count", Some(count));
        quote!(rt::Count::Exactly(#count))
    }

    fn bounded_loop(
        &self,
        mut code: Code,
        array: &Loop,
        count: &TokenStream,
        Holder { ty, .. }: &Holder,
    ) -> Code {
        let (elements, element, read) = (
            self.temp("elements"),
            self.temp("element"),
            self.read(&array.element),
        );
        let (keep, min_size, weight) = (
            keep_bounded(&elements, &element),
            number(array.min_size),
            self.weight(array),
        );
        let walk = match &array.repeat {
            Repeat::Count(_) | Repeat::ToEnd => {
                let names = self.carried(array);
                let value = self.carrying(array, read, &quote!((#(#names,)*))).value();
                quote!(r.each(#count, #min_size, #weight, |r| { let #element = #value; #keep Ok(()) })?;)
            }
            _ => self.walk(array, read, Some(keep)),
        };
        code.add(
            quote!(let mut #elements = <#ty as rt::Default>::default(); #walk),
            true,
        );
        code.ending(Outcome::Value(quote!(#elements)))
    }

    /// What an element costs the budget.
    fn weight(&self, array: &Loop) -> TokenStream {
        match array.element.content() {
            Op::Call(call) if self.cx.foreign(call.id).is_some() => {
                let ty = self.struct_type(call.id);
                quote!(rt::weight_of::<#ty>())
            }
            _ => number(array.weight),
        }
    }

    fn owned_loop(
        &self,
        mut code: Code,
        array: &Loop,
        count: &TokenStream,
        args: Option<TokenStream>,
    ) -> Code {
        let (weight, min_size, shared) = (
            self.weight(array),
            number(array.min_size),
            array.shared_call().zip(args),
        );
        let bare = || match &shared {
            Some((call, args)) => Outcome::Call(self.read_struct(call, args)).into(),
            None => self.read(&array.element),
        };
        if let (Repeat::Count(_) | Repeat::ToEnd, None, Some((number, coding))) =
            (&array.repeat, array.inline, packed_element(&array.element))
            && array.carries.is_empty()
        {
            let (held, bits) = (
                self.held_type(number),
                self.coding(&mut code, number, coding),
            );
            return code.call(quote!(r.bit_vec::<#held>(#count, #weight, #bits)));
        }
        let names = self.carried(array);
        let read = || self.carrying(array, bare(), &quote!((#(#names,)*)));
        let call = match (
            &array.repeat,
            array.inline.map(number),
            &array.element,
            &shared,
        ) {
            (Repeat::Until(..) | Repeat::While(_) | Repeat::For(_), ..) => {
                let elements = self.temp("elements");
                let element = self.temp("element");
                let walk = self.walk(array, bare(), Some(quote!(#elements.push(#element);)));
                code.add(quote!(let mut #elements = rt::Vec::new(); #walk), true);
                return code.ending(Outcome::Value(quote!(#elements)));
            }
            (_, Some(len), ..) => {
                let keep = self.temp("keep");
                let each = read();
                let is_passed = names.is_empty()
                    && matches!(each.outcome, Outcome::Call(_) | Outcome::Block(_));
                let each = each.map(if is_passed {
                    quote!(&mut *#keep)
                } else {
                    quote!(#keep)
                });
                let walk = match array
                    .stride
                    .as_ref()
                    .map(|stride| self.sized(&mut code, "stride", stride))
                {
                    Some(stride) => quote!(r.each_strided(#count, #stride, #weight, |r| #each)),
                    None => quote!(r.each(#count, #min_size, #weight, |r| #each)),
                };
                quote!(r.inline_array::<_, #len>(|r, #keep| #walk))
            }
            _ if !array.carries.is_empty() => {
                let read = read();
                quote!(r.vec(#count, #min_size, #weight, |r| #read))
            }
            (_, _, Op::Number(number), _)
                if matches!(number.form, Form::Fixed(_)) && !number.is_checked =>
            {
                let (encoding, order) = (self.cx.encoding(number), self.order(number.order));
                quote!(r.scalars::<#encoding, _>(#count, #weight, #order))
            }
            (.., Some((call, args))) if !self.cx.is_element(call.id) => {
                let (ty, order) = (self.struct_type(call.id), self.order(call.order));
                match array.stride {
                    _ if self.cx.foreign(call.id).is_some() => {
                        quote!(<#ty as rt::Decode>::decode_many(r, #count, #order, #args))
                    }
                    Some(_) if self.is_only_bit_fields(call.id) => {
                        quote!(r.packed_records::<#ty, _>(#count, #weight, #order))
                    }
                    Some(_) => quote!(r.records::<#ty, _>(#count, #weight, #order, #args)),
                    None => quote!(r.structs::<#ty, _>(#count, #weight, #order, #args)),
                }
            }
            _ => match (
                array
                    .stride
                    .as_ref()
                    .map(|stride| self.sized(&mut code, "stride", stride)),
                read(),
            ) {
                (Some(stride), read) => quote!(r.strided_vec(#count, #stride, #weight, |r| #read)),
                (None, read) => quote!(r.vec(#count, #min_size, #weight, |r| #read)),
            },
        };
        code.call(call)
    }

    fn view_loop(
        &self,
        mut code: Code,
        array: &Loop,
        count: &TokenStream,
        args: Option<TokenStream>,
    ) -> Code {
        let (weight, min_size, reader) = (
            number(array.weight),
            number(array.min_size),
            self.temp("reader"),
        );
        let stride = array
            .stride
            .as_ref()
            .map(|stride| self.sized(&mut code, "stride", stride));
        let element = self.element_reader(&mut code, array, args);
        let read = quote!(rt::Element::read(&mut #reader, r));
        let call = match (&array.repeat, stride) {
            (Repeat::Until(..) | Repeat::While(_) | Repeat::For(_), _) => {
                match self.walk(array, Outcome::Call(read).into(), None) {
                    walk if array.may_be_empty => {
                        quote!(r.list_of(#element, |r, mut #reader| { #walk Ok(#reader) }))
                    }
                    walk => quote!(r.list_by(#element, |r, mut #reader| { #walk Ok(()) })),
                }
            }
            _ if !array.carries.is_empty() => {
                let names = self.carried(array);
                let each = quote!(|r| { #read?; #(#names = #reader.#names;)* Ok(()) });
                quote!(r.list_by(#element, |r, mut #reader| r.each(#count, #min_size, #weight, #each)))
            }
            (_, Some(stride)) if array.is_indexed => {
                quote!(r.array(#count, #stride, #weight, #element))
            }
            (_, Some(stride)) => {
                quote!(r.list_by(#element, |r, mut #reader| r.each_strided(#count, #stride, #weight, |r| #read.map(|_| ()))))
            }
            (_, None) => quote!(r.list(#count, #min_size, #weight, #element)),
        };
        code.call(call)
    }

    /// The `rt::Element` of an array in a view. `args` are those that its structs share.
    fn element_reader(
        &self,
        code: &mut Code,
        array: &Loop,
        args: Option<TokenStream>,
    ) -> TokenStream {
        let Some(context) = &array.context else {
            return self.simple_reader(code, &array.element, args);
        };
        let captures =
            context
                .captures
                .iter()
                .map(|&(local, is_gated)| match (self.local(local), local) {
                    (value, Local::Var(var)) if is_gated => {
                        let name = self.text(var);
                        field_init(&self.name(local), quote!(rt::present(#value, #name)?))
                    }
                    (_, Local::Horizon) => field_init(&self.name(local), quote!(r.horizon())),
                    (value, _) => field_init(&self.name(local), value),
                });
        let (name, progress) = (self.reader_name(context.index), self.temp("progress"));
        let can_fail = context.captures.iter().any(|&(_, is_gated)| is_gated);
        code.hoist(
            self.temp("reader"),
            quote!(#name { #(#captures,)* #progress: rt::Default::default() }),
            can_fail,
        )
    }

    fn simple_reader(
        &self,
        code: &mut Code,
        element: &Op,
        args: Option<TokenStream>,
    ) -> TokenStream {
        match element {
            Op::Number(number) => {
                let (value, encoding, order) = (
                    self.cx.scalar_type(number.value),
                    self.cx.encoding(number),
                    self.order(number.order),
                );
                match &number.form {
                    Form::Fixed(_) if number.is_checked => {
                        quote!(rt::Checked::<#value, #encoding, _>::new(#order))
                    }
                    Form::Fixed(_) => quote!(rt::Scalars::<#encoding, _>::new(#order)),
                    Form::Word { width, is_signed } => match self.size(width) {
                        width if *is_signed => quote!(rt::Ints(#width, #order)),
                        width => quote!(rt::Uints(#width, #order)),
                    },
                    Form::Code(code) => {
                        let code = self.cx.code_value(code);
                        quote!(rt::Numbers(#code))
                    }
                    Form::Coded(coding) => match self.coding(code, number, coding) {
                        coding if number.is_checked => {
                            quote!(rt::CheckedHeld::<#value, _>::new(#coding))
                        }
                        coding => quote!(rt::Held::<#value, _>::new(#coding)),
                    },
                }
            }
            Op::Bytes(bytes) => match (
                bytes.inline.map(number),
                option(self.given(code, "count", bytes.count.as_ref())),
            ) {
                (Some(count), _) => quote!(rt::Chunks::<#count>()),
                (None, count) => quote!(rt::Slices(#count)),
            },
            Op::Text(text) => match self.text_form(code, text) {
                form if is_str(text.encoding) => quote!(rt::Strs(#form)),
                form => quote!(rt::Texts(#form)),
            },
            Op::Region(source, inner) => {
                let size = if let Source::Size(size) = &**source {
                    self.given(code, "size", Some(size))
                } else {
                    None
                };
                let inner = self.simple_reader(code, inner, None);
                quote!(rt::Within(#size, #inner))
            }
            Op::Call(call) => {
                let (view, order) = (self.struct_view_type(call), self.order(call.order));
                let args = args.unwrap_or_else(|| self.args(code, call));
                quote!(rt::Structs::<#view, _, _>::new(#order, #args))
            }
            // These always have a context.
            Op::Stream(_) | Op::Loop(_) | Op::Branch(_) => TokenStream::new(),
        }
    }

    /// The loop over an array with `until`, `while` or `for`. `keep` are the statements that take each `element`.
    pub(super) fn walk(&self, array: &Loop, read: Code, keep: Option<TokenStream>) -> TokenStream {
        let (index, weight, value) = (self.temp("index"), self.weight(array), self.temp("element"));
        let (names, next, reader) = (self.carried(array), self.temp("next"), self.temp("reader"));
        // A view's reader carries the values itself.
        let (start, read, advance) = match keep {
            Some(_) if !names.is_empty() => (
                quote!(let mut #next = (#(#names,)*);),
                self.carrying(array, read, &quote!(#next)),
                quote!((#(#names,)*) = #next;),
            ),
            _ => (quote!(), read, quote!(#(#names = #reader.#names;)*)),
        };
        let method = if array.may_be_empty {
            quote!(item)
        } else {
            quote!(element)
        };
        let read = quote!(#start let #value = r.#method(#index, #weight, |r| #read)?;);
        match &array.repeat {
            Repeat::Until(it, test) => {
                let (it, test, is_last) = (
                    self.bind_element(*it, &value),
                    self.term(test).tokens,
                    self.temp("is_last"),
                );
                quote! {
                    for #index in 0.. {
                        #read
                        #it
                        let #is_last = #test;
                        #keep
                        #advance
                        if #is_last { break; }
                    }
                }
            }
            Repeat::While(test) => {
                let test = self.term(test).tokens;
                quote!(let mut #index = 0; while #test { #read #keep #advance #index += 1; })
            }
            Repeat::For(each) => {
                let walk = self.for_each(each, quote!(#read #keep #advance #index += 1;));
                quote!(let mut #index = 0; #walk)
            }
            Repeat::Count(_) | Repeat::ToEnd => TokenStream::new(),
        }
    }

    /// A loop that does `body` for each element that passes the filter.
    pub(super) fn for_each(&self, each: &Each, body: TokenStream) -> TokenStream {
        let (element, elements) = (self.var(each.element), self.elements(&each.source));
        let filter = each.filter.as_ref().map(|filter| self.term(filter).tokens);
        let body = filter.map_or(body.clone(), |filter| quote!(if #filter { #body }));
        quote!(for #element in #elements { #body })
    }
}
