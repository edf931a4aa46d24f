//! Tests that need the corpus in `../shared`, chromium, git, `script` or cargo.

mod browser;
mod ci_step;
mod corpus;
#[cfg(unix)]
#[path = "../cli/evolving/edit.rs"]
mod edit;
mod generated;
mod page;
#[path = "../cli/support.rs"]
mod support;
mod terminal;
