//! Building items and members.

use super::advisory::advisory;
use super::exprs::{after, expr, pattern};
use super::grammar::Rule;
use super::tokens::Tokens;
use super::tree::{Built, Node};
use super::types::{at, optional_arguments, repeated, ty, within};
use crate::ast::{
    BitRun, Bits, Carry, Check, Clauses, Definition, Endian, Enum, Field, File, Form, Forms,
    Inline, Item, ItemKind, Member, MemberKind, Param, Struct, Variant,
};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub(super) fn file(mut node: Node, tokens: &Tokens) -> Result<File, Vec<Diagnostic>> {
    let mut mistakes = Vec::new();
    let mut items = Vec::new();
    while let Some(mut part) = node.more() {
        match item(part.next(), &mut mistakes) {
            Ok(kind) => items.push(Item {
                kind,
                span: part.span,
            }),
            Err(mistake) => mistakes.push(mistake),
        }
    }
    let file = File {
        docs: tokens.docs_before(tokens.code[0].span.start, "//!"),
        items,
        comments: tokens.comments.iter().map(|comment| comment.span).collect(),
    };
    if mistakes.is_empty() {
        Ok(file)
    } else {
        Err(mistakes)
    }
}

fn item(mut node: Node, mistakes: &mut Vec<Diagnostic>) -> Built<ItemKind> {
    node.next();
    Ok(match node.rule {
        Rule::endian_item => ItemKind::Endian(endian(&node.next())),
        Rule::bit_order_item => ItemKind::BitOrder(endian(&node.next())),
        Rule::number_item => ItemKind::Number(Forms {
            name: node.declared_name(),
            forms: node.each(Rule::form, form)?,
        }),
        Rule::use_item => {
            let string = node.next();
            ItemKind::Use {
                path: string.text().trim_matches('"').to_owned(),
                span: string.span,
            }
        }
        Rule::const_item => ItemKind::Const(definition(node)?),
        Rule::checksum_item => ItemKind::Checksum(crate::ast::Checksum {
            name: node.declared_name(),
            family: node.next().name(),
            settings: node.each(Rule::setting, definition)?,
        }),
        Rule::extern_item => {
            let (kind, name) = (node.declared_name(), node.next().name());
            ItemKind::Extern(Box::new(crate::ast::Extern {
                name: crate::ast::Name {
                    docs: kind.docs.clone(),
                    ..name
                },
                kind,
                params: optional_arguments(&mut node)?,
                value: node.take(Rule::ty).map(ty).transpose()?,
                terminated: node.take(Rule::kw_terminated).map(|word| word.span),
                path: node
                    .take(Rule::string)
                    .map(|path| (path.text().trim_matches('"').to_owned(), path.span)),
            }))
        }
        Rule::enum_item => ItemKind::Enum(Enum {
            name: node.declared_name(),
            repr: ty(node.next())?,
            variants: node.each(Rule::variant, variant)?,
            is_open: node.has(Rule::dots),
        }),
        Rule::bits_item => ItemKind::Bits(Bits {
            name: node.declared_name(),
            repr: ty(node.next())?,
            is_msb_first: node.has(Rule::kw_msb),
            runs: node.each(Rule::run, run)?,
        }),
        _ => {
            let name = node.declared_name();
            let params = node.each(Rule::param, param)?;
            let mut members = Vec::new();
            while let Some(mut part) = node.more() {
                match member(part.next()) {
                    Ok(kind) => members.push(Member {
                        kind,
                        span: part.span,
                    }),
                    Err(mistake) => mistakes.push(mistake),
                }
            }
            ItemKind::Struct(Struct {
                name,
                params,
                members,
                is_external: false,
            })
        }
    })
}

fn endian(node: &Node) -> Endian {
    match node.rule {
        Rule::kw_little | Rule::kw_lsb => Endian::Little,
        Rule::kw_big | Rule::kw_msb => Endian::Big,
        _ => Endian::Native,
    }
}

fn definition(mut node: Node) -> Built<Definition> {
    Ok(Definition {
        name: node.declared_name(),
        value: expr(node.next())?,
    })
}

fn variant(mut node: Node) -> Built<Variant> {
    Ok(Variant {
        name: node.declared_name(),
        value: node.more().map(expr).transpose()?,
    })
}

fn run(mut node: Node) -> Built<BitRun> {
    Ok(BitRun {
        name: node.declared_name(),
        width: expr(node.next())?,
        is_signed: node.has(Rule::kw_signed),
    })
}

fn form(mut node: Node) -> Built<Form> {
    Ok(Form {
        fields: node.each(Rule::field, field)?,
        span: node.span,
    })
}

fn param(mut node: Node) -> Built<Param> {
    let (name, mut domain) = (node.declared_name(), node.next());
    let is_array = domain.rule == Rule::array_of;
    Ok(Param {
        name,
        domain: pattern(if is_array { domain.next() } else { domain })?,
        is_array,
    })
}

fn member(mut node: Node) -> Built<MemberKind> {
    if node.rule == Rule::field {
        return Ok(MemberKind::Field(Box::new(field(node)?)));
    }
    let is_public = node.has(Rule::kw_pub);
    node.next();
    Ok(match node.rule {
        Rule::binding if is_public => MemberKind::PubLet(definition(node)?),
        Rule::inline => MemberKind::Inline(Inline {
            name: node.declared_name(),
            target: node.next().name(),
            args: optional_arguments(&mut node)?,
            from_end: node.more().map(|clause| clause.span),
        }),
        Rule::binding => MemberKind::Let(definition(node)?),
        Rule::align => MemberKind::Align {
            to: expr(node.next())?,
            may_end_early: node.has(Rule::kw_or) && node.has(Rule::kw_end),
            condition: after(&mut node, Rule::kw_if)?,
        },
        Rule::aligned => MemberKind::Aligned {
            to: expr(node.next())?,
            condition: after(&mut node, Rule::kw_if)?,
        },
        Rule::bit_order => MemberKind::BitOrder(endian(&node.next())),
        Rule::assertion => MemberKind::Assert(check(node.next())?),
        Rule::choose_endian => MemberKind::ChooseEndian {
            test: expr(node.after_keyword())?,
            then: endian(&node.next()),
            otherwise: endian(&node.after_keyword()),
        },
        _ => MemberKind::Endian(endian(&node.next())),
    })
}

fn field(mut node: Node) -> Built<Field> {
    let name = node.declared_name();
    let mut ty = ty(node.next())?;
    let mut clauses = Clauses::default();
    let mut seen: Vec<(Rule, Span)> = Vec::new();
    while let Some(mut clause) = node.more() {
        let span = clause.span;
        if let Some(&(_, first)) = seen.iter().find(|first| first.0 == clause.rule) {
            let word = node.tokens.code[node.tokens.index_at(span.start)].text;
            return Err(repeated(word, span, first));
        }
        seen.extend((clause.rule != Rule::carry).then_some((clause.rule, span)));
        match clause.rule {
            Rule::within => ty = within(ty, clause)?,
            Rule::endian => clauses.endian = Some((endian(&clause.after_keyword()), span)),
            Rule::at => clauses.at = Some(at(clause)?),
            Rule::from_end => clauses.from_end = Some(span),
            Rule::value => clauses.value = Some(expr(clause.next())?),
            Rule::points => {
                clause.next();
                let is_back = clause.has(Rule::kw_back);
                let base = after(&mut clause, Rule::kw_from)?;
                clauses.points = Some(crate::ast::Points {
                    base,
                    is_back,
                    span,
                });
            }
            Rule::mirrors => clauses.mirrors = Some(expr(clause.after_keyword())?),
            Rule::movable => {
                clauses.movable = Some(crate::ast::Movable {
                    test: expr(clause.after_keyword())?,
                    alignment: expr(clause.next())?,
                    span,
                });
            }
            Rule::selects => clauses.selects_endian = Some(span),
            Rule::kw_stored => clauses.stored = Some(span),
            Rule::kw_derived => clauses.derived = Some(span),
            Rule::carry => clauses.carries.push(Carry {
                name: clause.after_keyword().name(),
                first: expr(clause.next())?,
                next: expr(clause.after_keyword())?,
            }),
            Rule::kw_advisory => clauses.advisory = Some(span),
            Rule::condition => {
                clauses.condition = after(&mut clause, Rule::kw_if)?;
                clauses.default = after(&mut clause, Rule::kw_else)?;
            }
            _ => clauses.check = Some(check(clause.after_keyword())?),
        }
    }
    let is_pinned = clauses.at.as_ref().is_some_and(|at| at.is_pinned);
    if let (Some(span), None, false) = (clauses.advisory, &clauses.value, is_pinned) {
        ty = advisory(ty, span)?;
    }
    Ok(Field { name, ty, clauses })
}

fn check(mut node: Node) -> Built<Check> {
    let test = node.next();
    Ok(Check {
        text: test.standard_text(),
        test: expr(test)?,
        is_unsupported: node.has(Rule::kw_else),
    })
}
