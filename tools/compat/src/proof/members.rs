//! Following the members of a new struct through a value of the old one.

use std::rc::Rc;

use bytespec_front::ir::{Field, Mark, MemberId, MemberKind, Placement, Pool, ReadStep, Struct};

use super::jumps::jump;
use super::side::Side;
use super::survey::{Survey, takes_room};
use super::types::Slot;
use super::{Prover, Site};
use crate::logic::{TRUE, Term, ZERO};
use crate::pairing::{Pairing, members, var_of};
use crate::report::Impact;

/// The new struct's reader, part of the way through.
pub(super) struct Walk<'w, 'a> {
    pub(super) old: &'w mut Side<'a>,
    pub(super) new: &'w mut Side<'a>,
    pub(super) survey: Survey,
    pub(super) pairing: Rc<Pairing>,
    /// The old value is the last thing in its region.
    pub(super) ends_region: bool,
    pub(super) here: Term,
    /// A field was added, removed or resized, which explains a move.
    pub(super) is_disturbed: bool,
    /// A move was reported, and those that follow from it are not.
    is_adrift: bool,
    /// Some move was reported.
    pub(super) has_moved: bool,
}

/// A member's step in a path.
pub(super) fn step(item: &Struct, id: MemberId) -> String {
    var_of(item, id).map_or(String::new(), |var| format!(".{}", item[var].name.text))
}

impl<'a> Prover<'a> {
    pub(super) fn members(&mut self, old: &mut Side<'a>, new: &mut Side<'a>, ends_region: bool) {
        let (survey, pairing, item) = (self.survey(old), self.pairing(old.id, new.id), new.item);
        let ends_region = ends_region && old.item.trailer.is_none() && item.trailer.is_none();
        let mut walk = Walk {
            old,
            new,
            survey,
            pairing,
            ends_region,
            here: ZERO,
            is_disturbed: false,
            is_adrift: false,
            has_moved: false,
        };
        for id in members(item) {
            self.bind(&mut walk, id);
        }
        self.trailers(&walk);
        self.removals(&mut walk);
        for id in members(item) {
            let old_id = walk.pairing.old_of(id);
            let step = old_id.map_or_else(|| step(item, id), |old_id| step(walk.old.item, old_id));
            self.at(step, |prover| prover.member(&mut walk, old_id, id));
        }
        walk.new.marks.insert(Mark::End, walk.here);
        if !walk.is_adrift {
            let cause = if walk.is_disturbed {
                ""
            } else {
                ", as the padding at its end changed"
            };
            let site = Site::both(walk.old.item.name.span, item.name.span);
            self.require_equal([walk.survey.end, walk.here], site, |sizes| match sizes {
                Some((old, new)) => format!("resized from {old} to {new} bytes{cause}"),
                None => format!("resized{cause}"),
            });
        }
        self.checks(&mut walk);
    }

    /// Gives a new field or pool the value of its old one.
    fn bind(&mut self, walk: &mut Walk<'_, 'a>, id: MemberId) {
        let (old, new) = (walk.old.item, walk.new.item);
        let Some(old_id) = walk.pairing.old_of(id) else {
            return;
        };
        let Some((old_var, var)) = var_of(old, old_id).zip(var_of(new, id)) else {
            return;
        };
        let mut value = self.var(walk.old, old_var);
        if let Some((old_field, field)) = old[old_id].as_field().zip(new[id].as_field()) {
            if let (None, Some(default)) = (old_field.default, field.default) {
                let default = self.logic.terms.int(default);
                value = self.logic.terms.choose(
                    walk.survey.places[old_id.0].is_present,
                    value,
                    default,
                );
            }
            // It matches in one order only, and is proved to match in the old one.
            if field.selects_order {
                walk.new.chosen = Some(self.order(walk.old, old_field.order));
            }
        }
        walk.new.vars[var.0] = Some(value);
    }

    fn member(&mut self, walk: &mut Walk<'_, 'a>, old_id: Option<MemberId>, id: MemberId) {
        let item = walk.new.item;
        if let Some(test) = &item[id].condition {
            self.evaluate(walk.new, test);
        }
        walk.new.marks.insert(Mark::Before(id), walk.here);
        match (&item[id].kind, old_id) {
            (MemberKind::Field(_) | MemberKind::Pool(_), Some(old_id)) => {
                self.pair(walk, old_id, id)
            }
            (MemberKind::Field(field), None) => self.added_field(walk, id, field),
            (MemberKind::Pool(_), None) => {
                self.give_up(Site::new_only(item[id].span), "is a new pool")
            }
            (MemberKind::Let { value, .. } | MemberKind::ChooseOrder(value), _) => {
                self.evaluate(walk.new, value);
            }
            (MemberKind::Align(_), _) if item.jump_follows(id) && !is_read(item, id) => {}
            (MemberKind::Skip(_) | MemberKind::Align(_), _) => {
                let (is_present, is_valid) = (
                    self.condition(walk.new, id),
                    self.padding_is_valid(walk.new, id),
                );
                let goal = self.logic.terms.implies(is_present, is_valid);
                self.require(
                    goal,
                    Site::new_only(item[id].span),
                    "has padding that can be out of range",
                );
                let size = self.padding(walk.new, id, walk.here);
                walk.here = self.advance(walk.here, is_present, walk.here, size);
            }
            (MemberKind::Assert(_) | MemberKind::Aligned(_) | MemberKind::SizeAssert(_), _) => {}
        }
        walk.new.marks.insert(Mark::After(id), walk.here);
    }

    fn pair(&mut self, walk: &mut Walk<'_, 'a>, old_id: MemberId, id: MemberId) {
        let (old, new, place) = (walk.old.item, walk.new.item, walk.survey.places[old_id.0]);
        let site = Site::both(old[old_id].span, new[id].span);
        let is_present = self.presence(walk, place.is_present, id, site);
        let is_in_line = new[id].as_field().is_none_or(takes_room);
        let start = if jump(new, id).is_some() {
            place.start
        } else {
            walk.here
        };
        let before = self.logic.terms.choose(is_present, start, walk.here);
        walk.new.marks.insert(Mark::Before(id), before);

        let size = self.given(place.is_present, |prover| {
            if is_in_line {
                prover.position(walk, old_id, id, site);
            }
            match (&old[old_id].kind, &new[id].kind) {
                (MemberKind::Field(old), MemberKind::Field(new)) => {
                    prover.fields(walk, [old, new], old_id, site)
                }
                (MemberKind::Pool(old_pool), MemberKind::Pool(pool)) => {
                    let skips_alike = old.pool_takes_rest(old_id) == new.pool_takes_rest(id);
                    prover.pools(walk, [old_pool, pool], skips_alike, site);
                    place.size
                }
                _ => place.size,
            }
        });
        let size = size.unwrap_or(place.size);
        walk.is_disturbed |= size != place.size;
        if is_in_line {
            walk.here = self.advance(walk.here, is_present, start, size);
        }
        if let Some((old_field, field)) = old[old_id].as_field().zip(new[id].as_field()) {
            self.defaults([old_field, field], place.is_present, site);
            self.note_interface([(walk.old.item, old_id), (walk.new.item, id)], site);
        }
    }

    /// When the new member is present: the old term if that is the same, which keeps later terms equal.
    fn presence(
        &mut self,
        walk: &mut Walk<'_, 'a>,
        was_present: Term,
        id: MemberId,
        site: Site,
    ) -> Term {
        let is_present = self.condition(walk.new, id);
        let terms = &mut self.logic.terms;
        let (is_kept, is_no_more) = (
            terms.implies(was_present, is_present),
            terms.implies(is_present, was_present),
        );
        let is_kept = self.require(
            is_kept,
            site,
            "is no longer read from some files that have it",
        );
        if self.require(is_no_more, site, "is now read from some files that lack it") && is_kept {
            return was_present;
        }
        walk.is_disturbed = true;
        is_present
    }

    fn position(&mut self, walk: &mut Walk<'_, 'a>, old_id: MemberId, id: MemberId, site: Site) {
        let (start, terms) = (walk.survey.places[old_id.0].start, &mut self.logic.terms);
        // A reader that jumps only has to stay inside the value until then.
        let goal = match jump(walk.new.item, id) {
            Some(_) => terms.le(walk.here, start),
            None => terms.eq(walk.here, start),
        };
        let is_reordered = walk.pairing.is_reordered(old_id, id);
        if walk.is_adrift && !is_reordered {
            walk.is_adrift = goal != TRUE;
            return;
        }
        if jump(walk.new.item, id).is_some() && !is_reordered {
            if !self.logic.proves(goal) {
                self.give_up(site, "what comes before it may now reach past its offset");
            }
            return;
        }
        let (verb, cause) = match (is_reordered, walk.is_disturbed) {
            (true, _) => ("reordered: it moved", ""),
            (false, true) => ("moved", ""),
            (false, false) => ("moved", ", as the padding before it changed"),
        };
        let shift = self.logic.terms.sub(walk.here, start);
        walk.is_adrift =
            !self.require_with(
                goal,
                &[start, walk.here, shift],
                site,
                |values| match *values {
                    [Some(old), Some(new), _] => {
                        format!("{verb} from offset {old} to {new}{cause}")
                    }
                    [_, _, Some(shift)] => format!("{verb} by {shift:+} bytes{cause}"),
                    _ => format!("{verb}{cause}"),
                },
            );
        walk.has_moved |= walk.is_adrift;
    }

    /// Returns the size that the new field reads.
    fn fields(
        &mut self,
        walk: &mut Walk<'_, 'a>,
        [old, new]: [&'a Field; 2],
        old_id: MemberId,
        site: Site,
    ) -> Term {
        let place = walk.survey.places[old_id.0];
        self.placements(walk, [&old.placement, &new.placement], site);
        let slot = Slot {
            value: self.var(walk.old, old.var),
            is_big: [
                self.order(walk.old, old.order),
                self.order(walk.new, new.order),
            ],
            ends_region: walk.ends_region && takes_room(old) && place.next == walk.survey.end,
            site,
        };
        let failures = self.leads.len();
        let bit_orders = [
            self.order(walk.old, old.bit_order),
            self.order(walk.new, new.bit_order),
        ];
        self.bit_orders(bit_orders, [old, new], site);
        self.types([walk.old, walk.new], [Some(&old.ty), Some(&new.ty)], slot);
        if self.leads.len() == failures {
            return place.size;
        }
        self.stated_size(walk.new, &new.ty).unwrap_or(place.size)
    }

    fn placements(&mut self, walk: &mut Walk<'_, 'a>, placements: [&'a Placement; 2], site: Site) {
        let (old, new) = (walk.old.item, walk.new.item);
        let offsets = match placements {
            [Placement::Next, Placement::Next] => return,
            [
                Placement::At { offset: a, base },
                Placement::At {
                    offset: b,
                    base: new_base,
                },
            ] if base == new_base => [&old[*a].value, &new[*b].value],
            [
                Placement::Pinned { offset: a, base },
                Placement::Pinned {
                    offset: b,
                    base: new_base,
                },
            ] if base == new_base => [a, b],
            [
                Placement::Pooled { offset: a, pool },
                Placement::Pooled {
                    offset: b,
                    pool: new_pool,
                },
            ] => {
                if self.var(walk.old, *pool) != self.var(walk.new, *new_pool) {
                    self.give_up(site, "is in another pool");
                }
                [&old[*a].value, &new[*b].value]
            }
            _ => return self.give_up(site, "is found in another way"),
        };
        self.same([walk.old, walk.new], offsets, site, "its offset");
    }

    fn pools(
        &mut self,
        walk: &mut Walk<'_, 'a>,
        [old, new]: [&Pool; 2],
        skips_alike: bool,
        site: Site,
    ) {
        let form = |pool: &Pool| {
            (
                pool.base,
                pool.offset.map(|(_, base)| base),
                pool.size.is_some(),
            )
        };
        if form(old) != form(new) || !(skips_alike || old.size.is_some()) {
            return self.give_up(site, "is found or bounded in another way");
        }
        let offsets = old.offset.zip(new.offset).map(|(old, new)| (old.0, new.0));
        for (extents, what) in [
            (offsets, "its offset"),
            (old.size.zip(new.size), "its size"),
        ] {
            if let Some((old, new)) = extents {
                let exprs = [&walk.old.item[old].value, &walk.new.item[new].value];
                self.same([walk.old, walk.new], exprs, site, what);
            }
        }
    }

    fn trailers(&mut self, walk: &Walk<'_, 'a>) {
        let (old, new) = (walk.old.item, walk.new.item);
        let is_same = match (&old.trailer, &new.trailer) {
            (None, None) => true,
            (Some(old), Some(new)) => {
                // A skip has no name to be paired by, so the member after it tells.
                let is_skip =
                    |item: &Struct, id: MemberId| matches!(item[id].kind, MemberKind::Skip(_));
                let skips = usize::from(
                    is_skip(walk.old.item, old.first) && is_skip(walk.new.item, new.first),
                );
                let [was, is] = [old.first, new.first].map(|first| MemberId(first.0 + skips));
                is.0 < walk.new.item.members.len()
                    && walk.pairing.old_of(is) == Some(was)
                    && (old.min_size, &old.magic) == (new.min_size, &new.magic)
            }
            _ => false,
        };
        if !is_same {
            self.give_up(
                Site::both(old.name.span, new.name.span),
                "its trailer is looked for in another place",
            );
        }
    }

    fn defaults(&mut self, [old, new]: [&Field; 2], is_present: Term, site: Site) {
        if let Some((old, new)) = old.default.zip(new.default).filter(|(old, new)| old != new) {
            self.require(
                is_present,
                site,
                format_args!("its default changed from {old} to {new}"),
            );
        }
    }

    fn removals(&mut self, walk: &mut Walk<'_, 'a>) {
        let old = walk.old.item;
        for id in members(old).filter(|&id| walk.pairing.new_of(id).is_none()) {
            let (Some(field), site) = (old[id].as_field(), Site::old_only(old[id].span)) else {
                continue;
            };
            let is_absent = self.logic.terms.not(walk.survey.places[id.0].is_present);
            self.at(step(old, id), |prover| {
                if field.is_owned() && !prover.logic.proves(is_absent) {
                    prover.lose(walk, is_absent, site, "removed, so its value is lost");
                } else if old[field.var].name.text != "_" {
                    prover.note(Impact::Callers, site, "removed");
                }
            });
            walk.is_disturbed = true;
        }
    }

    /// Reports a field that one side lacks. If it may only have gone into or out of a nested struct, the
    /// bytes may well be the same.
    pub(super) fn lose(&mut self, walk: &Walk<'_, 'a>, is_absent: Term, site: Site, message: &str) {
        if walk.pairing.may_be_nested {
            self.give_up(site, message);
        } else {
            self.require(is_absent, site, message);
        }
    }
}

fn is_read(item: &Struct, id: MemberId) -> bool {
    item.read.iter().any(|step| match step {
        ReadStep::Member(member) => *member == id,
        ReadStep::Run(run) => run.slots.iter().any(|slot| slot.member == id),
        _ => false,
    })
}
