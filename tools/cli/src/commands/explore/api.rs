//! What the page can ask, as `sources.js` asks it.

use std::ops::Range;

use bytespec_executor::{Format, Path};
use serde::{Deserialize, Serialize};

use super::decoded::decoded;
use super::edit::{self, Edit};
use super::session::{Session, Snapshot};
use crate::page::{self, Query, Scope, Summary};

/// The page asks for far less at a time.
const MAX_SPAN: usize = 1 << 20;

/// A `space` is the path of a part whose decoded bytes are meant, or empty for the file's own.
#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase")]
pub(super) enum Question {
    Summary,
    /// Checks all of a file that is too large to be checked unasked.
    Check,
    Parts {
        path: String,
        start: usize,
        end: usize,
    },
    Bytes {
        space: String,
        start: usize,
        end: usize,
    },
    Owners {
        space: String,
        start: usize,
        end: usize,
    },
    Find {
        query: Query,
    },
    /// The text to start an edit from.
    Draft {
        path: String,
    },
    Edit {
        path: String,
        text: String,
    },
    Undo,
    /// The file with its edits.
    Download,
}

pub(super) enum Answer {
    Json(Vec<u8>),
    Bytes(Vec<u8>),
}

#[derive(Serialize)]
struct LiveSummary<'s> {
    #[serde(flatten)]
    summary: Summary,
    version: u64,
    notices: Vec<&'s str>,
    edits: Vec<&'s str>,
}

/// The error is for the person at the page.
pub(super) fn answer(session: &Session, question: Question) -> Result<Answer, String> {
    let now = session.current();
    let span = |start: usize, end: usize| start..end.clamp(start, start.saturating_add(MAX_SPAN));
    match question {
        Question::Summary => json(&LiveSummary {
            summary: Summary::new(
                &session.setup.file,
                now.bytes(),
                now.format.as_ref(),
                now.verdict(),
            ),
            version: now.version,
            notices: now.notices().collect(),
            edits: now
                .edited
                .edits
                .iter()
                .map(|edit| edit.path.as_str())
                .collect(),
        }),
        Question::Check => {
            session.check_all();
            json(&())
        }
        Question::Parts { path, start, end } => {
            outline(&now, &path, Scope::Parts(span(start, end)))
        }
        Question::Owners { space, start, end } => {
            outline(&now, &space, Scope::Bytes(span(start, end)))
        }
        Question::Find { query } => outline(&now, "", Scope::Matches(&query)),
        Question::Bytes { space, start, end } if space.is_empty() => {
            Ok(slice(now.bytes(), span(start, end)))
        }
        Question::Bytes { space, start, end } => {
            let plain =
                decoded(format(&now)?, now.bytes(), &parse(&space)?).ok_or("it does not decode")?;
            Ok(slice(&plain, span(start, end)))
        }
        Question::Draft { path } => json(&edit::draft(format(&now)?, now.bytes(), &parse(&path)?)?),
        Question::Edit { path, text } => json(&session.edit(Edit { path, text })?),
        Question::Undo => {
            session.undo();
            json(&())
        }
        Question::Download => now
            .edited
            .bytes
            .clone()
            .map(Answer::Bytes)
            .ok_or_else(|| "nothing is edited".to_owned()),
    }
}

fn format(now: &Snapshot) -> Result<&Format, &'static str> {
    now.format.as_ref().ok_or("there is no spec yet")
}

fn parse(path: &str) -> Result<Path, String> {
    path.parse::<Path>().map_err(|error| error.to_string())
}

fn json(value: &impl Serialize) -> Result<Answer, String> {
    serde_json::to_vec(value)
        .map(Answer::Json)
        .map_err(|error| error.to_string())
}

fn slice(bytes: &[u8], range: Range<usize>) -> Answer {
    Answer::Bytes(bytes[range.start.min(bytes.len())..range.end.min(bytes.len())].to_vec())
}

fn outline(now: &Snapshot, path: &str, scope: Scope<'_>) -> Result<Answer, String> {
    let mut json = Vec::new();
    page::record(&mut json, format(now)?, now.bytes(), &parse(path)?, scope)
        .map_err(|error| error.to_string())?;
    Ok(Answer::Json(json))
}
