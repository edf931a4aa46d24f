//! The page of `explore` and `explain --html`. Everything from the file and the spec reaches it as JSON,
//! which the script only ever turns into text nodes.

mod declarations;
mod recorder;
mod scope;
mod stream;
mod summary;
mod values;

use std::io::{self, Write};

use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;
use bytespec_executor::{Format, Path};

pub(crate) use recorder::record;
pub(crate) use scope::{Query, Scope};
pub(crate) use summary::{Summary, Verdict};

const TEMPLATE: &str = include_str!("web/page.html");
const STYLE: &str = include_str!("web/page.css");
const SCRIPT: &str = concat!(
    "'use strict';\n",
    include_str!("web/text.js"),
    include_str!("web/outline.js"),
    include_str!("web/search.js"),
    include_str!("web/sources.js"),
    include_str!("web/parts.js"),
    include_str!("web/spaces.js"),
    include_str!("web/rows.js"),
    include_str!("web/state.js"),
    include_str!("web/tree.js"),
    include_str!("web/grid.js"),
    include_str!("web/readings.js"),
    include_str!("web/details.js"),
    include_str!("web/frame.js"),
    include_str!("web/selection.js"),
    include_str!("web/finder.js"),
    include_str!("web/editor.js"),
    include_str!("web/controls.js"),
    include_str!("web/main.js"),
);

/// The page around its data. `connect` is what it may fetch from.
fn shell(connect: &str) -> String {
    TEMPLATE
        .replacen("/*CONNECT*/", connect, 1)
        .replacen("/*STYLE*/", STYLE, 1)
        .replacen("/*SCRIPT*/", SCRIPT, 1)
}

/// The page that asks its server for what it shows.
pub(crate) fn live() -> String {
    shell("'self'").replacen("/*DATA*/", "null", 1)
}

/// Writes the page that holds all of a file, while it reads the file. Returns whether `scope` had room for
/// every part.
pub(crate) fn write_whole(
    out: &mut impl Write,
    summary: &Summary,
    format: &Format,
    bytes: &[u8],
    scope: Scope<'_>,
) -> io::Result<bool> {
    let shell = shell("'none'");
    let (before, after) = shell.split_once("/*DATA*/").unwrap_or_default();
    out.write_all(before.as_bytes())?;
    let mut data = io::BufWriter::new(Inert(&mut *out));
    data.write_all(b"{\"summary\":")?;
    serde_json::to_writer(&mut data, summary)?;
    write!(
        data,
        ",\"base64\":\"{}\",\"outline\":",
        Base64Display::new(bytes, &BASE64_STANDARD)
    )?;
    let is_whole = record(&mut data, format, bytes, &Path::default(), scope)?;
    data.write_all(b"}")?;
    data.into_inner()?;
    out.write_all(after.as_bytes())?;
    Ok(is_whole)
}

/// Passes JSON on without a `<`, so that nothing in it can end the element that holds it.
struct Inert<W>(W);

impl<W: Write> Write for Inert<W> {
    fn write(&mut self, json: &[u8]) -> io::Result<usize> {
        for (index, piece) in json.split(|&byte| byte == b'<').enumerate() {
            if index > 0 {
                self.0.write_all(b"\\u003c")?;
            }
            self.0.write_all(piece)?;
        }
        Ok(json.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
