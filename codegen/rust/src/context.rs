//! What the generator knows about the whole spec: the Rust names and types of its items.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

use bytespec_front::ir::{Bits, EnumId, Name, Scalar, Spec, StructId, Type, VarId, VarKind};
use bytespec_front::program::{Form, Home, Number, Op, Program, View};
use bytespec_front::source::FileId;
use bytespec_front::upper_camel_case;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::binding::{Binding, Foreign};
use crate::config::{Config, Refusal};
use crate::names::{Namespace, VIEW_API, ident};
use crate::outer::Outer;
use crate::tokens::{doc_lines, int_encoding, int_type, number};

pub(crate) struct Context<'a> {
    pub(crate) spec: &'a Spec,
    pub(crate) program: Program<'a>,
    pub(crate) config: &'a Config,
    /// The user's type, if the spec was made from one.
    pub(crate) binding: Option<&'a Binding>,
    /// The type parameter for an open byte order.
    pub(crate) endian: Ident,
    /// The one for a writer's buffer.
    pub(crate) buffer: Ident,
    pub(crate) outer: Outer,
    pub(crate) has_views: bool,
    /// The module of each file whose types exist already.
    modules: HashMap<FileId, TokenStream>,
    /// The names of the spec's items, which a local variable must avoid.
    pub(crate) globals: HashSet<String>,
    /// What the generated module calls the items whose own names could clash with its locals or types.
    aliases: HashMap<&'a str, Ident>,
    members: Vec<MemberNames>,
    variants: Vec<Vec<Ident>>,
    views: Vec<OnceCell<View>>,
    pub(crate) promises: OnceCell<bytespec_front::Promises>,
    readers: RefCell<(HashMap<Array, Ident>, Namespace)>,
    /// For each struct, whether its value has a lifetime.
    pub(crate) borrowers: Vec<OnceCell<bool>>,
    /// The fields that the option `type` names.
    pub(crate) given: Vec<Given>,
    /// The first reason why the options do not suit the spec.
    pub(crate) refusal: OnceCell<Refusal>,
}

/// A field that was given a Rust type.
pub(crate) struct Given {
    pub(crate) id: StructId,
    pub(crate) var: VarId,
    /// The field's name in the option.
    pub(crate) span: Span,
    /// Its place among the options.
    pub(crate) index: usize,
    /// The user's type, inside any `Option` and `arrays`.
    pub(crate) ty: TokenStream,
    /// What converts to that.
    pub(crate) stored: Op,
    /// The arrays around both, from the outermost, each with its count if it is inline.
    pub(crate) arrays: Vec<Option<usize>>,
}

/// An array: its struct, its field, and its place among the field's.
type Array = (StructId, VarId, usize);

/// A struct's public names, by variable.
struct MemberNames {
    fields: Vec<Ident>,
    accessors: Vec<Ident>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(spec: &'a Spec, config: &'a Config, binding: Option<&'a Binding>) -> Self {
        let taken = binding
            .into_iter()
            .flat_map(|binding| &binding.subject.taken);
        let mut globals: HashSet<String> = item_names(spec)
            .map(|(name, _)| &name.text)
            .chain(taken)
            .cloned()
            .collect();
        for item in &spec.structs {
            let choices = item
                .fields()
                .filter(|(_, field)| field.ty.content().as_match().is_some());
            let suffixes = choices
                .map(|(_, field)| upper_camel_case(&item[field.var].name.text))
                .chain(["Editor".into()]);
            globals.extend(suffixes.map(|suffix| format!("{}{suffix}", item.name.text)));
        }
        let aliases = if binding.is_none() {
            aliases(spec, &mut globals)
        } else {
            HashMap::new()
        };
        let members = spec.structs.iter().map(|item| {
            let names = item.vars.iter().map(|var| match var.kind {
                VarKind::Field(_) | VarKind::Param { .. } => var.name.text.as_str(),
                VarKind::Let(member) if item.shown.iter().any(|shown| shown.member == member) => {
                    var.name.text.as_str()
                }
                VarKind::Let(_) | VarKind::Pool(_) | VarKind::Element | VarKind::Carried(_) => "_",
            });
            MemberNames {
                fields: Namespace::reserving(&[]).claim_all(names.clone()),
                accessors: Namespace::reserving(VIEW_API).claim_all(names),
            }
        });
        let variants = spec.enums.iter().map(|item| {
            Namespace::reserving(&[]).claim_all(
                item.variants
                    .iter()
                    .map(|variant| variant.name.text.as_str()),
            )
        });
        let free = |name| Namespace::default().claim_avoiding(name, |name| globals.contains(name));
        let outer = Outer::new(config, &spec.externs, free("outer"));
        let modules = modules(spec, &outer);
        let home = |id: StructId| match modules.contains_key(&spec[id].name.span.file) {
            true => Home::Module,
            false => Home::Here,
        };
        Self {
            spec,
            has_views: !config.owned_only
                && bytespec_front::program::look_inside_coded(spec).is_none(),
            program: Program::with_homes(spec, home),
            config,
            binding,
            endian: free("E"),
            buffer: free("B"),
            outer,
            modules,
            globals,
            aliases,
            members: members.collect(),
            variants: variants.collect(),
            views: spec.structs.iter().map(|_| OnceCell::new()).collect(),
            promises: OnceCell::new(),
            readers: RefCell::default(),
            borrowers: spec.structs.iter().map(|_| OnceCell::new()).collect(),
            given: Vec::new(),
            refusal: OnceCell::new(),
        }
    }

    /// Notes why the options do not suit the spec, unless a reason is known.
    pub(crate) fn refuse(&self, span: Span, message: String) {
        self.refusal.get_or_init(|| Refusal::new(span, message));
    }

    /// `name`, or something like it that no item of the spec has.
    pub(crate) fn free_name(&self, name: &str) -> Ident {
        Namespace::default().claim_avoiding(name, |name| self.globals.contains(name))
    }

    /// The name of the type that reads an array's elements: `name`, unless that is taken.
    pub(crate) fn reader_name(
        &self,
        id: StructId,
        field: VarId,
        index: usize,
        name: String,
    ) -> Ident {
        let (known, names) = &mut *self.readers.borrow_mut();
        let claim = || names.claim_avoiding(&name, |name| self.globals.contains(name));
        known
            .entry((id, field, index))
            .or_insert_with(claim)
            .clone()
    }

    /// Whether the item is generated here, as opposed to taken from another module.
    pub(crate) fn is_local(&self, name: &Name) -> bool {
        !self.modules.contains_key(&name.span.file)
    }

    /// An error for each struct that may start inside a byte here, and whose code was made elsewhere.
    pub(crate) fn refuse_shifted(&self) -> TokenStream {
        let refusal = |id: StructId| {
            let item = &self.spec[id];
            let what = match (item.is_external, self.is_local(&item.name)) {
                (true, _) => "a type with its own layout".to_owned(),
                (_, false) => format!("`{}`, whose code is in another module,", item.name.text),
                (false, true) => return None,
            };
            let message = format!("{what} must start at a whole byte");
            Some(quote!(::core::compile_error!(#message);))
        };
        let ids = (0..self.spec.structs.len()).map(StructId);
        ids.filter(|&id| self.spec[id].layout.starts_inside_byte)
            .filter_map(refusal)
            .collect()
    }

    pub(crate) fn local_structs(&self) -> impl Iterator<Item = StructId> {
        (0..self.spec.structs.len())
            .map(StructId)
            .filter(|&id| self.is_local(&self.spec[id].name))
    }

    pub(crate) fn view(&self, id: StructId) -> &View {
        self.views[id.0].get_or_init(|| self.program.view(id))
    }

    /// The Rust type of an external struct.
    pub(crate) fn foreign(&self, id: StructId) -> Option<&'a Foreign> {
        self.binding?.foreign.get(&self.spec[id].name.text)
    }

    /// Whether a struct is only the prefix and the value of an array's element.
    pub(crate) fn is_element(&self, id: StructId) -> bool {
        let record = self
            .binding
            .and_then(|binding| binding.records.get(&self.spec[id].name.text));
        record.is_some_and(|record| record.path.is_none())
    }

    /// What an item is called inside the generated module.
    pub(crate) fn declared(&self, name: &Name) -> Ident {
        self.aliases
            .get(name.text.as_str())
            .cloned()
            .unwrap_or_else(|| ident(&name.text))
    }

    /// The path of an item, or of one that is named after it.
    pub(crate) fn path(&self, name: &Name, suffix: &str) -> TokenStream {
        match self
            .binding
            .and_then(|binding| binding.foreign.get(&name.text))
        {
            Some(foreign) => foreign.ty.clone(),
            None if suffix.is_empty() && self.is_local(name) => {
                self.declared(name).into_token_stream()
            }
            None => self.beside(name, &ident(&format!("{}{suffix}", name.text))),
        }
    }

    /// The path of `item`, which is generated with the item of this name.
    pub(crate) fn beside(&self, name: &Name, item: &Ident) -> TokenStream {
        let module = self.modules.get(&name.span.file).into_iter();
        quote!(#(#module::)* #item)
    }

    /// A declaration's doc comment, if it has one.
    pub(crate) fn docs(&self, name: &Name) -> TokenStream {
        if name.docs.trim().is_empty() {
            self.no_docs()
        } else {
            doc_lines(&name.docs)
        }
    }

    /// The attribute that derives these traits, and those of the option `derive`.
    pub(crate) fn derives(&self, own: &[&str]) -> TokenStream {
        // Every type has these two, though not always from a derive.
        let is_own = |path: &TokenStream| {
            path.clone()
                .into_iter()
                .last()
                .map(|name| name.to_string())
                .is_some_and(|name| {
                    matches!(name.as_str(), "Debug" | "Default") || own.contains(&name.as_str())
                })
        };
        let asked = self.config.derives.iter().zip(&self.outer.derives);
        let (own_names, more) = (
            own.iter().map(|name| ident(name)),
            asked
                .filter(|(path, _)| !is_own(path))
                .map(|(_, path)| path),
        );
        quote!(#[derive(#(#own_names),* #(, #more)*)])
    }

    /// What stands on a public item that needs no words.
    pub(crate) fn no_docs(&self) -> TokenStream {
        if self.config.blank_docs {
            quote!(#[doc = ""])
        } else {
            TokenStream::new()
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

    pub(crate) fn variant_names(&self, id: EnumId) -> &[Ident] {
        &self.variants[id.0]
    }

    pub(crate) fn params_type(&self, id: StructId) -> TokenStream {
        match self
            .binding
            .filter(|binding| !binding.params.is_empty() && !self.is_element(id))
        {
            Some(binding) => format_ident!("{}Params", binding.subject.name).into_token_stream(),
            None if self.spec[id].params.is_empty() => quote!(()),
            None => self.path(&self.spec[id].name, "Params"),
        }
    }

    pub(crate) fn scalar_type(&self, scalar: Scalar) -> TokenStream {
        match scalar {
            Scalar::Int(int) => int_type(int).into_token_stream(),
            Scalar::F32 => quote!(f32),
            Scalar::F64 => quote!(f64),
            Scalar::Bool => quote!(bool),
            Scalar::Enum(id) => self.path(&self.spec[id].name, ""),
            Scalar::Bits(id) if self.spec.target == Some(id) => quote!(rt::Target),
            Scalar::Bits(id) => self.path(&self.spec[id].name, ""),
        }
    }

    /// The `rt::Scalar` that encodes a number of fixed width: its integer's, if not every one is a value.
    pub(crate) fn encoding(&self, number: &Number) -> TokenStream {
        match number.form {
            Form::Fixed(int) if number.is_checked || matches!(number.value, Scalar::Int(_)) => {
                int_encoding(int)
            }
            Form::Fixed(_) | Form::Word { .. } | Form::Code(_) | Form::Coded(_) => {
                self.scalar_type(number.value)
            }
        }
    }

    /// What is encoded for a number's value.
    pub(crate) fn raw(&self, number: &Number, value: TokenStream) -> TokenStream {
        let raw = int_type(self.spec.scalar_repr(number.value));
        if number.is_checked {
            quote!(#raw::from(#value))
        } else {
            value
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

    /// The value of an enum for an integer of its own type, which always has one.
    pub(crate) fn enum_of(&self, id: EnumId, raw: &TokenStream) -> TokenStream {
        let ty = self.path(&self.spec[id].name, "");
        match self.spec[id].is_open {
            true => quote!(#ty(#raw)),
            false => quote!(<#ty as rt::Closed>::from_raw(#raw).unwrap_or_default()),
        }
    }

    /// The path of the variant with this value, if there is one.
    pub(crate) fn variant(&self, id: EnumId, value: i128) -> Option<TokenStream> {
        let index = self.spec[id]
            .variants
            .iter()
            .position(|variant| variant.value == value)?;
        let (ty, name) = (
            self.path(&self.spec[id].name, ""),
            &self.variant_names(id)[index],
        );
        Some(quote!(#ty::#name))
    }
}

/// The method of each run of a `bits`, and the names that those leave.
pub(crate) fn run_names(item: &Bits) -> (Vec<Ident>, Namespace) {
    let mut names = Namespace::reserving(&["clone", "default"]);
    (
        names.claim_all(item.runs.iter().map(|run| run.name.text.as_str())),
        names,
    )
}

/// The name of each item, and whether that is also a value in Rust, which a pattern would take it for.
fn item_names(spec: &Spec) -> impl Iterator<Item = (&Name, bool)> {
    (spec.structs.iter().map(|item| (&item.name, false)))
        .chain(spec.enums.iter().map(|item| (&item.name, item.is_open)))
        .chain(spec.bits.iter().map(|item| (&item.name, true)))
        .chain(spec.consts.iter().map(|item| (&item.name, true)))
}

/// The locals of generated code and of the derives in it start in lower case or with `_`, so nothing clashes
/// with an item that is declared under a name in upper case and exported under its own.
fn aliases<'a>(spec: &'a Spec, globals: &mut HashSet<String>) -> HashMap<&'a str, Ident> {
    let could_clash = |&(name, is_value): &(&Name, bool)| match name.text.as_str() {
        "usize" | "isize" | "str" | "char" => true,
        text => text.starts_with("__") || (is_value && !text.starts_with(char::is_uppercase)),
    };
    let alias = |(name, _): (&'a Name, bool)| {
        // The `_` keeps it from the names that are made from a struct's.
        let mut alias = format!("Spec{}_", upper_camel_case(&name.text));
        while !globals.insert(alias.clone()) {
            alias.push('_');
        }
        (name.text.as_str(), ident(&alias))
    };
    item_names(spec).filter(could_clash).map(alias).collect()
}

/// A module that has a file's types also has those of the files that it uses.
fn modules(spec: &Spec, outer: &Outer) -> HashMap<FileId, TokenStream> {
    let file_named = |name: &str| {
        spec.sources
            .files
            .iter()
            .position(|file| file.name == name)
            .map(FileId)
    };
    let mapped = outer
        .modules
        .iter()
        .filter_map(|(name, module)| Some((file_named(name)?, module.clone())));
    let mut modules: HashMap<FileId, TokenStream> = mapped.collect();
    let mut pending: Vec<FileId> = modules.keys().copied().collect();
    pending.sort();
    while let Some(file) = pending.pop() {
        let structs = spec
            .structs
            .iter()
            .filter(|item| item.name.span.file == file);
        for (_, field) in structs.flat_map(|item| item.fields()) {
            field.ty.walk(&mut |ty| {
                let name = match (ty, ty.as_number().map(|number| number.value)) {
                    (Type::Struct { id, .. }, _) => &spec[*id].name,
                    (_, Some(Scalar::Enum(id))) => &spec[id].name,
                    (_, Some(Scalar::Bits(id))) => &spec[id].name,
                    _ => return,
                };
                if !modules.contains_key(&name.span.file) {
                    modules.insert(name.span.file, modules[&file].clone());
                    pending.push(name.span.file);
                }
            });
        }
    }
    modules
}
