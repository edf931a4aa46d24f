//! What a value costs to hold, and which arrays are held inline.

use super::code;
use super::graph::Graph;
use super::record::each_array;
use crate::diagnostic::Diagnostic;
use crate::ir::{INLINE_WEIGHT, MemberKind, Repeat, Role, Spec, StructId, Type};

pub(super) const WEIGHT_LIMIT: u64 = 1 << 32;
/// A number of 64 bits, or a tag.
const WORD: u64 = 8;
/// A `Vec` or a `String`.
const GROWABLE: u64 = 3 * WORD;

/// Fills in the weights, and rejects a struct that is too heavy where none of its parts is.
pub(super) fn weigh(spec: &mut Spec, graph: &Graph, errors: &mut Vec<Diagnostic>) {
    for id in graph.bottom_up() {
        let scale = Scale { spec, graph, id };
        let weights = spec[id]
            .fields()
            .map(|(_, field)| match field.is_recursive {
                true => GROWABLE,
                false => scale.weight(&field.ty),
            });
        let weight = weights.fold(0, u64::saturating_add).max(1);
        let is_heavy = |part: &StructId| spec[*part].layout.weight >= WEIGHT_LIMIT;
        if weight >= WEIGHT_LIMIT && !graph.parts(id).iter().any(is_heavy) {
            errors.push(too_heavy(spec, id, weight));
        }
        spec[id].layout.weight = weight;
    }
    // The elements of a recursive array weigh what their struct does, which is only known now.
    for id in graph.bottom_up() {
        let mut members = std::mem::take(&mut spec[id].members);
        let scale = Scale { spec, graph, id };
        each_array(&mut members, &mut |array| {
            array.element_weight = scale.weight(&array.element).max(1);
            array.inline = scale.inline_count(&array.element, &array.repeat, array.element_weight);
        });
        for member in &mut members {
            // The writer collects these in a growable array.
            if let MemberKind::Field(field) = &mut member.kind
                && let (Role::Collected(_), Type::Array(array)) =
                    (&field.role, field.ty.content_mut())
            {
                array.inline = None;
            }
        }
        spec[id].members = members;
    }
}

/// Rejects a struct that is far larger in memory than in a file, where none of its parts is. No input
/// would bound the time that it takes to read, as with empty types that double at each level.
pub(super) fn check_hollow(spec: &Spec, graph: &Graph, errors: &mut Vec<Diagnostic>) {
    let is_hollow = |id: &StructId| {
        let layout = &spec[*id].layout;
        layout.weight > layout.min_size.saturating_mul(64).saturating_add(1 << 20)
    };
    for id in graph.bottom_up().filter(is_hollow) {
        let weight = spec[id].layout.weight;
        if weight < WEIGHT_LIMIT && !graph.parts(id).iter().any(is_hollow) {
            errors.push(too_heavy(spec, id, weight).hint(
                "a value may take 1 MiB, and 64 bytes for each byte that it always has in a file",
            ));
        }
    }
}

fn too_heavy(spec: &Spec, id: StructId, weight: u64) -> Diagnostic {
    let name = &spec[id].name;
    let message = format!("`{}` is too large to hold in memory", name.text);
    Diagnostic::new(code::TOO_HEAVY, message)
        .label(name.span, format!("one value takes about {weight} bytes"))
        .hint("a value must take under 2^32 bytes, apart from its growable arrays and strings")
}

/// Weighs the types inside one struct.
struct Scale<'a> {
    spec: &'a Spec,
    graph: &'a Graph,
    id: StructId,
}

impl Scale<'_> {
    fn weight(&self, ty: &Type) -> u64 {
        match ty {
            Type::Number(number) => self.spec.scalar_size(number.value) as u64,
            Type::Bytes { inline, .. } => inline.map_or(GROWABLE, |count| count as u64),
            Type::Text(_) => GROWABLE,
            Type::Region(_) if ty.is_compressed() => 2 * GROWABLE,
            Type::Array(array) => {
                let each = self.weight(&array.element).max(1);
                let count = self.inline_count(&array.element, &array.repeat, each);
                count.map_or(GROWABLE, |count| count as u64 * each)
            }
            Type::Struct { id, .. } => self.spec[*id].layout.weight,
            Type::Region(region) => self.weight(&region.inner),
            Type::Match(choice) => {
                let heaviest = choice.types().map(|ty| self.weight(ty)).max();
                heaviest.unwrap_or(0).saturating_add(WORD)
            }
        }
    }

    fn inline_count(&self, element: &Type, repeat: &Repeat, each: u64) -> Option<usize> {
        let Repeat::Count(count) = repeat else {
            return None;
        };
        let count =
            usize::try_from(self.spec.inline_count(&self.spec[self.id][*count].value)?).ok()?;
        let is_light = each.saturating_mul(count as u64) <= INLINE_WEIGHT;
        (is_light && !self.graph.leads_back(element, self.id)).then_some(count)
    }
}
