//! Finishes the parsed spec. A foreign value is an integer to the checker, whatever it is in Rust, so this
//! converts wherever one meets a `bool`, and spells out patterns that hold one.

use std::collections::HashSet;

use bytespec_codegen::derive::{FOUND_TAG, constant_names};
use bytespec_front::ast::{
    BinaryOp, Check, Expr, ExprKind, File, ItemKind, MemberKind, Name, Param, Pattern, Repeat,
    Struct, Type, TypeKind, UnaryOp,
};
use bytespec_front::source::Span;

use super::draft::{Draft, FOREIGN, RECORD};
use super::expr::FOREIGN_VALUE;

pub(super) fn finish(file: &mut File, draft: &Draft) {
    let hidden: Vec<String> = (0..draft.constants.len())
        .flat_map(constant_names)
        .collect();
    for item in &mut file.items {
        if let ItemKind::Struct(item) = &mut item.kind
            && !item.name.text.starts_with(FOREIGN)
        {
            Coercion {
                draft,
                hidden: &hidden,
                bools: HashSet::new(),
            }
            .record(item);
        }
    }
}

struct Coercion<'a> {
    draft: &'a Draft,
    /// The parameters that stand for constants.
    hidden: &'a [String],
    /// The names of the struct's `bool`s.
    bools: HashSet<String>,
}

fn name(text: &str, span: Span) -> Name {
    Name {
        text: text.to_owned(),
        span,
        docs: String::new(),
    }
}

fn variable(text: &str, span: Span) -> Expr {
    Expr {
        kind: ExprKind::Name(text.to_owned()),
        span,
    }
}

fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    Expr {
        span: right.span,
        kind: ExprKind::Binary(op, Box::new(left), Box::new(right)),
    }
}

/// Joins tests as a balanced tree, since the depth of an expression is limited.
fn join(op: BinaryOp, mut tests: Vec<Expr>) -> Option<Expr> {
    if tests.len() <= 1 {
        return tests.pop();
    }
    let later = tests.split_off(tests.len() / 2);
    Some(binary(op, join(op, tests)?, join(op, later)?))
}

/// `subject in choice`, as comparisons.
fn compare(subject: &Expr, choice: &Expr) -> Option<Expr> {
    let ExprKind::Range {
        start,
        end,
        is_inclusive,
    } = &choice.kind
    else {
        return Some(binary(BinaryOp::Eq, subject.clone(), choice.clone()));
    };
    let below = if *is_inclusive {
        BinaryOp::Le
    } else {
        BinaryOp::Lt
    };
    let bounds = [(BinaryOp::Ge, start), (below, end)].into_iter();
    let tests = bounds.filter_map(|(op, bound)| Some(binary(op, subject.clone(), *bound.clone()?)));
    join(BinaryOp::And, tests.collect())
}

impl Coercion<'_> {
    fn record(&mut self, item: &mut Struct) {
        let params = item
            .params
            .iter()
            .filter(|param| param.domain.as_name() == Some("bool"));
        self.bools
            .extend(params.map(|param| param.name.text.clone()));
        let span = item.name.span;
        let domain = Pattern {
            choices: vec![variable("u64", span)],
            span,
        };
        item.params.extend(self.hidden.iter().map(|text| Param {
            name: name(text, span),
            domain: domain.clone(),
        }));
        for member in &mut item.members {
            match &mut member.kind {
                MemberKind::Field(field) => {
                    let (clauses, is_bool) =
                        (&mut field.clauses, field.ty.as_name() == Some("bool"));
                    self.bools.extend(is_bool.then(|| field.name.text.clone()));
                    self.ty(&mut field.ty);
                    clauses
                        .at
                        .iter_mut()
                        .for_each(|at| self.visit(&mut at.offset));
                    clauses.value.iter_mut().for_each(|value| {
                        if is_bool {
                            self.test(value)
                        } else {
                            self.visit(value)
                        }
                    });
                    clauses
                        .condition
                        .iter_mut()
                        .for_each(|test| self.test(test));
                    clauses.check.iter_mut().for_each(|check| self.check(check));
                }
                MemberKind::Let(definition) if definition.name.text == FOUND_TAG => {
                    self.number(&mut definition.value)
                }
                MemberKind::Let(definition) => {
                    self.visit(&mut definition.value);
                    self.bools.extend(
                        self.is_bool(&definition.value)
                            .then(|| definition.name.text.clone()),
                    );
                }
                MemberKind::Align { to, condition, .. } | MemberKind::Aligned { to, condition } => {
                    self.visit(to);
                    condition.iter_mut().for_each(|test| self.test(test));
                }
                MemberKind::Assert(check) => self.check(check),
                MemberKind::ChooseEndian { test, .. } => self.test(test),
                MemberKind::Inline(_) | MemberKind::Endian(_) => {}
            }
        }
    }

    fn check(&self, check: &mut Check) {
        let written = self
            .draft
            .tests
            .iter()
            .find(|(range, _)| range.contains(&check.test.span.start));
        if let Some((_, text)) = written {
            check.text.clone_from(text);
        }
        self.test(&mut check.test);
    }

    fn ty(&self, ty: &mut Type) {
        match &mut ty.kind {
            TypeKind::Named(name, args) if name.text.starts_with(RECORD) => {
                args.extend(self.hidden.iter().map(|text| variable(text, name.span)));
            }
            TypeKind::Named(_, args) => args.iter_mut().for_each(|arg| self.number(arg)),
            TypeKind::Array(element, repeat) => {
                self.ty(element);
                match &mut **repeat {
                    Repeat::Count(count) => self.visit(count),
                    Repeat::Until(test) => self.test(test),
                    Repeat::ToEnd | Repeat::For { .. } => {}
                }
            }
            TypeKind::Within(inner, size) => {
                self.ty(inner);
                self.visit(size);
            }
            TypeKind::Framed { .. }
            | TypeKind::Magic(_)
            | TypeKind::Match(..)
            | TypeKind::Via(..)
            | TypeKind::Pool(_) => {}
        }
    }

    fn is_foreign(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Field(_, name) => name.text.starts_with(FOREIGN_VALUE),
            ExprKind::Binary(BinaryOp::Sub, above, _) => {
                self.hidden.iter().any(|name| above.as_name() == Some(name))
            }
            _ => false,
        }
    }

    fn is_bool(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Bool(_) | ExprKind::In(..) | ExprKind::Unary(UnaryOp::Not, _) => true,
            ExprKind::Binary(op, ..) => op.is_test(),
            ExprKind::Name(name) => self.bools.contains(name),
            ExprKind::Field(_, run) => self.draft.single_bits.contains(&run.text),
            ExprKind::Call(function, _) => function.text == "any",
            ExprKind::If(_, then, _) => self.is_bool(then),
            _ => false,
        }
    }

    /// Visits an expression that must give a `bool`.
    fn test(&self, expr: &mut Expr) {
        self.visit(expr);
        if self.is_foreign(expr) {
            *expr = binary(
                BinaryOp::Ne,
                expr.clone(),
                Expr {
                    kind: ExprKind::Int(0),
                    span: expr.span,
                },
            );
        }
    }

    /// Visits an expression that must give an integer, even for a `bool`.
    fn number(&self, expr: &mut Expr) {
        self.visit(expr);
        if self.is_bool(expr) {
            expr.kind = ExprKind::Call(Box::new(name("int", expr.span)), vec![expr.clone()]);
        }
    }

    fn visit(&self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Unary(UnaryOp::Not, test) => self.test(test),
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, left, right) => {
                self.test(left);
                self.test(right);
            }
            ExprKind::Binary(BinaryOp::Eq | BinaryOp::Ne, left, right)
                if self.is_foreign(left) || self.is_foreign(right) =>
            {
                self.number(left);
                self.number(right);
            }
            ExprKind::Binary(_, left, right) | ExprKind::Index(left, right) => {
                self.visit(left);
                self.visit(right);
            }
            ExprKind::If(test, then, otherwise) => {
                self.test(test);
                self.visit(then);
                self.visit(otherwise);
            }
            ExprKind::Call(function, args)
                if function.text == "int" && args.len() == 1 && self.is_foreign(&args[0]) =>
            {
                *expr = args.remove(0);
            }
            ExprKind::Call(_, args) => args.iter_mut().for_each(|arg| self.visit(arg)),
            ExprKind::Unary(_, inner) | ExprKind::Field(inner, _) => self.visit(inner),
            ExprKind::In(subject, pattern) => {
                self.visit(subject);
                let mut has_foreign = false;
                for choice in &pattern.choices {
                    choice.walk(&mut |part| has_foreign |= self.is_foreign(part));
                }
                let tests = pattern
                    .choices
                    .iter()
                    .filter_map(|choice| compare(subject, choice));
                if let Some(test) = has_foreign
                    .then(|| join(BinaryOp::Or, tests.collect()))
                    .flatten()
                {
                    expr.kind = test.kind;
                }
            }
            _ => {}
        }
    }
}
