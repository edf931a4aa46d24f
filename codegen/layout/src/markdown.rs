//! Layouts as a reference page.

use std::collections::BTreeSet;

use bytespec_front::ir::{Bits, Enum, MemberId, MemberKind, Scalar, Spec, Struct, Type, ValueType};

use crate::measure::{Layout, Row};
use crate::selection::{Part, Selection};
use crate::{table, words};

pub(crate) fn render(selection: &Selection) -> String {
    let spec = selection.spec;
    let mut blocks = Vec::new();
    if selection.is_whole_spec {
        let names = selection.parts.iter().map(|part| &spec[part.id].name.text);
        let links: Vec<String> = names
            .map(|name| format!("[`{name}`](#{})", name.to_lowercase()))
            .collect();
        blocks.extend([
            format!("# {}", code(selection.stem())),
            prose(&spec.docs),
            links.join(" · "),
        ]);
    }
    for (part, layouts) in selection.measured() {
        blocks.extend(section(selection, part, &layouts));
    }
    for scalar in selection.scalars() {
        match scalar {
            Scalar::Enum(id) => blocks.extend(enum_section(spec, &spec[id])),
            Scalar::Bits(id) => blocks.extend(bits_section(spec, &spec[id])),
            _ => {}
        }
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn section(selection: &Selection, part: &Part, layouts: &[Layout]) -> Vec<String> {
    let (spec, item) = (selection.spec, &selection.spec[part.id]);
    let mut facts: Vec<String> = words::order(item, selection.outer_order)
        .into_iter()
        .collect();
    if !part.settings.is_empty() {
        facts.insert(0, format!("with {}", code(&part.settings.join(", "))));
    }
    let rows = layouts.iter().flat_map(|layout| &layout.rows);
    let members: BTreeSet<MemberId> = rows.map(|row| row.member).collect();
    let tables = match layouts {
        [only] => {
            facts.push(table::sizes_in_words(item, only));
            let lines = only.rows.iter().flat_map(|row| {
                let mut place = [row.offset_cell(), row.size_cell()];
                let lines = descriptions(spec, item, row.member).into_iter();
                lines.map(move |line| [std::mem::take(&mut place).to_vec(), line].concat())
            });
            vec![grid(
                &["Offset", "Size", "Field", "Type", "Description"],
                lines,
            )]
        }
        _ => {
            let lines = members.iter().flat_map(|&id| descriptions(spec, item, id));
            let fields = grid(&["Field", "Type", "Description"], lines);
            vec![
                fields,
                "Offsets, with sizes in brackets:".into(),
                offsets(spec, item, &members, layouts),
            ]
        }
    };
    let heading = format!("## {}", code(&item.name.text));
    let start = [
        heading,
        prose(&item.name.docs),
        parameters(spec, item),
        sentence(&facts.join("; ")),
    ];
    start.into_iter().chain(tables).collect()
}

fn parameters(spec: &Spec, item: &Struct) -> String {
    let lines = item.params.iter().map(|&var| {
        let var = &item[var];
        let values = match &var.ty {
            ValueType::Pool => "pool".into(),
            ValueType::Enum(id) => spec[*id].name.text.clone(),
            ValueType::Bits(id) => spec[*id].name.text.clone(),
            ty => words::values(spec, ty, &var.values),
        };
        vec![code(&var.name.text), code(&values), prose(&var.name.docs)]
    });
    grid(&["Parameter", "Values", "Description"], lines)
}

/// The name, type and docs of a member, and then of each of its arms.
fn descriptions(spec: &Spec, item: &Struct, id: MemberId) -> Vec<Vec<String>> {
    let (_, ty) = words::name_and_type(spec, item, id);
    let mut parts = vec![ty];
    parts.extend(words::condition(spec, item, id));
    let (mut docs, mut arms) = ("", Vec::new());
    match &item[id].kind {
        MemberKind::Field(field) => {
            parts.extend(words::clauses(spec, item, field));
            docs = &item[field.var].name.docs;
            if let Type::Match(choice) = field.ty.content() {
                arms.extend(choice.arms.iter().map(|arm| {
                    let name = format!("{}.{}", item[field.var].name.text, arm.name.text);
                    let ty = arm
                        .ty
                        .as_ref()
                        .map_or("()".into(), |ty| words::type_name(spec, item, ty));
                    let ty = format!("{} => {ty}", words::source(spec, arm.pattern_span));
                    vec![code(&name), code(&ty), prose(&arm.name.docs)]
                }));
            }
        }
        MemberKind::Pool(pool) => docs = &item[pool.var].name.docs,
        _ => {}
    }
    let parts: Vec<String> = parts.iter().map(|part| code(part)).collect();
    arms.insert(
        0,
        vec![label(spec, item, id), parts.join(", "), prose(docs)],
    );
    arms
}

fn label(spec: &Spec, item: &Struct, id: MemberId) -> String {
    words::name_and_type(spec, item, id)
        .0
        .map_or("*padding*".into(), code)
}

/// A column for each layout. Members of which nothing is known in any are left out.
fn offsets(spec: &Spec, item: &Struct, members: &BTreeSet<MemberId>, layouts: &[Layout]) -> String {
    let mut lines: Vec<Vec<String>> = Vec::new();
    for &id in members {
        let rows = layouts
            .iter()
            .map(|layout| layout.rows.iter().find(|row| row.member == id));
        let rows: Vec<Option<&Row>> = rows.collect();
        if rows.iter().flatten().any(|row| row.offset.is_some()) {
            let place = |row: &Row| format!("{} ({})", row.offset_cell(), row.size_cell());
            let cells = rows
                .into_iter()
                .map(|row| row.map(place).unwrap_or_default());
            lines.push([label(spec, item, id)].into_iter().chain(cells).collect());
        }
    }
    let total = |title: &str, size: fn(&Layout) -> Option<u64>| {
        let cells = layouts.iter().map(|layout| words::cell(size(layout)));
        [title.to_owned()].into_iter().chain(cells).collect()
    };
    lines.push(total("**Used size**", |layout| layout.used));
    lines.push(total("**Allocated size**", |layout| layout.allocated));
    let cases: Vec<String> = layouts.iter().map(|layout| code(&layout.case)).collect();
    let titles: Vec<&str> = ["Field"]
        .into_iter()
        .chain(cases.iter().map(String::as_str))
        .collect();
    grid(&titles, lines)
}

fn enum_section(spec: &Spec, item: &Enum) -> [String; 4] {
    let size = usize::from(item.repr.bytes);
    let repr = if item.is_byte_string {
        format!("[u8; {size}]")
    } else {
        words::repr_name(spec, item.repr, item.stored.as_ref())
    };
    let others = if item.is_open {
        "Other values are kept"
    } else {
        "Any other value is an error"
    };
    let lines = item.variants.iter().map(|variant| {
        let value = match item.is_byte_string {
            true => format!(
                "b\"{}\"",
                variant.value.to_be_bytes()[16 - size..].escape_ascii()
            ),
            false => words::number(variant.value),
        };
        vec![
            code(&value),
            code(&variant.name.text),
            prose(&variant.name.docs),
        ]
    });
    [
        format!("## {}", code(&item.name.text)),
        prose(&item.name.docs),
        format!("Stored as {}. {others}.", code(&repr)),
        grid(&["Value", "Name", "Description"], lines),
    ]
}

fn bits_section(spec: &Spec, item: &Bits) -> [String; 4] {
    let lines = item.runs.iter().map(|run| {
        let mut bits = run.shift.to_string();
        if run.width > 1 {
            bits += &format!(" to {}", run.shift + run.width - 1);
        }
        if run.is_signed {
            bits += ", signed";
        }
        vec![bits, code(&run.name.text), prose(&run.name.docs)]
    });
    [
        format!("## {}", code(&item.name.text)),
        prose(&item.name.docs),
        format!(
            "Stored as {}. Bit 0 is the least significant.",
            code(&words::repr_name(spec, item.repr, item.stored.as_ref()))
        ),
        grid(&["Bits", "Name", "Description"], lines),
    ]
}

/// A table, or nothing if it has no lines.
fn grid(titles: &[&str], lines: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| {
        let cells = cells
            .iter()
            .map(|cell| cell.replace('|', "\\|").replace('\n', " "));
        format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
    };
    let body: Vec<String> = lines.into_iter().map(line).collect();
    if body.is_empty() {
        return String::new();
    }
    let head = line(titles.iter().map(|&title| title.to_owned()).collect());
    format!(
        "{head}\n|{}\n{}",
        "---|".repeat(titles.len()),
        body.join("\n")
    )
}

fn code(text: &str) -> String {
    let longest_run = text
        .split(|letter| letter != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let (fence, space) = (
        "`".repeat(longest_run + 1),
        if longest_run > 0 { " " } else { "" },
    );
    format!("{fence}{space}{text}{space}{fence}")
}

/// Doc comments are Markdown already, but what looks like HTML outside code stays text.
fn prose(docs: &str) -> String {
    let parts: Vec<&str> = docs.trim().split('`').collect();
    let escaped = parts.iter().enumerate().map(|(index, &part)| {
        let is_code = index % 2 == 1 && index + 1 < parts.len();
        if is_code {
            part.to_owned()
        } else {
            part.replace('<', "&lt;")
        }
    });
    escaped.collect::<Vec<_>>().join("`")
}

fn sentence(text: &str) -> String {
    match text.split_at_checked(1) {
        Some((first, rest)) => format!("{}{rest}.", first.to_uppercase()),
        None => String::new(),
    }
}
