//! `merge --sample` and `show --sample`.

mod json;
mod merge;
mod read;
mod show;

pub(crate) use merge::{MergeArgs, add_up};
pub(crate) use read::ReadArgs;
pub(crate) use show::ShowArgs;
