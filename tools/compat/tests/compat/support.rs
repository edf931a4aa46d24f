//! An account of what a spec reads that owes nothing to the comparison.

use std::ops::Range;

use bytespec_compat::{Report, Witness};
use bytespec_executor::{ByteOrder, Flow, Group, Leaf, Limits, Node, Options, Spec, Visitor};

/// One value of a file.
#[derive(Debug, PartialEq)]
pub(crate) struct Item {
    path: String,
    range: Range<usize>,
    value: String,
    /// The names of its variant or its runs.
    names: String,
    is_stored: bool,
}

#[derive(Default)]
struct Items {
    items: Vec<Item>,
    /// The path of each open group, and whether it is pinned.
    open: Vec<(String, bool)>,
}

impl Items {
    fn place(&self, node: &Node) -> (String, bool) {
        let (mut path, is_pinned) = self.open.last().cloned().unwrap_or_default();
        node.key.append_to(&mut path);
        (path, is_pinned || node.is_pinned())
    }
}

impl<'a> Visitor<'a> for Items {
    fn enter(&mut self, node: &Node<'a>, _: Group<'a>, _: usize) -> Flow {
        self.open.push(self.place(node));
        Flow::Continue
    }

    fn leave(&mut self, _: &Node<'a>, _: Group<'a>, _: Range<usize>) -> Flow {
        self.open.pop();
        Flow::Continue
    }

    fn leaf(&mut self, node: &Node<'a>, leaf: Leaf<'a>, range: Range<usize>) -> Flow {
        let runs = leaf
            .runs()
            .map(|(run, value)| format!("{} {value:?}", run.name.text));
        let mut names: String = runs.collect();
        let value = match &leaf {
            Leaf::Bool(flag) => u8::from(*flag).to_string(),
            Leaf::Int(number) => number.to_string(),
            Leaf::Bits { number, .. } => number.to_string(),
            Leaf::Enum {
                number, variant, ..
            } => {
                names.extend(variant.map(|variant| variant.name.text.as_str()));
                number.to_string()
            }
            Leaf::Compressed(_) => "compressed".into(),
            other => format!("{other:?}"),
        };
        let (path, is_pinned) = self.place(node);
        let is_stored = !(node.is_constant() || node.is_derived() || is_pinned);
        self.items.push(Item {
            path,
            range,
            value,
            names,
            is_stored,
        });
        Flow::Continue
    }
}

pub(crate) fn items(spec: &Spec, options: &Options, bytes: &[u8]) -> Result<Vec<Item>, String> {
    let options = options
        .clone()
        .limits(Limits::new().work(1 << 24).memory(1 << 24));
    let (format, mut items) = (
        spec.format(&options).map_err(|error| error.to_string())?,
        Items::default(),
    );
    format
        .inspect(bytes, &mut items)
        .map_err(|error| error.to_string())?;
    Ok(items.items)
}

/// The first old value that the new reading does not have from the same bytes, or has another of at
/// the same path.
pub(crate) fn first_lost<'a>(old: &'a [Item], new: &[Item]) -> Option<&'a Item> {
    if old == new {
        return None;
    }
    old.iter().filter(|item| item.is_stored).find(|item| {
        !new.iter()
            .any(|other| (&other.range, &other.value) == (&item.range, &item.value))
            || new
                .iter()
                .any(|other| other.path == item.path && other.value != item.value)
    })
}

/// The old spec must write the witness, and the new one must fail on it or see something else.
#[track_caller]
pub(crate) fn check_witness(old: &Spec, new: &Spec, witness: &Witness) {
    let options = Options::new()
        .type_name(&witness.type_name)
        .endian(witness.endian.unwrap_or(ByteOrder::Little));
    let options = witness
        .params
        .iter()
        .fold(options, |options, (name, value)| options.param(name, value));
    let format = old.format(&options).unwrap();
    let value = format.read(&witness.bytes).unwrap();
    assert_eq!(format.write(&value).unwrap(), witness.bytes);
    let values = [old, new].map(|spec| {
        format!(
            "{:?}",
            spec.format(&options)
                .map(|format| format.read(&witness.bytes))
        )
    });
    let readings = [old, new].map(|spec| items(spec, &options, &witness.bytes));
    assert!(
        values[0] != values[1] || readings[0] != readings[1],
        "{witness:?}"
    );
}

/// A spec with other texts for its files, unless it then has mistakes.
pub(crate) fn edited(
    files: &[(&str, &str)],
    mut edit: impl FnMut(&str, &str) -> String,
) -> Result<Spec, String> {
    let texts: Vec<String> = files.iter().map(|(name, text)| edit(name, text)).collect();
    let files: Vec<(&str, &str)> = files
        .iter()
        .zip(&texts)
        .map(|((name, _), text)| (*name, &**text))
        .collect();
    Spec::from_sources(&files).map_err(|report| report.to_string())
}

pub(crate) fn summary(report: &Report) -> String {
    let lines = report.changes.iter().map(|change| {
        let case = if change.case.is_empty() {
            String::new()
        } else {
            format!(" (when {})", change.case)
        };
        format!(
            "{:?} {}: {}{case}\n",
            change.impact, change.path, change.message
        )
    });
    lines.collect()
}

/// Text cut into words and what stands between them.
pub(crate) fn tokens(text: &str) -> Vec<&str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let chunks = text.as_bytes().chunk_by(|a, b| is_word(a) == is_word(b));
    chunks.map(|chunk| str::from_utf8(chunk).unwrap()).collect()
}

/// The bundled formats that the proof can follow. The others look ahead or carry values.
pub(crate) fn followed() -> impl Iterator<Item = &'static bytespec_formats::Bundled> {
    let names =
        "elf gzip memprof mo png profdata profraw protobuf pseudo_probe rseq sampleprof ttf tzif";
    let all = bytespec_formats::BUNDLED.iter();
    all.filter(|bundled| names.split(' ').any(|name| name == bundled.name))
}
