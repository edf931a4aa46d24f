//! Finding the types and expressions inside a member.

use super::{
    Expr, ExprKind, ExtentId, ExtentUsage, Field, Int, Member, MemberId, MemberKind, Number,
    NumberEncoding, Placement, Repeat, Role, Scalar, Source, Spec, Struct, Type, VarId, VarKind,
};

impl Spec {
    /// The integer whose bits a scalar is stored as.
    pub fn scalar_repr(&self, scalar: Scalar) -> Int {
        let unsigned = |bytes| Int {
            bytes,
            is_signed: false,
        };
        match scalar {
            Scalar::Int(int) => int,
            Scalar::F32 => unsigned(4),
            Scalar::F64 => unsigned(8),
            Scalar::Bool => unsigned(1),
            Scalar::Enum(id) => self[id].repr,
            Scalar::Bits(id) => self[id].repr,
        }
    }

    /// The number of bytes that a scalar takes.
    pub fn scalar_size(&self, scalar: Scalar) -> usize {
        self.scalar_repr(scalar).bytes.into()
    }

    /// The number of bits that a number takes, if that is a constant.
    pub fn bit_size(&self, number: &Number) -> Option<u64> {
        use NumberEncoding as E;
        match &number.encoding {
            E::Fixed => Some(8 * self.scalar_size(number.value) as u64),
            E::Bits { width, .. } => Some((*width).into()),
            E::Joined(_) => Some(0),
            E::Shifted(inner) | E::Mapped(_, inner) => self.bit_size(inner),
            E::Width(_)
            | E::Code(_)
            | E::BitWidth { .. }
            | E::Golomb { .. }
            | E::Leftover
            | E::Forms(_)
            | E::Digits(_) => None,
        }
    }

    /// The bits that a packed field takes, counted from the start of its first byte.
    pub fn packed_bits(&self, field: &Field) -> Option<std::ops::Range<u64>> {
        let first = u64::from(field.first_bit.filter(|_| field.is_packed)?);
        Some(first..first + self.bit_size(field.ty.as_number()?)?)
    }

    /// Whether a type may take other than whole bytes.
    pub fn is_ragged(&self, ty: &Type) -> bool {
        ty.is_ragged(&|id| self[id].layout.ends_inside_byte)
    }

    /// Whether the byte order has a say in a number.
    pub fn has_byte_order(&self, number: &Number) -> bool {
        use NumberEncoding as E;
        let is_word = |width: u64| width > 8 && width.is_multiple_of(8);
        match &number.encoding {
            _ if matches!(number.value, Scalar::Enum(id) if self[id].is_byte_string) => false,
            E::Fixed | E::Bits { .. } => self.bit_size(number).is_some_and(is_word),
            E::Width(_) => true,
            E::Digits(digits) => digits.numeral.is_bytes(),
            E::Shifted(inner) | E::Mapped(_, inner) => self.has_byte_order(inner),
            E::Forms(forms) => forms
                .forms
                .iter()
                .flatten()
                .any(|part| is_word(part.width().into())),
            E::Code(_) | E::BitWidth { .. } | E::Golomb { .. } | E::Leftover | E::Joined(_) => {
                false
            }
        }
    }

    /// Whether a field is pinned from its struct's start, and depends on where the struct's region ends.
    pub fn is_open_pin(&self, item: &Struct, field: &Field) -> bool {
        matches!(
            field.placement,
            Placement::Pinned {
                base: super::Base::Struct,
                ..
            }
        ) && (field.ty.is_open(&|id| self[id].layout.is_open_ended)
            || item.sight(&field.ty, &|id| self[id].layout.sight) == super::Sight::End)
    }

    /// Whether some bytes are no value of this scalar.
    pub fn scalar_needs_check(&self, scalar: Scalar) -> bool {
        match scalar {
            Scalar::Bool => true,
            Scalar::Enum(id) => !self[id].is_open,
            Scalar::Int(_) | Scalar::F32 | Scalar::F64 | Scalar::Bits(_) => false,
        }
    }
}

impl Expr {
    /// Whether it looks at every element of some array, which a reader pays for.
    pub fn scans(&self) -> bool {
        let mut scans = false;
        self.walk(&mut |expr| {
            scans |= matches!(
                expr.kind,
                ExprKind::Sum(_)
                    | ExprKind::Any(_)
                    | ExprKind::Mask(..)
                    | ExprKind::Over(..)
                    | ExprKind::Equal(..)
            )
        });
        scans
    }

    /// Whether both are written the same way, and so have the same value.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        use ExprKind as K;
        let is_alike = match (&self.kind, &other.kind) {
            (K::Const(a), K::Const(b)) => a == b,
            (K::Var(a), K::Var(b)) | (K::Field(_, a), K::Field(_, b)) => a == b,
            (K::BitRun(_, a), K::BitRun(_, b)) | (K::Opaque(a, _), K::Opaque(b, _)) => a == b,
            (K::In(_, a), K::In(_, b)) | (K::Mask(_, a), K::Mask(_, b)) => a == b,
            (K::Position(a), K::Position(b)) => a == b,
            (K::Item(a), K::Item(b)) => a == b,
            (K::Over(a, ..), K::Over(b, ..)) => a == b,
            (K::Literal(a), K::Literal(b)) => a == b,
            (K::Binary(a, ..), K::Binary(b, ..)) => a == b,
            (K::Observed(a), K::Observed(b)) => a == b,
            (K::StrideOf(a, _), K::StrideOf(b, _)) => a == b,
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
        };
        let mut pairs = self.operands().into_iter().zip(other.operands());
        is_alike && pairs.all(|(a, b)| a.is_same(b))
    }

    /// The variables that it names, in order of appearance.
    pub fn vars(&self) -> Vec<VarId> {
        let mut vars = Vec::new();
        self.walk(&mut |expr| match expr.kind {
            ExprKind::Var(var) if !vars.contains(&var) => vars.push(var),
            _ => {}
        });
        vars
    }
}

impl Struct {
    /// The members in the order in which a reader meets them: a trailer's come first.
    pub fn reading_order(&self) -> impl Iterator<Item = MemberId> + use<> {
        let end = self.members.len();
        let split = self.trailer.as_ref().map_or(end, |trailer| trailer.first.0);
        (split..end).chain(0..split).map(MemberId)
    }

    /// The digits of a type of this struct that is digits in a constant number of bytes, and that number.
    pub fn digits_in_room(&self, ty: &Type) -> Option<(super::Digits, usize)> {
        let region = ty.as_region()?;
        let size = match &region.source {
            Source::Size(size) => &self[*size].value,
            Source::Room { size, .. } => size,
            _ => return None,
        };
        let super::NumberEncoding::Digits(digits) = region.inner.as_number()?.encoding else {
            return None;
        };
        Some((digits, size.as_const()?.try_into().ok()?)).filter(|_| !digits.numeral.is_bytes())
    }

    /// The extents that a field or parameter is derived from.
    pub fn sources_of(&self, var: VarId) -> &[ExtentId] {
        match (&self[var].kind, self.field_of(var).map(|field| &field.role)) {
            (VarKind::Param { derived_from, .. }, _) => derived_from,
            (_, Some(Role::Measured(extents))) => extents,
            _ => &[],
        }
    }

    /// A member's offset, and a pool's size: the extents that padding can change.
    pub fn paddable_extents(&self, id: MemberId) -> impl Iterator<Item = ExtentId> + use<> {
        let (offset, size) = match &self[id].kind {
            MemberKind::Pool(pool) => (pool.offset.map(|(offset, _)| offset), pool.size),
            MemberKind::Field(field) => match field.placement {
                Placement::At { offset, .. } | Placement::Pooled { offset, .. } => {
                    (Some(offset), None)
                }
                Placement::Next | Placement::Pinned { .. } => (None, None),
            },
            _ => (None, None),
        };
        offset.into_iter().chain(size)
    }

    /// Whether a member is a field that can be absent: it has a condition and no default.
    pub fn is_optional(&self, id: MemberId) -> bool {
        let has_no_default = |field: &Field| field.default.is_none();
        self[id].condition.is_some() && self[id].as_field().is_some_and(has_no_default)
    }

    /// Whether the next field, skip or pool that takes room always has an `at`, so that a reader has
    /// no need to find this member's end.
    pub fn jump_follows(&self, id: MemberId) -> bool {
        let jumps = |member: &Member| match &member.kind {
            MemberKind::Field(field) => match field.placement {
                Placement::Next => Some(false),
                Placement::At { .. } => Some(member.condition.is_none()),
                Placement::Pooled { .. } | Placement::Pinned { .. } => None,
            },
            MemberKind::Skip(_) => Some(false),
            MemberKind::Pool(pool) => Some(pool.offset.is_some()),
            _ => None,
        };
        self.members[id.0 + 1..].iter().find_map(jumps) == Some(true)
    }

    /// Whether a reader skips the rest of the region for this pool with no size. It skips nothing if
    /// it jumps next, or if another such pool follows whose start no offset counts from.
    pub fn pool_takes_rest(&self, id: MemberId) -> bool {
        let shares_room = self.members.get(id.0 + 1).is_some_and(|next| {
            matches!(&next.kind, MemberKind::Pool(pool) if pool.size.is_none() && pool.base.is_some())
        });
        !shares_room && !self.jump_follows(id)
    }

    /// The expressions that a reader evaluates for a type of this struct.
    pub fn type_exprs<'a>(&'a self, ty: &'a Type) -> Vec<&'a Expr> {
        let mut exprs = Vec::new();
        ty.walk(&mut |ty| {
            exprs.extend(self.own_exprs(ty, |_| true));
            exprs.extend(ty.as_match().map(|choice| &choice.tag));
            exprs.extend(ty.as_number().and_then(Number::joined));
        });
        exprs
    }

    /// The expressions that a writer evaluates while it encodes a type of this struct.
    pub fn given_exprs<'a>(&'a self, ty: &'a Type) -> Vec<&'a Expr> {
        let is_given = |id: ExtentId| {
            matches!(
                self[id].usage,
                ExtentUsage::Given | ExtentUsage::Collects { .. }
            )
        };
        let mut exprs = Vec::new();
        ty.walk(&mut |ty| exprs.extend(self.own_exprs(ty, is_given)));
        exprs
    }

    /// The expressions of a type but not of its parts, with no tag and only the extents that are wanted.
    pub(super) fn own_exprs<'a>(
        &'a self,
        ty: &'a Type,
        is_wanted: impl Fn(ExtentId) -> bool,
    ) -> Vec<&'a Expr> {
        let values = |extents: &[ExtentId]| {
            let wanted = extents.iter().filter(|&&id| is_wanted(id));
            wanted.map(|&id| &self[id].value).collect()
        };
        match ty {
            Type::Number(number) => Vec::from_iter(number.any_width()),
            Type::Bytes { count, .. } => values(count.as_slice()),
            Type::Array(array) => {
                let mut exprs = match &array.repeat {
                    Repeat::Count(count) => values(&[*count]),
                    Repeat::ToEnd => Vec::new(),
                    Repeat::Until { test, .. } | Repeat::While(test) => vec![test],
                    Repeat::Parallel { source, filter, .. } => {
                        [source].into_iter().chain(filter).collect()
                    }
                };
                let carries = array.carries.iter();
                exprs.extend(carries.flat_map(|carry| [&carry.first, &carry.next]));
                exprs
            }
            Type::Struct { args, .. } => values(args),
            Type::Region(region) => match &region.source {
                Source::Size(_) | Source::Codec { .. } => values(region.source.extent().as_slice()),
                Source::Filler { size, .. } | Source::Room { size, .. } => vec![size],
                Source::Entry { pool, offset } => [values(&[*offset]), vec![pool]].concat(),
                Source::Terminator(_) | Source::Delimiter(_) => Vec::new(),
                Source::Via { args, .. } => args.iter().filter_map(super::Operand::expr).collect(),
            },
            Type::Text(_) | Type::Match(_) => Vec::new(),
        }
    }

    /// Every expression in a member, its condition first.
    pub fn member_exprs(&self, id: MemberId) -> Vec<&Expr> {
        let mut exprs: Vec<&Expr> = self[id].condition.iter().collect();
        match &self[id].kind {
            MemberKind::Field(field) => {
                exprs.extend(match &field.placement {
                    Placement::Next => None,
                    Placement::At { offset, .. } | Placement::Pooled { offset, .. } => {
                        Some(&self[*offset].value)
                    }
                    Placement::Pinned { offset, .. } => Some(offset),
                });
                exprs.extend(field.pointer.iter().map(|pointer| &pointer.base));
                exprs.extend(self.type_exprs(&field.ty));
                match &field.role {
                    Role::Computed(value) => exprs.push(value),
                    Role::Checksum(sum) => exprs.extend(sum.exprs()),
                    Role::Stored
                    | Role::Magic(_)
                    | Role::Constant(_)
                    | Role::Measured(_)
                    | Role::Implied(_)
                    | Role::Collected(_) => {}
                }
                exprs.extend(field.check.iter().map(|check| &check.test));
            }
            MemberKind::Let { value: expr, .. }
            | MemberKind::Skip(expr)
            | MemberKind::Aligned(expr)
            | MemberKind::SizeAssert(expr)
            | MemberKind::ChooseOrder(expr) => exprs.push(expr),
            MemberKind::Align(align) => exprs.push(&align.to),
            MemberKind::Assert(check) => exprs.push(&check.test),
            MemberKind::Pool(pool) => {
                let extents = pool.offset.map(|(id, _)| id).into_iter().chain(pool.size);
                exprs.extend(extents.map(|id| &self[id].value));
            }
        }
        exprs
    }
}
