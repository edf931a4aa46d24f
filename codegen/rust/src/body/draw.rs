//! Making up one value.

use bytespec_front::ir::{Ending, Int, Scalar, ValueSet};
use bytespec_front::program::{
    Call, Draw, Extent, Form, Local, Loop, Number, Op, Repeat, Source, Step, Term, TermKind,
    Transfer,
};
use proc_macro2::TokenStream;
use quote::quote;

use super::ahead::string;
use crate::code::{Code, Outcome};
use crate::scope::Scope;
use crate::tokens::{hex, int_type, number, option};
use crate::types::variant_name;

impl Scope<'_> {
    pub(super) fn draw_transfer(&self, step: &Step, transfer: &Transfer) -> TokenStream {
        let name = self.var(transfer.var);
        let notes = self.declare_notes(transfer, None);
        let draw = self.provide(step, Local::Var(transfer.var), |scope| {
            let draw = scope.draw_suitable(scope.draw(&transfer.op, None));
            let Some(check) = &transfer.retry else {
                return draw;
            };
            let (draw, check) = (draw.value(), scope.check(check).statements());
            Outcome::Call(quote!(rng.retry(|rng| { let #name = #draw; #check Ok(#name) }))).into()
        });
        quote!(#notes #draw)
    }

    /// Open-ended data fills `room` bytes, if that is given.
    fn draw(&self, op: &Op, room: Option<&TokenStream>) -> Code {
        self.held(op, self.draw_stored(op, room))
    }

    fn draw_stored(&self, op: &Op, room: Option<&TokenStream>) -> Code {
        let mut code = Code::default();
        let call = match op {
            Op::Number(number) => {
                let can_fail = op.terms().iter().any(|term| term.can_fail);
                return Code {
                    can_fail_early: can_fail,
                    ..Outcome::Value(self.draw_number(number)).into()
                };
            }
            Op::Bytes(bytes) => {
                let count = self.drawn_count(&mut code, bytes.count.as_ref(), room);
                let hints = bytes
                    .hints
                    .as_ref()
                    .map(|hints| hints.iter().copied().map(number));
                let draw = hints.map_or(
                    quote!(rng.bytes(#count)),
                    |hints| quote!(rng.tag(#count, &[#(#hints),*])),
                );
                let kept = self.kept(op);
                quote!(#draw #kept)
            }
            Op::Text(text) => {
                let (form, room) = (self.text_form(&mut code, text), option(room));
                let kept = self.kept(op);
                quote!(rng.text(#form, #room) #kept)
            }
            Op::Stream(stream) => {
                let count = self.drawn_count(&mut code, stream.plain_size.as_ref(), None);
                quote!(rng.bytes(#count).map(rt::Compressed::new))
            }
            Op::Region(source, inner) => match &**source {
                Source::Size(Extent::Given(size)) => {
                    let (room, value) = (self.temp("room"), self.size(size));
                    code.add(quote!(let #room: u64 = #value;), size.can_fail);
                    return code.then(self.draw(inner, Some(&quote!(#room))));
                }
                Source::Follow { base, is_back, .. } => {
                    let (base, number) = (
                        self.sized(&mut code, "base", base),
                        self.draw(inner, None).value(),
                    );
                    let ty = self.owned_type(inner);
                    quote!(rt::attempt(|| { let number: #ty = #number; Ok(rt::Target::counted(number, #base, #is_back)) }))
                }
                Source::Recursion(_) => {
                    let inner = self.draw(inner, room);
                    quote!(rng.nested(|rng| #inner))
                }
                Source::Via(coder) if coder.codec.is_extern_type() => {
                    let path = self.cx.extern_path(coder.codec.runtime);
                    quote!(rng.custom::<#path>())
                }
                Source::Via(coder) if coder.codec.reach == bytespec_front::ir::Reach::Content => {
                    return self.draw(inner, room);
                }
                Source::Among(strings) => {
                    let is_text = matches!(inner.content(), Op::Text(_));
                    let (strings, other) = (
                        strings.iter().map(|bytes| string(bytes, is_text)),
                        self.draw(inner, room),
                    );
                    let (ty, kept) = (
                        if is_text { quote!(str) } else { quote!([u8]) },
                        self.kept(inner.content()),
                    );
                    let known = Outcome::Call(quote!(rng.among::<#ty>(&[#(#strings),*]) #kept));
                    let known = self.held(inner.content(), known.into());
                    return code.ending(Outcome::Block(
                        quote!(if rng.one_in(4) { #other } else { #known }),
                    ));
                }
                Source::Delimiter(delimiter, _)
                    if delimiter.ending == Ending::Through
                        && !self.is_borrowed()
                        && self.holder(inner.content()).is_none()
                        && is_string(inner) =>
                {
                    let (end, inner) = (delimiter.choices[0].start(), self.draw(inner, None));
                    return inner
                        .map(quote!((|string| rt::testing::Rng::ended(string, &[#(#end),*]))));
                }
                _ => return self.draw(inner, None),
            },
            Op::Loop(array) => return self.end_carrying(array, self.draw_loop(array, room)),
            Op::Branch(branch) => {
                let (ty, Some(tag)) = (self.field_item(""), &branch.tag) else {
                    return code;
                };
                let arms = self.select(tag, branch, |arm| match (variant_name(arm), &arm.op) {
                    (variant, Some(op)) => self.draw(op, room).map(quote!(#ty::#variant)),
                    (variant, None) => Outcome::Value(quote!(#ty::#variant)).into(),
                });
                quote!(rt::attempt(|| #arms))
            }
            Op::Call(call) => return self.draw_struct(call, room),
        };
        code.call(call)
    }

    /// What turns made-up bytes or text into the type that the field has.
    fn kept(&self, op: &Op) -> TokenStream {
        let (array, leak) = match op {
            Op::Bytes(bytes) => (inlined(bytes.inline), quote!(leak)),
            _ => (None, quote!(leak_str)),
        };
        let leak = (self.is_borrowed() && self.holder(op).is_none())
            .then(|| quote!(.map(rt::testing::derived::#leak)));
        quote!(#array #leak)
    }

    fn drawn_count(
        &self,
        code: &mut Code,
        count: Option<&Extent>,
        room: Option<&TokenStream>,
    ) -> TokenStream {
        let stated = self.given(code, "count", count).or(room.cloned());
        stated.unwrap_or_else(|| code.hoist(self.temp("count"), quote!(rng.length()), true))
    }

    fn draw_struct(&self, call: &Call, room: Option<&TokenStream>) -> Code {
        let mut code = Code::default();
        let (ty, args) = (self.struct_type(call.id), self.args(&mut code, call));
        let draw = self
            .draw_bound(call.id, &args)
            .or(self
                .loans(&mut code, call)
                .map(|loans| quote!(#ty::__generate(rng, #args #loans))))
            .unwrap_or(quote!(<#ty as rt::testing::Random>::generate(rng, #args)));
        let code =
            code.call(room.map_or(draw.clone(), |room| quote!(rng.within(#room, |rng| #draw))));
        if call.is_boxed {
            code.map(quote!(rt::Box::new))
        } else {
            code
        }
    }

    fn draw_loop(&self, array: &Loop, room: Option<&TokenStream>) -> Code {
        let (mut code, bare, names) = (
            Code::default(),
            || self.draw(&array.element, None),
            self.carried(array),
        );
        let draw = self.carrying(array, bare(), &quote!((#(#names,)*)));
        self.start_carrying(&mut code, array);
        let [elements, element, next, is_last] =
            ["elements", "element", "next", "is_last"].map(|name| self.temp(name));
        let is_chance = |test: &Term| test.has(&|kind| matches!(kind, TermKind::Pick(_)));
        // The writer turns down an array that is cut short.
        let repeated = |mut code: Code, body: TokenStream| {
            code.add(
                quote!(let mut #elements = rt::Vec::new(); while #elements.len() < 64 { #body }),
                true,
            );
            code.ending(Outcome::Value(quote!(#elements)))
        };
        let count = match (&array.repeat, room.zip(array.stride.as_ref())) {
            (Repeat::Count(count), _) => self.drawn_count(&mut code, Some(count), None),
            (Repeat::ToEnd, Some((room, stride))) => {
                let stride = self.sized(&mut code, "stride", stride);
                quote!(#room / u64::max(#stride, 1))
            }
            (Repeat::ToEnd, None) => self.drawn_count(&mut code, None, None),
            (Repeat::While(test), _) => {
                let (test, draw) = (self.term(test).atom(), draw.value());
                return repeated(code, quote!(if !#test { break; } #elements.push(#draw);));
            }
            (Repeat::Until(it, test), _) if !names.is_empty() || is_chance(test) => {
                let (it, test) = (self.bind_element(*it, &element), self.term(test).tokens);
                let draw = self.carrying(array, bare(), &quote!(#next)).value();
                return repeated(
                    code,
                    quote! {
                     let mut #next = (#(#names,)*);
                     let #element = #draw;
                     #it
                     let #is_last = #test;
                     #elements.push(#element);
                     (#(#names,)*) = #next;
                     if #is_last { break; }
                    },
                );
            }
            (Repeat::Until(it, test), _) => {
                // A position in the test is guessed, by a source of its own.
                let source = test
                    .has(&|kind| matches!(kind, TermKind::Guess))
                    .then(|| quote!(let rng = &mut rt::testing::Rng::new(0);));
                let (pattern, test) = (self.element_pattern(*it), self.term(test).tokens);
                return code.call(quote!(rng.until(|rng| #draw, |#pattern| { #source Ok(#test) })));
            }
            (Repeat::For(each), _) => {
                let draw = draw.value();
                let walk = self.for_each(each, quote!(#elements.push(#draw);));
                code.add(quote!(let mut #elements = rt::Vec::new(); #walk), true);
                return code.ending(Outcome::Value(quote!(#elements)));
            }
        };
        let array = inlined(array.inline);
        code.call(quote!(rng.vec(#count, |rng| #draw) #array))
    }

    /// A made-up argument for each parameter.
    pub(crate) fn draw_params(&self) -> Vec<TokenStream> {
        let draw = |param: Option<Number>| {
            param.map_or(quote!(rt::Default::default()), |number| {
                self.draw_number(&number)
            })
        };
        self.cx
            .program
            .draw_params(self.id)
            .into_iter()
            .map(draw)
            .collect()
    }

    fn draw_number(&self, number: &Number) -> TokenStream {
        let (ty, repr) = (
            self.cx.scalar_type(number.value),
            self.cx.spec.scalar_repr(number.value),
        );
        let raw = int_type(repr);
        let value = match (&number.draw, &number.form) {
            (Some(Draw::OneOf(values)), _) => {
                let values = values
                    .iter()
                    .map(|&value| self.cx.literal(number.value, value));
                return quote!(rng.pick(&[#(#values),*]));
            }
            (Some(Draw::Bits(_)), Form::Word { width, .. }) => {
                let width = self.size(width);
                return quote!((rng.next_u64() as #raw) >> (64 - 8 * u64::clamp(#width, 1, 8)));
            }
            (Some(draw @ Draw::Bits(_)), Form::Coded(coding)) => {
                match (self.coded_bits(number, coding), number.value) {
                    (Some(value), _) => return value,
                    (None, Scalar::Bits(id)) => {
                        let (bits, all) = (
                            drawn(draw, repr),
                            hex(self.cx.spec[id].bounds().max.cast_unsigned()),
                        );
                        Some(quote!((#bits & #all)))
                    }
                    (None, _) => Some(drawn(draw, repr)),
                }
            }
            (draw, _) => draw.as_ref().map(|draw| drawn(draw, repr)),
        };
        match number.value {
            Scalar::Int(_) | Scalar::Bool => quote!(#value as #raw),
            Scalar::F32 | Scalar::F64 => quote!(#ty::from_bits(#value as #raw)),
            Scalar::Enum(_) | Scalar::Bits(_) => quote!(#ty(#value as #raw)),
        }
    }
}

/// An integer of some type, which fits `repr`.
fn drawn(draw: &Draw, repr: Int) -> TokenStream {
    let pairs = |values: &ValueSet| {
        let (mins, maxes) = (
            values.intervals().iter().map(|range| number(range.min)),
            values.intervals().iter().map(|range| number(range.max)),
        );
        quote!(&[#((#mins, #maxes)),*])
    };
    match draw {
        Draw::Any(values) => {
            let values = pairs(values);
            quote!(rng.any(#values))
        }
        Draw::Steering(values, hints) => {
            let (values, hints) = (pairs(values), hints.iter().copied().map(number));
            quote!(rng.steering(#values, &[#(#hints),*]))
        }
        Draw::OneOf(values) => {
            let values = values.iter().copied().map(number);
            quote!(rng.pick::<i128>(&[#(#values),*]))
        }
        Draw::Length => quote!(rng.length()),
        Draw::Bits(runs) => {
            let spare = number(128 - 8 * u32::from(repr.bytes));
            let all = if repr == repr.holder() {
                quote!(rng.bits())
            } else {
                quote!((rng.bits() >> #spare))
            };
            runs.iter().fold(all, |bits, (run, draw)| {
                let (draw, mask, shift) = (drawn(draw, repr), hex(run.mask()), number(run.shift));
                quote!((#bits & !#mask | ((#draw as u128) << #shift) & #mask))
            })
        }
    }
}

fn inlined(count: Option<usize>) -> Option<TokenStream> {
    count
        .map(number)
        .map(|count| quote!(.and_then(rt::testing::Rng::array::<_, #count>)))
}

/// Whether it is text or bytes of any length.
fn is_string(op: &Op) -> bool {
    match op.content() {
        _ if op.all().iter().any(|part| part.extern_type().is_some()) => false,
        Op::Bytes(bytes) => bytes.count.is_none(),
        other => matches!(other, Op::Text(_)),
    }
}
