//! What the new struct checks once its fields are read, and what its callers see of them.

use bytespec_front::ir::{
    Checksum, Coverage, Field, MemberId, MemberKind, Role, Struct, SumPart, Type,
};

use super::members::{Walk, step};
use super::{Prover, Site};
use crate::pairing::members;
use crate::report::{Impact, number};

impl<'a> Prover<'a> {
    pub(super) fn checks(&mut self, walk: &mut Walk<'_, 'a>) {
        let (old, new) = (walk.old.item, walk.new.item);
        for id in members(new) {
            let old_id = walk.pairing.old_of(id);
            let site = Site {
                old: old_id.map(|id| old[id].span),
                new: Some(new[id].span),
            };
            let step = old_id.map_or_else(|| step(new, id), |old_id| step(old, old_id));
            let (field, check) = match &new[id].kind {
                MemberKind::Field(field) => (Some(&**field), field.check.as_ref()),
                MemberKind::Assert(check) => (None, Some(check)),
                _ => continue,
            };
            let was_advisory = old_id
                .and_then(|id| old[id].as_field())
                .is_some_and(|old| old.is_advisory);
            if check.is_none()
                && !was_advisory
                && field.is_some_and(|field| matches!(field.role, Role::Stored | Role::Measured(_)))
            {
                continue;
            }
            let is_present = self.condition(walk.new, id);
            let work = |prover: &mut Self| {
                if let Some(field) = field {
                    prover.roles(walk, old_id.and_then(|id| old[id].as_field()), field, site);
                }
                if let Some(check) = check {
                    let passes = prover.passes(walk.new, check);
                    prover.require(
                        passes,
                        site,
                        format_args!("narrowed: `{}` rejects old files", check.text),
                    );
                }
            };
            self.at(step, |prover| prover.given(is_present, work));
        }
        // Every other sum takes such a checksum as zeros, and would no longer.
        for (id, _) in old.fields().filter(|(_, field)| sums_file(field)) {
            if !walk
                .pairing
                .new_of(id)
                .and_then(|id| new[id].as_field())
                .is_some_and(sums_file)
            {
                let site = Site::old_only(old[id].span);
                self.at(step(old, id), |prover| {
                    prover.give_up(site, "is no longer a checksum of the file")
                });
            }
        }
    }

    fn roles(&mut self, walk: &mut Walk<'_, 'a>, old: Option<&Field>, new: &Field, site: Site) {
        let is_checked = match old.map(|old| &old.role) {
            Some(Role::Checksum(_)) => matches!(new.role, Role::Checksum(_)),
            _ if new.is_pinned() => true,
            _ => !matches!(new.ty.content(), Type::Bytes { count: None, .. }),
        };
        if old.is_some_and(|old| old.is_advisory) && !new.is_advisory && is_checked {
            return self.fail(site, "is no longer advisory, and could hold anything");
        }
        let message = match (old.map(|old| &old.role), &new.role) {
            (_, Role::Checksum(_)) if new.is_advisory => return,

            (_, Role::Stored | Role::Measured(_)) | (None, Role::Magic(_) | Role::Checksum(_)) => {
                return;
            }
            (Some(Role::Magic(old)), Role::Magic(new)) if old == new => return,
            (Some(Role::Magic(old)), Role::Magic(new)) => {
                let (old, new) = (old.escape_ascii(), new.escape_ascii());
                return self.fail(
                    site,
                    format_args!("its constant changed from b\"{old}\" to b\"{new}\""),
                );
            }
            (Some(Role::Stored), Role::Magic(_) | Role::Checksum(_)) => {
                return self.fail(site, "is now checked, and could hold anything");
            }
            (Some(Role::Checksum(a)), Role::Checksum(b)) => {
                let orders = [
                    self.order(walk.old, old.map_or(new.order, |old| old.order)),
                    self.order(walk.new, new.order),
                ];
                if b.algorithm.has_order || !b.parts.is_empty() {
                    self.require_equal(orders, site, |_| "sums words of another byte order".into());
                }
                return self.checksums(walk, [a, b], site);
            }
            (Some(_), Role::Magic(_) | Role::Checksum(_)) => {
                return self.give_up(site, "is checked in another way");
            }
            (Some(Role::Constant(old)), Role::Constant(new)) => {
                format!(
                    "its constant changed from {} to {}",
                    number(*old),
                    number(*new)
                )
            }
            (_, Role::Constant(new)) => format!("must now be {}", number(*new)),
            (_, Role::Computed(_) | Role::Implied(_) | Role::Collected(_)) => {
                "must now equal a value that it need not have".to_owned()
            }
        };
        let goal = self.has_its_value(walk.new, new);
        self.require(goal, site, message);
    }

    fn checksums(&mut self, walk: &mut Walk<'_, 'a>, [old, new]: [&Checksum; 2], site: Site) {
        if (old.algorithm, old.addend, old.is_negated)
            != (new.algorithm, new.addend, new.is_negated)
        {
            return self.fail(site, "its checksum is computed in another way");
        }
        let is_pair = |old: MemberId, new: MemberId| walk.pairing.old_of(new) == Some(old);
        let zeroes_alike = old.zeroed.len() == new.zeroed.len()
            && new
                .zeroed
                .iter()
                .all(|&new| old.zeroed.iter().any(|&old| is_pair(old, new)));
        let message = "its checksum covers other bytes";
        match (&old.seed, &new.seed) {
            (None, None) => {}
            (Some(a), Some(b)) => self.same([walk.old, walk.new], [a, b], site, "its seed"),
            _ => return self.give_up(site, "its seed changed"),
        }
        if old.is_optional != new.is_optional || old.parts.len() != new.parts.len() {
            return self.give_up(site, "its checksum is computed in another way");
        }
        for pair in old.parts.iter().zip(&new.parts) {
            match pair {
                (SumPart::Value(a), SumPart::Value(b)) => self.operands(
                    [walk.old, walk.new],
                    [vec![a], vec![b]],
                    site,
                    "a value in its checksum",
                ),
                (&SumPart::Range(old_from, old_to), &SumPart::Range(from, to)) => {
                    for (old, new) in [(old_from, from), (old_to, to)] {
                        let places = [self.mark(walk.old, old), self.mark(walk.new, new)];
                        self.require_equal(places, site, |_| message.into());
                    }
                }
                _ => self.give_up(site, message),
            }
        }
        match (&old.coverage, &new.coverage) {
            _ if !zeroes_alike => self.give_up(site, message),
            (Coverage::File, Coverage::File) => {}
            (&Coverage::Pooled(old), &Coverage::Pooled(new))
            | (&Coverage::Plain(old), &Coverage::Plain(new))
                if is_pair(old, new) => {}
            // After a move, which is reported, even the same fields are at other offsets.
            (Coverage::Range(..), Coverage::Range(..)) if walk.has_moved => {}
            (&Coverage::Range(old_from, old_to), &Coverage::Range(from, to)) => {
                for (old, new) in [(old_from, from), (old_to, to)] {
                    let places = [self.mark(walk.old, old), self.mark(walk.new, new)];
                    self.require_equal(places, site, |_| message.into());
                }
            }
            _ => self.give_up(site, message),
        }
    }

    /// Notes how a pair of fields differs in Rust and JSON.
    pub(super) fn note_interface(
        &mut self,
        [(old, old_id), (new, new_id)]: [(&Struct, MemberId); 2],
        site: Site,
    ) {
        let Some((old_field, field)) = old[old_id].as_field().zip(new[new_id].as_field()) else {
            return;
        };
        let (old_name, name) = (&old[old_field.var].name.text, &new[field.var].name.text);
        if old_name != name && old_name != "_" {
            self.note(Impact::Callers, site, format_args!("renamed to `{name}`"));
        }
        match (old_field.is_owned(), field.is_owned()) {
            (true, false) => self.note(
                Impact::Callers,
                site,
                "is now derived, so it is no longer in the owned value",
            ),
            (false, true) => self.note(
                Impact::Callers,
                site,
                "is no longer derived, so a writer has to give it",
            ),
            _ => {}
        }
        match (old.is_optional(old_id), new.is_optional(new_id)) {
            (false, true) => self.note(Impact::Callers, site, "is now optional"),
            (true, false) => self.note(Impact::Callers, site, "is no longer optional"),
            _ => {}
        }
    }
}

fn sums_file(field: &Field) -> bool {
    matches!(
        field.role,
        Role::Checksum(Checksum {
            coverage: Coverage::File,
            ..
        })
    )
}
