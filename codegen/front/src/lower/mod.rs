//! AST to IR: names, types, `inline`, byte order and derived fields.
//!
//! Items are lowered after the ones that they name. Each struct is first given a [`Shape`], which needs
//! nothing but names, and then a [`Body`].

mod access;
mod arguments;
mod body;
mod build;
mod calls;
mod checksum;
mod circular;
mod derive;
mod expr;
mod field;
mod flatten;
mod items;
mod linear;
mod names;
mod order;
mod params;
mod pattern;
mod pool;
mod position;
mod scalar;
mod shape;
mod splice;
mod steering;
mod types;

use std::collections::{HashMap, HashSet};

pub use names::upper_camel_case;

use crate::diagnostic::Diagnostic;
use crate::ir::{BitsId, EnumId, Spec, Struct, StructId};
use crate::report::MAX_DIAGNOSTICS;
use crate::source::Span;
use crate::{ast, codes, graph};
use body::Body;
use params::ParamType;
use shape::Shape;

/// How often structs that hold each other are lowered before they must agree.
const MAX_ROUNDS: usize = 16;

/// Why something could not be lowered.
enum Failure {
    Mistake(Diagnostic),
    /// It names something whose own mistake is reported.
    Consequence,
}

impl From<Diagnostic> for Failure {
    fn from(mistake: Diagnostic) -> Self {
        Self::Mistake(mistake)
    }
}

type Lowered<T> = Result<T, Failure>;

/// A mistake with one place and no hint.
fn mistake(
    code: u16,
    message: impl Into<String>,
    span: Span,
    remark: impl Into<String>,
) -> Diagnostic {
    Diagnostic::new(code, message).label(span, remark)
}

/// The mistakes found so far.
#[derive(Default)]
struct Mistakes(Vec<Diagnostic>);

impl Mistakes {
    fn keep<T>(&mut self, result: Lowered<T>) -> Option<T> {
        match result {
            Ok(value) => return Some(value),
            Err(Failure::Mistake(mistake)) => self.0.push(mistake),
            Err(Failure::Consequence) => {}
        }
        None
    }

    fn is_full(&self) -> bool {
        self.0.len() >= 2 * MAX_DIAGNOSTICS
    }
}

/// What a name at the top of a file stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Const(usize),
    Enum(EnumId),
    Bits(BitsId),
    Struct(StructId),
}

/// A struct as written, with its file's byte order.
#[derive(Clone, Copy)]
struct Declared<'a> {
    ast: &'a ast::Struct,
    endian: Option<ast::Endian>,
}

/// All that is known of a spec so far. The lists are indexed by [`StructId`].
#[derive(Default)]
struct Globals<'a> {
    /// Its structs are filled in last.
    spec: Spec,
    names: HashMap<&'a str, (Item, Span)>,
    variants: HashMap<(EnumId, &'a str), i128>,
    /// Constants, enums and `bits` types that have mistakes.
    broken: HashSet<Item>,
    structs: Vec<Declared<'a>>,
    /// A parameter with a mistake is `None`.
    signatures: Vec<Vec<Option<ParamType>>>,
    shapes: Vec<Shape<'a>>,
    bodies: Vec<Body>,
}

/// A struct that has a mistake, or holds one that has, comes back empty, so the others can still be analysed.
pub(crate) fn run(files: &[ast::File], growable: Vec<Span>) -> (Spec, Vec<Diagnostic>) {
    let mut globals = Globals::default();
    let mut mistakes = Mistakes::default();
    globals.spec.growable = growable;
    globals.spec.docs = files
        .first()
        .map(|root| root.docs.clone())
        .unwrap_or_default();

    items::lower(&mut globals, files, &mut mistakes);
    globals.signatures = params::signatures(&globals, &mut mistakes);
    globals.shapes = splice::shapes(&globals, &mut mistakes);
    names::check_generated(&globals, &mut mistakes);
    globals.bodies = globals.shapes.iter().map(Body::new).collect();

    let holds: Vec<Vec<usize>> = globals
        .shapes
        .iter()
        .map(|shape| shape.named_structs(&globals))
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
