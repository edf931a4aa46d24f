//! The spellings of the values in an array, which have no object to be kept in.
//!
//! A reader notes each with what tells its value from the others. From that, a writer works out where
//! the value is after an edit, or which value has taken its place.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::mark::{self, Hex};

/// The spelling of one value in an array, or in arrays inside one another.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Element {
    pub(crate) index: usize,
    pub(crate) bytes: Hex,
    /// The [mark](mark::mark) of its value.
    pub(crate) plain: String,
    /// How many equal values came before it, and how many there were in all.
    among: (usize, usize),
    /// How many values of any kind there were.
    #[serde(default)]
    of: usize,
    /// A hash of all that came before it, one of the value just before, and one of the value just after.
    #[serde(default)]
    around: [Hash; 3],
}

/// Enough to tell a value from those near it.
pub(crate) type Hash = u32;

/// That of no value, as before the first.
const NOTHING: Hash = 0;

fn hash(mark: &str) -> Hash {
    hash_of(mark.as_bytes())
}

pub(crate) fn hash_of(bytes: &[u8]) -> Hash {
    chain(NOTHING, bytes)
}

fn chain(earlier: Hash, more: &[u8]) -> Hash {
    let wide = mark::hash(earlier.to_le_bytes().iter().chain(more));
    (wide ^ wide >> 32) as Hash
}

/// What a reader knows of the values so far.
#[derive(Default)]
pub(crate) struct Tally {
    count: usize,
    unusual: Vec<Element>,
    census: Option<Census>,
}

/// What only a second reading finds out, since it is of no use unless some value is unusual.
#[derive(Default)]
struct Census {
    /// How often each unusual value has come, by its mark.
    counts: HashMap<String, usize>,
    all: Hash,
    last: Hash,
}

impl Tally {
    /// Counts a value, and notes its bytes if they are `unusual`.
    #[inline]
    pub(crate) fn add(&mut self, mark: impl FnOnce() -> String, unusual: Option<&[u8]>) {
        if unusual.is_some() || self.census.is_some() {
            self.note(mark(), unusual);
        }
        self.count += 1;
    }

    fn note(&mut self, plain: String, unusual: Option<&[u8]>) {
        let (mut earlier, mut around) = (0, [NOTHING; 3]);
        if let Some(census) = &mut self.census {
            if let Some(count) = census.counts.get_mut(&plain) {
                earlier = std::mem::replace(count, *count + 1);
            }
            around = [census.all, census.last, NOTHING];
            census.last = hash(&plain);
            census.all = chain(census.all, &census.last.to_le_bytes());
            if let Some(before) = self
                .unusual
                .last_mut()
                .filter(|last| last.index + 1 == self.count)
            {
                before.around[2] = census.last;
            }
        }
        self.unusual.extend(unusual.map(|bytes| Element {
            index: self.count,
            bytes: Hex(bytes.to_vec()),
            plain,
            among: (earlier, 0),
            of: 0,
            around,
        }));
    }

    pub(crate) fn is_plain(&self) -> bool {
        self.unusual.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    /// Takes the last spelling.
    pub(crate) fn pop(&mut self) -> Option<Element> {
        self.unusual.pop()
    }

    /// What makes it forget the values from here on. They stay among the equal ones, which a writer puts up with.
    pub(crate) fn checkpoint(&self) -> impl FnOnce(&mut Self) + use<> {
        let (count, unusual) = (self.count, self.unusual.len());
        let hashes = self.census.as_ref().map(|census| (census.all, census.last));
        move |this| {
            this.count = count;
            this.unusual.truncate(unusual);
            if let Some(last) = this
                .unusual
                .last_mut()
                .filter(|last| last.index + 1 == count)
            {
                last.around[2] = NOTHING;
            }
            if let Some((census, hashes)) = this.census.as_mut().zip(hashes) {
                (census.all, census.last) = hashes;
            }
        }
    }

    /// A tally for reading the same values again.
    pub(crate) fn again(&self) -> Self {
        let counts = self.unusual.iter().map(|own| (own.plain.clone(), 0));
        Self {
            census: (!self.is_plain()).then(|| Census {
                counts: counts.collect(),
                ..Census::default()
            }),
            ..Self::default()
        }
    }

    /// The spellings, after the second reading.
    pub(crate) fn finish(mut self) -> Vec<Element> {
        let counts = self.census.unwrap_or_default().counts;
        for element in &mut self.unusual {
            element.among.1 = counts.get(&element.plain).copied().unwrap_or(0);
            element.of = self.count;
        }
        self.unusual
    }
}

/// The values that a writer has, as far as it has come with a trial.
#[derive(Clone, Default)]
struct Survey<'s> {
    /// The positions of those that have the value of some spelling, by its mark.
    places: HashMap<&'s str, Vec<usize>>,
    hashes: Vec<Hash>,
    /// For each, a hash of it and all before it.
    chained: Vec<Hash>,
}

/// Gives a writer the spelling of each value in turn.
#[derive(Clone, Default)]
pub(crate) struct Sequence<'s> {
    elements: &'s [Element],
    /// The bytes that all values had, apart from any that had none.
    pub(crate) common: Option<&'s [u8]>,
    count: usize,
    survey: Option<Survey<'s>>,
    /// The spellings by the position that their value has now, or the value that has replaced it.
    kept: HashMap<usize, Kept<'s>>,
    /// Coded bytes are found only once the values inside them are spelt. For each mark of such bytes,
    /// this has how many have come, and the spellings by the number that come before each.
    waiting: HashMap<&'s str, (usize, HashMap<usize, &'s [u8]>)>,
}

/// The bytes that a file had in some place.
#[derive(Clone, Copy)]
pub(crate) enum Kept<'s> {
    /// For the same value.
    Same(&'s [u8]),
    /// For one that has been edited since.
    Edited(&'s [u8]),
}

impl<'s> Sequence<'s> {
    /// One that gives no spelling until it has [settled](Self::settle), but notes each value.
    pub(crate) fn surveying(elements: &'s [Element]) -> Self {
        let places = elements.iter().map(|own| (own.plain.as_str(), Vec::new()));
        Self {
            elements,
            survey: (!elements.is_empty()).then(|| Survey {
                places: places.collect(),
                ..Survey::default()
            }),
            ..Self::default()
        }
    }

    /// Counts a value with this mark, and returns its spelling.
    pub(crate) fn next(&mut self, mark: &str) -> Option<Kept<'s>> {
        let index = self.count;
        self.count += 1;
        if let Some(survey) = &mut self.survey {
            survey.add(mark);
        }
        let waiting = self.waiting.get_mut(mark);
        let late = waiting.and_then(|(seen, own)| own.remove(&std::mem::replace(seen, *seen + 1)));
        late.map(Kept::Same).or(self.kept.get(&index).copied())
    }

    /// Ends the survey, and starts again from the first value. Values that are `computed`, as offsets are,
    /// change together, and may then be equal to their old neighbours by chance.
    pub(crate) fn settle(&mut self, are_computed: bool) {
        self.count = 0;
        let Some(survey) = self.survey.take() else {
            return;
        };
        let mut taken = HashSet::new();
        let found = self
            .elements
            .iter()
            .map(|own| survey.find(own).filter(|&at| taken.insert(at)));
        let found: Vec<Option<usize>> = found.collect();
        let is_each = |own: &Element| own.of == self.elements.len();
        let mut spellings = (self.elements.iter())
            .map(|own| &own.bytes.0[..])
            .filter(|bytes| !bytes.is_empty());
        self.common = spellings.next().filter(|&first| {
            self.elements.iter().all(is_each) && spellings.all(|own| own == first)
        });
        if are_computed
            && found.contains(&None)
            && self.elements.iter().all(|own| survey.growth(own) == 0)
        {
            let in_place = |own: &'s Element| match survey.hash_at(own.index) == hash(&own.plain) {
                true => (own.index, Kept::Same(&own.bytes.0)),
                false => (own.index, Kept::Edited(&own.bytes.0)),
            };
            self.kept = self.elements.iter().map(in_place).collect();
            return;
        }
        let shift_of =
            |(element, at): (&Element, &Option<usize>)| Some(distance(element.index, (*at)?));
        let shifts: Vec<Option<i128>> = self.elements.iter().zip(&found).map(shift_of).collect();
        let mut later = shifts.clone();
        (1..later.len())
            .rev()
            .for_each(|index| later[index - 1] = later[index - 1].or(later[index]));
        let mut earlier = 0;
        for (index, element) in self.elements.iter().enumerate() {
            let bytes = &element.bytes.0[..];
            earlier = shifts[index].unwrap_or(earlier);
            if let Some(at) = found[index] {
                self.kept.insert(at, Kept::Same(bytes));
                continue;
            }
            if survey.places_of(element).is_empty() {
                let (_, own) = self.waiting.entry(&element.plain).or_default();
                own.insert(element.among.0, bytes);
            }
            let later = later[index].unwrap_or(survey.growth(element));
            if let Some(at) = survey
                .successor(element, earlier, later)
                .filter(|&at| taken.insert(at))
            {
                self.kept.insert(at, Kept::Edited(bytes));
            }
        }
    }
}

/// For each of the `new` values, the position of the `old` one that it is or has replaced, if there is one.
pub(crate) fn origins(old: &[Hash], new: &[Hash]) -> Vec<Option<usize>> {
    let count = |mut tally: Tally| {
        for (index, hash) in old.iter().enumerate() {
            tally.add(|| hash.to_string(), Some(&index.to_le_bytes()));
        }
        tally
    };
    let elements = count(count(Tally::default()).again()).finish();
    let (mut sequence, marks) = (
        Sequence::surveying(&elements),
        Vec::from_iter(new.iter().map(Hash::to_string)),
    );
    marks.iter().for_each(|mark| _ = sequence.next(mark));
    sequence.settle(false);
    let origin = |mark: &String| {
        let (Kept::Same(index) | Kept::Edited(index)) = sequence.next(mark)?;
        index.try_into().ok().map(usize::from_le_bytes)
    };
    marks.iter().map(origin).collect()
}

fn distance(from: usize, to: usize) -> i128 {
    to as i128 - from as i128
}

impl Survey<'_> {
    fn add(&mut self, mark: &str) {
        if let Some(places) = self.places.get_mut(mark) {
            places.push(self.hashes.len());
        }
        let (own, earlier) = (hash(mark), self.chained.last().copied().unwrap_or(NOTHING));
        self.hashes.push(own);
        self.chained.push(chain(earlier, &own.to_le_bytes()));
    }

    fn places_of(&self, element: &Element) -> &[usize] {
        self.places
            .get(element.plain.as_str())
            .map_or(&[], Vec::as_slice)
    }

    /// How many more values there are than before.
    fn growth(&self, element: &Element) -> i128 {
        distance(element.of, self.hashes.len())
    }

    /// The position so far from the one that an element had, if there is one.
    fn shifted(&self, element: &Element, shift: i128) -> Option<usize> {
        let index = usize::try_from(element.index as i128 + shift).ok();
        index.filter(|&index| index < self.hashes.len())
    }

    /// Whether all the values before an element are as they were.
    fn has_same_start(&self, element: &Element) -> bool {
        let last = element.index.checked_sub(1);
        last.is_none_or(|last| self.chained.get(last) == Some(&element.around[0]))
    }

    fn hash_at(&self, index: usize) -> Hash {
        self.hashes.get(index).copied().unwrap_or(NOTHING)
    }

    /// How many of an element's two neighbours a position has.
    fn likeness(&self, element: &Element, index: usize) -> usize {
        usize::from(self.hash_at(index.wrapping_sub(1)) == element.around[1])
            + usize::from(self.hash_at(index + 1) == element.around[2])
    }

    /// Where the value of an element is now.
    fn find(&self, element: &Element) -> Option<usize> {
        let (places, (earlier, count)) = (self.places_of(element), element.among);
        if places.len() == count {
            return places.get(earlier).copied();
        }
        // Equal values have come or gone, so its rank among them says little.
        let growth = self.growth(element);
        let at = |shift| {
            (self.shifted(element, shift)).filter(|index| places.binary_search(index).is_ok())
        };
        if self.has_same_start(element) {
            return at(0).or(at(growth).filter(|_| growth > 0));
        }
        // That is where one edit before it leaves it.
        let has_same_next = |index: &usize| self.hash_at(index + 1) == element.around[2];
        if let Some(index) = at(growth).filter(|index| growth == 0 || has_same_next(index)) {
            return Some(index);
        }
        let from_end = earlier.saturating_add(places.len()).checked_sub(count);
        let ranked = [Some(earlier), from_end].map(|rank| {
            let index = places.get(rank?).copied();
            index.filter(|&index| places.len() > count || self.likeness(element, index) == 2)
        });
        let near = [at(0), at(growth)].into_iter().flatten();
        let near = near.filter(|&index| self.likeness(element, index) > 0);
        let candidates = ranked.into_iter().flatten().chain(near);
        candidates.max_by_key(|&index| self.likeness(element, index))
    }

    /// Where the value is that an element was changed to, unless it was removed. The values on its two
    /// sides have moved so far.
    fn successor(&self, element: &Element, earlier: i128, later: i128) -> Option<usize> {
        let earlier = if self.has_same_start(element) {
            0
        } else {
            earlier
        };
        let is_likely = |index: &usize| {
            let likeness = self.likeness(element, *index);
            // The place of one that was removed is taken by a neighbour.
            let is_new = !element.around[1..].contains(&self.hashes[*index]);
            match later.cmp(&earlier) {
                Ordering::Less => is_new && likeness == 2,
                Ordering::Equal => is_new || likeness == 2,
                Ordering::Greater => is_new && likeness == 1 || likeness == 2,
            }
        };
        let candidates =
            [later, earlier].map(|shift| self.shifted(element, shift).filter(is_likely));
        candidates
            .into_iter()
            .flatten()
            .max_by_key(|&index| self.likeness(element, index))
    }
}
