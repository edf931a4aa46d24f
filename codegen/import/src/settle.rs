//! Translating a format again and again, until its structs agree with each other and the checker accepts them.
//!
//! Only the checker knows which field may be absent where it is named, or which arm is never taken. So each struct is
//! first said in the plainest way, and a complaint of the checker either has a [remedy](Remedy) or becomes a refusal.

use bytespec_front::diagnostic::Diagnostic;
use bytespec_front::source::SourceFile;

use crate::document::Document;
use crate::enums;
use crate::facts::{Draft, Facts, Interface, Line, Origin, Remedy};
use crate::items::{ItemId, Items};
use crate::model::{Endian, MAIN, Model, Order, Repeat, Ty};
use crate::names::Names;
use crate::problem::{Problem, Result};
use crate::translate::{Context, translate};
use crate::typing::{TOO_COMPLEX, Typer};

/// The checker's codes that have a remedy.
const UNAVAILABLE: u16 = 209;
const ARM_NEVER_TAKEN: u16 = 404;
const MAY_BE_ABSENT: u16 = 405;
const EMPTY_ELEMENTS: u16 = 410;
const ENUM_MISFIT: u16 = 656;

/// How much text the checker gets in all, which bounds the time of an import.
const MAX_CHECKED: usize = 16 << 20;

/// The formatted spec, and what it leaves out.
pub(crate) fn settle(model: &Model) -> Result<(String, Vec<Problem>)> {
    let context = context(model);
    let mut facts = Facts::default();
    facts.interfaces = vec![Interface::default(); context.items.list.len()];
    let mut checked = 0;
    while checked < MAX_CHECKED {
        let drafts = drafts(&context, &mut facts)?;
        let document = Document::new(&context, &facts, &drafts);
        checked += document.text.len().max(MAX_CHECKED / 200);
        let report = match bytespec_front::compile("imported.bspec", &document.text) {
            Ok(spec) => bytespec_front::warnings(&spec),
            Err(report) => Some(report),
        };
        let complaints = report.map_or(Vec::new(), |report| report.diagnostics);
        let mut review = Review {
            context: &context,
            document: &document,
            facts: &mut facts,
        };
        // One mistake often causes others, so nothing is given up while a remedy is left to try.
        complaints
            .iter()
            .for_each(|complaint| review.remedy(complaint));
        let errors = complaints
            .iter()
            .filter(|complaint| !complaint.is_warning());
        if !review.facts.has_grown {
            errors.clone().for_each(|error| review.give_up(error));
        }
        if review.facts.has_grown {
            continue;
        }
        if let Some(error) = errors.clone().next() {
            return Err(review.refusal(error));
        }
        let text =
            bytespec_editor::format(&SourceFile::new("imported.bspec", None, &document.text));
        let text = text.map_err(|report| model[MAIN].place.problem(report))?;
        return Ok((text, warnings(&context, &drafts)));
    }
    Err(model[MAIN].place.problem(TOO_COMPLEX))
}

fn context(model: &Model) -> Context<'_> {
    let typer = Typer::new(model);
    let items = Items::new(model, &typer);
    let orders = || model.types.iter().map(|ty| &ty.endian);
    let first = orders().find_map(|endian| {
        if let Endian::Fixed(order) = endian {
            Some(*order)
        } else {
            None
        }
    });
    let inherits = orders().any(|endian| *endian == Endian::Inherited);
    Context {
        model,
        typer,
        names: Names::new(model, &items),
        items,
        enum_integers: enums::integers(model),
        order: (!inherits).then_some(first.unwrap_or(Order::Big)),
        bit_order: model.bit_orders().next().unwrap_or(Order::Big),
    }
}

/// Translates all structs until none has changed what another relies on.
fn drafts<'a>(context: &'a Context<'a>, facts: &mut Facts) -> Result<Vec<Draft>> {
    loop {
        if std::mem::take(&mut facts.has_stale_needs) {
            facts
                .interfaces
                .iter_mut()
                .for_each(|interface| interface.needs.clear());
        }
        facts.has_grown = false;
        // A struct mostly comes after its holders, and they depend on its needs.
        let ids = (0..context.items.list.len()).rev();
        let mut drafts = ids
            .map(|id| translate(context, facts, id))
            .collect::<Result<Vec<_>>>()?;
        if !facts.has_grown {
            drafts.reverse();
            return Ok(drafts);
        }
    }
}

fn warnings(context: &Context<'_>, drafts: &[Draft]) -> Vec<Problem> {
    let left_out = drafts.iter().flat_map(|draft| &draft.left_out);
    let warning = |(name, why): &(String, Problem)| {
        why.place
            .problem(format_args!("`{name}` is not shown: {}", why.message))
    };
    let mut warnings: Vec<Problem> = left_out.map(warning).collect();
    let mut is_used = vec![false; context.model.types.len()];
    context
        .items
        .list
        .iter()
        .for_each(|item| is_used[item.usage.ty] = true);
    for (ty, is_used) in context.model.types.iter().zip(is_used) {
        if !is_used && !ty.is_wrapper && ty.top == MAIN {
            warnings.push(ty.place.problem(format_args!(
                "`{}` is left out, since no field has that type",
                ty.name
            )));
        }
    }
    warnings.sort_by(|a, b| (&a.place, &a.message).cmp(&(&b.place, &b.message)));
    warnings.dedup_by(|a, b| a.place == b.place);
    warnings
}

/// The checker's complaints about one document.
struct Review<'r> {
    context: &'r Context<'r>,
    document: &'r Document<'r>,
    facts: &'r mut Facts,
}

impl<'r> Review<'r> {
    fn member(&self, complaint: &Diagnostic, label: usize) -> Option<(ItemId, &'r Line, usize)> {
        self.document
            .member_at(complaint.labels.get(label)?.span.start)
    }

    fn quoted(&self, complaint: &Diagnostic) -> &'r str {
        let span = complaint
            .labels
            .first()
            .map(|label| label.span)
            .unwrap_or_default();
        self.document
            .text
            .get(span.start..span.end)
            .unwrap_or_default()
    }

    /// Applies a remedy to the field that a label is in, if it suits that field. Returns whether that is new.
    fn treat(&mut self, complaint: &Diagnostic, label: usize, remedy: Remedy) -> bool {
        let Some((
            id,
            Line {
                origin: Origin::Field(name),
                ..
            },
            _,
        )) = self.member(complaint, label)
        else {
            return false;
        };
        let ty = self.context.items.list[id].usage.ty;
        let suits = self.context.model[ty]
            .field(name)
            .is_some_and(|field| match remedy {
                Remedy::Store => {
                    field.pos.is_some() && complaint.code == UNAVAILABLE
                        || matches!(self.context.typer.of_field(field), Ty::Int(_) | Ty::Bool)
                }
                Remedy::Range => matches!(field.repeat, Some(Repeat::Count(_))),
                _ => true,
            });
        suits && self.facts.add((ty, name.clone()), remedy)
    }

    fn remedy(&mut self, complaint: &Diagnostic) {
        let Some((id, line, lines_before)) = self.member(complaint, 0) else {
            return;
        };
        let cause = complaint.labels.get(1).map_or("", |label| &label.text);
        match complaint.code {
            _ if complaint.is_warning() => _ = self.treat(complaint, 0, Remedy::Store),
            ARM_NEVER_TAKEN => {
                if let Some(&arm) = lines_before
                    .checked_sub(1)
                    .and_then(|index| line.parts.arms.get(index))
                {
                    self.treat(complaint, 0, Remedy::SkipArm(id, arm));
                }
            }
            MAY_BE_ABSENT => _ = self.treat(complaint, 1, Remedy::Guard),
            EMPTY_ELEMENTS => _ = self.treat(complaint, 0, Remedy::Range),
            UNAVAILABLE if cause.contains("absent") && self.treat(complaint, 1, Remedy::Guard) => {}
            UNAVAILABLE
                if (cause.contains("derived") || cause.contains("pinned"))
                    && self.treat(complaint, 1, Remedy::Store) => {}
            UNAVAILABLE => {
                let quoted = self.quoted(complaint);
                for value in line.parts.values.iter().filter(|(_, name)| name == quoted) {
                    self.facts.has_stale_needs |= self.facts.add(value.clone(), Remedy::Expand);
                }
            }
            ENUM_MISFIT => {
                let names = self.context.names.enums.iter();
                if let Some(id) = names
                    .clone()
                    .position(|name| complaint.message.contains(&format!("`{name}`")))
                {
                    self.facts.has_grown |= self.facts.wide_enums.insert(id);
                }
            }
            // A writer cannot derive a field that these name.
            500..600 => (0..complaint.labels.len())
                .for_each(|label| _ = self.treat(complaint, label, Remedy::Store)),
            _ => {}
        }
    }

    /// Drops the value or the need that an error is in. Whatever cannot do without it then fails.
    fn give_up(&mut self, error: &Diagnostic) {
        let Some((id, line, _)) = self.member(error, 0) else {
            return;
        };
        let (why, quoted) = (self.refusal(error), self.quoted(error));
        if let Origin::Value(name) = &line.origin {
            self.facts
                .rejected
                .insert((self.context.items.list[id].usage.ty, name.clone()), why);
            (self.facts.has_grown, self.facts.has_stale_needs) = (true, true);
        } else if let Some((_, callee, source)) = line
            .parts
            .arguments
            .iter()
            .find(|(text, ..)| text.contains(quoted))
        {
            self.facts.give_up_need(*callee, source.clone(), why);
        }
    }

    fn refusal(&self, error: &Diagnostic) -> Problem {
        let (model, start) = (
            self.context.model,
            error.labels.first().map_or(0, |label| label.span.start),
        );
        let declared = self.document.enums.iter().rfind(|(own, _)| *own <= start);
        let place = match (self.member(error, 0), declared) {
            (Some((_, line, _)), _) => &line.place,
            (None, Some(&(_, id))) => &model.enums[id].place,
            (None, None) => {
                &model[self.context.items.list[self.document.struct_at(start)]
                    .usage
                    .ty]
                    .place
            }
        };
        let mut causes = error
            .labels
            .iter()
            .filter(|_| error.code == UNAVAILABLE)
            .map(|label| &label.text);
        let cause = causes
            .clone()
            .find(|cause| cause.starts_with('`'))
            .or(causes.next());
        let cause = cause.map_or(String::new(), |cause| {
            format!(", since {}", cause.split(';').next().unwrap_or(cause))
        });
        place.problem(format_args!(
            "in a spec, {}{cause} ({})",
            error.message,
            error.id()
        ))
    }
}
