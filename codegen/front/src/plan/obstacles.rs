//! Why a writer cannot do a task when it is needed.

use super::placement::Placements;
use super::tasks::{Task, Tasks};
use crate::analysis::code;
use crate::diagnostic::Diagnostic;
use crate::ir::{MemberId, MemberKind, Name};
use crate::source::Span;

/// A circle is shown up to this length.
const MAX_SHOWN: usize = 6;

fn declared_name<'a>(tasks: &Tasks<'a>, task: Task) -> Option<&'a Name> {
    let item = tasks.item;
    let var = match task {
        Task::Bind(var) => var,
        _ => match &item[tasks.member_of(task)?].kind {
            MemberKind::Field(field) => field.var,
            MemberKind::Pool(pool) => pool.var,
            _ => return None,
        },
    };
    Some(&item[var].name)
}

/// What a task is about, as a message names it.
fn subject(tasks: &Tasks, task: Task) -> String {
    match (declared_name(tasks, task), task) {
        (Some(name), _) => format!("`{}`", name.text),
        (None, Task::ChooseOrder(_)) => "the byte order".to_owned(),
        (None, _) => "this member".to_owned(),
    }
}

fn place(tasks: &Tasks, task: Task) -> Span {
    match tasks.member_of(task) {
        Some(id) => tasks.item[id].span,
        None => declared_name(tasks, task).unwrap_or(&tasks.item.name).span,
    }
}

/// The error for tasks of which each needs the next, and the last the first.
pub(super) fn circle(tasks: &Tasks, circle: &[Task]) -> Diagnostic {
    let is_of_checksums = circle.iter().all(|task| matches!(task, Task::Patch(_)));
    let first = subject(tasks, circle[0]);
    let mut error = if is_of_checksums {
        let last = subject(tasks, circle[circle.len() - 1]);
        Diagnostic::new(code::CIRCULAR_CHECKSUMS, "these checksums cover each other").hint(format!(
            "take one as zeros in the other: add `without {}` to {last}",
            first.trim_matches('`')
        ))
    } else {
        let message = format!("the definition of {first} is circular");
        Diagnostic::new(code::CIRCULAR_DEFINITION, message)
            .hint("a writer must be able to compute one of these first; store it, and check it with `where`")
    };
    let verb = if is_of_checksums { "covers" } else { "needs" };
    let links = circle.iter().zip(circle.iter().cycle().skip(1));
    for (&task, &next) in links.take(MAX_SHOWN) {
        let (from, to) = (subject(tasks, task), subject(tasks, next));
        let text = match (task, next) {
            _ if task == next => format!("{from} needs itself"),
            (Task::Encode(_), _) => format!("writing {from} needs {to}"),
            (_, Task::Encode(_)) => format!("{from} is measured by writing {to}"),
            _ => format!("{from} {verb} {to}"),
        };
        error = error.label(place(tasks, task), text);
    }
    error
}

/// The error if `task` cannot be done ahead of its turn. `client` needs it by way of `path`.
pub(super) fn out_of_turn(
    tasks: &Tasks,
    placements: &Placements,
    client: Task,
    path: &[Task],
    task: Task,
) -> Option<Diagnostic> {
    let value = path.iter().rfind(|task| matches!(task, Task::Bind(_)));
    let value = value.copied().unwrap_or(client);
    let (name, source) = (subject(tasks, value), subject(tasks, task));
    let is_at_whole_byte = (tasks.member_of(client))
        .and_then(|id| tasks.item[id].as_field())
        .is_some_and(|field| field.first_bit == Some(0));
    let (error, cause) = match task {
        Task::Place(id)
            if is_at_whole_byte
                && path.last() != Some(&Task::Encode(id))
                && tasks.is_free_entry(id) =>
        {
            return None;
        }
        Task::Place(id) if path.last() == Some(&Task::Encode(id)) => (
            unstageable(&name, &source),
            "its bytes depend on its own offset".to_owned(),
        ),
        Task::Place(_) | Task::Finish => {
            let message = format!("{name} is needed before it can be known");
            let cause = match task {
                Task::Finish => format!("{name} depends on where this struct ends"),
                _ => format!("{name} depends on where this is put"),
            };
            (Diagnostic::new(code::NEEDED_TOO_EARLY, message), cause)
        }
        Task::Encode(id) if placements.affects(&tasks.item[id].as_field()?.ty) => (
            unstageable(&name, &source),
            "its bytes depend on its place in the file".to_owned(),
        ),
        Task::Encode(id) if placements.shares_byte(tasks.item[id].as_field()?) => (
            unstageable(&name, &source),
            "it can start or end inside a byte".to_owned(),
        ),
        _ => return None,
    };
    let is_varint = |id: MemberId| {
        let field = tasks.item[id].as_field();
        field.is_some_and(|field| field.ty.as_integer().is_some() && !field.is_patchable())
    };
    let (need, hint) = match tasks.member_of(client) {
        Some(id) if is_varint(id) => (
            format!(
                "{} cannot be filled in afterwards",
                unfillable(tasks.item[id].as_field()?)
            ),
            match tasks.item[id].as_field()?.first_bit {
                Some(_) => "give it a fixed width, such as `u32`",
                None => "give it a fixed width, and put `align 1` before it",
            }
            .to_owned(),
        ),
        _ => (
            format!("writing this needs {name}"),
            format!("a writer learns {name} only later; let this member depend on a stored field"),
        ),
    };
    let error = error.label(place(tasks, client), need);
    Some(error.label(place(tasks, task), cause).hint(hint))
}

fn unstageable(name: &str, source: &str) -> Diagnostic {
    let message = format!("{name} is needed before {source} can be measured");
    Diagnostic::new(code::UNSTAGEABLE, message)
}

fn unfillable(field: &crate::ir::Field) -> &'static str {
    match (field.ty.as_code(), field.first_bit) {
        (Some(_), _) => "a varint",
        (_, None) => "a number whose place in its byte varies",
        (None, Some(_)) => "a number of this type",
    }
}
