//! AST to IR: names, types, `inline`, byte order and derived fields.
//!
//! Items are lowered after the ones that they name. Each struct is first given a [`Shape`], which needs
//! nothing but names, and then a [`Body`].

mod access;
mod admitted;
mod ahead;
mod arguments;
mod arrays;
mod body;
mod build;
mod calls;
mod checksum;
mod circular;
mod collected;
mod crc;
mod derive;
mod edits;
mod enums;
mod expr;
mod externs;
mod facts;
mod failure;
mod field;
mod flatten;
mod forms;
mod frames;
mod globals;
mod goals;
mod implied;
mod items;
mod linear;
mod literals;
mod loans;
mod loss;
mod names;
mod numbers;
mod order;
mod outside;
mod params;
mod partial;
mod pattern;
mod pins;
mod pointer;
mod pool;
mod position;
mod reach;
mod rounding;
mod scalar;
mod search;
mod shape;
mod splice;
mod steering;
mod strings;
mod types;
mod via;

pub use loss::{Loss, LossCause, losses};
pub use names::upper_camel_case;
pub(crate) use order::find_open;
pub(crate) use rounding::Rounded;
pub use scalar::built_in_types;

use crate::ast::TypeKind;
use crate::diagnostic::Diagnostic;
use crate::ir::{Spec, Struct, StructId};
use crate::source::Span;
use crate::{ast, codes, graph};
use failure::{Mistakes, mistake};
use globals::{Globals, Item};
use partial::Body;
use shape::{Binding, Shape};

/// How often structs that hold each other are lowered before they must agree.
const MAX_ROUNDS: usize = 16;

/// A struct that has a mistake, or holds one that has, comes back empty, so the others can still be analysed.
pub(crate) fn run(
    files: &[ast::File],
    growable: Vec<Span>,
    rounded: Rounded,
) -> (Spec, Vec<Diagnostic>) {
    let mut globals = Globals {
        rounded,
        ..Globals::default()
    };
    let mut mistakes = Mistakes::default();
    globals.spec.growable = growable;
    globals.spec.docs = files
        .first()
        .map(|root| root.docs.clone())
        .unwrap_or_default();

    items::lower(&mut globals, files, &mut mistakes);
    let crcs = crc::declared(&globals, files, &mut mistakes);
    globals.checksums.extend(crcs);
    globals.spec.has_bits = globals.has_bits();
    globals.signatures = params::signatures(&globals, &mut mistakes);
    globals.shapes = splice::shapes(&globals, &mut mistakes);
    names::check_generated(&globals, &mut mistakes);
    globals.bodies = globals.shapes.iter().map(Body::new).collect();

    let holds: Vec<Vec<usize>> = globals
        .shapes
        .iter()
        .map(|shape| named_structs(shape, &globals))
        .collect();
    let mut is_sound = vec![false; holds.len()];
    for group in graph::components(&holds) {
        if mistakes.is_full() {
            break;
        }
        let before = mistakes.0.len();
        lower_group(
            &mut globals,
            &group,
            graph::is_cycle(&holds, &group),
            &mut mistakes,
        );
        group
            .iter()
            .for_each(|&index| is_sound[index] = !globals.bodies[index].has_mistakes);
        let mut involved = group
            .iter()
            .flat_map(|index| holds[*index].iter().chain([index]));
        let all_sound = mistakes.0.len() == before && involved.all(|&index| is_sound[index]);
        group.iter().for_each(|&index| is_sound[index] = all_sound);
    }
    let bodies = globals.bodies.into_iter().zip(is_sound);
    let structs = bodies.map(|(body, is_sound)| if is_sound { body.ir } else { Struct::default() });
    globals.spec.structs = structs.collect();
    order::classify(&mut globals.spec, &globals.shapes);
    (globals.spec, mistakes.0)
}

/// Lowers structs that hold each other, again and again, until what each sees of the others stays the same.
fn lower_group(
    globals: &mut Globals,
    group: &[usize],
    is_recursive: bool,
    mistakes: &mut Mistakes,
) {
    let mut previous = Vec::new();
    for round in 1.. {
        let mut found = Mistakes::default();
        for &index in group {
            if !found.is_full() {
                globals.bodies[index] = body::lower(globals, StructId(index), &mut found);
            }
        }
        let bodies = group
            .iter()
            .filter(|_| is_recursive)
            .map(|&index| &globals.bodies[index]);
        let current: Vec<u64> = bodies.map(Body::fingerprint).collect();
        let is_settled = current == previous;
        if !is_settled && round == MAX_ROUNDS && found.0.is_empty() {
            let name = &globals.structs[group[0]].ast.name;
            let message = format!("what `{}` derives depends on itself without end", name.text);
            found.0.push(
                mistake(
                    codes::TOO_LARGE,
                    message,
                    name.span,
                    "this struct is recursive",
                )
                .hint("pass plain numbers between the structs that hold each other"),
            );
        }
        if is_settled || round == MAX_ROUNDS {
            mistakes.0.append(&mut found.0);
            break;
        }
        previous = current;
    }
    for &index in group {
        globals.bodies[index].is_final = true;
    }
}

/// The structs whose bodies a shape's may look into.
fn named_structs(shape: &Shape, globals: &Globals) -> Vec<usize> {
    let mut found = Vec::new();
    let mut types: Vec<&ast::Type> = shape.fields().map(|field| &field.ty).collect();
    for expr in shape.slots.iter().flat_map(|slot| slot.exprs()) {
        expr.walk(&mut |part| {
            if let ast::ExprKind::Peek(ty) = &part.kind {
                types.push(ty);
            }
        });
    }
    for ty in types {
        ty.walk(&mut |ty| {
            if let TypeKind::Named(name, _) = &ty.kind
                && let Ok(Some(Item::Struct(id))) = globals.item(&name.text)
            {
                found.push(id.0);
            }
        });
    }
    found.extend(shape.params.iter().filter_map(|param| match param {
        Binding::Record(_, id) => Some(id.0),
        _ => None,
    }));
    found.extend(
        shape
            .lent_elements
            .values()
            .flat_map(|ty| ty.structs())
            .map(|id| id.0),
    );
    found
}
