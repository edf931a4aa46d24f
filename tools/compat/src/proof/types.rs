//! Whether a new type reads the bytes of an old one as the same value.

use bytespec_front::ir::{
    Array, Encoding, Expr, Operand, Reach, Region, Repeat, Source, Type, ValueType,
};

use super::side::Side;
use super::{Prover, Site};
use crate::logic::{Node, TRUE, Term};
use crate::report::Impact;

/// A field, an element or an arm of an old file.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) value: Term,
    /// Whether the old and the new type are read as big-endian.
    pub(super) is_big: [Term; 2],
    /// It ends where the region of both types does.
    pub(super) ends_region: bool,
    pub(super) site: Site,
}

pub(super) type Sides<'s, 'a> = [&'s mut Side<'a>; 2];

fn is_coded(ty: &Type) -> bool {
    ty.as_region().is_some_and(|region| {
        matches!(region.source, Source::Via { .. }) || is_coded(&region.inner)
    })
}

fn resized(sizes: Option<(i128, i128)>) -> String {
    sizes.map_or("its size changed".into(), |(old, new)| {
        format!("resized from {old} to {new} bytes")
    })
}

impl<'a> Prover<'a> {
    /// Requires two expressions that are both evaluated here to be equal.
    pub(super) fn same(
        &mut self,
        [old, new]: Sides<'_, 'a>,
        exprs: [&Expr; 2],
        site: Site,
        what: &str,
    ) {
        let values = [self.evaluate(old, exprs[0]), self.evaluate(new, exprs[1])];
        self.require_equal(values, site, |values| match values {
            Some((old, new)) if exprs[0].ty == ValueType::Int => {
                format!("{what} changed from {old} to {new}")
            }
            _ => format!("{what} changed"),
        });
    }

    /// `None` is an arm with no data.
    pub(super) fn types(
        &mut self,
        [old, new]: Sides<'_, 'a>,
        types: [Option<&'a Type>; 2],
        slot: Slot,
    ) {
        let (old_item, new_item) = (old.item, new.item);
        let [old_type, new_type] = match types {
            [Some(old_type), Some(new_type)] if !matches!(new_type, Type::Match(_)) => {
                [old_type, new_type]
            }
            [None, None] => return,
            [Some(Type::Match(_)), _] | [_, Some(Type::Match(_))] => {
                return self.matches([old, new], types, slot);
            }
            [Some(_), _] => return self.fail(slot.site, "no longer has data"),
            [None, _] => return self.give_up(slot.site, "now has data"),
        };
        if let [Some((a, old_inner)), Some((b, new_inner))] =
            [old_type.as_sized(), new_type.as_sized()]
        {
            let sizes = [
                self.evaluate(old, &old_item[a].value),
                self.evaluate(new, &new_item[b].value),
            ];
            self.require_equal(sizes, slot.site, resized);
            return self.types(
                [old, new],
                [Some(old_inner), Some(new_inner)],
                Slot {
                    ends_region: true,
                    ..slot
                },
            );
        }
        match [old_type, new_type] {
            [Type::Match(_), _] => self.matches([old, new], types, slot),
            [a, b] if is_coded(a) || is_coded(b) => self.coded([old, new], [a, b], slot),
            [a, b]
                if matches!(
                    [a.content(), b.content()],
                    [Type::Bytes { .. }, Type::Bytes { .. }]
                ) =>
            {
                self.bytes([old, new], [a, b], slot);
            }
            [a, b] if a.as_sized().or(b.as_sized()).is_some() => {
                self.give_up(slot.site, "is bounded in another way")
            }
            [a, b] if matches!([a.content(), b.content()], [Type::Text(_), Type::Text(_)]) => {
                self.texts([old, new], [a, b], slot)
            }
            [Type::Array(a), Type::Array(b)] => self.arrays([old, new], [a, b], slot),
            [
                Type::Struct {
                    id: a,
                    args: old_args,
                },
                Type::Struct { id: b, args },
            ] => {
                self.structs([old, new], [(*a, old_args), (*b, args)], slot);
            }
            [Type::Region(a), Type::Region(b)] => self.streams([old, new], [a, b], slot),
            types => self.scalars([old, new], types, slot),
        }
    }

    /// Two types, of which one at least is in decoded bytes.
    fn coded(&mut self, [old, new]: Sides<'_, 'a>, types: [&'a Type; 2], slot: Slot) {
        let [
            Some(Region {
                source:
                    Source::Via {
                        codec: old_codec,
                        args: old_args,
                        ..
                    },
                inner: old_inner,
            }),
            Some(Region {
                source: Source::Via { codec, args, .. },
                inner,
            }),
        ] = types.map(Type::as_region)
        else {
            return self.give_up(slot.site, "is coded in another way");
        };
        if old_codec != codec {
            return self.give_up(slot.site, "is coded in another way");
        }
        self.operands(
            [old, new],
            [old_args.iter().collect(), args.iter().collect()],
            slot.site,
            "its codec's argument",
        );
        let ends_region = slot.ends_region || codec.reach != Reach::Content;
        self.types(
            [old, new],
            [Some(old_inner), Some(inner)],
            Slot {
                ends_region,
                ..slot
            },
        );
    }

    /// Requires two lists of arguments to be the same.
    pub(super) fn operands(
        &mut self,
        [old, new]: Sides<'_, 'a>,
        lists: [Vec<&Operand>; 2],
        site: Site,
        what: &str,
    ) {
        if lists[0].len() != lists[1].len() {
            return self.give_up(site, format_args!("{what} changed"));
        }
        for pair in lists[0].iter().zip(&lists[1]) {
            match pair {
                (Operand::Literal(a), Operand::Literal(b)) if a == b => {}
                (Operand::Number(a, old_int), Operand::Number(b, int)) if old_int == int => {
                    self.same([old, new], [a, b], site, what)
                }
                (Operand::Bytes(a), Operand::Bytes(b))
                    if self.evaluate(old, a) == self.evaluate(new, b) => {}
                _ => self.give_up(site, format_args!("{what} changed")),
            }
        }
    }

    /// Two regions, of which one at least is compressed.
    fn streams(&mut self, [old, new]: Sides<'_, 'a>, [a, b]: [&'a Region; 2], slot: Slot) {
        let (
            Source::Codec {
                codec: old_codec,
                plain_size: old_size,
                ..
            },
            Source::Codec {
                codec, plain_size, ..
            },
        ) = (&a.source, &b.source)
        else {
            return self.fail(slot.site, "its type changed");
        };
        match (old_size, plain_size) {
            _ if old_codec != codec => self.fail(slot.site, "is compressed in another way"),
            (_, None) => {}
            (None, Some(_)) => self.give_up(slot.site, "must now inflate to a stated size"),
            (Some(a), Some(b)) => {
                let sizes = [&old.item[*a].value, &new.item[*b].value];
                self.same([old, new], sizes, slot.site, "its plain size");
            }
        }
    }

    /// Bytes are the same whether a count, a region or both bound them.
    fn bytes(
        &mut self,
        [old, new]: Sides<'_, 'a>,
        [old_type, new_type]: [&'a Type; 2],
        slot: Slot,
    ) {
        let (old_sizes, new_sizes) = (old.item.type_exprs(old_type), new.item.type_exprs(new_type));
        let sizes: Vec<Term> = old_sizes
            .iter()
            .map(|size| self.evaluate(old, size))
            .collect();
        let size = self.size(old, old_type, slot.value);
        for stated in sizes {
            let is_same = self.logic.terms.eq(size, stated);
            self.logic.assume(is_same);
        }
        if new_sizes.is_empty() && !old_sizes.is_empty() && !slot.ends_region {
            self.give_up(slot.site, "now runs to the end of its region");
        }
        for stated in new_sizes {
            let stated = self.evaluate(new, stated);
            self.require_equal([size, stated], slot.site, resized);
        }
        if let [Type::Bytes { inline: a, .. }, Type::Bytes { inline: b, .. }] =
            [old_type.content(), new_type.content()]
            && a.is_some() != b.is_some()
        {
            self.note(Impact::Callers, slot.site, "its Rust type changed");
        }
    }

    fn texts(&mut self, sides: Sides<'_, 'a>, types: [&Type; 2], slot: Slot) {
        let [Type::Text(old), Type::Text(new)] = types.map(Type::content) else {
            return;
        };
        match (old, new) {
            (Encoding::Utf16, Encoding::Utf16) => self.same_order(slot.is_big, TRUE, slot.site),
            (Encoding::Ascii, Encoding::Latin1 | Encoding::Utf8 | Encoding::RawUtf8) => {}
            (old, new) if old == new => {}
            (Encoding::Utf8, Encoding::RawUtf8) => self.give_up(
                slot.site,
                "became `raw_utf8`, which gives U+10FF80 to U+10FFFF another meaning",
            ),
            _ => self.fail(slot.site, "its encoding changed"),
        }
        match types.map(|ty| ty.as_region().map(|region| &region.source)) {
            [None, None] => {}
            [Some(Source::Terminator(old)), Some(Source::Terminator(new))] if old == new => {}
            [
                Some(Source::Filler {
                    filler: a,
                    size: old,
                }),
                Some(Source::Filler {
                    filler: b,
                    size: new,
                }),
            ] if a == b => {
                self.same(sides, [old, new], slot.site, "its size");
            }
            _ => self.fail(slot.site, "its text ends in another way"),
        }
    }

    fn arrays(&mut self, [old, new]: Sides<'_, 'a>, [a, b]: [&'a Array; 2], slot: Slot) {
        let (old_item, new_item, site) = (old.item, new.item, slot.site);
        let (value, mut is_taken) = (self.logic.terms.any_element(slot.value), TRUE);
        let mut sentinels = None;
        match (&a.repeat, &b.repeat) {
            (Repeat::Count(a), Repeat::Count(b)) => {
                self.same(
                    [old, new],
                    [&old_item[*a].value, &new_item[*b].value],
                    site,
                    "its count",
                );
            }
            (Repeat::ToEnd, Repeat::ToEnd) => {}
            (_, Repeat::ToEnd) if slot.ends_region && matches!(a.repeat, Repeat::Count(_)) => {}
            (
                Repeat::Until {
                    element: a,
                    test: old_test,
                },
                Repeat::Until { element: b, test },
            ) => {
                (old.vars[a.0], new.vars[b.0]) = (Some(value), Some(value));
                sentinels = Some([old_test, test]);
            }
            (
                Repeat::Parallel {
                    element: a,
                    source: old_source,
                    filter: old_filter,
                },
                Repeat::Parallel {
                    element: b,
                    source,
                    filter,
                },
            ) => {
                let sources = [self.evaluate(old, old_source), self.evaluate(new, source)];
                match sources.map(|source| (*self.logic.terms.node(source)).clone()) {
                    [Node::Range(old_from, old_to), Node::Range(from, to)] => {
                        for ends in [[old_from, from], [old_to, to]] {
                            self.require_equal(ends, site, |_| "its range changed".into());
                        }
                    }
                    _ if sources[0] != sources[1] => self.give_up(site, "goes with another array"),
                    _ => {}
                }
                let element = self.logic.terms.any_element(sources[0]);
                (old.vars[a.0], new.vars[b.0]) = (Some(element), Some(element));
                is_taken = old_filter
                    .as_ref()
                    .map_or(TRUE, |test| self.evaluate(old, test));
                let is_still_taken = filter
                    .as_ref()
                    .map_or(TRUE, |test| self.evaluate(new, test));
                self.require_equal([is_taken, is_still_taken], site, |_| {
                    "has elements for other ones of its source".into()
                });
            }
            _ => self.give_up(site, "ends in another way"),
        }
        let element = Slot {
            value,
            ends_region: false,
            ..slot
        };
        self.given(is_taken, |prover| {
            prover.at("[]", |prover| {
                prover.types([old, new], [Some(&a.element), Some(&b.element)], element)
            });
            if let Some(tests) = sentinels {
                prover.same([old, new], tests, site, "the test for its last element");
            }
        });
        if a.inline.is_some() != b.inline.is_some() {
            self.note(Impact::Callers, site, "its Rust type changed");
        }
    }
}
