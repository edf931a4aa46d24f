//! One self-contained page. Everything from the file and the spec reaches it as JSON, which the script
//! only ever turns into text nodes.

mod model;

use super::outline::Outline;
use crate::subject::Subject;

const TEMPLATE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = concat!(
    "'use strict';\n",
    include_str!("model.js"),
    include_str!("search.js"),
    include_str!("rows.js"),
    include_str!("views.js"),
    include_str!("controls.js"),
);

pub(super) fn page(subject: &Subject<'_>, outline: &Outline<'_>) -> serde_json::Result<String> {
    // Without `<`, nothing can end the element that holds the JSON.
    let json = serde_json::to_string(&model::Page::new(subject, outline))?.replace('<', "\\u003c");
    // The data goes in last, so that it is not searched for placeholders.
    Ok(TEMPLATE
        .replacen("/*STYLE*/", STYLE, 1)
        .replacen("/*SCRIPT*/", SCRIPT, 1)
        .replacen("/*DATA*/", &json, 1))
}
