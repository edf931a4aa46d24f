//! The habits of LLVM's YAML writer, whose spacing no library has.

use std::fmt::{Display, Write as _};
use std::io::{Result, Write};

/// A line in brackets is broken after the item that passes this column.
const WRAP_COLUMN: usize = 80;

/// A key, and a value that lines up with those of other short keys.
pub(super) fn pair(out: &mut dyn Write, lead: &str, key: &str, value: impl Display) -> Result<()> {
    let padding = 15_usize.saturating_sub(key.len());
    writeln!(out, "{lead}{key}: {:padding$}{value}", "")
}

/// Items between brackets.
pub(super) fn flow(
    out: &mut dyn Write,
    lead: &str,
    [open, close]: [char; 2],
    items: impl IntoIterator<Item = String>,
) -> Result<()> {
    let mut line = format!("{lead}{open} ");
    let indent = line.len();
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            line += ", ";
        }
        if line.len() > WRAP_COLUMN {
            writeln!(out, "{line}")?;
            line = " ".repeat(indent);
        }
        line += &item;
    }
    writeln!(out, "{line} {close}")
}

/// A name, in quotes if it could be taken for anything else.
pub(super) fn quoted(name: &[u8]) -> String {
    let text = String::from_utf8_lossy(name);
    if text.chars().any(|c| !c.is_ascii() || c.is_control()) {
        let escaped = text.chars().fold(String::new(), |mut escaped, c| {
            // Writing to a `String` cannot fail.
            let _ = match c {
                '"' | '\\' => write!(escaped, "\\{c}"),
                _ if c.is_control() => write!(escaped, "\\x{:02X}", u32::from(c)),
                _ => write!(escaped, "{c}"),
            };
            escaped
        });
        return format!("\"{escaped}\"");
    }
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "_-^., ".contains(c);
    let is_plain = text.chars().all(is_safe)
        && !text.starts_with(['-', ',', ' '])
        && !text.ends_with(' ')
        && !is_other_scalar(&text);
    if is_plain {
        text.into_owned()
    } else {
        format!("'{}'", text.replace('\'', "''"))
    }
}

fn is_other_scalar(text: &str) -> bool {
    let in_base = |prefix, base| {
        let digits = text.strip_prefix(prefix);
        digits.is_some_and(|digits| digits.chars().all(|digit| digit.is_digit(base)))
    };
    let word = text.to_ascii_lowercase();
    matches!(&*word, "" | "null" | "true" | "false" | ".nan" | ".inf")
        || in_base("0x", 16)
        || in_base("0o", 8)
        || text.parse::<f64>().is_ok() && !text.starts_with(char::is_alphabetic)
}
