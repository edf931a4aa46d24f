//! Picking functions by name.

use std::str::FromStr;

use bytespec_profdata::Name;
use regex_lite::Regex;

use crate::report::note;

#[derive(clap::Args)]
pub(crate) struct FilterArgs {
    /// Keep only the functions whose name matches
    #[arg(long, value_name = "REGEX")]
    function: Option<Pattern>,
    /// Leave out the functions whose name matches
    #[arg(long, value_name = "REGEX")]
    no_function: Option<Pattern>,
}

#[derive(Clone)]
struct Pattern {
    regex: Regex,
    /// Finds the function of just this name in a profile that has only hashes.
    md5: String,
}

impl FromStr for Pattern {
    type Err = regex_lite::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // No regular expression starts so, but each name that MSVC mangles does.
        let regex = match text.starts_with('?') {
            true => Regex::new(&regex_lite::escape(text))?,
            false => Regex::new(text)?,
        };
        let md5 = Name::new(text).md5().to_string();
        Ok(Self { regex, md5 })
    }
}

impl FilterArgs {
    fn patterns(&self) -> [Option<&Pattern>; 2] {
        [&self.function, &self.no_function].map(|pattern| {
            pattern
                .as_ref()
                .filter(|pattern| !pattern.regex.as_str().is_empty())
        })
    }

    pub(crate) fn is_set(&self) -> bool {
        self.patterns().iter().any(Option::is_some)
    }

    pub(crate) fn keeps(&self, name: &[u8]) -> bool {
        let (name, [wanted, unwanted]) = (String::from_utf8_lossy(name), self.patterns());
        let matches = |pattern: &Pattern| pattern.md5 == name || pattern.regex.is_match(&name);
        wanted.is_none_or(matches) && !unwanted.is_some_and(matches)
    }
}

pub(crate) fn report_filtered(before: usize, after: usize) {
    let dropped = before - after;
    note(format_args!(
        "{dropped} of {before} functions in the original profile are filtered."
    ));
}
