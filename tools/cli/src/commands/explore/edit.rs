//! Changing one value. It goes through the JSON form, and so gives what `dump --json` and `encode` give.

use std::collections::BTreeMap;
use std::ops::Range;

use bytespec_executor::json::{Document, Dump};
use bytespec_executor::{Flow, Format, Group, Leaf, Node, Outcome, Path, Segment, Visitor};
use serde_json::value::RawValue;

/// An edit holds the file's JSON in memory.
const MAX_FILE_MIB: usize = 256;

/// More than this does not suit a box of one line.
const MAX_VALUE_KIB: usize = 256;

/// A new value for the part at a path, as it was typed.
#[derive(Clone)]
pub(super) struct Edit {
    pub(super) path: String,
    pub(super) text: String,
}

/// A file after an edit.
pub(super) struct Rewritten {
    pub(super) bytes: Vec<u8>,
    /// What else changed, if the edit left no way to keep it.
    pub(super) loss: Option<String>,
}

/// How a value is typed.
#[derive(Clone, Copy)]
enum Kind {
    Text,
    Bytes,
    Compressed,
    /// A number, a `bool` or a variant.
    Word,
}

/// The value at `path` as it would be typed.
pub(super) fn draft(format: &Format, bytes: &[u8], path: &Path) -> Result<String, String> {
    let (kind, path) = target(format, bytes, path)?;
    let json = dump(Dump::new(format).path(path), bytes)?;
    if json.len() > MAX_VALUE_KIB << 10 {
        return Err(format!(
            "its text is over {MAX_VALUE_KIB} KiB; edit it with `dump --json` and `encode`"
        ));
    }
    Ok(match kind {
        // Its escapes carry line breaks through a box of one line.
        Kind::Text => json.trim().to_owned(),
        _ => json.trim().trim_matches('"').to_owned(),
    })
}

impl Edit {
    /// The file with the new value, and with all that follows from it.
    pub(super) fn apply(&self, format: &Format, bytes: &[u8]) -> Result<Rewritten, String> {
        let path = self
            .path
            .parse::<Path>()
            .map_err(|error| error.to_string())?;
        let (kind, path) = target(format, bytes, &path)?;
        let mut json = dump(Dump::new(format), bytes)
            .map_err(|error| format!("a damaged file cannot be edited: {error}"))?;
        let place = locate(&json, path.segments()).ok_or("the JSON form has no such value")?;
        json.replace_range(place, &self.json(kind)?);
        let mut loss = None;
        let new = Document::parse(json.as_bytes())
            .and_then(|document| {
                document.encode_reporting(format, |what| loss = Some(what.to_owned()))
            })
            .map_err(|error| {
                // The line is one of a text that nobody has seen.
                let message = error.to_string();
                message
                    .rsplit_once(" at line ")
                    .map_or(&*message, |(cause, _)| cause)
                    .to_owned()
            })?;
        if new == bytes {
            return Err(
                "that changes nothing: the value is the same, or follows from other fields".into(),
            );
        }
        Ok(Rewritten { bytes: new, loss })
    }

    /// The new value as JSON.
    fn json(&self, kind: Kind) -> Result<String, String> {
        let (text, string) = (self.text.trim(), |text: &str| {
            serde_json::Value::from(text).to_string()
        });
        Ok(match kind {
            Kind::Text if text.starts_with('"') => string(
                &serde_json::from_str::<String>(text)
                    .map_err(|error| format!("text in quotes must be a JSON string: {error}"))?,
            ),
            Kind::Text => string(&self.text),
            Kind::Bytes | Kind::Compressed => string(&text.split_whitespace().collect::<String>()),
            Kind::Word => match integer(text) {
                Some(decimal) => decimal,
                None if !text.starts_with(['[', '{'])
                    && serde_json::from_str::<&RawValue>(text).is_ok() =>
                {
                    text.to_owned()
                }
                None => string(text),
            },
        })
    }
}

/// An integer as a spec would write it, in decimal.
fn integer(text: &str) -> Option<String> {
    let (sign, digits) = text
        .strip_prefix('-')
        .map_or(("", text), |digits| ("-", digits));
    let digits = digits.replace('_', "");
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, digits.as_str()),
    };
    Some(format!(
        "{sign}{}",
        u128::from_str_radix(digits, radix).ok()?
    ))
}

fn dump(dump: Dump<'_>, bytes: &[u8]) -> Result<String, String> {
    let mut json = Vec::new();
    dump.write(bytes, &mut json)
        .map_err(|error| error.to_string())?;
    String::from_utf8(json).map_err(|error| error.to_string())
}

/// Where the value at a path is in `json`.
fn locate(json: &str, path: &[Segment]) -> Option<Range<usize>> {
    let value = path.iter().try_fold(json, |holder, segment| {
        let part = match segment {
            Segment::Name(name) => serde_json::from_str::<BTreeMap<String, &RawValue>>(holder)
                .ok()?
                .remove(name),
            Segment::Index(index) => serde_json::from_str::<Vec<&RawValue>>(holder)
                .ok()?
                .get(*index)
                .copied(),
        };
        part.map(RawValue::get)
    })?;
    let start = value.as_ptr().addr() - json.as_ptr().addr();
    Some(start..start + value.len())
}

/// The kind of the value at `path`, and its path in the JSON, if it can be edited.
fn target(format: &Format, bytes: &[u8], path: &Path) -> Result<(Kind, Path), String> {
    if bytes.len() > MAX_FILE_MIB << 20 {
        return Err(format!(
            "a file of {MAX_FILE_MIB} MiB at most can be edited here"
        ));
    }
    let mut probe = Probe(Err("only a single value can be edited"));
    match format.browse(bytes, path, 0..0, &mut probe) {
        Err(error) => return Err(error.to_string()),
        Ok(Outcome::Missing(reason)) => return Err(reason),
        Ok(_) => {}
    }
    Ok(match probe.0? {
        Kind::Compressed => (
            Kind::Compressed,
            format!("{path}.plain")
                .parse::<Path>()
                .map_err(|error| error.to_string())?,
        ),
        kind => (kind, path.clone()),
    })
}

/// Looks at the first part that it is shown.
struct Probe(Result<Kind, &'static str>);

impl<'a> Visitor<'a> for Probe {
    fn enter(&mut self, _: &Node<'a>, _: Group<'a>, _: usize) -> Flow {
        Flow::Stop
    }

    fn leaf(&mut self, node: &Node<'a>, leaf: Leaf<'a>, _: Range<usize>) -> Flow {
        self.0 = match leaf {
            _ if node.is_constant() => Err("it is a constant of the format"),
            _ if node.is_derived() => Err("it follows from other fields; edit those"),
            _ if node.is_unread() => Err("it does not read"),
            Leaf::Unit => Err("it has no data"),
            Leaf::Bits { .. } => Err("its runs are edited one at a time"),
            Leaf::Text(_) => Ok(Kind::Text),
            Leaf::Bytes(_) => Ok(Kind::Bytes),
            Leaf::Compressed(_) => Ok(Kind::Compressed),
            _ => Ok(Kind::Word),
        };
        Flow::Stop
    }
}
