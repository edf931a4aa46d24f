//! Reading one value, owned or in a view.

use bytespec_front::program::{
    Branch, Bytes, Call, Extent, Form, Framing, Local, Number, Op, Place, Source, Text,
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::code::{Code, Outcome};
use crate::scope::{Mode, Scope};
use crate::tokens::{number, option};
use crate::types::{is_str, variant_name};

impl Scope<'_> {
    pub(crate) fn read(&self, op: &Op) -> Code {
        self.held(op, self.read_stored(op))
    }

    fn read_stored(&self, op: &Op) -> Code {
        let (mut code, is_view) = (Code::default(), self.mode == Mode::View);
        let call = match op {
            Op::Number(number) => self.read_number(&mut code, number),
            Op::Bytes(bytes) => match bytes.inline.map(number) {
                Some(count) if is_view => quote!(r.take_array::<#count>()),
                Some(count) => quote!(r.take_array::<#count>().copied()),
                None => {
                    let (bytes, copy) = (
                        self.borrowed_bytes(&mut code, bytes),
                        (!is_view && !self.is_borrowed()).then(|| quote!(.map(rt::Vec::from))),
                    );
                    quote!(#bytes #copy)
                }
            },
            Op::Text(text) => {
                let method = match is_view {
                    _ if self.is_borrowed() => quote!(borrowed_str),
                    false => quote!(string),
                    true if is_str(text.encoding) => quote!(str),
                    true => quote!(text),
                };
                let form = self.text_form(&mut code, text);
                quote!(r.#method(#form))
            }
            Op::Stream(stream) => {
                let (codec, fills_region) = (
                    format_ident!("{}", stream.codec.runtime),
                    stream.fills_region,
                );
                match option(self.given(&mut code, "plain_size", stream.plain_size.as_ref())) {
                    size if is_view => {
                        quote!(r.compressed_view(rt::Codec::#codec, #size, #fills_region))
                    }
                    size => quote!(r.compressed(rt::Codec::#codec, #size)),
                }
            }
            Op::Region(source, inner) => match &**source {
                Source::Via(coder) => self.read_coded(&mut code, coder, inner),
                _ => self.enter(&mut code, source, self.read(inner)),
            },
            Op::Loop(array) if !is_view && self.cx.config.borrowed && array.inline.is_none() => {
                return self.read_items(array);
            }
            Op::Loop(array) => {
                return self.read_loop(array, self.holder(op).filter(|holder| holder.is_bounded));
            }
            Op::Branch(branch) => return self.read_branch(branch),
            Op::Call(call) => {
                let args = self.args(&mut code, call);
                let (ty, order) = (self.struct_type(call.id), self.order(call.order));
                let code = match (!is_view).then(|| self.loans(&mut code, call)).flatten() {
                    Some(loans) => code.call(quote!(<#ty>::__decode(r, #order, #args #loans))),
                    None => code.call(self.read_struct(call, &args)),
                };
                return if call.is_boxed && !is_view {
                    code.map(quote!(rt::Box::new))
                } else {
                    code
                };
            }
        };
        code.call(call)
    }

    pub(super) fn borrowed_bytes(&self, code: &mut Code, bytes: &Bytes) -> TokenStream {
        let count = self.given(code, "count", bytes.count.as_ref());
        count.map_or(quote!(r.bytes_to_end()), |count| quote!(r.bytes(#count)))
    }

    /// The value of an extent that is computed.
    pub(super) fn given(
        &self,
        code: &mut Code,
        name: &str,
        extent: Option<&Extent>,
    ) -> Option<TokenStream> {
        Some(self.sized(code, name, extent?.given()?))
    }

    fn read_number(&self, code: &mut Code, number: &Number) -> TokenStream {
        let (ty, encoding, order) = (
            self.cx.scalar_type(number.value),
            self.cx.encoding(number),
            self.order(number.order),
        );
        match &number.form {
            Form::Fixed(_) if number.is_checked => quote!(r.closed::<#ty, #encoding>(#order)),
            Form::Fixed(_) => quote!(r.scalar::<#encoding>(#order)),
            Form::Word { width, is_signed } => match self.sized(code, "width", width) {
                width if *is_signed => quote!(r.int(#width, #order)),
                width => quote!(r.uint(#width, #order)),
            },
            Form::Code(code) => {
                let code = self.cx.code_value(code);
                quote!(#code.read(r))
            }
            Form::Coded(coding) => match self.coding(code, number, coding) {
                coding if number.is_checked => quote!(r.closed_number::<#ty>(#coding)),
                coding => quote!(r.number::<#ty>(#coding)),
            },
        }
    }

    /// The `rt::Encoding` and the `rt::Framing` of a string, as two arguments.
    pub(super) fn text_form(&self, code: &mut Code, text: &Text) -> TokenStream {
        let encoding = self.text_encoding(text.encoding, text.order);
        let framing = match &text.framing {
            Framing::Open => quote!(Open),
            Framing::Terminated(unit) => {
                let unit = number(*unit);
                quote!(Terminated(#unit))
            }
            Framing::Padded(filler, size) => {
                let (filler, size) = (number(*filler), self.sized(code, "room", size));
                quote!(Padded(#filler, #size))
            }
        };
        quote!(#encoding, rt::Framing::#framing)
    }

    pub(super) fn enter(&self, code: &mut Code, source: &Source, inner: Code) -> TokenStream {
        match source {
            Source::Size(size) => {
                let size = self.given(code, "size", Some(size));
                quote!(r.within(#size, |r| #inner))
            }
            Source::Pool {
                pool,
                offset,
                weight,
                entry,
                ..
            } => {
                let (pool, offset, weight) = (
                    self.local(Local::Var(*pool)),
                    self.given(code, "offset", Some(offset)),
                    number(*weight),
                );
                let range = entry.map(|member| self.name(Local::Entry(member)));
                let inner = range.map_or(
                    quote!(#inner),
                    |range| quote!(r.noting_range(&mut #range, |r| #inner)),
                );
                quote!(r.pooled(#pool, #offset, #weight, |r| #inner))
            }
            Source::Pin {
                base,
                offset,
                weight,
                is_bounded,
            } => {
                let (base, offset, weight) = (
                    self.place(*base),
                    self.sized(code, "offset", offset),
                    number(*weight),
                );
                match is_bounded.then(|| self.local(Local::Horizon)) {
                    Some(end) => {
                        quote!(r.pinned_before(#end as usize, #base, #offset, #weight, |r| #inner))
                    }
                    None => quote!(r.pinned(#base, #offset, #weight, |r| #inner)),
                }
            }
            Source::Recursion(weight) => {
                let weight = number(*weight);
                quote!(r.recurse(#weight, |r| #inner))
            }
            Source::Delimiter(delimiter, text) => {
                let delimiter = self.delimiter(delimiter, *text);
                quote!(r.delimited(#delimiter, |r| #inner))
            }
            Source::Room(size, _) => {
                let size = self.sized(code, "room", size);
                quote!(r.padded(#size, |r| #inner))
            }
            Source::Seeing => {
                let horizon = self.local(Local::Horizon);
                quote!(r.seeing(#horizon, |r| #inner))
            }
            Source::Follow { base, is_back, .. } => {
                let (base, number) = (self.sized(code, "base", base), self.temp("number"));
                quote!(rt::attempt(|| #inner).map(|#number| rt::Target::named(#number, #base, #is_back)))
            }
            Source::Around(..) | Source::Unwritten | Source::Among(_) => quote!(#inner),
            Source::Whole | Source::Sealed | Source::Staged(_) | Source::Via(_) => {
                quote!(r.sealed(|r| #inner))
            }
        }
    }

    fn read_branch(&self, branch: &Branch) -> Code {
        let ty = self.field_item(if self.mode == Mode::View { "View" } else { "" });
        let Some(tag) = &branch.tag else {
            return Code::default();
        };
        let read = |arm: &bytespec_front::program::Arm| -> Code {
            let variant = variant_name(arm);
            match &arm.op {
                Some(op) => self
                    .named(&arm.name.text, self.read(op))
                    .map(quote!(#ty::#variant)),
                None => Outcome::Value(quote!(#ty::#variant)).into(),
            }
        };
        let selected = self.select(tag, branch, read);
        match branch.unread().map(|index| read(&branch.arms[index])) {
            Some(unread) => Outcome::Call(quote!(r.or_unread(|r| #selected, |r| #unread))).into(),
            None => selected,
        }
    }

    /// The parameters that a struct is given.
    pub(super) fn args(&self, code: &mut Code, call: &Call) -> TokenStream {
        use bytespec_front::program::Argument;
        let given = || {
            call.args.iter().map(|arg| {
                if let Argument::Given(term) = arg {
                    Some(term)
                } else {
                    None
                }
            })
        };
        // An external type checks its own arguments.
        let can_fail = given()
            .flatten()
            .any(|arg| arg.can_fail && (self.mode == Mode::View || !arg.ty.is_sequence()))
            || self.cx.foreign(call.id).is_some();
        code.hoist(self.temp("args"), self.params(call.id, given()), can_fail)
    }

    pub(super) fn read_struct(&self, call: &Call, args: &TokenStream) -> TokenStream {
        let order = self.order(call.order);
        match self.mode {
            _ if self.cx.is_element(call.id) => self.read_prefixed(call.id, &order),
            Mode::View => {
                let view = self.struct_view_type(call);
                quote!(<#view as rt::Parse>::parse(r, #order, #args))
            }
            Mode::Owned | Mode::Write | Mode::Draw => {
                let ty = self.struct_type(call.id);
                quote!(<#ty as rt::Decode>::decode(r, #order, #args))
            }
        }
    }

    /// Decodes the current field from bytes that were taken. `place` is where it is, unless only they know.
    pub(crate) fn load(
        &self,
        op: &Op,
        bytes: &TokenStream,
        offset: usize,
        place: Option<Place>,
    ) -> Code {
        let (name, start, is_view) = (
            self.text(self.field),
            number(offset),
            self.mode == Mode::View,
        );
        let origin = self
            .view
            .as_ref()
            .map_or(quote!(r.origin(#bytes)), |view| quote!(#view.origin));
        let value = match op.content() {
            Op::Number(number) => {
                let (ty, encoding, order) = (
                    self.cx.scalar_type(number.value),
                    self.cx.encoding(number),
                    self.order(number.order),
                );
                let raw = match number.form {
                    Form::Word {
                        is_signed: true, ..
                    } => quote!(#order.int(#bytes)),
                    Form::Word { .. } => quote!(#order.uint(#bytes)),
                    Form::Fixed(_) | Form::Code(_) | Form::Coded(_) => match self.packed(number) {
                        Some((bits, first_bit)) => {
                            let (held, at) = (
                                self.held_type(number),
                                crate::tokens::number(8 * offset + first_bit),
                            );
                            quote!(#bits.get::<#held>(#bytes, #at))
                        }
                        None => quote!(#order.get::<#encoding>(#bytes, #start)),
                    },
                };
                return match place.map(|place| self.place(place)) {
                    _ if !number.is_checked => Outcome::Value(raw),
                    Some(place) => {
                        Outcome::Call(quote!(rt::closed::<#ty>(#raw).in_field(#name, #place)))
                    }
                    None => {
                        Outcome::Call(quote!(#origin.closed::<#ty>(#name, &#bytes[#start..], #raw)))
                    }
                }
                .into();
            }
            Op::Loop(array) => {
                let (Op::Number(element), Some(count)) = (&array.element, array.inline) else {
                    return Code::default();
                };
                let (encoding, order) = (self.cx.encoding(element), self.order(element.order));
                let (end, count) = (
                    number(offset + count * self.cx.spec.scalar_size(element.value)),
                    number(count),
                );
                match matches!(op, Op::Region(..)).then(|| quote!(.sealed())) {
                    sealed if is_view => {
                        quote!(#origin #sealed.scalars::<#encoding, _>(&#bytes[#start..#end], #order))
                    }
                    _ => quote!(#order.get_all::<#encoding, #count>(#bytes, #start)),
                }
            }
            Op::Bytes(array) => {
                let (count, copy) = (array.inline.map(number), (!is_view).then(|| quote!(*)));
                quote!(#copy rt::chunk::<#count>(#bytes, #start))
            }
            // These are never in a run.
            Op::Text(_) | Op::Stream(_) | Op::Region(..) | Op::Branch(_) | Op::Call(_) => {
                return Code::default();
            }
        };
        Outcome::Value(value).into()
    }
}
