//! Names for a spec's items that differ from each other, and from those that generated Rust adds.

use std::collections::{HashMap, HashSet};

use bytespec_front::upper_camel_case;

use crate::expr::TypeId;
use crate::items::{Items, Role};
use crate::model::{Kind, Model};

/// Names that are in use.
#[derive(Default)]
pub(crate) struct Taken {
    names: HashSet<String>,
    /// The last number that was tried after each stem.
    numbers: HashMap<String, usize>,
}

impl Taken {
    pub(crate) fn of<'n>(names: impl IntoIterator<Item = &'n str>) -> Self {
        Self {
            names: names.into_iter().map(str::to_owned).collect(),
            numbers: HashMap::new(),
        }
    }

    pub(crate) fn take(&mut self, wish: &str) -> String {
        self.take_one_of(&[wish.to_owned()], &[])
    }

    /// The first wish that is free, also with each of the suffixes, or else the last with a number.
    pub(crate) fn take_one_of(&mut self, wishes: &[String], suffixes: &[String]) -> String {
        let forms = |name: &str| {
            let longer = suffixes.iter().map(|suffix| format!("{name}{suffix}"));
            longer.chain([name.to_owned()]).collect::<Vec<_>>()
        };
        let (mut wishes, mut stem) = (wishes.iter(), String::new());
        loop {
            let name = match wishes.next() {
                Some(wish) => {
                    stem.clone_from(wish);
                    wish.clone()
                }
                None => {
                    let number = self.numbers.entry(stem.clone()).or_insert(1);
                    *number += 1;
                    format!("{stem}{number}")
                }
            };
            let forms = forms(&name);
            if !forms.iter().any(|form| self.names.contains(form)) {
                self.names.extend(forms);
                return name;
            }
        }
    }
}

pub(crate) struct Names {
    pub(crate) structs: Vec<String>,
    pub(crate) enums: Vec<String>,
    /// For each enum, the name of each value.
    pub(crate) variants: Vec<HashMap<i128, String>>,
}

impl Names {
    pub(crate) fn new(model: &Model, items: &Items<'_>) -> Self {
        let mut taken = Taken::of(["Ok", "Err", "Some", "None", "Self", "SPEC"]);
        let wishes = |name: &str, outer: Option<TypeId>, suffix: &str| {
            let outer = outer.map_or("", |outer| &model[outer].name);
            let wishes = [
                name.to_owned(),
                format!("{outer}_{name}"),
                format!("{name}_{suffix}"),
            ];
            wishes.map(|wish| upper_camel_case(&wish))
        };
        let mut first_names: HashMap<TypeId, String> = HashMap::new();
        let mut structs = Vec::new();
        for item in &items.list {
            let ty = &model[item.usage.ty];
            let mut suffixes = ["View", "Editor", "Params"].map(str::to_owned).to_vec();
            for field in ty
                .fields
                .iter()
                .filter(|field| matches!(field.kind, Kind::Switch(..)))
            {
                let name = upper_camel_case(&field.name);
                suffixes.extend([format!("{name}View"), name]);
            }
            let name = match (first_names.get(&item.usage.ty), item.usage.role) {
                (None, _) => taken.take_one_of(&wishes(&ty.name, ty.outer, "struct"), &suffixes),
                (Some(first), Role::Framed) => {
                    taken.take_one_of(&[format!("Sized{first}")], &suffixes)
                }
                (Some(first), _) => taken.take_one_of(&[format!("Inner{first}")], &suffixes),
            };
            first_names.entry(item.usage.ty).or_insert(name.clone());
            structs.push(name);
        }
        let (mut enums, mut variants) = (Vec::new(), Vec::new());
        for declared in &model.enums {
            enums.push(
                taken.take_one_of(&wishes(&declared.name, Some(declared.owner), "enum"), &[]),
            );
            let (mut taken, mut names) = (Taken::of(["Self"]), HashMap::new());
            for variant in &declared.variants {
                names.insert(variant.value, taken.take(&upper_camel_case(&variant.name)));
            }
            variants.push(names);
        }
        Self {
            structs,
            enums,
            variants,
        }
    }
}
