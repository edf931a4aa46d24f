//! What a writer checks for an array that has no elements.

use super::{
    Array, BinaryOp, Check, Expr, ExprKind, Int, Interval, Repeat, Spec, Struct, StructId, Type,
    ValueSet, ValueType,
};

impl Spec {
    /// A reader works out the stride and the arguments of an array's elements even if there are none, and
    /// then no element makes the writer check them. This does, where they can be wrong.
    pub fn empty_array_check(&self, item: &Struct, array: &Array) -> Option<Check> {
        if array.inline.is_some_and(|count| count > 0)
            || array.varies
            || !matches!(array.repeat, Repeat::Count(_) | Repeat::ToEnd)
        {
            return None;
        }
        let mut tests = Vec::new();
        if let Type::Struct { id, args } = &array.element {
            tests.extend(self.argument_tests(*id, args.iter().map(|&arg| &item[arg].value)));
        }
        if let Some(stride) = &array.stride {
            stride.walk(&mut |part| {
                if let ExprKind::StrideOf(id, args) = &part.kind
                    && !matches!(array.element, Type::Struct { .. })
                {
                    tests.extend(self.argument_tests(*id, args.iter()));
                }
            });
            tests.extend(unless_sure(stride, &Int::U64.bounds().into()));
        }
        let both = |a: Expr, b: Expr| {
            let span = a.span;
            Expr::binary(BinaryOp::And, a, b, span)
        };
        Some(Check {
            test: tests.into_iter().reduce(both)?,
            text: "a size and arguments that an element could have".to_owned(),
            is_unsupported: false,
        })
    }

    fn argument_tests<'a>(
        &'a self,
        id: StructId,
        args: impl Iterator<Item = &'a Expr>,
    ) -> impl Iterator<Item = Expr> {
        let params = self[id].params.iter().map(move |&param| &self[id][param]);
        let integers = params
            .zip(args)
            .filter(|(param, _)| param.ty == ValueType::Int);
        integers.filter_map(|(param, arg)| unless_sure(arg, &param.values))
    }
}

/// `value in allowed`, unless its bounds say so.
fn unless_sure(value: &Expr, allowed: &ValueSet) -> Option<Expr> {
    let is_sure = ValueSet::from(value.bounds).difference(allowed).is_empty();
    (!is_sure).then(|| Expr {
        kind: ExprKind::In(Box::new(value.clone()), allowed.clone()),
        ty: ValueType::Bool,
        bounds: Interval::BOOL,
        span: value.span,
    })
}
