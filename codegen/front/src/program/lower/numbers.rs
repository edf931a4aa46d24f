//! Numbers as operations.

use super::context::{Lowerer, Mode};
use crate::ir::{self, Field, Int, NumberEncoding, Order, Scalar, ValueSet, VarId};
use crate::program::coding::Coding;
use crate::program::hints::Choice;
use crate::program::op::{Draw, Form, Number, Op, Source};
use crate::program::term::{Limit, Term};

impl Lowerer<'_> {
    /// A number of a field. It is the field's value if `is_whole`, and else a part of that.
    pub(super) fn number(&self, number: &ir::Number, field: &Field, is_whole: bool) -> Number {
        let (spec, value) = (self.program.spec, number.value);
        let repr = spec.scalar_repr(value);
        let order = match value {
            Scalar::Enum(id) if spec[id].is_byte_string => Order::Big,
            _ if number.is_word() || spec.has_byte_order(number) => field.order,
            _ => field.bit_order,
        };
        let form = match &number.encoding {
            NumberEncoding::Fixed => Form::Fixed(repr),
            NumberEncoding::Width(width) => Form::Word {
                width: self.size(width),
                is_signed: repr.is_signed,
            },
            NumberEncoding::Code(code) if number.int().is_some() => Form::Code(code),
            _ => Form::Coded(self.coding(number, field).into()),
        };
        Number {
            value,
            draw: (self.mode == Mode::Draw).then(|| self.draw(number, field.var, is_whole)),
            form,
            order: self.order(order),
            is_checked: spec.scalar_needs_check(value),
        }
    }

    /// The operation of a number, whose value is a target if the field `points`.
    pub(super) fn following(&self, number: Number, field: &Field) -> Op {
        let spec = self.program.spec;
        let (Some(pointer), Some(id), false) = (&field.pointer, spec.target, self.mode.is_view())
        else {
            return Op::Number(number);
        };
        let source = Source::Follow {
            base: self.size(&pointer.base),
            is_back: pointer.is_back,
            is_signed: spec.scalar_repr(number.value).is_signed,
            target: Op::Number(Number {
                value: Scalar::Bits(id),
                form: Form::Coded(Coding::Computed(None).into()),
                draw: None,
                ..number
            }),
        };
        Op::Number(number).inside(source)
    }

    fn coding(&self, number: &ir::Number, field: &Field) -> Coding {
        use NumberEncoding as E;
        let (repr, order) = (
            self.program.spec.scalar_repr(number.value),
            self.order(field.bit_order),
        );
        let word = |width| Coding::Word {
            width,
            is_signed: repr.is_signed,
        };
        match &number.encoding {
            E::Fixed => word(Term::int(repr.bytes)),
            E::Width(width) => word(self.size(width)),
            E::Code(code) => Coding::Code(code),
            &E::Bits { width, is_signed } => Coding::Bits {
                width,
                is_signed,
                order,
                first_bit: field.first_bit.unwrap_or(0),
            },
            E::BitWidth { width, is_signed } => Coding::BitWidth {
                width: self.size(width),
                is_signed: *is_signed,
                order,
            },
            &E::Golomb { is_signed } => Coding::Golomb { is_signed, order },
            E::Leftover => Coding::Leftover(order),
            E::Shifted(inner) => Coding::Shifted(self.coding(inner, field).into(), order),
            E::Mapped(mapping, inner) => Coding::Mapped(mapping, self.coding(inner, field).into()),
            E::Forms(forms) => Coding::Forms(forms.clone(), order),
            E::Digits(digits) => Coding::Digits(*digits),
            E::Joined(value) => Coding::Computed(
                self.mode
                    .is_reading()
                    .then(|| self.term(value).fitted(Limit::Int(repr))),
            ),
        }
    }

    /// How to make up a number that is the variable if `is_whole`, and else a part of it.
    pub(super) fn draw(&self, number: &ir::Number, var: VarId, is_whole: bool) -> Draw {
        let (spec, hints) = (
            self.program.spec,
            self.program.hints(Choice::Var(self.id, var)),
        );
        let all = match (&number.encoding, number.value) {
            (NumberEncoding::Forms(forms), _) => forms.values.clone(),
            (&NumberEncoding::Bits { width, is_signed }, _) => {
                ir::bit_bounds(width, is_signed).into()
            }
            (_, Scalar::Enum(id)) => spec[id].bounds().into(),
            (_, other) => number
                .bounds()
                .unwrap_or(spec.scalar_repr(other).bounds())
                .into(),
        };
        let allowed = Some(all.intersection(&self.item[var].values))
            .filter(|set| is_whole && !set.is_empty())
            .unwrap_or(all);
        let steering = |values: ValueSet, mut hints: Vec<i128>| {
            hints.retain(|&hint| values.contains(hint));
            Draw::Steering(values, hints)
        };
        match (number.value, hints) {
            _ if number.is_padding() => Draw::Length,
            _ if number.code().is_some_and(ir::NumberCode::is_anchor) => Draw::OneOf(vec![0]),
            (Scalar::Int(_), _)
                if self
                    .item
                    .field_of(var)
                    .is_some_and(|field| field.pointer.is_some()) =>
            {
                steering(allowed, Vec::new())
            }
            (Scalar::Int(_), Some(hints)) => steering(allowed, hints),
            // Few of the others would fit in their frame.
            (Scalar::Int(_), None)
                if number.is_digits()
                    || number.joined().is_some()
                    || number.code().is_some_and(|code| code.is_extern) =>
            {
                steering(allowed, Vec::new())
            }
            (Scalar::Int(Int { bytes: 16, .. }), None) if number.is_word() => {
                Draw::Bits(Vec::new())
            }
            (Scalar::Int(_), None) if number.any_width().is_some() => Draw::Bits(Vec::new()),
            (Scalar::F32 | Scalar::F64, _) => Draw::Bits(Vec::new()),
            (Scalar::Int(_), None) => Draw::Any(allowed),
            (Scalar::Bool, _) => Draw::OneOf(vec![0, 1]),
            (Scalar::Enum(id), hints) => {
                let named = spec[id].variants.iter().map(|variant| variant.value);
                match spec[id].is_open {
                    true => steering(
                        allowed,
                        named.take(64).chain(hints.unwrap_or_default()).collect(),
                    ),
                    false => Draw::OneOf(named.collect()),
                }
            }
            (Scalar::Bits(id), _) => {
                let wide = spec[id]
                    .runs
                    .iter()
                    .enumerate()
                    .filter(|(_, run)| run.width > 1);
                let steered = wide.filter_map(|(index, run)| {
                    let hints = self.program.hints(Choice::Run(id, index))?;
                    Some((run.clone(), steering(run.bounds().into(), hints)))
                });
                Draw::Bits(steered.collect())
            }
        }
    }
}
