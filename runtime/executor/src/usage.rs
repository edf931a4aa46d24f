//! Mistakes in how a spec is used, and help for a name that is not known.

use std::fmt;

/// A type, a byte order, a parameter or a path that makes no sense for the spec.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UsageError(pub(crate) String);

impl fmt::Display for UsageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}

/// What to say after an unknown name: the nearest known one, else the first few.
pub(crate) fn hint<'n>(unknown: &str, known: impl IntoIterator<Item = &'n str>) -> String {
    const MOST_LISTED: usize = 12;
    let known: Vec<&str> = known.into_iter().collect();
    let folded: String = unknown.to_lowercase().chars().take(100).collect();
    let distance = |name: &str| strsim::osa_distance(&folded, &name.to_lowercase());
    let nearest = known.iter().min_by_key(|name| distance(name));
    match nearest {
        None => "there are none".to_owned(),
        Some(name) if distance(name) <= name.len().div_ceil(3) => format!("did you mean `{name}`?"),
        Some(_) => {
            let listed = known[..known.len().min(MOST_LISTED)].join("`, `");
            let more = if known.len() > MOST_LISTED {
                ", ..."
            } else {
                ""
            };
            format!("expected one of `{listed}`{more}")
        }
    }
}

/// The start of a user's text, safe to put in a message.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut shown = String::new();
    for character in text.chars().take(LONGEST) {
        match character {
            '"' | '\'' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    if text.chars().nth(LONGEST).is_some() {
        shown.push_str("...");
    }
    shown
}
