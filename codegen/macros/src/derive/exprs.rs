//! Expressions and patterns in settings. They are the spec's, with Rust's values among their operands.

use bytespec_front::ast::{BinaryOp, Check, Expr, ExprKind, MAX_DEPTH, Pattern, UnaryOp};
use syn::parse::ParseStream;
use syn::{Error, Lit, Result, token};

use super::draft::Draft;
use super::words::{is_next, next_word};

/// No weaker operator can stand in a pattern.
const ARITHMETIC: u8 = 7;

/// The words that go on with what stands around an expression.
const CLAUSES: &[&str] = &[
    "at", "else", "endian", "from", "if", "selects", "where", "within", "without",
];

pub(super) fn node(kind: ExprKind, beside: &Expr) -> Expr {
    Expr {
        kind,
        span: beside.span,
    }
}

fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    Expr {
        span: left.span.to(right.span),
        kind: ExprKind::Binary(op, left.into(), right.into()),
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

/// `subject in pattern`. The checker's patterns are constants, so one with a Rust value becomes comparisons.
fn membership(subject: Expr, pattern: Pattern) -> ExprKind {
    let mut is_opaque = false;
    for choice in &pattern.choices {
        choice.walk(&mut |part| is_opaque |= matches!(part.kind, ExprKind::Opaque(..)));
    }
    let compare = |choice: &Expr| match &choice.kind {
        ExprKind::Range {
            start,
            end,
            is_inclusive,
        } => {
            let below = if *is_inclusive {
                BinaryOp::Le
            } else {
                BinaryOp::Lt
            };
            let bounds = [(BinaryOp::Ge, start), (below, end)].into_iter();
            let tests =
                bounds.filter_map(|(op, bound)| Some(binary(op, subject.clone(), *bound.clone()?)));
            join(BinaryOp::And, tests.collect()).unwrap_or(node(ExprKind::Bool(true), choice))
        }
        _ => binary(BinaryOp::Eq, subject.clone(), choice.clone()),
    };
    match is_opaque.then(|| join(BinaryOp::Or, pattern.choices.iter().map(compare).collect())) {
        Some(Some(test)) => test.kind,
        _ => ExprKind::In(subject.into(), pattern),
    }
}

fn depth(expr: &Expr) -> usize {
    expr.operands()
        .into_iter()
        .map(|operand| depth(operand) + 1)
        .max()
        .unwrap_or(0)
}

impl Draft {
    /// An expression that starts at this place on the page and ends here.
    pub(super) fn ended(&self, kind: ExprKind, start: usize) -> Expr {
        Expr {
            kind,
            span: self.page.since(start),
        }
    }

    pub(super) fn expr(&mut self, input: ParseStream<'_>) -> Result<Expr> {
        let span = input.span();
        let expr = self.operation(input, 0)?;
        match next_word(input).as_deref() {
            _ if depth(&expr) > MAX_DEPTH => Err(Error::new(span, "this expression is nested too deeply")),
            Some("as") => Err(input.error("there are no casts\nhelp: integers of all widths mix, and `int(value)` gives the number of a `bool`")),
            _ => Ok(expr),
        }
    }

    /// The expression after `keyword`, if that comes next.
    pub(super) fn after(&mut self, input: ParseStream<'_>, keyword: &str) -> Result<Option<Expr>> {
        self.eat(input, keyword)
            .then(|| self.expr(input))
            .transpose()
    }

    /// A test, with `else unsupported` if it has that.
    pub(super) fn check(&mut self, input: ParseStream<'_>) -> Result<Check> {
        let test = self.expr(input)?;
        let (text, is_unsupported) = (self.page.text(test.span), self.eat(input, "else"));
        if is_unsupported {
            self.expect(input, "unsupported")?;
        }
        Ok(Check {
            test,
            text,
            is_unsupported,
        })
    }

    /// Operands with the operators between them that have at least this precedence.
    fn operation(&mut self, input: ParseStream<'_>, least: u8) -> Result<Expr> {
        let start = self.page.end();
        let mut left = self.operand(input)?;
        while let Some(word) = next_word(input) {
            let kind = match BinaryOp::written(&word) {
                Some((op, precedence)) if precedence >= least && self.eat(input, &word) => {
                    ExprKind::Binary(
                        op,
                        left.into(),
                        self.operation(input, precedence + 1)?.into(),
                    )
                }
                None if least <= BinaryOp::COMPARISON && self.eat(input, "in") => {
                    membership(left, self.pattern(input)?)
                }
                _ => break,
            };
            left = self.ended(kind, start);
        }
        Ok(left)
    }

    fn operand(&mut self, input: ParseStream<'_>) -> Result<Expr> {
        let start = self.page.end();
        for (symbol, op) in [
            ("-", UnaryOp::Negate),
            ("!", UnaryOp::Not),
            ("~", UnaryOp::Complement),
        ] {
            if self.eat_tight(input, symbol) {
                let kind = ExprKind::Unary(op, self.operand(input)?.into());
                return Ok(self.ended(kind, start));
            }
        }
        let kind = match next_word(input).as_deref() {
            Some("if") => self.conditional(input)?,
            Some("*" | "&") => return Err(input.error("name the field alone, with no `*` or `&`")),
            _ if input.peek(Lit) => self.literal(input)?,
            _ if input.peek(token::Paren) => self.inside(input, "()", Self::expr)?.kind,
            _ => self.reference(input)?,
        };
        let mut value = self.ended(kind, start);
        while let Some(kind) = self.part_of(input, &value)? {
            value = self.ended(kind, start);
        }
        Ok(value)
    }

    fn conditional(&mut self, input: ParseStream<'_>) -> Result<ExprKind> {
        self.expect(input, "if")?;
        let (test, then) = (self.expr(input)?, self.inside(input, "{}", Self::expr)?);
        self.expect(input, "else")?;
        let otherwise = match is_next(input, "if") {
            true => self.operand(input)?,
            false => self.inside(input, "{}", Self::expr)?,
        };
        Ok(ExprKind::If(test.into(), then.into(), otherwise.into()))
    }

    pub(super) fn literal(&mut self, input: ParseStream<'_>) -> Result<ExprKind> {
        let literal: Lit = input.parse()?;
        self.page.quote(&literal);
        Ok(match literal {
            Lit::Int(number) => ExprKind::Int(number.base10_parse()?),
            Lit::Byte(byte) => ExprKind::Int(byte.value().into()),
            Lit::Bool(value) => ExprKind::Bool(value.value),
            Lit::ByteStr(bytes) => ExprKind::Bytes(bytes.value()),
            Lit::Str(text) => ExprKind::Text(text.value()),
            other => {
                return Err(Error::new(
                    other.span(),
                    "expected an integer, a `bool`, a string, `b'x'` or `b\"bytes\"`",
                ));
            }
        })
    }

    /// The arguments in parentheses, if any come next.
    pub(super) fn arguments(&mut self, input: ParseStream<'_>) -> Result<Vec<Expr>> {
        match input.peek(token::Paren) {
            true => self.inside(input, "()", Self::argument_list),
            false => Ok(Vec::new()),
        }
    }

    fn argument_list(&mut self, input: ParseStream<'_>) -> Result<Vec<Expr>> {
        self.list(input, |draft, input| {
            let start = draft.page.end();
            let argument = draft.value_or_range(input, 0)?;
            if !draft.eat(input, "without") {
                return Ok(argument);
            }
            let kind = ExprKind::Without(argument.into(), draft.list(input, Self::expr)?);
            Ok(draft.ended(kind, start))
        })
    }

    pub(super) fn pattern(&mut self, input: ParseStream<'_>) -> Result<Pattern> {
        let start = self.page.end();
        let mut choices = vec![self.value_or_range(input, ARITHMETIC)?];
        while self.eat(input, "|") {
            choices.push(self.value_or_range(input, ARITHMETIC)?);
        }
        Ok(Pattern {
            choices,
            span: self.page.since(start),
        })
    }

    pub(super) fn value_or_range(&mut self, input: ParseStream<'_>, least: u8) -> Result<Expr> {
        let (place, is_range) = (self.page.end(), || {
            is_next(input, "..") || is_next(input, "..=")
        });
        let start = match (!is_range())
            .then(|| self.operation(input, least))
            .transpose()?
        {
            Some(value) if !is_range() => return Ok(value),
            start => start.map(Box::new),
        };
        let is_inclusive = !self.eat_tight(input, "..") && self.eat_tight(input, "..=");
        let has_end = match next_word(input) {
            Some(word)
                if word.starts_with(|first: char| first.is_ascii_punctuation() && first != '_') =>
            {
                matches!(word.as_str(), "-" | "!" | "~" | "::")
            }
            Some(word) => !CLAUSES.contains(&word.as_str()),
            None => input.peek(Lit) || input.peek(token::Paren),
        };
        let end = (is_inclusive || has_end).then(|| self.operation(input, least));
        let kind = ExprKind::Range {
            start,
            end: end.transpose()?.map(Box::new),
            is_inclusive,
        };
        Ok(self.ended(kind, place))
    }
}
