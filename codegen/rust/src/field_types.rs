//! The option `type`, which gives a field one of the user's Rust types.
//!
//! A reader converts such a field last, and a writer first, so the struct's expressions see what is stored.

use bytespec_front::ir::{StructId, VarId};
use bytespec_front::program::{Local, Op, Slot};
use bytespec_front::spelling;
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use crate::config::Refusal;
use crate::context::{Context, Given};
use crate::scope::{Mode, Scope};
use crate::tokens::number;

impl Context<'_> {
    /// The type that a field was given, if any.
    pub(crate) fn given(&self, id: StructId, var: VarId) -> Option<&Given> {
        (self.given.iter()).find(|given| (given.id, given.var) == (id, var))
    }

    /// Finds the field of each `type` option.
    pub(crate) fn resolve_types(&mut self) -> Result<(), Refusal> {
        for (field, ty) in &self.config.types {
            let given = self.resolve(field, ty)?;
            self.given.push(given);
        }
        Ok(())
    }

    fn resolve(&self, path: &TokenStream, ty: &TokenStream) -> Result<Given, Refusal> {
        let path = Vec::from_iter(path.clone());
        let [TokenTree::Ident(owner), dot, TokenTree::Ident(field)] = &path[..] else {
            return Err(misspelt(&path));
        };
        if dot.to_string() != "." {
            return Err(misspelt(&path));
        }
        let [owner_name, name] = [owner, field].map(|name| name.to_string().replace("r#", ""));
        let names = || self.spec.structs.iter().map(|item| item.name.text.as_str());
        let id = names()
            .position(|known| known == owner_name)
            .ok_or_else(|| {
                let hint = spelling::hint(&owner_name, names());
                Refusal::new(
                    owner.span(),
                    format!("the spec has no struct `{owner_name}`; {hint}"),
                )
            })?;
        let (id, item) = (StructId(id), &self.spec.structs[id]);
        let (slots, text) = (self.program.slots(id), |slot: &Slot| {
            item[slot.var].name.text.as_str()
        });
        let slot = slots
            .iter()
            .find(|slot| text(slot) == name)
            .ok_or_else(|| {
                let hint =
                    spelling::hint(&name, slots.iter().filter(|slot| slot.is_owned).map(text));
                Refusal::new(
                    field.span(),
                    format!("`{owner_name}` has no field `{name}`; {hint}"),
                )
            })?;

        let mut ty = flat(ty.clone());
        ty = argument_of(&ty, "Option")
            .filter(|_| slot.is_optional)
            .unwrap_or(ty);
        let (mut stored, mut arrays) = (slot.op.clone(), Vec::new());
        while let Op::Loop(array) = stored.content()
            && let Some(element) = element_of(&ty, array.inline)
        {
            arrays.push(array.inline);
            (ty, stored) = (element, array.element.clone());
        }
        let is_items = |op: &&Op| matches!(op, Op::Loop(array) if array.inline.is_none());
        let has_links = |op: &&Op| match op {
            Op::Number(number) => number.is_anchor(),
            Op::Call(call) => self.spec[call.id].layout.has_links,
            other => other.target().is_some(),
        };
        let obstacles = [
            (
                slot.op.all().iter().any(has_links),
                "it holds an anchor or an offset that points, which a reader must reach",
            ),
            (
                !self.is_local(&item.name),
                "its struct comes from another module",
            ),
            (
                !slot.is_owned,
                "it is not in the value, since it is derived, constant or pinned",
            ),
            (self.given(id, slot.var).is_some(), "it has one already"),
            (
                self.config.borrowed && slot.op.all().iter().any(is_items),
                "`borrowed` leaves the elements of an array in their bytes; give a field of the element a type",
            ),
        ];
        if let Some((_, reason)) = obstacles.iter().find(|(applies, _)| *applies) {
            return Err(untypable(
                field.span(),
                &format!("{owner_name}.{name}"),
                reason,
            ));
        }
        Ok(Given {
            id,
            var: slot.var,
            span: field.span(),
            index: self.given.len(),
            ty: ty.into_iter().collect(),
            stored,
            arrays,
        })
    }

    fn marker(&self, given: &Given) -> TokenStream {
        let (name, index) = (self.free_name("Given"), number(given.index));
        quote!(#name::<#index>)
    }

    /// The user's type, as the generated module names it.
    pub(crate) fn held_type(&self, given: &Given) -> TokenStream {
        let marker = self.marker(given);
        quote!(<#marker as rt::FieldType>::Is)
    }

    /// The items for inside the generated module, and for beside it.
    pub(crate) fn field_type_items(&self, module: &proc_macro2::Ident) -> [TokenStream; 2] {
        let [mut inside, mut beside] = [TokenStream::new(), TokenStream::new()];
        if !self.given.is_empty() {
            // A private one lets the user's types be private, but then nobody else can call a `new`.
            let reach = (!self.config.constructors).then(|| quote!((super)));
            let name = self.free_name("Given");
            inside.extend(quote!(#[doc(hidden)] pub #reach struct #name<const INDEX: usize>;));
        }
        for given in &self.given {
            let scope = Scope::new(self, given.id, Mode::Owned).in_field(given.var);
            let (marker, stored, held) = (
                self.marker(given),
                scope.owned_type(&given.stored),
                self.held_type(given),
            );
            let (runtime, ty) = (&self.config.crate_path, &given.ty);
            let span = (ty.clone().into_iter().next()).map_or(given.span, |first| first.span());
            let (written, ways) = match lent_as(&given.stored) {
                Some(lent) => (quote!(&'a #lent), quote_spanned!(span=> rt::holding())),
                None => (stored.clone(), quote_spanned!(span=> rt::converting())),
            };
            inside.extend(quote! {
                impl #marker {
                    #[inline(always)]
                    fn ways<'a>() -> rt::Ways<'a, #stored, #held, #written> { #ways }
                }
            });
            beside.extend(
                quote!(impl #runtime::__v2::FieldType for #module::#marker { type Is = #ty; }),
            );
        }
        [inside, beside]
    }

    /// Refuses a field's type, if it has one, since `user` needs what is stored.
    pub(crate) fn needs_stored(&self, id: StructId, var: VarId, user: &str) {
        if let Some(given) = self.given(id, var) {
            let item = &self.spec[id];
            let field = format!("{}.{}", item.name.text, item[var].name.text);
            let Refusal { span, message } =
                untypable(given.span, &field, &format!("{user} uses it"));
            self.refuse(span, message);
        }
    }
}

impl Scope<'_> {
    /// The type of a field in the value.
    pub(crate) fn field_type(&self, slot: &Slot) -> TokenStream {
        let ty = match self.cx.given(self.id, slot.var) {
            Some(given) => {
                given
                    .arrays
                    .iter()
                    .rfold(self.cx.held_type(given), |element, inline| {
                        inline.map(number).map_or(
                            quote!(rt::Vec<#element>),
                            |count| quote!([#element; #count]),
                        )
                    })
            }
            None => self.in_field(slot.var).owned_type(&slot.op),
        };
        crate::types::optional(ty, slot.is_optional)
    }

    /// The type on whose `Default` that of a field depends, if a user's type may leave it without one.
    pub(crate) fn doubtful_default(&self, slot: &Slot) -> Option<TokenStream> {
        match self.cx.given(self.id, slot.var) {
            Some(_) => Some(self.field_type(slot)),
            None => self.in_field(slot.var).doubtful_part(&slot.op),
        }
    }

    /// The same for a value of the current field.
    pub(crate) fn doubtful_part(&self, op: &Op) -> Option<TokenStream> {
        self.cx.given.first()?;
        match op.content() {
            Op::Loop(array) => array
                .inline
                .and_then(|_| self.doubtful_part(&array.element)),
            part @ (Op::Call(_) | Op::Branch(_)) => Some(self.owned_type(part)),
            _ => None,
        }
    }

    /// The `Result` of converting a field, if it has a type. A writer's `value` is a reference.
    pub(crate) fn conversion(
        &self,
        slot: &Slot,
        value: &TokenStream,
        is_writing: bool,
    ) -> Option<TokenStream> {
        let (given, item) = (self.cx.given(self.id, slot.var)?, self.temp("value"));
        let (marker, way) = (self.cx.marker(given), number(u8::from(is_writing)));
        let target = match is_writing {
            true => self.in_field(slot.var).owned_type(&given.stored),
            false => given.ty.clone(),
        };
        let target = target.to_string().replace("rt ::", "").replace(' ', "");
        let expected = format!("a value that converts to `{target}`");
        let mut result = quote!((#marker::ways().#way)(#item, #expected));
        for inline in given.arrays.iter().rev() {
            result = match inline.map(number) {
                Some(count) => quote!(rt::convert_array::<_, _, #count>(#item, |#item| #result)),
                None => quote!(rt::convert_each(#item, |#item| #result)),
            };
        }
        Some(match slot.is_optional {
            true => quote!(match #value { Some(#item) => #result.map(Some), None => Ok(None) }),
            false => quote!({ let #item = #value; #result }),
        })
    }

    /// The variable in which a writer has what is stored for a field, if that has a type.
    pub(crate) fn converted_field(&self, var: VarId) -> Option<TokenStream> {
        self.cx.given(self.id, var)?;
        let local = self.temp(&format!("{}_stored", self.text(var)));
        Some(quote!(#local))
    }

    /// The statements by which a writer fills those variables.
    pub(crate) fn convert_fields(&self) -> TokenStream {
        let convert = |slot: &Slot| {
            let (name, field) = (self.text(slot.var), self.cx.field_name(self.id, slot.var));
            let result = self.conversion(slot, &quote!(&self.#field), true)?;
            let local = self.converted_field(slot.var);
            Some(quote!(let #local = w.field(#name, |_| #result)?;))
        };
        self.owned_slots().filter_map(convert).collect()
    }

    /// What a reader needs to say where a conversion failed.
    pub(crate) fn conversion_locals(&self) -> impl Iterator<Item = Local> {
        let slots = self.owned_slots().filter(|_| self.mode == Mode::Owned);
        slots
            .filter(|slot| self.cx.given(self.id, slot.var).is_some())
            .filter_map(|slot| {
                self.cx
                    .program
                    .start_of(self.id, slot.member, false)
                    .local()
            })
    }

    /// The statements by which a reader gives those fields' variables their types.
    pub(crate) fn hold_fields(&self) -> TokenStream {
        let hold = |slot: &Slot| {
            let (name, local) = (self.text(slot.var), self.var(slot.var));
            let result = self.conversion(slot, &quote!(#local), false)?;
            let start = match self.mode {
                Mode::Draw => quote!(0),
                _ => self.place(self.cx.program.start_of(self.id, slot.member, false)),
            };
            Some(quote!(let #local = rt::InField::in_field(#result, #name, #start)?;))
        };
        self.owned_slots().filter_map(hold).collect()
    }
}

fn misspelt(path: &[TokenTree]) -> Refusal {
    let span = path.first().map_or_else(Span::call_site, TokenTree::span);
    Refusal::new(
        span,
        "a field is named with its struct, as in `Packet.source`".into(),
    )
}

fn untypable(span: Span, field: &str, reason: &str) -> Refusal {
    Refusal::new(span, format!("`{field}` cannot be given a type: {reason}"))
}

/// What a writer borrows of bytes or text.
fn lent_as(op: &Op) -> Option<TokenStream> {
    match op {
        Op::Region(_, inner) if op.extern_type().is_none() => lent_as(inner),
        Op::Bytes(bytes) if bytes.inline.is_none() => Some(quote!([u8])),
        Op::Text(_) => Some(quote!(str)),
        _ => None,
    }
}

/// The tokens, without the invisible groups of `macro_rules!`.
fn flat(tokens: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => flat(group.stream()),
        other => vec![other],
    };
    tokens.into_iter().flat_map(open).collect()
}

/// The `T` of a `container<T>`.
fn argument_of(ty: &[TokenTree], container: &str) -> Option<Vec<TokenTree>> {
    let open = ty.iter().position(|token| token.to_string() == "<")?;
    let name = TokenStream::from_iter(ty[..open].to_vec())
        .to_string()
        .replace(' ', "");
    let (path, own) = name.rsplit_once("::").unwrap_or(("std", &name));
    let library = path.trim_start_matches(':').split(':').next();
    let is_standard = own == container && matches!(library, Some("std" | "core" | "alloc"));
    Some(
        ty.get(open + 1..ty.len() - 1)
            .filter(|_| is_standard)?
            .to_vec(),
    )
}

/// The `T` of a `Vec<T>`, or of a `[T; N]` if the elements are inline.
fn element_of(ty: &[TokenTree], inline: Option<usize>) -> Option<Vec<TokenTree>> {
    let (Some(count), [TokenTree::Group(group)]) = (inline, ty) else {
        return argument_of(ty, "Vec").filter(|_| inline.is_none());
    };
    let inside = flat(group.stream());
    let (element, [_, length]) = inside.split_last_chunk()?;
    (length.to_string() == count.to_string()).then(|| element.to_vec())
}
