//! Making up the fields that JSON may leave out, such as the `n` of `[u8; (n + 7) / 8]`.
//!
//! The data only narrows such a field down, so it is in the value. Where a document has none, it is written
//! by a copy of the spec that derives the field, and what comes out is read back.

use super::Error;
use super::load::{self, Loaded, Missing};
use crate::{Format, Spec, Value};

/// As [`load::root`], with those fields filled in.
pub(super) fn load(format: &Format, text: &str) -> Result<Loaded, Error> {
    let (spec, given) = (format.spec.ir(), load::root(format, text, Missing::Refused));
    // A field with a condition is only missed by the writer.
    let is_whole = || {
        given
            .as_ref()
            .is_ok_and(|(value, _)| format.encoded_size(value).is_ok())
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
    let (plain, _) = load::root(&deriving, text, Missing::Refused)?;
    let model = match deriving.write(&plain).and_then(|bytes| format.read(&bytes)) {
        Ok(model) => model,
        Err(error) => return given.or(Err(error.into())),
    };
    let (mut value, pins) = load::root(format, text, Missing::Absent)?;
    fill(&mut value, &plain, &model);
    Ok((value, pins))
}

/// Takes from `model` each field that `value` lacks and that `plain` has no place for.
fn fill(value: &mut Value, plain: &Value, model: &Value) {
    match (value, plain, model) {
        (Value::Record(record), Value::Record(plain), Value::Record(model)) => {
            for ((name, made_up), own) in model.fields().zip(&mut record.values) {
                match plain.get(name) {
                    Some(plain) => fill(own, plain, made_up),
                    None if own.is_absent() => own.clone_from(made_up),
                    None => {}
                }
            }
        }
        (Value::Array(elements), Value::Array(plain), Value::Array(model)) => {
            for ((element, plain), model) in elements.iter_mut().zip(plain).zip(model) {
                fill(element, plain, model);
            }
        }
        (Value::Arm(arm), Value::Arm(plain), Value::Arm(model)) => {
            fill(&mut arm.value, &plain.value, &model.value)
        }
        _ => {}
    }
}
