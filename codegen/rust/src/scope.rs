//! One generated function of one struct: its local names, and how it sees the struct's variables.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use bytespec_front::ir::{
    Base, Checksum, Expr, Field, Mark, MemberId, MemberKind, Order, OrderSource, Placement, Role,
    Scalar, Struct, StructId, Type, VarId,
};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::context::Context;
use crate::names::Namespace;
use crate::tokens::{can_fail, number};

/// The locals that generated functions use under these very names.
const RESERVED: &[&str] = &[
    "e", "order", "origin", "params", "r", "rng", "rt", "w", "Err", "None", "Ok", "Some", "SPEC",
];

/// What a function does, which decides what its variables are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Reads an owned value.
    Owned,
    /// Makes a view, checking as much as the reader asks for.
    View,
    /// Makes a view of a struct with a stride, without looking at a byte.
    Locate,
    /// Reads one field or element of a view that was made before.
    Access,
    /// Writes `self`.
    Write,
    /// Makes up an owned value.
    Random,
}

impl Mode {
    pub(crate) fn is_view(self) -> bool {
        matches!(self, Self::View | Self::Locate | Self::Access)
    }
}

#[derive(Clone)]
pub(crate) struct Scope<'a> {
    pub(crate) cx: &'a Context<'a>,
    pub(crate) id: StructId,
    pub(crate) item: &'a Struct,
    pub(crate) mode: Mode,
    shared: Rc<Shared>,
}

/// What a local is for, and the member that it belongs to, if any.
type Purpose = (Option<MemberId>, String);

struct Shared {
    locals: Vec<Ident>,
    /// Further locals by purpose, and the names that they must avoid.
    temporaries: RefCell<(HashMap<Purpose, Ident>, Namespace)>,
    /// The variables that an expression outside their own `where` names.
    referenced: HashSet<VarId>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(cx: &'a Context<'a>, id: StructId, mode: Mode) -> Self {
        let item = &cx.spec[id];
        let mut names = Namespace::reserving(RESERVED);
        let locals = item.vars.iter().map(|var| {
            let name = if var.name.text == "_" {
                "unnamed"
            } else {
                &var.name.text
            };
            names.claim_avoiding(name, |name| cx.globals.contains(name))
        });
        let locals = locals.collect();
        let referenced = (0..item.members.len()).map(MemberId).flat_map(|member| {
            let own = item[member].as_field().map(|field| field.var);
            let vars = item.member_exprs(member).into_iter().flat_map(Expr::vars);
            vars.filter(move |&var| Some(var) != own)
        });
        let temporaries = RefCell::new((HashMap::new(), names));
        let shared = Rc::new(Shared {
            locals,
            temporaries,
            referenced: referenced.collect(),
        });
        Self {
            cx,
            id,
            item,
            mode,
            shared,
        }
    }

    pub(crate) fn in_mode(&self, mode: Mode) -> Self {
        Self {
            mode,
            ..self.clone()
        }
    }

    pub(crate) fn local(&self, var: VarId) -> &Ident {
        &self.shared.locals[var.0]
    }

    fn temporary(&self, member: Option<MemberId>, purpose: &str) -> Ident {
        let (known, names) = &mut *self.shared.temporaries.borrow_mut();
        let claim = || {
            let owner = member
                .map(|id| without_underscores(self.member_name(id)))
                .unwrap_or_default();
            let name = if owner.is_empty() {
                purpose.to_owned()
            } else {
                format!("{owner}_{purpose}")
            };
            names.claim_avoiding(&name, |name| self.cx.globals.contains(name))
        };
        known
            .entry((member, purpose.to_owned()))
            .or_insert_with(claim)
            .clone()
    }

    /// A local that hides no variable of the struct.
    pub(crate) fn temp(&self, purpose: &str) -> Ident {
        self.temporary(None, purpose)
    }

    /// A local that belongs to one member.
    pub(crate) fn temp_of(&self, member: MemberId, purpose: &str) -> Ident {
        self.temporary(Some(member), purpose)
    }

    /// The local that holds a mark's absolute position.
    pub(crate) fn mark(&self, mark: Mark) -> Ident {
        match mark {
            Mark::Start => self.temp("start"),
            Mark::Before(member) => self.temp_of(member, "start"),
            Mark::After(member) => self.temp_of(member, "end"),
            Mark::End => self.temp("end"),
        }
    }

    pub(crate) fn base(&self, base: Base) -> TokenStream {
        match base {
            Base::Struct => self.mark(Mark::Start).into_token_stream(),
            Base::File => quote!(0),
        }
    }

    /// A member's segment in the path of an error.
    pub(crate) fn member_name(&self, member: MemberId) -> &'a str {
        let var = match &self.item[member].kind {
            MemberKind::Field(field) => field.var,
            MemberKind::Let { var, .. } => *var,
            MemberKind::Pool(pool) => pool.var,
            MemberKind::Skip(_) | MemberKind::Align(_) => return "_",
            _ => return "",
        };
        &self.item[var].name.text
    }

    pub(crate) fn is_referenced(&self, var: VarId) -> bool {
        self.shared.referenced.contains(&var)
    }

    /// The fields that the owned value has.
    pub(crate) fn stored_fields(&self) -> impl Iterator<Item = (MemberId, &'a Field)> + use<'a> {
        self.item.fields().filter(|(_, field)| is_stored(field))
    }

    pub(crate) fn selects_order(&self) -> bool {
        self.item.fields().any(|(_, field)| field.selects_order)
    }

    /// Whether a field is absent, with no default, when its condition is false.
    pub(crate) fn is_optional(&self, member: MemberId, field: &Field) -> bool {
        self.item[member].condition.is_some() && field.default.is_none()
    }

    /// Whether making a view reads this field only when it checks everything.
    pub(crate) fn is_gated(&self, field: &Field) -> bool {
        self.mode == Mode::View
            && match field.placement {
                Placement::Pinned { .. } => true,
                Placement::Pooled { .. } => !self.is_referenced(field.var),
                Placement::Next | Placement::At { .. } => false,
            }
    }

    /// The `Reader` or `Writer`.
    pub(crate) fn cursor(&self) -> Ident {
        format_ident!("{}", if self.mode == Mode::Write { "w" } else { "r" })
    }

    /// `value`, with the member's name on any error in it.
    pub(crate) fn guarded(&self, member: MemberId, value: TokenStream) -> TokenStream {
        let (cursor, name) = (self.cursor(), self.member_name(member));
        match self.mode {
            Mode::Random | Mode::Access => value,
            _ if can_fail(&value) => quote!(#cursor.field(#name, |#cursor| Ok(#value))?),
            _ => value,
        }
    }

    /// `result`, with this name on its error. A single call needs no closure around it, which reads
    /// better and leaves the compiler nothing to decide about inlining.
    pub(crate) fn named(&self, name: &str, result: impl ToTokens) -> TokenStream {
        let (cursor, result) = (self.cursor(), result.into_token_stream());
        let first = result
            .clone()
            .into_iter()
            .next()
            .map(|token| token.to_string());
        if matches!(first.as_deref(), Some("r" | "w" | "rt" | "<")) && !can_fail(&result) {
            return quote!(#result.in_field(#name, #cursor.position()));
        }
        quote!(#cursor.field(#name, |#cursor| #result))
    }

    /// A member's condition, if it has one.
    pub(crate) fn condition(&self, member: MemberId) -> Option<TokenStream> {
        let condition = self.item[member].condition.as_ref()?;
        if self.is_paid(condition) {
            let local = self.temp_of(member, "holds");
            return Some(quote!(#local));
        }
        Some(self.guarded(member, self.expr(condition).tokens))
    }

    /// Whether a reader pays for this condition, and so must evaluate it only once.
    pub(crate) fn is_paid(&self, condition: &Expr) -> bool {
        matches!(self.mode, Mode::Owned | Mode::View) && condition.scans()
    }

    /// Gives a condition that is paid for the local that [`condition`](Self::condition) names.
    pub(crate) fn bind_condition(&self, member: MemberId, is_gated: bool) -> Option<TokenStream> {
        let condition = self.item[member]
            .condition
            .as_ref()
            .filter(|condition| self.is_paid(condition))?;
        let (local, test) = (
            self.temp_of(member, "holds"),
            self.guarded(member, self.expr(condition).tokens),
        );
        let gate = is_gated.then(|| quote!(r.is_validating() &&));
        Some(quote!(let #local = #gate #test;))
    }

    /// `statements`, if the member's condition holds.
    pub(crate) fn when_present(&self, member: MemberId, statements: TokenStream) -> TokenStream {
        match self.condition(member) {
            Some(condition) if !statements.is_empty() => quote!(if #condition { #statements }),
            _ => statements,
        }
    }

    /// `value` if `condition` holds, else the field's default or nothing.
    pub(crate) fn or_absent(
        &self,
        condition: Option<TokenStream>,
        field: &Field,
        value: TokenStream,
    ) -> TokenStream {
        match (condition, self.default(field)) {
            (None, _) => value,
            (Some(condition), Some(default)) => quote!(if #condition { #value } else { #default }),
            (Some(condition), None) => quote!(if #condition { Some(#value) } else { None }),
        }
    }

    pub(crate) fn default(&self, field: &Field) -> Option<TokenStream> {
        Some(self.cx.literal(value_scalar(&field.ty)?, field.default?))
    }

    /// The value of a byte order.
    pub(crate) fn order(&self, order: Order) -> TokenStream {
        match order {
            Order::Inherited if self.item.order == OrderSource::Open => quote!(e),
            Order::Chosen => quote!(order),
            _ => self.order_type(order),
        }
    }

    pub(crate) fn order_type(&self, order: Order) -> TokenStream {
        match order {
            Order::Inherited if self.item.order == OrderSource::Open => {
                self.cx.endian.to_token_stream()
            }
            Order::Little | Order::Inherited => quote!(rt::Le),
            Order::Big => quote!(rt::Be),
            Order::Native => quote!(rt::NativeEndian),
            Order::Chosen => quote!(rt::ByteOrder),
        }
    }

    /// The order in which a scalar in a field of this order is encoded.
    pub(crate) fn scalar_order(&self, scalar: Scalar, order: Order) -> TokenStream {
        let is_byte_string = matches!(scalar, Scalar::Enum(id) if self.cx.spec[id].is_byte_string);
        self.order(if is_byte_string { Order::Big } else { order })
    }

    /// The order that a struct in a field of this order is given.
    pub(crate) fn order_for(&self, id: StructId, order: Order) -> Order {
        if self.cx.spec[id].order == OrderSource::Open {
            order
        } else {
            Order::Little
        }
    }

    /// The `rt::Checksum` of a field.
    pub(crate) fn checksum(&self, field: &Field, sum: &Checksum) -> TokenStream {
        let algorithm = format_ident!("{}", sum.algorithm.runtime);
        let size =
            number(value_scalar(&field.ty).map_or(8, |scalar| self.cx.spec.scalar_size(scalar)));
        let (order, addend) = (self.order(field.order), number(sum.addend));
        let adjustment = match (sum.is_negated, sum.addend) {
            (true, _) => quote!(.taken_from(#addend)),
            (false, 0) => quote!(),
            (false, _) => quote!(.added_to(#addend)),
        };
        quote!(rt::Checksum::new(rt::Algorithm::#algorithm, #size, #order.order()) #adjustment)
    }

    /// The positions that a checksum takes as zeros.
    pub(crate) fn holes(&self, sum: &Checksum) -> TokenStream {
        let holes = sum.zeroed.iter().map(|&member| {
            let (start, end) = (
                self.mark(Mark::Before(member)),
                self.mark(Mark::After(member)),
            );
            quote!(#start..#end)
        });
        quote!(&[#(#holes),*])
    }
}

pub(crate) fn is_stored(field: &Field) -> bool {
    matches!(field.role, Role::Stored) && !matches!(field.placement, Placement::Pinned { .. })
}

/// The scalar that holds a type's value, if one does.
pub(crate) fn value_scalar(ty: &Type) -> Option<Scalar> {
    ty.content().as_number().map(|number| number.value)
}

/// A name without the `_` around it, unless it would then start with a digit.
fn without_underscores(name: &str) -> &str {
    let trimmed = name.trim_matches('_');
    if trimmed.starts_with(|first: char| first.is_ascii_digit()) {
        name
    } else {
        trimmed
    }
}
