//! Runs a grammar that is given as a table. As code, pest's parser would be a fifth of this crate's build.

use pest::iterators::Pairs;
use pest::{Atomicity, ParseResult, ParserState, RuleType};

/// A part of a rule, in pest's terms.
pub(super) enum Part<R: 'static> {
    Text(&'static str),
    Range(char, char),
    Any,
    Start,
    End,
    /// Everything before the first of these.
    Until(&'static [&'static str]),
    Call(R),
    /// `&part` or `!part`
    Ahead(bool, &'static Self),
    Optional(&'static Self),
    Repeat(&'static Self),
    Sequence(&'static [Self]),
    Choice(&'static [Self]),
    /// What gives a pair.
    Pair(R, &'static Self),
    Atomic(Atomicity, &'static Self),
}

type State<'i, R> = Box<ParserState<'i, R>>;

/// A grammar.
pub(super) struct Table<R: 'static> {
    pub(super) rule: fn(R) -> &'static Part<R>,
    /// What may stand between the parts of a rule that is not atomic.
    pub(super) gap: Part<R>,
}

impl<R: RuleType> Table<R> {
    pub(super) fn parse<'i>(
        &self,
        rule: R,
        text: &'i str,
    ) -> Result<Pairs<'i, R>, pest::error::Error<R>> {
        pest::state(text, |state| self.run((self.rule)(rule), state))
    }

    fn run<'i>(&self, part: &Part<R>, state: State<'i, R>) -> ParseResult<State<'i, R>> {
        match *part {
            Part::Text(text) => state.match_string(text),
            Part::Range(first, last) => state.match_range(first..last),
            Part::Any => state.skip(1),
            Part::Start => state.start_of_input(),
            Part::End => state.end_of_input(),
            Part::Until(ends) => state.skip_until(ends),
            Part::Call(rule) => self.run((self.rule)(rule), state),
            Part::Ahead(is_wanted, part) => {
                state.lookahead(is_wanted, |state| self.run(part, state))
            }
            Part::Optional(part) => state.optional(|state| self.run(part, state)),
            Part::Repeat(part) => state.optional(|state| {
                self.run(part, state)?
                    .repeat(|state| state.sequence(|state| self.run(part, self.skip(state)?)))
            }),
            Part::Sequence(parts) => state.sequence(|mut state| {
                for (index, part) in parts.iter().enumerate() {
                    state = self.run(part, if index == 0 { state } else { self.skip(state)? })?;
                }
                Ok(state)
            }),
            Part::Choice(parts) => self.first(parts, state),
            Part::Pair(rule, part) => state.rule(rule, |state| self.run(part, state)),
            Part::Atomic(atomicity, part) => state.atomic(atomicity, |state| self.run(part, state)),
        }
    }

    fn first<'i>(&self, parts: &[Part<R>], mut state: State<'i, R>) -> ParseResult<State<'i, R>> {
        for part in parts {
            match self.run(part, state) {
                Err(unchanged) => state = unchanged,
                matched => return matched,
            }
        }
        Err(state)
    }

    fn skip<'i>(&self, state: State<'i, R>) -> ParseResult<State<'i, R>> {
        match state.atomicity() {
            Atomicity::NonAtomic => state.repeat(|state| self.run(&self.gap, state)),
            Atomicity::Atomic | Atomicity::CompoundAtomic => Ok(state),
        }
    }
}
