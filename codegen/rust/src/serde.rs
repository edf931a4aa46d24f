//! `Serialize` and `Deserialize` for owned values, derived through the user's own `serde` dependency.
//!
//! Serde has neither for long arrays, and the runtime does not depend on serde, so a field with such a type
//! goes through a form that it knows.

use bytespec_front::ir::Scalar;
use bytespec_front::program::{Op, Slot};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::context::Context;
use crate::scope::Scope;

/// Serde has impls for arrays up to this length.
const LONGEST_ARRAY: usize = 32;

/// A type that serde knows, in place of one that it does not.
struct Form {
    ty: TokenStream,
    /// The form of `value`, which is a reference.
    from_value: TokenStream,
    /// The `rt::Result` of turning `value` back.
    into_value: TokenStream,
}

/// What serde needs for one field or arm.
#[derive(Default)]
pub(crate) struct Support {
    pub(crate) attribute: TokenStream,
    /// The functions that the attribute names.
    pub(crate) functions: TokenStream,
}

impl Context<'_> {
    /// The attributes that derive both traits, with these further settings, if they are wanted.
    pub(crate) fn serde_derive(&self, settings: TokenStream) -> Option<TokenStream> {
        let serde = self.outer.serde.as_ref()?;
        let path = serde.to_string().replace(' ', "");
        Some(
            quote!(#[derive(#serde::Serialize, #serde::Deserialize)] #[serde(crate = #path, #settings)]),
        )
    }

    fn support(
        &self,
        stem: &str,
        ty: &TokenStream,
        form: Option<Form>,
        is_optional: bool,
    ) -> Support {
        let Some((
            serde,
            Form {
                ty: form,
                from_value,
                into_value,
            },
        )) = self.outer.serde.as_ref().zip(form)
        else {
            return Support::default();
        };
        let [serialize, deserialize] =
            ["serialize", "deserialize"].map(|verb| format_ident!("{verb}_{stem}"));
        let names = [serialize.to_string(), deserialize.to_string()];
        let ([serialize_with, deserialize_with], default) =
            (names, is_optional.then(|| quote!(default,)));
        Support {
            attribute: quote!(#[serde(#default serialize_with = #serialize_with, deserialize_with = #deserialize_with)]),
            functions: quote! {
                fn #serialize<__S: #serde::Serializer>(value: &#ty, serializer: __S) -> rt::Result<__S::Ok, __S::Error> {
                    <#form as #serde::Serialize>::serialize(&#from_value, serializer)
                }

                fn #deserialize<'de, __D: #serde::Deserializer<'de>>(deserializer: __D) -> rt::Result<#ty, __D::Error> {
                    let value = <#form as #serde::Deserialize>::deserialize(deserializer)?;
                    rt::attempt(|| #into_value).map_err(#serde::de::Error::custom)
                }
            },
        }
    }
}

/// The forms of the runtime's types, as far as the spec has them.
pub(crate) fn forms(cx: &Context<'_>) -> Option<TokenStream> {
    let (order_derive, derive) = (
        cx.serde_derive(quote!(rename_all = "lowercase"))?,
        cx.serde_derive(quote!())?,
    );
    let (order, compressed) = (
        cx.free_name("ByteOrderForm"),
        cx.free_name("CompressedForm"),
    );
    let fields = || {
        cx.local_structs()
            .flat_map(|id| cx.spec[id].fields())
            .map(|(_, field)| field)
    };
    let order = fields()
        .any(|field| field.selects_order)
        .then(|| quote!(#order_derive enum #order { Little, Big }));
    let slots = cx.local_structs().flat_map(|id| cx.program.slots(id));
    let has_compressed = slots.into_iter().any(|slot| {
        slot.op
            .all()
            .into_iter()
            .any(|op| matches!(op, Op::Stream(_)))
    });
    let compressed = has_compressed.then(|| quote!(#derive struct #compressed { plain: rt::Vec<u8>, stored: rt::Option<rt::Vec<u8>> }));
    let (target, has_offsets) = (
        cx.free_name("TargetForm"),
        fields().any(|field| field.pointer.is_some()),
    );
    let target = has_offsets.then(|| quote!(#derive struct #target { owner: u64, offset: u64 }));
    Some(quote!(#order #compressed #target))
}

impl Scope<'_> {
    /// What serde needs for the current field.
    pub(crate) fn serde_field(&self, slot: &Slot) -> Support {
        if self.cx.given(self.id, slot.var).is_some() {
            return Support::default();
        }
        let (stem, ty, form) = (self.stem(), self.owned_type(&slot.op), self.form(&slot.op));
        if !slot.is_optional {
            return self.cx.support(&stem, &ty, form, false);
        }
        let form = form.map(
            |Form {
                 ty,
                 from_value,
                 into_value,
             }| Form {
                ty: quote!(rt::Option<#ty>),
                from_value: quote!(value.as_ref().map(|value| #from_value)),
                into_value: quote!(value.map(|value| #into_value).transpose()),
            },
        );
        self.cx.support(&stem, &quote!(rt::Option<#ty>), form, true)
    }

    /// What serde needs for the data of the arm at `index`.
    pub(crate) fn serde_arm(&self, index: usize, op: &Op) -> Support {
        let stem = format!("{}_arm{index}", self.stem());
        self.cx
            .support(&stem, &self.owned_type(op), self.form(op), false)
    }

    /// What serde needs for the byte order that the value keeps.
    pub(crate) fn serde_order(&self) -> Support {
        let name = self.cx.free_name("ByteOrderForm");
        let form = self.selects_order().then(|| Form {
            ty: quote!(#name),
            from_value: quote!((if *value == rt::ByteOrder::Big { #name::Big } else { #name::Little })),
            into_value: quote!(Ok(rt::ByteOrder::big_if(matches!(value, #name::Big)))),
        });
        self.cx.support(
            &format!("{}_endian", self.item.name.text),
            &quote!(rt::ByteOrder),
            form,
            false,
        )
    }

    /// The number keeps `A.b_c` and `A_b.c` apart.
    fn stem(&self) -> String {
        format!(
            "{}_{}_{}",
            self.item.name.text,
            self.text(self.field),
            self.id.0
        )
    }

    fn form(&self, op: &Op) -> Option<Form> {
        let (inline, element, form) = match op.content() {
            Op::Stream(_) => {
                let name = self.cx.free_name("CompressedForm");
                return Some(Form {
                    ty: quote!(#name),
                    from_value: quote!(#name { plain: rt::Clone::clone(&value.plain), stored: rt::Clone::clone(&value.stored) }),
                    into_value: quote!({
                        let mut data = rt::Compressed::new(value.plain);
                        data.stored = value.stored;
                        Ok(data)
                    }),
                });
            }
            Op::Number(number) if self.cx.spec.target.map(Scalar::Bits) == Some(number.value) => {
                let name = self.cx.free_name("TargetForm");
                return Some(Form {
                    ty: quote!(#name),
                    from_value: quote!(#name { owner: value.owner, offset: value.offset }),
                    into_value: quote!(Ok(rt::Target::new(value.owner, value.offset))),
                });
            }
            Op::Bytes(bytes) => (bytes.inline, quote!(u8), None),
            Op::Loop(array) => (
                array.inline,
                self.owned_type(&array.element),
                self.form(&array.element),
            ),
            _ => return None,
        };
        let sized = inline.map(|_| quote!(.and_then(rt::array_from)));
        match form {
            Some(Form {
                ty,
                from_value,
                into_value,
            }) => Some(Form {
                ty: quote!(rt::Vec<#ty>),
                from_value: quote!(value.iter().map(|value| #from_value).collect::<rt::Vec<_>>()),
                into_value: quote!(rt::convert_each(value, |value| #into_value) #sized),
            }),
            None => (inline? > LONGEST_ARRAY).then(|| Form {
                ty: quote!(rt::Vec<#element>),
                from_value: quote!(value.to_vec()),
                into_value: quote!(rt::array_from(value)),
            }),
        }
    }
}
