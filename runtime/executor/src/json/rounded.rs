//! Making up the fields that JSON may leave out, such as the `n` of `[u8; (n + 7) / 8]`.
//!
//! The data only narrows such a field down, so it is in the value. Where a document has none, it is written
//! by a copy of the spec that derives the field, and what comes out is read back.

use super::error::Error;
use super::load::{self, Loaded, Missing};
use crate::format::Format;
use crate::shape::{Kind, Shapes};
use crate::slot::Slot;
use crate::spec::Spec;
use crate::store::Store;

/// As [`load::root`], with those fields filled in.
pub(super) fn load<'a>(format: &'a Format, text: &'a str) -> Result<Loaded<'a>, Error> {
    let (spec, given) = (format.spec.ir(), load::root(format, text, Missing::Refused));
    // A field with a condition is only missed by the writer.
    let is_whole = || {
        given
            .as_ref()
            .is_ok_and(|given| given.tape.encoded_size().is_ok())
    };
    if !spec.structs.iter().any(|item| item.keeps_rounded) || is_whole() {
        return given;
    }
    let Ok(deriving) = bytespec_front::with_rounded_fields_derived(spec) else {
        return given;
    };
    let deriving = Format {
        spec: Spec::new(deriving),
        ..format.clone()
    };
    let written = load::root(&deriving, text, Missing::Refused)?
        .tape
        .to_bytes();
    let model = match written
        .as_deref()
        .map_err(Clone::clone)
        .and_then(|bytes| format.read_tape(bytes))
    {
        Ok(model) => model,
        Err(error) => return given.or(Err(error.into())),
    };
    let mut loaded = load::root(format, text, Missing::Noted)?;
    let root = loaded.tape.root;
    fill(
        &mut loaded,
        root,
        &deriving.spec.0.shapes,
        &model.store,
        model.root,
    );
    Ok(loaded)
}

/// Takes from `model` each field that `own` lacks and that `plain` has no place for.
fn fill(
    loaded: &mut Loaded<'_>,
    own: Slot<'_>,
    plain: &Shapes,
    store: &Store<'_>,
    model: Slot<'_>,
) {
    if let Kind::Record { id, .. } = own.0.kind {
        let (own, model) = (own.content(&loaded.tape.store), model.content(store));
        for (field, derived) in loaded.tape.format.spec.0.shapes[id]
            .fields
            .iter()
            .zip(&plain[id].fields)
        {
            let given = field
                .get(&loaded.tape.store, own)
                .filter(|slot| !loaded.missing.contains(&slot.1));
            match (given, field.get(store, model)) {
                (Some(given), Some(made_up)) => fill(loaded, given, plain, store, made_up),
                (None, Some(made_up)) if derived.offset.is_none() => {
                    if let Some((at, number)) = field
                        .put(&mut loaded.tape.store, own)
                        .zip(made_up.number(store))
                    {
                        loaded.tape.store.set_int(at, field.shape.size, number);
                    }
                }
                _ => {}
            }
        }
    }
    let arms = own
        .arm(&loaded.tape.store)
        .zip(model.arm(store))
        .map(|(own, model)| (own.2, model.2));
    for (own, model) in own
        .elements(&loaded.tape.store)
        .zip(model.elements(store))
        .chain(arms)
    {
        fill(loaded, own, plain, store, model);
    }
}
