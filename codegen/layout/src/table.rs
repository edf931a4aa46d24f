//! Layouts as tables of plain text.

use bytespec_front::ir::{Placement, Spec, Struct};

use crate::measure::{Layout, Row};
use crate::selection::{Part, Selection};
use crate::words;

pub(crate) fn render(selection: &Selection) -> String {
    let mut tables = Vec::new();
    for (part, layouts) in selection.measured() {
        tables.extend(layouts.iter().map(|layout| table(selection, part, layout)));
    }
    tables.join("\n")
}

fn table(selection: &Selection, part: &Part, layout: &Layout) -> String {
    let (spec, item) = (selection.spec, &selection.spec[part.id]);
    let mut text = words::signature(item);
    match part.assumptions(layout) {
        none if none.is_empty() => {}
        assumptions => text += &format!(" with {assumptions}"),
    }
    if let Some(order) = words::order(item, selection.outer_order) {
        text += &format!("; {order}");
    }
    let mut lines = vec![["offset", "size", "field", "type"].map(String::from)];
    lines.extend(layout.rows.iter().map(|row| line(spec, item, row)));
    let width = |column: usize| {
        lines
            .iter()
            .map(|line| line[column].len())
            .max()
            .unwrap_or(0)
    };
    let (offsets, sizes, names) = (width(0), width(1), width(2).min(usize::from(u8::MAX)));
    for [offset, size, name, ty] in &lines {
        text += &format!("\n  {offset:>offsets$}  {size:>sizes$}  {name:names$}  {ty}");
    }
    format!("{text}\n  {}\n", sizes_in_words(item, layout))
}

fn line(spec: &Spec, item: &Struct, row: &Row) -> [String; 4] {
    let (name, ty) = words::name_and_type(spec, item, row.member);
    let mut parts = vec![ty];
    parts.extend(words::condition(spec, item, row.member).filter(|_| row.is_optional));
    if let Some(field) = item[row.member].as_field() {
        parts.extend(words::clauses(spec, item, field));
    }
    let name = name.unwrap_or("(padding)").to_owned();
    [row.offset_cell(), row.size_cell(), name, parts.join(", ")]
}

pub(crate) fn sizes_in_words(item: &Struct, layout: &Layout) -> String {
    match (layout.used, layout.allocated) {
        (None, None) => format!("size varies, at least {}", least_size(item, layout)),
        (_, Some(bytes)) if layout.last_bits > 0 => format!(
            "{} bits",
            8 * u128::from(bytes) + u128::from(layout.last_bits)
        ),
        (used, allocated) => {
            format!(
                "used size {}, allocated size {}",
                words::cell(used),
                words::cell(allocated)
            )
        }
    }
}

/// The checker's bound holds for all cases and any jump, so the rows of one case often give a better one.
fn least_size(item: &Struct, layout: &Layout) -> u64 {
    let is_certain = |row: &&Row| {
        let field = item[row.member].as_field();
        !row.is_optional && field.is_some_and(|field| matches!(field.placement, Placement::Next))
    };
    let ends = layout
        .rows
        .iter()
        .filter(is_certain)
        .filter_map(|row| row.offset?.checked_add(row.size.unwrap_or(0)));
    ends.fold(item.layout.min_size, u64::max)
}
