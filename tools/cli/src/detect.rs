//! Telling which spec a file has, from the magic that each spec declares.

use std::collections::BTreeSet;

use bytespec_front::ir::{self, MemberKind, Order, Placement, Role, Scalar, Type};

/// One byte says too little about a file.
const MIN_MAGIC: usize = 2;

/// A field that may have more values than this is no magic.
const MAX_VALUES: usize = 16;

/// How far from the end a trailer's magic is looked for.
const TRAILER_WINDOW: usize = 128 << 10;

/// How well a file fits a spec, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// Enough of a magic for a suggestion.
    Faint,
    /// A magic that is damaged or cut short, with the number of bytes that agree.
    Partial(usize),
    Trailer,
    /// No other bundled spec fits such a file as well.
    Start,
}

/// What the files of a spec's first struct start and end with.
#[derive(Debug, Default)]
pub(crate) struct Signature {
    starts: BTreeSet<Vec<u8>>,
    trailer: Option<Vec<u8>>,
}

impl Signature {
    pub(crate) fn of(spec: &ir::Spec) -> Self {
        let Some(root) = spec.root() else {
            return Self::default();
        };
        let mut search = Search {
            spec,
            open: Vec::new(),
            found: BTreeSet::new(),
        };
        search.in_struct(root, Order::Inherited);
        let is_telling =
            |magic: &Vec<u8>| magic.len() >= MIN_MAGIC && magic.iter().any(|&b| b != 0);
        let trailer = spec[root].trailer.as_ref();
        Self {
            starts: search.found.into_iter().filter(is_telling).collect(),
            trailer: trailer.and_then(|end| end.magic.clone()).filter(is_telling),
        }
    }

    pub(crate) fn fit(&self, file: &[u8]) -> Option<Fit> {
        let tail = &file[file.len().saturating_sub(TRAILER_WINDOW)..];
        let trailer = self.trailer.iter();
        let trailer = trailer.filter(|magic| tail.windows(magic.len()).any(|run| run == *magic));
        let starts = self
            .starts
            .iter()
            .filter_map(|magic| fit_start(magic, file));
        starts.chain(trailer.map(|_| Fit::Trailer)).max()
    }
}

fn fit_start(magic: &[u8], file: &[u8]) -> Option<Fit> {
    if file.starts_with(magic) {
        return Some(Fit::Start);
    }
    // Zeros agree by chance too often to count.
    let pairs = magic.iter().zip(file);
    let agreeing = pairs
        .filter(|&(ours, theirs)| ours == theirs && *ours != 0)
        .count();
    let is_cut_short = magic.starts_with(file) && agreeing >= MIN_MAGIC;
    let is_damaged = agreeing >= 4 && 2 * agreeing >= magic.len();
    if is_cut_short || is_damaged {
        Some(Fit::Partial(agreeing))
    } else {
        (agreeing >= 3).then_some(Fit::Faint)
    }
}

/// Collects the bytes that can stand first.
struct Search<'a> {
    spec: &'a ir::Spec,
    /// The structs that are being searched, which recursion must not enter again.
    open: Vec<ir::StructId>,
    found: BTreeSet<Vec<u8>>,
}

impl Search<'_> {
    fn in_struct(&mut self, id: ir::StructId, order: Order) {
        if self.open.contains(&id) {
            return;
        }
        self.open.push(id);
        let item = &self.spec[id];
        for member in &item.members {
            let may_be_empty = match &member.kind {
                MemberKind::Field(field) => match field.placement {
                    Placement::Pooled { .. } | Placement::Pinned { .. } => true,
                    Placement::Next | Placement::At { .. } => {
                        self.in_field(item, field, order);
                        self.may_be_empty(&field.ty)
                    }
                },
                MemberKind::Pool(pool) => {
                    self.in_pool(&item[pool.var].name.text, order);
                    true
                }
                MemberKind::Skip(_) => false,
                _ => true,
            };
            if !may_be_empty && member.condition.is_none() {
                break;
            }
        }
        self.open.pop();
    }

    /// A pool starts with one of its entries.
    fn in_pool(&mut self, name: &str, order: Order) {
        for item in &self.spec.structs {
            for (_, field) in item.fields() {
                if matches!(field.placement, Placement::Pooled { pool, .. } if item[pool].name.text == name)
                {
                    self.in_field(item, field, order);
                }
            }
        }
    }

    fn in_field(&mut self, owner: &ir::Struct, field: &ir::Field, outer: Order) {
        let order = match field.order {
            Order::Inherited => outer,
            own => own,
        };
        match (&field.role, field.ty.content().as_fixed()) {
            (Role::Magic(magic), _) => drop(self.found.insert(magic.clone())),
            (&Role::Constant(number), Some(scalar)) => self.add(number, scalar, order),
            (_, Some(scalar @ Scalar::Int(_))) if field.check.is_some() => {
                for number in owner[field.var].values.list(MAX_VALUES).unwrap_or_default() {
                    self.add(number, scalar, order);
                }
            }
            _ => self.in_type(&field.ty, order),
        }
    }

    fn in_type(&mut self, ty: &Type, order: Order) {
        match ty.content() {
            &Type::Number(ir::Number {
                value: scalar @ Scalar::Enum(id),
                encoding: ir::NumberEncoding::Fixed,
            }) if !self.spec[id].is_open => {
                for variant in &self.spec[id].variants {
                    self.add(variant.value, scalar, order);
                }
            }
            &Type::Struct { id, .. } => self.in_struct(id, order),
            Type::Array(array) => self.in_type(&array.element, order),
            Type::Match(choice) => {
                for ty in choice.arms.iter().filter_map(|arm| arm.ty.as_ref()) {
                    self.in_type(ty, order);
                }
            }
            Type::Number(_) | Type::Bytes { .. } | Type::Text(_) | Type::Region(_) => {}
        }
    }

    fn may_be_empty(&self, ty: &Type) -> bool {
        match ty.content() {
            &Type::Struct { id, .. } => self.spec[id].layout.min_size == 0,
            Type::Bytes { inline, .. } => inline.is_none(),
            Type::Array(array) => array.inline.is_none(),
            Type::Number(_) | Type::Text(_) | Type::Region(_) | Type::Match(_) => false,
        }
    }

    /// Adds a number in each byte order that it can have.
    fn add(&mut self, number: i128, scalar: Scalar, order: Order) {
        let (repr, order) = match scalar {
            Scalar::Int(repr) => (repr, order),
            Scalar::Enum(id) if self.spec[id].is_byte_string => (self.spec[id].repr, Order::Big),
            Scalar::Enum(id) => (self.spec[id].repr, order),
            _ => return,
        };
        let digits = (0..repr.bytes).map(|place| (number >> (8 * place)) as u8);
        if order != Order::Big {
            self.found.insert(digits.clone().collect());
        }
        if order != Order::Little {
            self.found.insert(digits.rev().collect());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(spec: &str, file: &[u8]) -> Option<Fit> {
        Signature::of(&bytespec_front::compile("a.bspec", spec).unwrap()).fit(file)
    }

    #[test]
    fn no_two_bundled_specs_share_a_magic() {
        let signatures: Vec<(&str, Signature)> = crate::bundled::Bundled::all()
            .map(|spec| (spec.name, Signature::of(&spec.compile().unwrap())))
            .collect();
        for (name, signature) in &signatures {
            for magic in &signature.starts {
                let fitting = signatures
                    .iter()
                    .filter(|(_, other)| other.fit(magic) == Some(Fit::Start));
                assert_eq!(fitting.map(|(name, _)| name).collect::<Vec<_>>(), [name]);
            }
        }
    }

    #[test]
    fn a_number_matches_in_the_orders_that_it_can_have() {
        let selecting = "struct A { magic: u16 = 0x4142 selects endian }";
        assert_eq!(fit(selecting, b"AB"), Some(Fit::Start));
        assert_eq!(fit(selecting, b"BA"), Some(Fit::Start));
        let big = "endian big; struct A { magic: u16 where magic in 0x4142 | 0x4143 }";
        assert_eq!(fit(big, b"AC"), Some(Fit::Start));
        assert_eq!(fit(big, b"CA"), None);
    }

    #[test]
    fn a_magic_is_found_inside_arrays_structs_and_pools() {
        let nested =
            r#"enum Tag: [u8; 2] { X = b"xy" } struct A { all: [B; ..] } struct B { tag: Tag }"#;
        assert_eq!(fit(nested, b"xy"), Some(Fit::Start));
        let pooled = r#"struct A { heap: pool(from file), offset: u8 from end, }
            struct Entry(heap: pool) { offset: u8, b: B at offset in heap } struct B { magic: b"xy" }"#;
        assert_eq!(fit(pooled, b"xy"), Some(Fit::Start));
    }

    #[test]
    fn what_is_not_first_or_not_fixed_is_no_magic() {
        assert_eq!(fit(r#"struct A { a: u8, magic: b"xy" }"#, b"xy"), None);
        assert_eq!(
            fit("enum E: u16 { X = 0x7878, .. } struct A { e: E }", b"xx"),
            None
        );
        assert_eq!(fit("struct A { reserved: u16 = 0 }", b"\0\0"), None);
    }

    #[test]
    fn a_trailer_is_found_before_a_comment() {
        let spec = r#"struct A { data: [u8; ..], end: End from end }
            struct End { magic: b"DONE", size: u8, comment: [u8; size] }"#;
        assert_eq!(fit(spec, b"dataDONE\x02hi"), Some(Fit::Trailer));
        assert_eq!(fit(spec, b"data"), None);
    }

    #[test]
    fn a_damaged_or_short_magic_fits_in_part() {
        let spec = r#"struct A { magic: b"\x89PNG\r\n\x1a\n" }"#;
        assert_eq!(fit(spec, b"\x89PNG\n\x1a\n\0"), Some(Fit::Partial(4)));
        assert_eq!(fit(spec, b"\x89P"), Some(Fit::Partial(2)));
        assert_eq!(fit(spec, b"?PNG????"), Some(Fit::Faint));
        assert_eq!(fit(spec, b""), None);
    }
}
