//! The syntax of Kaitai's expressions and of its references to types.

use crate::expr::{COMPARISON, Expr, PREFIX, TypeId, precedence};
use crate::model::{Model, primitive};

type Result<T> = std::result::Result<T, String>;

/// Both bound the stack of everything that walks an expression.
const MAX_DEPTH: usize = 48;
const MAX_OPERATORS: usize = 256;

/// The longer of two that start alike comes first.
const OPERATORS: [&str; 16] = [
    "<<", ">>", "<=", ">=", "==", "!=", "<", ">", "|", "^", "&", "+", "-", "*", "/", "%",
];

pub(crate) struct Parser<'a> {
    rest: &'a str,
    model: &'a Model,
    scope: TypeId,
    depth: usize,
    operators: usize,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(model: &'a Model, scope: TypeId, text: &'a str) -> Self {
        Self {
            rest: text,
            model,
            scope,
            depth: 0,
            operators: 0,
        }
    }

    pub(crate) fn whole_expression(mut self) -> Result<Expr> {
        let expr = self.expression()?;
        self.end().map(|()| expr)
    }

    /// A type's path and its arguments.
    pub(crate) fn whole_type(mut self) -> Result<(Vec<&'a str>, Vec<Expr>)> {
        let path = self.path()?;
        let arguments = if self.eat("(") {
            self.list(")")?
        } else {
            Vec::new()
        };
        self.end().map(|()| (path, arguments))
    }

    fn end(&mut self) -> Result<()> {
        match self.rest.trim() {
            "" => Ok(()),
            _ => Err(self.expected("the end")),
        }
    }

    fn expected(&self, what: &str) -> String {
        let found: String = self.rest.trim().chars().take(20).collect();
        match &*found {
            "" => format!("expected {what} at the end of the expression"),
            _ => format!("expected {what} at `{found}`"),
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(token);
        let splits_word = |rest: &&str| token.ends_with(is_in_word) && rest.starts_with(is_in_word);
        let rest = rest.filter(|rest| !splits_word(rest));
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) {
            return Ok(());
        }
        Err(self.expected(&format!("`{token}`")))
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|letter| !test(letter));
        let (taken, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn word(&mut self) -> Result<&'a str> {
        self.rest = self.rest.trim_start();
        match self.take_while(is_in_word) {
            "" => Err(self.expected("a name")),
            word => Ok(word),
        }
    }

    fn path(&mut self) -> Result<Vec<&'a str>> {
        self.eat("::");
        let mut path = vec![self.word()?];
        while self.eat("::") {
            path.push(self.word()?);
        }
        Ok(path)
    }

    fn list(&mut self, close: &str) -> Result<Vec<Expr>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(self.expression()?);
            if !self.eat(",") {
                self.expect(close)?;
                break;
            }
        }
        Ok(items)
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err("the expression is nested too deeply".into());
        }
        let expr = parse(self);
        self.depth -= 1;
        expr
    }

    fn count_operator(&mut self) -> Result<()> {
        self.operators += 1;
        if self.operators > MAX_OPERATORS {
            return Err("the expression is too long".into());
        }
        Ok(())
    }

    fn expression(&mut self) -> Result<Expr> {
        self.nested(|this| {
            let test = this.binary(0)?;
            if !this.eat("?") {
                return Ok(test);
            }
            let then = this.expression()?;
            this.expect(":")?;
            Ok(test.choose(then, this.expression()?))
        })
    }

    fn binary(&mut self, weakest: u8) -> Result<Expr> {
        let mut left = self.operand()?;
        loop {
            let before = self.rest;
            let words = [("or", "||"), ("and", "&&")].into_iter();
            let mut spellings = words.chain(OPERATORS.map(|symbol| (symbol, symbol)));
            match spellings.find(|(spelling, _)| self.eat(spelling)) {
                Some((_, operator)) if precedence(operator) >= weakest => {
                    self.count_operator()?;
                    left = left.binary(operator, self.binary(precedence(operator) + 1)?);
                }
                _ => {
                    self.rest = before;
                    return Ok(left);
                }
            }
        }
    }

    fn operand(&mut self) -> Result<Expr> {
        let prefixes = [
            ("not", "!", COMPARISON),
            ("-", "-", PREFIX),
            ("~", "~", PREFIX),
            ("+", "+", PREFIX),
        ];
        for (spelling, operator, weakest) in prefixes {
            if self.eat(spelling) {
                return Ok(
                    match (operator, self.nested(|this| this.binary(weakest))?) {
                        ("-", Expr::Int(value)) => Expr::Int(-value),
                        ("+", operand) => operand,
                        (_, operand) => Expr::Unary(operator, operand.into()),
                    },
                );
            }
        }
        let mut expr = self.atom()?;
        loop {
            if self.eat("[") {
                expr = Expr::Index(expr.into(), self.expression()?.into());
                self.expect("]")?;
            } else if self.eat(".") {
                expr = self.member(expr)?;
            } else {
                return Ok(expr);
            }
            self.count_operator()?;
        }
    }

    fn member(&mut self, base: Expr) -> Result<Expr> {
        let name = self.word()?;
        if name == "as" && self.eat("<") {
            let path = self.path()?;
            let is_array = self.eat("[") && self.eat("]");
            self.expect(">")?;
            return Ok(match (self.model.find_type(self.scope, &path), &*path) {
                (_, ["f4" | "f8"]) => Expr::Unsupported("a float".into()),
                (Some(ty), _) if !is_array => Expr::Cast(base.into(), ty),
                _ => base,
            });
        }
        let arguments = if self.eat("(") {
            self.list(")")?
        } else {
            Vec::new()
        };
        Ok(match (name, &*arguments) {
            (_, []) | ("to_i", [Expr::Int(10)]) => base.dot(name),
            // ASCII compares with constants as its bytes do, and a spec can do no more with it.
            ("to_s", [Expr::Text(encoding)]) if encoding.eq_ignore_ascii_case("ascii") => base,
            ("substring", _) => Expr::Call("substring", [vec![base], arguments].concat()),
            _ => Expr::Unsupported(format!("`{name}(...)`")),
        })
    }

    fn atom(&mut self) -> Result<Expr> {
        if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| inner);
        }
        if self.eat("[") {
            let byte = |item: Expr| match item {
                Expr::Int(value) => u8::try_from(value).ok(),
                _ => None,
            };
            let bytes: Option<_> = self.list("]")?.into_iter().map(byte).collect();
            return Ok(bytes.map_or(Expr::Unsupported("a computed array".into()), Expr::Bytes));
        }
        if self.eat("'") {
            let text = self.take_while(|letter| letter != '\'');
            return self.expect("'").map(|()| Expr::Text(text.to_owned()));
        }
        if self.eat("\"") {
            return self.text().map(Expr::Text);
        }
        if self.eat("f\"") {
            self.rest = "";
            return Ok(Expr::Unsupported("computed text".into()));
        }
        self.rest = self.rest.trim_start();
        if starts_with_digit(self.rest.strip_prefix('.').unwrap_or(self.rest)) {
            return self.number();
        }
        match &*self.path()? {
            ["true"] => Ok(Expr::Bool(true)),
            ["false"] => Ok(Expr::Bool(false)),
            ["sizeof"] if self.eat("<") => self.size_of(),
            ["bitsizeof"] if self.eat("<") => self
                .size_of()
                .map(|_| Expr::Unsupported("`bitsizeof`".into())),
            [name] => Ok(Expr::name(name)),
            path => (self.model.find_variant(self.scope, path))
                .ok_or_else(|| format!("`{}` is no value of a known enum", path.join("::"))),
        }
    }

    fn size_of(&mut self) -> Result<Expr> {
        let path = self.path()?;
        self.expect(">")?;
        let name = path.join("::");
        if let Some(bits) = primitive(&name).and_then(|kind| kind.bits()) {
            return Ok(Expr::Int(bits.div_ceil(8).into()));
        }
        let ty = self.model.find_type(self.scope, &path);
        ty.map(Expr::SizeOf)
            .ok_or_else(|| format!("unknown type `{name}`"))
    }

    fn number(&mut self) -> Result<Expr> {
        let word = self.take_while(is_in_word);
        if let Some(rest) = self
            .rest
            .strip_prefix('.')
            .filter(|rest| !rest.trim_start().starts_with(is_in_word))
        {
            self.rest = rest;
            return Ok(Expr::Unsupported("a float".into()));
        }
        let has_fraction = self.rest.strip_prefix('.').is_some_and(starts_with_digit);
        if let Some(value) = integer(word).filter(|_| !has_fraction) {
            return Ok(Expr::Int(value));
        }
        let mut last = word;
        if has_fraction {
            self.eat(".");
            last = self.word()?;
        } else if !word.contains(['e', 'E']) || word.starts_with("0x") {
            return Err(format!("`{word}` is no number that fits 127 bits"));
        }
        if last.ends_with(['e', 'E']) && (self.eat("-") || self.eat("+")) {
            self.word()?;
        }
        Ok(Expr::Unsupported("a float".into()))
    }

    /// The rest of a string in double quotes.
    fn text(&mut self) -> Result<String> {
        let mut text = String::new();
        loop {
            text += self.take_while(|letter| !matches!(letter, '"' | '\\'));
            let Some(rest) = self.rest.strip_prefix('\\') else {
                return self.expect("\"").map(|()| text);
            };
            self.rest = rest;
            text.push(self.escape().ok_or_else(|| self.expected("an escape"))?);
        }
    }

    fn escape(&mut self) -> Option<char> {
        if starts_with_digit(self.rest) {
            let digits = self.take_while(|digit| digit.is_digit(8));
            return char::from_u32(u32::from_str_radix(digits, 8).ok()?);
        }
        let (letter, rest) = self.rest.split_at_checked(1)?;
        self.rest = rest;
        if letter == "u" {
            let (digits, rest) = rest.split_at_checked(4)?;
            self.rest = rest;
            return char::from_u32(u32::from_str_radix(digits, 16).ok()?);
        }
        let index = "abtnvfre\"'\\".find(letter)?;
        "\x07\x08\t\n\x0b\x0c\r\x1b\"'\\".chars().nth(index)
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}

/// An integer as YAML and Kaitai write it. As in YAML 1.1, which Kaitai reads, a leading zero means octal.
pub(crate) fn integer(text: &str) -> Option<i128> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    if !starts_with_digit(text) || text.contains(['+', '-']) {
        return None;
    }
    let text = text.replace('_', "").to_ascii_lowercase();
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        Some(("0b", digits)) => (digits, 2),
        _ if text.starts_with('0') => (&*text, 8),
        _ => (&*text, 10),
    };
    Some(sign * i128::from_str_radix(digits, radix).ok()?)
}
