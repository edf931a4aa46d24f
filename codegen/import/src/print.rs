//! Expressions, literals and comments as a spec's text.

use std::fmt::Write;

use crate::expr::{ATOM, COMPARISON, Expr, PREFIX, precedence};
use crate::names::Names;

/// An `if` that follows a keyword, or that a keyword follows, reads better in brackets.
pub(crate) const NO_BARE_IF: u8 = 1;

/// An expression with no [`Outer`](Expr::Outer) in it, in brackets unless it binds at least as tightly as `weakest`.
pub(crate) fn expr(names: &Names, code: &Expr, weakest: u8) -> String {
    let part = |code: &Expr, weakest| expr(names, code, weakest);
    let (text, strength) = match code {
        Expr::Int(value) => (
            number(*value, false),
            if *value < 0 { PREFIX } else { ATOM },
        ),
        Expr::Bool(value) => (value.to_string(), ATOM),
        Expr::Text(text) => (string(text), ATOM),
        Expr::Bytes(value) => (bytes(value), ATOM),
        Expr::Variant(id, value) => match names.variants[*id].get(value) {
            Some(variant) => (format!("{}::{variant}", names.enums[*id]), ATOM),
            None => (format!("{}({value})", names.enums[*id]), ATOM),
        },
        Expr::AsEnum(id, number) => (format!("{}({})", names.enums[*id], part(number, 0)), ATOM),
        Expr::Name(name) => (name.clone(), ATOM),
        Expr::Member(base, name) => (format!("{}.{name}", part(base, ATOM)), ATOM),
        Expr::Index(base, index) => (format!("{}[{}]", part(base, ATOM), part(index, 0)), ATOM),
        Expr::Call(function, arguments) => {
            let arguments: Vec<String> = arguments.iter().map(|one| part(one, 0)).collect();
            (format!("{function}({})", arguments.join(", ")), ATOM)
        }
        Expr::Unary(operator, operand) => (format!("{operator}{}", part(operand, ATOM)), PREFIX),
        Expr::Binary(operator, a, b) => match alternatives(code) {
            Some((value, constants)) if constants.len() > 1 => {
                let constants: Vec<String> = constants.iter().map(|one| part(one, 0)).collect();
                let value = part(value, PREFIX);
                (format!("{value} in {}", constants.join(" | ")), COMPARISON)
            }
            _ => (binary(names, operator, a, b), precedence(operator)),
        },
        Expr::Choice(test, a, b) => {
            let otherwise = match **b {
                Expr::Choice(..) => part(b, 0),
                _ => format!("{{ {} }}", part(b, 0)),
            };
            (
                format!(
                    "if {} {{ {} }} else {otherwise}",
                    part(test, NO_BARE_IF),
                    part(a, 0)
                ),
                0,
            )
        }
        // Translation leaves none of these, and the checker would reject the name.
        Expr::Cast(..) | Expr::SizeOf(_) | Expr::Unsupported(_) | Expr::This | Expr::Outer(_) => {
            ("_".into(), ATOM)
        }
    };
    if strength < weakest {
        format!("({text})")
    } else {
        text
    }
}

fn binary(names: &Names, operator: &str, a: &Expr, b: &Expr) -> String {
    let is_bitwise = |operator: &str| matches!(operator, "&" | "|" | "^" | "<<" | ">>");
    let strength = precedence(operator);
    let operand = |code: &Expr, weakest| match *code {
        Expr::Int(mask @ 10..) if matches!(operator, "&" | "|" | "^") => number(mask, true),
        // Few readers know how tightly these bind.
        Expr::Binary(inner, ..)
            if inner != operator
                && strength >= COMPARISON
                && (is_bitwise(inner) || is_bitwise(operator)) =>
        {
            expr(names, code, ATOM)
        }
        _ => expr(names, code, weakest),
    };
    let left = operand(a, strength + u8::from(strength == COMPARISON));
    let right = operand(b, strength + u8::from(strength >= COMPARISON));
    format!("{left} {operator} {right}")
}

/// For `x == 1 || x == 2`, that `x` and those constants.
fn alternatives(code: &Expr) -> Option<(&Expr, Vec<&Expr>)> {
    match code {
        Expr::Binary("==", value, constant) if constant.is_constant() => {
            Some((value, vec![constant]))
        }
        Expr::Binary("||", a, b) => {
            let ((value, mut constants), (other, more)) = (alternatives(a)?, alternatives(b)?);
            constants.extend(more);
            (value == other).then_some((value, constants))
        }
        _ => None,
    }
}

/// A long expression on several lines, which break between its outermost terms or branches.
pub(crate) fn wrapped(expression: &str) -> String {
    const WIDTH: usize = 80;
    let (mut breaks, mut depth) = (Vec::new(), 0);
    for lexeme in bytespec_front::lex(expression) {
        match &expression[lexeme.range.clone()] {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            "+" | "&&" | "||" | "else" if depth == 0 => breaks.push(lexeme.range.start),
            _ => {}
        }
    }
    let (mut text, mut start) = (String::new(), 0);
    let ends = breaks.iter().skip(1).copied().chain([expression.len()]);
    for (&at, next) in breaks.iter().zip(ends) {
        if next - start > WIDTH {
            let _ = writeln!(text, "{}", &expression[start..at]);
            start = at;
        }
    }
    text + &expression[start..]
}

pub(crate) fn number(value: i128, is_hex: bool) -> String {
    match value > 0xffff && value % 1000 != 0 || is_hex && value >= 0 {
        true => format!("{value:#04x}"),
        false => value.to_string(),
    }
}

pub(crate) fn byte(value: u8) -> String {
    match value {
        b'\n' | b' '..=b'~' => format!("b'{}'", value.escape_ascii()),
        _ => number(value.into(), true),
    }
}

pub(crate) fn bytes(value: &[u8]) -> String {
    format!("b\"{}\"", value.escape_ascii())
}

fn string(value: &str) -> String {
    format!("\"{}\"", value.escape_default())
}

/// Each line of `text` after `marker`, with nothing that could end a comment early or steer a terminal.
pub(crate) fn comment(marker: &str, text: &str) -> String {
    let is_unprintable = |letter: char| {
        letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let mut comment = String::new();
    for line in text.lines() {
        let line = format!("{marker} {}", line.replace(is_unprintable, " "));
        let _ = writeln!(comment, "{}", line.trim_end());
    }
    comment
}
