//! The command, run as a user runs it.

mod check;
mod detect;
mod diff;
mod dump;
mod editor;
mod encode;
mod explain;
mod generate;
mod limits;
mod manual;
mod support;
mod unix;
