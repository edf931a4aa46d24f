//! Tests that need the corpus in `../shared`, chromium, `script` or cargo.

mod browser;
mod corpus;
mod generated;
mod page;
#[path = "../cli/support.rs"]
mod support;
mod terminal;
