//! The members in `before(...)` and `after(...)`, and the types that only a spec has.

use bytespec_front::ast::{
    At, Base, Clauses, Definition, Endian, ExprKind, MemberKind, Points, Pool, Repeat, Type,
    TypeKind,
};
use syn::parse::ParseStream;
use syn::{Error, LitByteStr, Result, token};

use super::draft::{Draft, Meaning};
use super::settings::Setting;
use super::words::{is_next, next_word, second_word};

impl Draft {
    /// Reads a member, and adds it to the struct.
    pub(super) fn member(&mut self, input: ParseStream<'_>) -> Result<()> {
        let start = self.page.end();
        let kind = if second_word(input).as_deref() == Some(":") {
            return self.spec_field(input);
        } else if self.eat(input, "let") {
            let name = self.name(input, "a name")?;
            self.expect(input, "=")?;
            self.names.insert(name.text.clone(), Meaning::Plain);
            MemberKind::Let(Definition {
                name,
                value: self.expr(input)?,
            })
        } else if self.eat(input, "align") {
            let to = self.expr(input)?;
            let may_end_early = self.eat_both(input, "or", "end")?;
            MemberKind::Align {
                to,
                may_end_early,
                condition: self.after(input, "if")?,
            }
        } else if let Some(to) = self.after(input, "aligned")? {
            MemberKind::Aligned {
                to,
                condition: self.after(input, "if")?,
            }
        } else if self.eat(input, "assert") {
            MemberKind::Assert(self.check(input)?)
        } else if !self.eat(input, "endian") {
            return Err(self.expected(
                input,
                "`name: Type`, `let`, `align`, `aligned`, `assert` or `endian`",
            ));
        } else if let Some(test) = self.after(input, "if")? {
            let then = self.inside(input, "{}", Self::order)?;
            self.expect(input, "else")?;
            MemberKind::ChooseEndian {
                test,
                then,
                otherwise: self.inside(input, "{}", Self::order)?,
            }
        } else {
            MemberKind::Endian(self.order(input)?)
        };
        self.push(kind, start);
        Ok(())
    }

    fn eat_both(&mut self, input: ParseStream<'_>, first: &str, second: &str) -> Result<bool> {
        Ok(self
            .eat(input, first)
            .then(|| self.expect(input, second))
            .transpose()?
            .is_some())
    }

    pub(super) fn order(&mut self, input: ParseStream<'_>) -> Result<Endian> {
        let orders = [
            ("little", Endian::Little),
            ("big", Endian::Big),
            ("native", Endian::Native),
        ];
        let found = orders.into_iter().find(|(word, _)| self.eat(input, word));
        found
            .map(|(_, order)| order)
            .ok_or_else(|| input.error("`endian` is one of `little`, `big`, `native`"))
    }

    fn spec_field(&mut self, input: ParseStream<'_>) -> Result<()> {
        let name = self.name(input, "a name")?;
        self.expect(input, ":")?;
        let (mut ty, mut clauses, mut seen) =
            (self.spec_type(input)?, Clauses::default(), Vec::new());
        while let Some(word) = next_word(input).filter(|word| word != ",") {
            let (start, span) = (self.page.end(), input.span());
            if seen.contains(&word) {
                return Err(Error::new(span, format!("`{word}` is given twice")));
            }
            self.eat(input, &word);
            match word.as_str() {
                "within" => ty = self.within(ty, |draft| draft.expr(input))?,
                "via" => ty = self.via(ty, input)?,
                "endian" => clauses.endian = Some((self.order(input)?, self.page.since(start))),
                "at" => clauses.at = Some(self.offset(input)?),
                "from" => {
                    clauses.from_end = self
                        .expect(input, "end")
                        .map(|()| Some(self.page.since(start)))?
                }
                "selects" => {
                    clauses.selects_endian = self
                        .expect(input, "endian")
                        .map(|()| Some(self.page.since(start)))?
                }
                "stored" => clauses.stored = Some(self.page.since(start)),
                "derived" => clauses.derived = Some(self.page.since(start)),
                "advisory" => clauses.advisory = Some(self.page.since(start)),
                "=" => clauses.value = Some(self.expr(input)?),
                "if" => {
                    (clauses.condition, clauses.default) =
                        (Some(self.expr(input)?), self.after(input, "else")?)
                }
                "where" => clauses.check = Some(self.check(input)?),
                _ => {
                    return Err(Error::new(
                        span,
                        "expected `,`, or a clause such as `= value`, `if` or `where`",
                    ));
                }
            }
            seen.push(word);
        }
        self.names
            .entry(name.text.clone())
            .or_insert(Meaning::Plain);
        self.push_field(name, ty, clauses);
        Ok(())
    }

    /// `inner` in the codec that comes next, and in each after another `via`.
    pub(super) fn via(
        &mut self,
        inner: bytespec_front::ast::Type,
        input: ParseStream<'_>,
    ) -> Result<bytespec_front::ast::Type> {
        use bytespec_front::ast::{Type, TypeKind, Via};
        let span = input.span();
        let TypeKind::Named(codec, args) = self.spec_type(input)?.kind else {
            return Err(Error::new(
                span,
                "expected a codec, such as `zlib` or `xor(0x5A)`",
            ));
        };
        let ty = Type {
            span: self.page.since(inner.span.start),
            kind: TypeKind::Via(inner.into(), Box::new(Via { codec, args })),
        };
        if self.eat(input, "via") {
            self.via(ty, input)
        } else {
            Ok(ty)
        }
    }

    /// What follows the integer in `points`.
    pub(super) fn points(&mut self, setting: &Setting) -> Result<Points> {
        let start = self.page.put(" ", setting.span()).start;
        self.parse(
            &setting.value,
            |draft: &mut Self, input: ParseStream<'_>| {
                let is_back = draft.eat(input, "back");
                let has_base = is_back || !input.is_empty();
                let base =
                    has_base.then(|| draft.expect(input, "from").and_then(|()| draft.expr(input)));
                Ok(Points {
                    base: base.transpose()?,
                    is_back,
                    span: draft.page.since(start),
                })
            },
        )
    }

    /// What follows `at`.
    pub(super) fn offset(&mut self, input: ParseStream<'_>) -> Result<At> {
        let (start, offset) = (self.page.end(), self.expr(input)?);
        // `offset in place` was read as a test, which no offset is.
        let (offset, place) = match offset.kind {
            ExprKind::In(value, mut pattern) if pattern.choices.len() == 1 => {
                (*value, pattern.choices.pop())
            }
            _ => (offset, None),
        };
        let is_pinned = self.eat(input, "pinned");
        Ok(At {
            offset,
            place,
            is_pinned,
            span: self.page.since(start),
        })
    }

    pub(super) fn spec_type(&mut self, input: ParseStream<'_>) -> Result<Type> {
        let start = self.page.end();
        let kind = if input.peek(LitByteStr) {
            let bytes: LitByteStr = input.parse()?;
            self.page.quote(&bytes);
            TypeKind::Magic(bytes.value())
        } else if input.peek(token::Bracket) {
            self.inside(input, "[]", |draft: &mut Self, input: ParseStream<'_>| {
                let element = draft.spec_type(input)?;
                draft.expect(input, ";")?;
                let repeat = if draft.eat(input, "..") {
                    Repeat::ToEnd
                } else {
                    Repeat::Count(draft.expr(input)?)
                };
                Ok(TypeKind::Array(element.into(), repeat.into()))
            })?
        } else if self.eat(input, "pool") {
            let has_options = input.peek(token::Paren);
            let pool = has_options
                .then(|| self.inside(input, "()", Self::pool))
                .transpose()?;
            TypeKind::Pool(pool.unwrap_or_default().into())
        } else {
            TypeKind::Named(self.name(input, "a type")?, self.arguments(input)?)
        };
        Ok(Type {
            kind,
            span: self.page.since(start),
        })
    }

    fn pool(&mut self, input: ParseStream<'_>) -> Result<Pool> {
        let mut pool = Pool::default();
        while !input.is_empty() {
            if self.eat(input, "from") {
                let (word, base) = if is_next(input, "file") {
                    ("file", Base::File)
                } else {
                    ("struct", Base::Struct)
                };
                pool.base = self.expect(input, word).map(|()| Some(base))?;
            } else if let Some(to) = self.after(input, "align")? {
                pool.align = Some(to);
            } else {
                pool.is_shared = self.expect(input, "shared").map(|()| true)?;
            }
            self.eat(input, ",");
        }
        Ok(pool)
    }
}
