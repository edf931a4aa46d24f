//! The functions that load and store a C struct.
//!
//! A struct has the offsets of its encoding, so each number is copied to the same offset on the other
//! side. That takes no pointer to a member, which in a packed struct could be misaligned.

use bytespec_front::ir::{Order, Role, Scalar, Spec};

use super::model::{Element, Record, Slot};
use super::text::literal;

/// The statements of both functions.
#[derive(Default)]
struct Bodies {
    load: Vec<String>,
    store: Vec<String>,
}

pub(super) fn load_and_store(spec: &Spec, record: &Record) -> [String; 2] {
    let mut bodies = Bodies::default();
    for slot in &record.slots {
        bodies.add(spec, slot);
    }
    let name = &record.name;
    let order = if record.takes_order {
        ", bool big_endian"
    } else {
        ""
    };
    let indented = |lines: &[String]| {
        lines
            .iter()
            .map(|line| ["    ", line, "\n"].concat())
            .collect::<String>()
    };
    let (load, store) = (indented(&bodies.load), indented(&bodies.store));
    let is_stored = |slot: &Slot| {
        slot.field
            .is_some_and(|field| !matches!(field.role, Role::Magic(_) | Role::Constant(_)))
    };
    let source = if record.slots.iter().any(is_stored) {
        "const uint8_t *host = (const uint8_t *)value;"
    } else {
        "(void)value;"
    };
    let unused = if record.slots.iter().any(|slot| slot.field.is_some()) {
        ""
    } else {
        "    (void)bytes;\n"
    };
    [
        format!(
            "static inline bool {name}_load({name} *value, const uint8_t *bytes{order}) {{\n    \
             uint8_t *host = (uint8_t *)value;\n{unused}{load}    return true;\n}}\n"
        ),
        format!(
            "static inline void {name}_store(const {name} *value, uint8_t *bytes{order}) {{\n    \
             {source}\n{store}}}\n"
        ),
    ]
}

impl Bodies {
    fn add(&mut self, spec: &Spec, slot: &Slot) {
        let (count, size) = (slot.lengths.iter().product::<u64>(), slot.element.size());
        let is_big = match slot.order {
            None | Some(Order::Little) => "false",
            Some(Order::Big) => "true",
            Some(Order::Native) => "bytespec_host_is_big()",
            Some(Order::Inherited | Order::Chosen) => "big_endian",
        };
        let (each, at) = match slot.element {
            Element::Number { .. } | Element::Record { .. } if count > 1 => (
                format!("for (size_t i = 0; i < {count}; i++) "),
                format!("{} + {size} * i", slot.offset),
            ),
            _ => (String::new(), slot.offset.to_string()),
        };
        let (load, mut store, mut test) = match (&slot.element, slot.field) {
            (_, None) => (
                format!("memset(host + {at}, 0, {count});"),
                format!("memset(bytes + {at}, 0, {count});"),
                None,
            ),
            (Element::Byte | Element::Char, _) => (
                format!("memcpy(host + {at}, bytes + {at}, {count});"),
                format!("memcpy(bytes + {at}, host + {at}, {count});"),
                None,
            ),
            (Element::Number { scalar, .. }, _) => (
                format!("bytespec_copy(host + {at}, bytes + {at}, {size}, {is_big});"),
                format!("bytespec_copy(bytes + {at}, host + {at}, {size}, {is_big});"),
                allowed(spec, *scalar).map(|values| one_of(&values, &at, size, is_big)),
            ),
            (
                Element::Record {
                    name, takes_order, ..
                },
                _,
            ) => {
                let order = if *takes_order {
                    format!(", {is_big}")
                } else {
                    String::new()
                };
                (
                    format!(
                        "{name} part;\nif (!{name}_load(&part, bytes + {at}{order})) return false;\n\
                         memcpy(host + {at}, &part, sizeof part);"
                    ),
                    format!(
                        "{name} part;\nmemcpy(&part, host + {at}, sizeof part);\n\
                         {name}_store(&part, bytes + {at}{order});"
                    ),
                    None,
                )
            }
        };
        match slot.field.map(|field| &field.role) {
            Some(Role::Magic(magic)) => (store, test) = constant_bytes(&string(magic), &at, count),
            Some(&Role::Constant(value)) if size <= 8 => {
                store = format!(
                    "bytespec_put(bytes + {at}, {size}, {is_big}, {});",
                    bits_of(value, size)
                );
                test = Some(one_of(&[value], &at, size, is_big));
            }
            Some(&Role::Constant(value)) => {
                let text = format!(
                    "{is_big} ? {} : {}",
                    string(&value.to_be_bytes()),
                    string(&value.to_le_bytes())
                );
                (store, test) = constant_bytes(&text, &at, size);
            }
            _ => {}
        }
        let load = test.map_or(load.clone(), |test| format!("{test}\n{load}"));
        let is_block = !each.is_empty() || matches!(slot.element, Element::Record { .. });
        for (body, statements) in [(&mut self.load, load), (&mut self.store, store)] {
            let first = body.len();
            if is_block {
                body.push(format!("{each}{{"));
                body.extend(statements.lines().map(|line| format!("    {line}")));
                body.push("}".into());
            } else {
                body.extend(statements.lines().map(String::from));
            }
            body[first] += &format!(" /* {} */", slot.name);
        }
    }
}

/// The values of a scalar, unless any bytes are one.
fn allowed(spec: &Spec, scalar: Scalar) -> Option<Vec<i128>> {
    match scalar {
        Scalar::Bool => Some(vec![0, 1]),
        Scalar::Enum(id) if !spec[id].is_open => Some(
            spec[id]
                .variants
                .iter()
                .map(|variant| variant.value)
                .collect(),
        ),
        _ => None,
    }
}

/// A statement that fails unless a number has one of these values.
fn one_of(values: &[i128], at: &str, size: u64, is_big: &str) -> String {
    let number = format!("bytespec_get(bytes + {at}, {size}, {is_big})");
    if let [value] = values {
        return format!("if ({number} != {}) return false;", bits_of(*value, size));
    }
    let cases: Vec<String> = values
        .iter()
        .map(|&value| format!("case {}:", bits_of(value, size)))
        .collect();
    let cases: Vec<String> = cases.chunks(4).map(|line| line.join(" ")).collect();
    format!(
        "switch ({number}) {{\n{} break;\ndefault: return false;\n}}",
        cases.join("\n")
    )
}

/// The statements that write and check the bytes of a C expression.
fn constant_bytes(text: &str, at: &str, size: u64) -> (String, Option<String>) {
    let test = format!("if (memcmp(bytes + {at}, {text}, {size}) != 0) return false;");
    (format!("memcpy(bytes + {at}, {text}, {size});"), Some(test))
}

/// A number's bytes as an unsigned constant.
fn bits_of(value: i128, size: u64) -> String {
    literal(value & ((1 << (8 * size)) - 1))
}

/// A string literal. Unlike a hexadecimal escape, an octal one ends after three digits.
fn string(bytes: &[u8]) -> String {
    let characters = bytes.iter().map(|&byte| match byte {
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", characters.collect::<String>())
}
