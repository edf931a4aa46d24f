//! Building types.

use super::exprs::{after, arguments, expr, pattern};
use super::grammar::Rule;
use super::literal;
use super::tree::{Built, Node};
use crate::ast::{
    Arm, At, Base, Ending, Expr, ExprKind, Frame, Name, Pool, Repeat, Type, TypeKind,
};
use crate::codes;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Unlike brackets, these nest without being counted beforehand.
const MOST_WRAPPERS: usize = 6;

impl Node<'_> {
    /// This node as a type, for an expression that holds one.
    pub(super) fn ty(self) -> Built<Type> {
        ty(self)
    }
}

pub(super) fn ty(mut node: Node) -> Built<Type> {
    let mut first = node.next();
    let span = first.span;
    let kind = match first.rule {
        Rule::array => {
            let mut element = ty(first.next())?;
            if let Some(clause) = first.take(Rule::at) {
                element = Type {
                    span: element.span.to(clause.span),
                    kind: TypeKind::At(Box::new(element), Box::new(at(clause)?)),
                };
            }
            TypeKind::Array(Box::new(element), Box::new(repeat(first.next())?))
        }
        Rule::choice => TypeKind::Match(
            Box::new(expr(first.after_keyword())?),
            first.each(Rule::arm, arm)?,
        ),
        Rule::pool => TypeKind::Pool(Box::new(pool(first)?)),
        Rule::byte_string => TypeKind::Magic(literal::bytes(&first)?),
        _ => TypeKind::Named(first.next().name(), optional_arguments(&mut first)?),
    };
    wrapped(Type { kind, span }, node)
}

/// A type inside each frame, `via` and `within` that is left in `node`.
fn wrapped(mut built: Type, mut node: Node) -> Built<Type> {
    let mut depth = 0;
    while let Some(mut clause) = node.more() {
        depth += 1;
        if depth > MOST_WRAPPERS {
            let message = format!("a type can have {MOST_WRAPPERS} of `via` and `within` at most");
            return Err(
                Diagnostic::new(codes::TOO_DEEP, message).label(clause.span, "one too many")
            );
        }
        if clause.rule == Rule::within {
            built = within(built, clause)?;
            continue;
        }
        if clause.rule == Rule::frame {
            built = Type {
                span: built.span.to(clause.span),
                kind: TypeKind::Frame(Box::new(built), Box::new(frame(clause)?)),
            };
            continue;
        }
        let via = crate::ast::Via {
            codec: clause.after_keyword().name(),
            args: optional_arguments(&mut clause)?,
        };
        built = Type {
            span: built.span.to(clause.span),
            kind: TypeKind::Via(Box::new(built), Box::new(via)),
        };
    }
    Ok(built)
}

fn frame(mut node: Node) -> Built<Frame> {
    Ok(Frame {
        ending: match node.next().rule {
            Rule::kw_terminated => Some(Ending::Terminated),
            Rule::kw_before => Some(Ending::Before),
            Rule::kw_through => Some(Ending::Through),
            _ => None,
        },
        args: optional_arguments(&mut node)?,
        may_be_missing: node.has(Rule::kw_or),
    })
}

pub(super) fn optional_arguments(node: &mut Node) -> Built<Vec<Expr>> {
    node.take(Rule::arguments).map_or(Ok(Vec::new()), arguments)
}

pub(super) fn within(inner: Type, mut clause: Node) -> Built<Type> {
    if let TypeKind::Within(_, size) = &inner.kind {
        return Err(repeated("within", clause.span, size.span));
    }
    let span = inner.span.to(clause.span);
    let kind = TypeKind::Within(Box::new(inner), Box::new(expr(clause.after_keyword())?));
    Ok(Type { kind, span })
}

pub(super) fn repeated(word: &str, again: Span, first: Span) -> Diagnostic {
    Diagnostic::new(codes::REPEATED_CLAUSE, format!("`{word}` is given twice"))
        .label(again, "again here")
        .label(first, "first here")
}

fn repeat(mut node: Node) -> Built<Repeat> {
    Ok(match node.rule {
        Rule::dots => Repeat::ToEnd,
        Rule::until => Repeat::Until(expr(node.after_keyword())?),
        Rule::as_long => Repeat::While(expr(node.after_keyword())?),
        Rule::parallel => Repeat::For {
            element: node.after_keyword().name(),
            source: super::exprs::value_or_range(node.after_keyword())?,
            filter: after(&mut node, Rule::kw_if)?,
        },
        _ => Repeat::Count(expr(node)?),
    })
}

fn arm(mut node: Node) -> Built<Arm> {
    let pattern = pattern(node.next())?;
    let name: Name = node.declared_name();
    Ok(Arm {
        pattern,
        name,
        ty: node.more().map(ty).transpose()?,
        is_unread: false,
    })
}

fn pool(mut node: Node) -> Built<Pool> {
    let mut pool = Pool::default();
    let mut seen: Vec<Node> = Vec::new();
    node.next();
    while let Some(mut option) = node.more() {
        let keyword = option.next();
        if let Some(first) = seen.iter().find(|first| first.rule == keyword.rule) {
            return Err(repeated(keyword.text(), keyword.span, first.span));
        }
        match keyword.rule {
            Rule::kw_from if option.has(Rule::kw_file) => pool.base = Some(Base::File),
            Rule::kw_from => pool.base = Some(Base::Struct),
            Rule::kw_align => pool.align = Some(expr(option.next())?),
            _ => pool.is_shared = true,
        }
        seen.push(keyword);
    }
    Ok(pool)
}

pub(super) fn at(mut node: Node) -> Built<At> {
    let mut offset = expr(node.after_keyword())?;
    let mut place = None;
    // `offset in place` was parsed as a test, which no offset is.
    if let ExprKind::In(value, pattern) = &offset.kind
        && let [only] = pattern.choices.as_slice()
    {
        place = Some(only.clone());
        offset = (**value).clone();
    }
    Ok(At {
        offset,
        place,
        is_pinned: node.has(Rule::kw_pinned),
        span: node.span,
    })
}
