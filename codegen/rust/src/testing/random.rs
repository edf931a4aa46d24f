//! Making up valid values. It goes through a struct as a reader would, and draws what a reader reads.

use bytespec_front::ir::{
    self, Array, BitsId, ExtentUsage, Field, Int, Interval, MemberId, MemberKind, Placement,
    Repeat, Role, Scalar, Type, ValueSet, ValueType, VarId,
};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

use super::hints::Choice;
use super::{Hints, stands_alone};
use crate::bits::{mask, run_bounds};
use crate::expr::is_scalar;
use crate::owned::variant_name;
use crate::scope::{Scope, value_scalar};
use crate::tokens::{Block, Code, int_type, number};

pub(super) fn random_impl(scope: &Scope<'_>, attributes: &TokenStream) -> TokenStream {
    let Scope { cx, id, item, .. } = *scope;
    let (name, params) = (cx.path(&item.name, ""), cx.params_type(id));
    let block = scope.draw_steps();
    let value = scope.owned_literal();
    let body = block.finish(quote!(Ok(#value)));
    let body = if stands_alone(item) {
        quote!(rng.valid(params, |rng| { #body }))
    } else {
        quote!(rng.retry(|rng| { #body }))
    };
    let args = item.params.iter().map(|&var| scope.draw_param(var));
    let random_params = if item.params.is_empty() {
        quote!()
    } else {
        quote!(#params::new(#(#args),*))
    };
    quote! {
        #attributes
        impl rt::testing::Random for #name {
            fn generate(rng: &mut rt::testing::Rng, params: #params) -> rt::Result<Self> {
                #body
            }

            fn random_params(rng: &mut rt::testing::Rng) -> #params {
                #random_params
            }
        }
    }
}

impl Scope<'_> {
    /// The statements that make up the struct, after which each field is in its local.
    pub(crate) fn draw_steps(&self) -> Block {
        let mut block = Block::default();
        self.bind_params(&mut block);
        block.offer(&crate::names::ident("order"), quote!(rng.order()));
        block.offer(&crate::names::ident("e"), quote!(rt::Le));
        for member in &self.item.members {
            if let MemberKind::Pool(pool) = &member.kind {
                block.offer(
                    self.local(pool.var),
                    quote!(<rt::Pool as rt::Default>::default()),
                );
            }
        }
        for member in self.item.reading_order() {
            self.draw_member(member, &mut block);
        }
        block
    }

    fn hints(&self, choice: Choice) -> Option<Vec<i128>> {
        self.cx
            .hints
            .get_or_init(|| Hints::new(self.cx.spec))
            .of(choice)
    }

    pub(crate) fn draw_param(&self, var: VarId) -> TokenStream {
        let scalar = match self.item[var].ty {
            ValueType::Bool => Scalar::Bool,
            ValueType::Enum(id) => Scalar::Enum(id),
            ValueType::Bits(id) => Scalar::Bits(id),
            ValueType::Int => Scalar::Int(self.var_repr(var).unwrap_or(Int::U64)),
            _ => return quote!(rt::Default::default()),
        };
        match self.item[var]
            .values
            .list(64)
            .filter(|_| self.item[var].ty == ValueType::Int)
        {
            Some(values) => {
                let values = values.into_iter().map(number);
                quote!(rng.pick(&[#(#values),*]))
            }
            None => self.draw_scalar(scalar, var, true),
        }
    }

    fn draw_member(&self, member: MemberId, block: &mut Block) {
        match &self.item[member].kind {
            MemberKind::Let { var, value } => {
                block.offer(self.local(*var), self.let_tokens(*var, value))
            }
            MemberKind::Assert(check) => {
                let check = self.check(check);
                block.push(quote!(#check?;));
            }
            MemberKind::Field(field) if !matches!(field.placement, Placement::Pinned { .. }) => {
                self.draw_field(member, field, block)
            }
            _ => {}
        }
    }

    fn draw_field(&self, member: MemberId, field: &Field, block: &mut Block) {
        let local = self.local(field.var);
        let is_drawn = |var: &VarId| self.item.field_of(*var).is_none() || var < &field.var;
        let draw = match &field.role {
            Role::Magic(_) | Role::Constant(_) | Role::Checksum(_) => return,
            Role::Computed(value)
                if value.vars().iter().all(is_drawn) && self.item.trailer.is_none() =>
            {
                let value = self.expr(value);
                self.var_repr(field.var)
                    .map_or(value.tokens.clone(), |int| value.fitted(int))
            }
            _ => self.draw_suitable(field.var, tried(self.draw_type(field, &field.ty, None))),
        };
        let draw = self.or_absent(self.condition(member), field, draw);
        match (&field.role, &field.check) {
            (Role::Stored, Some(check)) => {
                let check = self.check(check);
                let check = self.when_present(member, quote!(#check?;));
                block.push(quote!(let #local = rng.retry(|rng| { let #local = #draw; #check Ok(#local) })?;));
            }
            _ => block.offer(local, draw),
        }
    }

    /// A field's or an arm's value. Open-ended data fills `room` bytes, if that is given.
    fn draw_type(&self, field: &Field, ty: &Type, room: Option<&TokenStream>) -> Code {
        let draw = self.draw_element(field, ty, room);
        match ty.content() {
            Type::Struct { id, .. } if self.is_boxed(field, *id) => {
                draw.then(quote!(.map(rt::Box::new)))
            }
            _ => draw,
        }
    }

    fn draw_element(&self, field: &Field, ty: &Type, room: Option<&TokenStream>) -> Code {
        let count = self.temp("count");
        let counted = |value: TokenStream, draw: TokenStream| {
            Code::from(draw).after(quote!(let #count = #value;))
        };
        let length = room.cloned().unwrap_or(quote!(rng.length()));
        match ty {
            Type::Number(ir::Number {
                encoding: ir::NumberEncoding::Width(width),
                value: ir::Scalar::Int(ir::Int { is_signed, .. }),
            }) if self.hints(Choice::Var(self.id, field.var)).is_none() => {
                let (width, ty) = (
                    self.size(width),
                    int_type(if *is_signed { Int::I64 } else { Int::U64 }),
                );
                quote!(rt::Result::<_>::Ok((rng.next_u64() as #ty) >> (64 - 8 * u64::clamp(#width, 1, 8)))).into()
            }
            Type::Number(ir::Number {
                encoding:
                    ir::NumberEncoding::Code(ir::NumberCode {
                        runtime: "Zeros", ..
                    }),
                ..
            }) => quote!(rt::Result::<_>::Ok(rng.length())).into(),
            Type::Number(_) => {
                let is_whole = std::ptr::eq(ty, field.ty.content());
                let draw =
                    value_scalar(ty).map(|scalar| self.draw_scalar(scalar, field.var, is_whole));
                quote!(rt::Result::<_>::Ok(#draw)).into()
            }
            Type::Bytes {
                count: extent,
                inline,
            } => {
                let draw = match self.hints(Choice::Var(self.id, field.var)) {
                    Some(mut hints) => {
                        // Bytes that are put together into a size would nearly always make it huge.
                        if hints.is_empty() {
                            hints.extend([0, 1, 2, 3, 4, 8, 16]);
                        }
                        let hints = hints.into_iter().map(number);
                        quote!(rng.tag(#count, &[#(#hints),*]))
                    }
                    None => quote!(rng.bytes(#count)),
                };
                counted(
                    extent.map_or(length, |extent| self.size(&self.item[extent].value)),
                    draw,
                )
                .then(inlined(*inline))
                .then(self.leaked(field, quote!(leak)))
            }
            Type::Text(_) | Type::Region(_) if ty.as_sized().is_none() && !ty.is_compressed() => {
                let (encoding, framing) = self.text_form(field, ty);
                let room = room.map_or(quote!(None), |room| quote!(Some(#room)));
                counted(framing, quote!(rng.text(#encoding, #count, #room)))
                    .then(self.leaked(field, quote!(leak_str)))
            }
            Type::Array(array) => self.draw_array(field, array, room),
            Type::Struct { id, args } => {
                let (ty, args) = (
                    self.cx.path(&self.cx.spec[*id].name, ""),
                    self.given_arguments(*id, args),
                );
                let mut draw = self
                    .draw_bound(field, *id, &quote!(#count))
                    .unwrap_or(quote!(<#ty as rt::testing::Random>::generate(rng, #count)));
                if field.is_recursive {
                    draw = quote!(rng.nested(|rng| #draw));
                }
                if let Some(room) = room {
                    draw = quote!(rng.within(#room, |rng| #draw));
                }
                counted(args, draw)
            }
            Type::Region(_) if !ty.is_compressed() => {
                let (size, inner) = &ty.as_sized().unwrap();
                // A size that is derived follows the data, and only bytes and text can follow it exactly.
                let is_derived = matches!(self.item[*size].usage, ExtentUsage::Derives { .. });
                if is_derived && !matches!(inner.content(), Type::Bytes { .. } | Type::Text(_)) {
                    return self.draw_element(field, inner, None);
                }
                let (room, size) = (self.temp("room"), self.size(&self.item[*size].value));
                self.draw_element(field, inner, Some(&quote!(#room)))
                    .after(quote!(let #room: u64 = #size;))
            }
            Type::Match(choice) => {
                let ty = self.field_item(field, "");
                let arms = self.select_arm(choice, |arm| {
                    let variant = variant_name(arm);
                    match arm.ty.as_ref().map(|ty| self.draw_type(field, ty, room)) {
                        Some(draw) => quote!((#draw).map(#ty::#variant)),
                        None if choice.arms.iter().any(|arm| arm.ty.is_some()) => {
                            quote!(Ok(#ty::#variant))
                        }
                        // No other arm says what the error's type is.
                        None => quote!(rt::Result::<_>::Ok(#ty::#variant)),
                    }
                });
                arms.into()
            }
            Type::Text(_) => unreachable!(),
            Type::Region(region) => {
                let bytespec_front::ir::Source::Codec { plain_size, .. } = &region.source else {
                    unreachable!()
                };
                let size = plain_size.map_or(quote!(rng.length()), |size| {
                    self.size(&self.item[size].value)
                });
                counted(size, quote!(rng.bytes(#count).map(rt::Compressed::new)))
            }
        }
    }

    /// What turns made-up bytes or text into something that the field can borrow, if it does.
    fn leaked(&self, field: &Field, leak: TokenStream) -> TokenStream {
        if self.is_borrowed(field.var) {
            quote!(.map(rt::testing::derived::#leak))
        } else {
            TokenStream::new()
        }
    }

    fn draw_array(&self, field: &Field, array: &Array, room: Option<&TokenStream>) -> Code {
        let (draw, count) = (
            self.draw_element(field, &array.element, None),
            self.temp("count"),
        );
        let length = match (&array.repeat, room.zip(array.stride.as_ref())) {
            (Repeat::Count(count), _) => self.size(&self.item[*count].value),
            (Repeat::ToEnd, Some((room, stride))) => {
                let stride = self.size(stride);
                quote!(#room / u64::max(#stride, 1))
            }
            (Repeat::ToEnd, None) => quote!(rng.length()),
            (Repeat::Until { element, test }, _) => {
                let (it, test) = (self.local(*element), self.expr(test).tokens);
                let pattern = if is_scalar(&self.item[*element].ty) {
                    quote!(&#it)
                } else {
                    quote!(#it)
                };
                // A position in the test is guessed, by a source of its own.
                return quote!(rng.until(|rng| #draw, |#pattern| { let mut rng = rt::testing::Rng::new(0); Ok(#test) })).into();
            }
            (
                Repeat::Parallel {
                    element,
                    source,
                    filter,
                },
                _,
            ) => {
                let (local, sources, elements) = (
                    self.local(*element),
                    self.elements(source),
                    self.temp("elements"),
                );
                let mut body = quote!(#elements.push((#draw)?););
                if let Some(filter) = filter.as_ref().map(|filter| self.expr(filter).tokens) {
                    body = quote!(if #filter { #body });
                }
                let setup =
                    quote!(let mut #elements = rt::Vec::new(); for #local in #sources { #body });
                return Code::from(quote!(rt::Result::<_>::Ok(#elements))).after(setup);
            }
        };
        Code::from(quote!(rng.vec(#count, |rng| #draw)))
            .then(inlined(array.inline))
            .after(quote!(let #count = #length;))
    }

    /// A scalar that is the variable if `is_whole`, and else one of its elements.
    fn draw_scalar(&self, scalar: Scalar, var: VarId, is_whole: bool) -> TokenStream {
        let (ty, hints) = (
            self.cx.scalar_type(scalar),
            self.hints(Choice::Var(self.id, var)),
        );
        let allowed = |all: ValueSet| {
            Some(all.intersection(&self.item[var].values))
                .filter(|set| is_whole && !set.is_empty())
                .unwrap_or(all)
        };
        match scalar {
            Scalar::Int(Int { bytes: 16, .. }) if hints.is_none() => quote!(rng.bits() as #ty),
            Scalar::Int(int) => {
                let draw = draw_number(&allowed(int.bounds().into()), hints);
                quote!(#draw as #ty)
            }
            Scalar::F32 => quote!(f32::from_bits(rng.next_u64() as u32)),
            Scalar::F64 => quote!(f64::from_bits(rng.next_u64())),
            Scalar::Bool => quote!(rng.one_in(2)),
            Scalar::Enum(id) => {
                let item = &self.cx.spec[id];
                let (values, raw) = (
                    item.variants.iter().map(|variant| variant.value),
                    int_type(item.repr),
                );
                if !item.is_open {
                    let variants = values.map(|value| self.cx.literal(scalar, value));
                    return quote!(rng.pick(&[#(#variants),*]));
                }
                let hints = values.take(64).chain(hints.unwrap_or_default()).collect();
                let draw = draw_number(&allowed(item.repr.bounds().into()), Some(hints));
                quote!(#ty(#draw as #raw))
            }
            Scalar::Bits(id) => self.draw_bits(id),
        }
    }

    fn draw_bits(&self, id: BitsId) -> TokenStream {
        let item = &self.cx.spec[id];
        let (ty, raw, spare) = (
            self.cx.path(&item.name, ""),
            int_type(item.repr),
            number(128 - 8 * u32::from(item.repr.bytes)),
        );
        let mut bits = quote!(rng.bits() >> #spare);
        for (index, run) in item
            .runs
            .iter()
            .enumerate()
            .filter(|(_, run)| run.width > 1)
        {
            if let Some(hints) = self.hints(Choice::Run(id, index)) {
                let (draw, mask, shift) = (
                    draw_number(&run_bounds(run).into(), Some(hints)),
                    mask(run),
                    number(run.shift),
                );
                bits = quote!((#bits) & !#mask | ((#draw as u128) << #shift) & #mask);
            }
        }
        quote!(#ty((#bits) as #raw))
    }
}

/// The value of a draw, with no `Ok` and `?` around one that cannot fail.
fn tried(draw: Code) -> TokenStream {
    let tokens: Vec<TokenTree> = draw.result.clone().into_iter().collect();
    match tokens.as_slice() {
        [.., TokenTree::Ident(ok), TokenTree::Group(value)]
            if ok == "Ok" && draw.setup.is_empty() =>
        {
            value.stream()
        }
        _ => quote!((#draw)?),
    }
}

/// An `i128` among `values`.
fn draw_number(values: &ValueSet, hints: Option<Vec<i128>>) -> TokenStream {
    let ranges = values.intervals().iter().map(|&Interval { min, max }| {
        let (min, max) = (number(min), number(max));
        quote!((#min, #max))
    });
    match hints {
        Some(hints) => {
            let hints = hints
                .into_iter()
                .filter(|&hint| values.contains(hint))
                .map(number);
            quote!(rng.steering(&[#(#ranges),*], &[#(#hints),*]))
        }
        None => quote!(rng.any(&[#(#ranges),*])),
    }
}

fn inlined(count: Option<usize>) -> TokenStream {
    count
        .map(number)
        .map(|count| quote!(.and_then(rt::testing::Rng::array::<_, #count>)))
        .unwrap_or_default()
}
