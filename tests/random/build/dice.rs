//! Seeded choices.

use bytespec::testing::Rng;

pub(crate) struct Dice(std::cell::RefCell<Rng>);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Rng::new(seed).into())
    }

    pub(crate) fn below(&self, bound: usize) -> usize {
        self.0.borrow_mut().below(bound as u64) as usize
    }

    pub(crate) fn one_in(&self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub(crate) fn pick<'c, T>(&self, choices: impl IntoIterator<Item = &'c T>) -> Option<&'c T> {
        let choices: Vec<&T> = choices.into_iter().collect();
        choices.get(self.below(choices.len())).copied()
    }

    /// One of some choices that are separated by commas.
    pub(crate) fn word(&self, choices: &'static str) -> &'static str {
        let words: Vec<&str> = choices.split(',').collect();
        words[self.below(words.len())]
    }

    /// The text that `make` gives, once in so many times.
    pub(crate) fn maybe(&self, chances: usize, make: impl FnOnce() -> String) -> String {
        if self.one_in(chances) {
            make()
        } else {
            String::new()
        }
    }
}
