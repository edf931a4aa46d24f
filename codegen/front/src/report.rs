//! Showing diagnostics as rustc does.

use std::collections::HashSet;
use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::diagnostic::Diagnostic;
use crate::source::Sources;

/// Past this many mistakes, the checker stops looking for more.
pub(crate) const MAX_DIAGNOSTICS: usize = 50;

/// Why a spec was rejected, or the [warnings](crate::warnings) on one that was not.
#[derive(Clone)]
pub struct Report {
    /// The files that were read.
    pub sources: Sources,
    /// The mistakes, in the order of the text. There is at least one.
    pub diagnostics: Vec<Diagnostic>,
}

impl Report {
    pub(crate) fn new(sources: Sources, mut diagnostics: Vec<Diagnostic>) -> Self {
        let place = |diagnostic: &Diagnostic| diagnostic.labels.first().map(|label| label.span);
        // A mistake in a struct is found again wherever that struct is inlined.
        let mut seen = HashSet::new();
        diagnostics.retain(|found| seen.insert((place(found), found.message.clone())));
        diagnostics.sort_by_key(place);
        diagnostics.truncate(MAX_DIAGNOSTICS);
        Self {
            sources,
            diagnostics,
        }
    }

    /// Each mistake with its file, line, column and excerpt, with ANSI colours or without.
    pub fn render(&self, color: bool) -> String {
        let renderer = if color {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        let files = self.sources.files.iter().map(|file| {
            let path = file.path.as_ref().map(|path| path.to_string_lossy());
            let path = printable(path.as_deref().unwrap_or(&file.name));
            (path.replace('\n', "?"), printable(&file.text))
        });
        let files: Vec<(String, String)> = files.collect();
        let rendered = self
            .diagnostics
            .iter()
            .map(|found| renderer.render(&[group(found, &files)]));
        rendered.collect::<Vec<_>>().join("\n\n")
    }
}

/// `files` has each file's path and text.
fn group<'a>(diagnostic: &Diagnostic, files: &'a [(String, String)]) -> Group<'a> {
    let level = match diagnostic.is_warning() {
        true => Level::WARNING,
        false => Level::ERROR,
    };
    let title = level.primary_title(printable(&diagnostic.message));
    let mut group = Group::with_title(title.id(diagnostic.id()));
    let mut shown = Vec::new();
    for file in diagnostic.labels.iter().map(|label| label.span.file) {
        let Some((path, text)) = files.get(file.0).filter(|_| !shown.contains(&file)) else {
            continue;
        };
        shown.push(file);
        let mut snippet = Snippet::source(text).path(path);
        for (index, label) in diagnostic.labels.iter().enumerate() {
            let range = label.span.start..label.span.end;
            if label.span.file == file && text.get(range.clone()).is_some() {
                let kind = if index == 0 {
                    AnnotationKind::Primary
                } else {
                    AnnotationKind::Context
                };
                let remark = (!label.text.is_empty()).then(|| printable(&label.text));
                snippet = snippet.annotation(kind.span(range).label(remark));
            }
        }
        group = group.element(snippet);
    }
    group.elements(
        diagnostic
            .hint
            .iter()
            .map(|hint| Level::HELP.message(printable(hint))),
    )
}

/// Replaces each character that would steer a terminal by one of the same length, so that spans hold.
fn printable(text: &str) -> String {
    let replace = |c| match c {
        '\n' | '\t' => c,
        '\0'..='\x1f' | '\x7f' => '?',
        '\u{80}'..='\u{9f}' => '¿',
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(replace).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// The same as `Display`, so that `unwrap` and `main` print something that can be read.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Report {}
