//! Making types, and asking what they are.

use std::collections::BTreeMap;

use super::{
    ExtentId, Interval, Match, Number, NumberCode, NumberEncoding, Region, Repeat, Scalar, Source,
    Type, ValueSet,
};

impl Source {
    /// The size that it states as an extent: that of the bytes inside.
    pub fn extent(&self) -> Option<ExtentId> {
        match *self {
            Self::Size(size) => Some(size),
            Self::Codec { plain_size, .. } => plain_size,
            Self::Terminator(_) | Self::Filler { .. } | Self::Via { .. } => None,
            Self::Delimiter(_) | Self::Room { .. } | Self::Entry { .. } => None,
        }
    }
}

impl Match {
    /// The types of the arms that have data.
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.arms.iter().filter_map(|arm| arm.ty.as_ref())
    }

    /// For each arm, the tags that select it and no earlier one; and the tags that select none.
    pub fn selectors(&self) -> (Vec<ValueSet>, ValueSet) {
        let all = ValueSet::from(Interval::ALL);
        // The end of each range that is left, by its start.
        let mut left = BTreeMap::from([(i128::MIN, i128::MAX)]);
        let mut select = |pattern: &ValueSet| {
            let mut taken = Vec::new();
            for wanted in pattern.intervals() {
                while let Some((&min, &max)) = left.range(..=wanted.max).next_back()
                    && max >= wanted.min
                {
                    left.remove(&min);
                    left.extend((min < wanted.min).then(|| (min, wanted.min - 1)));
                    left.extend((max > wanted.max).then(|| (wanted.max + 1, max)));
                    taken.push(Interval::new(min.max(wanted.min), max.min(wanted.max)));
                }
            }
            taken.into_iter().collect()
        };
        let patterns = self.arms.iter().map(|arm| arm.pattern.as_ref());
        let selectors = patterns.map(|set| select(set.unwrap_or(&all))).collect();
        let rest = left.into_iter().map(|(min, max)| Interval::new(min, max));
        (selectors, rest.collect())
    }
}

impl Type {
    /// `[u8; ..]`
    pub const OPEN_BYTES: Self = Self::Bytes {
        count: None,
        inline: None,
    };

    /// A scalar in its own bytes.
    pub fn fixed(value: Scalar) -> Self {
        Self::Number(Number::fixed(value))
    }

    /// An integer in a code.
    pub fn coded(code: &'static NumberCode) -> Self {
        Self::Number(Number::wide(code.is_signed, NumberEncoding::Code(code)))
    }

    /// This type in a region.
    pub fn inside(self, source: Source) -> Self {
        Self::Region(Box::new(Region {
            source,
            inner: self,
        }))
    }

    /// The number, if it is one.
    pub fn as_number(&self) -> Option<&Number> {
        if let Self::Number(number) = self {
            Some(number)
        } else {
            None
        }
    }

    /// The number, if it is one or is digits in their frame. Only such a field can be derived or defined.
    pub fn as_integer(&self) -> Option<&Number> {
        let digits = || {
            self.content()
                .as_number()
                .filter(|number| number.is_digits())
        };
        self.as_number().or_else(digits)
    }

    /// Whether zeros can stand in for a number of this type until its value is known.
    pub(crate) fn is_patchable(&self) -> bool {
        self.as_number().is_some_and(|number| {
            number.is_word()
                || matches!(
                    number.encoding,
                    NumberEncoding::Bits { .. } | NumberEncoding::Joined(_)
                )
        })
    }

    /// The scalar, if it is a number of fixed width.
    pub fn as_fixed(&self) -> Option<Scalar> {
        let number = self.as_number()?;
        matches!(number.encoding, NumberEncoding::Fixed).then_some(number.value)
    }

    /// The code, if it is a number whose size depends on its value.
    pub fn as_code(&self) -> Option<&'static NumberCode> {
        self.as_number()?.code()
    }

    /// The region, if it is one.
    pub fn as_region(&self) -> Option<&Region> {
        if let Self::Region(region) = self {
            Some(region)
        } else {
            None
        }
    }

    /// The two sides of `inner within size`.
    pub fn as_sized(&self) -> Option<(ExtentId, &Self)> {
        let Region {
            source: Source::Size(size),
            inner,
        } = self.as_region()?
        else {
            return None;
        };
        Some((*size, inner))
    }

    /// The type inside any `within`.
    pub fn unsized_type(&self) -> &Self {
        self.as_sized().map_or(self, |(_, inner)| inner)
    }

    /// The `match`, if it is one.
    pub fn as_match(&self) -> Option<&Match> {
        if let Self::Match(choice) = self {
            Some(choice)
        } else {
            None
        }
    }

    /// The type inside any `via`.
    pub fn decoded(&self) -> &Self {
        match self.as_region() {
            Some(Region {
                source: Source::Via { .. },
                inner,
            }) => inner.decoded(),
            _ => self,
        }
    }

    /// Whether it is a `via`, or has one inside it. It does not enter structs.
    pub fn has_via(&self) -> bool {
        matches!(
            self.as_region(),
            Some(Region {
                source: Source::Via { .. },
                ..
            })
        ) || self.parts().any(Self::has_via)
    }

    /// Whether it is compressed bytes, as `zlib` is.
    pub fn is_compressed(&self) -> bool {
        self.as_region()
            .is_some_and(|region| matches!(region.source, Source::Codec { .. }))
    }

    /// The type inside every region but that of compressed bytes, which is what decides the value's type.
    pub fn content(&self) -> &Self {
        match self.as_region() {
            Some(region) if !self.is_compressed() => region.inner.content(),
            _ => self,
        }
    }

    /// Whether it may take other than whole bytes, given which structs may.
    pub fn is_ragged(&self, structs: &impl Fn(super::StructId) -> bool) -> bool {
        match self {
            Self::Number(number) => number.is_ragged(),
            Self::Struct { id, .. } => structs(*id),
            Self::Array(_) | Self::Match(_) => self.parts().any(|part| part.is_ragged(structs)),
            Self::Bytes { .. } | Self::Text(_) | Self::Region(_) => false,
        }
    }

    /// [`content`](Self::content), for changing it.
    pub(crate) fn content_mut(&mut self) -> &mut Self {
        let is_compressed = self.is_compressed();
        match (self, is_compressed) {
            (Self::Region(region), false) => region.inner.content_mut(),
            (other, _) => other,
        }
    }

    /// The types directly inside it, without entering structs.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let (only, choice) = match self {
            Self::Array(array) => (Some(&array.element), None),
            Self::Region(region) => (Some(&region.inner), None),
            Self::Match(choice) => (None, Some(choice.types())),
            Self::Number(_) | Self::Bytes { .. } | Self::Text(_) | Self::Struct { .. } => {
                (None, None)
            }
        };
        only.into_iter().chain(choice.into_iter().flatten())
    }

    /// The structs that it names.
    pub fn structs(&self) -> Vec<super::StructId> {
        let mut ids = Vec::new();
        self.walk(&mut |ty| {
            if let Self::Struct { id, .. } = ty {
                ids.push(*id);
            }
        });
        ids
    }

    /// Calls `visit` on it and on each type inside it, outermost first, without entering structs.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.parts().for_each(|part| part.walk(visit));
    }

    /// Its own counts, sizes, offsets and arguments, without those of its parts.
    pub fn extents(&self) -> Vec<ExtentId> {
        match self {
            Self::Bytes { count, .. } => Vec::from_iter(*count),
            Self::Array(array) => match array.repeat {
                Repeat::Count(count) => vec![count],
                _ => Vec::new(),
            },
            Self::Struct { args, .. } => args.clone(),
            Self::Region(region) => match region.source {
                Source::Entry { offset, .. } => vec![offset],
                _ => Vec::from_iter(region.source.extent()),
            },
            Self::Number(_) | Self::Text(_) | Self::Match(_) => Vec::new(),
        }
    }

    /// Whether some value runs to the end of the region, given the structs that do.
    pub fn is_open(&self, structs: &impl Fn(super::StructId) -> bool) -> bool {
        match self {
            Self::Array(_) | Self::Match(_) if self.parts().any(|part| part.is_open(structs)) => {
                true
            }
            Self::Match(_) => false,
            Self::Region(region) if matches!(region.source, Source::Via { codec, .. } if codec.reach == super::Reach::Content) => {
                region.inner.is_open(structs)
            }
            _ => self.is_always_open(structs),
        }
    }

    /// Whether every value does, given the structs that always do.
    pub fn is_always_open(&self, structs: &impl Fn(super::StructId) -> bool) -> bool {
        match self {
            Self::Bytes { count, .. } => count.is_none(),
            Self::Text(_) => true,
            Self::Array(array) => matches!(array.repeat, Repeat::ToEnd),
            Self::Struct { id, .. } => structs(*id),
            Self::Match(choice) => (choice.arms.iter())
                .all(|arm| arm.ty.as_ref().is_some_and(|ty| ty.is_always_open(structs))),
            Self::Region(region) => match region.source {
                Source::Via { codec, .. } => match codec.reach {
                    super::Reach::Frame(_) => false,
                    super::Reach::Region => true,
                    super::Reach::Content => region.inner.is_always_open(structs),
                },
                _ => false,
            },
            Self::Number(number) => {
                matches!(&number.encoding, NumberEncoding::Digits(digits) if digits.filler.is_none())
            }
        }
    }

    /// Whether an extent is the `len` of the value, which the writer knows without writing it.
    pub fn has_length(&self, extent: ExtentId) -> bool {
        match self {
            Self::Bytes { count, .. } => *count == Some(extent),
            Self::Array(array) => matches!(array.repeat, Repeat::Count(count) if count == extent),
            Self::Region(region) if region.source.extent() == Some(extent) => {
                matches!(region.inner, Self::Bytes { count: None, .. })
                    || matches!(region.inner, Self::Text(encoding) if encoding.is_plain())
            }
            Self::Region(region) => region.inner.has_length(extent),
            Self::Number(_) | Self::Text(_) | Self::Struct { .. } | Self::Match(_) => false,
        }
    }
}
