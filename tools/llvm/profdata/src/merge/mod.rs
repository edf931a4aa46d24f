//! Adding profiles together.
//!
//! An input is first loaded, which checks all of it and can run on any thread. Only then is it added,
//! which cannot fail halfway, and happens in the order of the inputs. So a bad file contributes
//! nothing, and the result does not depend on the number of threads.

mod cache;
mod load;
mod options;
mod plan;
mod sites;
mod table;
mod totals;
mod traces;
mod turns;
mod warning;

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use load::{Loaded, Loader};
pub use options::MergeOptions;
use totals::Totals;
pub use warning::{Warning, WarningKind};

use crate::error::Error;
use crate::profile::Profile;

/// A file to merge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    /// Where it is. `-` is standard input.
    pub path: PathBuf,
    /// What its counts are multiplied by.
    pub weight: NonZeroU64,
}

/// Adds up profiles by function name and hash. Its memory follows the number of distinct functions,
/// not of inputs.
///
/// An input that gives an error contributes nothing, and the merger can go on.
pub struct Merger {
    options: MergeOptions,
    loader: Loader,
    totals: Totals,
}

impl Merger {
    /// A merger that holds nothing yet.
    pub fn new(options: MergeOptions) -> Self {
        Self {
            options,
            loader: Loader::default(),
            totals: Totals::default(),
        }
    }

    /// Adds a profile that is in memory. Its temporal traces keep their own weights.
    pub fn add(&mut self, profile: Profile, weight: NonZeroU64) -> Result<Vec<Warning>, Error> {
        self.totals
            .add(Loaded::Decoded(profile), weight, &self.options)
    }

    /// Adds the content of a file. For raw profiles of a few programs, this is many times as fast as
    /// [`Profile::read`] and [`add`](Self::add), with the same result.
    pub fn add_bytes(&mut self, bytes: &[u8], weight: NonZeroU64) -> Result<Vec<Warning>, Error> {
        let loaded = self.loader.load(bytes, weight, &self.options, false)?;
        let outcome = self.totals.add(loaded, weight, &self.options);
        self.loader.trim(self.totals.functions());
        outcome
    }

    /// Adds files, and gives `report` the outcome of each, in order.
    pub fn add_files(
        &mut self,
        inputs: &[Input],
        threads: NonZeroUsize,
        report: impl FnMut(&Input, Result<Vec<Warning>, Error>) + Send,
    ) {
        let Self {
            options,
            loader,
            totals,
        } = self;
        turns::run(
            inputs.len(),
            threads.get(),
            (totals, report),
            |index, buffer, turn| {
                let (input, is_last) = (&inputs[index], index + 1 == inputs.len());
                let loaded = load::read_file(&input.path, buffer)
                    .map_err(Error::from)
                    .and_then(|bytes| loader.load(bytes, input.weight, options, is_last));
                turn.take(|(totals, report)| {
                    report(
                        input,
                        loaded.and_then(|loaded| totals.add(loaded, input.weight, options)),
                    );
                    loader.trim(totals.functions());
                });
            },
        );
    }

    /// The sum of all that was added.
    pub fn finish(self) -> Profile {
        drop(self.loader);
        self.totals.into_profile()
    }
}
