//! The anchors that a reading has passed.

use std::collections::HashMap;

/// The names of the anchors and the end of the value, by the [`Anchors::scope`] that they are in.
type Survey = HashMap<Vec<usize>, (Vec<u64>, usize)>;

#[derive(Default)]
pub(super) struct Anchors {
    /// A value is being built or shown, and these bytes are a part of it.
    pub(super) is_noting: bool,
    /// This pass fills in the survey.
    pub(super) is_surveying: bool,
    /// Those so far, in the input or in the decoded bytes that are being read.
    pub(super) names: Vec<u64>,
    /// Where each of the coded bytes that are open starts.
    pub(super) scope: Vec<usize>,
    pub(super) survey: Option<Survey>,
}

impl Anchors {
    pub(super) fn note(&mut self, name: u64) {
        if self.is_noting {
            self.names.push(name);
        }
    }

    /// Enters the bytes that those at `start` decode to, and gives the names outside them.
    pub(super) fn enter(&mut self, start: usize) -> Vec<u64> {
        self.scope.push(start);
        std::mem::take(&mut self.names)
    }

    /// Leaves a value that has this `end`.
    pub(super) fn leave(&mut self, outer: Vec<u64>, end: usize) {
        let mut names = std::mem::replace(&mut self.names, outer);
        if self.is_surveying && !names.is_empty() {
            names.sort_unstable();
            let survey = self.survey.get_or_insert_default();
            survey.insert(self.scope.clone(), (names, end));
        }
        self.scope.pop();
    }
}
