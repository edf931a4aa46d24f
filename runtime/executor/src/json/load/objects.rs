//! The keys of an object, and the objects that are no structs.

use std::borrow::Cow;

use bytespec::Compressed;
use bytespec_front::ir;
use serde::de::{self, Error as _, MapAccess};

use super::seeds::{Name, leaf};
use super::{Content, Loader, Step, refusal};
use crate::bits::{check_unnamed, run_mask};
use crate::json::{key, leaves};
use crate::path::Key;
use crate::shape::Arm;
use crate::slot::Slot;
use crate::store::Blob;
use crate::usage::{excerpt, hint};
use crate::value::UNNAMED_BITS;

impl<'a> Loader<'a> {
    /// Calls `entry` with the position of each key of an object. `keys` has the name at each of `count`
    /// positions, and whether it must be there, unless this object cannot have it. The keys before `next` have
    /// been read, and `first` is the one after them.
    #[inline]
    pub(super) fn rest_of_object<A: MapAccess<'a>>(
        &mut self,
        json: &mut A,
        slot: Slot<'a>,
        (mut next, first): (usize, Option<Cow<'a, str>>),
        count: usize,
        keys: impl Fn(usize) -> Option<(&'a str, bool)>,
        mut entry: impl FnMut(&mut Self, &mut A, usize) -> Result<(), A::Error>,
    ) -> Result<Content, A::Error> {
        let (outer, mut pending) = (self.seen.len(), first);
        self.seen.resize(outer + next, true);
        self.seen.resize(outer + count, false);
        while let Some(key) = pending {
            // Keys mostly come in the order of the spec.
            let named = |index| Some((index, keys(index)?.0)).filter(|(_, name)| *name == key);
            let Some((index, name)) =
                named(next).or_else(|| (next..count).chain(0..next).find_map(named))
            else {
                if key == key::RAW && next == 0 && slot.0.is_sized {
                    self.seen.truncate(outer);
                    return self.unread(json, slot);
                }
                return Err(
                    self.unknown_key(&key, (0..count).filter_map(|index| Some(keys(index)?.0)))
                );
            };
            self.path.push(Step::Known(Key::Field(name)));
            if std::mem::replace(&mut self.seen[outer + index], true) {
                return Err(A::Error::custom("this key appears twice"));
            }
            entry(self, json, index)?;
            self.path.pop();
            (next, pending) = (index + 1, json.next_key_seed(Name)?);
        }
        let unseen = (0..count).filter(|index| !self.seen[outer + index]);
        if let Some((name, _)) = unseen.filter_map(keys).find(|(_, is_needed)| *is_needed) {
            return Err(self.missing(name));
        }
        self.seen.truncate(outer);
        Ok(Content::Read)
    }

    /// [`rest_of_object`](Self::rest_of_object), from its first key.
    pub(super) fn object<A: MapAccess<'a>>(
        &mut self,
        json: &mut A,
        slot: Slot<'a>,
        count: usize,
        keys: impl Fn(usize) -> Option<(&'a str, bool)>,
        entry: impl FnMut(&mut Self, &mut A, usize) -> Result<(), A::Error>,
    ) -> Result<Content, A::Error> {
        let start = (0, json.next_key_seed(Name)?);
        self.rest_of_object(json, slot, start, count, keys, entry)
    }

    fn unread<A: MapAccess<'a>>(
        &mut self,
        json: &mut A,
        slot: Slot<'a>,
    ) -> Result<Content, A::Error> {
        let bytes = leaf(json, leaves::bytes)?;
        slot.set_unread(&mut self.tape.store, Some(bytes.into()));
        match json.next_key_seed(Name)? {
            Some(_) => Err(A::Error::custom(
                "`$raw` stands for the whole part, and can have no other key beside it",
            )),
            None => Ok(Content::Unread),
        }
    }

    fn unknown_key<E: de::Error>(&mut self, key: &str, keys: impl Iterator<Item = &'a str>) -> E {
        self.path.push(Step::Unknown(excerpt(key).into()));
        let alike = keys.filter(|known| key.starts_with('$') || !known.starts_with('$'));
        E::custom(format_args!("unknown key ({})", hint(key, alike)))
    }

    pub(super) fn missing<E: de::Error>(&mut self, key: &'a str) -> E {
        self.path.push(Step::Known(Key::Field(key)));
        E::custom("this key is missing from the object that ends")
    }

    pub(super) fn bits<A: MapAccess<'a>>(
        &mut self,
        mut json: A,
        id: ir::BitsId,
        slot: Slot<'a>,
    ) -> Result<(), A::Error> {
        let (declaration, names) = (
            &self.compiled.ir[id],
            &self.compiled.shapes.bits_type(id).slots,
        );
        let keys = |index: usize| {
            names
                .get(index)
                .map(|entry| (entry.name.as_str(), entry.name != UNNAMED_BITS))
        };
        let mut number = 0;
        self.object(&mut json, slot, names.len(), keys, |_, json, index| {
            number |= match declaration.runs.get(index) {
                Some(run) => {
                    leaf(json, |text| leaves::parse_run(run, text))?.cast_unsigned() << run.shift
                        & run_mask(run)
                }
                None => {
                    check_unnamed(declaration, Some(leaf(json, leaves::wide)?)).map_err(refusal)?
                }
            };
            Ok(())
        })?;
        self.tape
            .store
            .set_int(slot.1, slot.0.size, number.cast_signed());
        Ok(())
    }

    pub(super) fn arm<A: MapAccess<'a>>(
        &mut self,
        mut json: A,
        arms: &'a [Arm],
        slot: Slot<'a>,
    ) -> Result<(), A::Error> {
        let (keys, mut is_taken) = (
            |index: usize| arms.get(index).map(|(name, _)| (&**name, false)),
            false,
        );
        let content = self.object(&mut json, slot, arms.len(), keys, |this, json, index| {
            if std::mem::replace(&mut is_taken, true) {
                return Err(A::Error::custom(
                    "a `match` takes one arm, and this is a second",
                ));
            }
            let data = slot.take_arm(&mut this.tape.store, index);
            json.next_value_seed(this.seed(data))
        })?;
        if is_taken || content == Content::Unread {
            return Ok(());
        }
        let names: Vec<&str> = arms.iter().map(|(name, _)| &**name).collect();
        Err(A::Error::custom(format_args!(
            "expected one of the arms `{}`, found none",
            names.join("`, `")
        )))
    }

    pub(super) fn compressed<A: MapAccess<'a>>(
        &mut self,
        mut json: A,
        slot: Slot<'a>,
    ) -> Result<(), A::Error> {
        let (keys, mut data) = (
            [(key::PLAIN, true), (key::STORED, false)],
            Compressed::default(),
        );
        self.object(
            &mut json,
            slot,
            2,
            |index| keys.get(index).copied(),
            |_, json, index| {
                match (index, leaf(json, leaves::bytes)?) {
                    (0, plain) => data.plain = plain,
                    (_, stored) => data.stored = Some(stored),
                }
                Ok(())
            },
        )?;
        self.tape
            .store
            .set_blob(slot.1, Blob::Stream(Box::new(Cow::Owned(data))));
        Ok(())
    }
}
