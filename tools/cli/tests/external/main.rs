//! Tests that need the corpus in `../shared`, chromium, Firefox, git, Neovim, Python, a shell or cargo.

mod browser;
#[cfg(unix)]
mod caps;
mod ci_step;
mod corpus;
#[cfg(unix)]
#[path = "../cli/evolving/edit.rs"]
mod edit;
mod generated;
mod neovim;
mod page;
#[path = "../cli/serving.rs"]
mod serving;
#[path = "../cli/support.rs"]
mod support;
mod terminal;
