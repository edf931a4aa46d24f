//! Building expressions and patterns.

use super::grammar::Rule;
use super::literal;
use super::tokens::too_deep;
use super::tree::{Built, Node};
use crate::ast::{BinaryOp, Expr, ExprKind, MAX_DEPTH, Pattern, UnaryOp};
use crate::source::Span;

/// Every node is made here, so no tree grows deep enough to overflow the stack of whatever walks it.
fn make(kind: ExprKind, span: Span) -> Built<Expr> {
    fn depth(expr: &Expr) -> usize {
        expr.operands()
            .into_iter()
            .map(|operand| depth(operand) + 1)
            .max()
            .unwrap_or(0)
    }
    let expr = Expr { kind, span };
    if depth(&expr) > MAX_DEPTH {
        Err(too_deep(span))
    } else {
        Ok(expr)
    }
}

/// Builds an `expr`, a `test` or a `bound`.
pub(super) fn expr(mut node: Node) -> Built<Expr> {
    // Left operands that wait for their right one, in rising precedence.
    let mut waiting = Vec::new();
    let mut last = operand(&mut node)?;
    while let Some(mut part) = node.more() {
        if part.rule == Rule::membership {
            let value = reduce(&mut waiting, last, BinaryOp::COMPARISON)?;
            let span = value.span.to(part.span);
            last = make(
                ExprKind::In(Box::new(value), pattern(part.after_keyword())?),
                span,
            )?;
        } else {
            let (op, precedence) =
                BinaryOp::written(part.text()).expect("the grammar has no other operator");
            let left = reduce(&mut waiting, last, precedence)?;
            waiting.push((left, op, precedence));
            last = operand(&mut node)?;
        }
    }
    reduce(&mut waiting, last, 0)
}

fn reduce(waiting: &mut Vec<(Expr, BinaryOp, u8)>, mut right: Expr, precedence: u8) -> Built<Expr> {
    while let Some((left, op, _)) = waiting.pop_if(|last| last.2 >= precedence) {
        let span = left.span.to(right.span);
        right = make(ExprKind::Binary(op, Box::new(left), Box::new(right)), span)?;
    }
    Ok(right)
}

fn operand(node: &mut Node) -> Built<Expr> {
    let prefixes: Vec<Node> = std::iter::from_fn(|| node.take(Rule::prefix)).collect();
    let part = node.next();
    let mut value = if part.rule == Rule::atom {
        atom(part)?
    } else {
        if_chain(part)?
    };
    for prefix in prefixes.iter().rev() {
        let op = match prefix.text() {
            "-" => UnaryOp::Negate,
            "!" => UnaryOp::Not,
            _ => UnaryOp::Complement,
        };
        let span = prefix.span.to(value.span);
        value = make(ExprKind::Unary(op, Box::new(value)), span)?;
    }
    Ok(value)
}

fn if_chain(mut node: Node) -> Built<Expr> {
    let mut branches = Vec::new();
    while let Some(keyword) = node.take(Rule::kw_if) {
        branches.push((keyword.span, expr(node.next())?, expr(node.next())?));
        node.next();
    }
    let mut value = expr(node.next())?;
    for (start, test, then) in branches.into_iter().rev() {
        let kind = ExprKind::If(Box::new(test), Box::new(then), Box::new(value));
        value = make(kind, start.to(node.span))?;
    }
    Ok(value)
}

fn atom(mut node: Node) -> Built<Expr> {
    let mut first = node.next();
    let span = first.span;
    let kind = match first.rule {
        Rule::number => ExprKind::Int(literal::number(&first)?),
        Rule::byte => ExprKind::Int(literal::byte(&first)?),
        Rule::byte_string => ExprKind::Bytes(literal::bytes(&first)?),
        Rule::string => ExprKind::Text(literal::text(&first)?),
        Rule::peek => ExprKind::Peek(Box::new(first.after_keyword().ty()?)),
        Rule::group => expr(first.next())?.kind,
        _ => reference(first)?,
    };
    let mut value = make(kind, span)?;
    while let Some(mut part) = node.more() {
        let kind = match part.rule {
            Rule::name => ExprKind::Field(Box::new(value), Box::new(part.name())),
            _ => ExprKind::Index(Box::new(value), Box::new(expr(part.next())?)),
        };
        value = make(kind, span.to(part.span))?;
    }
    Ok(value)
}

fn reference(mut node: Node) -> Built<ExprKind> {
    let name = node.next().name();
    Ok(match node.more() {
        Some(part) if part.rule == Rule::name => {
            ExprKind::Variant(Box::new(name), Box::new(part.name()))
        }
        Some(part) => ExprKind::Call(Box::new(name), arguments(part)?),
        None => name
            .text
            .parse()
            .map_or(ExprKind::Name(name.text), ExprKind::Bool),
    })
}

pub(super) fn arguments(mut node: Node) -> Built<Vec<Expr>> {
    let mut args = node.each(Rule::argument, value_or_range)?;
    if let Some(mut without) = node.take(Rule::without)
        && let Some(last) = args.pop()
    {
        without.next();
        let span = last.span.to(without.span);
        args.push(make(
            ExprKind::Without(Box::new(last), without.each(Rule::expr, expr)?),
            span,
        )?);
    }
    Ok(args)
}

pub(super) fn pattern(mut node: Node) -> Built<Pattern> {
    Ok(Pattern {
        choices: node.each(Rule::pattern_range, value_or_range)?,
        span: node.span,
    })
}

pub(super) fn value_or_range(mut node: Node) -> Built<Expr> {
    let mut start = None;
    if !matches!(node.peek(), Some(Rule::dots | Rule::dots_equals)) {
        let value = expr(node.next())?;
        if node.peek().is_none() {
            return Ok(value);
        }
        start = Some(Box::new(value));
    }
    let is_inclusive = node.next().rule == Rule::dots_equals;
    let end = node.more().map(expr).transpose()?.map(Box::new);
    make(
        ExprKind::Range {
            start,
            end,
            is_inclusive,
        },
        node.span,
    )
}

/// The expression after `keyword`, if that comes next.
pub(super) fn after(node: &mut Node, keyword: Rule) -> Built<Option<Expr>> {
    node.has(keyword).then(|| expr(node.next())).transpose()
}
