//! The structs and enums of a format as one text, with a way back from a place in it to a member.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use bytespec_front::lex;

use crate::facts::{Draft, Facts, Line};
use crate::items::ItemId;
use crate::model::MAIN;
use crate::translate::Context;
use crate::{enums, print};

pub(crate) struct Document<'d> {
    pub(crate) text: String,
    /// Where each struct starts.
    structs: Vec<usize>,
    members: Vec<(Range<usize>, ItemId, &'d Line)>,
    /// Where each enum starts, with its index.
    pub(crate) enums: Vec<(usize, usize)>,
}

impl<'d> Document<'d> {
    pub(crate) fn new(context: &Context<'_>, facts: &Facts, drafts: &'d [Draft]) -> Self {
        let mut document = Self {
            text: heading(context),
            structs: Vec::new(),
            members: Vec::new(),
            enums: Vec::new(),
        };
        for (id, draft) in drafts.iter().enumerate() {
            document.add_struct(context, id, draft);
        }
        let text = document.text.clone();
        let words: BTreeSet<&str> = lex(&text)
            .into_iter()
            .map(|lexeme| &text[lexeme.range])
            .collect();
        for (id, declared) in context.model.enums.iter().enumerate() {
            let is_own = context.model[declared.owner].top == MAIN && !declared.variants.is_empty();
            if is_own || words.contains(&*context.names.enums[id]) {
                let int = context.enum_integers[id];
                let int = if facts.wide_enums.contains(&id) {
                    enums::widened(int)
                } else {
                    int
                };
                document.enums.push((document.text.len(), id));
                let _ = write!(
                    document.text,
                    "\n{}",
                    enums::declaration(context.model, &context.names, id, int)
                );
            }
        }
        document
    }

    fn add_struct(&mut self, context: &Context<'_>, id: ItemId, draft: &'d Draft) {
        self.structs.push(self.text.len());
        let ty = context.items.list[id].usage.ty;
        let doc = if id == 0 {
            String::new()
        } else {
            print::comment("///", &context.model[ty].doc)
        };
        let params = match draft.params.join(", ") {
            params if params.is_empty() => params,
            params if params.len() > 64 => format!("(\n{}\n)", draft.params.join(",\n")),
            params => format!("({params})"),
        };
        let _ = writeln!(
            self.text,
            "\n{doc}struct {}{params} {{",
            context.names.structs[id]
        );
        for line in &draft.lines {
            self.text += &print::comment("///", &line.doc);
            self.members
                .push((self.text.len()..self.text.len() + line.text.len(), id, line));
            let _ = writeln!(self.text, "{},", line.text);
        }
        for (name, why) in &draft.left_out {
            self.text += &print::comment("//", &format!("`{name}` is not shown: {}.", why.message));
        }
        self.text += "}\n";
    }

    /// The member at an offset, with its struct, and how many of its lines come before that offset.
    pub(crate) fn member_at(&self, offset: usize) -> Option<(ItemId, &'d Line, usize)> {
        let index = self
            .members
            .partition_point(|(range, ..)| range.end <= offset);
        let (range, id, line) = self
            .members
            .get(index)
            .filter(|(range, ..)| range.contains(&offset))?;
        Some((
            *id,
            line,
            self.text.get(range.start..offset)?.matches('\n').count(),
        ))
    }

    pub(crate) fn struct_at(&self, offset: usize) -> ItemId {
        self.structs
            .partition_point(|&start| start <= offset)
            .saturating_sub(1)
    }
}

fn heading(context: &Context<'_>) -> String {
    let model = context.model;
    let mut paragraphs = Vec::from_iter(model.files[0].title.clone());
    paragraphs.push(model[MAIN].doc.clone());
    for file in &model.files {
        let name = &model[file.top].name;
        let license = file
            .license
            .as_ref()
            .map_or("It states no licence.".into(), |license| {
                format!("Licence: {license}.")
            });
        paragraphs.push(format!(
            "Imported from the Kaitai Struct format `{name}`. {license}"
        ));
        paragraphs.push(file.notice.join("\n"));
    }
    paragraphs.retain(|paragraph| !paragraph.trim().is_empty());
    let mut text = print::comment("//!", &paragraphs.join("\n\n")) + "\n";
    if let Some(order) = context.order {
        let _ = writeln!(text, "endian {};", order.word());
    }
    if context.order != Some(context.bit_order) && model.bit_orders().next().is_some() {
        let _ = writeln!(text, "bit_order {};", context.bit_order.of_bits());
    }
    text
}
