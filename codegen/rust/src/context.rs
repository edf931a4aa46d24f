//! What the generator knows about the whole spec: the Rust names and types of its items.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

use bytespec_front::ir::{
    self, Coverage, EnumId, Field, Int, Name, Placement, Role, Scalar, Spec, StructId, Type, VarId,
    VarKind,
};
use bytespec_front::source::FileId;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use crate::Config;
use crate::derive::Binding;
use crate::names::{Namespace, VIEW_API, ident};
use crate::testing::Hints;
use crate::tokens::{int_encoding, int_type, number};

pub(crate) struct Context<'a> {
    pub(crate) spec: &'a Spec,
    pub(crate) config: &'a Config,
    /// The user's type, if the spec was made from one.
    pub(crate) binding: Option<&'a Binding>,
    /// Foreign types are written as plain records.
    pub(crate) is_storing: bool,
    /// The type parameter for an open byte order.
    pub(crate) endian: Ident,
    /// The module of each file whose types exist already.
    modules: HashMap<FileId, &'a TokenStream>,
    /// The names of the spec's items, which a local variable must avoid.
    pub(crate) globals: HashSet<&'a str>,
    members: Vec<MemberNames>,
    pub(crate) hints: OnceCell<Hints>,
    /// Which structs `write::is_plain` has decided.
    pub(crate) plain: RefCell<HashMap<StructId, bool>>,
    holds_file_sum: HashSet<StructId>,
    holds_pinned: HashSet<StructId>,
}

/// A struct's public names, by variable.
struct MemberNames {
    fields: Vec<Ident>,
    accessors: Vec<Ident>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(spec: &'a Spec, config: &'a Config) -> Self {
        Self::with_binding(spec, config, None)
    }

    pub(crate) fn bound(spec: &'a Spec, config: &'a Config, binding: &'a Binding) -> Self {
        Self::with_binding(spec, config, Some(binding))
    }

    /// The same, in which the struct `id` and every foreign type are taken to be plain.
    pub(crate) fn storing(&self, id: StructId) -> Self {
        let plain = self
            .local_structs()
            .filter(|&other| other == id || self.foreign(other).is_some());
        Self {
            is_storing: true,
            plain: RefCell::new(plain.map(|id| (id, true)).collect()),
            ..Self::with_binding(self.spec, self.config, self.binding)
        }
    }

    fn with_binding(spec: &'a Spec, config: &'a Config, binding: Option<&'a Binding>) -> Self {
        let names = (spec.structs.iter().map(|item| &item.name))
            .chain(spec.enums.iter().map(|item| &item.name))
            .chain(spec.bits.iter().map(|item| &item.name))
            .chain(spec.consts.iter().map(|item| &item.name));
        let taken = binding
            .into_iter()
            .flat_map(|binding| &binding.subject.taken);
        let globals: HashSet<&str> = names
            .map(|name| &name.text)
            .chain(taken)
            .map(String::as_str)
            .collect();
        let members = spec.structs.iter().map(|item| {
            let names = item.vars.iter().map(|var| match var.kind {
                VarKind::Field(_) | VarKind::Param { .. } => var.name.text.as_str(),
                _ => "_",
            });
            MemberNames {
                fields: Namespace::reserving(&[]).claim_all(names.clone()),
                accessors: Namespace::reserving(VIEW_API).claim_all(names),
            }
        });
        let is_file_sum = |field: &Field| matches!(&field.role, Role::Checksum(sum) if matches!(sum.coverage, Coverage::File));
        Self {
            spec,
            config,
            binding,
            is_storing: false,
            endian: Namespace::default().claim_avoiding("E", |name| globals.contains(name)),
            modules: modules(spec, config),
            members: members.collect(),
            globals,
            hints: OnceCell::new(),
            plain: RefCell::default(),
            holds_file_sum: holders(spec, is_file_sum),
            holds_pinned: holders(spec, |field| {
                matches!(field.placement, Placement::Pinned { .. })
            }),
        }
    }

    /// Whether the item is generated here, as opposed to taken from another module.
    pub(crate) fn is_local(&self, name: &Name) -> bool {
        !self.modules.contains_key(&name.span.file)
    }

    pub(crate) fn local_structs(&self) -> impl Iterator<Item = StructId> {
        (0..self.spec.structs.len())
            .map(StructId)
            .filter(|&id| self.is_local(&self.spec[id].name))
    }

    /// The path of an item, or of one that is named after it.
    pub(crate) fn path(&self, name: &Name, suffix: &str) -> TokenStream {
        if let Some(foreign) = self
            .binding
            .and_then(|binding| binding.foreign.get(&name.text))
        {
            return foreign.ty.clone();
        }
        let item = ident(&format!("{}{suffix}", name.text));
        match self.modules.get(&name.span.file) {
            Some(module) => quote!(#module::#item),
            None => item.into_token_stream(),
        }
    }

    /// The name of a field in the owned value, or of a parameter.
    pub(crate) fn field_name(&self, id: StructId, var: VarId) -> &Ident {
        &self.members[id.0].fields[var.0]
    }

    /// The name of a field's method on the view.
    pub(crate) fn accessor_name(&self, id: StructId, var: VarId) -> &Ident {
        &self.members[id.0].accessors[var.0]
    }

    pub(crate) fn params_type(&self, id: StructId) -> TokenStream {
        if let Some(binding) = self
            .binding
            .filter(|binding| !binding.params.is_empty() && !self.is_element(id))
        {
            return quote::format_ident!("{}Params", binding.subject.name).into_token_stream();
        }
        let item = &self.spec[id];
        if item.params.is_empty() {
            quote!(())
        } else {
            self.path(&item.name, "Params")
        }
    }

    pub(crate) fn holds_file_sum(&self, id: StructId) -> bool {
        self.holds_file_sum.contains(&id)
    }

    pub(crate) fn holds_pinned(&self, id: StructId) -> bool {
        self.holds_pinned.contains(&id)
    }

    pub(crate) fn scalar_type(&self, scalar: Scalar) -> TokenStream {
        match scalar {
            Scalar::Int(int) => int_type(int).into_token_stream(),
            Scalar::F32 => quote!(f32),
            Scalar::F64 => quote!(f64),
            Scalar::Bool => quote!(bool),
            Scalar::Enum(id) => self.path(&self.spec[id].name, ""),
            Scalar::Bits(id) => self.path(&self.spec[id].name, ""),
        }
    }

    /// The integer behind a scalar, unless it is a float.
    pub(crate) fn scalar_repr(&self, scalar: Scalar) -> Option<Int> {
        match scalar {
            Scalar::Int(int) => Some(int),
            Scalar::F32 | Scalar::F64 => None,
            Scalar::Bool => Some(Int {
                bytes: 1,
                is_signed: false,
            }),
            Scalar::Enum(id) => Some(self.spec[id].repr),
            Scalar::Bits(id) => Some(self.spec[id].repr),
        }
    }

    /// The `rt::Scalar` that encodes a scalar: its number's, if not every number is a value.
    pub(crate) fn encoding(&self, scalar: Scalar) -> TokenStream {
        let is_number = matches!(scalar, Scalar::Int(_)) || self.spec.scalar_needs_check(scalar);
        match self.scalar_repr(scalar) {
            Some(int) if is_number => int_encoding(int),
            _ => self.scalar_type(scalar),
        }
    }

    /// The scalar's value that has this number.
    pub(crate) fn literal(&self, scalar: Scalar, value: i128) -> TokenStream {
        let (ty, digits) = (self.scalar_type(scalar), number(value));
        match scalar {
            Scalar::Int(_) => digits,
            Scalar::F32 | Scalar::F64 => quote!(#digits as #ty),
            Scalar::Bool => (value != 0).into_token_stream(),
            Scalar::Enum(id) => self
                .variant(id, value)
                .unwrap_or_else(|| quote!(#ty(#digits))),
            Scalar::Bits(_) => quote!(#ty(#digits)),
        }
    }

    /// The path of the variant with this value, if there is one.
    pub(crate) fn variant(&self, id: EnumId, value: i128) -> Option<TokenStream> {
        let item = &self.spec[id];
        let variant = item
            .variants
            .iter()
            .find(|variant| variant.value == value)?;
        let (ty, name) = (self.path(&item.name, ""), ident(&variant.name.text));
        Some(quote!(#ty::#name))
    }

    /// Whether a value of `inner` can hold one of `outer` with no growable array between them.
    pub(crate) fn embeds(&self, inner: StructId, outer: StructId) -> bool {
        let (mut seen, mut pending) = (HashSet::from([inner]), vec![inner]);
        while let Some(id) = pending.pop() {
            let fields = self.spec[id]
                .fields()
                .filter(|(_, field)| field.is_recursive);
            let held = fields.flat_map(|(_, field)| embedded_structs(&field.ty));
            pending.extend(held.filter(|&id| seen.insert(id)));
        }
        seen.contains(&outer)
    }
}

/// The structs that a type holds directly, as opposed to in an array.
pub(crate) fn embedded_structs(ty: &Type) -> Vec<StructId> {
    match ty.content() {
        Type::Struct { id, .. } => vec![*id],
        Type::Match(choice) => choice
            .arms
            .iter()
            .flat_map(|arm| &arm.ty)
            .flat_map(embedded_structs)
            .collect(),
        _ => Vec::new(),
    }
}

/// The structs that a type names.
pub(crate) fn named_structs(ty: &Type) -> Vec<StructId> {
    let mut ids = Vec::new();
    ty.walk(&mut |ty| {
        if let Type::Struct { id, .. } = ty {
            ids.push(*id);
        }
    });
    ids
}

/// The structs that have such a field at any depth.
fn holders(spec: &Spec, is_wanted: impl Fn(&Field) -> bool) -> HashSet<StructId> {
    let mut users: HashMap<StructId, Vec<StructId>> = HashMap::new();
    let mut pending = Vec::new();
    for (index, item) in spec.structs.iter().enumerate() {
        for (_, field) in item.fields() {
            pending.extend(is_wanted(field).then_some(StructId(index)));
            for id in named_structs(&field.ty) {
                users.entry(id).or_default().push(StructId(index));
            }
        }
    }
    let mut found = HashSet::new();
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            pending.extend(users.get(&id).into_iter().flatten());
        }
    }
    found
}

/// A module that has a file's types also has those of the files that it uses.
fn modules<'a>(spec: &Spec, config: &'a Config) -> HashMap<FileId, &'a TokenStream> {
    let file_named = |name: &str| {
        spec.sources
            .files
            .iter()
            .position(|file| file.name == name)
            .map(FileId)
    };
    let mapped = config
        .modules
        .iter()
        .filter_map(|(name, module)| Some((file_named(name)?, module)));
    let mut modules: HashMap<FileId, &TokenStream> = mapped.collect();
    let mut pending: Vec<FileId> = modules.keys().copied().collect();
    pending.sort();
    while let Some(file) = pending.pop() {
        let structs = spec
            .structs
            .iter()
            .filter(|item| item.name.span.file == file);
        for (_, field) in structs.flat_map(|item| item.fields()) {
            field.ty.walk(&mut |ty| {
                let name = match ty {
                    Type::Struct { id, .. } => &spec[*id].name,
                    Type::Number(ir::Number {
                        value: Scalar::Enum(id),
                        encoding: ir::NumberEncoding::Fixed,
                    }) => &spec[*id].name,
                    Type::Number(ir::Number {
                        value: Scalar::Bits(id),
                        encoding: ir::NumberEncoding::Fixed,
                    }) => &spec[*id].name,
                    _ => return,
                };
                if !modules.contains_key(&name.span.file) {
                    modules.insert(name.span.file, modules[&file]);
                    pending.push(name.span.file);
                }
            });
        }
    }
    modules
}
