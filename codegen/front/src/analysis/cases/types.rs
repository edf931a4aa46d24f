//! The size of a type in one case.

use std::rc::Rc;

use super::case::Case;
use super::facts::Facts;
use super::members::Walk;
use super::size::Size;
use crate::analysis::code;
use crate::analysis::number::Number;
use crate::congruence::Congruence;
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Array, Codec, Ending, Expr, ExtentId, Interval, MemberId, Operand, Placement, Reach, Region,
    Repeat, Source, StructId, Type,
};

/// Nothing may need this many bytes.
const SIZE_LIMIT: u64 = 1 << 40;

impl<'a> Walk<'_, 'a> {
    /// The cases of a field's type, each with its size.
    pub(super) fn field_sizes(
        &mut self,
        case: Case,
        id: MemberId,
        ty: &'a Type,
    ) -> Vec<(Case, Size)> {
        let terms = Rc::clone(&self.terms);
        let mut sizes = Vec::new();
        if let Some(Region {
            source: Source::Via { codec, args, .. },
            inner,
        }) = ty.as_region()
        {
            let mut case = case;
            self.require_whole(&mut case, id, "a region");
            for (mut case, mut content) in self.field_sizes(case, id, inner) {
                if !self.require_whole_end(&mut case, id) {
                    content = Size::unknown();
                }
                let size = self.coded_size(&case.facts, id, codec, args, content);
                sizes.extend(size.map(|size| (case, size)));
            }
            return sizes;
        }
        match (ty.as_match(), ty.as_sized()) {
            (Some(choice), _) => {
                for (case, arm) in self.select_arms(&case, id, choice) {
                    match &arm.ty {
                        Some(ty) => sizes.extend(self.field_sizes(case, id, ty)),
                        None => sizes.push((case, Size::exact(0))),
                    }
                }
            }
            (_, Some((size, inner))) => {
                let (mut case, room) = (case, &self.item[size].value);
                self.require_whole(
                    &mut case,
                    id,
                    if matches!(inner, Type::Text(_)) {
                        "text"
                    } else {
                        "a region"
                    },
                );
                self.check_presence(&case.facts, room, id);
                let cases = case.split(&terms, &[terms.of(room)]).into_iter();
                let contents = cases.flat_map(|case| self.field_sizes(case, id, inner));
                for (mut case, mut content) in contents.collect::<Vec<_>>() {
                    if !self.require_whole_end(&mut case, id) {
                        content = Size::unknown();
                    }
                    if let Some(size) = self.region(&case.facts, id, room, &content) {
                        let cases = case.restrict(&terms, terms.of(room), size.number());
                        sizes.extend(cases.into_iter().map(|case| (case, size.clone())));
                    }
                }
            }
            (None, None) if ty.content().as_match().is_some() => {
                if let Some(region) = ty.as_region() {
                    for (case, content) in self.field_sizes(case, id, &region.inner) {
                        let size = self.framed_size(&case.facts, id, region, &content);
                        sizes.extend(size.map(|size| (case, size)));
                    }
                }
            }
            (None, None) => {
                let exprs = self.item.type_exprs(ty).into_iter();
                let inputs: Vec<_> = exprs.map(|expr| terms.of(expr)).collect();
                let is_next = self.item[id]
                    .as_field()
                    .is_some_and(|field| matches!(field.placement, Placement::Next));
                for mut case in case.split(&terms, &inputs) {
                    let size =
                        match is_next && (self.is_ragged(ty) || self.open_byte(&case).is_some()) {
                            true => self.pass_bits(&mut case, id, ty),
                            false => self.type_size(&case.facts, id, ty),
                        };
                    sizes.extend(size.map(|size| (case, size)));
                }
            }
        }
        sizes
    }

    /// `None` if the type has no value in this case.
    pub(super) fn type_size(&mut self, facts: &Facts, id: MemberId, ty: &'a Type) -> Option<Size> {
        self.depth += 1;
        let size = match ty {
            _ if !self.is_in_bits && self.is_ragged(ty) => self.whole_size(facts, id, ty),
            Type::Number(number) if self.is_in_bits => self.number_bits(facts, id, number),
            Type::Number(number) => match number.width() {
                Some(width) => self.width(facts, id, width),
                None => self
                    .number_bits(facts, id, number)
                    .map(|bits| bits.in_bytes().0),
            },
            Type::Struct { id: inner, args } if self.is_in_bits => {
                self.struct_bits(facts, id, *inner, args)
            }
            Type::Bytes {
                count: Some(count), ..
            } => self.extent(facts, id, *count, "count"),
            Type::Bytes { count: None, .. } | Type::Match(_) => at_least(0),
            Type::Text(_) => units(ty, 0),
            Type::Array(array) => self.array_size(facts, id, array),
            Type::Struct { id: inner, args } => self.struct_size(facts, id, *inner, args),
            Type::Region(region) => self.region_size(facts, id, region),
        };
        self.depth -= 1;
        size.inspect(|size| self.check_limit(size, id, ty))
    }

    /// The value of an expression, as far as it is `allowed`.
    pub(super) fn allowed_value(
        &mut self,
        facts: &Facts,
        expr: &Expr,
        allowed: &Number,
        code: u16,
        error: impl FnOnce(&Number) -> Diagnostic,
    ) -> Option<Size> {
        let term = self.terms.of(expr);
        let value = facts.eval(&self.terms, term)?;
        let fitting = value.meet(allowed);
        self.need(code, expr, fitting.is_some(), |_| error(&value));
        Some(Size::of_term(&self.terms, facts, term, fitting?))
    }

    /// A count, size or offset.
    pub(super) fn amount(&mut self, facts: &Facts, expr: &Expr, noun: &str) -> Option<Size> {
        self.allowed_value(facts, expr, &Number::at_least(0), code::NEGATIVE, |value| {
            Diagnostic::new(code::NEGATIVE, format!("this {noun} is always negative"))
                .label(expr.span, format!("this is {value}"))
        })
    }

    /// What `align` or `aligned` is given.
    pub(super) fn alignment(&mut self, facts: &Facts, to: &Expr) -> Option<Number> {
        let code = code::BAD_ALIGNMENT;
        let allowed = Interval::new(1, i128::from(SIZE_LIMIT) - 1).into();
        let size = self.allowed_value(facts, to, &allowed, code, |value| {
            Diagnostic::new(code, "an alignment must be at least 1 and under 2^40")
                .label(to.span, format!("this is {value}"))
                .hint("an alignment counts bytes, and 1 means none")
        });
        size.and_then(|_| {
            facts
                .eval(&self.terms, self.terms.of(to))?
                .meet(&Number::at_least(1))
        })
    }

    fn extent(
        &mut self,
        facts: &Facts,
        id: MemberId,
        extent: ExtentId,
        noun: &str,
    ) -> Option<Size> {
        let value = &self.item[extent].value;
        self.check_presence(facts, value, id);
        self.amount(facts, value, noun)
    }

    pub(super) fn width(&mut self, facts: &Facts, id: MemberId, width: &Expr) -> Option<Size> {
        self.check_presence(facts, width, id);
        let allowed = Interval::new(1, 8).into();
        self.allowed_value(facts, width, &allowed, code::BAD_WIDTH, |value| {
            Diagnostic::new(code::BAD_WIDTH, "this width is never from 1 to 8")
                .label(width.span, format!("this is {value}"))
                .hint("a width counts bytes, not bits")
        })
    }

    fn region_size(&mut self, facts: &Facts, id: MemberId, region: &'a Region) -> Option<Size> {
        let room = match &region.source {
            Source::Size(size) => &self.item[*size].value,
            Source::Filler { size, .. } => size,
            Source::Terminator(_) => return units(&region.inner, 1),
            Source::Delimiter(_) | Source::Room { .. } | Source::Entry { .. } => {
                let content = self.type_size(facts, id, &region.inner)?;
                return self.framed_size(facts, id, region, &content);
            }
            Source::Codec {
                codec, plain_size, ..
            } => {
                if let Some(size) = plain_size {
                    self.extent(facts, id, *size, "size");
                }
                return at_least(codec.min_size());
            }
            Source::Via { codec, args, .. } => {
                let content = self.type_size(facts, id, &region.inner)?;
                return self.coded_size(facts, id, codec, args, content);
            }
        };
        self.check_presence(facts, room, id);
        let content = self.type_size(facts, id, &region.inner)?;
        self.region(facts, id, room, &content)
    }

    /// The size of `content` once it is coded.
    fn coded_size(
        &mut self,
        facts: &Facts,
        id: MemberId,
        codec: &Codec,
        args: &[Operand],
        content: Size,
    ) -> Option<Size> {
        for arg in args.iter().filter_map(Operand::expr) {
            self.check_presence(facts, arg, id);
        }
        match codec.reach {
            Reach::Content => Some(content),
            // Nothing but nothing decodes to no bytes.
            Reach::Region => at_least(content.number().least_size().min(1)),
            Reach::Frame(least) => at_least(least),
        }
    }

    /// The room that `content` takes with its delimiter or its padding, or as an entry of a pool.
    fn framed_size(
        &mut self,
        facts: &Facts,
        id: MemberId,
        region: &Region,
        content: &Size,
    ) -> Option<Size> {
        match &region.source {
            Source::Delimiter(delimiter) => {
                let unit = units(&region.inner, 1)?.number().bounds().min;
                let sizes = delimiter
                    .choices
                    .iter()
                    .map(|choice| unit * choice.start().len() as i128);
                let sizes = sizes.chain(delimiter.may_be_missing.then_some(0));
                let sizes = Number::of_set(&sizes.map(Interval::point).collect())?;
                match delimiter.ending {
                    Ending::Terminated => Some(content.plus(&sizes.into())),
                    Ending::Before => Some(content.clone()),
                    Ending::Through => {
                        let content = content.resolve(&self.terms, facts)?;
                        content
                            .meet(&Number::at_least(sizes.bounds().min))
                            .map(Size::from)
                    }
                }
            }
            Source::Room { size, .. } => {
                self.check_presence(facts, size, id);
                let padded = Number::at_least(content.number().bounds().min);
                self.region(facts, id, size, &padded.into())
            }
            Source::Entry { offset, .. } => self
                .extent(facts, id, *offset, "offset")
                .map(|_| Size::exact(0)),
            _ => Some(content.clone()),
        }
    }

    /// The size of a region that `content` fills.
    fn region(&mut self, facts: &Facts, id: MemberId, room: &Expr, content: &Size) -> Option<Size> {
        let stated = self.amount(facts, room, "size")?;
        let content = content.resolve(&self.terms, facts)?;
        let member = self.item[id].span;
        let size = self.allowed_value(facts, room, &content, code::NEVER_FILLS, |_| {
            Diagnostic::new(
                code::NEVER_FILLS,
                "the content never fills this region exactly",
            )
            .label(
                room.span,
                format!("the region has {}", stated.number().describe_bytes()),
            )
            .label(
                member,
                format!("its content takes {}", content.describe_bytes()),
            )
            .hint("a region is consumed exactly; put any slack in a field or in padding")
        });
        size.inspect(|size| self.check_limit(size, id, room))
    }

    fn array_size(&mut self, facts: &Facts, id: MemberId, array: &'a Array) -> Option<Size> {
        let terms = Rc::clone(&self.terms);
        let mut contexts = vec![facts.clone()];
        let count = match &array.repeat {
            Repeat::Count(count) => self.extent(facts, id, *count, "count")?,
            Repeat::ToEnd => Size::unknown(),
            Repeat::Until { test, .. } => {
                self.check_presence(facts, test, id);
                Number::at_least(1).into()
            }
            Repeat::While(test) => {
                self.check_presence(facts, test, id);
                Size::unknown()
            }
            Repeat::Parallel { source, filter, .. } => {
                self.check_presence(facts, source, id);
                if let Some(filter) = filter {
                    self.check_presence(facts, filter, id);
                    contexts = facts.assume(&terms, terms.of(filter), true);
                }
                Size::unknown()
            }
        };
        for carry in &array.carries {
            self.check_presence(facts, &carry.first, id);
            self.check_presence(facts, &carry.next, id);
        }
        let mut element = None;
        for facts in &contexts {
            let size = self.type_size(facts, id, &array.element);
            if let Some(size) = size.and_then(|size| size.resolve(&terms, facts)) {
                size.join_into(&mut element);
            }
        }
        match element.and_then(|element| self.element_size(id, array, &element)) {
            Some(element) => Some(count.times(&element)),
            None => count.number().contains(0).then(|| Size::exact(0)),
        }
    }

    /// Leaves out the size 0, which is an error in an element unless another array bounds their number.
    fn element_size(&mut self, id: MemberId, array: &Array, size: &Number) -> Option<Number> {
        if self.is_checking {
            let bytes = self.as_bytes(size);
            let known = self.findings.elements.entry(array);
            known
                .and_modify(|known| *known = known.join(&bytes))
                .or_insert(bytes);
        }
        if matches!(array.repeat, Repeat::Parallel { .. }) {
            return Some(size.clone());
        }
        let span = self.item[id].span;
        let positive = size.meet(&Number::at_least(1));
        let code = code::EMPTY_ELEMENTS;
        self.need(code, array, positive.is_some(), |_| {
            Diagnostic::new(code, "the elements of this array take no bytes")
                .label(span, "every element is empty")
                .hint(
                    "an element must take at least one byte, or a tiny file could hold any number",
                )
        });
        positive
    }

    fn struct_size(
        &mut self,
        facts: &Facts,
        id: MemberId,
        inner: StructId,
        args: &[ExtentId],
    ) -> Option<Size> {
        let values = self.arguments(facts, id, inner, args)?;
        self.checker
            .size_of(self.id, inner, values, self.depth)
            .map(Size::from)
    }

    /// The values that a struct's parameters get, unless one of them has none.
    pub(super) fn arguments(
        &mut self,
        facts: &Facts,
        id: MemberId,
        inner: StructId,
        args: &[ExtentId],
    ) -> Option<Vec<Number>> {
        let callee = &self.checker.spec[inner];
        let mut values = Vec::new();
        for (&arg, &param) in args.iter().zip(&callee.params) {
            let (arg, param) = (&self.item[arg].value, &callee[param]);
            self.check_presence(facts, arg, id);
            let allowed = Number::of_set(&param.values).unwrap_or_else(Number::any);
            let value = self.allowed_value(facts, arg, &allowed, code::BAD_ARGUMENT, |value| {
                let message = format!("this argument is never a value of `{}`", param.name.text);
                Diagnostic::new(code::BAD_ARGUMENT, message)
                    .label(arg.span, format!("this is {value}"))
                    .label(param.name.span, format!("declared as {}", param.values))
            });
            values.push(value?.number().clone());
        }
        self.findings.is_broken |= self.checker.findings[inner.0].is_broken;
        Some(values)
    }

    /// Rejects a part of a member that is too large in every case.
    pub(super) fn check_limit<T>(&mut self, size: &Size, id: MemberId, part: &T) {
        let least = size.number().least_size();
        let member = &self.item[id];
        self.need(code::TOO_LARGE, part, least < SIZE_LIMIT, |_| {
            too_large("this member").label(member.span, takes_at_least(size.number()))
        });
    }

    /// Rejects a struct whose members are too large together.
    pub(super) fn check_least_size(&mut self) {
        let Some(size) = &self.findings.size else {
            return;
        };
        if size.least_size() >= SIZE_LIMIT && !self.findings.is_broken {
            let name = &self.item.name;
            let error = too_large(&format!("`{}`", name.text));
            (self.checker.errors).push(error.label(name.span, takes_at_least(size)));
            self.findings.is_broken = true;
        }
    }
}

fn at_least(bytes: u64) -> Option<Size> {
    Some(Number::at_least(bytes.into()).into())
}

/// The size of `least` or more of the code units of a type.
fn units(ty: &Type, least: i128) -> Option<Size> {
    let unit = if let Type::Text(encoding) = ty {
        encoding.unit_size().into()
    } else {
        1
    };
    let sizes = Interval::new(least * unit, i128::MAX).into();
    Number::new(&sizes, Congruence::multiple_of(unit)).map(Size::from)
}

fn too_large(subject: &str) -> Diagnostic {
    Diagnostic::new(code::TOO_LARGE, format!("{subject} is too large"))
        .hint("the smallest value of a type must take under 2^40 bytes")
}

fn takes_at_least(size: &Number) -> String {
    format!("takes at least {} bytes", size.bounds().min)
}
