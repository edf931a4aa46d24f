//! Arrays as loops, and what a view must keep in order to read their elements later.

use super::context::{Lowerer, Mode};
use super::ops::Site;
use crate::ir::{self, Field, MemberId, Order, OrderSource, Type, VarId, VarKind};
use crate::program::live::Uses;
use crate::program::op::{Carry, Each, ElementContext, Form, Loop, Op, Repeat};
use crate::program::term::Local;

impl Lowerer<'_> {
    /// How a view finds the elements of an array that it was lent, in bytes that hold nothing else.
    pub(super) fn borrowed(&self, element: &Type) -> Op {
        let spec = self.program.spec;
        let size = match element {
            Type::Struct { id, .. } => spec[*id]
                .layout
                .stride
                .as_ref()
                .and_then(ir::Expr::as_const),
            other => other
                .as_fixed()
                .map(|scalar| spec.scalar_size(scalar) as i128),
        };
        let array = ir::Array {
            element: element.clone(),
            repeat: ir::Repeat::ToEnd,
            stride: size.map(|size| ir::Expr::int(size, self.item.name.span)),
            min_element_size: 1,
            element_weight: 0,
            inline: None,
            carries: Vec::new(),
            latest: None,
            varies: false,
        };
        let field = Field::bare(element.clone(), Order::Chosen);
        Op::Loop(
            self.array(&mut Site::new(MemberId(0), &field), &array)
                .into(),
        )
    }

    pub(super) fn array(&self, site: &mut Site<'_>, array: &ir::Array) -> Loop {
        let mut repeat = match &array.repeat {
            ir::Repeat::Count(count) => Repeat::Count(self.length(site, *count)),
            ir::Repeat::ToEnd => Repeat::ToEnd,
            ir::Repeat::Until { element, test } => Repeat::Until(*element, self.term(test)),
            ir::Repeat::While(test) => Repeat::While(self.term(test)),
            ir::Repeat::Parallel {
                element,
                source,
                filter,
            } => Repeat::For(self.each(*element, source, filter.as_ref())),
        };
        let index = (self.mode.is_view() && !self.has_simple_elements(site, array))
            .then_some(site.contexts);
        site.contexts += usize::from(index.is_some());
        // Such an element is read later, from what its context has captured.
        let inner = if index.is_some() {
            &self.in_mode(Mode::Access)
        } else {
            self
        };
        site.depth += 1;
        let element = inner.op(site, &array.element);
        site.depth -= 1;
        let carries = self.carries(site, array);
        Loop {
            context: index.map(|index| self.context(index, array, &element, &carries)),
            round: self.round(site, array, &mut repeat),
            may_be_empty: array.min_element_size == 0
                && !self.program.spec.is_ragged(&array.element)
                && matches!(array.repeat, ir::Repeat::Parallel { .. }),
            varies: array.varies,
            latest: array.latest,
            carries,
            element,
            repeat,
            stride: array
                .stride
                .as_ref()
                .filter(|_| self.mode != Mode::Write)
                .map(|stride| self.size(stride)),
            when_empty: (self.program.spec.empty_array_check(self.item, array))
                .filter(|_| self.mode == Mode::Write)
                .map(|check| (self.term(&check.test), check.text)),
            min_size: array.min_element_size,
            weight: array.element_weight,
            inline: array.inline,
            is_indexed: self.program.is_indexed(array),
        }
    }

    fn each(&self, element: VarId, source: &ir::Expr, filter: Option<&ir::Expr>) -> Each {
        Each {
            element,
            source: self.term(source),
            filter: filter.map(|test| self.term(test)),
        }
    }

    /// Whether one of the runtime's readers can take each element, once it has a few numbers.
    fn has_simple_elements(&self, site: &Site<'_>, array: &ir::Array) -> bool {
        let has_source = |ty: &Type| {
            let source = ty.as_region().map(|region| &region.source);
            matches!(
                source,
                Some(ir::Source::Delimiter(_) | ir::Source::Room { .. } | ir::Source::Entry { .. })
            )
        };
        if array.varies || self.sight(&array.element) != ir::Sight::Own {
            return false;
        }
        let own = match array.repeat {
            ir::Repeat::Parallel { element, .. } => Some(Local::Var(element)),
            _ if matches!(array.element, Type::Struct { .. }) => return true,
            ir::Repeat::Count(_)
            | ir::Repeat::ToEnd
            | ir::Repeat::Until { .. }
            | ir::Repeat::While(_) => None,
        };
        let mut is_flat = true;
        array.element.walk(&mut |ty| {
            is_flat &= !matches!(ty, Type::Array(_) | Type::Match(_)) && !has_source(ty)
        });
        if !is_flat || array.element.has_via() {
            return false;
        }
        let op = self
            .in_mode(Mode::View)
            .op(&mut Site::new(site.member, site.field), &array.element);
        let is_bare = match &op {
            Op::Number(number) => matches!(number.form, Form::Fixed(_)) && !number.is_checked,
            other => matches!(other, Op::Call(call) if call.args.is_empty()),
        };
        // The view of a `match` with any other array takes the open order as a parameter, and must use it.
        let needs_order =
            self.item.order == OrderSource::Open && site.field.ty.content().as_match().is_some();
        (is_bare || !needs_order)
            && !op
                .all()
                .into_iter()
                .flat_map(Op::terms)
                .any(|term| term.can_fail)
            && own.is_none_or(|own| !Uses::of(|uses| uses.op(&op)).contains(&own))
    }

    pub(super) fn sight(&self, ty: &Type) -> ir::Sight {
        self.item
            .sight(ty, &|id| self.program.spec[id].layout.sight)
    }

    fn context(
        &self,
        index: usize,
        array: &ir::Array,
        element: &Op,
        carries: &[Carry],
    ) -> ElementContext {
        let mut captures = Uses(Uses::of(|uses| uses.op(element)));
        for carry in carries {
            captures.0.extend(
                carry
                    .next
                    .locals()
                    .into_iter()
                    .chain([Local::Var(carry.var)]),
            );
        }
        array
            .latest
            .into_iter()
            .for_each(|it| _ = captures.0.remove(&Local::Var(it)));
        (captures.0)
            .extend((self.sight(&array.element) != ir::Sight::Own).then_some(Local::Horizon));
        let source = match &array.repeat {
            ir::Repeat::Parallel {
                element,
                source,
                filter,
            } if captures.0.remove(&Local::Var(*element)) => Some(self.in_mode(Mode::Access).each(
                *element,
                source,
                filter.as_ref(),
            )),
            _ => None,
        };
        source.iter().for_each(|each| captures.each(each));
        // The reader's type has the order as a parameter.
        captures
            .0
            .extend((self.item.order == OrderSource::Open).then_some(Local::GivenOrder));
        let is_gated = |local| match local {
            Local::Var(var) => match (&self.item[var].kind, self.item.field_of(var)) {
                (VarKind::Field(member), Some(field)) => {
                    self.may_lack(*member, field) && !self.item.is_optional(*member)
                }
                _ => false,
            },
            _ => false,
        };
        ElementContext {
            index,
            captures: captures
                .0
                .into_iter()
                .map(|local| (local, is_gated(local)))
                .collect(),
            source,
        }
    }
}
