//! Follows the bits of members that may start or end inside a byte.
//!
//! A case's position is in whole bytes, rounded down, and its phase is the number of bits after those.

use super::case::Case;
use super::facts::Facts;
use super::members::{Walk, any_phase};
use super::size::Size;
use crate::analysis::code;
use crate::analysis::number::Number;
use crate::congruence::Congruence;
use crate::diagnostic::Diagnostic;
use crate::ir::{
    self, BinaryOp, Expr, ExtentId, Interval, MemberId, MemberKind, NumberEncoding, Placement,
    Repeat, Role, StructId, Type,
};

const ALIGN_FIRST: &str = "put `align 1` before it, or skip the bits with a member such as `_: u3`";

/// "3 bits", "3 or 5 bits" and the like.
pub(super) fn describe(phase: &Number) -> String {
    match phase.single() {
        Some(1) => "1 bit".to_owned(),
        _ => format!("{phase} bits"),
    }
}

/// The type inside any arrays.
fn leaf(ty: &Type) -> &Type {
    if let Type::Array(array) = ty {
        leaf(&array.element)
    } else {
        ty
    }
}

impl<'a> Walk<'_, 'a> {
    /// Whether a type may take other than whole bytes.
    pub(super) fn is_ragged(&self, ty: &Type) -> bool {
        ty.is_ragged(&|id| self.checker.raggedness.ends_inside[id.0])
    }

    /// The phase of a case, unless that is certainly 0.
    pub(super) fn open_byte(&self, case: &Case) -> Option<Number> {
        case.phase
            .resolve(&self.terms, &case.facts)
            .filter(|phase| phase.single() != Some(0))
    }

    /// Rejects a member that may start inside a byte, and goes on as if it did not.
    pub(super) fn require_whole(&mut self, case: &mut Case, id: MemberId, what: &str) {
        if let Some(phase) = self.open_byte(case) {
            self.starts_inside(
                id,
                what,
                &format!("{} into a byte", describe(&phase)),
                ALIGN_FIRST,
            );
        }
        case.phase = Size::exact(0);
    }

    fn starts_inside(&mut self, id: MemberId, what: &str, place: &str, hint: &str) {
        if !self.is_checking {
            return;
        }
        let mut error = Diagnostic::new(
            code::STARTS_INSIDE_BYTE,
            format!("{what} must start at a whole byte"),
        )
        .label(self.item[id].span, format!("this can be {place}"));
        if let Some(holder) = self.checker.raggedness.starts_inside[self.id.0] {
            error = error.label(
                holder,
                format!("`{}` can start inside a byte here", self.item.name.text),
            );
        }
        self.checker.errors.push(error.hint(hint));
    }

    /// Notes where a member starts, and rejects it if it needs a whole byte to start at.
    pub(super) fn start_member(&mut self, case: &mut Case, id: MemberId) {
        let (item, Some(phase)) = (self.item, self.open_byte(case)) else {
            return self.note_first_bit(id, Number::exact(0));
        };
        self.note_first_bit(id, phase);
        let what = match &item[id].kind {
            _ if item
                .trailer
                .as_ref()
                .is_some_and(|trailer| trailer.first == id) =>
            {
                "a trailer"
            }
            MemberKind::Field(field) if !matches!(field.placement, Placement::Next) => {
                "a field with `at`"
            }
            MemberKind::Field(field) if field.selects_order => {
                "a field that selects the byte order"
            }
            MemberKind::Field(field) if matches!(field.role, Role::Checksum(_)) => "a checksum",
            MemberKind::Skip(size) if !matches!(size.as_const(), Some(1..=8)) => {
                "a skip of other than 1 to 8 bytes"
            }
            MemberKind::Aligned(to) if to.span != item[id].span => "what is `aligned`",
            MemberKind::Pool(_) => "a pool",
            _ => return,
        };
        self.require_whole(case, id, what);
    }

    fn note_first_bit(&mut self, id: MemberId, phase: Number) {
        if self.is_checking && self.checker.spec.has_bits {
            let known = self.findings.first_bits.entry(id);
            known
                .and_modify(|known| *known = known.join(&phase))
                .or_insert(phase);
        }
    }

    /// Notes the phase between two members, or at the end.
    pub(super) fn note_phases(&mut self, cases: &[Case]) {
        if self.is_checking && self.checker.spec.has_bits {
            let phase = cases.iter().find_map(|case| self.open_byte(case));
            self.findings.open_bytes.push(phase.is_some());
        }
    }

    /// Goes to the next whole byte for an `align`. The bits count for the member before it, which is there for that.
    pub(super) fn finish_byte(&mut self, case: &mut Case, id: MemberId) {
        let size = match self.open_byte(case) {
            Some(phase) if phase.contains(0) => Interval::BOOL.into(),
            phase => Number::exact(phase.is_some().into()),
        };
        if self.checker.spec.has_bits {
            case.phase = Size::exact(0);
            self.advance(case, MemberId(id.0 - 1), &size.into());
        }
    }

    /// The whole bytes that a type moves a case on by. It sets the case's phase.
    pub(super) fn pass_bits(
        &mut self,
        case: &mut Case,
        id: MemberId,
        ty: &'a Type,
    ) -> Option<Size> {
        let start = self.open_byte(case);
        let is_array = matches!(ty, Type::Array(_));
        let is_shifted = start.is_some() || is_array && self.is_ragged(ty);
        let whole_only = match leaf(ty) {
            Type::Number(number) if number.is_digits() => Some("digits"),
            Type::Number(number) if number.is_padding() => Some("`zeros(..)`"),
            Type::Number(number) => (self.checker.spec.bit_size(number) > Some(64)
                && number.is_word())
            .then_some("an integer of 128 bits"),
            Type::Struct { .. } | Type::Array(_) | Type::Match(_) => None,
            Type::Bytes { .. } => Some("bytes"),
            Type::Text(_) => Some("text"),
            Type::Region(region) => Some(if matches!(region.inner, Type::Text(_)) {
                "text"
            } else {
                "a region"
            }),
        };
        if let Some(what) = whole_only {
            self.require_whole(case, id, what);
            return self.type_size(&case.facts, id, ty);
        }
        let was_in_bits = std::mem::replace(&mut self.is_in_bits, true);
        let bits = self.type_size(&case.facts, id, ty);
        self.is_in_bits = was_in_bits;
        let (mut bytes, mut phase) = case.phase.plus(&bits?).in_bytes();
        if let Type::Struct { id: inner, .. } = *leaf(ty)
            && is_shifted
        {
            if self.is_checking {
                self.checker.raggedness.shift(inner, self.item[id].span);
            }
            // Where such a struct ends says nothing about where it started.
            if self.checker.raggedness.realigns[inner.0] {
                let end = self
                    .checker
                    .end_of(self.id, inner, Vec::new(), true, self.depth)?
                    .1;
                let unmoved = start.unwrap_or(Number::exact(0));
                (bytes, phase) = (
                    Size::unknown(),
                    if is_array { end.join(&unmoved) } else { end }.into(),
                );
            }
        }
        if matches!(ty, Type::Array(array) if matches!(array.repeat, Repeat::ToEnd)) {
            (bytes, phase) = (Size::unknown(), Size::exact(0));
        }
        case.phase = phase;
        Some(bytes)
    }

    /// The size of a ragged type that has a region to itself, and so must come to whole bytes.
    pub(super) fn whole_size(&mut self, facts: &Facts, id: MemberId, ty: &'a Type) -> Option<Size> {
        let mut case = Case {
            facts: facts.clone(),
            ..Case::start()
        };
        let size = self.pass_bits(&mut case, id, ty)?;
        Some(if self.require_whole_end(&mut case, id) {
            size
        } else {
            Size::unknown()
        })
    }

    /// Rejects the content of a region if it may end inside a byte, and says whether it passed.
    pub(super) fn require_whole_end(&mut self, case: &mut Case, id: MemberId) -> bool {
        let phase = self.open_byte(case);
        if let Some(phase) = phase.as_ref().filter(|_| self.is_checking) {
            let error = Diagnostic::new(code::ENDS_INSIDE_BYTE, "this must take whole bytes")
                .label(
                    self.item[id].span,
                    format!("its content can end {} into a byte", describe(phase)),
                )
                .hint("put the content in a struct that ends with `align 1`");
            self.checker.errors.push(error);
        }
        case.phase = Size::exact(0);
        phase.is_none()
    }

    /// The size of a struct in bits, from the start of a byte.
    pub(super) fn struct_bits(
        &mut self,
        facts: &Facts,
        id: MemberId,
        inner: StructId,
        args: &[ExtentId],
    ) -> Option<Size> {
        let args = self.arguments(facts, id, inner, args)?;
        let (bytes, phase) = self
            .checker
            .end_of(self.id, inner, args, false, self.depth)?;
        Some(Size::from(bytes).in_bits().plus(&phase.into()))
    }

    /// The size of a number in bits.
    pub(super) fn number_bits(
        &mut self,
        facts: &Facts,
        id: MemberId,
        number: &ir::Number,
    ) -> Option<Size> {
        use NumberEncoding as E;
        let steps = |least: u64, step| {
            Number::new(
                &Interval::new(least.into(), i128::MAX).into(),
                Congruence::new(least.into(), &[step]),
            )
        };
        Some(match &number.encoding {
            E::Fixed | E::Bits { .. } | E::Joined(_) => {
                Size::exact(self.checker.spec.bit_size(number)?.into())
            }
            E::Width(width) => self.width(facts, id, width)?.in_bits(),
            E::BitWidth { width, .. } => self.bit_width(facts, id, width)?,
            E::Code(code) if code.is_anchor() => Size::exact(0),
            E::Code(code) => steps(8 * code.min_size, 8)?.into(),
            E::Digits(digits) => steps(if digits.numeral.is_bytes() { 0 } else { 8 }, 8)?.into(),
            E::Golomb { .. } => steps(1, 2)?.into(),
            E::Leftover => any_phase().into(),
            E::Shifted(inner) | E::Mapped(_, inner) => self.number_bits(facts, id, inner)?,
            E::Forms(forms) => {
                let sizes = forms
                    .widths()
                    .filter_map(|(width, may_grow)| steps(width, 8 * i128::from(may_grow)));
                sizes.reduce(|all, size| all.join(&size))?.into()
            }
        })
    }

    fn bit_width(&mut self, facts: &Facts, id: MemberId, width: &Expr) -> Option<Size> {
        self.check_presence(facts, width, id);
        self.allowed_value(
            facts,
            width,
            &Interval::new(0, 64).into(),
            code::BAD_WIDTH,
            |value| {
                Diagnostic::new(code::BAD_WIDTH, "this width is never from 0 to 64")
                    .label(width.span, format!("this is {value}"))
            },
        )
    }

    /// The size in bytes of something whose size was just found in the unit of the moment.
    pub(super) fn as_bytes(&self, size: &Number) -> Number {
        match self.is_in_bits {
            true => size.apply(BinaryOp::Div, &Number::exact(8)),
            false => size.clone(),
        }
    }
}
